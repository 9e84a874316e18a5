"""Following a solver's log as it grows, to show progress and to stop a run that is lost."""

from pydantic import BaseModel

from foam_agent.checks.controls import Controls
from foam_agent.checks.divergence import divergence
from foam_agent.checks.logs import Log, LogReader
from foam_agent.openfoam.case import Case


class Progress(BaseModel, frozen=True):
    time: float | None
    end: float | None
    fraction: float
    steps: int
    residuals: dict[str, float]
    courant: float | None
    steady: bool = False

    def __str__(self) -> str:
        if self.time is None:
            return "starting"
        parts = [f"time {self.time:g}" + (f" of {self.end:g} ({self.fraction:.0%})" if self.end else "")]
        # A steady solve stops once it has settled, mostly long before its last iteration.
        parts = [f"iteration {self.time:g}"] if self.steady else parts
        parts += [f"largest residual {max(self.residuals.values()):.1e}"] if self.residuals else []
        parts += [f"Courant number {self.courant:.2g}"] if self.courant is not None else []
        return ", ".join(parts)


class SolverWatch:
    """Pass it to `execute` as `watch`. Steps that solve nothing, such as meshers, leave it unmoved."""

    def __init__(self, case: Case) -> None:
        self._controls = Controls.of(case)
        self._readers: dict[str, LogReader] = {}
        self._solving = LogReader()

    def __call__(self, log_name: str, new_text: str) -> str | None:
        if log_name not in self._readers:
            self._readers[log_name] = LogReader()
        reader = self._readers[log_name]
        reader.feed(new_text)
        if reader.log.residuals or reader.log.courant.count:
            self._solving = reader
        return divergence(reader.log)

    @property
    def log(self) -> Log:
        return self._solving.log

    @property
    def is_steady(self) -> bool:
        return self._controls.steady

    @property
    def progress(self) -> Progress:
        log, controls = self._solving.log, self._controls
        done = (log.time - controls.start) / controls.duration if log.time and controls.duration else 0.0
        return Progress(
            time=log.time,
            end=controls.end,
            fraction=min(max(done, 0.0), 1.0),
            steps=log.steps,
            residuals={name: series.last for name, series in list(log.residuals.items()) if series.count},
            courant=log.courant.last if log.courant.count else None,
            steady=controls.steady,
        )
