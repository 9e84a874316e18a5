"""Closed surfaces of triangles, divided into faces at their sharp edges."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from foam_agent.geometry.faces import Face, Floats
from foam_agent.geometry.rays import facet_normals, unit
from foam_agent.geometry.surface_files import Triangulation
from foam_agent.openfoam.arrays import Labels

_SHARP = math.radians(35)
_FLAT = 1e-3
"""In radians. STL files hold coordinates to about seven digits."""


class LeakError(ValueError):
    pass


@dataclass(frozen=True)
class Faceted:
    points: Floats
    triangles: Labels
    names: Labels
    """Of each triangle, as an index into `words`."""
    words: list[str]

    @classmethod
    def of(cls, surface: Triangulation, *, inside: bool) -> "Faceted":
        """Its triangles point out of the solid, or out of the space inside it."""
        names = np.zeros(len(surface.triangles), dtype=np.int64)
        for index, own in enumerate(surface.parts.values()):
            names[own] = index
        whole = cls(
            surface.points, surface.triangles, names, list(surface.parts) if names.any() else [""]
        )._oriented()
        if not inside:
            return whole._closed()._outward()
        return (whole._capped() if len(whole._loose) else whole._outward()._cavity())._closed()._outward()

    @cached_property
    def normals(self) -> Floats:
        return facet_normals(self.points[self.triangles])

    @cached_property
    def _edges(self) -> Labels:
        return np.column_stack([self.triangles.ravel(), np.roll(self.triangles, -1, axis=1).ravel()])

    @cached_property
    def _pairs(self) -> Labels:
        """Of edges that two triangles share."""
        keys = np.sort(self._edges) @ [len(self.points), 1]
        order = np.argsort(keys, kind="stable")
        _, first, uses = np.unique(keys[order], return_index=True, return_counts=True)
        return np.column_stack([order[first[uses == 2]], order[first[uses == 2] + 1]])

    @cached_property
    def _loose(self) -> Labels:
        return np.delete(self._edges, self._pairs.ravel(), axis=0)

    def _groups(self, joins: np.typing.NDArray[np.bool_] | slice = slice(None)) -> Labels:
        one, other = (self._pairs[joins] // 3).T
        links = sparse.coo_array((np.ones(len(one)), (one, other)), (len(self.triangles),) * 2)
        return np.asarray(connected_components(links, directed=False)[1])

    @cached_property
    def _bends(self) -> Floats:
        """At each shared edge. One that is convex counts as positive."""
        one, other = (unit(self.normals)[self._pairs[:, side] // 3] for side in (0, 1))
        along = unit(np.diff(self.points[self._edges[self._pairs[:, 0]]], axis=1)[:, 0])
        return np.asarray(np.arctan2((np.cross(one, other) * along).sum(axis=1), (one * other).sum(axis=1)))

    @cached_property
    def face_labels(self) -> Labels:
        one, other = (self._pairs // 3).T
        return self._groups((np.abs(self._bends) < _SHARP) & (self.names[one] == self.names[other]))

    @cached_property
    def is_flat(self) -> np.typing.NDArray[np.bool_]:
        """For each face."""
        sums = np.column_stack([np.bincount(self.face_labels, column) for column in self.normals.T])
        areas = np.bincount(self.face_labels, np.linalg.norm(self.normals, axis=1))
        return np.asarray(np.linalg.norm(sums, axis=1) > areas * math.cos(_FLAT))

    def faces(self) -> list[Face]:
        faces = []
        for label, is_flat in enumerate(self.is_flat):
            own = np.flatnonzero(self.face_labels == label)
            used, rows = np.unique(self.triangles[own], return_inverse=True)
            names = list(filter(None, [self.words[self.names[own[0]]]]))
            form, points = "flat" if is_flat else "curved", self.points[used].tolist()
            faces.append(Face(patch="", names=names, form=form, points=points, facets=rows.tolist()))
        return faces

    def shells(self) -> list[list[list[list[int]]]]:
        """For each body, the loops round each of its flat faces, with only the points where they bend."""
        bodies = self._groups()
        first = np.unique(self.face_labels, return_index=True)[1]
        loops = [self._loops_round(label) for label in range(len(first))]
        uses = np.bincount([point for face in loops for loop in face for point in loop])
        bent = set(np.flatnonzero(uses > 2).tolist())
        for loop in (loop for face in loops for loop in face):
            along = unit(self.points[np.roll(loop, -1)] - self.points[loop])
            bent.update(
                np.array(loop)[np.linalg.norm(along - np.roll(along, 1, axis=0), axis=1) > _FLAT].tolist()
            )
        return [
            [
                [[point for point in loop if point in bent] for loop in face]
                for face, at in zip(loops, first, strict=True)
                if bodies[at] == body
            ]
            for body in range(bodies.max() + 1)
        ]

    @cached_property
    def _rims(self) -> dict[int, list[int]]:
        """The edges round each face."""
        rims = defaultdict(list)
        for edge in self._pairs[np.ptp(self.face_labels[self._pairs // 3], axis=1) > 0].ravel().tolist():
            rims[int(self.face_labels[edge // 3])].append(edge)
        return rims

    def _loops_round(self, face: int) -> list[list[int]]:
        loops = _loops(self._edges[self._rims[face]])
        return sorted(loops, key=lambda loop: -np.linalg.norm(np.ptp(self.points[loop], axis=0)))

    def _only(self, kept: np.typing.NDArray[np.bool_]) -> "Faceted":
        return replace(self, triangles=self.triangles[kept], names=self.names[kept])

    def _turned(self, which: np.typing.NDArray[np.bool_]) -> "Faceted":
        return replace(self, triangles=np.where(which[:, None], self.triangles[:, ::-1], self.triangles))

    def _oriented(self) -> "Faceted":
        """Each triangle runs the same way round as its neighbours. Its two sides are two nodes of a graph."""
        count, (one, other) = len(self.triangles), (self._pairs // 3).T
        clash = count * (self._edges[self._pairs[:, 0], 0] == self._edges[self._pairs[:, 1], 0])
        ends = np.r_[one, one + count], np.r_[other + clash, other + count - clash]
        sides = connected_components(
            sparse.coo_array((np.ones(2 * len(one)), ends), (2 * count,) * 2), directed=False
        )[1]
        return self._turned(sides[:count] > sides[count:])

    def _volumes(self, bodies: Labels) -> Floats:
        return np.asarray(
            np.bincount(bodies, (self.points[self.triangles[:, 0]] * self.normals).sum(axis=1) / 3)
        )

    def _outward(self) -> "Faceted":
        """A closed surface that lies within another bounds a hollow in it."""
        bodies = self._groups()
        signs = np.sign(self._volumes(bodies))
        for body, first in enumerate(np.unique(bodies, return_index=True)[1] if bodies.any() else ()):
            others = Triangulation(self.points, self.triangles[bodies != body], {})
            signs[body] *= (-1) ** len(
                others.crossings(self.points[self.triangles[first, 0]], unit(np.array([0.83, 0.47, 0.29])))
            )
        return self._turned(signs[bodies] < 0)

    def _closed(self) -> "Faceted":
        if len(self._loose):
            raise LeakError(
                f"it is not closed: it leaks at {self._place(self._loose[0])} in the file's own unit"
            )
        return self

    def _place(self, labels: Labels | list[int]) -> str:
        return f"[{', '.join(f'{each:.4g}' for each in self.points[labels].mean(axis=0))}]"

    def _capped(self) -> "Faceted":
        points, triangles, names, words = [self.points], [self.triangles], [self.names], list(self.words)
        loops = sorted(_loops(self._loose), key=lambda loop: self.points[loop].mean(axis=0).round(6).tolist())
        for number, loop in enumerate(loops, 1):
            rim, centre = self.points[loop], self.points[loop].mean(axis=0)
            normals = unit(np.cross(rim - centre, np.roll(rim, -1, axis=0) - centre))
            # Three or four edges are a lost facet, unless the wall runs square to them as it does at a port.
            beside = unit(self.normals[np.isin(self.triangles, loop).sum(axis=1) > 1])
            if np.ptp(normals, axis=0).max() > 0.05 or np.abs(beside @ normals[0]).mean() > 0.9:
                raise LeakError(
                    f"it leaks at {self._place(loop)} in the file's own unit, where a gap is no flat opening"
                )
            points.append(centre[None])
            triangles.append(
                np.column_stack([np.roll(loop, -1), loop, np.full(len(loop), len(self.points) + number - 1)])
            )
            names.append(np.full(len(loop), len(words)))
            words.append(f"opening_{number}")
        return Faceted(np.vstack(points), np.vstack(triangles), np.concatenate(names), words)

    def _cavity(self) -> "Faceted":
        """The inner wall of a thick part. It starts at holes in flat faces whose every edge is convex."""
        bends = np.zeros(len(self._edges))
        bends[self._pairs] = self._bends[:, None]
        ends = [
            face
            for face in np.flatnonzero(self.is_flat).tolist()
            if bends[self._rims[face]].min() > 0 and len(self._loops_round(face)) > 1
        ]
        rest = self._only(~np.isin(self.face_labels, ends))
        on_holes = [point for face in ends for loop in self._loops_round(face)[1:] for point in loop]
        bodies, spaces = rest._groups(), []
        for body in range(bodies.max() + 1):
            wall = rest._only(bodies == body)
            if np.isin(wall._loose, on_holes).all():
                space = wall._capped()
                spaces.append((space._volumes(np.zeros(len(space.triangles), dtype=np.int64))[0], space))
        volume, space = min(spaces, key=lambda each: each[0], default=(0, self))
        if volume >= 0:
            raise LeakError(
                "it encloses no space, even with the holes in its flat faces capped. "
                "If the file is the fluid itself, leave `use` out"
            )
        return space


def _loops(edges: Labels) -> list[list[int]]:
    onward, loops = dict(edges.tolist()), []
    while onward:
        loop = [next(iter(onward))]
        while (after := onward.pop(loop[-1], loop[0])) != loop[0]:
            loop.append(after)
        loops.append(loop)
    return loops
