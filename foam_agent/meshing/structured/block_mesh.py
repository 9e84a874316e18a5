"""Blocks, as a blockMeshDict. Each outer face goes to the patch of the nearest face of the geometry."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from foam_agent.geometry.distances import nearest_faces
from foam_agent.geometry.faces import AXIS, Floats, Geometry
from foam_agent.meshing.resolution import BACK, FRONT, WEDGE_ANGLE, Resolution
from foam_agent.meshing.structured.spacing import ONE_CELL, Spacing
from foam_agent.openfoam.blocks import BLOCK_MESH_DICT, HEX_SIDES
from foam_agent.openfoam.changes import header
from foam_agent.openfoam.values import to_text

Points = Sequence[Sequence[float] | Floats] | Floats
Label = int


@dataclass(frozen=True)
class Block:
    labels: tuple[Label, ...]
    spacings: tuple[Spacing, Spacing, Spacing]
    zone: str
    marks: dict[int, Floats | str]
    """For a curved side, a point on it. For a side that is on no face of the geometry, its patch."""


@dataclass
class BlockMesh:
    geometry: Geometry
    resolution: Resolution
    about: str
    """The kind of mesh, in a few words."""
    vertices: dict[tuple[float, ...], Label] = field(default_factory=dict)
    blocks: list[Block] = field(default_factory=list)
    edges: dict[frozenset[Label], str] = field(default_factory=dict)
    spheres: dict[tuple[Label, ...], tuple[str, str]] = field(default_factory=dict)

    @property
    def cells(self) -> int:
        return sum(math.prod(each.cells for each in block.spacings) for block in self.blocks)

    def add_hexahedron(
        self,
        corners: Points,
        spacings: tuple[Spacing, Spacing, Spacing],
        zone: str = "",
        marks: dict[int, Floats | str] | None = None,
    ) -> tuple[Label, ...]:
        """The corners come in blockMesh's order. Sides count low and high along each direction in turn."""
        labels = tuple(self._label(corner) for corner in corners)
        self.blocks.append(Block(labels, spacings, zone, marks or {}))
        return labels

    def add_quadrangle(
        self,
        corners: Points,
        spacings: tuple[Spacing, Spacing],
        zone: str = "",
        marks: dict[int, Floats | str] | None = None,
    ) -> None:
        """Anticlockwise in the x-y plane. It becomes a slab or a wedge of one cell."""
        lifted = [self._lifted(corner, side) for side in (-1, 1) for corner in corners]
        self.add_hexahedron(lifted, (*spacings, ONE_CELL), zone, (marks or {}) | {4: BACK, 5: FRONT})

    def curve(self, points: Points, kind: str = "arc") -> None:
        """An edge through these points: three for an arc, or many for a polyLine."""
        flat = self.geometry.dimensions != "3d"
        for line in [[self._lifted(each, side) for each in points] for side in (-1, 1)] if flat else [points]:
            start, end = self._label(line[0]), self._label(line[-1])
            inner = " ".join(to_text(list(point)) for point in line[1:-1])
            text = f"{kind} {start} {end} {inner if kind == 'arc' else f'({inner})'}"
            self.edges.setdefault(frozenset((start, end)), text)

    def project(self, labels: Sequence[Label], side: int, centre: Floats, radius: float) -> None:
        """Puts a block's side on a sphere."""
        sphere = f"{{ type sphere; origin {to_text(list(centre))}; radius {to_text(radius)}; }}"
        name = next((name for name, text in self.spheres.values() if text == sphere), f"s{len(self.spheres)}")
        self.spheres[tuple(labels[corner] for corner in HEX_SIDES[side])] = name, sphere

    def text(self) -> str:
        used = dict.fromkeys(each.grading for block in self.blocks for each in block.spacings)
        gradings = {grading: f"grading{index}" for index, grading in enumerate(used)}
        blocks = [
            f"hex {to_text(block.labels)} {block.zone} {to_text([each.cells for each in block.spacings])} "
            f"simpleGrading ({' '.join(f'${gradings[each.grading]}' for each in block.spacings)})"
            for block in self.blocks
        ]
        lists = {
            "vertices": [to_text(vertex) for vertex in self.vertices],
            "blocks": blocks,
            "edges": list(self.edges.values()),
            "faces": [f"project {to_text(face)} {name}" for face, (name, _) in self.spheres.items()],
            "boundary": [self._patch(name, faces) for name, faces in self._outer_faces().items()],
        }
        parts = [header(BLOCK_MESH_DICT), "scale 1;\n"]
        # Only merging by position closes the cells at a tip, or on the axis of a wedge of several blocks.
        has_tip = any(len(set(block.labels)) < len(block.labels) for block in self.blocks)
        parts += ["mergeType points;\n"] if has_tip or self.geometry.dimensions == "axisymmetric" else []
        if self.spheres:
            spheres = " ".join(f"{name} {text}" for name, text in dict(self.spheres.values()).items())
            parts.append(f"geometry {{ {spheres} }}\n")
        parts.append("".join(f"{name} {grading};\n" for grading, name in gradings.items()))
        parts += [f"{key}\n(\n{_lines(items)});\n" for key, items in lists.items() if items]
        return "\n".join(parts)

    def _label(self, point: Sequence[float] | Floats) -> Label:
        digits = 11 - math.floor(math.log10(self.resolution.length))
        return self.vertices.setdefault(
            tuple(round(float(x), digits) + 0.0 for x in point), len(self.vertices)
        )

    def _lifted(self, point: Sequence[float] | Floats, side: int) -> tuple[float, float, float]:
        if self.geometry.dimensions == "2d":
            return point[0], point[1], side * self.resolution.depth / 2
        radius = point[1] if point[1] > 1e-10 * self.resolution.length else 0.0
        return point[0], radius, side * radius * math.tan(math.radians(WEDGE_ANGLE / 2))

    def _outer_faces(self) -> dict[str, list[tuple[Label, ...]]]:
        sides = [
            (tuple(block.labels[corner] for corner in corners), block.marks.get(side))
            for block in self.blocks
            for side, corners in enumerate(HEX_SIDES)
        ]
        uses = Counter(frozenset(face) for face, _ in sides)
        vertices = np.array(list(self.vertices))
        outer = [(face, mark) for face, mark in sides if uses[frozenset(face)] == 1 and len(set(face)) > 2]
        # The two sides of a periodic pair must list their faces in the same order.
        outer.sort(key=lambda side: vertices[list(side[0])].mean(axis=0) @ (1, math.pi, math.e))
        faces: dict[str, list[tuple[Label, ...]]] = defaultdict(list)
        for face, mark in outer:
            point = vertices[list(face)].mean(axis=0) if mark is None else mark
            name = point if isinstance(point, str) else nearest_faces(self.geometry.faces, [point])[0].patch
            faces[name].append(face)
        faces.pop(AXIS, None)
        return dict(sorted(faces.items(), key=lambda item: item[0] in (FRONT, BACK)))

    def _patch(self, name: str, faces: list[tuple[Label, ...]]) -> str:
        kind = self.resolution.type_entries(self.geometry.dimensions)[name]
        return f"{name} {{ type {kind}; faces ({' '.join(map(to_text, faces))}); }}"


def _lines(items: Iterable[str]) -> str:
    return "".join(f"    {item}\n" for item in items)
