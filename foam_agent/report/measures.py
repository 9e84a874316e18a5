"""The measures within a message, restated in the user's units. Messages are written and recorded in SI.

Whatever could be read in two ways is left as it is, which is never wrong.
"""

import math
import re

from foam_agent.answers.display_units import UNITS, DisplayUnit, Units
from foam_agent.openfoam.values import significant

_WRITTEN = {name: UNITS[name] for name in ("m", "m/s", "m²", "m³/s", "kg/s", "Pa", "N", "W", "K", "°C")}
_WRITTEN |= {unit.si: unit for unit in _WRITTEN.values() if not unit.offset}
_NUMBER = r"-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?"
_LIST = rf"{_NUMBER}(?:(?:,? | (?:to|x|×|by|and|or|±) ){_NUMBER})*"
_MEASURE = re.compile(
    r"“[^”]*”|\"[^\"]*\"|`[^`]*`|"
    rf"(?<![\w.,-])(?P<lead>(?:at|from|between|difference) )?(?P<numbers>\({_LIST}\)|{_LIST})"
    rf" (?P<unit>{'|'.join(map(re.escape, _WRITTEN))})(?![\w/^·*]| [smK]\b)"
)
_LARGE = re.compile(r"\b\d(?:\.\d+)?e\+0[4-8]\b")


def restated(text: str, units: Units) -> str:
    """Quoted words and commands stay as they are. 2.538e+04 reads better as 25,380."""
    converted = _MEASURE.sub(lambda found: _converted(found, units) or found[0], text)
    return _LARGE.sub(lambda number: f"{float(number[0]):,.0f}", converted)


def _converted(found: re.Match[str], units: Units) -> str | None:
    if not found["unit"] or not _share_the_unit(found):
        return None
    lead, written = found["lead"] or "", _WRITTEN[found["unit"]]
    # In kelvin, only the word before it tells a temperature from a difference of two.
    if written.name == "K" and not lead:
        return None

    def in_si(number: str) -> float:
        return float(number.replace(",", "")) * written.factor + written.offset

    unit = units.for_values(written.si, map(in_si, re.findall(_NUMBER, found["numbers"])))
    if unit.si == "K" and lead == "difference ":
        unit = DisplayUnit(unit.name if unit.factor != 1 else "K", "K", unit.factor, written.offset)
    if unit.name == found["unit"]:
        return None
    numbers = re.sub(_NUMBER, lambda each: _rounded(in_si(each[0]), unit), found["numbers"])
    return f"{lead}{numbers} {unit.name}"


def _rounded(si_value: float, unit: DisplayUnit) -> str:
    """It was rounded when it was written, and 9 ft/s must not come back as 8.999."""
    if unit.offset:
        return f"{round(unit.of(si_value), 1) + 0:g}"
    digits = 4 if math.log10(unit.factor).is_integer() else 3
    return f"{significant(unit.of(si_value), digits):g}"


def _share_the_unit(found: re.Match[str]) -> bool:
    """In "Re 100 and 0.5 m/s" the unit is only the last number's."""
    joints = set(re.split(_NUMBER, found["numbers"])) - {"", " to ", " x ", " × "}
    return not joints or "(" in joints or (joints == {" and "} and bool(found["lead"]))
