"""The length over which buoyancy acts, the Rayleigh number on it, and the flow that it drives."""

import math
from typing import NamedTuple

from foam_agent.build.compiler.drive import Drive, no_slip_walls
from foam_agent.build.compiler.porous import is_packed
from foam_agent.build.compiler.thermal.heating import gap_between, held_temperature
from foam_agent.build.compiler.thermal.materials import Material
from foam_agent.build.compiler.thermal.state import TURBULENT_RAYLEIGH, Heat
from foam_agent.geometry.faces import Geometry
from foam_agent.openfoam.closures import spelling
from foam_agent.problem.model import Problem
from foam_agent.problem.values import unit_vector

_SHARE_OF_FREE_FALL = 0.3
"""Of the speed that buoyancy would give with no friction, which a natural flow reaches."""
_NEVER = 1e30
_NARROW = 1.51
"""A height over the hydraulic diameter. It is just over that of a cube."""
_TURBULENT_SLOT = 1e5
"""The Grashof number on its gap under which a slot stays laminar, however tall it is."""


class BuoyantLength(NamedTuple):
    length: float
    about: str
    height: float


def buoyant_length(problem: Problem, geometry: Geometry) -> BuoyantLength:
    """A body's height, or a space's unless that is narrow. With no gravity, all is zero."""
    if not problem.physics.gravity:
        return BuoyantLength(0, "", 0)
    whole = geometry.whole
    height = whole.extent(unit_vector(problem.physics.gravity))
    if geometry.far_field:
        size = whole.size
        return (
            BuoyantLength(height, "the height", height)
            if height > size / 10
            else BuoyantLength(size, "the width", size)
        )
    if height < _NARROW * (diameter := geometry.hydraulic_diameter):
        return BuoyantLength(height, "the height", height)
    held = {name: at for name, one in problem.boundaries.items() if (at := held_temperature(one))}
    ends = ([name for name, at in held.items() if at == end(held.values())] for end in (min, max))
    gap = gap_between(geometry, *ends) if held else 0
    # A heater that is merely near a cold wall does not make a room narrow.
    is_slot = 0.45 * diameter < gap < height
    return (
        BuoyantLength(gap, "the gap", height)
        if is_slot
        else BuoyantLength(diameter, "the hydraulic diameter", height)
    )


def heat_of(
    problem: Problem,
    geometry: Geometry,
    material: Material,
    span: tuple[float, float],
    reach: BuoyantLength,
    forced: Drive | None,
) -> Heat:
    length = reach.length
    fall = math.sqrt(problem.physics.gravity_size * material.density_spread(*span) * length)
    diffusion = material.at("viscosity") / material.at("density") * material.diffusivity
    # In a slot, the layers on the walls turn turbulent by its height, once it is wide enough to have layers.
    shortness = 1 if forced or not length else min(length / reach.height, 1)
    slot = max(TURBULENT_RAYLEIGH * shortness**3, _TURBULENT_SLOT * max(material.prandtl, 1))
    return Heat(
        material=material,
        low=span[0],
        high=span[1],
        rayleigh=(fall * length) ** 2 / diffusion if diffusion else 0,
        about=reach.about,
        transition=_NEVER if is_packed(problem, geometry) else min(slot, TURBULENT_RAYLEIGH),
        richardson=(fall / forced.speed) ** 2 if forced else 0,
        frequency=fall / length if length else 0,
        is_natural=not forced,
    )


def natural_drive(problem: Problem, geometry: Geometry, heat: Heat, reach: BuoyantLength) -> Drive:
    speed = _SHARE_OF_FREE_FALL * heat.frequency * reach.length / math.sqrt(max(heat.material.prandtl, 1))
    drive = Drive(kind="enclosure", speed=speed, length=reach.length, about=reach.about)
    if not geometry.far_field:
        return drive
    up = tuple(-part for part in unit_vector(problem.physics.gravity or ()))
    body = tuple(patch for patch in no_slip_walls(problem, geometry) if patch != geometry.ground)
    return drive.model_copy(update={"stream": up, "body": body})


def as_buoyant(problem: Problem, heat: Heat) -> Problem:
    """Where buoyancy dominates, the Rayleigh number decides on turbulence, and wall cells are at y+ 1."""
    is_turbulent = heat.rayleigh > heat.transition
    if not (heat.is_natural or (heat.richardson > 1 and is_turbulent)):
        return problem
    turbulence = problem.physics.turbulence or ("turbulent" if is_turbulent else "laminar")
    needs_functions = spelling(turbulence).endswith(("epsilon", "ke"))
    y_plus = problem.mesh.y_plus or (None if needs_functions or not heat.is_natural else 1)
    mesh = problem.mesh.model_copy(update={"y_plus": y_plus})
    return problem.with_physics(turbulence=turbulence).model_copy(update={"mesh": mesh})
