"""Makes every cell of a mesh smaller or larger by one factor, keeping its shape and grading."""

import json
import math

import numpy as np

from foam_agent.checks.findings import doubt
from foam_agent.errors import RefusedError
from foam_agent.execution.preparation import cell_count
from foam_agent.meshing.gmsh_runs import MESH_FILE, SHAPES_FILE, mesh_shapes
from foam_agent.meshing.meshing_case import MeshingCase
from foam_agent.openfoam.blocks import Blocks, refuse_too_many
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import NewFile, Reason
from foam_agent.openfoam.inputs import built_meshes
from foam_agent.openfoam.script import Script, Step

_LEAST_SHARE = 0.6
"""Of the refinement asked for, as an exponent. Cells that follow a surface multiply as its area does."""


def refined_axes(case: Case) -> list[int]:
    """Neither the depth of a 2D mesh, nor an axis along which blocks have a single cell."""
    mesh = next(iter(built_meshes(case).values()), None)
    blocks = Blocks.of(case)
    solved = mesh.facts.solved_axes if mesh else ()
    return [axis for axis in solved if not blocks or blocks.cells_along(axis) != 1]


def is_scalable(case: Case) -> bool:
    applications = {step.application for step in (Script.of(case) or Script()).mesh}
    blocks = Blocks.of(case)
    from_blocks = blocks and ("blockMesh" in applications or blocks.total({}) == cell_count(case))
    return bool(from_blocks or case.has(SHAPES_FILE)) and bool(refined_axes(case))


def refuse_unscalable(case: Case, factor: float) -> None:
    if not is_scalable(case):
        raise RefusedError(
            "This mesh comes from a file or a script, with no blocks or cell sizes to scale, and splitting "
            "its cells would leave curved walls as they are. Make each mesh yourself, for --mesh."
        )
    refuse_too_many(cell_count(case) * factor ** len(refined_axes(case)))


def use_blocks(meshed: MeshingCase) -> None:
    """A user's case may keep a built mesh and no step that builds it. Its blocks serve if they give it."""
    mesh, blocks = meshed.build(), Blocks.of(meshed.case)
    if meshed.applications or not mesh or not blocks:
        return
    points, patches = mesh.points, [(each.name, each.type, each.faces) for each in mesh.facts.patches]
    meshed.mesh_with([Step(application="blockMesh")], "The mesh is to change, so its blocks are built")
    built = meshed.build()
    if not (
        built
        and patches == [(each.name, each.type, each.faces) for each in built.facts.patches]
        and points.shape == built.points.shape
        and np.allclose(np.sort(points, axis=0), np.sort(built.points, axis=0), atol=1e-5 * np.ptp(points))
    ):
        raise RefusedError("The case's blockMeshDict does not give its mesh, so the mesh cannot be changed.")


def scale_cells(meshed: MeshingCase, factor: float, reason: Reason) -> None:
    case, mesh = meshed.case, meshed.build()
    if mesh is None:
        return
    refuse_unscalable(case, factor)
    before, axes = cell_count(case), refined_axes(case)
    if blocks := Blocks.of(case):
        strips = [strip for strip in blocks.strips if blocks.axis_of(strip) in axes]
        meshed.apply(
            blocks.edits({strip: max(1, int(strip.cells * factor + 0.5)) for strip in strips}, reason)
        )
    else:
        _scale_gmsh_sizes(meshed, factor, reason)
    if meshed.build() and axes:
        reached = (cell_count(case) / before) ** (1 / len(axes))
        if not _LEAST_SHARE <= math.log(reached) / math.log(factor) <= 1 / _LEAST_SHARE:
            message = f"The cells were to be {factor:.3g} times as fine, and are {reached:.3g} times as fine."
            meshed.findings.append(doubt("refinement_missed", message, symptom="mesh"))


def _scale_gmsh_sizes(meshed: MeshingCase, factor: float, reason: Reason) -> None:
    spec = json.loads(meshed.case.text(SHAPES_FILE))
    spec |= {
        "size": spec["size"] / factor,
        "growth": spec["growth"] / factor,
        "near": {name: size / factor for name, size in spec["near"].items()},
        "zones": [zone | {"size": zone["size"] / factor} for zone in spec["zones"]],
    }
    mesh_shapes(meshed, spec)
    meshed.apply([NewFile(file=SHAPES_FILE, text=json.dumps(spec, indent=1), reason=reason)])
    meshed.copy_in(meshed.inputs / "gmsh-converted" / "mesh.msh", MESH_FILE, reason)
