"""How well a tutorial fits what a request states, beyond the likeness of their words.

The weights follow what it costs to be wrong. A geometry cannot be switched afterwards, so its name weighs
most; then come the physics, the solver, and last the models and settings that one edit changes.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache

from foam_agent.knowledge.query import Query
from foam_agent.knowledge.tutorial import Classification, Tutorial
from foam_agent.knowledge.vocabulary import glossary, spans, split, stem, term, terms, with_implied

_NAME_WORD = 0.3
_RAREST = 4.5
_MOST_UNASKED = 4
_WHOLE_NAME = 2.5
_UNASKED_NAME_WORD = 0.45
_SOLVER = 2.0
_RELATED_SOLVER = 1.4
_LACKING_PHYSICS = 1.5
_UNASKED_PHYSICS = 1.2
_UNASKED_BY_SOLVER = 0.3
_ALGORITHM = 0.6
_TURBULENCE_MODEL = 0.15
_SIZE = 0.05
_USUAL_CELLS = 10_000
_UNWANTED = 2.0
_CLASSIFIED = 0.3
_NO_PART_OF_A_NAME = ("2d", "3d", "a", "an", "the", "with", "against", "of", "in")

# Traits that exclude one another, and the cost of having the wrong one.
_ALTERNATIVES = (
    (("compressible", "incompressible"), 1.5),
    (("1D", "2D", "3D", "axisymmetric"), 2.0),
    (("steady", "transient"), 0.7),
    (("laminar", "RAS", "LES"), 0.6),
)
_BURDENS = {
    "parallel": 0.1,
    "snappyHexMesh": 0.15,
    "3D": 0.1,
    "RAS": 0.05,
    "LES": 0.3,
    "non-Newtonian": 0.2,
    "compressible": 0.2,
    "meshing only": 2.0,
}


class Ranker:
    def __init__(self, tutorials: Sequence[Tutorial]) -> None:
        self._tutorials = tutorials
        self._names = {tutorial.title: set(terms(tutorial.title)) for tutorial in tutorials}
        uses = Counter(word for name in self._names.values() for word in name - glossary().qualifiers)
        self._rarity = {word: min(math.log(len(tutorials) / count), _RAREST) for word, count in uses.items()}
        homes = Counter((tutorial.solver, tutorial.domain) for tutorial in tutorials)
        self._domains = dict(pair for pair, _ in reversed(homes.most_common()))

    def fits(self, query: Query, classification: Classification | None) -> list[float]:
        said = f" {' '.join(_name_stems(query.words))} "
        asked = with_implied([*query.expanded, *(found for found, _ in spans(query.words))])
        return [
            self._name_fit(query, said, asked, tutorial)
            + self._solver_fit(query, tutorial)
            + _stated_fit(query, tutorial)
            + _physics_fit(query, asked, tutorial)
            + _classified_fit(classification, tutorial)
            - _burden(query, tutorial)
            for tutorial in self._tutorials
        ]

    def _name_fit(self, query: Query, said: str, asked: set[str], tutorial: Tutorial) -> float:
        """Its words that the request has count for it. The others mark a variant nobody asked for."""
        name, weights = self._names[tutorial.title], query.expanded
        fit = sum(_NAME_WORD * self._rarity.get(word, 0) * weights.get(word, 0) for word in name)
        fit -= _UNASKED_NAME_WORD * min(len(name - asked - {"1d", "2d", "3d", "with"}), _MOST_UNASKED)
        if any(whole in said for whole in _whole_names(tutorial.path)):
            fit += _WHOLE_NAME * max((query.weights[word] for word in name & set(query.weights)), default=0.5)
        return fit

    def _solver_fit(self, query: Query, tutorial: Tutorial) -> float:
        if not query.solver:
            return 0
        if tutorial.solver == query.solver:
            return _SOLVER
        return (
            _RELATED_SOLVER if self._domains[tutorial.solver] == self._domains.get(query.solver) else -_SOLVER
        )


def _name_stems(words: Sequence[str]) -> list[str]:
    return [stem(word) for word in words if word not in _NO_PART_OF_A_NAME]


@cache
def _whole_names(path: str) -> list[str]:
    """Its folders' names that have several words, as they would stand in a request."""
    folders = path.split("/")
    names = [_name_stems(split(folder)) for folder in folders[2:] or folders[-1:]]
    return [f" {' '.join(words)} " for words in names if len(words) > 1 and "foam" not in words]


def _stated_fit(query: Query, tutorial: Tutorial) -> float:
    fit = 0.0
    for alternatives, cost in _ALTERNATIVES:
        stated = {trait for trait in alternatives if query.says(trait)}
        if "laminar" in alternatives and not stated and (query.says("turbulent") or query.turbulence_model):
            stated = {"RAS", "LES"}
        if stated and stated.isdisjoint(tutorial.traits):
            fit -= cost
    if query.algorithm and query.algorithm not in tutorial.traits:
        fit -= _ALGORITHM
    if query.turbulence_model and query.turbulence_model == tutorial.turbulence:
        fit += _TURBULENCE_MODEL
    return fit


def _classified_fit(classification: Classification | None, tutorial: Tutorial) -> float:
    if classification is None:
        return 0
    return _CLASSIFIED * (
        (classification.case_solver == tutorial.solver)
        + (classification.case_domain == tutorial.domain)
        + (classification.case_category == tutorial.category) / 3
    )


def _physics_fit(query: Query, asked: set[str], tutorial: Tutorial) -> float:
    had = _implied(tutorial.traits, tutorial.title)
    # Any compressible flow has a temperature.
    special = glossary().specialities - ({"heat"} if term("compressible") in asked else set())
    lacking = sum(query.leading(one) for one in (special | glossary().essentials) - had)
    # Whoever names a solver asks for its physics.
    unasked = len(had & special - asked) * (_UNASKED_BY_SOLVER if tutorial.solver == query.solver else 1)
    return -_LACKING_PHYSICS * lacking - _UNASKED_PHYSICS * unasked - _UNWANTED * len(query.unwanted & had)


@cache
def _implied(traits: tuple[str, ...], title: str) -> frozenset[str]:
    return frozenset(with_implied([*map(term, traits), *terms(title)]))


def _burden(query: Query, tutorial: Tutorial) -> float:
    """Among equals, this puts the plain, small and serial one first."""
    extras = (cost for trait, cost in _BURDENS.items() if trait in tutorial.traits and not query.says(trait))
    return sum(extras) + _SIZE * math.log10(tutorial.cells or _USUAL_CELLS)
