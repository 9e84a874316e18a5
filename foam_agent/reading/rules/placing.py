"""Where a field's value holds: at the place that is named, or else where the template has one."""

import math
from itertools import takewhile

from foam_agent.openfoam.molecules import MOLECULAR_START
from foam_agent.openfoam.patches import words
from foam_agent.problem.requirements import (
    Boundary,
    BoundaryCondition,
    BoundaryValue,
    Region,
)
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.draft import Draft, Fact
from foam_agent.reading.rules.glossary import Meaning, glossary, key_of
from foam_agent.reading.rules.places import (
    AmbiguousError,
    Place,
    is_boundary,
    is_phase,
    is_place,
    owner_of,
    places_in,
)
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token, use

WALL = Boundary(role="wall")
_INLET = Boundary(role="inlet")
_INLETS = ("inlets", "inflows", "jets", "intakes")
_FAR_FIELD = Boundary(role="far_field")
# Conditions that single out no wall, so that "the other walls" does not refer to them.
_NAMES_NO_WALL = ("empty", "wallFunction")
_APPLIED_FIELDS = ("B", "phi")


def places_of(fact: Fact, clauses: list[Clause], draft: Draft) -> list[Place]:
    owner = owner_of(fact.clause, clauses, is_place)
    if fact.value.meaning.constant and fact.subject.key == "U" and owner is not fact.clause:
        return ["initial"]
    if both := _both_inflows(fact, clauses, draft):
        return both
    is_borrowed = owner and owner is not fact.clause and fact.clause.speaks_of_several
    if owner and is_borrowed and len(places_in(owner.tokens)) < 2:
        raise AmbiguousError
    if owner is not fact.clause and _is_of_some_surface(fact):
        raise AmbiguousError
    if not owner or (owner is not fact.clause and not _carries(fact, owner, clauses, draft)):
        return _usual_places(fact, draft)
    if _is_stream_past(fact, owner, draft.template):
        return _usual_places(fact, draft)
    if _is_on_both_sides(fact, owner, draft.template):
        places_in(owner.tokens)
        return [Region(side="left"), Region(side="right")]
    return _named_places(fact, owner, clauses, draft)


def _named_places(fact: Fact, owner: Clause, clauses: list[Clause], draft: Draft) -> list[Place]:
    places = [_as_part(place, fact, owner, draft) for place in stated_places(owner, draft)]
    places = [_the_inlet(fact, owner, draft) if place == _INLET else place for place in places]
    places = [_the_wall(fact, owner, draft.template) if place == WALL else place for place in places]
    if any(isinstance(place, Region) for place in places):
        places = [place for place in places if place != "initial"]
    if places[:1] == ["initial"] and _tells_on(fact):
        places = ["initial"]
    is_stream = any(token.text.lower().endswith("stream") for token in owner.tokens) and places == [
        _FAR_FIELD
    ]
    if is_stream and not draft.is_reshaped and _has_inlet_beside_far_field(draft.template):
        places.append(_INLET)
    if places == ["initial"] and any(token.meaning.condition for token in fact.clause.tokens):
        # "Fixed at the internal value of 1 bar" gives both.
        patch = owner_of(fact.clause, clauses, is_boundary)
        places += stated_places(patch, draft) if patch else []
    if fact.subject.key == "U" and any(fact.quantity.values):
        for place in places:
            _require_motion(place, fact, owner, draft)
    return places


def _tells_on(fact: Fact) -> bool:
    """In "initially at 60 bar, it empties through the nozzle" the boundary belongs to the verb."""
    if any(map(is_boundary, fact.clause.before(fact.value))):
        return False
    later = fact.clause.after(fact.value)
    between = list(takewhile(lambda token: not is_place(token), later))
    has_verb = any(token.is_unknown or token.has("case") for token in between)
    return has_verb and len(between) < len(later) and between[-1].text.lower() in ("its", "the", "a", "an")


def _is_on_both_sides(fact: Fact, owner: Clause, template: Template) -> bool:
    """Where the template starts a field in two parts, "both sides" are those parts."""
    named = [token.text.lower() for token in owner.tokens if is_place(token) and not token.has("initial")]
    is_divided = template.varies_at_start(fact.subject.name) and template.is_box_at_low_pressure() is not None
    return is_divided and named == ["sides"]


def _the_wall(fact: Fact, owner: Clause, template: Template) -> Boundary:
    """ "The wall speed" is that of the one wall that drives the flow."""
    driving = template.driving_patches()
    is_one = len(driving) == 1 and all(token.text.lower() != "walls" for token in owner.tokens)
    is_speed = fact.subject.key == "U" and any(fact.quantity.values)
    return Boundary(name=driving[0]) if is_speed and is_one and "wall" in words(driving[0]) else WALL


def _the_inlet(fact: Fact, owner: Clause, draft: Draft) -> Boundary:
    """ "The inlet" is not all of several that the template gives different values."""
    template = draft.template
    held = template.fixed_values(template.field_of(fact.subject.name))
    inlets = [patch for patch in template.driving_patches() if patch in held and "wall" not in patch.lower()]
    is_plural = owner.speaks_of_several or any(token.text.lower() in _INLETS for token in owner.tokens)
    if draft.is_reshaped or is_plural or len({round(math.hypot(*held[patch]), 9) for patch in inlets}) < 2:
        return _INLET
    plain = [patch for patch in inlets if patch.lower() == "inlet"]
    if not plain:
        raise AmbiguousError
    return Boundary(name=plain[0])


def _both_inflows(fact: Fact, clauses: list[Clause], draft: Draft) -> list[Place]:
    """ "Both at 320 K", after the sentence has named the case's two inlets."""
    if any(map(is_place, fact.clause.tokens)) or all(
        each.text.lower() != "both" for each in fact.clause.tokens
    ):
        return []
    earlier = (
        token.meaning.boundary for each in clauses[: clauses.index(fact.clause)] for token in each.tokens
    )
    names = list(dict.fromkeys(boundary.name for boundary in earlier if boundary and boundary.name))
    is_pair = len(names) == 2 and set(names) == set(draft.template.driving_patches())
    return [Boundary(name=name) for name in names] if is_pair else []


def _is_of_some_surface(fact: Fact) -> bool:
    """ "Nose surface temperature 700 K" names no boundary that we know, and is not the fluid's either."""
    named = fact.name if fact.name and fact.name in fact.clause.tokens else fact.value
    lead = [token for token in fact.clause.before(named) if not token.has("at", "is", "filler")][:1]
    return any(token.has("surface") and not token.used and not token.subjects for token in lead)


def _is_stream_past(fact: Fact, owner: Clause, template: Template) -> bool:
    """An aerofoil "at 50 m/s" stands in a stream of that speed."""
    places = [token for token in owner.tokens if is_place(token)]
    title = words(template.tutorial.name) if template.tutorial else []
    # A wall that the tutorial is named after is its body.
    bodies = [
        Boundary(name=wall) for wall in template.walls() if wall in title and template.driving_patches()
    ]
    is_body = all(token.meaning.boundary in (Boundary(role="obstacle"), *bodies) for token in places)
    is_plain = not fact.name and not any(each.cued("moves", "turns") for each in (owner, fact.clause))
    return fact.subject.key == "U" and is_body and is_plain and owner is fact.clause


def _has_inlet_beside_far_field(template: Template) -> bool:
    """If so, the free stream comes in through both."""
    kinds = [template.condition("U", patch) for patch in template.patches]
    return "fixedValue" in (template.condition("U", patch) for patch in template.driving_patches()) and any(
        "freestream" in kind.lower() for kind in kinds
    )


def stated_places(owner: Clause, draft: Draft) -> list[Place]:
    for token in filter(is_place, owner.tokens):
        boundary, word = token.meaning.boundary, next(iter(owner.before(token)), None)
        if boundary and word and _qualifies(word):
            bodies = [each.quote.lower() for each in draft.found if each.kind == "body"]
            word.used = boundary.role == "obstacle" and bool(bodies)
            word.used &= all(word.text.lower() in quote for quote in bodies)
            if not word.used:
                raise AmbiguousError
    places = places_in(owner.tokens)
    if WALL not in places or not owner.take("other"):
        return places
    earlier = [
        each.boundary
        for each in draft.found
        if isinstance(each, BoundaryValue)
        or (isinstance(each, BoundaryCondition) and not each.condition.endswith(_NAMES_NO_WALL))
    ]
    if all(map(draft.template.has_trait, ("moving wall", "closed", "square"))) and not draft.is_reshaped:
        # The top is the lid, which is not among the walls at rest.
        earlier = [each for each in earlier if each.side != "top"]
    if any(not boundary.name and boundary.role in (None, "wall") for boundary in earlier):
        raise AmbiguousError
    others = [name for name in draft.template.walls() if all(name != each.name for each in earlier)]
    if not others:
        raise AmbiguousError
    return [*(place for place in places if place != WALL), *(Boundary(name=name) for name in others)]


def _qualifies(token: Token) -> bool:
    """Whether a word picks out some boundaries in a way unknown to us: "the inner wall"."""
    if token.is_place or token.used:
        return False
    is_strange = (token.is_unknown or token.has("part")) and not token.has("case")
    return is_strange or token.text.lower() in ("hot", "cold")


def _carries(fact: Fact, owner: Clause, clauses: list[Clause], draft: Draft) -> bool:
    """In "hot wall 350 K, pressure 1 bar" the pressure is not the wall's, since a wall sets none."""
    if fact.clause.joint != "comma" and fact.clause.joint != "and":
        return True
    names = [token.meaning.boundary.name for token in owner.tokens if token.meaning.boundary]
    field = fact.subject.name
    if _is_around_ball(fact, draft.template) or (field == "h" and names and not owner.cued("colon")):
        return False
    if owner.cued("colon"):
        return True
    if _closes_a_list(fact, owner, clauses, draft):
        return False
    is_outlet = any("outlet" in str(token.meaning.boundary).lower() for token in owner.tokens)
    is_named = fact.name and not any(token.meaning.condition for token in fact.clause.tokens)
    is_selective = field == "p" or (is_outlet and is_named and owner.value is None and owner.anchor)
    if field not in draft.template.fields or not any(names) or not is_selective:
        return True
    return any(name in draft.template.fixed_values(field) for name in names)


def _closes_a_list(fact: Fact, owner: Clause, clauses: list[Clause], draft: Draft) -> bool:
    """In "left 5 bar, right 1 bar, temperature 300 K" the last value is not the last place's alone."""
    index = clauses.index(owner)
    if fact.clause.joint != "comma" or not 0 < index < clauses.index(fact.clause):
        return False
    pair = clauses[index - 1 : index + 1]
    is_list = all(any(map(is_place, each.tokens)) and each.anchor and each.anchor.quantity for each in pair)
    is_repeated = any(
        getattr(each, "field", "") == fact.subject.name and each.quote == draft.quote(pair[0])
        for each in draft.found
    )
    return is_list and not is_repeated


def _as_part(place: Place, fact: Fact, owner: Clause, draft: Draft) -> Place:
    """Read "on the left" as a part of the domain, if the template starts this field by parts."""
    words = {token.text.lower() for token in owner.tokens}
    is_patch = words & {"boundary", "patch", "face", "end"}
    if not isinstance(place, Boundary) or not place.side or place.role or is_patch:
        return place
    if owner.take("half") or draft.template.varies_at_start(fact.subject.name):
        return Region(side=place.side)
    return place


def _require_motion(place: Place, fact: Fact, owner: Clause, draft: Draft) -> None:
    """In "a cylinder at 2 m/s" it is most likely the stream that moves."""
    if not isinstance(place, Boundary):
        return
    named_as = glossary().get(key_of(place.name or place.role or ""), Meaning()).boundary
    if named_as == Boundary(role="obstacle"):
        # A speed on its surface would not move a body through the mesh.
        raise AmbiguousError
    is_solid = (place.role in ("wall", "obstacle") and not place.side) or place.name in draft.template.walls()
    if is_solid and not owner.cued("moves") and not fact.clause.cued("moves"):
        named = fact.clause.before(fact.name)[:1] if fact.name in fact.clause.tokens and fact.name else []
        if not any(token.is_place for token in named) or place == WALL:
            raise AmbiguousError


def _usual_places(fact: Fact, draft: Draft) -> list[Place]:
    """Where a value with no stated place belongs: on the one boundary that sets it, or else inside."""
    template, name = draft.template, fact.subject.name
    if fact.subject.key == "angular_speed":
        return [Boundary(role="moving_wall")]
    if name == "U" or (fact.subject.kind == "measure" and name == "k"):
        return [_driver(name, draft)]
    phases = [token.meaning.phase for token in filter(is_phase, fact.clause.tokens)]
    fixed = template.fixed_values(template.field_of(name, phases[0]) if len(phases) == 1 else name)
    if name == "T" and _is_of_surroundings(fact, template):
        use(token for token in fact.clause.tokens if token.text.lower() == "ambient")
        return ["initial"]
    if name in _APPLIED_FIELDS:
        # These are set from outside: everywhere alike, or on the one boundary that is not at zero.
        start = template.start_of(name)
        driven = [Boundary(name=patch) for patch, value in fixed.items() if any(value)]
        if any(start) and all(value == start for value in fixed.values()):
            return ["initial", *driven]
        if len(driven) == 1:
            return [*driven]
    # Molecules that stream in on every side are one gas.
    is_one_gas = template.case.has(MOLECULAR_START) and not template.walls()
    is_divided = template.varies_at_start(name) or (len(fixed) > 1 and not is_one_gas)
    if fact.subject.kind == "measure" or name == "h0" or is_divided:
        raise AmbiguousError
    if name == "p" and template.is_kinematic() and fixed:
        return [Boundary(name=next(iter(fixed)))]
    start = template.start_of(name)
    if name == "p" and start and any(value and value != start for value in fixed.values()):
        # This difference drives the flow, and one pressure for both would stop it.
        if template.driving_patches():
            raise AmbiguousError
        return ["initial"]
    return ["initial", *(Boundary(name=patch) for patch in fixed if patch not in template.walls())]


def _is_around_ball(fact: Fact, template: Template) -> bool:
    """Whether the value is said of the phase that the template's ball has none of."""
    phases = [template.phase_called(token.meaning.phase) for token in filter(is_phase, fact.clause.tokens)]
    is_absent = template.ball and len(phases) == 1 and template.ball[1:] == (f"alpha.{phases[0]}", 0)
    return bool(is_absent) and fact.subject.kind == "field"


def _is_of_surroundings(fact: Fact, template: Template) -> bool:
    """The room's temperature is not that of a fuel which flows into it."""
    said = {token.text.lower() for token in fact.clause.before(fact.value)[:3]}
    is_fed = "inertSpecie" in template.constants and len(template.driving_patches()) == 1
    is_around = is_fed and not said.isdisjoint(("ambient", "room"))
    return is_around and fact.subject.kind == "field" and not template.varies_at_start("T")


def _driver(name: str, draft: Draft) -> Place:
    """What drives the flow."""
    template = draft.template
    given = template.fixed_values(template.field_of("U"))
    # A speed along the normal beside a vector is a side stream's.
    driving = [
        patch for patch in template.driving_patches() if len(given[patch]) != 1
    ] or template.driving_patches()
    if not given and name == "U" and template.case.has(MOLECULAR_START):
        return "initial"
    if len(driving) == 1 and not draft.is_reshaped:
        return Boundary(name=driving[0])
    if len({tuple(given[patch]) for patch in driving}) == 1 or draft.is_reshaped:
        return _INLET
    raise AmbiguousError
