"""What words and phrases can mean, loaded from the data files beside this one."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cache
from importlib.resources import files
from typing import Any

from foam_agent.knowledge import vocabulary
from foam_agent.problem.requirements import Boundary

# A stemmer goes too far: it takes "naturally" for "natural".
_INFLECTIONS = (
    ("$", ""), ("(?:s|es|ed|ing)$", ""), ("(?:es|ed|ing)$", "e"), ("ie[sd]$", "y"),
    (r"(.)\1(?:ed|ing)$", r"\1"),
)  # fmt: skip
_LAST_NOUN = re.compile(r"(\w+ [\w ]+) (?:number|coefficient)")


@dataclass(frozen=True)
class Subject:
    """Something that a number can be the value of."""

    kind: str
    key: str
    name: str
    units: tuple[str, ...] | None = ()
    """None where the case does not say, so that any unit may do."""
    default: bool = False
    weak: bool = False
    file: str = ""


@dataclass(frozen=True)
class Setting:
    """An entry that has a name in plain words; see settings.toml."""

    entry: str
    words: str = ""
    symbols: str = ""
    of: str = ""
    quantity: str = ""
    selects: str = ""
    unless: str = ""
    every: bool = False
    inverse: bool = False
    radians: bool = False
    beside: str = ""
    units: tuple[str, ...] = ()


@dataclass(frozen=True)
class Meaning:
    """All that one phrase can mean. Its neighbours decide which of these holds."""

    cues: frozenset[str] = frozenset()
    subjects: tuple[Subject, ...] = ()
    symbols: tuple[Subject, ...] = ()
    """Subjects only where a number follows."""
    after: tuple[Subject, ...] = ()
    """Subjects only straight after a number."""
    by_unit: tuple[Subject, ...] = ()
    """What the letter means in the other case, which holds where the unit says so: "t = 300 K"."""
    owns: tuple[tuple[Subject, Subject], ...] = ()
    """What a plain density, size or temperature is, when it is said of this."""
    boundary: Boundary | None = None
    axis: str = ""
    condition: str = ""
    constant: tuple[Subject, float] | None = None
    adaptive: str = ""
    fluid: str = ""
    phase: str = ""
    output: str = ""
    model: tuple[str, str] | None = None

    def __or__(self, other: "Meaning") -> "Meaning":
        """Both meanings. Where only one can hold, it is the other's."""
        merged = {part.name: getattr(other, part.name) or getattr(self, part.name) for part in fields(self)}
        return replace(
            Meaning(**merged),
            cues=self.cues | other.cues,
            subjects=self.subjects + other.subjects,
            symbols=self.symbols + other.symbols,
            after=self.after + other.after,
            owns=self.owns + other.owns,
        )


def cue(*names: str) -> Meaning:
    return Meaning(cues=frozenset(names))


def key_of(phrase: str) -> str:
    """The same for `k-omega SST` and `kOmegaSST`. One letter keeps its case, since T is not t."""
    key = re.sub(r"(?<=\w)[-‐‑–_\s]+(?=\w)", "", phrase.strip().replace("’", "'"))
    return key if len(key) == 1 else key.lower()


def add(lexicon: dict[str, Meaning], phrase: str, meaning: Meaning) -> None:
    key = key_of(phrase)
    lexicon[key] = lexicon[key] | meaning if key in lexicon else meaning


@cache
def subjects() -> dict[str, Subject]:
    """By kind and key, as in `field.U`."""
    return {
        f"{kind}.{key}": Subject(
            kind,
            key,
            entry.get("name", key),
            tuple(entry.get("units", ())),
            entry.get("default", False),
            entry.get("weak", False),
        )
        for kind, table in _data("subjects.toml").items()
        for key, entry in table.items()
    }


@cache
def glossary() -> dict[str, Meaning]:
    lexicon: dict[str, Meaning] = {}
    for phrases, meaning in (*_subject_words(), *_other_words(_data("glossary.toml"))):
        for phrase in filter(str.strip, phrases.split(",")):
            fluid = Meaning(fluid=phrase.strip()) if meaning.phase else Meaning()
            add(lexicon, phrase, meaning | fluid)
    return lexicon


def without_last_noun(phrases: str) -> str:
    """The list, and "turbulent Prandtl" for each "turbulent Prandtl number" in it."""
    shorter = (_LAST_NOUN.fullmatch(phrase.strip()) for phrase in phrases.split(","))
    return ",".join(
        dict.fromkeys([*map(str.strip, phrases.split(",")), *(each[1] for each in shorter if each)])
    )


@cache
def settings() -> list[Setting]:
    listed = _data("settings.toml")["setting"]
    return [Setting(**entry | {"units": tuple(entry.get("units", ()))}) for entry in listed]


def owner_words(kind: str) -> list[str]:
    return str(_data("settings.toml")["owners"][kind]).split(",")


def is_small_talk(word: str) -> bool:
    """Whether a word that has no other meaning here says nothing about a case. Words of the trade do."""
    plain = word.lower().replace("’", "'").partition("'")[0]
    trade = vocabulary.glossary()
    if plain in trade.words and vocabulary.telling(vocabulary.terms(plain)) and plain not in _small_talk():
        return False
    return not _small_talk().isdisjoint(_bases(plain))


def effect_of(verb: str, unit: str) -> str:
    """The cue of a verb that goes with a value in this unit; empty if it does not."""
    fitting = (each for each in _data("small_talk.toml")["verbs"] if unit in each["units"])
    return next((each["cue"] for each in fitting if _bases(verb.lower()) & set(each["words"].split())), "")


def _bases(word: str) -> set[str]:
    return {re.sub(ending, base, word) for ending, base in _INFLECTIONS}


@cache
def _small_talk() -> frozenset[str]:
    return frozenset(_data("small_talk.toml")["words"].split())


def occasions() -> list[str]:
    return str(_data("small_talk.toml")["occasions"]).split()


def formulas() -> dict[str, str]:
    return dict(_data("glossary.toml")["formulas"])


@cache
def _data(name: str) -> dict[str, Any]:
    return tomllib.loads(files("foam_agent.reading.rules").joinpath(name).read_text(encoding="utf-8"))


def _subject_words() -> Iterator[tuple[str, Meaning]]:
    for subject in subjects().values():
        entry = _data("subjects.toml")[subject.kind][subject.key]
        yield without_last_noun(entry.get("words", "")), Meaning(subjects=(subject,))
        yield entry.get("symbols", ""), Meaning(symbols=(subject,))
        yield entry.get("after", ""), Meaning(after=(subject,))


def _other_words(data: dict[str, Any]) -> Iterator[tuple[str, Meaning]]:
    yield data["filler"], cue("filler")
    yield data["kinds"], cue("kind")
    yield from ((words, cue(name)) for name, words in data["cues"].items())
    yield from ((words, Meaning(axis=axis)) for axis, words in data["axes"].items())
    yield from ((words, Meaning(boundary=Boundary(role=role))) for role, words in data["roles"].items())
    yield from ((words, Meaning(boundary=Boundary(side=side))) for side, words in data["sides"].items())
    yield from ((words, Meaning(condition=name)) for name, words in data["conditions"].items())
    yield from ((words, Meaning(adaptive=value)) for value, words in data["adaptive"].items())
    yield from ((words, Meaning(phase=state)) for state, words in data["fluids"].items())
    yield from ((words, Meaning(output=name)) for name, words in data["outputs"].items())
    for constant, words in data["constants"].items():
        subject, value = constant.split()
        yield words, Meaning(constant=(subjects()[subject], float(value)))
    for aspect, models in data["models"].items():
        yield from ((words, Meaning(model=(aspect, name))) for name, words in models.items())
