"""Words that ask for nothing alone, but change what the number beside them means."""

from itertools import takewhile

from foam_agent.reading.rules.glossary import Meaning, cue
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token

_HEADINGS = {"up": "+up", "down": "-up"}
_HEADING_VERBS = ("flow", "point", "direct", "act", "blow", "mov", "slid", "travel")
_DRIFTS = ("falling", "falls", "sinking", "sinks", "rising", "rises", "settling")
_APPLIED_VECTORS = ("T", "m/s^2")


def mark_qualifiers(sentence: list[Token], template: Template) -> None:
    for index, token in enumerate(sentence):
        earlier, later = sentence[:index][::-1], sentence[index + 1 :]
        word, before, after = token.text.lower(), _words(earlier[:2]), _words(later[:1])
        if word in _HEADINGS and "".join(before[:1]).startswith(_HEADING_VERBS):
            # "Down the channel" is along it.
            is_along = after in (["the"], ["a"], ["an"], ["to"])
            token.meaning = token.meaning if is_along else Meaning(axis=_HEADINGS[word])
        elif word == "period" and before in (["a", "for"], ["a", "over"]):
            token.meaning = cue("filler")
        elif _is_of_a_spell(word, earlier, later) or _alters_the_value(word, earlier, later, template):
            token.meaning = cue("blocker")


def _words(tokens: list[Token]) -> list[str]:
    return [token.text.lower() for token in tokens]


def _unit_of_first(tokens: list[Token]) -> str | None:
    said = next((token for token in tokens if token.quantity or not token.is_glue), None)
    return said.quantity.unit if said and said.quantity else None


def _is_of_a_spell(word: str, earlier: list[Token], later: list[Token]) -> bool:
    """ "On for 10 s" and "at 1 m/s for the first 2 s" say how long a state lasts, and not the run."""
    if _unit_of_first(later) != "s":
        return False
    if word == "for":
        return _words(earlier[:1]) in (["on"], ["open"])
    phrase = takewhile(lambda token: not token.has("comma", "and"), earlier)
    return word == "first" and any(token.quantity or token.is_place for token in phrase)


def _alters_the_value(word: str, earlier: list[Token], later: list[Token], template: Template) -> bool:
    if word == "superficial":
        return not _takes_superficial_speed(template)
    if word == "outside":
        # It is the rest of the domain only where something has an inside.
        has_inside = (template.filled_box and not template.has_face_spot) or template.ball
        return not has_inside and any(token.subjects for token in later[:1])
    if word in ("behind", "after"):
        return _words(later[:2]) == ["the", "shock"] and any(token.quantity for token in later[2:4])
    if word.startswith("wave") and earlier and earlier[0].quantity:
        # "3 s waves" do not end the run.
        return earlier[0].quantity.unit == "s" and word in ("wave", "waves")
    if word in _DRIFTS:
        return _unit_of_first(later) == "m/s" and bool(template.phases)
    is_aligned = word == "along" and not any(token.meaning.axis for token in later[:2])
    return is_aligned and _unit_of_first(earlier) in _APPLIED_VECTORS


def _takes_superficial_speed(template: Template) -> bool:
    """Elsewhere a phase's inflow is its own speed, which is the superficial one over its share."""
    kinds = {template.condition(field, patch) for field in template.fields for patch in template.patches}
    return not any(name.startswith("U.") for name in template.fields) or "interstitialInletVelocity" in kinds
