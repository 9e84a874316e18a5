"""What the edits of a run amount to: the case that they give, and their diff."""

import difflib
import shutil
from collections.abc import Iterable, Mapping

from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change, CopiedFile, apply_changes
from foam_agent.runs.folder import RunFolder


def rebuild_case(folder: RunFolder, case: Case, edits: Iterable[Change]) -> None:
    """Make the case afresh from its template and edits, dropping whatever an interrupted stage left."""
    shutil.rmtree(folder.case, ignore_errors=True)
    shutil.copytree(folder.template, folder.case)
    for edit in edits:
        apply_changes(case, [edit])


def texts(case: Case, changes: Iterable[Change]) -> dict[str, str]:
    """The files that the changes touch, as they stand in this case."""
    files = sorted({change.file for change in changes if not isinstance(change, CopiedFile)})
    return {file: case.text(file) if case.has(file) else "" for file in files}


def diff(before: Mapping[str, str], after: Mapping[str, str]) -> str:
    lines: list[str] = []
    for file in before:
        lines += difflib.unified_diff(
            before[file].splitlines(), after[file].splitlines(), file, file, lineterm=""
        )
    return "".join(f"{line}\n" for line in lines)
