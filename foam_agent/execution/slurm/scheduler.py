"""Asking Slurm about jobs. submitit asks only the accounting database, which many clusters lack."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass

from foam_agent.errors import RefusedError
from foam_agent.openfoam.installation import keyless
from foam_agent.settings.durations import slurm_seconds

_ANSWER_SECONDS = 120
_ENDED = {
    "BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY",
    "PREEMPTED", "TIMEOUT",
}  # fmt: skip
# Slurm accepts such a job, and then keeps it waiting for ever.
_HOPELESS = re.compile(
    r"Partition(TimeLimit|NodeLimit|Config)|BadConstraints|\w*NotAllowed|Invalid\w+|\w+Per(Job|Node)\w*"
    r"|QOSMin\w+|MaxMemPerLimit|DeadLine|DependencyNeverSatisfied|ReservationDeleted|JobHoldMaxRequeue"
    # For some reasons squeue prints a sentence in place of the code.
    r"|.*permitted to use this partition.*|Reservation .* was deleted|.*requeued held"
)
# Limits on a sum of jobs. Those on a user's own lift only when another of the user's jobs ends.
_USER_LIMIT = re.compile(r"QOSMax\w+PerUser(Limit)?")
_USED_UP = re.compile(r"(Assoc|QOS)Grp(Wall|(?!\w*RunMinutes)\w+Minutes)(Limit)?")


class NoAnswerError(Exception):
    """Slurm is down or busy, which says nothing about the job."""


@dataclass(frozen=True)
class Listing:
    id: str
    state: str
    reason: str = "None"

    @property
    def ended(self) -> bool:
        return self.state in _ENDED

    @property
    def hopeless(self) -> bool:
        return self.state == "PENDING" and bool(_HOPELESS.fullmatch(self.reason))

    @property
    def starved(self) -> bool:
        """Whether it waits on a limit that the end of no running job would lift."""
        if self.state != "PENDING":
            return False
        if _USER_LIMIT.fullmatch(self.reason):
            return not _has_running_jobs()
        return bool(_USED_UP.fullmatch(self.reason))

    def __str__(self) -> str:
        waiting = f" ({self.reason})" if self.state == "PENDING" and self.reason != "None" else ""
        state = self.state.lower().replace("_", " ")
        return f"Job {self.id} has ended: {state}" if self.ended else f"Job {self.id} is {state}{waiting}"


def is_installed() -> bool:
    return all(shutil.which(program) for program in ("sbatch", "squeue", "scancel", "srun"))


def require_slurm() -> None:
    if not is_installed():
        raise RefusedError(
            "The solve is to go to Slurm, but this machine has no sbatch. "
            "Start the run on a login node, or give --no-slurm to solve here."
        )
    try:
        _ask("sinfo", "--noheader", "--format=%P")
    except NoAnswerError as error:
        raise RefusedError(f"Slurm does not answer: {error}. Give --no-slurm to solve here.") from error


def queued(name: str) -> Listing | None:
    """By the job's own unique name, since its id may not be known yet, or may have been given out again."""
    own = (f"--user={os.getuid()}", f"--name={name}")
    lines = _ask("squeue", "--noheader", "--all", "--states=all", *own, "--format=%i|%T|%r").splitlines()
    return Listing(*lines[0].split("|", 2)) if lines else None


def accounted(name: str, job_id: str) -> Listing | None:
    """Slurm forgets a job minutes after its end. Where there is accounting, that still knows it."""
    wanted = (f"--jobs={job_id}", f"--name={name}", "--format=State")
    try:
        words = _ask("sacct", "--noheader", "--allocations", "--parsable2", *wanted).split()
    except NoAnswerError:
        return None
    return Listing(job_id, words[0]) if words and words[0] in _ENDED else None


def cancel(name: str) -> None:
    _ask("scancel", f"--user={os.getuid()}", f"--name={name}")


def longest_wall_time(partition: str | None) -> float | None:
    """The limit of that partition, or of the default one."""
    try:
        rows = [line.split() for line in _ask("sinfo", "--noheader", "--all", "--format=%P %l").splitlines()]
    except NoAnswerError:
        return None
    for name, limit in rows:
        if name.removesuffix("*") == partition or (partition is None and name.endswith("*")):
            return slurm_seconds(limit)
    return None


def _has_running_jobs() -> bool:
    states = "--states=RUNNING,SUSPENDED,CONFIGURING,COMPLETING"
    try:
        return bool(_ask("squeue", "--noheader", "--all", states, f"--user={os.getuid()}").strip())
    except NoAnswerError:
        return True


def _ask(*command: str) -> str:
    try:
        # In a session of its own, the Ctrl-C that ends a run does not also end the scancel for its job.
        answer = subprocess.run(
            command,
            env=keyless(os.environ),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_ANSWER_SECONDS,
            start_new_session=True,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise NoAnswerError(str(error)) from error
    if answer.returncode:
        raise NoAnswerError(answer.stderr.strip().rpartition("\n")[2])
    return answer.stdout
