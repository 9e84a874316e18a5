"""Faults of a meshed case with which a solver runs to `End` and gives a wrong answer."""

import re
from collections.abc import Iterator

import numpy as np

from foam_agent.checks.controls import Controls
from foam_agent.checks.findings import Finding
from foam_agent.checks.functions import function_faults
from foam_agent.checks.stored import CONSTRAINTS, Start, cell_values, stored_times
from foam_agent.ledger.inputs import in_region
from foam_agent.openfoam.mesh import Patch

_SET_FIELD = re.compile(r"vol(?:Scalar|Vector)FieldValue\s+(\S+)\s+(\([^()]*\)|[^\s()]+)")
_COLDEST_GAS = 120
"""In kelvin. Air condenses not far below it, and everyday Celsius values lie under it."""


def setup_faults(start: Start) -> Iterator[Finding]:
    for check in (_unplanned_faces, _unset_fields, _outflow_at_inlet, _no_way_out, _celsius, function_faults):
        yield from check(start)


def _unplanned_faces(start: Start) -> Iterator[Finding]:
    """The front and back of a 2D mesh are often left unnamed. Then each cell has them in pairs."""
    mesh = start.mesh
    unnamed = mesh.facts.patch("defaultFaces") if mesh else None
    if not mesh or not unnamed or not unnamed.faces or unnamed.type != "empty":
        return
    empty = np.zeros(len(mesh.owner))
    for patch in start.patches:
        empty[patch.first_face : patch.first_face + patch.faces] = patch.type == "empty"
    counts = mesh.sum_over_cells(empty)
    if counts.min() != counts.max() or counts[0] % 2:
        yield Finding(
            code="unplanned_default_faces",
            symptom="mesh",
            message="A side of the domain belongs to no patch, so it joined the empty 'defaultFaces' and "
            f"the flow is solved in {len(mesh.facts.solved_axes)} directions only: give it a patch.",
            file=in_region("system", start.region, "blockMeshDict"),
            entry="boundary",
            subject=unnamed.name,
        )


def _unset_fields(start: Start) -> Iterator[Finding]:
    case, file = start.case, in_region("system", start.region, "setFieldsDict")
    folders = stored_times(case).get(Controls.of(case).start)
    defaults = dict(_SET_FIELD.findall(case.get(file, "defaultFieldValues") or ""))
    regions = case.get(file, "regions") or ""
    wanted = {name for name, value in _SET_FIELD.findall(regions) if value != defaults.get(name)}
    phases = {name for name in start.fields if name.startswith("alpha.") and _needs_both_phases(start, name)}
    for name in sorted((wanted if "ToCell" in regions else set()) | phases) if folders else ():
        cells = cell_values(case, folders or [], in_region("", start.region, name))
        if cells is not None and (cells == cells[0]).all():
            why = (
                "setFields was not run, or its regions miss the mesh"
                if name in wanted
                else "nothing brings it in"
            )
            what = "one phase is missing" if name.startswith("alpha") else "its initial regions are missing"
            yield Finding(
                code="missing_phase" if name.startswith("alpha") else "fields_not_set",
                symptom="physics",
                severity="error" if name in wanted else "doubt",
                message=f"{name} starts the same everywhere, so {what}: {why}.",
                file=file if name in wanted else start.file(name),
                subject=name,
            )


def _needs_both_phases(start: Start, name: str) -> bool:
    """True of a free surface that no inlet, source or change of phase can create."""
    properties = start.case.tree(start.constant("transportProperties"))
    sources = any(
        re.search("fvOptions|[pP]haseChange", file) for file in start.case.files("constant", "system")
    )
    if "sigma" not in properties or "phaseChangeTwoPhaseMixture" in properties or sources or not start.mesh:
        return False
    field = start.fields[name]
    if field.internal is None or field.internal.max() not in (0, 1):
        return False
    for patch in start.patches:
        kind = start.condition(name, patch)
        brought = field.array(field.condition(patch).get("inletValue" if kind == "inletOutlet" else "value"))
        passive = kind in ("zeroGradient", *CONSTRAINTS) or "ContactAngle" in kind
        same = (
            kind in ("fixedValue", "inletOutlet")
            and brought is not None
            and (brought == field.internal.max()).all()
        )
        if not passive and not same:
            return False
    return True


def _outflow_at_inlet(start: Start) -> Iterator[Finding]:
    for patch, outward in start.fixed_outflows():
        if outward > 0 and re.search(r"inlet|inflow", patch.name, re.IGNORECASE):
            yield Finding(
                code="outflow_at_inlet",
                symptom="physics",
                severity="doubt",
                message=f"The velocity on '{patch.name}' points out of the domain, at {outward:.3g} m/s.",
                file=start.file("U"),
                subject=patch.name,
            )


def is_shut(start: Start, patch: Patch) -> bool:
    velocity = start.fixed_value("U", patch)
    if velocity is not None:
        return all(patch != other for other, _ in start.fixed_outflows())
    return start.condition("U", patch) in ("noSlip", "slip", "empty", "wedge", "symmetry", "symmetryPlane")


def _no_way_out(start: Start) -> Iterator[Finding]:
    inflows = start.inflows()
    incompressible = start.case.has(start.constant("transportProperties"))
    if (
        inflows
        and incompressible
        and all(is_shut(start, patch) for patch in start.patches if patch not in inflows)
    ):
        yield Finding(
            code="closed_outlet",
            symptom="boundary_type",
            message=f"An incompressible flow enters through '{inflows[0].name}' and no patch lets it out.",
            file=start.file("U"),
        )


def _celsius(start: Start) -> Iterator[Finding]:
    """A normalised gas has a pressure near 1 as well, and is left alone."""
    thermo = start.case.get(start.constant("thermophysicalProperties"), "thermoType") or ""
    if "erfectGas" not in thermo or not {"T", "p"} <= start.fields.keys():
        return
    pressure = start.fields["p"].internal
    given = [start.fields["T"].internal, *(start.fixed_value("T", patch) for patch in start.patches)]
    coldest = min((float(cells.min()) for cells in given if cells is not None and cells.size), default=np.inf)
    if pressure is not None and pressure.mean() > 5e4 and 0 < coldest < _COLDEST_GAS:
        yield Finding(
            code="temperature_in_celsius",
            symptom="physics",
            severity="doubt",
            message=f"{start.file('T')} has a gas at {coldest:g} K and {pressure.mean():g} Pa. "
            "Temperatures are in kelvin: was this meant as °C?",
            file=start.file("T"),
        )
