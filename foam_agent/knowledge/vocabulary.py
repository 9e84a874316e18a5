"""Text as terms: names split, endings dropped, synonyms merged, slips of spelling mended."""

import re
import shlex
import tomllib
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from rapidfuzz import process
from rapidfuzz.distance import OSA

_WORD = re.compile(r"(?<!\d)[123]-?[dD](?![a-z])|[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\x00-\x7f]+")
# A stemmer takes these for forms of another word.
_NOUNS = ("atomization", "building", "engineer", "radiator", "separator")
_LONGEST_PHRASE = 4
_SHORTEST_MENDED = 6
_LONGEST_MENDED = 40


def split(text: str) -> list[str]:
    """Lower-case words with no accents: `NACA0012_wing2D` gives naca, 0012, wing, 2d."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return [word.lower().replace("-", "") for word in _WORD.findall(plain)]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    import Stemmer

    if (singular := word.removesuffix("s")) in _NOUNS:
        return singular
    # A stemmer may not be shared between threads, and costs microseconds to make.
    return str(Stemmer.Stemmer("english").stemWord(word))


def _key(phrase: str) -> str:
    return " ".join(map(stem, split(phrase)))


@dataclass(frozen=True)
class Glossary:
    """`glossary.toml`, with every phrase as a term."""

    phrases: dict[str, str]
    words: frozenset[str]
    filler: frozenset[str]
    settings: frozenset[str]
    physics: frozenset[str]
    intent: frozenset[str]
    specialities: frozenset[str]
    essentials: frozenset[str]
    qualifiers: frozenset[str]
    not_solvers: frozenset[str]
    implies: tuple[tuple[frozenset[str], frozenset[str]], ...]
    formulae: dict[str, str]
    related: dict[str, frozenset[str]]
    """By the stems of a phrase."""


def glossary_text() -> str:
    return files(__package__).joinpath("glossary.toml").read_text(encoding="utf-8")


@cache
def glossary() -> Glossary:
    text = glossary_text()
    data = tomllib.loads(text)
    phrases = {_key(phrase): _key(phrase) for phrase in shlex.split(data["settings"])}
    phrases |= {_key(one): _key(name) for name, others in data["synonyms"].items() for one in (name, *others)}

    def known(listed: Iterable[str]) -> frozenset[str]:
        return frozenset(phrases.get(key, key) for key in map(_key, listed))

    related: dict[str, frozenset[str]] = {}
    for cues, listed in data["related"].items():
        hints = {
            one for hint in known(listed.split(", ")) for one in ([hint] if hint in phrases else hint.split())
        }
        related |= {cue: related.get(cue, frozenset()) | hints for cue in known(cues.split(", "))}

    return Glossary(
        phrases=phrases,
        words=frozenset(split(re.sub(r"(?m)^#.*", "", text))),
        filler=known(shlex.split(data["filler"])),
        settings=known(shlex.split(data["settings"])),
        physics=known(shlex.split(data["physics"])),
        intent=known(shlex.split(data["intent"])),
        specialities=known(shlex.split(data["specialities"])),
        essentials=known(shlex.split(data["essentials"])),
        qualifiers=known(shlex.split(data["qualifiers"])),
        not_solvers=frozenset(data["not_solvers"].split()),
        implies=tuple((known(given.split(" + ")), known(had)) for given, had in data["implies"].items()),
        formulae=data["formulae"],
        related=related,
    )


def spans(words: Sequence[str]) -> Iterator[tuple[str, range]]:
    """Each term, with the places of the words that make it. The longest phrase of the glossary wins."""
    stems, phrases, start = [stem(word) for word in words], glossary().phrases, 0
    while start < len(stems):
        ends = range(min(start + _LONGEST_PHRASE, len(stems)), start, -1)
        end = next((end for end in ends if " ".join(stems[start:end]) in phrases), start + 1)
        key = " ".join(stems[start:end])
        yield phrases.get(key, key), range(start, end)
        start = end


def terms(text: str) -> list[str]:
    return [found for found, _ in spans(split(text))]


@lru_cache(maxsize=10_000)
def term(phrase: str) -> str:
    """The term for one word, or for one phrase of the glossary."""
    return " ".join(terms(phrase))


def telling(found: Iterable[str]) -> list[str]:
    """The terms that can tell one kind of case from another."""
    dull = glossary().filler | glossary().settings
    return [one for one in found if one not in dull and len(one) > 1 and not one.isdigit()]


def hinted(words: Sequence[str]) -> set[str]:
    """The terms that the words hint at. A cue may overlap another, or a term."""
    stems, related = [stem(word) for word in words], glossary().related
    runs = (
        stems[start : start + size] for start in range(len(stems)) for size in range(2, _LONGEST_PHRASE + 1)
    )
    cues = {*map(" ".join, runs), *(found for found, _ in spans(words))}
    return {hint for cue in cues for hint in related.get(cue, ())}


def with_implied(found: Iterable[str]) -> set[str]:
    had = set(found)
    while more := {one for given, then in glossary().implies if given <= had for one in then} - had:
        had |= more
    return had


class Speller:
    """Mends a word that is a slip for one of some names, or several of their words run together."""

    def __init__(self, names: Iterable[str], correct: Collection[str] = ()) -> None:
        """`correct` holds the stems of other words, which are never taken for slips."""
        self._runs: dict[str, list[str]] = {}
        for words in [*map(split, names), *(phrase.split() for phrase in glossary().phrases)]:
            for start in range(len(words)):
                for end in range(start + 1, len(words) + 1):
                    self._runs.setdefault("".join(words[start:end]), words[start:end])
        self._runs |= {word: [word] for word in glossary().words if word not in self._runs}
        self._correct = {*correct, *map(stem, glossary().words)}

    def mend(self, word: str) -> list[str]:
        if stem(word) in self._correct or not _SHORTEST_MENDED <= len(word) <= _LONGEST_MENDED:
            return [word]
        if run := self._runs.get(word) or self._runs.get(stem(word)):
            return run
        # Two real words often differ in their first letter alone, and a slip is rarely there.
        alike = [run for run in self._runs if run[0] == word[0] and len(run) >= _SHORTEST_MENDED]
        slips = 1 if len(word) < 12 else 2
        nearest = process.extractOne(word, alike, scorer=OSA.distance, score_cutoff=slips)
        return self._runs[nearest[0]] if nearest else [word]
