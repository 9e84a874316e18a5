"""Faults across files that stop a solver.

OpenFOAM stops at the first fault and often blames the wrong file, so these checks list them all. They are
asked only once a step has failed: many sound cases carry a stale field that their solver never reads.
"""

import re
from collections.abc import Callable, Iterator

from foam_agent.checks.findings import Finding
from foam_agent.checks.punctuation import dictionary_files, punctuation_faults
from foam_agent.checks.reading import UNREADABLE, distinct, gather
from foam_agent.checks.stored import CONSTRAINTS, Start
from foam_agent.openfoam import values
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.closures import DIMENSIONS, TRANSPORTED
from foam_agent.openfoam.dialect import thermo_file, transport_file
from foam_agent.openfoam.mesh import Patch
from foam_agent.openfoam.physics import turbulence
from foam_agent.openfoam.script import Script

_PASCAL = "[1 -1 -2 0 0 0 0]"
_USUAL_DIMENSIONS = {"U": "[0 1 -1 0 0 0 0]", "T": "[0 0 0 1 0 0 0]"} | {
    name: DIMENSIONS[name] for name in (*TRANSPORTED, "nut")
}
_NEEDS_NO_CONDITION = re.compile(r"empty|internal|nonConformal\w+")
_UNCOUPLED = ("zeroGradient", "fixedValue", "calculated", "noSlip", "slip", "inletOutlet")


def explained(case: Case, failure: Finding) -> list[Finding]:
    """A failure, or the faults in the files that lie behind it, with its log as their evidence."""
    causes = _slips(case, failure) or _field_causes(case, failure) or _other_solver(case, failure)
    evidence = {"log": failure.log, "excerpt": failure.excerpt}
    return distinct(cause.model_copy(update=evidence) for cause in causes) or [failure]


def evident_faults(case: Case) -> list[Finding]:
    """What would stop a solver that reads all the fields, for a case whose solver cannot be tried."""
    checks = (
        _missing_conditions,
        _constraint_clashes,
        _wall_functions_off_walls,
        _wrong_dimensions,
        _zero_values,
    )
    return gather(
        case, lambda: (found for start in Start.all_of(case) for check in checks for found in check(start))
    )


def _slips(case: Case, failure: Finding) -> list[Finding]:
    """A lost semicolon or bracket can show as any fault of its file, such as a missing entry."""
    is_syntax = failure.code == "syntax_error"
    # A utility does not always name its own dictionary.
    suspect = failure.file or f"system/{failure.message.partition(' ')[0]}Dict"
    files = [file for file in dictionary_files(case) if is_syntax or file == suspect]
    slips = gather(case, lambda: punctuation_faults(case, files))
    return [slip for slip in slips if failure.file in (None, slip.file)] or slips


def _other_solver(case: Case, failure: Finding) -> list[Finding]:
    started = [step.application for step in (Script.of(case) or Script()).solve if not step.is_verbatim]
    if failure.code not in ("missing_file", "missing_entry") or len(started) != 1:
        return []
    if case.solver in (None, *started) or not failure.message.startswith(started[0]):
        return []
    message = f"Allrun starts {started[0]}, but the case is set up for {case.solver}."
    other = Finding(
        code="other_solver", symptom="solver_or_script", message=message, file="Allrun", subject=started[0]
    )
    return [other, failure]


def _field_causes(case: Case, failure: Finding) -> list[Finding]:
    checks: dict[str, Callable[[Start], Iterator[Finding]]] = {
        "missing_patch_field": _missing_conditions,
        "patch_not_constraint": _constraint_clashes,
        "field_not_constraint": _constraint_clashes,
        "patch_not_wall": _wall_functions_off_walls,
        "incompatible_dimensions": _wrong_dimensions,
        "floating_point": _zero_values,
        "diverged": _zero_values,
        "unknown_thermo": lambda start: _unknown_thermo_parts(start, failure),
    }
    check = checks.get(failure.code)
    try:
        return [finding for start in Start.all_of(case) for finding in check(start)] if check else []
    except UNREADABLE:
        return []


def _missing_conditions(start: Start) -> Iterator[Finding]:
    for name, field in start.fields.items():
        for patch in start.patches:
            if not field.condition(patch) and not _NEEDS_NO_CONDITION.fullmatch(patch.type):
                yield Finding(
                    code="missing_patch_field",
                    symptom="patch_name",
                    message=f"{start.file(name)} has no condition for the patch '{patch.name}'.",
                    file=start.file(name),
                    entry="boundaryField",
                    subject=patch.name,
                )


def _constraint_clashes(start: Start) -> Iterator[Finding]:
    """Where most fields agree on a constraint, it is the mesh that is wrong, whichever field is named."""
    for patch in start.patches:
        types = {name: kind for name in start.fields if (kind := start.condition(name, patch))}
        claimed = [kind for kind in types.values() if kind in CONSTRAINTS and kind != patch.type]
        if 2 * len(claimed) > len(types) and len(set(claimed)) == 1:
            yield _wrong_patch_type(start, patch, claimed[0], f"the fields treat it as {claimed[0]}")
            continue
        for name, kind in types.items():
            derived = patch.type.startswith("cyclic") and kind not in (*CONSTRAINTS, *_UNCOUPLED)
            if kind != patch.type and {kind, patch.type} & set(CONSTRAINTS) and not derived:
                yield Finding(
                    code="field_not_constraint",
                    symptom="boundary_type",
                    message=f"{start.file(name)} has {kind} on '{patch.name}', a patch of type {patch.type}.",
                    file=start.file(name),
                    subject=patch.name,
                )


def _wall_functions_off_walls(start: Start) -> Iterator[Finding]:
    for patch in start.patches:
        may_have_them = re.fullmatch(r"wall|\w+Wall|cyclic\w*", patch.type)
        if not may_have_them and any("WallFunction" in start.condition(name, patch) for name in start.fields):
            yield _wrong_patch_type(start, patch, "wall", "it has wall functions")


def _wrong_patch_type(start: Start, patch: Patch, wanted: str, why: str) -> Finding:
    return Finding(
        code="wrong_patch_type",
        symptom="boundary_type",
        message=f"The mesh gives '{patch.name}' the type {patch.type}, but {why}: it must be {wanted}.",
        file=start.constant("polyMesh/boundary"),
        subject=patch.name,
        choices=(wanted,),
    )


def usual_dimensions(start: Start) -> dict[str, str]:
    """Those that this kind of solver gives the common fields."""
    properties = start.case.tree(transport_file(start.case, start.region))
    has_density = "phases" in properties or start.case.has(thermo_file(start.case, start.region))
    has_density |= any(
        file.rpartition("/")[2].startswith(("thermo", "phaseProp")) for file in start.case.files("constant")
    )
    pressure = _PASCAL if has_density else "[0 2 -2 0 0 0 0]"
    fractions = {name: "[0 0 0 0 0 0 0]" for name in start.fields if name.startswith("alpha.")}
    diffusivity = "[1 -1 -1 0 0 0 0]" if has_density else _USUAL_DIMENSIONS["nut"]
    return _USUAL_DIMENSIONS | fractions | {"p": pressure, "p_rgh": pressure, "alphat": diffusivity}


def _wrong_dimensions(start: Start) -> Iterator[Finding]:
    found = [
        (start.file(name), str(start.fields[name].tree.get("dimensions")), wanted)
        for name, wanted in usual_dimensions(start).items()
        if name in start.fields
    ]
    found.append(("constant/g", start.case.get("constant/g", "dimensions") or "", "[0 1 -2 0 0 0 0]"))
    for file, written, wanted in found:
        if values.dimensions(written) not in (None, values.dimensions(wanted)):
            yield Finding(
                code="wrong_dimensions",
                symptom="dimensions",
                message=f"{file} has the dimensions {written}, where {start.case.solver} needs {wanted}.",
                file=file,
                entry="dimensions",
                subject=wanted,
            )


def _unknown_thermo_parts(start: Start, failure: Finding) -> Iterator[Finding]:
    """OpenFOAM lists the valid combinations, and does not say which of the seven words is in none."""
    file = thermo_file(start.case, start.region)
    known = sorted(set(re.findall(r"\w+", " ".join(failure.choices))))
    parts = start.case.tree(file).get("thermoType") if failure.file == file else None
    for key, word in parts.items() if known and isinstance(parts, dict) else ():
        if word not in known:
            yield Finding(
                code="unknown_name",
                symptom="syntax",
                message=f"{file} has the {key} '{word}', which {start.case.solver} does not know.",
                file=file,
                entry=f"thermoType/{key}",
                subject=str(word),
                choices=tuple(known),
            )


def _zero_values(start: Start) -> Iterator[Finding]:
    """Values that a model divides by."""
    thermo = start.case.get(thermo_file(start.case, start.region), "thermoType") or ""
    model = turbulence(start.case, start.region)
    has_scale = model.family == "RAS" and "Spalart" not in model.name
    divisors = dict.fromkeys(("k", model.dissipation) if has_scale else (), "zero_turbulence")
    divisors |= {"T": "not_absolute"} if thermo else {}
    divisors |= {"p": "not_absolute"} if "erfectGas" in thermo else {}
    for name, code in divisors.items():
        if name not in start.fields:
            continue
        # A wall rightly has no turbulence, but no boundary has an absolute value of zero.
        patches = start.inflows() if code == "zero_turbulence" else start.patches
        fixed = [start.fixed_value(name, patch) for patch in patches if patch.faces]
        if any(cells is not None and cells.min() <= 0 for cells in (start.fields[name].internal, *fixed)):
            need = "a positive estimate" if code == "zero_turbulence" else "an absolute value"
            message = f"{start.file(name)} holds zero or less, and the solver divides by it: give {need}."
            yield Finding(code=code, symptom="physics", message=message, file=start.file(name), subject=name)
