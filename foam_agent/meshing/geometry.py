"""The typed geometry: a request's domain and bodies, with all that it left open filled in."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from foam_agent.errors import RefusedError
from foam_agent.geometry.mesh_files import as_word
from foam_agent.meshing.resize import extents
from foam_agent.meshing.solids import FLAT_SHAPES, Solid, plane_points
from foam_agent.meshing.specification import (
    SIDES,
    boundaries,
    definite_bodies,
    opposite,
    role_claims,
    sides_of,
    stated_dimensions,
    stated_domain,
    stated_stream,
)
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.mesh import Box
from foam_agent.openfoam.values import to_text
from foam_agent.problem.requirements import Body, Boundary, Domain, Requirement, Role, Side

FLAT_SIDES = "front_and_back"
OTHER_WALLS = "walls"

_BODY_NAMES = {"circle": "cylinder", "cylinder": "cylinder", "sphere": "sphere"}
# Room left all round a body in the open, and more for its wake, in body sizes. A 2D body blocks more.
_OPEN_ROOM = {2: (12, 13), 3: (4, 5)}
_STEPPED = ("backward_step", "forward_step", "ramp")
_LENGTH_TO_HEIGHT = {"closed_box": 1, "ramp": 2, "forward_step": 3, "pipe": 20}


class Geometry(BaseModel, frozen=True):
    shape: str
    """A `Domain`'s, or `open` for a far field around bodies."""
    dimensions: int
    box: Box
    outline: tuple[tuple[float, float], ...]
    """The domain's corners in x and y, anticlockwise from the lower left."""
    sides: dict[Side, str]
    """The patch on each side of the box."""
    inner_walls: str
    """The patch of a step, a ramp or any other part of the outline that is on no side."""
    solids: tuple[Solid, ...]
    roles: dict[str, Role]
    assumed: tuple[str, ...]


def plan_geometry(
    requirements: Sequence[Requirement], kept: Box | None = None, solid: bool = False
) -> Geometry:
    """`kept` is the tutorial's box, where that is the domain, and `solid` makes it 3D whatever is said."""
    domain, bodies = stated_domain(requirements), definite_bodies(requirements)
    shape = domain.shape if domain else "closed_box" if kept else "open"
    dimensions = 3 if solid else _dimensions(requirements, bodies, shape)
    box = _box(requirements, domain, bodies, dimensions, kept)
    side_roles = _side_roles(requirements, shape, dimensions)
    sides = {side: _side_name(requirements, side, side_roles) for side in side_roles}
    if shape == "pipe":
        sides |= dict.fromkeys(SIDES[2:4], _given_name(requirements, "wall") or OTHER_WALLS)
    solids = _solids(requirements, bodies, box, shape, dimensions)
    inner = (
        _given_name(requirements, "obstacle") or "obstacle"
        if shape in ("ramp", "forward_step")
        else OTHER_WALLS
    )
    assumed = [] if kept else _assumed(requirements, domain, bodies, box, solids, dimensions)
    return Geometry(
        shape=shape,
        dimensions=dimensions,
        box=box,
        outline=tuple(map(tuple, _outline(domain, box))),
        sides=sides,
        inner_walls=inner,
        solids=solids,
        roles={inner: "wall"}
        | {solid.name: "obstacle" for solid in solids}
        | {sides[side]: role for side, role in side_roles.items()},
        assumed=tuple(assumed),
    )


def patches_meant(boundary: Boundary, geometry: Geometry) -> list[str]:
    """The patches that a boundary will be, once the geometry is meshed."""
    if boundary.name and as_word(boundary.name) in geometry.roles:
        return [as_word(boundary.name)]
    if boundary.side:
        return [geometry.sides[side] for side in sides_of(boundary) if side in geometry.sides]
    wanted = ("wall", "obstacle") if boundary.role == "wall" else (boundary.role or "obstacle",)
    return [name for name, role in geometry.roles.items() if role in wanted] or [geometry.inner_walls]


def _dimensions(requirements: Sequence[Requirement], bodies: list[Body], shape: str) -> int:
    stated = stated_dimensions(requirements)
    if any(body.shape == "sphere" for body in bodies) or (shape == "pipe" and bodies):
        return 3
    if stated or bodies:
        return stated or (2 if all(body.shape in FLAT_SHAPES for body in bodies) else 3)
    sizes = extents(requirements)
    deep = 2 in sizes and 1 in sizes and sizes[2].size >= sizes[1].size / 2
    return 3 if deep else 2


def _box(
    requirements: Sequence[Requirement],
    domain: Domain | None,
    bodies: list[Body],
    dimensions: int,
    kept: Box | None,
) -> Box:
    wanted = extents(requirements)
    if any(each.size <= 0 for each in wanted.values()) or (
        domain and domain.size is not None and domain.size <= 0
    ):
        raise RefusedError("The sizes of a domain must be above zero.")
    if kept:
        return Box.around(np.array([kept.low, kept.high]).round(12))
    if domain is None:
        low, size = _around(bodies, dimensions, stated_stream(requirements)[1])
    else:
        low, size = _usual_box(domain, bodies, {axis: each.size for axis, each in wanted.items()})
    fixed = {"pipe": (1, 2), "polygon": (0, 1)}.get(domain.shape if domain else "", ())
    for axis in sorted(set(range(3)) - set(fixed)):
        extent = wanted.get(axis)
        size[axis] = extent.size if extent else size[axis]
        if extent and extent.start is not None:
            low[axis] = extent.start
        elif extent or domain:
            low[axis] = _start(axis, size[axis], bodies)
    if dimensions == 2 and 2 not in wanted and not (domain and domain.shape == "pipe"):
        low[2], size[2] = 0, 10.0 ** np.floor(np.log10(size[:2].min()) - 0.5)
    return Box.around(np.array([low, low + size]).round(12))


def _start(axis: int, size: float, bodies: list[Body]) -> float:
    """Places count from the domain's corner, unless a body is centred on or before it."""
    places = [
        _body_box(body)[:, axis].mean()
        for body in bodies
        if axis < len(body.centre or []) or (body.points and axis < 2)
    ]
    return 0 if all(place > 0 for place in places) else min(places) - size * (0.25 if axis == 0 else 0.5)


def _body_box(body: Body) -> Floats:
    solid = Solid.of(body, np.zeros(3), [1])
    reach = (solid.length or solid.width) / 2
    depths = [solid.centre[2] - reach, solid.centre[2] + reach]
    return np.column_stack([[solid.outline.min(axis=0), solid.outline.max(axis=0)], depths])


def _around(bodies: list[Body], dimensions: int, way: Floats | None) -> tuple[Floats, Floats]:
    boxes = np.array([_body_box(body) for body in bodies])
    aside, wake = (room * np.ptp(boxes, axis=1)[:, :dimensions].max() for room in _OPEN_ROOM[dimensions])
    downstream = wake * (np.eye(3)[0] if way is None else way)
    low = boxes[:, 0].min(axis=0) - aside + np.minimum(downstream, 0)
    return low, boxes[:, 1].max(axis=0) + aside + np.maximum(downstream, 0) - low


def _usual_box(domain: Domain, bodies: list[Body], stated: dict[int, float]) -> tuple[Floats, Floats]:
    if domain.shape == "polygon":
        corners = plane_points(domain.points, domain.quote)
        sides = np.ptp(corners, axis=0)
        return np.append(corners.min(axis=0), 0), np.append(sides, sides.min())
    ratio = _LENGTH_TO_HEIGHT.get(domain.shape, 10)
    heights = {"pipe": 1, "backward_step": 2, "forward_step": 5}
    height = stated.get(1) or (stated[0] / ratio if 0 in stated else 1)
    if domain.size and domain.shape in heights and (1 not in stated or domain.shape == "pipe"):
        height = domain.size * heights[domain.shape]
    elif bodies and 1 not in stated:
        height = 5 * max(np.ptp(_body_box(body)[:, 1]) for body in bodies)
    low = np.array([0, -height / 2, -height / 2]) if domain.shape == "pipe" else np.zeros(3)
    return low, np.array([ratio * height, height, height], dtype=np.float64)


def _outline(domain: Domain | None, box: Box) -> Floats:
    (left, bottom, _), (right, top, _) = box.low, box.high
    floor = [(left, bottom), (right, bottom)]
    if domain and domain.shape == "polygon":
        return plane_points(domain.points, domain.quote)
    if domain and domain.shape in _STEPPED:
        foot = left + (domain.position or box.size[0] / (3 if domain.shape == "ramp" else 5))
        rise = domain.size or box.size[1] / (2 if domain.shape == "backward_step" else 5)
        if domain.shape == "ramp":
            rise = (right - foot) * np.tan(np.radians(min(domain.size or 10, 89)))
        if not (left < foot < right and rise < box.size[1]):
            raise RefusedError(
                f"'{domain.quote}' does not fit in a domain of {box.size[0]:g} by {box.size[1]:g} m."
            )
        ledge = bottom + rise
        floor = {
            "backward_step": [(left, ledge), (foot, ledge), (foot, bottom), (right, bottom)],
            "forward_step": [(left, bottom), (foot, bottom), (foot, ledge), (right, ledge)],
            "ramp": [(left, bottom), (foot, bottom), (right, ledge)],
        }[domain.shape]
    return np.array([*floor, (right, top), (left, top)]).round(12)


def _side_roles(requirements: Sequence[Requirement], shape: str, dimensions: int) -> dict[Side, Role]:
    sides = SIDES[: 4 if dimensions == 2 or shape == "pipe" else 6]
    claimed: dict[Side, Role] = {}
    for boundary, role in role_claims(requirements):
        across = boundary.side == "sides" and shape != "closed_box"
        for side in SIDES[2:4] if across and dimensions == 2 else SIDES[4:] if across else sides_of(boundary):
            claimed.setdefault(side, role)
    if shape != "closed_box":
        inlets = (side for side, role in claimed.items() if role == "inlet")
        entry = next(inlets, _upstream_side(requirements))
        claimed.setdefault(entry, "inlet")
        if "outlet" not in claimed.values():
            claimed.setdefault(opposite(entry), "outlet")
    if shape == "ramp":
        claimed.setdefault("bottom", "wall")
    return {side: claimed.get(side, "far_field" if shape in ("open", "ramp") else "wall") for side in sides}


def _upstream_side(requirements: Sequence[Requirement]) -> Side:
    if (way := stated_stream(requirements)[1]) is None:
        return "left"
    axis = int(np.abs(way).argmax())
    return SIDES[2 * axis + int(way[axis] < 0)]


def _given_name(requirements: Sequence[Requirement], role: Role) -> str | None:
    given = (each.name for each in boundaries(requirements) if each.role == role and not each.side)
    return next((as_word(name) for name in given if name), None)


def _side_name(requirements: Sequence[Requirement], side: Side, roles: dict[Side, Role]) -> str:
    placed = (each.name for each in boundaries(requirements) if side in sides_of(each))
    role = roles[side]
    if name := next(filter(None, placed), None) or _given_name(requirements, role):
        return as_word(name)
    if role in ("inlet", "outlet"):
        return role if list(roles.values()).count(role) == 1 else f"{role}_{side}"
    return f"far_{side}" if role == "far_field" else side


def _solids(
    requirements: Sequence[Requirement], bodies: list[Body], box: Box, shape: str, dimensions: int
) -> tuple[Solid, ...]:
    if sum(not body.centre and not body.points for body in bodies) > 1:
        raise RefusedError("With more than one body, give the centre of each.")
    centre = np.array(box.low) + np.array(box.size) * [0.5 if shape == "closed_box" else 0.25, 0.5, 0.5]
    if shape == "open" and not extents(requirements):
        centre[:2] = 0
    solids = []
    for body in bodies:
        name = body.name or _given_name(requirements, "obstacle") or _BODY_NAMES.get(body.shape, "obstacle")
        usual = min(box.size[:2]) / 5 if extents(requirements) else 1
        solid = Solid.of(body, centre, [usual], as_word(name))
        if dimensions == 2:
            solid = solid.model_copy(update={"length": None})
        if not solid.area_within(box):
            raise RefusedError(
                f"'{body.quote}' lies outside the domain, {to_text(box.low)} to {to_text(box.high)} m."
            )
        heights = solid.outline[:, 1]
        if heights.min() <= box.low[1] and heights.max() >= box.high[1] and not solid.length:
            raise RefusedError(f"'{body.quote}' blocks the domain, which is {box.size[1]:g} m high.")
        solids.append(solid)
    return tuple(solids)


def _assumed(
    requirements: Sequence[Requirement],
    domain: Domain | None,
    bodies: list[Body],
    box: Box,
    solids: Sequence[Solid],
    dimensions: int,
) -> list[str]:
    given: set[int] = set()
    if domain and domain.shape == "pipe" and domain.size:
        given = {1, 2}
    elif domain and domain.points:
        given = {0, 1}
    assumed = [
        f"the domain spans {box.low[axis]:g} to {box.high[axis]:g} m in {'xyz'[axis]}"
        for axis in sorted(set(range(dimensions)) - given - extents(requirements).keys())
    ]
    for body, solid in zip(bodies, solids, strict=True):
        if not body.points and not (body.size and body.centre):
            assumed.append(
                f"the {solid.name} is {solid.width:g} m wide, at {to_text(solid.centre[:dimensions])}"
            )
    if domain and domain.shape in _STEPPED and not (domain.size and domain.position):
        assumed.append(
            f"the floor runs through {' '.join(map(to_text, _outline(domain, box)[:-2].tolist()))}"
        )
    return assumed
