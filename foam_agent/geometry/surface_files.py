"""Triangulated surfaces from STL and OBJ files."""

import codecs
import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from foam_agent.geometry.mesh_files import as_word, read_bytes, refuse
from foam_agent.geometry.rays import facet_normals
from foam_agent.openfoam.arrays import Floats, Labels
from foam_agent.openfoam.mesh import Box

MAX_TRIANGLES = 5_000_000

_BINARY_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_SOLID = re.compile(rb"^[ \t]*solid\b([^\r\n]*)", re.MULTILINE | re.IGNORECASE)
_VERTEX = re.compile(rb"^[ \t]*vertex\s+([^\r\n]*)", re.MULTILINE | re.IGNORECASE)
_WELD = 1e-7
"""Corners closer than this share of the surface's size are one point."""


@dataclass(frozen=True)
class Triangulation:
    points: Floats
    triangles: Labels
    parts: dict[str, Labels]
    """The triangles of each solid or group."""

    @classmethod
    def read(cls, path: Path) -> "Triangulation":
        # A binary file says in its header how many triangles follow, which spares reading them.
        stated = int.from_bytes(read_bytes(path, 84)[80:], "little")
        if path.stat().st_size == 84 + _BINARY_TRIANGLE.itemsize * stated:
            _refuse_too_many(path, stated)
        content = read_bytes(path).removeprefix(codecs.BOM_UTF8)
        _refuse_too_many(path, content.count(b"endfacet") or content.count(b"\nf "))
        try:
            solids = _obj(content) if path.name.lower().endswith((".obj", ".obj.gz")) else _stl(content)
        except (ValueError, IndexError):
            refuse(path, "it is cut short or damaged")
        corners = np.concatenate([own for _, own in solids] or [np.empty((0, 3, 3))])
        if not len(corners) or not np.isfinite(corners).all() or not facet_normals(corners).any():
            refuse(path, "it holds no sound triangles")
        _refuse_too_many(path, len(corners))
        flat = corners.reshape(-1, 3)
        grid = np.round((flat - flat.min(axis=0)) / (_WELD * np.ptp(flat, axis=0).max())).astype(np.int64)
        _, first, labels = np.unique(grid, axis=0, return_index=True, return_inverse=True)
        triangles = labels.reshape(-1, 3)
        sound = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
        stem = path.name.partition(".")[0]
        several = len({name for name, _ in solids}) > 1
        names = [as_word(name if several and name else stem) for name, _ in solids]
        owners = np.repeat(names, [len(own) for _, own in solids])[sound]
        parts = {name: own for name in names if len(own := np.flatnonzero(owners == name))}
        return cls(flat[first], triangles[sound], parts)

    @property
    def box(self) -> Box:
        return Box.around(self.points)

    @property
    def areas(self) -> Floats:
        return facet_normals(self.points[self.triangles])

    def open_edges(self) -> Floats:
        """The midpoints of the edges at which the surface is not closed."""
        edges = np.sort(np.column_stack([self.triangles.ravel(), np.roll(self.triangles, 1, axis=1).ravel()]))
        keys, uses = np.unique(edges @ [len(self.points), 1], return_counts=True)
        return np.asarray(
            self.points[np.column_stack(np.divmod(keys[uses % 2 == 1], len(self.points)))].mean(axis=1)
        )

    def crossings(self, start: Floats, way: Floats) -> Floats:
        """The distances along a ray at which it passes through the surface, nearest first."""
        first, second, third = self.points[self.triangles].transpose(1, 0, 2)
        across = np.cross(way, third - first)
        scale = np.einsum("ij,ij->i", second - first, across)
        scale[scale == 0] = np.nan
        lever = np.cross(start - first, second - first)
        u, v = np.einsum("ij,ij->i", start - first, across) / scale, lever @ way / scale
        distances = np.einsum("ij,ij->i", third - first, lever) / scale
        return np.sort(
            distances[(u >= 0) & (v >= 0) & (u + v <= 1) & (distances > _WELD * max(self.box.size))]
        )

    def as_obj(self) -> str:
        lines = [f"v {x:.10g} {y:.10g} {z:.10g}" for x, y, z in self.points.tolist()]
        for name, own in self.parts.items():
            lines += [f"g {name}", *(f"f {a} {b} {c}" for a, b, c in (self.triangles[own] + 1).tolist())]
        return "\n".join([*lines, ""])


def _refuse_too_many(path: Path, triangles: int) -> None:
    if triangles > MAX_TRIANGLES:
        refuse(path, f"it has {triangles:,} triangles, and the limit is {MAX_TRIANGLES:,}")


def _stl(content: bytes) -> list[tuple[str, Floats]]:
    # A binary file's header may begin with "solid" too, but only its length follows from its count.
    if len(content) == 84 + _BINARY_TRIANGLE.itemsize * int.from_bytes(content[80:84], "little"):
        return [("", np.frombuffer(content, _BINARY_TRIANGLE, offset=84)["corners"].astype(np.float64))]
    content = content.replace(b"\r", b"\n")
    starts = list(_SOLID.finditer(content))
    if not starts or b"endsolid" not in content[-1000:].lower():
        raise ValueError
    ends = [*(start.start() for start in starts[1:]), len(content)]
    solids = []
    for start, end in zip(starts, ends, strict=True):
        numbers = b" ".join(_VERTEX.findall(content, start.end(), end)).split()
        corners = np.array(numbers, dtype=np.float64).reshape(-1, 3, 3)
        solids.append((start[1].decode(errors="replace").strip(), corners))
    return solids


def _obj(content: bytes) -> list[tuple[str, Floats]]:
    points: list[list[str]] = []
    groups: dict[str, list[tuple[int, int, int]]] = {}
    name = ""
    for key, *rest in filter(None, map(str.split, content.decode(errors="replace").splitlines())):
        if key == "v":
            points.append(rest[:3])
        elif key in ("g", "o"):
            name = " ".join(rest)
        elif key == "f":
            numbers = [int(word.partition("/")[0]) for word in rest]
            corners = [number - 1 if number > 0 else len(points) + number for number in numbers]
            groups.setdefault(name, []).extend((corners[0], *pair) for pair in pairwise(corners[1:]))
    coordinates = np.array(points, dtype=np.float64)
    return [(name, coordinates[np.array(own)].reshape(-1, 3, 3)) for name, own in groups.items()]
