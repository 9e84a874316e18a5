"""The Reviewer: one repair of a failed case, by a handler if the fault is known and else by the reasoner."""

from collections.abc import Sequence

from foam_agent.checks.findings import Finding, errors
from foam_agent.errors import FoamAgentError
from foam_agent.ledger.guard import rejection
from foam_agent.openfoam.changes import apply_changes
from foam_agent.reasoning.protocols import Repair
from foam_agent.reasoning.safety import unsafe_reason
from foam_agent.repair.handlers import known_repair
from foam_agent.repair.history import already_tried, stalled
from foam_agent.repair.situation import Situation
from foam_agent.runs.history import diff, texts
from foam_agent.runs.record import Iteration, RunRecord
from foam_agent.tasks.progress import announce
from foam_agent.tasks.run import Run, agent_step


@agent_step
def repair_case(run: Run, findings: list[Finding]) -> Iteration | None:
    """The repair that was applied or rejected, or None if there is nothing left to try."""
    with run.timed("repair") as record:
        if (iteration := _propose(run, record, findings)) is None:
            return None
        objection = _objection(run, record, iteration) or _apply(run, record, iteration.repair)
        iteration = iteration.model_copy(update={"rejection": objection})
        record.iterations.append(iteration)
    outcome = f" Rejected: {iteration.rejection}" if iteration.rejection else ""
    announce(f"Repair {len(record.iterations)}", iteration.repair.diagnosis + outcome)
    return iteration


def _propose(run: Run, record: RunRecord, findings: Sequence[Finding]) -> Iteration | None:
    context, history = run.context(record), record.iterations
    if any(finding.symptom == "installation" for finding in errors(findings)):
        return None
    known = known_repair(context, findings, history, run.knowledge)
    if known and not already_tried(known, history):
        return Iteration(findings=tuple(findings), repair=known, repaired_by="handler")
    if not errors(findings) or stalled(findings, history):
        return None
    if (reasoned := run.reasoner.repair(context, errors(findings), history)) is None:
        return None
    if any(finding.symptom == "divergence" for finding in findings):
        reasoned = Situation(context, history, run.knowledge).with_relaxations_marked(reasoned)
    return Iteration(findings=tuple(findings), repair=reasoned, repaired_by="reasoner")


def _objection(run: Run, record: RunRecord, iteration: Iteration) -> str:
    changes = iteration.repair.changes
    if already_tried(iteration.repair, record.iterations):
        return "The same repair was tried before."
    try:
        if iteration.repaired_by == "reasoner" and (
            unsafe := unsafe_reason(run.case, changes, allow_code=run.settings.allow_code)
        ):
            return unsafe
        return rejection(run.case, changes, record.requirements, own_case=record.source_case is not None)
    except FoamAgentError as error:
        return str(error)


def _apply(run: Run, record: RunRecord, repair: Repair) -> str:
    before = texts(run.case, repair.changes)
    try:
        applied = apply_changes(run.case, repair.changes)
    except FoamAgentError as error:
        return str(error)
    if not applied:
        return "It changes nothing."
    run.folder.keep_attempt(len(record.iterations) + 1, diff(before, texts(run.case, repair.changes)))
    record.edits += applied
    record.verdict = record.execution = None
    record.quantities = {}
    record.unwritten = [finding for finding in record.unwritten if finding.file not in before]
    return ""
