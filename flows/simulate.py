"""The flows that start a run."""

from pathlib import Path

from foam_agent.execution.slurm.scheduler import require_slurm
from foam_agent.flows.connection import entry_flow
from foam_agent.flows.opening import open_run, request_or_problem, run_settings
from foam_agent.flows.pipeline import carry_out
from foam_agent.flows.recover import go_on
from foam_agent.flows.reentry import flow_run_id, is_retried, own_folder
from foam_agent.openfoam.case import require_case
from foam_agent.problem.model import Problem
from foam_agent.reading.own_units import units_in_problem_file
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.follow_up import FollowUp
from foam_agent.runs.record import RunRecord
from foam_agent.runs.result import SimulationResult
from foam_agent.settings import Ablation
from foam_agent.settings.addresses import ModelUrl
from foam_agent.tasks.run import Run


@entry_flow
def simulate(
    request: str = "",
    out: Path | None = None,
    *,
    problem: Problem | Path | None = None,
    accuracy: float | str | None = None,
    anyway: bool = False,
    model: str | None = None,
    api_base: ModelUrl | None = None,
    mesh: Path | None = None,
    cores: int | None = None,
    slurm: bool | None = None,
    account: str | None = None,
    partition: str | None = None,
    nodes: int | None = None,
    tasks_per_node: int | None = None,
    wall_time: str | None = None,
    max_iterations: int | None = None,
    time_limit: float | None = None,
    pictures: bool | None = None,
    dry_run: bool = False,
    ablations: list[Ablation] | None = None,
    from_: Path | None = None,
    confirm: bool = False,
) -> SimulationResult:
    """From a flow described in plain words, or as a Problem, to a checked OpenFOAM result.

    Args:
        request: The flow, with the numbers that matter.
        out: A new or empty folder for the run. By default, a new one under `runs`.
        problem: In place of a request, a Problem or the path of its file.
        accuracy: The numerical uncertainty that each answer may have, such as 0.01 or "1%".
        anyway: Solve a request that was not understood in full, and end in doubt.
        model: A litellm model name. With none, here or in the settings, rules do the reasoning.
        api_base: The URL of the model's endpoint. For a deployment, a login belongs in the model's block.
        mesh: A mesh or surface to use: .msh, .stl, .obj or a polyMesh folder.
        cores: How many cores to solve on.
        slurm: Whether to solve as a Slurm job. By default, if the request or a job's value asks for one.
        account: The job's account.
        partition: The job's partition.
        nodes: How many nodes the job gets.
        tasks_per_node: How many ranks run on each node.
        wall_time: The job's wall time, such as 30m or 2:00:00.
        max_iterations: How many repairs the Reviewer may try.
        time_limit: How many seconds the solver may take.
        pictures: Whether to draw the results.
        dry_run: Stop after preflight, with a meshed case.
        ablations: Parts of the method to leave out, for benchmarks.
        from_: An earlier run's folder, or an OpenFOAM case, that the request changes. It is only read.
        confirm: Stop before the solve, with an estimate of its time. `resume` then solves.
    """
    request, given = request_or_problem(request, problem, is_alone=not (mesh or from_))
    record = RunRecord(id=flow_run_id(), request=request, problem=given, anyway=anyway, dry_run=dry_run)
    record.units = units_in_problem_file(problem.expanduser()) if isinstance(problem, Path) else []
    if is_retried(out := own_folder(out, record.request)):
        return go_on(out, confirm=confirm)
    origin = from_ and from_.expanduser().resolve()
    settings = run_settings(locals(), origin, mesh)
    if settings.slurm and not dry_run:
        require_slurm()
    record.follows = FollowUp(origin=origin) if origin else None
    return carry_out(Run(folder=open_run(out, record, settings, mesh), settings=settings, confirm=confirm))


@entry_flow
def fix(
    case: Path,
    out: Path | None = None,
    *,
    model: str | None = None,
    api_base: ModelUrl | None = None,
    cores: int | None = None,
    slurm: bool | None = None,
    account: str | None = None,
    partition: str | None = None,
    nodes: int | None = None,
    tasks_per_node: int | None = None,
    wall_time: str | None = None,
    max_iterations: int | None = None,
    time_limit: float | None = None,
    pictures: bool | None = None,
    dry_run: bool = False,
    confirm: bool = False,
) -> SimulationResult:
    """Repair and run a copy of an existing case, keeping its physics and end time.

    Args:
        case: The case's folder. It is only read.
        out: A new or empty folder for the run. By default, a new one under `runs`.
        model: A litellm model name, for faults that no handler knows.
        api_base: The URL of the model's endpoint. For a deployment, a login belongs in the model's block.
        cores: How many cores to solve on.
        slurm: Whether to solve as a Slurm job. By default, if a job's value asks for one.
        account: The job's account.
        partition: The job's partition.
        nodes: How many nodes the job gets.
        tasks_per_node: How many ranks run on each node.
        wall_time: The job's wall time, such as 30m or 2:00:00.
        max_iterations: How many repairs the Reviewer may try.
        time_limit: How many seconds the solver may take.
        pictures: Whether to draw the results.
        dry_run: Stop after preflight.
        confirm: Stop before the solve, with an estimate of its time. `resume` then solves.
    """
    settings = run_settings(locals())
    if settings.slurm and not dry_run:
        require_slurm()
    source = require_case(case)
    record = RunRecord(request=f"Fix {source.name}", source_case=source, dry_run=dry_run)
    record.settings = settings.recorded()
    folder = RunFolder.create(out, record, outside=source)
    return carry_out(Run(folder=folder, settings=settings, confirm=confirm))
