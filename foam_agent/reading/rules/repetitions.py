"""Words that give a value to a further place with no number of their own: "same for the ceiling"."""

from itertools import takewhile

from foam_agent.reading.rules.glossary import cue
from foam_agent.reading.rules.tokens import Token

_CARRIED_OVER = ("value", "values", "for", "at", "on", "initially", "goes", "applies", "inside")
_LEFT_ALONE = (
    "keep",
    "kept",
    "leave",
    "stay",
    "stays",
    "remain",
    "remains",
    "tutorial",
    "default",
    "original",
)
_INSIDE = ("internal", "internally", "inside", "field", "domain")


def mark_repetitions(sentence: list[Token]) -> None:
    for index, token in enumerate(sentence):
        earlier, later = sentence[:index][::-1], sentence[index + 1 :]
        if token.text.lower() == "same" and _carries_over(earlier, later):
            # Which value is meant is not sure, so the clause is reported.
            token.meaning = cue("blocker")
        elif token.text.lower() in _INSIDE and _ends_a_list_of_places(earlier, later):
            token.meaning = cue("initial")


def _carries_over(earlier: list[Token], later: list[Token]) -> bool:
    before, after = (list(takewhile(lambda each: not each.has("comma"), side)) for side in (earlier, later))
    own = before + after
    if not after or any(token.quantity or token.text.lower() in _LEFT_ALONE for token in own):
        return False
    places = [t for t in own if t.meaning.boundary or t.has("initial") or t.text.lower() in _INSIDE]
    word = after[0].text.lower()
    return (bool(places) and word in _CARRIED_OVER) or (word == "as" and len(places) > 1)


def _ends_a_list_of_places(earlier: list[Token], later: list[Token]) -> bool:
    """As the last word of "at the inlet and in the field" does."""
    said = [token for token in earlier if token.text.lower() not in ("in", "the")][:2]
    is_listed = len(said) == 2 and said[0].has("and", "comma") and said[1].meaning.boundary
    is_last = all(token.has("close", "comma") for token in later[:1])
    return bool(is_listed) and is_last and any(token.quantity for token in earlier + later)
