"""Passages with flat walls: ducts, plane channels, bends and steps."""

import math

from foam_agent.reading.problem.drafts import Value, assumed, made_of
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.fittings import DEVELOPED, DOWNSTREAM, UPSTREAM, straight_runs
from foam_agent.reading.problem.layout import Layout, box, dimensions, free_size, polygon
from foam_agent.reading.problem.pipes import BORE, length_of

_FLAT = "no depth is given, so the flow is taken as plane"


def duct(facts: Facts, viscosity: Value | None, owners: tuple[str, ...]) -> Layout:
    """With two sizes across it, a duct. With one, a plane channel."""
    is_flat, is_square = bool(facts.find("trait", "2d", "per_depth")), facts.trait("square")
    needs_two = (facts.trait("rectangular") or is_square or facts.find("trait", "3d")) and not is_flat
    length, across = _length_and_section(facts, owners, is_flat)
    if not across:
        across = [free_size(facts, viscosity, "size of the cross-section")]
    if len(across) == 1 and needs_two:
        across.append(across[0] if is_square else facts.ask("What is the other side of the cross-section?"))
    if len(across) == 1 and not is_flat and not {"channel", "domain"} & set(owners):
        facts.ask("Is the cross-section round or square, or is the flow 2D?")
    height = facts.scales["height"] = across[0]
    length = length or length_of(facts, height, owners)
    shape = box([0] * (1 + len(across)), [length.value, *(one.value for one in across)], length, *across)
    walls = {"bottom": "y_min", "top": "y_max"}
    if len(across) == 1:
        layout = Layout("channel", dimensions(facts, "2d", _FLAT), shape, "through", height, walls)
        layout.hydraulic_diameter, layout.inlet_area = 2 * height.value, height.value
        layout.peak_over_mean = 1.5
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
    if not height and len(walls := facts.values("ordinate", sides=None)) == 2:
        low, high = map(facts.value_of, walls)
        height = made_of(abs(high.value - low.value), low, high)
    across = [height] if height else []
    for name in ("width", "depth", "side", "section"):
        if len(across) < (1 if is_flat else 2) and (size := facts.take(name, ports)):
            across.append(size)
    has_length = bool(
        facts.values("length", owners) or facts.values("slenderness") or facts.values("size", owners)
    )
    if across or not (product := facts.take("size", ports, BORE, shape="product")):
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
    return facts.value_of(min(sizes, key=lambda one: one.value)) if sizes else None


def bend(facts: Facts, owners: tuple[str, ...]) -> Layout:
    """A quarter turn from +x to +y, of a plane channel or a square duct."""
    facts.trait("turning")
    product = facts.take("size", owners, shape="product") or facts.take("section", shape="product")
    is_square = bool(facts.trait("square") or product)
    is_flat = facts.find("trait", "2d", "per_depth")
    if not (is_square or is_flat) or (product and len(set(product.value)) > 1):
        facts.ask("The rules read a bend only in a square duct or a 2D channel. Give any other with --mesh.")
    sizes = (facts.take(name, owners) for name in ("width", "height", "side", "size"))
    side = (product and made_of(product.value[0], product)) or next(filter(None, sizes), None)
    side = side or facts.ask("How wide is the passage?")
    angle = facts.take("angle") or facts.ask("Through what angle does it turn?")
    radius = facts.take("bend_radius") or facts.ask("What is the bend's centreline radius?")
    if abs(angle.value - math.pi / 2) > 0.01 or radius.value <= side.value / 2:
        facts.ask("The rules read only a 90° bend whose centreline radius is over half its width.")
    before, after = (
        run or facts.ask(f"How long is the straight part {end}?") for end, run in _runs(facts, owners)
    )
    facts.accept(*(one for one in facts.find("thing", "") if one.sides in (("upstream",), ("downstream",))))
    width, inner, outer = side.value, radius.value - side.value / 2, radius.value + side.value / 2
    right, top = before.value + outer, after.value + outer
    points = [[0, 0], [right, 0], [right, top], [right - width, top], [right - width, width], [0, width]]
    shape = polygon(points, side, radius, before, after) | {
        "fillets": made_of({1: outer, 4: inner}, radius, side)
    }
    if is_flat:
        layout = Layout("bend", dimensions(facts, "2d", _FLAT), shape, "through", side)
    else:
        solid = dimensions(facts, "3d", "the cross-section has two sizes")
        layout = Layout("bend", solid, {"type": "extrude", "profile": shape, "length": side}, "through", side)
    layout.hydraulic_diameter, layout.inlet_area = (2 * width, width) if is_flat else (width, width**2)
    layout.outlets, layout.profile = {"outlet": "y_max"}, DEVELOPED
    return layout


def _runs(facts: Facts, owners: tuple[str, ...]) -> list[tuple[str, Value | None]]:
    runs = zip(("upstream", "downstream"), straight_runs(facts, owners), strict=True)
    return [(side, run or facts.take("size", owners, (side,))) for side, run in runs]


def step(facts: Facts, owners: tuple[str, ...]) -> Layout:
    drop = facts.take("height", ("step",)) or facts.take("size", ("step",))
    if drop:
        facts.scales["height"] = drop
    before = facts.take("height", ("inlet",)) or facts.take("height", owners, ("upstream",))
    after = facts.take("height", ("outlet",)) or facts.take("height", owners, ("downstream",))
    if not (before or after) and (
        both := facts.take("size", shape="range") or facts.take("height", shape="range")
    ):
        before, after = (made_of(one, both) for one in both.value)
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
        run or assumed(room * drop.value, f"the channel runs {room} step heights {side}")
        for (side, run), room in zip(_runs(facts, owners), (UPSTREAM, DOWNSTREAM), strict=True)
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
        profile=DEVELOPED,
    )
