"""What the band of a problem with heat leaves out, and the temperatures at which a fluid changes phase."""

from collections.abc import Iterator

from foam_agent.build.compiler.setup import Setup
from foam_agent.build.compiler.thermal.heating import is_heated
from foam_agent.build.compiler.thermal.materials import Material, celsius
from foam_agent.checks.findings import Finding, Severity
from foam_agent.geometry.regions import interfaces
from foam_agent.problem.boundaries import Wall

_SUPERHEAT = 3.0
"""In K. Bubbles need a wall to be a little over the boiling point."""
_ROUNDING = 0.5
_METAL_PRANDTL = 0.1
_ROUGH = 15
"""In wall units. Grains of this height reach well through the viscous layer."""


def physics_finding(code: str, severity: Severity, message: str, subject: str = "") -> Finding:
    return Finding(code=code, symptom="physics", severity=severity, message=message, subject=subject)


def thermal_doubts(setup: Setup) -> Iterator[Finding]:
    """Those that are known before the solve."""
    for part in (part for part in setup.parts.values() if part.is_fluid):
        name = next(iter(part.problem.regions))
        walls = [wall.temperature for wall in part.problem.boundaries_of(Wall).values() if wall.temperature]
        if walls:
            yield from phase_doubts(name, part.heat.material, min(walls), max(walls))
        yield from (physics_finding("regime_beyond_model", "doubt", why) for why in _beyond_model(part))


def _beyond_model(part: Setup) -> Iterator[str]:
    regime, heat = part.regime, part.heat
    if heat.is_natural and not regime.turbulence and heat.rayleigh > 10 * heat.transition:
        yield f"At Ra {heat.rayleigh:.3g} this flow is turbulent, but laminar flow was asked for."
    if part.problem.zones and regime.end_time:
        yield "The grains of a porous zone store heat, which is not solved."
    if not regime.turbulence or regime.fluid.is_inviscid:
        return
    if heat.material.prandtl < _METAL_PRANDTL:
        yield "Eddies carry less heat in a liquid metal than the turbulence model takes them to."
    grains = [wall.roughness or 0 for wall in part.problem.boundaries_of(Wall).values() if is_heated(wall)]
    height = max(grains, default=0) * regime.friction_speed / regime.fluid.kinematic_viscosity
    if height > _ROUGH and not heat.material.is_gas:
        yield "A heated wall is rough, but its heat follows a smooth wall's law, which fails in a liquid."


def phase_doubts(name: str, material: Material, low: float, high: float) -> Iterator[Finding]:
    boiling, freezing = material.boiling, material.freezing
    if material.is_gas and boiling and low < boiling - _ROUNDING and material.temperature > boiling:
        change = f"falls to {celsius(low)}, but it condenses at {celsius(boiling)}"
    elif not material.is_gas and boiling and high > boiling + _SUPERHEAT:
        change = f"reaches {celsius(high)}, but it boils at {celsius(boiling)} unless its pressure is higher"
    elif not material.is_gas and freezing and low < freezing - _ROUNDING:
        change = f"falls to {celsius(low)}, but it freezes at {celsius(freezing)}"
    else:
        return
    message = f"'{name}' {change}. A change of phase is not solved, and would alter the heat transfer."
    yield physics_finding("phase_changes", "doubt", message, name)


def thermal_omissions(setup: Setup) -> Iterator[str]:
    parts = setup.parts
    solids = {name for name, part in parts.items() if not part.is_fluid}
    if any(solids & set(interfaces(setup.geometry, name).values()) for name in solids):
        yield "any contact resistance between the solids"
    if any(getattr(region.solid, "name", None) for region in setup.problem.regions.values()):
        yield "the change of a solid's properties with its grade and temperature"
    if len(parts) > 1 and any(
        getattr(region.fluid, "name", None) for region in setup.problem.regions.values()
    ):
        yield "the change of the fluid's heat capacity with its temperature"
    if parts and setup.problem.zones:
        yield "conduction through the grains of a porous zone"
    for part in parts.values():
        if part.heat.is_natural and 0.1 < part.heat.rayleigh / part.heat.transition < 10:
            yield f"transition, which is near at a Rayleigh number of {part.heat.rayleigh:.3g}"
        if part.regime.turbulence and part.heat.is_buoyant:
            yield "buoyancy's own effect on the turbulence"
