"""What each page of the dashboard shows."""

import contextlib
import math
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

from foam_agent.errors import RefusedError
from foam_agent.foambench.listing import ListedBatch, batches
from foam_agent.report.charts import Chart, Scale, Tick, line_chart, linear_scale
from foam_agent.report.page import report_contents
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.live import Live
from foam_agent.runs.record import RunRecord, State
from foam_agent.runs.registry import ListedRun, Registry

RUNS_A_PAGE = 50
LOG_BYTES_A_PAGE = 64 * 1024
_TAIL_BYTES = 1500
_MOST_DATES = 5
_ABANDONED = {"state": "interrupted", "message": "The run's process ended before the run did."}
_STAGES = {
    "architect": "planning",
    "mesher": "meshing",
    "input_writer": "writing",
    "solve": "solving",
    "visualizer": "drawing",
}


@dataclass(frozen=True)
class LogPart:
    start: int
    end: int
    size: int
    text: str

    @classmethod
    def of(cls, path: Path, end: int | None = None, length: int = LOG_BYTES_A_PAGE) -> "LogPart":
        """The whole lines among the bytes before `end`, which is by default the end of the file."""
        size = path.stat().st_size
        end = size if end is None else min(max(end, 0), size)
        start = max(end - length, 0)
        with path.open("rb") as log:
            log.seek(start)
            content = log.read(end - start)
        cut = content.find(b"\n", 0, -1) + 1 if start else 0
        return cls(start + cut, end, size, content[cut:].decode(errors="replace"))


def run_list(registry: Registry, search: str, state: str, page: int) -> dict[str, object]:
    runs = [run.model_copy(update=_ABANDONED) if run.is_abandoned else run for run in registry.runs()]
    words = search.casefold().split()
    found = [run for run in runs if _matches(run, words)]
    chosen = [run for run in found if state in ("", run.state)]
    pages = max(math.ceil(len(chosen) / RUNS_A_PAGE), 1)
    page = min(max(page, 1), pages)
    counts = Counter(run.state for run in found)
    return {
        "rows": [_row(run) for run in chosen[(page - 1) * RUNS_A_PAGE :][:RUNS_A_PAGE]],
        "counts": {"": len(found)} | {name: counts[name] for name in get_args(State)},
        "search": search,
        "state": state,
        "page": page,
        "pages": pages,
        "total": len(runs),
    }


def run_page(listed: ListedRun) -> dict[str, object]:
    folder = RunFolder(root=listed.root)
    record = folder.load()
    if record.state == "running" and listed.is_abandoned:
        record = record.model_copy(update=_ABANDONED)
    found = [*folder.case.glob("log.*"), *sorted(folder.attempts.glob("*/log.*"))]
    logs = {
        str(log.relative_to(folder.root)): path.stat() for log in found if (path := folder.file_inside(log))
    }
    newest = (
        max(logs, key=lambda name: logs[name].st_mtime, default=None) if record.state == "running" else None
    )
    return report_contents(folder, record) | {
        "listed": listed,
        "stage": _stage(record),
        "live": _live(folder, record),
        "elapsed": (datetime.now(UTC) - record.created).total_seconds(),
        "logs": {name: facts.st_size for name, facts in logs.items()},
        "tail": (newest, LogPart.of(folder.root / newest, length=_TAIL_BYTES).text) if newest else None,
        "has_report": folder.report.is_file(),
    }


def benchmarks(registry: Registry) -> dict[str, object]:
    """Each data set apart, since scores on different ones cannot be compared."""
    by_dataset: dict[str, list[ListedBatch]] = {}
    for batch in batches(registry):
        by_dataset.setdefault(batch.conditions.dataset_hash, []).append(batch)
    return {"datasets": [(batches[::-1], _history(batches)) for batches in by_dataset.values()]}


def _history(batches: list[ListedBatch]) -> Chart | None:
    """One line for each set of conditions and tasks."""
    lines: dict[str, list[tuple[float, float]]] = {}
    for number, batch in enumerate(batches):
        conditions = batch.conditions
        name = ", ".join((conditions.reasoner, *conditions.ablations, f"{batch.overall.tasks} tasks"))
        lines.setdefault(name, []).append((number, batch.overall.success))
    dated = list(enumerate(batches))[:: math.ceil(len(batches) / _MOST_DATES)]
    ticks = [Tick(number, f"{batch.finished.astimezone():%d %b %H:%M}") for number, batch in dated]
    across = Scale(-0.5, len(batches) - 0.5, ticks)
    return line_chart(
        "Success over time",
        "Batches, in order",
        lines,
        x_scale=across,
        y_scale=linear_scale(0, 1),
        marked=True,
    )


def _matches(run: ListedRun, words: list[str]) -> bool:
    text = f"{run.request} {run.solver} {run.reasoner} {run.verdict} {run.message} {run.root}".casefold()
    return all(word in text for word in words)


def _row(run: ListedRun) -> tuple[ListedRun, str, Live | None]:
    """The registry hears of a run at its start and its end. In between, only its folder knows."""
    if run.state == "running":
        folder = RunFolder(root=run.root)
        with contextlib.suppress(RefusedError):
            record = folder.load()
            elapsed = {"seconds": (datetime.now(UTC) - record.created).total_seconds()}
            return (
                ListedRun.of(run.root, record, run.process).model_copy(update=elapsed),
                _stage(record),
                _live(folder, record),
            )
    return run, "", None


def _stage(record: RunRecord) -> str:
    return _STAGES.get(record.stage, "reviewing" if record.finished_stages else "planning")


def _live(folder: RunFolder, record: RunRecord) -> Live | None:
    return Live.read(folder) if record.stage == "solve" else None
