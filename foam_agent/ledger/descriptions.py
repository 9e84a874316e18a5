"""Whether a case bears out the words that describe it: by its traits, its files and the stated values."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

from foam_agent.knowledge.kinds import evidence, unsupported_terms
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.knowledge.vocabulary import glossary, term, terms
from foam_agent.ledger.inputs import plain_dictionaries
from foam_agent.ledger.requirements import Body, CaseKind, Domain, FreeShape, Requirement
from foam_agent.openfoam import values
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.expansion import Tree

PASSING = ("past", "around", "behind")
"""Words that put a body into a stream."""

_STATE = re.compile(
    r"(?:rotat|spinn|revolv|oscillat|vibrat|mov|pitch|heav)ing|heated|cooled|porous", re.IGNORECASE
)
_SELECTOR = re.compile(r"type|fuel|\w*(?:[mM]odel|Function|Type)|motionSolver|equationOfState|transport")


def unshown_terms(
    kind: CaseKind, requirements: Sequence[Requirement], case: Case, tutorial: Tutorial
) -> list[str]:
    """A word for a shape that was built to order is left to that shape's own checker."""
    built = " ".join(each.quote for each in requirements if isinstance(each, Domain | Body | FreeShape))
    words = [word for word in kind.terms if not re.search(rf"\b{re.escape(word)}\b", built, re.IGNORECASE)]
    missing = unsupported_terms(words, tutorial)
    if missing:
        missing = unsupported_terms(words, tutorial, _further_evidence(case, tutorial, requirements))
    if "closed" in tutorial.traits and not built:
        missing += [word for word in words if word.lower() in PASSING]
    return missing + [pair for pair in _states_of_bodies(kind) if not _is_in_state(pair, tutorial)]


def _states_of_bodies(kind: CaseKind) -> Iterator[str]:
    """Each "rotating cylinder". That the case has a cylinder, and that something rotates, is not enough."""
    for state, body in pairwise(kind.terms):
        if _STATE.fullmatch(state) and term(body) in _listed(_data()["bodies"]):
            yield f"{state} {body}"


def _is_in_state(pair: str, tutorial: Tutorial) -> bool:
    """The tutorial is named for both, or it has only one thing that could be in that state."""
    state, body = terms(pair)[0], terms(pair)[-1]
    title = set(terms(tutorial.title))
    return body in title and (state in title or (state in evidence(tutorial) and state != term("porous")))


def _further_evidence(case: Case, tutorial: Tutorial, requirements: Sequence[Requirement]) -> set[str]:
    names = [tutorial.solver, tutorial.domain, *_names_in_files(case, tutorial)]
    shown = {found for name in names for found in terms(name)} - {term("turbulent")}
    # Physics and the kind of geometry are a matter for the traits: a name alone does not prove them.
    reserved = glossary().specialities | glossary().essentials | {term("supersonic")}
    known = evidence(tutorial) | (shown - reserved) | {f"stated {each}" for each in _stated(requirements)}
    known |= {f"condition {each}" for each in _velocity_conditions(case)}
    for given, words in _also_called():
        known |= words - reserved if given <= known else set()
    return known


def _names_in_files(case: Case, tutorial: Tutorial) -> Iterator[str]:
    """The phases and the selected models."""
    for file in case.files("0"):
        yield file.rpartition("/")[2].partition(".")[2]
    for file, tree in plain_dictionaries(case, case.files("constant")):
        yield from _selections(tree)
        yield from re.findall(r"/([A-Z]{2,})Properties$", file) if "rotating" in tutorial.traits else ()


def _velocity_conditions(case: Case) -> Iterator[str]:
    for file in (file for file in case.files("0") if file.partition(".")[0] == "0/U"):
        yield from re.findall(r"\btype\s+(\w+)", case.text(file))


def _selections(tree: Tree) -> Iterator[str]:
    if "active" in tree and not values.is_on(str(tree["active"])):
        return
    for key, value in tree.items():
        if isinstance(value, str):
            yield from [value] if _SELECTOR.fullmatch(key) and not value.startswith("no") else ()
        elif key != "FoamFile" and not key.endswith("Coeffs"):
            yield from _selections(value)


def _stated(requirements: Sequence[Requirement]) -> Iterator[str]:
    for each in requirements:
        yield each.kind
        if each.kind == "flow_number" and each.name == "Re" and each.value <= 1:
            yield "creeping"
        yield from (str(getattr(each, part, "")).rpartition("/")[2] for part in ("name", "field", "entry"))


@cache
def _also_called() -> list[tuple[set[str], set[str]]]:
    def needed(given: Iterable[str]) -> set[str]:
        return {
            found
            for one in given
            for found in ([one] if one.startswith(("stated ", "condition ")) else terms(one))
        }

    table = _data()["also_called"]
    return [(needed(given.split(" + ")), _listed(words)) for given, words in table.items()]


@cache
def _listed(phrases: str) -> set[str]:
    return {found for phrase in phrases.split(",") for found in terms(phrase)}


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(files("foam_agent.ledger").joinpath("descriptions.toml").read_text(encoding="utf-8"))
