"""Refuses a problem whose temperature has no steady level, or whose fluid would not stay as it is solved."""

from foam_agent.build.compiler.drive import Drive
from foam_agent.build.compiler.thermal.heating import ENTRIES, held_temperature, powers
from foam_agent.build.compiler.thermal.materials import celsius
from foam_agent.build.compiler.thermal.state import Heat
from foam_agent.geometry.faces import Geometry
from foam_agent.geometry.regions import interfaces, region_alone
from foam_agent.problem.boundaries import Inlet
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.fluids import fluid_properties
from foam_agent.problem.model import Problem, Unsteady
from foam_agent.problem.shapes import Open

_MOST_MACH = 0.3


def refuse_no_level(problem: Problem, geometry: Geometry) -> None:
    for name, region in problem.regions.items():
        if isinstance(region.shape, Open) and (region.solid or region.heat or region.heat_density):
            raise ProblemRefusedError("an open region is a fluid, and releases no heat.", "regions", name)
    if isinstance(problem.physics.time, Unsteady) and problem.physics.time.end:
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


def refuse_other_physics(problem: Problem, geometry: Geometry, name: str, heat: Heat, drive: Drive) -> None:
    material, own = heat.material, region_alone(problem, geometry, name)[0]
    if material.sound_speed and (mach := drive.speed / material.sound_speed) > _MOST_MACH:
        cause = (
            f"the gas reaches Mach {mach:.2g}, and the compiler does not build heat transfer in a fast gas."
        )
        raise ProblemRefusedError(cause, "boundaries")
    fluid = own.regions[name].fluid
    assert fluid
    inlets = {key: one for key, one in own.boundaries.items() if isinstance(one, Inlet)}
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
    if isinstance(problem.physics.time, Unsteady) or any(
        one.pressure or one.total_pressure for one in inlets.values()
    ):
        return None
    material = heat.material
    flows = {key: drive.speeds[key] * geometry.surface(key).area for key in inlets}
    carried = sum(flow * (inlets[key].temperature or material.temperature) for key, flow in flows.items())
    capacity = material.at("density") * material.at("heat_capacity")
    return (carried + sum(powers(problem, geometry)) / capacity) / sum(flows.values())
