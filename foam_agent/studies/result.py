"""How a study ended: `results.json`, and the table that is made of it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, computed_field

from foam_agent.answers.quantity import Quantity
from foam_agent.runs.record import EXIT_CODES, RunRecord, State
from foam_agent.studies.convergence import Convergence
from foam_agent.studies.points import Point

FORMAT_VERSION = 1


class PointResult(BaseModel, frozen=True):
    values: Point
    folder: Path
    """The point's run, relative to the study's folder."""
    state: State
    message: str
    cells: int | None = None
    quantities: dict[str, Quantity] = {}

    @classmethod
    def of(cls, values: Point, folder: Path, record: RunRecord) -> "PointResult":
        """A run without the value that was varied is some other point's, so its answers are left out."""
        stated = record.follows.change.requirements if record.follows else ()
        missed = [each for each in record.ledger.open_entries if each.requirement in stated]
        point = cls(
            values=values,
            folder=folder,
            state=record.state,
            message=record.message,
            cells=record.mesh.cells if record.mesh else None,
        )
        if not point.is_solved:
            return point
        if missed:
            message = f'"{missed[0].requirement.quote}" did not land: {missed[0].found}.'
            return point.model_copy(update={"state": "failed", "message": message})
        return point.model_copy(update={"quantities": record.quantities})

    @property
    def is_solved(self) -> bool:
        return self.state in ("done", "in_doubt")


class StudyResult(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    kind: Literal["sweep", "refine"]
    folder: Path
    state: State
    message: str
    points: tuple[PointResult, ...] = ()
    convergence: Convergence | None = None
    plots: tuple[Path, ...] = ()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.state]

    def table(self) -> list[dict[str, object]]:
        """A point whose quantity is in another unit, as a kinematic pressure is, gets another column."""
        answers = [
            {
                f"{name}{ending} [{each.unit}]" if each.unit else f"{name}{ending}": number
                for name, each in point.quantities.items()
                for ending, number in zip(("", " uncertainty"), each.rounded, strict=True)
                if number is not None
            }
            for point in self.points
        ]
        columns = dict.fromkeys(column for own in answers for column in own)
        return [
            {**point.values, "state": point.state, **columns, **own}
            | {"mesh cells": point.cells, "folder": str(point.folder), "message": point.message}
            for point, own in zip(self.points, answers, strict=True)
        ]


def outcome(points: Sequence[PointResult], noun: str) -> tuple[State, str]:
    """The worst of the points' states, and their tally."""
    tally = Counter(point.state if point.is_solved else "failed" for point in points)
    order: tuple[State, ...] = ("done", "in_doubt", "failed")
    counts = ", ".join(f"{tally[state]} {state.replace('_', ' ')}" for state in order if tally[state])
    return max(tally, key=order.index), f"Of {len(points)} {noun}: {counts}."
