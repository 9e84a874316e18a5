"""The share of each cell that a fill takes up: exact for a flat surface, and else of second order."""

from collections.abc import Sequence

import numpy as np

from foam_agent.geometry.faces import FREE_SURFACE, Face, Floats, Geometry
from foam_agent.geometry.rays import vtk_surface
from foam_agent.openfoam.arrays import Labels
from foam_agent.openfoam.mesh import PolyMesh, next_corners

_FACETS = 2e-3
"""Of the domain's size: how far two sets of facets of one curved wall may lie apart."""


def cell_fractions(geometry: Geometry, mesh: PolyMesh) -> Floats:
    """Each cell near the surface is split into tetrahedra, and each of those is cut by a plane."""
    depths = _depths(geometry, mesh.cell_centres)
    fractions = (depths > 0).astype(float)
    cells, corners = _tetrahedra(mesh, np.abs(depths) < _reaches(geometry, mesh))
    # A point on a wall is neither in the fill nor out of it, so the samples are drawn inward.
    samples = (corners + corners.mean(axis=1, keepdims=True)) / 2
    found = _depths(geometry, samples.reshape(-1, 3)).reshape(-1, 4)
    shares = _share_above_zero(2 * found - found.mean(axis=1, keepdims=True))
    volumes = np.abs(np.linalg.det(corners[:, 1:] - corners[:, :1]))
    whole, filled = (np.bincount(cells, each, mesh.cell_count) for each in (volumes, volumes * shares))
    return np.asarray(np.divide(filled, whole, out=fractions, where=whole > 0).round(10).clip(0, 1))


def _depths(geometry: Geometry, points: Floats) -> Floats:
    """The distance from the free surface, positive in the fill."""
    size = float(np.linalg.norm(geometry.whole.high - geometry.whole.low))
    points = points * (1, 1, geometry.dimensions == "3d")
    to_all = _signed_distances(geometry.fill, points, size)
    to_surface = _signed_distances(
        [face for face in geometry.fill if face.patch == FREE_SURFACE], points, size
    )
    is_inside = np.where(np.abs(to_all) > _FACETS * size, to_all, to_surface) < 0
    return np.where(is_inside, 1, -1) * np.abs(to_surface)


def _signed_distances(faces: Sequence[Face], points: Floats, size: float) -> Floats:
    """Positive on the side to which the faces point."""
    from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
    from vtkmodules.vtkCommonCore import vtkDoubleArray
    from vtkmodules.vtkFiltersCore import vtkImplicitPolyDataDistance

    corners = np.concatenate([face.corners for face in faces]) / size
    if corners.shape[1] == 2:
        low, high = corners - (0, 0, 1), corners + np.array((0, 0, 1))
        halves = ((low[:, 0], low[:, 1], high[:, 1]), (low[:, 0], high[:, 1], high[:, 0]))
        corners = np.concatenate([np.stack(half, axis=1) for half in halves])
    vertices, labels = np.unique(corners.reshape(-1, 3).round(10) + 0.0, axis=0, return_inverse=True)
    distance, found = vtkImplicitPolyDataDistance(), vtkDoubleArray()
    distance.SetInput(vtk_surface(vertices, labels))
    distance.FunctionValue(numpy_to_vtk(points / size, deep=True), found)
    return np.asarray(vtk_to_numpy(found) * size)


def _reaches(geometry: Geometry, mesh: PolyMesh) -> Floats:
    """At least the distance from each cell's centre to its corners."""
    reaches, solved = np.zeros(mesh.cell_count), (1, 1, geometry.dimensions == "3d")
    for cells in (mesh.owner, mesh.neighbour):
        arms = (mesh.face_centres[: len(cells)] - mesh.cell_centres[cells]) * solved
        np.maximum.at(reaches, cells, 2 * np.linalg.norm(arms, axis=1))
    return reaches


def _tetrahedra(mesh: PolyMesh, chosen: np.ndarray) -> tuple[Labels, Floats]:
    """One between each edge, its face's centre and its cell's centre. Gives their cells and their corners."""
    offsets, labels = mesh.faces
    faces = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    inner = np.flatnonzero(faces < len(mesh.neighbour))
    edges = np.concatenate([np.arange(len(faces)), inner])
    cells = np.concatenate([mesh.owner[faces], mesh.neighbour[faces[inner]]])
    edges, cells = edges[chosen[cells]], cells[chosen[cells]]
    corners = [
        mesh.cell_centres[cells],
        mesh.face_centres[faces[edges]],
        mesh.points[labels[edges]],
        mesh.points[labels[next_corners(offsets)[edges]]],
    ]
    return cells, np.stack(corners, axis=1)


def _share_above_zero(values: Floats) -> Floats:
    """Of a tetrahedron's volume, from a linear function's values at its corners."""
    a, b, c, d = np.sort(values, axis=1).T
    with np.errstate(divide="ignore", invalid="ignore"):
        tip = d**3 / ((d - a) * (d - b) * (d - c))
        all_but_tip = 1 - a**3 / ((a - b) * (a - c) * (a - d))
        prism = (c * c * d * d - c * d * (c + d) * (a + b) + a * b * (c * c + c * d + d * d)) / (
            (c - a) * (c - b) * (d - a) * (d - b)
        )
    return np.select([d <= 0, c <= 0, b <= 0, a < 0], [0.0, tip, prism, all_but_tip], 1.0)
