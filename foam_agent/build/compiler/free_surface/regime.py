"""The two fluids of a free surface, the waves or the inflow that drive them, and the cells that they need."""

import math

import numpy as np

from foam_agent.build.compiler.drive import Drive, drive_of
from foam_agent.build.compiler.fluid import DENSEST_GAS, Properties, properties_of
from foam_agent.build.compiler.free_surface.state import Phases
from foam_agent.build.compiler.regime import Observed, Regime, regime_from
from foam_agent.build.compiler.soundness import (
    refuse_gravity_out_of_plane,
    refuse_ill_posed,
    refuse_periodic_pull,
)
from foam_agent.geometry.distances import connected_groups
from foam_agent.geometry.faces import FREE_SURFACE, Floats, Geometry, Surface
from foam_agent.problem.answers import Oscillation
from foam_agent.problem.boundaries import Inlet
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.fluids import fluid_properties
from foam_agent.problem.materials import Fluid
from foam_agent.problem.model import Problem, Unsteady
from foam_agent.problem.regions import Fill
from foam_agent.problem.sources import Sources, assumed, derived, looked_up

_CELLS = {2: (1000, 5000), 3: (4000, 16000)}
"""The least and the most on the coarsest level."""
_ACROSS_FILL, _LEAST_ACROSS_FILL = 14, 3
_PERIODS = 8


def regime_for(problem: Problem, geometry: Geometry, observed: Observed) -> Regime:
    sources: Sources = {}
    refuse_gravity_out_of_plane(problem)
    refuse_periodic_pull(problem, geometry, "a free surface")
    phases = _phases(problem, geometry, sources)
    heavy = max(phases.fill, phases.around, key=lambda fluid: fluid.density or 0)
    refuse_ill_posed(problem, geometry, heavy)
    length, frequency = _slowest_wave(problem, geometry, phases)
    drive = _drive(problem, geometry, heavy, length, frequency)
    sources |= _inflows(problem, geometry)
    problem = problem.with_physics(time=_time(problem, drive, frequency, sources))
    if not (drive.speeds or problem.physics.turbulence):
        problem = problem.with_physics(turbulence="laminar")
        sources["physics.turbulence"] = derived(
            "laminar", "nothing flows in, and a model of turbulence would damp the waves"
        )
    regime = regime_from(problem, geometry, observed, heavy, drive, sources)
    # Spalding's law holds at any height of the wall's cell, so the cells can be even and all be refined.
    own = {"phases": phases, "wall_cell": phases.cell, "wall_functions": regime.turbulence is not None}
    return regime.model_copy(update={"physics": "free_surface", **own})


def free_surface_of(geometry: Geometry) -> Surface:
    return Surface([face for face in geometry.fill if face.patch == FREE_SURFACE], geometry.dimensions)


def _inflows(problem: Problem, geometry: Geometry) -> Sources:
    """An inlet above a pool brings in gas, which its user has to be told."""
    fill, sources = Surface(geometry.fill, geometry.dimensions), Sources()
    for name in problem.boundaries_of(Inlet):
        if not any(
            fill.distance(at) < 1e-6 * np.ptp(fill.corners) for at in _samples(geometry.surface(name))
        ):
            value = f"that of '{next(iter(problem.regions))}'"
            reason = "the fill does not lie on this inlet at the start"
            sources[f"boundaries.{name}.fluid"] = assumed(value, reason)
    return sources


def _samples(surface: Surface) -> Floats:
    """A few points on it, near its corners."""
    corners = surface.corners[:: len(surface.corners) // 10 + 1]
    return np.asarray(0.99 * corners + 0.01 * corners.mean(axis=1, keepdims=True)).reshape(-1, 3)


def _phases(problem: Problem, geometry: Geometry, sources: Sources) -> Phases:
    name, zone = next(iter(problem.zones_of(Fill).items()))
    owner, region = next(iter(problem.regions.items()))
    assert region.fluid
    if not free_surface_of(geometry).faces:
        raise ProblemRefusedError(
            "it fills the whole domain, so there is no free surface.", "zones", name, "shape"
        )
    fluids = {("zones", name, "fluid"): zone.fluid, ("regions", owner, "fluid"): region.fluid}
    temperature = zone.fluid.temperature or region.fluid.temperature
    found = {place: properties_of(fluid, place, temperature, sources) for place, fluid in fluids.items()}
    for place, properties in found.items():
        if not properties.density:
            raise ProblemRefusedError("each fluid at a free surface needs its density.", *place)
    fill, around = found.values()
    if fill.is_inviscid != around.is_inviscid:
        raise ProblemRefusedError("both fluids must be viscous, or neither.", "zones", name, "fluid")
    if fill.sound_speed and around.sound_speed:
        raise ProblemRefusedError(
            "two gases mix, and the compiler does not build a mixture.", "zones", name, "fluid"
        )
    if zone.fluid.name and zone.fluid.name == region.fluid.name:
        cause = "a fluid has no surface against itself, and the compiler does not build mixing."
        raise ProblemRefusedError(cause, "zones", name, "fluid")
    tension, key = zone.surface_tension, f"zones.{name}.surface_tension"
    if tension is None:
        tension = _tension(zone.fluid, around, temperature) or _tension(region.fluid, fill, temperature)
        sources[key] = (
            looked_up(f"{tension:.4g} N/m", "of the liquid against its vapour, from CoolProp")
            if tension
            else assumed("0 N/m", "none is stated, or known for these two fluids")
        )
    return Phases(fill=fill, around=around, surface_tension=tension, cell=_cell(geometry, name))


def _tension(liquid: Fluid, other: Properties, temperature: float | None) -> float:
    if not liquid.name or (other.density or 0) > DENSEST_GAS:
        return 0.0
    found = fluid_properties(
        liquid.name, liquid.temperature or temperature, liquid.pressure and liquid.pressure.absolute
    )
    return (found.surface_tension or 0.0) if found else 0.0


def _cell(geometry: Geometry, name: str) -> float:
    count = 3 if geometry.dimensions == "3d" else 2
    whole, fill = (Surface(faces, "3d" if count == 3 else "2d") for faces in (geometry.faces, geometry.fill))
    surface = Surface(free_surface_of(geometry).faces, fill.dimensions)
    # It is the diameter of a drop or a bubble.
    thickness = 2 * count * min(fill.volume, whole.volume - fill.volume) / surface.area
    largest, smallest = ((whole.volume / cells) ** (1 / count) for cells in _CELLS[count])
    cell = max(min(largest, thickness / _ACROSS_FILL), smallest)
    if thickness < _LEAST_ACROSS_FILL * cell:
        cause = (
            f"one fluid is only about {thickness:.2g} m across, too little for the even cells "
            f"of {cell:.2g} m that this domain allows. Make the domain smaller."
        )
        raise ProblemRefusedError(cause, "zones", name, "shape")
    return float(cell)


def _slowest_wave(problem: Problem, geometry: Geometry, phases: Phases) -> tuple[float, float]:
    """The surface's width, and about the angular frequency of the wave that spans it."""
    surface, (fill, around) = free_surface_of(geometry), phases.densities
    width = surface.size
    number = math.pi / width
    weight = problem.physics.gravity_size * abs(fill - around)
    filled = Surface(geometry.fill, geometry.dimensions).volume
    depth = (filled if fill > around else geometry.volume() - filled) / surface.area
    restoring = (weight * number + phases.surface_tension * number**3) / (fill + around)
    squared = restoring * math.tanh(number * depth)
    if weight and len(connected_groups(surface.faces)) > 1:
        # Between two surfaces, as in a U-tube, the whole liquid swings as one column.
        squared = min(squared, weight / (fill + around) / depth)
    return width, math.sqrt(squared)


def _drive(problem: Problem, geometry: Geometry, heavy: Properties, length: float, frequency: float) -> Drive:
    waves = Drive(
        kind="enclosure", speed=frequency * length / math.pi, length=length, about="the surface's width"
    )
    moving = (
        getattr(one, key, None) for one in problem.boundaries.values() for key in ("velocity", "rotation")
    )
    if frequency and not (any(moving) or problem.boundaries_of(Inlet)):
        return waves
    for name, inlet in problem.boundaries_of(Inlet).items():
        if key := inlet.given("mass_flow_rate", "reynolds"):
            raise ProblemRefusedError(
                "with two fluids, give an inlet's speed, flow_rate or pressure.", "boundaries", name, key[0]
            )
    return drive_of(problem.with_physics(gravity=None), geometry, heavy, {}).model_copy(update={"body": ()})


def _time(problem: Problem, drive: Drive, frequency: float, sources: Sources) -> Unsteady:
    if end := problem.physics.end_time:
        return Unsteady(end=end)
    if frequency and any(isinstance(answer, Oscillation) for answer in problem.answers.values()):
        end = float(f"{_PERIODS * 2 * np.pi / frequency:.2g}")
        sources["physics.time"] = derived(f"until {end:g} s", f"about {_PERIODS} periods of the slowest wave")
        return Unsteady(end=end)
    cause = (
        "a free surface is followed in time. Give `time: {end: ...}`. "
        f"The flow here crosses its own length in about {drive.length / drive.speed:.1g} s."
    )
    raise ProblemRefusedError(cause, "physics", "time")
