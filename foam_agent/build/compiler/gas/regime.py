"""Whether a gas is compressible, and the one-dimensional estimate that chooses its solver and mesh."""

import math

from scipy.optimize import brentq

from foam_agent.build.compiler.drive import Drive, drive_of
from foam_agent.build.compiler.fluid import Properties
from foam_agent.build.compiler.gas.passage import Passage, passage_of
from foam_agent.build.compiler.gas.state import GasFlow, PerfectGas, State, absolute, perfect_gas
from foam_agent.build.compiler.regime import Observed, Regime, regime_from
from foam_agent.build.compiler.soundness import refuse_ill_posed
from foam_agent.geometry.faces import Geometry
from foam_agent.problem.boundaries import FreeStream, Inlet, Outlet
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.fluids import ATMOSPHERE
from foam_agent.problem.materials import Fluid
from foam_agent.problem.model import Problem
from foam_agent.problem.sources import Source, Sources
from foam_agent.problem.values import StatedPressure

_MOST_MACH = 0.3
_MOST_COMPRESSION = 0.05
"""Of the absolute pressure. It is about that of a gas at that Mach number."""
_ROOM = 293.15
_OVERSPEED = {"slender_body": 1.4, "bluff_body": 1.9}
"""The highest Mach number round a body, over that of the stream."""
_WALL_CELLS = 40
"""Across the flow's length, beside a wall with slip. Shocks and expansions start at walls."""

Entry = Inlet | FreeStream


def why_compressible(problem: Problem, geometry: Geometry, slow: Regime, observed: Observed) -> str:
    """`slow` is the regime at constant density. Empty if that holds."""
    if not (sound := slow.fluid.sound_speed):
        return ""
    passage, speed = passage_of(problem, geometry), slow.drive.speed
    drops = [observed.pressure_span or 0.0]
    for name, inlet in _entries(problem).items():
        if stated := _driving(inlet):
            back = _stated_back_pressure(problem)
            drops.append(stated.gauge - (back.gauge if back else 0))
        elif passage:
            speed = max(speed, slow.drive.speeds[name] * geometry.surface(name).area / passage.throat)
    if (mach := max(speed / sound, observed.mach or 0)) > _MOST_MACH:
        return f"at constant density the gas would reach Mach {mach:.2g}"
    if (share := max(drops) / (slow.fluid.pressure or ATMOSPHERE)) > _MOST_COMPRESSION:
        return f"the pressure varies by {share:.0%} of that at which the gas was looked up"
    return ""


def refuse_unclear_datum(problem: Problem, why: str) -> None:
    """A few kPa may have been written as gauge, by someone who took the gas to be slow."""
    bare = _bare_pressures(problem)
    if bare and min(bare) > 0 and max(bare) < ATMOSPHERE and _stated_back_pressure(problem):
        cause = f"{why}, so it is compressible. Write gauge or absolute after each pressure."
        raise ProblemRefusedError(cause, "boundaries")


def gas_regime(problem: Problem, geometry: Geometry, observed: Observed, why: str) -> Regime:
    sources: Sources = {"physics.compressible": Source(kind="derived", value="a perfect gas", reason=why)}
    if not _entries(problem):
        raise ProblemRefusedError("a compressible flow needs an inlet or a free stream.", "boundaries")
    flow = _estimate(problem, geometry, observed, sources)
    viscosity = flow.gas.viscosity_at(flow.fastest.temperature) / flow.fastest.density
    fluid = Properties(density=flow.inflow.density, kinematic_viscosity=viscosity)
    refuse_ill_posed(problem, geometry, fluid)
    drive = _drive(problem, geometry, fluid, flow)
    if drive.body:
        flow = flow.model_copy(
            update={"peak_mach": max(flow.peak_mach, flow.inflow.mach * _OVERSPEED[drive.kind])}
        )
    if flow.has_shocks and (flow.inflow.mach > 1 or not drive.body) and not problem.physics.time:
        # The wake of a supersonic body does not shed, and a shock that trembles is no unsteady flow.
        problem = problem.model_copy(
            update={"physics": problem.physics.model_copy(update={"time": "steady"})}
        )
        sources["physics.time"] = Source(
            kind="derived", value="steady", reason="the boundaries do not change"
        )
    if problem.physics.gravity:
        sources["physics.gravity"] = Source(
            kind="assumed", value="left out", reason="a fast gas hardly feels its weight"
        )
    regime = regime_from(problem, geometry, observed, fluid, drive, sources)
    wall_cell = regime.wall_cell if viscosity else drive.length / _WALL_CELLS
    return regime.model_copy(update={"physics": "compressible", "gas": flow, "wall_cell": wall_cell})


def inlet_with_level(problem: Problem) -> str | None:
    """A subsonic inlet cannot be given its pressure too. The outlet's is then found, so as to meet it."""
    if any(isinstance(one, Outlet) and one.pressure for one in problem.boundaries.values()):
        return None
    inlets = {name: one for name, one in _entries(problem).items() if isinstance(one, Inlet)}
    return next((name for name, one in inlets.items() if one.pressure and 0 < (one.mach or 0) < 1), None)


def _entries(problem: Problem) -> dict[str, Entry]:
    return {name: one for name, one in problem.boundaries.items() if isinstance(one, Inlet | FreeStream)}


def _driving(entry: Entry) -> StatedPressure | None:
    return entry.pressure or entry.total_pressure if isinstance(entry, Inlet) and not entry.mach else None


def _fluid(problem: Problem) -> tuple[Fluid, tuple[str, ...]]:
    name, region = next(iter(problem.regions.items()))
    assert region.fluid
    return region.fluid, ("regions", name, "fluid")


def _stated_back_pressure(problem: Problem) -> StatedPressure | None:
    outlets = (one.pressure for one in problem.boundaries.values() if isinstance(one, Outlet))
    streams = (one.pressure for one in _entries(problem).values() if not _driving(one))
    return next(filter(None, (*outlets, *streams)), None)


def _bare_pressures(problem: Problem) -> list[float]:
    """Those that say neither gauge nor absolute."""
    given = (
        getattr(one, key, None)
        for one in problem.boundaries.values()
        for key in ("pressure", "total_pressure")
    )
    return [each.pascals for each in given if each and not each.datum]


def _levels(problem: Problem, sources: Sources) -> tuple[float, float]:
    """What is added to a pressure with no datum, and the absolute pressure downstream."""
    stated, around = _stated_back_pressure(problem), _fluid(problem)[0].pressure
    ambient = around.absolute if around else ATMOSPHERE
    bare = _bare_pressures(problem)
    drives = [each.absolute for one in _entries(problem).values() if (each := _driving(one))]
    is_gauge = bool(bare) and (min(bare) <= 0 or (not stated and min(drives, default=math.inf) <= ambient))
    if bare:
        reason = "as absolute ones they would drive no flow" if is_gauge else "the gas is compressible"
        sources["boundaries.pressures"] = Source(
            kind="assumed", value="gauge" if is_gauge else "absolute", reason=reason
        )
    if not (stated or around):
        sources["boundaries.ambient_pressure"] = Source(
            kind="assumed", value="101325 Pa", reason="none is stated"
        )
    datum = ATMOSPHERE * is_gauge
    for name, boundary in problem.boundaries.items():
        if (own := getattr(boundary, "pressure", None)) and absolute(own, datum) <= 0:
            raise ProblemRefusedError(
                "a gas's absolute pressure must be above zero.", "boundaries", name, "pressure"
            )
    return datum, absolute(stated, datum) if stated else ambient


def _estimate(problem: Problem, geometry: Geometry, observed: Observed, sources: Sources) -> GasFlow:
    (fluid, place), entries = _fluid(problem), _entries(problem)
    stated = (one.temperature or getattr(one, "total_temperature", None) for one in entries.values())
    if not (temperature := fluid.temperature or next(filter(None, stated), None)):
        temperature = _ROOM
        sources[f"{'.'.join(place)}.temperature"] = Source(
            kind="assumed", value=f"{_ROOM} K", reason="none is stated"
        )
    datum, back = _levels(problem, sources)
    if observed.back_pressure:
        back, why = observed.back_pressure, "which gives the inlet its stated pressure"
        sources["boundaries.outlet_pressure"] = Source(kind="derived", value=f"{back:.6g} Pa", reason=why)
    gas = perfect_gas(fluid, place, temperature, back, sources)
    passage, inflows = passage_of(problem, geometry), {}
    for name in entries:
        inflows[name] = _Inflow(problem, geometry, gas, name, temperature, datum, back, passage).state(
            observed
        )
        if inflows[name].mach >= 1 and not entries[name].pressure:
            sources[f"boundaries.{name}.pressure"] = Source(
                kind="assumed", value=f"{back:.6g} Pa", reason="none is stated"
            )
    first = next(iter(inflows.values()))
    if fluid.density and not math.isclose(fluid.density, first.density, rel_tol=0.02):
        cause = f"its pressure and temperature give the gas {first.density:.4g} kg/m3. Leave this out."
        raise ProblemRefusedError(cause, *place, "density")
    fastest = max(inflows.values(), key=lambda state: state.mach)
    peak = fastest.mach
    if passage and peak < 1:
        mass = sum(state.mass_flux * geometry.surface(name).area for name, state in inflows.items())
        share = mass / passage.throat / gas.choked_flux(first.total_pressure, first.total_temperature)
        fastest = gas.state(first.total_pressure, first.total_temperature, gas.mach_at(share))
        peak = max(fastest.mach, gas.mach_after(first.total_pressure / back) if share > 0.9 else 0)
    return GasFlow(
        gas=gas,
        datum=datum,
        back_pressure=back,
        inflows=inflows,
        fastest=fastest,
        peak_mach=max(peak, observed.mach or 0),
    )


class _Inflow:
    """Works out the state on one inlet or free stream from what is given there."""

    def __init__(
        self,
        problem: Problem,
        geometry: Geometry,
        gas: PerfectGas,
        name: str,
        temperature: float,
        datum: float,
        back: float,
        passage: Passage | None,
    ) -> None:
        self.problem, self.geometry, self.gas, self.name, self.datum, self.back = (
            problem,
            geometry,
            gas,
            name,
            datum,
            back,
        )
        self.entry, self.area = (
            _entries(problem)[name],
            geometry.surface(name).area if not geometry.far_field else 0.0,
        )
        self.total: float | None = getattr(self.entry, "total_temperature", None)
        self.temperature = self.total or self.entry.temperature or temperature
        self.passage = passage

    def state(self, observed: Observed) -> State:
        if _driving(self.entry) or getattr(self.entry, "mass_flow_rate", None):
            return self._from_rest(observed.mass_flows.get(self.name))
        gas, stated, mach = self.gas, self.entry.pressure, self._mach()
        if self.passage and mach < 1 and gas.flux_share(mach) * self.area > self.passage.throat:
            most = gas.mach_at(self.passage.throat / self.area)
            raise self._refusal(
                f"the passage chokes at an inlet Mach number of {most:.3g}, and this is {mach:.3g}. "
                "Give a total_pressure or a mass_flow_rate."
            )
        pressure = absolute(stated, self.datum) if stated else self.back
        if self.passage and mach < 1 and not stated:
            leaving = gas.mach_at(gas.flux_share(mach) * self.area / self.passage.exit)
            pressure *= gas.compression(leaving) / gas.compression(mach)
        return gas.static(pressure, self.temperature / (gas.heating(mach) if self.total else 1), mach)

    def _mach(self) -> float:
        if self.entry.mach:
            return self.entry.mach
        speed = self._slow_speed(self.entry, self.back)
        static = self.temperature - bool(self.total) * speed**2 / 2 / self.gas.heat_capacity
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
        if stated := _driving(self.entry):
            if (total := absolute(stated, self.datum)) <= self.back:
                raise self._refusal(f"its pressure is not over the {self.back:.6g} Pa absolute downstream.")
            mean = (total + self.back) / 2
            drop = self.entry.model_copy(
                update={"pressure": None, "total_pressure": StatedPressure(total - self.back)}
            )
            with_friction = (
                self._slow_speed(drop, mean) * self.area * mean / gas.gas_constant / self.temperature
            )
            mass = found or min(mass_flow(total), with_friction)
        else:
            mass = self.entry.mass_flow_rate or 0.0
            total = brentq(lambda each: mass_flow(each) - mass, self.back, 1e9 * self.back)
        mach = gas.mach_at(min(mass / self.area / gas.choked_flux(total, self.temperature), 0.999))
        is_static = self.entry.temperature is not None
        return gas.state(
            total * (gas.compression(mach) if self.entry.pressure else 1),
            self.temperature * (gas.heating(mach) if is_static else 1),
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
        physics = self.problem.physics.model_copy(update={"gravity": None})
        alone = self.problem.model_copy(
            update={"boundaries": others | {self.name: entry}, "physics": physics}
        )
        return drive_of(alone, self.geometry, fluid, {}).speeds[self.name]

    def _refusal(self, cause: str) -> ProblemRefusedError:
        return ProblemRefusedError(cause, "boundaries", self.name)


def _drive(problem: Problem, geometry: Geometry, fluid: Properties, flow: GasFlow) -> Drive:
    """In a duct, the speed and the length are those of the throat."""
    unset = dict.fromkeys(("reynolds", "flow_rate"))
    by_speed = {
        name: problem.boundaries[name].model_copy(update=unset | {"speed": state.speed})
        for name, state in flow.inflows.items()
    }
    drive = drive_of(
        problem.model_copy(update={"boundaries": problem.boundaries | by_speed}), geometry, fluid, {}
    )
    if drive.body or not (passage := passage_of(problem, geometry)):
        return drive
    if flow.inflow.mach > 1:
        return drive.model_copy(
            update={
                "speed": flow.fastest.speed,
                "length": min(drive.length, 4 * geometry.volume() / geometry.whole.area),
            }
        )
    # The drive's port carries the whole flow at the inlet's density, which gives its area.
    port = sum(speed * geometry.surface(name).area for name, speed in drive.speeds.items()) / drive.speed
    narrowing = min(passage.throat / port, 1) ** (1 if geometry.dimensions == "2d" else 0.5)
    return drive.model_copy(
        update={
            "speed": flow.fastest.speed,
            "length": drive.length * narrowing,
            "about": "the narrowest passage",
        }
    )
