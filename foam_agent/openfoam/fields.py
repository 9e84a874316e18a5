"""Fields as they lie in a time folder: what the solver read, or what it wrote."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from foam_agent.openfoam import values
from foam_agent.openfoam.arrays import ArrayFile, Floats
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.dictionary import Dictionary, matching_key
from foam_agent.openfoam.expansion import Tree, expand, section
from foam_agent.openfoam.mesh import Patch

_NONUNIFORM = re.compile(rb"nonuniform\s+List<(scalar|vector|sphericalTensor|symmTensor|tensor)>")
_WIDTHS = {b"scalar": 1, b"vector": 3, b"sphericalTensor": 1, b"symmTensor": 6, b"tensor": 9}
_STORED = re.compile(r"nonuniform array(\d+)")
_NOT_FINITE = re.compile(r"\b(nan|inf)\b", re.IGNORECASE)


def condition_key(conditions: Tree, patch: Patch) -> str | None:
    """The key of `boundaryField` that governs a patch: its name, else its group, else a pattern."""
    if patch.name in conditions:
        return patch.name
    groups = [key for key in conditions if key in (*patch.groups, patch.type) and key != "patch"]
    return groups[-1] if groups else matching_key(conditions, patch.name)


def condition_on(conditions: Tree, patch: Patch) -> Tree:
    found = conditions.get(condition_key(conditions, patch) or "")
    return found if isinstance(found, dict) else {}


@dataclass(frozen=True)
class Field:
    name: str
    foam_class: str
    tree: Tree
    """The expanded file, with each long list replaced by a mark that `array` resolves."""
    arrays: tuple[Floats, ...]

    @classmethod
    def read(cls, case: Case, path: Path) -> "Field":
        file = ArrayFile.read(path)
        pieces: list[bytes] = []
        arrays: list[Floats] = []
        position = 0
        while match := _NONUNIFORM.search(file.content, position):
            pieces.append(file.content[position : match.start()] + b"nonuniform array%d" % len(arrays))
            array, position = file.floats(match.end(), _WIDTHS[match[1]])
            arrays.append(array)
        text = b"".join([*pieces, file.content[position:]]).decode(errors="replace")
        foam_class = Dictionary.parse(file.header.decode(errors="replace")).get("FoamFile/class") or ""
        tree = expand(Dictionary.parse(text, str(path)), path, case.find_include)
        return cls(path.name.removesuffix(".gz"), foam_class, tree, tuple(arrays))

    @property
    def dimensions(self) -> tuple[float, ...] | None:
        return values.dimensions(str(self.tree.get("dimensions")))

    @property
    def internal(self) -> Floats | None:
        return self.array(self.tree.get("internalField"))

    def condition(self, patch: Patch) -> Tree:
        return condition_on(section(self.tree, "boundaryField"), patch)

    def array(self, value: "str | Tree | None") -> Floats | None:
        """A row of components for each cell or face; a single row if the value is uniform."""
        if not isinstance(value, str):
            return None
        if stored := _STORED.fullmatch(value):
            return self.arrays[int(stored[1])]
        components = [np.nan] if _NOT_FINITE.search(value) else values.numbers(value)
        return np.array([components]) if components else None
