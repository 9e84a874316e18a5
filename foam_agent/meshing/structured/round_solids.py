"""Round shapes in 3D: a straight pipe or annulus along any axis, and a sphere in open space."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from foam_agent.geometry.faces import Floats, Geometry, Surface
from foam_agent.meshing.resolution import Resolution
from foam_agent.meshing.structured.block_mesh import BlockMesh
from foam_agent.meshing.structured.rings import concentric, is_one_patch_each, radial_spacing
from foam_agent.meshing.structured.spacing import WALL_GROWTH, Spacing, even, spacing

_QUARTER = 6
"""Cells round a quarter of a circle, on the coarsest level."""
_CORE = 0.6
"""The corners of the square in a pipe's middle, as a share of the radius."""


def pipe_mesh(geometry: Geometry, resolution: Resolution) -> BlockMesh | None:
    sides = [face for face in geometry.faces if face.form == "cylinder"]
    ends = [face for face in geometry.faces if face.form == "flat"]
    is_a_tube = len(ends) == 2 and len(sides) + 2 == len(geometry.faces)
    if not _is_plain(geometry) or geometry.far_field or not is_a_tube:
        return None
    axis, other = (Surface([end], "3d").normal for end in ends)
    frame = _frame(axis)
    if not sides or axis @ other > 1e-9 - 1 or not (found := concentric(sides, frame[:2])):
        return None
    centre, radii = found
    if len(radii) > 2 or not is_one_patch_each(sides, centre, radii, frame[:2]):
        return None
    reach = geometry.whole.corners @ axis
    low, high = float(reach.min()), float(reach.max())
    along = _along_pipe(resolution, low, high, [end.patch in resolution.walls for end in ends[::-1]])
    around = even(_QUARTER, resolution.factor)
    inner, outer = radii if len(radii) == 2 else (_CORE * radii[0], radii[0])
    radial = (
        radial_spacing(resolution, inner, outer, math.pi / 2 / _QUARTER, is_open=False)
        if len(radii) == 2
        else _toward_wall(resolution, inner, outer)
    )

    def at(radius: float, angle: float, place: float) -> Floats:
        return np.asarray(
            centre + np.array([radius * math.cos(angle), radius * math.sin(angle), place]) @ frame
        )

    mesh = BlockMesh(geometry, resolution, "graded blocks round a core")
    angles = np.linspace(0, 2 * math.pi, 5).tolist()
    # A core that bulges a little meets the outer blocks at better angles.
    bulge = inner if len(radii) == 2 else 0.82 * inner
    for start, end in pairwise(angles):
        middle = (start + end) / 2
        ring = ((inner, start), (outer, start), (outer, end), (inner, end))
        marks: dict[int, Floats | str] = {
            side: at(radius, middle, (low + high) / 2) for side, radius in enumerate((inner, outer))
        }
        for side, place in ((4, low), (5, high)):
            marks[side] = at((inner + outer) / 2, middle, place)
        corners = [at(*corner, place) for place in (low, high) for corner in ring]
        mesh.add_hexahedron(corners, (radial, around, along), marks=marks)
        for place in (low, high):
            for radius, crest in ((inner, bulge), (outer, outer)):
                mesh.curve([at(radius, start, place), at(crest, middle, place), at(radius, end, place)])
    if len(radii) == 1:
        core = [at(inner, angle, place) for place in (low, high) for angle in angles[:4]]
        mesh.add_hexahedron(core, (around, around, along))
    return mesh


def sphere_mesh(geometry: Geometry, resolution: Resolution) -> BlockMesh | None:
    """Six blocks, one on each side of a cube that is blown up to the sphere."""
    faces = geometry.faces
    if not (_is_plain(geometry) and geometry.far_field) or any(face.form != "sphere" for face in faces):
        return None
    found = concentric(faces, np.eye(3))
    if not found or len(found[1]) > 1 or len({face.patch for face in faces}) > 1:
        return None
    centre, inner = found[0], found[1][0]
    outer = inner * resolution.far_distance
    around = even(_QUARTER + 2, resolution.factor)
    radial = radial_spacing(resolution, inner, outer, math.pi / 2 / (_QUARTER + 2), is_open=True)
    mesh = BlockMesh(geometry, resolution, "shells of graded blocks")
    for ways in _cube_sides(_frame(np.array(resolution.stream or (1.0, 0, 0)))):
        corners = [centre + radius * way for radius in (inner, outer) for way in ways]
        marks: dict[int, Floats | str] = {4: faces[0].patch, 5: geometry.far_field}
        labels = mesh.add_hexahedron(corners, (around, around, radial), marks=marks)
        for side, radius in ((4, inner), (5, outer)):
            mesh.project(labels, side, centre, radius)
            for first, second in pairwise([*ways, ways[0]]):
                between = (first + second) / np.linalg.norm(first + second)
                mesh.curve([centre + radius * way for way in (first, between, second)])
    return mesh


def _is_plain(geometry: Geometry) -> bool:
    return geometry.dimensions == "3d" and not (geometry.zones or geometry.regions or geometry.ground)


def _frame(axis: Floats) -> Floats:
    """Right-handed, with the axis last."""
    first = np.cross(np.eye(3)[np.abs(axis).argmin()], axis)
    first /= np.linalg.norm(first)
    return np.array([first, np.cross(axis, first), axis])


def _cube_sides(frame: Floats) -> Iterator[list[Floats]]:
    for turn in range(3):
        first, second, out = np.roll(frame, turn, axis=0)
        for sign in (1, -1):
            corners = ((-1, -1), (1, -1), (1, 1), (-1, 1))
            yield [(a * sign * first + b * second + sign * out) / math.sqrt(3) for a, b in corners]


def _along_pipe(resolution: Resolution, low: float, high: float, walls: list[bool]) -> Spacing:
    first, last = (
        resolution.wall_cell if wall else min(resolution.length / 6, (high - low) / 100) for wall in walls
    )

    def sizes(places: Floats) -> Floats:
        near = np.minimum(first + WALL_GROWTH * (places - low), last + WALL_GROWTH * (high - places))
        return np.asarray(np.minimum(near, (high - low) / 8))

    return spacing(low, high, sizes, resolution.factor, [resolution.kept_wall_cell * wall for wall in walls])


def _toward_wall(resolution: Resolution, inner: float, outer: float) -> Spacing:
    def sizes(radii: Floats) -> Floats:
        return np.asarray(np.minimum(resolution.wall_cell + WALL_GROWTH * (outer - radii), outer / 9))

    return spacing(inner, outer, sizes, resolution.factor, (0, resolution.kept_wall_cell))
