"""Entering a run, taking it through its stages and closing it. Every way to start a run shares this."""

import errno
from contextlib import suppress

from prefect.runtime import flow_run

from foam_agent.errors import FoamAgentError, RefusedError
from foam_agent.flows.connection import UnsuccessfulError
from foam_agent.flows.orphans import crash_orphans
from foam_agent.flows.stages import run_stages
from foam_agent.reading.usage import Usage
from foam_agent.runs.history import rebuild_case
from foam_agent.runs.record import WAITING, Awaited, State
from foam_agent.runs.registry import Registry
from foam_agent.runs.result import SimulationResult, conclusion
from foam_agent.runs.revision import Goal
from foam_agent.runs.server import flow_run_page
from foam_agent.tasks.artifacts import publish_outcome
from foam_agent.tasks.outage import ServerLost, leaving_on_outage
from foam_agent.tasks.progress import announce
from foam_agent.tasks.run import Run
from foam_agent.tasks.visualizer import report

_INTERRUPTED = "The run was interrupted. `foam-agent resume` goes on with it."


def carry_out(run: Run, goal: Goal = "solve") -> SimulationResult:
    """Whatever ends the run, its record says so. Only an assistant stops short of the review."""
    with run.folder.claimed():
        result = _run_and_close(run, goal)
    try:
        with leaving_on_outage():
            publish_outcome(result.record)
    except ServerLost as lost:
        lost.result = result
        raise
    if result.state in ("failed", "refused"):
        raise UnsuccessfulError(result.message, result)
    return result


def _run_and_close(run: Run, goal: Goal) -> SimulationResult:
    try:
        with leaving_on_outage():
            _enter(run)
            run_stages(run, goal)
        return _close_as_it_stands(run, goal)
    except FoamAgentError as error:
        return _close(run, "refused" if isinstance(error, RefusedError) else "failed", str(error))
    except ServerLost as lost:
        lost.result = _close(run, "interrupted", f"{lost} {_INTERRUPTED}")
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise _out_of_room(run, error) from error
        _close(run, "failed", f"{type(error).__name__}: {error}")
        raise
    except BaseException:
        _close(run, "interrupted", _INTERRUPTED)
        raise


def _enter(run: Run) -> None:
    crash_orphans(run.folder, run.folder.load())
    with run.folder.updating() as record:
        record.reopen_unfinished_solve()
        needs_rebuilding = record.needs_rebuilding
        record.state, record.message, record.waits_for = "running", "", None
        record.started_in = run.folder.root
        record.link, record.settings = flow_run_page(flow_run.ui_url), run.settings.recorded()
    Registry.of(run.settings).note_run(run.folder, record)
    announce("Run", f"{record.link}")
    with run.folder.updating() as record:
        record.openfoam_version = run.installation.version
    if needs_rebuilding:
        rebuild_case(run.folder, run.case, record.edits)


def _close_as_it_stands(run: Run, goal: Goal) -> SimulationResult:
    record = run.folder.load()
    is_open = "review" not in record.finished_stages
    if is_open and goal in ("plan", "set_up"):
        return _close(run, "interrupted", WAITING, "assistant")
    if is_open and run.confirm:
        message = f"Not confirmed, so not solved. To solve: foam-agent resume {run.folder.root}"
        return _close(run, "interrupted", message, "confirmation")
    return _close(run, *conclusion(record))


def _out_of_room(run: Run, error: OSError) -> UnsuccessfulError:
    """With no room to say so, the record stays as it was last saved, as after a `kill -9`."""
    message = f"No room is left to write {error.filename or run.folder.root}. Free some. {_INTERRUPTED}"
    with suppress(OSError):
        _close(run, "interrupted", message)
    record = run.folder.load().model_copy(update={"state": "interrupted", "message": message})
    return UnsuccessfulError(message, SimulationResult.of(run.folder.root, record))


def _close(run: Run, state: State, message: str, waits_for: Awaited | None = None) -> SimulationResult:
    with run.folder.updating() as record:
        record.state, record.message, record.waits_for = state, message, waits_for
        record.usage = Usage.of(run.folder.exchanges)
    Registry.of(run.settings).note_run(run.folder, record)
    report(run, record)
    return SimulationResult.of(run.folder.root, record)
