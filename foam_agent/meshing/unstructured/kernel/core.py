"""Fill closed boundaries with cells, and leave their facets as they are."""

import gmsh
import numpy as np
from numpy.typing import NDArray

from foam_agent.geometry.kernel.facets import Floats, nodes
from foam_agent.geometry.kernel.session import Json, serve
from foam_agent.meshing.unstructured.kernel.fields import set_sizes

Rows = NDArray[np.int64]
geo = gmsh.model.geo

_TRIANGLE, _QUADRANGLE, _TETRAHEDRON = 2, 3, 4
_FRONTAL, _HXT = 8, 10


def fill(job: Json) -> Json:
    """The cells count the given points first, and then the new ones. A triangle's fourth corner is -1."""
    points, facets = np.array(job["points"]), np.array(job["facets"])
    if facets.shape[1] == 2:
        _fill_area(points, facets, job["sizes"])
        triangles = np.pad(_elements(_TRIANGLE, 3), ((0, 0), (0, 1)))
        cells = np.vstack([_elements(_QUADRANGLE, 4), triangles])
        given = np.array(
            [gmsh.model.mesh.getNodes(0, tag + 1)[0][0] for tag in range(len(points))], dtype=np.int64
        )
    else:
        _fill_volume(points, facets, np.array(job["shells"]), job["sizes"])
        cells = _elements(_TETRAHEDRON, 4)
        given = np.arange(len(points)) + 1
    found = nodes()
    added = np.setdiff1d(cells, np.r_[0, given])
    labels = np.full(len(found), -1)
    labels[np.r_[given, added]] = np.arange(len(given) + len(added))
    return {"points": found[added].ravel().tolist(), "cells": labels[cells].ravel().tolist()}


def _elements(kind: int, width: int) -> Rows:
    return np.array(gmsh.model.mesh.getElementsByType(kind)[1], dtype=np.int64).reshape(-1, width)


def _fill_area(points: Floats, segments: Rows, sizes: Json) -> None:
    for point in points:
        geo.addPoint(*point)
    onward = {start: (end, geo.addLine(start + 1, end + 1)) for start, end in segments.tolist()}
    loops = []
    while onward:
        at, lines, area = next(iter(onward)), [], 0.0
        while at in onward:
            end, line = onward.pop(at)
            geo.mesh.setTransfiniteCurve(line, 2)
            area += points[at, 0] * points[end, 1] - points[at, 1] * points[end, 0]
            lines.append(line)
            at = end
        loops.append((area, geo.addCurveLoop(lines)))
    geo.mesh.setRecombine(2, geo.addPlaneSurface([loop for _, loop in sorted(loops, reverse=True)]))
    set_sizes(sizes)
    options = {"Algorithm": _FRONTAL, "Smoothing": 5, "RandomFactor": 1e-11, "RecombineMinimumQuality": 0.3}
    for option, value in options.items():
        gmsh.option.setNumber(f"Mesh.{option}", value)
    gmsh.model.mesh.generate(2)


def _fill_volume(points: Floats, triangles: Rows, shells: Rows, sizes: Json) -> None:
    # HXT tells the volume from the holes in it only by the surfaces that bound each.
    surfaces = [gmsh.model.addDiscreteEntity(2) for _ in range(shells.max() + 1)]
    for shell, surface in enumerate(surfaces):
        own = np.flatnonzero(shells == shell)
        gmsh.model.mesh.addNodes(2, surface, own + 1, points[own].ravel())
        gmsh.model.mesh.addElementsByType(
            surface, _TRIANGLE, [], triangles[shells[triangles[:, 0]] == shell].ravel() + 1
        )
    geo.addVolume([geo.addSurfaceLoop(surfaces)])
    set_sizes(sizes)
    for option, value in {"Algorithm3D": _HXT, "Renumber": 0, "OptimizeThreshold": 0.3}.items():
        gmsh.option.setNumber(f"Mesh.{option}", value)
    gmsh.model.mesh.generate(3)


if __name__ == "__main__":
    serve(fill)
