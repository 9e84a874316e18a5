"""Give a block mesh the numbers of cells that a request asks for."""

from collections.abc import Sequence

import numpy as np

from foam_agent.openfoam.blocks import Blocks, Strip, refuse_too_many
from foam_agent.openfoam.changes import Edit
from foam_agent.problem.requirements import Cells, Requirement

ABOUT = 0.1
"""How far from a number of cells is still about that number."""


def is_met(wanted: Cells, found: int) -> bool:
    if wanted.bound == "at_most":
        return found <= wanted.count
    return abs(found - wanted.count) <= (ABOUT * wanted.count if wanted.bound == "about" else 0)


def total_wanted(requirements: Sequence[Requirement]) -> Cells | None:
    """The number of cells in all. A count says more than a budget, and a small budget more than a large."""
    totals = [each for each in requirements if isinstance(each, Cells) and each.axis is None]
    return min(totals, key=lambda each: (each.bound == "at_most", each.count), default=None)


def axis_counts(requirements: Sequence[Requirement]) -> dict[int, Cells]:
    return {"xyz".index(each.axis): each for each in requirements if isinstance(each, Cells) and each.axis}


def along_axis(blocks: Blocks, axis: int, count: int, reason: str) -> list[Edit]:
    """Every strip along the axis grows in proportion, and the longest row has exactly `count` cells."""
    row = blocks.longest_row(axis)
    if not row or count < len(row):
        return []
    ends = np.cumsum([strip.cells for strip in row])
    factor = count / ends[-1]
    counts = _scaled([strip for strip in blocks.strips if blocks.axis_of(strip) == axis], factor)
    shares = np.maximum(np.diff(np.round(ends * factor), prepend=0), 1).astype(int)
    shares[shares.argmax()] += count - shares.sum()
    counts |= dict(zip(row, shares.tolist(), strict=True))
    refuse_too_many(blocks.total(counts))
    return blocks.edits(counts, reason)


def in_all(blocks: Blocks, wanted: Cells, built: int, free_axes: Sequence[int]) -> list[Edit]:
    """Scale the free axes alike. `built` is what the blocks come to after any cutting or refining."""
    refuse_too_many(wanted.count)
    target = wanted.count * blocks.total({}) / built
    strips = [strip for strip in blocks.strips if strip.cells > 1 and blocks.axis_of(strip) in free_axes]
    if not (dimensions := len({blocks.axis_of(strip) for strip in strips})):
        return []
    guess = (wanted.count / built) ** (1 / dimensions)
    options = [_scaled(strips, guess * nudge) for nudge in sorted(np.linspace(0.5, 1.5, 201), key=_from_one)]
    if wanted.bound == "exactly":
        # An exact total may need cells of another shape: one strip takes up what rounding leaves.
        options += [_topped_up(blocks, option, strip, target) for option in options[:100] for strip in strips]
    if wanted.bound == "at_most":
        options = [option for option in options if blocks.total(option) <= target]
    best = min(options, key=lambda option: abs(blocks.total(option) - target), default={})
    return blocks.edits(best, wanted.quote)


def _from_one(nudge: float) -> float:
    return abs(nudge - 1)


def _scaled(strips: Sequence[Strip], factor: float) -> dict[Strip, int]:
    return {strip: max(1, round(strip.cells * factor)) for strip in strips}


def _topped_up(blocks: Blocks, counts: dict[Strip, int], strip: Strip, target: float) -> dict[Strip, int]:
    total = blocks.total(counts)
    per_cell = blocks.total(counts | {strip: counts[strip] + 1}) - total
    extra = round((target - total) / per_cell)
    return counts | {strip: counts[strip] + extra} if abs(extra) <= 0.7 * counts[strip] else counts
