"""What `foam-agent doctor` tries."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from foam_agent.errors import FoamAgentError
from foam_agent.execution.parallel import keeping_fatal_errors
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.openfoam.changes import header
from foam_agent.openfoam.installation import Installation
from foam_agent.openfoam.provision import find_installation
from foam_agent.runs.server import LocalServer
from foam_agent.settings import Settings

_ROOM_NEEDED = 2e9
_SET_UP = "Run `foam-agent setup`."


class Part(NamedTuple):
    name: str
    healthy: bool
    detail: str


def examine(settings: Settings) -> Iterator[Part]:
    yield Part("Python", True, sys.version.split()[0])
    nearest = next(folder for folder in (settings.home, *settings.home.absolute().parents) if folder.exists())
    free = shutil.disk_usage(nearest).free
    yield Part("Data folder", free > _ROOM_NEEDED, f"{settings.home}, {free / 1e9:.0f} GB free")
    yield from _openfoam(settings)
    listening = LocalServer(settings.home).status()
    yield Part(
        "Prefect", True, f"local server at {listening.url}" if listening else "no local server is running"
    )
    yield Part("Reasoner", True, settings.model or "rules, unless a saved block names a model")


def _openfoam(settings: Settings) -> Iterator[Part]:
    try:
        if (installation := find_installation(settings.home, settings.openfoam, settings.tutorials)) is None:
            yield Part("OpenFOAM", False, f"None is sourced, configured or installed. {_SET_UP}")
            return
        usage = installation.run("blockMesh", "-help")
        starts = usage.returncode == 0
        yield Part(
            "OpenFOAM", starts, f"{installation.version} in {installation.root}" if starts else usage.stdout
        )
        indexed = KnowledgeBase.is_built(installation, settings.home, settings.embedding_model)
        yield Part(
            "Knowledge base", indexed, settings.embedding_model if indexed else f"Not built. {_SET_UP}"
        )
        yield _mpi(installation)
    except (FoamAgentError, subprocess.TimeoutExpired) as error:
        yield Part("OpenFOAM", False, str(error))


def _mpi(installation: Installation) -> Part:
    """A build with only the serial stand-in for MPI looks whole until two ranks are started."""
    if not installation.which("mpirun"):
        return Part("MPI", False, "mpirun is not on PATH, so cases can only run on one core.")
    with tempfile.TemporaryDirectory() as folder:
        (system := Path(folder, "system")).mkdir()
        (system / "controlDict").write_text(header("controlDict"))
        # These ranks have no mesh and stop at once, so all that they print may be their fatal error.
        keeping = installation.model_copy(update={"variables": keeping_fatal_errors(installation.variables)})
        output = keeping.run("mpirun", "-np", "2", "checkMesh", "-parallel", cwd=Path(folder)).stdout
    if "nProcs : 2" in output or "[0] --> FOAM FATAL" in output:
        return Part("MPI", True, "two ranks start")
    return Part("MPI", False, f"Two ranks do not start: {' '.join(output.split())[:200]}")
