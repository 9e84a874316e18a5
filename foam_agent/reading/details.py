"""Fields that a reader may leave out although its quote holds them. Nothing below the reader sees quotes."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Literal

from foam_agent.problem.requirements import BoundaryValue, MeshFile, Output, Requirement, TimeControl
from foam_agent.problem.units import find_quantities

_ASSUMED = "Assumed: "
_STEPS = re.compile(r"\s*(iteration|iter|it|(time[- ]?)?step)s\b", re.IGNORECASE)
_UNIFORM = re.compile(r"(?<!non)(?<!non[- ])(?<!not )uniform", re.IGNORECASE)
_WAYS: dict[Literal["around", "through"], re.Pattern[str]] = {
    "around": re.compile(r"\b(?:around|past|over (?:this|my|our|the)|drag|lift)\b", re.IGNORECASE),
    "through": re.compile(
        r"\b(?:(?:through|inside) (?:this|my|our|the)|pressure (?:drop|loss)|flow rates?)\b", re.IGNORECASE
    ),
}


def with_details(requirement: Requirement) -> Requirement:
    return requirement.model_copy(update=dict(_details(requirement)))


def _details(requirement: Requirement) -> Iterator[tuple[str, str | None]]:
    match requirement:
        case TimeControl():
            yield "unit", _unit_of(requirement)
        case Output(what="picture", renderer=None) if "paraview" in requirement.quote.lower():
            yield "renderer", "paraview"
        case BoundaryValue(field="U", profile=None) if _UNIFORM.search(requirement.quote):
            yield "profile", "uniform"


def with_mark_as_field(requirement: Requirement) -> Requirement:
    """An assistant starts a quote with "Assumed: " for its own choice, and older records keep that mark."""
    if not requirement.quote.startswith(_ASSUMED):
        return requirement
    return requirement.model_copy(update={"quote": requirement.quote.removeprefix(_ASSUMED), "assumed": True})


def _unit_of(control: TimeControl) -> str | None:
    stated = [each for each in find_quantities(control.quote) if math.isclose(each.values[-1], control.value)]
    if any(_STEPS.match(control.quote, each.end) for each in stated):
        return "steps"
    return "s" if any(each.unit == "s" for each in stated) else control.unit


def with_way_of_flow(
    request: str, requirements: Sequence[Requirement], parts: Sequence[str]
) -> list[Requirement]:
    """Adds whether the flow goes around the user's surface or through it, where that is only implied.

    `parts` are the surface's own names. With an inlet and an outlet among them, the words do not matter.
    """
    is_stated = any(isinstance(each, MeshFile) and each.flow for each in requirements)
    has_ends = all(any(end in name.lower() for name in parts) for end in ("inlet", "outlet"))
    implied = [
        MeshFile(quote=said[0], flow=way) for way, words in _WAYS.items() if (said := words.search(request))
    ]
    return [*requirements, *([] if is_stated or has_ends else implied[:1])]


def written_names(request: str, requirements: Sequence[Requirement]) -> tuple[str, ...]:
    """The names of boundaries that are the user's own words, and not a reader's names for their roles."""
    boundaries = (getattr(each, "boundary", None) for each in requirements)
    return tuple(each.name for each in boundaries if each and each.name and each.name in request)
