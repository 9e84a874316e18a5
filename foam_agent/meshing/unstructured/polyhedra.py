"""The dual of a mesh of triangles and tetrahedra: a polygon or a polyhedron round each of its nodes.

It has a fifth of the cells, and its faces lie far more squarely between their centres.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from foam_agent.geometry.faces import Floats
from foam_agent.geometry.rays import unit
from foam_agent.meshing.unstructured.rows import chains, packed, positions, relabelled, stacked
from foam_agent.meshing.unstructured.skin import Skin
from foam_agent.openfoam.arrays import Labels

# For each edge of a tetrahedron, its ends and then the other two corners, right-handed about it.
_EDGES = np.array([[0, 1, 2, 3], [0, 2, 3, 1], [0, 3, 1, 2], [1, 2, 0, 3], [1, 3, 2, 0], [2, 3, 0, 1]])


@dataclass(frozen=True)
class DualSkin:
    """Its points are the skin's nodes, then its triangles' centres, then the middles of its faces' rims."""

    skin: Skin

    @cached_property
    def _links(self) -> tuple[Labels, Labels, Labels]:
        """Each corner of each triangle, and the two that follow it."""
        nodes, firsts, seconds = (np.roll(self.skin.facets, -step, axis=1).ravel() for step in range(3))
        return nodes, firsts, seconds

    @cached_property
    def _fans(self) -> tuple[Labels, Labels]:
        nodes, firsts, seconds = self._links
        return chains(np.repeat(self.skin.faces, 3) * len(self.skin.points) + nodes, firsts, seconds)

    @cached_property
    def _rims(self) -> tuple[Labels, Labels]:
        """The keys of the edges between faces, and a link that starts along each."""
        (nodes, firsts, _), (links, last) = self._links, self._fans
        heads = links[last >= 0, 0]
        keys, which = np.unique(self._key(nodes[heads], firsts[heads]), return_index=True)
        return keys, heads[which]

    def _key(self, one: Labels, other: Labels) -> Labels:
        return np.asarray(np.minimum(one, other) * len(self.skin.points) + np.maximum(one, other))

    def middle(self, one: Labels, other: Labels) -> Labels:
        """The point on each of these edges, or -1 where it is on no rim."""
        found = positions(self._rims[0], self._key(one, other))
        return np.where(found < 0, -1, found + len(self.skin.points) + len(self.skin.facets))

    @cached_property
    def weights(self) -> sparse.csr_array:
        """Takes values at the nodes to the points."""
        count = len(self.skin.points)
        groups = (
            np.arange(count)[:, None],
            self.skin.facets,
            np.column_stack(np.divmod(self._rims[0], count)),
        )
        means = []
        for rows in groups:
            shares, starts = np.full(rows.size, 1 / rows.shape[1]), np.arange(0, rows.size + 1, rows.shape[1])
            means.append(sparse.csr_array((shares, rows.ravel(), starts), (len(rows), count)))
        return sparse.vstack(means, format="csr")

    @cached_property
    def points(self) -> Floats:
        """On the true surface, and not on the flat triangles."""
        corners = self.skin.points[self.skin.facets]
        sides = np.roll(corners, -1, axis=1) - corners
        sags = self.skin.middles - corners - sides / 2
        sags[np.linalg.norm(sags, axis=2) > 0.15 * np.linalg.norm(sides, axis=2)] = 0
        lifts = [
            np.zeros_like(self.skin.points),
            sags.sum(axis=1) * 4 / 9,
            sags.reshape(-1, 3)[self._rims[1]],
        ]
        return np.asarray(self.weights @ self.skin.points + np.vstack(lifts))

    @cached_property
    def tiles(self) -> tuple[Labels, Labels, Labels]:
        """The polygons round each node on each face, with that node and that face."""
        (nodes, firsts, seconds), (links, last) = self._links, self._fans
        own, is_open = nodes[links[:, 0]], last >= 0
        ends = [
            np.where(is_open, self.middle(own, other), -1) for other in (firsts[links[:, 0]], seconds[last])
        ]
        centres = np.where(links < 0, -1, links // 3 + len(self.skin.points))
        rows = packed(np.column_stack([np.where(is_open, own, -1), ends[0], centres, ends[1]]))
        # One that wraps round a corner is halved, or its centre could lie outside it.
        spokes = (unit(self.skin.points[other] - self.skin.points[nodes]) for other in (firsts, seconds))
        angles = np.cumsum(
            np.append(np.arccos(np.multiply(*spokes).sum(axis=1).clip(-1, 1)), 0)[links], axis=1
        )
        wide = np.flatnonzero(is_open & (angles[:, -1] > math.radians(215)))
        cuts = 2 + (angles[wide] > angles[wide, -1:] / 2).argmax(axis=1, keepdims=True)
        columns = np.arange(rows.shape[1])
        halves = packed(np.where((columns == 0) | (columns >= cuts), rows[wide], -1))
        rows[wide] = np.where(columns <= cuts, rows[wide], -1)
        fans = np.r_[np.arange(len(rows)), wide]
        return stacked([rows, halves]), own[fans], self.skin.faces[links[fans, 0] // 3]

    def inner_faces(
        self,
        points: Floats,
        tetrahedra: Labels,
        nodes: Labels,
        rim: Labels,
        facets: Labels,
        labels: Labels,
        first: int,
    ) -> tuple[Labels, Labels, Labels]:
        """The face across each edge of the tetrahedra, and the nodes at its two ends.

        The `points` start with the skin's `nodes`, of which `rim` makes the skin's `facets`, pointing out.
        `labels` are those of our own points in the mesh. The tetrahedra's centres start at `first`.
        """
        sides = points[tetrahedra[:, 1:]] - points[tetrahedra[:, :1]]
        tetrahedra = np.where(np.linalg.det(sides)[:, None] < 0, tetrahedra[:, [1, 0, 2, 3]], tetrahedra)
        links = tetrahedra[:, _EDGES].reshape(-1, 4)
        links = np.where(links[:, :1] > links[:, 1:2], links[:, [1, 0, 3, 2]], links)
        around, last = chains(links[:, 0] * len(points) + links[:, 1], links[:, 2], links[:, 3])
        low, high = links[around[:, 0], :2].T
        extra, is_open = np.full((len(around), 3), -1), last >= 0
        one, other = low[is_open], high[is_open]
        directed = (rim * len(points) + np.roll(rim, -1, axis=1)).ravel()
        found = [
            positions(directed, start * len(points) + end) for start, end in ((other, one), (one, other))
        ]
        if np.min(found) < 0:
            raise ValueError("the tetrahedra do not keep to the surface")
        centres = facets[np.column_stack(found) // 3] + len(self.skin.points)
        extra[is_open] = relabelled(np.column_stack([self.middle(nodes[one], nodes[other]), centres]), labels)
        within = np.where(around < 0, -1, around // 6 + first)
        return packed(np.column_stack([extra[:, :2], within, extra[:, 2]])), low, high
