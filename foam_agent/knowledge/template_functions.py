"""Drop the function objects that a tutorial has only for show. Those that act on the flow stay."""

import re
from pathlib import Path

from foam_agent.openfoam.borrowing import dictionaries
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.dictionary import Dictionary, read_text
from foam_agent.openfoam.syntax import Node, without_comments

_ACTING_TYPES = (
    r"(phaseS|s)calarTransport|energyTransport|electricPotential|setFlow|setTimeStep\w*|limitFields"
    r"|timeActivatedFileUpdate|externalCoupled|syncObjects|stabilityBlendingFactor|dsmcFields|particles"
)
# The second half is compiled code that writes to the solver's own fields or clock.
_ACTS = re.compile(rf"(\btype|#includeFunc)\s+\"?({_ACTING_TYPES})\b|const_cast|lookupObjectRef|setDeltaT")
_READS_RESULT = re.compile(r"\bfunctionObject\s+(\w+)\s*;")


def without_demonstrations(case: Case) -> tuple[str, list[str], set[Path]]:
    """The text of `controlDict` without them, their names, and the files that only they include."""
    control = case.dictionary(CONTROL_DICT)
    if (functions := control.find("functions")) is None:
        return control.text, [], set()
    others = [(path, text) for path, text in dictionaries(case.root) if path != case.path(CONTROL_DICT)]
    read = {name for _, text in others for name in _READS_RESULT.findall(text)}
    nodes = control.children(functions)
    dropped = [node for node in nodes if _is_for_show(node, control, case, read)]
    if any(node.key.startswith(("#if", "#else")) for node in nodes if node not in dropped) or any(
        re.search(rf"\$\W*{re.escape(node.key)}\b", control.text[kept.start : kept.end])
        for node in dropped
        for kept in nodes
        if kept not in dropped
    ):
        # What stays builds on what would go.
        dropped = dropped if all(node in dropped or not _is_function(node) for node in nodes) else []
    text = control.text
    if all(node in dropped or not _is_function(node) for node in nodes):
        text = control.remove("functions").text
    else:
        for node in reversed(dropped):
            text = text[: node.start].rstrip(" \t") + text[node.end :].removeprefix("\n")
    included = {
        path for node in dropped for path in _included(_text(node, control), case.path(CONTROL_DICT), case)
    }
    unused = {path for path in included if not _is_named(path, text, others, included)}
    return text, [_name(node, control) for node in dropped], unused


def _is_function(node: Node) -> bool:
    return node.form == "dictionary" or "include" in node.key


def _text(node: Node, control: Dictionary) -> str:
    return without_comments(control.text[node.start : node.end])


def _name(node: Node, control: Dictionary) -> str:
    return node.key if node.form == "dictionary" else control.value_of(node).strip('"').rpartition("/")[2]


def _is_for_show(node: Node, control: Dictionary, case: Case, read: set[str]) -> bool:
    own = _text(node, control)
    files = _included(own, case.path(CONTROL_DICT), case)
    whole = "\n".join([own, *(without_comments(read_text(path)) for path in files)])
    needed = _ACTS.search(whole) or any(re.search(rf"^\s*{name}\b", whole, re.MULTILINE) for name in read)
    return _is_function(node) and not needed and not (node.key == "#includeEtc" and _ACTS.search(own))


def _included(text: str, including: Path, case: Case, depth: int = 3) -> list[Path]:
    names = re.findall(r'#(?:s?include|includeIfPresent|includeFunc)\s+"?([^"\s(]+)', text)
    found = [path for name in names if (path := case.find_include("#include", name, including))]
    nested = (_included(read_text(path), path, case, depth - 1) for path in found if depth)
    return found + [path for paths in nested for path in paths]


def _is_named(path: Path, control: str, others: list[tuple[Path, str]], going: set[Path]) -> bool:
    texts = [control, *(text for other, text in others if other not in going)]
    return any(f'{path.name.removesuffix(".gz")}"' in text for text in texts)
