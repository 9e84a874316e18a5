"""Function objects of the template that read fields which the new model no longer has."""

import re

from foam_agent.build.tutorial.adaptation.adapted_case import AdaptedCase
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.changes import NewFile
from foam_agent.openfoam.dictionary import read_text
from foam_agent.openfoam.physics import turbulence
from foam_agent.openfoam.syntax import without_comments


def turbulence_fields(case: Case) -> set[str]:
    closure = turbulence(case).closure
    return set(closure.fields) if closure else set()


def drop_functions_of(adapted: AdaptedCase, gone: set[str]) -> None:
    case = adapted.case
    if not gone or (functions := (control := case.dictionary(CONTROL_DICT)).find("functions")) is None:
        return
    text = control.text
    for node in reversed(control.children(functions)):
        body = control.text[node.start : node.end]
        name = control.value_of(node).strip('"')
        if node.key == "#include" and (path := case.find_include(node.key, name, case.path(CONTROL_DICT))):
            body = read_text(path)
        if gone & set(re.findall(r"\w+", without_comments(body))):
            text = text[: node.start] + text[node.end :]
    reason = f"Function objects can no longer read {', '.join(sorted(gone))}"
    adapted.editor.apply(NewFile(file=CONTROL_DICT, text=text, reason=reason))
