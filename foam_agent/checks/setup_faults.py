"""Faults of a meshed case with which a solver runs to `End` and gives a wrong answer."""

import re
from collections.abc import Iterator

import numpy as np

from foam_agent.checks.boundary_faults import boundary_faults
from foam_agent.checks.controls import Controls
from foam_agent.checks.findings import Finding, doubt
from foam_agent.checks.functions import function_faults
from foam_agent.checks.keywords import is_near
from foam_agent.checks.named_entries import live_entries
from foam_agent.checks.stored import CONSTRAINTS, Start, cell_values, stored_times
from foam_agent.openfoam import values
from foam_agent.openfoam.conditions import imposed
from foam_agent.openfoam.dialect import transport_file
from foam_agent.openfoam.expansion import lookup
from foam_agent.openfoam.inputs import in_region
from foam_agent.openfoam.materials import materials

_SET_FIELD = re.compile(r"vol(?:Scalar|Vector)FieldValue\s+(\S+)\s+(\([^()]*\)|[^\s()]+)")
_NEVER_NEGATIVE = ("nu", "nu0", "mu", "rho", "Cp", "Cv", "Pr", "Prt", "kappa", "molWeight", "DT")
_COLDEST_GAS = 120
"""In kelvin. Air condenses not far below it, and everyday Celsius values lie under it."""


def setup_faults(start: Start) -> Iterator[Finding]:
    for check in (boundary_faults, _impossible_values, _misspelt_fields, _unset_fields, _celsius):
        yield from check(start)
    yield from function_faults(start)


def _impossible_values(start: Start) -> Iterator[Finding]:
    """The sign may be the slip or the whole number, so no value is offered in its place."""
    named = map(start.constant, ("transportProperties", "thermophysicalProperties", "physicalProperties"))
    for file in dict.fromkeys(
        [*named, *(each.file for each in materials(start.case, start.region) if each.name)]
    ):
        for entry, text in live_entries(start.case.tree(file)):
            if entry.rpartition("/")[2] in _NEVER_NEGATIVE and (values.number(text) or 0) < 0:
                yield _impossible(file, entry, f"{entry} is {values.number(text):g}: give a positive value")
    for name, field in start.fields.items():
        cells = field.internal if re.fullmatch(r"alpha\.\w+", name) else None
        if cells is not None and cells.size and not -0.1 <= cells.min() <= cells.max() <= 1.1:
            span = f"{cells.min():g} to {cells.max():g}"
            yield _impossible(start.file(name), None, f"{name} starts at {span}: give fractions from 0 to 1")


def _impossible(file: str, entry: str | None, what: str) -> Finding:
    message = f"In {file}, {what}."
    return Finding(code="impossible_value", symptom="physics", message=message, file=file, entry=entry)


def default_values(start: Start) -> dict[str, str]:
    """What setFields gives each field outside its regions."""
    file = in_region("system", start.region, "setFieldsDict")
    return dict(_SET_FIELD.findall(start.case.get(file, "defaultFieldValues") or ""))


def _misspelt_fields(start: Start) -> Iterator[Finding]:
    """setFields only warns of a field that it does not find."""
    file = in_region("system", start.region, "setFieldsDict")
    named = {name for name, _ in _SET_FIELD.findall(start.case.get(file, "regions") or "")}
    for name in sorted(named - start.fields.keys()):
        if meant := [field for field in start.fields if field not in named and is_near(name, field)]:
            yield Finding(
                code="unknown_name",
                symptom="physics",
                message=f"{file} sets '{name}', but the field is called '{meant[0]}'.",
                file=file,
                subject=name,
                choices=tuple(meant),
            )


def _unset_fields(start: Start) -> Iterator[Finding]:
    case, file = start.case, in_region("system", start.region, "setFieldsDict")
    folders = stored_times(case).get(Controls.of(case).start)
    defaults, regions = default_values(start), case.get(file, "regions") or ""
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
    properties = start.case.tree(transport_file(start.case, start.region))
    sources = any(
        re.search("fv(Options|Models)|[pP]haseChange", file)
        for file in start.case.files("constant", "system")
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


def _celsius(start: Start) -> Iterator[Finding]:
    """A gas that would condense, water that would freeze, or a value that is 273 under the others."""
    fluids, field = materials(start.case, start.region), start.fields.get("T")
    if not field or not fluids or not {"U", "p"} <= start.fields.keys():
        return
    held = [field.internal, *(imposed(field, patch) for patch in start.patches if patch.faces)]
    # A computed field, such as that of an expanding jet, may be very cold in places.
    typed = [float(cells.max()) for cells in held if cells is not None and cells.any()]
    typed += [each for patch in start.patches if (each := start.setting("T", patch, "Ta"))]
    coldest, fluid, pressure = min(typed, default=np.inf), fluids[0], start.fields["p"].internal
    is_gas = "erfectGas" in fluid.model("equationOfState")
    everyday = [each for each in typed if 273 <= each < 400]
    # A normalised gas has a pressure near 1 as well.
    if is_gas and pressure is not None and pressure.mean() > 5e4:
        what = f"a gas at {coldest:g} K and {pressure.mean():g} Pa"
    elif fluid.name == "water" or lookup(fluid.tree, "mixture/H2O") is not None:
        what = f"water at {coldest:g} K"
    elif not is_gas and (fluid.is_thermo or fluid.written("beta")) and everyday:
        what = f"{coldest:g} K beside {everyday[0]:g} K"
    else:
        return
    if 0 < coldest < _COLDEST_GAS:
        message = (
            f"{start.file('T')} has {what}. Temperatures are in kelvin: if that is {coldest:g} °C, "
            f"write {coldest + 273.15:g}, and so for the other values."
        )
        yield doubt("temperature_in_celsius", message, start.file("T"))
