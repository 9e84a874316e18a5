"""How large a cell should be at each place, on the coarsest level."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from foam_agent.geometry.faces import AXIS, Face, Floats, Geometry, Surface
from foam_agent.geometry.rays import facet_normals, first_hits, unit
from foam_agent.meshing.resolution import Resolution
from foam_agent.problem.model import Problem

_STEP = 1.15
"""Sources whose sizes are within this ratio are searched together."""
_SAMPLES = 5000


@dataclass(frozen=True)
class Fineness:
    across_gap: float
    across_solid: float
    across_body: float
    across_domain: float
    round_circle: float
    at_corner: float
    """Of the size beside a convex corner."""
    smallest: float
    """Of the flow's length. No detail is refined further."""
    growth: float
    boundary_cells: int
    """A shape that asks for more gets larger cells."""
    corner_refinement: float = 1
    """Further, and also past the smallest size."""


_FLAT = Fineness(10, 3, 28, 30, 40, 0.3, 1 / 1000, 0.18, 700)
_SOLID = Fineness(6, 0.35, 9, 11, 16, 0.65, 1 / 40, 0.3, 2500)
_FAST = 2000
"""The Reynolds number from which a 3D mesh has finer edges and a finer core."""
_FINER_CORE = 1.7


@dataclass(frozen=True)
class Sizes:
    """Cells have a given size at each source, and grow with their distance from it."""

    points: Floats
    sizes: Floats
    growth: float
    largest: float = math.inf

    def at(self, places: Floats) -> Floats:
        cones = [size + self.growth * KDTree(points).query(places)[0] for size, points in self._groups()]
        return np.asarray(np.minimum(np.min(cones, axis=0), self.largest))

    def job(self, scale: float, factor: float) -> dict[str, Any]:
        return {
            "sources": [
                (size * scale / factor, (points * scale).tolist()) for size, points in self._groups()
            ],
            "growth": self.growth / factor,
            "largest": self.largest * scale / factor,
        }

    def plus(self, points: Floats, sizes: Floats) -> "Sizes":
        return replace(self, points=np.vstack([self.points, points]), sizes=np.r_[self.sizes, sizes])

    def thinned(self) -> "Sizes":
        """Without the sources that others make needless."""
        boxes = np.floor(self.points / (0.7 * _STEP ** self._steps()[:, None] * self.sizes.min()))
        kept = np.unique(np.column_stack([boxes, self._steps()]), axis=0, return_index=True)[1]
        kept = kept[self.sizes[kept] < _STEP * self.at(self.points[kept])]
        return replace(self, points=self.points[kept], sizes=self.sizes[kept])

    def _steps(self) -> Floats:
        return np.asarray(np.round(np.log(self.sizes / self.sizes.min()) / math.log(_STEP)))

    def _groups(self) -> Iterator[tuple[float, Floats]]:
        steps = self._steps()
        for step in np.unique(steps):
            yield float(np.median(self.sizes[steps == step])), self.points[steps == step]


@dataclass(frozen=True)
class _Samples:
    points: Floats
    normals: Floats
    area: float
    """That each stands for."""


def sizes_for(problem: Problem, geometry: Geometry, resolution: Resolution) -> Sizes:
    fine = _fineness(geometry, resolution)
    found = [
        each
        for name, faces in _regions(problem, geometry).items()
        for each in _on_region(faces, geometry, resolution, fine, is_fluid=bool(problem.regions[name].fluid))
    ]
    points, areas, wanted, middles = (np.concatenate(column) for column in zip(*found, strict=True))
    if not geometry.far_field:
        wanted = np.minimum(wanted, _mean_span(geometry) / fine.across_domain)
    sizes = Sizes(points, wanted, fine.growth).plus(middles, 1.15 * wanted)
    sizes = replace(
        sizes, largest=1e6 * resolution.length if geometry.far_field else 1.15 * wanted.max()
    ).thinned()
    for faces in geometry.zones.values():
        spans = np.ptp(Surface(faces, geometry.dimensions).corners, axis=(0, 1))
        marks = np.vstack([_sampled(face, 200).points for face in faces])
        sizes = sizes.plus(marks, np.full(len(marks), max(spans[spans > 0].min() / 3, spans.max() / 30)))
    if len(corners := _fluid_edges(problem, geometry)):
        wanted = np.maximum(fine.at_corner * sizes.at(corners), fine.smallest * resolution.length)
        sizes = sizes.plus(corners, wanted / fine.corner_refinement)
    if geometry.far_field:
        sizes = _with_wake(sizes, points, geometry, resolution)
    power = 2 if geometry.dimensions == "3d" else 1
    excess = ((areas / sizes.at(points) ** power).sum() / fine.boundary_cells) ** (1 / power)
    stretch = float(np.clip(excess, 1, 1.6))
    largest = min(sizes.largest * stretch, resolution.even_cell or math.inf)
    return replace(sizes, sizes=np.minimum(sizes.sizes * stretch, largest), largest=largest).thinned()


def _fineness(geometry: Geometry, resolution: Resolution) -> Fineness:
    """A fast flow leaves an edge in a thin sheet, and the error of a loss or a drag goes with the size there.

    Under wall functions the wall cells are high, and the edge's cells must stay wider than that. On a
    resolved wall each face costs a dozen layers, so the cells grow away from an edge more quickly.
    """
    if geometry.dimensions != "3d":
        return _FLAT
    if not _is_fast(geometry, resolution):
        return _SOLID
    if resolution.keeps_wall_cell or geometry.far_field:
        return replace(_SOLID, corner_refinement=2)
    return replace(_SOLID, corner_refinement=7, growth=0.55)


def core_factor(geometry: Geometry, resolution: Resolution) -> float:
    """For the core of a fluid, which in a fast 3D flow is finer than the walls' faces.

    Each of those costs a column of layers. A core of their size would be cheap, and would smear every jet and
    shear layer over most of its width.
    """
    is_finer = _is_fast(geometry, resolution) and not resolution.even_cell
    return resolution.factor * (_FINER_CORE if is_finer else 1)


def is_first_order(problem: Problem, geometry: Geometry, resolution: Resolution) -> bool:
    """Whether a fast 3D flow leaves sharp edges, in sheets that are thinner than the cells of any level."""
    return _is_fast(geometry, resolution) and len(_fluid_edges(problem, geometry)) > 0


def _is_fast(geometry: Geometry, resolution: Resolution) -> bool:
    return geometry.dimensions == "3d" and resolution.reynolds > _FAST


def _regions(problem: Problem, geometry: Geometry) -> Mapping[str, Sequence[Face]]:
    return geometry.regions or {next(iter(problem.regions)): geometry.faces}


def _fluid_edges(problem: Problem, geometry: Geometry) -> Floats:
    fluids = (faces for name, faces in _regions(problem, geometry).items() if problem.regions[name].fluid)
    return np.vstack([np.empty((0, 3)), *map(_convex_edges, fluids)])


def _mean_span(geometry: Geometry) -> float:
    """The side of a square or a cube that is as large as the domain."""
    corners = geometry.whole.corners
    return float((corners[:, :, 0].mean(axis=1) @ facet_normals(corners)[:, 0]) ** (1 / corners.shape[1]))


def _on_region(
    faces: Sequence[Face], geometry: Geometry, resolution: Resolution, fine: Fineness, *, is_fluid: bool
) -> Iterator[tuple[Floats, Floats, Floats, Floats]]:
    """For each face: points on it, their areas, the size at each, and the middle of the gap before each."""
    corners = np.concatenate([face.corners for face in faces])
    normals = facet_normals(corners)
    total = np.linalg.norm(normals, axis=1).sum()
    shares = [np.linalg.norm(facet_normals(face.corners), axis=1).sum() / total for face in faces]
    samples = [_sampled(face, 12 + int(_SAMPLES * share)) for face, share in zip(faces, shares, strict=True)]
    inward = -np.vstack([each.normals for each in samples])
    origins = np.vstack([each.points for each in samples])
    gaps, hit = first_hits(corners, origins, inward)
    # The other wall of a corner is no gap.
    gaps[(unit(normals)[hit] * inward).sum(axis=1) < 0.75] = np.inf
    if geometry.ground:
        up = corners.shape[1] - 1
        gaps = np.minimum(gaps, np.where(inward[:, up] < -0.75, origins[:, up] + 1e-300, np.inf))
    extent = np.ptp(corners, axis=(0, 1)).max()
    largest = min(extent, 3 * resolution.length) / fine.across_body if geometry.far_field else extent / 8
    ends = np.cumsum([len(each.points) for each in samples])[:-1]
    for face, own, gap in zip(faces, samples, np.split(gaps, ends), strict=True):
        if face.patch == AXIS:
            continue
        size = np.minimum(gap / (fine.across_gap if is_fluid else fine.across_solid), largest)
        size = np.minimum(size, np.maximum(_by_curvature(face, own, fine), fine.smallest * resolution.length))
        size = np.maximum(size, fine.smallest * resolution.length / 2)
        size = np.minimum(size, _by_extent(face, geometry, resolution, fine))
        across = np.where(gap < 1.5 * fine.across_gap * size, gap / 2, 0)
        yield own.points, np.full(len(size), own.area), size, own.points - own.normals * across[:, None]


def _sampled(face: Face, count: int) -> _Samples:
    """Points spread evenly over a face, and the same on every call."""
    normals = facet_normals(face.corners)
    areas = np.linalg.norm(normals, axis=1)
    reached = np.cumsum(areas)
    marks = (np.arange(count) + 0.5) / count * reached[-1]
    chosen = np.searchsorted(reached, marks)
    if face.corners.shape[1] == 2:
        left = (reached[chosen] - marks) / areas[chosen]
        weights = np.column_stack([left, 1 - left])
    else:
        weights = np.random.default_rng(0).dirichlet(np.ones(3), count)
    points = np.einsum("ij,ijk->ik", weights, face.corners[chosen])
    return _Samples(points, unit(normals[chosen]), float(reached[-1] / count))


def _by_curvature(face: Face, samples: _Samples, fine: Fineness) -> Floats | float:
    """The distance within which the normal turns as far as it may in one cell."""
    if face.form == "flat":
        return math.inf
    angle, step = 2 * math.pi / fine.round_circle, len(samples.points) // 1000 + 1
    turns = np.arccos(np.clip(samples.normals @ samples.normals[::step].T, -1, 1))
    apart = np.linalg.norm(samples.points[:, None] - samples.points[::step], axis=2)
    return np.asarray(np.where(turns > angle, apart * angle / np.maximum(turns, angle), np.inf).min(axis=1))


def _by_extent(face: Face, geometry: Geometry, resolution: Resolution, fine: Fineness) -> float:
    """A small face needs small cells, and most of all one that fluid crosses."""
    if resolution.patch_types.get(face.patch) != "patch":
        return max(float(_principal_spans(np.array(face.points))[0]), fine.smallest * resolution.length)
    spans = _principal_spans(geometry.surface(face.patch).corners.reshape(-1, 3))
    return float(spans[1 if geometry.dimensions == "3d" else 0] / fine.across_gap)


def _principal_spans(points: Floats) -> Floats:
    points = points - points.mean(axis=0)
    return np.asarray(np.ptp(points @ np.linalg.svd(points, full_matrices=False)[2].T, axis=0))


def _convex_edges(faces: Sequence[Face]) -> Floats:
    """Points on the corners and sharp edges at which the flow may leave the wall."""
    corners = np.concatenate([face.corners for face in faces])
    # A facet at a sphere's pole has no area, and so no direction.
    corners = corners[facet_normals(corners).any(axis=1)]
    normals, centres, width = unit(facet_normals(corners)), corners.mean(axis=1), corners.shape[1]
    rims = corners[:, :, None] if width == 2 else np.stack([corners, np.roll(corners, 1, axis=1)], axis=2)
    rims = rims.reshape(-1, width - 1, 3)
    size = np.ptp(corners, axis=(0, 1)).max()
    first, second = KDTree(rims.mean(axis=1)).query_pairs(1e-8 * size, output_type="ndarray").T
    one, other = first // width, second // width
    is_sharp = (normals[one] * normals[other]).sum(axis=1) < math.cos(math.radians(40))
    is_convex = ((centres[other] - centres[one]) * normals[one]).sum(axis=1) > 0
    edges = rims[first[is_sharp & is_convex]]
    along = [
        np.linspace(edge[0], edge[-1], 1 + int(100 * math.dist(edge[0], edge[-1]) / size)) for edge in edges
    ]
    return np.vstack([np.empty((0, 3)), *along])


def _with_wake(sizes: Sizes, on_bodies: Floats, geometry: Geometry, resolution: Resolution) -> Sizes:
    if not resolution.stream:
        return sizes
    stream, is_solid = unit(np.array(resolution.stream)), geometry.dimensions == "3d"
    reach = on_bodies @ stream
    spans = np.ptp(on_bodies - reach[:, None] * stream, axis=0)
    width = max(np.linalg.norm(spans) if not is_solid else np.sort(spans)[1], np.ptp(reach) / 5)
    width *= 2 if geometry.dimensions == "axisymmetric" else 1
    near = width / (4.5 if is_solid else 10)
    length, spread = (12, 0.008) if resolution.sheds and not is_solid else (5, 0.08 if is_solid else 0.04)
    seeds = on_bodies[:: len(on_bodies) // 300 + 1]
    # Wind must reach a building with its profile, which large cells would smear.
    for distance in np.arange(-4 * width if geometry.ground else 0, length * width, near):
        sizes = sizes.plus(seeds + distance * stream, np.full(len(seeds), near + spread * abs(distance)))
    return sizes
