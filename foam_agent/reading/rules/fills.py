"""The parts of the domain that phases fill at the start: a level, a column, a box or a ball."""

from itertools import product

import numpy as np

from foam_agent.openfoam.blocks import Blocks
from foam_agent.problem.requirements import InitialValue, Region, Requirement
from foam_agent.problem.units import find_quantities
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.draft import Draft, Fact
from foam_agent.reading.rules.flow import stated_values
from foam_agent.reading.rules.places import AmbiguousError, is_phase
from foam_agent.reading.rules.template import SET_FIELDS, Template
from foam_agent.reading.rules.tokens import Token, use

_EDGE = 1e-9


def is_filled_part(owner: Token, clauses: list[Clause], draft: Draft) -> bool:
    """Where the vessel is itself a column, "a water column" is its contents only if it has no width."""
    if not draft.template.phases or not (owner.has("column") or is_phase(owner)):
        return False
    tokens = [token for clause in clauses for token in clause.tokens]
    if not owner.has("vessel"):
        return True
    has_width = any(
        any(each.key == "width" for each in token.subjects)
        or (token.quantity and token.quantity.shape == "product" and token.quantity.unit)
        for token in tokens
    )
    return not has_width and any(map(is_phase, tokens[: tokens.index(owner)][-1:]))


def resized_box(fact: Fact, clauses: list[Clause], draft: Draft) -> list[Requirement]:
    """The box that the template fills, grown from its low corner to a stated size or level."""
    template, vertical = draft.template, draft.template.vertical
    tokens = [token for clause in clauses for token in clause.tokens]
    earlier = next((each for each in draft.found[::-1] if each.kind == "initial_value" and each.region), None)
    corners = list(template.filled_box)
    if earlier and earlier.kind == "initial_value" and earlier.region and earlier.region.low:
        corners = [*earlier.region.low, *(earlier.region.high or ())]
    else:
        earlier = None
    sides = {"width": "x", "length": "x", "height": vertical, "level": vertical}
    if fact.name and fact.name.text.lower() == "deep" and not any(token.has("column") for token in tokens):
        sides["depth"] = vertical
    axes = ["x", vertical] if fact.quantity.shape == "product" else [sides.get(fact.subject.key, "")]
    sizes = list(fact.quantity.values) if fact.quantity.shape == "product" else stated_values(fact)
    if len(corners) != 6 or "" in axes or len(axes) != len(sizes):
        raise AmbiguousError
    for axis, size in zip(map("xyz".index, axes), sizes, strict=True):
        # A box that starts outside the domain does not tell where the floor or the wall is.
        if corners[axis] < 0 or (fact.subject.key == "level" and corners[axis]):
            raise AmbiguousError
        corners[axis + 3] = corners[axis] + size
    field, value = _contents(fact, draft)
    quoted = [clause for clause in clauses[: clauses.index(fact.clause) + 1] if clause.anchor]
    if earlier:
        draft.found.remove(earlier)
    use(token for token in tokens if token.has("column", "initial"))
    quote = draft.quote(*(quoted if earlier else [fact.clause]))
    return [
        InitialValue(
            quote=quote, field=field, value=[value], region=Region(low=corners[:3], high=corners[3:])
        )
    ]


def with_levels_spanning(found: list[Requirement], template: Template) -> list[Requirement]:
    """A level holds from wall to wall, also in a domain that the request makes wider than the template's."""
    sizes = {"xyz".index(each.axis): each.size for each in found if each.kind == "extent"}
    blocks = Blocks.of(template.case) if sizes and len(template.filled_box) == 6 else None
    if not blocks or blocks.vertices is None:
        return found
    low, high = np.reshape(template.filled_box, (2, 3))
    reach = {
        "low": low <= blocks.vertices.min(axis=0) + _EDGE,
        "high": high >= blocks.vertices.max(axis=0) - _EDGE,
    }

    def spanning(stated: InitialValue) -> InitialValue:
        if not (stated.region and len(stated.region.low or ()) == len(stated.region.high or ()) == 3):
            return stated
        said = {value for each in find_quantities(stated.quote) for value in each.values}
        corners = stated.region.model_dump()
        for (end, own, sign), (axis, size) in product((("low", low, -1), ("high", high, 1)), sizes.items()):
            if reach[end][axis] and corners[end][axis] == own[axis] and own[axis] not in said:
                corners[end][axis] += sign * size
        return stated.model_copy(update={"region": Region(**corners)})

    return [spanning(each) if isinstance(each, InitialValue) else each for each in found]


def _contents(fact: Fact, draft: Draft) -> tuple[str, float]:
    """What the template's box holds. The phase that the size is said of has to be that one."""
    if not (filling := draft.template.filling):
        raise AmbiguousError
    field, value = filling
    own = [token for token in fact.clause.tokens if is_phase(token)]
    lead = [token for token in fact.clause.before(fact.value) if token in own]
    for token in (lead or own)[:1]:
        is_its_field = field == f"alpha.{draft.template.phase_called(token.meaning.phase)}"
        if value == (0 if is_its_field else 1):
            raise AmbiguousError
    return field, value


def filled_part(clause: Clause, draft: Draft) -> list[Requirement]:
    """ "Water fills the box from here to there", and "air fills the rest"."""
    phase = next(filter(is_phase, clause.tokens), None)
    place = next((token for token in clause.tokens if token.region or token.has("rest")), None)
    if not phase or not place or not draft.template.phases:
        return []
    use(token for token in clause.tokens if token.is_place and not token.meaning.boundary)
    clause.take("ball", "box", "column")
    if place.region:
        return [fraction(phase, place.region, draft.quote(clause), draft)]
    wanted = fraction(phase, None, draft.quote(clause), draft)
    defaults = draft.template.case.get(SET_FIELDS, "defaultFieldValues") or ""
    return [] if f"{wanted.field} {wanted.value[0]:g} " in defaults else [wanted]


def resized_ball(clause: Clause, draft: Draft) -> list[Requirement]:
    """The template's own ball, at a stated place or size, holds what it held."""
    token = next(iter(clause.cued("resized")), None)
    if not token or not draft.template.ball or (not clause.anchor and any(map(is_phase, clause.tokens))):
        return []
    _, field, value = draft.template.ball
    if draft.template.phases and not field.startswith("alpha"):
        # Another utility draws the ball's phase, which would stay behind.
        raise AmbiguousError
    token.used = True
    return [InitialValue(quote=draft.quote(clause), field=field, value=[value], region=token.region)]


def fraction(phase: Token, region: Region | None, quote: str, draft: Draft) -> InitialValue:
    """The volume fraction that says "only this phase"."""
    phases = draft.template.phases
    name = draft.template.phase_called(phase.meaning.phase)
    if not name or len(phases) != 2 or f"alpha.{phases[0]}" not in draft.template.fields:
        raise AmbiguousError
    return InitialValue(quote=quote, field=f"alpha.{phases[0]}", value=[name == phases[0]], region=region)
