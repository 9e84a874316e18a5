"""Fill one region of a skin with cells: the layers on its walls, and then the core of each of its parts."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from foam_agent.geometry.faces import Floats
from foam_agent.geometry.rays import facet_normals, unit
from foam_agent.meshing.resolution import Resolution
from foam_agent.meshing.unstructured.layers import Layers, Shell, grow, with_flush_faces
from foam_agent.meshing.unstructured.poly_mesh import Draft
from foam_agent.meshing.unstructured.polyhedra import DualSkin
from foam_agent.meshing.unstructured.rows import following, positions, relabelled, turned_over
from foam_agent.meshing.unstructured.sizes import Sizes
from foam_agent.meshing.unstructured.skin import Skin
from foam_agent.meshing.unstructured.splitting import split_at_edges
from foam_agent.openfoam.arrays import Labels

Filler = Callable[[Floats, Labels], tuple[Floats, Labels]]
"""From a closed boundary to all the points within it, its own first, and the cells."""


@dataclass(frozen=True)
class _Tiles:
    """The faces of the finished mesh that lie on the skin, pointing out of the region."""

    rows: Labels
    faces: Labels
    nodes: Labels
    """In 3D, the node that each lies round."""


@dataclass(frozen=True)
class Builder:
    draft: Draft
    skin: Skin
    dual: DualSkin | None
    sizes: Sizes
    resolution: Resolution
    shifts: list[Floats]
    """Between periodic sides."""
    fill: Filler

    def add_region(self, region: str, *, is_fluid: bool, thinning: float) -> None:
        skin = self.skin
        is_own = np.array([part.region == region for part in skin.parts] + [False])[skin.between]
        between = np.where(is_own[:, :1], skin.between, skin.between[:, ::-1])
        touches = is_own[:, 0] | is_own[:, 1]
        chosen = np.flatnonzero(touches[skin.faces])
        faces = skin.faces[chosen]
        facets = np.where(is_own[faces, :1], skin.facets[chosen], skin.facets[chosen, ::-1])
        shell = self._shell(facets, faces, is_own[:, 0] & is_own[:, 1], is_fluid=is_fluid)
        origins = np.arange(len(self.dual.points if self.dual else skin.points))
        if self.dual:
            rows, nodes, on = (each[touches[self.dual.tiles[2]]] for each in self.dual.tiles)
            tiles = _Tiles(np.where(is_own[on, :1], rows, turned_over(rows)), on, nodes)
        else:
            shell, origins, source = _with_fans(shell, self.resolution.factor)
            faces = faces[source]
            tiles = _Tiles(shell.facets, faces, faces)
        labels, moved, layered = origins, shell.points, np.unique(faces[shell.is_layered])
        codes = np.array([self.draft.code(patch) for patch in skin.patches])
        if len(layered):
            layers = grow(shell, self.sizes.at(shell.points), self.resolution, thinning)
            labels = self._add_layers(
                layers, tiles, np.isin(tiles.faces, layered), origins, between[:, 0], codes
            )
            moved, codes[layered] = shell.points + layers.shifts, -1
        for part in np.unique(skin.between[is_own]):
            way = (between == part) @ np.array([1, -1])
            kept = way[faces] != 0
            rim = np.where(way[faces, None] > 0, shell.facets, shell.facets[:, ::-1])[kept]
            if self.dual:
                self._add_polyhedra(self.dual, part, moved, rim, chosen[kept], tiles, way, labels, codes)
            else:
                self._add_quadrangles(part, moved, rim, labels, codes[faces[kept]])

    def _shell(
        self, facets: Labels, faces: Labels, is_inner: np.typing.NDArray[np.bool_], *, is_fluid: bool
    ) -> Shell:
        points = self.skin.points
        normals = unit(facet_normals(points[facets]))
        is_wall = np.isin(self.skin.patches, self.resolution.walls) | (
            (self.skin.between[:, 1] >= 0) & ~is_inner
        )
        is_wall &= is_fluid and bool(
            self.resolution.walls or len({part.region for part in self.skin.parts}) > 1
        )
        is_wall &= self.resolution.layers != 0
        is_layered = with_flush_faces(facets, normals, points, faces, is_wall[faces], is_inner[faces])
        twins = [np.empty((0, 2), dtype=np.int64)]
        for shift in self.shifts:
            apart, found = KDTree(points).query(points + shift)
            twins.append(
                np.column_stack([np.arange(len(points)), found])[apart < 1e-7 * np.linalg.norm(shift)]
            )
        return Shell(points, facets, normals, is_layered, is_inner[faces], np.vstack(twins))

    def _add_layers(
        self,
        layers: Layers,
        tiles: _Tiles,
        is_layered: np.typing.NDArray[np.bool_],
        origins: Labels,
        parts: Labels,
        codes: Labels,
    ) -> Labels:
        """Gives the label that each point of the tiles has in the core."""
        draft, rows, faces = self.draft, tiles.rows[is_layered], tiles.faces[is_layered]
        start = self.dual.points if self.dual else self.skin.points[origins]
        on_wall = np.unique(rows[rows >= 0])
        sides, columns, side_codes = _sides(
            rows, tiles.rows[~is_layered], codes[tiles.faces[~is_layered]], len(start)
        )
        below, under = origins, codes[faces]
        for index, shares in enumerate(layers.shares.T, 1):
            shifts = layers.shifts * shares[:, None]
            places = start + (self.dual.weights @ shifts if self.dual else shifts)
            moving = on_wall if index < layers.shares.shape[1] else np.arange(len(start))
            above = np.full(len(start), -1)
            above[moving] = draft.add_points(places[moving])
            cells = draft.add_cells(parts[faces])
            draft.add_faces(relabelled(rows, below), cells, under)
            if self.dual:
                walls = np.hstack([below[sides[:, ::-1]], above[sides]])
            else:
                walls = np.column_stack([below[sides[:, 0]], above[sides[:, 0]]])
                walls[: len(rows)] = walls[: len(rows), ::-1]
            draft.add_faces(walls, cells[columns], side_codes)
            below, under = above, cells
        draft.add_faces(relabelled(turned_over(rows) if self.dual else rows[:, ::-1], below), under)
        return below

    def _add_quadrangles(self, part: int, moved: Floats, rim: Labels, labels: Labels, codes: Labels) -> None:
        nodes, rim = np.unique(rim, return_inverse=True)
        points, cells = self.fill(moved[nodes], rim)
        x, y = (np.where(cells < 0, 0, points[cells, axis]) for axis in (0, 1))
        onward = points[following(cells)]
        is_clockwise = (x * onward[:, :, 1] - y * onward[:, :, 0]).sum(axis=1) < 0
        cells = np.where(is_clockwise[:, None], turned_over(cells), cells)
        edges = np.stack([cells, following(cells)], axis=2)[cells >= 0]
        owners = self.draft.add_cells(np.full(len(cells), part))[np.nonzero(cells >= 0)[0]]
        labels = np.r_[labels[nodes], self.draft.add_points(points[len(nodes) :])]
        span = np.array([len(points), 1])
        self.draft.add_faces(labels[edges], owners, relabelled(positions(rim @ span, edges @ span), codes))

    def _add_polyhedra(
        self,
        dual: DualSkin,
        part: int,
        moved: Floats,
        rim: Labels,
        facets: Labels,
        tiles: _Tiles,
        way: Labels,
        labels: Labels,
        codes: Labels,
    ) -> None:
        """`way` is 1 for each face that points out of the part, and -1 for each that points into it."""
        nodes, rim = np.unique(rim, return_inverse=True)
        points, tetrahedra = self.fill(moved[nodes], rim)
        centres = self.draft.add_points(points[tetrahedra].mean(axis=1))
        inner = dual.inner_faces(points, tetrahedra, nodes, rim, facets, labels, centres[0])
        kept = way[tiles.faces] != 0
        outer = np.where(way[tiles.faces, None] > 0, tiles.rows, turned_over(tiles.rows))[kept]
        outer, owners = relabelled(outer, labels), np.searchsorted(nodes, tiles.nodes[kept])
        (rows, behind, ahead), owners, count = split_at_edges(
            np.vstack(self.draft.points), inner, outer, owners
        )
        cells = self.draft.add_cells(np.full(count, part))
        self.draft.add_faces(rows, cells[behind], cells[ahead])
        self.draft.add_faces(outer, cells[owners], codes[tiles.faces[kept]])


def _sides(rows: Labels, others: Labels, codes: Labels, span: int) -> tuple[Labels, Labels, Labels]:
    """The corners or edges of the layered tiles, the tile of each, and the patch of any other tile there."""

    def rims(tiles: Labels) -> tuple[Labels, Labels]:
        if rows.shape[1] == 2:
            return tiles.T.reshape(-1, 1), np.tile(np.arange(len(tiles)), 2)
        return np.stack([tiles, following(tiles)], axis=2)[tiles >= 0], np.nonzero(tiles >= 0)[0]

    (own, columns), (theirs, beside) = rims(rows), rims(others[codes < -1])
    keys = (each.min(axis=1) * span + each.max(axis=1) for each in (theirs, own))
    return own, columns, relabelled(positions(*keys), codes[codes < -1][beside])


def _with_fans(shell: Shell, factor: float) -> tuple[Shell, Labels, Labels]:
    """Round a sharp trailing edge, columns fan out from segments of no length.

    Also gives the old point and the old segment of each new one.
    """
    facets, normals = shell.facets.tolist(), shell.normals.tolist()
    origins, source = list(range(len(shell.points))), list(range(len(facets)))
    is_plain = np.bincount(shell.facets.ravel(), minlength=len(origins)) == 2
    onward = positions(shell.facets[:, 0], shell.facets[:, 1])
    angles = np.arctan2(shell.normals[:, 1], shell.normals[:, 0])
    turns = (angles - angles[onward] + math.pi) % (2 * math.pi) - math.pi
    is_sharp = (
        is_plain[shell.facets[:, 1]]
        & shell.is_layered
        & shell.is_layered[onward]
        & (turns > math.radians(100))
    )
    for before in np.flatnonzero(is_sharp).tolist():
        count, at = round(round(turns[before] / math.radians(40)) * factor), facets[before][1]
        for angle in angles[before] - turns[before] * (np.arange(count) + 0.5) / count:
            facets.append([at, len(origins)])
            normals.append([math.cos(angle), math.sin(angle), 0])
            source.append(before)
            origins.append(origins[at])
            at = len(origins) - 1
        facets[onward[before]][0] = at
    fanned = replace(
        shell,
        points=shell.points[origins],
        facets=np.array(facets),
        normals=np.array(normals),
        is_layered=shell.is_layered[source],
        is_inner=shell.is_inner[source],
    )
    return fanned, np.array(origins), np.array(source)
