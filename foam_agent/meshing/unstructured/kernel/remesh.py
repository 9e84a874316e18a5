"""Mesh a closed surface of triangles afresh, keeping its faces apart. The reply is like `surface`'s."""

import math

import gmsh
import numpy as np

from foam_agent.geometry.kernel.facets import Floats, nodes
from foam_agent.geometry.kernel.session import Json, serve
from foam_agent.meshing.unstructured.kernel.fields import set_sizes

mesh = gmsh.model.mesh


def remesh(job: Json) -> Json:
    points, facets = np.array(job["points"]), np.array(job["facets"])
    _load(points, facets, np.array(job["faces"]))
    mesh.classifySurfaces(math.pi, boundary=True, forReparametrization=True, curveAngle=math.radians(140))
    mesh.createGeometry()
    tags = [tag for _, tag in gmsh.model.getEntities(2)]
    before = nodes()
    given = [before[mesh.getElementsByType(2, tag)[1].reshape(-1, 3)] for tag in tags]
    set_sizes(job["sizes"])
    gmsh.option.setNumber("Mesh.LcIntegrationPrecision", 1e-3)
    gmsh.option.setNumber("Mesh.Smoothing", 3)
    mesh.generate(2)
    mesh.setOrder(2)
    after, faces = nodes(), []
    for tag, old in zip(tags, given, strict=True):
        rows = mesh.getElementsByType(9, tag)[1].reshape(-1, 6)
        if (_moments(after[rows[:, :3]], old) * _moments(old, old)).sum() < 0:
            rows = rows[:, [2, 1, 0, 4, 3, 5]]
        faces.append(
            {
                "corners": rows[:, :3].tolist(),
                "middles": rows[:, 3:].tolist(),
                "point": old[0].mean(axis=0).tolist(),
                "parts": [0],
            }
        )
    return {"points": after.tolist(), "parts": job["parts"], "faces": faces}


def _load(points: Floats, facets: np.typing.NDArray[np.int64], faces: np.typing.NDArray[np.int64]) -> None:
    surface, curve = gmsh.model.addDiscreteEntity(2), gmsh.model.addDiscreteEntity(1)
    mesh.addNodes(2, surface, np.arange(len(points)) + 1, points.ravel())
    mesh.addElementsByType(surface, 2, [], facets.ravel() + 1)
    edges = np.sort(np.column_stack([facets.ravel(), np.roll(facets, 1, axis=1).ravel()]))
    order = np.lexsort(edges.T).reshape(-1, 2)
    rims = edges[order[np.ptp(faces[order // 3], axis=1) > 0, 0]]
    mesh.addElementsByType(curve, 1, [], rims.ravel() + 1)


def _moments(corners: Floats, about: Floats) -> Floats:
    """Of the normals. They change sign with the side that the triangles face, even on a closed tube."""
    places = (corners.mean(axis=1) - about.mean(axis=(0, 1))) / np.ptp(about, axis=(0, 1)).max()
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return normals.T @ np.column_stack([places, np.ones(len(places))])


if __name__ == "__main__":
    serve(remesh)
