"""What each page of the dashboard shows."""

import contextlib
import math
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, get_args

from foam_agent.errors import RefusedError
from foam_agent.foambench.listing import ListedBatch, batches, suites
from foam_agent.interfaces.dashboard.entries import ListedStudy, current_record, entries, study_root
from foam_agent.report.account import answers_so_far
from foam_agent.report.answer_charts import solver_charts
from foam_agent.report.charts import Chart, line_chart
from foam_agent.report.page import Files, prefect_link, report_contents
from foam_agent.report.study import convergence_figures, study_contents, study_units
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.live import Live
from foam_agent.runs.record import RunRecord, State
from foam_agent.runs.registry import Listed, ListedRun, Registry

RUNS_A_PAGE = 50
LOG_BYTES_A_PAGE = 64 * 1024
_TAIL_BYTES = 1500
_MOST_DATES = 4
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


class Origin(NamedTuple):
    relation: str
    name: str
    address: str


def run_list(registry: Registry, search: str, state: str, page: int) -> dict[str, object]:
    listed, words = entries(registry), search.casefold().replace("_", " ").split()
    found = [entry for entry in listed if all(word in _searched(entry) for word in words)]
    chosen = [entry for entry in found if state in ("", entry.state)]
    pages = max(math.ceil(len(chosen) / RUNS_A_PAGE), 1)
    page = min(max(page, 1), pages)
    counts = Counter(entry.state for entry in found)
    return {
        "rows": chosen[(page - 1) * RUNS_A_PAGE :][:RUNS_A_PAGE],
        "progress_of": _progress,
        "origin_of": lambda run: _origin(registry, run),
        "figures_of": lambda study: list(convergence_figures(study.result, study_units(study.result))),
        "counts": {"": len(found)} | {name: counts[name] for name in get_args(State)},
        "search": search,
        "state": state,
        "page": page,
        "pages": pages,
        "total": len(listed),
    }


def run_page(registry: Registry, listed: ListedRun) -> dict[str, object]:
    folder, record = RunFolder(root=listed.root), current_record(listed)
    found = [*folder.case.glob("log.*"), *sorted(folder.attempts.glob("*/log.*"))]
    logs = {
        str(log.relative_to(folder.root)): path.stat() for log in found if (path := folder.file_inside(log))
    }
    results = (path for part in (folder.quantities, folder.pictures) for path in sorted(part.glob("*.*")))
    contents = {
        "listed": listed,
        "origin": _origin(registry, listed),
        "files": Files(listed.root, f"/runs/{listed.key}/files/", f"/runs/{listed.key}/logs/"),
        "names": [
            "report.html",
            "problem.yaml",
            "run.json",
            *(path.relative_to(folder.root) for path in results),
        ],
        "logs": {name: facts.st_size for name, facts in logs.items()},
    }
    if record.state != "running":
        return contents | _ended(listed, folder.record_file.stat().st_mtime_ns)
    live, newest = _live(folder, record), max(logs, key=lambda name: logs[name].st_mtime, default=None)
    return contents | {
        "record": record,
        "link": prefect_link(record),
        "stage": _stage(record),
        "so_far": answers_so_far(record),
        "live": live,
        "solver_charts": solver_charts(live) if live else [],
        "elapsed": (datetime.now(UTC) - record.created).total_seconds(),
        "tail": (newest, LogPart.of(folder.root / newest, length=_TAIL_BYTES).text) if newest else None,
    }


def study_page(study: ListedStudy) -> dict[str, object]:
    return study_contents(study.result) | {
        "study": study,
        "files": Files(study.root, *[f"/studies/{study.key}/files/"] * 2),
        "run_addresses": {run.root.relative_to(study.root): f"/runs/{run.key}" for run in study.members},
    }


def benchmarks(registry: Registry) -> dict[str, object]:
    """Each data set apart, since scores on different ones cannot be compared."""
    by_dataset: dict[str, list[ListedBatch]] = {}
    for batch in batches(registry):
        by_dataset.setdefault(batch.conditions.dataset_hash, []).append(batch)
    datasets = [(batches[::-1], _history(batches)) for batches in by_dataset.values()]
    return {"datasets": datasets, "suites": suites(registry)[::-1]}


def _history(batches: list[ListedBatch]) -> Chart | None:
    """One line for each set of conditions and tasks."""
    lines: dict[str, list[tuple[float, float]]] = {}
    for number, batch in enumerate(batches):
        conditions = batch.conditions
        name = ", ".join((conditions.reasoner, *conditions.ablations, f"{batch.overall.tasks} tasks"))
        lines.setdefault(name, []).append((number, batch.overall.success))
    dated = list(enumerate(batches))[:: math.ceil(len(batches) / _MOST_DATES)]
    ticks = {number: f"{batch.finished.astimezone():%d %b %H:%M}" for number, batch in dated}
    return line_chart("Success over time", "Batches, in order", lines, x_ticks=ticks)


@lru_cache(maxsize=8)
def _ended(listed: ListedRun, _saved_at: int) -> dict[str, object]:
    """An open page asks again and again, in case the run is resumed. Its charts are drawn once."""
    return report_contents(RunFolder(root=listed.root), current_record(listed))


def _searched(entry: ListedRun | ListedStudy) -> str:
    if isinstance(entry, ListedStudy):
        kind = "sweep" if entry.result.kind == "sweep" else "mesh study refine"
        points = (f"{run.request} {run.answer}" for run in entry.points)
        parts = [kind, entry.result.message, *points]
    else:
        parts = [entry.earlier, entry.solver, entry.reasoner, entry.verdict, entry.message, entry.answer]
    return " ".join([entry.request, entry.state, str(entry.root), *parts]).replace("_", " ").casefold()


def _origin(registry: Registry, run: ListedRun) -> Origin | None:
    if root := study_root(run.root):
        return Origin("Part of the study", root.name, f"/studies/{Listed(root=root).key}")
    earlier = run.origin and registry.run(Listed(root=run.origin).key)
    return Origin("Follows", earlier.request, f"/runs/{earlier.key}") if earlier else None


def _progress(run: ListedRun) -> tuple[str, str, Live | None]:
    """Of a run that is under way: its stage, its answers so far, and its solver's news."""
    with contextlib.suppress(RefusedError):
        record = current_record(run)
        return _stage(record), answers_so_far(record), _live(RunFolder(root=run.root), record)
    return "", "", None


def _stage(record: RunRecord) -> str:
    stage = _STAGES.get(record.stage, "reviewing" if record.finished_stages else "planning")
    return stage + f" mesh level {len(record.levels) + 1}" * bool(record.levels and stage != "drawing")


def _live(folder: RunFolder, record: RunRecord) -> Live | None:
    return Live.read(folder) if record.stage == "solve" else None
