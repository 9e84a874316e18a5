"""Shapes that a fluid flows through: pipes and their fittings, annuli, ducts, channels and steps."""

import math

from foam_agent.reading.problem.drafts import Value, assumed, made_of
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.layout import Layout, box, dimensions, free_size, polygon

_BORE = ("", "inner")
_ROUND = "nothing varies round the axis"
_FLAT = "no depth is given, so the flow is taken as plane"
_DEVELOPED = assumed("developed", "what enters is not said, and is taken as the flow from a long passage")
_UPSTREAM, _DOWNSTREAM = 5, 30
"""The room left before and after a step or a fitting, in its heights or diameters."""
_INCH = 0.0254
_CONVERGING, _DIVERGING = math.radians(15), math.radians(5)


def pipe(facts: Facts, viscosity: Value | None, owners: tuple[str, ...]) -> Layout:
    facts.trait("round")
    both = facts.take("size", owners, shape="product") if not facts.values("length") else None
    if both and len(both.value) != 2:
        facts.ask(f'Which of "{both.quote}" is the pipe\'s bore, and which its length?')
    diameter, thickness = (made_of(min(both.value), both), None) if both else _bore(facts, owners)
    diameter = facts.scales["diameter"] = diameter or free_size(facts, viscosity, "pipe's diameter")
    if facts.said("thing", "orifice"):
        return _orifice(facts, diameter, owners)
    length = made_of(max(both.value), both) if both else _length(facts, diameter, (*owners, "", "wall"))
    if length.value < diameter.value and not facts.find("thing", "bed"):
        facts.ask("The pipe is shorter than it is wide. Which size is which?")
    layout = _round(facts, diameter, box([0, 0], [length.value, diameter.value / 2], length, diameter))
    layout.length, layout.thickness = length, thickness
    return layout


def _round(facts: Facts, diameter: Value, shape: dict[str, object], kind: str = "pipe") -> Layout:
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


def _bore(facts: Facts, owners: tuple[str, ...]) -> tuple[Value | None, Value | None]:
    """And the wall's thickness, if the bore had to be worked out from it."""
    # Of "a 20 mm pipe, 3 m" the smaller size is the bore.
    sizes = sorted(facts.values("size", owners), key=lambda one: one.number.value if one.number else 0)
    is_told = facts.find("value", "diameter", "radius", "length")
    if len(sizes) == 2 and not is_told and sizes[0].owner and sizes[0].number:
        return _scheduled(facts, facts.value_of(sizes[0])), None
    if not facts.find("value", "diameter", "radius") and not sizes and (area := facts.take("area")):
        return made_of(math.sqrt(4 * area.value / math.pi), area, reason="of a circle with that area"), None
    has_outer = facts.values("diameter", owners, ("outer",))
    inner = facts.diameter((*owners, "inlet"), _BORE, or_size=not has_outer)
    facts.accept(
        *(
            one
            for one in sizes
            if inner and one.number and one.number.value in (inner.value, inner.value / 2) and is_told
        )
    )
    if inner or not (outer := facts.diameter(owners, ("outer",))):
        return _scheduled(facts, inner), None
    if thickness := facts.take("thickness", (*owners, "wall")) or facts.take("size", ("wall",)):
        return made_of(
            outer.value - 2 * thickness.value, outer, thickness, reason="less twice the wall"
        ), thickness
    return facts.ask(
        f'"{outer.quote}" is the outside of the pipe. What is its bore, or its wall\'s thickness?'
    ), None


def _length(facts: Facts, across: Value, owners: tuple[str, ...]) -> Value:
    if length := facts.take("length", owners):
        return length
    if ratio := facts.take("slenderness"):
        return made_of(ratio.value * across.value, ratio, across)
    # As in "a 2 m tube of 8 mm bore".
    sizes = facts.values("size", set(owners) - {"wall"}) or facts.values("section")
    if sizes and sizes[0].number and sizes[0].number.value > across.value:
        return facts.value_of(sizes[0])
    if facts.find("thing", "bed") and (depths := _bed_depths(facts)):
        return depths[0]
    is_developed = facts.find("trait", "developed", "parabolic", "couette", "moving") or facts.find(
        "value", "pressure_gradient"
    )
    needs_length = facts.asks_for("pressure_drop", "force", "drag", "nusselt", "temperature", "heat")
    needs_length = needs_length or bool(facts.find("value", "pressure", "pressure_drop"))
    if (is_developed or facts.asks_for("pressure_gradient")) and not needs_length:
        return assumed(10 * across.value, "no length is given, and in developed flow it does not matter")
    return facts.ask("How long is it?")


def _bed_depths(facts: Facts) -> list[Value]:
    names = ("length", "thickness", "depth", "height")
    return [depth for name in names if (depth := facts.take(name, ("bed", "particle")))]


def with_bed(facts: Facts, layout: Layout) -> None:
    """A porous zone across the passage."""
    if not (facts.find("thing", "bed", "particle") or facts.find("value", "permeability", "porosity")):
        return
    if layout.shape["type"] != "box" or not (
        facts.find("thing", "bed") or facts.find("value", "permeability", "porosity")
    ):
        return
    facts.said("thing", "bed", "particle")
    permeability, porosity = facts.take("permeability"), facts.take("porosity")
    grain = None if permeability else facts.diameter(("particle",))
    if not permeability and not (grain and porosity):
        permeability = facts.ask("What is the bed's permeability, or its particles' diameter and porosity?")
    low, high = list(layout.shape["from"]), list(layout.shape["to"].value)
    parts = [layout.shape["to"]]
    if depths := _bed_depths(facts):
        low[0], high[0] = (high[0] - depths[0].value) / 2, (high[0] + depths[0].value) / 2
        parts += [depths[0], assumed(0, "the bed lies midway along the passage")]
    resistance = {"permeability": permeability, "particle_diameter": grain, "porosity": porosity}
    layout.zones["bed"] = {"type": "porous", "shape": box(low, high, *parts), **resistance}
    layout.profile = assumed("uniform", "a bed evens out the flow")


def _orifice(facts: Facts, diameter: Value, owners: tuple[str, ...]) -> Layout:
    facts.trait("sudden", "concentric")
    ratio = facts.take("diameter_ratio")
    hole = facts.diameter(("orifice",)) or (ratio and made_of(ratio.value * diameter.value, ratio, diameter))
    hole = hole or facts.ask("What is the orifice's diameter?")
    across, radius = diameter.value, diameter.value / 2
    if hole.value >= across:
        facts.ask("The orifice is not smaller than its pipe. Which diameter is whose?")
    thickness = facts.take("thickness", ("orifice", "")) or assumed(across / 50, "the plate is thin")
    length = facts.take("length", (*owners, ""))
    start = length.value / 3 if length else _UPSTREAM * across
    place = assumed(0, "the plate stands a third of the way along the pipe")
    whole = length or assumed(3 * start, "the pipe is long enough for the jet to spread")
    layout = _round(facts, diameter, box([0, 0], [whole.value, radius], whole, diameter), "orifice")
    corners = [start, hole.value / 2], [start + thickness.value, radius]
    layout.minus, layout.body = [box(*corners, hole, thickness, place, name="orifice")], "orifice"
    layout.length, layout.profile = whole, _DEVELOPED
    if not length or any(claim.owner == "orifice" for claim in facts.find("wanted", "pressure_drop")):
        layout.taps = [start - across, 0.99 * radius], [start + radius, 0.99 * radius]
    return layout


def change_of_bore(facts: Facts, owners: tuple[str, ...]) -> Layout:
    """A sudden expansion or contraction."""
    kind = facts.said("thing", "expansion", "contraction")
    assert kind
    if not facts.trait("sudden"):
        facts.ask(f'Is the "{kind.quote}" sudden?')
    facts.trait("round")
    owners = (*owners, "", "expansion", "contraction")
    both = facts.take("diameter", owners, shape="range") or facts.take("size", owners, shape="range")
    ends, lengths = [], []
    for index, (port, side) in enumerate((("inlet", "upstream"), ("outlet", "downstream"))):
        bore = (
            facts.diameter((port,))
            or facts.diameter(owners, (side,))
            or (None if both else _told_apart(facts, index))
        )
        ends.append(
            bore or (both and made_of(both.value[index], both)) or facts.ask(f"What is the {side} diameter?")
        )
        length = facts.take("length", (port,)) or facts.take("length", owners, (side,))
        if not length and facts.asks_for("pressure_drop", "flow_rate", "mass_flow_rate"):
            length = facts.ask(f"How long is the {side} pipe?")
        room = (_UPSTREAM, _DOWNSTREAM)[index] * ends[-1].value
        lengths.append(length or assumed(room, f"the {side} pipe is long enough not to matter"))
    first, second = (end.value / 2 for end in ends)
    if (second < first) if kind.value == "expansion" else (second > first):
        facts.ask(f'The diameters are not those of the "{kind.quote}". Which is upstream?')
    at, end = lengths[0].value, lengths[0].value + lengths[1].value
    points = [[0, 0], [end, 0], [end, second], [at, second], [at, first], [0, first]]
    layout = _round(facts, ends[0], polygon(points, *ends, *lengths), kind.value)
    layout.walls = {"downstream": {"near": [(at + end) / 2, second]}, "upstream": {"near": [at / 2, first]}}
    layout.profile = _DEVELOPED
    return layout


def _told_apart(facts: Facts, end: int) -> Value | None:
    """In "a 40 mm pipe contracts to 20 mm" the first size is upstream."""
    found = [one for one in facts.find("value", "size", "diameter") if not one.sides and one.number]
    if len(found) != 2 or found[1].owner not in ("expansion", "contraction") or found[1].lead != "at":
        return None
    return (
        facts.value_of(found[end])
        if all(one.number and one.number.shape == "scalar" for one in found)
        else None
    )


def nozzle(facts: Facts) -> Layout:
    """Straight cones with a rounded throat."""
    facts.trait("round")
    facts.said("thing", "throat")
    facts.accept(*(claim for claim in facts.find("thing", "", "nozzle")))
    inlet = facts.diameter(("inlet",)) or facts.ask("What is the diameter of the nozzle's inlet?")
    throat, last = facts.diameter(("throat",)), facts.diameter(("outlet",))
    least = throat or last or facts.ask("What is the diameter of the nozzle's throat or exit?")
    whole = facts.take("length", ("nozzle", ""))
    narrowing = facts.take("length", None, ("converging",)) or (whole if not (throat and last) else None)
    widening = facts.take("length", None, ("diverging",))
    if whole and throat and last:
        facts.ask("How long are the converging and the diverging parts?")
    wide, narrow = inlet.value / 2, least.value / 2
    narrowing = narrowing or assumed((wide - narrow) / math.tan(_CONVERGING), "it converges at 15° a side")
    wall, parts, at = [[narrowing.value, narrow], [0, wide]], [inlet, least, narrowing], narrowing.value
    if throat and last:
        run = (last.value / 2 - narrow) / math.tan(_DIVERGING)
        widening = widening or assumed(run, "it diverges at 5° a side")
        wall, parts = [[at + widening.value, last.value / 2], *wall], [*parts, last, widening]
    elif widening or any("diverging" in claim.sides for claim in facts.claims):
        facts.ask("What are the diameters of the nozzle's throat and exit?")
    shape = polygon([[0, 0], [wall[0][0], 0], *wall], *parts)
    if throat and last:
        shape["fillets"] = {3: assumed(least.value, "the throat is rounded with a radius of its diameter")}
    layout = _round(facts, inlet, shape, "nozzle")
    layout.walls, layout.profile = {}, assumed("uniform", "a nozzle is fed from a vessel")
    return layout


def radii(facts: Facts, owners: tuple[str, ...]) -> tuple[Value, Value]:
    """The diameters of two cylinders on one axis, the inner first."""
    facts.trait("concentric", "round")
    things = facts.find("thing", "cylinder", "pipe")
    if len({one.name for one in things}) == 2 and not any(one.sides for one in things):
        # Of a rod in a tube, the fluid wets the rod's outside and the tube's inside.
        outer = facts.diameter(("pipe",), _BORE) or facts.diameter(("",), ("inner",))
        inner = facts.diameter(("cylinder",), ("", "outer")) or (outer and facts.diameter(("",), ("outer",)))
        unsided = []
    else:
        inner, outer = (facts.diameter(owners, (side,)) for side in ("inner", "outer"))
        unsided = [one for name in ("diameter", "radius", "size") for one in facts.values(name, owners)]
    if len(unsided) == 2 - bool(inner) - bool(outer):
        found = [(facts.value_of(one), 2 if one.name == "radius" else 1) for one in unsided]
        both = [*(made_of(factor * one.value, one) for one, factor in found), *filter(None, (inner, outer))]
        inner, outer = sorted(both, key=lambda one: one.value) if found else both
    if bool(inner) != bool(outer) and (gap := facts.take("gap")):
        inner = inner or (outer and made_of(outer.value - 2 * gap.value, outer, gap))
        outer = outer or (inner and made_of(inner.value + 2 * gap.value, inner, gap))
    inner, outer = (
        inner or facts.ask("What is the inner diameter?"),
        outer or facts.ask("What is the outer diameter?"),
    )
    if inner.value >= outer.value:
        facts.ask("The inner diameter is not the smaller one. Which is whose?")
    return inner, outer


def annulus(facts: Facts, owners: tuple[str, ...]) -> Layout:
    inner, outer = radii(facts, owners)
    hydraulic = made_of(outer.value - inner.value, inner, outer)
    length = _length(facts, hydraulic, owners)
    shape = box([0, inner.value / 2], [length.value, outer.value / 2], length, inner, outer)
    layout = _round(facts, hydraulic, shape, "annulus")
    layout.walls, layout.length = {"inner": "y_min", "outer": "y_max"}, length
    layout.inlet_area, layout.peak_over_mean = math.pi * (outer.value**2 - inner.value**2) / 4, math.nan
    return layout


def duct(facts: Facts, viscosity: Value | None, owners: tuple[str, ...]) -> Layout:
    """With two sizes across it, a duct. With one, a plane channel."""
    is_flat, is_square = bool(facts.find("trait", "2d", "per_depth")), facts.trait("square")
    needs_two = (facts.trait("rectangular") or is_square or facts.find("trait", "3d")) and not is_flat
    length, across = _length_and_section(facts, owners, is_flat)
    if not across:
        across = [free_size(facts, viscosity, "size of the cross-section")]
    if len(across) == 1 and needs_two:
        across.append(across[0] if is_square else facts.ask("What is the other side of the cross-section?"))
    if len(across) == 1 and not is_flat and not facts.find("thing", "channel", "domain", "cavity"):
        facts.ask("Is the cross-section round or square, or is the flow 2D?")
    height = facts.scales["height"] = across[0]
    length = length or _length(facts, height, owners)
    shape = box([0] * (1 + len(across)), [length.value, *(one.value for one in across)], length, *across)
    walls = {"bottom": "y_min", "top": "y_max"}
    if len(across) == 1:
        layout = Layout("channel", dimensions(facts, "2d", _FLAT), shape, "through", height, walls)
        layout.hydraulic_diameter, layout.inlet_area, layout.peak_over_mean = (
            2 * height.value,
            height.value,
            1.5,
        )
    else:
        area, rim = height.value * across[1].value, 2 * (height.value + across[1].value)
        solid = dimensions(facts, "3d", "the cross-section has two sizes")
        size = facts.scales["diameter"] = made_of(4 * area / rim, *across)
        layout = Layout("duct", solid, shape, "through", size, walls | {"sides": ["z_min", "z_max"]})
        layout.hydraulic_diameter, layout.inlet_area = size.value, area
    layout.length = length
    return layout


def _length_and_section(
    facts: Facts, owners: tuple[str, ...], is_flat: bool
) -> tuple[Value | None, list[Value]]:
    ports = (*owners, "inlet")
    if section := facts.take("section", shape="product"):
        return None, [made_of(size, section) for size in section.value[::-1]]
    half = facts.take("half_height")
    height = facts.take("height", ports) or facts.take("gap") or (half and made_of(2 * half.value, half))
    across = [height] if height else []
    for name in ("width", "depth", "side", "section"):
        if len(across) < (1 if is_flat else 2) and (size := facts.take(name, ports)):
            across.append(size)
    has_length = bool(
        facts.values("length", owners) or facts.values("slenderness") or facts.values("size", owners)
    )
    if across or not (product := facts.take("size", ports, _BORE, shape="product")):
        return None, across or [size for size in [_least_size(facts, owners)] if size]
    sizes = [made_of(size, product) for size in product.value]
    if len(sizes) == 2 and not is_flat and (has_length or not facts.find("thing", "channel", "domain")):
        return None, sizes[::-1]
    length = max(sizes[:2] if is_flat else sizes, key=lambda size: size.value)
    sizes.remove(length)
    return length, sizes[:1] if is_flat else sizes


def _least_size(facts: Facts, owners: tuple[str, ...]) -> Value | None:
    """As in "a 10 mm square duct"."""
    sizes = facts.values("size", owners)
    return (
        facts.value_of(min(sizes, key=lambda one: one.number.value if one.number else 0)) if sizes else None
    )


def step(facts: Facts, owners: tuple[str, ...]) -> Layout:
    drop = facts.take("height", ("step",)) or facts.take("size", ("step",))
    if drop:
        facts.scales["height"] = drop
    before = facts.take("height", ("inlet",)) or facts.take("height", owners, ("upstream",))
    after = facts.take("height", ("outlet",)) or facts.take("height", owners, ("downstream",))
    drop = drop or (before and after and made_of(after.value - before.value, before, after))
    drop = facts.scales["height"] = drop or facts.ask("How high is the step?")
    facts.accept(*(one for one in facts.find("thing", "") if one.sides in (("upstream",), ("downstream",))))
    if before and after and abs(before.value + drop.value - after.value) > 0.01 * after.value:
        facts.ask("The heights of the inlet, the step and the outlet do not add up. Which are meant?")
    if not before and after:
        before = made_of(after.value - drop.value, after, drop)
    if not before and (ratio := facts.take("expansion_ratio")) and ratio.value > 1:
        before = made_of(drop.value / (ratio.value - 1), drop, ratio)
    before = before or facts.ask("How high is the channel before the step?")
    lengths = [
        facts.take("length", (port,))
        or facts.take("length", owners, (side,))
        or facts.take("size", owners, (side,))
        or assumed(room * drop.value, f"the channel runs {room} step heights {side}")
        for port, side, room in (("inlet", "upstream", _UPSTREAM), ("outlet", "downstream", _DOWNSTREAM))
    ]
    at, end, top = lengths[0].value, lengths[0].value + lengths[1].value, drop.value + before.value
    points = [[0, drop.value], [at, drop.value], [at, 0], [end, 0], [end, top], [0, top]]
    return Layout(
        "step",
        dimensions(facts, "2d", _FLAT),
        polygon(points, drop, before, *lengths),
        "through",
        size=drop,
        walls={"bottom": "y_min", "top": "y_max"},
        hydraulic_diameter=2 * before.value,
        inlet_area=before.value,
        peak_over_mean=1.5,
        profile=_DEVELOPED,
    )
