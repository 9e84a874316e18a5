"""Copy a case's inputs, so that the copy holds no link, no gzipped dictionary and no result."""

import gzip
import re
import shutil
import stat
import subprocess
from pathlib import Path

from foam_agent.errors import InstallationError, RefusedError
from foam_agent.openfoam.case import Case, existing, time_folders
from foam_agent.openfoam.recording import Call, left_by_a_run

# OpenFOAM reads these gzipped, and they are large.
_STAYS_GZIPPED = re.compile(
    r".*\.(stlb?|obj|vtk)\.gz|(points|faces|owner|neighbour|cells)\.gz", re.IGNORECASE
)
_MAX_DEPTH = 20
_SET_UP_SECONDS = 120


def copy_inputs(source: Path, target: Path) -> None:
    """All but the time folders, and what else a run leaves."""
    times = set(time_folders(source).values())
    target.mkdir(parents=True, exist_ok=True)
    for path in sorted(source.iterdir()):
        if path not in times and not left_by_a_run(path.name):
            copy(path, target / path.name)


def copy(source: Path, target: Path, depth: int = 0) -> None:
    """A link is replaced by what it leads to. One that leads nowhere is left out, as are hidden files."""
    if depth > _MAX_DEPTH:
        raise RefusedError(
            f"{source} is nested more than {_MAX_DEPTH} deep. Does a link lead back to its folder?"
        )
    if source.is_dir():
        target.mkdir(parents=True, exist_ok=True)
        for path in sorted(source.glob("[!.]*")):
            copy(path, target / path.name, depth + 1)
    elif found := existing(source) or (source.is_symlink() and existing(source.resolve())):
        _copy_file(found, target.with_name(target.name.removesuffix(".gz")))


def _copy_file(source: Path, plain: Path) -> None:
    plain.parent.mkdir(parents=True, exist_ok=True)
    packed = source.suffix == ".gz"
    if packed and source.with_suffix("").is_file():
        return
    if packed and not _STAYS_GZIPPED.fullmatch(source.name):
        with gzip.open(source) as content, plain.open("wb") as file:
            shutil.copyfileobj(content, file)
        return
    target = plain.with_name(f"{plain.name}.gz") if packed else plain
    shutil.copyfile(source, target)
    if source.stat().st_mode & stat.S_IXUSR:
        target.chmod(0o755)


def set_up(call: Call, case: Case) -> None:
    """Carry out a file command whose paths have been found to lie in the case."""
    if call.name in ("cp", "mv"):
        _transfer(case.root / call.words[1], case.root, call.words[2], move=call.name == "mv")
    elif call.name == "mkdir":
        for folder in call.words[2:]:
            (case.root / folder).mkdir(parents=True, exist_ok=True)
    elif call.name != "gunzip":
        _run(call, case)


def _transfer(origin: Path, root: Path, place: str, *, move: bool) -> None:
    target = root / place
    if target.is_dir() and not place.endswith("/") and target.name != origin.name:
        target = target / origin.name
    if origin == target:
        return
    copy(origin, target)
    if move and origin.is_dir():
        shutil.rmtree(origin)
    elif move:
        origin.unlink(missing_ok=True)


def _run(call: Call, case: Case) -> None:
    if case.installation.which(call.name) is None:
        raise InstallationError(f"The case's script needs {call.name}, which is not installed.")
    precision = ("-precision", "15") if call.name == "foamDictionary" else ()
    process = subprocess.run(
        case.installation.command([*call.words, *precision], case.root),
        cwd=case.root,
        env=case.installation.environment_in(case.root),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=_SET_UP_SECONDS,
        check=False,
    )
    if process.returncode:
        said = " ".join(process.stderr.decode(errors="replace").split())[:300]
        raise RefusedError(f"The case's script fails at `{' '.join(call.words)}`: {said}")
    # m4 and sed can start programs. What is written next, outside any sandbox, must not follow their links.
    if link := next((path for path in case.root.rglob("*") if path.is_symlink()), None):
        raise RefusedError(f"The case's script makes the link {link.name} at `{' '.join(call.words)}`.")
    if call.output:
        (case.root / call.output).write_bytes(process.stdout)
