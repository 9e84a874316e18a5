"""The knowledge base: opened from disk, built when it has to be, and searched."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from foam_agent.errors import RefusedError
from foam_agent.knowledge.embedding import Encoder
from foam_agent.knowledge.query import Query, named, read_query
from foam_agent.knowledge.ranking import Ranker
from foam_agent.knowledge.store import IndexName, Store, store_path
from foam_agent.knowledge.tutorial import Classification, Match, Statistics, Tutorial
from foam_agent.knowledge.vocabulary import Speller, terms
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.installation import Installation
from foam_agent.openfoam.provision import taking_turn

Method = Literal["combined", "dense", "lexical"]

_SHORTLIST = 40
# These bring a cosine and a lexical score to the scale of `ranking`.
_DENSE = 5.7
_LEXICAL: dict[IndexName, float] = {"structure": 1.0, "details": 0.15, "scripts": 1.1, "commands": 1.1}


class KnowledgeBase:
    def __init__(self, installation: Installation, store: Store) -> None:
        self.installation = installation
        self.tutorials: tuple[Tutorial, ...] = store.catalogue.tutorials
        self.statistics: Statistics = store.catalogue.statistics
        self._store = store
        # A run searches several indices, twice, with one request.
        self._embed = lru_cache(maxsize=8)(lambda text: self._encoder.query(text))

    @classmethod
    def open(
        cls,
        installation: Installation,
        home: Path,
        embedding_model: str,
        progress: Callable[[str], None] | None = None,
        rebuild: bool = False,
    ) -> "KnowledgeBase":
        """Of several runs that find none, one builds it and the others wait. Readers never wait."""
        path = store_path(installation, home, embedding_model)
        if rebuild or (store := _usable(path)) is None:
            from foam_agent.knowledge.build import build

            with taking_turn(path.with_suffix(".lock"), progress):
                if rebuild or (store := _usable(path)) is None:
                    store = build(installation, embedding_model, progress or (lambda _: None))
                    store.write(path)
        return cls(installation, store)

    @staticmethod
    def is_built(installation: Installation, home: Path, embedding_model: str) -> bool:
        return _usable(store_path(installation, home, embedding_model)) is not None

    def tutorial(self, path: str) -> Tutorial:
        if found := next((tutorial for tutorial in self.tutorials if tutorial.path == path), None):
            return found
        raise RefusedError(f"OpenFOAM {self.installation.version} has no tutorial '{path}'")

    def case(self, tutorial: Tutorial) -> Case:
        """The tutorial where it is installed: to be read, never changed."""
        return Case(self.installation.tutorials / tutorial.path, self.installation)

    def search(
        self,
        request: str,
        classification: Classification | None = None,
        k: int = 3,
        method: Method = "combined",
        flat: bool = False,
    ) -> list[Match]:
        """The tutorials that can serve as a template, best first.

        Structure picks a shortlist, and details order it. `flat` is the ablation of all that: one search of
        every tutorial's texts, pooled. `dense` and `lexical` are each of the two searches on its own.
        """
        query = self._read(request)
        fit = np.array([not tutorial.unfit for tutorial in self.tutorials])
        if flat:
            pooled: tuple[IndexName, ...] = ("structure", "details", "scripts")
            scores = np.max([self._likeness(name, query, method) for name in pooled], axis=0)
            rows = _best(scores, fit, k)
        else:
            scores = self._likeness("structure", query, method)
            if method == "combined":
                scores += self._ranker.fits(query, classification)
            shortlist = _best(scores, fit, max(k, _SHORTLIST))
            scores += self._likeness("details", query, method)
            rows = sorted(shortlist, key=lambda row: -scores[row])[:k]
        return [Match(tutorial=self.tutorials[row], score=round(float(scores[row]), 4)) for row in rows]

    def scripts(self, query: str, k: int = 3) -> list[str]:
        """The `Allrun` scripts of the tutorials that run the most similar steps."""
        scripts = self._store.catalogue.scripts
        usable = [bool(text) and not one.unfit for one, text in zip(self.tutorials, scripts, strict=True)]
        rows = _best(self._plain_likeness("scripts", query), np.array(usable), len(scripts))
        return list(dict.fromkeys(scripts[row] for row in rows))[:k]

    def commands(self, query: str, k: int = 3) -> list[str]:
        """The `-help` of the programs that the query names, and then of those that it describes."""
        usages = {command.name: command.usage for command in self._store.catalogue.commands}
        names = list(usages)
        rows = _best(self._plain_likeness("commands", query), np.array([*map(bool, usages.values())]), k)
        chosen = dict.fromkeys([*named(query, names), *(names[row] for row in rows)])
        return [usages[name] for name in chosen if usages[name]][:k]

    def _read(self, request: str) -> Query:
        models = {tutorial.turbulence for tutorial in self.tutorials} - {"", "laminar"}
        programs = {*self.statistics.applications, *(tutorial.solver for tutorial in self.tutorials)}
        solvers = sorted(name for name in programs if name.endswith("Foam") and "ToFoam" not in name)
        return read_query(request, self._speller, solvers, models)

    def _likeness(self, name: IndexName, query: Query, method: Method) -> Floats:
        scores = np.zeros(len(self.tutorials))
        if method != "lexical":
            scores += _DENSE * self._store.similarities(name, self._embed(query.lead))
        if method != "dense":
            scores += _LEXICAL[name] * self._store.catalogue.lexicons[name].scores(query.expanded)
        return scores

    def _plain_likeness(self, name: IndexName, text: str) -> Floats:
        lexical = self._store.catalogue.lexicons[name].scores(dict.fromkeys(terms(text), 1))
        return _DENSE * self._store.similarities(name, self._embed(text)) + _LEXICAL[name] * lexical

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self._store.catalogue.export)

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self.tutorials)

    @cached_property
    def _speller(self) -> Speller:
        names = dict.fromkeys(name for one in self.tutorials for name in (one.name, one.title))
        return Speller(names, self._store.catalogue.words)


def _usable(path: Path) -> Store | None:
    """The export lies in the model cache, which its owner may have emptied."""
    store = Store.read(path)
    return store if store and store.catalogue.export.path.is_file() else None


def _best(scores: Floats, allowed: NDArray[np.bool_], count: int) -> list[int]:
    return [int(row) for row in np.argsort(-scores, kind="stable") if allowed[row]][:count]
