"""A user's CAD or surface file as the shape. No port is guessed: the words or the file must tell each."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from foam_agent.geometry.inspection import FaceFacts, Inspection
from foam_agent.problem.unit_names import unit_at
from foam_agent.reading.problem.claims import Claim
from foam_agent.reading.problem.drafts import MISSING, Data, Value, assumed
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.layout import Layout, dimensions

_PLAUSIBLE = (1e-3, 15.0)
"""In metres. A surface file of another size is more likely drawn in another unit."""
_ROLES = {"inlet": ("inlet",), "outlet": ("outlet", "leaving")}
_NAMES = {"inlet": re.compile(r"inlet|inflow", re.I), "outlet": re.compile(r"outlet|outflow|exit", re.I)}
_SAME_SIZE = 0.03
_MOST_LISTED = 8


@dataclass(frozen=True)
class Part:
    path: Path
    """As the problem is to name it."""
    is_surface: bool
    inspect: Callable[[str], Inspection]
    """Given the unit of a surface file."""


def stated_unit(facts: Facts) -> Value | None:
    unit = facts.said("file_unit")
    return unit if unit and unit_at(unit.value, 0) else None


def part_layout(facts: Facts, part: Part) -> Layout:
    stated = stated_unit(facts)
    inspection = part.inspect(stated.value if stated else "m")
    extent = max(
        high - low for solid in inspection.solids for low, high in zip(solid.low, solid.high, strict=True)
    )
    shape: Data = {"type": "file", "path": str(part.path)}
    if part.is_surface:
        shape["unit"] = stated or assumed("m", "the file states no unit")
        if not stated and not _PLAUSIBLE[0] <= extent <= _PLAUSIBLE[1]:
            facts.ask(f'The file is {extent:.4g} units across. What is its unit? Write "The file is in mm."')
    solved_in = dimensions(facts, "3d", "it is a part in space")
    nouns = facts.find("thing", "file", "obstacle", "pipe", "duct", "nozzle", "building", "airfoil", "sphere")
    # The file shows its own shape, so it may be called anything: "through this elbow".
    nouns += [word for word in facts.find("unknown") if word.lead and word.name != "physics"]
    called = {facts.quote(noun).lower() for noun in nouns}
    facts.accept(*nouns, *(word for word in facts.find("unknown") if facts.quote(word).lower() in called))
    leads = {claim.lead for claim in nouns}
    is_around = bool(leads & {"around", "over"}) or facts.asks_for(
        "drag", "lift", "drag_coefficient", "lift_coefficient"
    )
    is_through = "through" in leads or facts.asks_for("pressure_drop", "flow_rate", "mass_flow_rate")
    if is_around == (
        is_through or (not is_around and bool(facts.find("thing", "inlet", "outlet", "leaving")))
    ):
        facts.ask("Does the fluid flow through the part, or around it?")
    if is_around:
        facts.trait("open")
        return Layout(
            "part", solved_in, {"type": "open"}, "around", body="body", minus=[shape | {"name": "body"}]
        )
    layout = Layout("part", solved_in, shape | {"use": inspection.use}, "through")
    layout.profile = assumed("uniform", "what enters is not said")
    _with_ports(facts, layout, inspection)
    return layout


def _with_ports(facts: Facts, layout: Layout, inspection: Inspection) -> None:
    facts.trait("port")
    inlets, outlets = _picked(facts, inspection, "inlet"), _picked(facts, inspection, "outlet")
    count = _count_of_outlets(facts)
    # An opening of a hollow part is surely a port. A flat end of a solid may as well be blind.
    are_sure = inspection.use == "inside" or len(inspection.ports) == 2
    others = [port for port in inspection.ports if port not in (*inlets, *outlets)]
    if not outlets and count:
        outlets = _alike(others, count, is_all_but_one=not inlets)
    elif not outlets and inlets and are_sure:
        outlets = others
    others = [port for port in others if port not in outlets]
    if not inlets and outlets and len(others) == 1:
        inlets, others = others, []
    is_open_to_doubt = (others and inspection.use == "inside") or (count and count != len(outlets))
    if len(inlets) != 1 or not outlets or inlets[0] in outlets or is_open_to_doubt:
        listed = "; ".join(map(_described, inspection.ports[:_MOST_LISTED])) or "none were found"
        example = '"The inlet is port 1. The outlets are ports 2 and 3."'
        facts.ask(f"Which port is the inlet, and which are outlets? Write {example} The ports: {listed}.")
        layout.inlet, layout.outlets = MISSING, {"outlet": MISSING}
        return
    layout.inlet = Value(inlets[0].selector, "derived", reason=_described(inlets[0]))
    layout.outlets = {
        f"outlet_{number}" if outlets[1:] else "outlet": Value(
            port.selector, "derived", reason=_described(port)
        )
        for number, port in enumerate(outlets, 1)
    }
    layout.inlet_area, layout.hydraulic_diameter = inlets[0].area, inlets[0].diameter or math.nan
    layout.size = Value(layout.hydraulic_diameter)


def _described(port: FaceFacts) -> str:
    size = f"{1000 * port.diameter:.3g} mm across" if port.diameter else f"{port.area:.3g} m2"
    return f"port {port.number}, {size}, at ({', '.join(f'{one:.4g}' for one in port.centre)}) m"


def _picked(facts: Facts, inspection: Inspection, role: str) -> list[FaceFacts]:
    """By the request's words for that role, or else by the file's own names."""
    told = [
        claim
        for claim in facts.left
        if claim.owner in _ROLES[role]
        and (
            claim.kind in ("face", "called", "port_numbers")
            or claim.name in ("size", "diameter", "large", "small")
        )
    ]
    if not told:
        return [face for face in inspection.faces if _NAMES[role].match(str(face.selector))]
    fitting = {claim: [face for face in inspection.faces if _fits(claim, face, inspection)] for claim in told}
    facts.accept(*(claim for claim, faces in fitting.items() if faces))
    placed = [faces for claim, faces in fitting.items() if claim.kind in ("face", "called", "port_numbers")]
    chosen = [face for face in inspection.faces if any(face in faces for faces in placed or fitting.values())]
    return [
        face for face in chosen if all(face in faces for faces in fitting.values() if faces not in placed)
    ]


def _fits(claim: Claim, face: FaceFacts, inspection: Inspection) -> bool:
    if claim.kind == "called":
        return face.selector == claim.name
    if claim.kind == "port_numbers":
        return str(face.number) in re.findall(r"\d+", claim.name)
    if not face.diameter:
        return False
    if claim.kind == "face":
        axis = "xyz".index(re.findall("[xyz]", claim.name.replace("max", ""))[0])
        sign = 1 if "max" in claim.name or "+" in claim.name else -1
        return bool(face.normal and sign * face.normal[axis] > 0.99)
    sizes = [port.diameter for port in inspection.ports if port.diameter]
    wanted = claim.number.value if claim.number else max(sizes) if claim.name == "large" else min(sizes)
    return math.isclose(face.diameter, wanted, rel_tol=_SAME_SIZE)


def _count_of_outlets(facts: Facts) -> int:
    """As in "three 10 mm outlets"."""
    for claim in facts.left:
        if claim.kind == "value" and not claim.name and claim.number and not claim.number.unit:
            things = [one for one in facts.find("thing") if one.sentence == claim.sentence]
            after = [one for one in things if one.start > claim.start][:1] or things[-1:]
            if after and after[0].name in _ROLES["outlet"] and claim.number.value.is_integer():
                facts.accept(claim)
                return int(claim.number.value)
    return 0


def _alike(ports: list[FaceFacts], count: int, *, is_all_but_one: bool) -> list[FaceFacts]:
    """That many ports: all there are, or the only group of one size."""
    if len(ports) == count and not is_all_but_one:
        return ports
    groups = {
        tuple(other.number for other in ports if math.isclose(other.area, port.area, rel_tol=2 * _SAME_SIZE))
        for port in ports
    }
    fitting = [group for group in groups if len(group) == count]
    return [port for port in ports if port.number in fitting[0]] if len(fitting) == 1 and count > 1 else []
