"""Lexical search. The BM25 weights are worked out once, so that a search only adds them up."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from pydantic import BaseModel

from foam_agent.openfoam.arrays import Floats


class Lexicon(BaseModel, frozen=True):
    size: int
    postings: dict[str, tuple[list[int], list[float]]]
    """For each term, the documents that hold it and its weight in each."""

    @classmethod
    def of(cls, documents: Sequence[Sequence[str]]) -> "Lexicon":
        import bm25s

        # A tutorial with more to say about itself is no worse a match, so length counts for little.
        index = bm25s.BM25(b=0.3)
        index.index([list(terms) for terms in documents], create_empty_token=False, show_progress=False)
        rows, weights = index.scores["indices"], index.scores["data"].astype(float).round(3)
        columns = [slice(*ends) for ends in pairwise(index.scores["indptr"])]
        postings = {
            term: (rows[columns[column]].tolist(), weights[columns[column]].tolist())
            for term, column in sorted(index.vocab_dict.items())
        }
        return cls(size=len(documents), postings=postings)

    def scores(self, query: Mapping[str, float]) -> Floats:
        """Each document's score for weighted terms."""
        total = np.zeros(self.size)
        for term, weight in query.items():
            rows, weights = self.postings.get(term, ([], []))
            total[rows] += weight * np.array(weights)
        return total
