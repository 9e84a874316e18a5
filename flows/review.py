"""The bounded loop of preflight, solve and repair."""

from collections.abc import Sequence

from prefect import flow

from foam_agent.checks.findings import Finding, errors
from foam_agent.flows.recording import timed
from foam_agent.runs.result import blocking
from foam_agent.runs.values import Assessment, Recipe, Reviewed, Specification, keep
from foam_agent.tasks.confirmation import ask_to_solve
from foam_agent.tasks.outage import leaving_on_outage, require_server
from foam_agent.tasks.reviewer import repair_case
from foam_agent.tasks.run import Run
from foam_agent.tasks.runner import preflight_case, solve_case


@flow(persist_result=False)
def review(run: Run) -> Reviewed:
    """Try the recorded case, and repair it until it holds or the ideas or iterations are used up.

    The inputs come from the record, because Prefect sends a flow's parameters to the server and these can
    hold whole files.

    After the case has changed, `RunRecord.reopen_review` lets it be reviewed again.
    """
    with leaving_on_outage():
        if _try_and_repair(run):
            with run.folder.updating() as record:
                record.finished_stages.append("review")
            # The solve may have outlived the server, which Prefect itself would take minutes to find.
            require_server()
        return Reviewed.of(run.folder.load())


def _try_and_repair(run: Run) -> bool:
    """False if the solve was not confirmed."""
    record = run.folder.load()
    specification, recipe, assessment = Specification.of(record), Recipe.of(record), Assessment.of(record)
    # A resumed run that had reached the solver goes straight back to it.
    needs_preflight = record.verdict is None and record.stage != "solve"
    while True:
        if needs_preflight:
            specification, assessment = checked(run, specification, recipe)
            if repaired := _repaired(run, specification, recipe, _preflight_troubles(assessment.findings)):
                recipe = repaired
                continue
            if blocking(assessment.findings) or specification.dry_run:
                return True
        if assessment.verdict is None:
            if not _may_solve(run):
                return False
            specification, assessment = _solved(run, specification, recipe, assessment)
        troubles = blocking(assessment.findings) or _doubts(assessment.findings)
        if not (repaired := _repaired(run, specification, recipe, troubles)):
            return True
        recipe, needs_preflight = repaired, True


def checked(run: Run, specification: Specification, recipe: Recipe) -> tuple[Specification, Assessment]:
    with timed(run, "preflight") as record:
        specification, assessment = preflight_case(run, specification, recipe)
        keep(record, specification, assessment)
    return specification, assessment


def _may_solve(run: Run) -> bool:
    """One yes holds for the solves that follow a repair too."""
    record = run.folder.load()
    if not run.confirm or "confirmation" in record.finished_stages:
        return True
    if not ask_to_solve(run, record):
        return False
    with run.folder.updating() as record:
        record.finished_stages.append("confirmation")
    return True


def _solved(
    run: Run, specification: Specification, recipe: Recipe, assessment: Assessment
) -> tuple[Specification, Assessment]:
    with run.folder.updating() as record:
        restart, record.stage = record.stage == "solve", "solve"
    job_folder = run.folder.jobs / f"attempt-{len(record.repairs) + record.number}"
    with timed(run, "solve") as record:
        specification, assessment = solve_case(
            run, specification, recipe, assessment, job_folder, restart=restart
        )
        keep(record, specification, assessment)
        record.stage = ""
    return specification, assessment


def _repaired(
    run: Run, specification: Specification, recipe: Recipe, troubles: Sequence[Finding]
) -> Recipe | None:
    """The recipe with the first repair that was accepted, if there is one."""
    # A copy of a tutorial's mesh has that one's repairs, and with more would differ in more than its cells.
    is_copy = recipe.factor is not None and not specification.problem
    if not troubles or is_copy or run.settings.ablated("no_reviewer", "zero_shot", "tutorial_only"):
        return None
    for _ in range(len(run.folder.load().iterations), run.settings.max_iterations):
        with timed(run, "repair") as record:
            repaired = repair_case(run, specification, recipe, troubles, tuple(record.iterations))
            if repaired is None:
                return None
            keep(record, repaired.recipe)
            record.add_iteration(repaired.iteration)
        if not repaired.iteration.rejection:
            return repaired.recipe
    return None


def _preflight_troubles(findings: Sequence[Finding]) -> list[Finding]:
    # A final time that would go unwritten is only a warning here, but would cost a second solve.
    unwritten = [finding for finding in findings if finding.code == "final_time_unwritten"]
    return errors(findings) or _doubts(findings) + unwritten


def _doubts(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "doubt"]
