"""The solver, the models and the kind of case."""

import re
from collections.abc import Callable

from foam_agent.checks.subject import Check, Subject
from foam_agent.knowledge.matching.descriptions import PASSING, unshown_terms
from foam_agent.knowledge.matching.finished import as_finished
from foam_agent.openfoam.case import CONTROL_DICT
from foam_agent.openfoam.closures import spelling
from foam_agent.openfoam.inputs import in_region, is_steady, starting_fields
from foam_agent.openfoam.patches import roles
from foam_agent.openfoam.physics import (
    ALGORITHMS,
    fluid_regions,
    is_compressible,
    turbulence,
    viscosity_models,
)
from foam_agent.openfoam.script import Script
from foam_agent.problem.ledger import LedgerEntry
from foam_agent.problem.requirements import CaseKind, Domain, Model

_BODIES = ("cylinder", "obstacle", "body")


def check_model(requirement: Model, subject: Subject) -> LedgerEntry:
    check = Check(requirement, f"{requirement.aspect}: {requirement.name}")
    return _ASPECTS[requirement.aspect](requirement.name, check, subject)


def check_case_kind(requirement: CaseKind, subject: Subject) -> LedgerEntry:
    check = Check(requirement, ", ".join(requirement.terms))
    if subject.tutorial is None:
        return check.unconfirmed("the case does not come from a tutorial that could bear this out")
    where = f"tutorial {subject.tutorial.path}"
    new_mesh = subject.meshes[""].facts if subject.has_new_mesh and "" in subject.meshes else None
    finished = as_finished(subject.tutorial, subject.case, new_mesh, is_users=subject.has_users_mesh)
    if missing := unshown_terms(requirement, subject.requirements, subject.case, finished):
        why = f"the case does not show {', '.join(map(repr, missing))}; a language model can take this"
        return check.unconfirmed(why, where)
    if _has_lost_its_body(requirement, subject):
        return check.unconfirmed("the mesh was built to the stated shape, and has no body in it", "the mesh")
    return check.compared(True, where, "a case of this kind")


def _has_lost_its_body(requirement: CaseKind, subject: Subject) -> bool:
    is_rebuilt = any(
        isinstance(each, Domain) and each.shape in ("channel", "pipe") for each in subject.requirements
    )
    if not is_rebuilt or {term.lower() for term in requirement.terms}.isdisjoint((*PASSING, *_BODIES)):
        return False
    return all(
        "obstacle" not in roles(subject.case, mesh.facts, region).values()
        for region, mesh in subject.meshes.items()
    )


def _solver(name: str, check: Check, subject: Subject) -> LedgerEntry:
    case = subject.case
    script = Script.of(case)
    run = [step.application for step in script.solve] if script else []
    if run and case.solver not in run and not any("/" in each or each in ("sh", "bash") for each in run):
        return check.compared(
            False, "Allrun", f"the script runs {', '.join(run)}, but controlDict names {case.solver}"
        )
    met = spelling(name) in (spelling(each or "") for each in (case.solver, case.get(CONTROL_DICT, "solver")))
    return check.compared(met, f"{CONTROL_DICT}: application", case.solver or "none")


def _algorithm(name: str, check: Check, subject: Subject) -> LedgerEntry:
    """The solver's name decides, since a dictionary for another algorithm may lie unread in fvSolution."""
    case = subject.case
    file = in_region("system", fluid_regions(case)[0], "fvSolution")
    named = [each for each in ALGORITHMS if each in (case.solver or "").upper()]
    listed = [each for each in ALGORITHMS if case.get(file, each) is not None]
    if not named and len(listed) != 1:
        return check.unconfirmed(f"code cannot tell which algorithm {case.solver} uses", file)
    used = (named or listed)[0]
    alike = {used}
    if used == "PIMPLE" and (case.number(file, "PIMPLE/nOuterCorrectors") or 1) == 1:
        alike.add("PISO")
    if used == "SIMPLE" and case.get(file, "SIMPLE/consistent") in ("yes", "on", "true"):
        alike.add("SIMPLEC")
    found = used if name.upper() == used or name.upper() not in alike else f"{used}, run as {name.upper()}"
    return check.compared(name.upper() in alike, f"{file}: {used}", f"{found} in {case.solver}")


def _turbulence(name: str, check: Check, subject: Subject) -> LedgerEntry:
    answers = []
    for region in fluid_regions(subject.case):
        used = turbulence(subject.case, region)
        names = {used.name, used.family} | ({"turbulent"} if used.family != "laminar" else set())
        names |= {"RANS"} if used.family == "RAS" else {"DES"} if used.name.endswith("DES") else set()
        met = spelling(name) in map(spelling, names)
        answers.append(check.compared(met, used.where, used.remark or used.name))
    return check.all_of(answers)


def _viscosity(name: str, check: Check, subject: Subject) -> LedgerEntry:
    used = viscosity_models(subject.case, fluid_regions(subject.case)[0])
    names = set(used) | (
        {"nonNewtonian", "generalizedNewtonian"} if set(used) - {"Newtonian", "Maxwell"} else set()
    )
    asked = {
        spelling(each.name)
        for each in subject.requirements
        if isinstance(each, Model) and each.aspect == "viscosity"
    }
    asked |= {
        spelling(each.value)
        for each in subject.requirements
        if each.kind == "named_entry" and each.value in used
    }
    overridden = asked == {"newtonian"} and len(used) > 1
    met = spelling(name) in map(spelling, names) and not overridden
    return check.compared(met, "; ".join(dict.fromkeys(used.values())), ", ".join(used) or "none")


def _time(name: str, check: Check, subject: Subject) -> LedgerEntry:
    found = "steady" if is_steady(subject.case) else "transient"
    return check.compared(
        found == name.lower(), "system/fvSchemes: ddtSchemes", f"{found}, in {subject.case.solver}"
    )


def _compressibility(name: str, check: Check, subject: Subject) -> LedgerEntry:
    case = subject.case
    found = (
        "compressible"
        if any(is_compressible(case, each) for each in fluid_regions(case))
        else "incompressible"
    )
    return check.compared(found == name.lower(), "the equation of state", f"{found}, in {case.solver}")


def _dimensions(name: str, check: Check, subject: Subject) -> LedgerEntry:
    facts = next(iter(subject.meshes.values())).facts
    wedge = any(patch.type == "wedge" and patch.faces for patch in facts.patches)
    found = [*(["axisymmetric"] if wedge else []), f"{len(facts.solved_axes) - wedge}D"]
    return check.compared(spelling(name) in map(spelling, found), "the mesh", ", ".join(found))


def _species(name: str, check: Check, subject: Subject) -> LedgerEntry:
    """A field's file is not enough: the solver only reads those of the species that the mixture lists."""
    case = subject.case
    texts = {
        file: case.text(file)
        for file in case.files("constant", "chemkin")
        if re.search(r"(?i)react|thermo|chem", file)
    }
    for file, text in texts.items():
        listing = re.search(
            r"^species\s+\d*\s*\(([^;]*)\)\s*;|^SPECIES?\b(.*?)^END", text, re.MULTILINE | re.DOTALL
        )
        if listing:
            listed = (listing[1] or listing[2] or "").split()
            return check.compared(
                name.lower() in map(str.lower, listed), f"{file}: species", " ".join(listed[:12])
            )
    fields = starting_fields(case, fluid_regions(case)[0])
    if any(name.lower() in (field.lower(), field.lower().removeprefix("alpha.")) for field in fields):
        return check.compared(True, "0", f"a field for {name}")
    return check.unconfirmed("this case has no list of species")


_ASPECTS: dict[str, Callable[[str, Check, Subject], LedgerEntry]] = {
    "solver": _solver,
    "algorithm": _algorithm,
    "turbulence": _turbulence,
    "viscosity": _viscosity,
    "time": _time,
    "compressibility": _compressibility,
    "dimensions": _dimensions,
    "species": _species,
}
