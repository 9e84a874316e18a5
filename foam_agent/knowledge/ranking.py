"""How well a tutorial fits what a request states, beyond the likeness of their words.

The weights are log odds, most of them fitted to labelled requests and rounded. They follow what it
costs to be wrong: a geometry or the physics cannot be switched afterwards, while a model takes one edit.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from foam_agent.knowledge.query import Query
from foam_agent.knowledge.tutorial import Classification, Tutorial
from foam_agent.knowledge.vocabulary import (
    glossary,
    hinted,
    spans,
    split,
    stem,
    telling,
    term,
    terms,
    with_implied,
)

_WEIGHTS = {
    "whole name": 3.1,
    "share of the name": 1.9,
    "unasked name word": -0.45,
    "unasked variant": -0.6,
    "solver": 3.6,
    "rare solver": 2.0,
    "solver of another domain": -3.5,
    "other compressibility": -2.6,
    "other dimensions": -3.4,
    "other steadiness": -2.7,
    "other regime": -1.8,
    "other algorithm": -2.8,
    "turbulence model": 2.1,
    "lacking physics": -3.1,
    "lacking hinted physics": -0.7,
    "unasked physics": -1.5,
    "no physics asked": -1.1,
    "unwanted": -3.0,
    "classified": 1.2,
    "burden": -2.0,
    "unasked turbulence": -1.0,
    "size": -0.02,
    "demonstration": -1.2,
}
_MOST_UNASKED = 4
_UNASKED_BY_SOLVER = 0.3
_USUAL_CELLS = 10_000
_NO_PART_OF_A_NAME = ("2d", "3d", "a", "an", "the", "with", "against", "of", "in")

# Traits that exclude one another.
_ALTERNATIVES = {
    "other compressibility": ("compressible", "incompressible"),
    "other dimensions": ("1D", "2D", "3D", "axisymmetric"),
    "other steadiness": ("steady", "transient"),
    "other regime": ("laminar", "RAS", "LES"),
}
_BURDENS = {
    "parallel": 0.1,
    "snappyHexMesh": 0.15,
    "3D": 0.1,
    "LES": 0.25,
    "non-Newtonian": 0.2,
    "compressible": 0.3,
    "meshing only": 2.0,
}

Signals = dict[str, float]
"""How far each of the weighted things holds."""


@dataclass(frozen=True)
class _Request:
    """What follows from a request, whichever tutorial it is compared with."""

    query: Query
    said: str
    asked: set[str]
    special: frozenset[str]
    needed: dict[str, float]
    hinted: set[str]
    stated: dict[str, set[str]]

    @classmethod
    def of(cls, query: Query) -> "_Request":
        asked = with_implied([*query.expanded, *(found for found, _ in spans(query.words))])
        # Any compressible flow has a temperature.
        special = glossary().specialities - ({"heat"} if term("compressible") in asked else set())
        vital = special | glossary().essentials
        return cls(
            query=query,
            said=f" {' '.join(_name_stems(query.words))} ",
            asked=asked,
            special=special,
            needed={one: query.leading(one) for one in sorted(vital) if query.leading(one)},
            hinted={one for one in vital | {term("compressible")} if query.hints.get(one) == 1},
            stated=_stated(query),
        )


@dataclass(frozen=True)
class _Candidate:
    """What follows from a tutorial, whichever request it is compared with."""

    tutorial: Tutorial
    name: frozenset[str]
    kind: frozenset[str]
    """The terms of its name that tell the kind of case."""
    whole_names: list[str]
    had: set[str]
    suggested: set[str]

    @classmethod
    def of(cls, tutorial: Tutorial) -> "_Candidate":
        name = frozenset(terms(tutorial.title)) - {"1d", "2d", "3d", "with"}
        had = with_implied([*map(term, tutorial.traits), *terms(tutorial.title)])
        kind = frozenset(telling(name)) - glossary().qualifiers
        return cls(
            tutorial, name, kind, _whole_names(tutorial.path), had, had | hinted(split(tutorial.title))
        )


class Ranker:
    def __init__(self, tutorials: Sequence[Tutorial]) -> None:
        self._candidates = [None if one.unfit else _Candidate.of(one) for one in tutorials]
        candidates = [candidate for candidate in self._candidates if candidate]
        kinds = sorted(
            {one.kind for one in candidates if one.kind}, key=lambda kind: (len(kind), sorted(kind))
        )
        self._plainest = {kind: next(plain for plain in kinds if plain <= kind) for kind in kinds}
        physics = [one.had & glossary().specialities for one in candidates]
        self._together = Counter((one, other) for had in physics for one in had for other in had)
        self._uses = Counter(tutorial.solver for tutorial in tutorials)
        homes = Counter((tutorial.solver, tutorial.domain) for tutorial in tutorials)
        self._domains = dict(pair for pair, _ in reversed(homes.most_common()))

    def fits(self, query: Query, classification: Classification | None) -> list[float]:
        request = _Request.of(query)
        return [self._fit(request, one, classification) if one else 0 for one in self._candidates]

    def _fit(self, request: _Request, candidate: _Candidate, classification: Classification | None) -> float:
        signals = (
            self._name(request, candidate)
            | self._solver(request.query, candidate.tutorial)
            | self._physics(request, candidate)
            | _settings(request, candidate.tutorial)
            | _plainness(request, candidate.tutorial)
            | {"classified": _classified(classification, candidate.tutorial)}
        )
        return sum(_WEIGHTS[name] * value for name, value in signals.items())

    def _name(self, request: _Request, candidate: _Candidate) -> Signals:
        """A name that adds words to another tutorial's is a variant of it, and must be asked for."""
        unasked, weights = candidate.name - request.asked, request.query.weights
        plainest = self._plainest.get(candidate.kind, candidate.kind)
        variant = unasked & glossary().qualifiers if plainest == candidate.kind else unasked - plainest
        whole = any(name in request.said for name in candidate.whole_names)
        return {
            "whole name": whole
            and max((weights[one] for one in candidate.name if one in weights), default=0.5),
            "share of the name": len(candidate.kind & request.asked) / max(len(candidate.kind), 1),
            "unasked name word": min(len(unasked), _MOST_UNASKED),
            "unasked variant": min(len(variant), _MOST_UNASKED),
        }

    def _solver(self, query: Query, tutorial: Tutorial) -> Signals:
        if not query.solver:
            return {}
        is_named = tutorial.solver == query.solver
        return {
            "solver": is_named,
            # A solver with few tutorials is made for one kind of case.
            "rare solver": is_named / math.sqrt(self._uses[tutorial.solver]),
            "solver of another domain": self._domains[tutorial.solver] != self._domains.get(query.solver),
        }

    def _physics(self, request: _Request, candidate: _Candidate) -> Signals:
        special = candidate.had & request.special
        wanted = special & request.asked
        # What usually comes with the physics asked for, as heat does with combustion, costs less.
        surprise = sum(
            1 - max((self._together[one, other] / self._together[one, one] for one in wanted), default=0) / 2
            for other in sorted(special - wanted)
        )
        # Whoever names a solver asks for its physics.
        share = _UNASKED_BY_SOLVER if candidate.tutorial.solver == request.query.solver else 1
        return {
            "lacking physics": sum(
                weight for one, weight in request.needed.items() if one not in candidate.suggested
            ),
            "lacking hinted physics": len(request.hinted - candidate.suggested),
            "unasked physics": share * surprise,
            "no physics asked": share * bool(special and not wanted),
            "unwanted": len(request.query.unwanted & candidate.had),
        }


def _name_stems(words: Sequence[str]) -> list[str]:
    return [stem(word) for word in words if word not in _NO_PART_OF_A_NAME]


def _whole_names(path: str) -> list[str]:
    """Its folders' names that have several words, as they would stand in a request."""
    folders = path.split("/")
    names = [_name_stems(split(folder)) for folder in folders[2:] or folders[-1:]]
    return [f" {' '.join(words)} " for words in names if len(words) > 1 and "foam" not in words]


def _stated(query: Query) -> dict[str, set[str]]:
    stated = {name: {one for one in traits if query.says(one)} for name, traits in _ALTERNATIVES.items()}
    regimes = stated["other regime"]
    is_turbulent = not regimes and (query.says("turbulent") or query.turbulence_model)
    is_transitional = regimes == {"laminar"} and query.leading(term("turbulent"))
    if is_turbulent or is_transitional:
        regimes |= {"RAS", "LES"}
    return {name: traits for name, traits in stated.items() if traits}


def _settings(request: _Request, tutorial: Tutorial) -> Signals:
    algorithm, model = request.query.algorithm, request.query.turbulence_model
    return {
        **{name: traits.isdisjoint(tutorial.traits) for name, traits in request.stated.items()},
        "other algorithm": bool(algorithm) and algorithm not in tutorial.traits,
        "turbulence model": bool(model) and model == tutorial.turbulence,
    }


def _classified(classification: Classification | None, tutorial: Tutorial) -> float:
    if classification is None:
        return 0
    return (
        (classification.case_solver == tutorial.solver)
        + (classification.case_domain == tutorial.domain)
        + (classification.case_category == tutorial.category) / 3
    )


def _plainness(request: _Request, tutorial: Tutorial) -> Signals:
    """Among equals, these put the plain, small and serial one first."""
    extras = (
        cost for one, cost in _BURDENS.items() if one in tutorial.traits and not request.query.says(one)
    )
    return {
        "burden": sum(extras),
        "unasked turbulence": "other regime" not in request.stated
        and tutorial.turbulence not in ("", "laminar"),
        "size": math.log10(tutorial.cells or _USUAL_CELLS),
        # A case that is not filed under its solver is there to show a tool, or to prepare another case.
        "demonstration": tutorial.solver not in tutorial.path.split("/"),
    }
