"""Split the polyhedra that wrap round a convex edge. Their centres could lie outside them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from foam_agent.geometry.faces import Floats
from foam_agent.geometry.rays import unit
from foam_agent.meshing.unstructured.rows import following, stacked
from foam_agent.openfoam.arrays import Labels

Polygon = list[int]
Faces = tuple[Labels, Labels, Labels]
"""Rows of points, and the cells behind and ahead of each."""


def split_at_edges(points: Floats, inner: Faces, tiles: Labels, owners: Labels) -> tuple[Faces, Labels, int]:
    """Each such cell becomes one for each of its tiles, which all start at its node.

    Gives the inner faces, the owners of the tiles, and the number of cells. New cells come last.
    """
    rows, behind, ahead = inner
    count = max(behind.max(), ahead.max()) + 1
    centres, normals = _measured(points, tiles)
    groups: dict[int, list[int]] = defaultdict(list)
    for tile in np.flatnonzero(np.bincount(owners)[owners] > 1).tolist():
        groups[owners[tile]].append(tile)
    owners, cells = owners.copy(), {}
    for cell, own in groups.items():
        polygons = [row[row >= 0].tolist() for row in tiles[own]]
        node = polygons[0][0]
        along = unit(centres[own] - points[node])
        if (along @ normals[own].T).max() > 0.4:
            owners[own[1:]], count = count + np.arange(len(own) - 1), count + len(own) - 1
            cells[cell] = _Cell(
                node, polygons, owners[own].tolist(), unit(along - 1.5 * normals[own]), points
            )
    touched = np.isin(behind, list(cells)) | np.isin(ahead, list(cells))
    made = []
    for row, one, other in zip(
        rows[touched].tolist(), behind[touched].tolist(), ahead[touched].tolist(), strict=True
    ):
        polygon = [point for point in row if point >= 0]
        for half in (cells.get(one) or cells[other]).halves(polygon):
            first = cells[one].take(half) if one in cells else one
            second = cells[other].take(half[::-1]) if other in cells else other
            made.append((half, first, second))
    made += [face for cell in cells.values() for face in cell.partitions()]
    rows = stacked([rows[~touched], *(np.array([polygon]) for polygon, *_ in made)])
    behind, ahead = (
        np.r_[old[~touched], [face[at] for face in made]].astype(np.int64)
        for at, old in ((1, behind), (2, ahead))
    )
    return (rows, behind, ahead), owners, int(count)


def _measured(points: Floats, rows: Labels) -> tuple[Floats, Floats]:
    is_used = (rows >= 0)[:, :, None]
    centres = (points[rows] * is_used).sum(axis=1) / is_used.sum(axis=1)
    spokes = (points[each] - centres[:, None] for each in (rows, following(rows)))
    return centres, unit((np.cross(*spokes) * is_used).sum(axis=1))


def _edges(polygon: Polygon) -> Iterator[tuple[int, int]]:
    return pairwise([*polygon, polygon[0]])


class _Cell:
    def __init__(
        self, node: int, tiles: list[Polygon], labels: list[int], directions: Floats, points: Floats
    ) -> None:
        self.node, self.labels, self.directions, self.points = node, labels, directions, points
        self.on_tiles = {edge: piece for piece, tile in enumerate(tiles) for edge in _edges(tile)}
        self.pieces = dict(self.on_tiles)
        """The piece that each edge belongs to, as it runs round a face that points outward."""

    def _beside(self, polygon: Polygon) -> list[int]:
        found = (self.on_tiles.get(edge, self.on_tiles.get(edge[::-1])) for edge in _edges(polygon))
        return list(dict.fromkeys(piece for piece in found if piece is not None))

    def halves(self, polygon: Polygon) -> list[Polygon]:
        """A face across a rim starts on it, and touches a tile on each side."""
        if len(beside := self._beside(polygon)) < 2:
            return [polygon]
        spokes = unit(self.points[polygon[2:-1]] - self.points[polygon[0]])
        cut = 2 + int(np.abs(spokes @ np.subtract(*self.directions[beside])).argmin())
        return [polygon[: cut + 1], [polygon[0], *polygon[cut:]]]

    def take(self, polygon: Polygon) -> int:
        toward = self.points[polygon].mean(axis=0) - self.points[self.node]
        piece = next(iter(self._beside(polygon)), int((self.directions @ toward).argmax()))
        self.pieces.update(dict.fromkeys(_edges(polygon), piece))
        return self.labels[piece]

    def partitions(self) -> Iterator[tuple[Polygon, int, int]]:
        """The faces between the pieces. Each runs from the node along the line where two pieces meet."""
        seams: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
        for (start, end), piece in self.pieces.items():
            if piece < (other := self.pieces[end, start]) and self.node not in (start, end):
                seams[piece, other][end] = start
        for (piece, other), onward in seams.items():
            while onward:
                line = [next(iter(onward.keys() - onward.values() or onward))]
                while line[-1] in onward:
                    line.append(onward.pop(line[-1]))
                yield (
                    line[1:] if line[0] == line[-1] else [self.node, *line],
                    self.labels[piece],
                    self.labels[other],
                )
