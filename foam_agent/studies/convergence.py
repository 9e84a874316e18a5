"""The observed order, Richardson's estimate and the grid convergence index of three meshes.

The procedure is that of Celik, Ghia, Roache, Freitas, Coleman and Raad, J. Fluids Eng. 130, 078001 (2008).
"""

import math
from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import BaseModel

SAFETY = 1.25
LEAST_RATIO = 1.3
ORDERS = (0.8, 2.5)
"""What schemes of first and second order, or a blend of both, show in the asymptotic range."""
_ROUND_OFF = 1e-7
_MOST_UNSETTLED = 0.1
"""Of the smaller difference between meshes."""
_LARGEST_CORRECTION = 0.2
_HIGHEST_ORDER = 50

Behaviour = Literal["monotonic", "oscillating", "diverging", "unchanged"]


class Level(BaseModel, frozen=True):
    cells: int
    value: float
    unsettled: float | None
    """How far the value still moved at the end of its run, in its own unit. None if that is not known."""


class Convergence(BaseModel, frozen=True):
    quantity: str
    label: str
    unit: str
    dimensions: int
    levels: tuple[Level, ...]
    """Coarsest first."""
    ratios: tuple[float, float]
    """Of the cell sizes: coarse to medium, and medium to fine."""
    behaviour: Behaviour
    order: float | None = None
    extrapolated: float | None = None
    gci: float | None = None
    """Of the fine mesh, as a share of its value."""
    band: tuple[float, float] | None = None
    doubts: tuple[str, ...] = ()


def convergence_of(
    levels: Sequence[Level], dimensions: int, quantity: str, label: str, unit: str
) -> Convergence:
    """The levels must differ in their numbers of cells."""
    coarse, medium, fine = ordered = sorted(levels, key=lambda level: level.cells)
    ratios = (
        (medium.cells / coarse.cells) ** (1 / dimensions),
        (fine.cells / medium.cells) ** (1 / dimensions),
    )
    steps = medium.value - coarse.value, fine.value - medium.value
    behaviour = _behaviour(steps, ratios, max(abs(level.value) for level in ordered))
    found = Convergence(
        quantity=quantity,
        label=label,
        unit=unit,
        dimensions=dimensions,
        levels=tuple(ordered),
        ratios=ratios,
        behaviour=behaviour,
    )
    if behaviour == "monotonic":
        order = _order(steps[0] / steps[1], ratios)
        correction = steps[1] / (ratios[1] ** order - 1)
        margin = SAFETY * abs(correction)
        figures = {
            "order": order,
            "extrapolated": fine.value + correction,
            "gci": margin / abs(fine.value) if fine.value else None,
            "band": (fine.value - margin, fine.value + margin),
        }
        found = found.model_copy(update=figures)
    return found.model_copy(update={"doubts": (*_unsettled(found, steps), *_doubts(found))})


def _behaviour(steps: tuple[float, float], ratios: tuple[float, float], size: float) -> Behaviour:
    if abs(steps[1]) <= _ROUND_OFF * size:
        return "unchanged"
    if steps[0] * steps[1] < 0:
        return "oscillating"
    return "monotonic" if steps[0] / steps[1] > _step_ratio(1e-6, ratios) else "diverging"


def _step_ratio(order: float, ratios: tuple[float, float]) -> float:
    """The coarse difference over the fine one, for an error that goes as the cell size to that power."""
    return math.pow(ratios[1], order) * (math.pow(ratios[0], order) - 1) / (math.pow(ratios[1], order) - 1)


def _order(observed: float, ratios: tuple[float, float]) -> float:
    """The root of the paper's equation, by bisection: its fixed-point iteration fails for unequal ratios."""
    low, high = 1e-6, float(_HIGHEST_ORDER)
    while high - low > 1e-10:
        middle = (low + high) / 2
        low, high = (middle, high) if _step_ratio(middle, ratios) < observed else (low, middle)
    return low


def _unsettled(found: Convergence, steps: tuple[float, float]) -> Iterator[str]:
    least = max(min(map(abs, steps)), 10 * _ROUND_OFF * abs(found.levels[-1].value))
    for level in found.levels:
        if level.unsettled is None:
            yield f"On {level.cells:,} cells too few values were written to tell whether it has settled."
        elif level.unsettled > _MOST_UNSETTLED * least:
            yield (
                f"On {level.cells:,} cells it has not settled: it still moves by {level.unsettled:.2g}, "
                f"against {least:.2g} between meshes. Run for longer."
            )


def _doubts(found: Convergence) -> Iterator[str]:
    values = [level.value for level in found.levels]
    largest_correction = _LARGEST_CORRECTION * max(map(abs, values))
    if found.behaviour == "unchanged":
        yield "The two finer meshes give the same value, so no order can be observed."
    elif found.behaviour == "oscillating":
        yield f"The results oscillate between {min(values):.6g} and {max(values):.6g}: there is no estimate."
    elif found.behaviour == "diverging":
        yield "The results diverge: each refinement changes the value by as much as the one before, or more."
    if found.order is not None and not ORDERS[0] <= found.order <= ORDERS[1]:
        yield (
            f"The meshes are not in the asymptotic range: the observed order is {found.order:.2f}, "
            f"outside {ORDERS[0]} to {ORDERS[1]}."
        )
    elif found.extrapolated is not None and abs(found.extrapolated - values[-1]) > largest_correction:
        yield "The meshes are not in the asymptotic range: the finest is still far from the estimate."
    if (least := min(found.ratios)) < 0.97 * LEAST_RATIO:
        yield f"Two meshes differ by a ratio of only {least:.2f}, and the procedure asks for {LEAST_RATIO}."
