"""Long work goes to a process of its own, which outlives the server and is found again through its files."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from foam_agent.errors import RefusedError
from foam_agent.execution.processes import GRACE_SECONDS
from foam_agent.files import write_atomically
from foam_agent.pictures.description import Picture
from foam_agent.problem.model import Problem
from foam_agent.runs.processes import ProcessGroup
from foam_agent.runs.revision import Goal

_WORKER = "foam_agent.interfaces.mcp.worker"
_POLL_SECONDS = 0.2
_CANCEL_SECONDS = 20


class Order(BaseModel, frozen=True):
    """A whole `request` or `problem`, or `views` to draw, or else the next step of a case towards `goal`."""

    run: Path
    goal: Goal = "solve"
    time_limit: float | None = None
    request: str = ""
    problem: Problem | None = None
    mesh: Path | None = None
    views: tuple[Picture, ...] = ()
    known_iterations: int = 0
    """How many the record held before, which tells this job's from earlier ones."""


@dataclass(frozen=True)
class Job:
    """The latest work on one case."""

    folder: Path

    @property
    def log(self) -> Path:
        return self.folder / "worker.log"

    @property
    def stages_file(self) -> Path:
        return self.folder / "stages.log"

    @property
    def fault_file(self) -> Path:
        """Written by the worker as it ends, and empty if nothing kept the flow from giving a result."""
        return self.folder / "fault"

    @property
    def order(self) -> Order | None:
        stored = _text(self.folder / "order.json")
        return Order.model_validate_json(stored) if stored else None

    @property
    def is_live(self) -> bool:
        return (process := self._process) is not None and process.alive() and not self.fault_file.exists()

    @property
    def news(self) -> str:
        lines = [line for line in _text(self.stages_file).splitlines() if not line.startswith("Run:")]
        return lines[-1] if lines else "Starting"

    @property
    def fault(self) -> str:
        if self._process is None or self.is_live or self.fault_file.exists():
            return _text(self.fault_file)
        last_line = _text(self.log).strip().rpartition("\n")[2][:300]
        return f"The work ended before its time. {last_line} See {self.log}."

    @property
    def _process(self) -> ProcessGroup | None:
        stored = _text(self.folder / "process.json")
        return ProcessGroup.model_validate_json(stored) if stored else None

    @contextmanager
    def idle(self) -> Iterator[None]:
        """Held while a job is prepared, since a client may call several tools at once."""
        busy = RefusedError("This case is still at work. Wait for it with `status`, or `cancel` it.")
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.folder / "lock", timeout=1):
                if self.is_live:
                    raise busy
                yield
        except Timeout:
            raise busy from None

    def start(self, order: Order, workspace: Path) -> None:
        for stale in (self.fault_file, self.stages_file, self.log):
            stale.unlink(missing_ok=True)
        write_atomically(self.folder / "order.json", order.model_dump_json().encode())
        with self.log.open("wb") as log:
            # With -P, no file of the workspace is imported in place of a library.
            worker = subprocess.Popen(
                [sys.executable, "-P", "-m", _WORKER, self.folder],
                cwd=workspace,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        write_atomically(self.folder / "process.json", ProcessGroup.of(worker.pid).model_dump_json().encode())

    def wait(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self.is_live and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)

    def cancel(self) -> None:
        """As Ctrl-C does. Not all its descendants are ended, since the Prefect server may be one of them."""
        if (process := self._process) is None or not self.is_live:
            return
        with suppress(ProcessLookupError):
            os.killpg(process.leader, signal.SIGINT)
            self.wait(_CANCEL_SECONDS)
            if self.is_live:
                os.killpg(process.leader, signal.SIGKILL)
                # The solver's own guard ends it within that time.
                time.sleep(GRACE_SECONDS + 1)
        write_atomically(self.fault_file, b"")


def _text(path: Path) -> str:
    return path.read_text(errors="replace") if path.is_file() else ""
