"""What the band of a problem with heat leaves out, and the temperatures at which a fluid changes phase."""

from collections.abc import Iterator

from foam_agent.build.compiler.setup import Setup
from foam_agent.build.compiler.thermal.materials import Material, celsius
from foam_agent.build.compiler.thermal.regime import TURBULENT_RAYLEIGH
from foam_agent.checks.findings import Finding, Severity
from foam_agent.geometry.regions import interfaces
from foam_agent.problem.boundaries import Wall

_SUPERHEAT = 3.0
"""In K. Bubbles need a wall to be a little over the boiling point."""
_ROUNDING = 0.5


def physics_finding(code: str, severity: Severity, message: str, subject: str = "") -> Finding:
    return Finding(code=code, symptom="physics", severity=severity, message=message, subject=subject)


def thermal_doubts(setup: Setup) -> Iterator[Finding]:
    """Those that are known before the solve."""
    for part in (part for part in setup.parts.values() if part.heat.material.is_fluid):
        name, heat = next(iter(part.problem.regions)), part.heat
        walls = [
            one.temperature for one in part.boundaries.values() if isinstance(one, Wall) and one.temperature
        ]
        if walls:
            yield from phase_doubts(name, heat.material, min(walls), max(walls))
        if heat.is_natural and not part.regime.turbulence and heat.rayleigh > 10 * TURBULENT_RAYLEIGH:
            message = f"At Ra {heat.rayleigh:.3g} this flow is turbulent, but laminar flow was asked for."
            yield physics_finding("regime_beyond_model", "doubt", message)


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
    solids = {name for name, part in parts.items() if not part.heat.material.is_fluid}
    if any(solids & set(interfaces(setup.geometry, name).values()) for name in solids):
        yield "any contact resistance between the solids"
    if any(getattr(region.solid, "name", None) for region in setup.problem.regions.values()):
        yield "the change of a solid's properties with its grade and temperature"
    if len(parts) > 1 and any(
        getattr(region.fluid, "name", None) for region in setup.problem.regions.values()
    ):
        yield "the change of the fluid's heat capacity with its temperature"
    for part in parts.values():
        if part.heat.is_natural and TURBULENT_RAYLEIGH / 10 < part.heat.rayleigh < 10 * TURBULENT_RAYLEIGH:
            yield f"transition, which is near at a Rayleigh number of {part.heat.rayleigh:.3g}"
        if part.regime.turbulence and part.heat.is_buoyant:
            yield "buoyancy's own effect on the turbulence"
