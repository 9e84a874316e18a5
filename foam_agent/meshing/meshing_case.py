"""The case that the Meshing Agent works on, with every change that it has made so far."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from foam_agent.checks.findings import Finding
from foam_agent.execution.outcome import Execution
from foam_agent.execution.preparation import ensure_mesh
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change, CopiedFile, Reason, apply_changes
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.script import Script, Step
from foam_agent.problem.requirements import Requirement
from foam_agent.settings import Settings


@dataclass
class MeshingCase:
    case: Case
    requirements: Sequence[Requirement]
    settings: Settings
    changes: list[Change] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    failure: Execution | None = None
    """The last build, if it failed."""

    @property
    def inputs(self) -> Path:
        """The folder beside the case from which files too large for the record are copied in."""
        folder = self.case.root.parent / "inputs" / "made-by-mesher"
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    @property
    def applications(self) -> set[str]:
        """Those that build the mesh."""
        return {step.application for step in (Script.of(self.case) or Script()).mesh}

    def apply(self, changes: Iterable[Change]) -> bool:
        effective = apply_changes(self.case, changes)
        self.changes += effective
        return bool(effective)

    def copy_in(self, source: Path, file: str, reason: Reason | str) -> None:
        """`source` lies under `inputs`."""
        self.apply([CopiedFile(file=file, source=source.relative_to(self.case.root.parent), reason=reason)])

    def mesh_with(self, steps: Iterable[Step], reason: str) -> None:
        script = Script.of(self.case) or Script()
        self.apply([script.model_copy(update={"mesh": tuple(steps)}).as_change(reason)])

    def build(self) -> PolyMesh | None:
        """The mesh as the case now describes it, or its first region's. None if a step fails."""
        execution = ensure_mesh(self.case, self.settings.time_limit)
        failed = execution.ending != "finished" or bool(execution.exit_code)
        self.failure = execution if failed else None
        meshes = (PolyMesh.of(self.case, region) for region in ("", *self.case.regions))
        return None if failed else next(filter(None, meshes), None)

    @property
    def fault(self) -> str:
        """The end of the log of the step that failed."""
        if self.failure is None or not self.failure.steps:
            return self.failure.output if self.failure else "no mesh was written"
        log = self.case.root / self.failure.steps[-1].log
        text = log.read_text(errors="replace")[-3000:]
        return f"{log.name}: {' '.join(text[max(text.find('FOAM FATAL'), 0) :].split())[:600]}"
