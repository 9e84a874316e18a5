"""Of the tutorials that retrieval offers, the first in which the rules can place the whole request."""

from collections.abc import Iterator, Sequence

from foam_agent.errors import FoamAgentError
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.knowledge.kinds import evidence
from foam_agent.knowledge.query import named, wanted_part
from foam_agent.knowledge.tutorial import Classification, Tutorial
from foam_agent.knowledge.vocabulary import glossary, terms, with_implied
from foam_agent.ledger.claims import with_unclaimed_numbers
from foam_agent.ledger.descriptions import unshown_terms
from foam_agent.meshing.donors import choose_donor
from foam_agent.reasoning.protocols import Context
from foam_agent.reasoning.rules.reasoner import RulesReasoner

_RUNNERS_UP = 6
_MOST_NAMED = 4


def best_fitting(
    request: str, classification: Classification, chosen: Tutorial, knowledge: KnowledgeBase
) -> Tutorial:
    """`chosen`, unless it leaves something unread or brings physics unasked, and another does neither."""
    wanted = wanted_part(request)
    unasked = _unasked_physics(wanted, chosen)
    fits = _fits(request, chosen, knowledge)
    if fits and not unasked:
        return chosen
    solvers = named(wanted, knowledge.statistics.solvers)
    for rival in dict.fromkeys(_rivals(request, classification, knowledge)):
        if rival == chosen or (solvers and rival.solver not in solvers):
            continue
        extra = _unasked_physics(wanted, rival)
        # Any compressible case has heat, which is less to bring unasked than any other physics.
        is_plainer_twin = rival.name == chosen.name and (
            extra < unasked or extra - {"heat"} < unasked - {"heat"}
        )
        is_better = is_plainer_twin if fits else extra <= unasked or _is_named(wanted, rival)
        if is_better and _fits(request, rival, knowledge):
            return rival
    return chosen


def _rivals(request: str, classification: Classification, knowledge: KnowledgeBase) -> Iterator[Tutorial]:
    ranked = [match.tutorial for match in knowledge.search(request, classification, k=_RUNNERS_UP)]
    by_name = [one for one in knowledge.tutorials if not one.unfit and _is_named(request, one)]
    for tutorial in (*ranked, *by_name[:_MOST_NAMED]):
        yield choose_donor(request, tutorial, knowledge, has_mesh=False)
        # A shape in the request may be that of the tutorial which it names.
        yield from [tutorial] if tutorial in by_name else ()


def _is_named(request: str, tutorial: Tutorial) -> bool:
    """By its own name, or by the name of a solver or family that is no ordinary word of the trade."""
    names: Sequence[str] = [tutorial.name, tutorial.domain]
    return any(name.lower() not in glossary().words and len(name) > 2 for name in named(request, names))


def _unasked_physics(request: str, tutorial: Tutorial) -> set[str]:
    said = set(terms(request))
    asked = with_implied({*said, *(hint for word in said for hint in glossary().related.get(word, ()))})
    return (
        set() if named(request, [tutorial.solver]) else (evidence(tutorial) & glossary().specialities) - asked
    )


def _fits(request: str, tutorial: Tutorial, knowledge: KnowledgeBase) -> bool:
    case = knowledge.case(tutorial)
    try:
        read = RulesReasoner().read(Context(request, case, tutorial)).requirements
    except FoamAgentError:
        return False
    found = with_unclaimed_numbers(request, read)
    return not any(
        each.kind == "statement" or (each.kind == "case_kind" and unshown_terms(each, found, case, tutorial))
        for each in found
    )
