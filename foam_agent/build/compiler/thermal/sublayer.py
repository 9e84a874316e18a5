"""A liquid whose viscosity changes across the wall's sublayer, which wall functions do not see.

They take every property at the wall's temperature. For water 40 K colder than its wall, that puts the heat
transfer a quarter too high.
"""

from foam_agent.build.compiler.regime import Regime, is_straight, roughest
from foam_agent.build.compiler.thermal.materials import Material
from foam_agent.geometry.faces import Geometry
from foam_agent.problem.answers import Statistic, is_about_heat
from foam_agent.problem.boundaries import Outlet, Wall
from foam_agent.problem.model import Problem

_MOST_RATIO = 1.33
"""Of two viscosities. The error goes with about its cube root, and is then a tenth."""


def misleads_wall_functions(whole: Problem, material: Material, one: float, other: float) -> bool:
    """Between two temperatures. In a gas, the changes of density and viscosity nearly make up for it."""
    low, high = sorted(material.at("viscosity", each) for each in (one, other))
    return not material.is_gas and high > _MOST_RATIO * low and _hangs_on_walls(whole)


def with_resolved_walls(problem: Problem, geometry: Geometry, regime: Regime) -> Problem | None:
    """None but in a straight, smooth duct: Spalart-Allmaras converges well, but misjudges separation."""
    is_free = problem.physics.turbulence in (None, "turbulent") and not problem.mesh.y_plus
    if not (is_free and is_straight(geometry, regime.drive)) or roughest(problem):
        return None
    mesh = problem.mesh.model_copy(update={"y_plus": 1})
    return problem.with_physics(turbulence="SpalartAllmaras").model_copy(update={"mesh": mesh})


def _hangs_on_walls(problem: Problem) -> bool:
    """Where every heat is stated, a heat flow and the outlet's temperature follow from the balance alone."""
    is_powered = not any(wall.temperature or wall.convection for wall in problem.boundaries_of(Wall).values())
    for answer in problem.answers.values():
        is_leaving = isinstance(answer, Statistic) and answer.boundary in problem.boundaries_of(Outlet)
        is_balance = is_powered and (answer.type == "heat_flow" or (answer.type == "mean" and is_leaving))
        if is_about_heat(answer) and not is_balance:
            return True
    return False
