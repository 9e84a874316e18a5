"""Whether a gas is compressible, and the one-dimensional estimate that chooses its solver and mesh."""

import math

from foam_agent.build.compiler.drive import Drive, drive_of
from foam_agent.build.compiler.fluid import Properties
from foam_agent.build.compiler.gas.inflow import Entry, Inflow, driving_pressure
from foam_agent.build.compiler.gas.passage import passage_of
from foam_agent.build.compiler.gas.state import GasFlow, absolute, perfect_gas
from foam_agent.build.compiler.regime import Observed, Regime, regime_from
from foam_agent.build.compiler.soundness import refuse_ill_posed
from foam_agent.geometry.faces import Geometry
from foam_agent.problem.boundaries import FreeStream, Inlet, Outlet
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.fluids import ATMOSPHERE, ROOM_TEMPERATURE
from foam_agent.problem.materials import Fluid
from foam_agent.problem.model import Problem
from foam_agent.problem.sources import Sources, assumed, derived
from foam_agent.problem.values import StatedPressure

_MOST_MACH = 0.3
_MOST_COMPRESSION = 0.05
"""Of the absolute pressure. It is about that of a gas at that Mach number."""
_OVERSPEED = {"slender_body": 1.4, "bluff_body": 1.9}
"""The highest Mach number round a body, over that of the stream."""
_WALL_CELLS = 40
"""Across the flow's length, beside a wall with slip. Shocks and expansions start at walls."""


def why_compressible(problem: Problem, geometry: Geometry, slow: Regime, observed: Observed) -> str:
    """`slow` is the regime at constant density. Empty if that holds."""
    if not (sound := slow.fluid.sound_speed):
        return ""
    passage, speed = passage_of(problem, geometry), slow.drive.speed
    drops = [observed.pressure_span or 0.0]
    for name, inlet in _entries(problem).items():
        if stated := driving_pressure(inlet):
            back = _stated_back_pressure(problem)
            drops.append(stated.gauge - (back.gauge if back else 0))
        elif passage:
            speed = max(speed, slow.drive.speeds[name] * geometry.surface(name).area / passage.throat)
    mach = max(speed / sound, observed.mach or 0)
    return why_density_varies(mach, max(drops) / (slow.fluid.pressure or ATMOSPHERE))


def why_density_varies(mach: float, compression: float) -> str:
    """`compression` is the span of the pressure, as a share of the absolute one."""
    if mach > _MOST_MACH:
        return f"at constant density the gas would reach Mach {mach:.2g}"
    if compression > _MOST_COMPRESSION:
        return f"the pressure varies by {compression:.0%} of that at which the gas was looked up"
    return ""


def refuse_unclear_datum(problem: Problem, why: str) -> None:
    """A few kPa may have been written as gauge, by someone who took the gas to be slow."""
    bare = _bare_pressures(problem)
    if bare and min(bare) > 0 and max(bare) < ATMOSPHERE and _stated_back_pressure(problem):
        cause = f"{why}, so it is compressible. Write gauge or absolute after each pressure."
        raise ProblemRefusedError(cause, "boundaries")


def gas_regime(problem: Problem, geometry: Geometry, observed: Observed, why: str) -> Regime:
    sources: Sources = {"physics.compressible": derived("a perfect gas", why)}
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
        problem = problem.with_physics(time="steady")
        sources["physics.time"] = derived("steady", "the boundaries do not change")
    if problem.physics.gravity:
        sources["physics.gravity"] = assumed("left out", "a fast gas hardly feels its weight")
    regime = regime_from(problem, geometry, observed, fluid, drive, sources)
    wall_cell = regime.wall_cell if viscosity else drive.length / _WALL_CELLS
    return regime.model_copy(update={"physics": "compressible", "gas": flow, "wall_cell": wall_cell})


def inlet_with_level(problem: Problem) -> str | None:
    """A subsonic inlet cannot be given its pressure too. The outlet's is then found, so as to meet it."""
    if any(outlet.pressure for outlet in problem.boundaries_of(Outlet).values()):
        return None
    inlets = problem.boundaries_of(Inlet)
    return next((name for name, one in inlets.items() if one.pressure and 0 < (one.mach or 0) < 1), None)


def _entries(problem: Problem) -> dict[str, Entry]:
    return {name: one for name, one in problem.boundaries.items() if isinstance(one, Inlet | FreeStream)}


def _fluid(problem: Problem) -> tuple[Fluid, tuple[str, ...]]:
    name, region = next(iter(problem.regions.items()))
    assert region.fluid
    return region.fluid, ("regions", name, "fluid")


def _stated_back_pressure(problem: Problem) -> StatedPressure | None:
    outlets = (outlet.pressure for outlet in problem.boundaries_of(Outlet).values())
    streams = (one.pressure for one in _entries(problem).values() if not driving_pressure(one))
    return next(filter(None, (*outlets, *streams)), None)


def _bare_pressures(problem: Problem) -> list[float]:
    """Those that say neither gauge nor absolute."""
    given = (
        getattr(one, key, None)
        for one in problem.boundaries.values()
        for key in ("pressure", "total_pressure")
    )
    return [each.pascals for each in given if each and not each.datum]


def _ambient(problem: Problem) -> float:
    return stated.absolute if (stated := _fluid(problem)[0].pressure) else ATMOSPHERE


def _levels(problem: Problem, sources: Sources) -> tuple[float, float]:
    """What is added to a pressure with no datum, and the absolute pressure downstream."""
    stated, ambient, bare = _stated_back_pressure(problem), _ambient(problem), _bare_pressures(problem)
    drives = [each.absolute for one in _entries(problem).values() if (each := driving_pressure(one))]
    is_gauge = bool(bare) and (min(bare) <= 0 or (not stated and min(drives, default=math.inf) <= ambient))
    if bare:
        reason = "as absolute ones they would drive no flow" if is_gauge else "the gas is compressible"
        sources["boundaries.pressures"] = assumed("gauge" if is_gauge else "absolute", reason)
    if not (stated or _fluid(problem)[0].pressure):
        sources["boundaries.ambient_pressure"] = assumed("101325 Pa")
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
        temperature = ROOM_TEMPERATURE
        sources[f"{'.'.join(place)}.temperature"] = assumed(f"{ROOM_TEMPERATURE} K")
    datum, back = _levels(problem, sources)
    if observed.back_pressure:
        back, why = observed.back_pressure, "which gives the inlet its stated pressure"
        sources["boundaries.outlet_pressure"] = derived(f"{back:.6g} Pa", why)
    gas = perfect_gas(fluid, place, temperature, back, sources)
    passage, inflows = passage_of(problem, geometry), {}
    for name, entry in entries.items():
        own = getattr(entry, "total_temperature", None) or entry.temperature or temperature
        inflow = Inflow(problem, geometry, passage, gas, datum, back, name, entry, own)
        inflows[name] = inflow.state(observed.mass_flows.get(name))
        if inflows[name].mach >= 1 and not entry.pressure:
            sources[f"boundaries.{name}.pressure"] = assumed(f"{back:.6g} Pa")
    first = next(iter(inflows.values()))
    if fluid.density and not math.isclose(fluid.density, first.density, rel_tol=0.02):
        cause = f"its pressure and temperature give the gas {first.density:.4g} kg/m3. Leave this out."
        raise ProblemRefusedError(cause, *place, "density")
    _refuse_second_level(problem, back, is_supersonic=first.mach >= 1)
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
        start=fluid.temperature if problem.physics.end_time else None,
    )


def _refuse_second_level(problem: Problem, back: float, *, is_supersonic: bool) -> None:
    """A way out with no pressure gets that of the first outlet, but its user may mean the ambient one."""
    exits = {name: one for name, one in problem.boundaries.items() if one.type in ("outlet", "opening")}
    is_stated = any(getattr(one, "pressure", None) for one in exits.values())
    if not is_stated or math.isclose(back, _ambient(problem), rel_tol=0.02):
        return
    for name, one in exits.items():
        if one.type == "opening" or not (getattr(one, "pressure", None) or is_supersonic):
            cause = f"another outlet is at {back:.6g} Pa absolute. Make this an outlet with its own pressure."
            raise ProblemRefusedError(cause, "boundaries", name)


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
        length = min(drive.length, geometry.hydraulic_diameter)
        return drive.model_copy(update={"speed": flow.fastest.speed, "length": length})
    # The drive's port carries the whole flow at the inlet's density, which gives its area.
    port = sum(speed * geometry.surface(name).area for name, speed in drive.speeds.items()) / drive.speed
    narrowing = min(passage.throat / port, 1) ** (1 if geometry.dimensions == "2d" else 0.5)
    length, about = drive.length * narrowing, "the narrowest passage"
    return drive.model_copy(update={"speed": flow.fastest.speed, "length": length, "about": about})
