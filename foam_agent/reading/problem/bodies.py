"""Bodies that a fluid flows round, in the open or in a passage."""

import math

from foam_agent.reading.problem.drafts import Data, Value, assumed, made_of
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.fittings import half_angle_of
from foam_agent.reading.problem.layout import Layout, box, dimensions, free_size, polygon
from foam_agent.reading.problem.pipes import diameter_of_rim

_LONG = "the body is taken as long across the flow, and results are for each metre of it"
_ROUND = "nothing varies round the axis of the flow"
_SOLID = "the body has three sizes"
_APEX_FIRST = assumed(0, "the cone points into the flow")
_THIN = 50
"""A plate or disc with no thickness is this many times as wide as it is thick."""
_SLENDER = 20
"""From this many diameters of length on, a cylinder's coefficients are those of an endless one."""


def in_the_open(facts: Facts, viscosity: Value | None, kind: str, owners: tuple[str, ...]) -> Layout:
    facts.trait("open")
    # Unless the request is about its front alone, a cone's drag is also that of its base.
    is_whole = kind == "cone" and facts.asks_for("drag", "drag_coefficient", "force")
    if kind in ("cone", "wedge") and not (is_whole and not facts.find("trait", "forebody", "inviscid")):
        return _supersonic(facts, kind, owners)
    if kind == "plate" and not facts.trait("facing"):
        return _flat_plate(facts, viscosity, owners)
    solved_in, shape, size = _body(facts, viscosity, kind, owners)
    if solved_in.value != "axisymmetric" and (place := facts.take("position", owners, shape="vector")):
        shape["move"] = place
    space = {"type": "open", "ground": True if kind == "building" else None}
    return Layout(kind, solved_in, space, "around", size, body=kind, minus=[shape | {"name": kind}])


def in_passage(facts: Facts, layout: Layout, kind: str, owners: tuple[str, ...]) -> None:
    solved_in, shape, size = _body(facts, None, kind, owners)
    if "stated" not in (size.kind, layout.size.kind) or "assumed" in (size.kind, layout.size.kind):
        facts.ask(f"What are the sizes of the {kind} and of the {layout.kind}?")
    if solved_in.value != layout.dimensions.value and not (kind == "sphere" and layout.kind == "duct"):
        facts.ask(f"How does the {kind} lie in the {layout.kind}? Give the shapes in a problem file.")
    if layout.kind == "duct" and kind == "sphere":
        shape["type"] = "sphere"
    place = facts.take("position", owners, shape="vector")
    corner = layout.shape["to"].value if layout.shape["type"] == "box" else None
    if not place and corner and kind != "polygon" and "move" not in shape:
        facts.trait("centreline", "centred")
        along = facts.take("position", (*owners, "inlet")) or facts.take(
            "size", ("inlet", ""), ("", "downstream")
        )
        along = along or assumed(corner[0] / 3, f"the {kind} stands a third of the way along")
        middle = [0.0] if layout.dimensions.value == "axisymmetric" else [side / 2 for side in corner[1:]]
        place = made_of([along.value, *middle], along, assumed(0, "it is midway between the walls"))
    if place:
        shape["centre" if "diameter" in shape else "move"] = place
    layout.minus, layout.body, layout.size = [shape | {"name": kind}], kind, size
    layout.profile = assumed("uniform", "what enters is not said")


def _body(
    facts: Facts, viscosity: Value | None, kind: str, owners: tuple[str, ...]
) -> tuple[Value, Data, Value]:
    """How it is solved, its shape about the origin, and its size."""
    facts.take("density", (kind, "solid", *set(owners) - {""}))
    if kind == "airfoil":
        return _airfoil(facts, viscosity, owners)
    if kind == "cone":
        length, angle = _length_and_angle(facts, kind, owners)
        length = length or facts.ask("How long is the cone, or what is the diameter of its base?")
        radius = length.value * math.tan(angle.value)
        shape = polygon([[0, 0], [length.value, 0], [length.value, radius]], length, angle, _APEX_FIRST)
        return dimensions(facts, "axisymmetric", _ROUND), shape, made_of(2 * radius, length, angle)
    if kind == "polygon":
        corners = [facts.value_of(claim) for claim in facts.values("position", owners, shape="vector")]
        if len(corners) < 3:
            corners = [made_of((math.nan, math.nan), facts.ask("What are the corners of the body?"))] * 3
        heights = [corner.value[1] for corner in corners]
        size = made_of(max(heights) - min(heights), *corners)
        return dimensions(facts, "2d", _LONG), polygon([corner.value for corner in corners], *corners), size
    if kind not in ("sphere", "cylinder", "disc"):
        return _block(facts, viscosity, kind, owners)
    facts.trait("round")
    diameter = (
        facts.diameter(owners, ("", "outer"))
        or facts.take("thickness", ("cylinder",))
        or _only_size(facts)
        or diameter_of_rim(facts)
        or free_size(facts, viscosity, f"{kind}'s diameter")
    )
    facts.scales["diameter"] = diameter
    if kind == "cylinder":
        return _cylinder(facts, diameter, owners)
    if kind == "disc":
        facts.trait("sudden")
        if not facts.trait("facing"):
            facts.ask("Does the disc face the flow?")
        thickness = facts.take("thickness", owners) or assumed(diameter.value / _THIN, "the disc is thin")
        shape = box([0, 0], [thickness.value, diameter.value / 2], thickness, diameter)
        return dimensions(facts, "axisymmetric", _ROUND), shape, diameter
    solved_in = dimensions(facts, "axisymmetric", _ROUND, "3d")
    shape = {"type": "sphere" if solved_in.value == "3d" else "circle", "diameter": diameter}
    return solved_in, shape, diameter


def _only_size(facts: Facts) -> Value | None:
    """As in "a ball (40 mm)"."""
    lengths = [one for one in facts.find("value") if one.number and one.number.unit == "m"]
    return facts.take("size") if len(lengths) == 1 else None


def _cylinder(facts: Facts, diameter: Value, owners: tuple[str, ...]) -> tuple[Value, Data, Value]:
    facts.trait("facing")
    length = facts.take("length", owners) or facts.take("height", owners)
    wants_total = facts.asks_for("drag", "lift", "force", "torque", "heat") and not facts.find(
        "trait", "per_depth"
    )
    is_plane = facts.find("trait", "2d") or (length and length.value >= _SLENDER * diameter.value)
    if not length or (is_plane and not wants_total and not facts.find("trait", "3d")):
        return dimensions(facts, "2d", _LONG), {"type": "circle", "diameter": diameter}, diameter
    ends = {"from": [0, 0, -length.value / 2], "to": made_of([0, 0, length.value / 2], length)}
    solid = dimensions(facts, "3d", "the cylinder has a length, and lies across the flow")
    return solid, {"type": "cylinder", **ends, "diameter": diameter}, diameter


def _airfoil(facts: Facts, viscosity: Value | None, owners: tuple[str, ...]) -> tuple[Value, Data, Value]:
    sections = facts.find("naca")
    section = facts.said("naca", sections[0].name) if sections else facts.ask("Which NACA section is it?")
    chord = facts.take("chord") or facts.take("length", owners) or facts.take("size", owners)
    chord = chord or free_size(facts, viscosity, "chord")
    if facts.find("trait", "2d", "per_depth"):
        facts.take("depth")
    elif any(facts.quote(one).lower() == "wing" for one in facts.find("thing", "airfoil")):
        facts.ask('Is only a section of the wing meant? Write "2D", or give the whole wing with --mesh.')
    return dimensions(facts, "2d", _LONG), {"type": "airfoil", "naca": section, "chord": chord}, chord


def _block(
    facts: Facts, viscosity: Value | None, kind: str, owners: tuple[str, ...]
) -> tuple[Value, Data, Value]:
    facts.trait("square", "rectangular", "facing")
    if len(ends := facts.values("position", owners, shape="vector")) == 2:
        return _between_corners(facts, *map(facts.value_of, ends))
    sizes = _block_sizes(facts, viscosity, kind, owners)
    half = [size.value / 2 for size in sizes]
    low, high = [-one for one in half], list(half)
    if kind == "building" and len(sizes) == 3:
        low[2], high[2] = 0, sizes[2].value
    shape = box(low, high, *sizes)
    if facts.find("trait", "turned") and (angle := facts.take("angle")):
        facts.trait("turned")
        sign = -1 if facts.trait("clockwise", "anticlockwise") and facts.find("trait", "clockwise") else 1
        shape["turn"] = {"angle": made_of(f"{sign * math.degrees(angle.value):.10g} deg", angle)}
    facts.scales["diameter"] = facts.scales["height"] = sizes[1]
    return dimensions(facts, *(("3d", _SOLID) if len(sizes) == 3 else ("2d", _LONG))), shape, sizes[1]


def _between_corners(facts: Facts, first: Value, second: Value) -> tuple[Value, Data, Value]:
    is_solid = len(first.value) == 3 and not facts.find("trait", "2d")
    low, high = (list(corner.value[: 3 if is_solid else 2]) for corner in (first, second))
    shape = box(low, high, first, second) | {"move": [0] * len(low)}
    size = made_of(abs(high[1] - low[1]), first, second)
    return dimensions(facts, *(("3d", _SOLID) if is_solid else ("2d", _LONG))), shape, size


def _block_sizes(facts: Facts, viscosity: Value | None, kind: str, owners: tuple[str, ...]) -> list[Value]:
    """Along the flow first, and upward last."""
    product = facts.take("size", owners, shape="product") or facts.take("section", shape="product")
    sizes = [made_of(size, product) for size in product.value] if product else []
    if kind == "plate" and facts.values("width", owners) and facts.values("height", owners):
        sizes = [size for name in ("width", "height") if (size := facts.take(name, owners))]
    kind = "cube" if kind == "building" and facts.find("thing", "cube") else kind
    if kind in ("square", "cube", "plate") and not sizes:
        names = ("side", "size", "width", "height", *(("length",) if kind == "cube" else ()))
        side = next((size for name in names if (size := facts.take(name, owners))), None)
        side = side or free_size(facts, viscosity, f"{kind}'s side")
        sizes = [side] * {"plate": 1, "square": 2, "cube": 3}[kind]
        if kind != "plate":
            return sizes
    if kind == "plate":
        thickness = facts.take("thickness", owners) or assumed(sizes[0].value / _THIN, "the plate is thin")
        return [thickness, *sizes]
    if len(sizes) == 3 and len(set(product.value if product else ())) > 1:
        sizes[0] = made_of(
            sizes[0].value, sizes[0], assumed(0, "the sizes are along the flow, across it, and up")
        )
    if not sizes:
        along = facts.take("length", owners) or facts.take("depth", owners)
        sizes = [size for size in (along, facts.take("width", owners)) if size]
    if len(sizes) < 3 and (height := facts.take("height", owners)):
        sizes.append(height)
    count = 3 if kind == "building" or len(sizes) == 3 else 2
    return sizes if len(sizes) == count else [facts.ask(f"What are the {kind}'s {count} sizes?")] * count


def _flat_plate(facts: Facts, viscosity: Value | None, owners: tuple[str, ...]) -> Layout:
    """One side of a plate that lies along the stream, with free room ahead of it."""
    facts.trait("aligned", "sudden")
    length = facts.take("length", owners) or facts.take("size", owners)
    length = length or free_size(facts, viscosity, "plate's length")
    end, room = length.value, assumed(0, "one side of the plate is solved, with free room ahead and above")
    points = [[-end, 0], [0, 0], [end, 0], [2 * end, 0], [2 * end, 2 * end], [-end, 2 * end]]
    layout = Layout("plate", dimensions(facts, "2d", _LONG), polygon(points, length, room), "through", length)
    mirrors = [{"near": [-end / 2, 0]}, {"near": [1.5 * end, 0]}]
    layout.boundaries = {
        "mirror": {"at": mirrors, "type": "symmetry"},
        "sky": {"at": "y_max", "type": "symmetry"},
    }
    layout.walls, layout.area = {"plate": {"near": [end / 2, 0]}}, length
    layout.profile = Value("uniform", "derived", reason="the plate meets a free stream")
    return layout


def _length_and_angle(facts: Facts, kind: str, owners: tuple[str, ...]) -> tuple[Value | None, Value]:
    """Of a cone or a wedge, with half its angle."""
    facts.trait("sudden", "aligned")
    angle = half_angle_of(facts)
    if not angle and (bare := facts.take("angle")):
        angle = made_of(bare.value, bare, assumed(0, "the angle is between the surface and the stream"))
    length = facts.take("length", owners)
    base = facts.diameter(owners, ("", "bottom"), or_size=False) if kind == "cone" else None
    if base and length:
        stated, angle = angle, made_of(math.atan(base.value / 2 / length.value), base, length)
        if stated and not math.isclose(stated.value, angle.value, rel_tol=0.03):
            facts.ask("The cone's angle, length and base do not agree. Which are meant?")
    angle = angle or facts.ask(f"What is the {kind}'s half angle?")
    return length or (
        base and made_of(base.value / 2 / math.tan(angle.value or math.nan), base, angle)
    ), angle


def _supersonic(facts: Facts, kind: str, owners: tuple[str, ...]) -> Layout:
    """The flow ahead of a cone's or a wedge's base, which nothing behind it can reach."""
    length, angle = _length_and_angle(facts, kind, owners)
    mach = [claim.value for claim in facts.find("value", "mach")]
    if not mach or mach[0] <= 1:
        facts.ask(f"What is the Mach number? The rules read a {kind} only in supersonic flow.")
    length = length or assumed(1.0, "no length is given")
    if length.kind == "assumed" and not facts.find("trait", "inviscid"):
        facts.ask(f"How long is the {kind}, or is the flow inviscid?")
    end, rise = length.value, length.value * math.tan(angle.value)
    points = [[-end / 10, 0], [0, 0], [end, rise], [end, rise + 1.5 * end], [-end / 10, rise + 1.5 * end]]
    solved_in = dimensions(facts, *(("axisymmetric", _ROUND) if kind == "cone" else ("2d", _LONG)))
    layout = Layout(
        kind, solved_in, polygon(points, length, angle), "through", length, inlet=["x_min", "y_max"]
    )
    layout.walls, layout.profile = {kind: {"near": [end / 2, rise / 2]}}, Value("uniform")
    if kind == "cone":
        facts.trait("forebody")
        layout.area = made_of(math.pi * rise**2, length, angle, reason="of the base, which is given no drag")
    if kind == "wedge":
        layout.boundaries = {"mirror": {"at": {"near": [-end / 20, 0]}, "type": "symmetry"}}
    return layout
