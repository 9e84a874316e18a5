"""Where this user's runs and benchmark batches are, with enough of each to list it unopened.

Each has a small file of its own, so runs that start together need no lock.
"""

import contextlib
import hashlib
import json
import os
import socket
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from foam_agent.answers.display_units import Units
from foam_agent.files import write_atomically
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.processes import ProcessGroup
from foam_agent.runs.record import RunRecord, State
from foam_agent.settings import Settings

_REQUEST_CHARACTERS = 2000


class Listed(BaseModel, frozen=True):
    root: Path

    @property
    def key(self) -> str:
        return hashlib.sha256(os.fsencode(self.root)).hexdigest()[:16]


class ListedRun(Listed, frozen=True):
    created: datetime
    request: str
    solver: str
    reasoner: str
    state: State
    verdict: str
    message: str
    iterations: int
    cost: float | None
    seconds: float
    process: ProcessGroup
    answer: str = ""
    """The first, with its band and in the user's units."""
    origin: Path | None = None
    earlier: str = ""
    """For a follow-up, the request that it all began with."""

    @classmethod
    def of(cls, root: Path, record: RunRecord, process: ProcessGroup) -> "ListedRun":
        verdict = record.verdict.state if record.verdict else "dry run" if record.dry_run else ""
        first = next((each for each in record.quantities.values() if each.value is not None), None)
        return cls(
            answer=f"{first.label}: {Units(record.units).answer(first)}" if first else "",
            origin=record.follows.origin if record.follows else None,
            earlier=record.requests[0][:_REQUEST_CHARACTERS] if record.requests[1:] else "",
            root=root,
            created=record.created,
            request=record.request[:_REQUEST_CHARACTERS],
            solver=(record.verdict.solver_log or "").removeprefix("log.") if record.verdict else "",
            reasoner=record.reasoner,
            state=record.state,
            verdict=verdict,
            message=record.message,
            iterations=len(record.iterations),
            cost=record.usage.cost,
            seconds=record.seconds,
            process=process,
        )

    @property
    def is_abandoned(self) -> bool:
        """Killed, with no chance to say so. Of another machine's process nothing can be told."""
        is_here = self.process.host == socket.gethostname()
        return self.state == "running" and is_here and not self.process.alive()


Entry = TypeVar("Entry", bound=Listed)


@dataclass(frozen=True)
class Registry:
    folder: Path

    @classmethod
    def of(cls, settings: Settings) -> "Registry":
        return cls(settings.registry or settings.home / "registry")

    def note_run(self, folder: RunFolder, record: RunRecord) -> None:
        self.write("runs", ListedRun.of(folder.root, record, ProcessGroup.of(os.getpid())))

    def runs(self) -> list[ListedRun]:
        """Newest first, without those whose folders are gone."""
        found = self.read(ListedRun, "runs")
        return sorted(
            (run for run in found if os.access(RunFolder(root=run.root).record_file, os.R_OK)),
            key=lambda run: run.created,
            reverse=True,
        )

    def run(self, key: str) -> ListedRun | None:
        return next(iter(self.read(ListedRun, "runs", key)), None) if key.isalnum() else None

    def has_run(self, root: Path) -> bool:
        return self.run(Listed(root=root).key) is not None

    def write(self, kind: str, entry: Listed) -> None:
        # A shared installation's home may be read-only, and a run must not fail for want of being listed.
        with contextlib.suppress(OSError):
            text = json.dumps(entry.model_dump(mode="json"))
            write_atomically(self.folder / kind / f"{entry.key}.json", text.encode())

    def read(self, model: type[Entry], kind: str, key: str = "*") -> list[Entry]:
        entries = []
        for path in (self.folder / kind).glob(f"{key}.json"):
            with contextlib.suppress(OSError, ValueError):
                entries.append(model.model_validate(json.loads(path.read_bytes())))
        return entries
