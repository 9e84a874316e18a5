"""Results that a request asks for and that no output took, so that they do not pass for a description."""

import re
from itertools import pairwise, takewhile

from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.draft import Draft
from foam_agent.reading.rules.tokens import Token

_QUESTION = re.compile(
    r"(?:at )?(?:what|where|when|how(?! (?:do|does|would|will|is|can)\b))\b"
    r"(?! about| if| happens|[^.?\n]* looks? like)[^.\n]*\?",
    re.IGNORECASE,
)
_AFTER_AN_OBJECT = ("at", "of", "past", "with", "from", "to", "by", "until", "every", "colon", "open")
_WANTING = ("me", "know", "get", "obtain", "predict", "need", "want")
_MEASURES = ("number", "coefficient", "factor", "length", "time", "size", "frequency", "rate", "position")


def asks_in_vain(clause: Clause, clauses: list[Clause], draft: Draft) -> bool:
    """ "Report the swirl number" does, but "compute the flow past a step" asks for no result."""
    if any(each.kind == "output" and draft.quote(clause) in each.quote for each in draft.found):
        return False
    listed = clauses[: clauses.index(clause) + 1]
    if len(listed) == 1 and not clause.anchor and _QUESTION.match(draft.request, clause.tokens[0].start):
        return not any(each.kind == "output" and each.quote in draft.quote(*clauses) for each in draft.found)
    # A verb carries over the list that follows it.
    while len(listed) > 1 and not _verb_of(listed[-1]) and listed[-1].joint in ("and", "comma"):
        listed.pop()
    if not (verb := _verb_of(listed[-1])) or not (noun := _head_of(listed[-1].after(verb))):
        return False
    if listed[-1] is not clause:
        is_listed = (noun.meaning.output or _is_a_result(noun, verb, draft)) and not clause.anchor
        noun = _head_of(clause.tokens[1:]) if is_listed else None
    return bool(noun and not noun.used and _is_a_result(noun, verb, draft))


def _verb_of(clause: Clause) -> Token | None:
    wanting = [
        verb
        for verb, article in pairwise(clause.tokens)
        if verb.text.lower() in _WANTING and article.text.lower() == "the" and not clause.anchor
    ]
    return next(iter(clause.cued("report") + wanting), None)


def _head_of(words: list[Token]) -> Token | None:
    """The noun that ends the first phrase."""
    return next(reversed([*takewhile(lambda token: not token.has(*_AFTER_AN_OBJECT), words)]), None)


def _is_a_result(noun: Token, verb: Token, draft: Draft) -> bool:
    """An unknown word is one only after a verb of reporting, and unless it is the tutorial's name."""
    if noun.text.lower() in _MEASURES or noun.has("unmeasured") or (noun.subjects and not noun.is_glue):
        return True
    tutorial = draft.template.tutorial
    is_named = tutorial and noun.text.lower() in tutorial.path.lower()
    return noun.is_unknown and verb.has("report") and not is_named
