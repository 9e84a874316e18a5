"""The values of fields, and the conditions on boundaries."""

import math
import re
from dataclasses import replace

from foam_agent.geometry.incidence import at_incidence
from foam_agent.knowledge.kinds import evidence
from foam_agent.knowledge.vocabulary import term
from foam_agent.openfoam.pressure import has_absolute_pressure
from foam_agent.problem.fluids import ATMOSPHERE
from foam_agent.problem.requirements import (
    Boundary,
    BoundaryCondition,
    BoundaryValue,
    InitialValue,
    Region,
    Requirement,
)
from foam_agent.problem.units import Quantity
from foam_agent.reading.rules.claims import Claim
from foam_agent.reading.rules.clauses import Clause, require
from foam_agent.reading.rules.owners import FAR_FIELD, OBSTACLE, WALL, boundaries_in, holder_of
from foam_agent.reading.rules.places import field_name, places_of, stated_places
from foam_agent.reading.rules.relative_sizes import temperature_gap
from foam_agent.reading.rules.request import Request
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token, having, use

_PATCH_TYPES = ("wall", "empty", "symmetry", "symmetryPlane", "cyclic")
_OF_WALLS = ("noSlip", "WallFunction", "wallFunction")
_SCALED_PRESSURE = 100


def field_values(claim: Claim, request: Request) -> list[Requirement]:
    clause, key, template = claim.clause, claim.subject.key, request.template
    if key == "U" and claim.values == [0] and _explains_no_slip(clause):
        clause.take("place")
        return []
    require(claim.subject.kind == "measure" or _is_by_mass(claim, request))
    name, number = field_name(claim, template), with_datum(claim, template)
    values = replace(claim, number=number).values
    if not name.startswith(("U", "hU")):
        values = along(template.start_of(name), values)
    direction = _direction(claim, request)
    stated = {
        "quote": clause.quote,
        "field": name,
        "value": values,
        "unit": number.unit,
        "datum": number.datum,
    }
    places = places_of(claim, request)
    if key == "U" and (angles := request.claims_on("incidence")):
        require(not direction and len(values) == len(places) == 1 and isinstance(places[0], Boundary))
        places, direction = places if request.mesh else [FAR_FIELD], _inclined(angles[0], request)
    clause.take("moves", "turns" if key == "angular_speed" else "", "heats" if key == "T" else "")
    found: list[Requirement] = []
    for place in places:
        if isinstance(place, Boundary):
            how = {"measure": key if claim.subject.kind == "measure" else "value", "direction": direction}
            found.append(BoundaryValue.model_validate(stated | how | _profile(clause) | {"boundary": place}))
        else:
            require(claim.subject.kind == "field")
            vector = [values[0] * part + 0 for part in direction] if direction else values
            region = place if isinstance(place, Region) else None
            found.append(InitialValue.model_validate(stated | {"value": vector, "region": region}))
    return found


def with_datum(claim: Claim, template: Template) -> Quantity:
    """What a pressure is counted from may stand apart from its number: "a gauge pressure of 5 psi"."""
    number = claim.number
    if claim.subject.name not in ("p", "p_rgh") or (number.unit != "Pa" and any(number.values)):
        return number
    if claim.value.has("constant") and number.value == ATMOSPHERE:
        is_kinematic = template.unit_of("p") == "m^2/s^2"
        return (
            replace(number, values=(0,), unit="m^2/s^2")
            if is_kinematic
            else replace(number, datum="absolute")
        )
    if (words := claim.clause.take("gauge", "absolute")) and not number.datum:
        number = replace(number, unit="Pa", datum="gauge" if words[0].has("gauge") else "absolute")
    # An atmosphere means nothing to a gas whose pressure is scaled to about one.
    is_scaled = 0 < sum(template.start_of("p")) < _SCALED_PRESSURE and has_absolute_pressure(template.case)
    require(not (number.datum == "gauge" and is_scaled))
    return number


def along(present: list[float], values: list[float]) -> list[float]:
    """A vector that is given one number keeps its direction."""
    if len(values) != 1 or len(present) != 3:
        return values
    require(any(present) or not values[0])
    return [values[0] * part / (math.hypot(*present) or 1) for part in present]


def _is_by_mass(claim: Claim, request: Request) -> bool:
    """A percentage of a gas is as often one of its volume, and the 1 of "1 water droplet" is no share."""
    template, name = request.template, claim.subject.name
    if template.unit_of(name) != "1" or "inertSpecie" not in template.constants or "." in name:
        return True
    is_loose = claim.number.unit or claim.name in having(claim.clause.after(claim.value), "after")
    return not is_loose or any(re.search("mass|weight|wt", each.word) for each in request.tokens)


def _explains_no_slip(clause: Clause) -> bool:
    is_elsewhere = any(each.meaning.boundary != WALL for each in clause.having("boundary"))
    return not is_elsewhere and _states(clause.previous, "noSlip U")


def _states(clause: Clause, condition: str) -> bool:
    return any(token.meaning.condition == condition for token in clause.tokens)


def _direction(claim: Claim, request: Request) -> list[float] | None:
    clause = claim.clause
    # In 3D the sense of a rotation depends on where one stands, so there it is left unread.
    if claim.subject.key == "angular_speed" and request.is_flat:
        own = [clause, *(each for each in clause.later[:1] if not each.anchor)]
        for sense in (token for each in own for token in each.take("clockwise", "anticlockwise")):
            return [0.0, 0.0, -1.0 if sense.has("clockwise") else 1.0]
    axes = request.axes(clause) if claim.subject.key in ("U", "hU") else []
    if not axes or claim.value.has("#vector"):
        return None
    require(len(axes) == 1)
    return [float(axes[0][0] * (axis == axes[0][1])) for axis in "xyz"]


def _profile(clause: Clause) -> dict[str, str]:
    if not (clause.take("parabolic") or (not clause.previous.anchor and clause.previous.take("parabolic"))):
        return {}
    return {"profile": "parabolic_peak" if clause.take("peak") else "parabolic_mean"}


def incidence(claim: Claim, request: Request) -> list[Requirement]:
    """The stated speed, or else the template's, along an angle of attack."""
    speeds, quote = request.claims_on("field.U"), claim.clause.quote
    require(len(request.claims_on("incidence")) == 1 and len(speeds) <= 1 and (speeds or not request.mesh))
    if speeds:
        return [each.model_copy(update={"quote": quote}) for each in field_values(speeds[0], request)]
    speed = [math.hypot(*request.template.start_of("U"))]
    direction = _inclined(claim, request)
    return [BoundaryValue(quote=quote, boundary=FAR_FIELD, field="U", value=speed, direction=direction)]


def _inclined(angle: Claim, request: Request) -> list[float]:
    """Only where it is known which way is up: on a user's mesh, or an aerofoil that has an angle already."""
    radians = angle.values[0] if angle.number.unit else math.radians(angle.values[0])
    if request.mesh:
        return list(at_incidence(request.mesh.forward, request.mesh.up, radians))
    template, stream = request.template, request.template.start_of("U")
    require(template.tutorial and term("aerofoil") in evidence(template.tutorial) and not request.is_reshaped)
    require(all("freestream" in template.condition("U", patch) for patch in template.driving_patches))
    require(len(stream) == 3 and stream[0] > abs(stream[1]) > 0 and not stream[2])
    return [math.cos(radians), math.sin(radians), 0.0]


def temperature_difference(claim: Claim, request: Request) -> list[Requirement]:
    """Between the two walls of a closed case. It counts from the one that is stated, or else the cold one."""
    held = {patch: value[0] for patch, value in request.template.fixed_values("T").items() if len(value) == 1}
    require(len(held) == len(set(held.values())) == 2 and request.template.has_trait("closed"))
    require(all(each == WALL for each in boundaries_in(claim.clause.tokens)) and claim.values[0] > 0)
    cold, hot = (Boundary(name=patch) for patch in sorted(held, key=held.__getitem__))
    stated = {at: each.values[0] for each in request.claims_on("field.T") for at in places_of(each, request)}
    require(stated.keys() <= {cold, hot})
    gap = temperature_gap(claim.number)
    low = stated.get(cold, stated[hot] - gap if hot in stated else min(held.values()))
    return [_at_temperature(claim, cold, low), _at_temperature(claim, hot, low + gap)]


def temperature_offset(claim: Claim, request: Request) -> list[Requirement]:
    """In "the floor is 5 K warmer than that" it counts from the one boundary whose temperature is stated."""
    clause, stated = claim.clause, request.claims_on("field.T")
    own, other = map(boundaries_in, (clause.before(claim.value)[::-1], clause.after(claim.value)))
    sign = 1 if claim.name.says("warmer", "hotter", "above") else -1
    if not stated:
        return _offset_from_template(claim, own, other, sign, request)
    require(len(own) == len(stated) == 1 and stated[0].number.unit)
    bases = [place for place in places_of(stated[0], request) if isinstance(place, Boundary)]
    require(len(bases) == 1 and stated[0].clause.having("boundary") and other in ([], bases) and own != bases)
    base = stated[0].values[0]
    own_value = base + sign * temperature_gap(claim.number)
    return [_at_temperature(claim, bases[0], base), _at_temperature(claim, own[0], own_value)]


def _offset_from_template(
    claim: Claim, own: list[Boundary], other: list[Boundary], sign: int, request: Request
) -> list[Requirement]:
    """From the template's value on the other boundary, which "it" leaves to the clause before."""
    if not other and claim.clause.after(claim.name) and not claim.clause.previous.anchor:
        other = boundaries_in(claim.clause.previous.tokens)
    require(len(own) == len(other) == len(request.claims_on("offset", "difference")) == 1 and own != other)
    base = request.template.fixed_values("T").get(other[0].name or "", [])
    require(len(base) == 1 and not request.is_reshaped)
    own_value = base[0] + sign * temperature_gap(claim.number)
    return [_at_temperature(claim, other[0], base[0]), _at_temperature(claim, own[0], own_value)]


def _at_temperature(claim: Claim, at: Boundary, value: float) -> Requirement:
    return BoundaryValue(quote=claim.clause.quote, boundary=at, field="T", value=[round(value, 9)], unit="K")


def conditions(clause: Clause, request: Request) -> list[Requirement]:
    return [
        BoundaryCondition(quote=clause.quote, boundary=boundary, field=field, condition=condition)
        for word in clause.take("condition")
        for condition in word.meaning.condition.split()[:1]
        for boundary in _boundaries(condition, clause, request)
        for field in _fields(word, clause, request)
    ]


def _boundaries(condition: str, clause: Clause, request: Request) -> list[Boundary]:
    # "Elsewhere" is anywhere but on the boundary that was named before.
    holder = None if not clause.having("boundary") and clause.take("rest") else holder_of(clause, "boundary")
    found = [each for each in stated_places(holder or Clause(), request) if isinstance(each, Boundary)]
    is_open = any(re.search("(?i)inlet|outlet|far_", f"{each.name} {each.role}") for each in found)
    if condition.endswith(_OF_WALLS) and (not found or (holder is not clause and is_open)):
        return [WALL]
    require(found)
    # A body is a solid, whichever patch its faces join.
    return [each for each in found if not (condition == "wall" and request.has_body and each == OBSTACLE)]


def named_fields(clause: Clause) -> dict[Token, str]:
    return {
        each: each.subjects[0].name for each in clause.having("field") if each.subjects[0].kind == "field"
    }


def _fields(word: Token, clause: Clause, request: Request) -> list[str | None]:
    condition, _, own = word.meaning.condition.partition(" ")
    if condition in _PATCH_TYPES:
        return [None]
    use(named := named_fields(clause))
    stated = [*named.values()] or [each.subject.name for each in request.claims if each.clause is clause]
    require(not own or set(stated) <= {own, "p_rgh"})
    if stated or own or condition == "wallFunction":
        return [*dict.fromkeys(stated)] or [own or None]
    if condition == "zeroGradient":
        is_gloss = not clause.having("boundary") and (clause.parent or clause.joint != "and")
        return (
            ["T"]
            if is_gloss and _states(clause.previous, "zeroGradient T")
            else _free(clause, request.template)
        )
    earlier = [each.subject.name for each in request.claims if each.clause is clause.previous]
    require(earlier)
    return [earlier[-1]]


def _free(clause: Clause, template: Template) -> list[str | None]:
    """What "a zero-gradient outlet" speaks of: the main fields that the template does not fix there."""
    names = [str(each.name or each.role) for each in boundaries_in(clause.tokens)]
    main = [name for name in ("U", "p", "T") if name in template.fields]
    if any(map(template.fixed_values, main)) or template.walls:
        require(len(names) == 1 and "out" in names[0].lower() and names[0] in template.patches)
    return [name for name in main if template.fixed_values(name).keys().isdisjoint(names)]
