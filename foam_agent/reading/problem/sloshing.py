"""A liquid that sloshes in a rectangular tank."""

import math

from foam_agent.reading.problem.buoyancy import GRAVITY
from foam_agent.reading.problem.controls import physics_of
from foam_agent.reading.problem.drafts import Data, assumed, made_of
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.layout import box, dimensions, polygon
from foam_agent.reading.problem.materials import Fluid, require_properties

_TILT = 0.05
"""Of the depth. Small, so that the period is that of small waves."""
_CROSSINGS = 10
"""How often a wave crosses the tank in the time that is solved."""


def sloshing_tank(facts: Facts, liquid: Fluid) -> Data:
    facts.said("thing", "tank", "cavity")
    facts.trait("sloshing", "rectangular", "closed")
    facts.said("fluid", "air")
    require_properties(facts, liquid, is_heated=False)
    owners = ("tank", "cavity", "")
    both = facts.take("size", owners, shape="product")
    if both and len(both.value) != 2:
        facts.ask(f'Along which side of "{both.quote}" does the liquid slosh?')
    length = (
        (both and made_of(both.value[0], both)) or facts.take("length", owners) or facts.take("width", owners)
    )
    length = length or facts.take("size", owners) or facts.ask("How long is the tank?")
    height = (both and made_of(both.value[1], both)) or facts.take("height", owners)
    depth = facts.take("level") or facts.take("depth", ("fluid", *owners))
    half = facts.trait("half_full") if height and not depth else None
    if not depth and height and (share := made_of(0.5, half) if half else facts.take("fullness")):
        depth = made_of(share.value * height.value, share, height)
    depth = depth or facts.ask("How deep is the liquid?")
    height = height or assumed(1.5 * depth.value, "the tank is half as high again as the liquid")
    end, level = length.value, depth.value
    if level >= height.value:
        facts.ask("The liquid fills the tank. How high is the tank, and how deep is the liquid?")
    tilt = _TILT * min(level, end / 2)
    start = assumed(0, "the surface starts slightly tilted")
    if facts.trait("turned") and (angle := facts.take("angle")):
        tilt, start = math.tan(angle.value) * end / 2, angle
        if not 0 < tilt < min(level, height.value - level):
            facts.ask(f'At "{angle.quote}" the surface meets the floor or the top. What is the tilt?')
    fill = polygon([[0, 0], [end, 0], [end, level - tilt], [0, level + tilt]], length, depth, start)
    crossing = end / math.sqrt(GRAVITY * min(level, end / math.pi)) if level > 0 and end > 0 else math.nan
    physics = physics_of(facts)
    if not isinstance(physics["time"], dict):
        physics["time"] = {"end": assumed(_CROSSINGS * crossing, "long enough for several periods")}
    wanted = facts.said("wanted", "period")
    probe = assumed([end / 20, level / 2], "the pressure is watched under the surface, near an end")
    return {
        "dimensions": dimensions(facts, "2d", "the first mode is plane"),
        "regions": {
            "tank": {
                "fluid": {"name": assumed("air", "above the liquid")},
                "shape": box([0, 0], [end, height.value], length, height),
            }
        },
        "zones": {"liquid": {"type": "fill", "fluid": liquid.data, "shape": fill}},
        "boundaries": {"top": {"at": "y_max", "type": "opening"}},
        "physics": physics | {"gravity": assumed([0, -GRAVITY], "gravity acts downward, along -y")},
        "answers": {"period": {"type": wanted, "field": "pressure", "at": probe}} if wanted else {},
    }
