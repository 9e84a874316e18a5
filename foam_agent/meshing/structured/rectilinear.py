"""Shapes whose faces all lie square to each other: boxes, ducts, steps, plates and blocks in a stream."""

import math
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from foam_agent.geometry.distances import encloses
from foam_agent.geometry.faces import AXIS, Face, Floats, Geometry, Surface
from foam_agent.meshing.resolution import Resolution
from foam_agent.meshing.structured.block_mesh import BlockMesh
from foam_agent.meshing.structured.spacing import WALL_GROWTH, Spacing, distinct, spacing

_MOST_BLOCKS = 3000
_CORNERS = ((0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1))


@dataclass(frozen=True)
class Plane:
    """A place on an axis where cells are to be small."""

    place: float
    size: float
    is_wall: bool = False


def rectilinear_mesh(geometry: Geometry, resolution: Resolution) -> BlockMesh | None:
    parts = geometry.regions | geometry.zones
    faces = [*geometry.faces, *(face for own in parts.values() for face in own)]
    if (geometry.far_field and geometry.regions) or (frame := _frame(geometry, faces)) is None:
        return None
    axes = frame[: 3 if geometry.dimensions == "3d" else 2]
    breaks = [_breaks(geometry, resolution, faces, axis) for axis in axes]
    if math.prod(len(each) - 1 for each in breaks) > _MOST_BLOCKS:
        return None
    spacings = [
        _spacings(geometry, resolution, axis, places) for axis, places in zip(axes, breaks, strict=True)
    ]
    mesh = BlockMesh(geometry, resolution, "graded blocks")
    for index in product(*(range(len(each) - 1) for each in breaks)):
        corners = [
            np.array([own[at + step] for own, at, step in zip(breaks, index, corner, strict=False)]) @ axes
            for corner in _CORNERS[: 2 ** len(axes)]
        ]
        centre = np.mean(corners, axis=0)
        if not encloses(geometry.faces, centre, is_open=geometry.far_field is not None):
            continue
        zone = next((name for name, own in reversed(parts.items()) if encloses(own, centre)), "")
        along = [own[at] for own, at in zip(spacings, index, strict=True)]
        marks = _far_sides(geometry, breaks, index)
        if len(axes) == 3:
            mesh.add_hexahedron(corners, (along[0], along[1], along[2]), zone, marks)
        else:
            mesh.add_quadrangle(corners, (along[0], along[1]), zone, marks)
    return mesh


def _frame(geometry: Geometry, faces: list[Face]) -> Floats | None:
    """Three axes to which every face and each of its borders is square, if there are such."""
    if any(face.form != "flat" for face in faces):
        return None
    solid = geometry.dimensions == "3d"
    normals = np.array([Surface([face], "3d" if solid else "2d").normal for face in faces])
    frame = np.eye(3)
    if not _is_square(normals, frame) and geometry.dimensions != "axisymmetric" and not geometry.ground:
        first = normals[0]
        second = min(normals, key=lambda normal: abs(normal @ first)) if solid else np.cross((0, 0, 1), first)
        frame = np.array([first, second, np.cross(first, second)])
    if not (np.allclose(frame @ frame.T, np.eye(3), atol=1e-8) and _is_square(normals, frame)):
        return None
    borders = np.concatenate([Surface([face], "3d").border for face in faces]) if solid else None
    return frame if borders is None or _is_square(borders[:, 1] - borders[:, 0], frame) else None


def _is_square(vectors: Floats, frame: Floats) -> bool:
    return bool((np.abs(vectors @ frame.T).max(axis=1) > (1 - 1e-10) * np.linalg.norm(vectors, axis=1)).all())


def _breaks(geometry: Geometry, resolution: Resolution, faces: list[Face], axis: Floats) -> list[float]:
    reaches = [face.corners @ axis for face in faces]
    places = sorted(float(end) for reach in reaches for end in (reach.min(), reach.max()))
    if geometry.far_field:
        # A body's disturbance dies away much faster in three dimensions than in two.
        far = geometry.whole.size * resolution.far_distance / (5 if geometry.dimensions == "3d" else 1)
        has_floor = (geometry.ground or geometry.dimensions == "axisymmetric") and axis[geometry.up] > 0.5
        places += [0.0 if has_floor else places[0] - far, places[-1] + far]
    return distinct(places, 1e-8 * geometry.whole.extent(axis) + 1e-12 * resolution.length)


def _far_sides(
    geometry: Geometry, breaks: list[list[float]], index: tuple[int, ...]
) -> dict[int, Floats | str]:
    marks: dict[int, Floats | str] = {}
    for axis, at in enumerate(index if geometry.far_field else ()):
        is_up = axis == len(index) - 1
        if at == 0:
            marks[2 * axis] = (geometry.ground if is_up else None) or str(geometry.far_field)
        if at == len(breaks[axis]) - 2:
            marks[2 * axis + 1] = str(geometry.far_field)
    return marks


def _planes(geometry: Geometry, resolution: Resolution, axis: Floats, span: float) -> list[Plane]:
    planes = []
    length = resolution.length
    interfaces = (face for own in geometry.regions.values() for face in own)
    for face in (*geometry.faces, *interfaces):
        reach = face.corners @ axis
        is_square = np.ptp(reach) < 1e-8 * span
        if face.patch in resolution.walls and is_square:
            planes.append(Plane(float(reach.mean()), resolution.wall_cell, is_wall=True))
        elif face.patch in resolution.walls and not _is_at_ends(geometry, axis, reach):
            # A boundary layer starts or ends here.
            planes += [Plane(float(end), length / 16) for end in (reach.min(), reach.max())]
        elif face.patch in resolution.developed_inlets:
            continue
        elif is_square and face.patch != AXIS and resolution.patch_types.get(face.patch) == "patch":
            # The pressure on an inlet is that of the cells behind it, so those must be short.
            planes.append(Plane(float(reach.mean()), min(length / 8, span / 100)))
    for own in geometry.zones.values():
        reach = Surface(own, geometry.dimensions).corners @ axis
        inner = [
            end for end in (reach.min(), reach.max()) if not _is_at_ends(geometry, axis, np.array([end]))
        ]
        planes += [Plane(float(end), min(length / 8, np.ptp(reach) / 50)) for end in inner]
    if geometry.ground in resolution.walls and axis[geometry.up] > 0.5:
        planes.append(Plane(0.0, resolution.wall_cell, is_wall=True))
    return planes


def _is_at_ends(geometry: Geometry, axis: Floats, reach: Floats) -> bool:
    whole = geometry.whole.corners @ axis
    gaps = [min(abs(end - whole.min()), abs(end - whole.max())) for end in (reach.min(), reach.max())]
    return not geometry.far_field and max(gaps) < 1e-8 * np.ptp(whole)


def _layered(geometry: Geometry, resolution: Resolution, axis: Floats) -> tuple[float, float]:
    """How far the regions with boundary layers reach. A solid beyond them needs no thin cells."""
    walled = [own for own in geometry.regions.values() if any(one.patch in resolution.walls for one in own)]
    if not walled:
        return -math.inf, math.inf
    reach = np.concatenate([(face.corners @ axis).ravel() for own in walled for face in own])
    return float(reach.min()), float(reach.max())


def _spacings(geometry: Geometry, resolution: Resolution, axis: Floats, breaks: list[float]) -> list[Spacing]:
    span = breaks[-1] - breaks[0]
    planes = _planes(geometry, resolution, axis, span)
    solid = geometry.dimensions == "3d"
    growth = 0.4 if solid and geometry.far_field else 0.3 if solid or geometry.far_field else 0.12
    core = resolution.length / (6 if solid else 10)
    downstream = float(np.array(resolution.stream or (0, 0, 0)) @ axis)
    centre = float(geometry.whole.centre @ axis)
    low, high = _layered(geometry, resolution, axis)

    def sizes(places: Floats) -> Floats:
        if resolution.even_cell:
            return np.full(len(places), resolution.even_cell)
        wanted = np.full(len(places), span / (8 if solid else 12))
        in_wake = ((places - centre) * downstream > 0) & (abs(places - centre) < 12 * resolution.length)
        rate = np.where(in_wake, growth / (3 if resolution.sheds else 1.5), growth)
        for plane in planes:
            distance = np.abs(places - plane.place)
            near = np.where((low < places) & (places < high), plane.size + WALL_GROWTH * distance, np.inf)
            wanted = np.minimum(wanted, np.minimum(near, max(core, plane.size) + rate * distance))
        return wanted

    def wall_cell(place: float) -> float:
        is_wall = any(plane.is_wall and abs(plane.place - place) < 1e-8 * span for plane in planes)
        return resolution.kept_wall_cell * is_wall

    return [
        spacing(start, end, sizes, resolution.factor, (wall_cell(start), wall_cell(end)))
        if low < (start + end) / 2 < high
        else spacing(start, end, sizes, resolution.factor)
        for start, end in pairwise(breaks)
    ]
