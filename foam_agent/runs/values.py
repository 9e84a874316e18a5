"""What the tasks of a run take and return. The record holds each field under the same name."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from foam_agent.answers.quantity import Quantity
from foam_agent.answers.sequence import Level, NextLevel
from foam_agent.build.compiler.regime import Observed, Regime
from foam_agent.build.tutorial import Baseline
from foam_agent.checks.findings import Finding
from foam_agent.checks.mesh_quality import MeshQuality
from foam_agent.checks.verdict import Verdict
from foam_agent.execution.outcome import Execution
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.openfoam.changes import Change
from foam_agent.pictures.description import DrawnPicture
from foam_agent.problem.ledger import Ledger
from foam_agent.problem.model import Problem
from foam_agent.problem.requirements import Requirement
from foam_agent.protocols import FileTask
from foam_agent.reading.briefing import Briefing
from foam_agent.runs.follow_up import FollowUp
from foam_agent.runs.record import Iteration, MeshChoice, Plan, RunRecord


class Value(BaseModel, frozen=True, extra="forbid"):
    @classmethod
    def of(cls, source: BaseModel) -> Self:
        """As a record holds it. This is how a resumed run gets the results of its finished tasks."""
        return cls(**{name: value for name, value in source if name in cls.model_fields})

    def replace(self, **changed: Any) -> Self:
        return type(self)(**dict(self) | changed)


def keep(record: RunRecord, *values: Value) -> None:
    for value in values:
        for name, part in value:
            setattr(record, name, list(part) if isinstance(part, tuple) else part)


class Submission(Value, frozen=True):
    """What the user handed in."""

    request: str
    problem: Problem | None = None
    anyway: bool = False
    source_case: Path | None = None
    mesh_file: Path | None = None
    briefing: Briefing | None = None
    follows: FollowUp | None = None
    dry_run: bool = False


class Specification(Submission, frozen=True):
    """What the case is to be: the submission as the Architect has read it."""

    builder_reason: str = ""
    accuracy: float | None = None
    regime: Regime | None = None
    observed: Observed = Observed()
    plan: Plan | None = None
    requirements: tuple[Requirement, ...] = ()

    @property
    def tutorial(self) -> Tutorial | None:
        return self.plan.tutorial if self.plan else None

    @property
    def asks_answer(self) -> bool:
        """Whether there is a number to put a band on."""
        outputs = (each for each in self.requirements if each.kind == "output")
        has_number = any(each.what not in ("picture", "profile", "y_plus") for each in outputs)
        is_level = self.follows is not None and self.follows.is_level
        return bool(has_number or (self.problem and self.problem.answers)) and not is_level

    @property
    def requests(self) -> list[str]:
        """A follow-up's request comes after those that it builds on."""
        return [*(self.follows.earlier if self.follows else ()), self.request]

    @property
    def manifest(self) -> tuple[FileTask, ...]:
        """In a follow-up, the plan's instructions have been carried out already."""
        planned = self.plan.manifest if self.plan else ()
        if not self.follows:
            return planned
        tasks = {task.file: FileTask(file=task.file) for task in planned}
        tasks |= {task.file: task for task in self.follows.change.files}
        return tuple(sorted(tasks.values(), key=lambda task: task.layer))


class Recipe(Value, frozen=True):
    """How the case, as it stands, is made from `template/`."""

    edits: tuple[Change, ...] = ()
    unwritten: tuple[Finding, ...] = ()
    baseline: Baseline | None = None
    meshing: MeshChoice | None = None
    factor: float | None = None
    start_from: Path | None = None
    is_last_needed: bool = False

    def plus(self, changes: Iterable[Change]) -> Self:
        """With changes that have just been applied to the case."""
        return self.replace(edits=(*self.edits, *changes))


class Assessment(Value, frozen=True):
    """What preflight found in the case, and then the solve."""

    findings: tuple[Finding, ...] = ()
    ledger: Ledger = Ledger()
    mesh: MeshQuality | None = None
    execution: Execution | None = None
    verdict: Verdict | None = None
    quantities: dict[str, Quantity] = {}


class Illustration(Value, frozen=True):
    """The pictures, and the ledger and findings with what drawing adds to them."""

    pictures: tuple[DrawnPicture, ...]
    ledger: Ledger
    findings: tuple[Finding, ...]


class Repaired(BaseModel, frozen=True):
    iteration: Iteration
    recipe: Recipe
    """As it was before, if the repair was rejected."""


def level_folder(number: int) -> Path:
    """From the run's folder."""
    return Path("levels", str(number))


class Reviewed(BaseModel, frozen=True):
    specification: Specification
    recipe: Recipe
    assessment: Assessment

    @classmethod
    def of(cls, record: RunRecord) -> Self:
        return cls(
            specification=Specification.of(record), recipe=Recipe.of(record), assessment=Assessment.of(record)
        )

    def level(self, number: int) -> Level:
        """As a level of the mesh sequence, to be kept under that number."""
        assessment = self.assessment
        return Level(
            factor=self.recipe.factor or 1,
            cells=assessment.mesh.cells if assessment.mesh else 0,
            seconds=assessment.execution.seconds if assessment.execution else 0,
            quantities=assessment.quantities,
            folder=level_folder(number),
            is_first_order=bool(self.recipe.meshing and self.recipe.meshing.is_first_order),
        )


class Sequenced(Value, frozen=True):
    """How far the sequence of meshes has come."""

    levels: tuple[Level, ...] = ()
    number: int = 1
    fresh_starts: int = 0
    failed_factors: tuple[float, ...] = ()
    declined: NextLevel | None = None
    may_exceed: bool = False

    def moved_on(self) -> Self:
        return self.replace(number=self.number + 1)


@dataclass(frozen=True)
class Refinement:
    """What follows a solved level: another, made by `recipe`, or the bands in `assessment`."""

    specification: Specification
    recipe: Recipe
    sequence: Sequenced
    assessment: Assessment | None = None
    is_built: bool = False
    """Whether the recipe's edits already give the next case."""
    restored: int | None = None
    """The number of the earlier level that gives the answers, and so goes back into `case`."""

    def restoring(self, number: int) -> "Refinement":
        return replace(self, sequence=self.sequence.moved_on(), restored=number)

    def noting(self, finding: Finding) -> "Refinement":
        assert self.assessment
        findings = (*self.assessment.findings, finding)
        return replace(self, assessment=self.assessment.replace(findings=findings))
