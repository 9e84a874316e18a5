"""Benchmark batches in the registry, for the dashboard's trend."""

from datetime import datetime
from pathlib import Path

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
