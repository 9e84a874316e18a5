"""Numbers that a request gives only as what its value replaces: "2 m/s (the default is 1)"."""

import re
from itertools import pairwise

from foam_agent.problem.units import Quantity, find_quantities

_OLD = r"(?:default|usual|original|stock|standard|current|previous|tutorial(?:'s)?)"
_AFTER_THE_NEW = re.compile(
    rf"(?:,? (?P<open>\()?(?:instead of|rather than|in place of|(?:up|down) from)|(?:, | (?P<aside>\())"
    r"(?:not|(?:it )?was|previously|originally"
    rf"|(?:the )?{_OLD}(?: value| default)?(?: is| was| has| uses|:)?))"
    rf"(?: the)?(?: {_OLD})?(?: value)?(?: of)? ",
    re.IGNORECASE,
)
_REPLACING = re.compile(r" (?:instead of|rather than|in place of) ", re.IGNORECASE)
_CITED_YEAR = re.compile(r"(?:(?<=et al\.)|(?<=et al)),? \(?(?:19|20)\d\d\b\)?")
_ARROW = re.compile(r" ?(?:-{1,2}>|=>|→) ?")
# After these an arrow runs from the start of a range to its end.
_OF_A_RANGE = re.compile(r"(?:\b[txyz]|\b(?<!end )time|from|run|ramp\w*|span\w*)\W*$", re.IGNORECASE)
_ENDS = re.compile(r" *(?:$|[,;.)\n]|(?:and|with)\b)")


def without_former_values(text: str) -> str:
    """The text with blanks for those numbers, the words that lead to them, and a citation's year."""
    text = _CITED_YEAR.sub(lambda year: " " * len(year[0]), text)
    for first, second in pairwise(find_quantities(text)):
        if span := _former(text, first, second):
            text = text[: span[0]] + " " * (span[1] - span[0]) + text[span[1] :]
    return text


def _former(text: str, first: Quantity, second: Quantity) -> tuple[int, int] | None:
    if _REPLACING.fullmatch(text, first.end, second.start):
        return first.end, second.end
    if not _ENDS.match(text, second.end) or first.shape != second.shape:
        return None
    if _ARROW.fullmatch(text, first.end, second.start):
        is_change = first.unit in ("", second.unit) and not _OF_A_RANGE.search(text[: first.start][-20:])
        return (first.start, second.start) if is_change else None
    lead = _AFTER_THE_NEW.fullmatch(text, first.end, second.start)
    if not lead or second.unit not in ("", first.unit):
        return None
    is_closed = bool(lead["open"] or lead["aside"]) and text[second.end : second.end + 1] == ")"
    return first.end, second.end + is_closed
