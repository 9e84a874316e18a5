"""One real step of the solver, on a copy. `-dry-run` misses a blocked outlet, and one fork lacks it."""

import shutil
import tempfile
from pathlib import Path

from foam_agent.checks.causes import explained
from foam_agent.checks.divergence import divergence
from foam_agent.checks.findings import Finding
from foam_agent.checks.keywords import near_misses
from foam_agent.checks.messages import warning_findings
from foam_agent.checks.steps import first_failure, read_logs
from foam_agent.checks.watch import SolverWatch
from foam_agent.execution.local import execute
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.changes import Change, Edit, apply_changes
from foam_agent.openfoam.script import Script, Step


def trial_step(case: Case, time_limit: float) -> list[Finding]:
    """What goes wrong in the first step of a prepared case."""
    if not (steps := _steps_to_solver(case)):
        message = "No trial step was taken, since a script of the case's own starts the solver."
        return [Finding(code="no_trial", symptom="other", severity="warning", message=message)]
    with tempfile.TemporaryDirectory(prefix="foam-agent-trial-") as folder:
        copy = Case(Path(folder, "case").resolve(), case.installation)
        unneeded = ["log.*", "postProcessing", *([] if steps[-1].parallel else ["processor[0-9]*"])]
        shutil.copytree(
            case.root, copy.root, ignore=shutil.ignore_patterns(*unneeded), ignore_dangling_symlinks=True
        )
        apply_changes(copy, _one_step(case, steps))
        execution = execute(copy, ("solve",), time_limit=time_limit, watch=SolverWatch(copy))
        logs = read_logs(copy, execution)
        failure = first_failure(copy, execution, logs)
        findings = explained(case, failure) if failure else []
        for name, log in logs.items():
            if not failure and (reason := divergence(log)):
                message = f"{log.application} diverged in its first step: {reason}."
                findings += explained(case, Finding(code="diverged", symptom="divergence", message=message))
            findings += [*warning_findings(copy, log, name), *near_misses(copy, log.defaults)]
        return [_without_paths(finding, copy) for finding in findings]


def _steps_to_solver(case: Case) -> tuple[Step, ...]:
    """In serial wherever the whole mesh and its fields exist, since a cluster's cores are not here."""
    script = Script.of(case) or Script()
    last = next((index for index, step in enumerate(script.solve) if step.application == case.solver), None)
    steps = script.solve[: 1 if last is None else last + 1]
    if any(step.is_verbatim for step in steps):
        return ()
    if any(step.parallel or step.is_verbatim for step in (*script.mesh, *script.initialise)):
        return steps
    return tuple(step.model_copy(update={"parallel": False}) for step in steps)


def _one_step(case: Case, steps: tuple[Step, ...]) -> list[Change]:
    settings = {"stopAt": "writeNow"}
    if case.installation.fork == "com":
        settings["InfoSwitches/writeOptionalEntries"] = "1"
    edits = [
        Edit(file=CONTROL_DICT, entry=key, value=value, reason="Trial") for key, value in settings.items()
    ]
    return [*edits, Script(solve=steps).as_change("Trial")]


def _without_paths(finding: Finding, copy: Case) -> Finding:
    """The copy and its log are gone by the time anybody reads the finding."""
    texts = {key: getattr(finding, key).replace(f"{copy.root}/", "") for key in ("message", "excerpt")}
    return finding.model_copy(update=texts | {"log": None})
