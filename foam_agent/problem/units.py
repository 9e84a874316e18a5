"""Find the numbers in a text, with their units, as people type them."""

import math
import re
from dataclasses import dataclass, replace
from typing import Literal

from foam_agent.problem.imperial_marks import imperial_unit_at, inch_doubt
from foam_agent.problem.numerals import numeral_at
from foam_agent.problem.unit_names import Datum, Dimensions, Unit, inch, plain_digits, unit_at

Shape = Literal["scalar", "vector", "product", "range"]

_START = re.compile(r"[(\[]|(?<![\w.^+])(?:[-+−–](?=\.?\d)|\.(?=\d)|\w)")
_BRACKETS = re.compile(r"[(\[]([-+−–\d.,;eE\s]{3,120})[)\]]")
_BY = re.compile(r" ?[x×*] ?|(?: units?)? by |-by-", re.IGNORECASE)
_TO = re.compile(r"(?: down| up)? to | ?(?:--?>|=>|→) ?|[-–]| – |\.\.\.?", re.IGNORECASE)
_RANGE_AFTER = {
    "between ": re.compile(" and ", re.IGNORECASE),
    "from ": re.compile(" (?:until|till) ", re.IGNORECASE),
}
_NEXT_CORNER = re.compile(rf"(?: (?:(?:to|and) )?| ?[-–] ?){_BRACKETS.pattern}", re.IGNORECASE)
_GAP_BEFORE_UNIT = re.compile(r"-(?=[a-z])|[ \t\u00a0\u202f\u2009]{0,3}", re.IGNORECASE)
_PART_OF_A_NAME = re.compile(r"[^\W\d_]|-d(?:imensional)?\b", re.IGNORECASE)
_ASSIGNED = re.compile(r" ?=")
_GRID_AS_POWER = re.compile(r"(?!10\D)([1-9]\d{1,3})(?:\^([23])(?!\d)|([²³]))")
_CLAUSE_ENDS = re.compile(r" *(?:$|[,;.)\n]|(?:and|with|of|in)\b)")
_LIST_MARK = re.compile(
    r"^[ \t]*(?:\d{1,2}[.)]|\(?[a-h]\)|\(\d{1,2}\))(?=[ \t]+\S)"
    r"|(?:^|(?<=[.;!] ))[ \t*#-]{0,8}[Ss]tep [1-9]\d?(?:[:)]| [-–—])(?=[ \t*]+[A-Za-z])",
    re.MULTILINE,
)
# In round brackets a letter or two is as often a symbol, so only plain units count there.
_UNIT_AHEAD = re.compile(
    r"(?:\[(?P<square>[^\[\]\n]{1,14})\]"
    r"|\((?:in )?(?P<round>[^()\n/]{1,5}/[^()\n]{1,7}|m?s|K|°C"
    r"|(?:[kM]?Pa|bar|psi)[ga]?|[mc]m|in|inch(?:es)?|ft|cSt|rpm|Pa[ ·.]s)\))"
    r" *[:=|][ |]*$"
)
_OF_AN_INTERVAL = re.compile(r"(?:\b[xyzt] (?:∈|in)|\btime(?: interval| range| span)?:?) $", re.IGNORECASE)
_SPECIFIC_GRAVITY = re.compile(
    r"(?:\b(?-i:SG|S\.G\.|sg|s\.g\.)|\bspecific gravity(?: \(SG\))?|\brelative density) ?(?:of|is|[=:])? ?$",
    re.IGNORECASE,
)
_OF_A_GAS = re.compile(r"\b(?:gas|vapou?r|methane|propane|LPG)\b[^.;\d]*$", re.IGNORECASE)
_DENSITY_OF_WATER = 1000
_LONGEST_LABEL = 40


@dataclass(frozen=True)
class Quantity:
    """One number, a vector `(1, 0, 0)`, a product `20 x 10` or a range `0 to 5`, with any unit."""

    start: int
    end: int
    values: tuple[float, ...]
    """In SI units."""
    written: tuple[float, ...]
    """In the units of the text."""
    shape: Shape = "scalar"
    unit: str = ""
    """The SI unit; empty for a bare number."""
    dimensions: Dimensions | None = None
    spelled: bool = False
    """Written as a word, so possibly no quantity at all: "the hot one"."""
    doubt: str = ""
    """Why the number could be read in two ways, if it could."""
    datum: Datum | None = None
    """What a pressure is counted from, where the text says so. `values` are not shifted for it."""

    @property
    def value(self) -> float:
        return self.values[0]


def find_quantities(text: str) -> list[Quantity]:
    """Every quantity, in order. Digits in names (CH4, 2D) and the numbers of a list's items are none."""
    text = without_list_marks(text)
    found: list[Quantity] = []
    position = 0
    while start := _START.search(text, position):
        quantity = _vector_at(text, start.start()) or _group_at(text, start.start())
        if quantity and all(map(math.isfinite, quantity.values)):
            found.append(_with_unit_ahead(text, quantity, found[-1].end if found else 0))
        position = quantity.end if quantity else start.end()
    return found


def without_list_marks(text: str) -> str:
    """The text with the numbers of a list's items blanked, so that every position stays."""
    return _LIST_MARK.sub(lambda mark: " " * len(mark[0]), text)


def _vector_at(text: str, start: int) -> Quantity | None:
    if not (brackets := _BRACKETS.match(text, start)):
        return None
    inside = plain_digits(brackets[1]).strip()
    decimal_commas = ";" in inside or (" " in inside and ", " not in inside and "." not in inside)
    separator = r"[;\s]+" if decimal_commas else r",\s+" if inside.count(", ") == 2 else r"[,\s]+"
    try:
        numbers = tuple(float(part.replace(",", ".")) for part in re.split(separator, inside))
    except ValueError:
        return None
    if len(numbers) < 2:
        return None
    vector = _with_unit(text, Quantity(start, brackets.end(), numbers, numbers, "vector"))
    if text[start] == "[" and len(numbers) == 2 and _OF_AN_INTERVAL.search(text[:start][-_LONGEST_LABEL:]):
        return replace(vector, shape="range")
    # In "from (1, 1) to (5, 5) mm" both corners are in millimetres.
    if not vector.unit and (corner := _NEXT_CORNER.match(text, vector.end)):
        return replace(_with_unit(text, replace(vector, end=corner.end())), end=vector.end)
    return vector


def _group_at(text: str, start: int) -> Quantity | None:
    if power := _GRID_AS_POWER.match(text, start):
        sides = (float(power[1]),) * int(plain_digits(power[2] or power[3]))
        return Quantity(start, power.end(), sides, sides, "product")
    if not (first := _scalar_at(text, start)):
        return None
    if whole := _with_smaller_unit(text, first):
        return whole
    joints: list[tuple[re.Pattern[str], Shape, int]] = [(_BY, "product", 3), (_TO, "range", 2)]
    lead = text[max(start - 8, 0) : start].lower()
    joints += [(joint, "range", 2) for word, joint in _RANGE_AFTER.items() if lead.endswith(word)]
    for pattern, shape, most in joints:
        parts = [first]
        while len(parts) < most and (joint := pattern.match(text, parts[-1].end)):
            part = _scalar_at(text, joint.end())
            if not part or len({each.unit for each in (*parts, part)} - {""}) > 1:
                break
            parts.append(part)
        if len(parts) > 1:
            return _joined(text, parts, shape)
    return None if _PART_OF_A_NAME.match(text, first.end) else first


def _with_smaller_unit(text: str, first: Quantity) -> Quantity | None:
    """ "1 min 30 s" is one time, and "6 ft 2 in" one length."""
    if first.value == first.written[0] or text[first.end : first.end + 1] != " ":
        return None
    if text.endswith((" ft", "feet", "foot"), 0, first.end):
        rest = _scalar_at(text, first.end + 1)
        if rest and rest.unit == "m" and math.isclose(rest.value, rest.written[0] * inch().factor):
            return replace(first, end=rest.end, values=(first.value + rest.value,))
    if first.unit != "s":
        return None
    rest, larger = _scalar_at(text, first.end + 1), first.value / (first.written[0] or 1)
    if (
        not rest
        or rest.unit != "s"
        or larger < 60
        or not math.isclose(rest.written[0] * larger, rest.value * 60)
    ):
        return None
    # In "run 2 min 10 s steps" the second time is another thing's.
    if not _CLAUSE_ENDS.match(text, rest.end):
        return None
    return replace(first, end=rest.end, values=(first.value + rest.value,))


def _joined(text: str, parts: list[Quantity], shape: Shape) -> Quantity:
    """A unit that is written once holds for every part."""
    donor = next((part for part in reversed(parts) if part.unit), parts[0])
    number = numeral_at(text, donor.start)
    shared = _unit_after(text, number.end) if number and donor.unit else None
    values = [_in_si(part.value, shared[0]) if shared and not part.unit else part.value for part in parts]
    return replace(
        donor,
        start=parts[0].start,
        end=parts[-1].end,
        values=tuple(values),
        written=tuple(part.written[0] for part in parts),
        shape=shape,
        doubt=next((part.doubt for part in parts if part.doubt), ""),
    )


def _scalar_at(text: str, start: int) -> Quantity | None:
    if not (number := numeral_at(text, start)):
        return None
    values = (number.value,)
    return _with_unit(
        text, Quantity(start, number.end, values, values, spelled=number.spelled, doubt=number.doubt)
    )


def _unit_after(text: str, position: int) -> tuple[Unit, int] | None:
    gap = _GAP_BEFORE_UNIT.match(text, position)
    found = unit_at(text, gap.end() if gap else position)
    if not found:
        return imperial_unit_at(text, position)
    # In "nuInf=10 m=0.4" the m is a name.
    return None if _ASSIGNED.match(text, found[1]) else found


def _with_unit(text: str, bare: Quantity) -> Quantity:
    if not (found := _unit_after(text, bare.end)):
        doubt = "" if bare.spelled else inch_doubt(text, bare.start, bare.end)
        return replace(bare, doubt=doubt or bare.doubt)
    unit, end = found
    return _converted(replace(bare, end=end), unit)


def _with_unit_ahead(text: str, bare: Quantity, earliest: int) -> Quantity:
    """In "time step [ms]: 2" the bracket is a part of the quantity."""
    ahead = (max(earliest, bare.start - _LONGEST_LABEL), bare.start)
    if not bare.unit and (label := _SPECIFIC_GRAVITY.search(text, *ahead)):
        return _as_density(text, replace(bare, start=label.start()))
    label = _UNIT_AHEAD.search(text, *ahead)
    name = label and (label["square"] or label["round"])
    found = unit_at(name, 0) if name and not bare.unit else None
    if not (label and name and found) or found[1] != len(name):
        return bare
    return _converted(replace(bare, start=label.start()), found[0])


def _as_density(text: str, gravity: Quantity) -> Quantity:
    is_gas = _OF_A_GAS.search(text, max(gravity.start - _LONGEST_LABEL, 0), gravity.start)
    doubt = "A gas's specific gravity is relative to air, not water: give its density" if is_gas else ""
    unit = Unit(_DENSITY_OF_WATER, 0, (1, -3, 0, 0, 0), "kg/m^3")
    return _converted(replace(gravity, doubt=doubt or gravity.doubt), unit)


def _converted(bare: Quantity, unit: Unit) -> Quantity:
    values = tuple(_in_si(value, unit) for value in bare.values)
    return replace(bare, values=values, unit=unit.si, dimensions=unit.dimensions, datum=unit.datum)


def _in_si(value: float, unit: Unit) -> float:
    # Twelve digits keep 54 km/h from becoming 15.000000000000002 m/s in a case's files.
    return float(f"{value * unit.factor + unit.offset:.12g}")
