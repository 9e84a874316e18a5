"""The Gmsh pathway: a typed geometry, or a model's script for a shape that no type covers."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from foam_agent.checks.findings import UNCONFINED
from foam_agent.errors import FoamAgentError, RefusedError
from foam_agent.execution.sandbox import require_sandbox
from foam_agent.meshing.cell_counts import is_met, total_wanted
from foam_agent.meshing.geometry import Geometry, patches_meant
from foam_agent.meshing.gmsh_runs import (
    SCRIPT_FILE,
    SHAPES_FILE,
    bring_in,
    convert,
    fresh_folder,
    mesh_shapes,
    own_script,
    quality_fault,
    run_gmsh,
)
from foam_agent.meshing.meshing_case import MeshingCase
from foam_agent.meshing.patch_roles import refuse_missing_names
from foam_agent.meshing.resize import extents
from foam_agent.meshing.specification import of_kind, region_box
from foam_agent.openfoam.blocks import refuse_too_many
from foam_agent.openfoam.changes import NewFile
from foam_agent.openfoam.graphics import provide_graphics
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.problem.requirements import Cells, FreeShape, Refinement, Region
from foam_agent.protocols import Context, FailedScript, Mesher

SCRIPT_ATTEMPTS = 4

_SIZING_ATTEMPTS = 6
_CELLS_ACROSS_DOMAIN = {2: 30, 3: 10}
_CELLS_ACROSS_BODY = {2: 40, 3: 14}
_GROWTH = {2: 0.1, 3: 0.25}
"""How much larger a cell is than its neighbour on the side of the body."""
# Cells to a cube of one edge: a tetrahedron of that edge is far smaller.
_FILLING = {2: 1, 3: 5}


def mesh_typed(meshed: MeshingCase, geometry: Geometry) -> PolyMesh | None:
    """A mesh that checkMesh faults is made again with triangles, or with better tetrahedra."""
    for careful in (False, True):
        spec = _sized_mesh(meshed, geometry, careful)
        reason = "The geometry that the request describes"
        texts = {SCRIPT_FILE: own_script("shapes.py"), SHAPES_FILE: json.dumps(spec, indent=1)}
        meshed.apply(NewFile(file=file, text=text, reason=reason) for file, text in texts.items())
        bring_in(meshed, reason)
        if not quality_fault(meshed):
            break
    return meshed.build()


def mesh_scripted(meshed: MeshingCase, context: Context, mesher: Mesher) -> PolyMesh | None:
    failures: list[FailedScript] = []
    while len(failures) < SCRIPT_ATTEMPTS:
        if (script := mesher.gmsh_script(context, failures)) is None:
            quote = of_kind(FreeShape, meshed.requirements)[0].quote
            raise RefusedError(
                f"'{quote}' needs a Gmsh script: give --model to have one written, or a --mesh."
            )
        if not (fault := _script_fault(meshed, script, context.written_names)):
            meshed.apply([NewFile(file=SCRIPT_FILE, text=script, reason="The model-written Gmsh script")])
            return meshed.build()
        failures.append(FailedScript(script=script, fault=fault))
    last = failures[-1].fault.splitlines()[-1]
    raise FoamAgentError(
        f"No Gmsh script gave a sound mesh in {SCRIPT_ATTEMPTS} attempts. The last: {last[:300]}"
    )


def _script_fault(meshed: MeshingCase, script: str, names: Sequence[str]) -> str:
    require_sandbox(provide_graphics(meshed.settings.home), "a model's Gmsh script")
    folder = fresh_folder(meshed, "gmsh")
    run = run_gmsh(meshed, folder, script)
    if not run.confined and UNCONFINED not in meshed.findings:
        meshed.findings.append(UNCONFINED)
    written = folder / "mesh.msh"
    if run.fault or written.is_symlink() or not written.is_file():
        # The folder's name differs from run to run, and would keep a resumed run from reusing the reply.
        return run.fault.replace(f"{folder.resolve()}/", "") or "The script wrote no mesh.msh."
    depth = extents(meshed.requirements).get(2)
    cells, fault = convert(meshed, written, depth.size if depth else 0)
    if fault:
        return f"mesh.msh cannot be used: {fault}."
    if (wanted := total_wanted(meshed.requirements)) and not _is_near_enough(wanted, cells):
        return f"The mesh has {cells} cells, but the request says '{wanted.quote}'."
    bring_in(meshed, "The mesh of the model-written Gmsh script")
    if (fault := quality_fault(meshed)) or (mesh := meshed.build()) is None:
        return fault
    if mesh.facts.patch("defaultFaces") is not None and mesh.facts.patches[-1].faces:
        return f"Part of the boundary is in no physical group: {mesh.facts.patches[-1].box}."
    try:
        refuse_missing_names(mesh, names)
    except RefusedError as error:
        return str(error)
    return ""


def _is_near_enough(wanted: Cells, cells: int) -> bool:
    """No unstructured mesher hits a count exactly."""
    return is_met(
        wanted.model_copy(update={"bound": "about"}) if wanted.bound == "exactly" else wanted, cells
    )


def _sized_mesh(meshed: MeshingCase, geometry: Geometry, careful: bool) -> dict[str, Any]:
    """Mesh and convert, scaling the sizes that the request leaves open until the number of cells fits."""
    wanted, coarseness = total_wanted(meshed.requirements), 1.0
    refuse_too_many(wanted.count if wanted else 0)
    for _ in range(_SIZING_ATTEMPTS):
        spec = _spec(meshed, geometry, coarseness) | {"careful": careful}
        cells = mesh_shapes(meshed, spec)
        if wanted is None or _is_near_enough(wanted, cells):
            break
        aim = wanted.count * (0.93 if wanted.bound == "at_most" else 1)
        coarseness *= (cells / aim) ** (1 / geometry.dimensions)
    return spec


def _spec(meshed: MeshingCase, geometry: Geometry, coarseness: float) -> dict[str, Any]:
    dimensions = geometry.dimensions
    extent = np.array(geometry.box.size[:dimensions])
    refinements = of_kind(Refinement, meshed.requirements)
    everywhere = [
        each.cell_size for each in refinements if each.cell_size and not (each.boundary or each.region)
    ]
    size = everywhere[0] if everywhere else coarseness * extent.min() / _CELLS_ACROSS_DOMAIN[dimensions]
    refuse_too_many(_FILLING[dimensions] * extent.prod() / size**dimensions)
    near: dict[str, float] = {}
    zones = []
    for solid in [] if everywhere else geometry.solids:
        fine = min(coarseness * solid.width / _CELLS_ACROSS_BODY[dimensions], size / 3)
        near[solid.name] = min(fine, near.get(solid.name, size))
        if geometry.shape == "open" and geometry.roles.get(geometry.sides["left"]) == "inlet":
            centre = np.array(solid.centre)
            reach = np.array(
                [[-1, -1.5, -1.5], [10, 1.5, 1.5]] if dimensions == 2 else [[0, -0.7, -0.7], [3, 0.7, 0.7]]
            )
            wake = Region(
                low=list(centre + solid.width * reach[0]), high=list(centre + solid.width * reach[1])
            )
            zones.append(_zone(wake, geometry, min(size, fine * (6 if dimensions == 2 else 3))))
    for each in refinements:
        for name in patches_meant(each.boundary, geometry) if each.boundary else ():
            near[name] = each.cell_size or near.get(name, size / 3)
        if each.region:
            zones.append(_zone(each.region, geometry, each.cell_size or size / 3))
    sizes = {"size": size, "growth": min(_GROWTH[dimensions] * coarseness, 0.5), "near": near, "zones": zones}
    return geometry.model_dump(exclude={"assumed", "roles"}) | sizes


def _zone(region: Region, geometry: Geometry, size: float) -> dict[str, Any]:
    box = region_box(region, geometry.box)
    refuse_too_many(np.prod(box.size[: geometry.dimensions]) / size**geometry.dimensions)
    return box.model_dump() | {"size": size}
