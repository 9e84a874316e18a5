"""Where rays first meet some facets."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foam_agent.geometry.faces import Floats


def facet_normals(corners: Floats) -> Floats:
    """Of segments or triangles, each as long as its facet is large."""
    along = corners[:, 1] - corners[:, 0]
    if corners.shape[1] == 2:
        return np.cross(along, [0.0, 0.0, 1.0])
    return np.cross(along, corners[:, 2] - corners[:, 0]) / 2


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-300))


def vtk_surface(points: Floats, triangles: NDArray[np.int64]) -> Any:
    # These parts of VTK need no graphics, so they can run in this process.
    from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
    from vtkmodules.vtkCommonCore import vtkPoints
    from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData

    surface, held, cells = vtkPolyData(), vtkPoints(), vtkCellArray()
    held.SetData(numpy_to_vtk(points, deep=True))
    cells.SetData(3, numpy_to_vtkIdTypeArray(triangles.ravel(), deep=True))
    surface.SetPoints(held)
    surface.SetPolys(cells)
    return surface


def first_hits(corners: Floats, origins: Floats, directions: Floats) -> tuple[Floats, NDArray[np.int64]]:
    """For each ray, the distance and the facet. A ray that meets none has infinity and -1."""
    from vtkmodules.vtkCommonCore import reference
    from vtkmodules.vtkCommonDataModel import vtkCellTreeLocator, vtkGenericCell

    low, size = corners.min(axis=(0, 1)), float(np.linalg.norm(np.ptp(corners, axis=(0, 1))))
    corners, origins = (corners - low) / size, (origins - low) / size
    if corners.shape[1] == 2:
        # Each segment is the middle line of a triangle that stands across the plane.
        start, end = corners[:, 0], corners[:, 1]
        up = np.linalg.norm(end - start, axis=1)[:, None] * [0, 0, 1]
        corners = np.stack([start + up, start - up, 2 * end - start + up], axis=1)
    locator: Any = vtkCellTreeLocator()
    locator.SetDataSet(vtk_surface(corners.reshape(-1, 3), np.arange(3 * len(corners))))
    locator.BuildLocator()
    distances, facets = np.full(len(origins), np.inf), np.full(len(origins), -1)
    outputs: list[Any] = [reference(0.0), reference(0), reference(0), vtkGenericCell(), [0.0] * 3]
    share, part, facet, cell, spare = outputs
    starts, ends = (origins + 1e-8 * directions).tolist(), (origins + 2 * directions).tolist()
    for ray, line in enumerate(zip(starts, ends, strict=True)):
        if locator.IntersectWithLine(*line, 1e-12, share, spare, spare, part, facet, cell):
            distances[ray], facets[ray] = 2 * size * share.get(), facet.get()
    return distances, facets
