"""What the fields that were found say about the physics that was left out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foam_agent.answers.compiled.heat import WALL_FLUX
from foam_agent.answers.compiled.meter import CROSSED, MeshedProblem
from foam_agent.build.compiler.files import gravity_of
from foam_agent.build.compiler.gas.regime import why_density_varies
from foam_agent.build.compiler.setup import Setup
from foam_agent.build.compiler.thermal.caveats import phase_doubts, physics_finding
from foam_agent.build.compiler.thermal.heating import held_temperature
from foam_agent.build.compiler.thermal.materials import Material, celsius
from foam_agent.build.compiler.thermal.sublayer import misleads_wall_functions
from foam_agent.checks.findings import Finding
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.snapshot import Snapshot
from foam_agent.problem.answers import is_about_heat
from foam_agent.problem.fluids import fluid_properties
from foam_agent.problem.model import Problem
from foam_agent.problem.regions import Region
from foam_agent.problem.values import unit_vector

_SLACK = 5.0
_NEAR_ROOM = (170, 600)
"""In K. Past these, the conductivity of a steel or of silicon is far from that in a room."""
_MOST_DENSITY_SPREAD = 0.3
_DUCT_TRANSITION = (1500, 4000)
_STEADY_FROM_BELOW = 2e6
"""The Rayleigh number up to which a space that is heated from below may have steady rolls."""
_CORNERS = (1, 99)
"""Percentiles, since values at a corner have no limit."""


@dataclass(frozen=True)
class Solved:
    """One region after the solve."""

    setup: Setup
    now: Snapshot
    is_alone: bool

    @property
    def name(self) -> str:
        return next(iter(self.setup.problem.regions))

    @property
    def region(self) -> Region:
        return self.setup.problem.regions[self.name]

    @property
    def material(self) -> Material:
        return self.setup.heat.material

    @cached_property
    def extremes(self) -> tuple[float, float]:
        found = np.append(self.now.faces("T"), self.now.cells("T"))
        return float(found.min()), float(found.max())

    @cached_property
    def mean(self) -> float:
        return float(np.average(self.now.cells("T")[:, 0], weights=self.now.volumes))

    @cached_property
    def fluxes(self) -> Floats:
        """Into the region, on each face of its boundary."""
        return self.now.faces(WALL_FLUX)[:, 0] if self.now.has(WALL_FLUX) else 0 * self.now.sizes


def heat_doubts(on: MeshedProblem) -> Iterator[Finding]:
    regions = [Solved(part.setup, part.last_fields(), len(on.parts) == 1) for part in on.parts]
    span = float(np.ptp([one.extremes for one in regions])) if regions else 0
    asks_heat = any(map(is_about_heat, on.setup.problem.answers.values()))
    allowed = on.setup.problem.accuracy * span if asks_heat else math.inf
    for one in regions:
        if changes := list(phase_doubts(one.name, one.material, *one.extremes)):
            yield from changes
        elif why := _fluid_range(one) if one.material.is_fluid else _solid_range(one):
            yield physics_finding("properties_out_of_range", "doubt", why, one.name)
        elif one.material.is_fluid:
            found = (
                _compressed(one),
                _other_regime(one),
                _unseen_sublayer(one, on.setup.problem),
                _sealed(one, allowed),
                _motion(one, span, allowed),
            )
            yield from (physics_finding("beyond_heat_model", "doubt", why, one.name) for why in found if why)


def _solid_range(one: Solved) -> str:
    solid = one.region.solid
    assert solid
    start = solid.temperature if one.setup.regime.end_time else None
    far = [each for each in (one.mean, start) if each and not _NEAR_ROOM[0] < each < _NEAR_ROOM[1]]
    if solid.conductivity or not far:
        return ""
    return f"'{one.name}' is at {celsius(far[0])}, but has the properties of cold {solid.name}. State them."


def _fluid_range(one: Solved) -> str:
    material, (low, high), fluid = one.material, one.extremes, one.region.fluid
    assert fluid
    table, bounds = material.temperatures or (0, np.inf), one.setup.heat.bounds
    known = max(table[0] - _SLACK, bounds[0] + 1e-3), min(table[-1] + _SLACK, bounds[1] - 1e-3)
    if not known[0] < low <= high < known[1]:
        return (
            f"'{one.name}' lies between {celsius(low)} and {celsius(high)}, but its properties hold only "
            f"from {celsius(known[0])} to {celsius(known[1])}. Check the heat and the flow."
        )
    if (fluid.density or fluid.expansion) and (
        share := material.density_spread(low, high)
    ) > _MOST_DENSITY_SPREAD:
        return (
            f"The density of '{one.name}' varies by {share:.0%}, too much for a constant expansion. "
            "Give only the fluid's name, or keep the Rayleigh number with less expansion and more gravity."
        )
    if one.is_alone or fluid.heat_capacity or not fluid.name:
        return ""
    real = fluid_properties(fluid.name, float(np.clip(one.mean, table[0], table[-1])), material.pressure)
    if real and abs(real.heat_capacity / material.at("heat_capacity") - 1) > one.setup.problem.accuracy:
        return (
            f"Among other regions '{one.name}' keeps its heat capacity of {material.at('heat_capacity'):.4g} "
            f"J/(kg K), but at its mean temperature that is {real.heat_capacity:.4g}. State one."
        )
    return ""


def _compressed(one: Solved) -> str:
    """The density follows the temperature only."""
    material = one.material
    if not (material.sound_speed and material.pressure) or one.setup.regime.drive.body:
        return ""
    sound = material.sound_speed * np.sqrt(one.now.cells("T")[:, 0] / material.temperature)
    mach = np.percentile(np.linalg.norm(one.now.cells("U"), axis=1) / sound, _CORNERS[1])
    span = np.ptp(np.percentile(one.now.cells("p_rgh"), _CORNERS))
    why = why_density_varies(float(mach), float(span) / material.pressure)
    return why and f"In '{one.name}' {why}, but with heat transfer the gas is not solved as compressible."


def _unseen_sublayer(one: Solved, whole: Problem) -> str:
    heats = np.abs(one.fluxes) * one.now.sizes
    if not (one.setup.regime.wall_functions and heats.any()):
        return ""
    wall = float(np.average(one.now.faces("T")[:, 0], weights=heats))
    if not misleads_wall_functions(whole, one.material, wall, one.mean):
        return ""
    way = "much" if wall > one.mean else "little"
    return (
        f"'{one.name}' is at {celsius(one.mean)} and its walls at {celsius(wall)}. Wall functions miss the "
        f"change of viscosity between them, so they pass too {way} heat, by a tenth or more. If the walls "
        "are smooth, resolve them with `mesh: {y_plus: 1}`."
    )


def _other_regime(one: Solved) -> str:
    """The regime was chosen from what enters, and with no regard to which way up the heat goes."""
    problem, regime, heat = one.setup.problem, one.setup.regime, one.setup.heat
    if problem.physics.turbulence:
        return ""
    if heat.is_natural:
        is_calm = regime.steady and not regime.turbulence
        # The regime's own number may rest on a guess of the temperatures.
        spread = one.material.density_spread
        rayleigh = heat.rayleigh * spread(*one.extremes) / spread(heat.low, heat.high)
        if not (is_calm and rayleigh > _STEADY_FROM_BELOW and _is_heated_from_below(one)):
            return ""
        return (
            f"'{one.name}' is heated from below at Ra {rayleigh:.3g}, where steady laminar rolls are a "
            "solution but are not seen. Ask for `time: unsteady` or for `turbulence: turbulent`."
        )
    if regime.drive.kind != "duct" or regime.fluid.is_inviscid or problem.zones or heat.richardson > 1:
        return ""
    reynolds = regime.reynolds * one.material.at("viscosity") / one.material.at("viscosity", one.mean)
    if reynolds < _DUCT_TRANSITION[0] if regime.turbulence else reynolds > _DUCT_TRANSITION[1]:
        return (
            f"'{one.name}' enters at a Reynolds number of {regime.reynolds:.3g}, but at its mean temperature "
            f"that is {reynolds:.3g}. It is partly laminar and partly turbulent, but is solved as one."
        )
    return ""


def _is_heated_from_below(one: Solved) -> bool:
    heights = -one.now.centres @ unit_vector(one.setup.problem.physics.gravity or ())
    heats = one.fluxes * one.now.sizes
    if any(boundary.type in CROSSED for boundary in one.setup.boundaries.values()) or not heats.any():
        return False
    climb = -2 * (heats @ (heights - heights.mean())) / np.abs(heats).sum()
    return bool(climb > 0.8 * np.ptp(heights))


def _sealed(one: Solved, allowed: float) -> str:
    """At constant volume a gas warms about 1.4 times as fast as at the constant pressure that is solved."""
    setup, fluid = one.setup, one.region.fluid
    is_open = any(boundary.type in CROSSED for boundary in setup.boundaries.values())
    if is_open or not (setup.regime.end_time and one.material.sound_speed and fluid):
        return ""
    if (missed := 0.4 * abs(one.mean - one.material.temperature)) <= allowed:
        return ""
    return (
        f"'{one.name}' is sealed, but is solved at a constant pressure, so its temperature changes by up to "
        f"{missed:.2g} K too little. If it can breathe, give it an opening."
    )


def _lift(one: Solved) -> float:
    """The work of raising a kilogram through the domain, or from the far field to a body."""
    gravity, stream = np.array(gravity_of(one.setup.problem)), one.setup.regime.drive.stream
    if one.setup.geometry.far_field and stream:
        return float(abs(gravity @ stream) * np.ptp(one.now.centres @ stream) / 2)
    return float(np.ptp(one.now.centres @ gravity))


def _motion(one: Solved, span: float, allowed: float) -> str:
    """The solver's energy has no viscous work, so it trades motion and height for heat at the wrong rate."""
    setup = one.setup
    energy = max(setup.regime.drive.speed**2 / 2, _lift(one))
    rise = max(
        energy / one.material.at("heat_capacity"), 0 if setup.heat.has_friction else _friction(one, span)
    )
    if rise <= 2 * allowed:
        return ""
    return (
        f"Friction and motion change the temperature of '{one.name}' by up to {rise:.2g} K, which is not "
        "solved. State an oil's properties, or raise a scaled fluid's heat_capacity and conductivity."
    )


def _friction(one: Solved, span: float) -> float:
    """The rise from the shear beside the walls, or from an uncooled liquid's loss of pressure."""
    setup, material, now, rises = one.setup, one.material, one.now, [0.0]
    if (walls := now.named(setup.walls)).any():
        conductivity, sizes, speed = material.at("conductivity"), now.sizes[walls], setup.regime.drive.speed
        rates = (np.linalg.norm(now.beside("U") - now.faces("U"), axis=1) / now.heights)[walls]
        flux = np.average(np.abs(one.fluxes[walls]), weights=sizes)
        # Only the shear within the thermal layer counts, and that layer is thin in a short flow of oil.
        sheared = min(np.average(rates, weights=sizes) * conductivity * span / flux, speed) if flux else speed
        rises.append(material.at("viscosity", one.mean) * sheared**2 / 2 / conductivity)
    if not (material.is_gas or any(map(held_temperature, setup.boundaries.values()))):
        loss = np.ptp(np.percentile(now.cells("p_rgh"), _CORNERS))
        rises.append(loss / material.at("density") / material.at("heat_capacity"))
    return max(rises)
