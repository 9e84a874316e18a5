"""Slips of typing in a dictionary. OpenFOAM reports them far from where they are, or not at all."""

import re
from collections.abc import Iterator
from itertools import pairwise

from foam_agent.checks.findings import Finding
from foam_agent.checks.stored import is_spare_copy
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.dictionary import Dictionary
from foam_agent.openfoam.syntax import DictionaryError, Node, Scanner

_MAX_BYTES = 200_000
_INPUT = re.compile(r"system/(.+/)?(\w+Dict|fv\w+)|constant/(.+/)?(\w+Properties(\.\w+)?|g|fv\w+)|0/.+")
_DECIMAL_COMMA = re.compile(r"(?<![\w.,])[-+]?\d+(,)\d+(?:[eE][-+]?\d+)?(?![\w.,])")
_NEXT_KEY = re.compile(r'(?:[A-Za-z_"]|\$\w+;|#include)')


def dictionary_files(case: Case) -> list[str]:
    """The inputs that are small enough to have been typed."""
    return [
        file
        for file in case.files()
        if _INPUT.fullmatch(file)
        and not is_spare_copy(file.rpartition("/")[2])
        and case.path(file).stat().st_size < _MAX_BYTES
        and not re.search(r"format\s+binary", case.text(file)[:2000])
    ]


def punctuation_faults(case: Case, files: list[str]) -> Iterator[Finding]:
    for file in files:
        try:
            dictionary = case.dictionary(file)
        except DictionaryError as error:
            yield _finding(file, error.line, error.problem)
            continue
        for position, _, problem in _slips(dictionary, dictionary.root):
            yield _finding(file, dictionary.text.count("\n", 0, position) + 1, problem)


def mended(text: str) -> str:
    """The text with its missing semicolons added and its decimal commas made points."""
    for _ in range(20):
        try:
            dictionary = Dictionary.parse(text)
        except DictionaryError as error:
            if not error.problem.startswith("expected ';'"):
                return text
            position = sum(len(line) + 1 for line in text.split("\n")[: error.line - 1]) + error.column - 1
            text = f"{text[:position]};{text[position:]}"
            continue
        for position, mark, _problem in sorted(_slips(dictionary, dictionary.root), reverse=True):
            text = text[:position] + mark + text[position + (mark == ".") :]
        break
    return text


def _finding(file: str, line: int, problem: str) -> Finding:
    return Finding(
        code="syntax_error", symptom="syntax", message=f"{file}, line {line}: {problem}.", file=file
    )


def _slips(dictionary: Dictionary, parent: Node) -> Iterator[tuple[int, str, str]]:
    """Each slip's position, the character that belongs there, and what is wrong."""
    text = dictionary.text
    for node in parent.children:
        if node.form == "dictionary":
            yield from _slips(dictionary, node)
        elif node.form == "value" and node.key:
            spans = list(Scanner(text, dictionary.file).tokens(node.value_start, node.value_end))
            for (_, end), (start, _) in pairwise(spans):
                # A value that goes on over several lines is indented further than its key.
                lined_up = "\n" in text[end:start] and _column(text, start) <= _column(text, node.start)
                if lined_up and _NEXT_KEY.match(text, start) and text[end - 1] != "}":
                    yield end, ";", f"expected ';' to end the entry '{node.key}'"
            for start, end in spans:
                if text[start] not in '"#$' and not text[start].isalpha() and "/" not in text[start:end]:
                    for comma in _DECIMAL_COMMA.finditer(text, start, end):
                        yield comma.start(1), ".", f"'{comma[0]}' needs a decimal point in place of its comma"


def _column(text: str, position: int) -> int:
    return len(text[text.rfind("\n", 0, position) + 1 : position].expandtabs(4))
