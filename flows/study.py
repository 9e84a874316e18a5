"""Sweeps and mesh convergence. A case is planned once, and each point is a follow-up of it."""

from pathlib import Path

from foam_agent.errors import RefusedError
from foam_agent.flows.connection import entry_flow
from foam_agent.flows.opening import request_or_problem, run_settings
from foam_agent.flows.reentry import own_folder
from foam_agent.flows.study_runs import run_study
from foam_agent.problem.file import paths_of
from foam_agent.problem.model import Problem
from foam_agent.runs.follow_up import AS_IT_IS
from foam_agent.settings.addresses import ModelUrl
from foam_agent.studies import levels
from foam_agent.studies.fingerprint import fingerprint
from foam_agent.studies.folder import Study
from foam_agent.studies.planning import request_to_measure
from foam_agent.studies.point_table import read_points
from foam_agent.studies.points import combined, grid
from foam_agent.studies.result import StudyResult


@entry_flow
def sweep(
    request: str = "",
    out: Path | None = None,
    *,
    vary: list[str] | None = None,
    points: Path | None = None,
    problem: Problem | Path | None = None,
    accuracy: float | str | None = None,
    from_: Path | None = None,
    mesh: Path | None = None,
    jobs: int | None = None,
    cores: int | None = None,
    slurm: bool | None = None,
    account: str | None = None,
    partition: str | None = None,
    wall_time: str | None = None,
    model: str | None = None,
    api_base: ModelUrl | None = None,
    max_iterations: int | None = None,
    time_limit: float | None = None,
) -> StudyResult:
    """Solve one case for several values, and tabulate and plot the quantities that the request asks for.

    Args:
        request: The flow and its quantities. With `from_`, what to change or add, if anything.
        out: A new folder, or that of an earlier sweep of the same request to go on with.
        vary: Lists such as "Re=100,400,1000" or "boundaries.inlet.speed=1,2 m/s". Several make a grid.
        points: A CSV file with a column for each name and a row for each point.
        problem: In place of a request, a Problem or the path of its file.
        accuracy: The numerical uncertainty that each answer may have, such as 0.01 or "1%".
        from_: An earlier run's folder, or an OpenFOAM case, to start from. It is only read.
        mesh: A mesh or surface to use: .msh, .stl, .obj or a polyMesh folder.
        jobs: How many points to run at once. By default, as many as the cores allow.
        cores: How many cores each point solves on.
        slurm: Whether to solve each point as a Slurm job. `jobs` then caps the jobs in the queue.
        account: The jobs' account.
        partition: The jobs' partition.
        wall_time: Each job's wall time, such as 30m or 2:00:00.
        model: A litellm model name, for the plan and for points that fail.
        api_base: The URL of the model's endpoint. For a deployment, a login belongs in the model's block.
        max_iterations: How many repairs the Reviewer may try on each point.
        time_limit: How many seconds each solver may take.
    """
    if not (vary or points):
        raise RefusedError('A sweep needs values: give --vary "Re=100,400,1000", or a table with --points')
    origin, mesh = from_ and from_.expanduser().resolve(), mesh and mesh.resolve()
    settings = run_settings(locals(), origin, mesh)
    request, given = request_or_problem(
        request or (AS_IT_IS if origin else ""), problem, is_alone=not (origin or mesh)
    )
    sources = [*filter(None, (origin, mesh)), *(paths_of(given).values() if given else ())]
    study = Study(
        kind="sweep",
        request=request,
        problem=given,
        origin=origin,
        mesh=mesh,
        fingerprint="".join(map(fingerprint, sources)),
        points=tuple(combined(read_points(points) if points else [{}], grid(vary or ()))),
        jobs=jobs,
    )
    return run_study(own_folder(out, f"sweep {study.request}"), study, settings)


@entry_flow
def refine(
    run: Path,
    quantity: str,
    out: Path | None = None,
    *,
    ratio: float = levels.DEFAULT_RATIO,
    jobs: int | None = None,
    cores: int | None = None,
    slurm: bool | None = None,
    max_iterations: int | None = None,
    time_limit: float | None = None,
) -> StudyResult:
    """Solve on three meshes, for a quantity's observed order, Richardson estimate and convergence index.

    Args:
        run: An earlier run's folder, or an OpenFOAM case. It is only read.
        quantity: Its name in the run, such as pressure_drop, or the words that would ask for it.
        out: A new folder, or that of an earlier study of the same run to go on with.
        ratio: How many times finer each mesh is than the last. Below 1, the run's own mesh is the finest.
        jobs: How many meshes to solve at once. By default, as many as the cores allow.
        cores: How many cores each solves on.
        slurm: Whether to solve each as a Slurm job.
        max_iterations: How many repairs the Reviewer may try on each.
        time_limit: How many seconds each solver may take.
    """
    levels.factors(ratio)
    origin = run.expanduser().resolve()
    settings = run_settings(locals(), origin)
    study = Study(
        kind="refine",
        request=request_to_measure(quantity, origin),
        origin=origin,
        fingerprint=fingerprint(origin),
        quantity=quantity,
        ratio=ratio,
        jobs=jobs,
    )
    return run_study(own_folder(out, f"refine {quantity}"), study, settings)
