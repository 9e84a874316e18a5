"""The properties of a named fluid, from CoolProp."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

ROOM_TEMPERATURE = 293.15
ATMOSPHERE = 101325.0

# Everyday names that CoolProp's own aliases lack.
_COOLPROP_NAMES = {
    "dryair": "Air",
    "freshwater": "Water",
    "liquidwater": "Water",
    "steam": "Water",
    "watervapour": "Water",
    "watervapor": "Water",
    "seawater": "INCOMP::MITSW[0.035]",
    "saltwater": "INCOMP::MITSW[0.035]",
    "alcohol": "Ethanol",
}
_VAPOURS = ("steam", "watervapour", "watervapor")
_SUPERHEAT = 1.0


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


@cache
def fluid_properties(
    name: str, temperature: float | None = None, pressure: float | None = None
) -> FluidProperties | None:
    """None if CoolProp lacks the fluid or that state of it. Loading CoolProp takes seconds.

    The state defaults to 20 °C and one atmosphere, and for steam to just above boiling.
    """
    word = re.sub(r"[^a-z0-9]", "", name.lower())
    if not (fluid := _COOLPROP_NAMES.get(word) or _pure_fluids().get(word)):
        return None
    pressure = pressure or ATMOSPHERE
    if temperature is None and word in _VAPOURS:
        temperature = (_look_up("T", fluid, P=pressure, Q=1) or 0) + _SUPERHEAT
    temperature = temperature or ROOM_TEMPERATURE
    density, viscosity, heat_capacity, conductivity, molar_mass, expansion = (
        _look_up(output, fluid, T=temperature, P=pressure)
        for output in ("D", "V", "C", "L", "M", "isobaric_expansion_coefficient")
    )
    if not (density and viscosity and heat_capacity):
        return None
    liquid = density > (_look_up("rhocrit", fluid, T=temperature, P=pressure) or 0)
    return FluidProperties(
        temperature=temperature,
        pressure=pressure,
        liquid=liquid,
        density=density,
        dynamic_viscosity=viscosity,
        heat_capacity=heat_capacity,
        conductivity=conductivity,
        molar_mass=molar_mass and 1000 * molar_mass,
        expansion=expansion,
        surface_tension=_look_up("I", fluid, T=temperature, Q=0) if liquid else None,
    )


@cache
def _pure_fluids() -> dict[str, str]:
    """Only these names reach CoolProp, which would read other text as a mixture or a library to load."""
    from CoolProp.CoolProp import FluidsList, get_fluid_param_string

    return {
        re.sub(r"[^a-z0-9]", "", alias.lower()): fluid
        for fluid in FluidsList()
        for alias in (*get_fluid_param_string(fluid, "aliases").split(","), fluid)
        if len(alias) > 1
    }


def _look_up(output: str, fluid: str, **state: float) -> float | None:
    from CoolProp.CoolProp import PropsSI

    arguments: list[Any] = [output, *(part for pair in state.items() for part in pair), fluid]
    try:
        return float(PropsSI(*arguments))
    except ValueError:
        return None
