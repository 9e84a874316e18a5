"""The properties of a named fluid, from CoolProp, in the phase that its name leads one to expect."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from foam_agent.errors import RefusedError
from foam_agent.problem.coolprop import look_up, pure_fluids

ROOM_TEMPERATURE = 293.15
ATMOSPHERE = 101325.0

Phase = Literal["liquid", "gas"]

_LIQUID = "INCOMP::"
# Everyday and trade names that CoolProp's own aliases lack.
_COOLPROP_NAMES = {
    "dry air": "Air",
    "fresh water": "Water",
    "alcohol": "Ethanol",
    "seawater": f"{_LIQUID}MITSW[0.035]",
    "salt water": f"{_LIQUID}MITSW[0.035]",
    "Therminol 66": f"{_LIQUID}T66",
    "Therminol 72": f"{_LIQUID}T72",
    "Therminol VP-1": f"{_LIQUID}TVP1",
    "Therminol D-12": f"{_LIQUID}TD12",
    "Dowtherm J": f"{_LIQUID}DowJ",
    "Dowtherm Q": f"{_LIQUID}DowQ",
    "Syltherm 800": f"{_LIQUID}S800",
    "Syltherm XLT": f"{_LIQUID}XLT",
    "sodium": f"{_LIQUID}LiqNa",
}
_SHORT_FOR = {
    "steam": "water vapour",
    "LN2": "liquid nitrogen",
    "LOX": "liquid oxygen",
    "LH2": "liquid hydrogen",
}
# CoolProp's tables of a solution in water, by mass and by volume.
_SOLUTIONS = {
    "ethyleneglycol": ("MEG", "AEG"),
    "propyleneglycol": ("MPG", "APG"),
    "glycerol": ("MGL", None),
    "glycerin": ("MGL", None),
    "glycerine": ("MGL", None),
}
_SHARE = re.compile(r"(\d\d?(?:\.\d+)?) ?(?:(?:wt|vol)\.? ?)?(?:%|percent)|\b(50)[/:-]50\b")
_ABOUT_A_SOLUTION = re.compile(
    r"\b(?:water|in|and|by|mass|weight|wt|volume|vol|aqueous|solution|mix|mixture)\b"
)
_PHASE_WORD = re.compile(r"\b(?:(?P<liquid>liquid|liquefied)|gas|gaseous|vapou?r)\b")
_OF_STEAM = re.compile(r"^(?:dry|saturated|superheated|\s)+(?=steam$)")
_OFF_BOILING = 1.0
_ROUNDING = 2.0
"""In K. A named phase holds this far past boiling or freezing, as people round 99.97 °C to 100."""
_AT_FREEZING = 0.1


class PhaseError(RefusedError):
    """The state lies on the unexpected side of boiling or freezing. The message asks what is meant."""


@dataclass(frozen=True)
class FluidProperties:
    """In SI units, but for the molar mass, which is in kg/kmol as OpenFOAM has it."""

    temperature: float
    pressure: float
    liquid: bool
    density: float
    dynamic_viscosity: float
    heat_capacity: float
    conductivity: float | None
    molar_mass: float | None
    expansion: float | None
    surface_tension: float | None

    @property
    def kinematic_viscosity(self) -> float:
        return self.dynamic_viscosity / self.density

    @property
    def prandtl(self) -> float | None:
        return self.dynamic_viscosity * self.heat_capacity / self.conductivity if self.conductivity else None


class _Substance(NamedTuple):
    fluid: str
    """CoolProp's name."""
    noun: str
    """The user's name, without its phase."""
    phase: Phase
    is_stated: bool
    """Whether the name gives the phase. If not, it is the phase in a room."""


@cache
def fluid_properties(
    name: str, temperature: float | None = None, pressure: float | None = None
) -> FluidProperties | None:
    """None if CoolProp lacks the fluid or that state of it. The pressure is absolute.

    The state defaults to 20 °C and one atmosphere; for steam or liquid nitrogen, to just off boiling.
    A state in which the fluid would have boiled, condensed or frozen raises `PhaseError`.
    """
    if not (substance := _substance(name)):
        return None
    fluid, pressure = substance.fluid, pressure or ATMOSPHERE
    temperature = temperature or _usual_temperature(substance, pressure)
    _refuse_if_frozen(substance, temperature)
    _refuse_if_past_boiling(substance, temperature, pressure)
    is_table = fluid.startswith(_LIQUID)
    is_free = is_table or _is_supercritical(fluid, temperature, pressure)
    state = ("T" if is_free else f"T|{substance.phase}", temperature, "P", pressure)
    density, viscosity, heat_capacity, conductivity, molar_mass, slope = (
        look_up(output, fluid, *state) for output in ("D", "V", "C", "L", "M", "d(Dmass)/d(T)|P")
    )
    if not (density and viscosity and heat_capacity):
        return None
    liquid = is_table or density > (look_up("rhocrit", fluid) or 0)
    return FluidProperties(
        temperature=temperature,
        pressure=pressure,
        liquid=liquid,
        density=density,
        dynamic_viscosity=viscosity,
        heat_capacity=heat_capacity,
        conductivity=conductivity,
        molar_mass=molar_mass and 1000 * molar_mass,
        expansion=slope and -slope / density,
        surface_tension=look_up("I", fluid, "T", temperature, "Q", 0) if liquid else None,
    )


def expected_phase(name: str) -> Phase | None:
    """The phase that the name states, or else the fluid's phase in a room. None for an unknown fluid."""
    substance = _substance(name)
    return substance.phase if substance else None


def boiling_temperature(name: str, pressure: float | None = None) -> float | None:
    """At that absolute pressure. None if it is not known, or above the critical pressure."""
    substance = _substance(name)
    return _boiling(substance.fluid, pressure or ATMOSPHERE) if substance else None


def freezing_temperature(name: str) -> float | None:
    """Of a pure fluid, its triple point."""
    substance = _substance(name)
    return _freezing(substance.fluid) if substance else None


def fluid_names() -> list[str]:
    """Names that `fluid_properties` knows, for a message that offers the nearest."""
    pure = {re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", fluid).lower() for fluid in pure_fluids().values()}
    solutions = ("30% ethylene glycol", "30% propylene glycol", "30% glycerol")
    return sorted({*pure, *_COOLPROP_NAMES, *_SHORT_FOR, *solutions})


def _key(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


@cache
def _fluids() -> dict[str, str]:
    """Only these names reach CoolProp, which would read other text as a mixture or a library to load."""
    return {_key(name): fluid for name, fluid in (pure_fluids() | _COOLPROP_NAMES).items()}


@cache
def _substance(name: str) -> _Substance | None:
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|_", " ", name).lower().strip()
    words = _OF_STEAM.sub("", re.sub(r"^liquid(?=\w)|(?<=\w)(?=vapou?r$)", r"\g<0> ", words))
    words = next((full for short, full in _SHORT_FOR.items() if short.lower() == words), words)
    stated, noun = _PHASE_WORD.search(words), _PHASE_WORD.sub("", words).strip(" ,()")
    if not (fluid := _fluids().get(_key(noun)) or _solution(noun)):
        return None
    if fluid.startswith(_LIQUID):
        return None if stated and not stated["liquid"] else _Substance(fluid, noun, "liquid", bool(stated))
    is_liquid = stated["liquid"] if stated else (_boiling(fluid, ATMOSPHERE) or 0) > ROOM_TEMPERATURE
    return _Substance(fluid, noun, "liquid" if is_liquid else "gas", bool(stated))


def _solution(words: str) -> str | None:
    """ "30% ethylene glycol" is a solution in water, by mass unless it says by volume."""
    share = _SHARE.search(words)
    tables = _SOLUTIONS.get(_key(_ABOUT_A_SOLUTION.sub("", _SHARE.sub("", words, count=1))))
    # In "70% water and glycerol" the share is the water's.
    if not (share and tables) or (share[1] and words[share.end() :].lstrip().startswith("water")):
        return None
    table = tables["vol" in words]
    return table and f"{_LIQUID}{table}[{float(share[1] or share[2]) / 100:g}]"


def _boiling(fluid: str, pressure: float) -> float | None:
    # The tables have no boiling point. A solution boils a little later than its water.
    if fluid.startswith(_LIQUID):
        return _boiling("Water", pressure) if "[" in fluid else None
    if pressure >= (look_up("pcrit", fluid) or 0):
        return None
    return look_up("T", fluid, "P", pressure, "Q", 0)


def _freezing(fluid: str) -> float | None:
    if fluid.startswith(_LIQUID):
        return look_up("T_freeze", fluid, "T", ROOM_TEMPERATURE, "P", ATMOSPHERE)
    return look_up("Ttriple", fluid)


def _is_supercritical(fluid: str, temperature: float, pressure: float) -> bool:
    critical = look_up("pcrit", fluid)
    return bool(critical and pressure >= critical and temperature >= (look_up("Tcrit", fluid) or 0))


def _usual_temperature(substance: _Substance, pressure: float) -> float:
    boiling = _boiling(substance.fluid, pressure) or look_up("Tcrit", substance.fluid)
    if not (substance.is_stated and boiling):
        return ROOM_TEMPERATURE
    if substance.phase == "gas":
        return max(ROOM_TEMPERATURE, boiling + _OFF_BOILING)
    return min(ROOM_TEMPERATURE, boiling - _OFF_BOILING)


def _refuse_if_frozen(substance: _Substance, temperature: float) -> None:
    freezing = _freezing(substance.fluid) if substance.phase == "liquid" else None
    if freezing and temperature < freezing - (_ROUNDING if substance.is_stated else _AT_FREEZING):
        slip = f" A temperature with no unit is in kelvin: write {temperature:g} °C if that is meant."
        raise PhaseError(
            f"Is the {substance.noun} really at {_shown(temperature)}? It freezes at {_shown(freezing)}, and "
            f"a solid does not flow. Give a temperature at which it is liquid.{slip * (temperature <= 100)}"
        )


def _refuse_if_past_boiling(substance: _Substance, temperature: float, pressure: float) -> None:
    fluid, noun, phase, is_stated = substance
    # Above the critical pressure nothing boils, but what is colder than the critical point is a liquid.
    limit = _boiling(fluid, pressure) or look_up("Tcrit", fluid)
    if not limit or (not is_stated and _is_supercritical(fluid, temperature, pressure)):
        return
    past = temperature - limit if phase == "liquid" else limit - temperature
    if past < (_ROUNDING if is_stated else 0):
        return
    vapour = "steam" if fluid == "Water" else f"{noun} vapour"
    other = vapour if phase == "liquid" else f"liquid {noun}"
    needed = look_up("P", fluid, "T", temperature, "Q", 0)
    expected, side = (f"liquid {noun}", "above") if phase == "liquid" else (vapour, "below")
    ways = [
        f"write '{other}' if that is meant" if not fluid.startswith(_LIQUID) else "",
        f"write '{expected}'" if past < _ROUNDING else "",
        f"give an absolute pressure {side} {needed:,.0f} Pa" if needed else "",
        "give another temperature",
    ]
    raise PhaseError(
        f"Is the {noun} a liquid or a gas? At {pressure:,.0f} Pa absolute it is liquid below "
        f"{_shown(limit)}, and it is at {_shown(temperature)}. Please {', or '.join(filter(None, ways))}."
    )


def _shown(kelvin: float) -> str:
    return f"{round(kelvin - 273.15, 2):g} °C"
