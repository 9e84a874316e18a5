"""Which physics a problem has, and what the compiler cannot build. That is refused by name."""

from collections.abc import Iterator

from foam_agent.build.compiler.regime import PhysicsName
from foam_agent.errors import RefusedError
from foam_agent.problem.answers import Oscillation
from foam_agent.problem.file import ProblemRefusedError, dotted
from foam_agent.problem.model import Problem, parts_of
from foam_agent.problem.parts import Place
from foam_agent.problem.regions import Fill, Rotating

Features = Iterator[tuple[str, Place]]

_HEAT = {
    **dict.fromkeys(("heat", "heat_density", "heat_flux", "convection"), "heat transfer"),
    **dict.fromkeys(("heat_flow", "nusselt", "heat_transfer_coefficient"), "heat transfer"),
    "solid": "a solid",
    "second region": "more than one region",
}
_GAS_DYNAMICS = ("mach", "total_temperature", "mach field")
_OF_STATE = {"ideal_gas", "density field"}
_BEYOND_HEAT = {"rotating": "a rotating zone", "rheology": "a rheology"}
_BEYOND_GAS = {
    **_HEAT,
    **_BEYOND_HEAT,
    "wall temperature": "heat transfer",
    "porous": "a porous zone",
    "developed": "a developed inlet",
    "wind": "a wind",
    "friction_factor": "a friction factor",
}
_BEYOND_SURFACE = {
    **_BEYOND_GAS,
    **dict.fromkeys((*_GAS_DYNAMICS, "ideal_gas"), "compressible flow"),
    **dict.fromkeys(("free_stream", "open"), "an open domain"),
    **dict.fromkeys(("drag_coefficient", "lift_coefficient", "strouhal"), "a stream's coefficient"),
    "temperature field": "heat transfer",
    "reattachment": "a reattachment length",
    "wall_shear": "a wall's shear stress",
}


def physics_of(problem: Problem) -> PhysicsName:
    """An ideal gas that is heated or buoyant, with no Mach number given or asked, is a matter of heat."""
    features = {feature for feature, _ in _features(problem)}
    temperatures = {getattr(part, "temperature", None) for _, part in parts_of(problem)} - {None}
    is_heated = features & {*_HEAT, "wall temperature"} or (len(temperatures) > 1 and problem.physics.gravity)
    if "fill" in features:
        return "free_surface"
    if features & set(_GAS_DYNAMICS) or (features & _OF_STATE and not is_heated):
        return "compressible"
    is_thermal = features & {*_HEAT, *_OF_STATE, "temperature field"} or len(temperatures) > 1
    return "thermal" if is_thermal else "incompressible"


def lacks(problem: Problem) -> str | None:
    """The first thing that the problem needs and the compiler does not have."""
    if problem.physics.radiation:
        return "radiation (physics.radiation)"
    beyond = {
        "incompressible": _beyond_frozen_rotor,
        "thermal": _beyond_heat,
        "compressible": beyond_gas,
        "free_surface": _beyond_free_surface,
    }[physics_of(problem)]
    return next((f"{what} ({dotted(place)})" for what, place in beyond(problem)), None)


def refuse_uncovered(problem: Problem) -> None:
    if lacking := lacks(problem):
        raise RefusedError(f"This problem needs {lacking}, which the compiler does not build.")


def refuse_beyond_gas(problem: Problem, why: str) -> None:
    """For a gas that has turned out to be compressible."""
    for what, place in beyond_gas(problem):
        raise ProblemRefusedError(f"{why}, and the compiler does not build {what}.", *place)


def beyond_gas(problem: Problem) -> Features:
    return _among(problem, _BEYOND_GAS, "a compressible gas")


def _beyond_frozen_rotor(problem: Problem) -> Features:
    if not problem.zones_of(Rotating):
        return
    moving = "a rotor that moves past its casing, which a frozen rotor does not"
    if problem.physics.time not in (None, "steady"):
        yield moving, ("physics", "time")
    for name, answer in problem.answers.items():
        if isinstance(answer, Oscillation):
            yield moving, ("answers", name)


def _beyond_heat(problem: Problem) -> Features:
    yield from _among(problem, _BEYOND_HEAT, "heat transfer")
    if len(problem.regions) > 1:
        yield from _among(problem, {"porous": "a porous zone"}, "more than one region")


def _beyond_free_surface(problem: Problem) -> Features:
    yield from _among(problem, _BEYOND_SURFACE, "a free surface")
    fills = list(problem.zones_of(Fill).items())
    for name, fill in fills[1:]:
        if (fill.fluid, fill.surface_tension) != (fills[0][1].fluid, fills[0][1].surface_tension):
            yield "more than two fluids", ("zones", name, "fluid")
    own = {
        getattr(part, "temperature", None) for place, part in parts_of(problem) if place[-1:] == ("fluid",)
    }
    for name, boundary in problem.boundaries.items():
        if getattr(boundary, "temperature", None) not in {None, *own}:
            yield "heat transfer with a free surface", ("boundaries", name, "temperature")


def _among(problem: Problem, lacking: dict[str, str], physics: str) -> Features:
    for feature, place in _features(problem):
        if feature in lacking:
            yield f"{lacking[feature]} with {physics}", place


def _features(problem: Problem) -> Features:
    """Each part's type and the keys that it gives."""
    for place, part in parts_of(problem):
        kind = getattr(part, "type", "")
        yield kind, place
        for key, value in part:
            if key == "field" and value:
                yield f"{value} field", place
            elif value is not None:
                yield "developed" if value == "developed" and key == "profile" else key, (*place, key)
                yield f"{kind} {key}", (*place, key)
    if len(problem.regions) > 1:
        yield "second region", ("regions",)
