"""Rings of cells in the x-y plane: round a circle in open space, or between two concentric circles."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from foam_agent.geometry.faces import AXIS, Face, Floats, Geometry
from foam_agent.meshing.resolution import Resolution
from foam_agent.meshing.structured.block_mesh import BlockMesh
from foam_agent.meshing.structured.spacing import WALL_GROWTH, Spacing, distinct, spacing

_PLANE = np.eye(3)[:2]
_ANGLE = 2 * math.pi / 48
"""Of a cell on the coarsest level."""


def ring_mesh(geometry: Geometry, resolution: Resolution) -> BlockMesh | None:
    faces = [face for face in geometry.faces if face.patch != AXIS]
    if geometry.dimensions == "3d" or geometry.zones or geometry.regions or geometry.ground:
        return None
    if any(face.form != "circle" for face in faces) or not (found := concentric(faces, _PLANE)):
        return None
    centre, radii = found
    is_half = geometry.dimensions == "axisymmetric"
    is_off_axis = is_half and abs(centre[1]) > 1e-8 * radii[0]
    circles = 1 if geometry.far_field else 2
    if is_off_axis or len(radii) != circles or not is_one_patch_each(faces, centre, radii, _PLANE):
        return None
    inner, outer = radii[0], 2 * radii[0] * resolution.far_distance if geometry.far_field else radii[1]
    radial = radial_spacing(resolution, inner, outer, _ANGLE, is_open=geometry.far_field is not None)
    wake = math.atan2(*resolution.stream[1::-1]) if resolution.stream else 0.0
    angles = np.linspace(0, math.pi, 3) if is_half else wake + np.linspace(0, 2 * math.pi, 5)

    def on_ring(radius: float, angle: float) -> Floats:
        return np.asarray(centre + radius * np.array([math.cos(angle), math.sin(angle), 0]))

    def sizes(places: Floats) -> Floats:
        from_wake = np.abs((places - wake + math.pi) % (2 * math.pi) - math.pi)
        return _ANGLE * np.minimum(0.5 + 0.4 * from_wake, 1.3) if resolution.stream else _ANGLE + 0 * places

    mesh = BlockMesh(geometry, resolution, "rings of graded blocks")
    for start, end in pairwise(angles.tolist()):
        middle = (start + end) / 2
        corners = [on_ring(inner, start), on_ring(outer, start), on_ring(outer, end), on_ring(inner, end)]
        marks = {0: on_ring(inner, middle), 1: geometry.far_field or on_ring(outer, middle)}
        mesh.add_quadrangle(corners, (radial, spacing(start, end, sizes, resolution.factor)), marks=marks)
        for radius in (inner, outer):
            mesh.curve([on_ring(radius, angle) for angle in (start, middle, end)])
    return mesh


def radial_spacing(
    resolution: Resolution, inner: float, outer: float, angle: float, *, is_open: bool
) -> Spacing:
    """Cells that are about square away from the walls, and grow faster where the flow is uniform."""

    def sizes(radii: Floats) -> Floats:
        from_wall = radii - inner if is_open else np.minimum(radii - inner, outer - radii)
        square = radii * angle * np.clip(radii / inner / (40 if resolution.sheds else 12), 1, 3)
        largest = square if is_open else np.minimum(square, (outer - inner) / 8)
        return np.asarray(np.minimum(resolution.wall_cell + WALL_GROWTH * from_wall, largest))

    kept = resolution.kept_wall_cell
    return spacing(inner, outer, sizes, resolution.factor, (kept, 0 if is_open else kept))


def is_one_patch_each(faces: Sequence[Face], centre: Floats, radii: list[float], axes: Floats) -> bool:
    """A block's side goes to one patch whole, so a wall that is shared between two needs another mesh."""
    reaches = (np.linalg.norm(axes @ (face.points[0] - centre)) for face in faces)
    walls = {
        (int(abs(np.array(radii) - reach).argmin()), face.patch)
        for face, reach in zip(faces, reaches, strict=True)
    }
    return len(walls) == len(radii)


def concentric(faces: Sequence[Face], axes: Floats) -> tuple[Floats, list[float]] | None:
    """The centre that these circles share in the plane of `axes`, or spheres in space, and their radii."""
    centres, radii = [], []
    for face in faces:
        points = np.array(face.points) @ axes.T
        middle = points.mean(axis=0)
        terms = np.column_stack([2 * (points - middle), np.ones(len(points))])
        *shift, rest = np.linalg.lstsq(terms, ((points - middle) ** 2).sum(axis=1), rcond=None)[0]
        centres.append(middle + shift)
        radii.append(math.sqrt(rest + np.dot(shift, shift)))
        # Seen from an end that is cut at a slant, a pipe's wall is no circle.
        if np.ptp(np.linalg.norm(points - centres[-1], axis=1)) > 1e-4 * radii[-1]:
            return None
    least = 1e-6 * min(radii)
    if np.ptp(centres, axis=0).max() > least:
        return None
    return centres[0] @ axes, distinct(radii, least)
