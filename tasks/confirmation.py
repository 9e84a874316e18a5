"""Waiting for a yes before a solve. Where nobody is there to ask, the answer is no."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from foam_agent.execution.slurm.allocation import wishes_of
from foam_agent.runs.record import RunRecord
from foam_agent.studies.estimate import estimate_solve
from foam_agent.tasks.progress import announce
from foam_agent.tasks.run import Run

Asker = Callable[[RunRecord], bool]
"""Given the record after preflight."""

_asker: ContextVar[Asker | None] = ContextVar("asker", default=None)


@contextmanager
def asking(asker: Asker) -> Iterator[None]:
    token = _asker.set(asker)
    try:
        yield
    finally:
        _asker.reset(token)


def may_solve(run: Run) -> bool:
    """One yes holds for the solves that follow a repair too."""
    record = run.folder.load()
    if not run.confirm or "confirmation" in record.finished_stages:
        return True
    estimate = estimate_solve(run.case) or "The solve time cannot be estimated: no trial step could be timed."
    queued = (
        " It goes to Slurm, and may wait in the queue."
        if wishes_of(run.settings, record.requirements)
        else ""
    )
    announce("Estimate", f"{estimate}{queued}")
    if not ((asker := _asker.get()) and asker(record)):
        return False
    with run.folder.updating() as record:
        record.finished_stages.append("confirmation")
    return True
