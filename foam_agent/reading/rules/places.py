"""Where a field's value holds: at the place that is named, or else where the template has just one for it."""

import math

from foam_agent.knowledge.matching.descriptions import is_fitting
from foam_agent.openfoam.molecules import MOLECULAR_START
from foam_agent.openfoam.patches import words
from foam_agent.problem.requirements import Boundary, Region
from foam_agent.reading.rules.claims import Claim
from foam_agent.reading.rules.clauses import Clause, require
from foam_agent.reading.rules.fills import ball_of
from foam_agent.reading.rules.owners import (
    FAR_FIELD,
    INLET,
    OBSTACLE,
    OUTLET,
    WALL,
    Place,
    boundaries_in,
    holder_of,
    places_in,
)
from foam_agent.reading.rules.request import Request
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import first, having, saying, use
from foam_agent.reading.rules.vocabulary import Meaning, glossary, key_of

# These are set from outside: everywhere alike, or on the one boundary that is not at zero.
_APPLIED_FIELDS = ("B", "phi")


def field_name(claim: Claim, template: Template) -> str:
    phases = [each.meaning.phase for each in claim.clause.having("phase")]
    if claim.subject.kind == "measure":
        return claim.subject.name
    return template.field_of(claim.subject.name, phases[0] if len(phases) == 1 else "")


def places_of(claim: Claim, request: Request) -> list[Place]:
    clause, holder = claim.clause, claim.holder
    if holder is not clause:
        if claim.value.has("constant") and claim.subject.key == "U" and not claim.number.value:
            return ["initial"]
        # "Nose surface temperature 700 K" names no boundary that we know, and is not the fluid's either.
        noun = first(clause.before(claim.name or claim.value), ("at", "is", "filler"))
        require(not (noun.has("surface") and not noun.subjects))
        if holder and clause.having("several"):
            # "Both at 320 K" is said of a list of places.
            require(len(places := places_in(holder.tokens)) > 1)
            return places
        holder = holder if holder and _carries(claim, holder, request) else None
    if not holder or _is_in_a_stream(claim, request.template):
        return _usual_places(claim, request)
    before, after = clause.before(claim.value), clause.after(claim.value)
    if having(before, "initial") and first(after).has("unknown", "case"):
        # In "initially at 60 bar, it empties through the nozzle" the boundary belongs to the verb.
        holder = Clause(before[::-1])
    stated = stated_places(holder, request)
    places = [own for place in stated for own in _in_template(place, claim, holder, request)]
    if any(isinstance(place, Region) for place in places):
        holder.take("half")
        return [place for place in places if place != "initial"]
    if places == ["initial"] and clause.having("condition") and (patch := holder_of(clause, "boundary")):
        # "Fixed at the internal value of 1 bar" gives both.
        places += stated_places(patch, request)
    return places


def stated_places(holder: Clause, request: Request) -> list[Place]:
    for token in holder.having("boundary"):
        # "The inner wall" picks some boundaries in a way unknown to us, unless the word is a stated body's.
        word = first(holder.before(token))
        if (word.has("unknown", "part") or word.says("hot", "cold")) and not (word.has("place") or word.used):
            fits = [word.word in each.quote.lower() for each in request.geometry if each.kind == "body"]
            require(token.has("role.obstacle") and fits and all(fits))
            word.used = True
    places = places_in(holder.tokens)
    if WALL in places and holder.take("other"):
        return [*(place for place in places if place != WALL), *_other_walls(request)]
    return places


def _other_walls(request: Request) -> list[Boundary]:
    earlier = [
        each.boundary
        for each in request.bound
        if each.kind == "boundary_value"
        or (each.kind == "boundary_condition" and not each.condition.endswith(("empty", "wallFunction")))
    ]
    if all(map(request.template.has_trait, ("moving wall", "closed", "square"))) and not request.is_reshaped:
        # The top is the lid, which is not among the walls at rest.
        earlier = [each for each in earlier if each.side != "top"]
    others = [Boundary(name=name) for name in request.template.walls if all(name != e.name for e in earlier)]
    require(others and all(each.name or each.role not in (None, "wall") for each in earlier))
    return others


def _in_template(place: Place, claim: Claim, holder: Clause, request: Request) -> list[Place]:
    """What a place in general words comes to in this case."""
    template = request.template
    if not isinstance(place, Boundary):
        return [ball_of(request) if place == Region() else place]
    # "On the left" is a part of the domain, if the template starts this field by parts.
    is_divided = template.varies_at_start(claim.subject.name)
    is_side = place == Boundary(side=place.side) and not holder.saying("boundary", "patch", "face", "end")
    if is_divided and template.pressure_sides and holder.saying("sides"):
        return [Region(side="left"), Region(side="right")]
    if is_side and (is_divided or holder.having("half")):
        return [Region(side=place.side)]
    if place in (INLET, OUTLET) or (place == WALL and claim.subject.key == "T"):
        return [_the_one(place, claim, holder, request)]
    is_stream = place == FAR_FIELD and any(each.word.endswith("stream") for each in holder.tokens)
    if is_stream and template.has_inlet_beside_far_field and not request.is_reshaped:
        # The free stream comes in through both.
        return [place, INLET]
    is_speed = claim.subject.key == "U" and any(claim.number.values)
    return [_moving(place, claim, holder, template) if is_speed else place]


def _the_one(role: Boundary, claim: Claim, holder: Clause, request: Request) -> Boundary:
    """ "The inlet" is not all of several that the template gives different values, and nor is "the wall"."""
    template = request.template
    held = template.fixed_values(template.field_of(claim.subject.name))
    inlets = [patch for patch in template.driving_patches if "wall" not in patch.lower()]
    outlets = [patch for patch in held if "outlet" in patch.lower()]
    own = {INLET: inlets, OUTLET: outlets}.get(role, [each for each in held if each not in inlets + outlets])
    sizes = {round(math.hypot(*held[patch]), 9) for patch in own if patch in held}
    is_plural = holder.having("several") or holder.saying("inlets", "inflows", "jets", "outlets", "walls")
    if request.is_reshaped or is_plural or len(sizes) < 2:
        return role
    require(plain := [patch for patch in own if patch.lower() == role.role])
    return Boundary(name=plain[0])


def _moving(place: Boundary, claim: Claim, holder: Clause, template: Template) -> Boundary:
    """A solid that is given a speed must be said to move. "The wall speed" is that of the one that does."""
    driving = template.driving_patches
    if place == WALL and len(driving) == 1 and "wall" in words(driving[0]):
        require(not holder.saying("walls"))
        return Boundary(name=driving[0])
    # A speed on its surface would not move a body through the mesh.
    require(glossary().get(key_of(place.name or place.role or ""), Meaning()).boundary != OBSTACLE)
    if (place.role in ("wall", "obstacle") and not place.side) or place.name in template.walls:
        is_its_own = place != WALL and first(claim.clause.before(claim.name)).has("place")
        require(is_its_own or holder.having("moves") or claim.clause.having("moves"))
    return place


def _is_in_a_stream(claim: Claim, template: Template) -> bool:
    """A body "at 50 m/s" stands in a stream of that speed. A wall that the tutorial is named after is one."""
    title = words(template.tutorial.name) if template.tutorial and template.driving_patches else []
    bodies = [OBSTACLE, *(Boundary(name=wall) for wall in template.walls if wall in title)]
    places = claim.clause.having("place")
    is_plain = claim.subject.key == "U" and not claim.name and not claim.clause.having("moves", "turns")
    return is_plain and bool(places) and all(each.meaning.boundary in bodies for each in places)


def _carries(claim: Claim, holder: Clause, request: Request) -> bool:
    """Whether a place holds for a value in another clause."""
    clause, field, template = claim.clause, claim.subject.name, request.template
    if holder.having("ball") and template.ball and (phase := first(clause.having("phase"))):
        # The phase that the ball has none of is around it.
        return template.ball[1:] != (f"alpha.{template.phase_called(phase.meaning.phase)}", 0)
    if clause.joint not in ("comma", "and") or holder.having("colon"):
        return True
    # In "left 5 bar, right 1 bar, temperature 300 K" the last value is not the last place's alone.
    placed = {each.clause: each.subject.name for each in request.claims if each.holder is each.clause}
    is_after_a_list = clause.joint == "comma" and holder in placed and holder in clause.earlier
    if is_after_a_list and placed.get(holder.previous, field) != field:
        return False
    # In "hot wall 350 K, pressure 1 bar" the pressure is not the wall's, since a wall sets none.
    names = {each.name for each in boundaries_in(holder.tokens) if each.name}
    is_outlet = "outlet" in str(names).lower() and holder.anchor and claim.name
    is_free = is_outlet and not clause.having("condition")
    is_selective = names and field in template.fields and (field in ("p", "h") or is_free)
    return not is_selective or not names.isdisjoint(template.fixed_values(field))


def _usual_places(claim: Claim, request: Request) -> list[Place]:
    """Where a value with no stated place belongs: on the one boundary that sets it, or else inside."""
    template, name = request.template, claim.subject.name
    if claim.subject.key == "angular_speed":
        return [Boundary(role="moving_wall")]
    if name == "U" or claim.subject.key == "turbulence_intensity":
        return [_driver(claim, request)]
    require(claim.subject.kind == "field")
    fixed, start = template.fixed_values(field_name(claim, template)), template.start_of(name)
    driven: list[Place] = [Boundary(name=patch) for patch, value in fixed.items() if any(value)]
    if name in _APPLIED_FIELDS and any(start) and all(value == start for value in fixed.values()):
        return ["initial", *driven]
    if name in _APPLIED_FIELDS and len(driven) == 1:
        return driven
    # In "the burner at 500 K" the value is the burner's, and not that of all the fluid.
    noun = first(claim.clause.before(claim.value), ("glue", "subjects"))
    require(not (noun.has("thing") and not noun.has("phase") and is_fitting(noun.text)))
    # Molecules that stream in on every side are one gas.
    is_one_gas = template.case.has(MOLECULAR_START) and not template.walls
    require(name != "h0" and not template.varies_at_start(name))
    # The room's temperature is not that of a fuel which flows into it.
    is_fed = "inertSpecie" in template.constants and len(template.driving_patches) == 1
    if name == "T" and is_fed and (around := saying(claim.clause.before(claim.value)[:3], "ambient", "room")):
        use(around)
        return ["initial"]
    require(len(fixed) < 2 or is_one_gas)
    if name == "p" and template.unit_of("p") == "m^2/s^2" and fixed:
        return [Boundary(name=next(iter(fixed)))]
    if name == "p" and start and any(value and value != start for value in fixed.values()):
        # This difference drives the flow, and one pressure for both would stop it.
        require(not template.driving_patches)
        return ["initial"]
    return ["initial", *(Boundary(name=patch) for patch in fixed if patch not in template.walls)]


def _driver(claim: Claim, request: Request) -> Place:
    template = request.template
    given = template.fixed_values(template.field_of("U"))
    # A speed along the normal beside a vector is a side stream's.
    driving = template.driving_patches
    driving = [patch for patch in driving if len(given[patch]) != 1] or driving
    if not given and claim.subject.name == "U" and template.case.has(MOLECULAR_START):
        return "initial"
    if len(driving) == 1 and not request.is_reshaped:
        return Boundary(name=driving[0])
    require(request.is_reshaped or len({tuple(given[patch]) for patch in driving}) == 1)
    return INLET
