"""The values of fields and the conditions on boundaries."""

import math
import re

from foam_agent.problem.fluids import ATMOSPHERE
from foam_agent.problem.requirements import (
    Boundary,
    BoundaryValue,
    InitialValue,
    Region,
    Requirement,
)
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.draft import Draft, Fact
from foam_agent.reading.rules.places import (
    AmbiguousError,
    is_phase,
)
from foam_agent.reading.rules.placing import WALL, places_of
from foam_agent.reading.rules.tokens import use


def field_values(fact: Fact, clauses: list[Clause], draft: Draft) -> list[Requirement]:
    clause, name = fact.clause, fact.subject.name
    values, unit = stated_values(fact), fact.quantity.unit
    datum = fact.quantity.datum
    if fact.value.meaning.constant and values == [ATMOSPHERE]:
        is_kinematic = draft.template.is_kinematic()
        values, unit, datum = ([0.0], "m^2/s^2", None) if is_kinematic else (values, "Pa", "absolute")
    if fact.subject.kind == "field" and _may_not_be_by_mass(fact, draft):
        raise AmbiguousError
    if name == "U" and values == [0] and _explains_no_slip(clause, clauses):
        use(token for token in clause.tokens if token.is_place)
        return []
    direction = _sense_of_turning(fact, clauses, draft) or _direction(fact, draft)
    if fact.subject.kind == "field":
        phases = [each.meaning.phase for each in filter(is_phase, clause.tokens)]
        name = draft.template.field_of(name, phases[0] if len(phases) == 1 else "")
    if not name.startswith("U") and fact.subject.key != "hU":
        values = _along_present_vector(values, draft.template.start_of(name))
    found: list[Requirement] = []
    for place in places_of(fact, clauses, draft):
        quote = draft.quote(clause)
        if isinstance(place, Boundary):
            stated = {
                "value": values,
                "unit": unit,
                "datum": datum,
                "direction": direction,
                "profile": _profile(clause, clauses),
            }
            measure = fact.subject.key if fact.subject.kind == "measure" else "value"
            found.append(
                BoundaryValue.model_validate(
                    stated | {"quote": quote, "boundary": place, "field": name, "measure": measure}
                )
            )
        elif fact.subject.kind == "measure":
            raise AmbiguousError
        else:
            vector = [values[0] * part + 0 for part in direction] if direction else values
            region = place if isinstance(place, Region) else None
            found.append(
                InitialValue(quote=quote, field=name, value=vector, unit=unit, datum=datum, region=region)
            )
    clause.take(
        "moves", "turns" if fact.subject.key == "angular_speed" else "", "heats" if name == "T" else ""
    )
    return found


def _may_not_be_by_mass(fact: Fact, draft: Draft) -> bool:
    """A percentage of a gas is as often one of its volume, and the 1 of "1 water droplet" is no share."""
    template, name = draft.template, fact.subject.name
    if template.unit_of(name) != "1" or "inertSpecie" not in template.constants or "." in name:
        return False
    is_loose = fact.quantity.unit or (
        fact.name and fact.subject in fact.name.meaning.after and fact.value.start < fact.name.start
    )
    return bool(is_loose) and not re.search(r"(?i)mass|weight|wt\b", draft.request)


def stated_values(fact: Fact) -> list[float]:
    """The value asked for, which in "raise it from 1 to 2" is the last."""
    clause, values = fact.clause, list(fact.quantity.values)
    is_change = bool(clause.cued("change"))
    if fact.quantity.shape == "range" and is_change:
        return values[-1:]
    lead = clause.before(fact.value)[:1]
    if fact.subject.key == "T" and any(token.has("by") for token in lead):
        raise AmbiguousError
    if fact.quantity.shape == "range" or (is_change and not any(token.has("to") for token in lead)):
        raise AmbiguousError
    return values + [0.0] * (len(values) == 2)


def _explains_no_slip(clause: Clause, clauses: list[Clause]) -> bool:
    earlier = clause.parent or next(iter(clauses[: clauses.index(clause)][::-1]), None)
    own = {token.meaning.boundary for token in clause.tokens} - {None, WALL}
    return not own and any(t.meaning.condition == "noSlip U" for t in (earlier.tokens if earlier else ()))


def _direction(fact: Fact, draft: Draft) -> list[float] | None:
    if fact.subject.key not in ("U", "hU") or not (axes := draft.axes(fact.clause)):
        return None
    if fact.quantity.shape == "vector":
        return None
    if len(axes) > 1:
        raise AmbiguousError
    return [float(axes[0][0] * (axis == axes[0][1])) for axis in "xyz"]


def _sense_of_turning(fact: Fact, clauses: list[Clause], draft: Draft) -> list[float] | None:
    """As seen in the x-y plane. In 3D it depends on where one stands, so it is left unread."""
    if fact.subject.key != "angular_speed" or not draft.is_flat:
        return None
    following = [each for each in clauses[clauses.index(fact.clause) + 1 :][:1] if not each.anchor]
    for sense, sign in (("clockwise", -1.0), ("anticlockwise", 1.0)):
        if any(each.take(sense) for each in (fact.clause, *following)):
            return [0.0, 0.0, sign]
    return None


def _along_present_vector(values: list[float], present: list[float]) -> list[float]:
    """A vector field that is given one number keeps its direction."""
    if len(values) != 1 or len(present) != 3:
        return values
    if not any(present):
        raise AmbiguousError
    return [values[0] * part / math.hypot(*present) for part in present]


def _profile(clause: Clause, clauses: list[Clause]) -> str | None:
    earlier = [each for each in clauses[: clauses.index(clause)][-1:] if not each.anchor]
    if not any(each.take("parabolic") for each in (clause, *earlier)):
        return None
    return "parabolic_peak" if clause.take("peak") else "parabolic_mean"
