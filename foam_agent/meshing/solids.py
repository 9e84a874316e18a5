"""A stated body as a definite solid, and whether a mesh has it."""

from typing import Literal

import numpy as np
from pydantic import BaseModel

from foam_agent.errors import RefusedError
from foam_agent.openfoam.arrays import Floats, Labels
from foam_agent.openfoam.mesh import Box, PolyMesh
from foam_agent.problem.requirements import Body

FLAT_SHAPES = ("circle", "rectangle", "polygon")

_NEAR = 0.02
"""How far a mesh's surface may lie from a solid's, as a share of the solid's width."""
_DEEPEST_FACET = 0.1
_SAME_AREA = 0.08
_SAMPLES = 120


class Solid(BaseModel, frozen=True):
    """A sphere, or a disc or polygon that runs along z."""

    form: Literal["sphere", "disc", "polygon"]
    name: str = ""
    centre: tuple[float, float, float] = (0, 0, 0)
    radius: float = 0
    corners: tuple[tuple[float, float], ...] = ()
    length: float | None = None
    """Along z. None: right through the domain."""

    @classmethod
    def of(cls, body: Body, centre: Floats, size: list[float], name: str = "") -> "Solid":
        """`centre` and `size` stand in for what the body leaves open."""
        size = body.size or size
        if min(size) <= 0 or (body.shape == "polygon" and len(body.points) < 3):
            raise RefusedError(f"'{body.quote}' needs sizes above zero, and a polygon three corners or more.")
        middle = np.array([*(body.centre or [])[:3], *centre[len(body.centre or []) :]])
        common = {"name": name, "centre": tuple(middle)}
        if body.shape in ("circle", "cylinder", "sphere"):
            length = size[1] if body.shape == "cylinder" and len(body.size) > 1 else None
            form = "sphere" if body.shape == "sphere" else "disc"
            return cls.model_validate(common | {"form": form, "radius": size[0] / 2, "length": length})
        sides = [*size, size[-1], size[-1]]
        if body.shape == "polygon":
            corners = plane_points(body.points, body.quote)
            middle[:2] = (corners.min(axis=0) + corners.max(axis=0)) / 2
            corners = corners - middle[:2]
        else:
            corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * sides[:2] / 2
        cosine, sine = np.cos(np.radians(body.angle)), np.sin(np.radians(body.angle))
        turned = (corners @ [[cosine, sine], [-sine, cosine]] + middle[:2]).round(12)
        return cls(
            form="polygon",
            name=name,
            centre=tuple(middle),
            corners=tuple(map(tuple, turned)),
            length=sides[2] if body.shape == "box" else None,
        )

    @property
    def outline(self) -> Floats:
        if self.form == "polygon":
            return np.array(self.corners)
        turns = np.linspace(0, 2 * np.pi, _SAMPLES, endpoint=False)
        return np.asarray(np.column_stack([np.cos(turns), np.sin(turns)]) * self.radius + self.centre[:2])

    @property
    def width(self) -> float:
        """The smaller of its extents in x and y."""
        return float(np.ptp(self.outline, axis=0).min())

    def distance(self, points: Floats) -> Floats:
        """From the surface, and negative inside."""
        offsets = points - self.centre
        if self.form == "sphere":
            return np.asarray(np.linalg.norm(offsets, axis=1) - self.radius)
        if self.form == "disc":
            flat = np.linalg.norm(offsets[:, :2], axis=1) - self.radius
        else:
            flat = _polygon_distance(self.outline, points[:, :2])
        if self.length is None:
            return np.asarray(flat)
        return np.asarray(np.maximum(flat, np.abs(offsets[:, 2]) - self.length / 2))

    def area_within(self, box: Box) -> float:
        """Of the surface that lies inside a box, and not on its sides."""
        places, areas = self._sphere_panels() if self.form == "sphere" else self._prism_panels(box)
        return float(areas[is_within(places, box)].sum())

    def _sphere_panels(self) -> tuple[Floats, Floats]:
        heights, turns = (grid.ravel() for grid in np.meshgrid(_midpoints(-1, 1), _midpoints(0, 2 * np.pi)))
        rings = np.sqrt(1 - heights**2)
        places = np.column_stack([rings * np.cos(turns), rings * np.sin(turns), heights]) * self.radius
        return places + self.centre, np.full(len(places), 4 * np.pi * self.radius**2 / len(places))

    def _prism_panels(self, box: Box) -> tuple[Floats, Floats]:
        reach = np.inf if self.length is None else self.length / 2
        low, high = max(self.centre[2] - reach, box.low[2]), min(self.centre[2] + reach, box.high[2])
        edges = np.roll(self.outline, -1, axis=0) - self.outline
        along = (self.outline + _midpoints(0, 1)[:, None, None] * edges).reshape(-1, 2)
        side_areas = np.tile(np.linalg.norm(edges, axis=1), _SAMPLES) * max(high - low, 0) / _SAMPLES
        xs, ys = np.meshgrid(*(_midpoints(min(own), max(own)) for own in self.outline.T))
        grid = np.column_stack([xs.ravel(), ys.ravel()])
        cap = grid[_polygon_distance(self.outline, grid) < 0]
        cap_areas = np.full(2 * len(cap), np.ptp(self.outline, axis=0).prod() / len(grid))
        layers = ((along, (low + high) / 2), (cap, low), (cap, high))
        places = np.vstack([np.column_stack([flat, np.full(len(flat), z)]) for flat, z in layers])
        return places, np.concatenate([side_areas, cap_areas])


def plane_points(points: list[list[float]], quote: str) -> Floats:
    if len(points) < 3 or min(map(len, points)) < 2:
        raise RefusedError(f"'{quote}' needs three corners or more, each with an x and a y.")
    corners = np.array([point[:2] for point in points])
    return corners[:-1] if (corners[0] == corners[-1]).all() else corners


def is_within(points: Floats, box: Box) -> "np.typing.NDArray[np.bool_]":
    margin = 1e-5 * np.array(box.size)
    return np.asarray(((points > box.low + margin) & (points < box.high - margin)).all(axis=1))


def outer_faces(mesh: PolyMesh) -> Labels:
    """The boundary faces that bound the flow, which the planes of a 2D or wedge mesh do not."""
    patches = [patch for patch in mesh.facts.patches if patch.type not in ("empty", "wedge")]
    return np.concatenate([np.empty(0, np.int64), *(np.r_[patch.span] for patch in patches)])


def corners_of(mesh: PolyMesh, face: int) -> Floats:
    return mesh.corners(slice(face, face + 1))[0]


def find_body(body: Body, mesh: PolyMesh) -> Solid | None:
    """The solid as the mesh has it: a hole with no cells in it, whose whole surface is a boundary."""
    facts = mesh.facts
    if body.shape == "sphere" and len(facts.solved_axes) < 3:
        return None
    boxes = [patch.box for patch in facts.patches if patch.box and patch.type not in ("empty", "wedge")]
    for box in boxes[:1] if body.size and len(body.centre or []) == 3 else boxes:
        size = [side for side in box.size if side > 0] or [1]
        if body.shape == "rectangle" and body.angle % 90 == 45:
            size = [size[0] / np.sqrt(2)]
        # Half or a quarter of a body, cut by planes of symmetry, lies about the origin.
        for centre in (box.centre, np.zeros(3)):
            if _is_cut_out(solid := Solid.of(body, centre, size), mesh):
                return solid
    return None


def _is_cut_out(solid: Solid, mesh: PolyMesh) -> bool:
    faces = outer_faces(mesh)
    faces = faces[is_within(mesh.face_centres[faces], mesh.facts.box)]
    gaps = np.abs(solid.distance(mesh.face_centres[faces])) / solid.width
    on_surface = gaps < _NEAR
    # A coarse mesh has its corners on a curved surface, and the middles of its faces below it.
    for index in np.flatnonzero(~on_surface & (gaps < _DEEPEST_FACET)):
        on_surface[index] = np.abs(solid.distance(corners_of(mesh, faces[index]))).max() < _NEAR * solid.width
    if not on_surface.any():
        return False
    area = np.linalg.norm(mesh.face_areas[faces[on_surface]], axis=1).sum()
    expected = solid.area_within(mesh.facts.box)
    # A facet that lies a share s of the width below a sphere falls short of its area by about 4 s.
    shortfall = 0 if solid.form == "polygon" else 4 * gaps[on_surface].mean()
    hollow = solid.distance(mesh.cell_centres).min() > -_NEAR * solid.width
    return bool(hollow and 1 - _SAME_AREA - shortfall < area / (expected or np.inf) < 1 + _SAME_AREA)


def _midpoints(low: float, high: float) -> Floats:
    return low + (np.arange(_SAMPLES, dtype=np.float64) + 0.5) * (high - low) / _SAMPLES


def _polygon_distance(corners: Floats, points: Floats) -> Floats:
    nearest = np.full(len(points), np.inf)
    inside = np.zeros(len(points), dtype=bool)
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        edge, offsets = end - start, points - start
        share = np.clip(offsets @ edge / (edge @ edge or 1), 0, 1)
        nearest = np.minimum(nearest, np.linalg.norm(offsets - share[:, None] * edge, axis=1))
        if edge[1]:
            spans = (points[:, 1] < start[1]) != (points[:, 1] < end[1])
            inside ^= spans & (offsets[:, 0] < offsets[:, 1] * edge[0] / edge[1])
    return np.where(inside, -nearest, nearest)
