"""A user's CAD file, surface or volume mesh as the shape, with the flow through it or around it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from foam_agent.geometry.incidence import at_incidence, upward
from foam_agent.geometry.inspection import Inspection
from foam_agent.problem.unit_names import unit_at
from foam_agent.reading.problem.claims import Claim
from foam_agent.reading.problem.drafts import Data, Value, assumed, made_of
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.layout import Layout, dimensions
from foam_agent.reading.problem.ports import read_body_names, read_ports

_PLAUSIBLE = (1e-3, 15.0)
"""In metres. A surface file of another size is more likely drawn in another unit."""


@dataclass(frozen=True)
class Part:
    path: Path
    """As the problem is to name it."""
    is_surface: bool
    """Or a volume mesh. Neither states its unit, and the tutorial builder takes both."""
    inspect: Callable[[str], Inspection]
    """Given the unit of a surface file."""


def stated_unit(facts: Facts) -> Value | None:
    unit = facts.said("file_unit")
    return unit if unit and unit_at(unit.value, 0) else None


def part_layout(facts: Facts, part: Part) -> Layout:
    stated = stated_unit(facts)
    inspection = part.inspect(stated.value if stated else "m")
    size = np.ptp([corner for solid in inspection.solids for corner in (solid.low, solid.high)], axis=0)
    extent = size.max()
    shape: Data = {"type": "file", "path": str(part.path)}
    if part.is_surface:
        shape["unit"] = stated or assumed("m", "the file states no unit, so it is read in metres")
        if not stated and not _PLAUSIBLE[0] <= extent <= _PLAUSIBLE[1]:
            facts.ask(f'The file is {extent:.4g} units across. What is its unit? Write "The file is in mm."')
    solved_in = dimensions(facts, "3d", "it is a part in space")
    nouns, ways = _nouns(facts), _ways(facts)
    called = {facts.quote(noun).lower() for noun in nouns}
    facts.accept(*nouns, *(word for word in facts.find("unknown") if facts.quote(word).lower() in called))
    if len(ways) != 1:
        facts.ask("Does the fluid flow through the part, or around it?")
    if "around" in ways:
        facts.trait("open")
        body = shape | {"name": "body"}
        layout = Layout("part", solved_in, {"type": "open"}, "around", body="body", minus=[body])
        _orient(facts, layout, size.tolist())
        read_body_names(facts, layout, inspection)
        return layout
    layout = Layout("part", solved_in, shape | {"use": inspection.use}, "through")
    layout.profile = assumed("uniform", "what enters is not said")
    read_ports(facts, layout, inspection)
    return layout


def _orient(facts: Facts, layout: Layout, size: list[float]) -> None:
    """The stream's direction, turned by any angle of attack, and the direction of lift."""
    axes = [one for one in facts.find("face") if one.name[0] in "+-" and one.lead != "from"]
    layout.stream = assumed("x", 'the stream runs along +x. Write "along -y" or the like for another way')
    if len(axes) == 1:
        facts.accept(*axes)
        layout.stream = Value(axes[0].name, quote=facts.quote(axes[0]))
    forward = np.eye(3)["xyz".index(layout.stream.value[-1])] * (-1 if "-" in layout.stream.value else 1)
    up, angle = upward(size, forward), facts.take("angle")
    if not (angle or facts.asks_for("lift", "lift_coefficient")):
        return
    axis = "xyz"[int(up.argmax())]
    layout.up = assumed(axis, f"+{axis} is taken as up, from the part's shape")
    turn = angle.value if angle and math.isfinite(angle.value) else 0.0
    layout.lift = made_of(at_incidence(forward.tolist(), up.tolist(), turn + math.pi / 2), layout.up)
    if angle:
        facts.trait("turned")
        layout.stream = made_of(
            at_incidence(forward.tolist(), up.tolist(), turn), angle, layout.stream, layout.up
        )


def flows_through(request: str) -> bool:
    return _ways(Facts(request)) == {"through"}


def _ways(facts: Facts) -> set[str]:
    """Of the part, which the words speak for."""
    leads = {claim.lead for claim in _nouns(facts)}
    is_around = bool(leads & {"around", "over"}) or facts.asks_for(
        "drag", "lift", "drag_coefficient", "lift_coefficient"
    )
    is_through = "through" in leads or facts.asks_for("pressure_drop", "flow_rate", "mass_flow_rate")
    has_ports = facts.find("thing", "inlet", "outlet", "leaving") or facts.find(
        "value", "flow_rate", "mass_flow_rate"
    )
    return {
        way
        for way, is_said in (("around", is_around), ("through", is_through or (has_ports and not is_around)))
        if is_said
    }


def _nouns(facts: Facts) -> list[Claim]:
    """The file shows its own shape, so it may be called anything: "through this elbow"."""
    known = facts.find(
        "thing",
        "file",
        "obstacle",
        "pipe",
        "duct",
        "nozzle",
        "bend",
        "taper",
        "building",
        "airfoil",
        "sphere",
    )
    return known + [word for word in facts.find("unknown") if word.lead and word.name != "physics"]
