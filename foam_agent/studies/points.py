"""The points of a sweep, each a value for every name, and how they are typed on a command line."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import product

from foam_agent.errors import RefusedError
from foam_agent.problem.unit_names import unit_at

Point = dict[str, str]
"""Each value as a request would say it, with its unit."""

MAX_POINTS = 200
MAX_CHARACTERS = 100

_NUMBER = r"[-+−]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_BARE = re.compile(rf"{_NUMBER}|\([-+\d.eE,\s]+\)")
_HEADING = re.compile(r"(.+?)\s*(?:\[(.*)\]|\((.*)\)|(?: in | / |, )(.+))")
_NO_UNIT = ("", "-", "–", "1")


def grid(variations: Sequence[str]) -> list[Point]:
    """Every combination of lists such as `inlet velocity=1,2 m/s`. The last list varies fastest."""
    axes = [_axis(text) for text in variations]
    refuse_repeated_names(name for name, _ in axes)
    refuse_too_many(math.prod(len(values) for _, values in axes))
    names = [name for name, _ in axes]
    return [dict(zip(names, values, strict=True)) for values in product(*(values for _, values in axes))]


def combined(first: Sequence[Point], second: Sequence[Point]) -> list[Point]:
    refuse_repeated_names([*first[0], *second[0]])
    refuse_too_many(len(first) * len(second))
    return [one | other for one, other in product(first, second)]


def words_of(point: Point) -> str:
    """The point's name, which is also the request in its run's record."""
    return "; ".join(f"{name} = {value}" for name, value in point.items())


def name_and_unit(heading: str) -> tuple[str, str]:
    """Of `speed [m/s]`, `speed (m/s)`, `speed in m/s` or `speed / m/s`."""
    heading = tidy(heading)
    if found := _HEADING.fullmatch(heading):
        unit = next(part for part in found.groups()[1:] if part is not None).strip()
        known = unit_at(unit, 0)
        if unit in _NO_UNIT or (known and known[1] == len(unit)):
            return found[1], "" if unit in _NO_UNIT else unit
    return heading, ""


def with_unit(value: str, unit: str) -> str:
    return f"{value} {unit}" if unit and re.search(rf"(?:^|[\s~≈x×])(?:{_BARE.pattern})$", value) else value


def tidy(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise RefusedError(
            f'"{text[:30]}..." is longer than the {MAX_CHARACTERS} characters of a name or value'
        )
    return " ".join(text.split())


def refuse_too_many(count: int) -> None:
    if count > MAX_POINTS:
        raise RefusedError(f"The sweep has {count:,} points, and the limit is {MAX_POINTS}. Split it.")


def refuse_repeated_names(names: Iterable[str]) -> None:
    folded = [name.casefold() for name in names]
    if repeated := next((name for name in folded if folded.count(name) > 1), None):
        raise RefusedError(f'"{repeated}" is varied twice. Give all its values in one list or column.')


def _axis(text: str) -> tuple[str, list[str]]:
    heading, _, listed = text.partition("=")
    name, unit = name_and_unit(heading)
    if not name or not listed.strip(" ,;"):
        raise RefusedError(f'--vary "{text[:80]}" needs a name and its values, as in "Re=100,400,1000"')
    values = _values(listed.strip())
    # As in speech, a unit after the last number holds for those before it.
    last = re.fullmatch(rf"(?:{_BARE.pattern})\s*(.*)", values[-1])
    if last and (known := unit_at(last[1], 0)) and known[1] == len(last[1]):
        unit = unit or last[1]
    return name, list(dict.fromkeys(with_unit(value, unit) for value in values))


def _values(listed: str) -> list[str]:
    refuse_too_many(listed.count(";" if ";" in listed else ",") // 3)
    if ";" in listed:
        values = [tidy(part) for part in listed.split(";") if part.strip()]
        if unsure := next((value for value in values if re.match(r"[1-9]\d{0,2},\d{3}(?!\d)", value)), None):
            raise RefusedError(
                f'The comma in "{unsure}" could part thousands or decimals. Use a point, or none.'
            )
        return [re.sub(r"^([-+]?\d+),(?=\d)", r"\1.", value) for value in values]
    values = [tidy(part) for part in re.split(r",(?![^(]*\))", listed) if part.strip()]
    plain = re.sub(r"\([^)]*\)", "()", listed)
    is_mixed = re.search(r"\d,\d", plain) and ", " in plain and "." not in plain
    if is_mixed or len(set(values)) < len(values) or any(re.match(r"0\d", value) for value in values):
        raise RefusedError(
            f'"{listed[:80]}" repeats a value, or has commas inside its numbers. '
            'Write decimal points, or part the values with semicolons: "0,5; 1,5".'
        )
    return values
