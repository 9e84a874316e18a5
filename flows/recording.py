"""How a flow writes `run.json`. A task's result is saved when the task has ended, or not at all."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from foam_agent.errors import FoamAgentError
from foam_agent.runs.history import rebuild_case
from foam_agent.runs.record import RunRecord
from foam_agent.tasks.interruption import stop_if_interrupted
from foam_agent.tasks.run import Run


def is_finished(run: Run, name: str) -> bool:
    return name in run.folder.load().finished_stages


@contextmanager
def stage(run: Run, name: str) -> Iterator[RunRecord]:
    """For a stage that changes the case. Entered again after a fault, it starts from the recorded case."""
    with run.folder.updating() as record:
        if record.stage == name and run.folder.template.is_dir():
            rebuild_case(run.folder, run.case, record.edits)
        record.stage = name
    with timed(run, name) as record:
        yield record
        record.stage, record.openfoam_version = "", run.installation.version
        record.finished_stages.append(name)


@contextmanager
def timed(run: Run, name: str) -> Iterator[RunRecord]:
    stop_if_interrupted()
    started = time.monotonic()

    def add_time(record: RunRecord) -> None:
        record.timings[name] = round(record.timings.get(name, 0) + time.monotonic() - started, 3)

    try:
        with run.folder.updating() as record:
            yield record
            add_time(record)
    except FoamAgentError:
        with run.folder.updating() as record:
            add_time(record)
        raise
