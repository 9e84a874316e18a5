"""Flat shapes as closed outlines. A piece has two points if straight, three if an arc, more if a spline."""

import math

import numpy as np

from foam_agent.geometry.airfoils import naca_sides, sides_in
from foam_agent.geometry.faces import Floats
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.parts import Place
from foam_agent.problem.shapes import Airfoil, Box, Polygon

_TINY = 1e-9


def outline(shape: Box | Polygon | Airfoil, place: Place) -> list[Floats]:
    if isinstance(shape, Airfoil):
        return _section(shape, place)
    if isinstance(shape, Box):
        (left, low), (right, high) = shape.from_[:2], shape.to[:2]
        return _rounded(np.array([[left, low], [right, low], [right, high], [left, high]]), {}, place)
    corners = np.array([point[:2] for point in shape.points])
    if (corners[0] == corners[-1]).all():
        corners = corners[:-1]
    _refuse_crossing(corners, (*place, "points"))
    return _rounded(corners, {at % len(corners): radius for at, radius in shape.fillets.items()}, place)


def _section(shape: Airfoil, place: Place) -> list[Floats]:
    key = "path" if shape.path else "naca"
    try:
        upper, lower = sides_in(shape.path) if shape.path else naca_sides(shape.naca or "")
    except (ValueError, OSError) as error:
        raise ProblemRefusedError(str(error), *place, key) from None
    is_blunt = math.dist(upper[-1], lower[-1]) > 1e-5
    if not is_blunt:
        lower[-1] = upper[-1]
    _refuse_crossing(np.vstack([upper[:0:-1], lower if is_blunt else lower[:-1]]), (*place, key))
    pieces = [upper[::-1], lower, *([np.array([lower[-1], upper[-1]])] if is_blunt else [])]
    return [piece * shape.chord for piece in pieces]


def cross(first: Floats, second: Floats) -> Floats:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def _refuse_crossing(corners: Floats, place: Place) -> None:
    ends = np.roll(corners, -1, axis=0)
    along, count = ends - corners, len(corners)
    onward = np.roll(along, -1, axis=0)
    turns_back = np.abs(np.arctan2(cross(along, onward), (along * onward).sum(axis=1))) > math.pi - _TINY
    if turns_back.any():
        raise ProblemRefusedError(
            f"the outline doubles back at corner {(turns_back.argmax() + 1) % count}", *place
        )
    straddles = (
        cross(along[:, None], corners - corners[:, None]) * cross(along[:, None], ends - corners[:, None])
        <= 0
    )
    overlaps = (np.minimum(corners, ends)[:, None] <= np.maximum(corners, ends)).all(axis=2)
    meets = np.triu(straddles & straddles.T & overlaps & overlaps.T, 2)
    meets[0, -1] = False
    if meets.any():
        first, second = np.argwhere(meets)[0]
        raise ProblemRefusedError(
            f"the outline crosses itself: the edge from corner {first} meets the edge from corner {second}",
            *place,
        )


def _rounded(corners: Floats, fillets: dict[int, float], place: Place) -> list[Floats]:
    count = len(corners)
    arcs = [
        _fillet(corners[at - 1], corner, corners[(at + 1) % count], fillets.get(at, 0))
        for at, corner in enumerate(corners)
    ]
    pieces = []
    for at, arc in enumerate(arcs):
        onward = (at + 1) % count
        edge, left = corners[onward] - corners[at], arcs[onward][0] - arc[-1]
        share = edge @ left / (edge @ edge)
        if share < -1e-6:
            raise ProblemRefusedError(
                f"this radius is too large for the edge from corner {at} to corner {onward}",
                *(*place, "fillets", at if at in fillets else onward),
            )
        pieces += [arc] if len(arc) > 1 else []
        pieces += [np.array([arc[-1], arcs[onward][0]])] if share > 1e-6 else []
    return pieces


def _fillet(before: Floats, corner: Floats, after: Floats, radius: float) -> Floats:
    """The start, middle and end of the arc, or only the corner where there is nothing to round."""
    back, on = ((end - corner) / np.linalg.norm(end - corner) for end in (before, after))
    if not radius or abs(cross(back, on)) < _TINY:
        return corner[None]
    half = math.acos(back @ on) / 2
    inward = (back + on) / np.linalg.norm(back + on)
    reach = radius / math.tan(half)
    return corner + np.array([back * reach, inward * radius * (1 / math.sin(half) - 1), on * reach])
