"""`progress.json`: how far the solver is. The dashboard and the report read this, not a log of any length."""

import math
from datetime import UTC, datetime

from pydantic import BaseModel, Field, ValidationError

from foam_agent.checks.watch import Progress, SolverWatch
from foam_agent.files import write_atomically
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.record import RunRecord

Points = list[tuple[float, float]]

_MOST_FIELDS = 12


class Live(BaseModel, frozen=True):
    updated: datetime = Field(default_factory=lambda: datetime.now(UTC))
    scheduler: str = ""
    """What Slurm says of the job, such as "Job 12 is pending (Resources)". Empty for a local solve."""
    progress: Progress | None = None
    seconds_left: float | None = None
    seconds_expected: float | None = None
    """What is left of a steady solve, judged by the time that the mesh before took."""
    steady: bool = False
    residuals: dict[str, Points] = {}
    courant: Points = []

    @property
    def time_left(self) -> str:
        """A steady solve's pace gives only a bound, since it stops once it has settled."""
        is_bound = self.steady and not self.seconds_expected
        if (seconds := self.seconds_expected or self.seconds_left) is None:
            return ""
        size, unit = (3600, "h") if seconds > 7200 else (60, "min") if seconds > 120 else (1, "s")
        return f"{'at most' if is_bound else 'about'} {math.ceil(seconds / size)} {unit}"

    @classmethod
    def read(cls, folder: RunFolder) -> "Live | None":
        try:
            return cls.model_validate_json(folder.progress_file.read_bytes())
        except (FileNotFoundError, ValidationError):
            return None


class LiveFile:
    """Keeps a run's `progress.json` in step with its solver."""

    def __init__(self, folder: RunFolder, watch: SolverWatch) -> None:
        self._folder, self._watch = folder, watch
        self._first: tuple[datetime, float] | None = None
        self._written: Live | None = None
        self._expected = _expected_seconds(folder.load()) if watch.is_steady else 0.0

    @property
    def time_left(self) -> str:
        return self._written.time_left if self._written else ""

    def update(self, scheduler: str | None = None, *, final: bool = False) -> None:
        """Cheap to call often: it writes once a second, or when Slurm's word changes."""
        now, last = datetime.now(UTC), self._written
        scheduler = (last.scheduler if last else "") if scheduler is None else scheduler
        if last and not final and scheduler == last.scheduler and (now - last.updated).total_seconds() < 1:
            return
        progress, log = self._watch.progress, self._watch.log
        solved = [(name, series.points) for name, series in log.residuals.items() if series.peak > 0]
        left = self._seconds_left(now, progress.fraction)
        spent = (now - self._first[0]).total_seconds() if self._first else 0
        # A solve that overruns the estimate is seldom far from settling, and nowhere near its last iteration.
        expected = max(self._expected - spent, spent / 2) if self._expected else 0
        self._written = Live(
            scheduler=scheduler,
            progress=progress,
            seconds_left=left,
            seconds_expected=expected if left and 0 < expected < left else None,
            steady=self._watch.is_steady,
            residuals=dict(solved[:_MOST_FIELDS]),
            courant=log.courant.points,
        )
        write_atomically(self._folder.progress_file, self._written.model_dump_json().encode())

    def _seconds_left(self, now: datetime, fraction: float) -> float | None:
        """From the pace since the first step seen, which leaves out a queue and what a restart had done."""
        if not fraction:
            return None
        self._first = since, start = self._first or (now, fraction)
        if fraction <= start:
            return None
        return (now - since).total_seconds() * (1 - fraction) / (fraction - start)


def _expected_seconds(record: RunRecord) -> float:
    """Each cell costs the same, and a finer mesh takes somewhat more iterations."""
    if not (record.levels and record.mesh and (last := record.levels[-1]).cells):
        return 0.0
    return float(last.seconds * (record.mesh.cells / last.cells) ** 1.2)
