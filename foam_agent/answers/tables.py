"""The files that function objects write under `postProcessing`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from foam_agent.checks.subject import CannotTellError
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import Case, time_folders

_BRACKETS = str.maketrans("()", "  ")


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    """The names after the time's, where the last comment line gives them."""
    times: Floats
    values: Floats


def output_folders(case: Case, function: str, region: str = "") -> dict[float, Path]:
    """By time. Some function objects put the region before their name, and some after it."""
    top = case.root / "postProcessing"
    candidates = (top / region / function, top / function / region)
    if found := next((times for path in candidates if path.is_dir() and (times := time_folders(path))), None):
        return found
    raise CannotTellError(f"the function object '{function}' wrote nothing")


def read_history(case: Case, function: str, region: str = "", *, file: str = "*", patch: str = "") -> Table:
    """All of a run. A restart, which writes to a new folder or file, replaces what it computes again."""
    header: list[str] = []
    rows: list[list[float]] = []
    for folder in output_folders(case, function, region).values():
        for path in sorted(folder.glob(file)):
            # Without its newline, the last line is one that an interruption cut short.
            lines = path.read_text(errors="replace").split("\n")[:-1]
            header = next((line[1:].split()[1:] for line in reversed(lines) if line[:1] == "#"), header)
            new = _rows(
                [line.translate(_BRACKETS).split() for line in lines if line[:1] != "#"], patch, function
            )
            rows = [row for row in rows if not new or row[0] < new[0][0]] + new
    if not rows or len(rows[0]) < 2 or any(len(row) != len(rows[0]) for row in rows):
        raise CannotTellError(f"the function object '{function}' wrote no whole table")
    table = np.array(rows)
    table = table[np.append(np.diff(table[:, 0]) > 0, True)]
    return Table(tuple(header), table[:, 0], table[:, 1:])


def weighted_sum(tables: Sequence[Table], weights: Sequence[float]) -> Table:
    times = tables[0].times
    for table in tables:
        times = np.intersect1d(times, table.times)
    parts = [
        weight * table.values[np.isin(table.times, times)]
        for table, weight in zip(tables, weights, strict=True)
    ]
    return Table(tables[0].header, times, np.sum(parts, axis=0))


def _rows(lines: list[list[str]], patch: str, function: str) -> list[list[float]]:
    if patch:
        lines = [[words[0], *words[2:]] for words in lines if words[1:2] == [patch]]
    try:
        return [[float(word) for word in words] for words in lines if words]
    except ValueError:
        raise CannotTellError(f"the function object '{function}' wrote no numbers") from None
