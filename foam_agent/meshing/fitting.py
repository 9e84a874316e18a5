"""The blockMesh pathway: the mesh that the case describes, resized and refined."""

import numpy as np

from foam_agent.meshing import cell_counts
from foam_agent.meshing.meshing_case import MeshingCase
from foam_agent.meshing.new_blocks import grading
from foam_agent.meshing.resize import extents, resize
from foam_agent.meshing.specification import of_kind, stated_dimensions
from foam_agent.openfoam.blocks import BLOCK_MESH_DICT, Blocks
from foam_agent.openfoam.changes import Edit
from foam_agent.openfoam.inputs import gravity
from foam_agent.openfoam.mesh import MeshFacts, Patch, PolyMesh
from foam_agent.openfoam.patches import face_areas, patches_for
from foam_agent.problem.requirements import Refinement

_BUDGET_ATTEMPTS = 4
_UNDERCUT = 0.8
"""Each time that a budget is missed, the aim is lowered to this share."""


def fit_size(meshed: MeshingCase) -> PolyMesh | None:
    mesh = meshed.build()
    if mesh and meshed.apply(resize(meshed.case, mesh.facts, extents(meshed.requirements))):
        return meshed.build()
    return mesh


def flatten(meshed: MeshingCase) -> None:
    """Make a block mesh 2D, if that is asked for: one layer in z, between empty patches."""
    if stated_dimensions(meshed.requirements) != 2 or meshed.applications != {"blockMesh"}:
        return
    case, mesh, blocks = meshed.case, meshed.build(), Blocks.of(meshed.case)
    if not mesh or not blocks or len(mesh.facts.solved_axes) < 3 or len(blocks.longest_row(2)) != 1:
        return
    flat = [patch for patch in mesh.facts.patches if _share_facing_z(mesh, patch) > 1e-6]
    listed = blocks.written.keys("boundary")
    if gravity(case)[2] or any(
        _share_facing_z(mesh, patch) < 1 - 1e-6 or patch.name not in listed for patch in flat
    ):
        return
    reason = "The flow is 2D"
    fields = [file for file in case.files("0") if file.count("/") == 1 and case.get(file, "boundaryField")]
    meshed.apply(cell_counts.along_axis(blocks, 2, 1, reason))
    for patch in flat:
        meshed.apply(
            [Edit(file=BLOCK_MESH_DICT, entry=f"boundary/{patch.name}/type", value="empty", reason=reason)]
        )
        entry = f"boundaryField/{patch.name}"
        meshed.apply(Edit(file=file, entry=entry, value="{ type empty; }", reason=reason) for file in fields)


def grade(meshed: MeshingCase) -> None:
    """Shrink the cells of a single block towards the sides that are to be refined."""
    wanted = [each for each in of_kind(Refinement, meshed.requirements) if each.boundary]
    mesh = meshed.build() if wanted else None
    blocks = Blocks.of(meshed.case) if mesh else None
    if not mesh or not blocks or len(blocks.cells) > 1 or blocks.vertices is None:
        return
    patches = [
        patch
        for each in wanted
        if each.boundary
        for patch in patches_for(each.boundary, meshed.case, mesh.facts)
    ]
    corners = blocks.vertices[list(map(int, blocks.corners[0]))]
    ways = [corners[index] - corners[0] for index in (1, 3, 4)]
    areas = np.vstack([np.zeros((1, 3)), *(face_areas(patch, meshed.case) for patch in patches)])
    facing = [
        areas @ way > 0.9 * np.linalg.norm(way) * np.linalg.norm(areas, axis=1)
        for way in (*ways, *-np.array(ways))
    ]
    value = f"({' '.join(grading(facing[index + 3].any(), facing[index].any()) for index in range(3))})"
    if patches and "simpleGrading" in (blocks.written.get("blocks/0") or ""):
        meshed.apply(
            [Edit(file=BLOCK_MESH_DICT, entry="blocks/0/grading", value=value, reason=wanted[0].quote)]
        )


def _share_facing_z(mesh: PolyMesh, patch: Patch) -> float:
    return float(np.abs(mesh.face_areas[patch.span, 2]).sum() / (patch.area or 1))


def fit_cells(meshed: MeshingCase) -> PolyMesh | None:
    if (mesh := meshed.build()) is None:
        return None
    fixed = _fit_axes(meshed, mesh.facts)
    mesh = meshed.build()
    wanted = cell_counts.total_wanted(meshed.requirements)
    # Cutting and refining after blockMesh do not scale exactly with the blocks, hence several attempts.
    for misses in range(_BUDGET_ATTEMPTS):
        if not wanted or not mesh or cell_counts.is_met(wanted, mesh.cell_count):
            break
        blocks = Blocks.of(meshed.case)
        free = [axis for axis in mesh.facts.solved_axes if axis not in fixed]
        # Cells on a surface dwindle more slowly than the blocks', so aiming at a budget only creeps up on it.
        share = _UNDERCUT**misses if wanted.bound == "at_most" else 1
        aim = wanted.model_copy(update={"count": round(share * wanted.count)})
        if not blocks or not meshed.apply(cell_counts.in_all(blocks, aim, mesh.cell_count, free)):
            break
        mesh = meshed.build()
    return mesh


def _fit_axes(meshed: MeshingCase, mesh: MeshFacts) -> list[int]:
    """Set the counts that the request gives by axis or by cell size, and return those axes."""
    stated = cell_counts.axis_counts(meshed.requirements)
    sizes = [
        (each.cell_size, each.quote)
        for each in meshed.requirements
        if isinstance(each, Refinement) and each.cell_size and not each.boundary and not each.region
    ]
    axes = [axis for axis in mesh.solved_axes if axis in stated or sizes]
    for axis in axes:
        if (blocks := Blocks.of(meshed.case)) is None:
            break
        present = blocks.cells_along(axis)
        if axis not in stated and present > 1:
            count = max(1, round(mesh.box.size[axis] / sizes[0][0]))
            meshed.apply(cell_counts.along_axis(blocks, axis, count, sizes[0][1]))
        elif axis in stated and not cell_counts.is_met(stated[axis], present):
            meshed.apply(cell_counts.along_axis(blocks, axis, stated[axis].count, stated[axis].quote))
    return axes
