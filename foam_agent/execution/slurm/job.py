"""One job's folder, which is all that the job and whoever follows it have in common."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from foam_agent.execution.outcome import Ending, JobFacts
from foam_agent.execution.slurm.allocation import Allocation
from foam_agent.files import write_atomically

JobEnding = Ending | Literal["paused"]
"""`paused`: the job wrote its state before its time was up, or had to give way to another."""

_BY_STATE: dict[str, JobEnding] = {
    "BOOT_FAIL": "node_failure",
    "CANCELLED": "cancelled",
    "DEADLINE": "timed_out",
    "NODE_FAIL": "node_failure",
    "OUT_OF_MEMORY": "out_of_memory",
    "PREEMPTED": "paused",
    "TIMEOUT": "timed_out",
}
_OUT_OF_MEMORY = re.compile(r"oom[-_]kill|exceeded (job |step )?memory limit", re.IGNORECASE)
# What slurmstepd writes to the job's log, which outlasts Slurm's own memory of the job.
_BY_MESSAGE: dict[str, JobEnding] = {
    r"\*\*\* JOB .* DUE TO TIME LIMIT": "timed_out",
    r"\*\*\* JOB .* DUE TO NODE FAILURE": "node_failure",
    r"\*\*\* JOB .* DUE TO PREEMPTION": "paused",
    r"\*\*\* JOB .* CANCELLED AT": "cancelled",
}


class Ticket(BaseModel, frozen=True):
    """Written before the job is submitted, so that it can be found whenever its monitor dies."""

    name: str
    allocation: Allocation
    restart: bool
    continuation: int
    spent: float
    """The seconds that the jobs which this one continues have run for."""
    latest_time: float | None


@dataclass(frozen=True)
class JobFolder:
    root: Path

    @classmethod
    def all_in(cls, folder: Path) -> list["JobFolder"]:
        tickets = folder.glob("*/ticket.json")
        return [
            cls(root) for root in sorted((each.parent for each in tickets), key=lambda root: int(root.name))
        ]

    @property
    def ticket(self) -> Ticket:
        return Ticket.model_validate_json((self.root / "ticket.json").read_bytes())

    def issue(self, ticket: Ticket) -> None:
        write_atomically(self.root / "ticket.json", ticket.model_dump_json(indent=1).encode())

    @property
    def id(self) -> str | None:
        """submitit and Slurm both name their files after it."""
        named = (re.match(r"(\d+)_(submission|0_log)\.", path.name) for path in self.root.iterdir())
        return next((match[1] for match in named if match), None)

    @property
    def controls(self) -> Path:
        """The case's controlDict, as it stands when no job is adding to it."""
        return self.root / "controlDict"

    @property
    def output(self) -> Path:
        return self.root / "output"

    @property
    def started_at(self) -> float | None:
        started = self.root / "started"
        return started.stat().st_mtime if started.exists() else None

    @property
    def exit_status(self) -> str:
        """`paused`, an exit code, or nothing if job.sh has not got to its end."""
        return self._text("ended").strip()

    @property
    def stderr(self) -> str:
        """What Slurm, the set-up lines and Python wrote to stderr."""
        return self._text(f"{self.id}_0_log.err")

    def ending(self, state: str | None) -> JobEnding:
        """How the job ended, given the state that Slurm reports, if it still knows the job."""
        if self.exit_status == "paused":
            return "paused"
        if self.exit_status == "0":
            return "finished"
        if _OUT_OF_MEMORY.search(self.stderr):
            return "out_of_memory"
        if state in _BY_STATE:
            return _BY_STATE[state]
        for pattern, ending in _BY_MESSAGE.items():
            if state is None and re.search(pattern, self.stderr):
                return ending
        return "finished" if self.exit_status or state else "lost"

    def facts(self, ending: JobEnding, seconds: float) -> JobFacts:
        """What the job was given, as it saw for itself: a site may change what was asked for."""
        account, partition, nodes, tasks = self._text("started").splitlines() or [""] * 4
        return JobFacts(
            id=self.id or "",
            ending=ending,
            seconds=seconds,
            account=account or None,
            partition=partition or None,
            nodes=int(nodes) if nodes else None,
            tasks_per_node=max(map(int, re.findall(r"(?:^|,)(\d+)", tasks)), default=None),
            wall_time=self.ticket.allocation.wall_time,
        )

    def _text(self, name: str) -> str:
        path = self.root / name
        return path.read_text(errors="replace") if path.is_file() else ""
