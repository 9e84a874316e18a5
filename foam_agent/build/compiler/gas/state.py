"""A perfect gas, its properties, and its states in a flow with no losses."""

import math

import numpy as np
from pydantic import BaseModel
from scipy.constants import R as MOLAR_GAS_CONSTANT

from foam_agent.problem.file import ProblemRefusedError, dotted
from foam_agent.problem.fluids import fluid_properties
from foam_agent.problem.materials import Fluid
from foam_agent.problem.parts import Place
from foam_agent.problem.sources import Sources, assumed, looked_up
from foam_agent.problem.values import StatedPressure

_PRANDTL = 0.71
_THIN = 1000.0
"""A pressure at which any gas is ideal, in Pa."""


class PerfectGas(BaseModel, frozen=True):
    gamma: float
    gas_constant: float
    viscosity: float
    """Dynamic. With Sutherland's law, its coefficient."""
    sutherland_temperature: float | None = None
    prandtl: float = _PRANDTL

    @property
    def heat_capacity(self) -> float:
        return self.gamma * self.gas_constant / (self.gamma - 1)

    def sound_speed(self, temperature: float) -> float:
        return math.sqrt(self.gamma * self.gas_constant * temperature)

    def viscosity_at(self, temperature: float) -> float:
        if self.sutherland_temperature is None:
            return self.viscosity
        return self.viscosity * math.sqrt(temperature) / (1 + self.sutherland_temperature / temperature)

    def temperature_ratio(self, mach: float) -> float:
        """The total temperature over the static one."""
        return 1 + (self.gamma - 1) / 2 * mach**2

    def pressure_ratio(self, mach: float) -> float:
        """The total pressure over the static one."""
        return float(self.temperature_ratio(mach) ** (self.gamma / (self.gamma - 1)))

    def pitot_ratio(self, mach: float) -> float:
        """The total pressure behind a normal shock, over the static pressure ahead of it."""
        jump = (2 * self.gamma * mach**2 - self.gamma + 1) / (self.gamma + 1)
        behind = math.sqrt(2 * self.temperature_ratio(mach) / (self.gamma + 1) / jump)
        return jump * self.pressure_ratio(behind)

    def mach_after(self, expansion: float) -> float:
        """Of a gas that has expanded from rest with no loss, by that ratio of pressures."""
        return math.sqrt(2 / (self.gamma - 1) * (max(expansion, 1) ** (1 - 1 / self.gamma) - 1))

    def flux_share(self, mach: float) -> float:
        """The mass flow through an area, over that of a choked throat of the same area."""
        power = (self.gamma + 1) / (2 * self.gamma - 2)
        return float(mach * (self.temperature_ratio(1) / self.temperature_ratio(mach)) ** power)

    def mach_at(self, flux_share: float, *, is_supersonic: bool = False) -> float:
        machs = np.geomspace(30 if is_supersonic else 1e-6, 1, 300)
        return float(np.interp(flux_share, [self.flux_share(mach) for mach in machs], machs))

    def choked_flux(self, total_pressure: float, total_temperature: float) -> float:
        return self.state(total_pressure, total_temperature, 1).mass_flux

    def state(self, total_pressure: float, total_temperature: float, mach: float) -> "State":
        return self.static(
            total_pressure / self.pressure_ratio(mach), total_temperature / self.temperature_ratio(mach), mach
        )

    def static(self, pressure: float, temperature: float, mach: float) -> "State":
        return State(
            pressure=pressure,
            temperature=temperature,
            mach=mach,
            density=pressure / self.gas_constant / temperature,
            speed=mach * self.sound_speed(temperature),
            total_pressure=pressure * self.pressure_ratio(mach),
            total_temperature=temperature * self.temperature_ratio(mach),
        )


class State(BaseModel, frozen=True):
    """Its pressures are absolute."""

    pressure: float
    temperature: float
    mach: float
    density: float
    speed: float
    total_pressure: float
    total_temperature: float

    @property
    def mass_flux(self) -> float:
        return self.density * self.speed


class GasFlow(BaseModel, frozen=True):
    gas: PerfectGas
    datum: float
    """What is added to a pressure that says neither gauge nor absolute."""
    back_pressure: float
    inflows: dict[str, State]
    """What a boundary does not state is an estimate."""
    fastest: State
    """In a duct's throat, or in the stream."""
    peak_mach: float
    start: float | None = None
    """The temperature at the start, where the problem states one and an end time."""

    @property
    def temperatures(self) -> list[float]:
        """Of the gas at rest: each inflow's, and that at the start."""
        return [*(state.total_temperature for state in self.inflows.values()), *filter(None, [self.start])]

    @property
    def inflow(self) -> State:
        return next(iter(self.inflows.values()))

    @property
    def has_shocks(self) -> bool:
        """Or may have."""
        return self.peak_mach > 0.95

    def absolute(self, stated: StatedPressure) -> float:
        return absolute(stated, self.datum)


def absolute(stated: StatedPressure, datum: float) -> float:
    return stated.absolute if stated.datum else stated.pascals + datum


def perfect_gas(
    fluid: Fluid, place: Place, temperature: float, pressure: float, sources: Sources
) -> PerfectGas:
    """A kinematic viscosity is taken to be at that temperature and pressure. Notes go into `sources`."""
    key, stated = dotted(place), fluid.ideal_gas
    found = fluid_properties(fluid.name, temperature, _THIN) if fluid.name else None
    if stated:
        gamma, constant = stated.gamma, stated.gas_constant
        capacity = gamma * constant / (gamma - 1)
        if fluid.heat_capacity and not math.isclose(fluid.heat_capacity, capacity, rel_tol=0.01):
            cause = f"its gamma and gas constant give {capacity:.5g} J/(kg K). Leave this out."
            raise ProblemRefusedError(cause, *place, "heat_capacity")
    elif found and found.molar_mass:
        constant = 1000 * MOLAR_GAS_CONSTANT / found.molar_mass
        capacity = fluid.heat_capacity or found.heat_capacity
        if capacity <= constant:
            raise ProblemRefusedError(
                f"it must be over the gas constant, {constant:.5g} J/(kg K).", *place, "heat_capacity"
            )
        gamma = capacity / (capacity - constant)
        sources[f"{key}.ideal_gas"] = looked_up(
            f"gamma {gamma:.4g}, gas constant {constant:.5g} J/(kg K)",
            f"{fluid.name} at {temperature:.4g} K, from CoolProp",
        )
    else:
        raise ProblemRefusedError(
            "a compressible flow needs a gas's name, or ideal_gas: {gamma, gas_constant}.", *place
        )
    gas = PerfectGas(gamma=gamma, gas_constant=constant, viscosity=0)
    if fluid.given("viscosity", "kinematic_viscosity"):
        viscosity = fluid.viscosity or (fluid.kinematic_viscosity or 0) * pressure / constant / temperature
        prandtl = found.prandtl if found and found.prandtl else _PRANDTL
        if fluid.conductivity and viscosity:
            prandtl = viscosity * gas.heat_capacity / fluid.conductivity
        elif viscosity:
            sources[f"{key}.conductivity"] = assumed(f"a Prandtl number of {prandtl:.2g}")
        return gas.model_copy(update={"viscosity": viscosity, "prandtl": prandtl})
    if fluid.conductivity:
        cause = "a looked-up viscosity sets a fast gas's conductivity too. State both, or neither."
        raise ProblemRefusedError(cause, *place, "conductivity")
    warmer = fluid_properties(fluid.name, 1.2 * temperature, _THIN) if fluid.name else None
    if not (found and warmer):
        raise ProblemRefusedError(
            "there are no data for this gas at that temperature. State its viscosity.", *place
        )
    # Sutherland's law makes T^1.5 / viscosity a straight line.
    slope, level = np.polyfit(
        [found.temperature, warmer.temperature],
        [each.temperature**1.5 / each.dynamic_viscosity for each in (found, warmer)],
        1,
    )
    sources[f"{key}.viscosity"] = looked_up(
        f"{found.dynamic_viscosity:.5g} Pa s at {temperature:.4g} K",
        "from CoolProp, and at other temperatures by Sutherland's law",
    )
    return gas.model_copy(
        update={"viscosity": float(1 / slope), "sutherland_temperature": float(level / slope)}
    )
