"""A problem's domain, as the faces that bound it. Each face knows the patch that it will be part of."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from foam_agent.geometry.shadows import covered_length, shadow_area
from foam_agent.problem.model import Dimensions

Floats = NDArray[np.float64]
Vector = tuple[float, float, float]

TWIN = "_twin"
"""Ends the name of the second patch of a periodic boundary."""
AXIS = "<axis>"
"""In place of a patch, for the edges of an axisymmetric domain that lie on its axis."""
FREE_SURFACE = "<free surface>"
"""In place of a patch, for the faces of a fill that lie against the other fluid."""


class Face(BaseModel, frozen=True):
    """One smooth piece of the boundary: an edge in the x-y plane, or a surface in 3D."""

    patch: str
    """The boundary that picks it. Else the name of its shape, or a name for all remaining walls."""
    region: str = ""
    """The region that lies behind it."""
    names: tuple[str, ...] = ()
    """Of the shapes that it comes from, such as `pipe` and `pipe.side`."""
    form: Literal["flat", "circle", "cylinder", "sphere", "curved"]
    """A straight edge is flat, and an arc is a circle."""
    points: tuple[Vector, ...]
    facets: tuple[tuple[int, ...], ...]
    """Segments in order with the domain on their left, or triangles whose normals point out of it."""

    @cached_property
    def corners(self) -> Floats:
        """For each facet, its two or three points."""
        return np.asarray(np.array(self.points)[np.array(self.facets)], dtype=np.float64)

    def flipped(self, **changes: object) -> "Face":
        """The same face, as seen from its other side."""
        facets = tuple(facet[::-1] for facet in self.facets[::-1])
        return Face(**(self.model_dump() | {"facets": facets} | changes))


@dataclass(frozen=True)
class Surface:
    """Some faces, measured together. An area is for a metre of depth in 2D, or for the full circle."""

    faces: Sequence[Face]
    dimensions: Dimensions

    @cached_property
    def corners(self) -> Floats:
        return np.concatenate([face.corners for face in self.faces])

    @cached_property
    def area_vectors(self) -> Floats:
        """Of each facet, pointing out of the domain."""
        corners = self.corners
        along = corners[:, 1] - corners[:, 0]
        if self.dimensions == "3d":
            return np.cross(along, corners[:, 2] - corners[:, 0]) / 2
        depth = 2 * math.pi * corners[:, :, 1].mean(axis=1) if self.dimensions == "axisymmetric" else 1.0
        return np.column_stack([along[:, 1] * depth, -along[:, 0] * depth, np.zeros(len(along))])

    @cached_property
    def area(self) -> float:
        return float(np.linalg.norm(self.area_vectors, axis=1).sum())

    @cached_property
    def normal(self) -> Floats:
        """The mean of the outward normals, which has length 1 only where the surface is flat."""
        return np.asarray(self.area_vectors.sum(axis=0) / (self.area or 1))

    @cached_property
    def centre(self) -> Floats:
        weights = np.linalg.norm(self.area_vectors, axis=1) + 1e-300
        return np.asarray(np.average(self.corners.mean(axis=1), axis=0, weights=weights))

    @property
    def volume(self) -> float:
        """That which the faces enclose."""
        volume = self.corners[:, :, 0].mean(axis=1) @ self.area_vectors[:, 0]
        if self.dimensions == "axisymmetric":
            # A cone has more of its area at its wide end.
            along = self.corners[:, 1] - self.corners[:, 0]
            volume += math.pi / 6 * along[:, 0] @ along[:, 1] ** 2
        return float(volume)

    @property
    def low(self) -> Floats:
        return np.asarray(self.corners.min(axis=(0, 1)))

    @property
    def high(self) -> Floats:
        return np.asarray(self.corners.max(axis=(0, 1)))

    @property
    def size(self) -> float:
        """The longest side of the box round it."""
        return float((self.high - self.low).max())

    @property
    def is_flat(self) -> bool:
        return bool(np.linalg.norm(self.normal) > 1 - 1e-9)

    @cached_property
    def border(self) -> Floats:
        """Where the surface ends: pairs of points in 3D, and else single points."""
        corners = self.corners
        ends = np.stack([corners, np.roll(corners, -1, axis=1)], axis=2) if corners.shape[1] == 3 else corners
        ends = ends.reshape(-1, corners.shape[1] - 1, 3)
        middles = (ends.mean(axis=1) / np.ptp(corners.reshape(-1, 3), axis=0).max()).round(8) + 0.0
        _, first, uses = np.unique(middles, axis=0, return_index=True, return_counts=True)
        return np.asarray(ends[first[uses == 1]])

    def extent(self, direction: Iterable[float]) -> float:
        return float(np.ptp(self.corners @ np.array(list(direction))))

    def distance(self, point: Iterable[float]) -> float:
        """From a point to the nearest facet."""
        corners = self.corners - np.array(list(point))
        edges = np.roll(corners, -1, axis=1) - corners
        share = np.clip(-(corners * edges).sum(axis=2) / ((edges**2).sum(axis=2) + 1e-300), 0, 1)
        nearest = np.linalg.norm(corners + share[:, :, None] * edges, axis=2).min()
        if self.dimensions == "3d":
            normals = self.area_vectors
            over = ((np.cross(corners, edges) * normals[:, None]).sum(axis=2) > 0).all(axis=1)
            heights = (corners[over, 0] * normals[over]).sum(axis=1) / np.linalg.norm(normals[over], axis=1)
            nearest = np.abs(heights).min(initial=nearest)
        return float(nearest)

    def silhouette(self, direction: Iterable[float]) -> float:
        """The area of its shadow along a direction, with holes left out and overlaps counted once."""
        along = np.array(list(direction), dtype=np.float64)
        along /= np.linalg.norm(along)
        if self.dimensions == "axisymmetric":
            return math.pi * covered_length(self.corners[:, :, 1] ** 2)
        if self.dimensions == "2d":
            return covered_length(self.corners @ np.array([-along[1], along[0], 0]))
        return shadow_area(self.corners, along)


class Geometry(BaseModel, frozen=True):
    dimensions: Dimensions
    faces: tuple[Face, ...]
    """All of the boundary. Of an open domain, only the faces of its bodies."""
    is_meshed: bool = False
    """Whether the domain is a user's own volume mesh, which has one level and cannot be refined."""
    far_field: str | None = None
    """The patch round an open domain, which the mesher places."""
    ground: str | None = None
    """The patch under an open domain that has one."""
    regions: dict[str, tuple[Face, ...]] = {}
    """With several regions, the faces round each. Where two touch, a face's patch is `REGION_to_OTHER`."""
    zones: dict[str, tuple[Face, ...]] = {}
    """The faces round the part of each zone that lies in the domain. Their patch is the zone's name."""
    fill: tuple[Face, ...] = ()
    """The faces round the second fluid at the start. A fill moves, so it is no zone of the mesh."""
    turning: dict[str, str] = {}
    """The walls that turn with a rotating zone, each with that zone."""

    @property
    def patches(self) -> list[str]:
        names = [*(face.patch for face in self.faces), self.far_field, self.ground]
        return [name for name in dict.fromkeys(names) if name and name != AXIS]

    @property
    def whole(self) -> Surface:
        """A solid in an open fluid may have no faces but those on which the two meet."""
        has_bodies = self.far_field and self.regions
        faces = [face for own in self.regions.values() for face in own] if has_bodies else self.faces
        return Surface(faces, self.dimensions)

    @property
    def hydraulic_diameter(self) -> float:
        return 4 * abs(self.volume()) / self.whole.area

    @property
    def up(self) -> int:
        """The axis that stands on the ground, or that of the radius."""
        return 2 if self.dimensions == "3d" else 1

    def surface(self, *patches: str) -> Surface:
        return Surface([face for face in self.faces if face.patch in patches], self.dimensions)

    def periodic_shift(self, name: str) -> Floats:
        """From a periodic boundary's first side to its twin."""
        return self.surface(name + TWIN).low - self.surface(name).low

    def patches_named(self, name: str) -> list[str]:
        """The patches of a boundary, or those that a named shape's faces make up."""
        if name in self.patches:
            return [name]
        return list(
            dict.fromkeys(face.patch for face in self.faces if name in face.names and face.patch != AXIS)
        )

    def volume(self, zone: str | None = None) -> float:
        """Of the domain, a region or a zone. An open domain gives that of its bodies, with a minus sign."""
        surface = Surface((self.regions | self.zones)[zone], self.dimensions) if zone else self.whole
        return surface.volume
