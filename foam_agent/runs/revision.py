"""Changing one's mind about a run, in its own folder. What was solved is first kept as a run of its own."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from foam_agent.errors import RefusedError
from foam_agent.problem.requirements import Requirement
from foam_agent.reading.briefing import Amendment, Briefing
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.record import RunRecord

Goal = Literal["plan", "set_up", "preflight", "solve"]

_KEPT_FIELDS = ("id", "created", "request", "mesh_file", "settings", "link", "started_in")


def restate(
    folder: RunFolder, request: str, requirements: Sequence[Requirement], *, keep_edits: bool
) -> None:
    _start_over(folder, keep_edits, requirements=tuple(requirements))
    with folder.updating() as record:
        record.request = request


def remesh(
    folder: RunFolder, block_mesh_dict: str | None, mesh_file: Path | None, *, keep_edits: bool
) -> None:
    if mesh_file and (mesh_file.is_relative_to(folder.root) or folder.root.is_relative_to(mesh_file)):
        raise RefusedError("The mesh must lie apart from this case's own folder, which is rebuilt")
    if not (block_mesh_dict or mesh_file):
        _refuse_free_shape(_briefing(folder.load()))
    _start_over(folder, keep_edits, block_mesh_dict=block_mesh_dict)
    shutil.rmtree(folder.inputs, ignore_errors=True)
    with folder.updating() as record:
        record.mesh_file = folder.keep_input(mesh_file) if mesh_file else None


def propose(folder: RunFolder, amendment: Amendment) -> None:
    _keep_solved(folder)
    with folder.updating() as record:
        briefing = _briefing(record)
        record.briefing = briefing.model_copy(update={"pending": (*briefing.pending, amendment)})


def withdraw(folder: RunFolder, amendment: Amendment) -> None:
    with folder.updating() as record:
        if record.briefing and record.briefing.pending[-1:] == (amendment,):
            record.briefing = record.briefing.model_copy(update={"pending": record.briefing.pending[:-1]})


def aim(folder: RunFolder, goal: Goal) -> None:
    with folder.updating() as record:
        if goal == "preflight" and record.has_run:
            raise RefusedError("This case has been run as it stands. Edit it first, or ask for its verdict.")
        will_mesh = goal != "plan" and "mesher" not in record.finished_stages
        if will_mesh and record.briefing and not (record.briefing.block_mesh_dict or record.mesh_file):
            _refuse_free_shape(record.briefing)
        if not record.has_run:
            # That was said of a preflight, and must not be read as said of a solve.
            if record.state in ("done", "in_doubt"):
                record.wait_for_assistant()
            record.dry_run = goal == "preflight"
            record.reopen("review")


def discard_answers(folder: RunFolder) -> None:
    discard_quantities(folder)
    for drawn in (folder.pictures, folder.views):
        shutil.rmtree(drawn, ignore_errors=True)
    folder.progress_file.unlink(missing_ok=True)


def discard_quantities(folder: RunFolder) -> None:
    shutil.rmtree(folder.quantities, ignore_errors=True)
    folder.quantities.with_suffix(".csv").unlink(missing_ok=True)


def earlier_runs(folder: RunFolder) -> list[RunFolder]:
    records = folder.earlier.glob("[0-9]*/run.json")
    return [RunFolder(root=path.parent) for path in sorted(records, key=lambda path: int(path.parent.name))]


def _refuse_free_shape(briefing: Briefing) -> None:
    """A model would write a Gmsh script for it, but no program of an assistant's is run."""
    if any(each.kind == "free_shape" for each in briefing.requirements):
        raise RefusedError("A `free_shape` needs a mesh: give `mesh` a blockMeshDict or a file")


def _start_over(folder: RunFolder, keep_edits: bool, **changed: object) -> None:
    record = folder.load()
    if not (briefing := _briefing(record)).tutorial:
        raise RefusedError(
            "This run did not start from a tutorial. Use `edit`, or give a problem to `run_problem`."
        )
    _keep_solved(folder)
    pending = (*briefing.amendments, *briefing.pending) if keep_edits else ()
    briefing = briefing.model_copy(update=changed | {"amendments": (), "pending": pending})
    lasting = {name: getattr(record, name) for name in _KEPT_FIELDS}
    fresh = RunRecord(**lasting, briefing=briefing)
    fresh.wait_for_assistant()
    folder.save(fresh)
    discard_answers(folder)
    for stale in (folder.attempts, folder.jobs):
        shutil.rmtree(stale, ignore_errors=True)
    folder.attempts.mkdir()


def _briefing(record: RunRecord) -> Briefing:
    """An assistant may take over a run that the rules or a model began."""
    return record.briefing or Briefing(
        tutorial=record.plan.tutorial.path if record.plan else "", requirements=tuple(record.requirements)
    )


def _keep_solved(folder: RunFolder) -> None:
    record, earlier = folder.load(), earlier_runs(folder)
    last = earlier[-1].load() if earlier else None
    if not record.has_run or (last and (last.edits, last.execution) == (record.edits, record.execution)):
        return
    # Copied aside, so that a copy which was cut short is never taken for a run.
    draft = folder.earlier / ".draft"
    shutil.rmtree(draft, ignore_errors=True)
    shutil.copytree(
        folder.root,
        draft,
        symlinks=True,
        ignore=lambda inside, _: [folder.earlier.name, ".lock"] if Path(inside) == folder.root else [],
    )
    draft.rename(folder.earlier / str(int(earlier[-1].root.name) + 1 if earlier else 1))
