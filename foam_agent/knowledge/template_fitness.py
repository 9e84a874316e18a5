"""What keeps a tutorial from serving as a template, told by kind from its files and its script."""

import functools
import os
import re
import shutil
import subprocess

from foam_agent.knowledge.template_functions import without_demonstrations
from foam_agent.openfoam.borrowing import dictionaries, outside_references
from foam_agent.openfoam.case import CONTROL_DICT, Case, time_folders
from foam_agent.openfoam.installation import Installation
from foam_agent.openfoam.planning import NO_SOLVER, OTHER_RESULTS, Plan, has_mesh, plan_tutorial
from foam_agent.openfoam.script import BUILT_IN
from foam_agent.openfoam.staging import concerns_mesh
from foam_agent.openfoam.syntax import without_comments

_CODE = re.compile(r"#(codeStream|calc)\b|(type|solver|Solver)\s+\w*[cC]oded\w*\s*;")
_CALLED = re.compile(r"^\s*run(?:Application|Parallel) +([a-zA-Z]\w*)", re.MULTILINE)
_OTHER_PROGRAM = re.compile(r"\b(commsDir|sampleWorld)\s")


def obstacle(source: Case) -> str:
    """The first cause found, as a clause that starts with "it"; empty if there is none."""
    solver = source.solver
    if not solver or not re.search(r"Foam$|^foam\w*Run$", solver):
        return NO_SOLVER
    if source.installation.which(solver) is None:
        return f"it needs {solver}, which is not installed"
    plan = plan_tutorial(source)
    return plan.obstacle or _missing_program(plan) or _needs_more_than_files(plan) or _missing_input(plan)


def _missing_program(plan: Plan) -> str:
    installation = plan.translation.source.installation
    steps = [step.application for step in (*plan.translation.steps, *plan.solve) if not step.is_verbatim]
    names = [call.name for call in plan.translation.set_up] + [name for name in steps if name not in BUILT_IN]
    for step in (step for step in plan.translation.steps if step.is_verbatim):
        names += _CALLED.findall(plan.translation.source.text(step.application))
    missing = next((name for name in names if installation.which(name) is None), None)
    return f"it needs {missing}, which is not installed" if missing else ""


def _needs_more_than_files(plan: Plan) -> str:
    source = plan.translation.source
    control, _, unused = without_demonstrations(source)
    skipped = {*unused, source.path(CONTROL_DICT)}
    files = {path: text for path, text in dictionaries(source.root) if path not in skipped}
    named = f"{plan.translation.steps}{plan.translation.set_up}{control}{''.join(files.values())}"
    # `name.variant` beside `name` is an alternative, which counts only if something asks for it.
    spare = {
        path for path in files if path.suffix and path.with_suffix("") in files and path.name not in named
    }
    texts = [control, *(text for path, text in files.items() if path not in spare)]

    def says(pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(text) and pattern.search(without_comments(text)) for text in texts)

    if says(_CODE) and not _can_compile(source.installation):
        return "it needs a compiler, and OpenFOAM cannot compile code here"
    return "it exchanges data with another program as it runs" if says(_OTHER_PROGRAM) else ""


def _missing_input(plan: Plan) -> str:
    source, steps = plan.translation.source, plan.translation.steps
    places = [word for call in plan.translation.set_up for word in call.words]
    if not (has_mesh(source) or any(map(concerns_mesh, steps)) or any("polyMesh" in word for word in places)):
        return "it has no mesh of its own"
    folders = [path.name for path in source.root.iterdir() if path.is_dir()]
    if not any(re.match(r"-?\d", name) for name in (*folders, *places)):
        return "it has no initial fields"
    start = source.number(CONTROL_DICT, "startTime")
    if (
        start
        and source.get(CONTROL_DICT, "startFrom") == "startTime"
        and start not in time_folders(source.root)
    ):
        return OTHER_RESULTS
    parts = plan.translation.parts
    for _, _, meant in outside_references(source):
        if not meant.exists() and not any(meant.is_relative_to(part) for part in parts):
            return OTHER_RESULTS
    return ""


def _can_compile(installation: Installation) -> bool:
    # OpenFOAM refuses to compile a case's code for root.
    return os.geteuid() != 0 and _has_compiler(tuple(installation.environment().items()))


@functools.cache
def _has_compiler(variables: tuple[tuple[str, str], ...]) -> bool:
    environment = dict(variables)
    if not all(shutil.which(name, path=environment["PATH"]) for name in ("make", "wmake")):
        return False
    asked = subprocess.run(
        ["wmake", "-show-cxx"], env=environment, capture_output=True, text=True, check=False
    )
    return shutil.which(next(iter(asked.stdout.split()), "g++"), path=environment["PATH"]) is not None
