"""Move points of the few cells that checkMesh would fault, for as long as that makes them better."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from foam_agent.geometry.faces import Floats
from foam_agent.meshing.unstructured.rows import following
from foam_agent.openfoam.arrays import Labels

_ANGLE, _SKEWNESS = math.radians(70), 4
"""Where checkMesh starts to complain. A face's fault is 1 there."""
_AIM, _BEARABLE = 0.93, 1.1
_LEAST_DEPTH = 1e-3
"""Of a centre behind its face, as a share of the way to the next. A thin layer under a vast cell is sound."""
_ROUNDS, _TRIALS = 4, 1500
_WORK = 6_000_000
"""The most faces to be measured over the trials of one round."""


@dataclass(frozen=True)
class _Cells:
    """Measured as OpenFOAM measures them. A face on the boundary has a negative neighbour."""

    rows: Labels
    owners: Labels
    neighbours: Labels

    @cached_property
    def _corners(self) -> tuple[Labels, Labels, Labels, Labels]:
        used = self.rows >= 0
        counts = used.sum(axis=1)
        return self.rows[used], following(self.rows)[used], counts, np.cumsum(counts) - counts

    @cached_property
    def signs(self) -> sparse.csr_array:
        """From faces to cells: 1 for the owner and -1 for the neighbour."""
        inner = np.flatnonzero(self.neighbours >= 0)
        places = np.r_[self.owners, self.neighbours[inner]], np.r_[np.arange(len(self.owners)), inner]
        return sparse.csr_array((np.r_[np.ones(len(self.owners)), -np.ones(len(inner))], places))

    def faces(self, points: Floats) -> tuple[Floats, Floats]:
        """Their centres and area vectors."""
        own, onward, counts, starts = self._corners
        means = np.add.reduceat(points[own], starts) / counts[:, None]
        hubs = np.repeat(means, counts, axis=0)
        one, other = points[own] - hubs, points[onward] - hubs
        areas = np.cross(one, other) / 2
        sizes = _length(areas)[:, None]
        shifts = np.add.reduceat(sizes * (one + other), starts) / (
            3 * np.add.reduceat(sizes, starts) + 1e-300
        )
        return means + shifts, np.add.reduceat(areas, starts)

    def centres(self, middles: Floats, areas: Floats) -> Floats:
        links, counts = self.signs.tocoo(), np.maximum(np.diff(self.signs.indptr), 1)
        means = abs(self.signs) @ middles / counts[:, None]
        arms = middles[links.col] - means[links.row]
        volumes = links.data * _dot(arms, areas[links.col])
        moments = np.column_stack([np.bincount(links.row, volumes * arm, len(means)) for arm in arms.T])
        return np.asarray(
            means + 0.75 * moments / (np.bincount(links.row, volumes, len(means)) + 1e-300)[:, None]
        )

    def faults(self, points: Floats, middles: Floats, areas: Floats, centres: Floats) -> Floats:
        own, _, counts, starts = self._corners
        normals, is_inner = areas / (_length(areas)[:, None] + 1e-300), self.neighbours >= 0
        arms = middles - centres[self.owners]
        depths = _dot(arms, normals)
        spans = np.where(
            is_inner[:, None], centres[self.neighbours] - centres[self.owners], normals * depths[:, None]
        )
        across = _dot(spans, normals)
        shares = depths / np.maximum(np.abs(across), 1e-300)
        offsets = arms - shares[:, None] * spans
        ways = np.repeat(offsets / (_length(offsets)[:, None] + 1e-300), counts, axis=0)
        widths = np.maximum.reduceat(
            np.abs(_dot(points[own] - np.repeat(middles, counts, axis=0), ways)), starts
        )
        skewness = _length(offsets) / np.maximum(
            widths, np.where(is_inner, 0.2, 0.4) * _length(spans) + 1e-300
        )
        angles = np.arccos(np.clip(across / (_length(spans) + 1e-300), -1, 1))
        # A centre on the wrong side of its face is the worst fault of all.
        nearer = np.where(is_inner, np.minimum(shares, 1 - shares), shares)
        inversion = np.where(nearer < _LEAST_DEPTH, 1.3 - np.tanh(nearer), 0)
        return np.asarray(np.maximum.reduce([angles / _ANGLE, np.cbrt(skewness / _SKEWNESS), inversion]))


def smoothed(
    points: Floats, rows: Labels, owners: Labels, neighbours: Labels, is_fixed: NDArray[np.bool_]
) -> Floats:
    """The points of the faces that are fixed stay where they are."""
    whole = _Cells(rows, owners, neighbours)
    # A search can push a fault to the edge of the points that it may move. The next one starts from there.
    for _ in range(_ROUNDS):
        points, worst = _improved(points, whole, is_fixed)
        if worst < _BEARABLE:
            break
    return points


def _improved(points: Floats, whole: _Cells, is_fixed: NDArray[np.bool_]) -> tuple[Floats, float]:
    """Also the worst fault that is left among the faces that can be mended."""
    rows, owners, neighbours = whole.rows, whole.owners, whole.neighbours
    middles, areas = whole.faces(points)
    centres = whole.centres(middles, areas)
    faults = whole.faults(points, middles, areas, centres)
    if faults.max() < 0.99:
        return points, 0
    cells = abs(whole.signs)
    corners = sparse.csr_array(
        (np.ones((rows >= 0).sum()), (np.nonzero(rows >= 0)[0], rows[rows >= 0])), (len(rows), len(points))
    )
    is_free = (corners.T @ (cells.T @ (cells @ (faults > 0.99))) > 0) & (corners.T @ is_fixed == 0)
    if not is_free.any():
        return points, 0
    changing = np.flatnonzero(cells @ (corners @ is_free))
    near = np.flatnonzero(cells[changing].sum(axis=0))
    labels, local = np.unique(np.r_[-1, owners[near], np.maximum(neighbours[near], -1)], return_inverse=True)
    part = _Cells(rows[near], *np.split(local[1:] - 1, 2))
    reach = (corners[near][:, is_free].T @ cells[changing][:, near].T @ cells[changing][:, near]) > 0
    return _searched(
        points.copy(),
        part,
        centres[labels[1:]],
        np.isin(labels[1:], changing),
        np.flatnonzero(is_free),
        reach.tocsr(),
    )


def _searched(
    points: Floats,
    part: _Cells,
    centres: Floats,
    changes: NDArray[np.bool_],
    free: Labels,
    reach: sparse.csr_array,
) -> tuple[Floats, float]:
    """A trial moves points that affect no face in common, each along an edge, and keeps the gains."""

    def costs() -> Floats:
        middles, areas = part.faces(points)
        moved = np.where(changes[:, None], part.centres(middles, areas), centres)
        return np.maximum(part.faults(points, middles, areas, moved) - _AIM, 0) ** 2

    random, links = np.random.default_rng(0), reach.tocoo()
    starts, ends = part.rows[part.rows >= 0], following(part.rows)[part.rows >= 0]
    now, targets = costs(), np.zeros(len(points), dtype=np.int64)
    for _ in range(min(_TRIALS, _WORK // len(part.rows))):
        if now.max() < (0.985 - _AIM) ** 2:
            break
        ranks, best = random.random(len(free)) * (reach @ now > 0), np.zeros(len(now))
        np.maximum.at(best, links.col, ranks[links.row])
        chosen = np.flatnonzero(
            (ranks > 0) & (np.maximum.reduceat(best[reach.indices], reach.indptr[:-1]) == ranks)
        )
        order, moving = random.permutation(len(starts)), free[chosen]
        targets[starts[order]] = ends[order]
        before = points[moving]
        points[moving] += random.uniform(-0.4, 0.4, (len(moving), 1)) * (points[targets[moving]] - before)
        after = costs()
        is_worse = reach[chosen] @ (after - now) >= 0
        points[moving[is_worse]] = before[is_worse]
        now = np.where(reach[chosen[is_worse]].sum(axis=0) > 0, now, after)
    return points, _AIM + math.sqrt(now.max())


def _dot(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", first, second))


def _length(vectors: Floats) -> Floats:
    return np.sqrt(_dot(vectors, vectors))
