"""Surfaces, patches and zones that the case names, against what is in its mesh."""

import re
from collections.abc import Iterator

import numpy as np

from foam_agent.checks.findings import Finding, doubt
from foam_agent.checks.functions import functions_on, unknown_patches
from foam_agent.checks.named_entries import live_entries
from foam_agent.checks.sources import zone_cells
from foam_agent.checks.stored import Start
from foam_agent.openfoam import values
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.dictionary import matching_key
from foam_agent.openfoam.expansion import Tree, as_text, lookup
from foam_agent.openfoam.inputs import in_region
from foam_agent.openfoam.mesh import Box

_SNAPPY = "system/snappyHexMeshDict"
_POINT = r"(\([^()]*\))"
_LATER = r"[^{}]*?\b"
# For each type of function object, the entry that lists its samples, and the form of one.
_SAMPLES = {
    "probes": ("probeLocations", _POINT),
    "sets": ("sets", rf"\bstart\s+{_POINT}{_LATER}end\s+{_POINT}"),
    "surfaces": ("surfaces", rf"\b(?:baseP|p)oint\s+{_POINT}{_LATER}normal(?:Vector)?\s+{_POINT}"),
}


def surface_faults(start: Start) -> Iterator[Finding]:
    for check in (_lost_surfaces, _lost_boundaries, _empty_functions, _lost_samples, _lost_zones):
        yield from check(start)


def _doubt(message: str, file: str, subject: str) -> Finding:
    return doubt("not_in_mesh", message, file, subject, symptom="mesh")


def _lost_surfaces(start: Start) -> Iterator[Finding]:
    """snappyHexMesh ends well when a surface misses the mesh. Later steps may rename its patches."""
    case, tree = start.case, start.case.tree(_SNAPPY)
    surfaces, geometry = lookup(tree, "castellatedMeshControls/refinementSurfaces"), tree.get("geometry")
    renamed = any(re.search("createPatch|extrudeMesh|createBaffles", file) for file in case.files("system"))
    if (
        not isinstance(surfaces, dict)
        or not isinstance(geometry, dict)
        or start.region
        or renamed
        or not start.mesh
    ):
        return
    present = [patch.name for patch in start.patches if patch.faces]
    for key, shape in ((key, shape) for key, shape in geometry.items() if isinstance(shape, dict)):
        name = str(shape.get("name", key)).strip('"')
        settings = surfaces.get(matching_key(surfaces, name) or "")
        if not isinstance(settings, dict) or "faceZone" in settings:
            continue
        if not any(patch.startswith(label) for patch in present for label in (name, *_region_names(shape))):
            box = start.mesh.facts.box
            message = (
                f"{_SNAPPY} names the surface '{name}', but the mesh has no face on it, so the flow is "
                f"solved without it. Check that it lies within {values.to_text(box.low)} to "
                f"{values.to_text(box.high)} m and is in metres, that it is thicker than the cells, and "
                "that snappyHexMesh ran with -overwrite."
            )
            yield _doubt(message, _SNAPPY, name)


def _region_names(shape: Tree) -> list[str]:
    regions = shape.get("regions")
    listed = regions.values() if isinstance(regions, dict) else ()
    return [str(region["name"]) for region in listed if isinstance(region, dict) and "name" in region]


def _lost_boundaries(start: Start) -> Iterator[Finding]:
    """OpenFOAM ignores a condition for a patch that is not there. One that would do nothing is no loss."""
    for name in (name for name in ("U", "T") if name in start.fields):
        field, conditions = start.fields[name], start.conditions(name)
        used = [field.condition(patch) for patch in start.patches if patch.faces]
        for key in (*start.orphans(name), *(patch.name for patch in start.patches if not patch.faces)):
            condition = conditions.get(key)
            if not isinstance(condition, dict) or condition in used:
                continue
            kind, value = str(condition.get("type")), field.array(condition.get("value"))
            if re.search("flowRateInlet|HeatFlux", kind) or (
                kind == "fixedValue" and value is not None and value.any()
            ):
                message = (
                    f"{start.file(name)} sets {kind} on '{key}', but the mesh has no face of that name, so "
                    "the condition does nothing: give the patch its faces in the mesh, or correct the name."
                )
                yield _doubt(message, start.file(name), key)


def _empty_functions(start: Start) -> Iterator[Finding]:
    for function in functions_on(start):
        if (patches := function.patches(start)) and not any(patch.faces for patch in patches):
            message = (
                f"The function object '{function.name}' measures on '{patches[0].name}', which has no faces "
                "in the mesh, so it reports zeros: give the patch its faces, or name another."
            )
            yield function.doubt("not_in_mesh", message, function.patch_key)


def _lost_samples(start: Start) -> Iterator[Finding]:
    """A mesh that moves may reach a sample later."""
    if not start.mesh or start.case.has(start.constant("dynamicMeshDict")):
        return
    box = start.mesh.facts.box
    for function in (each for each in functions_on(start) if str(each.entries.get("type")) in _SAMPLES):
        key, form = _SAMPLES[str(function.entries["type"])]
        for sample in re.finditer(form, as_text(function.entries.get(key, ""))):
            vectors = [values.numbers(text) for text in sample.groups()]
            if all(len(each) == 3 for each in vectors) and _misses(box, np.array(vectors), key):
                message = (
                    f"The function object '{function.name}' samples at {sample[1]}, outside the mesh, so it "
                    f"reports nothing there: give a place in metres, within {values.to_text(box.low)} to "
                    f"{values.to_text(box.high)}."
                )
                yield function.doubt("not_in_mesh", message, key)


def _misses(box: Box, vectors: Floats, key: str) -> bool:
    """A plane has the whole box on one side. A probe, or both ends of a line, lie beyond one side of it."""
    low, high = np.subtract(box.low, 1e-3 * max(box.size)), np.add(box.high, 1e-3 * max(box.size))
    if key == "surfaces":
        point, normal = vectors
        return bool(abs((point - (low + high) / 2) @ normal) > (high - low) @ np.abs(normal) / 2)
    return bool((vectors < low).all(axis=0).any() or (vectors > high).all(axis=0).any())


def _lost_zones(start: Start) -> Iterator[Finding]:
    names = ("fvOptions", "MRFProperties", "porosityProperties")
    for file in (
        in_region(folder, start.region, name) for folder in ("constant", "system") for name in names
    ):
        for entry, zone in live_entries(start.case.tree(file)):
            cells = zone_cells(start.mesh, zone) if start.mesh and entry.endswith("/cellZone") else None
            if cells is not None and not cells.size:
                message = (
                    f"{file} acts on the cellZone '{zone}', which has no cells in the mesh, so it does "
                    "nothing: check that the zone's shape lies inside the mesh, and is in metres."
                )
                yield _doubt(message, file, zone)
            for word in unknown_patches(start, zone) if entry.endswith("/nonRotatingPatches") else ():
                message = (
                    f"{file} holds the patch {word} still, but the mesh has none of that name, so the wall "
                    "that was meant turns with the zone: correct the name."
                )
                details = {"entry": entry, "choices": tuple(patch.name for patch in start.patches)}
                yield _doubt(message, file, word).model_copy(update=details)
