"""Which problems are of gas dynamics or of a free surface, and what those two cannot be combined with."""

from collections.abc import Iterator

from foam_agent.problem.model import Problem, parts_of
from foam_agent.problem.parts import Place
from foam_agent.problem.regions import Fill

Lacking = Iterator[tuple[str, Place]]

_HEAT = {
    **dict.fromkeys(("heat", "heat_density", "heat_flux", "convection", "wall temperature"), "heat transfer"),
    **dict.fromkeys(("heat_flow", "nusselt"), "heat transfer"),
    "solid": "a solid",
}
_WITH_EITHER = _HEAT | {
    "second region": "more than one region",
    "rotating": "a rotating zone",
    "porous": "a porous zone",
    "developed": "a developed inlet",
    "wind": "a wind",
    "rheology": "a rheology",
}
_WITH_SURFACE = _WITH_EITHER | {
    **dict.fromkeys(("mach", "ideal_gas", "total_temperature", "mach field"), "compressible flow"),
    **dict.fromkeys(("free_stream", "open"), "an open domain"),
    **dict.fromkeys(("drag_coefficient", "lift_coefficient", "strouhal"), "a stream's coefficient"),
    "temperature field": "heat transfer",
    "reattachment": "a reattachment length",
    "periodic": "a periodic boundary",
}


def has_free_surface(problem: Problem) -> bool:
    return any(isinstance(zone, Fill) for zone in problem.zones.values())


def is_gas_dynamics(problem: Problem) -> bool:
    """An ideal gas that is heated, and of which no Mach number is given or asked, is a matter of heat."""
    features = {feature for feature, _ in _features(problem)}
    is_implied = features & {"ideal_gas", "density field"} and not features & _HEAT.keys()
    return bool(is_implied or features & {"mach", "total_temperature", "mach field"})


def beyond_gas(problem: Problem) -> Lacking:
    return _among(problem, _WITH_EITHER, "a compressible gas")


def beyond_free_surface(problem: Problem) -> Lacking:
    yield from _among(problem, _WITH_SURFACE, "a free surface")
    fills = [(name, zone) for name, zone in problem.zones.items() if isinstance(zone, Fill)]
    for name, fill in fills[1:]:
        if (fill.fluid, fill.surface_tension) != (fills[0][1].fluid, fills[0][1].surface_tension):
            yield "more than two fluids", ("zones", name, "fluid")
    temperatures = [(part, place) for place, part in parts_of(problem) if place[:1] == ("boundaries",)]
    fluids = {
        getattr(part, "temperature", None) for place, part in parts_of(problem) if place[-1:] == ("fluid",)
    }
    for part, place in temperatures:
        if getattr(part, "temperature", None) not in {None, *fluids}:
            yield "heat transfer with a free surface", (*place, "temperature")


def _among(problem: Problem, lacking: dict[str, str], physics: str) -> Lacking:
    return (
        (f"{lacking[feature]} with {physics}", place)
        for feature, place in _features(problem)
        if feature in lacking
    )


def _features(problem: Problem) -> Lacking:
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
