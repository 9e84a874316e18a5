"""Benchmark batches in the registry, for the dashboard's trend."""

from datetime import datetime
from pathlib import Path

from foam_agent.foambench.problems import ProblemSheet, Totals
from foam_agent.foambench.sheet import Conditions, Means, ScoreSheet
from foam_agent.runs.registry import Listed, Registry


class ListedBatch(Listed, frozen=True):
    finished: datetime
    conditions: Conditions
    overall: Means
    families: dict[str, Means]
    wrongly_done: list[str]


def note_batch(registry: Registry, root: Path, sheet: ScoreSheet) -> None:
    registry.write("batches", ListedBatch.model_validate({"root": root, **dict(sheet)}))


def batches(registry: Registry) -> list[ListedBatch]:
    """Oldest first. Scores outlive their folders."""
    return sorted(registry.read(ListedBatch, "batches"), key=lambda batch: batch.finished)


class ListedSuite(Listed, frozen=True):
    finished: datetime
    suite: str
    suite_hash: str
    totals: Totals


def note_suite(registry: Registry, root: Path, sheet: ProblemSheet) -> None:
    registry.write("suites", ListedSuite.model_validate({"root": root, **dict(sheet)}))


def suites(registry: Registry) -> list[ListedSuite]:
    """Batches of problems with known answers, oldest first."""
    return sorted(registry.read(ListedSuite, "suites"), key=lambda suite: suite.finished)
