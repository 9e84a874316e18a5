"""Of the tutorials that retrieval offers, the first in which the rules can place the whole request."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from foam_agent.errors import FoamAgentError
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.knowledge.kinds import evidence
from foam_agent.knowledge.matching.descriptions import likely_terms, unshown_terms
from foam_agent.knowledge.query import named, wanted_part
from foam_agent.knowledge.tutorial import Classification, Tutorial
from foam_agent.knowledge.vocabulary import glossary, telling, terms, with_implied
from foam_agent.protocols import Architect, Context
from foam_agent.reading.base_case import choose_base_case
from foam_agent.reading.claims import with_unclaimed_numbers

_RUNNERS_UP = 6
_MOST_NAMED = 4
_SEARCHED = 60
_MOST_DESCRIBED = 3
_DIMENSIONS = frozenset(("2d", "3d"))


def best_fitting(
    request: str,
    classification: Classification,
    chosen: Tutorial,
    knowledge: KnowledgeBase,
    reader: Architect,
) -> Tutorial:
    """`chosen`, unless it leaves something unread or brings physics unasked, and another does neither."""
    wanted = wanted_part(request)
    solvers = named(wanted, knowledge.statistics.solvers)
    names = named(wanted, (one.name for one in knowledge.tutorials))
    meant = [one for one in knowledge.tutorials if one.solver in solvers and one.name in names]
    # Words of talk can draw retrieval to a namesake of the tutorial that is named with its solver.
    if namesakes := [one for one in meant if chosen not in meant and chosen.name.startswith(one.name)]:
        fit = [*(one for one in namesakes if not one.unfit), chosen]
        chosen = min(fit, key=lambda one: len(_left_open(request, one, knowledge, reader)))
    unasked = _unasked_physics(wanted, chosen)
    left = _left_open(request, chosen, knowledge, reader)
    fits = not left
    if fits and not unasked:
        return chosen
    twins = (one for one in knowledge.tutorials if one.name == chosen.name and not one.unfit and not fits)
    for rival in dict.fromkeys(chain(_rivals(request, left, classification, knowledge), twins)):
        if rival == chosen or (solvers and rival.solver not in solvers):
            continue
        is_spelt_out = not chosen.name.islower() and chosen.name in wanted and not _is_named(wanted, rival)
        if _has_other_dimensions(wanted, rival) or (is_spelt_out and not rival.name.startswith(chosen.name)):
            continue
        extra = _unasked_physics(wanted, rival)
        # Any compressible case has heat, which is less to bring unasked than any other physics.
        is_plainer = extra < unasked or extra - {"heat"} < unasked - {"heat"}
        is_no_richer = extra <= unasked or (extra - {"heat"} <= unasked and _has_words(left, request, rival))
        is_better = (
            (is_plainer and rival.name == chosen.name) if fits else is_no_richer or _is_named(wanted, rival)
        )
        if is_better and not _left_open(request, rival, knowledge, reader):
            return rival
    return chosen


def _rivals(
    request: str, left: list[str], classification: Classification, knowledge: KnowledgeBase
) -> Iterator[Tutorial]:
    """The runners-up, those that the request names, and those that have the words left open."""
    ranked = [match.tutorial for match in knowledge.search(request, classification, k=_SEARCHED)]
    described = (one for one in ranked[_RUNNERS_UP:] if _has_words(left, request, one))
    by_name = [one for one in knowledge.tutorials if not one.unfit and _is_named(request, one)]
    for tutorial in chain(ranked[:_RUNNERS_UP], by_name[:_MOST_NAMED], islice(described, _MOST_DESCRIBED)):
        yield choose_base_case(request, tutorial, knowledge, has_mesh=False)
        # A shape in the request may be that of the tutorial which it names.
        yield from [tutorial] if tutorial in by_name else ()


def _has_other_dimensions(request: str, rival: Tutorial) -> bool:
    """A rival is no better for reading every word if it is named for 3D, and 2D was asked for."""
    asked, own = (_DIMENSIONS.intersection(terms(text)) for text in (request, rival.name))
    return bool(asked and own) and asked.isdisjoint(own)


def _has_words(left: list[str], request: str, tutorial: Tutorial) -> bool:
    lacking = set(telling(terms(" ".join(left))))
    return bool(lacking) and lacking <= likely_terms(request, tutorial)


def _is_named(request: str, tutorial: Tutorial) -> bool:
    """By its own name, or by the name of a solver or family that is no ordinary word of the trade."""
    names: Sequence[str] = [tutorial.name, tutorial.domain]
    return any(name.lower() not in glossary().words and len(name) > 2 for name in named(request, names))


def _unasked_physics(request: str, tutorial: Tutorial) -> set[str]:
    said = set(terms(request))
    asked = with_implied({*said, *(hint for word in said for hint in glossary().related.get(word, ()))})
    unasked = (evidence(tutorial) & glossary().specialities) - asked
    return set() if named(request, [tutorial.solver]) else unasked


def _left_open(request: str, tutorial: Tutorial, knowledge: KnowledgeBase, reader: Architect) -> list[str]:
    """The clauses that are not read, and the words that the tutorial does not bear out."""
    case = knowledge.case(tutorial)
    try:
        read = reader.read(Context(request, case, tutorial)).requirements
    except FoamAgentError:
        return [request]
    found = with_unclaimed_numbers(request, read)
    kinds = [each for each in found if each.kind == "case_kind"]
    unread = [each.quote for each in found if each.kind == "statement"]
    return unread + [word for kind in kinds for word in unshown_terms(kind, found, case, tutorial)]
