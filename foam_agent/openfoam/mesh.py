"""The geometry of a built mesh, measured from its polyMesh files."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel

from foam_agent.openfoam.arrays import ArrayFile, DamagedFileError, Floats, Labels
from foam_agent.openfoam.case import Case, existing
from foam_agent.openfoam.dictionary import Dictionary

Vector = tuple[float, float, float]

CONSTRAINTS = ("empty", "wedge", "symmetry", "cyclic", "processor", "overset", "nonConformal")
"""How the patch types begin that dictate the condition of every field."""

SKEWED = 40
"""The non-orthogonality past which a pressure needs correctors. Polyhedra reach it, and few blocks do."""
_FACES_AT_ONCE = 20_000


class Box(BaseModel, frozen=True):
    low: Vector
    high: Vector

    @classmethod
    def around(cls, points: ArrayLike) -> "Box":
        return cls(low=tuple(np.min(points, axis=0)), high=tuple(np.max(points, axis=0)))

    @property
    def size(self) -> Vector:
        return self.high[0] - self.low[0], self.high[1] - self.low[1], self.high[2] - self.low[2]

    @property
    def centre(self) -> Floats:
        return np.asarray(np.add(self.low, self.high) / 2)


def corners_of(boxes: Iterable[Box | None]) -> Floats:
    """The lowest and the highest corner of each box that there is."""
    return np.array([corner for box in boxes if box for corner in (box.low, box.high)])


class Patch(BaseModel, frozen=True):
    name: str
    type: str
    groups: tuple[str, ...]
    first_face: int
    faces: int
    area: float
    box: Box | None
    """None for a patch with no faces."""
    normal: Vector
    """The area-weighted mean of the outward normals: of length 1 only where the patch is flat."""

    @property
    def span(self) -> slice:
        """Its faces, among all those of the mesh."""
        return slice(self.first_face, self.first_face + self.faces)


class MeshFacts(BaseModel, frozen=True):
    cells: int
    box: Box
    patches: tuple[Patch, ...]
    solved_axes: tuple[int, ...]
    """The axes that are not closed by `empty` patches: (0, 1) for a 2D case in x and y."""

    def patch(self, name: str) -> Patch | None:
        return next((patch for patch in self.patches if patch.name == name), None)

    @property
    def is_wedge(self) -> bool:
        return any(patch.type == "wedge" for patch in self.patches)

    @property
    def sectors(self) -> float:
        """How many of this mesh make up the whole body of revolution."""
        normals = [np.array(patch.normal) for patch in self.patches if patch.type == "wedge" and patch.faces]
        if len(normals) < 2:
            return 1.0
        return 2 * math.pi / math.acos(min(abs(float(normals[0] @ other)) for other in normals[1:]))

    @property
    def depth(self) -> float | None:
        """Its size along the axis that is not solved, if there is just one."""
        return self.box.size[3 - sum(self.solved_axes)] if len(self.solved_axes) == 2 else None


@dataclass(frozen=True)
class PolyMesh:
    folder: Path

    @classmethod
    def of(cls, case: Case, region: str = "") -> "PolyMesh | None":
        folder = case.root / "constant" / region / "polyMesh"
        is_built = all(existing(folder / name) for name in ("points", "faces", "owner", "boundary"))
        return cls(folder) if is_built else None

    @cached_property
    def points(self) -> Floats:
        return ArrayFile.read(self._path("points")).floats(0, 3)[0]

    @cached_property
    def owner(self) -> Labels:
        return ArrayFile.read(self._path("owner")).labels(0)[0]

    @cached_property
    def neighbour(self) -> Labels:
        listed = ArrayFile.read(self._path("neighbour")).labels(0)[0]
        # An older format lists the boundary's faces too, as -1.
        return listed[listed >= 0]

    @cached_property
    def faces(self) -> tuple[Labels, Labels]:
        return ArrayFile.read(self._path("faces")).faces()

    @cached_property
    def cell_count(self) -> int:
        return int(max(self.owner.max(initial=-1), self.neighbour.max(initial=-1))) + 1

    @cached_property
    def face_centres(self) -> Floats:
        """The mean of each face's points."""
        return self._for_each_face(_centres)

    @cached_property
    def face_areas(self) -> Floats:
        """Area vectors, pointing out of each face's owner."""
        return self._for_each_face(_areas)

    @cached_property
    def cell_centres(self) -> Floats:
        """The mean of each cell's face centres, weighted by area."""
        weights = np.linalg.norm(self.face_areas, axis=1)
        sums = [self.sum_over_cells(self.face_centres[:, axis] * weights) for axis in range(3)]
        return np.column_stack(sums) / self.sum_over_cells(weights)[:, None]

    @cached_property
    def cell_volumes(self) -> Floats:
        return self.sum_over_cells(np.einsum("ij,ij->i", self.face_centres, self.face_areas), signed=True) / 3

    @cached_property
    def non_orthogonality(self) -> float:
        """The largest angle between a face's normal and the line through its two cells, in degrees."""
        inner = len(self.neighbour)
        links = self.cell_centres[self.neighbour] - self.cell_centres[self.owner[:inner]]
        areas = self.face_areas[:inner]
        cosines = (links * areas).sum(axis=1) / np.linalg.norm(links, axis=1) / np.linalg.norm(areas, axis=1)
        return float(np.degrees(np.arccos(np.clip(cosines.min(initial=1), -1, 1))))

    def corners(self, faces: slice) -> tuple[Floats, Labels]:
        """The points of those faces in turn; and where each face starts, with one more for the end."""
        offsets, labels = self.faces
        bounds = offsets[faces.start : faces.stop + 1]
        return self.points[labels[bounds[0] : bounds[-1]]], bounds - bounds[0]

    def triangles(self, faces: slice) -> Labels:
        """The labels of the points of those faces, each face as a fan from its first corner."""
        offsets, labels = self.faces
        bounds = offsets[faces.start : faces.stop + 1]
        inner = np.setdiff1d(np.arange(bounds[0], bounds[-1]), [bounds[:-1], bounds[1:] - 1])
        firsts = np.repeat(bounds[:-1], np.diff(bounds) - 2)
        return np.asarray(labels[np.column_stack([firsts, inner, inner + 1])])

    def sum_over_cells(self, per_face: Floats, *, signed: bool = False) -> Floats:
        """Each cell's sum over its faces. `signed` counts a face against its neighbour, as for a flux."""
        owned = np.bincount(self.owner, per_face, self.cell_count)
        shared = np.bincount(self.neighbour, per_face[: len(self.neighbour)], self.cell_count)
        return np.asarray(owned - shared if signed else owned + shared, dtype=np.float64)

    @cached_property
    def facts(self) -> MeshFacts:
        listing = Dictionary.read(self._path("boundary"))
        items = [item for node in listing.root.children if not node.key for item in listing.children(node)]
        patches = tuple(
            self._patch(item.key, {entry.key: listing.value_of(entry) for entry in item.children})
            for item in items
        )
        closed = np.zeros(3)
        for patch in patches:
            if patch.type == "empty":
                closed += np.abs(self.face_areas[patch.span]).sum(axis=0)
        solved = tuple(axis for axis in range(3) if closed[axis] <= 1e-6 * closed.sum())
        return MeshFacts(
            cells=self.cell_count, box=Box.around(self.points), patches=patches, solved_axes=solved
        )

    def _for_each_face(self, measure: Callable[[Floats, Labels], Floats]) -> Floats:
        """In batches, since the corners of all faces at once take several times the mesh's own memory."""
        measured = np.empty((len(self.faces[0]) - 1, 3))
        for first in range(0, len(measured), _FACES_AT_ONCE):
            batch = slice(first, first + _FACES_AT_ONCE)
            measured[batch] = measure(*self.corners(batch))
        return measured

    def _patch(self, name: str, entries: dict[str, str]) -> Patch:
        first, count = int(entries["startFace"]), int(entries["nFaces"])
        span = slice(first, first + count)
        areas = self.face_areas[span]
        area = float(np.linalg.norm(areas, axis=1).sum())
        return Patch(
            name=name,
            type=entries["type"],
            groups=tuple(entries.get("inGroups", "").partition("(")[2].rstrip(") ").split()),
            first_face=first,
            faces=count,
            area=area,
            box=Box.around(self.corners(span)[0]) if count else None,
            normal=tuple(areas.sum(axis=0) / (area or 1)),
        )

    def _path(self, name: str) -> Path:
        if path := existing(self.folder / name):
            return path
        raise DamagedFileError(f"the mesh in {self.folder} has no '{name}' file")


def next_corners(offsets: Labels) -> Labels:
    """For each corner in a list of faces, the position of the next one round its face."""
    following = np.arange(1, offsets[-1] + 1)
    following[offsets[1:] - 1] = offsets[:-1]
    return following


def _centres(corners: Floats, offsets: Labels) -> Floats:
    centres: Floats = np.add.reduceat(corners, offsets[:-1]) / np.diff(offsets)[:, None]
    return centres


def _areas(corners: Floats, offsets: Labels) -> Floats:
    spokes = corners - np.repeat(_centres(corners, offsets), np.diff(offsets), axis=0)
    return np.add.reduceat(np.cross(spokes, spokes[next_corners(offsets)]), offsets[:-1]) / 2
