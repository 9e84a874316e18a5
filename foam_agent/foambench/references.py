"""Reference cases, solved once and kept under a hash of their files and the OpenFOAM version."""

import hashlib
import json
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel

from foam_agent.execution.processes import process_group
from foam_agent.execution.sandbox import confined, require_sandbox
from foam_agent.files import write_atomically
from foam_agent.foambench.metrics import solver_ended
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.graphics import Graphics, provide_graphics
from foam_agent.openfoam.installation import Installation
from foam_agent.settings import settings_from


class Reference(BaseModel, frozen=True):
    case: Path
    problem: str = ""
    """Why it cannot run on this installation, if it cannot."""


def reference_sandbox(home: Path) -> Graphics:
    """A data set may come from anybody, and each of its references has a script."""
    graphics = provide_graphics(home)
    require_sandbox(graphics, "the scripts of the data set's references")
    return graphics


def solved_reference(
    files: Mapping[str, str], installation: Installation, home: Path, time_limit: float
) -> Reference:
    """A failure is not kept: it is usually quick to repeat, and may be the machine's fault."""
    content = json.dumps([installation.version, sorted(files.items())])
    folder = home / "references" / hashlib.sha256(content.encode()).hexdigest()[:20]
    case = Case(folder / "case", installation)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "solved").exists():
            graphics = reference_sandbox(settings_from().home)
            if problem := _solve(files, Case(case.root, confined(installation, graphics)), time_limit):
                return Reference(case=case.root, problem=problem)
            (folder / "solved").touch()
    return Reference(case=case.root)


def _solve(files: Mapping[str, str], case: Case, time_limit: float) -> str:
    if "Allrun" not in files:
        return "it has no Allrun"
    shutil.rmtree(case.root, ignore_errors=True)
    for file, text in files.items():
        write_atomically(case.root / file, text.encode())
    environment = case.installation.environment() | {"PWD": str(case.root)}
    command = case.installation.command(["bash", "-c", "exec bash ./Allrun >Allrun.out 2>&1"], case.root)
    with process_group(command, case.root, environment) as process:
        try:
            process.wait(time_limit)
        except subprocess.TimeoutExpired:
            return f"it did not finish in {time_limit:g} s"
    return "" if solver_ended(case) else f"its solver did not reach End: see the logs in {case.root}"
