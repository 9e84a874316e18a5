"""`foam-agent sweep` and `foam-agent refine`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from foam_agent.interfaces.cli.runs import (
    Account,
    Accuracy,
    ApiBase,
    Cores,
    From,
    Json,
    MaxIterations,
    MeshFile,
    ModelName,
    Partition,
    ProblemFile,
    RequestFile,
    TimeLimit,
    WallTime,
    run_flow,
    with_request,
)

Out = Annotated[Path | None, Option(help="A new folder, or that of the same study to go on with.")]
Jobs = Annotated[int | None, Option(min=1, help="Runs at once. Default: as many as the cores allow.")]
Slurm = Annotated[bool | None, Option(help="Solve each as a Slurm job, --jobs at a time.")]


def sweep(
    request: Annotated[str | None, Argument(help="The flow, and the quantities to report.")] = None,
    vary: Annotated[
        list[str] | None, Option(help='As in "Re=100,400", or a path of the problem. Several make a grid.')
    ] = None,
    points: Annotated[Path | None, Option(help="A CSV file: a column for each name, a row a point.")] = None,
    file: RequestFile = None,
    problem: ProblemFile = None,
    accuracy: Accuracy = None,
    out: Out = None,
    from_: From = None,
    mesh: MeshFile = None,
    jobs: Jobs = None,
    cores: Cores = None,
    slurm: Slurm = None,
    account: Account = None,
    partition: Partition = None,
    wall_time: WallTime = None,
    model: ModelName = None,
    api_base: ApiBase = None,
    max_iterations: MaxIterations = None,
    time_limit: TimeLimit = None,
    json: Json = False,
) -> None:
    """Solve one case for several values, into a table and plots."""
    run_flow("sweep", is_study=True, **with_request(locals(), is_needed=not (from_ or problem)))


def refine(
    run: Annotated[Path, Argument(help="A run's folder, or an OpenFOAM case. It is only read.")],
    quantity: Annotated[str, Option(help='Such as pressure_drop, drag or "pressure at (0.1, 0.2)".')],
    out: Out = None,
    ratio: Annotated[float, Option(help="Between the meshes' cell sizes. Below 1, they get coarser.")] = 1.5,
    jobs: Jobs = None,
    cores: Cores = None,
    slurm: Slurm = None,
    max_iterations: MaxIterations = None,
    time_limit: TimeLimit = None,
    json: Json = False,
) -> None:
    """Solve on three meshes: observed order, Richardson estimate and GCI."""
    run_flow("refine", is_study=True, **locals())
