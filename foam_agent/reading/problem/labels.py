"""Which quantity a number is, from the words beside it."""

from foam_agent.problem.units import Quantity
from foam_agent.reading.problem.sentence import DESCRIBING, LABELS, Sentence, is_result, named_by, thing_of
from foam_agent.reading.problem.tokens import Token

_BEFORE_A_LABEL = ("thing", "link", "article", *DESCRIBING)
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
        (one for one in after if one.kind not in _BEFORE_A_LABEL and one.meaning not in ("in", "of")), None
    )
    behind = behind if behind and behind.kind == "quantity" and fits(behind) else None
    is_free = ahead and ahead.kind != "adjective" and not is_cut_off and not sentence.is_asked(ahead)
    if ahead and is_free and fits(ahead):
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
