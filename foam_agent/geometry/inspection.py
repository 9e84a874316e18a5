"""What is in a CAD or surface file: its solids, its faces and its likely ports, each with a selector."""

import math
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel

from foam_agent.geometry.distances import connected_groups, distance
from foam_agent.geometry.faces import Face, Floats, Geometry, Surface, Vector
from foam_agent.geometry.file_shapes import format_of
from foam_agent.geometry.rays import facet_normals, first_hits, unit
from foam_agent.geometry.selectors import sides_of
from foam_agent.geometry.survey import survey
from foam_agent.problem.file import ProblemRefusedError, problem_from
from foam_agent.settings import Settings

Use = Literal["solid", "inside"]

_HOLLOW = 0.1
"""A space of less than this share of the metal's volume is taken for a bolt hole."""


class Solid(BaseModel, frozen=True):
    volume: float
    low: Vector
    high: Vector


class FaceFacts(BaseModel, frozen=True):
    number: int
    """As in the picture."""
    form: str
    area: float
    centre: Vector
    normal: Vector | None
    """Outward, if it is flat."""
    diameter: float | None
    """The hydraulic one, if it is a likely port."""
    selector: str | dict[str, Vector]
    """The `at` of a boundary that picks this face and no other."""
    names: tuple[str, ...] = ()
    """From the file. Other faces may have them too."""


class Inspection(BaseModel, frozen=True):
    """In metres."""

    path: Path
    use: Use
    unit: str | None
    """That a surface file was read in. It states none itself."""
    solids: list[Solid]
    faces: list[FaceFacts]
    """The likely ports come first."""

    @property
    def ports(self) -> list[FaceFacts]:
        return [face for face in self.faces if face.diameter]


def inspect_part(
    path: Path, folder: Path, settings: Settings, *, use: Use | None = None, unit: str = "m"
) -> tuple[Inspection, list[Face]]:
    """With the faces themselves, in the same order. With no `use`, a hollow part gives its inside."""
    is_surface = format_of(path) in ("surface", "mesh")
    use, geometry = _read(path, use, unit, folder, settings)
    diameters = _port_diameters(geometry, use)
    order = sorted(
        range(len(diameters)),
        key=lambda at: (not diameters[at], Surface([geometry.faces[at]], "3d").centre.round(9).tolist()),
    )
    sides = sides_of(geometry.faces, "3d")
    bodies = [
        geometry.model_copy(update={"faces": tuple(group)}) for group in connected_groups(geometry.faces)
    ]
    inspection = Inspection(
        path=path,
        use=use,
        unit=unit if is_surface else None,
        solids=[
            Solid(volume=body.volume(), low=_plain(body.whole.low), high=_plain(body.whole.high))
            for body in bodies
        ],
        faces=[_facts(number, at, geometry, sides, diameters[at]) for number, at in enumerate(order, 1)],
    )
    return inspection, [geometry.faces[at] for at in order]


def is_straight_duct(part: Inspection) -> bool:
    """Whether it is one section drawn out between its only two ports, so that either may be the inlet."""
    if len(part.ports) != 2 or not ((first := part.ports[0]).normal and (last := part.ports[1]).normal):
        return False
    length, volume = math.dist(first.centre, last.centre), sum(solid.volume for solid in part.solids)
    sides = sum(face.area for face in part.faces[2:])
    pairs = (
        (first.area, last.area),
        (volume, first.area * length),
        (sides, 4 * first.area / (first.diameter or math.nan) * length),
    )
    is_in_line = np.dot(first.normal, last.normal) < -0.9999
    return bool(is_in_line) and all(math.isclose(*pair, rel_tol=0.02) for pair in pairs)


def _read(path: Path, use: Use | None, unit: str, folder: Path, settings: Settings) -> tuple[Use, Geometry]:
    found: dict[Use, Geometry] = {}
    refusals = []
    ways: list[Use] = ["solid"] if format_of(path) == "mesh" else [use] if use else ["solid", "inside"]
    for way in ways:
        shape = {"type": "file", "path": path, "use": way, "unit": unit}
        region = {"shape": shape, "solid": {"conductivity": 1}}
        try:
            problem = problem_from({"dimensions": "3d", "regions": {"part": region}})
            found[way] = survey(problem, folder, settings, may_be_apart=True)
        except ProblemRefusedError as error:
            refusals.append(error.cause)
    if not found:
        raise ProblemRefusedError(
            f"{path.name}: {refusals[-1] if 'flat opening' in refusals[-1] else refusals[0]}"
        )
    if len(found) == 2 and found["inside"].volume() < _HOLLOW * found["solid"].volume():
        del found["inside"]
    return found.popitem()


def _port_diameters(geometry: Geometry, use: Use) -> list[float | None]:
    """A port is a cap, or else a flat end of a passage that is at least about as deep as it is wide."""
    surfaces = [Surface([face], "3d") for face in geometry.faces]
    starts = np.array([point_on(face) for face in geometry.faces])
    inward = -unit(np.array([each.normal for each in surfaces]))
    depths, _ = first_hits(geometry.whole.corners, starts, inward)
    diameters: list[float | None] = []
    for face, surface, depth in zip(geometry.faces, surfaces, depths, strict=True):
        rim = surface.border if face.form == "flat" else np.empty((0, 2, 3))
        perimeter = np.linalg.norm(rim[:, 0] - rim[:, 1], axis=1).sum()
        if use == "inside":
            is_port = any(name.startswith("opening_") for name in face.names)
        else:
            is_round = perimeter**2 < 1.05 * 4 * math.pi * surface.area
            is_port = is_round or depth > 0.7 * np.linalg.norm(surface.high - surface.low)
        diameters.append(float(4 * surface.area / perimeter) if is_port and perimeter else None)
    return diameters


def point_on(face: Face) -> Floats:
    surface = Surface([face], "3d")
    if distance(face, surface.centre) < 1e-6 * math.sqrt(surface.area):
        return surface.centre
    return np.asarray(face.corners[np.linalg.norm(facet_normals(face.corners), axis=1).argmax()].mean(axis=0))


def _facts(
    number: int, at: int, geometry: Geometry, sides: dict[str, list[int]], diameter: float | None
) -> FaceFacts:
    face = geometry.faces[at]
    surface = Surface([face], "3d")
    names = [name for name in face.names if sum(name in other.names for other in geometry.faces) == 1]
    names += [side for side, own in sides.items() if own == [at]]
    return FaceFacts(
        number=number,
        form=face.form,
        area=surface.area,
        centre=_plain(surface.centre),
        normal=_plain(surface.normal) if face.form == "flat" else None,
        diameter=diameter,
        names=tuple(name for name in face.names if not name.startswith("opening_")),
        selector=names[0] if names else {"near": _plain(point_on(face))},
    )


def _plain(vector: Floats) -> Vector:
    x, y, z = (float(f"{each:.6g}") for each in vector.round(7) + 0.0)
    return x, y, z
