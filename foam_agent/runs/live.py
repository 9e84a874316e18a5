"""`progress.json`: how far the solver is. The dashboard and the report read this, not a log of any length."""

from datetime import UTC, datetime

from pydantic import BaseModel, Field, ValidationError

from foam_agent.checks.watch import Progress, SolverWatch
from foam_agent.files import write_atomically
from foam_agent.runs.folder import RunFolder

Points = list[tuple[float, float]]

_MOST_FIELDS = 12


class Live(BaseModel, frozen=True):
    updated: datetime = Field(default_factory=lambda: datetime.now(UTC))
    scheduler: str = ""
    """What Slurm says of the job, such as "Job 12 is pending (Resources)". Empty for a local solve."""
    progress: Progress | None = None
    seconds_left: float | None = None
    steady: bool = False
    residuals: dict[str, Points] = {}
    courant: Points = []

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

    def update(self, scheduler: str | None = None, *, final: bool = False) -> None:
        """Cheap to call often: it writes once a second, or when Slurm's word changes."""
        now, last = datetime.now(UTC), self._written
        scheduler = (last.scheduler if last else "") if scheduler is None else scheduler
        if last and not final and scheduler == last.scheduler and (now - last.updated).total_seconds() < 1:
            return
        progress, log = self._watch.progress, self._watch.log
        solved = [(name, series.points) for name, series in log.residuals.items() if series.peak > 0]
        self._written = Live(
            scheduler=scheduler,
            progress=progress,
            seconds_left=self._seconds_left(now, progress.fraction),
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
