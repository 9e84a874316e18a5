"""The units in which values are shown: the user's own, or else those that engineers use. Records keep SI."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from foam_agent.answers.quantity import Quantity, with_band


class DisplayUnit(NamedTuple):
    name: str
    si: str
    factor: float = 1.0
    offset: float = 0.0

    def of(self, si_value: float) -> float:
        return (si_value - self.offset) / self.factor


_INCH, _FOOT, _GALLON, _POUND, _POUND_FORCE = 0.0254, 0.3048, 3.785411784e-3, 0.45359237, 4.4482216152605
_FACTORS: dict[str, dict[str, float]] = {
    "m": {"µm": 1e-6, "mm": 1e-3, "cm": 1e-2, "m": 1, "km": 1e3, "in": _INCH, "ft": _FOOT},
    "m^2": {"mm²": 1e-6, "cm²": 1e-4, "m²": 1, "in²": _INCH**2, "ft²": _FOOT**2},
    "s": {"µs": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "h": 3600},
    "m/s": {
        "mm/s": 1e-3, "cm/s": 1e-2, "m/s": 1, "km/h": 1 / 3.6, "in/s": _INCH, "ft/s": _FOOT,
        "ft/min": _FOOT / 60, "mph": 0.44704, "kn": 1852 / 3600,
    },
    "m^3/s": {
        "µL/min": 1e-9 / 60, "mL/min": 1e-6 / 60, "mL/s": 1e-6, "L/h": 1e-3 / 3600, "L/min": 1e-3 / 60,
        "L/s": 1e-3, "m³/h": 1 / 3600, "m³/min": 1 / 60, "m³/s": 1, "gpm": _GALLON / 60,
        "cfm": _FOOT**3 / 60, "ft³/s": _FOOT**3,
    },
    "kg/s": {
        "mg/s": 1e-6, "g/s": 1e-3, "kg/s": 1, "kg/min": 1 / 60, "kg/h": 1 / 3600, "t/h": 1 / 3.6,
        "lb/s": _POUND, "lb/min": _POUND / 60, "lb/h": _POUND / 3600,
    },
    "Pa": {
        "mPa": 1e-3, "Pa": 1, "kPa": 1e3, "MPa": 1e6, "mbar": 100, "bar": 1e5, "psi": _POUND_FORCE / _INCH**2,
        "inH₂O": 9806.65 * _INCH, "mmH₂O": 9.80665, "mmHg": 133.322387415,
    },
    "N": {"µN": 1e-6, "mN": 1e-3, "N": 1, "kN": 1e3, "lbf": _POUND_FORCE},
    "N m": {"µN·m": 1e-6, "mN·m": 1e-3, "N·m": 1, "kN·m": 1e3, "lbf·ft": _POUND_FORCE * _FOOT},
    "W": {"mW": 1e-3, "W": 1, "kW": 1e3, "MW": 1e6, "BTU/h": 1055.05585262 / 3600, "hp": 745.69987158227},
    "W/m^2": {"W/m²": 1, "kW/m²": 1e3, "W/cm²": 1e4},
    "rad/s": {"rad/s": 1, "rpm": 0.10471975511965977},
    "Pa*s": {"mPa·s": 1e-3, "Pa·s": 1},
    "m^2/s": {"cSt": 1e-6},
    "kg/m^3": {"g/cm³": 1e3, "lb/ft³": _POUND / _FOOT**3},
    "K": {"K": 1},
}  # fmt: skip
UNITS = {
    name: DisplayUnit(name, si, factor)
    for si, factors in _FACTORS.items()
    for name, factor in factors.items()
} | {"°C": DisplayUnit("°C", "K", 1, 273.15), "°F": DisplayUnit("°F", "K", 5 / 9, 459.67 * 5 / 9)}

_METRIC = (
    "µm", "mm", "m", "ms", "s", "mm/s", "m/s", "µL/min", "mL/min", "L/min", "m³/s", "mg/s", "g/s", "kg/s",
    "mPa", "Pa", "kPa", "MPa", "µN", "mN", "N", "kN", "µN·m", "mN·m", "N·m", "kN·m", "mW", "W", "kW", "MW",
    "W/m²", "kW/m²", "rpm", "mPa·s", "Pa·s", "°C", "mm²", "m²",
)  # fmt: skip
_CUSTOMARY = ("in", "ft", "ft/s", "gpm", "lb/s", "psi", "lbf", "lbf·ft", "°F", "in²", "ft²")
_READABLE = (0.01, 1e6)
"""Outside this a value reads better in another unit, as 12 Pa does where the supply was given in bar."""


@dataclass(frozen=True)
class Units:
    own: Sequence[str] = ()
    """The names, among `UNITS`, of those that the user wrote."""

    def for_values(self, si: str, values: Iterable[float]) -> DisplayUnit:
        """One unit for values that stand side by side."""
        size = max(map(abs, values), default=0.0)
        is_customary = bool(set(self.own) & {*_CUSTOMARY, "cfm"}) and not {"mm", "m"} & set(self.own)
        for names in (self.own, _CUSTOMARY * is_customary, _METRIC):
            if offered := [UNITS[name] for name in names if name in UNITS and UNITS[name].si == si]:
                best = _best(offered, size)
                if (
                    names is _METRIC
                    or si == "K"
                    or not size
                    or _READABLE[0] <= size / best.factor < _READABLE[1]
                ):
                    return best
        return DisplayUnit(si.replace("^2", "²").replace("^3", "³").replace("^4", "⁴").replace("*", "·"), si)

    def for_quantity(self, *quantities: Quantity) -> DisplayUnit:
        """By its scale, where it has one: a lift that should vanish is not a matter of micronewtons."""
        return self.for_values(quantities[0].unit, (each.size for each in quantities))

    def value(self, si_value: float, si: str, digits: int = 4) -> str:
        unit = self.for_values(si, [si_value])
        return f"{round(unit.of(si_value), 9 if unit.offset else 30):.{digits}g} {unit.name}".strip()

    def answer(self, quantity: Quantity) -> str:
        if quantity.value is None:
            return quantity.shown
        unit = self.for_quantity(quantity)
        return f"{banded(quantity, unit)} {unit.name}".strip()


def _best(offered: list[DisplayUnit], size: float) -> DisplayUnit:
    """The largest that gives at least 1. Kelvin beside degrees is mostly a difference, so degrees win."""
    if offered[0].si == "K":
        return next((unit for unit in offered if unit.offset), offered[0])
    ordered = sorted(offered, key=lambda unit: unit.factor)
    # People say 0.4 m/s and 0.4 Pa, but 400 mm.
    least = {
        unit: 0.1 if unit.factor == 1 and unit.si not in ("m", "m^3/s") else unit.factor for unit in ordered
    }
    return next((unit for unit in ordered[::-1] if (size or 1) >= least[unit] * (1 - 1e-9)), ordered[0])


def banded(quantity: Quantity, unit: DisplayUnit) -> str:
    """A band is a difference, so a temperature scale's offset does not apply to it."""
    band = quantity.uncertainty and quantity.uncertainty / unit.factor
    return "" if quantity.value is None else with_band(unit.of(quantity.value), band)
