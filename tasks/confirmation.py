"""Asking the user: for a yes before a solve, or for what a request leaves out. Nobody there means no."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from foam_agent.execution.slurm.allocation import job_request_of
from foam_agent.runs.record import RunRecord
from foam_agent.studies.estimate import estimate_solve
from foam_agent.tasks.progress import announce
from foam_agent.tasks.run import Run

Asker = Callable[[RunRecord], bool]
"""Given the record after preflight."""

Clarifier = Callable[[Sequence[str]], str]
"""Given the lines that say what was understood and what is missing."""

_asker: ContextVar[Asker | None] = ContextVar("asker", default=None)
_clarifier: ContextVar[Clarifier | None] = ContextVar("clarifier", default=None)


@contextmanager
def asking(asker: Asker, clarifier: Clarifier | None = None) -> Iterator[None]:
    tokens = _asker.set(asker), _clarifier.set(clarifier)
    try:
        yield
    finally:
        _asker.reset(tokens[0])
        _clarifier.reset(tokens[1])


def ask_what_is_meant(account: Sequence[str]) -> str:
    """Words to add to the request, or `anyway`. Empty to stop."""
    clarifier = _clarifier.get()
    return clarifier(account) if clarifier else ""


def ask_to_solve(run: Run, record: RunRecord) -> bool:
    estimate = estimate_solve(run.case) or "The solve time cannot be estimated: no trial step could be timed."
    queued = (
        " It goes to Slurm, and may wait in the queue."
        if job_request_of(run.settings, record.requirements)
        else ""
    )
    announce("Estimate", f"{estimate}{queued}")
    asker = _asker.get()
    return asker is not None and asker(record)
