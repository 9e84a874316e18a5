"""The mesh of a compiled case: graded blocks where the shape allows them, and else an unstructured one."""

from pathlib import Path

from foam_agent.geometry.faces import Geometry
from foam_agent.geometry.survey import without_fills
from foam_agent.meshing.resolution import MeshRecipe, Resolution
from foam_agent.meshing.structured.block_mesh import BlockMesh
from foam_agent.meshing.structured.columns import column_mesh
from foam_agent.meshing.structured.rectilinear import rectilinear_mesh
from foam_agent.meshing.structured.rings import ring_mesh
from foam_agent.meshing.structured.round_solids import pipe_mesh, sphere_mesh
from foam_agent.meshing.unstructured.recipe import unstructured_recipe
from foam_agent.openfoam.blocks import BLOCK_MESH_DICT, refuse_too_many
from foam_agent.openfoam.changes import NewFile
from foam_agent.openfoam.script import Step
from foam_agent.problem.model import Problem
from foam_agent.settings import Settings

_FAMILIES = (rectilinear_mesh, ring_mesh, column_mesh, pipe_mesh, sphere_mesh)


def block_mesh(geometry: Geometry, resolution: Resolution) -> BlockMesh | None:
    families = (rectilinear_mesh, column_mesh) if resolution.even_cell else _FAMILIES
    if geometry.far_field and geometry.dimensions == "3d":
        # Round a box, blocks carry its fine cells out to the far field, and need ten times as many.
        return sphere_mesh(geometry, resolution)
    return next((mesh for family in families if (mesh := family(geometry, resolution))), None)


def mesh_recipe(
    problem: Problem, geometry: Geometry, resolution: Resolution, folder: Path, settings: Settings
) -> MeshRecipe:
    """`folder` is the one in which the geometry was surveyed."""
    if geometry.is_meshed or (blocks := block_mesh(geometry, resolution)) is None:
        return unstructured_recipe(without_fills(problem), geometry, resolution, folder, settings)
    refuse_too_many(blocks.cells)
    reason = f"The shape allows {blocks.about}."
    return MeshRecipe(
        pathway="blockMesh",
        reason=reason,
        changes=(NewFile(file=BLOCK_MESH_DICT, text=blocks.text(), reason=reason),),
        steps=(Step(application="blockMesh"),),
        cells=blocks.cells,
    )
