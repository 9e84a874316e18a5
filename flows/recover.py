"""The flows that start from an earlier run's record."""

import math
import shutil
from pathlib import Path
from typing import Any

from foam_agent.blocks.configuration import resolve_settings
from foam_agent.errors import RefusedError
from foam_agent.execution.slurm.scheduler import is_installed
from foam_agent.flows.connection import entry_flow
from foam_agent.flows.pipeline import carry_out
from foam_agent.flows.reentry import flow_run_id, is_retried, own_folder
from foam_agent.flows.study_runs import run_study
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.installation import InstallationUsed
from foam_agent.runs.levels import load_level, save_level
from foam_agent.runs.record import RunRecord
from foam_agent.runs.result import SimulationResult
from foam_agent.runs.values import Reviewed, keep, level_folder
from foam_agent.settings import JOB_SETTINGS, Settings, settings_from
from foam_agent.studies.folder import StudyFolder
from foam_agent.studies.result import StudyResult
from foam_agent.tasks.run import Run

_PLANNING = ["architect", "mesher", "input_writer"]
_ROOM = 5
"""The time limit of a level that is solved past the budget, over its estimated time."""
_LIMITS = {"max_tokens", "max_cost", "model_price", "model_timeout", "time_limit", "max_cells"}
_DECISIONS = {
    "request", "source_case", "mesh_file", "dry_run", "plan", "requirements", "meshing", "edits", "unwritten",
    "iterations", "pictures", "briefing", "follows", "problem", "builder_reason", "regime", "observed",
    "factor", "accuracy", "units",
}  # fmt: skip


@entry_flow
def resume(run: Path) -> SimulationResult | StudyResult:
    """Go on with a run or a study that was interrupted, repeating no finished model call.

    It keeps its settings, but for a budget, time limit or job's value that is now set in the environment.

    Args:
        run: The folder of the run, sweep or mesh-convergence study.
    """
    if (folder := StudyFolder(root=run)).exists:
        return run_study(run, study := folder.load(), _as_recorded(study.settings))
    return go_on(run)


def go_on(run: Path, *, confirm: bool = False) -> SimulationResult:
    folder = RunFolder(root=run.resolve())
    settings = _as_recorded((record := folder.load()).settings)
    if record.declined:
        with folder.claimed(), folder.updating() as record:
            record.allow_next_level()
        needed = _ROOM * record.declined.seconds if record.declined else 0
        settings = settings.model_copy(update={"time_limit": max(settings.time_limit, needed)})
    return carry_out(Run(folder=folder, settings=settings, confirm=confirm))


def _as_recorded(settings: dict[str, Any]) -> Settings:
    raised = settings_from().model_fields_set & (_LIMITS | JOB_SETTINGS)
    return resolve_settings(**{name: value for name, value in settings.items() if name not in raised})


@entry_flow
def replay(run: Path, out: Path | None = None) -> SimulationResult:
    """Repeat a run from its record, with no model or key, to the same case files.

    Args:
        run: The earlier run's folder. It is only read.
        out: A new or empty folder for the new run. By default, a new one under `runs`.
    """
    source = RunFolder(root=run.resolve())
    original = source.load()
    if "review" not in original.finished_stages:
        raise RefusedError(
            f"The run in {source.root} did not get to its end, so there is nothing to replay yet"
        )
    if is_retried(out := own_folder(out, original.request)):
        return go_on(out)
    record = RunRecord(
        id=flow_run_id(), **{name: getattr(original, name) for name in _DECISIONS}, finished_stages=_PLANNING
    )
    folder = RunFolder.create(out, record, outside=source.root)
    if used := InstallationUsed.of(source):
        used.save(folder)
    for kept in (source.template, source.inputs):
        if kept.is_dir():
            shutil.copytree(kept, folder.root / kept.name)
    if original.problem or original.quantities:
        _lay_out_levels(source, original, folder)
    # With no iterations nothing can be added to the recorded edits.
    same = {name: original.settings.get(name) for name in ("time_limit", "accuracy", *JOB_SETTINGS)}
    slurm = original.settings.get("slurm") if is_installed() else False
    settings = resolve_settings(**same, slurm=slurm, max_iterations=0)
    return carry_out(Run(folder=folder, settings=settings.model_copy(update={"model": None})))


def _lay_out_levels(source: RunFolder, original: RunRecord, folder: RunFolder) -> None:
    """The replay starts at the first level that the bands rest on, and finds each further one in place."""
    if original.problem:
        shutil.copyfile(source.problem_file, folder.problem_file)
    levels = [
        *filter(None, (load_level(source, each.number) for each in original.levels)),
        Reviewed.of(original),
    ]
    levels.sort(key=lambda level: level.recipe.factor is not None)
    factors = [math.log(level.recipe.factor or 1) for level in levels]
    for index, level in enumerate(levels):
        gaps = [abs(factor - factors[index]) for factor in factors[:index]]
        start = level_folder(gaps.index(min(gaps)) + 1) / "case" if gaps and level.recipe.start_from else None
        save_level(
            folder, index + 1, level.model_copy(update={"recipe": level.recipe.replace(start_from=start)})
        )
    with folder.updating() as record:
        keep(record, levels[0].recipe.replace(start_from=None))
        record.is_replay = True
