"""Shapes between a floor and a roof that slope or curve gently: nozzles, diffusers, ramps and cones."""

from itertools import pairwise

import numpy as np

from foam_agent.geometry.faces import Face, Floats, Geometry
from foam_agent.meshing.resolution import Resolution
from foam_agent.meshing.structured.block_mesh import BlockMesh
from foam_agent.meshing.structured.spacing import WALL_GROWTH, Spacing, distinct, spacing

_STEEPEST = 1.0
"""The slope past which upright lines of cells would be too skewed."""
_CURVE_POINTS = 40


def column_mesh(geometry: Geometry, resolution: Resolution) -> BlockMesh | None:
    if geometry.dimensions == "3d" or geometry.far_field or geometry.zones or geometry.regions:
        return None
    low, high = geometry.whole.low[0], geometry.whole.high[0]
    least = 1e-8 * (high - low)
    ends = [face for face in geometry.faces if np.ptp(face.corners[:, :, 0]) < least]
    rest = [face for face in geometry.faces if face not in ends]
    steps = np.concatenate([face.corners[:, 1] - face.corners[:, 0] for face in rest])
    spans_once = abs(np.abs(steps[:, 0]).sum() - 2 * (high - low)) < 100 * least
    at_ends = sorted(face.points[0][0] for face in ends)
    if len(ends) != 2 or not np.allclose(at_ends, (low, high), atol=least, rtol=0) or not spans_once:
        return None
    if (np.abs(steps[:, 1]) > _STEEPEST * np.abs(steps[:, 0])).any():
        return None
    sides = [[face for face in rest if _runs_forward(face) == is_floor] for is_floor in (True, False)]
    floor, roof = (_profile(side) for side in sides)
    breaks = distinct(
        (float(end) for face in rest for end in np.percentile(face.corners[:, :, 0], (0, 100))), least
    )

    def gap(places: Floats) -> Floats:
        return np.asarray(np.interp(places, *roof) - np.interp(places, *floor))

    def sizes(places: Floats) -> Floats:
        if resolution.even_cell:
            return np.full(len(places), resolution.even_cell)
        nearest = np.abs(places[:, None] - np.array(breaks)).min(axis=1)
        return np.asarray(np.minimum(gap(places) / 10 + 0.1 * nearest, (high - low) / 24))

    gaps = gap(np.linspace(low, high, 200))
    across = _across(resolution, sides, float(np.sqrt(gaps.min() * gaps.mean())))
    mesh = BlockMesh(geometry, resolution, "columns of graded blocks")
    for start, end in pairwise(breaks):
        along = np.linspace(start, end, _CURVE_POINTS + 1)
        lower, upper = (
            np.column_stack([along, np.interp(along, *each), 0 * along]) for each in (floor, roof)
        )
        marks: dict[int, Floats | str] = {2: lower[_CURVE_POINTS // 2], 3: upper[_CURVE_POINTS // 2]}
        corners = [lower[0], lower[-1], upper[-1], upper[0]]
        mesh.add_quadrangle(corners, (spacing(start, end, sizes, resolution.factor), across), marks=marks)
        for line in (lower, upper):
            if np.abs(line - np.linspace(line[0], line[-1], len(line))).max() > least:
                mesh.curve(line, "polyLine")
    return mesh


def _runs_forward(face: Face) -> bool:
    """The domain lies on a face's left, so a floor runs along +x."""
    return bool(face.corners[0, 1, 0] > face.corners[0, 0, 0])


def _profile(faces: list[Face]) -> tuple[Floats, Floats]:
    points = np.concatenate([np.array(face.points) for face in faces])
    points = points[points[:, 0].argsort()]
    return points[:, 0], points[:, 1]


def _across(resolution: Resolution, sides: list[list[Face]], gap: float) -> Spacing:
    walls = [any(face.patch in resolution.walls for face in side) for side in sides]

    def sizes(places: Floats) -> Floats:
        if resolution.even_cell:
            return np.full(len(places), resolution.even_cell)
        distances = [each for each, wall in zip((places, gap - places), walls, strict=True) if wall]
        near = [resolution.wall_cell + WALL_GROWTH * distance for distance in distances]
        return np.asarray(np.min([*near, np.full(len(places), gap / 12)], axis=0))

    return spacing(0, gap, sizes, resolution.factor, [resolution.kept_wall_cell * wall for wall in walls])
