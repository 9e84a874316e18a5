"""What a mesh-convergence study reports of one quantity. Its band is the one that any run would give it."""

from collections.abc import Sequence

from pydantic import BaseModel

from foam_agent.answers import sequence
from foam_agent.answers.quantity import Quantity
from foam_agent.answers.uncertainty import Behaviour

LEAST_RATIO = 1.3


class Level(BaseModel, frozen=True):
    cells: int
    value: float
    unsettled: float | None
    """How far the value could still move at the end of its run, in its own unit."""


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
    """The fine mesh's uncertainty, as a share of its value."""
    band: tuple[float, float] | None = None
    doubts: tuple[str, ...] = ()

    @property
    def answer(self) -> Quantity:
        """On the finest mesh, with its band."""
        value = self.levels[-1].value
        margin = self.band[1] - value if self.band else None
        return Quantity(label=self.label, value=value, unit=self.unit, uncertainty=margin)


def convergence_of(
    name: str, solved: Sequence[tuple[int, Quantity]], dimensions: int, accuracy: float
) -> Convergence:
    """Of three meshes, each given by its number of cells. Those must differ."""
    coarse, medium, fine = levels = [
        sequence.Level(factor=cells ** (1 / dimensions), cells=cells, seconds=0, quantities={name: quantity})
        for cells, quantity in sorted(solved, key=lambda each: each[0])
    ]
    answer, error = sequence.with_bands(levels)[name], sequence.error_of(name, levels)
    value, margin = answer.value or 0.0, answer.uncertainty
    ratios = medium.factor / coarse.factor, fine.factor / medium.factor
    doubts = [doubt.message for doubt in sequence.band_doubts(levels, accuracy, "Start from a finer mesh.")]
    if error.behaviour == "diverging":
        doubts.insert(
            0, "The results diverge: each refinement changes the value by no less than the one before."
        )
    if min(ratios) < 0.97 * LEAST_RATIO:
        doubts.append(f"Two meshes differ by a ratio of only {min(ratios):.2f}, and {LEAST_RATIO} is needed.")
    return Convergence(
        quantity=name,
        label=answer.label,
        unit=answer.unit,
        dimensions=dimensions,
        levels=tuple(_level(level.cells, level.quantities[name]) for level in levels),
        ratios=ratios,
        behaviour=error.behaviour,
        order=error.order,
        extrapolated=error.extrapolated,
        gci=margin / abs(value) if margin is not None and value else None,
        band=None if margin is None else (value - margin, value + margin),
        doubts=tuple(doubts),
    )


def _level(cells: int, quantity: Quantity) -> Level:
    return Level(cells=cells, value=quantity.value or 0.0, unsettled=quantity.unsettled)
