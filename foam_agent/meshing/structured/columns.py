"""Shapes between a floor and a roof that slope or curve gently: nozzles, diffusers, ramps and cones."""

from itertools import pairwise

import numpy as np

from foam_agent.geometry.faces import Face, Floats, Geometry
from foam_agent.meshing.resolution import Resolution
from foam_agent.meshing.structured.block_mesh import BlockMesh
from foam_agent.meshing.structured.spacing import WALL_GROWTH, Spacing, distinct, spacing

_STEEPEST = 1.0
"""The slope past which upright lines of cells would be too skewed."""
_STEEPEST_POINTED = 0.2
"""The same where all lines of cells meet in a tip, as between a rheometer's cone and its plate."""
_CURVE_POINTS = 40
_FRAMES = (np.eye(3), np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]]))


def column_mesh(geometry: Geometry, resolution: Resolution) -> BlockMesh | None:
    if geometry.dimensions == "3d" or geometry.far_field or geometry.zones or geometry.regions:
        return None
    return next((mesh for frame in _FRAMES if (mesh := _columns(geometry, resolution, frame))), None)


def _columns(geometry: Geometry, resolution: Resolution, frame: Floats) -> BlockMesh | None:
    """In the frame, the columns stand side by side along x."""
    faces = [
        Face(**dict(face) | {"points": (np.array(face.points) @ frame.T).tolist()}) for face in geometry.faces
    ]
    low, high = np.percentile(geometry.whole.corners @ frame[0], (0, 100)).tolist()
    least = 1e-8 * (high - low)
    ends = [face for face in faces if np.ptp(face.corners[:, :, 0]) < least]
    rest = [face for face in faces if face not in ends]
    steps = np.concatenate([face.corners[:, 1] - face.corners[:, 0] for face in rest])
    spans_once = abs(np.abs(steps[:, 0]).sum() - 2 * (high - low)) < 100 * least
    counts = [sum(abs(face.points[0][0] - end) < least for face in ends) for end in (low, high)]
    if sum(counts) != len(ends) or max(counts) != 1 or not spans_once:
        return None
    is_pointed = len(ends) == 1
    steepest = _STEEPEST_POINTED if is_pointed else _STEEPEST
    if (np.abs(steps[:, 1]) > steepest * np.abs(steps[:, 0])).any() or (is_pointed and resolution.even_cell):
        return None
    sides = [[face for face in rest if _runs_forward(face) == is_floor] for is_floor in (True, False)]
    floor, roof = (_profile(side) for side in sides)
    breaks = distinct(
        (float(end) for face in rest for end in np.percentile(face.corners[:, :, 0], (0, 100))), least
    )

    def gap(places: Floats) -> Floats:
        gaps = np.interp(places, *roof) - np.interp(places, *floor)
        return np.asarray(np.maximum(gaps, is_pointed * np.ptp(ends[0].corners[:, :, 1]) / 2))

    def sizes(places: Floats) -> Floats:
        if resolution.even_cell:
            return np.full(len(places), resolution.even_cell)
        nearest = np.abs(places[:, None] - np.array(breaks)).min(axis=1)
        return np.asarray(np.minimum(gap(places) / 10 + 0.1 * nearest, (high - low) / 24))

    gaps = gap(np.linspace(low, high, 200))
    if frame is not _FRAMES[0] and gaps.mean() > (high - low) / 2:
        # Only a slender shape is a passage along y. The ends of any other need layers of their own.
        return None
    across = _across(resolution, sides, float(np.sqrt(gaps.min() * gaps.mean())))
    mesh = BlockMesh(geometry, resolution, "columns of graded blocks")
    for start, end in pairwise(breaks):
        along = np.linspace(start, end, _CURVE_POINTS + 1)
        lower, upper = (
            np.column_stack([along, np.interp(along, *each), 0 * along]) @ frame for each in (floor, roof)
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
