"""`foam-agent bench`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from foam_agent.interfaces.cli.runs import ApiBase, Json, MaxIterations, ModelName, TimeLimit

if TYPE_CHECKING:
    from foam_agent.foambench.problems import ProblemSheet
    from foam_agent.foambench.sheet import ScoreSheet

_ABLATIONS = "no_reviewer, flat_index, no_predecessors, zero_shot, whole_files, tutorial_only"


def bench(
    dataset: Annotated[Path, Argument(help="FoamBench's JSON file, or a folder of problems.")],
    out: Annotated[Path | None, Option(help="A new folder, or that of an interrupted batch.")] = None,
    only: Annotated[list[str] | None, Option(help="A pattern for task or family names. Repeatable.")] = None,
    jobs: Annotated[int | None, Option(min=1, help="Tasks at once. Default: one for each core.")] = None,
    slurm: Annotated[bool | None, Option(help="Solve each task as a Slurm job, --jobs at a time.")] = None,
    model: ModelName = None,
    api_base: ApiBase = None,
    max_iterations: MaxIterations = None,
    time_limit: TimeLimit = None,
    pictures: Annotated[bool, Option("--pictures", help="Draw each task's results.")] = False,
    ablate: Annotated[list[str] | None, Option(help=f"Repeatable. One of {_ABLATIONS}.")] = None,
    at_least: Annotated[float, Option(help="Exit with 1 if Success is below this.")] = 0,
    json: Json = False,
) -> None:
    """Run and score the tasks of a FoamBench data set, or a folder of problems with their answers."""
    from foam_agent.flows.benchmark import bench as bench_flow
    from foam_agent.foambench.problems import ProblemSheet
    from foam_agent.interfaces.cli.stages import showing_batch
    from foam_agent.settings import settings_from

    options: dict[str, Any] = {"model": model, "api_base": api_base, "max_iterations": max_iterations}
    options |= {"time_limit": time_limit, "pictures": pictures, "ablations": ablate, "slurm": slurm}
    # A wrong value gets its one line here, before Prefect's own validation would wrap it.
    settings_from(**options)
    with showing_batch():
        sheet = bench_flow(dataset, out, only=only, jobs=jobs, at_least=at_least, **options)
    if isinstance(sheet, ProblemSheet):
        print(sheet.model_dump_json(indent=1)) if json else _print_problems(sheet)
        raise typer.Exit(int(not sheet.totals.passes(at_least)))
    print(sheet.model_dump_json(indent=1)) if json else _print_sheet(sheet)
    raise typer.Exit(int(sheet.overall.success < at_least))


def _print_sheet(sheet: "ScoreSheet") -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table("Family", "Tasks", "M_exec", "M_struct", "M_file", "M_NMSE", "Success", box=SIMPLE_HEAD)
    for name, means in [*sheet.families.items(), ("Overall", sheet.overall)]:
        table.add_row(Text(name), *(f"{value:.3f}" if key != "tasks" else str(value) for key, value in means))
    Console().print(table)
    print(f"Said done: {sheet.said_done}. Of those, the fields disagree in {len(sheet.wrongly_done)}.")
    if sheet.unrunnable_references:
        print(f"References that cannot run here: {', '.join(sheet.unrunnable_references)}")


def _print_problems(sheet: "ProblemSheet") -> None:
    def share(part: float | None) -> str:
        return "none" if part is None else f"{part:.2%}"

    for score in sheet.problems:
        answers = (f"{one.name} off {share(one.error)}, band {share(one.band)}" for one in score.answers)
        print(f"{score.outcome:7}{score.name:24}{score.seconds:5.0f} s  {'; '.join(answers)}")
    print(sheet.totals)
