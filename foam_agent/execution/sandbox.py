"""Run a script or a case with no keys and, under bubblewrap, no network and no way to the user's files."""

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
from importlib.resources import files
from pathlib import Path

from foam_agent.errors import RefusedError
from foam_agent.openfoam.graphics import Graphics
from foam_agent.openfoam.installation import Installation
from foam_agent.settings import settings_from

MEMORY_LIMIT = 8 * 2**30

_OUTPUT_TAIL = 4000
# Each BLAS thread reserves memory, which on a large machine would use up the limit at import.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
# All that a script can read, beside Python and the folders that its caller names. Home folders hold keys.
_SYSTEM = (
    "/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache",
    "/etc/python3", "/sys/devices/system/cpu",
)  # fmt: skip
_FOR_OPENFOAM = (
    "/etc/passwd", "/etc/group", "/etc/hosts", "/etc/nsswitch.conf", "/etc/openfoam", "/etc/openmpi", "/opt",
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
    """Run `command` in `folder`, the only place that it may write to. `variables` add to its environment.

    Where bubblewrap is forbidden it runs unconfined. For code that is not ours, call `require_sandbox` first.
    """
    folder = folder.resolve()
    confined = can_confine(graphics)
    jail = [*_python_jail(graphics, readable, folder), "--chdir", str(folder)] if confined else []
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


def require_sandbox(graphics: Graphics, what: str) -> None:
    """Refuse code that is not ours where it cannot be confined, unless the user has allowed that."""
    # Read afresh: the settings in a run's folder may be somebody else's.
    if not can_confine(graphics) and not settings_from().allow_unconfined:
        raise RefusedError(
            f"bubblewrap does not work on this machine, so {what} would run with your rights and could reach "
            "your files and the network. If you trust it, set FOAM_AGENT_ALLOW_UNCONFINED=true."
        )


class _Confined(Installation, frozen=True):
    graphics: Graphics
    readable: tuple[Path, ...]
    writable: tuple[Path, ...]

    def command(self, words: Sequence[str], folder: Path | None) -> list[str]:
        writable = [*self.writable, *([folder.resolve()] if folder else [])]
        return [*_jail(self.graphics, self.readable, writable), "--", *words]


def confined(
    installation: Installation,
    graphics: Graphics,
    *,
    readable: Sequence[Path] = (),
    writable: Sequence[Path] = (),
) -> Installation:
    """The same OpenFOAM, with every program started in the sandbox if there is one.

    A program may write to its working folder and to `writable`, but never to `readable`.
    """
    if not can_confine(graphics):
        return installation
    return _Confined(
        **dict(installation),
        graphics=graphics,
        readable=(*_software(installation), *(path.resolve() for path in readable)),
        writable=tuple(path.resolve() for path in writable),
    )


def python_command(script: str | Path, *arguments: str | Path) -> list[str | Path]:
    """This Python, kept from importing whatever else lies beside the script."""
    return [sys.executable, "-P", "-B", script, *arguments]


@cache
def can_confine(graphics: Graphics) -> bool:
    """Containers and some clusters forbid the namespaces that bubblewrap needs."""
    if not graphics.bubblewrap.is_file():
        return False
    command = [*_python_jail(graphics, (), None), sys.executable, "-S", "-c", ""]
    return (
        subprocess.run(command, env=graphics.environment(), capture_output=True, check=False).returncode == 0
    )


def _software(installation: Installation) -> list[Path]:
    """OpenFOAM, and the MPI, compiler and libraries that it finds along its search paths."""
    environment, home = installation.environment(), Path.home()
    names = ("PATH", "LD_LIBRARY_PATH", "WM_THIRD_PARTY_DIR", "MPI_ARCH_PATH")
    searched = [Path(part) for name in names for part in environment.get(name, "").split(os.pathsep)]
    prefixes = [path.parent for path in searched if path.name == "bin" and not path.is_relative_to(home)]
    own = (installation.root, installation.tutorials, Path(str(files("foam_agent.openfoam"))))
    private = (home, Path(tempfile.gettempdir()))
    places = (path for path in (*own, *map(Path, _FOR_OPENFOAM), *prefixes, *searched) if path.is_absolute())
    return [path for path in places if not any(each.is_relative_to(path) for each in private)]


def _python_jail(graphics: Graphics, readable: Sequence[Path], writable: Path | None) -> list[str]:
    interpreter = Path(sys.executable)
    linked = interpreter.parent / interpreter.readlink() if interpreter.is_symlink() else interpreter
    python = (sys.prefix, sys.base_prefix, *site.getsitepackages(), site.getusersitepackages())
    places = (*map(Path, python), linked.parent, graphics.prefix, *(each.resolve() for each in readable))
    own = [writable] if writable else []
    return _jail(graphics, [path for path in places if path not in own], own)


def _jail(graphics: Graphics, readable: Sequence[Path], writable: Sequence[Path]) -> list[str]:
    arguments = [str(graphics.bubblewrap), "--unshare-all", "--die-with-parent", "--new-session"]
    arguments += ["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    mounts = dict.fromkeys(writable, "--bind") | dict.fromkeys(
        (*map(Path, _SYSTEM), *readable), "--ro-bind-try"
    )
    # Outer folders come first, so that none hides a mount inside it.
    for path in sorted(mounts):
        # bubblewrap cannot mount on a link, which the outer folder shows as it is.
        outer = next((mounts[parent] for parent in path.parents if parent in mounts), None)
        arguments += [] if outer == mounts[path] else [mounts[path], str(path), str(path)]
    return [*arguments, "--remount-ro", "/"]
