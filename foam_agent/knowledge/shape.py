"""The shape of a tutorial's domain, from the blocks of its `blockMeshDict` and with no mesh built."""

import math
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from foam_agent.knowledge.corpus import Source
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.blocks import HEX_SIDES
from foam_agent.openfoam.values import numbers

_BLOCK = re.compile(r"hex\s*\(([\d\s]+)\)\s*\w*\s*\(\s*(\d+)\s+(\d+)\s+(\d+)\s*\)")
_PATCH = re.compile(r"([\w.-]+)\s*\{([^{}]*)\}")
_FACE = re.compile(r"\(\s*(\d+\s+\d+\s+\d+\s+\d+)\s*\)")
_PARALLEL = 0.99
_GENTLE = 0.3


@dataclass(frozen=True)
class Blocks:
    vertices: Floats
    """Empty where they are computed by expressions."""
    corners: list[list[int]]
    counts: list[list[int]]
    patches: dict[str, str]
    """Each patch's entries, as text."""
    curved: bool

    @classmethod
    def of(cls, source: Source) -> "Blocks":
        entries = source.entries("blockMeshDict")
        points = numbers(entries.get("vertices"))
        found = [block for block in _BLOCK.findall(entries.get("blocks", "")) if len(block[0].split()) == 8]
        return cls(
            vertices=np.array([] if len(points) % 3 else points).reshape(-1, 3),
            corners=[[int(corner) for corner in block[0].split()] for block in found],
            counts=[[int(count) for count in block[1:]] for block in found],
            patches=dict(_PATCH.findall(entries.get("boundary", ""))),
            curved=bool(re.search(r"\w", entries.get("edges", ""))),
        )

    @property
    def cells(self) -> int:
        return sum(map(math.prod, self.counts))

    @property
    def is_line(self) -> bool:
        return bool(self.counts) and all(count.count(1) >= 2 for count in self.counts)

    def traits(self) -> list[str]:
        if not self.corners or max(map(max, self.corners)) >= len(self.vertices) or self.curved:
            return []
        return self._box_traits() or self._step_traits() or self._notch_traits()

    def measures(self) -> dict[str, float]:
        """The `turn` from inlet to outlet, the `ratio` of their areas and a ramp's `slope`, in degrees."""
        if not self.corners or max(map(max, self.corners)) >= len(self.vertices):
            return {}
        faces = self._outer_faces()
        inlets, outlets = (
            [face for face in faces if frozenset(face) in self._faces_of(role)]
            for role in ("inlet", "outlet")
        )
        if not inlets or not outlets:
            return {}
        along = -self._normal(inlets[0])
        turns = {round(self._angle(face, along)) for face in outlets}
        slopes = {abs(round(self._angle(face, along)) - 90) for face in faces} - {0, 90}
        areas = [sum(map(self._area, ends)) for ends in (inlets, outlets)]
        found: dict[str, Collection[float]] = {
            "turn": turns,
            "slope": set() if self.curved else slopes,
            "ratio": {areas[0] / (areas[1] or 1)},
        }
        return {name: float(*ones) for name, ones in found.items() if len(ones) == 1}

    def _angle(self, face: tuple[int, ...], direction: Floats) -> float:
        return math.degrees(math.acos(np.clip(self._normal(face) @ direction, -1, 1)))

    def _area(self, face: tuple[int, ...]) -> float:
        first, second, third, fourth = self.vertices[list(face)]
        return float(np.linalg.norm(np.cross(third - first, fourth - second))) / 2

    def _box_traits(self) -> list[str]:
        used = self.vertices[np.unique(self.corners)]
        low, high = used.min(axis=0), used.max(axis=0)
        for face in self._outer_faces():
            points = self.vertices[list(face)]
            if not (np.isclose(points, low).all(axis=0) | np.isclose(points, high).all(axis=0)).any():
                return []
        sides = [size for size, count in zip(high - low, self.counts[0], strict=True) if count > 1]
        equal = len(sides) > 1 and np.allclose(sides, sides[0])
        tall = len(sides) > 1 and sides[1] >= 2 * sides[0]
        return ["rectangular"] + ["square" if len(sides) == 2 else "cubic"] * equal + ["tall"] * bool(tall)

    def _step_traits(self) -> list[str]:
        """A step is a wall across a straight passage that faces only downstream, or only upstream."""
        normals = {frozenset(face): self._normal(face) for face in self._outer_faces()}
        inlets, outlets = self._faces_of("inlet") & set(normals), self._faces_of("outlet") & set(normals)
        if not inlets or not outlets:
            return []
        upstream = normals[next(iter(inlets))]
        along = {face: float(normal @ upstream) for face, normal in normals.items()}
        if any(along[face] < _PARALLEL for face in inlets) or any(along[f] > -_PARALLEL for f in outlets):
            return []
        across = [along[face] for face in set(along) - inlets - outlets if abs(along[face]) > _GENTLE]
        if across and all(cosine > _PARALLEL for cosine in across):
            return ["backward-facing step"]
        return ["forward-facing step"] if across and all(cosine < -_PARALLEL for cosine in across) else []

    def _notch_traits(self) -> list[str]:
        """Two walls with the outside of the domain between them, along x, are the ends of an obstacle."""
        ends = [(self._normal(face)[0], self.vertices[list(face), 0].mean()) for face in self._outer_faces()]
        starts = [x for cosine, x in ends if cosine > _PARALLEL]
        stops = [x for cosine, x in ends if cosine < -_PARALLEL]
        return ["obstacle"] if starts and stops and min(starts) < max(stops) else []

    def _outer_faces(self) -> list[tuple[int, ...]]:
        faces = [tuple(corners[place] for place in face) for corners in self.corners for face in HEX_SIDES]
        uses = Counter(map(frozenset, faces))
        return [face for face in faces if uses[frozenset(face)] == 1]

    def _faces_of(self, role: str) -> set[frozenset[int]]:
        texts = [text for name, text in self.patches.items() if role in name.lower()]
        return {frozenset(map(int, face.split())) for text in texts for face in _FACE.findall(text)}

    def _normal(self, face: tuple[int, ...]) -> Floats:
        first, second, third, fourth = self.vertices[list(face)]
        normal = np.cross(third - first, fourth - second)
        return np.asarray(normal / (np.linalg.norm(normal) or 1), dtype=float)
