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
    conduct,
    request_from,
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
    conduct(
        "sweep",
        json,
        is_study=True,
        request=request_from(request, file) if request or file or not (from_ or problem) else "",
        problem=problem,
        accuracy=accuracy,
        out=out,
        vary=vary,
        points=points,
        from_=from_,
        mesh=mesh,
        jobs=jobs,
        cores=cores,
        slurm=slurm,
        account=account,
        partition=partition,
        wall_time=wall_time,
        model=model,
        api_base=api_base,
        max_iterations=max_iterations,
        time_limit=time_limit,
    )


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
    conduct(
        "refine",
        json,
        is_study=True,
        run=run,
        quantity=quantity,
        out=out,
        ratio=ratio,
        jobs=jobs,
        cores=cores,
        slurm=slurm,
        max_iterations=max_iterations,
        time_limit=time_limit,
    )
