"""The judgement that each agent asks for. A language model gives it, and the rules where they can.

A reasoner only reads the case and returns data. Nothing downstream knows which reasoner answered.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from pydantic import BaseModel

from foam_agent.checks.findings import Finding
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.knowledge.tutorial import Classification, Match, Statistics, Tutorial
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change
from foam_agent.openfoam.script import Script
from foam_agent.problem.requirements import Requirement


class FileTask(BaseModel, frozen=True):
    """One file of the manifest."""

    file: str
    instruction: str = ""
    """What must be done to it beyond the typed requirements. With none, it costs no model call."""

    @property
    def layer(self) -> int:
        return {"system": 0, "constant": 1, "0": 2}.get(self.file.partition("/")[0], 3)


class Reading(BaseModel, frozen=True):
    """What a request asks of its tutorial."""

    requirements: tuple[Requirement, ...]
    files: tuple[FileTask, ...] = ()
    """The files that must be changed or added in ways that the appliers do not cover; `Allrun` too."""


class Repair(BaseModel, frozen=True):
    diagnosis: str
    plan: tuple[FileTask, ...] = ()
    changes: tuple[Change, ...] = ()


class EarlierRepair(BaseModel, frozen=True):
    findings: tuple[Finding, ...]
    repair: Repair
    rejection: str = ""
    """Why the repair was not applied, if it was not."""


@dataclass(frozen=True)
class OwnMesh:
    """Of the mesh or surface that comes with a request."""

    names: tuple[str, ...]
    forward: Sequence[float]
    up: Sequence[float]
    """The two axes between which an angle of attack turns the stream."""


@dataclass(frozen=True)
class Context:
    request: str
    case: Case
    tutorial: Tutorial | None
    """None for a user's own case."""
    requirements: Sequence[Requirement] = ()
    mesh: OwnMesh | None = None
    written_names: Sequence[str] = ()
    """Of boundaries, by the user. A mesh that is brought or scripted must have them."""


class Architect(Protocol):
    def classify(self, request: str, statistics: Statistics, candidates: Sequence[Match]) -> Classification:
        """Raises `RefusedError` for what is no simulation, or names a solver that is not installed."""

    def choose(
        self, request: str, classification: Classification, best: Tutorial, knowledge: KnowledgeBase
    ) -> Tutorial:
        """The tutorial to start from: the best that was retrieved, or one that this reader reads better."""

    def read(self, context: Context) -> Reading:
        """`context.case` is the tutorial, made self-contained and not yet changed or meshed."""


class FailedScript(BaseModel, frozen=True):
    script: str
    fault: str


class Mesher(Protocol):
    def gmsh_script(self, context: Context, failures: Sequence[FailedScript]) -> str | None:
        """A Gmsh Python script for a free shape, given those that failed. None if it cannot write one."""


class Writer(Protocol):
    def write(self, context: Context, task: FileTask, predecessors: Sequence[str]) -> list[Change]:
        """Changes to one file, given the files before it in the manifest."""

    def script(self, context: Context, task: FileTask, current: Script, references: Sequence[str]) -> Script:
        """The steps of `Allrun`, given retrieved scripts and command documentation."""


class Reviewer(Protocol):
    def repair(
        self, context: Context, findings: Sequence[Finding], history: Sequence[EarlierRepair]
    ) -> Repair | None:
        """Analysis, minimal plan and rewrite for faults that no handler knows. None if out of ideas."""
