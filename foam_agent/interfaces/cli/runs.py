"""The commands that make, judge or repeat one run."""

from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from typer import Argument, Option

import foam_agent
from foam_agent.errors import RefusedError
from foam_agent.runs.request import clean_request, read_request

Out = Annotated[
    Path | None, Option("--out", "--output", help="A new or empty folder. Default: one under runs/.")
]
ModelName = Annotated[
    str | None, Option("--model", help="A litellm model. With none, rules do the reasoning.")
]
ApiBase = Annotated[str | None, Option(help="The URL of the model's endpoint.")]
MaxIterations = Annotated[int | None, Option(min=0, help="How many repairs may be tried. Default: 10.")]
TimeLimit = Annotated[float | None, Option(help="Seconds that the solver may take. Default: 4 hours.")]
DryRun = Annotated[bool, Option("--dry-run", help="Stop after preflight, with a meshed case.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
CaseFolder = Annotated[Path, Argument(help="An OpenFOAM case. It is only read.")]
EarlierRun = Annotated[Path, Argument(help="A run's folder.")]


def run(
    request: Annotated[str | None, Argument(help="The flow, in plain words.")] = None,
    file: Annotated[
        Path | None, Option("--file", "--prompt_path", help="Read the request from a file.")
    ] = None,
    out: Out = None,
    model: ModelName = None,
    api_base: ApiBase = None,
    mesh: Annotated[
        Path | None, Option("--mesh", "--custom_mesh_path", help="A .msh, .stl or .obj file, or a polyMesh.")
    ] = None,
    cores: Annotated[int | None, Option(min=1, help="Solve in parallel on this many cores.")] = None,
    slurm: Annotated[bool | None, Option(help="Solve as a Slurm job. Default: if the request asks.")] = None,
    account: Annotated[str | None, Option(help="The Slurm job's account.")] = None,
    partition: Annotated[str | None, Option(help="The Slurm job's partition.")] = None,
    nodes: Annotated[int | None, Option(min=1, help="The Slurm job's nodes.")] = None,
    tasks_per_node: Annotated[int | None, Option(min=1, help="The Slurm job's ranks on each node.")] = None,
    wall_time: Annotated[str | None, Option(help="The Slurm job's wall time: 30m, 2:00:00.")] = None,
    max_iterations: MaxIterations = None,
    time_limit: TimeLimit = None,
    pictures: Annotated[bool | None, Option(help="Draw the results. Default: yes.")] = None,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Plan, mesh, run and check a case from a request."""
    if file and request:
        raise RefusedError("Give the request as text or with --file, not both")
    _conduct(
        "simulate",
        json,
        request=read_request(file) if file else clean_request(request or ""),
        out=out,
        model=model,
        api_base=api_base,
        mesh=mesh,
        cores=cores,
        slurm=slurm,
        account=account,
        partition=partition,
        nodes=nodes,
        tasks_per_node=tasks_per_node,
        wall_time=wall_time,
        max_iterations=max_iterations,
        time_limit=time_limit,
        pictures=pictures,
        dry_run=dry_run,
    )


def check(case: CaseFolder, json: Json = False) -> None:
    """Judge an existing case, and its results if it has run. Changes nothing."""
    from foam_agent.checks.findings import errors
    from foam_agent.checks.inspection import inspect_case
    from foam_agent.interfaces.cli.machine import local_installation
    from foam_agent.interfaces.cli.summary import print_verdict
    from foam_agent.openfoam.case import Case, require_case

    verdict = inspect_case(Case(require_case(case), local_installation()))
    print(verdict.model_dump_json(indent=1)) if json else print_verdict(verdict)
    in_doubt = any(finding.severity == "doubt" for finding in verdict.findings)
    raise typer.Exit(1 if errors(verdict.findings) else 3 if in_doubt else 0)


def fix(
    case: CaseFolder,
    out: Out = None,
    model: ModelName = None,
    api_base: ApiBase = None,
    max_iterations: MaxIterations = None,
    time_limit: TimeLimit = None,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Repair and run a copy of an existing case."""
    limits = {"max_iterations": max_iterations, "time_limit": time_limit}
    _conduct("fix", json, case=case, out=out, model=model, api_base=api_base, dry_run=dry_run, **limits)


def resume(run: EarlierRun, json: Json = False) -> None:
    """Go on with a run that was interrupted."""
    _conduct("resume", json, run=run)


def replay(run: EarlierRun, out: Out = None, json: Json = False) -> None:
    """Repeat a run from its record, with no model."""
    _conduct("replay", json, run=run, out=out)


def _conduct(flow: str, as_json: bool, **parameters: Any) -> NoReturn:
    from foam_agent.interfaces.cli.stages import showing_stages
    from foam_agent.interfaces.cli.summary import print_summary

    with showing_stages():
        result = getattr(foam_agent, flow)(**parameters)
    print(result.model_dump_json(indent=1)) if as_json else print_summary(result)
    raise typer.Exit(result.exit_code)
