"""The applier of NamedEntry."""

import re

from foam_agent.build.tutorial.editor import Editor, requested
from foam_agent.openfoam.dialect import TWIN_FILES
from foam_agent.problem.requirements import NamedEntry

_INPUT_FILE = re.compile(r"(system|constant|0)(/\w[\w.:-]*)+")
# Such entries make OpenFOAM compile, load or run something. They have to pass the Writer's safety check.
_ACTIVE = re.compile(r"#|\b(coded\w*|systemCall|libs|\w+Libs|application)\b")


def apply_named_entry(editor: Editor, stated: NamedEntry) -> None:
    if not _INPUT_FILE.fullmatch(stated.file) or _ACTIVE.search(f"{stated.entry} {stated.value}"):
        return
    renamed = (stated.file.replace(*names) for pair in TWIN_FILES for names in (pair, pair[::-1]))
    if file := next(filter(editor.case.has, (stated.file, *renamed)), None):
        editor.set(file, stated.entry, stated.value, requested(stated))
