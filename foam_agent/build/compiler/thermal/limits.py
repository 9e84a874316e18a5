"""Which problems have heat in them, and what heat cannot be combined with."""

from collections.abc import Iterator

from foam_agent.problem.model import Problem, parts_of
from foam_agent.problem.parts import Place

_KEYS = ("heat", "heat_density", "heat_flux", "convection", "solid")
_ZONES = {"fill": "a free surface", "rotating": "a rotating zone"}


def has_heat(problem: Problem) -> bool:
    parts = [part for _, part in parts_of(problem)]
    temperatures = {getattr(part, "temperature", None) for part in parts} - {None}
    is_asked = any(
        answer.type in ("heat_flow", "nusselt") or getattr(answer, "field", "") == "temperature"
        for answer in problem.answers.values()
    )
    is_given = any(getattr(part, key, None) is not None for part in parts for key in _KEYS)
    return is_asked or is_given or len(temperatures) > 1 or len(problem.regions) > 1


def beyond_heat(problem: Problem) -> Iterator[tuple[str, Place]]:
    for name, zone in problem.zones.items():
        if zone.type in _ZONES:
            yield f"{_ZONES[zone.type]} with heat transfer", ("zones", name)
        elif len(problem.regions) > 1:
            yield "a porous zone with more than one region", ("zones", name)
    for name, region in problem.regions.items():
        if region.fluid and region.fluid.rheology:
            yield "a rheology with heat transfer", ("regions", name, "fluid", "rheology")
