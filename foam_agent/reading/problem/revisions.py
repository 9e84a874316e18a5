"""What one part of a request makes of another: corrections, superseded values and a pressure's datum."""

from dataclasses import replace

from foam_agent.problem.units import Datum
from foam_agent.reading.problem.claims import Claim
from foam_agent.reading.problem.vocabulary import vocabulary

_NEEDING_AN_OWNER = ("", "size", "position", "pressure", "temperature")
"""A request may well hold two of these, so a second one does not show that it replaces the first."""
_RIVALS = ({"speed", "flow_rate", "mass_flow_rate"}, {"size", "diameter", "radius"})


def revised(claims: list[Claim]) -> list[Claim]:
    for remark in [one for one in claims if one.kind == "remark"]:
        claims = [one for one in claims if one is not remark]
        values = [one for one in claims if one.kind == "value" and _is_within(one, remark)]
        if remark.name == "correction":
            claims = _without_corrected(claims, values)
        elif remark.name == "machine":
            own = [one for one in values if _is_a_machines_own(one, claims)]
            claims = [replace(one, owner="machine") if one in own else one for one in claims]
        elif remark.name == "quoted":
            claims = [one for one in claims if one not in values or not _is_to_compare_with(one, claims)]
        else:
            claims = _without_superseded(claims, remark, values)
    for word in [one for one in claims if one.kind == "datum"]:
        claims = _with_datum(claims, word)
    return [part for claim in claims for part in _ends_of(claim)]


def _ends_of(claim: Claim) -> list[Claim]:
    """A pressure that falls "from 4 to 1 bar" is the inlet's and the outlet's."""
    number = claim.number
    is_a_fall = number and number.shape == "range" and number.values[0] > number.values[1]
    if not (number and is_a_fall and claim.name == "pressure_drop"):
        return [claim]
    return [
        replace(
            claim,
            name="pressure",
            owner=port,
            number=replace(number, shape="scalar", values=(value,), written=(written,)),
        )
        for port, value, written in zip(("inlet", "outlet"), number.values, number.written, strict=True)
    ]


def _is_within(claim: Claim, remark: Claim) -> bool:
    return remark.start <= (claim.number or claim).start < remark.end


def _is_a_machines_own(value: Claim, claims: list[Claim]) -> bool:
    """A pump's power heats no wall, and its speed turns no pipe. A motor may well turn a cylinder."""
    has_rotor = any(
        one.kind == "thing" and one.name in ("cylinder", "cylinders", "annulus") for one in claims
    )
    is_heated = any(one.name in ("heat_transfer", "hot") or "hot" in one.sides for one in claims)
    return (value.name == "heat" and not is_heated) or (value.name == "rotation" and not has_rotor)


def _is_to_compare_with(value: Claim, claims: list[Claim]) -> bool:
    """As in "we measured 4 kPa. What is the pressure drop?". Asked for the flow rate, that would drive it."""
    is_driven = any(one.kind == "value" and one.name in _RIVALS[0] for one in claims)
    is_bare = (
        value.number
        and not (value.owner or value.lead or value.number.datum)
        and value.start == value.number.start
    )
    name = "pressure_drop" if value.name == "pressure" and is_bare else value.name
    if not name and value.number and not value.number.unit:
        return True
    is_result = name in vocabulary().quantities and vocabulary().quantities[name].is_result
    return is_result and name != "y_plus" and (name != "pressure_drop" or is_driven)


def _without_superseded(claims: list[Claim], remark: Claim, values: list[Claim]) -> list[Claim]:
    """For "it used to be 20 mm", "the fan is rated for 900 cfm" or "it is 9 °C, not that it matters"."""
    others = [one for one in claims if one.kind == "value" and one not in values]

    def is_void(value: Claim) -> bool:
        is_replaced = any(_replaces(other, value) for other in others)
        if remark.name == "dismissed":
            return len(values) == 1
        if remark.name == "whole":
            return value.name == "length"
        if remark.name == "equipment":
            # A pump's flow may be shared out, but a motor's speed or a well's depth is not the problem's.
            return value.name == "depth" or (value.name == "rotation" and is_replaced)
        is_a_bound = value.name in ("pressure", "temperature") or _is_to_compare_with(value, claims)
        return is_replaced or (remark.name == "rated" and is_a_bound)

    if not values or not all(map(is_void, values)):
        is_a_power = remark.name == "rated" and {one.name for one in values} == {"heat"}
        says_nothing = not values and not any(
            one.kind == "trait" and _is_within(one, remark) for one in claims
        )
        holds = remark.name in ("listed", "equipment", "whole") or is_a_power or says_nothing
        return claims if holds else [*claims, remark]
    beside = [one for one in claims if _is_within(one, remark) and one.kind in ("unknown", "thing")]
    return [one for one in claims if one not in values and not (one in beside and one.name in ("", "stream"))]


def _replaces(new: Claim, old: Claim) -> bool:
    if old.name in ("", "position", "pressure", "temperature"):
        return (new.name, new.owner, new.sides) == (old.name, old.owner, old.sides)
    is_alike = new.name == old.name or any({new.name, old.name} <= names for names in _RIVALS)
    return is_alike and (new.owner == old.owner or "" in (new.owner, old.owner) or old.name in _RIVALS[0])


def _without_corrected(claims: list[Claim], corrections: list[Claim]) -> list[Claim]:
    """A correction replaces the only earlier value of its quantity, if that is plainly of the same thing."""
    for new in corrections:
        rivals = [
            one
            for one in claims
            if (one.kind, one.name) == ("value", new.name) and one.sentence < new.sentence
        ]
        if len(rivals) != 1 or new.name in _NEEDING_AN_OWNER:
            continue
        old = rivals[0]
        is_same_owner = old.owner == new.owner or {old.owner, new.owner} in ({"", "fluid"}, {"", "pipe"})
        if is_same_owner and (old.sides, old.measure) == (new.sides, new.measure):
            claims = [one for one in claims if one is not old]
    return claims


def _with_datum(claims: list[Claim], word: Claim) -> list[Claim]:
    """`Gauge` holds for the next pressure of its sentence, else for those before it, else for all."""
    pressures = [one for one in claims if one.name == "pressure" and one.number]
    own = [one for one in pressures if one.sentence == word.sentence]
    meant = [one for one in own if one.end > word.start][:1] or own or pressures
    if any(one.number and one.number.datum not in (None, word.name) for one in meant):
        return claims
    datum: Datum = "gauge" if word.name == "gauge" else "absolute"
    return [
        replace(one, number=replace(one.number, datum=datum)) if one.number and one in meant else one
        for one in claims
        if one is not word
    ]
