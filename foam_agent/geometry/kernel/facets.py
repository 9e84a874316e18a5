"""The kernel's edges and surfaces as segments and triangles."""

import math
import os
from typing import Any

import gmsh
import numpy as np
from numpy.typing import NDArray

from foam_agent.geometry.kernel.cad import is_flat
from foam_agent.geometry.kernel.session import Entity

Floats = NDArray[np.float64]
Facets = tuple[Floats, NDArray[Any]]
"""Points, and the rows of those that make up each facet."""

_FORMS = {"Line": "flat", "Plane": "flat", "Circle": "circle", "Cylinder": "cylinder", "Sphere": "sphere"}
_EDGE_TURN = 2 * math.pi / 256
_SURFACE_TURN = 0.07
_MANY_FACES = 300


def form_of(face: Entity) -> str:
    return _FORMS.get(
        gmsh.model.getType(*face), "flat" if (is_flat if face[0] == 2 else _is_straight)(face) else "curved"
    )


def _is_straight(edge: Entity) -> bool:
    """A union joins two edges that lie on one line into a spline."""
    (start,), (end,) = gmsh.model.getParametrizationBounds(*edge)
    points = gmsh.model.getValue(*edge, np.linspace(start, end, 33)).reshape(-1, 3)
    chord = points[-1] - points[0]
    return bool(np.abs(np.cross(points - points[0], chord)).max() < 1e-9 * (chord @ chord))


def facets_of(faces: list[Entity]) -> dict[Entity, Facets]:
    if faces[0][0] == 1:
        return {face: _segments(face) for face in faces}
    gmsh.option.setNumber("Mesh.StlAngularDeflection", _SURFACE_TURN)
    gmsh.option.setNumber("Mesh.StlLinearDeflection", 0.01)
    # On a face with many holes, OpenCASCADE's usual algorithm takes the square of their number.
    os.environ["CSF_MeshAlgo"] = "delabella" if len(faces) > _MANY_FACES else "watson"  # noqa: SIM112
    gmsh.model.mesh.importStl()
    points, found = nodes(), {}
    for face in faces:
        used, rows = np.unique(gmsh.model.mesh.getElementsByType(2, face[1])[1], return_inverse=True)
        found[face] = points[used], rows.reshape(-1, 3)
    return found


def nodes() -> Floats:
    """The coordinates of the mesh's nodes, by their tags."""
    tags, coordinates, _ = gmsh.model.mesh.getNodes()
    points = np.zeros((int(tags.max()) + 1, 3))
    points[tags] = coordinates.reshape(-1, 3)
    return points


def _segments(edge: Entity) -> Facets:
    (start,), (end,) = gmsh.model.getParametrizationBounds(*edge)
    form = form_of(edge)
    count = {"flat": 1, "circle": 4 * math.ceil((end - start) / _EDGE_TURN / 4 - 1e-9)}.get(form, 128)
    along = np.linspace(start, end, count + 1)
    for _ in range(8 if form == "curved" else 0):
        tangents = gmsh.model.getDerivative(*edge, along).reshape(-1, 3)
        bent = np.abs(np.diff(np.unwrap(np.arctan2(tangents[:, 1], tangents[:, 0])))) > _EDGE_TURN
        along = np.sort(np.r_[along, (along[:-1] + along[1:])[bent] / 2])
    rows = np.arange(len(along) - 1)
    return gmsh.model.getValue(*edge, along).reshape(-1, 3), np.column_stack([rows, rows + 1])


def sample(face: Entity, facets: Facets) -> tuple[Floats, Floats]:
    """A point on the face, well away from its rim, and the unit normal that its facets have there."""
    corners = facets[0][facets[1]]
    along = corners[:, 1] - corners[:, 0]
    normals = np.cross(along, corners[:, 2] - corners[:, 0] if face[0] == 2 else [0, 0, 1])
    sizes = np.linalg.norm(normals, axis=1)
    best = int(sizes.argmax())
    point = gmsh.model.getClosestPoint(*face, corners[best].mean(axis=0))[0]
    return np.array(point), normals[best] / sizes[best]
