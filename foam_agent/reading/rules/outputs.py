"""What is to be reported or drawn. A verb carries over the list that follows it."""

from itertools import pairwise, takewhile
from typing import Any

from foam_agent.problem.requirements import Boundary, Output, Requirement
from foam_agent.reading.rules.claims import Claim
from foam_agent.reading.rules.clauses import Clause, quote_of_all, require
from foam_agent.reading.rules.fields import named_fields
from foam_agent.reading.rules.owners import WALL, boundaries_in
from foam_agent.reading.rules.request import Request
from foam_agent.reading.rules.tokens import Token, first, quote_of, saying, use

_CENTRELINES = {"+up": "vertical", "+x": "horizontal"}
_TAKES_REFERENCE = {"force_coefficients": ("area", "length", "speed"), "nusselt": ("length",)}


def outputs(clause: Clause) -> list[Requirement]:
    verb = _verb_for(clause)
    if clause.value.has("#point"):
        return _samples(clause) if verb or clause.having("output") else []
    if clause.anchor:
        return []
    found = _quantities(clause)
    if verb and (fields := _listed_fields(clause)):
        if clause.having("centreline"):
            found += _along_centrelines(clause, fields)
        elif verb.has("show"):
            found += [] if clause.having("place") else _pictures(clause)
        elif not found:
            found += _on_boundaries(clause, fields)
    return found


def _verb_for(clause: Clause) -> Token:
    for each in (clause, *clause.earlier):
        if verbs := each.having("report") or each.having("show"):
            return verbs[0]
        if each.anchor and not _is_sample(each):
            break
    return Token()


def _is_sample(clause: Clause) -> bool:
    """Nothing but "the pressure at (1, 2)", or a further point."""
    lead = [token for token in clause.before(clause.anchor) if not token.has("subjects", "joint")]
    is_located = not lead or (lead[0].says("at", "from", "to") and all(each.says("the") for each in lead[1:]))
    return clause.anchor.has("#point") and is_located


def _output(quote: str, what: str, **parts: Any) -> Requirement:
    return Output.model_validate({"quote": quote, "what": what} | parts)


def _own_fields(clause: Clause) -> dict[Token, str]:
    return {token: name for token, name in named_fields(clause).items() if not token.used}


def _listed_fields(clause: Clause) -> dict[Token, str]:
    """In "the velocity and the pressure at the outlet" the place is that of both."""
    own, earlier = _own_fields(clause), clause.previous
    is_listed = own and clause.joint in ("and", "comma") and not earlier.anchor and _own_fields(earlier)
    return (_listed_fields(earlier) if is_listed and not earlier.having("place", "centreline") else {}) | own


def _boundaries(clause: Clause) -> list[Boundary]:
    """ "The hot wall" is one wall, though no patch need bear that name."""
    found = boundaries_in(clause.tokens)
    telling = [token for token in clause.tokens if token.says("hot", "cold") and not token.used]
    if telling and found == [WALL]:
        use(telling)
        return [Boundary(name=token.text.lower()) for token in telling]
    return found


def _quantities(clause: Clause) -> list[Requirement]:
    named = [token for token in clause.having("output") if token.meaning.output != "probe"]
    if not named:
        return []
    use([*named, *clause.having("mean")])
    boundaries = _boundaries(clause)
    is_overall = [each.name or each.role for each in boundaries] == ["inlet", "outlet"]
    return [
        _output(clause.quote, what, field="U" if what == "picture" else None, boundary=place)
        for what in dict.fromkeys(token.meaning.output for token in named)
        for place in ([] if is_overall and what.startswith("pressure_") else [*boundaries]) or (None,)
    ]


def _pictures(clause: Clause) -> list[Requirement]:
    use(fields := _own_fields(clause))
    return [_output(clause.quote, "picture", field=name) for name in fields.values()]


def _along_centrelines(clause: Clause, fields: dict[Token, str]) -> list[Requirement]:
    # In "the horizontal velocity on the vertical centreline" the first axis is only a component.
    axes = [token.meaning.axis for token in clause.having("axis") if first(clause.after(token)) not in fields]
    require(set(axes) <= _CENTRELINES.keys())
    use([*clause.having("centreline", "axis"), *fields])
    ways = [*_CENTRELINES.values()] if clause.having("both_ways") else [_CENTRELINES[axis] for axis in axes]
    return [
        _output(clause.quote, "profile", field=name, centreline=way)
        for name in dict.fromkeys(fields.values())
        for way in dict.fromkeys(ways) or ["lengthwise"]
    ]


def _on_boundaries(clause: Clause, fields: dict[Token, str]) -> list[Requirement]:
    """ "The mean temperature at the outlet". A peak or a profile is something else."""
    if clause.having("peak") or clause.saying("profile") or not clause.having("boundary"):
        return []
    use([*fields, *clause.having("mean")])
    return [
        _output(clause.quote, "average", field=name, boundary=boundary)
        for boundary in _boundaries(clause)
        for name in dict.fromkeys(fields.values())
    ]


def _samples(clause: Clause) -> list[Requirement]:
    """Probes at points, or a profile or a pressure drop from one point to another."""
    run = [clause, *takewhile(lambda each: each.having("#point") and not _own_fields(each), clause.later)]
    marks = [token for each in run for token in each.having("#")]
    points = [[*token.number.values, 0.0][:3] for token in marks if token.number]
    fields = _listed_fields(clause)
    quote = quote_of_all(each for each in clause.sentence if each in run or fields.keys() & each.tokens)
    use(marks)
    if drops := [token for token in clause.tokens if token.meaning.output == "pressure_drop"]:
        use(drops)
        return [_output(quote, "pressure_drop", points=points)]
    use([*fields, *clause.having("line"), *(t for t in clause.tokens if t.meaning.output == "probe")])
    what = "profile" if len(points) == 2 and clause.having("from") else "probe"
    return [_output(quote, what, field=name, points=points) for name in [*fields.values()] or (None,)]


def reference(claim: Claim, request: Request) -> list[Requirement]:
    """`with_references` gives the value to the outputs that take one."""
    takers = [each.what for each in request.options if each.kind == "output"]
    require(claim.values[0] > 0)
    require(any(claim.subject.key in _TAKES_REFERENCE.get(what, ()) for what in takers))
    return []


def with_references(found: list[Requirement], request: Request) -> list[Requirement]:
    """An output is repeated under each reference's quote, so that the ledger claims its number."""
    # In "the drag and the lift on the body" both are the body's.
    placed = {each.what for each in found if each.kind == "output" and each.boundary}
    result: list[Requirement] = []
    for each in found:
        if each.kind != "output":
            result.append(each)
        elif each.boundary or each.what not in placed or each.points:
            own = request.claims_on(*(f"reference.{key}" for key in _TAKES_REFERENCE.get(each.what, ())))
            stated = each.model_copy(update={f"reference_{one.subject.key}": one.number.value for one in own})
            result += [stated, *(stated.model_copy(update={"quote": one.clause.quote}) for one in own)]
    return result


def asks_in_vain(clause: Clause, request: Request) -> bool:
    """ "Report the swirl number" does, but "compute the flow past a step" asks for no result."""
    quotes = [each.quote for each in request.options if each.kind == "output"]
    if any(clause.quote in quote for quote in quotes):
        return False
    if not clause.earlier and not clause.anchor and _is_question(clause.whole):
        return not any(quote in quote_of(clause.whole) for quote in quotes)
    listed = [clause, *clause.earlier]
    while len(listed) > 1 and not _asking(listed[0]) and listed[0].joint in ("and", "comma"):
        listed.pop(0)
    if not (verb := _asking(listed[0])):
        return False
    noun = _head_of(listed[0].after(verb))
    if listed[0] is not clause:
        if clause.anchor or not (noun.has("output") or _is_a_result(noun, verb, request)):
            return False
        noun = _head_of(clause.tokens[1:])
    return not noun.used and _is_a_result(noun, verb, request)


def _is_question(sentence: list[Token]) -> bool:
    """One for a result, unlike "how does it warm up?" and "what would it look like?"."""
    word, following, *_ = [*quote_of(sentence).lower().removeprefix("at ").split(), "", ""]
    is_asked = sentence[-1].request[sentence[-1].end :].lstrip().startswith("?")
    is_idle = following in ("about", "if", "happens") or saying(sentence, "look", "looks")
    is_how_much = word == "how" and following not in ("do", "does", "would", "will", "is", "can")
    return is_asked and not is_idle and (is_how_much or word in ("what", "what's", "where", "when"))


def _asking(clause: Clause) -> Token:
    wanting = [verb for verb, then in pairwise(clause.tokens) if verb.is_a("wanting") and then.says("the")]
    return first(clause.having("report") or ([] if clause.anchor else wanting))


def _head_of(words: list[Token]) -> Token:
    """The noun that ends the first phrase."""
    ends = ("at", "past", "with", "from", "to", "by", "until", "every", "colon", "open")
    return first([*takewhile(lambda token: not token.has(*ends), words)][::-1])


def _is_a_result(noun: Token, verb: Token, request: Request) -> bool:
    """An unknown word is one only after a verb of reporting, and unless it is the tutorial's name."""
    if noun.is_a("figure") or noun.has("unmeasured") or (noun.subjects and not noun.has("glue")):
        return True
    tutorial = request.template.tutorial
    return (
        noun.has("unknown")
        and verb.has("report")
        and not (tutorial and noun.text.lower() in tutorial.path.lower())
    )
