"""Which quantity a number is, from the words beside it."""

from dataclasses import replace

from foam_agent.problem.units import Quantity
from foam_agent.reading.problem.sentence import DESCRIBING, LABELS, Sentence, is_result, named_by, thing_of
from foam_agent.reading.problem.tokens import Token
from foam_agent.reading.problem.vocabulary import vocabulary

_BEFORE_A_LABEL = ("thing", "link", "article", *DESCRIBING)
_LOOSEST = 0.1
"""A greater share that nothing names is unlikely to be an accuracy."""
_PAST_A_MEASURE = ("number", "pause", "quantity", "lead", "thing", "ask")


def label_of(sentence: Sentence, first: Token, last: Token, number: Quantity) -> Token | None:
    def fits(one: Token) -> bool:
        return one.kind in LABELS and one not in sentence.used and bool(named_by(one, number))

    before, after = sentence.before(first, "number", "pause"), sentence.after(last, "number", "pause")
    if after and after[0].kind == "adjective" and fits(after[0]):
        return after[0]
    # In "Re based on the chord is 1e6" the chord is not what has the value.
    if before and before[0].kind == "link" and (based := [one for one in before if one.meaning == "based"]):
        before = [before[0], *before[before.index(based[0]) + 1 :]]
    ahead = next((one for one in before if one.kind in LABELS), None)
    between = before[: before.index(ahead)] if ahead else []
    # In "the drop of air at 2 bar" and "the length of a 5 mm pipe" the number is another thing's.
    is_cut_off = bool(between) and (
        between[0].kind == "article"
        or (between[0].kind == "lead" and between[0].meaning != "of" and "fluid" in map(thing_of, between))
        or (ahead and is_result(ahead) and between[0].meaning == "at")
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
        and not sentence.is_asked(ahead)
    ):
        is_vague = ahead.meaning in ("size", "position") or (
            after[:1] == [behind] and any(map(thing_of, between))
        )
        return behind if behind and is_vague and not sentence.has_own_value(behind) else ahead
    if behind and is_result(behind) and after[0] is not behind and after[0].kind == "lead":
        return behind if after[0].meaning == "of" else None
    # In "a 5 mm pipe length 2 m" the length has a value of its own.
    is_apart = behind and any(one.kind in ("link", "article") for one in after[: after.index(behind)])
    if is_apart and (not number.unit or any(one.kind == "thing" and one.meaning for one in after)):
        return None
    if behind and after[0] is not behind and sentence.has_own_value(behind):
        return None
    return behind


def listed_with(sentence: Sentence, first: Token) -> list[Token]:
    listed, rest = [first], sentence.after(first)
    while len(rest) > 1 and rest[0].meaning in ("and", ",") and rest[1].number and first.number:
        is_alike = (
            first.number.unit in ("", rest[1].number.unit) and first.number.shape == rest[1].number.shape
        )
        goes_on = rest[2:] and rest[2].kind not in ("pause", "stop") and rest[2].meaning != "in"
        is_pair = rest[0].meaning == "and" or first.number.shape == "vector"
        label = next((one for one in sentence.before(first, "number", "pause") if one.kind in LABELS), None)
        if not (is_alike and is_pair) or goes_on or (label and not named_by(label, rest[1].number)):
            break
        listed, rest = [*listed, rest[1]], rest[2:]
    return listed


def measure_beside(sentence: Sentence, label: Token | None, token: Token) -> Token | None:
    nearby = [*(sentence.before(label, "number", "pause", "quantity", "lead") if label else [])]
    nearby += sentence.before(token, "number", "pause", "quantity") if token is not label else []
    nearby += sentence.after(token, *_PAST_A_MEASURE) if token.number else []
    measures = [one for one in nearby if one.kind == "measure" and one not in sentence.used]
    sentence.used |= set(measures[:1])
    return measures[0] if measures else None


def peak_beside(sentence: Sentence, token: Token) -> Token | None:
    """A speed `on the centreline` is the peak."""
    phrase = [*sentence.before(token, "pause", "number")[:4], *sentence.after(token, "pause", "number")[:3]]
    line = next((one for one in phrase if (one.kind, one.meaning) == ("trait", "centreline")), None)
    if not line or any(one.meaning in vocabulary().groups["bodies"] for one in sentence.tokens):
        return None
    sentence.used.add(line)
    return replace(line, kind="measure", meaning="peak")


def name_in_context(sentence: Sentence, name: str | None, first: Token, last: Token) -> str | None:
    """For `12 m of pipe`, `9 mm inside`, `2 bar across it`, `wind at 10 m height` and `the drag, to 2%`."""
    rest = [one for one in sentence.after(last, "pause", "article") if one.kind != "link"]
    lead = rest[0].meaning if rest else ""
    if name == "size" and lead == "of" and any(one.kind == "thing" for one in rest):
        return "length"
    if name == "size" and [one.sides for one in sentence.after(last, "pause", "stop")] == [("inner",)]:
        return "diameter"
    is_in_a_bed = any(one.meaning in ("bed", "particle") for one in sentence.tokens)
    if name == "roughness" and is_in_a_bed and last.number and not last.number.unit:
        return "porosity"
    is_led = [one.meaning for one in sentence.before(first)[:1]] == ["at"]
    if name == "height" and is_led and any(one.meaning == "air" for one in sentence.tokens):
        return "reference_height"
    if name == "pressure" and lead == "over" and not any(one.number for one in sentence.after(last, "pause")):
        placed = [thing_of(one) for one in sentence.after(last, "pause") if thing_of(one)]
        return "pressure_drop" if set(placed) <= {*vocabulary().groups["passages"], "bed"} else name
    is_share = not name and last.number and last.number.unit == "1" and 0 < last.number.value <= _LOOSEST
    follows_a_result = any(one.kind == "quantity" and is_result(one) for one in sentence.before(first))
    return "accuracy" if is_share and follows_a_result and is_led and lead in ("", ".", "?") else name
