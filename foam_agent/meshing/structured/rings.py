"""Rings of cells in the x-y plane: round a circle in open space, or between two circles."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from foam_agent.geometry.distances import connected_groups
from foam_agent.geometry.faces import AXIS, Face, Floats, Geometry
from foam_agent.meshing.resolution import Resolution
from foam_agent.meshing.structured.block_mesh import BlockMesh
from foam_agent.meshing.structured.spacing import WALL_GROWTH, Spacing, distinct, spacing

_PLANE = np.eye(3)[:2]
_ANGLE = 2 * math.pi / 48
"""Of a cell on the coarsest level."""
_MOST_OFFSET = 0.4
"""Of the outer radius. With centres further apart, rays from the inner one meet the outer wall too askew."""
_ECCENTRIC_BLOCKS = 12


def ring_mesh(geometry: Geometry, resolution: Resolution) -> BlockMesh | None:
    if geometry.dimensions == "3d" or geometry.zones or geometry.regions or geometry.ground:
        return None
    circles = _circles([face for face in geometry.faces if face.patch != AXIS])
    if len(circles) != (1 if geometry.far_field else 2):
        return None
    (centre, inner), (other, outer) = circles[0], circles[-1]
    outer = 2 * inner * resolution.far_distance if geometry.far_field else outer
    is_half, offset = geometry.dimensions == "axisymmetric", math.dist(centre, other)
    is_off_axis = is_half and max(abs(centre[1]), abs(other[1])) > 1e-8 * inner
    if is_off_axis or offset > min(_MOST_OFFSET * outer, 0.99 * (outer - inner)):
        return None
    is_eccentric = offset > 1e-6 * inner
    radial = radial_spacing(resolution, inner, outer, _ANGLE, is_open=geometry.far_field is not None)
    wake = math.atan2(*resolution.stream[1::-1]) if resolution.stream else 0.0
    blocks = _ECCENTRIC_BLOCKS if is_eccentric else 4
    angles = np.linspace(0, 2 * math.pi, blocks + 1)
    angles = angles[: blocks // 2 + 1] if is_half else wake + angles

    def reach(angles: Floats | float) -> Floats:
        """From the inner circle's centre to the outer circle."""
        shift = (other - centre) * is_eccentric
        along = shift[0] * np.cos(angles) + shift[1] * np.sin(angles)
        return np.asarray(along + np.sqrt(outer**2 - shift @ shift + along**2))

    def on_ring(side: int, angle: float) -> Floats:
        radius = reach(angle) if side else inner
        return np.asarray(centre + radius * np.array([math.cos(angle), math.sin(angle), 0]))

    def sizes(places: Floats) -> Floats:
        if resolution.stream:
            return _ANGLE * np.minimum(
                0.5 + 0.4 * np.abs((places - wake + math.pi) % math.tau - math.pi), 1.3
            )
        # A bearing's pressure builds up where its film is thin.
        return _ANGLE * np.sqrt(np.minimum((reach(places) - inner) / (outer - inner), 1))

    mesh = BlockMesh(geometry, resolution, "rings of graded blocks")
    for start, end in pairwise(angles.tolist()):
        middle = (start + end) / 2
        corners = [on_ring(0, start), on_ring(1, start), on_ring(1, end), on_ring(0, end)]
        marks = {0: on_ring(0, middle), 1: geometry.far_field or on_ring(1, middle)}
        mesh.add_quadrangle(corners, (radial, spacing(start, end, sizes, resolution.factor)), marks=marks)
        for side in (0, 1):
            mesh.curve([on_ring(side, angle) for angle in (start, middle, end)])
    return mesh


def _circles(faces: list[Face]) -> list[tuple[Floats, float]]:
    """Their centres and radii, the smallest first. Empty unless each is whole and lies in one patch."""
    circles = []
    for group in connected_groups(faces) if faces and all(face.form == "circle" for face in faces) else ():
        found = concentric(group, _PLANE)
        if not found or len(found[1]) > 1 or len({face.patch for face in group}) > 1:
            return []
        circles.append((found[0], found[1][0]))
    return sorted(circles, key=lambda circle: circle[1])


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
