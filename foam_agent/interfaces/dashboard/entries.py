"""The list's entries. A run is one, and so is a study with all its points."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

from foam_agent.errors import RefusedError
from foam_agent.report.study import study_requests
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.record import RunRecord, State
from foam_agent.runs.registry import Listed, ListedRun, Registry
from foam_agent.studies.folder import StudyFolder
from foam_agent.studies.result import PointResult, StudyResult

ABANDONED = {"state": "interrupted", "message": "The run's process ended before the run did."}


@dataclass(frozen=True)
class ListedStudy:
    root: Path
    members: Sequence[ListedRun]
    """Its runs in the registry, oldest first. The first is the case that was planned."""

    @property
    def key(self) -> str:
        return Listed(root=self.root).key

    @cached_property
    def request(self) -> str:
        return study_requests(StudyFolder(root=self.root))[0]

    @property
    def created(self) -> datetime:
        return self.members[-1].created

    @property
    def seconds(self) -> float:
        return sum(run.seconds for run in self.members)

    @property
    def state(self) -> State:
        return self.result.state

    @cached_property
    def points(self) -> list[ListedRun]:
        """In the study's order. One that it no longer varies is left out."""
        by_root = {run.root: run for run in self.members}
        return [
            by_root[root] for point in self.result.points if (root := self.root / point.folder) in by_root
        ]

    @cached_property
    def result(self) -> StudyResult:
        """While it goes on, or after it was cut short, what its runs have come to so far."""
        folder, base, last = StudyFolder(root=self.root), self.members[0], self.members[-1]
        if all(run.state != "running" for run in self.members) and (result := folder.current_result()):
            return result
        runs = [run for run in self.members if run.root != folder.base.root]
        ended = sum(run.state not in ("running", "interrupted") for run in runs)
        state: State = "interrupted"
        message = f"It was cut short, with {ended} of its runs at an end."
        if not runs and base.state in ("failed", "refused"):
            state, message = base.state, base.message
        # Between two points no run is under way, but the process that ran the last one lives.
        elif any(run.state == "running" for run in self.members) or (
            last.state != "interrupted" and last.process.alive()
        ):
            state, message = "running", f"Runs at an end so far: {ended}."
        kind: Literal["sweep", "refine"] = "sweep"
        with contextlib.suppress(OSError, RefusedError):
            kind = folder.load().kind
        points = [_point(run, self.root) for run in runs]
        return StudyResult(kind=kind, folder=self.root, state=state, message=message, points=tuple(points))


def entries(registry: Registry) -> list[ListedRun | ListedStudy]:
    """Newest first."""
    alone: list[ListedRun | ListedStudy] = []
    grouped: dict[Path, list[ListedRun]] = {}
    for run in map(_as_it_stands, reversed(registry.runs())):
        if root := study_root(run.root):
            grouped.setdefault(root, []).append(run)
        else:
            alone.append(run)
    studies = [ListedStudy(root, members) for root, members in grouped.items()]
    return sorted([*alone, *studies], key=lambda entry: entry.created, reverse=True)


def study_root(run: Path) -> Path | None:
    """Told from where the run lies, which also groups the studies of earlier releases."""
    for folder in (StudyFolder(root=parent) for parent in run.parents[:2]):
        if (run == folder.base.root or run.parent == folder.runs) and folder.exists:
            return folder.root
    return None


def current_record(run: ListedRun) -> RunRecord:
    record = RunFolder(root=run.root).load()
    return record.model_copy(update=ABANDONED) if record.state == "running" and run.is_abandoned else record


def _as_it_stands(run: ListedRun) -> ListedRun:
    """The registry hears of a run at its start and its end. In between, only its folder knows."""
    if run.is_abandoned:
        return run.model_copy(update=ABANDONED)
    if run.state == "running":
        with contextlib.suppress(RefusedError):
            elapsed = {"seconds": (datetime.now(UTC) - run.created).total_seconds()}
            return ListedRun.of(run.root, current_record(run), run.process).model_copy(update=elapsed)
    return run


def _point(run: ListedRun, study: Path) -> PointResult:
    values, place = {"point": run.request}, run.root.relative_to(study)
    with contextlib.suppress(RefusedError):
        return PointResult.of(values, place, current_record(run))
    return PointResult(values=values, folder=place, state=run.state, message=run.message)
