"""How one requested output is measured: function objects to run, and a way to read what they wrote."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from foam_agent.checks.places import Place
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.expansion import Tree

EVERY_STEP = {"writeControl": "timeStep", "writeInterval": "1"}
WITH_FIELDS = {"writeControl": "writeTime"}
"""For those that write a field, which would otherwise make a time folder at every step."""


@dataclass(frozen=True)
class Signal:
    """A number's history, in its final unit."""

    name: str
    label: str
    unit: str
    times: Floats
    values: Floats
    size: float = 0.0
    """What drift is measured against where the value itself is smaller, as a lift near zero is."""
    reference: dict[str, float] = field(default_factory=dict)
    note: str = ""


@dataclass(frozen=True)
class Curve:
    """A field along a line, at the last written time."""

    name: str
    label: str
    unit: str
    time: float
    columns: dict[str, Floats]
    drift: float | None
    note: str = ""


@dataclass(frozen=True)
class Gauge:
    about: str
    """Where and how it measures, in words."""
    functions: dict[str, Tree]
    read: Callable[[], Sequence[Signal | Curve]]


def function(kind: str, library: str, region: str, entries: Mapping[str, str]) -> Tree:
    """A function object, in the spelling that both forks read."""
    in_region = {"region": region} if region else {}
    return {"type": kind, "libs": f'("lib{library}.so")', **in_region, "log": "false", **entries}


def over_patch(place: Place, operation: str, field_name: str) -> Tree:
    entries = {
        "regionType": "patch",
        "name": place.patch.name,
        "operation": operation,
        "fields": f"({field_name})",
        "writeFields": "false",
    }
    return function("surfaceFieldValue", "fieldFunctionObjects", place.region, entries | EVERY_STEP)


def names(places: Sequence[Place]) -> str:
    return ", ".join(dict.fromkeys(place.patch.name for place in places))


def notes(*parts: str) -> str:
    return "; ".join(filter(None, parts))
