"""A problem's domain, cut into the pieces of boundary that selectors choose from."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from foam_agent.geometry.child import run_child
from foam_agent.geometry.faces import Face
from foam_agent.geometry.outlines import outline
from foam_agent.problem import shapes
from foam_agent.problem.boundaries import Within
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.model import Problem, parts_of
from foam_agent.problem.parts import Place
from foam_agent.problem.regions import Region
from foam_agent.problem.values import in_space, unit_vector
from foam_agent.settings import Settings

_POINTS, _SIZES = ("from_", "to", "centre", "move"), ("diameter", "length", "chord")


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
    problem: Problem, points: list[tuple[float, ...]], folder: Path, settings: Settings
) -> tuple[list[Piece], list[bool]]:
    """The pieces, and whether each of the points is in the domain."""
    job = domain_job(problem)
    job["points"] = [[each * job["scale"] for each in in_space(point)] for point in points]
    reply = run_child("foam_agent.geometry.kernel.domain", job, folder, settings)
    digits, windows = _digits(problem), list(_windows(problem))
    return [_piece(found, digits, windows) for found in reply["pieces"]], reply["holds"]


def domain_job(problem: Problem) -> dict[str, Any]:
    """For `kernel.domain.assemble`. Its lengths are in metres times its `scale`."""
    job = _Job(10.0 ** _digits(problem), problem.dimensions != "3d")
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
    lengths = [
        np.abs(value).max()
        for place, part in parts_of(problem)
        for key in (*_POINTS, *_SIZES, "points")
        if (place[:1] == ("regions",) and "minus" not in place[2:3]) or _is_body(problem, place)
        if isinstance(part, shapes.Placed) and (value := getattr(part, key, None))
    ]
    return 2 - math.floor(math.log10(max(lengths, default=0.1)))


def _is_body(problem: Problem, place: Place) -> bool:
    return (
        len(place) > 2
        and place[0] == "regions"
        and isinstance(problem.regions[str(place[1])].shape, shapes.Open)
    )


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
                ]
                for key in ("plus", "minus")
            },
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
                "angle": turn.angle,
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
            raise ProblemRefusedError("shapes from files cannot be built yet", *place)
        return data
