"""Run a script that is not trusted: no keys, bounded time and memory and, under bubblewrap, no way out."""

import contextlib
import os
import signal
import site
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from foam_agent.openfoam.graphics import Graphics

MEMORY_LIMIT = 8 * 2**30

_OUTPUT_TAIL = 4000
# Each BLAS thread reserves memory, which on a large machine would use up the limit at import.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
# All that a script can read, beside Python and the folders that its caller names. Home folders hold keys.
_SYSTEM = (
    "/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache",
    "/etc/python3", "/sys/devices/system/cpu",
)  # fmt: skip
# ulimit counts memory in KiB and file sizes in blocks of 512 bytes.
_LIMITED = 'ulimit -d "$1"; ulimit -f "$(($1 * 2))"; ulimit -c 0; shift; exec "$@"'


@dataclass(frozen=True)
class ScriptRun:
    exit_code: int | None
    """None if it ran out of time."""
    output: str
    """The tail of what it printed."""
    confined: bool
    """Whether it had no network and could write only to its folder. If not, tell the user: `UNCONFINED`."""

    @property
    def fault(self) -> str:
        """Empty if it ended well."""
        if self.exit_code is None:
            return f"The script ran out of time. {self.output}".strip()
        return (self.output.strip() or f"Exit code {self.exit_code}") if self.exit_code else ""


def run_script(
    command: Sequence[str | Path],
    folder: Path,
    graphics: Graphics,
    *,
    time_limit: float,
    memory_limit: int = MEMORY_LIMIT,
    readable: Sequence[Path] = (),
    variables: dict[str, str] | None = None,
) -> ScriptRun:
    """Run `command` in `folder`, the only place that it may write to. `variables` add to its environment."""
    folder = folder.resolve()
    confined = can_confine(graphics)
    jail = _jail(graphics, readable, folder) if confined else []
    with tempfile.TemporaryFile() as output, tempfile.TemporaryDirectory() as scratch:
        home = "/tmp" if confined else scratch
        process = subprocess.Popen(
            [*jail, "/bin/sh", "-c", _LIMITED, "sh", str(memory_limit // 1024), *command],
            cwd=folder,
            env=graphics.environment() | {"HOME": home, "TMPDIR": home} | _ONE_THREAD | (variables or {}),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            exit_code: int | None = process.wait(time_limit)
        except subprocess.TimeoutExpired:
            exit_code = None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        output.seek(max(0, output.seek(0, os.SEEK_END) - _OUTPUT_TAIL))
        return ScriptRun(exit_code, output.read().decode(errors="replace"), confined)


def python_command(script: str | Path, *arguments: str | Path) -> list[str | Path]:
    """This Python, kept from importing whatever else lies beside the script."""
    return [sys.executable, "-P", "-B", script, *arguments]


@cache
def can_confine(graphics: Graphics) -> bool:
    """Containers and some clusters forbid the namespaces that bubblewrap needs."""
    if not graphics.bubblewrap.is_file():
        return False
    command = [*_jail(graphics, (), None), sys.executable, "-S", "-c", ""]
    return (
        subprocess.run(command, env=graphics.environment(), capture_output=True, check=False).returncode == 0
    )


def _jail(graphics: Graphics, readable: Sequence[Path], writable: Path | None) -> list[str]:
    interpreter = Path(sys.executable)
    linked = interpreter.parent / interpreter.readlink() if interpreter.is_symlink() else interpreter
    python = (sys.prefix, sys.base_prefix, linked.parent, *site.getsitepackages(), site.getusersitepackages())
    arguments = [str(graphics.bubblewrap), "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    arguments += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    for path in map(str, (*_SYSTEM, *python, graphics.prefix, *(each.resolve() for each in readable))):
        arguments += ["--ro-bind-try", path, path]
    if writable:
        arguments += ["--bind", str(writable), str(writable), "--chdir", str(writable)]
    return [*arguments, "--remount-ro", "/"]
