"""The Runner: preflight and the solve, each ending in findings. A failed solver is a result, not a fault."""

import time
from pathlib import Path

from foam_agent.answers.compiled.bow_shock import with_bow_shock
from foam_agent.answers.compiled.measuring import STOP_FILE, collect_answers
from foam_agent.answers.compiled.stopping import Stopper
from foam_agent.answers.measuring import Answers, collect_quantities
from foam_agent.answers.quantity import Quantity
from foam_agent.audit.audit import audit, unmet_findings
from foam_agent.audit.problem import audit_problem
from foam_agent.audit.suitability import suitability
from foam_agent.build.compiler.caveats import caveats
from foam_agent.checks.build_faults import build_faults
from foam_agent.checks.convergence import UNCHANGED
from foam_agent.checks.findings import Finding, errors
from foam_agent.checks.preflight import preflight
from foam_agent.checks.review import review, with_causes
from foam_agent.checks.verdict import judge
from foam_agent.checks.watch import SolverWatch
from foam_agent.execution.mapping import start_from
from foam_agent.execution.outcome import Execution
from foam_agent.execution.slurm.allocation import job_request_of
from foam_agent.problem.ledger import Ledger
from foam_agent.report.account import answers_so_far
from foam_agent.runs.installation import InstallationUsed
from foam_agent.runs.live import LiveFile
from foam_agent.runs.values import Assessment, Recipe, Specification
from foam_agent.studies.carrying import reinstate
from foam_agent.tasks.cluster import solve_where_asked
from foam_agent.tasks.compiler import setup_of
from foam_agent.tasks.interruption import stop_if_interrupted
from foam_agent.tasks.progress import announce, show_live
from foam_agent.tasks.run import Run, agent_step

_LIVE_SECONDS = 0.25


@agent_step
def preflight_case(
    run: Run, specification: Specification, recipe: Recipe
) -> tuple[Specification, Assessment]:
    checked = preflight(
        run.case, run.settings.time_limit, with_trial=_needs_trial(run, specification, recipe)
    )
    findings = [*checked.findings, *(recipe.meshing.findings if recipe.meshing else ()), *recipe.unwritten]
    findings += used.findings if (used := InstallationUsed.of(run.folder)) else []
    specification, ledger = _audit(run, specification, recipe, None)
    # Requirements cannot be judged on a case that does not even start.
    if not errors(checked.findings):
        findings += build_faults(run.case) + unmet_findings(ledger)
        findings += _unsuited(run, specification, solved=False)
    # The review needs only a mesh, and may know why the first step failed.
    if specification.source_case:
        findings += review(run.case, solved=False)
    announce("Preflight", _outcome(findings, "Passed"))
    return specification, Assessment(findings=tuple(findings), ledger=ledger, mesh=checked.mesh)


@agent_step
def solve_case(
    run: Run,
    specification: Specification,
    recipe: Recipe,
    checked: Assessment,
    job_folder: Path,
    *,
    restart: bool,
) -> tuple[Specification, Assessment]:
    announce("Solve", f"{'Going on with' if restart else 'Running'} {run.case.solver}")
    setup = setup_of(run, specification) if specification.problem else None
    # A flow that is wanted at a stated time has to start from its own beginning.
    if recipe.start_from and not restart and not (setup and setup.regime.end_time):
        # Mapping would smear a bed's drop in pressure into the clear fluid beside it.
        kept = ("p",) if setup and setup.presses_on_bed else ()
        start_from(run.case, run.folder.root / recipe.start_from, run.settings.time_limit, kept)
    watch = _LiveWatch(run, SolverWatch(run.case), Stopper(setup, run.case) if setup else None)
    execution = solve_where_asked(run, specification, job_folder, watch, watch.file, restart=restart)
    watch.file.update(final=True)
    (run.case.root / STOP_FILE).unlink(missing_ok=True)
    verdict = judge(run.case, execution)
    if specification.source_case and not errors(verdict.findings):
        verdict = with_causes(verdict, [*verdict.findings, *review(run.case, solved=True)])
    found, solved = list(verdict.findings), checked.replace(execution=execution, verdict=verdict)
    if not errors(found):
        specification, ledger = _audit(run, specification, recipe, execution)
        answers = collect_quantities(run.case, specification.requirements, run.folder.root)
        if setup:
            asked = with_bow_shock(collect_answers(setup, run.case, run.folder.root), setup, run.case)
            answers = Answers(asked.quantities | answers.quantities, asked.findings + answers.findings)
        if not answers.findings and _have_settled(answers.quantities):
            verdict = verdict.with_settled_answers()
        unsuited = _unsuited(run, specification, solved=True)
        found = [*verdict.findings, *unsuited, *answers.findings]
        solved = solved.replace(verdict=verdict, ledger=ledger, quantities=answers.quantities)
    announce("Verdict", _outcome(found, verdict.summary))
    superseded = {finding.code for finding in found}
    standing = [earlier for earlier in checked.findings if earlier.code not in superseded]
    return specification, solved.replace(findings=found + standing)


def _needs_trial(run: Run, specification: Specification, recipe: Recipe) -> bool:
    """A coarser level has proved the compiler's own files, and with no queue the solve fails as soon."""
    problem, statements = specification.problem, specification.requirements
    is_proved = problem and recipe.start_from and not (problem.overrides or statements)
    return not is_proved or job_request_of(run.settings, statements) is not None


def _unsuited(run: Run, specification: Specification, *, solved: bool) -> list[Finding]:
    if specification.problem:
        return caveats(setup_of(run, specification))
    return suitability(run.case, specification.requirements, solved=solved)


def _have_settled(quantities: dict[str, Quantity]) -> bool:
    drifts = [quantity.drift for quantity in quantities.values()]
    return bool(drifts) and all(drift is not None and abs(drift) <= UNCHANGED for drift in drifts)


def _audit(
    run: Run, specification: Specification, recipe: Recipe, execution: Execution | None
) -> tuple[Specification, Ledger]:
    """A follow-up's specification regains the earlier statements that its case still meets."""
    job = execution.jobs[-1] if execution and execution.jobs else None
    specification, overruled = reinstate(specification, run.case)
    ledger = audit(run.case, specification.requirements, specification.tutorial, recipe.edits, job)
    if specification.problem:
        setup = setup_of(run, specification)
        own = audit_problem(setup.annotated, setup.geometry, run.case)
        ledger = Ledger(entries=own.entries + ledger.entries, assumptions=own.assumptions)
    return specification, ledger.model_copy(update={"assumptions": (*overruled, *ledger.assumptions)})


def _outcome(findings: list[Finding], otherwise: str) -> str:
    faults = errors(findings)
    return (
        faults[0].message + (f" (and {len(faults) - 1} more)" if faults[1:] else "") if faults else otherwise
    )


class _LiveWatch:
    def __init__(self, run: Run, watch: SolverWatch, stopper: Stopper | None) -> None:
        self.watch, self.stopper = watch, stopper
        self.file = LiveFile(run.folder, self.watch)
        self.shown_at = 0.0
        record = run.folder.load()
        self.level = f"Level {len(record.levels) + 1}" if record.levels else ""
        self.so_far = answers_so_far(record)

    def __call__(self, log: str, text: str) -> str | None:
        stop_if_interrupted()
        stop_reason = self.watch(log, text)
        self.file.update()
        if self.stopper:
            self.stopper()
        if time.monotonic() - self.shown_at > _LIVE_SECONDS:
            self.shown_at = time.monotonic()
            parts = (self.level, (left := self.file.time_left) and f"{left} left", str(self.watch.progress))
            show_live(", ".join(filter(None, parts)) + f"\nSo far: {self.so_far}" * bool(self.so_far))
        return stop_reason
