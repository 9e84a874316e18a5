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


def ask_to_solve(run: Run, record: RunRecord) -> bool:
    estimate = estimate_solve(run.case) or "The solve time cannot be estimated: no trial step could be timed."
    queued = (
        " It goes to Slurm, and may wait in the queue."
        if wishes_of(run.settings, record.requirements)
        else ""
    )
    announce("Estimate", f"{estimate}{queued}")
    asker = _asker.get()
    return asker is not None and asker(record)
