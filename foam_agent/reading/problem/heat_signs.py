"""Whether heat that a request gives goes into the fluid or out of it."""

import re

from foam_agent.reading.problem.claims import Claim
from foam_agent.reading.problem.drafts import Value, made_of
from foam_agent.reading.problem.facts import Facts

_FLUID = r"(?:water|air|oil|gas|fluid|liquid|coolant|flow)"
_TAKEN_OUT = re.compile(
    rf"\b(?:extract|withdraw|remov|taken|takes|drawn|draws|absorb)"
    rf"(?:[^.;]|\.\d)*? (?:from|out of) the {_FLUID}"
    rf"|{_FLUID} (?:loses|gives up)"
    r"|(?:removed|extracted|withdrawn) (?:\w+ly )?(?:through|by|via|at) the wall",
    re.IGNORECASE,
)
_PUT_IN = re.compile(rf"W\S* (?:[a-z]+ ){{0,3}}into the {_FLUID}")
_MAYBE_TAKEN_OUT = re.compile(
    r"\b(?:los[est]|extract|withdraw|remov|reject|absorb(?!er)|sink|cooler|chiller"
    r"|(?:take[ns]|dra\w+|gives?) (?:\S+ ){0,2}(?:out|up|away))",
    re.IGNORECASE,
)


def with_sign(facts: Facts, claim: Claim, heat: Value) -> Value:
    """Positive into the fluid. "The wall loses 500 W" does not say to which side."""
    beside = [one for one in facts.claims if one.sentence == claim.sentence]
    asked = [one.start for one in beside if one.kind == "wanted" and one.start > claim.end]
    start = max(facts.request.rfind(mark, 0, claim.start) for mark in (". ", "\n", "? ", "; ")) + 1
    words = re.split(r"[.?;]\s|\n", facts.request[start : min(asked, default=None)])[0]
    if heat.value > 0 and _TAKEN_OUT.search(words):
        return made_of(-heat.value, heat, reason="it is taken out of the fluid")
    if _PUT_IN.search(words):
        return heat
    is_cooled = any("cold" in (one.name, *one.sides) for one in beside if one.kind != "fluid")
    if heat.value > 0 and (is_cooled or _MAYBE_TAKEN_OUT.search(words)):
        facts.ask(f'Does "{heat.quote}" go in or out? Heat that is taken out has a minus sign.')
    return heat
