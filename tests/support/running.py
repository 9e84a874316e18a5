"""Shorthands for tests that run a case."""

from foam_agent.openfoam.case import CONTROL_DICT, time_folders
from foam_agent.openfoam.changes import Edit, apply_changes
from foam_agent.openfoam.script import STAGES, Script

CAVITY = "incompressible/icoFoam/cavity/cavity"


def edit(case, file, **entries):
    apply_changes(
        case, [Edit(file=file, entry=key, value=str(value), reason="") for key, value in entries.items()]
    )


def control(case, **entries):
    edit(case, CONTROL_DICT, **entries)


def times(case):
    return list(time_folders(case.root))


def applications(case):
    script = Script.of(case)
    return [[step.application for step in script.steps(stage)] for stage in STAGES]


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
