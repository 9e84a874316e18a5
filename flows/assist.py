"""The flow that an assistant drives, a step at a time. Each step goes on in the same run's folder."""

from pathlib import Path

from foam_agent.blocks.configuration import resolve_settings
from foam_agent.flows.connection import entry_flow
from foam_agent.flows.pipeline import carry_out
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.result import SimulationResult
from foam_agent.runs.revision import Goal
from foam_agent.settings import JOB_SETTINGS
from foam_agent.tasks.run import Run


@entry_flow
def assist(run: Path, goal: Goal, time_limit: float | None = None) -> SimulationResult:
    """Bring a run as far as an assistant asks, from what its record says of the assistant's choices.

    Args:
        run: The run's folder.
        goal: Where to stop.
        time_limit: How many seconds the solver may take.
    """
    folder = RunFolder(root=run)
    record = folder.load()
    place = {name: record.settings.get(name) for name in ("cores", "slurm", *JOB_SETTINGS)}
    settings = resolve_settings(**place, time_limit=time_limit)
    if record.briefing:
        # The assistant's edits are iterations too, and must not use up those of the known repairs.
        allowed = len(record.iterations) + len(record.briefing.pending) + settings.max_iterations
        settings = settings.model_copy(update={"model": None, "max_iterations": allowed})
    return carry_out(Run(folder=folder, settings=settings), goal)
