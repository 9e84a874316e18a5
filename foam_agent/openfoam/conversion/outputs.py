"""Function objects and the steps after the solve. They only report, so those that differ are left out."""

import re

from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.changes import Change, Edit, NewFile
from foam_agent.openfoam.conversion.solver import REASON
from foam_agent.openfoam.dialect import FUNCTIONS_FILE, function_entries, functions_file, named_patch
from foam_agent.openfoam.expansion import Tree, as_text
from foam_agent.openfoam.script import Script
from foam_agent.openfoam.syntax import without_comments

_ALIKE = ("forces", "forceCoeffs", "probes", "yPlus", "wallShearStress")
_ALIKE_OPERATIONS = ("sum", "average", "areaAverage", "areaIntegrate", "min", "max")


def function_types(case: Case) -> dict[str, str]:
    """Each function object's type. One that is included from the installation goes by its template's name."""
    text = without_comments(case.text(functions_file(case)))
    included = re.findall(r"#includeFunc\s+(\w+)", text)
    return {name: case.get(f"system/{name}", "type") or name for name in included} | {
        name: str(entries.get("type")) for name, entries in function_entries(case).items()
    }


def convert_outputs(case: Case) -> tuple[list[Change], list[str]]:
    """The changes, and the names of what they leave out."""
    converted = {name: _converted(entries) for name, entries in function_entries(case).items()}
    kept: Tree = {name: entries for name, entries in converted.items() if entries}
    script = Script.of(case) or Script()
    changes: list[Change] = [
        NewFile(file=FUNCTIONS_FILE, text=None, reason=REASON),
        Edit(file=CONTROL_DICT, entry="functions", value=as_text(kept) if kept else None, reason=REASON),
        script.model_copy(update={"post": ()}).as_change(REASON),
    ]
    functions = [name for name in function_types(case) if name not in kept]
    return changes, list(dict.fromkeys([*functions, *(step.application for step in script.post)]))


def _converted(entries: Tree) -> Tree | None:
    if entries.get("type") in _ALIKE:
        return entries
    key = named_patch(entries)
    is_plain = entries.get("operation") in _ALIKE_OPERATIONS and not any("weight" in name for name in entries)
    if entries.get("type") != "surfaceFieldValue" or not key or not is_plain:
        return None
    others = {name: value for name, value in entries.items() if name not in ("select", "patch")}
    return others | {"regionType": "patch", "name": entries[key]}
