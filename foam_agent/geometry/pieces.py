"""A problem's domain, cut into the pieces of boundary that selectors choose from."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from foam_agent.geometry.child import run_child
from foam_agent.geometry.distances import encloses
from foam_agent.geometry.faces import Face, Surface
from foam_agent.geometry.file_shapes import format_of, is_curved_surface, kernel_shape, size_of, surface_faces
from foam_agent.geometry.outlines import outline
from foam_agent.geometry.volume_meshes import mesh_faces
from foam_agent.problem import shapes
from foam_agent.problem.boundaries import Within
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.model import Problem, parts_of
from foam_agent.problem.parts import Place
from foam_agent.problem.regions import Region
from foam_agent.problem.values import in_space, unit_vector
from foam_agent.settings import Settings

_POINTS, _SIZES = ("from_", "to", "centre", "move"), ("diameter", "length", "chord")
_MILLIMETRES = 3


@dataclass(frozen=True)
class Side:
    region: str
    zones: list[str]


@dataclass(frozen=True, eq=False)
class Piece:
    face: Face
    """With no patch yet. It points from the side `behind` to the side `ahead`."""
    behind: Side
    ahead: Side | None
    """None on the boundary of the domain."""
    whole: int
    """The same for all pieces of a face that zones, regions or `within` have split."""
    windows: list[Place]
    """The `within` selectors that it lies in."""


def pieces_of(
    problem: Problem, points: list[tuple[float, ...]], folder: Path, settings: Settings, *, may_be_apart: bool
) -> tuple[list[Piece], list[bool]]:
    """The pieces, and whether each of the points is in the domain."""
    if mesh := volume_mesh(problem):
        side, faces = Side(next(iter(problem.regions)), []), mesh_faces(mesh, folder, settings)
        faces = [face.model_copy(update={"region": side.region}) for face in faces]
        holds = [encloses(faces, np.array(point)) for point in points]
        return [Piece(face, side, None, index, []) for index, face in enumerate(faces)], holds
    pieces, holds = [], [True] * len(points)
    if job := domain_job(problem):
        job["may_be_apart"] = may_be_apart
        job["points"] = [[each * job["scale"] for each in in_space(point)] for point in points]
        reply = run_child("foam_agent.geometry.kernel.domain", job, folder, settings, files_of(problem))
        digits, windows = _digits(problem), list(_windows(problem))
        pieces, holds = [_piece(found, digits, windows) for found in reply["pieces"]], reply["holds"]
    for place, faces in curved_surfaces(problem).items():
        if pieces:
            _refuse_contact([piece.face for piece in pieces], faces, place)
        side, first = Side(faces[0].region, []), max((piece.whole for piece in pieces), default=0) + 1
        pieces += [Piece(face, side, None, first + index, []) for index, face in enumerate(faces)]
        holds = [
            held and encloses(faces, np.array(point), is_open="minus" in place[2:])
            for held, point in zip(holds, points, strict=True)
        ]
    return pieces, holds


def _lone_file(problem: Problem) -> shapes.File | None:
    region, *others = problem.regions.values()
    is_alone = not (others or region.plus or region.minus or problem.zones or _windows(problem))
    return region.shape if is_alone and isinstance(region.shape, shapes.File) else None


def volume_mesh(problem: Problem) -> shapes.File | None:
    """The user's own mesh, if that is the domain."""
    shape = _lone_file(problem)
    place = ("regions", *problem.regions, "shape", "path")
    return shape if shape and format_of(shape.path, place) == "mesh" else None


def curved_surfaces(problem: Problem) -> dict[Place, list[Face]]:
    """The shapes that the kernel cannot take, as faces that point out of the domain."""
    (name, region), *others = problem.regions.items()
    if others:
        return {}
    if (lone := _lone_file(problem)) and is_curved_surface(lone, own := ("regions", name, "shape")):
        return {own: [face.model_copy(update={"region": name}) for face in surface_faces(lone, own)]}
    bodies = {("regions", name, "minus", index): shape for index, shape in enumerate(region.minus)}
    return {
        place: [face.flipped(region=name) for face in surface_faces(shape, place)]
        for place, shape in bodies.items()
        if isinstance(shape, shapes.File) and is_curved_surface(shape, place) and not problem.zones
    }


def _refuse_contact(domain: list[Face], body: list[Face], place: Place) -> None:
    points = np.unique(np.vstack([face.points for face in body]), axis=0)
    extremes = points[np.r_[points.argmin(axis=0), points.argmax(axis=0)]]
    margin = 1e-4 * (extremes - points.mean(axis=0))
    if not all(
        encloses(domain, point) for point in (*(extremes + margin), *points[:: len(points) // 100 + 1])
    ):
        raise ProblemRefusedError(
            "a curved STL or OBJ body must lie clear of the ground, the walls and other bodies. "
            "Move it, or export it as STEP",
            *place,
        )


def files_of(problem: Problem) -> list[Path]:
    return [part.path for _, part in parts_of(problem) if isinstance(part, shapes.File)]


def domain_job(problem: Problem) -> dict[str, Any] | None:
    """For `kernel.domain.assemble`, unless there is nothing for it. Lengths are in metres times `scale`."""
    curved = curved_surfaces(problem)
    if any(place[2] == "shape" for place in curved):
        return None
    job = _Job(10.0 ** _digits(problem), problem.dimensions != "3d", curved)
    return {
        "scale": job.scale,
        "regions": {name: job.region(name, region, problem) for name, region in problem.regions.items()},
        "zones": {
            name: job.shape(zone.shape, ("zones", name, "shape")) for name, zone in problem.zones.items()
        },
        "windows": [job.shape(shape, (*place, "within")) for place, shape in _windows(problem).items()],
    }


def _windows(problem: Problem) -> dict[Place, shapes.Shape]:
    return {place: part.within for place, part in parts_of(problem) if isinstance(part, Within)}


def _digits(problem: Problem) -> int:
    """The power of ten that makes the model some hundreds of units large. The kernel's tolerance is fixed."""
    sizes = {
        place: size_of(part, place) for place, part in parts_of(problem) if isinstance(part, shapes.File)
    }
    if None in sizes.values():
        return _MILLIMETRES
    lengths = [size for size in sizes.values() if size]
    for region in problem.regions.values():
        bounding = region.minus if isinstance(region.shape, shapes.Open) else (region.shape, *region.plus)
        values = (
            getattr(part, key, None)
            for _, part in parts_of(bounding)
            for key in (*_POINTS, *_SIZES, "points")
        )
        lengths += [np.abs(value).max() for value in values if value]
    return 2 - math.floor(math.log10(max(lengths)))


def _piece(found: dict[str, Any], digits: int, windows: list[Place]) -> Piece:
    # Rounding gives back the very numbers that the problem states, and makes shared corners equal.
    points = np.round(np.array(found["points"]) / 10.0**digits, digits + 9) + 0.0
    behind = Side(**found["behind"])
    face = Face(
        patch="",
        region=behind.region,
        names=found["names"],
        form=found["form"],
        points=points.tolist(),
        facets=found["facets"],
    )
    ahead = Side(**found["ahead"]) if found["ahead"] else None
    whole = next(iter(found["wholes"]), -1)
    return Piece(face, behind, ahead, whole, [windows[index] for index in found["windows"]])


@dataclass(frozen=True)
class _Job:
    """Writes shapes as the kernel's program takes them."""

    scale: float
    is_flat: bool
    curved: dict[Place, list[Face]]
    """Bodies that are left out."""

    def point(self, point: tuple[float, ...]) -> list[float]:
        return [each * self.scale for each in in_space(point)]

    def region(self, name: str, region: Region, problem: Problem) -> dict[str, Any]:
        has_ground = isinstance(region.shape, shapes.Open) and region.shape.ground
        joined = [part for _, part in parts_of((region.shape, *region.plus))]
        return {
            "shape": self.shape(region.shape, ("regions", name, "shape")),
            **{
                key: [
                    self.shape(shape, ("regions", name, key, at))
                    for at, shape in enumerate(getattr(region, key))
                    if ("regions", name, key, at) not in self.curved
                ]
                for key in ("plus", "minus")
            },
            "round": [
                [self.point(tuple(corner)) for corner in (body.low, body.high)]
                for body in (Surface(faces, "3d") for faces in self.curved.values())
            ],
            "floor": (1 if self.is_flat else 2)
            if has_ground or problem.dimensions == "axisymmetric"
            else None,
            "merges_faces": not any(
                isinstance(part, shapes.Polygon) or getattr(part, "name", None) for part in joined
            ),
        }

    def shape(self, shape: shapes.Shape, place: Place) -> dict[str, Any]:
        is_flat = self.is_flat or "profile" in place[3:]
        data: dict[str, Any] = {"type": shape.type, "name": shape.name}
        data |= {key.rstrip("_"): self.point(at) for key in _POINTS if (at := getattr(shape, key, None))}
        data |= {key: size * self.scale for key in _SIZES if (size := getattr(shape, key, None))}
        if turn := shape.turn:
            data["turn"] = {
                # A right angle must be exact, or faces that should lie flush are a hair apart.
                "angle": math.radians(round(math.degrees(turn.angle), 7)),
                "axis": unit_vector(turn.axis),
                "origin": self.point(turn.origin),
            }
        if is_flat and turn and any(turn.axis[:2]):
            raise ProblemRefusedError("a flat shape can be turned only about z", *place, "turn", "axis")
        if is_flat and shape.move and any(shape.move[2:]):
            raise ProblemRefusedError("a flat shape can be moved only along x and y", *place, "move")
        if is_flat and isinstance(shape, shapes.Box | shapes.Polygon | shapes.Airfoil):
            data |= {
                "type": "outline",
                "pieces": [(each * self.scale).tolist() for each in outline(shape, place)],
            }
        if isinstance(shape, shapes.Extrude | shapes.Revolve):
            data["profile"] = self.shape(shape.profile, (*place, "profile"))
        if isinstance(shape, shapes.File):
            data |= kernel_shape(shape, place, self.scale)
        return data
