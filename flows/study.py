"""Sweeps and mesh convergence. A case is planned once, and each point is a follow-up of it."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from prefect import task
from prefect.cache_policies import NO_CACHE

from foam_agent.errors import FoamAgentError, RefusedError
from foam_agent.execution.slurm.allocation import ranks_of
from foam_agent.execution.slurm.scheduler import require_slurm
from foam_agent.flows.concurrency import concurrently
from foam_agent.flows.connection import UnsuccessfulError, entry_flow
from foam_agent.flows.opening import open_run, run_settings
from foam_agent.flows.pipeline import carry_out
from foam_agent.flows.reentry import own_folder
from foam_agent.ledger.requirements import Output
from foam_agent.meshing.wishes import of_kind
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.record import RunRecord
from foam_agent.runs.request import clean_request
from foam_agent.runs.result import SimulationResult
from foam_agent.settings import Settings
from foam_agent.studies import levels
from foam_agent.studies.binding import refuse_unbound
from foam_agent.studies.folder import Study, StudyFolder
from foam_agent.studies.follow_up import Alteration, FollowUp
from foam_agent.studies.inheritance import earlier_run
from foam_agent.studies.point_table import read_points
from foam_agent.studies.points import Point, combined, grid, words_of
from foam_agent.studies.result import PointResult, StudyResult
from foam_agent.studies.scaling import refuse_unscalable
from foam_agent.studies.verdict import judge_levels, judge_sweep
from foam_agent.tasks.artifacts import publish_study
from foam_agent.tasks.interruption import stop_if_interrupted
from foam_agent.tasks.progress import announce, count
from foam_agent.tasks.run import Run

_AS_IT_IS = "The same case"

Wanted = list[tuple[Point, Alteration | None]]
"""Each point, with its change where its words do not give it."""


@entry_flow
def sweep(
    request: str = "",
    out: Path | None = None,
    *,
    vary: list[str] | None = None,
    points: Path | None = None,
    from_: Path | None = None,
    mesh: Path | None = None,
    jobs: int | None = None,
    cores: int | None = None,
    slurm: bool | None = None,
    account: str | None = None,
    partition: str | None = None,
    wall_time: str | None = None,
    model: str | None = None,
    api_base: str | None = None,
    max_iterations: int | None = None,
    time_limit: float | None = None,
) -> StudyResult:
    """Solve one case for several values, and tabulate and plot the quantities that the request asks for.

    Args:
        request: The flow and its quantities. With `from_`, what to change or add, if anything.
        out: A new folder, or that of an earlier sweep of the same request to go on with.
        vary: Lists such as "Re=100,400,1000". Several make a grid.
        points: A CSV file with a column for each name and a row for each point.
        from_: An earlier run's folder, or an OpenFOAM case, to start from. It is only read.
        mesh: A mesh or surface to use: .msh, .stl, .obj or a polyMesh folder.
        jobs: How many points to run at once. By default, as many as the cores allow.
        cores: How many cores each point solves on.
        slurm: Whether to solve each point as a Slurm job. `jobs` then caps the jobs in the queue.
        account: The jobs' account.
        partition: The jobs' partition.
        wall_time: Each job's wall time, such as 30m or 2:00:00.
        model: A litellm model name, for the plan and for points that fail.
        api_base: The URL of the model's endpoint.
        max_iterations: How many repairs the Reviewer may try on each point.
        time_limit: How many seconds each solver may take.
    """
    if not (vary or points):
        raise RefusedError('A sweep needs values: give --vary "Re=100,400,1000", or a table with --points')
    study = Study(
        kind="sweep",
        request=clean_request(request or (_AS_IT_IS if from_ else "")),
        origin=from_ and from_.expanduser().resolve(),
        mesh=mesh and mesh.resolve(),
        points=tuple(combined(read_points(points) if points else [{}], grid(vary or ()))),
        jobs=jobs,
    )
    place = {
        "cores": cores,
        "slurm": slurm,
        "account": account,
        "partition": partition,
        "wall_time": wall_time,
    }
    limits = {"max_iterations": max_iterations, "time_limit": time_limit}
    settings = run_settings(study.origin, study.mesh, model=model, api_base=api_base, **place, **limits)
    return conduct(own_folder(out, f"sweep {study.request}"), study, settings)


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
    answers = earlier.quantities if (earlier := earlier_run(origin)) else {}
    is_known = levels.key_among(quantity, [name for name, each in answers.items() if each.value is not None])
    request = clean_request(_AS_IT_IS if is_known else levels.request_for(quantity))
    study = Study(kind="refine", request=request, origin=origin, quantity=quantity, ratio=ratio, jobs=jobs)
    limits = {"max_iterations": max_iterations, "time_limit": time_limit}
    settings = run_settings(origin, None, cores=cores, slurm=slurm, **limits)
    return conduct(own_folder(out, f"refine {quantity}"), study, settings)


def conduct(out: Path, study: Study, settings: Settings) -> StudyResult:
    """From wherever the study's folder stands."""
    if settings.slurm:
        require_slurm()
    if study.jobs is not None and study.jobs < 1:
        raise RefusedError("A study needs at least one job at a time")
    study = study.model_copy(update={"settings": settings.model_dump(mode="json", exclude={"home"})})
    folder = StudyFolder.open(out, study)
    base = Run(folder=folder.base, settings=settings)
    with RunFolder(root=folder.root).claimed():
        try:
            wanted = _planned(study, base)
        except RefusedError:
            # A plan that a model was paid for stays, for the mended command to use.
            if not (folder.runs.exists() or base.folder.exchanges.exists()):
                folder.discard()
            raise
        folder.save(study)
        points = _solved(wanted, folder, base, study.jobs)
        if study.kind == "sweep":
            result = judge_sweep(folder, points)
        else:
            result = judge_levels(folder, points, study.quantity, base.installation)
        folder.write(result)
    publish_study(result)
    if result.state == "failed":
        raise UnsuccessfulError(result.message, result)
    return result


def _planned(study: Study, base: Run) -> Wanted:
    """Plan, mesh and try the case, and refuse what it cannot give before anything is solved."""
    announce("Study", f"Preparing the case in {base.folder.root}")
    follows = FollowUp(origin=study.origin) if study.origin else None
    record = _see_through(base, RunRecord(request=study.request, follows=follows, dry_run=True), study.mesh)
    if study.kind == "refine" and study.request != _AS_IT_IS and record.state != "failed":
        levels.refuse_unmeasured(study.quantity, record)
    if record.state == "refused":
        raise RefusedError(record.message)
    if record.state == "failed":
        raise FoamAgentError(f"The case could not be prepared. {record.message} See {base.folder.report}.")
    if study.ratio is None:
        refuse_unbound(study.points, base.case, record)
        return [(point, None) for point in study.points]
    factors = levels.factors(study.ratio)
    refuse_unscalable(base.case, factors[-1])
    return [({"refinement": f"{each:.6g}"}, levels.level_change(base.case, each)) for each in factors]


def _solved(wanted: Wanted, folder: StudyFolder, base: Run, jobs: int | None) -> Sequence[PointResult]:
    draws = any(each.what == "picture" for each in of_kind(Output, base.folder.load().requirements))
    settings = base.settings.model_copy(update={"pictures": draws})
    calls = [
        {"name": words_of(point), "point": point, "given": given, "folder": folder, "settings": settings}
        for point, given in wanted
    ]
    announce("Study", f"{len(calls)} runs, in {folder.runs}")
    at_once = jobs or max(1, (os.cpu_count() or 1) // (1 if settings.slurm else ranks_of(base.case)))
    results = {}
    for result in concurrently(study_point, calls, at_once):
        results[words_of(result.values)] = result
        count(len(results), len(calls), f"{words_of(result.values)}: {result.message}")
    return [results[words_of(point)] for point, _ in wanted]


@task(task_run_name="{name}", cache_policy=NO_CACHE, persist_result=False)
def study_point(
    name: str, point: Point, given: Alteration | None, folder: StudyFolder, settings: Settings
) -> PointResult:
    stop_if_interrupted()
    run = Run(folder=folder.run_for(name), settings=settings)
    place = run.folder.root.relative_to(folder.root)
    try:
        new = RunRecord(request=name, follows=FollowUp(origin=folder.base.root, given=given))
        return PointResult.of(point, place, _see_through(run, new))
    except Exception as error:  # noqa: BLE001  # one point's crash is its result, and must not stop the others
        stop_if_interrupted()
        return PointResult(
            values=point, folder=place, state="failed", message=f"{type(error).__name__}: {error}"
        )


def _see_through(run: Run, new: RunRecord, mesh: Path | None = None) -> RunRecord:
    """Start the run, or go on with it, unless it has come to an end that trying again would not change."""
    if not run.folder.record_file.is_file():
        shutil.rmtree(run.folder.root, ignore_errors=True)
        open_run(run.folder.root, new, run.settings, mesh)
    record = run.folder.load()
    record.reopen_unfinished_solve()
    if record.state in ("running", "interrupted") or "review" not in record.finished_stages:
        return study_run.with_options(flow_run_name=run.folder.root.name)(run).record
    return record


@entry_flow
def study_run(run: Run) -> SimulationResult:
    return carry_out(run)
