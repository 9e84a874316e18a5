"""A change of a domain's size, and the edits that make the things placed in it follow."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from foam_agent.openfoam import values
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Edit
from foam_agent.openfoam.dictionary import Dictionary
from foam_agent.openfoam.syntax import DictionaryError, Node

VECTOR = re.compile(r"\(\s*(?:[-+]?[\d.]+(?:[eE][-+]?\d+)?\s*){3}\)")

_PLACES = re.compile(
    r"box(es)?|min|max|centre|origin|start|end|p[12]|point[12s]?|basePoint|probeLocations|CofR|pRefPoint"
    r"|locationInMesh|(inside|near)Points?|positions?"
)
_RADII = re.compile(r"(inner|outer)?radius", re.IGNORECASE)
_LARGEST_DICTIONARY = 200_000


@dataclass(frozen=True)
class Stretch:
    """For each axis, places before and after. Between and beyond them, it is linear."""

    before: tuple[tuple[float, ...], ...]
    after: tuple[tuple[float, ...], ...]

    def __call__(self, points: Floats) -> Floats:
        moved = np.array(points, dtype=np.float64)
        for axis, (old, new) in enumerate(zip(self.before, self.after, strict=True)):
            inside = np.clip(moved[..., axis], old[0], old[-1])
            moved[..., axis] = np.interp(inside, old, new) + (moved[..., axis] - inside) * self.factors[axis]
        # Rounding hides the noise of the arithmetic, which would show as 1e-17 in place of 0.
        return np.round(moved, 12 - int(np.log10(np.abs(moved).max() or 1)))

    @property
    def factors(self) -> Floats:
        return np.array([np.ptp(new) / np.ptp(old) for old, new in zip(self.before, self.after, strict=True)])

    @property
    def is_linear(self) -> bool:
        return all(len(old) == 2 for old in self.before)

    def text(self, value: str, scale: Floats | float = 1) -> str:
        """A value with each of its vectors moved. `scale` is their unit, in metres."""

        def moved(match: re.Match[str]) -> str:
            return values.to_text((self(np.array(values.numbers(match[0])) * scale) / scale).tolist())

        return VECTOR.sub(moved, value)


def follow(case: Case, stretch: Stretch, files: Sequence[str], axes: Sequence[int]) -> list[Edit]:
    """Move the regions, sets, probes and lines of these files. Radii follow the mean of the given axes."""
    growth = float(np.exp(np.log(stretch.factors[list(axes)]).mean())) if stretch.is_linear else 1
    edits = []
    for file in files:
        for entry, key, value in _entries(case, file):
            if _PLACES.fullmatch(key) and VECTOR.search(value):
                new = stretch.text(value)
            elif _RADII.fullmatch(key) and (radius := values.number(value)):
                new = values.to_text(radius * growth)
            else:
                continue
            if values.numbers(new) != values.numbers(value):
                edits.append(Edit(file=file, entry=entry, value=new, reason="Follows the domain's new size"))
    return edits


def _entries(case: Case, file: str) -> Iterator[tuple[str, str, str]]:
    if case.path(file).stat().st_size > _LARGEST_DICTIONARY:
        return
    try:
        dictionary = case.dictionary(file)
    except DictionaryError:  # surfaces, tables and scripts lie among the dictionaries
        return
    for entry, node in leaves(dictionary, dictionary.root):
        value = dictionary.value_of(node)
        yield entry, node.key, (case.get(file, entry) or value) if "$" in value else value


def leaves(dictionary: Dictionary, parent: Node, prefix: str = "") -> Iterator[tuple[str, Node]]:
    """Every keyed value under its path, those of dictionaries inside lists too."""
    for index, node in enumerate(dictionary.children(parent)):
        path = prefix + (str(index) if parent.form == "value" else node.key)
        holds_dictionaries = node.form == "value" and "{" in dictionary.value_of(node)
        if node.form == "dictionary" or (node.key and holds_dictionaries):
            yield from leaves(dictionary, node, f"{path}/")
        elif node.key and node.form == "value":
            yield path, node
