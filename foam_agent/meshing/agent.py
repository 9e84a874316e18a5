"""The Meshing Agent: choose a pathway from the request and the files given, and build the mesh."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from foam_agent.checks.findings import Finding
from foam_agent.geometry.mesh_files import refuse
from foam_agent.meshing.external import mesh_external, mesh_format
from foam_agent.meshing.fitting import fit_cells, fit_size, flatten, grade
from foam_agent.meshing.geometry import Geometry, patches_meant, plan_geometry
from foam_agent.meshing.gmsh_pathway import mesh_scripted, mesh_typed
from foam_agent.meshing.meshing_case import MeshingCase
from foam_agent.meshing.new_blocks import block_mesh_dict
from foam_agent.meshing.patch_roles import refuse_missing_names
from foam_agent.meshing.replacement import clear_old_geometry, fit_case
from foam_agent.meshing.reuse import geometry_in_same_box, shortcoming
from foam_agent.meshing.snappy import mesh_snappy, plan_snappy
from foam_agent.meshing.specification import of_kind
from foam_agent.openfoam.blocks import BLOCK_MESH_DICT
from foam_agent.openfoam.changes import Change, NewFile
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.script import Step
from foam_agent.problem.requirements import FreeShape, Refinement
from foam_agent.protocols import Context, Mesher
from foam_agent.settings import Settings

Pathway = Literal["blockMesh", "snappyHexMesh", "gmsh", "external"]

_FORMATS = {
    "gmsh": "a Gmsh mesh",
    "geo": "a Gmsh script, whose mesh is used",
    "unv": "a universal mesh file",
    "fluent": "a Fluent mesh",
    "polyMesh": "an OpenFOAM mesh",
}


class Meshing(BaseModel, frozen=True):
    pathway: Pathway
    reason: str
    changes: tuple[Change, ...] = ()
    findings: tuple[Finding, ...] = ()


def mesh_case(
    context: Context,
    mesher: Mesher,
    *,
    mesh_file: Path | None,
    settings: Settings,
    blocks: Sequence[Change] = (),
    anew: bool = False,
) -> Meshing:
    """Applies its changes. Where the tutorial's own mesh does not build, preflight is left to say why."""
    meshed = MeshingCase(context.case, context.requirements, settings)
    if mesh_file:
        pathway, reason = _from_file(meshed, mesh_file, context.written_names)
    elif blocks:
        pathway, reason = _from_blocks(meshed, blocks)
    elif of_kind(FreeShape, context.requirements):
        clear_old_geometry(meshed)
        fit_case(meshed, mesh_scripted(meshed, context, mesher), {})
        pathway, reason = "gmsh", "No typed geometry covers this shape, so the model wrote a Gmsh script."
    elif lack := "was made for other values" if anew else shortcoming(meshed):
        pathway, reason = _from_description(meshed, lack)
    else:
        pathway, reason = _from_tutorial(meshed)
    return Meshing(
        pathway=pathway, reason=reason, changes=tuple(meshed.changes), findings=tuple(meshed.findings)
    )


def _from_tutorial(meshed: MeshingCase) -> tuple[Pathway, str]:
    for fit in (flatten, fit_size, grade, fit_cells):
        fit(meshed)
    snapped = "snappyHexMesh" in meshed.applications
    how = "resized or refined as asked" if meshed.changes else "as it is"
    return "snappyHexMesh" if snapped else "blockMesh", f"The tutorial's mesh serves, {how}."


def _from_file(meshed: MeshingCase, path: Path, names: Sequence[str]) -> tuple[Pathway, str]:
    if (form := mesh_format(path)) in ("step", "iges"):
        refuse(path, "a CAD file cannot be put into a tutorial's case. Export it as STL")
    if form != "surface":
        clear_old_geometry(meshed)
        imported = mesh_external(meshed, path)
        refuse_missing_names(imported, names)
        fit_case(meshed, imported, {})
        across = max(imported.facts.box.size)
        return "external", f"{path.name} is {_FORMATS[form]}. It is taken as {across:.4g} m across."
    plan = plan_snappy(meshed, path)
    clear_old_geometry(meshed)
    fit_case(meshed, mesh_snappy(meshed, plan), plan.roles)
    across, way = max(plan.surface.box.size), "through" if plan.through else "around"
    reason = f"{path.name} is a closed surface, taken as {across:.4g} m across, and the flow goes {way} it."
    return "snappyHexMesh", reason + _assumptions(plan.background)


def _from_blocks(meshed: MeshingCase, blocks: Sequence[Change]) -> tuple[Pathway, str]:
    clear_old_geometry(meshed)
    meshed.apply(blocks)
    meshed.mesh_with([Step(application="blockMesh")], blocks[0].reason.text)
    fit_case(meshed, meshed.build(), {})
    return "blockMesh", "The blockMeshDict that was given takes the place of the tutorial's mesh."


def _from_description(meshed: MeshingCase, lack: str) -> tuple[Pathway, str]:
    in_same_box = geometry_in_same_box(meshed)
    geometry = in_same_box or plan_geometry(meshed.requirements)
    kept = set(geometry.sides.values()) if in_same_box else set()
    zoned = any(each.region for each in of_kind(Refinement, meshed.requirements))
    round_pipe = geometry.shape == "pipe" and geometry.dimensions == 3
    unstructured = bool(geometry.solids) or zoned or round_pipe or geometry.shape == "polygon"
    clear_old_geometry(meshed)
    mesh = mesh_typed(meshed, geometry) if unstructured else _mesh_blocks(meshed, geometry)
    fit_case(meshed, mesh, geometry.roles, kept)
    way = "Gmsh meshes the stated shapes" if unstructured else "new blocks make the stated shape"
    reason = f"The tutorial's mesh {lack}, so {way}.{_assumptions(geometry)}"
    return "gmsh" if unstructured else "blockMesh", reason


def _mesh_blocks(meshed: MeshingCase, geometry: Geometry) -> PolyMesh | None:
    refined = [each.boundary for each in of_kind(Refinement, meshed.requirements) if each.boundary]
    text = block_mesh_dict(
        geometry, {name for boundary in refined for name in patches_meant(boundary, geometry)}
    )
    reason = "The geometry that the request describes"
    meshed.apply([NewFile(file=BLOCK_MESH_DICT, text=text, reason=reason)])
    meshed.mesh_with([Step(application="blockMesh")], reason)
    return fit_cells(meshed)


def _assumptions(geometry: Geometry) -> str:
    return f" Assumed: {'; '.join(geometry.assumed)}." if geometry.assumed else ""
