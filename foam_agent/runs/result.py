"""How a run ended."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel

from foam_agent.checks.findings import Finding, errors
from foam_agent.openfoam.changes import Change, Edit
from foam_agent.problem.requirements import Requirement
from foam_agent.repair.history import guesses
from foam_agent.runs.record import RunRecord, State


class SimulationResult(BaseModel, frozen=True):
    folder: Path
    state: State
    exit_code: int
    message: str
    record: RunRecord
    """The same as the folder's `run.json`."""

    @classmethod
    def of(cls, folder: Path, record: RunRecord) -> "SimulationResult":
        return cls(
            folder=folder,
            state=record.state,
            exit_code=record.exit_code,
            message=record.message,
            record=record,
        )

    @property
    def case(self) -> Path:
        return self.folder / "case"


def blocking(findings: Iterable[Finding]) -> list[Finding]:
    """The errors that leave no result. With an unmet requirement there is one, only not the one asked for."""
    return [finding for finding in errors(findings) if finding.code != "unmet_requirement"]


def conclusion(record: RunRecord) -> tuple[State, str]:
    """Done needs evidence: a verdict, or for a dry run a preflight, and nothing open in the ledger."""
    if faults := blocking(record.findings):
        tried = f" Repairs tried: {len(record.iterations)}." if record.iterations else ""
        return "failed", f"{faults[0].message}{tried}"
    if "review" not in record.finished_stages or not (record.dry_run or record.verdict):
        return "failed", "The case was not solved."
    reached = "The case passed preflight" if record.dry_run else "Solved"
    # A dry run has nothing to draw, which says nothing against its case.
    undrawn = [entry for entry in record.ledger.entries if record.dry_run and _is_picture(entry.requirement)]
    if open_count := sum(entry not in undrawn for entry in record.ledger.open_entries):
        total = len(record.ledger.entries)
        return "in_doubt", f"{reached}, but {open_count} of {total} requirements are not confirmed."
    if doubts := [finding for finding in record.findings if finding.severity != "warning"]:
        return "in_doubt", f"{reached}, but the result is in doubt. {doubts[0].message}"
    if guessed := open_guesses(record):
        first = f"{guessed[0].file}: {guessed[0].reason.text.rstrip('.')}"
        return "in_doubt", f"{reached}, but a repair guessed at the physics. Check {first}."
    if record.levels:
        return (
            "done",
            "Solved. Every requirement is confirmed, and each answer is within the accuracy wanted.",
        )
    if undrawn:
        return "done", f"{reached}, and every requirement is confirmed but the pictures, which need a solve."
    if record.ledger.entries:
        return "done", f"{reached}, and every requirement is confirmed."
    return "done", f"{reached}."


def open_guesses(record: RunRecord) -> list[Change]:
    """Of a user's own case. An earlier run's guess stays until a request sets that entry."""
    if not record.source_case:
        return []
    latest = {_place(change): change for change in record.edits}
    earlier = record.follows.guesses if record.follows else ()
    found = [guess for guess in earlier if latest.get(_place(guess), guess).basis != "requested"]
    for iteration in record.iterations:
        if not iteration.rejection:
            found += guesses(iteration.repair, by_reasoner=iteration.repaired_by == "reasoner")
    return found


def _place(change: Change) -> tuple[str, str]:
    return change.file, change.entry if isinstance(change, Edit) else ""


def _is_picture(requirement: Requirement) -> bool:
    return requirement.kind == "output" and requirement.what == "picture"
