"""The local Prefect server: on loopback, behind a generated password, and kept for later runs."""

import os
import secrets
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
from filelock import FileLock
from pydantic import BaseModel

from foam_agent.errors import InstallationError
from foam_agent.files import write_atomically
from foam_agent.openfoam.installation import keyless
from foam_agent.runs.processes import ProcessGroup

NO_TELEMETRY = {
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "DO_NOT_TRACK": "1",
}

_USUAL_PORT = 4200
_START_SECONDS = 300
_WATCH_SECONDS = 1


class Listening(BaseModel):
    process: ProcessGroup
    port: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def api_url(self) -> str:
        return f"{self.url}/api"


@dataclass(frozen=True)
class LocalServer:
    home: Path

    @property
    def folder(self) -> Path:
        # Login nodes share a home folder, but neither their loopback nor SQLite's locks.
        return self.home / "prefect" / socket.gethostname()

    @property
    def login_file(self) -> Path:
        return self.folder / "login"

    @property
    def _state_file(self) -> Path:
        return self.folder / "server.json"

    def login(self) -> str:
        return self.login_file.read_text()

    def status(self) -> Listening | None:
        """Judged by our own process, not by the port, so that the password never goes to a stranger's."""
        state = self._last_state()
        return state if state and state.process.alive() else None

    def start(self, progress: Callable[[str], None] = print) -> Listening:
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(self.folder / "start.lock"):
            if (listening := self.status()) is None:
                listening = self._launch()
                progress(
                    f"Starting a Prefect server at {listening.url}, with its login in {self.login_file}. "
                    "It stays up until `foam-agent server stop`."
                )
            self._wait_until_healthy(listening)
            return listening

    @contextmanager
    def kept_up(self, progress: Callable[[str], None]) -> Iterator[None]:
        """Start it again if it dies. Prefect's clients retry for a minute, which bridges the gap."""
        done = threading.Event()

        def watch() -> None:
            # If it will not start, the run's next call to it fails, and says so.
            with suppress(InstallationError, OSError):
                while not done.wait(_WATCH_SECONDS):
                    if self.status() is None:
                        progress("The Prefect server has stopped. The run goes on, and starts it again.")
                        self.start(lambda _: None)

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def stop(self) -> bool:
        if listening := self.status():
            listening.process.end()
        return listening is not None

    def _last_state(self) -> Listening | None:
        file = self._state_file
        return Listening.model_validate_json(file.read_bytes()) if file.exists() else None

    def _launch(self) -> Listening:
        if not self.login_file.exists():
            write_atomically(self.login_file, f"foam-agent:{secrets.token_urlsafe(18)}".encode())
            self.login_file.chmod(0o600)
        last = self._last_state()
        port = _free_port(last.port if last else _USUAL_PORT)
        environment = keyless(os.environ) | NO_TELEMETRY
        environment |= {
            "PREFECT_HOME": str(self.folder),
            # Without this the UI looks for the API on the usual port.
            "PREFECT_API_URL": f"http://127.0.0.1:{port}/api",
            "PREFECT_SERVER_API_AUTH_STRING": self.login(),
            "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
            # Otherwise a request that the database refuses, however often, leaves no trace in the log.
            "PREFECT_SERVER_LOG_RETRYABLE_ERRORS": "true",
            # Kept in memory, a lease would be forgotten at a restart, and its cores never freed.
            "PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE": "prefect.server.concurrency.lease_storage.filesystem",
            # The UI is unpacked at start-up, and the package's own folder may be read-only.
            "PREFECT_UI_STATIC_DIRECTORY": str(self.folder / "ui"),
        }
        address = ["--host", "127.0.0.1", "--port", str(port)]
        # The log of a server that died stays until the start after this one.
        if (log_file := self.folder / "server.log").exists():
            log_file.replace(log_file.with_suffix(".log.1"))
        with log_file.open("wb") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "prefect", "server", "start", *address],
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        listening = Listening(process=ProcessGroup.of(process.pid), port=port)
        write_atomically(self._state_file, listening.model_dump_json().encode())
        return listening

    def _wait_until_healthy(self, listening: Listening) -> None:
        deadline = time.monotonic() + _START_SECONDS
        # Plain HTTP needs no certificates, which take long to load.
        with httpx.Client(trust_env=False, verify=False, timeout=10) as client:
            while listening.process.alive() and time.monotonic() < deadline:
                try:
                    client.get(f"{listening.api_url}/health").raise_for_status()
                except httpx.HTTPError:
                    time.sleep(0.3)
                else:
                    return
        raise InstallationError(f"The Prefect server did not start: see {self.folder / 'server.log'}")


def flow_run_page(link: str) -> str:
    """In the newer UI, which asks a browser for the login where the older shows a 404. Cloud has one UI."""
    is_cloud = "/workspace/" in link
    return link if is_cloud else link.replace("/flow-runs/flow-run/", "/v2/runs/flow-run/")


def _free_port(preferred: int) -> int:
    try:
        probe = socket.create_server(("127.0.0.1", preferred))
    except OSError:
        probe = socket.create_server(("127.0.0.1", 0))
    with probe:
        return int(probe.getsockname()[1])
