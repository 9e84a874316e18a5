"""From tokens to claims: which quantity each number is, and whose it is."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from foam_agent.problem.unit_names import dimensions_of
from foam_agent.problem.units import Datum, Quantity
from foam_agent.reading.problem.tokens import Token, sentences_of, with_sides_joined
from foam_agent.reading.problem.vocabulary import vocabulary

_LABELS = ("quantity", "symbol", "adjective")
_SILENT = ("article", "link", "pause", "stop", "lead", "plot", "answer_unit", "citation", "adjective")
_DESCRIBING = ("trait", "solid", "measure", "naca", "fluid", "schedule", "grade", "datum")
_BEFORE_A_LABEL = ("thing", "link", "article", *_DESCRIBING)
_TELLING = ("number", "ask", "quantity", "trait")
_SAMPLED = ("pressure", "speed", "temperature", "pressure_drop", "mach", "density", "period")
_NEGLECTED = ("gravity", "heat_transfer", "roughness", "developing", "compressible", "natural_convection")
_THERMAL = ("temperature", "heat_flux", "heat", "heat_transfer_coefficient")
_POINTING = ("this", "my", "our", "the")
_HEAT_SIDES = {"hot", "cold"}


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


def claims_of(request: str) -> list[Claim]:
    claims = [
        replace(claim, sentence=index)
        for index, tokens in enumerate(sentences_of(request))
        for claim in _Sentence(with_sides_joined(_without_denied(_without_asides(tokens)))).claims()
    ]
    for word in [one for one in claims if one.kind == "datum"]:
        claims = _with_datum(claims, word)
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


def _without_asides(tokens: list[Token]) -> list[Token]:
    for index, token in enumerate(tokens):
        if token.kind == "aside":
            aside = list(takewhile(lambda one: one.kind not in ("pause", "stop"), tokens[index + 1 :]))
            says_something = any(one.kind in _TELLING or one.meaning in ("shape", "physics") for one in aside)
            kept = [one for one in aside if says_something or one.kind not in ("unknown", "thing", "side")]
            return tokens[:index] + _without_asides(kept + tokens[index + 1 + len(aside) :])
    return tokens


def _without_denied(tokens: list[Token]) -> list[Token]:
    """What is denied becomes its opposite, or goes. A denial of anything else stays, and is unread."""
    kept = list(tokens)
    for token in tokens:
        if token.kind not in ("negation", "denial"):
            continue
        index = kept.index(token)
        rest = kept[index + 1 :] if token.kind == "negation" else kept[:index][::-1]
        rest = [one for one in rest if one.kind not in ("article", "link", "lead", "ask")]
        if not rest or (rest[0].kind == "quantity" and rest[1:] and rest[1].number):
            continue
        if opposite := _opposite(token, rest[0]):
            kept[kept.index(rest[0])] = opposite
            # "Ignore gravity and heat transfer" denies both, but "no roughness and laminar" does not.
            while len(rest) > 2 and rest[1].meaning in ("and", "or") and rest[2].meaning in _NEGLECTED:
                if rest[3:] and rest[3].number:
                    break
                kept[kept.index(rest[2])] = _opposite(token, rest[2]) or rest[2]
                kept.remove(rest[1])
                rest = rest[2:]
        elif rest[0].kind in ("number", "fluid", "quantity") or rest[0].meaning in (
            "3d",
            "outer",
            "inner",
            "peak",
        ):
            kept.remove(rest[0])
            if rest[0].kind in ("side", "measure") and rest[1:] and rest[1].kind == "quantity":
                kept.remove(rest[1])
        else:
            continue
        kept.remove(token)
    return _without_empty_brackets(kept)


def _opposite(negation: Token, denied: Token) -> Token | None:
    opposite = vocabulary().opposites.get(denied.meaning.partition(" ")[0])
    return Token("trait", opposite, *_span([negation, denied])) if opposite else None


def _without_empty_brackets(tokens: list[Token]) -> list[Token]:
    for first, second in pairwise([one for one in tokens if one.kind != "article"]):
        if (first.meaning, second.meaning) in (("(", ")"), (",", ",")):
            return tokens[: tokens.index(first)] + tokens[tokens.index(second) + 1 :]
    return tokens


def _span(tokens: Sequence[Token | None]) -> tuple[int, int]:
    return min(one.start for one in tokens if one), max(one.end for one in tokens if one)


def _fits(name: str, number: Quantity) -> bool:
    unit = vocabulary().quantities[name].unit
    if name == "accuracy":
        return number.unit == "1"
    if not number.unit:
        return True
    return number.dimensions == dimensions_of(unit) and ("rad" in unit) == ("rad" in number.unit)


def _named_by(label: Token, number: Quantity) -> str | None:
    return next((name for name in label.meaning.split() if _fits(name, number)), None)


def _thing(token: Token) -> str | None:
    """The kind of owner that a token is."""
    if token.kind == "thing":
        return "outlet" if token.meaning == "leaving" else token.meaning
    return {"fluid": "fluid", "solid": "solid", "naca": "airfoil"}.get(token.kind)


class _Sentence:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.used: set[Token] = set()
        """Labels and measures that belong to a claim."""
        self.owning: set[tuple[Token, str]] = set()
        """Things that have a value of some quantity already."""

    def claims(self) -> list[Claim]:
        found = list(self._wanted_points())
        for token in self.tokens:
            if token.number and token not in self.used:
                found += self._values(token)
        for token in self.tokens:
            if token.kind == "quantity" and token not in self.used:
                found.append(self._without_value(token))
        for token in self.tokens:
            if token not in self.used and token.kind not in _SILENT:
                found.append(self._plain(token))
        return found

    def _before(self, token: Token, *ends: str) -> list[Token]:
        """Nearest first, as far as a token of one of those kinds."""
        earlier = self.tokens[: self.tokens.index(token)][::-1]
        return list(takewhile(lambda one: one.kind not in ends, earlier))

    def _after(self, token: Token, *ends: str) -> list[Token]:
        return list(takewhile(lambda one: one.kind not in ends, self.tokens[self.tokens.index(token) + 1 :]))

    def _has_own_value(self, label: Token) -> bool:
        rest = [one for one in self._after(label) if one.kind != "link" and one.meaning != "of"]
        is_described = rest[1:] and rest[1].kind == "adjective"
        return bool(rest and rest[0].number and _named_by(label, rest[0].number) and not is_described)

    def _is_asked(self, label: Token) -> bool:
        """Whether it is the first quantity after a word that asks."""
        earlier = self._before(label, "quantity", "number")
        return any(one.kind in ("ask", "plot") for one in earlier) and not self._has_own_value(label)

    def _wanted_points(self) -> Iterator[Claim]:
        """In `the pressure at (1, 2)` the numbers are a place, and no value."""
        for token in self.tokens:
            if token.kind != "quantity" or token.meaning.split()[0] not in _SAMPLED:
                continue
            rest = takewhile(_leads_to_points, self._after(token))
            if (points := [one for one in rest if one.number]) and not self._has_own_value(token):
                self.used |= set(points)
                claim = self._without_value(token)
                leads = [one.meaning for one in self._before(points[0], "quantity") if one.kind == "lead"]
                places = tuple(one.number for one in points if one.number)
                yield replace(claim, end=points[-1].end, points=places, lead="".join(leads[:1]))

    def _values(self, token: Token) -> Iterator[Claim]:
        """Of one number, or of a list such as `radii 20 and 30 mm`."""
        listed = self._listed_with(token)
        numbers = [_with_unit_of(one.number, listed[-1].number) for one in listed if one.number]
        label = self._label(listed[0], listed[-1], numbers[0])
        name = _named_by(label, numbers[0]) if label else _bare_name(numbers[0])
        if name == "size" and self._measures_a_run(listed[-1]):
            name = "length"
        self.used |= {*listed, *([label] if label else [])}
        owner = self._owner(name, label, listed[0], listed[-1]) if name else None
        measure = self._measure(label, token)
        sides = self._sides(owner, label)
        if name not in _THERMAL:
            sides = tuple(side for side in sides if side not in _HEAT_SIDES)
        near = owner if owner and abs(self.tokens.index(owner) - self.tokens.index(token)) <= 3 else None
        leads = [one.meaning for one in self._before(token)[:1] if one.kind == "lead"]
        for index, number in enumerate(numbers):
            yield Claim(
                "value",
                name or "",
                *_span([label, *listed, near, measure]),
                owner=self._kind_of(owner),
                sides=sides[index : index + 1] if len(sides) == len(numbers) > 1 else sides,
                measure=_measure_of(name or "", measure),
                number=number,
                multiple_of=listed[index].meaning,
                lead="".join(leads),
            )

    def _measures_a_run(self, token: Token) -> bool:
        """As the first number of `12 m of 25 mm pipe` does."""
        rest = self._after(token, "pause", "article")
        return len(rest) > 1 and rest[0].meaning == "of" and any(one.kind == "thing" for one in rest)

    def _kind_of(self, owner: Token | None) -> str:
        """In `the water is heated to 80 °C` no wall is heated: that is how the water leaves."""
        if owner and not owner.meaning and set(owner.sides) <= _HEAT_SIDES:
            earlier = [_thing(one) for one in self._before(owner, "pause") if _thing(one)]
            if earlier[:1] in (["fluid"], ["inlet"]):
                return "outlet"
        return (owner and _thing(owner)) or ""

    def _listed_with(self, first: Token) -> list[Token]:
        listed, rest = [first], self._after(first)
        while len(rest) > 1 and rest[0].meaning in ("and", ",") and rest[1].number and first.number:
            is_alike = (
                first.number.unit in ("", rest[1].number.unit) and first.number.shape == rest[1].number.shape
            )
            goes_on = rest[2:] and rest[2].kind not in ("pause", "stop") and rest[2].meaning != "in"
            is_pair = rest[0].meaning == "and" or first.number.shape == "vector"
            label = next((one for one in self._before(first, "number", "pause") if one.kind in _LABELS), None)
            if not (is_alike and is_pair) or goes_on or (label and not _named_by(label, rest[1].number)):
                break
            listed, rest = [*listed, rest[1]], rest[2:]
        return listed

    def _label(self, first: Token, last: Token, number: Quantity) -> Token | None:
        def fits(one: Token) -> bool:
            return one.kind in _LABELS and one not in self.used and bool(_named_by(one, number))

        before, after = self._before(first, "number", "pause"), self._after(last, "number", "pause")
        if after and after[0].kind == "adjective" and fits(after[0]):
            return after[0]
        # In "Re based on the chord is 1e6" the chord is not what has the value.
        if (
            before
            and before[0].kind == "link"
            and (based := [one for one in before if one.meaning == "based"])
        ):
            before = [before[0], *before[before.index(based[0]) + 1 :]]
        ahead = next((one for one in before if one.kind in _LABELS), None)
        between = before[: before.index(ahead)] if ahead else []
        # In "the drop of air at 2 bar" and "the length of a 5 mm pipe" the number is another thing's.
        is_cut_off = bool(between) and (
            between[0].kind == "article"
            or (between[0].kind == "lead" and between[0].meaning != "of" and "fluid" in map(_thing, between))
            or (ahead and self._is_result(ahead) and between[0].meaning == "at")
            or (not number.unit and between[0].kind not in ("link", "lead", "measure", "thing"))
        )
        behind = next(
            (one for one in after if one.kind not in _BEFORE_A_LABEL and one.meaning not in ("in", "of")),
            None,
        )
        behind = behind if behind and behind.kind == "quantity" and fits(behind) else None
        if (
            ahead
            and ahead.kind != "adjective"
            and fits(ahead)
            and not is_cut_off
            and not self._is_asked(ahead)
        ):
            is_vague = ahead.meaning in ("size", "position") or (
                after[:1] == [behind] and any(map(_thing, between))
            )
            return behind if behind and is_vague and not self._has_own_value(behind) else ahead
        if behind and self._is_result(behind) and after[0] is not behind and after[0].kind == "lead":
            return behind if after[0].meaning == "of" else None
        # In "a 5 mm pipe length 2 m" the length has a value of its own.
        is_apart = behind and any(one.kind in ("link", "article") for one in after[: after.index(behind)])
        if is_apart and (not number.unit or any(one.kind == "thing" and one.meaning for one in after)):
            return None
        if behind and after[0] is not behind and self._has_own_value(behind):
            return None
        return behind

    def _is_result(self, label: Token) -> bool:
        return vocabulary().quantities[label.meaning.split()[0]].is_result

    def _measure(self, label: Token | None, token: Token) -> Token | None:
        nearby = [*(self._before(label, "number", "pause", "quantity", "lead") if label else [])]
        nearby += self._before(token, "number", "pause", "quantity") if token is not label else []
        nearby += self._after(token, "number", "pause", "quantity", "lead", "thing") if token.number else []
        measures = [one for one in nearby if one.kind == "measure" and one not in self.used]
        self.used |= set(measures[:1])
        return measures[0] if measures else None

    def _sides(self, owner: Token | None, label: Token | None) -> tuple[str, ...]:
        """In `a pipe of outer diameter 5 mm` the side stands by the quantity, apart from its owner."""
        beside = self._before(label)[:1] if label else []
        own = beside[0].sides if beside and beside[0].kind == "thing" and not beside[0].meaning else ()
        if own and not _HEAT_SIDES & set(own):
            self.used.add(beside[0])
        return own or (owner.sides if owner and owner.kind == "thing" else ())

    def _owner(self, name: str, label: Token | None, first: Token, last: Token) -> Token | None:
        quantity = vocabulary().quantities[name]

        def can_own(one: Token, things: frozenset[str] = quantity.near) -> bool:
            if one in self.used:
                return False
            if name == "speed" and one.kind == "thing" and one.meaning in ("", "wall"):
                return self._moves(one) or bool({"upstream", "downstream"} & set(one.sides))
            return _thing(one) in things or (_thing(one) == "" and bool(things))

        before, after = self._before(first, "number", "pause"), self._after(last, "number", "pause")
        is_attribute = bool(before) and before[0].kind == "article"
        by_label = self._before(label, "number", "pause", "lead", "article", "link")[:2] if label else []
        if label and label.start < first.start:
            by_label = [*before[: before.index(label)][::-1], *by_label]
        by_label.sort(key=lambda one: _thing(one) not in ("inlet", "outlet"))
        unspoken = [one for one in before if (one, name) not in self.owning]
        direct = [] if is_attribute else list(takewhile(lambda one: one.kind != "lead", unspoken))
        placed = [one for one in after if one.kind != "article" and one is not label]
        is_placed = (
            len(placed) > 1 and placed[0].meaning in ("at", "of", "from") and _thing(placed[1]) != "fluid"
        )
        choices = [
            *(one for one in by_label if one.kind != "fluid" and one.kind != "solid"),
            *(placed[1:2] if is_placed else []),
            *(
                one
                for one in direct[:2]
                if one.kind == "thing" and not (name == "size" and self._described(last))
            ),
            *self._described(last),
            *by_label,
            *sorted(before, key=lambda one: _thing(one) not in ("inlet", "outlet") or name != "temperature"),
        ]
        owner = next(filter(can_own, choices), None)
        earlier = self._before(first)
        owner = owner or next((one for one in earlier if one.meaning and can_own(one, quantity.owners)), None)
        if owner:
            self.owning.add((owner, name))
        return owner

    def _described(self, token: Token) -> list[Token]:
        """The thing that follows in `a 5 m long, 50 mm diameter steel pipe`, last noun first."""
        things: list[Token] = []
        rest = self._after(token)
        is_attribute = any(
            one.kind == "article" for one in self._before(token, "thing", "lead", "link", "fluid")
        )
        for index, one in enumerate(rest):
            is_of = one.meaning == "of" and index == 0
            is_comma = one.meaning in (",", "and") and is_attribute and not things
            if (
                one.kind == "thing"
                and not one.meaning
                and rest[index + 1 :]
                and rest[index + 1].kind == "quantity"
            ):
                continue
            if one.kind in ("thing", "fluid", "naca") and one.meaning != "leaving":
                things.append(one)
            elif things or not (
                one.kind in (*_DESCRIBING, "quantity", "adjective")
                or is_of
                or is_comma
                or (one.number and (is_attribute or index))
            ):
                break
        if things and (follows := self._after(things[-1])[:1]):
            is_next = follows[0].start - things[-1].end < len(" is ")
            starts_another = follows[0].kind == "link" or (
                is_next and (follows[0].number or self._has_label_value(follows[0]))
            )
            if starts_another and not is_attribute and self._before(token, "pause"):
                return []
        return sorted(things, key=lambda one: (one.kind != "thing", -one.start))

    def _has_label_value(self, token: Token) -> bool:
        return token.kind in _LABELS and self._has_own_value(token)

    def _moves(self, wall: Token) -> bool:
        phrase = [*self._before(wall, "pause"), *self._after(wall, "pause")]
        named = [one.meaning for one in phrase] + [one.meaning for one in self._after(wall)[:2]]
        is_labelled = any(one.meaning.startswith("speed") for one in self._after(wall)[:1])
        return "moving" in named or is_labelled or bool({"top", "bottom"} & set(wall.sides))

    def _without_value(self, label: Token) -> Claim:
        name = label.meaning.split()[0]
        verbs = [one.kind for one in self._before(label) if one.kind in ("ask", "plot")]
        is_asked = bool(verbs) or self.tokens[-1].meaning == "?" or self._is_result(label)
        is_asked = is_asked and not any(one.meaning == "based" for one in self._before(label, "pause"))
        after = [one for one in self._after(label, "pause", "number", "quantity") if one.kind != "article"]
        placed = [one for lead, one in pairwise(after) if lead.kind == "lead"]
        beside = self._before(label, "pause", "number", "quantity", "lead", "article", "ask")
        near = vocabulary().quantities[name].places - {"fluid"}
        things = [
            one for one in (*beside, *placed, *after) if one.kind == "thing" and _thing(one) in {"", *near}
        ]
        owner = min(things, key=lambda one: one.meaning in vocabulary().groups["passages"], default=None)
        measure = self._measure(label, label)
        self.used.add(label)
        # "Outlet temperature, please" asks with no verb.
        is_bare = not any(one.kind in ("number", "trait") for one in self.tokens)
        is_asked = is_asked or (is_bare and bool(measure or (owner and _thing(owner) == "outlet")))
        is_asked = is_asked and (self._is_result(label) or name in vocabulary().groups["askable"])
        return Claim(
            "drawn"
            if verbs[:1] == ["plot"] and not self._is_result(label)
            else "wanted"
            if is_asked
            else "named",
            name,
            *_span([label, measure]),
            owner=(owner and _thing(owner)) or "",
            sides=owner.sides if owner else (),
            measure=_measure_of(name, measure) or ("mean" if measure else ""),
        )

    def _port_of(self, token: Token) -> str:
        """Whether `x_min` or `port 2` is said of an inlet or an outlet."""
        phrase = [*self._before(token, "pause"), *self._after(token, "pause"), *self._before(token)]
        return next((role for one in phrase if (role := _thing(one)) in ("inlet", "outlet")), "")

    def _plain(self, token: Token) -> Claim:
        earlier = [one for one in self._before(token) if one.kind in ("lead", "thing", "pause", "quantity")]
        leads = [one for one in self._before(token, "thing", "pause", "fluid") if one.kind == "lead"]
        # In "the pressure drop across a pipe" the flow is not across it.
        is_of_result = bool(leads) and any(one.kind == "quantity" for one in self._before(leads[0])[:1])
        claim = Claim(token.kind, token.meaning, token.start, token.end, sides=token.sides)
        if token.kind == "thing" and (token.meaning or not _HEAT_SIDES & set(token.sides)):
            return replace(claim, lead=leads[0].meaning if leads and not is_of_result else "")
        if token.kind in ("face", "called", "port_numbers") or token.meaning in ("large", "small"):
            return replace(claim, owner=self._port_of(token), lead=leads[0].meaning if leads else "")
        if token.kind == "unknown":
            before = [one.meaning for one in self._before(token) if one.kind != "unknown"] + ["", ""]
            is_led = before[0] in _POINTING and before[1] in ("through", "around", "over")
            return replace(claim, lead=before[1] if is_led else "this" if before[0] in _POINTING[:3] else "")
        if token.kind not in ("thing", "trait"):
            return claim
        following = self._after(token, "pause", "lead", "link", "number", "quantity")
        preceding = self._before(token, "pause")
        placed = self._after(token, "pause", "number")
        is_predicate = bool(preceding) and preceding[0].kind in ("thing", "link")
        choices = [*(preceding if is_predicate else []), *following, *preceding, *placed, *earlier]
        owner = next((one for one in choices if one.kind == "thing"), None)
        if token.meaning == "uniform":
            described = (one.meaning for one in self._after(token, "pause") if one.kind == "quantity")
            heated = "hot" in (side for one in self._after(token)[:1] for side in one.sides)
            claim = replace(claim, lead="heat" if heated else next(described, ""))
        if token.kind == "thing":
            claim = replace(
                claim, kind="trait", name=next(side for side in token.sides if side in _HEAT_SIDES)
            )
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
    return next((name for name in bare if _fits(name, number)), None)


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
