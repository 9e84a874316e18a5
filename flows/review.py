"""The bounded loop of preflight, solve and repair."""

from typing import Literal

from prefect import flow

from foam_agent.checks.findings import Finding, errors
from foam_agent.runs.result import blocking
from foam_agent.tasks.confirmation import may_solve
from foam_agent.tasks.outage import leaving_on_outage, require_server
from foam_agent.tasks.reviewer import repair_case
from foam_agent.tasks.run import Run
from foam_agent.tasks.runner import preflight_case, solve_case


@flow(persist_result=False)
def review(run: Run) -> None:
    """Try the case, and repair it until it holds, nothing is left to try or the iterations are used up."""
    with leaving_on_outage():
        while (outcome := _attempt(run)) == "repaired":
            pass
        if outcome == "not confirmed":
            return
        with run.folder.updating() as record:
            record.finished_stages.append("review")
        # The solve may have outlived the server, which Prefect itself would take minutes to find.
        require_server()


def _attempt(run: Run) -> Literal["repaired", "ended", "not confirmed"]:
    record = run.folder.load()
    # A resumed run that had reached the solver goes straight back to it.
    if record.verdict is None and record.stage != "solve":
        findings = preflight_case(run)
        # A final time that would go unwritten is only a warning here, but would cost a second solve.
        unwritten = [finding for finding in findings if finding.code == "final_time_unwritten"]
        troubles = errors(findings) or _doubts(findings) + unwritten
        if troubles and _repaired(run, troubles):
            return "repaired"
        if blocking(findings) or record.dry_run:
            return "ended"
    if record.verdict is None and not may_solve(run):
        return "not confirmed"
    findings = record.findings if record.verdict else solve_case(run)
    troubles = blocking(findings) or _doubts(findings)
    return "repaired" if troubles and _repaired(run, troubles) else "ended"


def _doubts(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "doubt"]


def _repaired(run: Run, findings: list[Finding]) -> bool:
    if run.settings.ablated("no_reviewer", "zero_shot", "tutorial_only"):
        return False
    for _ in range(len(run.folder.load().iterations), run.settings.max_iterations):
        if (iteration := repair_case(run, findings)) is None:
            break
        if not iteration.rejection:
            return True
    return False
