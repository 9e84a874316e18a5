"""Wall layers: a region's boundary is moved inward, and the room that it leaves gets thin cells."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from foam_agent.geometry.faces import Floats
from foam_agent.geometry.rays import facet_normals, first_hits, unit
from foam_agent.meshing.resolution import Resolution
from foam_agent.openfoam.arrays import Labels

Mask = NDArray[np.bool_]

_GROWTH, _MOST_GROWTH = 1.4, 1.7
"""From layer to layer on the coarsest level."""
_SMOOTHINGS = 6
_OF_GAP = 0.17
_SLOPE = 0.15
"""The most that the layers' thickness changes along the wall."""


@dataclass(frozen=True)
class Shell:
    """The facets round one region, pointing out of it, and those between its zones."""

    points: Floats
    facets: Labels
    normals: Floats
    is_layered: Mask
    is_inner: Mask
    twins: Labels
    """Pairs of points that must move alike."""

    @property
    def on_wall(self) -> Mask:
        return np.bincount(self.facets[self.is_layered].ravel(), minlength=len(self.points)) > 0


@dataclass(frozen=True)
class Layers:
    shifts: Floats
    """Of each point. One on a wall moves to the top of its layers, and the others slide to make room."""
    shares: Floats
    """For each point, how much of its shift is reached at the top of each layer."""


def with_flush_faces(
    facets: Labels, normals: Floats, points: Floats, faces: Labels, is_wall: Mask, is_inner: Mask
) -> Mask:
    """Layers end on a face that stands across the wall. They run on over one that does not, like a vent."""
    rims = (
        facets[:, :, None] if facets.shape[1] == 2 else np.stack([facets, np.roll(facets, 1, axis=1)], axis=2)
    )
    outer = np.repeat(np.arange(len(facets)), facets.shape[1])
    keys = (rims.min(axis=2) * len(points) + rims.max(axis=2)).ravel()[~is_inner[outer]]
    outer, order = outer[~is_inner[outer]], np.argsort(keys)
    meets = np.flatnonzero(np.diff(keys[order]) == 0)
    one, other = outer[order[meets]], outer[order[meets + 1]]
    centres = points[facets].mean(axis=1)
    is_convex = ((centres[other] - centres[one]) * normals[one]).sum(axis=1) > 0
    flush = is_convex | ((normals[one] * normals[other]).sum(axis=1) > math.cos(math.radians(25)))
    layered = is_wall.copy()
    while (ends := flush & (layered[one] != layered[other])).any():
        layered |= np.isin(faces, faces[np.r_[one[ends], other[ends]]])
    return layered


def grow(shell: Shell, sizes: Floats, resolution: Resolution, thinning: float) -> Layers:
    """`sizes` are those of the coarsest level, so that every level has layers of the same thickness."""
    on_wall, edges = shell.on_wall, _edges(shell)
    sizes = _without_ripple(sizes, edges[on_wall[edges].all(axis=1)], resolution.factor)
    first = np.full(len(sizes), resolution.wall_cell)
    first = first if resolution.keeps_wall_cell else np.minimum(first, sizes / 4)
    wanted = np.maximum(sizes * (1.5 if shell.facets.shape[1] == 2 else 1.0), first)
    rise, free = _directions(shell)
    # In a corner the columns lean and crowd each other, so they are kept shorter.
    wanted = np.maximum(wanted / np.maximum(np.linalg.norm(rise, axis=1), 1) ** 3, first)
    thickness = _evened(np.where(on_wall, np.minimum(wanted, _room(shell)) * thinning, np.inf), shell, edges)
    needed = np.log1p((_GROWTH - 1) * thickness[on_wall] / first[on_wall]) / math.log(_GROWTH)
    count = resolution.layers or _count(float(np.quantile(needed, 0.6)), resolution)
    thickness = np.minimum(thickness, first * (_MOST_GROWTH**count - 1) / (_MOST_GROWTH - 1))
    for _ in range(25):
        thickness = _evened(np.where(on_wall, thickness, np.inf), shell, edges)
        shifts = _smoothed(shell, rise, free, np.where(on_wall, thickness, 0), edges, resolution.factor)
        if not (folded := _folded(shell, shifts)).any():
            break
        for _ in range(2):
            folded[edges[folded[edges].any(axis=1)]] = True
        thickness[_nearest_wall(folded, on_wall, edges)] *= 0.7
    return Layers(shifts, _shares(first / np.where(on_wall, thickness, first), count, resolution))


def _count(needed: float, resolution: Resolution) -> float:
    """Of the coarsest level's layers, as each level estimates it.

    Under wall functions they are few, so an estimate that is rounded the other way would give a level layers
    of twice the thickness. There it stays a fraction.
    """
    if not resolution.keeps_wall_cell:
        return max(2, round(needed))
    return needed if needed > 1.5 else 1


def _edges(shell: Shell) -> Labels:
    pairs = np.stack([shell.facets, np.roll(shell.facets, 1, axis=1)], axis=2).reshape(-1, 2)
    keys = np.unique(pairs.min(axis=1) * len(shell.points) + pairs.max(axis=1))
    return np.column_stack(np.divmod(keys, len(shell.points)))


def _without_ripple(sizes: Floats, edges: Labels, factor: float) -> Floats:
    """Sizes rise and fall between their sources. Layers that followed would be jagged on any level."""
    links = sparse.csr_array(
        (np.ones(edges.size), (edges.ravel(), edges[:, ::-1].ravel())), (len(sizes),) * 2
    )
    links += sparse.eye_array(len(sizes))
    counts, logs = links.sum(axis=1), np.log(sizes)
    for _ in range(round(_SMOOTHINGS * factor**2)):
        logs = links @ logs / counts
    return np.asarray(np.minimum(np.exp(logs), 1.2 * sizes))


def _nearest_wall(marked: Mask, on_wall: Mask, edges: Labels) -> Mask:
    for _ in range(20):
        loose = marked[edges].any(axis=1) & ~on_wall[edges].all(axis=1)
        if not loose.any() or (marked & on_wall).any():
            break
        marked[edges[loose]] = True
    return marked & on_wall


def _room(shell: Shell) -> Floats:
    corners = shell.points[shell.facets]
    is_real = np.linalg.norm(facet_normals(corners), axis=1) > 0
    walls = shell.is_layered & is_real
    origins, inward = corners[walls].mean(axis=1), -shell.normals[walls]
    gaps, _ = first_hits(corners[is_real & ~shell.is_inner], origins, inward)
    room = np.full(len(shell.points), np.inf)
    np.minimum.at(room, shell.facets[walls], _OF_GAP * gaps[:, None])
    if shell.is_inner.any():
        # Layers must not reach a zone's face that runs along the wall.
        gaps, _ = first_hits(corners[shell.is_inner], origins, inward)
        np.minimum.at(room, shell.facets[walls], 0.5 * gaps[:, None])
    return room


def _evened(thickness: Floats, shell: Shell, edges: Labels) -> Floats:
    edges = edges[np.isfinite(thickness)[edges].all(axis=1)]
    steps = np.r_[
        _SLOPE * np.linalg.norm(np.diff(shell.points[edges], axis=1)[:, 0], axis=1),
        np.zeros(len(shell.twins)),
    ]
    edges = np.vstack([edges, shell.twins])
    while True:
        evened = thickness.copy()
        np.minimum.at(evened, edges, thickness[edges[:, ::-1]] + steps[:, None])
        if (evened == thickness).all():
            return evened
        thickness = evened


def _directions(shell: Shell) -> tuple[Floats, Floats]:
    """For each point: the shift that clears its walls by one, and the projection onto where it may slide."""
    rise, free = _constrained(shell, ~shell.is_layered)
    if shell.is_inner.any():
        # A zone's face gives way where it meets the wall at too shallow an angle.
        is_stuck = _clearance(shell, unit(rise)) < 0.3
        rise[is_stuck], free[is_stuck] = (
            each[is_stuck] for each in _constrained(shell, ~shell.is_layered & ~shell.is_inner)
        )
    # Where many faces meet, the best fit may still lean into one of them.
    walls, inward = shell.facets[shell.is_layered], -shell.normals[shell.is_layered]
    for _ in range(60):
        facets, corners = np.nonzero(np.einsum("ijk,ik->ij", unit(rise)[walls], inward) < 0.1)
        points = walls[facets, corners]
        np.add.at(rise, points, 0.03 * np.linalg.norm(rise[points], axis=1)[:, None] * inward[facets])
    return rise, free


def _clearance(shell: Shell, shifts: Floats) -> Floats:
    walls, least = shell.facets[shell.is_layered], np.full(len(shifts), np.inf)
    np.minimum.at(least, walls, -np.einsum("ijk,ik->ij", shifts[walls], shell.normals[shell.is_layered]))
    return least


def _constrained(shell: Shell, guides: Mask) -> tuple[Floats, Floats]:
    def moments(chosen: Mask) -> tuple[Floats, Floats]:
        facets, inward, weights = shell.facets[chosen], -shell.normals[chosen], angles[chosen]
        first, second = np.zeros((len(shell.points), 3)), np.zeros((len(shell.points), 3, 3))
        np.add.at(first, facets, weights[:, :, None] * inward[:, None])
        np.add.at(second, facets, np.einsum("ij,ik,il->ijkl", weights, inward, inward))
        return first, second

    corners = shell.points[shell.facets]
    sides = (unit(np.roll(corners, way, axis=1) - corners) for way in (1, -1))
    angles = np.arccos(np.clip(np.multiply(*sides).sum(axis=2), -1, 1))
    angles = angles if shell.facets.shape[1] == 3 else np.ones_like(angles)
    values, axes = np.linalg.eigh(moments(guides)[1])
    allowed = np.einsum("ijk,ik,ilk->ijl", axes, values <= 0.03 * values[:, -1:], axes)
    first, second = moments(shell.is_layered)
    values, axes = np.linalg.eigh(allowed @ second @ allowed)
    pulls = np.einsum("ij,ijk->ik", np.einsum("ijk,ik->ij", allowed, first), axes)
    binds = (values > 0.05 * values[:, -1:]) | (np.abs(pulls) > 0.3 * np.linalg.norm(pulls, axis=1)[:, None])
    rise = np.einsum("ijk,ik->ij", axes, np.where(binds, pulls / np.maximum(values, 1e-12), 0))
    rise *= np.minimum(1, 2 / (np.linalg.norm(rise, axis=1) + 1e-300))[:, None]
    return rise, allowed - np.einsum("ijk,ik,ilk->ijl", axes, binds & (values > 1e-12), axes)


def _smoothed(
    shell: Shell, rise: Floats, free: Floats, thickness: Floats, edges: Labels, factor: float
) -> Floats:
    """Columns lean with their neighbours near a corner, over some times the layers' thickness."""
    count = len(shell.points)
    lengths = np.linalg.norm(np.diff(shell.points[edges], axis=1)[:, 0], axis=1)
    edges, lengths = edges[lengths > 0], lengths[lengths > 0]
    links = sparse.csr_array(
        (np.tile(1 / lengths, 2), (edges.T.ravel(), edges[:, ::-1].T.ravel())), (count, count)
    )
    spans = np.bincount(edges.ravel(), np.repeat(lengths, 2), count)
    reach = thickness * (2 if shell.facets.shape[1] == 2 else 5.5)
    upright = np.where(thickness > 0, spans / 2 / (reach**2 + 1e-300), 0)
    mean = sparse.diags_array(1 / (links.sum(axis=1) + upright + 1e-300)) @ links
    # The columns of a fan keep their directions.
    free = free * (np.bincount(edges.ravel(), minlength=count) > 1)[:, None, None]
    # The columns on the two sides of a convex edge part by themselves, so that edge makes none lean.
    toward, highest = unit(shell.points[edges[:, ::-1]] - shell.points[edges]), np.full(count, -1.0)
    np.maximum.at(highest, edges, (toward * unit(rise)[edges]).sum(axis=2))
    is_convex = (highest < 0.3) & (np.linalg.norm(rise, axis=1) > 1.15)
    mean = mean @ sparse.diags_array(np.where(is_convex, 0.0, 1.0))
    shifts = fixed = rise * thickness[:, None]
    for _ in range(int(30 * factor**2)):
        shifts = fixed + np.einsum("ijk,ik->ij", free, mean @ shifts)
        for _ in range(3 if len(shell.twins) else 0):
            shifts[shell.twins[:, 1]] = shifts[shell.twins[:, 0]]
    return np.asarray(shifts)


def _folded(shell: Shell, shifts: Floats) -> Mask:
    """The points of facets that the shifts would turn over or crush."""
    before = np.linalg.norm(facet_normals(shell.points[shell.facets]), axis=1)
    after = facet_normals((shell.points + shifts)[shell.facets])
    facing = (after * shell.normals).sum(axis=1)
    is_bad = (facing < 0.3 * before) | (facing < 0.7 * np.linalg.norm(after, axis=1))
    return np.bincount(shell.facets[is_bad].ravel(), minlength=len(shifts)) > 0


def _shares(first: Floats, count: float, resolution: Resolution) -> Floats:
    """`first` is the share of the coarsest level's first layer. Finer levels lie on the same curve."""
    factor = 1 if resolution.layers else resolution.factor
    if not resolution.keeps_wall_cell:
        return _geometric(first * factor / resolution.factor, count, round(count * factor))
    if count == 1:
        return np.ones((len(first), 1))
    first = np.minimum(first, 0.6)[:, None]
    rest = _geometric((_GROWTH * first / (1 - first))[:, 0], count - 1, max(1, round((count - 1) * factor)))
    return np.hstack([first, first + (1 - first) * rest])


def _geometric(first: Floats, count: float, steps: int) -> Floats:
    low, high = np.full(len(first), 1e-6), np.full(len(first), 3.0 if count > 1 else 1e-6)
    for _ in range(30):
        rate = (low + high) / 2
        is_thick = np.expm1(rate) / np.expm1(rate * count) > first
        low, high = np.where(is_thick, rate, low), np.where(is_thick, high, rate)
    return np.asarray(
        np.expm1(np.outer(low * count, np.arange(1, steps + 1) / steps)) / np.expm1(low * count)[:, None]
    )
