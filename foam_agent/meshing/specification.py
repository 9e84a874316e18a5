"""What a request's requirements say, between them, about a mesh that is yet to be made."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.mesh import Box
from foam_agent.problem.requirements import (
    Body,
    Boundary,
    BoundaryCondition,
    BoundaryValue,
    Cells,
    Domain,
    Model,
    Region,
    Requirement,
    Role,
    Side,
)

SIDES: tuple[Side, ...] = ("left", "right", "bottom", "top", "back", "front")
"""Two to an axis, the low one first."""

_Kind = TypeVar("_Kind")
_SEVERAL: dict[Side | None, tuple[Side, ...]] = {
    None: (),
    "sides": ("left", "right", "back", "front"),
    "front_and_back": ("back", "front"),
}
_CONDITION_ROLES: dict[str, Role] = {
    "noSlip": "wall", "wall": "wall", "wallFunction": "wall",
    "symmetry": "symmetry", "symmetryPlane": "symmetry",
}  # fmt: skip


def of_kind(kind: type[_Kind], requirements: Sequence[Requirement]) -> list[_Kind]:
    return [each for each in requirements if isinstance(each, kind)]


def stated_domain(requirements: Sequence[Requirement]) -> Domain | None:
    """The most telling of them: a step in a channel is a step."""
    domains = of_kind(Domain, requirements)
    return max(
        domains, key=lambda each: (each.shape != "channel", bool(each.size or each.points)), default=None
    )


def definite_bodies(requirements: Sequence[Requirement]) -> list[Body]:
    """A request may speak of a body before it gives its size and place. That is not a second body."""
    bodies = of_kind(Body, requirements)
    return [body for body in bodies if body.size or body.centre or body.points] or bodies[:1]


def region_box(region: Region, domain: Box) -> Box:
    """The part of a domain that holds a region. Axes that the region leaves out are taken whole."""
    low, high = np.array(domain.low), np.array(domain.high)
    ends = [region.low or [], region.high or []]
    if region.centre and region.radius:
        ends = [[each + sign * region.radius for each in region.centre] for sign in (-1, 1)]
    if region.side in SIDES:
        axis, upper = divmod(SIDES.index(region.side), 2)
        (low if upper else high)[axis] = (low[axis] + high[axis]) / 2
    low[: len(ends[0][:3])], high[: len(ends[1][:3])] = ends[0][:3], ends[1][:3]
    return Box.around(np.clip([low, high], domain.low, domain.high))


def opposite(side: Side) -> Side:
    axis, upper = divmod(SIDES.index(side), 2)
    return SIDES[2 * axis + 1 - upper]


def sides_of(boundary: Boundary) -> tuple[Side, ...]:
    return _SEVERAL[boundary.side] if boundary.side in _SEVERAL or not boundary.side else (boundary.side,)


def boundaries(requirements: Sequence[Requirement]) -> list[Boundary]:
    return [found for each in requirements if (found := getattr(each, "boundary", None))]


def role_claims(requirements: Sequence[Requirement]) -> list[tuple[Boundary, Role]]:
    """Named or placed boundaries with their roles: first those stated, then those implied."""
    claims = [(boundary, boundary.role) for boundary in boundaries(requirements) if boundary.role]
    for condition in of_kind(BoundaryCondition, requirements):
        if role := _CONDITION_ROLES.get(condition.condition):
            claims.append((condition.boundary, role))
    stated = of_kind(BoundaryValue, requirements)
    claims += [(each.boundary, "inlet") for each in stated if _drives(each)]
    pressures = sorted((each for each in stated if each.field in ("p", "p_rgh")), key=lambda each: each.value)
    claims += [
        (each.boundary, "outlet" if each.value == pressures[0].value else "inlet") for each in pressures
    ]
    return [(boundary, role) for boundary, role in claims if boundary.name or boundary.side]


def stated_stream(requirements: Sequence[Requirement]) -> tuple[float | None, Floats | None]:
    """The speed and the unit direction of the oncoming flow, each as far as the request gives it."""
    for each in of_kind(BoundaryValue, requirements):
        if _drives(each) and each.measure == "value":
            way = np.array([*(each.direction or each.value), 0, 0][:3], dtype=np.float64)
            directed = way.any() and len(each.direction or each.value) > 1
            return float(np.linalg.norm(each.value)), way / np.linalg.norm(way) if directed else None
    return None, None


def stated_dimensions(requirements: Sequence[Requirement]) -> int | None:
    for model in of_kind(Model, requirements):
        if model.aspect == "dimensions":
            return 3 if model.name.upper() == "3D" else 2
    layers = [each.count for each in of_kind(Cells, requirements) if each.axis == "z"]
    if layers:
        return 2 if layers[0] == 1 else 3
    return 2 if any(each.condition == "empty" for each in of_kind(BoundaryCondition, requirements)) else None


def patch_type(role: Role) -> str:
    if role in ("inlet", "outlet", "far_field"):
        return "patch"
    return "symmetry" if role == "symmetry" else "wall"


def _drives(stated: BoundaryValue) -> bool:
    """Whether it makes fluid enter. A velocity along a side is that of a moving wall."""
    boundary, way = stated.boundary, stated.direction or stated.value
    if (
        stated.field != "U"
        or not any(stated.value)
        or stated.measure in ("angular_speed", "turbulence_intensity")
    ):
        return False
    if boundary.role:
        return boundary.role in ("inlet", "far_field")
    if boundary.side not in SIDES:
        return True
    axis = SIDES.index(boundary.side) // 2
    return bool([*way, 0, 0][axis])
