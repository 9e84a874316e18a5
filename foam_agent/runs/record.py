"""`run.json`: all that a run was asked, did and found."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

from pydantic import BaseModel, Field

from foam_agent.answers.quantity import Quantity
from foam_agent.answers.sequence import Level, NextLevel
from foam_agent.build.compiler.regime import Observed, Regime
from foam_agent.build.tutorial import Baseline
from foam_agent.checks.findings import Finding, errors
from foam_agent.checks.mesh_quality import MeshQuality
from foam_agent.checks.verdict import Verdict
from foam_agent.execution.outcome import Execution
from foam_agent.knowledge.tutorial import Classification, Tutorial
from foam_agent.openfoam.changes import Change
from foam_agent.pictures.description import DrawnPicture
from foam_agent.problem.ledger import Ledger
from foam_agent.problem.model import Problem
from foam_agent.problem.requirements import Requirement
from foam_agent.protocols import EarlierRepair, FileTask, Repair
from foam_agent.reading.briefing import Briefing
from foam_agent.reading.usage import Usage
from foam_agent.runs.follow_up import AS_IT_IS, FollowUp

FORMAT_VERSION = 1
WAITING = "The case waits for the assistant's next step."

State = Literal["running", "done", "in_doubt", "failed", "refused", "interrupted"]
EXIT_CODES: dict[State, int] = {
    "running": 1,
    "done": 0,
    "in_doubt": 3,
    "failed": 1,
    "refused": 2,
    "interrupted": 1,
}

Awaited = Literal["assistant", "confirmation"]


class Plan(BaseModel, frozen=True):
    classification: Classification
    retrieved: tuple[str, ...]
    tutorial: Tutorial
    notes: tuple[str, ...]
    """What was done to make the tutorial self-contained."""
    manifest: tuple[FileTask, ...]
    """Every file of the case, in the order of its layer."""


class MeshChoice(BaseModel, frozen=True):
    pathway: str
    reason: str
    findings: tuple[Finding, ...] = ()
    is_first_order: bool = False


class Iteration(EarlierRepair, frozen=True):
    """One turn of the Reviewer: what had failed, and the repair that was applied or rejected."""

    repaired_by: Literal["handler", "reasoner"]


class RunRecord(BaseModel):
    format_version: int = FORMAT_VERSION
    id: str = Field(default_factory=lambda: uuid4().hex)
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    request: str
    problem: Problem | None = None
    """What a compiled run solves. Paths in it count from the run's folder."""
    units: list[str] = []
    """Those that the user wrote, in which answers are shown. Every value in the record is in SI."""
    anyway: bool = False
    """Whether to solve, in doubt, a request that was not understood in full."""
    source_case: Path | None = None
    """The user's case, for a run of `fix` and for the follow-ups of one's own case."""
    mesh_file: Path | None = None
    """The copy of the user's mesh, relative to the run's folder."""
    briefing: Briefing | None = None
    """What the assistant chose, in a run that one drives."""
    follows: FollowUp | None = None
    """The earlier run or user's case that this run changes."""
    dry_run: bool = False
    settings: dict[str, Any] = {}
    openfoam_version: str = ""
    link: str | None = None
    """The run's page in the Prefect UI."""
    started_in: Path | None = None
    """Where the folder lay when that flow run began, which tells a copy from the original."""

    state: State = "running"
    message: str = ""
    waits_for: Awaited | None = None
    """Set if the run is `interrupted` on purpose, between two steps."""
    stage: str = ""
    finished_stages: list[str] = []

    builder_reason: str = ""
    """Why the case is compiled, or why it starts from a tutorial."""
    accuracy: float | None = None
    """That which the words of a request for the tutorial builder ask for."""
    regime: Regime | None = None
    observed: Observed = Observed()
    plan: Plan | None = None
    requirements: list[Requirement] = []
    baseline: Baseline | None = None
    """The template before meshing, against which the time step and end time are scaled."""
    meshing: MeshChoice | None = None
    edits: list[Change] = []
    """Applied in order to `template/`, these give the case's input files."""
    unwritten: list[Finding] = []
    """Planned changes that could not be made. Each counts as an error until a repair touches its file."""
    iterations: list[Iteration] = []

    factor: float | None = None
    """The cells of the mesh in `case` along each direction, against the usual or the tutorial's number."""
    start_from: Path | None = None
    """The solved case from which this level starts."""
    is_last_needed: bool = False
    """Whether this level can be the one that gives the answers."""
    levels: list[Level] = []
    """The other meshes that the bands rest on."""
    number: int = 1
    """Of the folder under `levels` that this level would be kept in."""
    fresh_starts: int = 0
    failed_factors: list[float] = []
    """Of the copies of a tutorial's mesh that gave no answer."""
    declined: NextLevel | None = None
    """The level that the budget did not allow. `resume` solves it."""
    may_exceed: bool = False
    is_replay: bool = False

    ledger: Ledger = Ledger()
    mesh: MeshQuality | None = None
    execution: Execution | None = None
    verdict: Verdict | None = None
    findings: list[Finding] = []
    quantities: dict[str, Quantity] = {}
    pictures: list[DrawnPicture] = []
    usage: Usage = Usage()
    timings: dict[str, float] = {}

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.state]

    @property
    def reasoner(self) -> str:
        return "assistant" if self.briefing else self.settings.get("model") or "rules"

    @property
    def requests(self) -> list[str]:
        """A follow-up's request comes after those that it builds on."""
        first, *changes = [*(self.follows.earlier if self.follows else ()), self.request]
        return [first, *(change for change in changes if change != AS_IT_IS)]

    @property
    def seconds(self) -> float:
        return sum(self.timings.values())

    @property
    def tutorial(self) -> Tutorial | None:
        return self.plan.tutorial if self.plan else None

    @property
    def has_run(self) -> bool:
        """Whether the solver has been started on the case as it stands."""
        return self.execution is not None or self.stage == "solve"

    @property
    def is_cut_short(self) -> bool:
        """Whether a step may have been left half done."""
        return self.state in ("running", "interrupted") and not self.waits_for

    @property
    def needs_rebuilding(self) -> bool:
        """Whether going on has to make the case afresh. A whole one stays: its user may have worked in it."""
        if not self.finished_stages or self.stage == "solve" or self.verdict:
            return False
        is_at_rest = self.briefing or self.waits_for or "review" in self.finished_stages
        return self.is_cut_short or not is_at_rest

    @property
    def repairs(self) -> list[Repair]:
        """Those that were applied."""
        return [iteration.repair for iteration in self.iterations if not iteration.rejection]

    def add_iteration(self, iteration: Iteration) -> None:
        self.iterations.append(iteration)
        if not iteration.rejection:
            self._forget_solve()

    def reopen(self, *stages: str) -> None:
        self.finished_stages = [stage for stage in self.finished_stages if stage not in stages]

    def reopen_review(self) -> None:
        """For a case that has changed, so that it is checked, solved and drawn again."""
        self._forget_solve()
        self.stage = ""
        self.reopen("review", "converge", "visualizer")

    def allow_next_level(self) -> None:
        """For a run that stopped at its budget, and that its user now resumes."""
        if self.declined and "converge" in self.finished_stages:
            self.reopen("converge", "visualizer")
            self.may_exceed, self.pictures = True, []

    def _forget_solve(self) -> None:
        self.execution, self.verdict, self.quantities = None, None, {}

    def wait_for_assistant(self) -> None:
        self.state, self.message, self.waits_for = "interrupted", WAITING, "assistant"

    def reopen_unfinished_solve(self) -> None:
        """A solver that was ended from outside, or by its machine, can go on from its last written time."""
        found = self.verdict.findings if self.verdict else ()
        is_blameless = any(fault.symptom == "installation" for fault in errors(found))
        if self.execution and (is_blameless or self.execution.ending not in ("finished", "stopped")):
            ended = {finding.code for finding in found}
            self.findings = [finding for finding in self.findings if finding.code not in ended]
            self.reopen("review")
            self.stage, self.execution, self.verdict = "solve", None, None
