"""Which pieces of the boundary each of a problem's boundaries picks."""

from collections.abc import Sequence

import numpy as np

from foam_agent.geometry.distances import distance
from foam_agent.geometry.faces import Face, Surface
from foam_agent.geometry.pieces import Piece
from foam_agent.problem.boundaries import OUTSIDE, SIDES, Near, Within
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.model import Dimensions, Problem
from foam_agent.problem.parts import Place, nearest
from foam_agent.problem.values import in_space

_FLUSH = 1e-6
"""Of the domain's size. CAD files and STL hold coordinates to about seven digits."""


def picks(problem: Problem, outer: list[Piece], inner: list[Piece], taken: set[str]) -> dict[Piece, str]:
    """The boundary of each piece that has one. The selectors in `taken` mean something other than faces."""
    chosen: dict[Piece, str] = {}
    for name, boundary in problem.boundaries.items():
        for index, selector in enumerate(boundary.selectors):
            if selector in taken:
                continue
            place: Place = ("boundaries", name, "at", *([index] if isinstance(boundary.at, tuple) else []))
            for piece in _picked(selector, place, outer, inner, problem, is_open=OUTSIDE in taken):
                if (other := chosen.setdefault(piece, name)) != name:
                    hint = " {near: POINT} picks the rest of a face that has a part within a shape."
                    raise ProblemRefusedError(
                        f"the face at {_where(piece, problem.dimensions)} is picked by '{other}' too."
                        + (hint if piece.windows else ""),
                        *place,
                    )
    return chosen


def _where(piece: Piece, dimensions: Dimensions) -> str:
    centre = Surface([piece.face], dimensions).centre.round(12) + 0.0
    return f"[{', '.join(f'{each:.4g}' for each in centre[: 3 if dimensions == '3d' else 2])}] m"


def _picked(
    selector: str | Near | Within,
    place: Place,
    outer: list[Piece],
    inner: list[Piece],
    problem: Problem,
    *,
    is_open: bool,
) -> list[Piece]:
    if isinstance(selector, Near):
        return _nearest(selector, outer, problem.dimensions, place)
    region, _, side = selector.rpartition(".") if isinstance(selector, str) else ("", "", "")
    if isinstance(selector, Within):
        found = [piece for piece in outer if place in piece.windows]
        cause = "no part of the boundary lies in this shape"
    elif side in SIDES and region in ("", *problem.regions):
        if is_open and (not region or problem.regions[region].shape.type == "open"):
            raise ProblemRefusedError(
                f"an open domain has no side {side}. Its far field is `outside`", *place
            )
        own = [
            piece
            for piece in outer + inner
            if region in ("", piece.behind.region, piece.ahead and piece.ahead.region)
        ]
        on_side = sides_of([piece.face for piece in own], problem.dimensions)[side]
        found = [own[at] for at in on_side if own[at] in outer]
        cause = f"no flat face of the boundary lies at {selector}"
        if side == "y_min" and problem.dimensions == "axisymmetric":
            cause += ". The axis needs no boundary"
    else:
        found = [piece for piece in outer if selector in piece.face.names]
        names = list(dict.fromkeys(name for piece in outer for name in piece.face.names))
        choices = nearest(selector, names) if names else ""
        cause = f"no face of '{selector}' is on the boundary of the domain. {choices}"
    if not found:
        raise ProblemRefusedError(cause.strip(), *place)
    return found


def sides_of(faces: Sequence[Face], dimensions: Dimensions) -> dict[str, list[int]]:
    """Which of the faces lie flat on each side of the box round them all."""
    whole, sides = Surface(faces, dimensions), {}
    for side, level in zip(SIDES, np.column_stack([whole.low, whole.high]).ravel(), strict=True):
        axis = "xyz".index(side[0])
        tolerance = _FLUSH * max(whole.high[axis] - whole.low[axis], abs(level))
        sides[side] = [
            at for at, face in enumerate(faces) if np.abs(face.corners[:, :, axis] - level).max() <= tolerance
        ]
    return sides


def _nearest(selector: Near, outer: list[Piece], dimensions: Dimensions, place: Place) -> list[Piece]:
    distances = np.array([distance(piece.face, np.array(in_space(selector.near))) for piece in outer])
    best = outer[int(distances.argmin())]
    whole = Surface([piece.face for piece in outer], dimensions)
    found = [piece for piece in outer if (piece.whole, piece.windows) == (best.whole, best.windows)]
    for index in np.flatnonzero(distances <= distances.min() + 1e-9 * whole.size):
        if outer[index] not in found:
            raise ProblemRefusedError(
                f"this point is as near to the face at {_where(best, dimensions)} as to the one at "
                f"{_where(outer[index], dimensions)}. Give a point in the middle of one",
                *place,
            )
    return found
