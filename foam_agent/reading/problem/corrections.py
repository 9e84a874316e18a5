"""Values that a sentence takes back or casts doubt on: `50 mm, sorry, 40 mm`, or `it used to be 50 mm`."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile

from foam_agent.problem.units import Quantity
from foam_agent.reading.problem.tokens import Token, span_of

CUES = ("former", "listed", "rated", "quoted")

_MARKS = ("correction", "apology")
_OF_A_VALUE = ("thing", "quantity", "adjective", "solid")


def with_slips_mended(tokens: list[Token]) -> list[Token]:
    """A lone number after a mark replaces the one just before, if no other has its unit."""
    for index, token in enumerate(tokens):
        if token.kind in _MARKS and (mended := _mended(tokens[:index], tokens[index:])):
            return with_slips_mended(mended)
    return [token for token in tokens if token.kind != "apology"]


def _mended(before: list[Token], after: list[Token]) -> list[Token] | None:
    new, *rest = [*dropwhile(lambda one: one.kind in _MARKS or one.meaning in (",", ":"), after)] or after
    if not new.number or (rest and rest[0].kind not in ("pause", "stop")):
        return None
    alike = [one for one in before if one.number and _has_same_unit(one.number, new.number)]
    if len(alike) != 1 or alike[0].meaning != new.meaning:
        return None
    place = before.index(alike[0])
    between = before[place + 1 :]
    opening = between.pop() if between and between[-1].kind == "pause" else None
    if not opening or not all(one.kind in _OF_A_VALUE for one in between):
        return None
    is_bracketed = opening.meaning == "(" and rest and rest[0].meaning == ")"
    corrected = replace(alike[0], number=new.number, end=new.end)
    return [*before[:place], corrected, *between, *(rest[1:] if is_bracketed else rest)]


def _has_same_unit(one: Quantity, other: Quantity) -> bool:
    """As written, so that a length in metres is not corrected by a bore in millimetres."""
    if (one.unit, one.shape, one.datum) != (other.unit, other.shape, other.datum):
        return False
    if one.unit == "K":
        return math.isclose(one.value - one.written[0], other.value - other.written[0])
    return math.isclose(one.value * other.written[0], other.value * one.written[0])


def remarks_on(runs: list[list[Token]]) -> Iterator[Token]:
    """For `revised` to act on. `runs` are the clauses of a sentence, and the pauses between them."""
    clauses = [run for run in runs if run[0].kind not in ("pause", "stop")]
    for index, clause in enumerate(clauses):
        kinds = [one.kind for one in clause]
        if "dismissal" in kinds:
            meant = clause[: kinds.index("dismissal")] or (clauses[index - 1] if index else clause)
            yield Token("remark", "dismissed", *span_of(meant))
        elif cue := next((kind for kind in kinds if kind in CUES), ""):
            yield Token("remark", cue, *span_of(clause))
