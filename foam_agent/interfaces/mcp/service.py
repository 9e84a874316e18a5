"""What the tools share: starting a job on a case, waiting a little, and answering."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from foam_agent.errors import FoamAgentError, RefusedError
from foam_agent.interfaces.mcp import accounts
from foam_agent.interfaces.mcp.jobs import Job, Order
from foam_agent.interfaces.mcp.tutorials import Tutorials
from foam_agent.interfaces.mcp.workspace import Workspace
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.record import RunRecord
from foam_agent.runs.revision import Goal, aim

WAIT_SECONDS = 25
"""Clients give up after 60, and a call may have other work to do first."""


@dataclass(frozen=True)
class Service:
    workspace: Workspace
    tutorials: Tutorials = field(default_factory=Tutorials)

    def job(self, case: str) -> Job:
        return Job(self.workspace.job_folder(case))

    def is_live(self, case: str) -> bool:
        """Also if a command, and no job, is at work on it."""
        if self.job(case).is_live:
            return True
        folder = self.workspace.folder(case)
        if not folder.record_file.is_file() or folder.load().state != "running":
            return False
        try:
            with self.job(case).idle(), folder.claimed():
                return False
        except RefusedError:
            return True

    @contextmanager
    def step(self, case: str, goal: Goal, time_limit: float | None = None) -> Iterator[RunFolder]:
        """The folder, in which to note a choice. If none is refused, a job then carries it out."""
        folder, job = self.workspace.existing(case), self.job(case)
        with job.idle():
            with folder.claimed():
                yield folder
                aim(folder, goal)
            known = len(folder.load().iterations)
            order = Order(run=folder.root, goal=goal, time_limit=time_limit, known_iterations=known)
            job.start(order, self.workspace.root)

    def start(self, case: str, **order: Any) -> str:
        """A whole run in a new folder."""
        with (job := self.job(case)).idle():
            job.start(Order(run=self.workspace.folder(case).root, **order), self.workspace.root)
        return self.outcome(case, wait=0)

    def advance(self, case: str, goal: Goal, time_limit: float | None = None) -> None:
        """A step with no new choice."""
        with self.step(case, goal, time_limit):
            pass

    def at_rest(self, case: str) -> tuple[RunFolder, RunRecord]:
        if self.is_live(case):
            raise RefusedError("This case is still at work. Wait for it with `status`.")
        folder = self.workspace.existing(case)
        return folder, folder.load()

    def standing(self, case: str, wait: float) -> accounts.Account:
        folder, job = self.workspace.folder(case), self.job(case)
        job.wait(wait)
        if self.is_live(case):
            return {"case": case} | accounts.progress(folder, job)
        if job.order and not folder.record_file.is_file():
            raise RefusedError(job.fault or "This run was cancelled before it began")
        folder = self.workspace.existing(case)
        return {"case": case, "fault": job.fault} | accounts.standing(folder, folder.load(), job)

    def outcome(self, case: str, wait: float = WAIT_SECONDS) -> str:
        """A step that was not carried out is an error. A case that fails its checks is a result."""
        account = self.standing(case, wait)
        rejected = [
            each for each in account.get("repairs", ()) if each["rejected"] and each["by"] == "assistant"
        ]
        if rejected:
            reasons = "\n".join(f'"{each["what"]}" was not applied: {each["rejected"]}' for each in rejected)
            raise RefusedError(f"{reasons}\nThe case is otherwise as `status` shows it.")
        is_unchecked = account["state"] == "failed" and not account["findings"]
        if account.get("fault") or account["state"] == "refused" or is_unchecked:
            raise FoamAgentError(f"{account['fault'] or account['message']} (case {case})")
        return as_json(account)


def as_json(account: object) -> str:
    """Without what is empty, since the assistant pays for every token."""
    return json.dumps(_pruned(account), ensure_ascii=False).encode(errors="replace").decode()


def _pruned(value: object) -> object:
    if isinstance(value, dict):
        return {key: _pruned(part) for key, part in value.items() if part not in (None, "", [], (), {})}
    return list(map(_pruned, value)) if isinstance(value, list | tuple) else value
