"""Slips of typing in a dictionary. OpenFOAM reports them far from where they are, or not at all."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from foam_agent.checks.brackets import rebalanced
from foam_agent.checks.findings import Finding
from foam_agent.checks.stored import is_spare_copy
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.dictionary import Dictionary
from foam_agent.openfoam.syntax import DictionaryError, Node, Scanner, without_comments

_MAX_BYTES = 200_000
_INPUT = re.compile(
    r"system/(.+/)?(\w+Dict|fv\w+)|constant/(.+/)?(\w+Properties(\.\w+)?|momentumTransport|g|fv\w+)|0/.+"
)
_DECIMAL_COMMA = re.compile(r"(?<![\w.,])[-+]?\d+(,)\d+(?:[eE][-+]?\d+)?(?![\w.,])")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_NEXT_KEY = re.compile(r'(?:[A-Za-z_"]|\$\w+;|#include)')
_NUMBER = r"\s*[-+]?[\d.][-+\d.eE]*\s*"
_VECTOR_WITH_COMMAS = re.compile(rf"(?<!\w)\({_NUMBER},{_NUMBER},{_NUMBER}\)")
_ASSIGNMENT = re.compile(r"\w+(\s*=|:(?=\s))")
# What word processors, web pages and PDF files make of plain characters.
_LOOKALIKES = {"\u2212": "-", "\u2013": "-", "\u00a0": " ", "\u201c": '"', "\u201d": '"', "\ufeff": ""}
_LOOKALIKE = re.compile(rf'"[^"\n]*"|//[^\n]*|/\*.*?\*/|([{"".join(_LOOKALIKES)}])', re.DOTALL)
_MAX_MENDS = 20


class _Slip(NamedTuple):
    start: int
    end: int
    right: str
    problem: str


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
        text = case.text(file)
        try:
            slips = _lookalikes(text) or _slips_of(case.dictionary(file))
        except DictionaryError as error:
            yield _finding(file, error.line, error.problem)
            continue
        for slip in slips:
            yield _finding(file, text.count("\n", 0, slip.start) + 1, slip.problem)


def mended(text: str) -> str:
    """The text with the slips put right that have one plain remedy."""
    text = _corrected(text, _lookalikes(text))
    balanced = islice(rebalanced(text), _MAX_MENDS)
    return _punctuated(text) or next(filter(None, map(_punctuated, balanced)), text)


def _punctuated(text: str) -> str | None:
    """None if its brackets do not pair up."""
    for _ in range(_MAX_MENDS):
        try:
            return _corrected(text, _slips_of(Dictionary.parse(text)))
        except DictionaryError as error:
            if not error.problem.startswith("expected ';'"):
                break
            position = sum(len(line) + 1 for line in text.split("\n")[: error.line - 1]) + error.column - 1
            text = f"{text[:position]};{text[position:]}"
    return None


def _corrected(text: str, slips: list[_Slip]) -> str:
    for slip in sorted(slips, reverse=True):
        text = text[: slip.start] + slip.right + text[slip.end :]
    return text


def _finding(file: str, line: int, problem: str) -> Finding:
    return Finding(
        code="syntax_error", symptom="syntax", message=f"{file}, line {line}: {problem}.", file=file
    )


def _lookalikes(text: str) -> list[_Slip]:
    return [
        _Slip(*found.span(), _LOOKALIKES[found[1]], f"OpenFOAM cannot read {_character_name(found[1])}")
        for found in (() if text.isascii() else _LOOKALIKE.finditer(text))
        if found[1]
    ]


def _character_name(character: str) -> str:
    name = "byte order mark" if character == "\ufeff" else unicodedata.name(character).lower()
    return f"the {name} (U+{ord(character):04X})"


def _slips_of(dictionary: Dictionary) -> list[_Slip]:
    return list(_slips(dictionary, dictionary.root))


def _slips(dictionary: Dictionary, parent: Node) -> Iterator[_Slip]:
    text = dictionary.text
    for node in dictionary.children(parent):
        if node.form == "dictionary":
            yield from _slips(dictionary, node)
        elif node.form == "value" and node.key:
            spans = list(Scanner(text, dictionary.file).tokens(node.value_start, node.value_end))
            if sign := _ASSIGNMENT.match(text, node.start):
                yield _Slip(*sign.span(1), " ", f"a keyword takes no '{sign[1].strip()}' before its value")
            yield from _missing_semicolons(text, node, spans)
            yield from _commas(text, spans)
            if re.match(r"\(\s*\w+\s*\{", without_comments(text[node.value_start : node.value_end])):
                yield from _slips(dictionary, node)


def _missing_semicolons(text: str, node: Node, spans: list[tuple[int, int]]) -> Iterator[_Slip]:
    # Words that start under their key, one to a line, are one value.
    if "\n" in text[node.start : node.value_start] and text[node.value_start].isalpha():
        return
    for (_, end), (start, _) in pairwise(spans):
        # A value that goes on over several lines is indented further than its key.
        lined_up = "\n" in text[end:start] and _column(text, start) <= _column(text, node.start)
        if lined_up and _NEXT_KEY.match(text, start) and text[end - 1] != "}":
            yield _Slip(end, end, ";", f"expected ';' to end the entry '{node.key}'")


def _commas(text: str, spans: list[tuple[int, int]]) -> Iterator[_Slip]:
    for start, end in spans:
        if text[start] in '"#${' or text[start].isalpha() or re.search("[/#{]", text[start:end]):
            continue
        vectors = list(_VECTOR_WITH_COMMAS.finditer(text, start, end))
        for vector in vectors:
            right = re.sub(r"\s*,\s*", " ", vector[0])
            yield _Slip(*vector.span(), right, f"'{vector[0]}' needs spaces in place of its commas")
        for comma in () if vectors else _DECIMAL_COMMA.finditer(text, start, end):
            yield _comma_in_number(comma)


def _comma_in_number(comma: re.Match[str]) -> _Slip:
    """1,000 is one or a thousand, so it stays for the user to settle."""
    number = comma[0]
    if _THOUSANDS.fullmatch(number):
        readings = f"{number.replace(',', '')} or {number.replace(',', '.')}"
        return _Slip(*comma.span(1), ",", f"'{number}' may be {readings}: write the one that is meant")
    return _Slip(*comma.span(1), ".", f"'{number}' needs a decimal point in place of its comma")


def _column(text: str, position: int) -> int:
    return len(text[text.rfind("\n", 0, position) + 1 : position].expandtabs(4))
