"""Lexical search. The weights are worked out once, so that a search only adds them up."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np
from pydantic import BaseModel

from foam_agent.openfoam.arrays import Floats


class Lexicon(BaseModel, frozen=True):
    size: int
    postings: dict[str, str]
    """For each term, the documents that hold it and then its weight in each, as text: it loads fast."""

    @classmethod
    def of(cls, documents: Sequence[Sequence[str]]) -> "Lexicon":
        """BM25."""
        import bm25s

        # A tutorial with more to say about itself is no worse a match, so length counts for little.
        index = bm25s.BM25(b=0.3)
        index.index([list(terms) for terms in documents], create_empty_token=False, show_progress=False)
        rows, weights = index.scores["indices"], index.scores["data"].astype(float).round(3)
        columns = [slice(*ends) for ends in pairwise(index.scores["indptr"])]
        postings = {
            term: _posting(rows[columns[column]], weights[columns[column]])
            for term, column in sorted(index.vocab_dict.items())
        }
        return cls(size=len(documents), postings=postings)

    @classmethod
    def of_weighted(cls, documents: Sequence[Mapping[str, float]], families: Sequence[Hashable]) -> "Lexicon":
        """Each term's weight times its rarity. A family counts once, however many variants it has."""
        holders: dict[str, dict[int, float]] = {}
        for row, document in enumerate(documents):
            for term, weight in document.items():
                holders.setdefault(term, {})[row] = weight
        count = len({family for family, document in zip(families, documents, strict=True) if document})
        postings = {}
        for term, weights in sorted(holders.items()):
            best = {families[row]: weights[row] for row in sorted(weights, key=weights.__getitem__)}
            rarity = math.log((count + 1) / (sum(best.values()) + 1))
            postings[term] = _posting(weights, (round(weight * rarity, 2) for weight in weights.values()))
        return cls(size=len(documents), postings=postings)

    def scores(self, query: Mapping[str, float]) -> Floats:
        """Each document's score for weighted terms."""
        total = np.zeros(self.size)
        for term, weight in query.items():
            rows, weights = np.array(self.postings.get(term, "").split(), dtype=float).reshape(2, -1)
            total[rows.astype(int)] += weight * weights
        return total


def _posting(rows: Iterable[int], weights: Iterable[float]) -> str:
    return " ".join(map(str, [*rows, *weights]))
