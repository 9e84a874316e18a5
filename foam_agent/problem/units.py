"""Find the numbers in a text, with their units, as people type them."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Literal

from foam_agent.problem.unit_names import Datum as Datum
from foam_agent.problem.unit_names import Dimensions, Unit, inch, plain_digits, unit_at

Shape = Literal["scalar", "vector", "product", "range"]

_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_FRACTIONS = {"quarter": 4, "fifth": 5, "tenth": 10, "twentieth": 20, "hundredth": 100, "thousandth": 1000}
_SPELLED = (
    {word: float(value) for value, word in enumerate(_WORDS.split())}
    | {word: 10.0 * value for value, word in enumerate(_TENS.split(), 2)}
    | {"seventeen": 17.0, "eighteen": 18.0, "nineteen": 19.0, "half a": 0.5, "half an": 0.5}
    | {
        f"{count}{part} of {article}": 1 / parts
        for part, parts in _FRACTIONS.items()
        for count in ("", "a ", "one ")
        for article in ("a", "an")
    }
    | {"three quarters of a": 0.75, "three quarters of an": 0.75, "a": 1.0, "an": 1.0}
)
_MULTIPLIERS = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "k": 1e3, "m": 1e6}
_POWER = r"(?:(?:\^|\*\*)[({]?[-+−–]?\d{1,3}[)}]?|[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,3})"
_NUMBER = re.compile(
    rf"(?P<sign>[-+−–]|minus )?(?:10(?P<only>{_POWER})"
    r"|(?P<digits>[1-9]\d{0,2}(?:[, '\u00a0\u202f\u2009]\d{3}){1,4}(?:\.\d{1,20})?(?![\d,]?\d)"
    r"|\d{1,20}(?:[.,]\d{1,20}|\.(?=e[-+]?\d))?|\.\d{1,20})(?!\d)"
    rf"(?:e(?P<e>[-+−–]?\d{{1,3}})| ?[x×*·⋅] ?10(?P<times>{_POWER}|[-−]\d\d?(?!\d)))?)",
    re.IGNORECASE,
)
_FRACTION = re.compile(
    r"(?<![\d/])(?P<sign>[-−](?=\d))?(?:(?P<whole>\d{1,3})(?:[ -]|(?=[¼-¾⅐-⅞])))?"
    r"(?:(?P<glyph>[¼-¾⅐-⅞])|(?P<above>[1-9]\d?)[/⁄](?P<below>[1-9]\d{0,5})(?![.,/]?\d|e[-+]?\d|[\^*]))"
)
_EVEN_PARTS = (2, 3, 4, 8, 16, 32, 64)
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
_NUMBER_WORD = re.compile(
    rf"(?:(?P<tens>{'|'.join(_TENS.split())})[- ](?=(?:{'|'.join(_WORDS.split()[1:10])})\b))?"
    rf"(?P<word>{'|'.join(sorted(_SPELLED.keys() - {'a', 'an'}, key=len, reverse=True))}"
    r"|a(?= (?:hundred|thousand|million)\b)"
    r"|(?:(?<=for )|(?<=be )|(?<=is )|(?<=step of ))an?"
    r"(?= (?:(?:milli)?second|minute|hour)\b(?! (?!of|and|with)[a-z])))"
    rf"(?P<half> and a half)?(?: point(?P<decimals>(?: (?:{'|'.join(_WORDS.split()[:10])})\b)+))?"
    r"(?![\w-])(?! (?:gradient|dimension|phase|of\b))",
    re.IGNORECASE,
)
_MULTIPLIER = re.compile(
    r" (hundred|thousand|million)\b|(?-i:(k))\b| ?([km])(?= (?:cells|elements|iterations|steps))",
    re.IGNORECASE,
)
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
_COUNTED = re.compile(r" (?:cells|elements|iterations|steps|time ?steps)", re.IGNORECASE)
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
    number = _number_at(text, donor.start)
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
    number = _number_at(text, start)
    return number and _with_unit(text, number)


def _number_at(text: str, start: int) -> Quantity | None:
    doubt = ""
    if fraction := _fraction_at(text, start):
        return fraction
    if match := _NUMBER.match(text, start):
        digits, doubt = _digits(text, match) if match["digits"] else ("1", "")
        power = re.sub(r"[^-\d]", "", plain_digits(match["only"] or match["e"] or match["times"] or "0"))
        value = float(f"{'-' if match['sign'] not in (None, '+') else ''}{digits}e{power}")
    elif match := _NUMBER_WORD.match(text, start):
        value = _SPELLED[match["word"].casefold()] + _SPELLED.get((match["tens"] or "").casefold(), 0)
        value += 0.5 * bool(match["half"])
        decimals = enumerate((match["decimals"] or "").casefold().split(), 1)
        value += sum(_SPELLED[digit] / 10**place for place, digit in decimals)
    else:
        return None
    end = match.end()
    while (multiplier := _MULTIPLIER.match(text, end)) and multiplier.lastindex:
        value *= _MULTIPLIERS[multiplier[multiplier.lastindex].casefold()]
        end = multiplier.end()
    return Quantity(start, end, (value,), (value,), spelled=match.re is _NUMBER_WORD, doubt=doubt)


def _fraction_at(text: str, start: int) -> Quantity | None:
    """ "1/200", "3/4" and "1 1/2" are fractions, but "300/350 K" is two values."""
    if not (match := _FRACTION.match(text, start)):
        return None
    if match["glyph"]:
        part = unicodedata.numeric(match["glyph"])
    else:
        above, below = int(match["above"]), int(match["below"])
        is_usual = below in _EVEN_PARTS or (above == 1 and not match["whole"])
        if not (is_usual and above < below and math.gcd(above, below) == 1):
            return None
        part = above / below
    value = (int(match["whole"] or 0) + part) * (-1 if match["sign"] else 1)
    return Quantity(start, match.end(), (value,), (value,))


def _digits(text: str, match: re.Match[str]) -> tuple[str, str]:
    """The digits with a decimal point, and a doubt if a comma could as well part thousands as decimals."""
    digits = re.sub(r"[^\d.,]", "", match["digits"])
    grouped, decimal = digits.replace(",", ""), digits.replace(",", ".")
    if "." in digits or digits.count(",") > 1:
        return grouped, ""
    if not re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        return decimal, ""
    points = re.search(r"\d\.\d", text)
    commas = re.search(r"(?<![\d,(])(?:0,\d+|\d+,\d\d?)(?![\d,)])", text)
    if digits.endswith("000") or _COUNTED.match(text, match.end()) or (points and not commas):
        return grouped, ""
    if commas and not points:
        return decimal, ""
    return grouped, f"'{digits}' could mean {grouped} or {decimal}: write one of those"


def _unit_after(text: str, position: int) -> tuple[Unit, int] | None:
    gap = _GAP_BEFORE_UNIT.match(text, position)
    found = unit_at(text, gap.end() if gap else position)
    if not found and (mark := _inches_after(text, position)):
        return inch(), mark.end()
    if not found and _FOOT_MARK.match(text, position) and _IMPERIAL.search(text) and not _QUOTE.search(text):
        return inch()._replace(factor=12 * inch().factor), position + 1
    # In "nuInf=10 m=0.4" the m is a name.
    return None if found and _ASSIGNED.match(text, found[1]) else found


def _inches_after(text: str, position: int) -> re.Match[str] | None:
    """The mark of `2"` unless it closes a quotation, or the "in" of "a 2 in pipe"."""
    before = text[max(position - 2 * _LONGEST_LABEL, 0) : position]
    if mark := _INCH_MARK.match(text, position):
        return None if re.search(r"""(?:(?:^|[\s(\[=:,])(?:"|'')|“)[^"”\n]*$""", before) else mark
    word = _INCH_WORD.match(text, position)
    # "20 in length" is also plain English for a bare number, so the text's other units decide.
    if _IN_A_MEASURE.match(text, position) and _IMPERIAL.search(text) and not _OF_A_MESH.search(before):
        return word
    return word if word and (word[0][0] != " " or _BEFORE_A_LENGTH.search(before)) else None


def _with_unit(text: str, bare: Quantity) -> Quantity:
    if not (found := _unit_after(text, bare.end)):
        words = None if bare.spelled else _IN_A_MEASURE.match(text, bare.end)
        if words and not _OF_A_MESH.search(text, max(bare.start - 2 * _LONGEST_LABEL, 0), bare.start):
            number = text[bare.start : bare.end]
            return replace(
                bare, doubt=f"Is '{number}{words[0]}' in inches? Write {number} inch or {number} m"
            )
        return bare
    unit, end = found
    values = tuple(_in_si(value, unit) for value in bare.values)
    return replace(bare, end=end, values=values, unit=unit.si, dimensions=unit.dimensions, datum=unit.datum)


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
    unit = found[0]
    values = tuple(_in_si(value, unit) for value in bare.values)
    return replace(
        bare, start=label.start(), values=values, unit=unit.si, dimensions=unit.dimensions, datum=unit.datum
    )


def _as_density(text: str, gravity: Quantity) -> Quantity:
    is_gas = _OF_A_GAS.search(text, max(gravity.start - _LONGEST_LABEL, 0), gravity.start)
    doubt = "A gas's specific gravity is relative to air, not water: give its density" if is_gas else ""
    unit = Unit(_DENSITY_OF_WATER, 0, (1, -3, 0, 0, 0), "kg/m^3")
    values = tuple(_in_si(value, unit) for value in gravity.values)
    return replace(
        gravity, values=values, unit=unit.si, dimensions=unit.dimensions, doubt=doubt or gravity.doubt
    )


def _in_si(value: float, unit: Unit) -> float:
    # Twelve digits keep 54 km/h from becoming 15.000000000000002 m/s in a case's files.
    return float(f"{value * unit.factor + unit.offset:.12g}")
