"""One real step of the solver, on a copy. `-dry-run` misses a blocked outlet, and one fork lacks it."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from foam_agent.checks.causes import explained
from foam_agent.checks.divergence import divergence
from foam_agent.checks.findings import Finding
from foam_agent.checks.keywords import near_misses
from foam_agent.checks.logs import Log
from foam_agent.checks.messages import warning_findings
from foam_agent.checks.steps import first_failure, read_logs
from foam_agent.checks.watch import SolverWatch
from foam_agent.execution.local import execute
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.changes import Change, Edit, apply_changes
from foam_agent.openfoam.script import Script, Step

TRIAL_SECONDS = 60
"""A solver that lives this long has read its input. A step on a large mesh can take far longer."""
_MOST_STEPS = 3
_ENOUGH = "The solver is past its first steps."


def trial_step(case: Case, time_limit: float) -> list[Finding]:
    """What goes wrong in the first step of a prepared case."""
    if not (steps := _steps_to_solver(case)):
        message = "No trial step was taken, since a script of the case's own starts the solver."
        return [Finding(code="no_trial", symptom="other", severity="warning", message=message)]
    with _copy_of(case, steps) as copy:
        failure, logs = _step(copy, time_limit)
        findings = explained(case, failure) if failure else []
        for name, log in logs.items():
            if not failure and (reason := divergence(log)):
                message = f"{log.application} diverged in its first step: {reason}."
                findings += explained(case, Finding(code="diverged", symptom="divergence", message=message))
            findings += warning_findings(copy, log, name)
        suspects = near_misses(copy, [default for log in logs.values() for default in log.defaults])
        findings += [slip for slip in suspects if not failure and _is_ignored(case, steps, slip, time_limit)]
        return [_without_paths(finding, copy) for finding in findings]


@contextmanager
def trial_copy(case: Case) -> Iterator[Case | None]:
    """A copy that runs nothing but the solver. None if a script of the case's own starts that."""
    steps = _steps_to_solver(case)
    with _copy_of(case, steps) if steps else nullcontext() as copy:
        yield copy


@contextmanager
def _copy_of(case: Case, steps: tuple[Step, ...]) -> Iterator[Case]:
    with tempfile.TemporaryDirectory(prefix="foam-agent-trial-") as folder:
        copy = Case(Path(folder, "case").resolve(), case.installation)
        unneeded = ["log.*", "postProcessing", *([] if steps[-1].parallel else ["processor[0-9]*"])]
        shutil.copytree(
            case.root, copy.root, ignore=shutil.ignore_patterns(*unneeded), ignore_dangling_symlinks=True
        )
        apply_changes(copy, _one_step(case, steps))
        yield copy


def _step(copy: Case, time_limit: float) -> tuple[Finding | None, dict[str, Log]]:
    solver = SolverWatch(copy)

    def watch(log: str, text: str) -> str | None:
        # An optimiser takes whole solves for one step, and does not stop when it is told to.
        return solver(log, text) or (_ENOUGH if solver.log.steps > _MOST_STEPS else None)

    execution = execute(copy, ("solve",), time_limit=min(time_limit, TRIAL_SECONDS), watch=watch)
    logs = read_logs(copy, execution)
    if execution.stop_reason == _ENOUGH:
        return None, logs
    if execution.ending == "timed_out" and time_limit > TRIAL_SECONDS:
        message = f"The trial step was given up after {TRIAL_SECONDS} s, with no fault seen."
        return Finding(code="no_trial", symptom="other", severity="warning", message=message), logs
    return first_failure(copy, execution, logs), logs


def _is_ignored(case: Case, steps: tuple[Step, ...], slip: Finding, time_limit: float) -> bool:
    """Two real keywords can be a letter apart. The solver misses a real one, or lists its default."""
    with _copy_of(case, steps) as copy:
        apply_changes(copy, [Edit(file=slip.file or "", entry=slip.entry or "", value=None, reason="Trial")])
        failure, logs = _step(copy, time_limit)
    return not failure and all(slip.subject != key for log in logs.values() for _, key in log.defaults)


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
