"""A case being edited: it writes only what differs, and remembers what the user fixed."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from foam_agent.openfoam import values
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change, Edit, Reason, apply_changes
from foam_agent.openfoam.expansion import Tree, as_text, lookup, section
from foam_agent.openfoam.inputs import built_mesh
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.problem.requirements import Quoted, Requirement

Value = str | float | Sequence[float]
Kind = TypeVar("Kind", bound=Quoted)

_TOKEN = re.compile(r"[()]|[^\s()]+")
_NAME_AND_DIMENSIONS = re.compile(r"^(?:[\w.]+\s*)?\[[^\]]*\]\s*(?=\S)")


def requested(requirement: Quoted) -> Reason:
    return Reason(" ".join(requirement.quote.split()), "requested")


def same(written: str | None, wanted: str | None) -> bool:
    """Whether two values differ in spelling alone, as `1e-05` and `[0 2 -1 0 0 0 0] 0.00001` do."""
    if written is None or wanted is None:
        return written == wanted
    left, right = (_TOKEN.findall(_NAME_AND_DIMENSIONS.sub("", text)) for text in (written, wanted))
    return len(left) == len(right) and all(map(_same_token, left, right))


def _same_token(left: str, right: str) -> bool:
    types = {values.value_type(left), values.value_type(right)}
    if types <= {"label", "scalar"}:
        return math.isclose(float(left), float(right), rel_tol=1e-9)
    return values.is_on(left) == values.is_on(right) if types == {"switch"} else left == right


@dataclass
class Editor:
    case: Case
    requirements: Sequence[Requirement]
    changes: list[Change] = field(default_factory=list)
    fixed: set[tuple[str, str]] = field(default_factory=set)
    """The files and entries that the request itself decides, whether or not they had to change."""
    _trees: dict[str, Tree] = field(default_factory=dict)

    def stated(self, kind: type[Kind]) -> list[Kind]:
        return [requirement for requirement in self.requirements if isinstance(requirement, kind)]

    def mesh(self, region: str = "") -> PolyMesh | None:
        return built_mesh(self.case, region)

    def tree(self, file: str, entry: str = "") -> Tree:
        if file not in self._trees:
            self._trees[file] = self.case.tree(file)
        return section(self._trees[file], entry)

    def get(self, file: str, entry: str) -> str | None:
        found = lookup(self.tree(file), entry)
        if found is not None:
            return as_text(found)
        inside_list = "/" in entry and isinstance(self.tree(file).get(entry.partition("/")[0]), str)
        return self.case.dictionary(file).get(entry) if inside_list else None

    def number(self, file: str, entry: str) -> float | None:
        return values.number(self.get(file, entry))

    def is_fixed(self, file: str, entry: str) -> bool:
        """Whether the request decides the entry, or a part of it."""
        return any(file == own and f"{path}/".startswith(f"{entry}/") for own, path in self.fixed)

    def set(self, file: str, entry: str, value: Value | None, reason: Reason) -> None:
        """Give an entry a value, or remove it. An assumed value never replaces a requested one."""
        if not reason.is_assumed:
            self.fixed.add((file, entry))
        elif self.is_fixed(file, entry):
            return
        text = None if value is None else values.to_text(value)
        if self.case.has(file) and not same(self.get(file, entry), text):
            self.apply(Edit(file=file, entry=entry, value=text, reason=reason))

    def apply(self, change: Change) -> None:
        self.changes += apply_changes(self.case, [change])
        self._trees.pop(change.file, None)
