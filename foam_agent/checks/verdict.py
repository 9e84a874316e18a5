"""The verdict on a run. `End` is not success: it comes from exit codes, logs and the fields on disk."""

from functools import partial
from pathlib import Path

from pydantic import BaseModel

from foam_agent.checks.balances import Balance, balance_faults, balances
from foam_agent.checks.causes import explained
from foam_agent.checks.controls import Controls, algorithm_of
from foam_agent.checks.convergence import Outcome, State, last_change, steady_outcome, transient_outcome
from foam_agent.checks.divergence import divergence
from foam_agent.checks.eddy_viscosity import eddy_faults, eddy_viscosities
from foam_agent.checks.findings import Finding, errors
from foam_agent.checks.functions import function_objects, missing_outputs
from foam_agent.checks.logs import Log
from foam_agent.checks.messages import warning_findings
from foam_agent.checks.reading import UNREADABLE, distinct, gather, unreadable
from foam_agent.checks.results import (
    changed_conditions,
    field_faults,
    log_doubts,
    missing_processors,
    missing_results,
    other_mesh,
    progress_faults,
    reversed_inlets,
)
from foam_agent.checks.steps import first_failure, read_logs
from foam_agent.checks.stored import Start, times_with_fields
from foam_agent.checks.wall_treatment import WallYPlus, y_plus_on_walls
from foam_agent.execution.outcome import Execution
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.inputs import in_region


class Verdict(BaseModel, frozen=True):
    findings: tuple[Finding, ...]
    state: State
    summary: str
    """The state in one sentence."""
    final_time: float | None = None
    """The last time after the start whose fields are on disk."""
    steps: int = 0
    solver_log: str | None = None
    """`logs.read_log` gives its residuals and Courant numbers, thinned for plotting."""
    balances: tuple[Balance, ...] = ()
    """Of mass and energy at the final time, where all their terms are on disk."""
    viscosity_ratio: float | None = None
    """The largest turbulent viscosity, over the fluid's own."""
    y_plus: tuple[WallYPlus, ...] = ()

    def with_settled_answers(self) -> "Verdict":
        """For a caller that has seen the answers stop moving: residuals that level off are then no doubt."""
        # Answers can stand still while heat or mass is unaccounted for, and are then wrong.
        if self.state != "plateaued" or any(each.code.endswith("_imbalance") for each in self.findings):
            return self
        kept = tuple(finding for finding in self.findings if finding.code != "plateaued")
        summary = (
            f"The answers have settled after {self.steps} iterations, though the residuals levelled off."
        )
        return self.model_copy(update={"findings": kept, "state": "converged", "summary": summary})

    @property
    def exit_code(self) -> int:
        if errors(self.findings):
            return 1
        return 3 if any(finding.severity == "doubt" for finding in self.findings) else 0


def judge(case: Case, execution: Execution | None) -> Verdict:
    """With no `execution`, the logs and results on disk are all the evidence."""
    try:
        return _judge(case, execution)
    except UNREADABLE as error:
        finding = unreadable(case, error)
        return Verdict(findings=(finding,), state="failed", summary=finding.message)


def _judge(case: Case, execution: Execution | None) -> Verdict:
    logs = read_logs(case, execution)
    name = _solver_log(case, logs)
    log = logs[name] if name else None
    times = times_with_fields(case)
    start = Controls.of(case).start
    results = {time: folders for time, folders in times.items() if time > start}
    final_time = max(results, default=None)
    if failure := _failure(case, execution, logs, name):
        outcome = _failed(explained(case, failure))
    elif execution is None and log is None and final_time is None:
        outcome = Outcome("not_run", "The case has not been run.")
    else:
        outcome = _examine(case, log, name, times, final_time, own_run=execution is not None)
    warnings = warning_findings(case, log, name) if log and name else ()
    is_sound = bool(results) and not errors(outcome.findings)
    accounts = balances(case, results) if is_sound else []
    eddies = eddy_viscosities(case, results[max(results)]) if is_sound else []
    physical = [*balance_faults(case, accounts), *eddy_faults(eddies)]
    return Verdict(
        findings=tuple(distinct([*outcome.findings, *physical, *warnings])),
        state=outcome.state,
        summary=outcome.summary,
        final_time=final_time,
        steps=log.steps if log else 0,
        solver_log=name,
        balances=tuple(accounts),
        viscosity_ratio=max((each.ratio for each in eddies), default=None),
        y_plus=tuple(y_plus_on_walls(case, results[max(results)]) if eddies else ()),
    )


def _solver_log(case: Case, logs: dict[str, Log]) -> str | None:
    """The last log of the case's solver or, if another solver was run in its place, of that."""
    solving = {name: log for name, log in logs.items() if "-postProcess" not in log.command}
    own = [name for name, log in solving.items() if log.application == case.solver]
    others = [name for name, log in solving.items() if log.steps and log.residuals]
    return next(reversed(own or others), None)


def _failure(
    case: Case, execution: Execution | None, logs: dict[str, Log], name: str | None
) -> Finding | None:
    failure = first_failure(case, execution, logs)
    # A run that has blown up can die of anything, and the blow-up is the cause.
    if name and (reason := divergence(logs[name])) and (failure is None or failure.log == name):
        message = (
            f"{logs[name].application or 'The solver'} diverged by time {logs[name].time or 0:g}: {reason}."
        )
        return Finding(
            code="diverged", symptom="divergence", message=message, log=name, excerpt=logs[name].excerpt
        )
    if name and failure and failure.code == "timed_out" and Controls.of(case).steady:
        # More time helps only a run that is still converging.
        outcome = steady_outcome(logs[name], None, has_criteria=_has_criteria(case))
        return failure.model_copy(update={"message": f"{failure.message} {outcome.summary}"})
    return failure


def _failed(findings: list[Finding]) -> Outcome:
    first = errors(findings)[0]
    return Outcome("diverging" if first.code == "diverged" else "failed", first.message, tuple(findings))


def _examine(
    case: Case,
    log: Log | None,
    name: str | None,
    times: dict[float, list[Path]],
    final_time: float | None,
    *,
    own_run: bool,
) -> Outcome:
    controls = Controls.of(case)
    last = times[max(times)] if times else []
    findings = gather(
        case,
        lambda: field_faults(case, last) if last else (),
        lambda: missing_results(case, log, last) if log and final_time and not case.regions else (),
        lambda: missing_processors(last) if last and last[0].parent != case.root else (),
        lambda: progress_faults(case, log, name, final_time, strict=own_run) if controls.marches else (),
    )
    if errors(findings):
        return _failed(findings)
    if final_time is None:
        return Outcome("finished", f"{case.solver} finished.")
    whole = Start.all_of(case) if last[0].parent == case.root else []
    findings += gather(
        case,
        lambda: log_doubts(case, log, name) if log else (),
        lambda: missing_outputs(case, final_time),
        *(partial(check, start, last[0]) for start in whole for check in (changed_conditions, other_mesh)),
        *(partial(reversed_inlets, start, last[0]) for start in whole if controls.steady),
    )
    change = last_change(case, times)
    if log and log.aborted and _stops_when_settled(case):
        end = f"iteration {final_time:g}" if controls.steady else f"{final_time:g} s"
        summary = f"The run was stopped at {end}, when its answers had settled."
        outcome = Outcome("converged" if controls.steady else "settled", summary)
    elif controls.steady:
        outcome = steady_outcome(log, change, has_criteria=_has_criteria(case))
    else:
        outcome = transient_outcome(log, change, final_time)
    return outcome._replace(findings=(*outcome.findings, *findings))


def _stops_when_settled(case: Case) -> bool:
    """A user's own `abort` says nothing about convergence. Ours has "settled" in its name or its file's."""
    stops = ((name, each) for name, each in function_objects(case).items() if each.get("type") == "abort")
    return any("settled" in f"{name} {each.get('file')}".lower() for name, each in stops)


def _has_criteria(case: Case) -> bool:
    region = case.mesh_regions[0]
    criteria = case.get(
        in_region("system", region, "fvSolution"), f"{algorithm_of(case, region)}/residualControl"
    )
    return bool(criteria and criteria.strip("{} "))
