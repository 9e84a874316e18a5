"""Copy a case, and give the copy our Allrun and its fields in `0.orig`. The original is only read."""

import re
import shutil
import zlib
from importlib.resources import files
from pathlib import Path

from foam_agent.errors import RefusedError
from foam_agent.files import write_atomically
from foam_agent.openfoam.borrowing import outside_references, refuse_private_files
from foam_agent.openfoam.case import CONTROL_DICT, Case, existing, time_folders
from foam_agent.openfoam.changes import apply_changes
from foam_agent.openfoam.conversion import convert
from foam_agent.openfoam.conversion.preparation import is_alike
from foam_agent.openfoam.copying import copy, copy_inputs, set_up
from foam_agent.openfoam.dialect import foreign_dialect
from foam_agent.openfoam.dictionary import encode, read_text
from foam_agent.openfoam.planning import ORIGINAL, Plan, has_mesh, plan_own_case
from foam_agent.openfoam.recording import is_shell, script_text
from foam_agent.openfoam.script import RESTORE_FIELDS, RESTORE_MESH, Script, Step, edited_fields
from foam_agent.openfoam.staging import concerns_mesh, makes_mesh, split_preparation
from foam_agent.openfoam.syntax import DictionaryError
from foam_agent.openfoam.translation import BORROWED, PARTS

FUNCTIONS = "Allrun.functions"

_SOURCES_FUNCTIONS = re.compile(r"^[ \t]*(?:\.|source)\s.*RunFunctions.*$", re.MULTILINE)


def adopt(source: Path, case: Case) -> list[str]:
    """Make `case` a copy of a user's case that its installation can run. Returns notes on what differs."""
    notes = copy_case(source, case)
    dialect = foreign_dialect(Case(source, case.installation))
    return [*notes, convert(case, dialect)] if dialect else notes


def copy_case(source: Path, case: Case) -> list[str]:
    """`adopt`, but a case of another fork stays in its own dialect."""
    original = Case(source.resolve(), case.installation)
    if not original.has(CONTROL_DICT):
        raise RefusedError(f"{source} is not an OpenFOAM case: it has no {CONTROL_DICT}.")
    plan = plan_own_case(original)
    if plan.obstacle and not any(step.is_verbatim for step in plan.solve):
        raise RefusedError(f"{source} cannot be run as a copy, since {plan.obstacle}.")
    if foreign_dialect(original):
        _keep_finished_mesh(plan)
    steps = [*plan.translation.steps, *plan.solve]
    if (source / "processor0").is_dir() and not has_mesh(original) and not any(map(concerns_mesh, steps)):
        raise RefusedError(f"{source} has its mesh only in processor folders. Run reconstructParMesh first.")
    copied = [Path(call.words[1]) for call in plan.translation.set_up if call.name == "cp"]
    borrowed = [*filter(Path.is_absolute, copied), *(meant for *_, meant in outside_references(original))]
    refuse_private_files(original, borrowed)
    notes = build(plan, case)
    for name in edited_fields(original):
        copy(original.root / "0" / name, case.root / "0.orig" / name)
        notes.append(f"0/{name} was edited by hand, and takes the place of the one in 0.orig.")
    if later := [path.name for time, path in time_folders(source).items() if time > float(_start(original))]:
        notes.append(f"Its results up to time {later[-1]} were not copied: the copy runs from the start.")
    return notes


def build(plan: Plan, case: Case) -> list[str]:
    """Write the case that the plan describes, into a folder that is new or empty."""
    source = plan.translation.source
    if case.root.resolve().is_relative_to(source.root):
        raise RefusedError(f"{case.root} lies inside {source.root}, which must stay as it is.")
    if case.root.exists() and any(case.root.iterdir()):
        raise RefusedError(f"{case.root} is not empty.")
    try:
        copy_inputs(source.root, case.root)
        for part in plan.translation.parts:
            copy_inputs(part, case.root / PARTS / part.name)
        _gather_fields(plan, case)
        _bring_in_references(plan, case)
    except (OSError, EOFError, zlib.error) as error:
        raise RefusedError(f"{source.root} cannot be copied: {error}") from error
    for call in plan.translation.set_up:
        set_up(call, case)
    _use_originals(case)
    script = Script.of(source) or _script(plan, case)
    _mend_scripts(source, case)
    apply_changes(case, [script.as_change("Run the case in stages")])
    return list(plan.notes)


def _keep_finished_mesh(plan: Plan) -> None:
    """The forks share the mesh's format, and few of the meshers' dictionaries."""
    source, steps = plan.translation.source, plan.translation.steps
    meshing = [step for step in steps if concerns_mesh(step)]
    is_finished = has_mesh(source) and all(
        (source.root / f"log.{step.application}").is_file() for step in meshing
    )
    if is_finished and not all(is_alike(step.application) and not step.arguments for step in meshing):
        steps[:] = [step for step in steps if step not in meshing]
        plan.notes.append("Its mesh is kept as it is.")


def _start(source: Case) -> str:
    """The name of the time folder that holds the initial fields."""
    times = time_folders(source.root)
    try:
        start = source.number(CONTROL_DICT, "startTime")
        by_name = source.get(CONTROL_DICT, "startFrom") == "startTime"
    except DictionaryError:
        return "0"
    if start and start in times and (by_name or 0 not in times):
        return times[start].name
    return "0"


def _gather_fields(plan: Plan, case: Case) -> None:
    """`0.orig` where the script restores it or `0` is incomplete. Otherwise `0`, as the solver would read."""
    source, originals = plan.translation.source, case.root / "0.orig"
    given = source.root / _start(source)
    if not given.is_dir() or (plan.restores_fields and originals.is_dir() and given.name == "0"):
        return
    if originals.is_dir():
        if given.name == "0" and not all(
            existing(given / path.name) for path in originals.glob("[!.]*") if path.is_file()
        ):
            return
        shutil.rmtree(originals)
    copy(given, originals)


def _bring_in_references(plan: Plan, case: Case) -> None:
    source = plan.translation.source
    for path, written, meant in outside_references(source):
        part = next((part for part in plan.translation.parts if meant.is_relative_to(part)), None)
        place = Path(PARTS, part.name, meant.relative_to(part)) if part else Path(BORROWED, meant.name)
        file = str(path.relative_to(source.root)).removesuffix(".gz")
        if not case.has(file) or not (part or existing(meant)):
            continue
        if not part:
            copy(meant, case.root / place)
        case.path(file).write_bytes(encode(case.text(file).replace(f'"{written}"', f'"<case>/{place}"')))


def _use_originals(case: Case) -> None:
    """`U.orig` is the field before a utility filled it in. It takes the place of a `U` that is missing."""
    for folder in ("0.orig", "system", "constant"):
        for path in sorted((case.root / folder).rglob("*.orig")):
            if path.is_file() and not existing(path.with_suffix("")):
                path.rename(path.with_suffix(""))
            elif path.is_file() and folder == "0.orig":
                path.unlink()
    old_place = case.root / "constant/polyMesh/blockMeshDict"
    if old_place.is_file() and not case.has("system/blockMeshDict"):
        old_place.rename(case.root / "system/blockMeshDict")


def _script(plan: Plan, case: Case) -> Script:
    steps = _with_fields(_with_mesh(plan, case), plan, case)
    mesh, initialise = split_preparation(steps, case)
    return Script(mesh=mesh, initialise=initialise, solve=tuple(plan.solve), post=tuple(plan.post))


def _with_mesh(plan: Plan, case: Case) -> list[Step]:
    """Steps that alter a given mesh must start from the same mesh every time."""
    steps, source = plan.translation.steps, plan.translation.source
    mesh, kept = case.root / "constant/polyMesh", case.root / "constant/polyMesh.orig"
    altering = [step for step in steps if concerns_mesh(step) and not step.is_verbatim]
    if any(map(makes_mesh, steps)):
        for built in (mesh, *(case.root / "constant" / region / "polyMesh" for region in case.regions)):
            if existing(built / "points"):
                shutil.rmtree(built)
        return steps
    if not existing(mesh / "points"):
        return steps
    shutil.rmtree(kept, ignore_errors=True)
    if not altering or all((source.root / f"log.{step.application}").is_file() for step in altering):
        # The logs show that the mesh has been through these steps already.
        return [step for step in steps if step not in altering]
    mesh.rename(kept)
    return [Step(application=RESTORE_MESH), *steps]


def _with_fields(steps: list[Step], plan: Plan, case: Case) -> list[Step]:
    start = _start(plan.translation.source)
    restore = Step(application=RESTORE_FIELDS, arguments=() if start == "0" else (start,))
    steps = [restore if step.application == RESTORE_FIELDS else step for step in steps]
    if not (case.root / "0.orig").is_dir():
        return [step for step in steps if step != restore]
    restored_within = plan.restores_fields and any(step.is_verbatim for step in steps)
    return steps if restore in steps or restored_within else [restore, *steps]


def _mend_scripts(source: Case, case: Case) -> None:
    """The case's own scripts keep their commands, but get Unix line ends and functions that always exist."""
    if Script.of(source) is not None:
        return
    if (case.root / "Allrun").is_file():
        (case.root / "Allrun").replace(case.root / ORIGINAL)
    for path in [path for path in sorted(case.root.iterdir()) if path.is_file() and is_shell(path)]:
        text = script_text(path).replace(str(source.root), ".")
        text = text if text.startswith("#!") else f"#!/bin/sh\n{text}"
        if re.search(r"run(Application|Parallel)|getApplication|restore0Dir", text):
            text, found = _SOURCES_FUNCTIONS.subn(f". ./{FUNCTIONS}", text)
            text = text if found else text.replace("\n", f"\n. ./{FUNCTIONS}\n", 1)
            write_atomically(case.root / FUNCTIONS, (files(__package__) / "run_functions.sh").read_bytes())
        if text != read_text(path):
            path.write_bytes(encode(text))
        path.chmod(0o755)
