"""The Reviewer: one repair of a failed case, by a handler if the fault is known and else by the reasoner."""

from collections.abc import Sequence

from foam_agent.audit.guard import rejection
from foam_agent.checks.findings import Finding, errors
from foam_agent.errors import FoamAgentError
from foam_agent.openfoam.changes import apply_changes
from foam_agent.protocols import Repair
from foam_agent.reading.assistant import repair_of
from foam_agent.reading.safety import unsafe_reason
from foam_agent.repair.handlers import known_repair
from foam_agent.repair.history import already_tried, stalled
from foam_agent.repair.situation import Situation
from foam_agent.runs.history import diff, texts
from foam_agent.runs.record import Iteration, RunRecord
from foam_agent.runs.revision import discard_answers, discard_quantities
from foam_agent.tasks.progress import announce
from foam_agent.tasks.run import Run, agent_step


@agent_step
def repair_case(run: Run, findings: list[Finding]) -> Iteration | None:
    """The repair that was applied or rejected, or None if there is nothing left to try."""
    with run.timed("repair") as record:
        if (iteration := _propose(run, record, findings)) is None:
            return None
        is_repeat = already_tried(iteration.repair, record.iterations)
        return _decide(run, record, iteration, "The same repair was tried before." if is_repeat else "")


@agent_step
def amend_case(run: Run) -> Iteration:
    """The assistant's next pending edit, judged as a repair is. It may go back to an earlier value."""
    with run.timed("repair") as record:
        assert record.briefing
        amendment, *later = record.briefing.pending
        findings = errors(record.findings)
        repair = _marked(run, record, findings, repair_of(run.case, amendment))
        iteration = _decide(
            run, record, Iteration(findings=tuple(findings), repair=repair, repaired_by="reasoner")
        )
        held = record.briefing.amendments + (() if iteration.rejection else (amendment,))
        record.briefing = record.briefing.model_copy(update={"amendments": held, "pending": tuple(later)})
        if not iteration.rejection:
            record.stage, record.pictures = "", []
            record.finished_stages = [
                stage for stage in record.finished_stages if stage not in ("review", "visualizer")
            ]
            discard_answers(run.folder)
    return iteration


def _decide(run: Run, record: RunRecord, iteration: Iteration, objection: str = "") -> Iteration:
    objection = objection or _objection(run, record, iteration) or _apply(run, record, iteration.repair)
    iteration = iteration.model_copy(update={"rejection": objection})
    record.iterations.append(iteration)
    outcome = f" Rejected: {objection}" if objection else ""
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
    repair = _marked(run, record, findings, reasoned)
    return Iteration(findings=tuple(findings), repair=repair, repaired_by="reasoner")


def _marked(run: Run, record: RunRecord, findings: Sequence[Finding], repair: Repair) -> Repair:
    if not any(finding.symptom == "divergence" for finding in findings):
        return repair
    return Situation(run.context(record), record.iterations, run.knowledge).with_relaxations_marked(repair)


def _objection(run: Run, record: RunRecord, iteration: Iteration) -> str:
    changes = iteration.repair.changes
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
    discard_quantities(run.folder)
    record.unwritten = [finding for finding in record.unwritten if finding.file not in before]
    return ""
