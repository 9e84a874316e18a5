"""What the compiler cannot build. Such a problem is refused by name, and never solved as something else."""

from foam_agent.build.compiler.limits import (
    beyond_free_surface,
    beyond_gas,
    has_free_surface,
    is_gas_dynamics,
)
from foam_agent.build.compiler.regime import PhysicsName
from foam_agent.build.compiler.rotor import beyond_frozen_rotor
from foam_agent.build.compiler.thermal.limits import beyond_heat, has_heat
from foam_agent.errors import RefusedError
from foam_agent.problem.file import ProblemRefusedError, dotted
from foam_agent.problem.model import Problem

_BEYOND = {
    "incompressible": beyond_frozen_rotor,
    "thermal": beyond_heat,
    "compressible": beyond_gas,
    "free_surface": beyond_free_surface,
}


def lacks(problem: Problem) -> str | None:
    """The first thing that the problem needs and the compiler does not have."""
    beyond = _BEYOND[physics_of(problem)](problem)
    return next((f"{what} ({dotted(place)})" for what, place in beyond), None)


def refuse_uncovered(problem: Problem) -> None:
    if lacking := lacks(problem):
        raise RefusedError(f"This problem needs {lacking}, which the compiler does not build.")


def refuse_beyond_gas(problem: Problem, why: str) -> None:
    """For a gas that has turned out to be compressible."""
    for what, place in beyond_gas(problem):
        raise ProblemRefusedError(f"{why}, and the compiler does not build {what}.", *place)


def physics_of(problem: Problem) -> PhysicsName:
    if has_free_surface(problem):
        return "free_surface"
    if is_gas_dynamics(problem):
        return "compressible"
    return "thermal" if has_heat(problem) else "incompressible"
