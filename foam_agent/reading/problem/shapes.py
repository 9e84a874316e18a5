"""Which geometry a request describes, from the things that it names."""

from foam_agent.reading.problem import beds, bodies, ducts, enclosures, fittings, pipes
from foam_agent.reading.problem.claims import Claim
from foam_agent.reading.problem.drafts import Value
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.layout import Layout
from foam_agent.reading.problem.vocabulary import vocabulary

_STRAIGHT = ("pipe", "duct", "channel", "domain")


def layout_of(facts: Facts, viscosity: Value | None) -> Layout | None:
    """None if it names no shape that the rules know."""
    things = {claim.name: claim for claim in facts.find("thing")[::-1]}

    def named(*names: str) -> tuple[str, ...]:
        """Takes those things, and gives them as owners together with no owner at all."""
        facts.said("thing", *names)
        return (*names, "")

    if "annulus" in things or "cylinders" in things or _are_concentric(facts, things):
        facts.said("named", "gap")
        owners = named("annulus", "cylinders", "cylinder", "pipe", "duct", "channel")
        is_fed = facts.find(
            "value", "flow_rate", "mass_flow_rate", "pressure_drop", "pressure", "speed", "reynolds"
        )
        is_closed = not is_fed or ("cylinders" in things and facts.find("value", "rotation"))
        return enclosures.cylinders(facts, owners) if is_closed else pipes.annulus(facts, (*owners, "wall"))
    if "bend" in things:
        return ducts.bend(facts, named("bend", "duct", "channel", "pipe"))
    if "step" in things:
        return ducts.step(facts, named("step", "channel", "duct"))
    if "nozzle" in things:
        return fittings.nozzle(facts)
    if "taper" in things or facts.find("trait", "gradual"):
        return fittings.taper(facts, named("taper", "pipe", "duct", "expansion", "contraction"))
    if {"expansion", "contraction", "change"} & set(things):
        return fittings.change_of_bore(facts, named("pipe"))
    if "cavity" in things:
        return enclosures.cavity(facts, viscosity, named("cavity", "domain"))
    body, body_owners = _body(facts, things)
    around = [name for name in _STRAIGHT if name in things and name not in body_owners]
    if not around and not body:
        around = _implied_passage(facts, things)
    if not around:
        return bodies.in_the_open(facts, viscosity, body, named(*body_owners)) if body else None
    layout = _straight(facts, viscosity, named(*around), has_body=bool(body))
    if body:
        bodies.in_passage(facts, layout, body, named(*body_owners)[:-1])
    beds.with_bed(facts, layout)
    return layout


def _implied_passage(facts: Facts, things: dict[str, Claim]) -> list[str]:
    sides = {side for one in facts.find("thing", "wall") for side in one.sides}
    if facts.find("trait", "couette") or (sides >= {"top", "bottom"} and facts.find("value", "gap")):
        return ["channel"]
    if facts.find("value", "permeability") and "cylinder" not in things:
        return ["bed"]
    if named := [name for name in ("cylinder", "bed") if name in things]:
        return [named[0]]
    # As in "28 mm bore, 14 m long: pressure drop?".
    asked = ("pressure_drop", "pressure", "pressure_gradient", "flow_rate", "mass_flow_rate")
    is_named = any(
        facts.quote(one).lower() in ("tube wall", "pipe wall") for one in facts.find("thing", "wall")
    )
    bores = [
        one for one in facts.find("value", "diameter") if "inner" in one.sides or "bore" in facts.quote(one)
    ]
    is_fed = bores and facts.find("value", "flow_rate", "mass_flow_rate")
    is_inside = is_fed or facts.asks_for(*asked, "friction_factor")
    is_unsure = any(not pipes.NOMINAL.fullmatch(facts.quote(one)) for one in facts.find("unknown"))
    if not (is_inside or (is_named and "inlet" in things)) or is_unsure:
        return []
    is_angular = facts.find("trait", "rectangular", "square")
    return ["pipe"] if facts.find("value", "diameter", "radius") else ["duct"] if is_angular else []


def _are_concentric(facts: Facts, things: dict[str, Claim]) -> bool:
    sides = {side for claim in facts.find("thing", "cylinder", "pipe") for side in claim.sides}
    if {"cylinder", "pipe"} <= set(things) and facts.find("named", "gap") and facts.trait("centred"):
        return True
    return sides >= {"inner", "outer"} or (
        "orifice" not in things and bool(facts.find("trait", "concentric"))
    )


def _body(facts: Facts, things: dict[str, Claim]) -> tuple[str, tuple[str, ...]]:
    """The kind of the body in the flow, and the words that stand for it."""
    if facts.find("naca"):
        return "airfoil", ("airfoil", "obstacle")
    is_crossed = bool(facts.find("trait", "open"))
    is_piped = facts.asks_for("pressure_drop", "flow_rate") or facts.find(
        "value", "pressure_drop", "flow_rate"
    )
    if "pipe" in things and (things["pipe"].lead in ("around", "over") or is_crossed) and not is_piped:
        return "cylinder", ("pipe", "cylinder", "obstacle")
    if "building" in things and {"cube", "block"} & set(things):
        return "building", ("building", "cube", "block", "obstacle")
    for name in vocabulary().groups["bodies"]:
        is_inside = name == "cylinder" and name in things and things[name].lead in ("through", "in")
        is_wall = name == "plate" and ("channel" in things or "orifice" in things)
        if name not in things or is_inside or is_wall:
            continue
        is_plain = name == "sphere" and facts.asks_for("drag", "drag_coefficient")
        if (things[name].lead in ("through", "in") and not is_plain) or (
            name == "cylinder" and things[name].lead == "along"
        ):
            facts.ask(f'Does the flow go round the "{facts.quote(things[name])}", and which way does it lie?')
        if name == "obstacle":
            is_round = facts.find("trait", "round") or facts.values("diameter") or facts.values("radius")
            return ("cylinder" if is_round else "block"), (name,)
        if name == "square" or (name == "cylinder" and facts.find("trait", "square")):
            return "square", ("square", "obstacle", "cylinder")
        is_a_grain = name == "sphere" and facts.find("trait", "treated") and "bed" not in things
        return name, (name, "obstacle", *(["particle"] if is_a_grain else []))
    return "", ()


def _straight(facts: Facts, viscosity: Value | None, owners: tuple[str, ...], *, has_body: bool) -> Layout:
    if "channel" in owners:
        facts.said("named", "gap")
        facts.said("thing", "plate")
    has_bore = any(
        facts.values(name, owners[:-1] if has_body else owners, None) for name in ("diameter", "radius")
    )
    is_angular = not has_body and facts.find("trait", "square", "rectangular")
    is_round = (
        has_bore
        or bool({"pipe", "cylinder", "bed"} & set(owners))
        or ("duct" in owners and facts.find("trait", "round"))
    )
    if is_round and not is_angular:
        shape = fittings.orifice if facts.find("thing", "orifice") else pipes.pipe
        return shape(facts, viscosity, owners[:-1] if has_body else owners)
    return ducts.duct(facts, viscosity, owners)
