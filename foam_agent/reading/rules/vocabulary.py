"""What words and phrases can mean, loaded from the data files beside this one."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from foam_agent.knowledge import vocabulary
from foam_agent.problem.requirements import Boundary, Region

# A stemmer goes too far: it takes "naturally" for "natural".
_INFLECTIONS = (
    ("$", ""), ("(?:s|es|ed|ing)$", ""), ("(?:es|ed|ing)$", "e"), ("ie[sd]$", "y"),
    (r"(.)\1(?:ed|ing)$", r"\1"),
)  # fmt: skip
_LAST_NOUN = re.compile(r"(\w+ [\w ]+) (?:number|coefficient)")
_GRAMMAR = {"filler", "at", "is", "by", "to", "from", "colon", "open", "close", "surface"}
_CLASSES = {
    "joint": {"comma", "and", "with"},
    "place": {"boundary", "region", "initial", "rest"},
    "thing": {"boundary", "region", "phase", "owns", "part", "vessel", "kind", "case", "scenery", "unknown"},
}


class Entry(NamedTuple):
    file: str
    path: str
    value: str


@dataclass(frozen=True)
class Setting:
    """An entry that has a name in plain words; see settings.toml."""

    entry: str = ""
    words: str = ""
    symbols: str = ""
    of: str = ""
    quantity: str = ""
    selects: str = ""
    adds: str = ""
    beside: str = ""
    unless: str = ""
    every: bool = False
    inverse: bool = False
    radians: bool = False
    units: tuple[str, ...] = ()


@dataclass(frozen=True)
class Subject:
    """A quantity that a number can be the value of; see subjects.toml."""

    kind: str
    key: str
    name: str
    units: tuple[str, ...] | None = ()
    """None where the case does not say, so that any unit may do."""
    default: bool = False
    weak: bool = False
    entries: tuple[Entry, ...] = ()
    """Where the value goes, if the subject is one of the template's own."""
    setting: Setting = Setting()

    @property
    def id(self) -> str:
        return f"{self.kind}.{self.key}"

    def takes(self, unit: str) -> bool:
        return not unit or self.units is None or unit in self.units


@dataclass(frozen=True)
class Meaning:
    """All that one phrase can mean. Its neighbours decide which of these holds."""

    cues: frozenset[str] = frozenset()
    subjects: tuple[Subject, ...] = ()
    symbols: tuple[Subject, ...] = ()
    """Subjects only where a number follows."""
    after: tuple[Subject, ...] = ()
    """Subjects only straight after a number."""
    owns: tuple[Subject, ...] = ()
    """The entries that a plain density, size or temperature goes to, when it is said of this thing."""
    boundary: Boundary | None = None
    region: Region | None = None
    axis: str = ""
    condition: str = ""
    constant: tuple[Subject, float] | None = None
    fluid: str = ""
    phase: str = ""
    output: str = ""
    model: tuple[str, str] | None = None

    def __or__(self, other: "Meaning") -> "Meaning":
        """Both meanings. Where only one can hold, it is the other's."""
        merged = {part.name: getattr(other, part.name) or getattr(self, part.name) for part in fields(self)}
        listed = {
            name: getattr(self, name) + getattr(other, name)
            for name in ("subjects", "symbols", "after", "owns")
        }
        return replace(Meaning(**merged | listed), cues=self.cues | other.cues)

    @cached_property
    def labels(self) -> frozenset[str]:
        """What rules ask a word for: its cues, the fields above that it has, and `field` or `field.U`."""
        found = {*self.cues, *(part.name for part in fields(self) if getattr(self, part.name))}
        found |= {label for each in self.subjects for label in (each.kind, each.id)}
        found |= {"name" for each in self.subjects if not each.weak}
        if self.boundary:
            found |= {f"role.{self.boundary.role}", *(["side"] if self.boundary.side else [])}
        found |= {f"model.{self.model[0]}"} if self.model else set()
        found |= {"solid" if self.phase == "solid" else f"phase.{self.phase}"} if self.phase else set()
        found |= {name for name, members in _CLASSES.items() if found & members}
        is_glue = found & _GRAMMAR and not found & {"place", "there", "axis", "phase", "name", "condition"}
        return frozenset(found | {"glue"} if is_glue else found)


Lexicon = dict[str, Meaning]
Definition = tuple[str, Meaning]


def cue(*names: str) -> Meaning:
    return Meaning(cues=frozenset(names))


def naming(*ids: str) -> Meaning:
    return Meaning(subjects=tuple(subjects()[each] for each in ids))


def key_of(phrase: str) -> str:
    """The same for `k-omega SST` and `kOmegaSST`. One letter keeps its case, since T is not t."""
    key = re.sub(r"(?<=\w)[-‐‑–_\s]+(?=\w)", "", phrase.strip().replace("’", "'"))
    return key if len(key) == 1 else key.lower()


def listed(phrases: str) -> list[str]:
    """With "turbulent Prandtl" for each "turbulent Prandtl number"."""
    found = [" ".join(phrase.split()) for phrase in phrases.split(",") if phrase.strip()]
    return list(dict.fromkeys(found + [match[1] for each in found if (match := _LAST_NOUN.fullmatch(each))]))


def define(lexicon: Lexicon, phrase: str, meaning: Meaning) -> None:
    key = key_of(phrase)
    lexicon[key] = lexicon[key] | meaning if key in lexicon else meaning


@cache
def data(name: str, folder: str = "rules") -> dict[str, Any]:
    return tomllib.loads(files("foam_agent.reading").joinpath(folder, f"{name}.toml").read_text("utf-8"))


@cache
def subjects() -> dict[str, Subject]:
    """By their `id`."""
    return {
        f"{kind}.{key}": Subject(
            kind, key, own.get("name", key), tuple(own.get("units", ())), "default" in own, "weak" in own
        )
        for kind, table in data("subjects").items()
        for key, own in table.items()
    }


@cache
def glossary() -> Lexicon:
    lexicon: Lexicon = {}
    for phrases, meaning in _definitions(data("glossary")):
        for phrase in listed(phrases):
            define(lexicon, phrase, replace(meaning, fluid=phrase) if meaning.phase else meaning)
    return lexicon | {"SIMPLE": lexicon["simplealgorithm"]}


def _definitions(words: dict[str, Any]) -> Iterator[Definition]:
    for subject in subjects().values():
        own = data("subjects")[subject.kind][subject.key]
        yield own.get("words", ""), Meaning(subjects=(subject,))
        yield own.get("symbols", ""), Meaning(symbols=(subject,))
        yield own.get("after", ""), Meaning(after=(subject,))
    yield from ((phrases, cue(name)) for name, phrases in words["cues"].items())
    for part in ("role", "side"):
        yield from ((each, Meaning(boundary=Boundary(**{part: own}))) for own, each in words[part].items())
    for part in ("axis", "condition", "phase", "output"):
        yield from ((phrases, Meaning(**{part: own})) for own, phrases in _phrases_of(words[part]))
    for constant, phrases in words["constant"].items():
        subject_id, value = constant.split()
        yield phrases, Meaning(constant=(subjects()[subject_id], float(value)))
    for aspect, models in words["model"].items():
        yield from ((phrases, Meaning(model=(aspect, name))) for name, phrases in _phrases_of(models))


def _phrases_of(table: dict[str, str]) -> list[tuple[Any, str]]:
    own = [(name, name.split()[0]) for name in listed(table.get("as_spelt", ""))]
    return own + [each for each in table.items() if each[0] != "as_spelt"]


def bases(word: str) -> set[str]:
    """What the word may be a plural or a verb form of."""
    return {re.sub(ending, base, word.lower()) for ending, base in _INFLECTIONS}


def in_full(phrase: str) -> str:
    abbreviations = data("glossary")["abbreviations"]
    return re.sub(r"[A-Za-z]+", lambda word: str(abbreviations.get(word[0].lower(), word[0])), phrase)


def is_small_talk(word: str) -> bool:
    """Whether a word that has no other meaning here says nothing about a case. Words of the trade do."""
    plain = word.lower().replace("’", "'").partition("'")[0]
    is_of_the_trade = plain in vocabulary.glossary().words and vocabulary.telling(vocabulary.terms(plain))
    return not _small_talk().isdisjoint([plain] if is_of_the_trade else bases(plain))


def is_everyday(word: str) -> bool:
    """Whether the word describes no case. Unlike small talk, it may be a noun that owns a value."""
    forms = bases(word)
    return not forms.isdisjoint(_everyday()) and forms.isdisjoint(vocabulary.glossary().words)


@cache
def _everyday() -> frozenset[str]:
    harmless = data("other_words", "problem")["harmless"]
    return frozenset(listed(f"{harmless['filler']}, {harmless['person']}"))


@cache
def _small_talk() -> frozenset[str]:
    return frozenset(data("small_talk")["words"].split())


@lru_cache(maxsize=4096)
def classes_of(word: str) -> frozenset[str]:
    """Those of context.toml that list some form of the word."""
    forms = bases(word)
    return frozenset(name for name, own in data("context")["classes"].items() if forms & {*own.split()})
