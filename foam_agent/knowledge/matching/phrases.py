"""The set phrases that describe a case, each with the conditions under which it is true."""

import math
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

from foam_agent.knowledge.corpus import Source
from foam_agent.knowledge.shape import Blocks
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.knowledge.vocabulary import split, terms
from foam_agent.openfoam.case import Case

Condition = tuple[frozenset[str], ...]
"""It holds if all the facts of any one set do."""

ALWAYS: Condition = (frozenset(),)

_FACT = re.compile(
    r"(?:stated|condition|selected|solver|program|named|file|scheme|inlets|outlets|reactions) .+"
)
_GAP = r"[-‐‑–/\s]{0,3}"
# Bare digits are a year only before a bracket, or at the end of a phrase that the reader has cut out.
_YEAR = r",?\s*\((?:19|20)\d\d\)|,?\s+(?:19|20)\d\d(?=\)|$)"
_CITED = rf"(?:['’]s)?(?:\s+et\s+al\b\.?)?(?:{_YEAR})?"
_AUTHOR = re.compile(r"\b[A-Z]\. ?([A-Z][\w-]{2,})(?=[.,]| and| &)|\b([A-Z][\w-]{2,}), [A-Z]\.")


@dataclass(frozen=True)
class Phrase:
    pattern: re.Pattern[str]
    condition: Condition

    def measures_up(self, match: re.Match[str], case: Case, tutorial: Tutorial) -> bool:
        """Whether each number in the phrase, as in "180° bend", is that of the case's block mesh."""
        if not (stated := match.groupdict()):
            return True
        own = Blocks.of(Source(tutorial.path, case.installation, case.root)).measures()
        return all(
            math.isclose(own.get(name, -1), float(value), rel_tol=0.01) for name, value in stated.items()
        )


def condition_of(key: str) -> Condition:
    """From a key of the tables, such as `heat + closed | selected P1`."""
    return tuple(
        frozenset(
            found for one in given.split(" + ") for found in ([one] if _FACT.match(one) else terms(one))
        )
        for given in key.split(" | ")
    )


def phrases_for(case: Case, tutorial: Tutorial) -> list[Phrase]:
    """Those of the table, the authors that the tutorial cites, and other spellings of its names."""
    readme = Source(tutorial.path, case.installation).readme
    authors = {re.escape(one or other) for one, other in _AUTHOR.findall(readme)}
    own = [*(f"(?-i:{name}){_CITED}" for name in sorted(authors)), *_spellings(tutorial)]
    return [*tabled(), *(Phrase(_bounded(pattern), ALWAYS) for pattern in own)]


def demands_in(text: str) -> list[re.Match[str]]:
    """The phrases that ask for something in words that, one by one, would ask for nothing."""
    return [match for pattern in _demanding() for match in pattern.finditer(text)]


def added_things(text: str) -> list[re.Match[str]]:
    """Each "with a block". Its `thing` is the noun."""
    return list(_adding().finditer(text))


def is_solid(thing: str) -> bool:
    return thing.lower() in _items(_data()["added"]["solids"])


def _spellings(tutorial: Tutorial) -> Iterator[str]:
    """An acronym may be hyphenated, two words of a name run together, and one be cited with a year."""
    for name in (tutorial.solver, tutorial.name):
        for acronym in re.findall(r"[A-Z]{3,}(?![a-z])", name):
            yield from (f"{acronym[:cut]}-{acronym[cut:]}" for cut in range(1, len(acronym)))
    words = split(tutorial.title)
    for one, other in pairwise(words):
        # A long number designates, as in "NACA 0012". A short one would be a measure.
        gap = _GAP if other.isdigit() and len(other) > 3 else ""
        yield from [re.escape(one) + gap + re.escape(other)] if len(one) > 2 else ()
    yield from (rf"(?-i:{word.title()})(?:{_YEAR})" for word in words if word.isalpha())


def _bounded(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)", re.IGNORECASE)


def _compiled(phrases: Iterable[str], ending: str = "s?") -> list[re.Pattern[str]]:
    return [_bounded(f"(?:{phrase.replace(' ', _GAP)}){ending}") for phrase in phrases]


def _items(listed: str) -> list[str]:
    return [item.strip() for item in listed.split(",")]


@cache
def tabled() -> list[Phrase]:
    return [
        Phrase(pattern, condition_of(key))
        for table, ending in (("phrases", "s?"), ("authors", _CITED))
        for key, listed in _data()[table].items()
        for pattern in _compiled(_items(listed), ending)
    ]


@cache
def _demanding() -> list[re.Pattern[str]]:
    return _compiled(_items(_data()["demanding"]))


@cache
def _adding() -> re.Pattern[str]:
    solids, others, adjectives = (
        "|".join(_items(_data()["added"][part])) for part in ("solids", "others", "adjectives")
    )
    return _bounded(
        r"(?:with|containing|contains|has|having|add|put|place|include|including|plus|and|around|past) an? "
        rf"(?:(?:{adjectives}) ){{0,2}}(?P<thing>{solids}|{others})"
        r"(?=\s*(?:[.,;:()\n]|$)| (?:in|at|on|inside|near|behind|and|that|placed|sitting|standing)\b)"
    )


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("phrases.toml").read_text(encoding="utf-8"))
