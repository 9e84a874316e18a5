"""Account for every word that no requirement has used, so that nothing is dropped in silence.

A word that asks for something makes its clause a `Statement`. One that describes the case goes into a
`CaseKind`, to be checked against the tutorial.
"""

import re

from foam_agent.knowledge.matching.descriptions import true_phrases
from foam_agent.knowledge.matching.phrases import added_things, demands_in
from foam_agent.problem.requirements import BoundaryRole, CaseKind, Requirement, Statement
from foam_agent.reading.rules.clauses import Clause, require
from foam_agent.reading.rules.outputs import asks_in_vain
from foam_agent.reading.rules.owners import boundaries_in
from foam_agent.reading.rules.request import Request
from foam_agent.reading.rules.tokens import Token, having, quote_of, use
from foam_agent.reading.rules.vocabulary import glossary, in_full, is_everyday, key_of

_DESCRIBING = (
    "unknown", "kind", "case", "scenery", "vessel", "part", "square", "cube", "moves", "turns", "heats",
    "ball", "rotor", "state",
)  # fmt: skip
_DEMANDING = (
    "blocker", "negation", "contrast", "above", "parabolic", "all_axes", "level_axes", "apart", "parallel",
    "unmeasured", "account", "partition", "centreline", "centre", "half", "respectively", "clockwise",
    "anticlockwise", "gauge",
)  # fmt: skip
# A value in these units is the inlet's or the run's, whatever part of the case is named beside it.
_PLACELESS = ("#kg/s", "#m^3/s", "#s", "#spelled")
_LONGEST_LABEL = 3


def leftovers(sentence: list[Clause], request: Request) -> list[Requirement]:
    phrases = _set_phrases(sentence, request)
    phrased = [token for words in phrases.values() for token in words]
    unread = [token for clause in sentence if clause.is_unread for token in clause.tokens]
    described = [
        phrase
        for phrase, words in phrases.items()
        if not words or not all(each.has("glue") or (each.used and each not in unread) for each in words)
    ]
    use(phrased + having(sentence[0].whole, "falls" if request.template.has_trait("gravity") else ""))
    found: list[Requirement] = []
    for clause in sentence:
        rest = [token for token in clause.tokens if token not in phrased and not token.is_borrowed]
        if clause.is_unread and len(rest) < len(clause.tokens) and _only_describes(rest, clause, phrased):
            described += (t for t in rest if _describes(t) or (t.has("model", "fluid") and not t.used))
            continue
        with clause.or_unread():
            require(not clause.is_unread)
            found += _roles(clause, request)
            unused = [token for token in rest if not token.used]
            require(not _asks_for_more(clause, unused, request) and not asks_in_vain(clause, request))
            is_aside = _is_aside(clause, request)
            words = (each for each in unused if _describes(each) and not _is_talk(each, clause))
            described += (each for each in words if not (is_aside and _is_idle(each)))
        found += [Statement(quote=clause.quote)] if clause.is_unread else []
    described.sort(key=lambda token: token.start)
    terms = [*map(_as_term, described)]
    return [*found, CaseKind(quote=quote_of(described), terms=terms)] if terms else found


def _as_term(token: Token) -> str:
    """A kind that was known only with its abbreviations spelled out is checked in that form."""
    return in_full(token.text) if token.has("kind") and key_of(token.text) not in glossary() else token.text


def _only_describes(rest: list[Token], clause: Clause, phrased: list[Token]) -> bool:
    """Whether the clause was unread only for the number in a set phrase, as "a 180° bend" is."""
    is_plain = not any(_demands(token) or token.has("constant", "side") for token in rest)
    return is_plain and any(token in phrased for token in clause.tokens)


def _demands(token: Token) -> bool:
    if token.has("region") and not token.has("ball"):
        return True
    is_plain = token.has("filler", "to", "vessel")
    return token.has("#", "condition", "axis", "output") or (token.has(*_DEMANDING) and not is_plain)


def _describes(token: Token) -> bool:
    meaning = token.meaning
    if token.has(*_DESCRIBING):
        return True
    if meaning.boundary:
        return meaning.boundary.name is None and meaning.boundary.role != "wall"
    is_named = any(not each.weak and each.kind not in ("time", "cells", "extent") for each in token.subjects)
    return (is_named or token.has("symbols", "after")) and not meaning.cues


def _is_talk(token: Token, clause: Clause) -> bool:
    """An everyday word on who asks or why, as in "for a safety audit", and not "for a heavy fluid"."""
    rest = [each for each in clause.after(token) if not each.used][:2]
    is_of_the_case = any(each.has("name", "place", "phase", "vessel") or each.is_a("inputs") for each in rest)
    is_led = any(each.is_a("talk") for each in clause.before(token)[1:5])
    return is_led and not is_of_the_case and token.has("unknown") and is_everyday(token.text)


def _is_aside(clause: Clause, request: Request) -> bool:
    """Whether it speaks of the asker or of nothing in the case, where the tutorial is named outright."""
    is_personal = any(each.is_a("asker") for each in clause.tokens)
    tokens = clause.tokens if is_personal else clause.whole
    own = [each for each in tokens if not each.has("glue", "joint", "model.solver", "about")]
    is_of_nothing = all(each.has("unknown") or (is_personal and each.has("case")) for each in own)
    is_of_the_case = any(each.is_a("inputs", "touch", "making") for each in tokens)
    return len(tokens) > _LONGEST_LABEL and is_of_nothing and not is_of_the_case and request.names_tutorial


def _is_idle(token: Token) -> bool:
    return (
        token.has("unknown")
        and is_everyday(token.word.removesuffix("'s"))
        and not token.is_a("manner", "alter")
    )


def _asks_for_more(clause: Clause, unused: list[Token], request: Request) -> bool:
    if any(map(_demands, unused)) or (clause.having("shift") and not any(t.used for t in clause.tokens)):
        return True
    if not clause.anchor and clause.having("writes") and having(unused, "every"):
        return True
    if clause.anchor and any(not each.has("to", "filler") for each in having(unused, "at_most", "peak")):
        return True
    is_input = having(unused, "name") or any(each.is_a("inputs") for each in clause.tokens)
    if is_input and clause.having("cited") and not clause.anchor:
        # "The time step from my notes" gives no time step.
        return True
    is_bare = not having(request.tokens, "#", "condition", "phase", "kept", "model.turbulence", "model.ddt")
    if is_bare and (is_input or having(unused, "boundary")) and any(e.is_a("touch") for e in unused):
        # "Change the mesh", and nothing else, does not say how.
        return True
    if clause.having("cut_out"):
        # A body's cells are removed anyway.
        things = [t for t in having(unused, "unknown", "boundary", "part") if not t.has("role.obstacle")]
        return bool(things) or not (request.has_body and clause.having("from", "cells"))
    # A boundary from a list that was not followed.
    content = [token for token in unused if not token.has("glue", "joint")]
    is_listed = clause.joint in ("and", "comma") and any(each.anchor for each in clause.sentence)
    return is_listed and bool(content) and all(token.has("boundary") for token in content)


def _roles(clause: Clause, request: Request) -> list[Requirement]:
    """ "The outlet is at the top" gives no value, but can be checked."""
    quotes = (each.quote for each in request.geometry if each.kind == "boundary_role")
    if not clause.anchor and any(quote in clause.quote for quote in quotes):
        clause.take("boundary")
    unused = [token for token in clause.tokens if not token.used and not token.is_borrowed]
    boundaries = boundaries_in(unused) if having(unused, "side") else []
    require(all(boundary.name or boundary.role for boundary in boundaries))
    return [BoundaryRole(quote=clause.quote, boundary=boundary) for boundary in boundaries]


def _set_phrases(sentence: list[Clause], request: Request) -> dict[Token, list[Token]]:
    """Each phrase that describes the case as a whole, as one token, with the words that it accounts for."""
    tokens = sorted((each for each in sentence[0].whole if not each.is_borrowed), key=lambda each: each.start)
    source, tutorial = tokens[0].request, request.template.tutorial
    # The sentence at its place in the request, with blanks for the words that were read before it.
    text = " " * tokens[0].start
    for token in tokens:
        text += (
            re.sub(r"[^\W_]", " ", source[len(text) : token.start])
            + source[max(token.start, len(text)) : token.end]
        )
    text += "."
    # What is true of a tutorial's shape need not be of the one that the request brings.
    true = true_phrases(text, request.template.case, tutorial) if tutorial and not request.is_reshaped else []
    words = {each: [t for t in tokens if each.start() <= t.start and t.end <= each.end()] for each in true}
    phrased = [token for own in words.values() for token in own]
    found: dict[Token, list[Token]] = {}
    for match in sorted(true, key=lambda each: -len(each[0])):
        is_new = not any(other.start <= match.start() and match.end() <= other.end for other in found)
        if is_new and words[match] and _stands_apart(words[match], phrased, sentence):
            found[Token(source, *match.span())] = words[match]
    for match in (*demands_in(text), *added_things(text)):
        start, end = match.span(match.lastgroup or 0)
        if not any(each.start() <= start and end <= each.end() for each in true):
            found[Token(source, *match.span())] = []
    return found


def _stands_apart(words: list[Token], phrased: list[Token], sentence: list[Clause]) -> bool:
    """Whether the phrase is not ruled out, and has no word that may say whose a value beside it is."""
    beside: list[Token] = []
    is_open = False
    for clause in sentence:
        is_open = any(token in words for token in clause.tokens) or (is_open and not clause.joint)
        beside += [token for token in clause.tokens if is_open and token not in phrased]
    has_value = any(not each.has(*_PLACELESS) for each in having(beside, "#", "condition"))
    is_telling = having(words, "#", "place", "axis", "half", "part", "centre")
    return not having(beside, "negation", "contrast") and not (is_telling and has_value)
