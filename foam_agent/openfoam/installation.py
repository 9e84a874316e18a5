"""An OpenFOAM installation, and the environment in which its programs run."""

import hashlib
import mmap
import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from foam_agent.errors import InstallationError, RefusedError

Fork = Literal["com", "foundation"]

# Children get only what is listed here, so that a key under any name stays out of them.
_PASSED_ON = re.compile(
    r"PATH|HOME|USER|LOGNAME|SHELL|TERM|TMPDIR|TZ|LANG|LC_\w+|(DY)?LD_LIBRARY_PATH|CONDA_PREFIX"
    r"|(WM|FOAM(?!_AGENT_)|MPI|MPICH|OMPI|OPAL|PMI|PMIX|I_MPI|HYDRA|UCX|FI|OMP|OPENBLAS|SLURM)_?\w*"
)
MODULE_STATE = re.compile(
    r"LOADEDMODULES|_LMFILES_|_ModuleTable\w+|(MODULE|LMOD|__MODULES_|__LMOD_)\w*|\w+_modshare"
)
"""What Environment Modules and Lmod keep in the environment. A part of it is worse than none."""
_SECRET = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|JWT")
_SOURCED_FOLDERS = ("WM_PROJECT_DIR", "WM_PROJECT_USER_DIR", "WM_THIRD_PARTY_DIR")
ALLOW_SPACES = "InfoSwitches { allowSpaceInFileName 1; }"


def keyless(environment: Mapping[str, str]) -> dict[str, str]:
    """The part of an environment that a child process may see."""
    return {
        name: value
        for name, value in environment.items()
        if (_PASSED_ON.fullmatch(name) or MODULE_STATE.fullmatch(name)) and not _SECRET.search(name)
    }


def without_openfoam(environment: Mapping[str, str]) -> dict[str, str]:
    """`keyless`, and without what a sourced OpenFOAM added, whose libraries would be loaded by another."""
    kept = {
        name: value for name, value in keyless(environment).items() if not name.startswith(("WM_", "FOAM_"))
    }
    if "WM_PROJECT_DIR" not in environment:
        return kept
    folders = [environment[name] for name in _SOURCED_FOLDERS if environment.get(name)]
    for name in kept.keys() & {"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"}:
        entries = kept.pop(name).split(os.pathsep)
        if others := [entry for entry in entries if not any(map(Path(entry).is_relative_to, folders))]:
            kept[name] = os.pathsep.join(others)
    return kept


_KEEP_FREED_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**40)}
"""A solver makes and frees whole fields many times in each step. By default glibc returns them to the kernel,
which must then clear each page again: on a million cells, that is a quarter of the solve or more."""


def fork_of(version: str) -> Fork:
    return "com" if re.search(r"\d{4}", version) else "foundation"


def links_to_openfoam(path: Path) -> bool:
    """Whether the file is a compiled OpenFOAM application or library."""
    if not path.is_file() or not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content[:2] != b"#!" and content.find(b"libOpenFOAM.") >= 0 and content.find(b"\0") >= 0


class Installation(BaseModel, frozen=True):
    root: Path
    version: str
    """As the installation spells it: `v2412` for openfoam.com, `10` for the Foundation."""
    tutorials: Path
    variables: dict[str, str]
    """What activating the installation adds to the environment."""

    @property
    def fork(self) -> Fork:
        return fork_of(self.version)

    @property
    def release(self) -> int:
        """2412 or 10. The Foundation's `dev` counts as newer than any numbered release."""
        found = re.search(r"\d{4}" if self.fork == "com" else r"\d+", self.version)
        return int(found[0]) if found else 99

    @property
    def name(self) -> str:
        return f"OpenFOAM {'Foundation ' if self.fork == 'foundation' else ''}{self.version}"

    @property
    def etc(self) -> Path:
        return self.root / "etc"

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(f"{self.root}|{self.version}|{self.tutorials}".encode()).hexdigest()[:12]

    def environment(self) -> dict[str, str]:
        return _KEEP_FREED_MEMORY | without_openfoam(os.environ) | self.variables

    def environment_in(self, folder: Path) -> dict[str, str]:
        """The environment for a program that works in the folder, under a name that OpenFOAM can take."""
        path = str(folder.resolve())
        if found := re.search(r"""["'$\t\n]""" if self.fork == "com" else r"""["'$\s]""", path):
            raise RefusedError(
                f"OpenFOAM {self.version} cannot work under a path with {found[0]!r} in it: {path!r}. "
                "Choose another folder."
            )
        # OpenFOAM warns when PWD is not the working directory.
        return self.environment() | {"PWD": path} | self.allowing_spaces(folder)

    def allowing_spaces(self, folder: Path) -> dict[str, str]:
        """What a program needs where its working folder, its own or the user's home has a space in it."""
        if " " not in f"{folder.resolve()}{self.root}{os.environ.get('HOME')}":
            return {}
        return {"FOAM_CONTROLDICT": f"{(self.etc / 'controlDict').read_text()}\n{ALLOW_SPACES}"}

    def which(self, application: str) -> Path | None:
        """A program on the PATH, unless it is an application of another OpenFOAM that lies further along."""
        found = self._on_path(application)
        if found and (beside := found.with_name("blockMesh")).is_file():
            own = self._on_path("blockMesh")
            if own and not own.samefile(beside) and links_to_openfoam(found):
                return None
        return found

    def _on_path(self, application: str) -> Path | None:
        found = shutil.which(application, path=self.environment().get("PATH"))
        return Path(found) if found else None

    def command(self, words: Sequence[str], folder: Path | None) -> list[str]:
        """How to start a program that writes in the folder. `sandbox.confined` puts bubblewrap in front."""
        return list(words)

    def run(
        self, *command: str, cwd: Path | None = None, timeout: float = 60
    ) -> subprocess.CompletedProcess[str]:
        """Run a short command to its end, with stderr folded into stdout. Cases run through `execution`."""
        try:
            return subprocess.run(
                self.command(command, cwd),
                cwd=cwd,
                env=self.environment_in(cwd) if cwd else self.environment() | {"PWD": str(Path.cwd())},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
                timeout=timeout,
                check=False,
            )
        except FileNotFoundError as error:
            raise InstallationError(
                f"OpenFOAM {self.version} has no {command[0]}. Try `foam-agent doctor`."
            ) from error
