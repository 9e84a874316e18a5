"""Inches and feet that are written as a quotation mark or as "in", both of which mean other things too."""

import re

from foam_agent.problem.unit_names import Unit, inch

_INCH_MARK = re.compile(r" ?(?:″|′′)|\"|”|''")
_FOOT_MARK = re.compile(r"['’′](?![\w'′]|[ -]?\d+(?:\"|″| ?in))")
_QUOTE = re.compile(r"(?:^|[\s(=:])['‘]")
_INCH_WORD = re.compile(
    r"-?in\b| in\b(?! (?:an?|the|this|that|its|my|our|each|all|both|total|every|order|front|[xyz]|[23]-?D|SI"
    r"|[cm]?m|\w*met(?:re|er)s|inches|feet|(?:[\w-]+ )?units|\w+Dict|constant|system)\b)",
    re.IGNORECASE,
)
_IN_A_MEASURE = re.compile(r" in (?:length|width|height|depth|thickness)\b(?! direction)", re.IGNORECASE)
_IMPERIAL = re.compile(r"\d(?:\"|[ -]?(?:inch|ft\b|feet|foot|gpm|psi|in/s|in (?:dia|long|wide|high|ID)))")
_OF_A_MESH = re.compile(r"\b(?:cells?|mesh|grid|divisions|elements|points)\b[^.;]*$", re.IGNORECASE)
_BEFORE_A_LENGTH = re.compile(
    r"(?:\b(?:an?|dia|diameter|radius|length|width|height|depth|thickness|chord|bore|gap|side|size|span|spacing"
    r"|roughness|[io]d|(?-i:[DLHW]))"
    r"(?: of| is| ?[=:])? ?|[Ø⌀] ?)(?:\d+[ -])?[\d./]+$|[¼-¾⅐-⅞]$|\d/(?:2|4|8|16|32|64)$",
    re.IGNORECASE,
)
_REACH = 80
"""How many characters before a number are looked at."""


def imperial_unit_at(text: str, position: int) -> tuple[Unit, int] | None:
    """The unit that follows a number ending at `position`, and where the unit ends."""
    if mark := _inches_after(text, position):
        return inch(), mark.end()
    if _FOOT_MARK.match(text, position) and _IMPERIAL.search(text) and not _QUOTE.search(text):
        return inch()._replace(factor=12 * inch().factor), position + 1
    return None


def inch_doubt(text: str, start: int, end: int) -> str:
    """The question that the bare number of "20 in length" raises; empty for any other number."""
    words = _IN_A_MEASURE.match(text, end)
    if not words or _OF_A_MESH.search(text, max(start - _REACH, 0), start):
        return ""
    number = text[start:end]
    return f"Is '{number}{words[0]}' in inches? Write {number} inch or {number} m"


def _inches_after(text: str, position: int) -> re.Match[str] | None:
    """The mark of `2"` unless it closes a quotation, or the "in" of "a 2 in pipe"."""
    before = text[max(position - _REACH, 0) : position]
    if mark := _INCH_MARK.match(text, position):
        return None if re.search(r"""(?:(?:^|[\s(\[=:,])(?:"|'')|“)[^"”\n]*$""", before) else mark
    word = _INCH_WORD.match(text, position)
    # "20 in length" is also plain English for a bare number, so the text's other units decide.
    if _IN_A_MEASURE.match(text, position) and _IMPERIAL.search(text) and not _OF_A_MESH.search(before):
        return word
    return word if word and (word[0][0] != " " or _BEFORE_A_LENGTH.search(before)) else None
