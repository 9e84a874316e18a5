"""The commands that make, judge or repeat one run."""

from functools import partial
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
Verbose = Annotated[
    bool, Option("--verbose", "-v", help="Also list what is confirmed, and every assumption.")
]
CaseFolder = Annotated[Path, Argument(help="An OpenFOAM case. It is only read.")]
EarlierRun = Annotated[Path, Argument(help="A run's folder.")]
RequestFile = Annotated[Path | None, Option("--file", "--prompt_path", help="Read the request from a file.")]
ProblemFile = Annotated[Path | None, Option("--problem", help="Solve a problem file in place of a request.")]
Accuracy = Annotated[str | None, Option(help="The uncertainty that each answer may have. Default: 5%.")]
Anyway = Annotated[
    bool, Option("--anyway", help="Solve a request that was not understood in full, in doubt.")
]
From = Annotated[
    Path | None, Option("--from", help="Change an earlier run, or your own case. It is only read.")
]
MeshFile = Annotated[
    Path | None, Option("--mesh", "--custom_mesh_path", help="A CAD part, a surface or a volume mesh.")
]
Cores = Annotated[int | None, Option(min=1, help="Solve in parallel on this many cores.")]
Account = Annotated[str | None, Option(help="The Slurm job's account.")]
Partition = Annotated[str | None, Option(help="The Slurm job's partition.")]
Slurm = Annotated[bool | None, Option(help="Solve as a Slurm job. Default: if the request asks.")]
Nodes = Annotated[int | None, Option(min=1, help="The Slurm job's nodes.")]
TasksPerNode = Annotated[int | None, Option(min=1, help="The Slurm job's ranks on each node.")]
Pictures = Annotated[bool | None, Option(help="Draw the results. Default: yes.")]
Confirm = Annotated[bool, Option("--confirm", help="Show the plan and ask before solving.")]
WallTime = Annotated[str | None, Option(help="The Slurm job's wall time: 30m, 2:00:00.")]


def run(
    request: Annotated[str | None, Argument(help="The flow, in plain words.")] = None,
    file: RequestFile = None,
    problem: ProblemFile = None,
    accuracy: Accuracy = None,
    anyway: Anyway = False,
    out: Out = None,
    from_: From = None,
    model: ModelName = None,
    api_base: ApiBase = None,
    mesh: MeshFile = None,
    cores: Cores = None,
    slurm: Slurm = None,
    account: Account = None,
    partition: Partition = None,
    nodes: Nodes = None,
    tasks_per_node: TasksPerNode = None,
    wall_time: WallTime = None,
    max_iterations: MaxIterations = None,
    time_limit: TimeLimit = None,
    pictures: Pictures = None,
    dry_run: DryRun = False,
    confirm: Confirm = False,
    json: Json = False,
    verbose: Verbose = False,
) -> None:
    """Plan, mesh, run and check a case from a request or a problem file."""
    options = with_request(locals(), is_needed=not problem)
    if problem:
        from foam_agent.problem.file import read_problem

        # A mistake in the file is told at once, before Prefect is loaded.
        read_problem(problem.expanduser())
    run_flow("simulate", **options)


def schema() -> None:
    """Print the JSON Schema of a problem file, for an editor."""
    from json import dumps

    from foam_agent.problem.model import Problem

    print(dumps(Problem.model_json_schema(), indent=1))


def check(case: CaseFolder, json: Json = False) -> None:
    """Judge an existing case, and its results if it has run. Changes nothing."""
    from foam_agent.checks.inspection import inspect_case
    from foam_agent.interfaces.cli.machine import local_installation
    from foam_agent.interfaces.cli.summary import print_verdict
    from foam_agent.openfoam.case import Case, require_case

    verdict = inspect_case(Case(require_case(case), local_installation(case)))
    print(verdict.model_dump_json(indent=1)) if json else print_verdict(verdict)
    raise typer.Exit(verdict.exit_code)


def fix(
    case: CaseFolder,
    out: Out = None,
    model: ModelName = None,
    api_base: ApiBase = None,
    cores: Cores = None,
    slurm: Slurm = None,
    account: Account = None,
    partition: Partition = None,
    nodes: Nodes = None,
    tasks_per_node: TasksPerNode = None,
    wall_time: WallTime = None,
    max_iterations: MaxIterations = None,
    time_limit: TimeLimit = None,
    pictures: Pictures = None,
    dry_run: DryRun = False,
    confirm: Confirm = False,
    json: Json = False,
    verbose: Verbose = False,
) -> None:
    """Repair and run a copy of an existing case."""
    run_flow("fix", **locals())


def resume(
    run: Annotated[Path, Argument(help="A run's or a study's folder.")],
    json: Json = False,
    verbose: Verbose = False,
) -> None:
    """Go on with a run or a study that was interrupted."""
    from foam_agent.studies.folder import StudyFolder

    run_flow("resume", json=json, verbose=verbose, is_study=StudyFolder(root=run).exists, run=run)


def replay(run: EarlierRun, out: Out = None, json: Json = False, verbose: Verbose = False) -> None:
    """Repeat a run from its record, with no model."""
    run_flow("replay", **locals())


def with_request(options: dict[str, Any], *, is_needed: bool) -> dict[str, Any]:
    """A command's options, with its text or `--file` made into the one `request`."""
    text, file = options["request"], options["file"]
    if file and text:
        raise RefusedError("Give the request as text or with --file, not both")
    request = read_request(file) if file else clean_request(text or "") if text or is_needed else ""
    return {name: value for name, value in options.items() if name != "file"} | {"request": request}


def run_flow(
    flow: str, *, json: bool, is_study: bool = False, verbose: bool = False, **parameters: Any
) -> NoReturn:
    """A command's other options have the names of its flow's parameters, and are handed on as they are."""
    from foam_agent.interfaces.cli.question import ask_to_solve, ask_what_is_meant
    from foam_agent.interfaces.cli.stages import showing_batch, showing_stages
    from foam_agent.interfaces.cli.study_summary import print_study
    from foam_agent.interfaces.cli.summary import print_summary
    from foam_agent.runs.result import SimulationResult
    from foam_agent.tasks.confirmation import asking

    start = getattr(foam_agent, flow)
    if is_study:
        with showing_batch():
            result = start(**parameters)
    else:
        with (
            showing_stages(verbose=verbose) as status,
            asking(partial(ask_to_solve, status), partial(ask_what_is_meant, status)),
        ):
            result = start(**parameters)
    if json:
        print(result.model_dump_json(indent=1))
    elif isinstance(result, SimulationResult):
        print_summary(result, verbose=verbose)
    else:
        print_study(result)
    raise typer.Exit(result.exit_code)
