"""Find the phrases that describe the case as a whole, so that their words ask for nothing one by one."""

import re
from collections.abc import Iterator

from foam_agent.knowledge.matching.descriptions import true_phrases
from foam_agent.knowledge.matching.phrases import added_things, demands_in
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.draft import Draft
from foam_agent.reading.rules.tokens import Token

# A value in these units is the inlet's or the run's, whatever part of the case is named beside it.
_PLACELESS_UNITS = ("kg/s", "m^3/s", "s")


def set_phrases(clauses: list[Clause], draft: Draft) -> dict[Token, list[Token]]:
    """Each phrase as one token, with the words that it accounts for."""
    text = _sentence(clauses, draft)
    tutorial = draft.template.tutorial
    # What is true of a tutorial's shape need not be of the one that the request brings.
    true = true_phrases(text, draft.template.case, tutorial) if tutorial and not draft.is_reshaped else []
    phrased = [token for match in true for token in _words_of(match, clauses)]
    found: dict[Token, list[Token]] = {}
    for match in sorted(true, key=lambda each: -len(each[0])):
        words = list(_words_of(match, clauses))
        is_new = not any(other.start <= match.start() and match.end() <= other.end for other in found)
        if is_new and words and _stands_apart(words, phrased, clauses):
            found[Token(match.start(), match.end(), match[0])] = words
    for match in (*demands_in(text), *added_things(text)):
        start, end = match.span(match.lastgroup or 0)
        if not any(each.start() <= start and end <= each.end() for each in true):
            found[Token(match.start(), match.end(), match[0])] = []
    return found


def _sentence(clauses: list[Clause], draft: Draft) -> str:
    """The sentence at its place in the request, with blanks for the words that were read before it."""
    own = [token for clause in clauses for token in clause.tokens if not token.is_borrowed]
    if not own:
        return ""
    start, end = min(each.start for each in own), max(each.end for each in own)
    inside = {place for token in own for place in range(token.start, token.end)}
    letters = (
        letter if place in inside or not letter.isalnum() else " "
        for place, letter in enumerate(draft.request[start:end], start)
    )
    return f"{' ' * start}{''.join(letters)}."


def _words_of(match: re.Match[str], clauses: list[Clause]) -> Iterator[Token]:
    for clause in clauses:
        yield from (each for each in clause.tokens if match.start() <= each.start and each.end <= match.end())


def _stands_apart(words: list[Token], phrased: list[Token], clauses: list[Clause]) -> bool:
    """Whether the phrase is not ruled out, and has no word that may say whose a value beside it is."""
    beside = [token for token in _beside(words, clauses) if token not in phrased]
    if any(token.has("negation", "contrast") for token in beside):
        return False
    is_telling = any(
        token.quantity or token.is_place or token.meaning.axis or token.has("half", "part", "centre")
        for token in words
    )
    return not is_telling or not any(
        (token.quantity and token.quantity.unit not in _PLACELESS_UNITS and not token.quantity.spelled)
        or token.meaning.condition
        for token in beside
    )


def _beside(words: list[Token], clauses: list[Clause]) -> list[Token]:
    """The words of the phrase's clauses, and of those that follow with no comma or "and" between."""
    found: list[Token] = []
    is_open = False
    for clause in clauses:
        is_open = any(token in words for token in clause.tokens) or (is_open and not clause.joint)
        found += clause.tokens if is_open else []
    return found
