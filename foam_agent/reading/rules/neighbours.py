"""Meanings that depend on a number standing next to the word."""

import re
from dataclasses import replace

from foam_agent.problem.units import Quantity
from foam_agent.reading.rules.glossary import Meaning, Subject, cue, subjects
from foam_agent.reading.rules.tokens import Token

_ORDINAL = re.compile(r"([1-9]\d{0,8})(?:st|nd|rd|th)", re.IGNORECASE)
_EVERY = {
    "fifth": 5.0, "tenth": 10.0, "twentieth": 20.0, "fiftieth": 50.0, "hundred": 100.0, "hundredth": 100.0,
    "thousand": 1000.0, "thousandth": 1000.0,
}  # fmt: skip
_BOUNDS = ("<", "≤", "<=", "under", "below")
_LARGEST_EXPONENT = 5


def in_context(tokens: list[Token]) -> list[Token]:
    for index, token in enumerate(tokens):
        meaning = token.meaning
        ahead = (later for later in tokens[index + 1 : index + 5] if later.text not in _BOUNDS)
        following = next((later for later in ahead if not later.is_glue), None)
        if token.text == "+" and index and following and _can_be_listed(tokens[index - 1], following):
            meaning = cue("and")
        if token.text.lower() in ("write", "output") and _ends_with_number(tokens[index + 1 : index + 4]):
            meaning |= Meaning(subjects=(subjects()["time.time"],))
        if meaning.symbols and following and following.quantity:
            meaning = _as_symbol(token, following.quantity)
        if following and following.quantity and following.quantity.unit:
            meaning = replace(meaning, subjects=_by_unit(meaning, following.quantity.unit))
        if following and _starts_from_a_state(meaning, tokens[index + 1], following):
            meaning = cue("initial")
        if meaning.after and index and tokens[index - 1].quantity:
            meaning = replace(meaning, subjects=meaning.after + meaning.subjects, boundary=None)
        if meaning.constant and _is_given_outright(meaning.constant[0], tokens[index + 1 : index + 3]):
            meaning = Meaning(subjects=(meaning.constant[0],))
        if meaning.constant:
            subject, value = meaning.constant
            unit = subject.units[0] if subject.units else ""
            token.quantity = Quantity(token.start, token.end, (value,), (value,), unit=unit)
            meaning = replace(meaning, subjects=(subject,))
        token.quantity = token.quantity or _ordinal(tokens, index) or _unity(tokens, index)
        if index and _is_keyword_of(token, tokens[index - 1]):
            meaning = cue("filler")
        if _is_mere_word(tokens, index):
            token.quantity, meaning = None, cue("filler")
        token.meaning = meaning
    return tokens


def _starts_from_a_state(meaning: Meaning, link: Token, following: Token) -> bool:
    """ "Starting from 50 bar" and "starting from k = 0.1" give no time. A "T" there may be one."""
    is_field = (
        link.has("from") and following.text != "T" and any(s.kind == "field" for s in following.subjects)
    )
    is_value = following.quantity and following.quantity.unit not in ("", "s")
    return bool(is_field or is_value) and any(each.key == "start" for each in meaning.subjects)


def _ordinal(tokens: list[Token], index: int) -> Quantity | None:
    """The number in "every 100th"."""
    token = tokens[index]
    if not (index and tokens[index - 1].has("every")):
        return None
    counts_steps = any(
        each.key == "steps" for later in tokens[index + 1 :][:1] for each in later.meaning.after
    )
    if counts_steps and (count := _EVERY.get(token.text.lower())):
        return Quantity(token.start, token.end, (count,), (count,), spelled=True)
    if not (ordinal := _ORDINAL.fullmatch(token.text)):
        return None
    return Quantity(token.start, token.end, (float(ordinal[1]),), (float(ordinal[1]),), unit="")


def _unity(tokens: list[Token], index: int) -> Quantity | None:
    """The number in "a unit square" and "unit speed"."""
    token = tokens[index]
    noun = next((each for each in tokens[index + 1 : index + 3] if not each.meaning.boundary), None)
    if token.text.lower() != "unit" or not noun or any(each.quantity for each in tokens[:index][-1:]):
        return None
    is_size = noun.has("square", "cube", "vessel") or any(each.kind == "extent" for each in noun.subjects)
    if not is_size and not any(each.kind in ("field", "property") for each in noun.subjects):
        return None
    return Quantity(token.start, token.end, (1.0,), (1.0,), unit="m" if is_size else "", spelled=True)


def _can_be_listed(first: Token, second: Token) -> bool:
    are_names = first.meaning.model or all(any(s.weak for s in each.subjects) for each in (first, second))
    is_pair = (first.is_place and second.is_place) or (are_names and not second.quantity)
    return bool(second.meaning.condition or second.meaning.model or is_pair)


def _ends_with_number(later: list[Token]) -> bool:
    said = [token for token in later if not token.has("colon")]
    return bool(said and said[0].quantity) and all(token.has("comma", "and") for token in said[1:2])


def _is_keyword_of(token: Token, name: Token) -> bool:
    """As the k of "mobility k = 2e-4" is, which alone would be a field."""
    return any(
        each.kind == "entry" and each.name.rpartition("/")[2].lower() == token.text.lower()
        for each in name.subjects
    )


def _is_given_outright(subject: Subject, following: list[Token]) -> bool:
    """As in "ambient pressure 40 bar", where the phrase only names the value."""
    value = next((each for each in following if not each.has("of", "is", "colon")), None)
    return bool(
        value and value.quantity and value.quantity.unit in (subject.units or ()) and subject.key != "U"
    )


def _as_symbol(token: Token, value: Quantity) -> Meaning:
    """In "hot side 45 °C" the side is no length, and the N of "N = 40 x 40" is no exponent."""
    meaning = token.meaning
    if token.text == "N" and value.shape == "product":
        return cue("filler")
    if token.text == "N" and value.value > _LARGEST_EXPONENT and not value.unit:
        return Meaning(subjects=(subjects()["cells.mesh"],))
    fits = any(each.units is None or value.unit in ("", *each.units) for each in meaning.symbols)
    return (
        replace(meaning, subjects=meaning.subjects + meaning.symbols) if fits or not meaning.cues else meaning
    )


def _by_unit(meaning: Meaning, unit: str) -> tuple[Subject, ...]:
    if any(subject.units is None or unit in subject.units for subject in meaning.subjects):
        return meaning.subjects
    return tuple(subject for subject in meaning.by_unit if unit in (subject.units or ())) or meaning.subjects


def _is_mere_word(tokens: list[Token], index: int) -> bool:
    """Whether a number word counts nothing that could be set: "the hot one", "the other three walls"."""
    token = tokens[index]
    if not token.quantity or not token.quantity.spelled or token.quantity.unit or token.subjects:
        return False
    is_one = token.text.lower() == "one" and not _counts(tokens[index + 1 : index + 2])
    is_pair = (
        token.text.lower() == "two" and index > 0 and tokens[index - 1].text.lower() in ("between", "the")
    )
    return is_one or is_pair or (index > 0 and tokens[index - 1].has("other"))


def _counts(following: list[Token]) -> bool:
    return any(
        token.subjects or (token.meaning.after and not token.meaning.model) or token.has("at")
        for token in following
    )
