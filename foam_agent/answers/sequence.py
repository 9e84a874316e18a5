"""A sequence of meshes: the bands that its levels give, and whether another level is needed."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from foam_agent.answers.quantity import Quantity, answer_doubt
from foam_agent.answers.uncertainty import (
    LEAST_LEVELS,
    MeshError,
    first_order_error,
    mesh_error,
    never_converges,
)
from foam_agent.checks.findings import Finding
from foam_agent.openfoam.blocks import refuse_too_many
from foam_agent.problem.model import Problem

_FIXED_STEP = 1.5
_CHEAP_CELLS = 1500
_CELLS_PER_LENGTH = 12
"""Across the flow's own length, at factor 1."""
_ROUNDING = 1e-4
"""Of an answer's size: what a facetted wall, a wedge's flat rim and the written digits can be off by."""


class Level(BaseModel, frozen=True):
    """One mesh of the sequence, solved."""

    factor: float
    """Its cells along each direction, against those of the first level."""
    cells: int
    seconds: float
    quantities: dict[str, Quantity]
    folder: Path | None = None
    """Where its case is kept, from the run's folder. None for the level that `case` holds."""
    is_first_order: bool = False
    """The mesher expects errors that shrink no faster than the cells."""

    @property
    def number(self) -> int:
        assert self.folder
        return int(self.folder.name)


class NextLevel(BaseModel, frozen=True):
    """A finer mesh, with estimates of its size and of its solve's time."""

    factor: float
    cells: int
    seconds: float

    @property
    def resumption(self) -> str:
        time = f"{self.seconds / 60:.0f} minutes" if self.seconds > 120 else f"{math.ceil(self.seconds)} s"
        cost = f"The next level has about {self.cells:,} cells, and would take about {time}."
        return f"{cost} `foam-agent resume` solves it."


def with_bands(levels: Sequence[Level], own: Level | None = None) -> dict[str, Quantity]:
    """The quantities of the finest level, or of `own`, each with the band that all levels give it."""
    ordered = sorted(levels, key=lambda level: level.factor)
    return {name: _with_band(name, ordered, own or ordered[-1]) for name in (own or ordered[-1]).quantities}


def without_estimate(quantities: dict[str, Quantity], why: str) -> dict[str, Quantity]:
    update = {"uncertainty": None, "band_basis": f"no mesh estimate, since {why}"}
    return {
        name: quantity.model_copy(update=update) if _takes_band(name, quantity) else quantity
        for name, quantity in quantities.items()
    }


def _takes_band(name: str, quantity: Quantity) -> bool:
    """A profile has no one value, and y+ is a measure of the mesh itself."""
    return quantity.value is not None and not name.startswith("y_plus")


def _series(name: str, levels: Sequence[Level]) -> tuple[list[float], list[float], list[Level]]:
    """The cell sizes and values of the levels that have this answer, and those levels."""
    having = [
        level for level in levels if name in level.quantities and level.quantities[name].value is not None
    ]
    values = [level.quantities[name].value or 0.0 for level in having]
    return [1 / level.factor for level in having], values, having


def _with_band(name: str, levels: Sequence[Level], own: Level) -> Quantity:
    quantity = own.quantities[name]
    _, values, having = _series(name, levels)
    if not _takes_band(name, quantity):
        return quantity
    assert quantity.value is not None
    if len(values) < LEAST_LEVELS:
        basis = f"no band, since that takes {LEAST_LEVELS} meshes and {len(values)} gave this answer"
        return quantity.model_copy(update={"uncertainty": None, "band_basis": basis})
    error, unsettled = error_of(name, levels), _unsettled(having[-1].quantities[name])
    if quantity.window_unit == "iterations":
        # What iteration left in the level before could hide that much of the step between the two.
        unsettled += _unsettled(having[-2].quantities[name])
    band = (
        error.band + abs(quantity.value - values[-1]) + unsettled + quantity.bias + _ROUNDING * quantity.size
    )
    if _is_endless(name, levels):
        return quantity.model_copy(
            update={"uncertainty": None, "band_basis": "it does not converge with the mesh"}
        )
    return quantity.model_copy(
        update={
            "uncertainty": band,
            "extrapolated": error.extrapolated,
            "order": error.order,
            "band_basis": f"{len(having)} meshes of up to {having[-1].cells:,} cells, {_how(error)}",
        }
    )


def error_of(name: str, levels: Sequence[Level]) -> MeshError:
    """The levels come coarsest first, and at least three of them have this answer."""
    sizes, values, having = _series(name, levels)
    error = mesh_error(sizes, values, noise=_ROUNDING * having[-1].quantities[name].size)
    if not having[-1].is_first_order:
        return error
    # A higher order among these levels is a passing one, or the scatter of meshes that are not quite alike.
    return replace(error, band=max(error.band, first_order_error(sizes, values)))


def _unsettled(quantity: Quantity) -> float:
    return abs(quantity.change or 0.0) if quantity.unsettled is None else quantity.unsettled


def _how(error: MeshError) -> str:
    if error.extrapolated is not None:
        return f"order {error.order:.1f}"
    return "which agree" if error.behaviour == "unchanged" else "with no clear order, so a wider band"


def _is_endless(name: str, levels: Sequence[Level]) -> bool:
    """A slight creep, such as a uniform inlet's corner adds to a pressure drop, just widens the band."""
    sizes, values, having = _series(name, levels)
    if not never_converges(sizes, values) or name.startswith("y_plus"):
        return False
    per_doubling = abs(values[-1] - values[-2]) / math.log2(sizes[-2] / sizes[-1])
    return per_doubling > 0.02 * having[-1].quantities[name].size


def open_answers(levels: Sequence[Level], accuracy: float) -> list[str]:
    """Those that a finer level could still bring within the accuracy."""
    ordered = sorted(levels, key=lambda level: level.factor)
    return [
        name
        for name, quantity in with_bands(ordered).items()
        if not _is_within(name, quantity, accuracy)
        and not _is_endless(name, ordered)
        and not (quantity.uncertainty and quantity.bias > 0.9 * accuracy * quantity.size)
    ]


def _is_within(name: str, quantity: Quantity, accuracy: float) -> bool:
    if not _takes_band(name, quantity):
        return True
    return quantity.uncertainty is not None and quantity.uncertainty <= accuracy * quantity.size


def band_doubts(
    levels: Sequence[Level], accuracy: float, why_no_finer: str, own: Level | None = None
) -> list[Finding]:
    ordered = sorted(levels, key=lambda level: level.factor)
    doubts = []
    for name, quantity in with_bands(ordered, own).items():
        if _is_endless(name, ordered):
            listed = ", ".join(f"{value:.4g}" for value in _series(name, ordered)[1][-4:])
            message = (
                f"{quantity.label} does not converge: finer meshes give {listed} {quantity.unit}".strip()
                + ". That marks a singularity, such as where a moving wall meets a still one. "
                "Ask for a value away from it, or model the real gap or radius."
            )
            doubts.append(answer_doubt("answer_diverges", name, message))
        elif not _is_within(name, quantity, accuracy):
            share = quantity.uncertainty and quantity.size and quantity.uncertainty / quantity.size
            state = f"is known to {share:.2%}, and {accuracy:.2%} was wanted" if share else "has no band yet"
            is_biased = share and quantity.bias > 0.9 * accuracy * quantity.size
            lasting = "A finer mesh is not likely to mend a free surface's curvature or a bow shock's loss."
            why = lasting if is_biased else why_no_finer
            doubts.append(answer_doubt("band_too_wide", name, f"{quantity.label} {state}. {why}".strip()))
    return doubts


def first_factor(
    problem: Problem, length: float, most_cells: int, cells_at: Callable[[float], int], *, asks_answer: bool
) -> float:
    """So that the third level is the mesh that the problem fixes, or at least lies within the budget."""
    dimensions, mesh = 3 if problem.dimensions == "3d" else 2, problem.mesh
    below_last = _FIXED_STEP ** (LEAST_LEVELS - 1) if asks_answer else 1
    if mesh.size:
        return length / _CELLS_PER_LENGTH / mesh.size / below_last
    if mesh.cells:
        refuse_too_many(mesh.cells)
        factor = (mesh.cells / cells_at(1)) ** (1 / dimensions)
        return float(factor * (mesh.cells / cells_at(factor)) ** (1 / dimensions) / below_last)
    # With no answer there is one level, which should be fit to look at.
    start = 1 if asks_answer else 2
    room = (0.9 * (mesh.max_cells or most_cells) / cells_at(1)) ** (1 / dimensions) / 2
    return float(start * min(room, 1))


def next_level(
    levels: Sequence[Level], dimensions: int, most_cells: int, *, steady: bool, is_fixed: bool = False
) -> NextLevel:
    """1, 2, 4, 8 where levels are cheap, and else 1, 1.5, 2, 3, 4. Both keep an even count of cells whole."""
    first, last = levels[0], levels[-1]
    if is_fixed:
        step = _FIXED_STEP
    elif steady and dimensions == 2 and first.cells <= min(_CHEAP_CELLS, most_cells / 17):
        step = 2
    else:
        step = 1.5 if len(levels) % 2 else 4 / 3
    # Each cell costs the same, and a finer mesh takes more iterations or shorter steps.
    cells, seconds = last.cells * step**dimensions, last.seconds * step ** (dimensions + 1)
    return NextLevel(factor=round(last.factor * step, 9), cells=round(cells), seconds=seconds)
