"""The state of a gas on one inlet or free stream, from what is given there."""

from dataclasses import dataclass

from scipy.optimize import brentq

from foam_agent.build.compiler.drive import drive_of
from foam_agent.build.compiler.fluid import Properties
from foam_agent.build.compiler.gas.passage import Passage
from foam_agent.build.compiler.gas.state import PerfectGas, State, absolute
from foam_agent.geometry.faces import Geometry
from foam_agent.problem.boundaries import FreeStream, Inlet, Outlet
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.model import Problem
from foam_agent.problem.values import StatedPressure

Entry = Inlet | FreeStream


def driving_pressure(entry: Entry) -> StatedPressure | None:
    return entry.stated_pressure if isinstance(entry, Inlet) and not entry.mach else None


@dataclass(frozen=True)
class Inflow:
    problem: Problem
    geometry: Geometry
    passage: Passage | None
    gas: PerfectGas
    datum: float
    back: float
    """The absolute pressure downstream."""
    name: str
    entry: Entry
    temperature: float
    """The total one where the entry gives that, and else the static one."""

    def state(self, found: float | None) -> State:
        """`found` is the mass flow that a coarse solve has shown."""
        if driving_pressure(self.entry) or getattr(self.entry, "mass_flow_rate", None):
            return self._from_rest(found)
        gas, stated, mach = self.gas, self.entry.pressure, self._mach()
        pressure = absolute(stated, self.datum) if stated else self.back
        if self.passage and mach < 1:
            if self.entry.reynolds:
                cause = (
                    "its density is known only after the solve. Give a mass_flow_rate in place of reynolds."
                )
                raise self._refusal(cause)
            if (needed := gas.flux_share(mach) * self._area) > self.passage.throat:
                most = gas.mach_at(self.passage.throat / self._area)
                raise self._refusal(
                    f"the passage chokes at an inlet Mach number of {most:.3g}, and this is {mach:.3g}. "
                    "Give a total_pressure or a mass_flow_rate."
                )
            if not stated:
                pressure *= gas.pressure_ratio(gas.mach_at(needed / self.passage.exit)) / gas.pressure_ratio(
                    mach
                )
        return gas.static(
            pressure, self.temperature / (gas.temperature_ratio(mach) if self._is_total else 1), mach
        )

    @property
    def _area(self) -> float:
        return self.geometry.surface(self.name).area

    @property
    def _is_total(self) -> bool:
        return getattr(self.entry, "total_temperature", None) is not None

    def _mach(self) -> float:
        if self.entry.mach:
            return self.entry.mach
        speed = self._slow_speed(self.entry, self.back)
        static = self.temperature - self._is_total * speed**2 / 2 / self.gas.heat_capacity
        if static <= 0:
            raise self._refusal("no gas of this total temperature can reach this speed.")
        return speed / self.gas.sound_speed(static)

    def _from_rest(self, found: float | None) -> State:
        gas, passage = self.gas, self.passage
        if not (passage and isinstance(self.entry, Inlet)):
            raise self._refusal("this inlet needs an outlet or an opening.")

        def mass_flow(total: float) -> float:
            leaving = passage.exit * gas.flux_share(min(gas.mach_after(total / self.back), 1))
            return gas.choked_flux(total, self.temperature) * min(passage.throat, leaving)

        if self.entry.direction:
            raise self._refusal(
                "a compressible gas with no given speed enters square to its inlet, with no direction."
            )
        if stated := driving_pressure(self.entry):
            if (total := absolute(stated, self.datum)) <= self.back:
                raise self._refusal(f"its pressure is not over the {self.back:.6g} Pa absolute downstream.")
            mean = (total + self.back) / 2
            drop = self.entry.model_copy(
                update={"pressure": None, "total_pressure": StatedPressure(total - self.back)}
            )
            with_friction = (
                self._slow_speed(drop, mean) * self._area * mean / gas.gas_constant / self.temperature
            )
            mass = found or min(mass_flow(total), with_friction)
        else:
            mass = self.entry.mass_flow_rate or 0.0
            total = brentq(lambda each: mass_flow(each) - mass, self.back, 1e9 * self.back)
        mach = gas.mach_at(min(mass / self._area / gas.choked_flux(total, self.temperature), 0.999))
        is_static = self.entry.temperature is not None
        return gas.state(
            total * (gas.pressure_ratio(mach) if self.entry.pressure else 1),
            self.temperature * (gas.temperature_ratio(mach) if is_static else 1),
            mach,
        )

    def _slow_speed(self, entry: Entry, pressure: float) -> float:
        """That which this entry alone would have at constant density, against no back pressure."""
        density = pressure / self.gas.gas_constant / self.temperature
        fluid = Properties(
            density=density, kinematic_viscosity=self.gas.viscosity_at(self.temperature) / density
        )
        others = {
            name: Outlet(at=one.at) if isinstance(one, Outlet | Inlet | FreeStream) else one
            for name, one in self.problem.boundaries.items()
        }
        alone = self.problem.with_physics(gravity=None).model_copy(
            update={"boundaries": others | {self.name: entry}}
        )
        return drive_of(alone, self.geometry, fluid, {}).speeds[self.name]

    def _refusal(self, cause: str) -> ProblemRefusedError:
        return ProblemRefusedError(cause, "boundaries", self.name)
