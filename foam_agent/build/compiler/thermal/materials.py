"""Each region's material, with the way in which its properties follow the temperature."""

from contextlib import suppress
from typing import Literal

import numpy as np
from pydantic import BaseModel

from foam_agent.build.compiler.fluid import DENSEST_GAS, unknown_fluid
from foam_agent.problem.file import ProblemRefusedError, dotted
from foam_agent.problem.fluids import (
    FluidProperties,
    PhaseError,
    boiling_temperature,
    fluid_properties,
    freezing_temperature,
)
from foam_agent.problem.materials import Fluid, Solid
from foam_agent.problem.parts import Place, nearest
from foam_agent.problem.solids import solid_names, solid_properties
from foam_agent.problem.sources import Sources, looked_up

Property = Literal["density", "heat_capacity", "conductivity", "viscosity"]

COLDEST, HOTTEST = 1.0, 10_000.0
"""In K. Each table reaches this far, with its last values held, so that no early iteration can leave it."""

_UNITS: dict[Property, str] = {
    "density": "kg/m3",
    "heat_capacity": "J/(kg K)",
    "conductivity": "W/(m K)",
    "viscosity": "Pa s",
}
_TABULATED = np.concatenate([np.arange(-270, 150, 5), np.arange(150, 400, 10), np.arange(400, 1701, 50)])
"""In °C."""


class Material(BaseModel, frozen=True):
    is_fluid: bool
    temperature: float
    """That of what flows in. With no inflow, that at the start."""
    temperatures: tuple[float, ...] = ()
    values: dict[Property, tuple[float, ...]]
    """One value for a constant property, and else one at each of `temperatures`."""
    is_gas: bool = False
    pressure: float | None = None
    """Absolute."""
    sound_speed: float | None = None
    boiling: float | None = None
    freezing: float | None = None

    def at(self, name: Property, temperature: float | None = None) -> float:
        values = self.values[name]
        if len(values) == 1:
            return values[0]
        return float(np.interp(temperature or self.temperature, self.temperatures, values))

    @property
    def diffusivity(self) -> float:
        return self.at("conductivity") / self.at("density") / self.at("heat_capacity")

    @property
    def prandtl(self) -> float:
        return self.at("viscosity") * self.at("heat_capacity") / self.at("conductivity")

    def density_spread(self, low: float, high: float) -> float:
        """The share by which the density differs between two temperatures."""
        densities = [self.at("density", each) for each in np.linspace(max(low, COLDEST), high, 9)]
        return float(np.ptp(densities) / np.mean(densities))


def solid_material(solid: Solid, place: Place, start: float, stores: bool, sources: Sources) -> Material:
    """Unless heat is stored, only the conductivity counts."""
    found = solid_properties(solid.name) if solid.name else None
    values: dict[Property, tuple[float, ...]] = {"density": (1000,), "heat_capacity": (1000,)}
    needed: list[Property] = ["conductivity", "density", "heat_capacity"] if stores else ["conductivity"]
    for key in needed:
        if not (value := getattr(solid, key) or getattr(found, key, None)):
            if solid.name:
                cause = f"'{solid.name}' is not a known solid. State its {_words(key)}, or rename it."
                raise ProblemRefusedError(f"{cause} {nearest(solid.name, solid_names())}", *place, "name")
            raise ProblemRefusedError(f"a solid that warms or cools in time needs its {key}.", *place)
        values[key] = (value,)
        if found and not getattr(solid, key):
            shown = f"{value:.5g} {_UNITS[key]}"
            sources[dotted((*place, key))] = looked_up(shown, found.source)
    return Material(is_fluid=False, temperature=start, values=values)


def fluid_material(
    fluid: Fluid, place: Place, start: float, pressure: float, has_gravity: bool, sources: Sources
) -> Material:
    """A property that is stated is constant. One that is looked up follows the temperature."""
    named = fluid_properties(fluid.name, start, pressure) if fluid.name else None
    states = _states(fluid.name, named) if fluid.name and named else []
    temperatures = [state.temperature for state in states] or _around(start)
    values = _stated(fluid, named, start, temperatures, pressure, has_gravity)
    for key in (key for key in _UNITS if key not in values):
        if key == "viscosity" and fluid.kinematic_viscosity is not None:
            continue
        column = [getattr(state, "dynamic_viscosity" if key == "viscosity" else key) for state in states]
        if not (column and all(column)):
            if fluid.name and not named:
                raise ProblemRefusedError(unknown_fluid(fluid.name, _words(key)), *place, "name")
            raise ProblemRefusedError(f"a fluid that carries heat needs its {key}.", *place)
        values[key] = tuple(column)
        sources[dotted((*place, key))] = looked_up(
            f"{np.interp(start, temperatures, column):.5g} {_UNITS[key]} at {celsius(start)}",
            f"{fluid.name} at {pressure:.6g} Pa, from CoolProp. It follows the local temperature",
        )
    if fluid.kinematic_viscosity is not None:
        densities = values["density"] if fluid.density is None else (fluid.density,)
        values["viscosity"] = tuple(fluid.kinematic_viscosity * density for density in densities)
    density = float(np.interp(start, temperatures, np.resize(values["density"], len(temperatures))))
    is_gas = not named.liquid if named else density < DENSEST_GAS
    return Material(
        is_fluid=True,
        temperature=start,
        temperatures=tuple(temperatures) if any(len(each) > 1 for each in values.values()) else (),
        values=values,
        is_gas=is_gas,
        pressure=pressure,
        sound_speed=(1.4 * pressure / density) ** 0.5 if is_gas and (named or fluid.ideal_gas) else None,
        boiling=boiling_temperature(fluid.name, pressure) if fluid.name and named else None,
        freezing=freezing_temperature(fluid.name) if fluid.name and named else None,
    )


def celsius(kelvin: float) -> str:
    return f"{round(kelvin - 273.15, 1) + 0:g} °C"


def _stated(
    fluid: Fluid,
    named: FluidProperties | None,
    start: float,
    temperatures: list[float],
    pressure: float,
    has_gravity: bool,
) -> dict[Property, tuple[float, ...]]:
    values = {key: (value,) for key in _UNITS if (value := getattr(fluid, key)) is not None}
    found: dict[Property, tuple[float, ...]] = dict(values)
    if gas := fluid.ideal_gas:
        found.setdefault("heat_capacity", (gas.gamma * gas.gas_constant / (gas.gamma - 1),))
        found.setdefault("density", tuple(pressure / gas.gas_constant / each for each in temperatures))
    usual = 1 / start if gas else named.expansion if named else None
    expansion = usual if fluid.expansion is None else fluid.expansion
    density = fluid.density or (named.density if named and fluid.expansion is not None else None)
    if has_gravity and density and expansion is not None:
        rises = np.array(temperatures) - (fluid.temperature or start)
        found["density"] = tuple((density * np.maximum(1 - expansion * rises, 0.1)).tolist())
    return found


def _around(start: float) -> list[float]:
    return sorted([start, *(each for each in (_TABULATED + 273.15).tolist() if abs(each - start) > 1)])


def _states(name: str, start: FluidProperties) -> list[FluidProperties]:
    """As far to each side as the fluid keeps its phase and has data."""
    grid, states = _around(start.temperature), [start]
    middle = grid.index(start.temperature)
    boiling = boiling_temperature(name, start.pressure)
    for side in (grid[:middle][::-1], grid[middle + 1 :]):
        with suppress(PhaseError):
            for temperature in side:
                is_past = boiling and (temperature > boiling) == start.liquid
                if boiling and is_past:
                    temperature = round(boiling + (-0.05 if start.liquid else 0.05), 2)
                if not (state := fluid_properties(name, temperature, start.pressure)):
                    break
                if all(abs(temperature - known.temperature) > 0.5 for known in states):
                    states.append(state)
                if is_past:
                    break
    return sorted(states, key=lambda state: state.temperature)


def _words(key: str) -> str:
    return key.replace("_", " ")
