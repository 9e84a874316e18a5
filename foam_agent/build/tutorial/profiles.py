"""A parabolic profile over an inlet, as a value for each face."""

from typing import NamedTuple

import numpy as np

from foam_agent.openfoam.arrays import Floats, Labels
from foam_agent.openfoam.mesh import Patch, PolyMesh, next_corners

_PEAK_OVER_MEAN = (1.5, 2.0)


class Parabola(NamedTuple):
    shape: Floats
    """The speed at each face, for an area-weighted mean of exactly 1."""
    peak: float
    """The speed on the axis for that mean: 1.5 between plates, 2 in a pipe."""


def parabola(mesh: PolyMesh, patch: Patch) -> Parabola | None:
    """Measured from the adjoining walls, so that half a channel or a wedge peaks on its axis."""
    starts, ends = _edges(mesh, patch)
    walls = [
        _edges(mesh, other)[0] for other in mesh.facts.patches if other.type == "wall" and other != patch
    ]
    on_wall = np.isin(starts, np.concatenate(walls)) & np.isin(ends, np.concatenate(walls)) if walls else None
    if on_wall is None or not on_wall.any():
        return None
    points = np.vstack([mesh.face_centres[patch.span], mesh.points[np.unique(starts)]])
    distance = np.full(len(points), np.inf)
    for start, end in zip(mesh.points[starts[on_wall]], mesh.points[ends[on_wall]], strict=True):
        along = np.clip((points - start) @ (end - start) / np.sum((end - start) ** 2), 0, 1)
        distance = np.minimum(distance, np.linalg.norm(points - start - np.outer(along, end - start), axis=1))
    depth = distance[: patch.faces] / distance.max()
    shape = depth * (2 - depth)
    mean = float(np.average(shape, weights=np.linalg.norm(mesh.face_areas[patch.span], axis=1)))
    return Parabola(shape / mean, min(_PEAK_OVER_MEAN, key=lambda ratio: abs(ratio - 1 / mean)))


def _edges(mesh: PolyMesh, patch: Patch) -> tuple[Labels, Labels]:
    offsets, labels = mesh.faces
    bounds = offsets[patch.span.start : patch.span.stop + 1]
    starts = labels[bounds[0] : bounds[-1]]
    return starts, starts[next_corners(bounds - bounds[0])]
