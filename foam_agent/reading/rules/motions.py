"""Verbs that only tell what a fluid does of itself, as in "water crashes into the obstacle"."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from foam_agent.knowledge.vocabulary import stem
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token


def own_motions(clauses: list[Clause], template: Template) -> Iterator[Token]:
    """Said of a body, the same verb would ask for a moving mesh. Beside a value it may say whose that is."""
    verbs = _listed("verbs")
    if template.tutorial and "gravity" in template.tutorial.traits:
        verbs |= _listed("under_gravity")
    is_of_fluid = False
    for clause in clauses:
        for token in clause.tokens:
            if token.is_unknown and stem(token.text.lower()) in verbs:
                earlier = [each for each in clause.before(token) if _matters(each)]
                # After "and" a verb has the subject of the clause before.
                if not clause.anchor and (_ends_in_fluid(earlier) if earlier else is_of_fluid):
                    yield token
        leading = next(filter(_matters, clause.tokens), None)
        is_of_fluid = bool(leading and _is_fluid(leading)) and not clause.cued("with")


def _matters(token: Token) -> bool:
    return _is_fluid(token) or _is_preposition(token) or not (token.is_glue or token.has("and", "comma"))


def _is_preposition(token: Token) -> bool:
    return token.has("at", "with", "past") or token.text.lower() in ("into", "inside", "within")


def _is_fluid(token: Token) -> bool:
    is_named = token.meaning.fluid and token.meaning.phase != "solid"
    return bool(is_named) or stem(token.text.lower()) in _listed("subjects")


def _ends_in_fluid(earlier: list[Token]) -> bool:
    """Nearest first. In "a cylinder in water sinks" the water is not what sinks."""
    return _is_fluid(earlier[0]) and all(
        token.has("of") and any(map(_is_fluid, earlier[index + 1 : index + 2]))
        for index, token in enumerate(earlier)
        if _is_preposition(token)
    )


@cache
def _listed(name: str) -> frozenset[str]:
    text = files("foam_agent.reading.rules").joinpath("small_talk.toml").read_text(encoding="utf-8")
    return frozenset(map(stem, tomllib.loads(text)["motions"][name].split()))
