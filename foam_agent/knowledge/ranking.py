"""How well a tutorial fits what a request states, beyond the likeness of their words.

The weights follow what it costs to be wrong. A geometry cannot be switched afterwards, so its name weighs
most; then come the physics, the solver, and last the models and settings that one edit changes.
"""

import math
from collections import Counter
from collections.abc import Sequence

from foam_agent.knowledge.query import Query
from foam_agent.knowledge.tutorial import Classification, Tutorial
from foam_agent.knowledge.vocabulary import glossary, split, stem, telling, term, terms, with_implied

_NAME_WORD = 0.3
_WHOLE_NAME = 2.5
_UNASKED_NAME_WORD = 0.45
_SOLVER = 2.0
_RELATED_SOLVER = 1.4
_UNASKED_PHYSICS = 0.3
_UNWANTED = 2.0
_CLASSIFIED = 0.3

# Traits that exclude one another, and the cost of having the wrong one.
_ALTERNATIVES = (
    (("compressible", "incompressible"), 1.5),
    (("1D", "2D", "3D", "axisymmetric"), 0.9),
    (("steady", "transient"), 0.7),
    (("laminar", "RAS", "LES"), 0.6),
)
_BURDENS = {"parallel": 0.1, "snappyHexMesh": 0.15, "3D": 0.1, "RAS": 0.05, "meshing only": 2.0}


class Ranker:
    def __init__(self, tutorials: Sequence[Tutorial]) -> None:
        self._names = {tutorial.title: set(telling(terms(tutorial.title))) for tutorial in tutorials}
        uses = Counter(word for name in self._names.values() for word in name)
        self._rarity = {word: math.log(1 + len(self._names) / count) for word, count in uses.items()}
        self._domains = {
            solver: Counter(one.domain for one in tutorials if one.solver == solver).most_common(1)[0][0]
            for solver in {tutorial.solver for tutorial in tutorials}
        }

    def fits(
        self, query: Query, tutorials: Sequence[Tutorial], classification: Classification | None
    ) -> list[float]:
        said = f" {' '.join(map(stem, query.words))} "
        asked = with_implied(query.expanded)
        return [
            self._name_fit(query, said, tutorial)
            + self._solver_fit(query, tutorial)
            + _stated_fit(query, tutorial)
            + _classified_fit(classification, tutorial)
            - _burden(query, asked, tutorial)
            for tutorial in tutorials
        ]

    def _name_fit(self, query: Query, said: str, tutorial: Tutorial) -> float:
        name, weights = self._names[tutorial.title], query.expanded
        fit = sum(_NAME_WORD * self._rarity[word] * weights.get(word, 0) for word in name)
        unasked = name - set(weights) - {term(trait) for trait in tutorial.traits if trait[0].isdigit()}
        fit -= _UNASKED_NAME_WORD * min(len(unasked), 4)
        words = [stem(word) for word in split(tutorial.name) if word not in ("2d", "3d")]
        if len(words) > 1 and f" {' '.join(words)} " in said:
            fit += _WHOLE_NAME * max((query.weights.get(word, 0) for word in name), default=0)
        return fit

    def _solver_fit(self, query: Query, tutorial: Tutorial) -> float:
        if not query.solver:
            return 0
        if tutorial.solver == query.solver:
            return _SOLVER
        return (
            _RELATED_SOLVER if self._domains[tutorial.solver] == self._domains.get(query.solver) else -_SOLVER
        )


def _stated_fit(query: Query, tutorial: Tutorial) -> float:
    fit = 0.0
    for alternatives, cost in _ALTERNATIVES:
        stated = {trait for trait in alternatives if query.says(trait)}
        if "laminar" in alternatives and not stated and (query.says("turbulent") or query.turbulence_model):
            stated = {"RAS", "LES"}
        if stated and stated.isdisjoint(tutorial.traits):
            fit -= cost
    if query.algorithm and query.algorithm not in tutorial.traits:
        fit -= 0.6
    if query.turbulence_model and query.turbulence_model == tutorial.turbulence:
        fit += 0.15
    return fit


def _classified_fit(classification: Classification | None, tutorial: Tutorial) -> float:
    if classification is None:
        return 0
    return _CLASSIFIED * (
        (classification.case_solver == tutorial.solver)
        + (classification.case_domain == tutorial.domain)
        + (classification.case_category == tutorial.category) / 3
    )


def _burden(query: Query, asked: set[str], tutorial: Tutorial) -> float:
    """What the tutorial has that nobody asked for. Among equals, this puts the plain and small one first."""
    traits = {term(trait) for trait in tutorial.traits}
    unasked = traits & glossary().specialities - asked if tutorial.solver != query.solver else set()
    return (
        _UNASKED_PHYSICS * len(unasked)
        + _UNWANTED * len(query.unwanted & (traits | set(terms(tutorial.title))))
        + sum(cost for trait, cost in _BURDENS.items() if trait in tutorial.traits and not query.says(trait))
        + 0.05 * math.log10(tutorial.cells or 10_000)
    )
