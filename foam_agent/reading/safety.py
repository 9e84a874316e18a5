"""What a model's changes may not do: leave the case, write a script, or make OpenFOAM run code."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from foam_agent.errors import FoamAgentError
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change, CopiedFile, Edit, edited
from foam_agent.openfoam.hazards import INPUT_FOLDERS, MAX_SCANNED_BYTES, Hazard, hazards, step_fault
from foam_agent.openfoam.script import Script, Step

_SCRIPT_SUFFIXES = {".sh", ".bash", ".py", ".pl", ".awk", ".m4", ".geo", ".gp", ".gplt", ".so"}


def unsafe_reason(case: Case, changes: Sequence[Change], *, allow_code: bool) -> str:
    """Why a reasoner's changes must not be applied; empty if they may be.

    Only what they bring in counts: code that the case already holds may stay, unchanged.
    """
    texts: dict[str, str | None] = {}
    try:
        for change in changes:
            if isinstance(change, CopiedFile):
                return f"{change.file}: a reasoner may not copy files into the case"
            if change.file == "Allrun":
                reason = _script_fault(case, None if isinstance(change, Edit) else change.text)
            elif not (reason := _place_fault(case, change.file)):
                file = _canonical(change.file)
                text = texts.get(file, case.text(file) if case.has(file) else None)
                texts[file] = edited(text, change) if isinstance(change, Edit) else change.text
                reason = _content_fault(file, texts[file] or "")
            if reason:
                return reason
    except FoamAgentError as error:
        # What cannot be applied cannot be inspected either.
        return str(error)
    if allow_code or not texts or not (found := _new_hazards(case, texts)):
        return ""
    file, what, text = next(iter(found))
    return f"{file} would bring in {what} ({text[:60]}), which needs FOAM_AGENT_ALLOW_CODE=true"


def _canonical(file: str) -> str:
    """One name for each file, so that changes made under two of its names are seen together."""
    return re.sub(r"^0\.orig/", "0/", str(PurePosixPath(file))).removesuffix(".gz")


def _place_fault(case: Case, file: str) -> str:
    path = PurePosixPath(file)
    if (
        not file.isprintable()
        or len(file.encode()) > 200
        or len(path.parts) < 2
        or path.parts[0] not in INPUT_FOLDERS
    ):
        return f"{file[:80]!r} is not a file under system, constant or 0, and Allrun changes only as steps"
    target = case.path(file)
    if not target.resolve().is_relative_to(case.root.resolve()):
        return f"{file} leads out of the case"
    if target.is_dir() or any(parent.is_file() for parent in target.parents):
        return f"{file} cannot be a file"
    is_script = case.has(file) and case.text(file).startswith("#!")
    if is_script or _SCRIPT_SUFFIXES & set(path.suffixes) or path.name.startswith(("Allrun", "Allclean")):
        return f"{file} is a script, which a reasoner may not write"
    return ""


def _content_fault(file: str, text: str) -> str:
    if text.startswith(("#!", "\x7fELF")):
        return f"{file} would be a program, which a reasoner may not write"
    return ""


def _new_hazards(case: Case, texts: dict[str, str | None]) -> Counter[Hazard]:
    files = [
        file for file in case.files() if file in texts or case.path(file).stat().st_size < MAX_SCANNED_BYTES
    ]
    before = {file: case.text(file) for file in files}
    after = {file: text for file, text in (before | texts).items() if text is not None}
    return hazards(case, after) - hazards(case, before)


def _script_fault(case: Case, text: str | None) -> str:
    script = Script.parse(text or "")
    if script is None or script.render() != text:
        return "Allrun may change only as a list of steps, never as shell text"
    held = [step for _, step, _ in (Script.of(case) or Script()).logged_steps()]
    held.append(Step(application="restore0Dir"))
    serial = {step.model_copy(update={"parallel": False}) for step in held}
    steps = (step for _, step, _ in script.logged_steps())
    new = (step for step in steps if step.model_copy(update={"parallel": False}) not in serial)
    return next(filter(None, (step_fault(case, step) for step in new)), "")
