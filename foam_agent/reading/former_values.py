"""Numbers that a request gives only for comparison: "2 m/s (the default is 1)", "rated for 60 kV"."""

import math
import re
from functools import cache
from itertools import pairwise

from foam_agent.problem.units import Quantity, find_quantities
from foam_agent.reading.rules.vocabulary import Meaning, data, glossary, is_small_talk, key_of

Span = tuple[int, int]

_MOST_NUMBERS = 50
_WORD = re.compile(r"[^\W\d][\w']*")


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(data("comparisons")["patterns"][name].replace("\n", ""), re.IGNORECASE)


def without_former_values(text: str) -> str:
    """The text with blanks for those numbers, the words that lead to them, and a citation's year."""
    text = blanked(text, *(year.span() for year in _pattern("cited_year").finditer(text)))
    text = blanked(text, *(label.span(1) for label in _pattern("label").finditer(text)))
    items = list(_pattern("item").finditer(text))
    marks = "".join(each[1] for each in items)
    if items[1:] and ("123456789".startswith(marks) or "abcdef".startswith(marks)):
        text = blanked(text, *(each.span() for each in items))
    for denial in _pattern("not_the_other").finditer(text):
        word, said = denial[1].lower(), text[: denial.start()][-60:].lower()
        if any(word in pair and pair[pair[0] == word] in said for pair in data("comparisons")["opposites"]):
            text = blanked(text, denial.span())
    for number in (each for each in find_quantities(text) if each.shape == "range"):
        # "Lid 1 -> 3 m/s" is written as a range, and means a change.
        arrow = _pattern("arrow").search(text, number.start, number.end)
        if arrow and not _pattern("of_a_range").search(text[: number.start][-20:]):
            text = blanked(text, (number.start, arrow.end()))
    for first, second in pairwise(find_quantities(text)):
        text = _with_unit_carried(text, first, second)
    for first, second in pairwise(find_quantities(text)):
        text = blanked(text, _former(text, first, second))
    numbers = [each for each in find_quantities(text) if each.unit or not each.spelled][:_MOST_NUMBERS]
    for number in [] if _pattern("reused").search(text) else numbers:
        # Only a number that has a counterpart can have been given for comparison.
        others = [each for each in numbers if each is not number and text[each.start] != " "]
        if alike := [each for each in others if each.unit == number.unit]:
            text = blanked(text, *_in_passing(text, number, alike))
    return text


def stated_atmosphere(text: str) -> tuple[float | None, str]:
    """The pressure of a clause that only says what gauge pressures count from, and the text without it."""
    numbers = [each for each in find_quantities(text) if each.unit == "Pa"][:_MOST_NUMBERS]
    has_gauge = any(each.datum == "gauge" for each in numbers) or _pattern("gauge").search(text)
    for number in (each for each in numbers if has_gauge and each.datum != "gauge"):
        start, end = _clause_of(text, number)
        if _pattern("atmosphere").fullmatch(text, start, number.start) and not text[number.end : end].strip():
            return number.value, blanked(text, (start, end))
    return None, text


def blanked(text: str, *spans: Span | None) -> str:
    for start, end in filter(None, spans):
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _clause_of(text: str, number: Quantity) -> Span:
    ends = _pattern("clause_end")
    start = max((each.end() for each in ends.finditer(text[: number.start]) if each[0]), default=0)
    return start, next(ends.finditer(text, number.end)).start()


def _with_unit_carried(text: str, first: Quantity, second: Quantity) -> str:
    """In "90 mm/s. No, make that 70" the new number takes the place of the old, before its unit."""
    is_correction = _pattern("correcting").fullmatch(text, first.end, second.start)
    digits = re.match(r"[-+]?\d[\d.,]*(?:[eE][-+]?\d+)?", text[first.start : first.end])
    is_bare = first.unit and not (second.unit or second.spelled) and first.shape == second.shape == "scalar"
    if not (is_correction and digits and is_bare and _pattern("after_a_correction").match(text, second.end)):
        return text
    new = text[second.start : second.end] + text[first.start + digits.end() : first.end]
    return text[: first.start] + new.rjust(second.end - first.start) + text[second.end :]


def _former(text: str, first: Quantity, second: Quantity) -> Span | None:
    """Of two numbers in a row, the one that the other replaces or repeats."""

    def is_joined_by(name: str) -> bool:
        return bool(_pattern(name).fullmatch(text, first.end, second.start))

    between, is_alike = text[first.end : second.start], first.unit == second.unit
    ending = _pattern("after_the_old").match(text, second.end)
    end = max(second.end, ending.end(1)) if ending else second.end
    end += "(" in between and text[end : end + 1] == ")"
    is_near = math.isclose(first.value, second.value, rel_tol=0.002 if first.unit == "K" else 0.02)
    if is_joined_by("replacing") or (is_alike and is_near and ending and is_joined_by("restating")):
        return first.end, end
    if is_alike and is_joined_by("correcting"):
        return first.start, second.start
    if first.written == second.written and is_joined_by("other_unit"):
        return first.end + max(map(between.rfind, ",(")), end
    if not ending or first.shape != second.shape:
        return None
    if is_joined_by("arrow") and first.shape != "scalar":
        return first.start, second.start
    return (first.end, end) if is_joined_by("after_the_new") and second.unit in ("", first.unit) else None


def _in_passing(text: str, number: Quantity, alike: list[Quantity]) -> list[Span]:
    """The words to pass over, if the number is a limit, another's value, or that of an earlier run."""
    start, end = _clause_of(text, number)
    before, after = text[start : number.start], text[number.end : end]
    if re.search(r"(?<!\w)\d", before + after):
        return []
    if limit := _pattern("limit").search(before):
        return [(start + limit.start(), number.end)]
    if _pattern("aside").fullmatch(before + after):
        return [(start, end)] if _pattern("contrast").search(text) else []
    if not (marks := [each.span() for each in _pattern("past").finditer(text, start, end)]):
        return []
    rest = blanked(text, *marks, (number.start, number.end))
    # In "the floor used to be 310 K, now make it 320 K" the new value takes the place of the old.
    for new in [each for each in alike if each.start > number.start][:1]:
        between = _pattern("in_between").sub("", rest[number.end : new.start])
        if not any(map(_is_telling, _WORD.findall(between))):
            return [*marks, (number.start, new.start)]
    # Otherwise the request has to say again what the old value was of.
    others = {word.lower() for word in _WORD.findall(text[:start] + text[end:])}
    telling = {word.lower() for word in _WORD.findall(rest, start, end) if _is_telling(word)}
    return [(start, end)] if telling <= others and (telling or number.unit) else []


def _is_telling(word: str) -> bool:
    labels = glossary().get(key_of(word), Meaning()).labels
    return labels.isdisjoint(("glue", "joint", "change", "instead")) if labels else not is_small_talk(word)
