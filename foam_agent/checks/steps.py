"""Whether each step of a run did its job, from its exit code, its log and what the script printed."""

import re
import signal
from collections.abc import Iterator
from pathlib import Path

from foam_agent.checks.findings import Finding, Symptom
from foam_agent.checks.logs import Log, read_log
from foam_agent.checks.messages import error_finding
from foam_agent.execution.outcome import Ending, Execution
from foam_agent.execution.parallel import DECOMPOSITION
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.script import Script

_BROKEN_INSTALLATION = re.compile(
    r".*(?:dummy Pstream library|error while loading shared libraries|symbol lookup error"
    r"|No space left on device|Disk quota exceeded|Could not find mandatory (?:etc entry|file)"
    r"|someone with administrator rights|Illegal instruction|MPI_Init.* failed|an attempt to run as root).*"
)
_NOT_FOUND = re.compile(r"([^\s:]+): (?:command )?not found|execvp error on file (\S+)")
_ALONE = "attempt to run parallel on 1 processor"
_ALWAYS_INSTALLED = ("blockMesh", "checkMesh", "decomposePar", "foamDictionary", "mpirun", "mpiexec", "srun")
_LOG_NAME = re.compile(r"log([._-].*)?|.*[._-]log|.*\.out|log\w+", re.IGNORECASE)
_ENDINGS: dict[Ending, tuple[str, Symptom, str]] = {
    "timed_out": ("timed_out", "time_out", "ran out of time"),
    "stopped": ("diverged", "divergence", "was stopped"),
    "cancelled": ("cancelled", "incomplete", "was cancelled"),
    "out_of_memory": ("out_of_memory", "other", "ran out of memory"),
    "node_failure": ("node_failure", "installation", "was lost when its node failed"),
    "lost": ("job_lost", "installation", "was lost: the scheduler no longer knows the job"),
}


def logs_on_disk(case: Case) -> list[str]:
    """The logs in a case, under any usual name, oldest first."""
    paths = [*case.root.iterdir(), *case.root.glob("log*/*")]
    found = [path for path in paths if path.is_file() and _is_log(path)]
    return [
        str(path.relative_to(case.root)) for path in sorted(found, key=lambda p: (p.stat().st_mtime_ns, p))
    ]


def _is_log(path: Path) -> bool:
    in_log_folder = path.parent.name in ("log", "logs") and not re.search(r"_\d+$", path.name)
    return path.suffix != ".gz" and bool(in_log_folder or _LOG_NAME.fullmatch(path.name))


def read_logs(case: Case, execution: Execution | None) -> dict[str, Log]:
    """The logs of an execution in order, with those that a script of the case's own wrote on the way."""
    names = logs_on_disk(case)
    if execution is not None:
        own = [step.log for step in execution.steps if (case.root / step.log).is_file()]
        scripted = any(
            "/" in step.application or step.application in ("sh", "bash") for step in execution.steps
        )
        names = [name for name in names if scripted and name not in own] + own
    return {name: read_log(case.root / name) for name in names}


def first_failure(case: Case, execution: Execution | None, logs: dict[str, Log]) -> Finding | None:
    """Later steps fail because an earlier one did, so only the first says anything useful."""
    return next(_failures(case, execution, logs), None)


def _failures(case: Case, execution: Execution | None, logs: dict[str, Log]) -> Iterator[Finding]:
    codes = {step.log: step.exit_code for step in execution.steps} if execution else {}
    latest = {log.command: name for name, log in logs.items()}
    for name, log in logs.items():
        superseded = execution is None and log.command and latest[log.command] != name
        if not superseded:
            yield from _step_failures(case, name, log, codes.get(name))
    if execution is not None:
        yield from _script_failures(case, execution, logs)


def _step_failures(case: Case, name: str, log: Log, exit_code: int | None) -> Iterator[Finding]:
    text = "\n".join([*log.error, *log.tail])
    shell = list(_shell_failures(case, text, name)) if exit_code or not log.ended else []
    if exit_code and (not log.command or _ALONE in text) and _is_launched(case, name):
        # Too many ranks and a missing solver are the case's own faults. A missing launcher is not.
        yield from (
            each for each in shell if each.code != "missing_application" or each.subject == case.solver
        )
        yield _launcher_fault(name, log)
    yield from shell
    if log.error:
        yield error_finding(case, log, name)
    if log.copies > 1 and "-parallel" not in log.command:
        yield Finding(
            code="missing_parallel_flag",
            symptom="solver_or_script",
            message=f"{log.application} was started {log.copies} times over by mpirun: -parallel is missing.",
            subject=log.application,
            log=name,
        )
    if exit_code:
        yield _exit_finding(log.application or name.removeprefix("log."), exit_code, name, log)


def _is_launched(case: Case, log: str) -> bool:
    """Whether Allrun starts that step on several ranks."""
    steps = (Script.of(case) or Script()).logged_steps()
    is_parallel = any(step.parallel and name == log for _, step, name in steps)
    return is_parallel and (case.number(DECOMPOSITION, "numberOfSubdomains") or 1) > 1


def _launcher_fault(name: str, log: Log) -> Finding:
    """OpenFOAM prints its banner once the ranks have found each other, and reads the case only after that."""
    lines = [line.strip() for line in (*log.error, *log.tail) if line.strip()]
    said = next((line for line in lines if _ALONE in line), "") or next(iter(lines), "it printed nothing")
    return Finding(
        code="broken_installation",
        symptom="installation",
        message=f"The launcher could not start OpenFOAM's MPI ranks ({said[:200]}). "
        "The case is not at fault. Use the mpirun of the MPI that OpenFOAM was built with, "
        "or srun with an --mpi type that fits it.",
        log=name,
        excerpt=log.excerpt,
    )


def _shell_failures(case: Case, text: str, log: str | None) -> Iterator[Finding]:
    if broken := _BROKEN_INSTALLATION.search(text):
        message = f"OpenFOAM cannot run here ({broken[0].strip()[:200]}). Try `foam-agent doctor`."
        finding = Finding(code="broken_installation", symptom="installation", message=message)
    elif absent := _NOT_FOUND.search(text):
        finding = missing_application(case, absent[1] or absent[2])
    elif "not enough slots" in text:
        message = "mpirun was asked for more processes than this machine has cores."
        finding = Finding(code="too_many_ranks", symptom="solver_or_script", message=message)
    else:
        return
    yield finding.model_copy(update={"log": log, "excerpt": text[-2000:]})


def missing_application(case: Case, name: str) -> Finding:
    version = case.installation.version
    if name in _ALWAYS_INSTALLED and not case.installation.which(name):
        message = f"{name} is missing from the installation of OpenFOAM {version}. Try `foam-agent doctor`."
        return Finding(code="broken_installation", symptom="installation", message=message, subject=name)
    return Finding(
        code="missing_application",
        symptom="solver_or_script",
        message=f"The command '{name}' was not found: OpenFOAM {version} has no such program on its path.",
        file="Allrun",
        subject=name,
    )


def _exit_finding(application: str, code: int, name: str, log: Log) -> Finding:
    number = code - 128 if code > 128 else -code
    evidence = {"log": name, "excerpt": log.excerpt, "subject": application}
    if number == signal.SIGFPE and log.steps:
        message = f"{application} diverged: a floating point exception at time {log.time:g}."
        finding = Finding(code="diverged", symptom="divergence", message=message)
    elif number in set(signal.Signals):
        hint = ", which usually means that memory ran out" if number == signal.SIGKILL else ""
        message = f"{application} was killed by {signal.Signals(number).name}{hint}."
        finding = Finding(code="killed", symptom="other", message=message)
    else:
        said = f": {log.tail[-1].strip()[:200]}" if log.tail else "."
        message = f"{application} exited with code {code}{said}"
        finding = Finding(code="step_failed", symptom="solver_or_script", message=message)
    return finding.model_copy(update=evidence)


def _script_failures(case: Case, execution: Execution, logs: dict[str, Log]) -> Iterator[Finding]:
    last = execution.steps[-1] if execution.steps else None
    if execution.ending != "finished":
        code, symptom, what = _ENDINGS[execution.ending]
        log = logs.get(last.log) if last else None
        reached = f" at time {log.time:g}" if log and log.time is not None else ""
        reason = (
            f": {execution.stop_reason}" if execution.stop_reason else f" after {execution.seconds:.0f} s"
        )
        yield Finding(
            code=code,
            symptom=symptom,
            message=f"{last.application if last else 'The run'} {what}{reached}{reason}.",
            log=last.log if last else None,
            excerpt=log.excerpt if log else execution.output,
        )
    yield from _shell_failures(case, execution.output, None)
    printed = "\n".join([execution.output, *(line for log in logs.values() for line in log.tail)])
    if skipped := re.search(r"(\S+) already run on", printed):
        message = (
            f"{skipped[1]} was skipped because its log exists, so the results are those of an earlier run."
        )
        yield Finding(code="stale_logs", symptom="solver_or_script", message=message, subject=skipped[1])
    if execution.exit_code:
        message = f"Allrun exited with code {execution.exit_code}."
        yield Finding(
            code="step_failed",
            symptom="solver_or_script",
            message=message,
            file="Allrun",
            excerpt=execution.output,
        )
