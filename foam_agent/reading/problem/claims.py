"""From tokens to claims: each thing that a request says, with its quantity and its owner."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from foam_agent.problem.unit_names import dimensions_of
from foam_agent.problem.units import Quantity
from foam_agent.reading.problem.background import plain_text, without_background
from foam_agent.reading.problem.corrections import with_slips_mended
from foam_agent.reading.problem.denials import without_denied
from foam_agent.reading.problem.labels import label_of, listed_with, measure_beside
from foam_agent.reading.problem.owners import kind_of_owner, owner_of, port_of, sides_of
from foam_agent.reading.problem.phrasings import rephrased
from foam_agent.reading.problem.sentence import HEAT_SIDES, Sentence, can_be, is_result, named_by, thing_of
from foam_agent.reading.problem.tokens import Token, sentences_of, span_of, tokens_of, with_sides_joined
from foam_agent.reading.problem.vocabulary import vocabulary

_SILENT = ("article", "link", "pause", "stop", "lead", "plot", "answer_unit", "citation", "adjective")
_SAMPLED = ("pressure", "speed", "temperature", "pressure_drop", "mach", "density", "period")
_THERMAL = ("temperature", "heat_flux", "heat", "heat_transfer_coefficient")
_OF_A_WALL = ("nusselt", "heat_flux", "heat_transfer_coefficient", "wall_shear", "friction_factor")
_OF_A_PLACE = ("pressure_drop", "reference_height", "solid_fraction")
"""Unlike "long" or "wide", words such as "above the outlet" say something though they label no number."""
_CONVERSIONS = {
    "per_second": (1, "{}/s"),
    "per_minute": (1 / 60, "{}/s"),
    "per_hour": (1 / 3600, "{}/s"),
    "water_column": (9806.65, "Pa"),
    "turns_per_second": (2 * math.pi, "rad/s"),
    "turns_per_minute": (2 * math.pi / 60, "rad/s"),
    "inches": (0.0254, "m"),
    "negative": (-1, "{}"),
}
_POINTING = ("this", "my", "our", "the")


@dataclass(frozen=True, eq=False)
class Claim:
    """One thing that the request says. What no part of the problem takes up is reported as unread."""

    kind: str
    """`value`, `wanted`, `drawn`, `named` (a quantity with no value), or the kind of its token."""
    name: str
    """The quantity, trait, thing or material."""
    start: int
    end: int
    owner: str = ""
    sides: tuple[str, ...] = ()
    measure: str = ""
    number: Quantity | None = None
    multiple_of: str = ""
    """In `L = 10D`, the diameter."""
    lead: str = ""
    """The preposition before a thing or a value. Of `uniform`, the quantity that it describes."""
    points: tuple[Quantity, ...] = ()
    """Where a wanted quantity is to be taken."""
    sentence: int = 0

    @property
    def value(self) -> float:
        """In SI units, and 0 for a claim with no number."""
        return self.number.value if self.number else 0


def claims_of(request: str) -> list[Claim]:
    """With a `remark` on words that revise or may be revised, and `background` on those passed over."""
    claims: list[Claim] = []
    text = plain_text(request)
    for index, tokens in enumerate(sentences_of(rephrased(list(tokens_of(text)), text))):
        tokens, remarks = without_background(tokens)
        tokens = with_slips_mended(tokens)
        marks = [one for one in tokens if one.kind == "correction"]
        # An "entrance correction" corrects nothing that was said.
        if marks and all(one.kind in ("link", "pause") for one in tokens[: tokens.index(marks[0])]):
            remarks.append(Token("remark", "correction", *span_of(tokens)))
        tokens = without_denied([one for one in tokens if one not in marks], text)
        found = [Claim(one.kind, one.meaning, one.start, one.end) for one in remarks]
        found += _claims_in(Sentence(with_sides_joined(tokens)))
        claims += [replace(claim, sentence=index) for claim in found]
    return claims


def _claims_in(sentence: Sentence) -> list[Claim]:
    found = list(_wanted_points(sentence))
    for token in sentence.tokens:
        if token.number and token not in sentence.used:
            found += _values(sentence, token)
    for token in sentence.tokens:
        if token.kind == "quantity" and token not in sentence.used:
            found.append(_without_value(sentence, token))
    for token in sentence.tokens:
        is_silent = token.kind in _SILENT and token.meaning not in _OF_A_PLACE
        if token not in sentence.used and not is_silent:
            found.append(_plain(sentence, token))
    return found


def _wanted_points(sentence: Sentence) -> Iterator[Claim]:
    """In `the pressure at (1, 2)` the numbers are a place, and no value."""
    for token in sentence.tokens:
        if token.kind != "quantity" or token.meaning.split()[0] not in _SAMPLED:
            continue
        rest = takewhile(_leads_to_points, sentence.after(token))
        if (points := [one for one in rest if one.number]) and not sentence.has_own_value(token):
            sentence.used |= set(points)
            claim = _without_value(sentence, token)
            leads = [one.meaning for one in sentence.before(points[0], "quantity") if one.kind == "lead"]
            places = tuple(one.number for one in points if one.number)
            yield replace(claim, end=points[-1].end, points=places, lead="".join(leads[:1]))


def _values(sentence: Sentence, token: Token) -> Iterator[Claim]:
    """Of one number, or of a list such as `radii 20 and 30 mm`."""
    listed = listed_with(sentence, token)
    numbers = [_with_unit_of(one.number, listed[-1].number) for one in listed if one.number]
    for tag in token.tags & _CONVERSIONS.keys():
        numbers = [_converted(one, *_CONVERSIONS[tag]) for one in numbers]
    label = label_of(sentence, listed[0], listed[-1], numbers[0])
    name = named_by(label, numbers[0]) if label else _bare_name(numbers[0])
    # As in "12 m of pipe".
    rest = sentence.after(listed[-1], "pause", "article")
    is_of_a_thing = [one.meaning for one in rest[:1]] == ["of"] and any(one.kind == "thing" for one in rest)
    name = "length" if name == "size" and is_of_a_thing else name
    sentence.used |= {*listed, *([label] if label else [])}
    owner = owner_of(sentence, name, label, listed[0], listed[-1]) if name else None
    measure = measure_beside(sentence, label, token)
    sides = sides_of(sentence, owner, label)
    if name not in _THERMAL:
        sides = tuple(side for side in sides if side not in (*HEAT_SIDES, "horizontal"))
    near = owner if owner and abs(sentence.tokens.index(owner) - sentence.tokens.index(token)) <= 3 else None
    leads = [one.meaning for one in sentence.before(token)[:1] if one.kind == "lead"]
    for index, number in enumerate(numbers):
        yield Claim(
            "value",
            name or "",
            *span_of([label, *listed, near, measure]),
            owner=kind_of_owner(sentence, owner),
            sides=sides[index : index + 1] if len(sides) == len(numbers) > 1 else sides,
            measure=_measure_of(name or "", measure),
            number=number,
            multiple_of=listed[index].meaning,
            lead="".join(leads),
        )


def _converted(number: Quantity, factor: float, unit: str) -> Quantity:
    """As in "2 litres of water a second", where words apart from the number complete it."""
    unit, is_vacuum = unit.format(number.unit), factor < 0 and number.unit == "Pa"
    value = -abs(number.value) if factor < 0 else number.value * factor
    number = replace(number, values=(value,), unit=unit, dimensions=dimensions_of(unit))
    return replace(number, datum="gauge") if is_vacuum else number


def _without_value(sentence: Sentence, label: Token) -> Claim:
    name = label.meaning.split()[0]
    verbs = [one.kind for one in sentence.before(label) if one.kind in ("ask", "plot")]
    is_asked = bool(verbs) or sentence.tokens[-1].meaning == "?" or is_result(label)
    is_asked = is_asked and not any(one.meaning == "based" for one in sentence.before(label, "pause"))
    after = [one for one in sentence.after(label, "pause", "number", "quantity") if one.kind != "article"]
    placed = [one for lead, one in pairwise(after) if lead.kind == "lead"]
    beside = sentence.before(label, "pause", "number", "quantity", "lead", "article", "ask")
    near = vocabulary().quantities[name].places - {"fluid"}
    things = [
        one for one in (*beside, *placed, *after) if one.kind == "thing" and thing_of(one) in {"", *near}
    ]
    owner = min(things, key=lambda one: one.meaning in vocabulary().groups["passages"], default=None)
    measure = measure_beside(sentence, label, label)
    # "The wall temperature at the outlet" is at one spot, and so no mean over either.
    spots = {thing_of(one) for one in (*beside, *placed) if one.kind == "thing"} | {owner and thing_of(owner)}
    is_on_a_wall = name in _OF_A_WALL or bool(spots & {"wall", ""})
    is_local = (is_on_a_wall and bool(spots & {"inlet", "outlet"})) or any(
        one.meaning == "position"
        for one in [*sentence.before(label)[:1], *sentence.after(label, "pause", "number")]
    )
    # A plot along a wall is not given by its mean.
    is_local = is_local or (verbs[:1] == ["plot"] and name in _OF_A_WALL and is_result(label))
    kind = "drawn" if verbs[:1] == ["plot"] and not is_result(label) else ""
    sentence.used.add(label)
    # "Outlet temperature, please" asks with no verb.
    is_bare = not any(one.kind in ("number", "trait") for one in sentence.tokens)
    is_asked = is_asked or (is_bare and bool(measure or (owner and thing_of(owner) == "outlet")))
    is_asked = is_asked and (is_result(label) or name in vocabulary().groups["askable"])
    return Claim(
        kind or ("wanted" if is_asked else "named"),
        name,
        *span_of([label, measure]),
        owner=(owner and thing_of(owner)) or "",
        sides=owner.sides if owner else (),
        measure="local" if is_local else _measure_of(name, measure) or ("mean" if measure else ""),
    )


def _plain(sentence: Sentence, token: Token) -> Claim:
    earlier = [one for one in sentence.before(token) if one.kind in ("lead", "thing", "pause", "quantity")]
    leads = [one for one in sentence.before(token, "thing", "pause", "fluid") if one.kind == "lead"]
    # In "the pressure drop across a pipe" the flow is not across it.
    is_of_result = bool(leads) and any(one.kind == "quantity" for one in sentence.before(leads[0])[:1])
    claim = Claim(token.kind, token.meaning, token.start, token.end, sides=token.sides)
    if token.kind == "thing" and (token.meaning or not HEAT_SIDES & set(token.sides)):
        return replace(claim, lead=leads[0].meaning if leads and not is_of_result else "")
    if token.kind in ("face", "called", "port_numbers") or token.meaning in ("large", "small"):
        return replace(claim, owner=port_of(sentence, token), lead=leads[0].meaning if leads else "")
    if token.kind == "unknown":
        before = [one.meaning for one in sentence.before(token) if one.kind != "unknown"] + ["", ""]
        is_led = before[0] in _POINTING and before[1] in ("through", "around", "over")
        return replace(claim, lead=before[1] if is_led else "this" if before[0] in _POINTING[:3] else "")
    if token.kind not in ("thing", "trait"):
        return claim
    preceding = sentence.before(token, "pause")
    is_attribute = bool(preceding) and preceding[0].kind in ("article", "lead")
    following = sentence.after(
        token, "pause", "lead", "link", *(() if is_attribute else ("number", "quantity"))
    )
    placed = sentence.after(token, "pause", "number")
    is_predicate = bool(preceding) and preceding[0].kind in ("thing", "link")
    choices = [*(preceding if is_predicate else []), *following, *preceding, *placed, *earlier]
    owner = next((one for one in choices if one.kind == "thing"), None)
    if token.meaning == "uniform":
        described = (one.meaning for one in sentence.after(token, "pause") if one.kind == "quantity")
        heated = "hot" in (side for one in sentence.after(token)[:1] for side in one.sides)
        claim = replace(claim, lead="heat" if heated else next(described, ""))
    if token.kind == "thing":
        claim = replace(claim, kind="trait", name=next(side for side in token.sides if side in HEAT_SIDES))
        if len(token.sides) > 1:
            return claim
    return replace(claim, owner=owner.meaning if owner else "", sides=owner.sides if owner else ())


def _leads_to_points(token: Token) -> bool:
    if token.number:
        return token.number.shape == "vector" and token.number.unit in ("", "m")
    return token.kind in ("lead", "article") or token.meaning in ("and", ",", "profile")


def _measure_of(name: str, measure: Token | None) -> str:
    """A mean is what a value is anyway, and a total differs only for a pressure or a temperature."""
    if not measure or measure.meaning == "mean":
        return ""
    if measure.meaning == "total" and name not in ("pressure", "pressure_drop", "temperature"):
        return ""
    return measure.meaning


def _bare_name(number: Quantity) -> str | None:
    if number.shape == "vector" and number.unit in ("", "m"):
        return "position"
    if not number.unit:
        return "size" if number.shape == "product" else None
    bare = (name for name, quantity in vocabulary().quantities.items() if quantity.is_bare)
    return next((name for name in bare if can_be(name, number)), None)


def _with_unit_of(number: Quantity, last: Quantity | None) -> Quantity:
    """In `40 and 20 °C` both are in degrees Celsius."""
    if number.unit or not last or not last.unit or not last.written[0]:
        return number
    is_celsius = math.isclose(last.value - last.written[0], 273.15)
    if last.unit == "K" and not is_celsius and last.value != last.written[0]:
        return number
    values = tuple(
        one + 273.15 if is_celsius else one * last.value / last.written[0] for one in number.values
    )
    return replace(last, start=number.start, end=number.end, values=values, written=number.written)
