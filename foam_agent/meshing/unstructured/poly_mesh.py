"""A mesh that is put together face by face, and written as OpenFOAM's polyMesh."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.spatial import KDTree

from foam_agent.errors import FoamAgentError
from foam_agent.geometry.faces import AXIS, TWIN, Floats
from foam_agent.meshing.resolution import BACK, FRONT, WEDGE_ANGLE
from foam_agent.meshing.unstructured.rows import chains, following, packed, relabelled, stacked, turned_over
from foam_agent.meshing.unstructured.skin import INSIDE
from foam_agent.meshing.unstructured.smoothing import smoothed
from foam_agent.openfoam.arrays import Labels
from foam_agent.openfoam.changes import header


@dataclass
class Draft:
    """A face points out of its owner. Beyond it is a cell, or else the patch that `code` gave."""

    points: list[Floats] = field(default_factory=list)
    parts: list[Labels] = field(default_factory=list)
    """Of each cell."""
    faces: list[tuple[Labels, Labels, Labels]] = field(default_factory=list)
    patches: list[str] = field(default_factory=lambda: [INSIDE])

    def add_points(self, points: Floats) -> Labels:
        self.points.append(points)
        return sum(map(len, self.points[:-1])) + np.arange(len(points))

    def add_cells(self, parts: Labels) -> Labels:
        self.parts.append(parts)
        return sum(map(len, self.parts[:-1])) + np.arange(len(parts))

    def add_faces(self, rows: Labels, owners: Labels, beyond: Labels | int = -1) -> None:
        """Two faces with the same points become one between their owners, whatever their patches."""
        self.faces.append((rows.astype(np.int32), owners, np.broadcast_to(beyond, owners.shape)))

    def code(self, patch: str) -> int:
        if patch not in self.patches:
            self.patches.append(patch)
        return -1 - self.patches.index(patch)

    def joined(self) -> tuple[Labels, Labels, Labels]:
        blocks, owners, beyond = zip(*self.faces, strict=True)
        return stacked(blocks), np.concatenate(owners), np.concatenate(beyond)

    def stitch(self) -> None:
        """Once all faces are there."""
        self.faces = [_matched(*self.joined())]
        if np.isin(self.faces[0][2], [self.code(INSIDE), self.code(AXIS)]).any():
            raise ValueError("the parts of the mesh do not fit together")

    def smooth(self) -> None:
        (rows, owners, beyond), parts = self.joined(), np.concatenate(self.parts)
        is_fixed = (beyond < 0) | (parts[owners] != parts[np.maximum(beyond, 0)])
        self.points = [smoothed(np.vstack(self.points), rows, owners, beyond, is_fixed)]

    def lift(self, thickness: float | None, least_radius: float) -> None:
        """From a flat mesh to a slab of that thickness, or else to a wedge."""
        points, (edges, owners, beyond) = np.vstack(self.points), self.joined()
        edges, owners, beyond = (each[edges[:, 0] != edges[:, 1]] for each in (edges, owners, beyond))
        is_inner = beyond >= 0
        links, cells = np.vstack([edges, edges[is_inner, ::-1]]), np.r_[owners, beyond[is_inner]]
        rings = chains(cells, *links.T.astype(np.int64))[0]
        backs, fronts = np.arange(len(points)), np.arange(len(points)) + len(points)
        if thickness is None:
            on_axis = points[:, 1] < least_radius
            points[on_axis, 1], fronts[on_axis] = 0, backs[on_axis]
        points[:, 2] = thickness / 2 if thickness else points[:, 1] * math.tan(math.radians(WEDGE_ANGLE / 2))
        sides = np.hstack([backs[edges], fronts[edges[:, ::-1]]])
        sides = packed(np.where(sides == following(sides), -1, sides))
        has_area, caps = sides[:, 2] >= 0, relabelled(rings, links[:, 0])
        self.points, self.faces = [points * [1, 1, -1], points], []
        self.add_faces(sides[has_area], owners[has_area], beyond[has_area])
        self.add_faces(relabelled(caps, fronts), cells[rings[:, 0]], self.code(FRONT))
        self.add_faces(turned_over(caps), cells[rings[:, 0]], self.code(BACK))


def write(
    draft: Draft, types: dict[str, str], shifts: dict[str, Floats], zones: dict[str, list[int]], folder: Path
) -> None:
    """`shifts` lead from periodic patches to their twins. Each zone is made of some parts."""
    points, parts = np.vstack(draft.points), np.concatenate(draft.parts)
    rows, owners, beyond = draft.joined()
    for name, shift in shifts.items():
        own, twins = (np.flatnonzero(beyond == draft.code(patch)) for patch in (name, name + TWIN))
        _pair(points, rows, owners, own, twins, shift)
    is_inner = beyond >= 0
    links = sparse.csr_array(
        (np.ones(is_inner.sum()), (owners[is_inner], beyond[is_inner])), (len(parts),) * 2
    )
    ranks = np.argsort(reverse_cuthill_mckee(links))
    owners, beyond[is_inner] = ranks[owners], ranks[beyond[is_inner]]
    back = is_inner & (beyond < owners)
    owners[back], beyond[back] = beyond[back], owners[back]
    rows[back] = turned_over(rows[back])
    order = np.lexsort((beyond, np.where(is_inner, owners, len(parts) - beyond)))
    rows, owners, beyond = rows[order], owners[order], beyond[order]
    used, corners = np.unique(rows[rows >= 0], return_inverse=True)
    offsets = np.r_[0, np.cumsum((rows >= 0).sum(axis=1))]
    folder.mkdir(parents=True, exist_ok=True)
    _write_lists(folder / "points", "vectorField", points[used].astype("<f8"))
    _write_lists(folder / "faces", "faceCompactList", offsets.astype("<i4"), corners.astype("<i4"))
    _write_lists(folder / "owner", "labelList", owners.astype("<i4"))
    _write_lists(folder / "neighbour", "labelList", beyond[beyond >= 0].astype("<i4"))
    spans = {name: own for name in draft.patches if len(own := np.flatnonzero(beyond == draft.code(name)))}
    patches = {
        name: f"type {types[name]}; nFaces {len(own)}; startFace {own[0]};" for name, own in spans.items()
    }
    _write_entries(folder / "boundary", "polyBoundaryMesh", patches)
    if zones:
        cells = {name: np.sort(ranks[np.isin(parts, own)]) for name, own in zones.items()}
        texts = {
            name: f"type cellZone; cellLabels List<label> {len(own)} ({' '.join(map(str, own))});"
            for name, own in cells.items()
        }
        _write_entries(folder / "cellZones", "regIOobject", texts)


def _matched(rows: Labels, owners: Labels, beyond: Labels) -> tuple[Labels, Labels, Labels]:
    loose = np.flatnonzero(beyond < 0)
    # A sum of random numbers, one for each point, tells faces apart wherever each starts and however it runs.
    keys = relabelled(rows[loose], np.random.default_rng(0).integers(2**62, size=rows.max() + 1)).sum(axis=1)
    order = np.argsort(keys)
    same = np.flatnonzero(np.diff(keys[order]) == 0)
    kept, dropped = loose[order[same]], loose[order[same + 1]]
    beyond[kept] = owners[dropped]
    return np.delete(rows, dropped, axis=0), np.delete(owners, dropped), np.delete(beyond, dropped)


def _pair(points: Floats, rows: Labels, owners: Labels, own: Labels, twins: Labels, shift: Floats) -> None:
    """OpenFOAM needs a periodic patch's twin in the same order, with each face from the same point."""
    marks = np.unique(rows[twins][rows[twins] >= 0])
    nearest = marks[KDTree(points[marks]).query(points[rows[own]] + shift)[1]]
    copies = turned_over(np.where(rows[own] < 0, -1, nearest))
    order, wanted = (np.lexsort(np.sort(each, axis=1).T) for each in (rows[twins], copies))
    if len(own) != len(twins) or (np.sort(rows[twins[order]]) != np.sort(copies[wanted])).any():
        raise FoamAgentError("The meshes on the two sides of a periodic boundary do not match.")
    owners[twins[wanted]] = owners[twins[order]]
    rows[twins] = copies


def _write_lists(path: Path, kind: str, *lists: np.typing.NDArray[np.generic]) -> None:
    binary = 'binary;\n    arch        "LSB;label=32;scalar=64"'
    with path.open("wb") as file:
        file.write(header(path.name, kind).replace("ascii", binary).encode())
        file.writelines(b"\n%d\n(%b)\n" % (len(each), each.tobytes()) for each in lists)


def _write_entries(path: Path, kind: str, entries: dict[str, str]) -> None:
    lines = "".join(f"    {name}\n    {{\n        {text}\n    }}\n" for name, text in entries.items())
    path.write_text(f"{header(path.name, kind)}\n{len(entries)}\n(\n{lines})\n")
