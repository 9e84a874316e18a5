"""A wall with slip. Where it curves, no shear stress is not the same as no gradient of the velocity."""

import numpy as np
from scipy import sparse

from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.mesh import Patch, PolyMesh
from foam_agent.openfoam.writing import AT_REST, Entries, nonuniform

_CORNER = 0.8
"""The cosine between two faces' normals, under which they meet in an edge and not in a curve."""


def stress_free(mesh: PolyMesh, patch: Patch, *, is_round: bool) -> Entries:
    """Fluid that turns as a whole has no stress, so its speed goes with the distance from the curve's centre.

    OpenFOAM's `slip` copies the speed of the cell behind, which brakes a turning fluid and drives one past a
    bubble. `is_round` is for a wedge, whose one face does not show its curvature round the axis.
    """
    centres, areas = mesh.face_centres[patch.span], mesh.face_areas[patch.span]
    normals = areas / np.linalg.norm(areas, axis=1, keepdims=True)
    curvatures = _curvatures(mesh, patch, centres, normals)
    if is_round:
        curvatures[:, 2, 2] = normals[:, 1] / centres[:, 1]
    depths = ((centres - mesh.cell_centres[mesh.owner[patch.span]]) * normals).sum(axis=1)
    bends, ways = np.linalg.eigh(curvatures * depths[:, None, None])
    if np.abs(bends).max(initial=0) < 1e-8:
        return {"type": "slip"}
    gains = 1 / (1 - np.minimum(bends, 0.5)) - 1
    held = _outer(normals, normals) - np.einsum("fik,fk,fjk->fij", ways, gains, ways)
    rows, columns = np.triu_indices(3)
    still: Entries = dict.fromkeys(("refValue", "refGradient", "value"), AT_REST)
    return {"type": "directionMixed", "valueFraction": nonuniform(held[:, rows, columns]), **still}


def _curvatures(mesh: PolyMesh, patch: Patch, centres: Floats, normals: Floats) -> Floats:
    """How the normal turns along the wall, as a tensor that is fitted to each face's neighbours."""
    offsets, labels = mesh.faces
    starts = offsets[patch.first_face : patch.first_face + patch.faces + 1]
    corners = labels[starts[0] : starts[-1]]
    holds = sparse.csr_array((np.ones(len(corners)), corners, starts - starts[0]))
    own, other = (holds @ holds.T).nonzero()
    is_beside = (own != other) & ((normals[own] * normals[other]).sum(axis=1) > _CORNER)
    own, other = own[is_beside], other[is_beside]
    along = np.eye(3) - _outer(normals, normals)
    steps, turns = (
        np.einsum("fij,fj->fi", along[own], each[other] - each[own]) for each in (centres, normals)
    )
    weighted = steps / (steps**2).sum(axis=1, keepdims=True)
    turned, spread = np.zeros((2, len(centres), 3, 3))
    np.add.at(turned, own, _outer(turns, weighted))
    np.add.at(spread, own, _outer(steps, weighted))
    fitted = turned @ np.linalg.pinv(spread, 1e-3)
    return np.asarray((fitted + fitted.transpose(0, 2, 1)) / 2)


def _outer(one: Floats, other: Floats) -> Floats:
    return np.asarray(one[:, :, None] * other[:, None, :])
