"""Round passages whose bore changes: orifices, sudden and gradual changes, and nozzles."""

import math
import re
from dataclasses import replace

from foam_agent.reading.problem.claims import Claim
from foam_agent.reading.problem.drafts import Value, assumed, made_of
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.layout import Layout, box, free_size, polygon
from foam_agent.reading.problem.pipes import BORE, bore_of, round_layout

DEVELOPED = assumed("developed", "what enters is not said, and is taken as the flow from a long passage")
UPSTREAM, DOWNSTREAM = 5, 30
"""The room left before and after a step or a fitting, in its heights or diameters."""
_RECOVERED = 6
"""This many diameters after a fitting, the pressure has recovered as far as it will."""
_ENDS = (("inlet", "upstream"), ("outlet", "downstream"))
_CONVERGING, _DIVERGING = math.radians(15), math.radians(5)


def orifice(facts: Facts, viscosity: Value | None, owners: tuple[str, ...]) -> Layout:
    facts.said("thing", "orifice", "plate")
    facts.trait("sudden", "concentric", "round")
    diameter = facts.scales["diameter"] = bore_of(facts, owners)[0] or free_size(
        facts, viscosity, "pipe's diameter"
    )
    ratio = facts.take("diameter_ratio")
    hole = facts.diameter(("orifice",)) or (ratio and made_of(ratio.value * diameter.value, ratio, diameter))
    hole = hole or facts.ask("What is the orifice's diameter?")
    across, radius = diameter.value, diameter.value / 2
    if hole.value >= across:
        facts.ask("The orifice is not smaller than its pipe. Which diameter is whose?")
    thickness = facts.take("thickness", ("orifice", "plate", "")) or assumed(across / 50, "the plate is thin")
    length = facts.take("length", (*owners, ""))
    start = length.value / 3 if length else UPSTREAM * across
    place = assumed(0, "the plate stands a third of the way along the pipe")
    if not length and any(runs := straight_runs(facts, (*owners, ""))):
        place, after = (run or facts.ask("How long is the pipe on each side of the orifice?") for run in runs)
        start, length = place.value, made_of(place.value + thickness.value + after.value, place, after)
    whole = length or assumed(3 * start, "the pipe is long enough for the jet to spread")
    layout = round_layout(facts, diameter, box([0, 0], [whole.value, radius], whole, diameter), "orifice")
    corners = [start, hole.value / 2], [start + thickness.value, radius]
    layout.minus, layout.body = [box(*corners, hole, thickness, place, name="orifice")], "orifice"
    layout.length, layout.profile = whole, DEVELOPED
    is_its_own = any(claim.owner == "orifice" for claim in facts.find("wanted", "pressure_drop"))
    if not length or is_its_own or facts.find("trait", "permanent"):
        # Most of what a meter's tappings see is recovered further on, and so is no loss.
        is_lost = facts.trait("permanent") or _asks_for_loss(facts)
        behind = min(_RECOVERED * across, 0.95 * (whole.value - start)) if is_lost else radius
        layout.taps = _taps(start, across, behind, across)
    return layout


def straight_runs(facts: Facts, owners: tuple[str, ...]) -> list[Value | None]:
    """The lengths before and after a fitting or a step. One value may be given for both."""
    own = [facts.take("length", (port,)) or facts.take("length", owners, (side,)) for port, side in _ENDS]
    both = facts.take("length", owners, [side for _, side in _ENDS])
    return [run or both for run in own]


def is_total_loss(facts: Facts, claim: Claim) -> bool:
    """A "total pressure drop" may be only the whole of a static one."""
    return claim.measure == "total" and _is_loss(facts, claim)


def _is_loss(facts: Facts, claim: Claim) -> bool:
    return "los" in facts.quote(claim).lower()


def _asks_for_loss(facts: Facts) -> bool:
    return any(_is_loss(facts, one) and not one.measure for one in facts.find("wanted", "pressure_drop"))


def _question_any_loss(facts: Facts) -> None:
    """Where the speed changes, the static pressure can rise though energy is lost."""
    if _asks_for_loss(facts):
        facts.ask(
            'Across a change of bore, do you want the static "pressure drop", or the "total pressure loss"? '
            "For the second, give the length of each pipe."
        )


def _taps(at: float, first: float, behind: float, second: float) -> tuple[Value, list[float]]:
    reason = f"the tappings are at the wall, one diameter upstream and {behind / second:.2g} downstream"
    return assumed([at - first, 0.495 * first], reason), [at + behind, 0.495 * second]


def change_of_bore(facts: Facts, owners: tuple[str, ...]) -> Layout:
    """A sudden expansion or contraction."""
    kind = facts.said("thing", "expansion", "contraction") or facts.said("thing", "change")
    assert kind
    if not facts.trait("sudden"):
        facts.ask(f'Is the "{kind.quote}" sudden?')
    owners = (*owners, "expansion", "contraction")
    _side_by_order(facts, owners)
    ends, lengths = _end_diameters(facts, owners), []
    for index, (length, (_, side)) in enumerate(zip(straight_runs(facts, owners), _ENDS, strict=True)):
        if not length and facts.asks_for("flow_rate", "mass_flow_rate"):
            length = facts.ask(f"How long is the {side} pipe?")
        room = (UPSTREAM, DOWNSTREAM)[index] * ends[index].value
        lengths.append(length or assumed(room, f"the {side} pipe is long enough not to matter"))
    first, second = (end.value / 2 for end in ends)
    found = "expansion" if second > first else "contraction"
    if kind.value not in (found, "change") and not math.isnan(first + second):
        facts.ask(f'The diameters are not those of the "{kind.quote}". Which is upstream?')
    at, end = lengths[0].value, lengths[0].value + lengths[1].value
    points = [[0, 0], [end, 0], [end, second], [at, second], [at, first], [0, first]]
    layout = round_layout(facts, ends[0], polygon(points, *ends, *lengths), found)
    layout.walls = {"downstream": {"near": [(at + end) / 2, second]}, "upstream": {"near": [at / 2, first]}}
    layout.profile = DEVELOPED
    _question_any_loss(facts)
    if facts.asks_for("pressure_drop") and any(one.kind == "assumed" for one in lengths):
        if any(one.kind != "assumed" for one in lengths):
            facts.ask("How long are both pipes?")
        layout.taps = _taps(at, ends[0].value, _RECOVERED * ends[1].value, ends[1].value)
    return layout


def _side_by_order(facts: Facts, owners: tuple[str, ...]) -> None:
    """Of two pipes, the one that the flow goes into is downstream. Each has the sizes that follow it."""
    pipes = facts.find("thing", "pipe")
    bores = [one for name in ("size", "diameter", "radius") for one in facts.values(name, owners)]
    if len(pipes) != 2 or len(bores) != 2 or pipes[1].lead not in ("through", "at") or pipes[1].sides:
        return
    for pair in (sorted(bores, key=lambda one: one.start), facts.values("length", owners)):
        if len(pair) == 2 and pair[0].end <= max(one.start for one in bores) < pair[1].end:
            for claim, (_, side) in zip(pair, _ENDS, strict=True):
                facts.claims[facts.claims.index(claim)] = replace(claim, sides=(side,))


def taper(facts: Facts, owners: tuple[str, ...]) -> Layout:
    """A conical diffuser or reducer, with any straight pipe that the request puts before and after it."""
    facts.trait("gradual")
    _question_any_loss(facts)
    ends = _end_diameters(facts, owners)
    first, second = (end.value / 2 for end in ends)
    names = " ".join(
        facts.quote(one).lower() for one in facts.find("thing", "taper", "expansion", "contraction")
    )
    if re.search("diffus|expan|enlarg" if second < first else "reduc|contract|narrow", names):
        facts.ask(f'The diameters are not those of the "{names}". Which is upstream?')
    before, after = straight_runs(facts, owners)
    length = facts.take(
        "length", set(owners) - {"pipe", "duct"} if facts.values("length", ("taper",)) else owners
    )
    length = length or facts.take("size", owners)
    if not length and (angle := half_angle_of(facts)):
        length = made_of(abs(second - first) / math.tan(angle.value), angle)
    length = length or facts.ask("How long is the cone, or what is its half angle?")
    start = before.value if before else 0
    stop = start + length.value
    end = stop + (after.value if after else 0)
    wall = dict.fromkeys([(end, second), (stop, second), (start, first), (0, first)])
    shape = polygon([[0, 0], [end, 0], *map(list, wall)], *ends, length, before, after)
    layout = round_layout(facts, ends[0], shape, "taper")
    layout.walls, layout.profile = {}, DEVELOPED
    return layout


def half_angle_of(facts: Facts) -> Value | None:
    whole = facts.take("included_angle")
    return facts.take("half_angle") or (whole and made_of(whole.value / 2, whole))


def _end_diameters(facts: Facts, owners: tuple[str, ...]) -> list[Value]:
    facts.trait("round", "large", "small")
    both = facts.take("diameter", owners, BORE, shape="range") or facts.take("size", owners, shape="range")
    return [
        facts.diameter((port,), BORE)
        or facts.diameter(owners, (side,))
        or (both and made_of(both.value[index], both))
        or facts.ask(f"What is the {side} diameter?")
        for index, (port, side) in enumerate(_ENDS)
    ]


def nozzle(facts: Facts) -> Layout:
    """Straight cones with a throat that is rounded, unless it has a length."""
    facts.trait("round")
    facts.said("thing", "throat")
    _question_any_loss(facts)
    facts.accept(*(claim for claim in facts.find("thing", "", "nozzle")))
    throat, last = facts.diameter(("throat",), BORE), None
    if throat:
        inlet = facts.diameter(("inlet",), BORE) or facts.ask("What is the diameter of the nozzle's inlet?")
        last = facts.diameter(("outlet",), BORE)
    else:
        facts.trait("gradual")
        facts.said("thing", "taper", "contraction")
        inlet, last = _end_diameters(facts, ("nozzle", "taper", "contraction", ""))
    least = throat or last or facts.ask("What is the diameter of the nozzle's throat or exit?")
    whole = facts.take("length", ("nozzle", "taper", "contraction", ""))
    narrowing = facts.take("length", None, ("converging",)) or (whole if not (throat and last) else None)
    widening = facts.take("length", None, ("diverging",))
    if whole and throat and last:
        facts.ask("How long are the converging and the diverging parts?")
    wide, narrow = inlet.value / 2, least.value / 2
    if narrow >= wide:
        facts.ask("The nozzle does not narrow. Which diameter is whose?")
    narrowing = narrowing or assumed((wide - narrow) / math.tan(_CONVERGING), "it converges at 15° a side")
    wall, parts, at = [[narrowing.value, narrow], [0, wide]], [inlet, least, narrowing], narrowing.value
    straight = facts.take("length", ("throat",)) if throat and last else None
    if straight:
        at += straight.value
        wall, parts = [[at, narrow], *wall], [*parts, straight]
    if throat and last:
        run = (last.value / 2 - narrow) / math.tan(_DIVERGING)
        widening = widening or assumed(run, "it diverges at 5° a side")
        wall, parts = [[at + widening.value, last.value / 2], *wall], [*parts, last, widening]
    elif widening or any("diverging" in claim.sides for claim in facts.claims):
        facts.ask("What are the diameters of the nozzle's throat and exit?")
    shape = polygon([[0, 0], [wall[0][0], 0], *wall], *parts)
    if throat and last and not straight:
        shape["fillets"] = {3: assumed(least.value, "the throat is rounded with a radius of its diameter")}
    layout = round_layout(facts, inlet, shape, "nozzle")
    layout.walls, layout.profile = {}, assumed("uniform", "a nozzle is fed from a vessel")
    return layout
