"""Faults across files that stop a solver.

OpenFOAM stops at the first fault and often blames the wrong file, so these checks list them all. They are
asked only once a step has failed: many sound cases carry a stale field that their solver never reads.
"""

from collections.abc import Iterator

from foam_agent.checks.findings import Finding
from foam_agent.checks.punctuation import dictionary_files, punctuation_faults
from foam_agent.checks.reading import UNREADABLE, distinct, gather
from foam_agent.checks.stored import CONSTRAINTS, Start
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.mesh import Patch

PASCAL = (1, -1, -2, 0, 0, 0, 0)
KINEMATIC_PRESSURE = (0, 2, -2, 0, 0, 0, 0)
_USUAL_DIMENSIONS = {
    "U": (0, 1, -1, 0), "T": (0, 0, 0, 1), "k": (0, 2, -2, 0), "epsilon": (0, 2, -3, 0),
    "omega": (0, 0, -1, 0), "nut": (0, 2, -1, 0), "nuTilda": (0, 2, -1, 0),
}  # fmt: skip


def explained(case: Case, failure: Finding) -> list[Finding]:
    """A failure, or the faults in the files that lie behind it, with its log as their evidence."""
    if failure.code == "syntax_error":
        causes = gather(case, lambda: punctuation_faults(case, dictionary_files(case)))
        causes = [cause for cause in causes if failure.file in (None, cause.file)] or causes
    else:
        causes = _field_causes(case, failure)
    evidence = {"log": failure.log, "excerpt": failure.excerpt}
    return distinct(cause.model_copy(update=evidence) for cause in causes) or [failure]


def _field_causes(case: Case, failure: Finding) -> list[Finding]:
    check = {
        "missing_patch_field": _missing_conditions,
        "patch_not_constraint": _constraint_clashes,
        "field_not_constraint": _constraint_clashes,
        "patch_not_wall": _wall_functions_off_walls,
        "incompatible_dimensions": _wrong_dimensions,
        "floating_point": _zero_values,
        "diverged": _zero_values,
    }.get(failure.code)
    try:
        return [finding for start in Start.all_of(case) for finding in check(start)] if check else []
    except UNREADABLE:
        return []


def _missing_conditions(start: Start) -> Iterator[Finding]:
    for name, field in start.fields.items():
        for patch in start.patches:
            if not field.condition(patch) and patch.type != "empty":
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
            derived = patch.type.startswith("cyclic") and kind not in CONSTRAINTS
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
        if patch.type == "patch" and any(
            "WallFunction" in start.condition(name, patch) for name in start.fields
        ):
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


def _wrong_dimensions(start: Start) -> Iterator[Finding]:
    properties = start.case.tree(start.constant("transportProperties"))
    has_density = "phases" in properties or any(
        file.rpartition("/")[2].startswith(("thermo", "phaseProp")) for file in start.case.files("constant")
    )
    pressure = PASCAL if has_density else KINEMATIC_PRESSURE
    usual = {name: (*exponents, 0, 0, 0) for name, exponents in _USUAL_DIMENSIONS.items()}
    for name, wanted in (usual | {"p": pressure, "p_rgh": pressure}).items():
        if name in start.fields and start.fields[name].dimensions not in (None, wanted):
            written = f"[{' '.join(map(str, wanted))}]"
            yield Finding(
                code="wrong_dimensions",
                symptom="dimensions",
                message=f"{start.file(name)} has the dimensions {start.fields[name].tree['dimensions']}, "
                f"where {start.case.solver} needs {written}.",
                file=start.file(name),
                entry="dimensions",
                subject=written,
            )


def _zero_values(start: Start) -> Iterator[Finding]:
    """Values that a model divides by."""
    thermo = start.case.get(start.constant("thermophysicalProperties"), "thermoType") or ""
    model = "".join(
        start.case.get(start.constant(file), entry) or ""
        for file in ("turbulenceProperties", "momentumTransport")
        for entry in ("RAS/RASModel", "RAS/model")
    )
    scale = "omega" if "omega" in model.lower() else "epsilon"
    divisors = dict.fromkeys(("k", scale) if model and "Spalart" not in model else (), "zero_turbulence")
    divisors |= {"T": "not_absolute"} if thermo else {}
    divisors |= {"p": "not_absolute"} if "erfectGas" in thermo else {}
    for name, code in divisors.items():
        if name not in start.fields:
            continue
        inflows = [start.fixed_value(name, patch) for patch in start.inflows()]
        if any(cells is not None and cells.min() <= 0 for cells in (start.fields[name].internal, *inflows)):
            need = "a positive estimate" if code == "zero_turbulence" else "an absolute value"
            message = (
                f"{start.file(name)} starts at zero or below, and the solver divides by it: it needs {need}."
            )
            yield Finding(code=code, symptom="physics", message=message, file=start.file(name), subject=name)
