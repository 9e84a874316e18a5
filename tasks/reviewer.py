"""The Reviewer: one repair of a failed case, by a handler if the fault is known and else by the reasoner."""

from collections.abc import Sequence

from foam_agent.audit.guard import rejection
from foam_agent.checks.findings import Finding, errors
from foam_agent.errors import FoamAgentError
from foam_agent.openfoam.changes import apply_changes
from foam_agent.protocols import Context, Repair
from foam_agent.reading.assistant import repair_of
from foam_agent.reading.safety import unsafe_reason
from foam_agent.repair.handlers import known_repair
from foam_agent.repair.history import already_tried, stalled
from foam_agent.repair.situation import Situation
from foam_agent.runs.history import diff, texts
from foam_agent.runs.record import Iteration
from foam_agent.runs.revision import discard_answers, discard_quantities
from foam_agent.runs.values import Recipe, Repaired, Specification
from foam_agent.tasks.progress import announce
from foam_agent.tasks.run import Run, agent_step


@agent_step
def repair_case(
    run: Run,
    specification: Specification,
    recipe: Recipe,
    findings: Sequence[Finding],
    history: Sequence[Iteration],
) -> Repaired | None:
    """The repair that was applied or rejected, or None if there is nothing left to try."""
    if (iteration := _propose(run, run.context(specification), findings, history)) is None:
        return None
    if already_tried(iteration.repair, history):
        return _rejected(recipe, iteration, len(history) + 1, "The same repair was tried before.")
    return _decide(run, specification, recipe, iteration, len(history) + 1)


@agent_step
def amend_case(
    run: Run,
    specification: Specification,
    recipe: Recipe,
    findings: Sequence[Finding],
    history: Sequence[Iteration],
) -> tuple[Specification, Repaired]:
    """The assistant's next pending edit, judged as a repair is. It may go back to an earlier value."""
    briefing = specification.briefing
    assert briefing
    amendment, *later = briefing.pending
    situation = Situation(run.context(specification), history, lambda: run.knowledge)
    iteration = _reasoned(situation, findings, repair_of(run.case, amendment))
    amended = _decide(run, specification, recipe, iteration, len(history) + 1)
    held = briefing.amendments
    if not amended.iteration.rejection:
        held += (amendment,)
        discard_answers(run.folder)
    briefing = briefing.model_copy(update={"amendments": held, "pending": tuple(later)})
    return specification.replace(briefing=briefing), amended


def _propose(
    run: Run, context: Context, findings: Sequence[Finding], history: Sequence[Iteration]
) -> Iteration | None:
    if any(finding.symptom == "installation" for finding in errors(findings)):
        return None
    by_code = run.settings.edits_by_code
    known = known_repair(context, findings, history, lambda: run.knowledge) if by_code else None
    if known and not already_tried(known, history):
        return Iteration(findings=tuple(findings), repair=known, repaired_by="handler")
    if not errors(findings) or stalled(findings, history):
        return None
    if (repair := run.reasoner.repair(context, errors(findings), history)) is None:
        return None
    return _reasoned(Situation(context, history, lambda: run.knowledge), findings, repair)


def _reasoned(situation: Situation, findings: Sequence[Finding], repair: Repair) -> Iteration:
    if any(finding.symptom == "divergence" for finding in findings):
        repair = situation.with_relaxations_marked(repair)
    return Iteration(findings=tuple(findings), repair=repair, repaired_by="reasoner")


def _decide(
    run: Run, specification: Specification, recipe: Recipe, iteration: Iteration, number: int
) -> Repaired:
    changes = iteration.repair.changes
    try:
        if objection := _objection(run, specification, iteration):
            return _rejected(recipe, iteration, number, objection)
        before = texts(run.case, changes)
        applied = apply_changes(run.case, changes)
    except FoamAgentError as error:
        return _rejected(recipe, iteration, number, str(error))
    if not applied:
        return _rejected(recipe, iteration, number, "It changes nothing.")
    run.folder.keep_attempt(number, diff(before, texts(run.case, changes)))
    discard_quantities(run.folder)
    announce(f"Repair {number}", iteration.repair.diagnosis)
    unwritten = [finding for finding in recipe.unwritten if finding.file not in before]
    return Repaired(iteration=iteration, recipe=recipe.plus(applied).replace(unwritten=unwritten))


def _objection(run: Run, specification: Specification, iteration: Iteration) -> str:
    changes = iteration.repair.changes
    if iteration.repaired_by == "reasoner" and (
        unsafe := unsafe_reason(run.case, changes, allow_code=run.settings.allow_code)
    ):
        return unsafe
    is_own = specification.source_case is not None or specification.problem is not None
    return rejection(run.case, changes, specification.requirements, own_case=is_own)


def _rejected(recipe: Recipe, iteration: Iteration, number: int, objection: str) -> Repaired:
    announce(f"Repair {number}", f"{iteration.repair.diagnosis} Rejected: {objection}")
    return Repaired(iteration=iteration.model_copy(update={"rejection": objection}), recipe=recipe)
