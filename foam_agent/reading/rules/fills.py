"""The parts of the domain that phases fill at the start: a level, a column, a box or a ball."""

import numpy as np

from foam_agent.problem.requirements import InitialValue, Region, Requirement
from foam_agent.reading.rules.claims import Claim
from foam_agent.reading.rules.clauses import Clause, quote_of_all, require
from foam_agent.reading.rules.request import Request
from foam_agent.reading.rules.template import SET_FIELDS
from foam_agent.reading.rules.tokens import Token, first, having, use

_EDGE = 1e-9


def is_of_a_fill(claim: Claim, request: Request) -> bool:
    """Where the vessel is itself a column, "a water column" is its contents only if it has no width."""
    owner, sentence = claim.thing, claim.clause.whole
    if claim.subject.kind != "extent":
        return claim.subject.kind == "level"
    if _is_of_a_ball(claim):
        return True
    if not (request.template.phases and owner.has("column", "phase")):
        return False
    has_width = any(t.has("extent.width") or (t.has("#product") and t.has("#m")) for t in sentence)
    follows_phase = first(sentence[: sentence.index(owner)][::-1]).has("phase")
    return not owner.has("vessel") or (follows_phase and not has_width)


def _is_of_a_ball(claim: Claim) -> bool:
    is_measure = claim.subject.key in ("radius", "diameter") or claim.value.has("#point")
    return is_measure and bool(having(having(claim.clause.whole, "ball"), "region"))


def fill(claim: Claim, request: Request) -> list[Requirement]:
    """One requirement for all the sizes of the ball or the box, given with the last of them."""
    is_ball = _is_of_a_ball(claim)
    own = [each for each in request.claims if is_of_a_fill(each, request) and _is_of_a_ball(each) == is_ball]
    field, value, region = _ball(claim, request) if is_ball else _box(own, request)
    use(having(claim.clause.whole, "column", "initial", "ball"))
    claim.clause.take("centre", "level")
    quote = quote_of_all(each.clause for each in own)
    return [InitialValue(quote=quote, field=field, value=[value], region=region)] if claim is own[-1] else []


def ball_of(request: Request) -> Region:
    """The template's ball gives the centre or the radius that the request leaves out."""
    ball = request.template.ball[0] if request.template.ball else Region()
    centre, radius = ball.centre, ball.radius
    for claim in filter(_is_of_a_ball, request.claims_on("extent")):
        if claim.value.has("#point"):
            centre = list(claim.number.values)
        else:
            radius = claim.values[0] / (2 if claim.subject.key == "diameter" else 1)
    require(centre and radius is not None)
    return Region(centre=centre, radius=radius)


def _ball(claim: Claim, request: Request) -> tuple[str, float, Region]:
    """It holds the phase that it is said to be of, or else what the template's does."""
    template = request.template
    phase = first(next(each for each in claim.clause.sentence if each.having("ball")).having("phase"))
    contents = {template.ball[1:]} if template.ball else set()
    contents |= {_fraction(phase, request)} if phase and template.phases else set()
    require(len(contents) == 1)
    field, value = contents.pop()
    # Another utility may draw the ball's phase, which would stay behind.
    require(field.startswith("alpha") or not template.phases)
    return field, value, ball_of(request)


def _box(claims: list[Claim], request: Request) -> tuple[str, float, Region]:
    """The box that the template fills, grown from its low corner to the stated sizes or level."""
    template, vertical = request.template, request.template.vertical
    field, value = template.filling or ("", 0)
    require(field and len(template.filled_box) == 6)
    low, high = template.filled_box[:3], template.filled_box[3:]
    for claim in claims:
        sides = {"width": "x", "length": "x", "height": vertical, "level": vertical}
        if claim.name.says("deep") and not having(claim.clause.whole, "column"):
            sides["depth"] = vertical
        is_pair = claim.value.has("#product")
        axes = ["x", vertical] if is_pair else [sides.get(claim.subject.key, "")]
        sizes = list(claim.number.values) if is_pair else claim.values
        require(all(axes) and len(axes) == len(sizes))
        for axis, size in zip(map("xyz".index, axes), sizes, strict=True):
            # A box that starts outside the domain does not tell where the floor or the wall is.
            require(low[axis] == 0 or (low[axis] > 0 and claim.subject.key != "level"))
            high[axis] = low[axis] + size
        # The phase that the size is said of has to be the one that the box holds.
        for phase in (having(claim.clause.before(claim.value), "phase") or claim.clause.having("phase"))[:1]:
            require(value != (0 if field == f"alpha.{template.phase_called(phase.meaning.phase)}" else 1))
    return field, value, Region(low=low, high=high)


def with_levels_spanning(found: list[Requirement], request: Request) -> list[Requirement]:
    """A level holds from wall to wall, also in a domain that the request makes wider than the template's."""
    template = request.template
    sizes = {"xyz".index(each.axis): each.size for each in found if each.kind == "extent"}
    if not sizes or len(template.filled_box) != 6 or template.vertices is None:
        return found
    said = {value for token in request.tokens if token.number for value in token.number.values}
    boxes = [each.meaning.region for each in having(request.tokens, "region") if not each.has("of_template")]
    own, ends = np.reshape(template.filled_box, (2, 3)), np.sort(template.vertices, axis=0)[[0, -1]]

    def spanning(stated: InitialValue) -> InitialValue:
        if not (stated.region and stated.region.low and stated.region.high) or stated.region in boxes:
            return stated
        corners = [list(stated.region.low), list(stated.region.high)]
        for end, sign in enumerate((-1, 1)):
            for axis, size in sizes.items():
                reaches = sign * (own[end, axis] - ends[end, axis]) >= -_EDGE
                is_unsaid = corners[end][axis] == own[end, axis] and (not end or own[end, axis] not in said)
                if reaches and is_unsaid:
                    corners[end][axis] += sign * size
        return stated.model_copy(update={"region": Region(low=corners[0], high=corners[1])})

    return [spanning(each) if isinstance(each, InitialValue) else each for each in found]


def filled_part(clause: Clause, request: Request) -> list[Requirement]:
    """ "Water fills the box from here to there", and "air fills the rest"."""
    phase, place = first(clause.having("phase")), first(clause.having("region", "rest"), ("ball",))
    if not (phase and place and request.template.phases) or clause.anchor:
        return []
    clause.take("region", "rest", "initial", "box", "column")
    field, value = _fraction(phase, request)
    region, defaults = place.meaning.region, request.template.case.get(SET_FIELDS, "defaultFieldValues") or ""
    if not region and f"{field} {value:g} " in defaults:
        return []
    return [InitialValue(quote=clause.quote, field=field, value=[value], region=region)]


def _fraction(phase: Token, request: Request) -> tuple[str, float]:
    """The volume fraction that says "only this phase"."""
    phases, name = request.template.phases, request.template.phase_called(phase.meaning.phase)
    require(name and len(phases) == 2 and f"alpha.{phases[0]}" in request.template.fields)
    return f"alpha.{phases[0]}", float(name == phases[0])
