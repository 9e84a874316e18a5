"""Straight round passages: pipes and annuli."""

import math
import re

from foam_agent.reading.problem.beds import bed_depths
from foam_agent.reading.problem.claims import Claim
from foam_agent.reading.problem.drafts import Value, assumed, made_of
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.layout import Layout, box, dimensions, free_size

BORE = ("", "inner")
NOMINAL = re.compile(r"DN\d+")
_ROUND = "nothing varies round the axis"
_WETTED = re.compile(r"(?:o\.?d|outside|external).*\|.*(?:i\.?d|inside|internal|bore)", re.IGNORECASE)
_SLENDER = 10
_INCH = 0.0254


def pipe(facts: Facts, viscosity: Value | None, owners: tuple[str, ...]) -> Layout:
    facts.trait("round")
    both = facts.take("size", owners, shape="product") if not facts.values("length") else None
    if both and len(both.value) != 2:
        facts.ask(f'Which of "{both.quote}" is the pipe\'s bore, and which its length?')
    diameter, thickness = (made_of(min(both.value), both), None) if both else bore_of(facts, owners)
    diameter = facts.scales["diameter"] = diameter or free_size(facts, viscosity, "pipe's diameter")
    length = made_of(max(both.value), both) if both else length_of(facts, diameter, (*owners, "", "wall"))
    if length.value < diameter.value and not facts.find("thing", "bed"):
        facts.ask("The pipe is shorter than it is wide. Which size is which?")
    layout = round_layout(facts, diameter, box([0, 0], [length.value, diameter.value / 2], length, diameter))
    layout.length, layout.thickness = length, thickness
    if any(map(facts.is_taken, facts.find("thing", "taps"))):
        layout.profile = assumed("developed", "only the stretch between the tappings is solved")
    return layout


def round_layout(facts: Facts, diameter: Value, shape: dict[str, object], kind: str = "pipe") -> Layout:
    # "2D" is often said of an axisymmetric case, but of "a 2D diffuser" it means a plane one.
    if facts.find("thing", "pipe", "annulus") or facts.find("value", "diameter", "radius"):
        facts.trait("2d")
    return Layout(
        kind,
        dimensions(facts, "axisymmetric", _ROUND),
        shape,
        "through",
        size=diameter,
        walls={"wall": "y_max"},
        hydraulic_diameter=diameter.value,
        inlet_area=math.pi * diameter.value**2 / 4,
        peak_over_mean=2,
    )


def _scheduled(facts: Facts, size: Value | None) -> Value | None:
    """A pipe with a schedule is named by its nominal size, which is not its bore."""
    if not size or not (schedule := facts.said("schedule")):
        return size
    if any("inner" in claim.sides for claim in facts.find("value", "diameter")):
        return size
    from fluids.piping import nearest_pipe

    facts.trait("nominal")
    try:
        bore = nearest_pipe(NPS=round(size.value / _INCH, 3), schedule=schedule.value.upper())[1]
    except ValueError:
        return facts.ask(f'"{size.quote}" is no nominal size of "{schedule.quote}". What is the bore?')
    return made_of(bore, size, schedule, reason="the bore of that nominal size and schedule")


def bore_of(facts: Facts, owners: tuple[str, ...]) -> tuple[Value | None, Value | None]:
    """And the wall's thickness, if the bore had to be worked out from it."""
    # Of "a 20 mm pipe, 3 m" the smaller size is the bore.
    sizes = sorted(facts.values("size", owners), key=lambda one: one.value)
    is_told = facts.find("value", "diameter", "radius", "length")
    if len(sizes) == 2 and not is_told and (sizes[0].owner or _are_far_apart(sizes)):
        return _scheduled(facts, facts.value_of(sizes[0])), None
    if not facts.find("value", "diameter", "radius") and not sizes and (area := facts.take("area")):
        return made_of(math.sqrt(4 * area.value / math.pi), area, reason="of a circle with that area"), None
    # So is the only size of "a pipe: 20 mm, 3 m long".
    if len(sizes) == 1 and [one.name for one in is_told] == ["length"] and not facts.find("thing", "orifice"):
        return _scheduled(facts, facts.value_of(sizes[0])), None
    if not is_told[1:] and (from_rim := diameter_of_rim(facts, BORE)):
        return from_rim, None
    has_outer = facts.values("diameter", owners, ("outer",))
    # The only diameter there is, is the bore, though it is said of the bed or of the outlet.
    others = ("bed", "outlet", "wall") if len(facts.find("value", "diameter", "radius")) == 1 else ()
    inner = facts.diameter((*owners, "inlet"), BORE, or_size=not has_outer)
    inner = inner or facts.diameter(others, BORE, or_size=False)
    if inner and is_told:
        facts.accept(*(one for one in sizes if one.value in (inner.value, inner.value / 2)))
    diameters = facts.find("value", "diameter")
    if inner and any("inner" in one.sides or "bore" in inner.quote for one in diameters):
        _pass_over_nominal_size(facts, inner, sizes)
    if inner or not (outer := facts.diameter(owners, ("outer",))):
        return _scheduled(facts, inner), None
    if thickness := facts.take("thickness", (*owners, "wall")) or facts.take("size", ("wall",)):
        bore = outer.value - 2 * thickness.value
        return made_of(bore, outer, thickness, reason="less twice the wall"), thickness
    question = f'"{outer.quote}" is the outside of the pipe. What is its bore, or its wall\'s thickness?'
    return facts.ask(question), None


def diameter_of_rim(facts: Facts, sides: tuple[str, ...] = ("", "outer")) -> Value | None:
    rim = facts.take("circumference", sides=sides)
    return rim and made_of(rim.value / math.pi, rim, reason="of a circle with that circumference")


def _are_far_apart(sizes: list[Claim]) -> bool:
    *_, second, greatest = sorted(one.value for one in sizes)
    return greatest > _SLENDER * second


def _pass_over_nominal_size(facts: Facts, bore: Value, sizes: list[Claim]) -> None:
    """Beside a stated inner diameter, "DN50" or a size near it only names the pipe."""
    named = [one for one in facts.find("unknown") if NOMINAL.fullmatch(facts.quote(one))]
    near = [one for one in sizes if 0.7 < one.value / bore.value < 1.5]
    facts.accept(*named, *near[:1])
    if named or near:
        facts.trait("nominal")


def length_of(facts: Facts, across: Value, owners: tuple[str, ...]) -> Value:
    if length := facts.take("length", owners):
        return length
    if ratio := facts.take("slenderness"):
        return made_of(ratio.value * across.value, ratio, across)
    # As in "a 2 m tube of 8 mm bore".
    sizes = facts.values("size", set(owners) - {"wall"}) or facts.values("section")
    if sizes and sizes[-1].value > across.value:
        return facts.value_of(sizes[-1])
    if facts.find("thing", "taps") and (gap := facts.take("gap")):
        facts.said("thing", "taps")
        return gap
    if facts.find("thing", "bed") and (depths := bed_depths(facts)):
        return depths[0]
    is_developed = facts.find("trait", "developed", "parabolic", "couette", "moving") or facts.find(
        "value", "pressure_gradient"
    )
    needs_length = facts.asks_for("pressure_drop", "force", "drag", "temperature", "heat")
    needs_length = needs_length or facts.asks_for("nusselt", "heat_transfer_coefficient")
    needs_length = needs_length or bool(facts.find("value", "pressure", "pressure_drop"))
    if (
        is_developed or facts.asks_for("pressure_gradient", "friction_factor", "wall_shear")
    ) and not needs_length:
        return assumed(10 * across.value, "no length is given, and in developed flow it does not matter")
    return facts.ask("How long is it?")


def radii(facts: Facts, owners: tuple[str, ...]) -> tuple[Value, Value]:
    """The diameters of two cylinders on one axis, the inner first."""
    facts.trait("concentric", "round", "large", "small")
    facts.accept(*(one for one in facts.find("value", "diameter", "radius") if "dry" in one.sides))
    things = facts.find("thing", "cylinder", "pipe")
    if len({one.name for one in things}) == 2 and not any(one.sides for one in things):
        # Of a rod in a tube, the fluid wets the rod's outside and the tube's inside.
        outer = facts.diameter(("pipe",), BORE) or facts.diameter(("",), ("inner",))
        inner = facts.diameter(("cylinder",), ("", "outer")) or (outer and facts.diameter(("",), ("outer",)))
        unsided = []
    else:
        inner, outer = (facts.diameter(owners, (side,)) for side in ("inner", "outer"))
        round_things = set(owners) - {"wall"}
        unsided = [one for name in ("diameter", "radius", "size") for one in facts.values(name, round_things)]
    # Of three sizes, one that is far greater than the others is the length.
    if len(unsided) == 3 - bool(inner) - bool(outer) > 1 and _are_far_apart(unsided):
        unsided.remove(max(unsided, key=lambda one: one.value))
    if len(unsided) == 2 - bool(inner) - bool(outer):
        found = [(facts.value_of(one), 2 if one.name == "radius" else 1) for one in unsided]
        both = [*(made_of(factor * one.value, one) for one, factor in found), *filter(None, (inner, outer))]
        inner, outer = sorted(both, key=lambda one: one.value) if found else both
    # The inner pipe's outside is less than the outer pipe's inside.
    if inner and outer and inner.value > outer.value and _WETTED.search(f"{outer.quote}|{inner.quote}"):
        inner, outer = outer, inner
    if bool(inner) != bool(outer) and (gap := facts.take("gap")):
        inner = inner or (outer and made_of(outer.value - 2 * gap.value, outer, gap))
        outer = outer or (inner and made_of(inner.value + 2 * gap.value, inner, gap))
    inner = inner or facts.ask("What is the inner diameter?")
    outer = outer or facts.ask("What is the outer diameter?")
    if inner.value >= outer.value:
        facts.ask("The inner diameter is not the smaller one. Which is whose?")
    return inner, outer


def annulus(facts: Facts, owners: tuple[str, ...]) -> Layout:
    inner, outer = radii(facts, owners)
    hydraulic = made_of(outer.value - inner.value, inner, outer)
    length = facts.take("length", owners, None) or length_of(facts, hydraulic, owners)
    shape = box([0, inner.value / 2], [length.value, outer.value / 2], length, inner, outer)
    layout = round_layout(facts, hydraulic, shape, "annulus")
    layout.walls, layout.length = {"inner": "y_min", "outer": "y_max"}, length
    layout.inlet_area, layout.peak_over_mean = math.pi * (outer.value**2 - inner.value**2) / 4, math.nan
    return layout
