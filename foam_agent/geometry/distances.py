"""Where points lie against faces: which is nearest, what is inside, and which faces touch."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from foam_agent.geometry.faces import Face, Floats, Surface


def distance(face: Face, point: Floats) -> float:
    if face.corners.shape[1] == 3:
        return Surface([face], "3d").distance(point)
    return Surface([face], "2d").distance((point[0], point[1], 0))


def nearest_faces(faces: Sequence[Face], points: Sequence[Floats]) -> list[Face]:
    return [faces[int(np.argmin([distance(face, point) for face in faces]))] for point in points]


def encloses(faces: Sequence[Face], point: Floats, *, is_open: bool = False) -> bool:
    """By the angle that the faces fill round the point. An open domain is what its faces leave out."""
    rays = np.concatenate([face.corners for face in faces]) - point
    if rays.shape[1] == 2:
        across, along = np.cross(rays[:, 0], rays[:, 1])[:, 2], (rays[:, 0, :2] * rays[:, 1, :2]).sum(axis=1)
        turns = np.arctan2(across, along).sum() / (2 * math.pi)
    else:
        a, b, c = (rays / np.linalg.norm(rays, axis=2, keepdims=True)).transpose(1, 0, 2)
        turns = np.arctan2((a * np.cross(b, c)).sum(axis=1), 1 + (a * b + b * c + c * a).sum(axis=1)).sum()
        turns /= 2 * math.pi
    # A body on the ground or the axis lacks the face that it stands on, which is under half of the view.
    return bool(turns > -0.5 if is_open else turns > 0.5)


def connected_groups(faces: Sequence[Face]) -> list[list[Face]]:
    """The groups of faces that touch each other."""
    owners = np.concatenate([np.full(len(face.points), index) for index, face in enumerate(faces)])
    points = np.concatenate([np.array(face.points) for face in faces])
    labels = np.unique((points / np.ptp(points, axis=0).max()).round(8) + 0.0, axis=0, return_inverse=True)[1]
    touching = coo_matrix((np.ones(len(owners)), (owners, labels.ravel()))).tocsr()
    count, groups = connected_components(touching @ touching.T, directed=False)
    return [[face for face, own in zip(faces, groups, strict=True) if own == group] for group in range(count)]
