"""The child process that draws: without a working OpenGL, VTK kills the process that it is in."""

import json
import shutil
import subprocess
from dataclasses import asdict
from pathlib import Path

from foam_agent.execution.sandbox import python_command
from foam_agent.files import write_atomically
from foam_agent.openfoam.graphics import Graphics
from foam_agent.pictures import redraw
from foam_agent.pictures.redraw.drawing import Drawing

TIME_LIMIT = 1800
MARKER = "case.foam"
SCRIPTS = "redraw"
RECIPE = Path(SCRIPTS, "pictures.json")


class RenderProcess:
    """Loading VTK takes longer than most pictures, so the process can be started while the solver runs."""

    def __init__(self, case: Path, out: Path) -> None:
        self.case, self.out = case, out
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, graphics: Graphics) -> "subprocess.Popen[bytes]":
        """It waits for a line on its input, and ends if the input closes first."""
        if self._process is None or self._process.poll() is not None:
            self.close()
            # The installed package runs, not the case's copy, so that nothing is imported from a case.
            command = python_command("-m", redraw.__name__, self.out.resolve(), self.case.resolve(), "--wait")
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(
                command, env=graphics.environment(), stdin=pipe, stdout=pipe, stderr=pipe
            )
        return self._process

    def draw(self, drawings: list[Drawing], graphics: Graphics) -> dict[str, str]:
        """Each file's fault, which is empty if it was drawn."""
        self._leave_scripts(drawings)
        process = self.start(graphics)
        try:
            printed, stderr = process.communicate(b"\n", TIME_LIMIT)
            last_line = stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
            otherwise = f"the renderer ended with code {process.returncode}. {last_line}".strip()
        except subprocess.TimeoutExpired as expired:
            printed, otherwise = expired.stdout or b"", "the renderer ran out of time"
        finally:
            self.close()
        reports = (json.loads(line) for line in printed.splitlines() if line.startswith(b'{"file"'))
        return {each.file: otherwise for each in drawings} | {each["file"]: each["fault"] for each in reports}

    def close(self) -> None:
        if self._process:
            with self._process:
                self._process.kill()
            self._process = None

    def _leave_scripts(self, drawings: list[Drawing]) -> None:
        """With these, the case can be drawn again without Foam-Agent."""
        (self.case / MARKER).touch()
        described = json.dumps([asdict(each) for each in drawings], indent=1)
        write_atomically(self.case / RECIPE, described.encode())
        for module in Path(redraw.__file__).parent.glob("*.py"):
            shutil.copyfile(module, self.case / SCRIPTS / module.name)
