"""A folder of problems as a batch: each is solved as a user's would be, and held against its answers."""

from pathlib import Path
from typing import Any

from foam_agent.flows.concurrency import batch_step, concurrently
from foam_agent.flows.recover import resume
from foam_agent.flows.simulate import simulate
from foam_agent.foambench.batch import Batch
from foam_agent.foambench.listing import note_suite
from foam_agent.foambench.problems import (
    KnownProblem,
    ProblemScore,
    ProblemSheet,
    Totals,
    read_suite,
    suite_hash,
)
from foam_agent.foambench.sheet import Conditions
from foam_agent.problem.file import read_problem
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.record import RunRecord
from foam_agent.runs.registry import Registry
from foam_agent.settings import Settings
from foam_agent.tasks.artifacts import publish_problem_scores
from foam_agent.tasks.interruption import stop_if_interrupted
from foam_agent.tasks.progress import announce, count
from foam_agent.tasks.run import installation_for

_PASSED_TO_RUNS = {"max_iterations", "time_limit", "pictures", "slurm"}


def validate(folder: Path, out: Path, only: list[str], jobs: int, settings: Settings) -> ProblemSheet:
    suite = read_suite(folder, only)
    files = {name: folder.resolve() / f"{name}.yaml" for name in suite}
    # A mistake in any file is told before the first solve.
    for file in files.values():
        read_problem(file)
    conditions = Conditions(
        dataset=folder.resolve().name,
        dataset_hash=suite_hash(folder, list(suite)),
        openfoam_version=installation_for(settings).version,
        reasoner="compiler",
        ablations=(),
        max_iterations=settings.max_iterations,
    )
    batch = Batch.open(out, conditions)
    announce("Bench", f"{len(suite)} problems, into {batch.root}")
    calls = [
        {"name": name, "file": files[name], "known": known, "batch": batch, "settings": settings}
        for name, known in suite.items()
    ]
    scores: list[ProblemScore] = []
    for score in concurrently(solve_known, calls, jobs):
        scores.append(score)
        count(len(scores), len(suite), f"{score.name}: {score.outcome}")
    scores.sort(key=lambda score: list(suite).index(score.name))
    sheet = ProblemSheet(
        suite=conditions.dataset,
        suite_hash=conditions.dataset_hash,
        totals=Totals.of(scores),
        problems=tuple(scores),
    )
    sheet.write(batch.root)
    note_suite(Registry.of(settings), batch.root, sheet)
    publish_problem_scores(sheet)
    return sheet


@batch_step
def solve_known(name: str, file: Path, known: KnownProblem, batch: Batch, settings: Settings) -> ProblemScore:
    """The problem's file is all that the run is given. A run that has ended is not repeated."""
    stop_if_interrupted()
    folder = RunFolder(root=batch.run_folder(name))
    try:
        if not folder.record_file.exists():
            options: dict[str, Any] = settings.model_dump(include=_PASSED_TO_RUNS)
            simulate(out=folder.root, problem=file, **options)
        if folder.load().is_cut_short:
            resume(folder.root)
        return ProblemScore.of(name, known, folder.load())
    except Exception as error:  # noqa: BLE001  # one problem's crash is its score, and must not stop the batch
        stop_if_interrupted()
        return ProblemScore.of(name, known, RunRecord(request=name, state="failed", message=str(error)))
