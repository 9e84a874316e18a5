"""What a request says about the tutorial that it needs."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from foam_agent.knowledge.vocabulary import Speller, hinted, spans, split, telling, term, terms

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*")
_UNWANTED = re.compile(
    r"\b(?:without|instead of|rather than|in place of|not with|not using|but not|no(?![\s_-]*(?:slip|more)))"
    r"\s+(?:(?:an?|the|any)\s+)?([\w-]+)",
    re.IGNORECASE,
)
_QUANTITY = re.compile(
    r"(?<![\w.])[-+]?\d[\d.,]*(?:e[-+]?\d+)?(?![\w-])(?:\s*[a-zA-Z]{1,2}(?:[/^][\w/^]+)+)?"
)
_ALGORITHM = re.compile(r"\b(?:SIMPLE|(?i:pimple|piso|simplec|simple(?= algorithm)))\b(?!\s*(?i:foam))")
# People say what a case is first, and then go on to its settings.
_LEAD_TERMS = 3
_FADING = 0.05
_LEAST_LEAD = 0.75
_LATER = 0.35
_HINT_WEIGHT = 0.75
_LONGEST_READ = 20_000


@dataclass(frozen=True)
class Query:
    lead: str
    """The opening sentences, without numbers."""
    words: tuple[str, ...]
    weights: dict[str, float]
    """The request's own terms."""
    hints: dict[str, float]
    """Terms that those suggest."""
    unwanted: frozenset[str]
    solver: str
    algorithm: str
    turbulence_model: str

    @property
    def expanded(self) -> dict[str, float]:
        return {hint: weight * _HINT_WEIGHT for hint, weight in self.hints.items()} | self.weights

    def leading(self, found: str) -> float:
        """A term's weight if the opening sentences hold it, and else 0."""
        weight = self.weights.get(found, 0)
        return weight if weight >= _LEAST_LEAD else 0

    def says(self, phrase: str) -> bool:
        return term(phrase) in self.weights


def wanted_part(request: str) -> str:
    """The request without the things that it rules out."""
    return _UNWANTED.sub(" ", request[:_LONGEST_READ])


def named(text: str, names: Iterable[str]) -> list[str]:
    """The names that the text holds, in any letter case and with or without gaps, in the text's order."""
    by_letters = {name.lower(): name for name in names}
    words = re.findall(r"[a-z0-9]+", text.lower())
    found, start = [], 0
    while start < len(words):
        ends = range(min(start + 5, len(words)), start, -1)
        end = next((end for end in ends if "".join(words[start:end]) in by_letters), None)
        found += [by_letters["".join(words[start:end])]] if end else []
        start = end or start + 1
    return found


def read_query(request: str, speller: Speller, solvers: Collection[str], models: Collection[str]) -> Query:
    text = wanted_part(request)
    solver = next(iter(named(text, solvers)), "")
    model = next(iter(named(text.replace("ε", "epsilon").replace("ω", "omega"), models)), "")
    algorithm = _ALGORITHM.search(text)
    # A solver's or a model's name is made of words, such as `potential`, that would read as the case's.
    plain = re.sub(rf"(?i)\b\w+foam\b|\b{'[ _-]?'.join(model) or 'foam'}\b", " ", text)
    lead: list[str] = []
    words: list[str] = []
    weights: dict[str, float] = {}
    hints: dict[str, float] = {}
    for sentence in _SENTENCE_END.split(plain):
        mended = [word for typed in split(sentence) for word in speller.mend(typed)]
        leading = len(weights) < _LEAD_TERMS
        lead += [_QUANTITY.sub("", sentence)] * leading
        words += mended
        for found in telling(one for one, _ in spans(mended)):
            weights.setdefault(found, max(1 - _FADING * len(weights), _LEAST_LEAD) if leading else _LATER)
        hints = dict.fromkeys(telling(hinted(mended)), 1 if leading else _LATER) | hints
    return Query(
        lead=" ".join(" ".join(lead).split()),
        words=tuple(words),
        weights=weights,
        hints={hint: weight for hint, weight in sorted(hints.items()) if hint not in weights},
        unwanted=frozenset(telling(terms(" ".join(_UNWANTED.findall(request))))) - set(weights),
        solver=solver,
        algorithm=algorithm[0].upper().removesuffix("C") if algorithm else "",
        turbulence_model=model,
    )
