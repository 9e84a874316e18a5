"""The checks before any full run: the files, the mesh and one real step."""

import subprocess
from functools import partial

from pydantic import BaseModel

from foam_agent.checks.causes import explained
from foam_agent.checks.findings import Finding, errors
from foam_agent.checks.keywords import near_misses
from foam_agent.checks.mesh_quality import MeshQuality, check_mesh
from foam_agent.checks.punctuation import punctuation_faults
from foam_agent.checks.reading import UNREADABLE, distinct, gather, unreadable
from foam_agent.checks.scripts import step_faults
from foam_agent.checks.setup_faults import setup_faults
from foam_agent.checks.steps import first_failure, read_logs
from foam_agent.checks.stored import Start
from foam_agent.checks.timing import control_faults, courant_faults, too_many_steps
from foam_agent.checks.trial import trial_step
from foam_agent.execution.outcome import Execution
from foam_agent.execution.preparation import prepare
from foam_agent.openfoam.case import CONTROL_DICT, SCHEMES, SOLUTION, Case

_ALWAYS_READ = (
    CONTROL_DICT,
    SCHEMES,
    SOLUTION,
    "constant/transportProperties",
    "constant/physicalProperties",
)


class Preflight(BaseModel, frozen=True):
    findings: tuple[Finding, ...]
    mesh: MeshQuality | None = None
    execution: Execution | None = None
    """The preparation; None if the files were too broken to start it."""


def preflight(case: Case, time_limit: float, *, with_trial: bool = True) -> Preflight:
    """Leaves the case meshed, with its `0/`. Broken files or a failed mesh end the checks early."""
    at_once = (partial(step_faults, case), partial(too_many_steps, case))
    if broken := errors(unreadable_inputs(case) or gather(case, *at_once)):
        return Preflight(findings=tuple(broken))
    execution = None
    try:
        execution = prepare(case, time_limit)
        if failure := first_failure(case, execution, read_logs(case, execution)):
            findings = explained(case, failure) + gather(case, partial(near_misses, case))
            return Preflight(findings=tuple(findings), execution=execution)
        return _examine(case, execution, max(time_limit - execution.seconds, 1), with_trial)
    except UNREADABLE as error:
        return Preflight(findings=(unreadable(case, error),), execution=execution)
    except subprocess.TimeoutExpired:
        finding = Finding(code="timed_out", symptom="time_out", message="checkMesh ran out of time.")
        return Preflight(findings=(finding,), execution=execution)


def unreadable_inputs(case: Case) -> list[Finding]:
    return gather(case, lambda: punctuation_faults(case, [file for file in _ALWAYS_READ if case.has(file)]))


def _examine(case: Case, execution: Execution, time_limit: float, with_trial: bool) -> Preflight:
    starts = Start.all_of(case)
    mesh, findings = check_mesh(case, time_limit) if all(start.mesh for start in starts) else (None, [])
    if errors(findings):
        return Preflight(findings=tuple(findings), mesh=mesh, execution=execution)
    findings += gather(case, partial(control_faults, case), partial(near_misses, case))
    has_steps = all(finding.code != "no_steps" for finding in findings)
    tried = trial_step(case, time_limit) if with_trial and has_steps else []
    static = gather(case, *(partial(setup_faults, start) for start in starts))
    # The solver is the judge of what can be read: a broken field that it never opens does no harm.
    findings += [finding for finding in static if finding.symptom != "syntax"]
    if not any(finding.symptom == "syntax" for finding in static):
        findings += courant_faults(case, starts)
    return Preflight(findings=tuple(distinct(tried + findings)), mesh=mesh, execution=execution)
