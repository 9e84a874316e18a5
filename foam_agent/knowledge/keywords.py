"""The terms under which a tutorial is found, each weighted by how much its source says about the case."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from foam_agent.knowledge.contents import Contents
from foam_agent.knowledge.corpus import Source
from foam_agent.knowledge.headers import Headers
from foam_agent.knowledge.kinds import evidence
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.knowledge.vocabulary import glossary, hinted, split, telling, terms

_HINTED = 0.6
_SOLVER = 0.8
_NAMED = 0.8
_KEY = 0.5
_PROSE = 0.4


@dataclass(frozen=True)
class Keywords:
    structure: dict[str, float]
    """What it is, and below that all that it mentions."""
    details: dict[str, float]
    """What its files and its solver mention."""
    prose: frozenset[str]

    @classmethod
    def of(cls, tutorial: Tutorial, source: Source, summary: str, headers: Headers) -> "Keywords":
        """`summary` is what its solver says about itself."""
        own = set(telling(evidence(tutorial)))
        if tutorial.unfit:
            return cls({}, {}, frozenset(own))
        contents = Contents.of(source)
        solver = _terms_of([tutorial.solver, tutorial.domain, summary])
        prose = _terms_of([source.readme, *map(headers.describe, contents.selected)])
        mentioned = [
            (_SOLVER, solver),
            (_NAMED, _terms_of(contents.names)),
            (_KEY, _terms_of(contents.keys)),
            (_PROSE, prose),
        ]
        suggested = set(telling(hinted(split(tutorial.title))))
        structure = _weighted([(1.0, own), (_HINTED, suggested), *mentioned])
        return cls(structure, _weighted(mentioned), frozenset(own | solver | prose))


def _weighted(sources: list[tuple[float, set[str]]]) -> dict[str, float]:
    """A term counts once, for its best source."""
    return {term: weight for weight, found in sorted(sources, key=lambda one: one[0]) for term in found}


def _terms_of(texts: Iterable[str]) -> set[str]:
    return {term for text in texts for term in _telling_terms(text)}


@lru_cache(maxsize=20_000)
def _telling_terms(text: str) -> list[str]:
    return telling([*terms(text), *terms(glossary().formulae.get(text, ""))])
