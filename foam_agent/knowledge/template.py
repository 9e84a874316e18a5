"""A tutorial as the self-contained case that a run starts from."""

import contextlib
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from foam_agent.errors import FoamAgentError, RefusedError
from foam_agent.knowledge.template_fitness import obstacle
from foam_agent.knowledge.template_functions import without_demonstrations
from foam_agent.openfoam.adoption import build
from foam_agent.openfoam.blocks import BLOCK_MESH_DICT
from foam_agent.openfoam.borrowing import dictionaries
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.changes import Edit, apply_changes
from foam_agent.openfoam.copying import copy, set_up
from foam_agent.openfoam.dictionary import encode, read_text
from foam_agent.openfoam.inputs import writes_when_converged
from foam_agent.openfoam.installation import Installation
from foam_agent.openfoam.planning import plan_tutorial
from foam_agent.openfoam.recording import Call, is_shell, record_calls
from foam_agent.openfoam.script import Script, Step
from foam_agent.openfoam.translation import BORROWED, PARTS

_ALWAYS_KEPT = {"0.orig", "constant", "system", "Allrun", PARTS}
_SHARED = "common"


def materialise(tutorial_path: str, case: Case) -> list[str]:
    """Write the tutorial into `case`, whose folder is new or empty. Returns notes on what differs from it."""
    with _source(tutorial_path, case.installation) as (source, notes):
        plan = plan_tutorial(source)
        notes += build(plan, case)
    if plan.obstacle and not any(step.is_verbatim for step in plan.solve):
        notes.append(f"The tutorial's own steps are not all there, since {plan.obstacle}.")
    text, dropped, unused = without_demonstrations(case)
    case.path(CONTROL_DICT).write_bytes(encode(text))
    for path in (path for path in unused if path.resolve().is_relative_to(case.root.resolve())):
        path.unlink()
    if dropped:
        notes.append(f"Left out the tutorial's function objects: {', '.join(dropped)}.")
    _own_blocks(case)
    _remove_clutter(case)
    return notes + _run_to_a_result(case)


def unfit_reason(tutorial_path: str, installation: Installation) -> str:
    """Why the tutorial cannot serve as a template here; empty if it can. No mesher or solver is run."""
    try:
        with _source(tutorial_path, installation) as (source, _):
            return obstacle(source)
    except FoamAgentError as error:
        return f"it cannot be read: {error}".replace(f"{installation.tutorials}/", "")


@contextlib.contextmanager
def _source(tutorial_path: str, installation: Installation) -> Iterator[tuple[Case, list[str]]]:
    """The tutorial's folder or, for a set of variants on shared files, one variant put together."""
    folder = (installation.tutorials / tutorial_path).resolve()
    if not (layers := _layers(folder)):
        if not Case(folder, installation).has(CONTROL_DICT):
            raise RefusedError(f"OpenFOAM {installation.version} has no tutorial '{tutorial_path}'.")
        yield Case(folder, installation), []
        return
    with tempfile.TemporaryDirectory(prefix="foam-agent-") as scratch:
        root = Path(scratch).resolve() / "case"
        for layer in layers:
            copy(layer, root)
        _fill_in(layers[0], Case(root, installation))
        yield Case(root, installation), [f"Of the tutorial's variants, this is {layers[-1].name}."]


def _layers(folder: Path) -> list[Path]:
    """Variants lie in a `*.orig` folder, beside the `common` files that each of them completes."""
    home = folder.parent if folder.parent.suffix == ".orig" else None
    home = home or next((path.parent for path in sorted(folder.glob(f"*.orig/{_SHARED}"))), None)
    if home is None or not (home / _SHARED).is_dir():
        return []
    variants = [path for path in sorted(home.iterdir()) if path.is_dir() and path.name != _SHARED]
    script = home.parent / "Allrun"
    words = re.findall(r"^\s*([\w.-]+)\s*$", read_text(script), re.MULTILINE) if script.is_file() else []
    listed = [home / word for word in words if home / word in variants]
    chosen = [folder] if folder in variants else (listed or variants)[:1]
    return [home / _SHARED, *chosen]


def _fill_in(shared: Path, case: Case) -> None:
    """A tutorial's script may make shared files from forms with blanks. It gets the first values it tries."""
    script = shared.parent.parent / "Allrun"
    if not (script.is_file() and any(shared.glob("*/*.template"))):
        return
    for call in record_calls(script, case.installation):
        written, form = call.folder / call.output, call.folder / call.words[-1]
        if call.name == "sed" and written.is_relative_to(shared) and form.is_relative_to(shared):
            file, blank = str(written.relative_to(shared)), str(form.relative_to(shared))
            if not case.has(file):
                set_up(Call((*call.words[:-1], blank), Path(), file), case)
                case.path(blank).unlink()


def _own_blocks(case: Case) -> None:
    """The Foundation's tutorials share their blocks by `blockMesh -dict`. Edits go to `blockMeshDict`."""
    script = Script.of(case) or Script()
    meshers = [step for step in script.mesh if step.application == "blockMesh"]
    match [step.arguments for step in meshers]:
        case [("-dict", shared)] if shared.startswith(f"{BORROWED}/") and case.has(shared):
            case.path(shared).replace(case.root / BLOCK_MESH_DICT)
            steps = tuple(Step(application="blockMesh") if step in meshers else step for step in script.mesh)
            apply_changes(case, [script.model_copy(update={"mesh": steps}).as_change("")])


def _run_to_a_result(case: Case) -> list[str]:
    """A tutorial that only shows a feature may stop at its first write, or end before it."""
    settings = {} if case.get(CONTROL_DICT, "stopAt") in (None, "endTime") else {"stopAt": "endTime"}
    end, step, interval = (case.number(CONTROL_DICT, key) for key in ("endTime", "deltaT", "writeInterval"))
    counts_steps = case.get(CONTROL_DICT, "writeControl") == "timeStep" and step == 1
    if counts_steps and end and interval and 1 <= end < interval and not writes_when_converged(case):
        settings["writeInterval"] = f"{end:.0f}"
    apply_changes(
        case, [Edit(file=CONTROL_DICT, entry=key, value=value, reason="") for key, value in settings.items()]
    )
    return [f"{key} is {value}, so that the run writes its end." for key, value in settings.items()]


def _remove_clutter(case: Case) -> None:
    """Beside its three folders, a case keeps only what a step, a kept script or a dictionary names."""
    steps = (Script.of(case) or Script()).all_steps
    named = "\n".join(word for step in steps for word in (step.application, *step.arguments))
    named += "".join(re.findall(r'"[^"\n]*"', "\n".join(text for _, text in dictionaries(case.root))))
    unclaimed = {path for path in case.root.iterdir() if path.name not in _ALWAYS_KEPT}
    while claimed := {
        path for path in unclaimed if re.search(rf"(?<![\w.]){re.escape(path.name)}(?![\w.-])", named)
    }:
        unclaimed -= claimed
        scripts = (path for path in claimed if path.is_file() and is_shell(path))
        named += "".join(map(read_text, scripts))
    templates = (case.root / "system").glob("*.m4") if case.has("system/blockMeshDict") else ()
    for path in (*unclaimed, *templates, *case.root.glob(f"{PARTS}/*/All*"), *case.root.glob("*/*/README*")):
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
