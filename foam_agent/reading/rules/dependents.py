"""Values that are given by way of another: a temperature difference, a number of snapshots."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from foam_agent.problem.requirements import Boundary, BoundaryValue, Requirement, Statement, TimeControl
from foam_agent.problem.units import Quantity, find_quantities
from foam_agent.reading.details import is_counted
from foam_agent.reading.rules.template import Template

_WALL = r"(?: (?:wall|plate|side|one))?"
_HIGHER = r"(?:hotter|warmer|above)"
_LOWER = r"(?:colder|cooler|below)"
_START = r"(?:^|(?<=[,;.:\n])|(?<=\band)|(?<=\bwith)) *"
_END = r"(?= *(?:$|[;!\n,.]|(?:and|with)\b))"
_BETWEEN = r"(?: (?:between|across) the (?:two )?(?:walls|plates|layer|cavity|gap))?"
_DIFFERENCE = r"(?:temperature difference|[ΔD] ?T|delta[ _]?T)"
_SNAPSHOTS = (
    r"(?:(?:writ|sav|stor|output)\w* )?(?:a total of )?",
    r" (?:(?:evenly|equally) spaced )?(?:snapshots|frames|outputs|writes)(?: in (?:all|total))?",
)
_LAST = (
    r"(?:at the (?:very )?end|the (?:last|final)"
    r"(?: (?:time(?: step)?|iteration|step|state|result|solution|field|one)s?)?)"
)
_ONLY_THE_LAST = re.compile(
    rf"{_START}(?:(?:only|just) (?:write|save|output) {_LAST}"
    rf"|(?:write|save|output|results?)(?: results)? (?:only|just|(?:only )?once) {_LAST}"
    rf"|(?:write|save|output) {_LAST} only){_END}",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Dependent:
    quote: str
    amount: float
    is_difference: bool


def read_dependents(text: str, template: Template) -> list[Dependent]:
    """Each must be a clause of its own."""
    found = []
    for number in (each for each in find_quantities(text) if each.shape == "scalar" and each.value > 0):
        if number.unit == "K":
            quotes = (_around(text, number, *form) for form in _differences(template))
            found += [Dependent(quote, _in_kelvin(number), True) for quote in quotes if quote][:1]
        elif not number.unit and number.value.is_integer() and (quote := _around(text, number, *_SNAPSHOTS)):
            found.append(Dependent(quote, number.value, False))
    return found + [Dependent(match[0].strip(), 1, False) for match in _ONLY_THE_LAST.finditer(text)]


def with_dependents(
    found: list[Requirement], dependents: Sequence[Dependent], template: Template
) -> list[Requirement]:
    added: list[Requirement] = []
    for each in dependents:
        worked_out = (_temperatures if each.is_difference else _interval)(each, found, template)
        added += worked_out or [Statement(quote=each.quote)]
    return found + added


def _around(text: str, number: Quantity, lead: str, tail: str) -> str:
    before = re.compile(f"{_START}(?:{lead})$", re.IGNORECASE).search(
        text, max(number.start - 80, 0), number.start
    )
    after = re.compile(f"{tail}{_END}", re.IGNORECASE).match(text, number.end)
    return text[before.start() : after.end()].strip() if before and after else ""


def _differences(template: Template) -> Iterator[tuple[str, str]]:
    """The words before and after the number."""
    if not (walls := _cold_and_hot(template)):
        return
    cold = rf"(?:the )?(?:cold|{re.escape(walls[0])}){_WALL}"
    hot = rf"(?:the )?(?:hot|{re.escape(walls[1])}){_WALL}"
    yield rf"(?:an? |the )?{_DIFFERENCE}{_BETWEEN} ?(?:of|is|[=:])? ?", _BETWEEN
    yield r"(?:an? )?", rf" (?:temperature )?difference{_BETWEEN}"
    yield rf"{hot}(?: is)? ", rf" {_HIGHER}(?:(?: than)? {cold}|(?<!above))"
    yield rf"{cold}(?: is)? ", rf" {_LOWER}(?:(?: than)? {hot}|(?<!below))"


def _cold_and_hot(template: Template) -> list[str]:
    held = template.fixed_values("T")
    is_pair = len(held) == 2 and len({value[0] for value in held.values() if len(value) == 1}) == 2
    return sorted(held, key=held.__getitem__) if is_pair and template.has_trait("closed") else []


def _in_kelvin(difference: Quantity) -> float:
    """A difference has no offset, so only a degree Fahrenheit needs converting."""
    written = difference.written[0]
    is_celsius_or_kelvin = round(difference.value - written, 6) in (0, 273.15)
    return written if is_celsius_or_kelvin else written * 5 / 9


def _temperatures(difference: Dependent, found: list[Requirement], template: Template) -> list[Requirement]:
    """Counted from the wall whose temperature is stated, or else from the template's cold one."""
    cold, hot = _cold_and_hot(template)
    stated = {
        each.boundary.name: each.value[0]
        for each in found
        if isinstance(each, BoundaryValue) and each.field == "T"
    }
    if not stated.keys() <= {cold, hot}:
        return []
    low = stated[hot] - difference.amount if hot in stated else template.fixed_values("T")[cold][0]
    low = stated.get(cold, low)
    return [
        BoundaryValue(
            quote=difference.quote, boundary=Boundary(name=name), field="T", value=[round(value, 9)], unit="K"
        )
        for name, value in ((cold, low), (hot, low + difference.amount))
    ]


def _interval(count: Dependent, found: list[Requirement], template: Template) -> list[Requirement]:
    controls = {each.setting: each for each in found if isinstance(each, TimeControl)}
    end, start = controls.get("end"), controls.get("start")
    if not end or (is_counted(end) and not template.is_steady) or (start and start.value):
        return []
    if template.is_steady and end.value % count.amount:
        return []
    interval = TimeControl(quote=count.quote, setting="write_interval", value=end.value / count.amount)
    return [interval, end.model_copy(update={"quote": count.quote})]
