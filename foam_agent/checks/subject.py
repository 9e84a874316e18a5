"""The case under audit, and the forms in which a checker answers."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from foam_agent.execution.outcome import JobFacts
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change, Edit
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.inputs import built_meshes, prepared_field, source_field, starting_fields
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.scales import Scales, case_scales
from foam_agent.openfoam.values import KINEMATIC_PRESSURE, PASCAL
from foam_agent.problem.fluids import fluid_properties
from foam_agent.problem.ledger import LedgerEntry, Status
from foam_agent.problem.requirements import Fluid, MaterialProperty, Requirement
from foam_agent.problem.unit_names import dimensions_of

TOLERANCE = 1e-5
"""Utilities rewrite fields with six digits."""

_WORST_FIRST: tuple[Status, ...] = ("unmet", "unconfirmed", "relaxed", "confirmed")


class CannotTellError(Exception):
    """Raised inside a checker; the requirement is then unconfirmed, for the reason given."""


@dataclass(frozen=True)
class Subject:
    case: Case
    requirements: Sequence[Requirement] = ()
    tutorial: Tutorial | None = None
    changes: Sequence[Change] = ()
    job: JobFacts | None = None
    """The Slurm job that solved the case."""
    _fields: dict[tuple[str, str], Field | None] = field(default_factory=dict)

    @cached_property
    def meshes(self) -> dict[str, PolyMesh]:
        if (found := built_meshes(self.case)).keys() != set(self.case.mesh_regions):
            raise CannotTellError("the case has no mesh yet")
        return found

    @property
    def has_users_mesh(self) -> bool:
        return any(change.kind == "copy" and change.basis == "requested" for change in self.changes)

    @property
    def has_new_mesh(self) -> bool:
        """Whether the tutorial's geometry was replaced, and not merely resized."""
        return any(
            change.kind == "copy" or (change.kind == "file" and change.file == "system/blockMeshDict")
            for change in self.changes
        )

    @cached_property
    def scales(self) -> Scales:
        if (found := case_scales(self.case)) is None:
            raise CannotTellError("the case has no mesh yet")
        return found

    @cached_property
    def density(self) -> float | None:
        """What turns Pa and Pa s into a kinematic solver's units: the user's density before the case's."""
        for stated in self.requirements:
            if isinstance(stated, MaterialProperty) and stated.name == "rho" and stated.value:
                return stated.value[0]
        for named in (each for each in self.requirements if isinstance(each, Fluid)):
            if properties := fluid_properties(named.name, named.temperature, named.absolute_pressure):
                return properties.density
        return self.scales.density

    def field(self, name: str, region: str = "") -> Field | None:
        """What the solver will read; before the first preparation, its source."""
        if (name, region) not in self._fields:
            read = prepared_field if (self.case.root / "0").is_dir() else source_field
            self._fields[name, region] = read(self.case, name, region)
        return self._fields[name, region]

    def fields(self, name: str, region: str = "") -> list[Field]:
        """The field, or else its twin in each phase. Phases share neither a speed nor a fraction."""
        if own := self.field(name, region):
            return [own]
        twins = [each for each in starting_fields(self.case, region) if each.startswith(f"{name}.")]
        return (
            [] if name in ("U", "alpha") else [found for each in twins if (found := self.field(each, region))]
        )

    def in_units_of(self, field: Field, value: Sequence[float], unit: str) -> list[float]:
        """A stated value as the field must hold it."""
        stated, held = dimensions_of(unit) if unit else None, field.dimensions
        if stated is None or held is None or stated == held[:5] or not any(value):
            return list(value)
        if {stated, held[:5]} != {PASCAL, KINEMATIC_PRESSURE}:
            raise CannotTellError(f"{field.name} is not measured in {unit}")
        if not self.density:
            raise CannotTellError(f"a pressure in {unit} needs a density here: state one, or name the fluid")
        return [part / self.density if stated == PASCAL else part * self.density for part in value]

    def relaxation(self, file: str, *entries: str) -> str:
        """The reason for which one of these entries was last relaxed, if any was."""
        reasons = [
            change.reason.text
            for change in self.changes
            if change.basis == "relaxed"
            and change.file == file
            and (not isinstance(change, Edit) or any(_overlap(change.entry, entry) for entry in entries))
        ]
        return reasons[-1] if reasons else ""


@dataclass(frozen=True)
class Check:
    """One requirement, and what it wants in words."""

    requirement: Requirement
    wanted: str

    def entry(self, status: Status, where: str, found: str) -> LedgerEntry:
        return LedgerEntry(
            requirement=self.requirement, status=status, wanted=self.wanted, where=where, found=found
        )

    def compared(self, met: bool, where: str, found: str) -> LedgerEntry:
        return self.entry("confirmed" if met else "unmet", where, found)

    def unconfirmed(self, why: str, where: str = "") -> LedgerEntry:
        return self.entry("unconfirmed", where, why)

    def all_of(self, entries: Iterable[LedgerEntry]) -> LedgerEntry:
        """The worst of the answers for several patches, regions or properties."""
        answers = list(entries)
        status = min((answer.status for answer in answers), key=_WORST_FIRST.index)
        worst = [answer for answer in answers if answer.status == status]
        return self.entry(
            status,
            "; ".join(dict.fromkeys(answer.where for answer in worst if answer.where)),
            "; ".join(dict.fromkeys(answer.found for answer in worst)),
        )


def same(found: ArrayLike, wanted: ArrayLike, tolerance: float = TOLERANCE) -> bool:
    """Whether every row of `found` is `wanted`, relative to the size of `wanted`."""
    rows, target = np.atleast_2d(found), np.atleast_1d(wanted)
    if rows.shape[1] != len(target) or not rows.size:
        return False
    return bool(np.abs(rows - target).max() <= tolerance * math.hypot(*target) + 1e-30)


def shown(value: ArrayLike, unit: str = "") -> str:
    """A number or vector; for many different ones, their range."""
    rows = np.atleast_2d(value)
    if not rows.size:
        return "no value"
    if (rows != rows[0]).any():
        sizes = rows[:, 0] if rows.shape[1] == 1 else np.linalg.norm(rows, axis=1)
        return f"{sizes.min():.6g} to {sizes.max():.6g} {unit}".strip()
    text = " ".join(f"{part + 0:.6g}" for part in rows[0])
    return f"{text if rows.shape[1] == 1 else f'({text})'} {unit}".strip()


def _overlap(first: str, second: str) -> bool:
    return f"{first}/".startswith(f"{second}/") or f"{second}/".startswith(f"{first}/")
