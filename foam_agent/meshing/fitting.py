"""The blockMesh pathway: the mesh that the case describes, resized and refined."""

from foam_agent.ledger.requirements import Refinement
from foam_agent.meshing import cell_counts
from foam_agent.meshing.blocks import Blocks
from foam_agent.meshing.resize import extents, resize
from foam_agent.meshing.workshop import Workshop
from foam_agent.openfoam.mesh import MeshFacts, PolyMesh

_BUDGET_ATTEMPTS = 3


def fit_size(workshop: Workshop) -> PolyMesh | None:
    mesh = workshop.build()
    if mesh and workshop.apply(resize(workshop.case, mesh.facts, extents(workshop.requirements))):
        return workshop.build()
    return mesh


def fit_cells(workshop: Workshop) -> PolyMesh | None:
    if (mesh := workshop.build()) is None:
        return None
    fixed = _fit_axes(workshop, mesh.facts)
    mesh = workshop.build()
    wanted = cell_counts.total_wanted(workshop.requirements)
    # Cutting and refining after blockMesh do not scale exactly with the blocks, hence several attempts.
    for _ in range(_BUDGET_ATTEMPTS):
        if not wanted or not mesh or cell_counts.is_met(wanted, mesh.cell_count):
            break
        blocks = Blocks.of(workshop.case)
        free = [axis for axis in mesh.facts.solved_axes if axis not in fixed]
        if not blocks or not workshop.apply(cell_counts.in_all(blocks, wanted, mesh.cell_count, free)):
            break
        mesh = workshop.build()
    return mesh


def _fit_axes(workshop: Workshop, mesh: MeshFacts) -> list[int]:
    """Set the counts that the request gives by axis or by cell size, and return those axes."""
    stated = cell_counts.axis_counts(workshop.requirements)
    sizes = [
        (each.cell_size, each.quote)
        for each in workshop.requirements
        if isinstance(each, Refinement) and each.cell_size and not each.boundary and not each.region
    ]
    axes = [axis for axis in mesh.solved_axes if axis in stated or sizes]
    for axis in axes:
        if (blocks := Blocks.of(workshop.case)) is None:
            break
        present = blocks.cells_along(axis)
        if axis not in stated and present > 1:
            count = max(1, round(mesh.box.size[axis] / sizes[0][0]))
            workshop.apply(cell_counts.along_axis(blocks, axis, count, sizes[0][1]))
        elif axis in stated and not cell_counts.is_met(stated[axis], present):
            workshop.apply(cell_counts.along_axis(blocks, axis, stated[axis].count, stated[axis].quote))
    return axes
