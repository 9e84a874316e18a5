"""Material properties, flow numbers and named fluids."""

import re

from foam_agent.openfoam.materials import GASES, LIGHTEST_LIQUID
from foam_agent.openfoam.pressure import has_absolute_pressure
from foam_agent.problem.fluids import ATMOSPHERE
from foam_agent.problem.requirements import (
    BoundaryValue,
    FieldValue,
    FlowNumber,
    Fluid,
    InitialValue,
    MaterialProperty,
    Requirement,
    on_datum,
)
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.draft import Draft, Fact
from foam_agent.reading.rules.flow import stated_values
from foam_agent.reading.rules.places import AmbiguousError, is_phase, owner_of
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token, use

_SHARED_BY_PHASES = ("sigma", "g")
_OF_PARTICLES_TOO = ("rho", "Cp")
_CARRIERS = ("air", "gas", "fluid", "carrier")
_STATES = ("liquid", "gas")
_LOWEST_AMBIENT = 5e4
_STATE_BEFORE = re.compile(
    r"\b(liquid|liquefied|gaseous|saturated|superheated)(?:[- ]phase)? $", re.IGNORECASE
)
_STATE_AFTER = re.compile(
    r"(?: (?=vapou?r|gas\b)| \(|,? (?:as an?|in (?:the |its )?|still|kept) ?)(liquid|vapou?r|gas)\b"
    r"(?: (?:state|phase|form)\b)?",
    re.IGNORECASE,
)


def material_property(fact: Fact, clauses: list[Clause], draft: Draft) -> list[Requirement]:
    name, value = fact.subject.name, stated_values(fact)
    if name == "g" and len(value) == 1 and (axes := draft.axes(fact.clause)):
        sign = -1 if value[0] < 0 else axes[0][0]
        if sign > 0 and axes[0][1] == draft.template.vertical:
            raise AmbiguousError
        value = [sign * abs(value[0]) if axis == axes[0][1] else 0.0 for axis in "xyz"]
    named = fact.name if fact.name and fact.name in fact.clause.tokens else fact.value
    if any(token.is_place for token in fact.clause.before(named)[:1]):
        raise AmbiguousError
    phases: list[str | None] = [None]
    is_of_phase = bool(draft.template.phases) and name not in _SHARED_BY_PHASES
    if is_of_phase and fact.clause.speaks_of_several and not any(map(is_phase, fact.clause.tokens)):
        if len(draft.template.phases) != 2:
            raise AmbiguousError
        phases = [*draft.template.phases]
    elif is_of_phase:
        phases = _phases(fact, clauses, draft)
    elif draft.template.has_cloud and name in _OF_PARTICLES_TOO and not _is_of_carrier(fact, clauses):
        raise AmbiguousError
    elif regions := _regions(fact.clause, draft):
        phases = regions
    quote = draft.quote(fact.clause)
    return [
        MaterialProperty(quote=quote, name=name, value=value, unit=fact.quantity.unit, phase=phase)
        for phase in phases
    ]


def _phases(fact: Fact, clauses: list[Clause], draft: Draft) -> list[str | None]:
    if owner := owner_of(fact.clause, clauses, is_phase):
        named = dict.fromkeys(token.meaning.phase for token in filter(is_phase, owner.tokens))
        if len(named) > 1 and not any(token.has("and") for token in owner.tokens[1:]):
            raise AmbiguousError
        if (
            owner is not fact.clause
            and _is_too_dense_for_a_gas(fact)
            and any(name in GASES for name in named)
        ):
            # "Sand, air at 1 m/s, density 2600" is not the air's.
            raise AmbiguousError
        return [*named]
    # "Ethanol. Density 789 kg/m3": between a gas and a liquid, only the liquid has been spoken of.
    template = draft.template
    is_pair = len(template.phases) == 2 and template.phase_called("gas") and template.phase_called("liquid")
    spoken_of = {each.phase for each in draft.found if isinstance(each, Fluid | MaterialProperty)} - {None}
    is_liquid = (
        fact.quantity.value > LIGHTEST_LIQUID
        if fact.subject.key == "rho"
        else spoken_of == {"liquid"}
        and not re.search(r"(?i)\b(?:air|gas|both|phases|fluids)\b", draft.request)
    )
    is_of_a_thing = any(token.is_unknown or token.has("box", "part", "ball") for token in fact.clause.tokens)
    if not (is_pair and is_liquid) or is_of_a_thing:
        raise AmbiguousError
    return ["liquid"]


def _is_of_carrier(fact: Fact, clauses: list[Clause]) -> bool:
    """Whether the fluid around the particles was the last thing to be named."""
    tokens = [token for clause in clauses[: clauses.index(fact.clause) + 1] for token in clause.tokens]
    things = [token for token in tokens if token.meaning.owns or token.text.lower() in _CARRIERS]
    if things and things[-1] not in fact.clause.tokens and _is_too_dense_for_a_gas(fact):
        return False
    return bool(things) and not things[-1].meaning.owns


def _is_too_dense_for_a_gas(fact: Fact) -> bool:
    return fact.subject.key == "rho" and fact.quantity.value > LIGHTEST_LIQUID


def _regions(clause: Clause, draft: Draft) -> list[str | None]:
    """The regions of a multi-region case that a clause names, now accounted for."""
    names = {name.lower(): name for name in draft.template.case.regions}
    named = [token for token in clause.tokens if token.text.lower() in names]
    use(named)
    return [names[token.text.lower()] for token in named]


def flow_number(fact: Fact, clauses: list[Clause], draft: Draft) -> list[Requirement]:
    for token in fact.clause.tokens:
        boundary = token.meaning.boundary
        token.used |= bool(boundary and "inlet" in f"{boundary.role}{boundary.name}".lower())
        token.used |= bool(boundary and boundary.role == "far_field")
        # "Choose nu to give Re = 100" is how a Reynolds number is met anyway.
        token.used |= fact.subject.key == "Re" and any(each.key == "nu" for each in token.subjects)
    stated = {"quote": draft.quote(fact.clause), "name": fact.subject.name, "value": stated_values(fact)[0]}
    return [FlowNumber.model_validate(stated)]


def fluid_state(facts: list[Fact], clauses: list[Clause], draft: Draft) -> list[Fact]:
    """The facts that give a named fluid's temperature and pressure, in a sentence that names one fluid."""
    named = [token for clause in clauses for token in clause.tokens if _is_named_fluid(token)]
    if len({token.meaning.fluid for token in named}) != 1:
        return []
    is_isothermal = not draft.template.has_temperature
    return [
        fact
        for fact in facts
        if fact.subject.key in ("T", "p")
        and fact.quantity.unit in ("K", "Pa")
        and fact.quantity.shape == "scalar"
        and (fact.subject.key == "T" or fact.quantity.value > 0 or fact.quantity.datum)
        and (
            not any(token.is_place for token in fact.clause.tokens)
            or (is_isothermal and fact.subject.key == "T")
        )
        and (is_isothermal or any(map(_is_named_fluid, fact.clause.tokens)))
        and not (fact.subject.key == "p" and fact.name and not _is_ambient(fact))
    ]


def _is_ambient(fact: Fact) -> bool:
    return bool(fact.quantity.datum) or fact.quantity.value >= _LOWEST_AMBIENT


def _is_named_fluid(token: Token) -> bool:
    return is_phase(token) and token.meaning.fluid not in ("", *_STATES)


def fluids(clauses: list[Clause], state: list[Fact], draft: Draft) -> list[Requirement]:
    found: list[Requirement] = []
    given = {fact.subject.key: fact.quantity.value for fact in state}
    datum = next((fact.quantity.datum for fact in state[::-1] if fact.subject.key == "p"), None)
    for clause in (clause for clause in clauses if not clause.doubt):
        for token in filter(is_phase, clause.tokens):
            token.used = True
            if _is_named_fluid(token) and (state or not token.has("own_phase")):
                name, phase = _with_state_of_matter(token, clauses, draft.request)
                found.append(
                    Fluid(
                        quote=draft.quote(clause, *(fact.clause for fact in state)),
                        name=name,
                        temperature=given.get("T"),
                        pressure=given.get("p"),
                        datum=datum,
                        phase=phase if draft.template.phases else None,
                    )
                )
    return found


def _with_state_of_matter(token: Token, clauses: list[Clause], request: str) -> tuple[str, str]:
    """The name and phase of "liquid nitrogen" or "water vapour"."""
    name, phase = token.meaning.fluid, token.meaning.phase
    before = _STATE_BEFORE.search(request, max(token.start - 20, 0), token.start)
    said = before or _STATE_AFTER.match(request, token.end)
    if not said or (name != "steam" and said[1].lower() in ("saturated", "superheated")):
        return name, phase
    use(each for clause in clauses for each in clause.tokens if said.start() <= each.start < said.end())
    stated = "liquid" if said[1].lower().startswith("liq") else "gas"
    if stated == "liquid":
        return f"liquid {name}", phase if token.has("own_phase") else stated
    return (name, phase) if phase == "gas" or token.has("own_phase") else (f"{name} vapour", stated)


def with_pressure_level(found: list[Requirement], template: Template) -> list[Requirement]:
    """A pressure with a datum tells what the others are counted from, and at which level the fluid is."""
    pressures = [
        each for each in found if isinstance(each, FieldValue) and each.field == "p" and each.unit == "Pa"
    ]
    data = {each.datum for each in pressures} - {None}
    is_absolute = bool(pressures) and has_absolute_pressure(template.case)
    levels = [on_datum(each, absolute=True)[0] for each in pressures if each.datum or is_absolute]
    level = min(levels, default=ATMOSPHERE)

    def settled(each: Requirement) -> Requirement:
        if isinstance(each, Fluid) and each.pressure is None and (each.temperature or not is_absolute):
            return each.model_copy(update={"pressure": level}) if 0 < level != ATMOSPHERE else each
        if isinstance(each, FieldValue) and each in pressures and not (each.datum or is_absolute):
            follows = data == {"absolute"} and each.value[0] >= _LOWEST_AMBIENT
            return each.model_copy(update={"datum": "absolute"}) if follows else each
        return each

    return [settled(each) for each in found]


def without_mere_labels(found: list[Requirement], template: Template) -> list[Requirement]:
    """Drop each named fluid whose properties the request gives itself, as far as the case needs them."""
    needs_density = any(
        (isinstance(each, BoundaryValue | InitialValue) and each.unit in ("Pa", "kg/s") and any(each.value))
        or (isinstance(each, MaterialProperty) and each.name == "mu")
        for each in found
    )

    conducts_only = "DT" in template.constants

    def is_label(fluid: Fluid) -> bool:
        given = {
            each.name for each in found if isinstance(each, MaterialProperty) and each.phase == fluid.phase
        }
        has_density = "rho" in given or not (needs_density or fluid.phase)
        is_described = "E" in given or "DT" in given or (bool(given & {"nu", "mu"}) and has_density)
        is_described |= conducts_only and given >= {"kappa", "rho", "Cp"}
        return is_described and fluid.temperature is None and fluid.pressure is None

    return [each for each in found if not (isinstance(each, Fluid) and is_label(each))]
