"""The words that the rules know, from `vocabulary.toml`."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from Stemmer import Stemmer

WORD = re.compile(r"(?:[yY][+⁺]|[ie]\.[eg]\b|[io]\.d\b|\w+(?:['’][a-z]{1,2}\b)?∞?|\S)", re.IGNORECASE)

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
    filler_stems: frozenset[str]

    def is_filler(self, word: str) -> bool:
        """In any of its forms."""
        return _stem(word) in self.filler_stems


def _stem(word: str) -> str:
    return str(Stemmer("english").stemWord(word.lower()))


def words_of(text: str) -> Phrase:
    return tuple(word.lower().replace("’", "'") for word in WORD.findall(text) if word != "-" or text == "-")


def _listed(text: str) -> list[str]:
    return [phrase.strip() for phrase in text.split(",") if phrase.strip()]


@cache
def vocabulary() -> Vocabulary:
    data = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))
    groups = {name: tuple(_listed(members)) for name, members in data["groups"].items()}
    senses: dict[Phrase, tuple[Sense, ...]] = {}
    for kind, phrases in data["grammar"].items():
        senses |= {words_of(phrase): ((kind, phrase),) for phrase in _listed(phrases)}
    for kind in (
        "thing",
        "side",
        "fluid",
        "solid",
        "trait",
        "measure",
        "lead",
        "datum",
        "tutorial",
        "unknown",
    ):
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
        filler_stems=frozenset(_stem(word) for word in _listed(data["grammar"]["filler"]) if len(word) > 3),
    )


def _names(data: dict[str, Any], key: str) -> dict[str, str]:
    named = defaultdict(list)
    for name, entry in data["quantity"].items():
        for phrase in _listed(entry.get(key, "")):
            named[phrase].append(name)
    return {phrase: " ".join(names) for phrase, names in named.items()}
