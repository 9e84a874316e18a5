"""Each region's regime: what moves its fluid, how hot it will get, and the wall cells that follow."""

import math

import numpy as np

from foam_agent.build.compiler.drive import Drive, drive_of, reference_pressure
from foam_agent.build.compiler.fluid import Properties
from foam_agent.build.compiler.regime import Observed, Regime, regime_from
from foam_agent.build.compiler.soundness import (
    refuse_gravity_out_of_plane,
    refuse_ill_posed,
    refuse_periodic_pull,
)
from foam_agent.build.compiler.thermal.buoyancy import as_buoyant, buoyant_length, heat_of, natural_drive
from foam_agent.build.compiler.thermal.heating import ENTRIES, is_heated, powers
from foam_agent.build.compiler.thermal.materials import Material, fluid_material, solid_material
from foam_agent.build.compiler.thermal.soundness import (
    refuse_moving_solid,
    refuse_no_level,
    refuse_other_physics,
    refuse_still,
)
from foam_agent.build.compiler.thermal.state import Heat
from foam_agent.build.compiler.thermal.sublayer import misleads_wall_functions, with_resolved_walls
from foam_agent.geometry.faces import TWIN, Geometry
from foam_agent.geometry.regions import interfaces, region_alone
from foam_agent.problem.boundaries import FreeStream, Inlet, Wall
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.fluids import ATMOSPHERE, ROOM_TEMPERATURE, fluid_properties
from foam_agent.problem.model import Problem
from foam_agent.problem.sources import Sources, assumed, derived
from foam_agent.problem.temperatures import stated_temperatures

_OIL_PRANDTL = 20


def regime_for(problem: Problem, geometry: Geometry, observed: Observed) -> Regime:
    """That of the region with the finest wall cells, which sets the mesh. `regions` has every one's."""
    refuse_no_level(problem, geometry)
    is_conjugate = len(problem.regions) > 1 and any(region.fluid for region in problem.regions.values())
    regimes = {}
    for name, region in problem.regions.items():
        seen = observed.regions.get(name, Observed()).model_copy(
            update={"oscillates": observed.oscillates and not is_conjugate}
        )
        regimes[name] = (_flow if region.fluid else _conduction)(problem, geometry, name, seen)
    if is_conjugate and not all(regime.steady for regime in regimes.values()):
        cause = "this flow is unsteady, and the compiler solves a fluid among other regions only as steady."
        raise ProblemRefusedError(
            f"{cause} Ask for `time: steady`, or solve the fluid alone.", "physics", "time"
        )
    flows = [regime for name, regime in regimes.items() if problem.regions[name].fluid]
    lead = min(flows, key=lambda one: one.wall_cell) if flows else _slowest(geometry, list(regimes.values()))
    shared = {"physics": "thermal", "steady": all(regime.steady for regime in regimes.values())}
    sources = {key: source for regime in (*regimes.values(), lead) for key, source in regime.sources.items()}
    regimes = {name: regime.model_copy(update=shared) for name, regime in regimes.items()}
    return lead.model_copy(
        update=shared | {"regions": regimes, "sources": sources | _insulated(problem, geometry)}
    )


def _insulated(problem: Problem, geometry: Geometry) -> Sources:
    sources = {}
    for patch in geometry.patches:
        wall = problem.boundaries.get(patch)
        if not patch.endswith(TWIN) and (wall is None or (isinstance(wall, Wall) and not is_heated(wall))):
            sources[f"boundaries.{patch}.heat_flux"] = assumed(
                "0 W/m2, so insulated", "no heat is stated for these faces"
            )
    return sources


def _start(whole: Problem, own: Problem, name: str, sources: Sources) -> float:
    """The temperature of what enters, or else the material's own, or else the middle of those stated."""
    region = own.regions[name]
    material = region.fluid or region.solid
    assert material
    entries = {key: one for key, one in own.boundaries.items() if isinstance(one, ENTRIES)}
    stated = stated_temperatures(whole)
    is_timed = whole.physics.end_time
    inflows = [one.temperature for one in whole.boundaries.values() if isinstance(one, ENTRIES)]
    start = next(filter(None, (one.temperature for one in entries.values())), material.temperature)
    if not start and (entries or is_timed):
        named = fluid_properties(region.fluid.name) if region.fluid and region.fluid.name else None
        shared = None if entries else next(filter(None, inflows), None)
        start = shared or (named.temperature if named else ROOM_TEMPERATURE)
    for key in (key for key, one in entries.items() if not one.temperature):
        reason = "that of the fluid" if material.temperature else "none is stated"
        value = f"{material.temperature or start:.5g} K"
        sources[f"boundaries.{key}.temperature"] = assumed(value, reason)
    if is_timed and not material.temperature:
        key = f"regions.{name}.{'fluid' if region.fluid else 'solid'}.temperature"
        sources[key] = assumed(f"{start:.5g} K at the start")
    return start or ((min(stated) + max(stated)) / 2 if stated else ROOM_TEMPERATURE)


def _conduction(whole: Problem, geometry: Geometry, name: str, _: Observed) -> Regime:
    """The speed is that at which heat diffuses, so that the time scale is the solid's own."""
    problem, own = region_alone(whole, geometry, name)
    solid, end = problem.regions[name].solid, problem.physics.end_time
    assert solid
    refuse_moving_solid(problem, name)
    sources: Sources = {}
    start = _start(whole, problem, name, sources)
    material = solid_material(solid, ("regions", name, "solid"), start, bool(end), sources)
    length = own.hydraulic_diameter
    stated = [start, *stated_temperatures(whole)]
    # In a short time the heat reaches only a thin skin.
    skin = math.sqrt(material.diffusivity * end) if end else math.inf
    return Regime(
        fluid=Properties(density=material.at("density"), kinematic_viscosity=material.diffusivity),
        drive=Drive(
            kind="enclosure", speed=material.diffusivity / length, length=length, about="the thickness"
        ),
        reynolds=1,
        turbulence=None,
        wall_functions=False,
        wall_cell=min(length / 20, skin / 6),
        friction_speed=material.diffusivity / length,
        steady=not end,
        end_time=end,
        heat=Heat(material=material, low=min(stated), high=max(stated)),
        sources=sources,
    )


def _slowest(geometry: Geometry, solids: list[Regime]) -> Regime:
    """Solids alone are meshed by the size of the whole, since a thin layer needs few cells along it."""
    regime = max(solids, key=lambda one: one.time_scale)
    length = geometry.hydraulic_diameter
    drive = regime.drive.model_copy(update={"length": length, "speed": length / regime.time_scale})
    wall_cell = min(one.wall_cell for one in solids) if regime.end_time else length / 20
    return regime.model_copy(update={"drive": drive, "wall_cell": wall_cell})


def _flow(whole: Problem, geometry: Geometry, name: str, observed: Observed) -> Regime:
    problem, own = region_alone(whole, geometry, name)
    sources = Sources()
    material = _fluid(whole, problem, name, sources)
    density = material.at("density")
    fluid = Properties(density=density, kinematic_viscosity=material.at("viscosity") / density)
    refuse_ill_posed(problem, own, fluid)
    refuse_periodic_pull(problem, own, "heat transfer")
    forced = _forced(problem, own, fluid, material, observed)
    if len(material.values["density"]) > 1:
        refuse_gravity_out_of_plane(problem)
    reach = buoyant_length(problem, own)
    low, high = _expected(whole, geometry, name, material, forced, reach.length)
    friction = _friction_rise(problem, material, forced, high - low)
    low, high = observed.temperatures or (low, high + friction)
    heat = heat_of(problem, own, material, (low, high), reach, forced)
    refuse_still(problem, name, heat)
    buoyant, drive = as_buoyant(problem, heat), forced or natural_drive(problem, own, heat, reach)
    regime = regime_from(buoyant, own, observed, fluid, drive, sources)
    is_misled = regime.wall_functions and misleads_wall_functions(whole, material, low, high)
    if is_misled and (resolved := with_resolved_walls(buoyant, own, regime)):
        reason = (
            f"the Reynolds number is {regime.reynolds:.4g}, and the viscosity changes across the sublayer"
        )
        sources["physics.turbulence"] = derived("SpalartAllmaras", f"{reason}, which is therefore resolved")
        regime = regime_from(resolved, own, observed, fluid, drive, sources)
    joints = {f"boundaries.{patch}" for patch in interfaces(geometry, name)}
    notes = {key: source for key, source in regime.sources.items() if key not in joints}
    if buoyant.physics.turbulence != problem.physics.turbulence:
        reason = f"the Rayleigh number is {heat.rayleigh:.3g}, on {reach.about} of {reach.length:.4g} m"
        is_guess = powers(whole, geometry) and not observed.temperatures
        reason += f" and {'a first guess of ' * bool(is_guess)}{high - low:.3g} K"
        notes["physics.turbulence"] = derived(regime.turbulence or "laminar", reason)
    wall_cell = _wall_cell(problem, regime, heat, reach.length)
    heat = heat.model_copy(update={"has_friction": friction > 0 and not regime.turbulence})
    regime = regime.model_copy(update={"heat": heat, "wall_cell": wall_cell, "sources": notes})
    refuse_other_physics(whole, geometry, name, regime)
    return regime


def _fluid(whole: Problem, problem: Problem, name: str, sources: Sources) -> Material:
    stated, has_gravity = problem.regions[name].fluid, bool(problem.physics.gravity)
    assert stated
    pressure = stated.pressure.absolute if stated.pressure else ATMOSPHERE + reference_pressure(problem)[1]
    start = _start(whole, problem, name, sources)
    material = fluid_material(stated, ("regions", name, "fluid"), start, pressure, has_gravity, sources)
    if len(whole.regions) > 1 and len(material.values["heat_capacity"]) > 1:
        # OpenFOAM's shared matrix loses heat at an interface in the ratio of the two sides' heat capacities.
        held = material.values | {"heat_capacity": (material.at("heat_capacity"),)}
        material, key = material.model_copy(update={"values": held}), f"regions.{name}.fluid.heat_capacity"
        sources[key] = sources[key].model_copy(
            update={"reason": f"{stated.name}, from CoolProp. It is held constant"}
        )
    if has_gravity and len(material.values["density"]) == 1:
        reason = "none is stated, so there is no buoyancy"
        sources[f"regions.{name}.fluid.expansion"] = assumed("0 1/K", reason)
    return material


def _forced(
    problem: Problem, geometry: Geometry, fluid: Properties, material: Material, observed: Observed
) -> Drive | None:
    boundaries = dict(problem.boundaries)
    moving = (wall.velocity or wall.rotation for wall in problem.boundaries_of(Wall).values())
    if not (problem.boundaries_of(Inlet, FreeStream) or any(moving)):
        return None
    for name, inlet in problem.boundaries_of(Inlet).items():
        if inlet.mass_flow_rate:
            density = material.at("density", entering_temperature(problem, name, material))
            flow = inlet.mass_flow_rate / density
            boundaries[name] = inlet.model_copy(update={"mass_flow_rate": None, "flow_rate": flow})
    return drive_of(problem.model_copy(update={"boundaries": boundaries}), geometry, fluid, observed.flows)


def entering_temperature(problem: Problem, patch: str, material: Material) -> float:
    """For a problem of one region."""
    fluid = next(iter(problem.regions.values())).fluid
    stated = getattr(problem.boundaries.get(patch), "temperature", None)
    return stated or (fluid and fluid.temperature) or material.temperature


def _expected(
    problem: Problem, geometry: Geometry, name: str, material: Material, forced: Drive | None, height: float
) -> tuple[float, float]:
    """A first guess, which only chooses the regime and the first mesh."""
    stated = [material.temperature, *stated_temperatures(problem)]
    own = region_alone(problem, geometry, name)[1]
    heats = powers(problem, geometry)
    flux = sum(map(abs, heats)) / own.whole.area
    rise = 0.0
    if flux and forced:
        peclet = forced.speed * forced.length / material.diffusivity
        rise = flux * forced.length / material.at("conductivity") / (4 + 0.02 * peclet**0.8)
    elif flux:
        pull = problem.physics.gravity_size * material.density_spread(stated[0], stated[0] + 10) / 10
        conducted = flux * height / material.at("conductivity")
        diffusion = material.diffusivity * material.at("viscosity") / material.at("density")
        rise = conducted / max(1, 0.5 * (pull * conducted * height**3 / (diffusion or math.inf)) ** 0.2)
    cools, warms = any(each < 0 for each in heats), any(each > 0 for each in heats)
    return min(stated) - rise * cools, max(stated) + rise * warms


def _friction_rise(problem: Problem, material: Material, forced: Drive | None, span: float) -> float:
    """By how much shear could warm an oil, where that matters and can be solved.

    A source for it is right only with constant properties, since a tabulated enthalpy holds the pressure's
    work already, and only in a viscous liquid, whose kinetic energy is small beside that heat.
    """
    if not forced or material.temperatures or material.prandtl < _OIL_PRANDTL or problem.zones:
        return 0.0
    rise = material.at("viscosity") * forced.speed**2 / 2 / material.at("conductivity")
    return rise if rise > problem.accuracy * span else 0.0


def _wall_cell(problem: Problem, regime: Regime, heat: Heat, height: float) -> float:
    """The thermal layer is thinner than the flow's by the cube root of the Prandtl number."""
    if regime.wall_functions:
        return regime.wall_cell
    usual = regime.wall_cell
    if regime.turbulence and not problem.mesh.y_plus and (problem.dimensions == "3d" or heat.is_buoyant):
        # A y+ of 1 on the coarsest level. Less would cost too much here, and the band shows what is left.
        usual = 2 * regime.fluid.kinematic_viscosity / regime.friction_speed
    thinning = max(heat.material.prandtl / (7 if regime.turbulence else 1), 1) ** (1 / 3)
    buoyant = height / max(20, 3 * heat.rayleigh**0.25) if heat.is_buoyant else np.inf
    is_only_buoyant = heat.is_natural and not regime.turbulence
    return float(buoyant if is_only_buoyant else min(usual / thinning, buoyant))
