"""What the compiler cannot build. Such a problem is refused by name, and never solved as something else."""

from collections.abc import Iterator

from foam_agent.build.compiler.limits import beyond_gas, is_gas_dynamics
from foam_agent.build.compiler.regime import PhysicsName
from foam_agent.build.compiler.thermal.limits import beyond_heat, has_heat
from foam_agent.errors import RefusedError
from foam_agent.problem.file import ProblemRefusedError, dotted
from foam_agent.problem.model import Problem, parts_of
from foam_agent.problem.parts import Place

_HEAT_KEYS = ("heat", "heat_density", "heat_flux", "convection")
_TYPES = {
    "fill": "a free surface",
    "centroid": "a free surface",
    "rotating": "a rotating zone",
    "heat_flow": "heat transfer",
    "nusselt": "heat transfer",
}
_FIELDS = {"temperature": "heat transfer"}
_BEYOND = {"compressible": beyond_gas, "thermal": beyond_heat}


def lacks(problem: Problem) -> str | None:
    """The first thing that the problem needs and the compiler does not have."""
    beyond = _BEYOND.get(physics_of(problem), _beyond)(problem)
    return next((f"{what} ({dotted(place)})" for what, place in beyond), None)


def refuse_uncovered(problem: Problem) -> None:
    if lacking := lacks(problem):
        raise RefusedError(f"This problem needs {lacking}, which the compiler does not build.")


def refuse_beyond_gas(problem: Problem, why: str) -> None:
    """For a gas that has turned out to be compressible."""
    for what, place in beyond_gas(problem):
        raise ProblemRefusedError(f"{why}, and the compiler does not build {what}.", *place)


def physics_of(problem: Problem) -> PhysicsName:
    if is_gas_dynamics(problem):
        return "compressible"
    return "thermal" if has_heat(problem) else "incompressible"


def _beyond(problem: Problem) -> Iterator[tuple[str, Place]]:
    temperatures = set()
    for place, part in parts_of(problem):
        given = {key for key, value in part if value is not None}
        yield from (("heat transfer", (*place, key)) for key in _HEAT_KEYS if key in given)
        if "solid" in given:
            yield "a solid", (*place, "solid")
        if what := _TYPES.get(getattr(part, "type", "")) or _FIELDS.get(getattr(part, "field", "")):
            yield what, place
        if "temperature" in given:
            temperatures.add(part.temperature)  # type: ignore[attr-defined]
            if len(temperatures) > 1:
                yield "heat transfer", (*place, "temperature")
    if len(problem.regions) > 1:
        yield "more than one region", ("regions",)
