"""The blocks of a blockMeshDict: where they lie, and how many cells they have along each axis."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from foam_agent.errors import RefusedError
from foam_agent.openfoam import values
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Edit, Reason
from foam_agent.openfoam.dictionary import Dictionary

MAX_CELLS = 50_000_000
BLOCK_MESH_DICT = "system/blockMeshDict"

# The four edges of a hex that run in each of its own directions, as positions in its vertex list.
_EDGES = (
    ((0, 1), (3, 2), (7, 6), (4, 5)),
    ((0, 3), (1, 2), (5, 6), (4, 7)),
    ((0, 4), (1, 5), (2, 6), (3, 7)),
)
# The corners of each side of a hex, so ordered that its normal points outward.
HEX_SIDES = ((0, 4, 7, 3), (1, 2, 6, 5), (0, 1, 5, 4), (3, 7, 6, 2), (0, 3, 2, 1), (4, 5, 6, 7))


@dataclass(frozen=True)
class Strip:
    """Block directions that share edges, and so must have the same number of cells."""

    members: frozenset[tuple[int, int]]
    edges: frozenset[tuple[int, int]]
    cells: int


@dataclass(frozen=True)
class Blocks:
    written: Dictionary
    expanded: Dictionary
    corners: tuple[tuple[str, ...], ...]
    cells: tuple[tuple[int, ...], ...]

    @classmethod
    def of(cls, case: Case) -> "Blocks | None":
        """None where the case has no blockMeshDict, or its cell counts come from compiled code."""
        if not case.has(BLOCK_MESH_DICT):
            return None
        expanded = _expanded(case)
        indices = range(len(expanded.keys("blocks")))
        corners = [(expanded.get(f"blocks/{index}/vertices") or "").strip("()").split() for index in indices]
        cells = [values.numbers(expanded.get(f"blocks/{index}/cells")) for index in indices]
        if not cells or any(len(own) != 3 for own in cells) or any(len(own) != 8 for own in corners):
            return None
        counts = tuple(tuple(map(int, own)) for own in cells)
        return cls(case.dictionary(BLOCK_MESH_DICT), expanded, tuple(map(tuple, corners)), counts)

    @property
    def scale_entry(self) -> str:
        return "convertToMeters" if self.expanded.find("convertToMeters") else "scale"

    @property
    def scale(self) -> Floats:
        return np.ones(3) * (values.numbers(self.expanded.get(self.scale_entry)) or 1)

    @cached_property
    def vertices(self) -> Floats | None:
        """In metres. None where they are named, projected, transformed or computed by compiled code."""
        listed = self.expanded.find("vertices")
        texts = [self.expanded.value_of(node) for node in self.expanded.children(listed)] if listed else []
        plain = texts and all(values.value_type(text) == "vector" for text in texts)
        if not plain or self.expanded.find("transform") or self.expanded.find("prescale"):
            return None
        return np.asarray(self.scale * [values.numbers(text) for text in texts])

    @cached_property
    def strips(self) -> list[Strip]:
        labels = {
            name: int(name) if name.isdigit() else -1 - index
            for index, name in enumerate(dict.fromkeys(name for own in self.corners for name in own))
        }
        strips: list[Strip] = []
        for block, corners in enumerate(self.corners):
            for direction, pairs in enumerate(_EDGES):
                ends = [sorted((labels[corners[start]], labels[corners[end]])) for start, end in pairs]
                edges = frozenset((start, end) for start, end in ends if start != end)
                joined = [strip for strip in strips if strip.edges & edges]
                strips = [strip for strip in strips if not strip.edges & edges]
                members = frozenset({(block, direction)}).union(*(strip.members for strip in joined))
                edges = edges.union(*(strip.edges for strip in joined))
                strips.append(Strip(members, edges, self.cells[block][direction]))
        return strips

    def axis_of(self, strip: Strip) -> int:
        """The axis that a strip mostly runs along."""
        if self.vertices is None:
            return min(strip.members)[1]
        starts, ends = np.array(sorted(strip.edges)).T
        return int(np.abs(self.vertices[ends] - self.vertices[starts]).sum(axis=0).argmax())

    def cells_along(self, axis: int) -> int:
        """The most cells that one passes on a way through the mesh along an axis."""
        return sum(strip.cells for strip in self.longest_row(axis))

    def longest_row(self, axis: int) -> list[Strip]:
        along = [strip for strip in self.strips if self.axis_of(strip) == axis]
        if self.vertices is None:
            return sorted(along, key=lambda strip: strip.cells)[-1:]
        # Places, not labels, join the blocks, since those merged by face share no vertices.
        places = self.vertices[:, axis].round(12)
        onward: dict[float, list[tuple[float, Strip]]] = defaultdict(list)
        for strip in along:
            for edge in sorted(strip.edges):
                start, end = sorted(places[list(edge)])
                if start < end:
                    onward[start].append((end, strip))

        @cache
        def row_from(place: float) -> tuple[Strip, ...]:
            rows = (tuple(dict.fromkeys((strip, *row_from(end)))) for end, strip in onward.get(place, ()))
            return max(rows, key=_cell_count, default=())

        return list(max(map(row_from, sorted(onward, reverse=True)), key=_cell_count, default=()))

    def total(self, counts: dict[Strip, int]) -> int:
        return int(np.prod(self._cells_with(counts), axis=1).sum())

    def edits(self, counts: dict[Strip, int], reason: Reason | str) -> list[Edit]:
        """Edits that give strips new numbers of cells. Blocks that macros make up are spelt out."""
        changed = {
            f"blocks/{block}/cells": values.to_text(cells)
            for block, cells in enumerate(self._cells_with(counts))
            if tuple(cells) != self.cells[block]
        }
        addressable = len(self.written.keys("blocks")) == len(self.cells)
        if changed and not (addressable and all(map(self.written.find, changed))):
            spelt_out = self.expanded
            for entry, value in changed.items():
                spelt_out = spelt_out.set(entry, value)
            changed = {"blocks": (spelt_out.get("blocks") or "").replace(" hex ", "\n    hex ")}
        return [
            Edit(file=BLOCK_MESH_DICT, entry=key, value=new, reason=reason) for key, new in changed.items()
        ]

    def _cells_with(self, counts: dict[Strip, int]) -> list[list[int]]:
        cells = [list(own) for own in self.cells]
        for strip, count in counts.items():
            for block, direction in strip.members:
                cells[block][direction] = count
        return cells


def _cell_count(row: Iterable[Strip]) -> int:
    return sum(strip.cells for strip in row)


def _expanded(case: Case) -> Dictionary:
    """The dictionary with macros and `#eval` worked out by OpenFOAM, unless that would compile code."""
    written = case.dictionary(BLOCK_MESH_DICT)
    if not any(mark in written.text for mark in "$#"):
        return written
    if "#calc" not in written.text and "#code" not in written.text:
        printed = case.installation.run(
            "foamDictionary", "-expand", "-precision", "15", BLOCK_MESH_DICT, cwd=case.root
        )
        if printed.returncode == 0 and "FoamFile" in printed.stdout:
            return Dictionary.parse(printed.stdout[printed.stdout.index("FoamFile") :], BLOCK_MESH_DICT)
    entries = (f"{key} {text};" for key, text in case.tree(BLOCK_MESH_DICT).items() if isinstance(text, str))
    return Dictionary.parse("\n".join(entries), BLOCK_MESH_DICT)


def refuse_too_many(cells: float) -> None:
    if cells > MAX_CELLS:
        raise RefusedError(f"The mesh would have {cells:,.0f} cells, and the limit is {MAX_CELLS:,}.")
