"""Reading a request against a tutorial, by the rules alone."""

from foam_agent.knowledge.matching.descriptions import unshown_terms
from foam_agent.protocols import Context
from foam_agent.reading.claims import with_unclaimed_numbers
from foam_agent.reading.rules.reasoner import RulesReasoner


def read_against(case, tutorial, request):
    reading = RulesReasoner().read(Context(request, case, tutorial))
    return with_unclaimed_numbers(request, reading.requirements)


def left_open(found, case, tutorial):
    left = [each.quote for each in found if each.kind == "statement"]
    for kind in (each for each in found if each.kind == "case_kind"):
        left += unshown_terms(kind, found, case, tutorial)
    return left
