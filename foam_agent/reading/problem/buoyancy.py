"""Gravity, and the Rayleigh number of an enclosure with a hot and a cold wall."""

import math

from foam_agent.problem.fluids import ROOM_TEMPERATURE
from foam_agent.reading.problem.drafts import Value, assumed, made_of
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.layout import Layout, box
from foam_agent.reading.problem.materials import Fluid, look_up, require_properties
from foam_agent.reading.problem.walls import Walls

GRAVITY = 9.81

_SMALL_DIFFERENCE = 10.0
_AGREEMENT = 0.1
_PROPERTIES = ("density", "viscosity", "conductivity", "heat_capacity", "expansion")


def gravity_of(facts: Facts, layout: Layout, *, is_heated: bool) -> Value | None:
    """Only in an enclosure. Elsewhere a word of gravity stays unread, as its direction is open."""
    if not is_heated or layout.flow != "closed":
        facts.accept(*(one for one in facts.find("thing", "") if one.sides == ("horizontal",)))
    if facts.trait("no_gravity") or layout.flow != "closed" or not is_heated:
        return None
    facts.trait("natural_convection")
    if facts.said("named", "gravity") or facts.values("gravity"):
        facts.trait("downward")
    size = facts.take("gravity") or assumed(GRAVITY, "gravity acts downward, along -y")
    return made_of([0, -abs(size.value), *([0] if layout.dimensions.value == "3d" else [])], size)


def heat_enclosure(facts: Facts, layout: Layout, fluid: Fluid, walls: Walls) -> None:
    """Of the size, the temperatures and the fluid, a Rayleigh number settles what the request leaves open."""
    rayleigh, difference = facts.take("rayleigh"), facts.take("temperature_difference")
    if not (rayleigh or difference or walls.heated):
        return
    if difference:
        difference = facts.difference_of(facts.find("value", "temperature_difference")[0])
    given = [one["temperature"].value for one in walls.conditions.values() if "temperature" in one]
    if given and not fluid.data["temperature"]:
        reason = "the mean of the walls' temperatures"
        fluid.data["temperature"] = Value(sum(given) / len(given), "derived", reason=reason)
    if rayleigh and not fluid.name and not fluid.kinematic_viscosity:
        fluid.data["name"] = assumed("air", "no fluid is named, and at given Ra and Pr it does not matter")
        facts.free_scales.append("What is the fluid?")
    look_up(facts, fluid)
    if len(given) > 1:
        difference = Value(max(given) - min(given))
    if rayleigh:
        difference = _with_rayleigh(facts, layout, fluid, walls, rayleigh, difference)
    if difference and not walls.heated:
        middle = fluid.data["temperature"].value if fluid.data["temperature"] else ROOM_TEMPERATURE
        for side, sign in (("hot", 1), ("cold", -1)):
            for name in walls.called[side]:
                walls.conditions[name]["temperature"] = made_of(
                    middle + sign * difference.value / 2, difference
                )
    elif len(walls.heated) < 2:
        facts.ask("What are the temperatures of the hot wall and the cold wall?")
    if not fluid.name and not fluid.data["expansion"] and not facts.find("trait", "no_gravity"):
        fluid.data["expansion"] = facts.ask("What is the fluid's expansion coefficient?")


def _with_rayleigh(
    facts: Facts, layout: Layout, fluid: Fluid, walls: Walls, rayleigh: Value, difference: Value | None
) -> Value | None:
    """Gives the temperature difference, and sizes the enclosure if the request does not."""
    require_properties(facts, fluid, is_heated=True)
    viscosity, is_any_fluid = fluid.kinematic_viscosity, fluid.name and fluid.data["name"].kind == "assumed"
    density, _, conductivity, capacity, expansion = (fluid.property_of(key) for key in _PROPERTIES)
    if not (viscosity and density and conductivity and capacity and expansion and rayleigh.value > 0):
        return facts.ask("What is the fluid's expansion coefficient?")
    if fluid.name:
        # The number holds exactly only if the properties cannot be looked up again at another state.
        reason = f"that of {fluid.name}, held constant so that the Rayleigh number is exact"
        for key in _PROPERTIES:
            if key != "viscosity" or not fluid.data.get("kinematic_viscosity"):
                fluid.data[key] = fluid.data.get(key) or Value(
                    fluid.property_of(key), "derived", reason=reason
                )
        fluid.data["name"] = None
    weights = [abs(one.number.value) for one in facts.find("value", "gravity") if one.number] or [GRAVITY]
    per_kelvin_and_volume = weights[0] * expansion * density * capacity / (viscosity.value * conductivity)
    corner = layout.shape["to"].value
    gap = corner[1] if walls.called["hot"][0] in ("top", "bottom") else corner[0]
    if math.isinf(gap):
        difference = difference or assumed(_SMALL_DIFFERENCE, "the walls differ by 10 K, as only Ra is given")
        side = (rayleigh.value / per_kelvin_and_volume / difference.value) ** (1 / 3)
        layout.shape = box([0, 0], [side, side], layout.size)
        return difference
    needed = rayleigh.value / per_kelvin_and_volume / gap**3
    if difference and is_any_fluid:
        reason = "no fluid is named, so it is one that gives the Rayleigh number"
        for key in ("viscosity", "conductivity"):
            fluid.data[key] = assumed(fluid.data[key].value * math.sqrt(difference.value / needed), reason)
    elif difference and not math.isclose(difference.value, needed, rel_tol=_AGREEMENT):
        found = rayleigh.value * difference.value / needed
        facts.ask(f'"{rayleigh.quote}" does not agree with the rest, which gives {found:.3g}. Which holds?')
    return difference or made_of(needed, rayleigh, reason="the difference that gives Ra across the gap")
