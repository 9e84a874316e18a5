"""Function objects, which fail quietly: a wrong patch gives zeros, and a wrong density a wrong force."""

from collections.abc import Iterator

from foam_agent.checks.findings import Finding
from foam_agent.checks.stored import Start
from foam_agent.openfoam import values
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.dialect import (
    function_entries,
    functions_file,
    functions_path,
    named_patch,
    transport_file,
)
from foam_agent.openfoam.dictionary import matching_key
from foam_agent.openfoam.expansion import Tree
from foam_agent.openfoam.mesh import Patch

_WRITE_FILES = (
    "forces", "forceCoeffs", "probes", "patchProbes", "sets", "surfaces", "surfaceFieldValue",
    "volFieldValue", "fieldMinMax", "yPlus", "wallHeatFlux", "wallShearStress",
)  # fmt: skip
WATER_VISCOSITY = (2.9e-7, 1.8e-6)
"""From boiling to freezing, in m²/s. No gas near atmospheric pressure comes this low."""


def function_objects(case: Case) -> dict[str, Tree]:
    return {
        name: entries
        for name, entries in function_entries(case).items()
        if values.is_on(str(entries.get("enabled", "on")))
    }


def function_faults(start: Start) -> Iterator[Finding]:
    for name, entries in function_objects(start.case).items():
        if start.mesh and entries.get("region", "") in (start.region, start.region or "region0"):
            yield from _unknown_patches(start, name, entries)
            yield from _wrong_density(start, name, entries)
            yield from _drag_against_flow(start, name, entries)


def _listed_patches(entries: Tree) -> tuple[str, list[str]]:
    """The entry that names a function object's patches, and its names and patterns."""
    key = named_patch(entries) or "patches"
    listed = str(entries.get(key, ""))
    words = [] if "$" in listed or "#" in listed else listed[listed.find("(") + 1 :].removesuffix(")").split()
    return key, words


def named_patches(start: Start, entries: Tree) -> list[Patch]:
    _, words = _listed_patches(entries)
    return [
        patch
        for patch in start.patches
        if any(matching_key(words, label) for label in (patch.name, *patch.groups))
    ]


def _unknown_patches(start: Start, name: str, entries: Tree) -> Iterator[Finding]:
    key, words = _listed_patches(entries)
    known = [label for patch in start.patches for label in (patch.name, *patch.groups)]
    unknown = [word for word in words if not any(matching_key([word], label) for label in known)]
    for word in unknown:
        if not word.startswith('"') or unknown == words:
            yield Finding(
                code="function_patch",
                symptom="patch_name",
                message=f"The function object '{name}' names the patch {word}, which the mesh does not have.",
                file=functions_file(start.case),
                entry=f"{functions_path(start.case)}{name}/{key}",
                subject=word,
                choices=tuple(patch.name for patch in start.patches),
            )


def _wrong_density(start: Start, name: str, entries: Tree) -> Iterator[Finding]:
    """Coefficients are left alone, since the density cancels in them."""
    given = values.number(str(entries.get("rhoInf")))
    if entries.get("type") != "forces" or entries.get("rho") != "rhoInf" or given is None:
        return
    if "perUnitDensity" in entries:
        return
    properties = transport_file(start.case, start.region)
    density, viscosity = (start.case.number(properties, key) for key in ("rho", "nu"))
    if density and not 0.8 < given / density < 1.25:
        evidence = f"{properties} gives {density:g}"
    elif not density and given < 10 and viscosity and WATER_VISCOSITY[0] <= viscosity <= WATER_VISCOSITY[1]:
        evidence = f"the viscosity of {viscosity:g} m²/s is that of water"
    else:
        return
    yield Finding(
        code="wrong_reference_density",
        symptom="physics",
        severity="doubt",
        message=f"The forces of '{name}' are scaled by a density of {given:g} kg/m³, but {evidence}.",
        file=functions_file(start.case),
        entry=f"{functions_path(start.case)}{name}/rhoInf",
    )


def _drag_against_flow(start: Start, name: str, entries: Tree) -> Iterator[Finding]:
    """A body does not say which end is its front, but the direction given for its drag does."""
    drag = values.numbers(str(entries.get("dragDir")))
    given = (start.fixed_value("U", patch) for patch in start.inflows()) if len(drag) == 3 else ()
    along = [float(velocity.mean(axis=0) @ drag) for velocity in given if velocity is not None]
    if along and max(along) < 0:
        yield Finding(
            code="drag_against_flow",
            symptom="physics",
            severity="doubt",
            message=f"The flow enters against the dragDir {values.to_text(drag)} of '{name}': "
            "move the inlet if it lies behind the body, or else reverse dragDir.",
            file=functions_file(start.case),
            entry=f"{functions_path(start.case)}{name}/dragDir",
        )


def missing_outputs(case: Case, final_time: float) -> Iterator[Finding]:
    folder = case.root / "postProcessing"
    for name, entries in function_objects(case).items():
        started = (
            values.number(str(entries.get("timeStart"))) or 0
        ) < final_time and "triggerStart" not in entries
        writes = values.is_on(str(entries.get("writeToFile", "on"))) and entries.get("writeControl") != "none"
        if entries.get("type") not in _WRITE_FILES or not started or not writes:
            continue
        paths = (
            path for pattern in (name, f"*/{name}") for top in folder.glob(pattern) for path in top.rglob("*")
        )
        if not any(path.is_file() and path.stat().st_size for path in paths):
            yield Finding(
                code="missing_output",
                symptom="incomplete",
                severity="doubt",
                message=f"The function object '{name}' wrote nothing to postProcessing.",
                file=functions_file(case),
                entry=f"{functions_path(case)}{name}",
            )
