"""Drop the function objects that a tutorial has only for show. Those that act on the flow stay."""

import re
from pathlib import Path

from foam_agent.openfoam.borrowing import dictionaries
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.dictionary import Dictionary, read_text
from foam_agent.openfoam.syntax import Node, without_comments

_ACTING_TYPES = (
    r"(phaseS|s)calarTransport|energyTransport|electricPotential|setTimeStep\w*|timeActivatedFileUpdate"
    r"|externalCoupled|syncObjects|stabilityBlendingFactor|dsmcFields|particles"
)
# Compiled code that writes to the solver's own fields or clock.
_ACTING_CODE = r"const_cast|lookupObjectRef|setDeltaT"
_READS_RESULT = re.compile(r"\bfunctionObject\s+(\w+)\s*;")


def without_demonstrations(case: Case) -> tuple[str, list[str], set[Path]]:
    """The text of `controlDict` without them, their names, and the files that only they include."""
    control, place = case.dictionary(CONTROL_DICT), case.path(CONTROL_DICT)
    if (functions := control.find("functions")) is None:
        return control.text, [], set()
    nodes = [node for node in control.children(functions) if _is_function(node)]
    included = {node.start: _included(_text(node, control), place, case) for node in nodes}
    theirs = {path for paths in included.values() for path in paths}
    others = {path: text for path, text in dictionaries(case.root) if path != place}
    needed = _needed(case, [text for path, text in others.items() if path not in theirs])
    texts = {
        node.start: "\n".join([_text(node, control), *map(_bare_text, included[node.start])])
        for node in nodes
    }
    kept = "\n".join(text for text in texts.values() if needed.search(text))
    dropped = [
        node
        for node in nodes
        if not needed.search(texts[node.start]) and not (kept and _is_built_on(node, texts[node.start], kept))
    ]
    # The Foundation warns at every step of a cached object that another turbulence model does not make.
    text = control.text if kept else control.remove("functions").remove("cacheTemporaryObjects").text
    for node in reversed(dropped) if kept else ():
        text = text[: node.start].rstrip(" \t") + text[node.end :].removeprefix("\n")
    going = {path for node in dropped for path in included[node.start]}
    staying = "\n".join([text, *(other for path, other in others.items() if path not in going)])
    unused = {path for path in going if f'{path.name.removesuffix(".gz")}"' not in staying}
    return text, [_name(node, control) for node in dropped], unused


def _needed(case: Case, inputs: list[str]) -> re.Pattern[str]:
    """What marks a function object that acts on the flow, or whose result a boundary or a source reads."""
    frozen = "frozenFlow" in "".join(inputs) or "Transport" in (case.solver or "")
    types = _ACTING_TYPES + "|setFlow" * frozen
    read = "".join(rf"|^\s*{name}\b" for text in inputs for name in _READS_RESULT.findall(text))
    return re.compile(rf'(\btype|#includeFunc)\s+"?({types})\b|{_ACTING_CODE}{read}', re.MULTILINE)


def _is_built_on(node: Node, text: str, kept: str) -> bool:
    """Whether a function object that stays copies this one, or takes settings from it."""
    is_settings = node.form != "dictionary" and not re.search(r"\btype\s|#includeFunc|#includeEtc", text)
    return is_settings or re.search(rf"\$\W*{re.escape(node.key)}\b", kept) is not None


def _bare_text(path: Path) -> str:
    return without_comments(read_text(path))


def _is_function(node: Node) -> bool:
    return node.form == "dictionary" or "include" in node.key


def _text(node: Node, control: Dictionary) -> str:
    return without_comments(control.text[node.start : node.end])


def _name(node: Node, control: Dictionary) -> str:
    return node.key if node.form == "dictionary" else control.value_of(node).strip('"').rpartition("/")[2]


def _included(text: str, including: Path, case: Case, depth: int = 3) -> list[Path]:
    names = re.findall(r'#(?:s?include|includeIfPresent|includeFunc)\s+"?([^"\s(]+)', text)
    found = [path for name in names if (path := case.find_include("#include", name, including))]
    nested = (_included(read_text(path), path, case, depth - 1) for path in found if depth)
    return found + [path for paths in nested for path in paths]
