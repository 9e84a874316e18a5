"""The fluid: by its name and state, or by its properties."""

import math
from dataclasses import dataclass

from foam_agent.problem.fluids import (
    ATMOSPHERE,
    ROOM_TEMPERATURE,
    FluidProperties,
    PhaseError,
    fluid_properties,
)
from foam_agent.reading.problem.claims import Claim
from foam_agent.reading.problem.drafts import Data, Value, assumed, made_of
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.vocabulary import vocabulary

_OWNERS = ("", "fluid")
_WATER_DENSITY = 1000.0
_UNLISTED = "unlisted"


@dataclass
class Fluid:
    data: Data
    looked_up: FluidProperties | None = None

    @property
    def name(self) -> str:
        return str(self.data["name"].value) if self.data.get("name") else ""

    @property
    def is_gas(self) -> bool:
        return bool(self.data.get("ideal_gas") or (self.looked_up and not self.looked_up.liquid))

    def property_of(self, key: str) -> float | None:
        if stated := self.data.get(key):
            return float(stated.value)
        return getattr(self.looked_up, {"viscosity": "dynamic_viscosity"}.get(key, key), None)

    @property
    def kinematic_viscosity(self) -> Value | None:
        if stated := self.data.get("kinematic_viscosity"):
            return Value(stated.value)
        viscosity, density = self.property_of("viscosity"), self.property_of("density")
        return Value(viscosity / density) if viscosity and density and not self.data.get("rheology") else None


def fluid_of(facts: Facts) -> Fluid:
    facts.said("thing", "fluid")
    gravity = facts.take("specific_gravity")
    data: Data = {
        "name": _name(facts),
        "temperature": _temperature(facts),
        "pressure": _state_pressure(facts),
        "density": facts.take("density", _OWNERS)
        or (gravity and made_of(gravity.value * _WATER_DENSITY, gravity)),
        "rheology": _rheology(facts),
    }
    for key in ("viscosity", "kinematic_viscosity", "conductivity", "heat_capacity", "expansion"):
        data[key] = facts.take(key, _OWNERS)
    if inviscid := facts.trait("inviscid"):
        data["viscosity"] = made_of(0.0, inviscid)
    if data["viscosity"] and data["kinematic_viscosity"] and data["kinematic_viscosity"].value:
        _keep_one_viscosity(facts, data)
    if gamma := facts.take("gamma"):
        constant = facts.take("gas_constant")
        if not constant and not (data["name"] and data["name"].value == "air"):
            constant = facts.ask("What is the gas constant?")
        data["ideal_gas"] = {"gamma": gamma, "gas_constant": constant or assumed(287.05, "that of air")}
    if data["density"]:
        facts.take("altitude")
    if not data["temperature"] and not data["pressure"]:
        facts.trait("standard")
    if data["density"] and (data["viscosity"] or data.get("kinematic_viscosity") or data["rheology"]):
        facts.said("grade")
    fluid = Fluid(data)
    look_up(facts, fluid)
    if any(claim.sides for claim in facts.find("fluid")) and not facts.find("value", "temperature"):
        facts.ask(f"What is the temperature of the {fluid.name or 'fluid'}?")
    return fluid


def look_up(facts: Facts, fluid: Fluid) -> None:
    temperature, pressure = fluid.data["temperature"], fluid.data["pressure"]
    if not fluid.name or (temperature and not temperature.value > 0):
        return
    try:
        fluid.looked_up = fluid_properties(fluid.name, temperature and temperature.value, _absolute(pressure))
    except PhaseError as error:
        facts.ask(str(error))


def _absolute(pressure: Value | None) -> float | None:
    if not pressure:
        return None
    pascals, _, datum = pressure.value.split()
    return float(pascals) + (ATMOSPHERE if datum == "gauge" else 0)


def _name(facts: Facts) -> Value | None:
    """A second fluid stays unread."""
    if not (named := facts.find("fluid")):
        return None
    first = next((claim for claim in named if claim.name != _UNLISTED), named[0])
    is_stated = facts.find("value", "viscosity", "kinematic_viscosity", "consistency", "yield_stress")
    first = named[0] if is_stated else first
    if any(
        one.sentence == first.sentence and one.start < first.start for one in facts.find("trait", "treated")
    ):
        facts.said("fluid", _UNLISTED)
    found = facts.said("fluid", first.name, first.name.removeprefix("liquid "))
    return None if first.name == _UNLISTED else found


def _temperature(facts: Facts) -> Value | None:
    # Beside a heat transfer coefficient, the ambient temperature is that outside the wall.
    outside = () if facts.find("value", "heat_transfer_coefficient") else ("stream",)
    is_about_heat = facts.asks_for(
        "nusselt", "heat_transfer_coefficient", "heat", "heat_flux", "temperature", "temperature_difference"
    )
    around = facts.values("temperature", outside) or facts.values("temperature", ("",), ("outer",))
    if outside and around and _is_shut_off(facts, around[0], is_about_heat=is_about_heat):
        facts.accept(around[0])
    is_enclosed = facts.asks_for("pressure_drop", "flow_rate") and len(facts.find("value", "temperature")) > 1
    if stated := facts.take("temperature", (*_OWNERS, "inlet", *(() if is_enclosed else outside))):
        facts.trait("room")
        return stated
    if room := facts.trait("room"):
        return made_of(ROOM_TEMPERATURE, room, reason="20 °C")
    # In "water in a pipe at 60 °C" the only temperature is the water's, unless the pipe is called hot.
    groups = vocabulary().groups
    placed = facts.values(
        "temperature", (*groups["passages"], "cylinders", *(() if is_about_heat else groups["bodies"]))
    )
    others = [one for one in facts.left if one.name == "temperature" and one.number and one not in placed]
    is_only = (len(placed) == 1 and not others) or facts.values("temperature", ("wall",), None)
    return facts.value_of(placed[0]) if placed and is_only else None


def _is_shut_off(facts: Facts, around: Claim, *, is_about_heat: bool) -> bool:
    """The air round a pipe does not bear on its flow, if no heat passes or the wall's state is given."""
    temperatures = [one for one in facts.find("value", "temperature") if one is not around]
    on_walls = [one for one in temperatures if one.owner == "wall"]
    is_inside = any(
        one.lead not in ("around", "over") for one in facts.find("thing", "pipe", "duct", "annulus")
    )
    is_inside = is_inside and not facts.find("trait", "open")
    if is_about_heat:
        is_fed = any(one.owner == "inlet" for one in temperatures)
        is_set = bool(on_walls or facts.find("value", "heat_flux", "heat"))
        return is_inside and is_fed and around.owner == "stream" and is_set
    return is_inside and len(temperatures) == 1 and facts.asks_for("pressure_drop", "flow_rate")


def datum_of(claim: Claim) -> str | None:
    """A pressure in atmospheres is absolute unless it says otherwise."""
    assert claim.number
    is_atmospheres = claim.number.value and math.isclose(
        claim.number.value, claim.number.written[0] * ATMOSPHERE
    )
    return claim.number.datum or ("absolute" if is_atmospheres else None)


def pressure_of(facts: Facts, claim: Claim, datum: str | None = None) -> Value:
    """As text, with its datum if the request or the caller gives one."""
    value, datum = facts.value_of(claim), datum_of(claim) or datum
    if datum == "gauge":
        return made_of(gauge_pressure(facts, value.value), value)
    return made_of(f"{value.value:.12g} Pa {datum}" if datum else value.value, value)


def gauge_pressure(facts: Facts, pascals: float) -> str:
    """A problem's gauge pressures count from the standard atmosphere. Under another, they become absolute."""
    readings = facts.find("value", "barometer")
    if len(readings) == 1:
        return f"{pascals + facts.value_of(readings[0]).value:.12g} Pa absolute"
    return f"{pascals:.12g} Pa gauge"


def _state_pressure(facts: Facts) -> Value | None:
    """Where a speed or a flow rate drives the flow, a pressure only gives the fluid's state."""
    if not (facts.find("value", *vocabulary().groups["rates"]) or facts.find("thing", "cavity")):
        return None
    has_outlet = facts.values("pressure", ("outlet",))
    found = facts.values("pressure", (*_OWNERS, "stream", *(() if has_outlet else ("inlet",))))
    if len(found) != 1 or not found[0].number:
        return None
    if not found[0].number.value:
        return pressure_of(facts, found[0], "gauge")
    is_fast = facts.find("value", "mach")
    is_placed = any(one.owner or one.measure or one.points for one in facts.find("wanted", "pressure"))
    if is_placed and not is_fast:
        facts.ask("The pressures will count from the outlet's. Give that one, or ask for the pressure drop.")
    if datum_of(found[0]):
        return pressure_of(facts, found[0])
    if found[0].number.value < ATMOSPHERE / 2 and not is_fast:
        facts.ask(f'Is "{facts.quote(found[0])}" the fluid\'s pressure, and is it gauge or absolute?')
        return None
    pressure = pressure_of(facts, found[0], "absolute")
    return made_of(pressure.value, pressure, assumed(0, "the pressure is absolute"))


def _keep_one_viscosity(facts: Facts, data: Data) -> None:
    dynamic, kinematic = data["viscosity"], data.pop("kinematic_viscosity")
    density = made_of(dynamic.value / kinematic.value, dynamic, kinematic, reason="from the two viscosities")
    if data["density"] and not math.isclose(data["density"].value, density.value, rel_tol=0.03):
        facts.ask("The density and the two viscosities do not agree. Which are meant?")
    data["density"] = data["density"] or density


def _rheology(facts: Facts) -> Data | None:
    if facts.trait("bingham") or facts.values("yield_stress"):
        facts.trait("non_newtonian")
        plastic = facts.take("plastic_viscosity") or facts.take("viscosity", _OWNERS)
        return {
            "type": "bingham",
            "yield_stress": facts.take("yield_stress") or facts.ask("What is the yield stress?"),
            "plastic_viscosity": plastic or facts.ask("What is the plastic viscosity?"),
        }
    if facts.trait("power_law") or (facts.values("consistency") and facts.values("index")):
        facts.trait("non_newtonian")
        return {
            "type": "power_law",
            "consistency": facts.take("consistency") or facts.ask("What is the consistency K?"),
            "index": facts.take("index") or facts.ask("What is the flow index n?"),
        }
    facts.trait("newtonian")
    return None


def require_properties(facts: Facts, fluid: Fluid, *, is_heated: bool) -> None:
    """Asks for what neither the request nor the tables give."""
    data = fluid.data
    if not fluid.name and not any(data.get(key) for key in ("viscosity", "kinematic_viscosity", "rheology")):
        data["viscosity"] = facts.ask(
            "What is the fluid's viscosity? Or name it, if it is water, air or the like."
        )
    is_dynamic = data.get("rheology") or (data.get("viscosity") and data["viscosity"].value)
    if (is_dynamic or is_heated) and not (fluid.name or data["density"] or data.get("ideal_gas")):
        data["density"] = facts.ask("What is the fluid's density?")
    if prandtl := facts.take("prandtl"):
        _with_prandtl(fluid, prandtl)
    for key in ("conductivity", "heat_capacity") if is_heated and not fluid.name else ():
        data[key] = data[key] or facts.ask(f"What is the fluid's {key.replace('_', ' ')}?")


def _with_prandtl(fluid: Fluid, prandtl: Value) -> None:
    viscosity, density = fluid.kinematic_viscosity, fluid.property_of("density")
    if not (viscosity and density and prandtl.value):
        return
    reason, dynamic = "from the Prandtl number", viscosity.value * density
    if fluid.data["conductivity"] and not fluid.data["heat_capacity"]:
        capacity = prandtl.value * fluid.data["conductivity"].value / dynamic
        fluid.data["heat_capacity"] = made_of(capacity, prandtl, reason=reason)
    elif not fluid.data["conductivity"] and (heat_capacity := fluid.property_of("heat_capacity")):
        fluid.data["conductivity"] = made_of(dynamic * heat_capacity / prandtl.value, prandtl, reason=reason)
