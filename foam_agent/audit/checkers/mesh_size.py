"""The domain's size and the number of cells, measured on the built mesh."""

import math

import numpy as np

from foam_agent.checks.subject import Check, Subject, same, shown
from foam_agent.openfoam.mesh import PolyMesh, corners_of
from foam_agent.problem.ledger import LedgerEntry
from foam_agent.problem.requirements import Cells, Extent

_ABOUT = 0.25
_ROUNDED = 0.02
_FACETED = 2e-3
"""The corners of a faceted circle or of a wedge fall a little short of the true size."""


def check_extent(requirement: Extent, subject: Subject) -> LedgerEntry:
    start = "" if requirement.start is None else f" from {shown(requirement.start, 'm')}"
    check = Check(requirement, f"{shown(requirement.size, 'm')} along {requirement.axis}{start}")
    axis = "xyz".index(requirement.axis)
    boxes = [mesh.facts.box for mesh in subject.meshes.values()]
    low, high = min(box.low[axis] for box in boxes), max(box.high[axis] for box in boxes)
    placed = requirement.start is None or abs(low - requirement.start) <= _FACETED * requirement.size
    found = f"{shown(high - low, 'm')}, from {shown(low)} to {shown(high)}"
    return check.compared(
        placed and same(high - low, requirement.size, _FACETED), "the mesh's bounding box", found
    )


def has_length(subject: Subject, length: float) -> bool:
    """Whether the mesh has it: between the edges of its patches, across a patch, or as a hydraulic diameter.

    A half and a double count too, for a radius, a half-width or a model cut at its plane of symmetry.
    """
    sizes = [subject.scales.length]
    for facts in (mesh.facts for mesh in subject.meshes.values()):
        boxes, axes = [patch.box for patch in facts.patches if patch.box], list(facts.solved_axes)
        corners = corners_of(boxes)[:, axes]
        for edges in map(np.unique, corners.T):
            sizes += np.abs(edges[:, None] - edges).ravel().tolist()
        for sides in (np.sort(np.array(box.size)[axes])[-2:] for box in boxes):
            sizes += [math.hypot(*sides), 2 * sides.prod() / (sides.sum() or 1)]
    return bool(np.isclose(np.outer(sizes, (0.5, 1, 2)), length, rtol=_ROUNDED, atol=0).any())


def check_cells(requirement: Cells, subject: Subject) -> LedgerEntry:
    along = f" along {requirement.axis}" if requirement.axis else ""
    check = Check(requirement, f"{requirement.bound.replace('_', ' ')} {requirement.count} cells{along}")
    meshes = list(subject.meshes.values())
    count: int | None = sum(mesh.cell_count for mesh in meshes)
    if requirement.axis:
        count = cells_along(meshes, "xyz".index(requirement.axis))
    if count is None:
        return check.unconfirmed(f"the mesh's cells do not lie in rows{along}", "the mesh")
    met = {
        "exactly": count == requirement.count,
        "about": same(count, requirement.count, _ABOUT),
        "at_most": count <= requirement.count,
    }[requirement.bound]
    return check.compared(met, "the mesh", f"{count} cells{along}")


def cells_along(meshes: list[PolyMesh], axis: int) -> int | None:
    """The layers of a rectilinear mesh, even one with holes; else the longest row of a hexahedral one."""
    if axis not in meshes[0].facts.solved_axes:
        return 1
    points = np.concatenate([mesh.points for mesh in meshes])
    layers = [int((np.diff(np.sort(column)) > 1e-6 * np.ptp(column)).sum()) for column in points.T]
    if math.prod(layers) <= 4 * sum(mesh.cell_count for mesh in meshes) and all(map(_is_rectilinear, meshes)):
        return layers[axis]
    mesh = meshes[0]
    if len(meshes) > 1 or np.median(mesh.sum_over_cells(np.ones(len(mesh.owner)))) != 6:
        return None
    return _longest_row(mesh, axis)


def _is_rectilinear(mesh: PolyMesh) -> bool:
    areas = np.abs(mesh.face_areas)
    return bool((areas.max(axis=1) >= (1 - 1e-4) * areas.sum(axis=1)).all())


def _longest_row(mesh: PolyMesh, axis: int) -> int:
    """Links each cell to the one across its most forward face, and follows the links by doubling."""
    areas = mesh.face_areas[: len(mesh.neighbour)]
    facing = areas[:, axis] / np.linalg.norm(areas, axis=1)
    order = np.argsort(np.abs(facing))
    order = order[np.abs(facing[order]) > 0.71]
    owner, neighbour, forwards = mesh.owner[order], mesh.neighbour[order], facing[order] > 0
    following = np.arange(mesh.cell_count)
    following[np.where(forwards, owner, neighbour)] = np.where(forwards, neighbour, owner)
    steps = (following != np.arange(mesh.cell_count)).astype(np.int64)
    for _ in range(mesh.cell_count.bit_length()):
        steps, following = steps + steps[following], following[following]
    return int(steps.max()) + 1
