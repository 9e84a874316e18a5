"""Material properties, named fluids and dimensionless numbers, as the selected models will have them."""

import math

from foam_agent.audit.checkers.mesh_size import has_length
from foam_agent.checks.named_entries import live_entries
from foam_agent.checks.subject import TOLERANCE, CannotTellError, Check, Subject, same, shown
from foam_agent.openfoam import values
from foam_agent.openfoam.inputs import LAYER_GRAVITY, gravity, layer_gravity
from foam_agent.openfoam.materials import (
    GASES,
    PHASE_PROPERTIES,
    TENSION_OF_PAIR,
    Material,
    Reading,
    State,
    all_materials,
)
from foam_agent.openfoam.values import PASCAL
from foam_agent.problem.fluids import FluidProperties, PhaseError, fluid_properties
from foam_agent.problem.ledger import LedgerEntry
from foam_agent.problem.requirements import FlowNumber, Fluid, MaterialProperty, Model
from foam_agent.problem.unit_names import dimensions_of

_UNITS = {"nu": "m^2/s", "mu": "Pa*s", "rho": "kg/m^3", "sigma": "N/m", "E": "Pa", "g": "m/s^2"}
_MODELLED = ("nu", "mu", "rho", "Cp", "Cv", "Pr", "molWeight", "R", "gamma", "beta", "kappa", "poisson")
_INVISCID_SOLVERS = ("potentialFoam", "overPotentialFoam", "shallowWaterFoam")
_TRANSPORT = "constant/transportProperties"
_SOLID_KEYWORDS = {"kappa": "k", "Cp": "C"}
_DERIVED_TOLERANCE = 2e-3
"""People round a value that follows from others, such as a gas constant, to three or four digits."""
_FLUID_TOLERANCE = 0.03
_FLOW_NUMBER_TOLERANCE = 0.02


def check_material_property(requirement: MaterialProperty, subject: Subject) -> LedgerEntry:
    name, unit = requirement.name, requirement.unit
    of_phase = f" of {requirement.phase}" if requirement.phase else ""
    check = Check(requirement, f"{name}{of_phase} = {shown(requirement.value, unit)}")
    if not requirement.value:
        return check.unconfirmed("no value was read")
    if name in _UNITS and dimensions_of(unit) not in (None, dimensions_of(_UNITS[name])):
        return check.unconfirmed(f"{name} is measured in {_UNITS[name]}, not in {unit}")
    if name == "g":
        return _gravity(requirement, check, subject)
    if name == "sound_speed":
        return _sound_speed(requirement, check, subject)
    if name in ("nu", "mu") and not any(requirement.value) and subject.case.solver in _INVISCID_SOLVERS:
        return check.compared(True, "the solver", f"{subject.case.solver} has no viscous term")
    if derived := _as_diffusivity(requirement, check, subject) or _as_tension_of_pair(
        requirement, check, subject
    ):
        return derived
    chosen = _chosen(subject, requirement.phase)
    if name not in _MODELLED or not chosen:
        return _by_keyword(requirement, check, subject, chosen if requirement.phase else [])
    answers = [_of_material(requirement, check, subject, material) for material in chosen]
    return check.all_of([answer for answer in answers if answer.status != "unconfirmed"] or answers)


def _of_material(
    requirement: MaterialProperty, check: Check, subject: Subject, material: Material
) -> LedgerEntry:
    name, wanted = requirement.name, requirement.value[0]
    if name == "molWeight" and requirement.unit == "kg/mol":
        wanted *= 1000
    pressure = subject.field("p")
    in_pascal = pressure is not None and (pressure.dimensions or ())[:5] == PASCAL
    kinematic = not (material.is_thermo or material.is_elastic or material.name or in_pascal)
    found = material.read(name, _state(subject))
    if name == "mu" and kinematic and (nu := material.written("nu")):
        if not subject.density:
            return check.unconfirmed("a dynamic viscosity needs a density here: state one, or name the fluid")
        text = f"{shown(nu.value, 'm^2/s')}, times a density of {shown(subject.density, 'kg/m^3')}"
        return check.compared(same(nu.value * subject.density, wanted, _DERIVED_TOLERANCE), nu.where, text)
    if found:
        tolerance = TOLERANCE if material.written(name) else _DERIVED_TOLERANCE
        return check.compared(same(found.value, wanted, tolerance), found.where, shown(found.value))
    if name == "rho" and kinematic:
        return check.compared(
            True, material.file, "not in this solver's equations: it converts pressure and viscosity"
        )
    if name in ("nu", "mu") and material.viscosity_model != "Newtonian":
        return _under_viscosity_model(requirement, check, subject, material)
    if material.is_thermo:
        models = ", ".join(
            material.model(part) for part in ("mixture", "transport", "thermo", "equationOfState")
        )
        return check.unconfirmed(f"the selected models ({models}) take no constant {name}", material.file)
    if name in ("nu", "mu", "poisson"):
        return check.unconfirmed(f"this case has no {name}", material.file)
    return _by_keyword(requirement, check, subject, [material] if material.name else [])


def _under_viscosity_model(
    requirement: MaterialProperty, check: Check, subject: Subject, material: Material
) -> LedgerEntry:
    model = material.viscosity_model
    at_rest = {
        entry: values.number(text) for entry, text in live_entries(material.tree) if entry.endswith("nu0")
    }
    for entry, value in at_rest.items():
        if requirement.name == "nu" and value is not None and same(value, requirement.value[0]):
            return check.compared(
                True, f"{material.file}: {entry}", f"{shown(value)}, as {model}'s viscosity at rest"
            )
    asked = any(isinstance(each, Model) and each.name == model for each in subject.requirements)
    found = f"the viscosity model is {model}, which does not read {requirement.name}"
    return check.entry("unconfirmed" if asked else "unmet", material.file, found)


def _sound_speed(requirement: MaterialProperty, check: Check, subject: Subject) -> LedgerEntry:
    """It follows from the gas and its temperature, and no edit sets it."""
    if (found := subject.scales.sound_speed) is None:
        return check.unconfirmed("a speed of sound needs an ideal gas, which this case does not have")
    if not same(found, requirement.value[0], _FLOW_NUMBER_TOLERANCE):
        return check.unconfirmed(f"the gas and its temperature give {shown(found, 'm/s')}")
    return check.compared(True, "the gas and its temperature", shown(found, "m/s"))


def _as_diffusivity(requirement: MaterialProperty, check: Check, subject: Subject) -> LedgerEntry | None:
    """A solver of pure conduction holds a conductivity, a density and a heat capacity only in their ratio."""
    stated = {
        each.name: each.value[0]
        for each in subject.requirements
        if isinstance(each, MaterialProperty) and each.value
    }
    if requirement.name not in ("kappa", "Cp") or not all(map(stated.get, ("kappa", "rho", "Cp"))):
        return None
    if (found := subject.case.number(_TRANSPORT, "DT")) is None:
        return None
    met = same(found, stated["kappa"] / (stated["rho"] * stated["Cp"]), _DERIVED_TOLERANCE)
    return check.compared(met, f"{_TRANSPORT}: DT", f"{shown(found, 'm^2/s')}, as kappa / (rho Cp)")


def _as_tension_of_pair(requirement: MaterialProperty, check: Check, subject: Subject) -> LedgerEntry | None:
    listed = subject.case.get(PHASE_PROPERTIES, "surfaceTension") if requirement.name == "sigma" else None
    if len(found := TENSION_OF_PAIR.findall(listed or "")) != 1:
        return None
    met = same(values.numbers(found[0]), requirement.value)
    return check.compared(met, f"{PHASE_PROPERTIES}: surfaceTension", found[0])


def _gravity(requirement: MaterialProperty, check: Check, subject: Subject) -> LedgerEntry:
    case, wanted = subject.case, requirement.value
    layer = layer_gravity(case)
    if not layer and not any(file.endswith("/g") for file in case.files("constant")):
        return check.entry("unconfirmed" if any(wanted) else "confirmed", "", "this case has no gravity")
    pull = layer or gravity(case, next(iter(case.regions), "")).tolist()
    met = same(math.hypot(*pull), abs(wanted[0])) if len(wanted) == 1 else same(pull, [*wanted, 0.0][:3])
    return check.compared(met, f"{LAYER_GRAVITY}: g" if layer else "constant/g: value", shown(pull))


def _by_keyword(
    requirement: MaterialProperty, check: Check, subject: Subject, phases: list[Material]
) -> LedgerEntry:
    """Any entry of that name that a selected model reads: the phase's own, if it has one."""
    names = {requirement.name, _SOLID_KEYWORDS.get(requirement.name)}
    files = [file for file in subject.case.files("constant") if "Properties" in file or file.endswith("Dict")]
    trees = [
        [(each.file, each.scope, each.tree) for each in phases],
        [(file, "", subject.case.tree(file)) for file in files],
    ]
    for sources in trees:
        found = {
            f"{file}: {scope}{entry}": numbers
            for file, scope, tree in sources
            for entry, text in live_entries(tree)
            if entry.removesuffix("/value").rpartition("/")[2] in names and (numbers := values.numbers(text))
        }
        answers = [
            check.compared(same(value, requirement.value), where, shown(value))
            for where, value in found.items()
        ]
        if len({answer.status for answer in answers}) > 1:
            return check.unconfirmed(
                f"several entries are called {requirement.name}, and they differ", "; ".join(found)
            )
        if answers:
            return check.all_of(answers)
    return check.unconfirmed(f"no selected model of this case reads a constant {requirement.name}")


def _chosen(subject: Subject, phase: str | None) -> list[Material]:
    """The materials that a phase's name means. With none, a two-phase case's liquid or a case's fluids."""
    case = subject.case
    every = all_materials(case)
    word = (phase or "").lower()
    if len(every) < 2:
        return every
    if named := [material for material in every if word and material.name.lower() == word]:
        return named
    if case.regions:
        wants_solid = word == "solid"
        kind = [each for each in every if ("solid" in each.model("type").lower()) == wants_solid]
        partly = [each for each in kind if word and word in each.name.lower()]
        by_state = [each for each in kind if each.is_ideal_gas == (word in GASES)]
        return partly or (by_state if word in ("liquid", *GASES) else kind)
    if len(every) > 2 and word not in ("", "liquid", *GASES):
        raise CannotTellError(
            f"the case has no phase '{phase}', only {', '.join(each.name for each in every)}"
        )
    every.sort(key=lambda each: (each.read("rho", _state(subject)) or Reading(0, "")).value)
    return every[:1] if word in GASES else every[-1:]


def _state(subject: Subject) -> State:
    try:
        return subject.scales.state
    except CannotTellError:
        return State()


def check_fluid(requirement: Fluid, subject: Subject) -> LedgerEntry:
    at = f" at {shown(requirement.temperature, 'K')}" if requirement.temperature else ""
    check = Check(requirement, f"the properties of {requirement.name}{at}")
    temperatures = (
        [requirement.temperature] if requirement.temperature else [None, _state(subject).temperature]
    )
    states, question = [], ""
    for temperature in temperatures:
        try:
            states.append(fluid_properties(requirement.name, temperature, requirement.absolute_pressure))
        except PhaseError as error:
            question = str(error)
    known = [state for state in states if state]
    names = {material.name.lower() for material in all_materials(subject.case)}
    phase = requirement.phase or requirement.name
    if phase.lower() not in names and not requirement.phase and known:
        phase = "liquid" if known[0].liquid else "gas"
    if not (chosen := _chosen(subject, phase)):
        return check.unconfirmed("this case has no fluid")
    stated = {
        each.name
        for each in subject.requirements
        if isinstance(each, MaterialProperty) and chosen[0] in _chosen(subject, each.phase)
    }
    if not known:
        if stated & {"nu", "mu"} or (chosen[0].is_elastic and "E" in stated):
            return check.compared(
                True, chosen[0].file, "known only by the properties that the request states"
            )
        return check.unconfirmed(
            question or f"CoolProp has no {requirement.name}{at}: state its viscosity and density"
        )
    answers = [
        check.all_of(_as_fluid(check, material, state, stated, _state(subject)) for material in chosen)
        for state in known
    ]
    return next((answer for answer in answers if answer.status == "confirmed"), answers[0])


def _as_fluid(
    check: Check, material: Material, fluid: FluidProperties, stated: set[str], state: State
) -> LedgerEntry:
    """Compares what the case's models take, but for what the request states by itself."""
    if material.is_ideal_gas and fluid.liquid:
        return check.unconfirmed("the case's equation of state is a gas's", material.file)
    wanted: dict[str, float | None] = {"Cp": fluid.heat_capacity, "Pr": fluid.prandtl}
    if material.is_ideal_gas:
        wanted |= {"molWeight": fluid.molar_mass}
    else:
        wanted |= {"rho": fluid.density, "beta": fluid.expansion}
    wanted |= {"mu": fluid.dynamic_viscosity} if material.is_thermo else {"nu": fluid.kinematic_viscosity}
    implied = {"nu": "mu", "mu": "nu", "R": "molWeight", "gamma": "Cp", "kappa": "Pr"}
    skipped = stated | {implied[name] for name in stated & implied.keys()}
    if material.is_ideal_gas and (viscosity := material.written("mu")) and not viscosity.value:
        skipped |= {"mu", "Pr"}
    at_fluid = State(state.pressure, fluid.temperature)
    answers = []
    for name, value in wanted.items():
        found = material.read(name, at_fluid) if name in ("nu", "mu") else material.written(name)
        if found and value and name not in skipped:
            met = same(found.value, value, _FLUID_TOLERANCE)
            text = f"{name} {shown(found.value)}" + ("" if met else f" in place of {shown(value)}")
            answers.append(check.compared(met, material.file, text))
    if answers:
        return check.all_of(answers)
    if stated:
        return check.compared(True, material.file, "the properties that the request states")
    return check.unconfirmed("the case's models take no constant properties to compare", material.file)


def check_flow_number(requirement: FlowNumber, subject: Subject) -> LedgerEntry:
    name, scales = requirement.name, subject.scales
    check = Check(requirement, f"{name} = {shown(requirement.value)}")
    length, basis = scales.length, scales.length_basis
    if name == "Ra" and scales.heated_gap:
        length, basis = scales.heated_gap, "the gap between the hot and cold walls"
    if requirement.length and not has_length(subject, requirement.length):
        return check.unconfirmed(f"nothing in the mesh measures {shown(requirement.length, 'm')}", "the mesh")
    if requirement.length:
        length, basis = requirement.length, "as stated"
    found = {"Re": scales.reynolds_over(length), "Ma": scales.mach, "Ra": scales.rayleigh_over(length)}[name]
    if found is None:
        needs = {
            "Re": "an imposed speed and a constant viscosity",
            "Ma": "an imposed speed and an ideal gas",
            "Ra": "gravity, two wall temperatures and constant properties",
        }
        return check.unconfirmed(f"{name} needs {needs[name]}, which this case does not have")
    over = f"L = {shown(length, 'm')} ({basis}) and nu = {shown(scales.viscosity or 0, 'm^2/s')}"
    parts = {
        "Re": f"U = {shown(scales.speed or 0, 'm/s')}, {over}",
        "Ma": f"U = {shown(scales.speed or 0, 'm/s')} and c = {shown(scales.sound_speed or 0, 'm/s')}",
        "Ra": f"g beta dT = {scales.buoyancy or 0:.4g} m/s^2, Pr = {scales.prandtl or 0:.4g}, {over}",
    }
    met = same(found, requirement.value, _FLOW_NUMBER_TOLERANCE)
    return check.compared(met, "the fields, the properties and the mesh", f"{found:.4g}, from {parts[name]}")
