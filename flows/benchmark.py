"""FoamBench as a batch: each prompt goes through the same `simulate` flow that users get."""

import hashlib
import os
from pathlib import Path
from typing import Any

from prefect.utilities.annotations import quote

from foam_agent.execution.slurm.scheduler import require_slurm
from foam_agent.flows.concurrency import batch_step, concurrently
from foam_agent.flows.connection import UnsuccessfulError, entry_flow
from foam_agent.flows.opening import run_settings
from foam_agent.flows.recover import resume
from foam_agent.flows.reentry import own_folder
from foam_agent.flows.simulate import simulate
from foam_agent.flows.validation import validate
from foam_agent.foambench.batch import Batch
from foam_agent.foambench.dataset import BenchTask, read_dataset
from foam_agent.foambench.listing import note_batch
from foam_agent.foambench.problems import ProblemSheet
from foam_agent.foambench.references import reference_sandbox, solved_reference
from foam_agent.foambench.scores import TaskScore, score_task
from foam_agent.foambench.sheet import Conditions, ScoreSheet
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.registry import Registry
from foam_agent.settings import Ablation, Settings
from foam_agent.settings.addresses import ModelUrl
from foam_agent.tasks.artifacts import publish_scores
from foam_agent.tasks.interruption import stop_if_interrupted
from foam_agent.tasks.progress import announce, count
from foam_agent.tasks.run import Run, installation_for

_PASSED_TO_RUNS = {"model", "api_base", "max_iterations", "time_limit", "pictures", "ablations", "slurm"}


@entry_flow
def bench(
    dataset: Path,
    out: Path | None = None,
    *,
    only: list[str] | None = None,
    jobs: int | None = None,
    slurm: bool | None = None,
    model: str | None = None,
    api_base: ModelUrl | None = None,
    max_iterations: int | None = None,
    time_limit: float | None = None,
    pictures: bool = False,
    ablations: list[Ablation] | None = None,
    at_least: float = 0,
) -> ScoreSheet | ProblemSheet:
    """Run and score the tasks of a FoamBench data set, or a folder of problems with their answers.

    Args:
        dataset: FoamBench's JSON file, or a folder with problem files and an answers.toml.
        out: A new folder, or that of an interrupted batch to go on with.
        only: Patterns for the names or families of the tasks to run.
        jobs: How many tasks to run at once. By default, one for each core.
        slurm: Whether to solve each task as a Slurm job. `jobs` then caps the jobs in the queue.
        model: A litellm model name. With none, here or in the settings, rules do the reasoning.
        api_base: The URL of the model's endpoint. For a deployment, a login belongs in the model's block.
        max_iterations: How many repairs the Reviewer may try on each task.
        time_limit: How many seconds each solver may take.
        pictures: Whether to draw each task's results.
        ablations: Parts of the method to leave out.
        at_least: The flow fails if Success, or the share of right problems, is below this.
    """
    settings = run_settings(locals())
    if settings.slurm:
        require_slurm()
    if dataset.is_dir():
        root = own_folder(out, f"bench {dataset.name}")
        problems = validate(dataset, root, only or [], jobs or os.cpu_count() or 1, settings)
        if not problems.totals.passes(at_least):
            raise UnsuccessfulError(str(problems.totals), problems)
        return problems
    tasks = read_dataset(dataset, only or ())
    reference_sandbox(settings.home)
    conditions = _conditions(dataset, settings)
    batch = Batch.open(own_folder(out, f"bench {dataset.stem}"), conditions)
    waiting = [task for task in tasks if not batch.is_finished(task.name)]
    announce("Bench", f"{len(waiting)} of {len(tasks)} tasks to run, into {batch.root}")

    calls = [
        {"name": task.name, "item": quote(task), "batch": batch, "settings": settings} for task in waiting
    ]
    for finished, score in enumerate(concurrently(bench_task, calls, jobs or os.cpu_count() or 1), start=1):
        count(finished, len(waiting), f"{score.name}: exit {score.exit_code}, {_agreement(score)}")

    sheet = ScoreSheet.of(conditions, [kept for task in tasks if (kept := batch.score(task.name))])
    batch.write(sheet)
    note_batch(Registry.of(settings), batch.root, sheet)
    publish_scores(sheet, batch.root / "scores.png")
    if sheet.overall.success < at_least:
        raise UnsuccessfulError(f"Success is {sheet.overall.success:.3f}, below {at_least:g}", sheet)
    return sheet


@batch_step
def bench_task(name: str, item: BenchTask, batch: Batch, settings: Settings) -> TaskScore:
    stop_if_interrupted()
    run = Run(folder=RunFolder(root=batch.run_folder(name)), settings=settings)
    try:
        _run_to_end(item.prompt, run)
        reference = solved_reference(item.reference, run.installation, settings.home, settings.time_limit)
        score = score_task(item, run.case, run.folder.load(), reference)
    except Exception as error:  # noqa: BLE001  # one task's crash is its score, and must not stop the batch
        stop_if_interrupted()
        score = TaskScore(
            name=name, family=item.family, symptom="other", message=f"{type(error).__name__}: {error}"
        )
    batch.keep(score)
    return score


def _run_to_end(prompt: str, run: Run) -> None:
    """The prompt is all that the agents are given."""
    if not run.folder.record_file.exists():
        options: dict[str, Any] = run.settings.model_dump(include=_PASSED_TO_RUNS)
        # A task is scored by its case, so one is built even where a clause is unread.
        simulate(prompt, run.folder.root, anyway=True, **options)
    # Also straight after the run above: a server that refused one request for a minute may answer the next.
    if run.folder.load().is_cut_short:
        resume(run.folder.root)


def _conditions(dataset: Path, settings: Settings) -> Conditions:
    return Conditions(
        dataset=dataset.name,
        dataset_hash=hashlib.sha256(dataset.read_bytes()).hexdigest()[:16],
        openfoam_version=installation_for(settings).version,
        reasoner=settings.model or "rules",
        ablations=tuple(sorted(settings.ablations)),
        max_iterations=settings.max_iterations,
    )


def _agreement(score: TaskScore) -> str:
    if score.reference_problem:
        return f"the reference cannot run: {score.reference_problem}"
    return f"no fields to compare. {score.message}" if score.nmse is None else f"NMSE {score.nmse:.3g}"
