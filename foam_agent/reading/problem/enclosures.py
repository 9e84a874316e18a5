"""Shapes that nothing enters: cavities, and the gap between two cylinders."""

import math

from foam_agent.reading.problem.drafts import Value, assumed, made_of
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.layout import Layout, box, dimensions, free_size
from foam_agent.reading.problem.pipes import radii


def cavity(facts: Facts, viscosity: Value | None, owners: tuple[str, ...]) -> Layout:
    facts.trait("rectangular", "closed")
    sizes = _cavity_sizes(facts, viscosity, owners)
    walls: dict[str, object] = {"left": "x_min", "right": "x_max", "bottom": "y_min", "top": "y_max"}
    is_solid = len(sizes) == 3 and not facts.find("trait", "2d")
    sizes = sizes if is_solid else sizes[:2]
    solved_in = dimensions(
        facts, *(("3d", "it has three sizes") if is_solid else ("2d", "no depth is given"))
    )
    shape = box([0] * len(sizes), [size.value for size in sizes], *sizes)
    return Layout("cavity", solved_in, shape, "closed", sizes[0], walls)


def _cavity_sizes(facts: Facts, viscosity: Value | None, owners: tuple[str, ...]) -> list[Value]:
    is_square = facts.trait("square")
    if product := facts.take("size", owners, shape="product") or facts.take("section", shape="product"):
        return [made_of(size, product) for size in product.value]
    side = facts.take("side", owners) or facts.take("size", owners)
    width = (
        facts.take("width", owners)
        or facts.take("length", owners)
        or facts.take("gap")
        or facts.take("thickness")
    )
    height = facts.take("height", owners) or facts.take("depth", owners)
    if width and height:
        return [width, height, *filter(None, [facts.take("depth", owners)])]
    if (width or height) and not is_square:
        return [width or facts.ask("How wide is the cavity?"), height or facts.ask("How high is the cavity?")]
    if not (side := side or width or height):
        side = _size_from_rayleigh(facts, viscosity) or free_size(facts, viscosity, "cavity's size")
    return [side, side]


def _size_from_rayleigh(facts: Facts, viscosity: Value | None) -> Value | None:
    """A stand-in, which `with_rayleigh` scales once the temperatures are known."""
    if not facts.find("value", "rayleigh"):
        return None
    facts.free_scales.append("What is the cavity's size?")
    return assumed(math.inf, "the size is the one that gives the Rayleigh number")


def cylinders(facts: Facts, owners: tuple[str, ...]) -> Layout:
    inner, outer = radii(facts, owners)
    facts.trait("couette")
    gap = made_of((outer.value - inner.value) / 2, inner, outer)
    is_plane = facts.find("trait", "2d", "per_depth")
    if not is_plane and (length := facts.take("length", owners, None) or facts.take("height", owners, None)):
        shape = box([0, inner.value / 2], [length.value, outer.value / 2], length, inner, outer)
        solved_in = dimensions(facts, "axisymmetric", "nothing varies round the axis")
        layout = Layout("cylinders", solved_in, shape, "closed", gap, {"inner": "y_min", "outer": "y_max"})
        free = assumed(True, "the ends are not described, and are taken to add no friction")
        layout.boundaries["ends"] = {"at": ["x_min", "x_max"], "type": "wall", "slip": free}
        return layout
    return Layout(
        "cylinders",
        dimensions(facts, "2d", "no length is given, so results are for each metre of it"),
        {"type": "circle", "name": "outer_cylinder", "diameter": outer},
        "closed",
        gap,
        {"inner": "inner_cylinder", "outer": "outer_cylinder"},
        minus=[{"type": "circle", "name": "inner_cylinder", "diameter": inner}],
    )
