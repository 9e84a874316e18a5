"""Material properties, flow numbers and named fluids."""

import math

from foam_agent.openfoam import values
from foam_agent.openfoam.materials import GASES, LIGHTEST_LIQUID
from foam_agent.openfoam.pressure import has_absolute_pressure
from foam_agent.problem.fluids import ATMOSPHERE
from foam_agent.problem.requirements import (
    FieldValue,
    FlowNumber,
    Fluid,
    MaterialProperty,
    Requirement,
    on_datum,
)
from foam_agent.reading.rules.claims import OF_ALL_PHASES, Claim
from foam_agent.reading.rules.clauses import Clause, quote_of_all, require
from foam_agent.reading.rules.fields import with_datum
from foam_agent.reading.rules.owners import CARRIERS, is_tied
from foam_agent.reading.rules.request import Request
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token, first, having, saying, use
from foam_agent.reading.rules.vocabulary import data

_LOWEST_AMBIENT = 5e4


def material_property(claim: Claim, request: Request) -> list[Requirement]:
    clause, name, value = claim.clause, claim.subject.name, claim.values
    if name == "g" and len(value) == 1 and (axes := request.axes(clause)):
        sign, axis = -1 if value[0] < 0 else axes[0][0], axes[0][1]
        require(sign < 0 or axis != request.template.vertical)
        value = [sign * abs(value[0]) if own == axis else 0.0 for own in "xyz"]
    phases = _phases(claim, request)
    # The density of an obstacle, or of one part of the domain, is not the fluid's.
    is_of_a_place = claim.thing.has("place") and is_tied(claim.thing, clause, claim.value, claim.name)
    require(not is_of_a_place or claim.thing.text in phases)
    require(not having(clause.after(claim.value), "role.wall"))
    return [
        MaterialProperty(quote=clause.quote, name=name, value=value, unit=claim.number.unit, phase=phase)
        for phase in phases
    ]


def _phases(claim: Claim, request: Request) -> list[str | None]:
    """The phases or regions whose property it is."""
    clause, holder, template, name = claim.clause, claim.holder, request.template, claim.subject.name
    is_heavy = name == "rho" and claim.number.value > LIGHTEST_LIQUID
    if not template.phases or name in OF_ALL_PHASES:
        if template.has_cloud and name in ("rho", "Cp"):
            _require_carrier(clause, is_heavy=is_heavy)
        regions = {each.lower(): each for each in template.case.regions}
        use(named := clause.saying(*regions))
        return [regions[token.text.lower()] for token in named] or [None]
    if clause.having("several") and holder is not clause:
        require(len(template.phases) == 2)
        return [*template.phases]
    if holder:
        phases: list[str | None] = [*dict.fromkeys(token.meaning.phase for token in holder.having("phase"))]
        require(len(phases) == 1 or having(holder.tokens[1:], "and"))
        # "Sand, air at 1 m/s, density 2600" is not the air's.
        require(holder is clause or not (is_heavy and set(phases) & {*GASES}))
        return phases
    # "Ethanol. Density 789 kg/m3": between a gas and a liquid, only the liquid has been spoken of.
    spoken_of = {token.meaning.phase for token in having(request.tokens, "phase")}
    is_only_liquid = spoken_of == {"liquid"} and not saying(request.tokens, "both", "phases", "fluids")
    require(len(template.phases) == 2 and template.phase_called("gas") and template.phase_called("liquid"))
    require(
        (is_heavy if name == "rho" else is_only_liquid)
        and not clause.having("unknown", "box", "part", "ball")
    )
    return ["liquid"]


def _require_carrier(clause: Clause, *, is_heavy: bool) -> None:
    """Beside particles, the fluid around them must be the last thing that was named."""
    said = [token for each in (clause, *clause.earlier) for token in each.tokens[::-1]]
    last = first(token for token in said if token.has("owns") or token.says(*CARRIERS))
    require(last and not last.has("owns") and (last in clause.tokens or not is_heavy))


def flow_number(claim: Claim, request: Request) -> list[Requirement]:
    clause = claim.clause
    use(token for token in clause.having("boundary") if "inlet" in str(token.meaning.boundary).lower())
    # "Choose nu to give Re = 100" is how a Reynolds number is met anyway.
    clause.take("role.far_field", "property.nu" if claim.subject.key == "Re" else "")
    stated = {"quote": clause.quote, "name": claim.subject.name, "value": claim.values[0]}
    return [FlowNumber.model_validate(stated)]


def _named_fluids(tokens: list[Token]) -> list[Token]:
    return [token for token in having(tokens, "phase") if token.meaning.fluid not in ("", "liquid", "gas")]


def is_state_of_fluid(claim: Claim, template: Template) -> bool:
    """Whether it gives the temperature or pressure of the one fluid that its sentence names."""
    clause, number, key = claim.clause, claim.number, claim.subject.id
    if len({token.meaning.fluid for token in _named_fluids(clause.whole)}) != 1 or number.shape != "scalar":
        return False
    if template.has_temperature and (clause.having("place") or not _named_fluids(clause.tokens)):
        return False
    if key != "field.p" or number.unit != "Pa" or clause.having("place"):
        return key == "field.T" and number.unit == "K"
    lowest = _LOWEST_AMBIENT if claim.name else 0
    return bool(number.datum or clause.having("gauge", "absolute")) or number.value > lowest


def fluids(clause: Clause, request: Request) -> list[Requirement]:
    template = request.template
    state = {
        each.subject.key: each
        for each in request.claims_on("field")
        if each.clause in clause.sentence and is_state_of_fluid(each, template)
    }
    pressure = with_datum(state["p"], template) if "p" in state else None
    found: list[Requirement] = []
    for token in _named_fluids(clause.take("phase")):
        name, phase = _with_state_of_matter(token, clause.whole)
        fluid = Fluid(
            quote=quote_of_all([clause, *(each.clause for each in state.values())]),
            name=name,
            temperature=state["T"].number.value if "T" in state else None,
            pressure=pressure and pressure.value,
            datum=pressure and pressure.datum,
            phase=phase if template.phases else None,
        )
        found += [fluid] if state or not token.has("own_phase") else []
    return found


def _with_state_of_matter(fluid: Token, sentence: list[Token]) -> tuple[str, str]:
    """The name and phase of "liquid nitrogen", "water vapour" or "water, as a liquid"."""
    name, phase, index = fluid.meaning.fluid, fluid.meaning.phase, sentence.index(fluid)
    before, after = first(sentence[:index][::-1]), first(sentence[index + 1 :], ("glue", "comma"))
    use([before] if name == "steam" and before.says("saturated", "superheated") else [])
    is_listed = having(sentence[index : sentence.index(after)][-1:], "comma") if after else ()
    word = first(each for each in (before, *([] if is_listed else [after])) if each.is_a("liquid", "gas"))
    if not word or (word is after and word.says("liquid") and sentence[index + 1] is word):
        return name, phase
    word.used = True
    if word.is_a("liquid"):
        return f"liquid {name}", phase if fluid.has("own_phase") else "liquid"
    return (name, phase) if phase == "gas" or fluid.has("own_phase") else (f"{name} vapour", "gas")


def over_atmosphere(found: list[Requirement], atmosphere: float, template: Template) -> list[Requirement]:
    """Gauge pressures count from the atmosphere that the request states."""

    def absolute(each: Requirement) -> Requirement:
        if not (isinstance(each, FieldValue) and each.datum == "gauge"):
            return each
        return each.model_copy(update={"value": [each.value[0] + atmosphere], "datum": "absolute"})

    return [*map(absolute, found)] if has_absolute_pressure(template.case) else found


def with_pressure_level(found: list[Requirement], template: Template) -> list[Requirement]:
    """A pressure with a datum tells what the others are counted from, and at which level the fluid is."""
    pressures = [one for one in found if isinstance(one, FieldValue) and (one.field, one.unit) == ("p", "Pa")]
    datums = {each.datum for each in pressures} - {None}
    is_absolute = bool(pressures) and has_absolute_pressure(template.case)
    levels = [on_datum(each, absolute=True)[0] for each in pressures if each.datum or is_absolute]
    level = min(levels, default=ATMOSPHERE)

    def settled(each: Requirement) -> Requirement:
        if isinstance(each, Fluid) and each.pressure is None and (each.temperature or not is_absolute):
            return each.model_copy(update={"pressure": level}) if 0 < level != ATMOSPHERE else each
        if isinstance(each, FieldValue) and each in pressures and not (each.datum or is_absolute):
            follows = datums == {"absolute"} and each.value[0] >= _LOWEST_AMBIENT
            return each.model_copy(update={"datum": "absolute"}) if follows else each
        return each

    return [settled(each) for each in found]


def without_mere_labels(found: list[Requirement], template: Template) -> list[Requirement]:
    """Drop each named fluid whose properties the request gives itself, as far as the case needs them."""
    needs_density = any(
        (isinstance(each, FieldValue) and each.unit in ("Pa", "kg/s") and any(each.value))
        or (isinstance(each, MaterialProperty) and each.name == "mu")
        for each in found
    )

    moduli = [values.number(value) or 1 for _, path, value in template.entries if path == "E/value"]

    def is_label(fluid: Fluid) -> bool:
        given = {
            each.name for each in found if each.kind == "material_property" and each.phase == fluid.phase
        }
        has_density = "rho" in given or not (needs_density or fluid.phase)
        is_described = bool(given & {"E", "DT"}) or (bool(given & {"nu", "mu"}) and has_density)
        is_described |= "DT" in template.constants and given >= {"kappa", "rho", "Cp"}
        # A solid may be the one that the template has already.
        modulus = data("glossary")["moduli"].get(fluid.name, 0)
        is_described |= any(math.isclose(modulus, each, rel_tol=0.06) for each in moduli)
        return is_described and fluid.temperature is None and fluid.pressure is None

    return [each for each in found if not (isinstance(each, Fluid) and is_label(each))]
