"""The Runner: preflight and the solve, each ending in findings. A failed solver is a result, not a fault."""

import time

from foam_agent.answers.measuring import collect_quantities
from foam_agent.audit.audit import audit, unmet_findings
from foam_agent.audit.suitability import suitability
from foam_agent.checks.build_faults import build_faults
from foam_agent.checks.findings import Finding, errors
from foam_agent.checks.preflight import preflight
from foam_agent.checks.verdict import judge
from foam_agent.checks.watch import SolverWatch
from foam_agent.runs.live import LiveFile
from foam_agent.runs.record import RunRecord
from foam_agent.studies.carrying import reinstate
from foam_agent.tasks.cluster import solve_where_asked
from foam_agent.tasks.interruption import stop_if_interrupted
from foam_agent.tasks.progress import announce, show_live
from foam_agent.tasks.run import Run, agent_step

_LIVE_SECONDS = 0.25


@agent_step
def preflight_case(run: Run) -> list[Finding]:
    with run.timed("preflight") as record:
        checked = preflight(run.case, run.settings.time_limit)
        record.mesh = checked.mesh
        record.findings = [
            *checked.findings,
            *(record.meshing.findings if record.meshing else ()),
            *record.unwritten,
        ]
        _audit(run, record)
        # Requirements cannot be judged on a case that does not even start.
        if not errors(checked.findings):
            record.findings += build_faults(run.case)
            record.findings += unmet_findings(record.ledger) + suitability(
                run.case, record.requirements, solved=False
            )
    announce("Preflight", _outcome(record.findings, "Passed"))
    return record.findings


@agent_step
def solve_case(run: Run) -> list[Finding]:
    with run.folder.updating() as record:
        restart, record.stage = record.stage == "solve", "solve"
    announce("Solve", f"{'Going on with' if restart else 'Running'} {run.case.solver}")
    watch = _LiveWatch(run)
    with run.timed("solve") as record:
        record.execution = solve_where_asked(run, record, watch, watch.file, restart=restart)
        watch.file.update(final=True)
        record.stage = ""
        record.verdict = judge(run.case, record.execution)
        found = list(record.verdict.findings)
        if not errors(found):
            _audit(run, record)
            found += suitability(run.case, record.requirements, solved=True)
            answers = collect_quantities(run.case, record.requirements, run.folder.root)
            record.quantities = answers.quantities
            found += answers.findings
        superseded = {finding.code for finding in found}
        record.findings = found + [earlier for earlier in record.findings if earlier.code not in superseded]
    announce("Verdict", _outcome(found, record.verdict.summary))
    return record.findings


def _audit(run: Run, record: RunRecord) -> None:
    job = record.execution.jobs[-1] if record.execution and record.execution.jobs else None
    overruled = reinstate(record, run.case)
    ledger = audit(run.case, record.requirements, record.tutorial, record.edits, job)
    record.ledger = ledger.model_copy(update={"assumptions": (*overruled, *ledger.assumptions)})


def _outcome(findings: list[Finding], otherwise: str) -> str:
    faults = errors(findings)
    return (
        faults[0].message + (f" (and {len(faults) - 1} more)" if faults[1:] else "") if faults else otherwise
    )


class _LiveWatch:
    def __init__(self, run: Run) -> None:
        self.watch = SolverWatch(run.case)
        self.file = LiveFile(run.folder, self.watch)
        self.shown_at = 0.0

    def __call__(self, log: str, text: str) -> str | None:
        stop_if_interrupted()
        stop_reason = self.watch(log, text)
        self.file.update()
        if time.monotonic() - self.shown_at > _LIVE_SECONDS:
            self.shown_at = time.monotonic()
            show_live(f"{log}: {self.watch.progress}")
        return stop_reason
