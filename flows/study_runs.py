"""The runs of a study, from wherever its folder stands: the planned case, and a follow-up for each point."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from foam_agent.errors import RefusedError
from foam_agent.execution.slurm.allocation import ranks_of
from foam_agent.execution.slurm.scheduler import require_slurm
from foam_agent.flows.concurrency import batch_step, concurrently
from foam_agent.flows.connection import UnsuccessfulError, entry_flow
from foam_agent.flows.opening import open_run
from foam_agent.flows.pipeline import carry_out
from foam_agent.meshing.specification import of_kind
from foam_agent.problem.model import DEFAULT_ACCURACY
from foam_agent.problem.requirements import Output
from foam_agent.reading.changes.alteration import Alteration
from foam_agent.report.study import point_line, write_study_report
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.follow_up import FollowUp
from foam_agent.runs.record import RunRecord
from foam_agent.runs.result import SimulationResult
from foam_agent.settings import Settings
from foam_agent.studies.folder import Study, StudyFolder
from foam_agent.studies.planning import PlannedPoint, planned_points, request_to_plan
from foam_agent.studies.points import Point, words_of
from foam_agent.studies.result import PointResult, StudyResult
from foam_agent.studies.verdict import judge_levels, judge_sweep
from foam_agent.tasks.artifacts import publish_study
from foam_agent.tasks.interruption import stop_if_interrupted
from foam_agent.tasks.progress import announce, count
from foam_agent.tasks.run import Run


def run_study(out: Path, study: Study, settings: Settings) -> StudyResult:
    if settings.slurm:
        require_slurm()
    if study.jobs is not None and study.jobs < 1:
        raise RefusedError("A study needs at least one job at a time")
    study = study.model_copy(update={"settings": settings.recorded()})
    folder = StudyFolder.open(out, study)
    base = Run(folder=folder.base, settings=settings)
    with RunFolder(root=folder.root).claimed():
        planned = _planned(study, folder, base)
        folder.save(study)
        points = _solved(planned, folder, base, study)
        if study.kind == "sweep":
            result = judge_sweep(folder, points)
        else:
            accuracy = settings.accuracy or DEFAULT_ACCURACY
            result = judge_levels(folder, points, study.quantity, base.installation, accuracy)
        folder.write(result)
        write_study_report(result)
    publish_study(result)
    if result.state == "failed":
        raise UnsuccessfulError(result.message, result)
    return result


def _planned(study: Study, folder: StudyFolder, base: Run) -> list[PlannedPoint]:
    announce("Study", f"Preparing the case in {base.folder.root}")
    follows = FollowUp(origin=study.origin, is_level=study.kind == "refine") if study.origin else None
    try:
        new = RunRecord(request=request_to_plan(study), problem=study.problem, follows=follows, dry_run=True)
        _run_to_end(base, new, study.mesh)
        return planned_points(study, base.folder, base.case, base.settings)
    except RefusedError:
        folder.discard_if_unused()
        raise


def _solved(
    planned: Sequence[PlannedPoint], folder: StudyFolder, base: Run, study: Study
) -> list[PointResult]:
    draws = any(each.what == "picture" for each in of_kind(Output, base.folder.load().requirements))
    settings = base.settings.model_copy(update={"pictures": draws})
    shared = {"is_level": study.kind == "refine", "folder": folder, "settings": settings}
    calls = [{"name": words_of(point), "point": point, "given": given, **shared} for point, given in planned]
    announce("Study", f"{len(calls)} runs, in {folder.runs}")
    at_once = study.jobs or max(1, (os.cpu_count() or 1) // (1 if settings.slurm else ranks_of(base.case)))
    results = {}
    for result in concurrently(study_point, calls, at_once):
        results[words_of(result.values)] = result
        count(len(results), len(calls), point_line(result, folder.units([result])))
    return [results[words_of(point)] for point, _ in planned]


@batch_step
def study_point(
    name: str, point: Point, given: Alteration | None, is_level: bool, folder: StudyFolder, settings: Settings
) -> PointResult:
    stop_if_interrupted()
    run = Run(folder=folder.run_for(name), settings=settings)
    place = run.folder.root.relative_to(folder.root)
    try:
        new = RunRecord(
            request=name, follows=FollowUp(origin=folder.base.root, given=given, is_level=is_level)
        )
        return PointResult.of(point, place, _run_to_end(run, new))
    except Exception as error:  # noqa: BLE001  # one point's crash is its result, and must not stop the others
        stop_if_interrupted()
        return PointResult(
            values=point, folder=place, state="failed", message=f"{type(error).__name__}: {error}"
        )


def _run_to_end(run: Run, new: RunRecord, mesh: Path | None = None) -> RunRecord:
    """Start the run, or go on with it, unless it has come to an end that trying again would not change."""
    if not run.folder.record_file.is_file():
        shutil.rmtree(run.folder.root, ignore_errors=True)
        open_run(run.folder.root, new, run.settings, mesh)
    record = run.folder.load()
    record.reopen_unfinished_solve()
    if record.is_cut_short or "review" not in record.finished_stages:
        return study_run.with_options(flow_run_name=run.folder.root.name)(run).record
    return record


@entry_flow
def study_run(run: Run) -> SimulationResult:
    return carry_out(run)
