"""Conduction in solids: a wall of one or more layers, a pin fin, and the wall of a pipe."""

import math

from foam_agent.reading.problem.claims import Claim
from foam_agent.reading.problem.drafts import Data, Value, assumed, made_of
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.layout import Layout, box, dimensions
from foam_agent.reading.problem.pipes import radii
from foam_agent.reading.problem.vocabulary import vocabulary

_OPPOSITE_FACES = (
    ("left", "right"), ("inner", "outer"), ("bottom", "top"), ("either", "other"), ("hot", "cold")
)  # fmt: skip


def solid_layout(facts: Facts) -> Layout | None:
    """None unless heat passes through a solid, and nothing flows."""
    if facts.find("value", "pressure_drop", *vocabulary().groups["rates"]) or facts.find("thing", "cavity"):
        return None
    if not (facts.find("value", "conductivity") or facts.find("solid")):
        return None
    if not facts.find("value", "temperature"):
        return None
    sides = {side for one in facts.find("value", "diameter", "radius") for side in one.sides}
    if sides == {"inner", "outer"} and facts.find("thing", "cylinder", "pipe") and not facts.find("fluid"):
        return _tube(facts)
    if facts.find("thing", "pipe"):
        return None
    if facts.find("thing", "cylinder", "fin"):
        return _fin(facts)
    is_flat = facts.find("thing", "slab") or (facts.find("thing", "plate", "wall") and facts.find("solid"))
    return _layers(facts) if is_flat or facts.values("thickness", sides=None) else None


def _materials(facts: Facts, count: int) -> list[Data]:
    """In the order of the request. A stated conductivity overrides a name."""
    stated = facts.values("conductivity", sides=None)
    named = list({one.name: one for one in facts.find("solid")}.values())
    if len(stated) == count:
        facts.said("solid")
        return [{"conductivity": facts.value_of(one)} for one in stated]
    if len(named) == count and not stated:
        return [{"name": facts.said("solid", one.name)} for one in named]
    return [{"conductivity": facts.ask("What is the conductivity of each solid?")}] * count


def _layers(facts: Facts) -> Layout:
    facts.said("thing", "slab", "plate")
    facts.trait("composite", "1d")
    found = facts.values("thickness", sides=None) or facts.values("size", sides=None)
    thicknesses = [facts.value_of(one) for one in found] or [facts.ask("How thick is it?")]
    whole = sum(one.value for one in thicknesses)
    sides, solved_in = _face_of_wall(facts, whole)
    regions, start = {}, 0.0
    materials, across = _materials(facts, len(thicknesses)), [one.value for one in sides]
    for index, (thickness, solid) in enumerate(zip(thicknesses, materials, strict=True)):
        shape = box([start, *(0 for _ in sides)], [start + thickness.value, *across], thickness, *sides)
        name = f"layer_{index + 1}" if len(found) > 1 else "slab"
        regions[name] = {"solid": solid, "shape": shape, "heat_density": _heat_source(facts, found, index)}
        start += thickness.value
    words = {side for one in facts.claims for side in one.sides}
    faces = next((pair for pair in _OPPOSITE_FACES if words & set(pair)), _OPPOSITE_FACES[0])
    walls = dict(zip(faces, ("x_min", "x_max"), strict=True))
    return Layout("slab", solved_in, {}, "none", walls=walls, regions=regions)


def _face_of_wall(facts: Facts, thickness: float) -> tuple[list[Value], Value]:
    """The sides of the piece that is solved: the wall's own only if the heat through all of it is asked."""
    both, area = facts.take("size", shape="product"), facts.take("area")
    sides = [made_of(one, both) for one in both.value] if both else []
    sides += [one for name in ("height", "width", "length") if (one := facts.take(name))]
    if len(sides) not in (0, 2) or (sides and area):
        facts.ask("What is the wall's area?")
    sides = [made_of(math.sqrt(area.value), area, reason="a square of that area")] * 2 if area else sides[:2]
    is_whole = facts.asks_for("heat") and not facts.trait("per_area")
    if is_whole and len(sides) == 2:
        return sides, dimensions(facts, "3d", "the wall has an area")
    side = assumed(thickness, "nothing varies along the wall, so a square piece of it is solved")
    if facts.asks_for("heat", "heat_flux"):
        side = assumed(1.0, "the heat flow is for each square metre of the wall")
    facts.trait("per_area")
    return [side], dimensions(facts, "2d", "heat flows one way")


def _heat_source(facts: Facts, layers: list[Claim], index: int) -> Value | None:
    """Of a layer that has a sentence to itself, or of the only one."""
    sources = facts.values("heat_density")
    if len(layers) > 1:
        sentences = [one.sentence for one in layers]
        sources = [
            one for one in sources if sentences.count(one.sentence) == 1 and one.sentence == sentences[index]
        ]
    return facts.value_of(sources[0]) if sources else None


def _fin(facts: Facts) -> Layout:
    facts.said("thing", "cylinder", "fin")
    facts.trait("round")
    owners = ("cylinder", "fin", "solid", "")
    length = facts.take("length", owners) or facts.take("height", owners) or facts.ask("How long is it?")
    walls: Data = {"bottom": "x_min", "sides": "y_max", "tip": "x_max"}
    if thickness := facts.take("thickness", owners) if not facts.find("thing", "cylinder") else None:
        facts.trait("rectangular", "sudden")
        width = facts.take("width", owners) or facts.take("depth", owners)
        sizes = [length, thickness, *([width] if width and not facts.trait("per_depth", "2d") else [])]
        shape = box([0] * len(sizes), [one.value for one in sizes], *sizes)
        walls["sides"] = ["y_min", "y_max", "z_min", "z_max"][: 2 * len(sizes) - 2]
        solved_in = dimensions(facts, *(("3d", "it has a width") if sizes[2:] else ("2d", "no width counts")))
    else:
        diameter = facts.diameter(owners) or facts.ask("What is its diameter, or its thickness?")
        shape = box([0, 0], [length.value, diameter.value / 2], length, diameter)
        solved_in = dimensions(facts, "axisymmetric", "nothing varies round the axis")
    region = {"solid": _materials(facts, 1)[0], "shape": shape, "heat_density": facts.take("heat_density")}
    layout = Layout("fin", solved_in, {}, "none", walls=walls, regions={"fin": region})
    # "One end" and "the other end", which in a pipe are its inlet and outlet.
    for owner, end in (("inlet", "bottom"), ("outlet", "tip")):
        for claim in facts.values("temperature", (owner,)):
            layout.places[claim] = [end]
            facts.said("thing", owner)
    return layout


def _tube(facts: Facts) -> Layout:
    """A hollow cylinder that conducts heat from its one surface to the other."""
    facts.said("thing", "cylinder", "pipe")
    facts.trait("hollow")
    owners = ("cylinder", "pipe", "wall", "")
    inner, outer = radii(facts, owners)
    length = facts.take("length", owners, None)
    if not length and facts.trait("per_depth"):
        length = assumed(1.0, "the heat flow is for each metre of length")
    length = length or facts.ask("How long is it?")
    shape = box([0, inner.value / 2], [length.value, outer.value / 2], length, inner, outer)
    region = {"solid": _materials(facts, 1)[0], "shape": shape, "heat_density": facts.take("heat_density")}
    solved_in = dimensions(facts, "axisymmetric", "nothing varies round the axis")
    return Layout(
        "tube", solved_in, {}, "none", walls={"inner": "y_min", "outer": "y_max"}, regions={"tube": region}
    )


def with_pipe_wall(facts: Facts, layout: Layout, region: str) -> None:
    """A heated pipe whose wall has a thickness conducts through it. It is heated from outside."""
    if layout.kind != "pipe" or layout.body or facts.asks_for("nusselt", "heat_transfer_coefficient"):
        return
    owners = ("pipe", "wall", "solid", "")
    outer = facts.diameter(owners, ("outer",), or_size=False)
    thickness = facts.take("thickness", owners) or facts.take("size", ("wall",)) or layout.thickness
    thickness = thickness or (outer and made_of((outer.value - layout.size.value) / 2, outer))
    is_heated = facts.values("temperature", ("wall", "pipe", ""), None) or facts.find(
        "value", "heat_flux", "heat", "heat_transfer_coefficient"
    )
    if not thickness or not is_heated:
        return
    conductivity = facts.take("conductivity", owners[:3], None)
    name = facts.said("solid", *(one.name for one in facts.find("solid")[:1]))
    if not (conductivity or name):
        conductivity = facts.ask("What is the pipe's wall made of, or what is its conductivity?")
    radius = layout.size.value / 2
    shape = box([0, radius], [layout.length.value, radius + thickness.value], layout.length, thickness)
    solid = {"conductivity": conductivity} if conductivity else {"name": name}
    layout.regions["pipe_wall"] = {"solid": solid, "shape": shape}
    layout.walls = {"outer": "y_max"}
    layout.inlet, layout.outlets = f"{region}.x_min", {"outlet": f"{region}.x_max"}
    facts.trait("heat_transfer")
