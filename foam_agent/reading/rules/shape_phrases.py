"""The phrases that give a shape its size and place: "of 0.1 m diameter", "centred at (1, 2)"."""

import math
import re
from dataclasses import dataclass, field

from foam_agent.problem.units import Quantity, find_quantities
from foam_agent.reading.rules.relative_sizes import with_relative_sizes

# Each quantity is masked by a run of one private character, so that a pattern can ask for a kind of quantity.
LENGTH, PRODUCT, POINT, ANGLE, RANGE, OTHER = (f"{chr(0xE000 + index)}+" for index in range(6))

_SPAN = rf"(?: from| ?[=:])? ?{RANGE}"
CORNERS = (
    r"(?:(?:occup|span|extend|cover)\w+ )?(?:(?:the )?box )?"
    rf"(?:(?:(?:from|between) )?{POINT}(?: (?:(?:to|and) )?| ?[-–] ?){POINT}"
    rf"|min(?:imum)?(?: corner)? ?[=:]? ?{POINT},? (?:and )?max(?:imum)?(?: corner)? ?[=:]? ?{POINT}"
    rf"|x{_SPAN},? y{_SPAN},? (?:and )?z{_SPAN})"
)

_UNITS = r"(?: units?\b)?"
_MEASURES = {
    "diameter": r"(?:inner |inside |internal )?diameter|bore|dia\b\.?|across|(?-i:I\.?D\b\.?|D\b|d(?= ?=))|Ø",
    "radius": r"radius|(?-i:R)\b",
    "diagonal": r"diagonal(?: length)?",
    "side": r"(?:side|edge)s?(?: length)?|on a side|size|dimensions",
    "length": r"length|long|(?-i:L)\b",
    "height": r"height|high|tall|gap|apart|(?-i:H)\b",
    "width": r"width|wide|(?-i:W)\b",
    "depth": r"depth|deep|thickness|thick",
    "angle": r"(?:half[- ])?angle",
}
_MEASURE = "|".join(f"(?:{pattern})" for pattern in _MEASURES.values())
_AMOUNT = rf"(?:{LENGTH}{_UNITS}(?: ?(?:x|×|by) ?{LENGTH}{_UNITS}){{0,2}}|{PRODUCT}{_UNITS}|{ANGLE})"
_LINK = re.compile(
    r"(?>(?:[\s,:(*•]|-\s|\b(?:of|with|and|an?|is|its|has|having|that|which|measur\w+|by|obstacles?)\b){0,24})",
    re.IGNORECASE,
)
_PHRASES = {
    key: re.compile(pattern, re.IGNORECASE)
    for key, pattern in {
        "corners": CORNERS,
        "points": rf"(?:vertices|corners|points)(?: at)?:? (?:{POINT}(?:,? and |[,;] ?| )?){{3,}}",
        "centre": r"(?:(?:cent(?:e?red|re|er)|located|placed|positioned|sits) ?(?:is )?(?:at|on|[=:])?|at) ?"
        rf"(?:{POINT}|{PRODUCT}|the origin|x ?= ?{LENGTH}(?:(?:,| and|, and) [yz] ?= ?{LENGTH}){{1,2}})",
        "angle": rf"(?:rotated|turned|inclined|tilted)(?: by| through| at)? {ANGLE}",
        "position": rf"(?:at |located |starting )?{LENGTH} (?:from|downstream of|after|behind) the inlet",
        "": rf"(?P<before>{_MEASURE})(?: [a-z](?= ?=))? ?(?:of|is|[=:])? ?{_AMOUNT}"
        rf"|{_AMOUNT}(?:[- ](?:in )?(?P<after>{_MEASURE})(?![a-z]))?",
    }.items()
}
_LEADING = re.compile(rf"{_AMOUNT}(?:[- ](?P<after>{_MEASURE}))?,?(?: and| by)?[- ]$", re.IGNORECASE)
_LOOK_BACK = 80


@dataclass
class Description:
    """All that a run of phrases says of one shape. A size that has no measure's name is under `side`."""

    start: int
    end: int
    measures: dict[str, list[float]] = field(default_factory=dict)
    points: list[list[float]] = field(default_factory=list)

    def first(self, *names: str) -> float | None:
        return next((self.measures[name][0] for name in names if self.measures.get(name)), None)

    @property
    def diameter(self) -> float | None:
        radius = self.first("radius")
        return 2 * radius if radius else self.first("diameter")


class MaskedRequest:
    def __init__(self, request: str) -> None:
        self.request = request
        found = with_relative_sizes(request, find_quantities(request))
        self.quantities = [each for each in found if not each.doubt and (each.unit or not each.spelled)]
        characters = list(re.sub(r"[\ue000-\ue005]", " ", request))
        for each in self.quantities:
            characters[each.start : each.end] = _mask(each) * (each.end - each.start)
        self.text = "".join(characters)

    def within(self, start: int, end: int) -> list[Quantity]:
        return [each for each in self.quantities if start <= each.start < end]

    def describe(self, start: int, end: int) -> Description:
        """Gather the phrases on both sides of the noun at text[start:end]."""
        found = Description(start, end)
        while leading := _LEADING.search(self.text, max(0, found.start - _LOOK_BACK), found.start):
            if not (leading["after"] or (self.within(*leading.span())[-1].unit and "," not in leading[0])):
                break
            self._take(found, "", leading)
            found.start = leading.start()
        while phrase := self._next_phrase(found):
            self._take(found, *phrase)
            found.end = phrase[1].end()
        return found

    def _next_phrase(self, found: Description) -> tuple[str, re.Match[str]] | None:
        link = _LINK.match(self.text, found.end)
        for key, pattern in _PHRASES.items():
            match = pattern.match(self.text, link.end() if link else found.end)
            if match and not key:
                # A bare number counts only as the first thing said, and not as the size of the next noun.
                is_nameless = not (match["before"] or match["after"])
                is_stray = found.measures or _is_anothers(self.text, match, self.within(*match.span()))
                if (is_nameless and is_stray) or (link and _is_attribute(link[0], match)):
                    return None
            if match:
                return key, match
        return None

    def _take(self, found: Description, key: str, match: re.Match[str]) -> None:
        quantities = self.within(*match.span())
        if key in ("corners", "points"):
            rows = [list(each.values) for each in quantities]
            found.points = [*map(list, zip(*rows, strict=True))] if quantities[0].shape == "range" else rows
            return
        if not key:
            unnamed = "angle" if _is_angle(quantities[0]) else "side"
            word = match.groupdict().get("before") or match["after"] or unnamed
            key = next(
                name
                for name, pattern in _MEASURES.items()
                if re.fullmatch(pattern, "D" if word == "d" else word, re.IGNORECASE)
            )
        numbers = [degrees(each) if _is_angle(each) else n for each in quantities for n in each.values]
        found.measures.setdefault(key, numbers or [0, 0])


def degrees(angle: Quantity) -> float:
    return round(math.degrees(angle.value), 6) if angle.unit == "rad" else angle.value


def _is_attribute(link: str, match: re.Match[str]) -> bool:
    """In "a duct with a 10 cm thick block" the size is that of the noun which follows."""
    is_adjective = (match["after"] or "").lower() in ("long", "high", "tall", "wide", "deep", "thick")
    return is_adjective and link.lower().split()[-1:] in (["a"], ["an"])


def _is_anothers(text: str, match: re.Match[str], quantities: list[Quantity]) -> bool:
    following = re.match(r"(?i) ?(?!(?:at|in|and|with|cent|locat|plac|rotat))[a-z]", text[match.end() :])
    return bool(following) or not (quantities[0].unit or "unit" in match[0])


def _is_angle(quantity: Quantity) -> bool:
    return quantity.unit in ("rad", "deg")


def _mask(quantity: Quantity) -> str:
    if _is_angle(quantity):
        return ANGLE[0]
    kinds = {"scalar": LENGTH, "product": PRODUCT, "vector": POINT, "range": RANGE}
    return (kinds.get(quantity.shape, OTHER) if quantity.unit in ("m", "") else OTHER)[0]
