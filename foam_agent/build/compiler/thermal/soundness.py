"""Refuses a problem whose temperature has no steady level, or whose fluid would not stay as it is solved."""

from foam_agent.build.compiler.drive import Drive
from foam_agent.build.compiler.gas.regime import why_compressible
from foam_agent.build.compiler.regime import Observed, Regime
from foam_agent.build.compiler.thermal.heating import ENTRIES, held_temperature, powers
from foam_agent.build.compiler.thermal.materials import celsius
from foam_agent.build.compiler.thermal.state import Heat
from foam_agent.geometry.faces import Geometry
from foam_agent.geometry.regions import interfaces, region_alone
from foam_agent.problem.boundaries import Inlet, Wall
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.fluids import fluid_properties
from foam_agent.problem.model import Problem, Unsteady
from foam_agent.problem.shapes import Open


def refuse_no_level(problem: Problem, geometry: Geometry) -> None:
    for name, region in problem.regions.items():
        if isinstance(region.shape, Open) and (region.solid or region.heat or region.heat_density):
            raise ProblemRefusedError("an open region is a fluid, and releases no heat.", "regions", name)
    if problem.physics.end_time:
        return
    held = {name for name in problem.regions if _holds_level(region_alone(problem, geometry, name)[0])}
    while reached := {other for name in held for other in interfaces(geometry, name).values()} - held:
        held |= reached
    for name in (name for name in problem.regions if name not in held):
        raise ProblemRefusedError(
            "nothing sets this region's temperature, so it has no steady one. Give it an inlet, or a wall "
            "with a temperature or with convection. Or follow it in time, with physics.time.end.",
            *("regions", name),
        )


def refuse_moving_solid(problem: Problem, name: str) -> None:
    for key, boundary in problem.boundaries.items():
        if boundary.type not in ("wall", "symmetry", "periodic"):
            cause = f"no fluid can cross the solid '{name}'. Pick a fluid's own faces, as in REGION.x_min."
            raise ProblemRefusedError(cause, "boundaries", key, "at")
        if isinstance(boundary, Wall) and (boundary.velocity or boundary.rotation):
            raise ProblemRefusedError(f"the compiler cannot move the solid '{name}'.", "boundaries", key)


def refuse_still(problem: Problem, name: str, heat: Heat) -> None:
    """Conduction through it would be an answer too, but a wrong one if gravity was only forgotten."""
    if not heat.is_natural or heat.rayleigh:
        return
    if not problem.physics.gravity:
        need = "physics.gravity"
    elif len(heat.material.values["density"]) == 1:
        need = "the fluid's expansion"
    else:
        need = "a viscosity and a difference in temperature"
    raise ProblemRefusedError(
        f"nothing moves this fluid. Give an inlet or a wall that moves, or for natural convection {need}. "
        "For conduction alone, make it a solid.",
        *("regions", name, "fluid"),
    )


def refuse_other_physics(problem: Problem, geometry: Geometry, name: str, regime: Regime) -> None:
    heat, drive, (own, around) = regime.heat, regime.drive, region_alone(problem, geometry, name)
    assert heat
    material = heat.material
    gas = regime.fluid.model_copy(update={"sound_speed": material.sound_speed, "pressure": material.pressure})
    if why := why_compressible(own, around, regime.model_copy(update={"fluid": gas}), Observed()):
        cause = f"{why}, and the compiler does not build heat transfer in a compressible gas."
        raise ProblemRefusedError(cause, "boundaries")
    fluid = own.regions[name].fluid
    assert fluid
    inlets = own.boundaries_of(Inlet)
    for inlet in inlets.values() if fluid.name else ():
        fluid_properties(fluid.name or "", inlet.temperature or material.temperature, material.pressure)
    if material.is_gas or not (exit_temperature := _mixed_exit(problem, geometry, inlets, heat, drive)):
        return
    leaves = f"by the energy balance the {fluid.name} would leave at {celsius(exit_temperature)}"
    if material.boiling and exit_temperature > material.boiling:
        cause = (
            f"{leaves}, but it boils at {celsius(material.boiling)}, and the compiler does not build boiling."
        )
        raise ProblemRefusedError(f"{cause} Give more flow, less heat or its pressure.", "regions", name)
    if material.freezing and exit_temperature < material.freezing:
        cause = f"{leaves}, but it freezes at {celsius(material.freezing)}."
        raise ProblemRefusedError(f"{cause} Give more flow, or less cooling.", "regions", name)


def _holds_level(problem: Problem) -> bool:
    return any(isinstance(one, ENTRIES) or held_temperature(one) for one in problem.boundaries.values())


def _mixed_exit(
    problem: Problem, geometry: Geometry, inlets: dict[str, Inlet], heat: Heat, drive: Drive
) -> float | None:
    """Where it is known before the solve: the flow is given, and carries off all of a given heat."""
    others = (one for key, one in problem.boundaries.items() if key not in inlets)
    if not inlets or any(isinstance(one, ENTRIES) or held_temperature(one) for one in others):
        return None
    if isinstance(problem.physics.time, Unsteady) or any(one.stated_pressure for one in inlets.values()):
        return None
    material = heat.material
    flows = {key: drive.speeds[key] * geometry.surface(key).area for key in inlets}
    carried = sum(flow * (inlets[key].temperature or material.temperature) for key, flow in flows.items())
    capacity = material.at("density") * material.at("heat_capacity")
    return (carried + sum(powers(problem, geometry)) / capacity) / sum(flows.values())
