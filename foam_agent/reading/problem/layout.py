"""A geometry as the rules have read it: its shapes, and the faces that conditions and answers can name."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from foam_agent.reading.problem.claims import Claim
from foam_agent.reading.problem.drafts import MISSING, Data, Value, assumed, made_of
from foam_agent.reading.problem.facts import Facts


@dataclass
class Layout:
    kind: str
    """The thing that it is, such as `pipe` or `sphere`."""
    dimensions: Value
    shape: Data
    flow: Literal["through", "around", "closed", "none"]
    size: Value = MISSING
    """The length in its Reynolds or Rayleigh number."""
    walls: dict[str, Any] = field(default_factory=dict)
    """Selectors, by the side that names each wall."""
    body: str = ""
    minus: list[Data] = field(default_factory=list)
    zones: Data = field(default_factory=dict)
    boundaries: Data = field(default_factory=dict)
    """Those that the shape itself needs, such as a plane of symmetry."""
    regions: Data = field(default_factory=dict)
    """Solids beside the fluid."""
    inlet: Any = "x_min"
    outlets: Data = field(default_factory=lambda: {"outlet": "x_max"})
    length: Value = MISSING
    thickness: Value | None = None
    """Of a pipe's wall, where that has given its bore."""
    hydraulic_diameter: float = math.nan
    inlet_area: float = math.nan
    peak_over_mean: float = math.nan
    """Of the developed laminar flow at its inlet, where that is a parabola."""
    profile: Value | None = None
    """What enters where the request does not say, if that does not hang on the Reynolds number."""
    taps: tuple[Value, list[float]] | None = None
    """Where the pressure drop across a fitting is taken."""
    across: list[float] = field(default_factory=lambda: [0, 1])
    """The direction of lift."""
    area: Value | None = None
    """For force coefficients, where it is not the frontal one."""
    stream: Value | None = None
    """The direction of the free stream round a part."""
    up: Value | None = None
    """Of a part whose lift is asked for, or that has an angle of attack."""
    lift: Value | None = None
    """Of a part, in place of `across`."""
    places: dict[Claim, list[str]] = field(default_factory=dict)
    """The boundaries of a user's file that a value or a wanted quantity is said of."""


def box(low: list[float], high: list[float], *parts: Value | None, name: str | None = None) -> Data:
    return {"type": "box", "name": name, "from": low, "to": made_of(high, *parts)}


def polygon(points: list[list[float]], *parts: Value | None) -> Data:
    return {"type": "polygon", "points": made_of(points, *parts)}


def dimensions(facts: Facts, cheapest: str, reason: str, *also: str) -> Value:
    """What the request says, if this shape can be solved that way."""
    stated = facts.one_of(cheapest, *also)
    if cheapest == "2d" and (endless := facts.trait("per_depth")):
        stated = stated or made_of("2d", endless)
    return stated or Value(cheapest, "assumed" if cheapest == "2d" else "derived", reason=reason)


def free_size(facts: Facts, viscosity: Value | None, noun: str) -> Value:
    """For a shape with no size, which a Reynolds number can do without."""
    question = f"What is the {noun}?"
    reynolds, speeds = facts.find("value", "reynolds"), facts.values("speed", sides=None)
    if not reynolds or facts.find("value", "flow_rate", "mass_flow_rate", "pressure_drop", "rotation"):
        return facts.ask(question)
    if speeds and viscosity and speeds[0].value:
        size = reynolds[0].value * viscosity.value / speeds[0].value
        return Value(size, "derived", reason=f"the {noun} that gives the Reynolds number")
    facts.free_scales.append(question)
    return assumed(1.0, f"the {noun} is not given, and at a given Reynolds number it does not matter")
