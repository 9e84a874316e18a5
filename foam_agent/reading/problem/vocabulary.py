"""The words that the rules know, from `vocabulary.toml` and `other_words.toml`."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA
from Stemmer import Stemmer

from foam_agent.reading.rules.vocabulary import data as table

WORD = re.compile(r"(?:[yY][+⁺]|[ie]\.[eg]\b|[io]\.d\b|\w+(?:['’][a-z]{1,2}\b)?∞?|\S)", re.IGNORECASE)
_OF_THE_PROBLEM = ("thing", "side", "fluid", "solid", "trait", "tutorial")
_RESPELT = ("quantity", "unknown", "tutorial", "fluid")
_LEAST_TO_RESPELL = 6
_PLAIN = str.maketrans("’éèêïç", "'eeeic")

Phrase = tuple[str, ...]
Sense = tuple[str, str]
"""A kind of word and its meaning, such as ("thing", "pipe")."""


@dataclass(frozen=True)
class Measurable:
    """What a number can be."""

    unit: str
    owners: frozenset[str]
    near: frozenset[str]
    places: frozenset[str]
    is_result: bool
    is_bare: bool


@dataclass(frozen=True)
class Vocabulary:
    senses: dict[Phrase, tuple[Sense, ...]]
    """Of a quantity's name, the meaning lists every quantity that it can name, parted by spaces."""
    symbols: dict[str, str]
    names: dict[str, str]
    subscripts: dict[str, Sense]
    quantities: dict[str, Measurable]
    opposites: dict[str, str]
    groups: dict[str, tuple[str, ...]]
    stems: dict[str, Sense]
    """For a word that is not listed in that form."""
    in_phrases: frozenset[str]
    """These are spelt rightly, though they may mean nothing alone: "vortices" is no slip for "vertices"."""
    telling: tuple[str, ...]
    """The words that are known even when misspelt."""


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    return str(Stemmer("english").stemWord(word.lower()))


@lru_cache(maxsize=20_000)
def respelt(word: str) -> str:
    """A long word that is not known, and is one slip of the finger from a single word that matters."""
    words = vocabulary()
    if len(word) < _LEAST_TO_RESPELL or word in words.in_phrases or stem(word) in words.stems:
        return word
    near = process.extract(word, words.telling, scorer=OSA.distance, score_cutoff=1, limit=None)
    return min(near)[0] if len({stem(one[0]) for one in near}) == 1 and near[0][0][0] == word[0] else word


def words_of(text: str) -> Phrase:
    return tuple(word.lower().translate(_PLAIN) for word in WORD.findall(text) if word != "-" or text == "-")


def _listed(text: str) -> list[str]:
    return [phrase.strip() for phrase in text.split(",") if phrase.strip()]


@cache
def vocabulary() -> Vocabulary:
    data = table("vocabulary", "problem") | table("other_words", "problem")
    groups = {name: tuple(_listed(members)) for name, members in data["groups"].items()}
    senses: dict[Phrase, tuple[Sense, ...]] = {}
    for kind, phrases in (data["harmless"] | data["grammar"]).items():
        senses |= {words_of(phrase): ((kind, phrase),) for phrase in _listed(phrases)}
    for kind in ("unknown", *_OF_THE_PROBLEM, "measure", "lead", "datum"):
        for meaning, phrases in data[kind].items():
            senses |= {words_of(phrase): ((kind, meaning),) for phrase in _listed(phrases)}
    for kind, key in (("quantity", "words"), ("adjective", "after")):
        senses |= {words_of(phrase): ((kind, names),) for phrase, names in _names(data, key).items()}
    for phrases, plain in data["same_as"].items():
        meant = tuple(sense for word in words_of(plain) for sense in senses[word,])
        senses |= {words_of(phrase): meant for phrase in _listed(phrases)}

    def things(text: str) -> frozenset[str]:
        return frozenset(thing for name in _listed(text) for thing in groups.get(name, (name,)))

    return Vocabulary(
        senses=senses,
        symbols=_names(data, "symbols"),
        names=_names(data, "names"),
        subscripts={
            ending: senses[words_of(plain)][0]
            for endings, plain in data["subscripts"].items()
            for ending in _listed(endings)
        },
        quantities={
            name: Measurable(
                unit=entry["unit"],
                owners=things(entry.get("owners", "")),
                near=things(f"{entry.get('owners', '')}, {entry.get('near', '')}"),
                places=things(", ".join(entry.get(key, "") for key in ("owners", "near", "on"))),
                is_result=entry.get("result", False),
                is_bare=entry.get("bare", False),
            )
            for name, entry in data["quantity"].items()
        },
        opposites=data["opposites"],
        groups=groups,
        stems=_stems(data),
        in_phrases=frozenset(word for phrase in senses for word in phrase),
        telling=tuple({word for key, meant in senses.items() if meant[0][0] in _RESPELT for word in key}),
    )


def _stems(data: dict[str, Any]) -> dict[str, Sense]:
    """Where two words share a stem, the later table has it. So a word that may matter is not passed over."""
    # Another form of a word of the problem, such as "orifices" or "tilting", is not understood.
    tables = [("unknown", "", words) for kind in _OF_THE_PROBLEM for words in data[kind].values()]
    tables += [("filler", "", data["grammar"]["ask"])]
    tables += [(kind, "", words) for kind, words in data["harmless"].items()]
    tables += [("unknown", meaning, words) for meaning, words in data["unknown"].items()]
    return {
        stem(word): (kind, meaning)
        for kind, meaning, words in tables
        for word in _listed(words)
        if len(word) > 3 or kind != "filler"
    }


def _names(data: dict[str, Any], key: str) -> dict[str, str]:
    named = defaultdict(list)
    for name, entry in data["quantity"].items():
        for phrase in _listed(entry.get(key, "")):
            named[phrase].append(name)
    return {phrase: " ".join(names) for phrase, names in named.items()}
