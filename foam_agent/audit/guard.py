"""Reject a repair that gets a case to run by making it another case."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from foam_agent.audit.checkers import check
from foam_agent.audit.checkers.time_controls import NUMERICAL_SETTINGS
from foam_agent.audit.own_case import altered_physics
from foam_agent.checks.controls import EARLY_STOPS
from foam_agent.checks.named_entries import NUMERICAL_FILES, is_numerical
from foam_agent.checks.punctuation import mended
from foam_agent.checks.subject import Subject
from foam_agent.errors import FoamAgentError
from foam_agent.execution.preparation import prepare
from foam_agent.openfoam.case import CONTROL_DICT, Case, time_folders
from foam_agent.openfoam.changes import Change, NewFile, apply_changes
from foam_agent.openfoam.script import RESTORE_FIELDS, Script
from foam_agent.problem.ledger import LedgerEntry
from foam_agent.problem.requirements import Requirement

PREPARATION_LIMIT = 120.0
"""Seconds. Past it, the repair is judged by the audit that follows the real preparation."""


def rejection(
    case: Case, changes: Sequence[Change], requirements: Sequence[Requirement], *, own_case: bool
) -> str:
    """Why the repair may not be applied, or nothing. It is tried on a copy without results."""
    before = [entry for entry in _binding(case, requirements) if entry.status == "confirmed"]
    rebuilds = any(_is_prepared_from(change.file, case) for change in changes)
    with tempfile.TemporaryDirectory(prefix="foam-agent-") as folder:
        trial = _copy(case, Path(folder) / "case", link_mesh=not rebuilds)
        apply_changes(trial, changes)
        if reason := _shortening(case, trial, before, requirements) or (
            own_case and not _only_punctuate(case, changes) and altered_physics(case, trial)
        ):
            return reason
        if not before:
            return ""
        if rebuilds and prepare(trial, PREPARATION_LIMIT).ending == "timed_out":
            return ""
        if not rebuilds:
            _refresh_fields(trial, changes)
        subject = Subject(trial, requirements)
        after = (check(entry.requirement, subject) for entry in before)
        lost = next((entry for entry in after if entry.status != "confirmed"), None)
    return f'It would undo "{lost.requirement.quote}": {lost.found}.' if lost else ""


def _only_punctuate(case: Case, changes: Sequence[Change]) -> bool:
    """Two entries with no semicolon between them read as one value, which the repair seems to change."""
    return all(
        isinstance(change, NewFile)
        and case.has(change.file)
        and change.text == mended(case.text(change.file))
        for change in changes
    )


def _binding(case: Case, requirements: Sequence[Requirement]) -> list[LedgerEntry]:
    subject = Subject(case, requirements)
    return [check(each, subject) for each in requirements if not _may_give_way(each)]


def _may_give_way(requirement: Requirement) -> bool:
    if requirement.kind == "time_control":
        return requirement.setting in NUMERICAL_SETTINGS
    return requirement.kind == "named_entry" and is_numerical(requirement)


def _is_prepared_from(file: str, case: Case) -> bool:
    """Whether a change to this file only shows once the mesh or the initial fields are built again."""
    if file.startswith("0/"):
        steps = (Script.of(case) or Script()).initialise
        return bool(case.regions) or any(
            step.application not in (RESTORE_FIELDS, "decomposePar") for step in steps
        )
    if file.startswith("constant/"):
        return "Properties" not in file and not file.endswith("/g")
    return not file.endswith((*NUMERICAL_FILES, "controlDict", "decomposeParDict"))


def _copy(case: Case, root: Path, *, link_mesh: bool) -> Case:
    results = {path.name for time, path in time_folders(case.root).items() if time} | {"postProcessing"}
    meshes = []

    def left_out(folder: str, names: list[str]) -> list[str]:
        if Path(folder) == case.root:
            return [name for name in names if name in results or name.startswith(("processor", "log."))]
        if link_mesh and "polyMesh" in names:
            meshes.append(Path(folder, "polyMesh"))
            return ["polyMesh"]
        return []

    shutil.copytree(case.root, root, ignore=left_out, ignore_dangling_symlinks=True)
    for mesh in meshes:
        (root / mesh.relative_to(case.root)).symlink_to(mesh.resolve())
    return Case(root, case.installation)


def _refresh_fields(trial: Case, changes: Sequence[Change]) -> None:
    if (trial.root / "0.orig").is_dir() and any(change.file.startswith("0/") for change in changes):
        shutil.rmtree(trial.root / "0", ignore_errors=True)
        shutil.copytree(trial.root / "0.orig", trial.root / "0")


def _shortening(
    case: Case, trial: Case, confirmed: list[LedgerEntry], requirements: Sequence[Requirement]
) -> str:
    """A run may only be cut to an end time that the user stated and that it does not have yet."""
    try:
        old, new = (
            [each.number(CONTROL_DICT, entry) for entry in ("startTime", "endTime")] for each in (case, trial)
        )
    except FoamAgentError:
        return ""
    stop = trial.get(CONTROL_DICT, "stopAt")
    if stop in EARLY_STOPS and stop != case.get(CONTROL_DICT, "stopAt"):
        return f"It would stop the run early, with stopAt {stop}."
    if old[1] is None or new[1] is None or new[1] - (new[0] or 0) >= old[1] - (old[0] or 0):
        return ""
    met = [entry.requirement for entry in confirmed]
    ends = [each for each in requirements if each.kind == "time_control" and each.setting in ("start", "end")]
    subject = Subject(trial, requirements)
    if any(each not in met and check(each, subject).status == "confirmed" for each in ends):
        return ""
    return f"It would shorten the run, to end at {new[1]:g} in place of {old[1]:g}; that only hides a fault."
