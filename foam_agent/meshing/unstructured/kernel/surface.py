"""Mesh the boundary of a domain, and the faces between its parts: with segments in 2D, or triangles in 3D."""

import gmsh
import numpy as np
from numpy.typing import NDArray

from foam_agent.geometry.kernel.domain import assemble
from foam_agent.geometry.kernel.facets import Floats, nodes, sample
from foam_agent.geometry.kernel.orientation import inward_faces
from foam_agent.geometry.kernel.session import Entity, Json, serve
from foam_agent.geometry.kernel.solids import TOUCHING, occ
from foam_agent.meshing.unstructured.kernel.fields import set_sizes

_SECOND_ORDER = {1: (8, 3), 2: (9, 6)}
"""Gmsh's type of element and its number of nodes. Those on the sides tell how the true surface curves."""


def mesh_surface(job: Json) -> Json:
    domain = assemble(job)
    faces, solids = list(domain.sides), list(domain.owners)
    set_sizes(job["sizes"])
    for shift in job["shifts"]:
        _pair(faces, shift)
    _show_only(faces)
    gmsh.option.setNumber("Mesh.LcIntegrationPrecision", 1e-4)
    gmsh.option.setNumber("Mesh.MinimumCirclePoints", 9)
    gmsh.option.setNumber("Mesh.MinimumCurvePoints", 2)
    gmsh.option.setNumber("Mesh.Smoothing", 3)
    gmsh.model.mesh.generate(faces[0][0])
    gmsh.model.mesh.setOrder(2)
    points, elements = nodes(), {face: _elements(face) for face in faces}
    inward = inward_faces({face: (points, elements[face][:, : face[0] + 1]) for face in faces}, domain.sides)
    return {
        "points": points.tolist(),
        "parts": list(domain.owners.values()),
        "faces": [
            _face(face, points, elements[face], is_inward=face in inward)
            | {"parts": [solids.index(one) for one in domain.sides[face]]}
            for face in faces
        ],
    }


def _show_only(faces: list[Entity]) -> None:
    gmsh.model.setVisibility(gmsh.model.getEntities(), 0)
    gmsh.model.setVisibility(faces, 1, recursive=True)
    gmsh.option.setNumber("Mesh.MeshOnlyVisible", 1)


def _pair(faces: list[Entity], shift: list[float]) -> None:
    """Faces that are shifted copies of each other get the same mesh."""
    boxes = np.array([occ.getBoundingBox(*face) for face in faces])
    motion = np.eye(4)
    motion[:3, 3] = shift
    for face, box in zip(faces, boxes, strict=True):
        for twin in np.flatnonzero(np.abs(boxes - box - np.tile(shift, 2)).max(axis=1) < 100 * TOUCHING):
            gmsh.model.mesh.setPeriodic(face[0], [faces[twin][1]], [face[1]], motion.ravel())


def _elements(face: Entity) -> NDArray[np.uint64]:
    kind, width = _SECOND_ORDER[face[0]]
    return np.asarray(gmsh.model.mesh.getElementsByType(kind, face[1])[1]).reshape(-1, width)


def _face(face: Entity, points: Floats, rows: NDArray[np.uint64], *, is_inward: bool) -> Json:
    corners, middles = rows[:, : face[0] + 1], rows[:, face[0] + 1 :]
    point = sample(face, (points, corners))[0]
    if is_inward:
        corners, middles = corners[:, ::-1], np.roll(middles[:, ::-1], -1, axis=1)
    return {"corners": corners.tolist(), "middles": middles.tolist(), "point": point.tolist()}


if __name__ == "__main__":
    serve(mesh_surface)
