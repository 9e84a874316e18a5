"""Starts a follow-up's folder from an earlier run's, which is only read."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from foam_agent.errors import RefusedError
from foam_agent.execution.preparation import STAMP
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change, CopiedFile, NewFile, apply_changes, assumed
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.history import rebuild_case
from foam_agent.runs.record import RunRecord

_MADE = Path("inputs/made-by-mesher")
_LARGEST_EDITED_FILE = 1 << 20


def earlier_run(origin: Path) -> RunRecord | None:
    """None for a user's own case. Refuses what is neither that nor a run with a finished case."""
    folder = RunFolder(root=origin)
    if not folder.record_file.is_file():
        if not (origin / "system").is_dir():
            raise RefusedError(f"{origin} is neither a run's folder nor an OpenFOAM case")
        return None
    record = folder.load()
    last_stage = "architect" if record.source_case and not record.follows else "input_writer"
    if last_stage not in record.finished_stages or not folder.template.is_dir():
        raise RefusedError(f"The run in {origin} did not get as far as a case, so there is nothing to change")
    return record


def inherit(origin: RunFolder, earlier: RunRecord, folder: RunFolder, case: Case) -> list[Change]:
    """Gives `case` the earlier run's inputs and mesh, without its results. Returns the edits that do so."""
    shutil.rmtree(folder.inputs, ignore_errors=True)
    shutil.rmtree(folder.template, ignore_errors=True)
    shutil.copytree(origin.template, folder.template)
    if origin.inputs.is_dir():
        shutil.copytree(origin.inputs, folder.inputs)
    edits = _set_aside(folder, earlier)
    rebuild_case(folder, case, edits)
    if not earlier.is_cut_short and origin.case.is_dir():
        edits += apply_changes(case, _made_by_hand(Case(origin.case, case.installation), case))
    _take_mesh(origin.case, case)
    return edits


def _set_aside(folder: RunFolder, earlier: RunRecord) -> list[Change]:
    """Meshing again would overwrite the files that the earlier edits copy from."""
    if not (folder.root / _MADE).is_dir():
        return list(earlier.edits)
    aside = _MADE.with_name(f"{_MADE.name}-{len(earlier.edits)}")
    (folder.root / _MADE).rename(folder.root / aside)
    return [
        edit.model_copy(update={"source": aside / edit.source.relative_to(_MADE)})
        if isinstance(edit, CopiedFile) and edit.source.is_relative_to(_MADE)
        else edit
        for edit in earlier.edits
    ]


def _made_by_hand(standing: Case, recorded: Case) -> Iterator[Change]:
    """Below the top of `system` and `constant`, a file that the record lacks is a utility's."""
    known = recorded.files()
    for file in dict.fromkeys([*known, *(file for file in standing.files() if file.count("/") == 1)]):
        if not standing.has(file) or standing.path(file).stat().st_size > _LARGEST_EDITED_FILE:
            continue
        if file not in known or standing.text(file) != recorded.text(file):
            reason = assumed("kept as it stood in the earlier run's case, where it differed from the record")
            yield NewFile(file=file, text=standing.text(file), reason=reason)


def _take_mesh(source: Path, case: Case) -> None:
    """The stamp tells whether the mesh still fits its inputs. If it does not, it is built again."""
    built = source / "constant" / "polyMesh"
    if built.is_dir() and (source / STAMP).is_file() and not (case.root / "constant" / "polyMesh").exists():
        shutil.copytree(built, case.root / "constant" / "polyMesh")
        shutil.copyfile(source / STAMP, case.root / STAMP)
