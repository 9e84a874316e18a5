"""The flow that turns request files into runs, each exactly once."""

import contextlib
import re
import time
from datetime import datetime
from pathlib import Path
from uuid import uuid4

from prefect.client.orchestration import get_client
from prefect.exceptions import ObjectNotFound

from foam_agent.errors import FoamAgentError, RefusedError
from foam_agent.files import write_atomically
from foam_agent.flows.connection import entry_flow
from foam_agent.problem.file import paths_of, read_problem
from foam_agent.runs.request import read_request
from foam_agent.tasks.progress import announce

_PROBLEMS = (".yaml", ".yml")
_SUFFIXES = (".txt", ".md", *_PROBLEMS)
_SETTLING_SECONDS = 10
"""A file that changed more recently may still be on its way in."""


@entry_flow
def inbox(folder: Path = Path("inbox"), runs: Path = Path("runs")) -> list[Path]:
    """Start one run of the `simulate` deployment for each request file. Returns the runs' folders.

    Args:
        folder: For requests (.txt, .md) and problems (.yaml). Each moves to `started` or `refused`.
        runs: Where the runs' folders go.
    """
    for name in ("taken", "started", "refused"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for file in sorted(folder.iterdir()):
        # A file that has gone was taken by another look at the same inbox.
        with contextlib.suppress(FileNotFoundError):
            if _is_ready(file):
                file.rename(folder / "taken" / _unique_name(file))
    # This also finds what an earlier look took, and did not live to hand on.
    taken = sorted((folder / "taken").iterdir())
    return [out for file in taken if (out := _hand_on(file, folder, runs.resolve()))]


def _is_ready(file: Path) -> bool:
    if file.suffix.lower() not in _SUFFIXES or file.name.startswith((".", "~")):
        return False
    return file.is_file() and not file.is_symlink() and time.time() - file.stat().st_mtime > _SETTLING_SECONDS


def _unique_name(file: Path) -> str:
    """It names the run's folder too, so it keeps to what OpenFOAM and Slurm take in a path."""
    stem = re.sub(r"[^A-Za-z0-9]+", "-", file.stem)[:60].strip("-") or "request"
    return f"{datetime.now():%Y%m%d-%H%M%S}-{stem}-{uuid4().hex[:6]}{file.suffix}"


def _hand_on(file: Path, folder: Path, runs: Path) -> Path | None:
    try:
        parameters = _parameters(file, folder)
    except RefusedError as refusal:
        if _move(file, folder / "refused"):
            write_atomically(folder / "refused" / f"{file.name}.why", f"{refusal}\n".encode())
            announce("Inbox", f"{file.name} is refused. {refusal}")
        return None
    out = runs / file.stem
    _schedule(parameters, out)
    _move(file, folder / "started")
    announce("Inbox", f"{file.name} runs in {out}")
    return out


def _parameters(file: Path, folder: Path) -> dict[str, object]:
    if file.suffix.lower() not in _PROBLEMS:
        return {"request": read_request(file)}
    problem = read_problem(file, folder)
    # Whoever may drop a file here must not have the worker read, and copy out, files from elsewhere.
    for path in paths_of(problem).values():
        if not path.resolve().is_relative_to(folder.resolve()):
            raise RefusedError(f"A problem in the inbox may name only files in the inbox, and {path} is not.")
    return {"problem": problem.model_dump(mode="json")}


def _schedule(parameters: dict[str, object], out: Path) -> None:
    """Asked twice with the same key, the server makes one run."""
    with get_client(sync_client=True) as client:
        try:
            deployment = client.read_deployment_by_name("simulate/simulate")
        except ObjectNotFound as error:
            raise FoamAgentError(
                "The inbox needs the `simulate` deployment. Run `foam-agent deploy`."
            ) from error
        client.create_flow_run_from_deployment(
            deployment.id,
            parameters=parameters | {"out": str(out)},
            name=out.name,
            idempotency_key=f"inbox-{out.name}",
        )


def _move(file: Path, destination: Path) -> bool:
    try:
        file.rename(destination / file.name)
    except FileNotFoundError:
        return False
    return True
