"""The cells along one edge of a block, from the size that a cell should have at each place."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from foam_agent.geometry.faces import Floats

Sizes = Callable[[Floats], Floats]
"""The wanted size of a cell at each position, on the coarsest level."""

WALL_GROWTH = 0.4
"""Of a cell's size with its distance from a wall. Each finer level has less from cell to cell."""

_KEPT_CELLS = (1, 0.9, 0.8, 0.7)
_MOST_SECTIONS = 16


@dataclass(frozen=True)
class Spacing:
    nodes: tuple[float, ...]
    """From 0 to 1."""
    wall_cells: tuple[int, int] = (0, 0)
    """How many cells at each end stand apart from the grading."""

    @property
    def cells(self) -> int:
        return len(self.nodes) - 1

    @property
    def grading(self) -> str:
        """blockMesh's sections: each one's share of the length, its cells, and last cell over first."""
        sizes = np.diff(self.nodes)
        first, last = self.wall_cells[0], self.cells - self.wall_cells[1]
        count = min(_MOST_SECTIONS, math.ceil((last - first) / 3))
        cuts = sorted({0, self.cells, *np.linspace(first, last, count + 1).round().astype(int).tolist()})
        sections = [
            f"({sizes[start:end].sum():.9g} {end - start} {sizes[end - 1] / sizes[start]:.6g})"
            for start, end in pairwise(cuts)
        ]
        return f"({' '.join(sections)})"


ONE_CELL = Spacing((0.0, 1.0))


def spacing(
    start: float, end: float, sizes: Sizes, factor: float, wall_cells: Sequence[float] = (0, 0)
) -> Spacing:
    """Every level puts its nodes on the same curve, so that the levels differ only in their cell size.

    `wall_cells` are the heights of cells at the two ends that stay as they are on every level.
    """
    lower, upper = (_kept_nodes(height, end - start) for height in wall_cells)
    first, last = lower[-1], upper[-1]
    toward_ends = np.geomspace(1e-9, 0.5, 600)
    shares = np.unique(np.concatenate([toward_ends, 1 - toward_ends, np.linspace(0, 1, 400)]))
    places = start + first + shares * (end - last - start - first)
    density = 1 / sizes(places)
    counted = np.append(0, np.cumsum(np.diff(places) * (density[1:] + density[:-1]) / 2))
    # An even count stays whole when it is multiplied by 1.5.
    cells = max(1, round(2 * max(1, round(counted[-1] / 2)) * factor))
    inner = np.interp(np.linspace(0, counted[-1], cells + 1), counted, places)
    nodes = np.concatenate([start + lower[:-1], inner, end - upper[:-1][::-1]])
    return Spacing(tuple(((nodes - start) / (end - start)).tolist()), (len(lower) - 1, len(upper) - 1))


def _kept_nodes(height: float, length: float) -> Floats:
    """From a wall. Tiny cells beside a wall function's would keep the answer creeping on each level."""
    nodes = min(height, length / 4) * np.cumsum([0, *_KEPT_CELLS])
    return np.asarray(nodes[(nodes <= length / 6) | (np.arange(len(nodes)) < 2)] if height else nodes[:1])


def even(cells: int, factor: float) -> Spacing:
    return Spacing(tuple(np.linspace(0, 1, max(1, round(cells * factor)) + 1).tolist()))


def distinct(places: Iterable[float], least: float) -> list[float]:
    """In order, and without those that lie within `least` of the one before."""
    ordered = sorted(places)
    return [ordered[0], *(after for before, after in pairwise(ordered) if after - before > least)]
