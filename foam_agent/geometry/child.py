"""Run one of our own Gmsh programs in the sandbox, where a crash of the CAD kernel harms nothing."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from foam_agent.errors import FoamAgentError
from foam_agent.execution.sandbox import python_command, run_script
from foam_agent.openfoam.graphics import provide_graphics
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.settings import Settings

_TIME_LIMIT = 600


def run_child(
    module: str, job: dict[str, Any], folder: Path, settings: Settings, readable: Sequence[Path] = ()
) -> Any:
    """What the module makes of the job. Its side of this is `kernel.session.serve`."""
    package = Path(__file__).resolve().parents[1]
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        Path(scratch, "job.json").write_text(json.dumps(job))
        run = run_script(
            python_command("-m", module),
            Path(scratch),
            provide_graphics(settings.home),
            time_limit=_TIME_LIMIT,
            readable=[package, *readable],
            variables={"PYTHONPATH": str(package.parent)},
        )
        if run.fault:
            raise FoamAgentError(f"Gmsh could not work on this geometry: {run.fault.splitlines()[-1]}")
        reply = json.loads(Path(scratch, "reply.json").read_text())
    if "refused" in reply:
        raise ProblemRefusedError(*reply["refused"])
    return reply["result"]
