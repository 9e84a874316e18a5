"""Whether a case bears out the words that describe it: by its traits, its files and the stated values."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

from foam_agent.knowledge.kinds import evidence, unsupported_terms
from foam_agent.knowledge.matching.features import Features, catalogued_facts, is_heated
from foam_agent.knowledge.matching.phrases import (
    Condition,
    added_things,
    condition_of,
    demands_in,
    is_solid,
    phrases_for,
    tabled,
)
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.knowledge.vocabulary import glossary, split, stem, term, terms, with_implied
from foam_agent.openfoam.case import Case
from foam_agent.problem.requirements import Body, CaseKind, Domain, FreeShape, Requirement

PASSING = ("past", "around", "behind")
"""Words that put a body into a stream."""

_STATE = re.compile(
    r"(?:rotat|spinn|revolv|oscillat|vibrat|mov|pitch|heav)ing|heated|cooled|porous", re.IGNORECASE
)
_ACTION = re.compile(r"falls|falling|sinks|sinking|rises|collapses|bursts|slides|moves", re.IGNORECASE)
_DENIAL = re.compile(r"\b(?:no|not|without)\b\s*", re.IGNORECASE)
_RHEOLOGY = re.compile(r"non.?newtonian|shear.?thi|plastic|blood|polymer|slurry", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w.-])\d+(?![\w-]| ?[dD]\b)")
_HEATERS = ("heater", "source")


def unshown_terms(
    kind: CaseKind, requirements: Sequence[Requirement], case: Case, tutorial: Tutorial
) -> list[str]:
    """A word for a shape that was built to order is left to that shape's own checker."""
    built = " ".join(each.quote for each in requirements if isinstance(each, Domain | Body | FreeShape))
    words = [word for word in kind.terms if not re.search(rf"\b{re.escape(word)}\b", built, re.IGNORECASE)]
    added = {word: things[0]["thing"] for word in words if (things := added_things(word))}
    missing = [word for word, thing in added.items() if not _has_part(thing, tutorial)]
    words = [word for word in words if word not in added]
    if unsupported_terms(words, tutorial) or any(
        _needs_phrase(word) or _DENIAL.match(word) for word in words
    ):
        missing += _not_borne_out(words, case, tutorial, _known(case, tutorial, requirements))
    heated = [word for word in words if word.lower() in ("heated", "cooled") and word not in missing]
    if heated and not ("T" in _stated(requirements) or is_heated(case, tutorial)):
        missing += heated
    if "closed" in tutorial.traits and not built:
        missing += [word for word in words if word.lower() in PASSING]
    return missing + [pair for pair in _states_of_bodies(kind) if not _is_in_state(pair, tutorial)]


def _not_borne_out(words: list[str], case: Case, tutorial: Tutorial, known: set[str]) -> list[str]:
    true = [each for each in phrases_for(case, tutorial) if _holds(each.condition, known)]
    plain = [
        word
        for word in words
        if not any(
            (found := one.pattern.fullmatch(word)) and one.measures_up(found, case, tutorial) for one in true
        )
    ]
    unsupported = unsupported_terms(plain, tutorial, known)
    text = " ".join(words)
    denied = [
        f"{denial[0]}{had[0]}"
        for denial in _DENIAL.finditer(text)
        for each in true
        if (had := each.pattern.match(text, denial.end()))
    ]
    return [word for word in plain if word in unsupported or _needs_phrase(word)] + denied[:1]


def _needs_phrase(words: str) -> bool:
    """A number has to be measured. That the tutorial's name holds it says nothing of the case as it is."""
    return bool(demands_in(words) or _NUMBER.search(words))


def true_phrases(text: str, case: Case, tutorial: Tutorial) -> list[re.Match[str]]:
    """The set phrases of the text that are true of the case, or would be with a value or model stated."""
    found = [(each, match) for each in phrases_for(case, tutorial) for match in each.pattern.finditer(text)]
    known = _known(case, tutorial, ()) if found else set()
    return [
        match
        for each, match in found
        if any(all(one in known or one.startswith("stated ") for one in given) for given in each.condition)
        and each.measures_up(match, case, tutorial)
    ]


def likely_terms(text: str, tutorial: Tutorial) -> set[str]:
    """The terms of the text that the tutorial bears out by the catalogue alone, with no file read."""
    named = set(terms(tutorial.solver)) - _reserved()
    known = _with_other_names(evidence(tutorial) | named | catalogued_facts(tutorial, tutorial.solver))
    true = (each.pattern for each in tabled() if _holds(each.condition, known))
    phrased = {found for pattern in true for match in pattern.finditer(text) for found in terms(match[0])}
    return set(terms(text)) & known | phrased


def _states_of_bodies(kind: CaseKind) -> Iterator[str]:
    """Each "rotating cylinder". That the case has a cylinder, and that something rotates, is not enough."""
    for state, body in pairwise(kind.terms):
        if _STATE.fullmatch(state) and term(body) in _listed(_data()["bodies"]):
            yield f"{state} {body}"
    for body, action in pairwise(kind.terms):
        if _ACTION.fullmatch(action) and term(body) in _listed(_data()["bodies"]):
            yield f"{action} {body}"


def _is_in_state(pair: str, tutorial: Tutorial) -> bool:
    """The tutorial is named for both, or it has only one thing that could be in that state."""
    state, body = terms(pair)[0], terms(pair)[-1]
    title = set(terms(tutorial.title))
    return body in title and (state in title or (state in evidence(tutorial) and state != term("porous")))


def speaks_of_rheology(requirements: Sequence[Requirement]) -> bool:
    """If not, a non-Newtonian tutorial was found for its shape alone."""
    return any(
        _RHEOLOGY.search(each.quote) for each in requirements if each.kind in ("case_kind", "fluid", "model")
    )


def is_physics(words: str) -> bool:
    """Whether they ask for physics that a tutorial must bring with it, as "boiling" does."""
    said = terms(words)
    hinted = (hint for each in said for hint in glossary().related.get(each, ()))
    return not glossary().specialities.isdisjoint(with_implied([*said, *hinted]))


def is_fitting(name: str) -> bool:
    """Whether the words end in a solid thing, such as a burner or a plate."""
    return not (_listed(_data()["bodies"]) | _listed(_data()["fittings"])).isdisjoint(terms(name)[-1:])


def _has_part(thing: str, tutorial: Tutorial) -> bool:
    """By its name, a patch or a trait. That a closed case is itself "a box" does not put one into it."""
    parts = {
        stem(word) for name in (tutorial.title, *tutorial.patches, *tutorial.traits) for word in split(name)
    }
    if thing.lower() == "body" and term("obstacle") in evidence(tutorial):
        return True
    if is_solid(thing):
        return bool(parts & {stem("obstacle"), stem("blockage"), stem("object"), stem("conjugate")})
    return stem(thing.lower()) in parts or (thing.lower() in _HEATERS and _has_heater(tutorial))


def _has_heater(tutorial: Tutorial) -> bool:
    """In a closed space, the plume comes from a body or from a spot that setFields makes hot."""
    has_source = "obstacle" in tutorial.traits or "system/setFieldsDict" in tutorial.files
    return has_source and {"closed", "buoyant"} <= set(tutorial.traits)


def _known(case: Case, tutorial: Tutorial, requirements: Sequence[Requirement]) -> set[str]:
    features = Features.of(case, tutorial)
    names = [tutorial.solver, tutorial.domain, *features.names]
    shown = {found for name in names for found in terms(name)} - {term("turbulent")}
    stated = {f"stated {each}" for each in _stated(requirements)}
    return _with_other_names(evidence(tutorial) | (shown - _reserved()) | features.facts | stated)


def _with_other_names(known: set[str]) -> set[str]:
    for condition, words in _also_called():
        known = known | (words - _reserved()) if _holds(condition, known) else known
    return known


@cache
def _reserved() -> frozenset[str]:
    """Physics and the kind of geometry are a matter for the traits: a name alone does not prove them."""
    return glossary().specialities | glossary().essentials | {term("supersonic")}


def _holds(condition: Condition, known: set[str]) -> bool:
    return any(given <= known for given in condition)


def _stated(requirements: Sequence[Requirement]) -> Iterator[str]:
    for each in requirements:
        yield each.kind
        if each.kind == "flow_number" and each.name == "Re" and each.value <= 1:
            yield "creeping"
        if each.kind == "initial_value":
            yield f"initial {each.field}"
        yield from (str(getattr(each, part, "")).rpartition("/")[2] for part in ("name", "field", "entry"))


@cache
def _also_called() -> list[tuple[Condition, set[str]]]:
    return [(condition_of(key), _listed(words)) for key, words in _data()["also_called"].items()]


@cache
def _listed(phrases: str) -> set[str]:
    return {found for phrase in phrases.split(",") for found in terms(phrase)}


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("descriptions.toml").read_text(encoding="utf-8"))
