"""What one part of a request makes of another: corrections, superseded values and a pressure's datum."""

from dataclasses import replace
from itertools import pairwise

from foam_agent.problem.unit_names import Datum
from foam_agent.reading.problem.claims import Claim
from foam_agent.reading.problem.vocabulary import vocabulary

_NEEDING_AN_OWNER = ("", "size", "position", "pressure", "temperature")
"""A request may well hold two of these, so a second one does not show that it replaces the first."""
_RIVALS = ({"speed", "flow_rate", "mass_flow_rate"}, {"size", "diameter", "radius"})


def revised(claims: list[Claim], *, with_asides: bool) -> list[Claim]:
    for remark in [one for one in claims if one.kind == "remark"]:
        claims = [one for one in claims if one is not remark]
        values = [one for one in claims if one.kind == "value" and _is_within(one, remark)]
        if remark.name == "correction":
            claims = _without_corrected(claims, values)
        elif remark.name == "aside":
            passed = [replace(one, kind="background", number=None, name="") for one in values]
            owners = [one for one in claims if one.name == "stream" and 0 <= remark.start - one.end < 8]
            claims = claims if with_asides else [one for one in claims if one not in values + owners] + passed
        elif remark.name == "quoted":
            claims = [one for one in claims if one not in values or not _is_to_compare_with(one, claims)]
        else:
            claims = _without_superseded(claims, remark, values)
    claims = _at_working_temperature(claims)
    for word in [one for one in claims if one.kind == "datum"]:
        claims = _with_datum(claims, word)
    return [part for claim in claims for part in _ends_of(claim)]


def _at_working_temperature(claims: list[Claim]) -> list[Claim]:
    """Of "46 cSt at 40 °C and 7 cSt at 100 °C", the viscosity at the temperature that the fluid has."""
    values = [one for one in claims if one.kind == "value" and one.number]
    table = {
        state: viscosity
        for viscosity, state in pairwise(values)
        if viscosity.name.endswith("viscosity") and (state.name, state.lead) == ("temperature", "at")
    }
    working = {one.value for one in values if one.name == "temperature" and one not in table}
    others = [one for one in table if one.value not in working]
    if len(working) != 1 or len(table) - len(others) != 1:
        return claims
    return [one for one in claims if one not in others and one not in map(table.get, others)]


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
        is_a_bound = value.name in ("pressure", "temperature") or _is_to_compare_with(value, claims)
        return is_replaced or (remark.name == "rated" and is_a_bound)

    if not values or not all(map(is_void, values)):
        is_a_power = remark.name == "rated" and {one.name for one in values} == {"heat"}
        says_nothing = not values and not any(
            one.kind == "trait" and _is_within(one, remark) for one in claims
        )
        holds = remark.name == "listed" or is_a_power or says_nothing
        return claims if holds else [*claims, remark]
    beside = [one for one in claims if _is_within(one, remark)]
    values += [one for one in beside if one.kind in ("unknown", "thing") and one.name in ("", "stream")]
    if any(one.kind == "naca" and one not in beside for one in claims):
        values += [one for one in beside if one.kind == "naca"]
    return [one for one in claims if one not in values]


def _replaces(new: Claim, old: Claim) -> bool:
    if old.name in ("", "position", "pressure", "temperature"):
        return (new.name, new.owner, new.sides) == (old.name, old.owner, old.sides)
    is_alike = new.name == old.name or any({new.name, old.name} <= names for names in _RIVALS)
    return is_alike and (new.owner == old.owner or "" in (new.owner, old.owner) or old.name in _RIVALS[0])


def _without_corrected(claims: list[Claim], corrections: list[Claim]) -> list[Claim]:
    """A correction replaces the only earlier value of its quantity, if that is plainly of the same thing."""
    for new in corrections:
        alike = (one for one in claims if (one.kind, one.name) == ("value", new.name))
        rivals = [one for one in alike if one.sentence < new.sentence]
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
