"""The meshed boundary of a domain, and of the parts into which its regions and zones divide it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from foam_agent.geometry.child import run_child
from foam_agent.geometry.distances import distance, nearest_faces
from foam_agent.geometry.faces import AXIS, TWIN, Floats, Geometry, Surface
from foam_agent.geometry.pieces import Side, curved_surfaces, domain_job, files_of
from foam_agent.meshing.resolution import Resolution
from foam_agent.meshing.unstructured.sizes import Sizes
from foam_agent.openfoam.arrays import Labels
from foam_agent.problem.model import Problem
from foam_agent.settings import Settings

INSIDE = "<inside>"
"""In place of a patch, for a face between two parts."""
_KERNEL = "foam_agent.meshing.unstructured.kernel"


@dataclass(frozen=True)
class Skin:
    points: Floats
    facets: Labels
    """Segments or triangles, which point from the part behind their face to the part ahead of it."""
    middles: Floats
    """For each side of each facet, the point of the true surface at its middle."""
    faces: Labels
    """That each facet lies on."""
    patches: list[str]
    """Of each face."""
    between: Labels
    """For each face, the parts behind and ahead. Outside is -1."""
    parts: list[Side]


def skin_of(
    problem: Problem,
    geometry: Geometry,
    resolution: Resolution,
    sizes: Sizes,
    folder: Path,
    settings: Settings,
) -> Skin:
    replies = []
    box = far_box(geometry, resolution) if geometry.far_field else None
    if job := domain_job(problem):
        scale = job["scale"]
        job |= {
            "far_box": None if box is None else (box * scale).tolist(),
            "sizes": sizes.job(scale, resolution.factor),
            "shifts": [(shift * scale).tolist() for shift in periodic_shifts(geometry, resolution).values()],
        }
        replies.append((run_child(f"{_KERNEL}.surface", job, folder, settings, files_of(problem)), scale))
    if curved := [face for faces in curved_surfaces(problem).values() for face in faces]:
        scale = 1 / resolution.length
        points, facets = np.unique(
            np.vstack([face.corners for face in curved]).reshape(-1, 3), axis=0, return_inverse=True
        )
        job = {
            "points": (points * scale).tolist(),
            "facets": facets.reshape(-1, 3).tolist(),
            "faces": np.repeat(np.arange(len(curved)), [len(face.facets) for face in curved]).tolist(),
            "parts": [{"region": curved[0].region, "zones": []}],
            "sizes": sizes.job(scale, resolution.factor),
        }
        replies.append((run_child(f"{_KERNEL}.remesh", job, folder, settings), scale))
    return _joined(replies, geometry, box)


def _joined(replies: list[tuple[dict[str, Any], float]], geometry: Geometry, box: Floats | None) -> Skin:
    points, faces = np.empty((0, 3)), []
    for reply, scale in replies:
        faces += [
            face
            | {key: np.array(face[key]) + len(points) for key in ("corners", "middles")}
            | {"point": np.array(face["point"]) / scale}
            for face in reply["faces"]
        ]
        points = np.vstack([points, np.array(reply["points"]) / scale])
    used, facets = np.unique(np.vstack([face["corners"] for face in faces]), return_inverse=True)
    return Skin(
        points=points[used],
        facets=facets,
        middles=points[np.vstack([face["middles"] for face in faces])],
        faces=np.repeat(np.arange(len(faces)), [len(face["corners"]) for face in faces]),
        patches=[
            INSIDE if len(face["parts"]) > 1 else _patch_at(face["point"], geometry, box) for face in faces
        ],
        between=np.array([[*face["parts"], -1][:2] for face in faces]),
        parts=[Side(**part) for part in replies[0][0]["parts"]],
    )


def periodic_shifts(geometry: Geometry, resolution: Resolution) -> dict[str, Floats]:
    """From the first patch of each periodic pair to its twin."""
    names = [name for name, kind in resolution.patch_types.items() if kind == "cyclic"]
    return {
        name: geometry.surface(name + TWIN).low - geometry.surface(name).low
        for name in names
        if name + TWIN in names
    }


def far_box(geometry: Geometry, resolution: Resolution) -> Floats:
    """The low and the high corner of an open domain."""
    inner = [face for faces in (*geometry.regions.values(), *geometry.zones.values()) for face in faces]
    bodies = Surface([*geometry.faces, *inner], geometry.dimensions)
    low, high = bodies.low, bodies.high
    if geometry.dimensions == "axisymmetric":
        low[1] = -high[1]
    elif geometry.ground:
        low[geometry.up] = 0
    # A body's effect fades faster in three dimensions than in two.
    sizes = resolution.far_distance
    if geometry.dimensions == "3d":
        sizes = min(sizes, max(8 if geometry.ground else 20, 400 / resolution.reynolds))
    margin = sizes * (high - low).max()
    return np.array([low - margin, high + margin])


def _patch_at(point: Floats, geometry: Geometry, box: Floats | None) -> str:
    if box is not None and geometry.far_field:
        up = geometry.up
        tolerance = 1e-11 * np.ptp(box)
        if (np.abs(box - point)[:, : up + 1] < tolerance).any():
            return geometry.far_field
        is_floor = abs(point[up]) < tolerance and (geometry.ground or geometry.dimensions == "axisymmetric")
        # A solid region may stand on the ground, and its base is then a face of its own.
        if is_floor and all(distance(face, point) > tolerance for face in geometry.faces):
            return geometry.ground or AXIS
    return nearest_faces(geometry.faces, [point])[0].patch
