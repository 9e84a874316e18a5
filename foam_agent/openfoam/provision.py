"""Find the user's OpenFOAM or, where there is none, install one without root."""

import asyncio
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from foam_agent.errors import InstallationError, RefusedError
from foam_agent.files import write_atomically
from foam_agent.openfoam.dialect import dialect_of
from foam_agent.openfoam.installation import MODULE_STATE, Installation, fork_of, keyless, without_openfoam

MANAGED_VERSION = "2412"
OLDEST_FOR_COMPILER = 2206
FOUNDATION_RELEASE = 10

USING_OURS = f"Using Foam-Agent's own OpenFOAM v{MANAGED_VERSION}."
_OWN_VARIABLES = {"HOME", "USER", "LOGNAME", "SHELL", "TERM", "TMPDIR", "TZ", "LANG"}
_DEBIAN_ROOT = Path("/usr/share/openfoam")
_DEBIAN_TUTORIALS = Path("/usr/share/doc/openfoam-examples/examples")


def find_installation(
    home: Path, configured: Path | None = None, tutorials: Path | None = None
) -> Installation | None:
    """The configured installation, else the sourced one, else the managed one if it is there already."""
    if configured:
        return _describe(_activate(configured.expanduser().absolute()), tutorials)
    if "WM_PROJECT_DIR" in os.environ:
        return _describe(keyless(os.environ), tutorials)
    return _read_managed(home, tutorials)


def provide_installation(
    home: Path,
    configured: Path | None = None,
    tutorials: Path | None = None,
    progress: Callable[[str], None] = print,
    obstacle: Callable[[Installation], str] | None = None,
) -> Installation:
    """The user's installation or, where it cannot serve, the managed one, with a word on why.

    `obstacle` says why an installation cannot serve, and nothing if it can. By default it is asked whether
    cases can be built from the installation's tutorials.
    """
    try:
        found = find_installation(home, configured, tutorials)
    except InstallationError as error:
        # A setting that is wrong is for its user to mend. What a shell happens to have sourced is not.
        if configured or tutorials:
            raise
        why = str(error)
    else:
        if found is None:
            return managed_installation(home, progress, tutorials)
        if is_managed(found, home) or not (why := (obstacle or tutorial_obstacle)(found) or _breakage(found)):
            return found
    progress(f"{why} {USING_OURS}")
    return managed_installation(home, progress)


def tutorial_obstacle(installation: Installation) -> str:
    """The Foundation renames files, keywords and solvers with each release, and one of them is known here."""
    if installation.fork == "com" or installation.release == FOUNDATION_RELEASE:
        return ""
    return f"You have {installation.name}, and cases are built only for its version {FOUNDATION_RELEASE}."


def compiler_installation(
    home: Path,
    configured: Path | None = None,
    tutorials: Path | None = None,
    progress: Callable[[str], None] = print,
) -> Installation:
    """Where a compiled case runs: on the user's OpenFOAM if that reads what the compiler writes."""

    def obstacle(found: Installation) -> str:
        if _is_recent_com(found):
            return ""
        return f"This case needs openfoam.com's v{OLDEST_FOR_COMPILER} or newer, and you have {found.name}."

    return provide_installation(home, configured, tutorials, progress, obstacle)


def case_installation(
    folder: Path,
    home: Path,
    configured: Path | None = None,
    tutorials: Path | None = None,
    progress: Callable[[str], None] = print,
) -> Installation:
    """Where a user's own case is checked and run: on the user's OpenFOAM unless it is written for another."""
    return provide_installation(home, configured, tutorials, progress, partial(case_obstacle, folder))


def case_obstacle(folder: Path, installation: Installation) -> str:
    dialect = dialect_of(folder)
    if dialect is None or dialect.is_read_by(installation) or _is_recent_com(installation):
        return ""
    return (
        f"The case is written for {dialect.name}, since {dialect.evidence}, and you have {installation.name}."
    )


def path_obstacle(folder: Path, installation: Installation) -> str:
    is_refused = installation.fork == "foundation" and " " in str(folder)
    return f"{installation.name} cannot work under a path with a space in it." if is_refused else ""


def recorded_installation(
    version: str,
    root: Path | None,
    home: Path,
    configured: Path | None = None,
    tutorials: Path | None = None,
    progress: Callable[[str], None] = print,
) -> Installation:
    """The installation that a run began on, whatever is sourced now, or else another of the same version."""
    if root == _managed_prefix(home):
        return managed_installation(home, progress, tutorials if _is_alone(configured) else None)
    candidates = []
    for location in dict.fromkeys([configured, root]):
        with suppress(InstallationError):
            candidates.append(find_installation(home, location, tutorials))
    if same := [found for found in candidates if found and found.version == version]:
        return min(same, key=lambda found: found.root != root)
    if fork_of(version) == "foundation":
        raise InstallationError(
            f"This run's case is written for OpenFOAM Foundation {version}, which is not found. "
            "Source its etc/bashrc, and try again."
        )
    if version != f"v{MANAGED_VERSION}":
        progress(f"This run began on OpenFOAM {version}, which is not found. {USING_OURS}")
    return managed_installation(home, progress)


def is_managed(installation: Installation, home: Path) -> bool:
    return installation.root == _managed_prefix(home)


def managed_installation(
    home: Path, progress: Callable[[str], None] = print, tutorials: Path | None = None
) -> Installation:
    """Foam-Agent's own OpenFOAM, whatever is sourced. The first call installs it."""
    while (found := _read_managed(home, tutorials)) is None:
        prefix = _managed_prefix(home)
        if awkward := re.search(r"""["'$\s]""", str(prefix.resolve())):
            raise RefusedError(
                f"OpenFOAM cannot be installed under a path with {awkward[0]!r} in it, since its scripts and "
                f"programs would split that path: {prefix}. Set FOAM_AGENT_HOME to another folder."
            )
        with taking_turn(home / "openfoam.lock", progress):
            if not (prefix / "installation.json").is_file():
                progress(
                    f"Installing OpenFOAM v{MANAGED_VERSION} from conda-forge into {prefix} (1.1 GB, once)"
                )
                _install_openfoam(prefix)
    return found


@contextmanager
def taking_turn(lock_file: Path, progress: Callable[[str], None] | None) -> Iterator[None]:
    """One process at a time sets a part up. The system frees the lock of one that is killed."""
    lock_file.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(lock_file)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        if progress:
            progress("Waiting for another run to finish its set-up")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def install_packages(prefix: Path, packages: list[str]) -> None:
    """Make a conda-forge environment. An interrupted one is completed by calling this again."""
    import rattler

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, prefix, show_progress=os.isatty(2))

    try:
        asyncio.run(install())
    except Exception as error:  # rattler's errors share no other base class
        cause = str(error).partition("\n")[0]
        raise InstallationError(
            f"Could not install {', '.join(packages)} from conda-forge: {cause}"
        ) from error


def _breakage(installation: Installation) -> str:
    usage = installation.run("blockMesh", "-help")
    said = usage.stdout.strip().partition("\n")[0][:200]
    return f"The programs of your {installation.name} do not start ({said})." if usage.returncode else ""


def _is_alone(configured: Path | None) -> bool:
    """Whether the user has no installation, so that tutorials of the user's are meant for the managed one."""
    return not configured and "WM_PROJECT_DIR" not in os.environ


def _is_recent_com(installation: Installation) -> bool:
    """Whether it reads what the compiler and the conversion write."""
    return installation.fork == "com" and installation.release >= OLDEST_FOR_COMPILER


def _managed_prefix(home: Path) -> Path:
    return home / f"openfoam-{MANAGED_VERSION}"


def _read_managed(home: Path, tutorials: Path | None) -> Installation | None:
    if not (marker := _managed_prefix(home) / "installation.json").is_file():
        return None
    managed = Installation.model_validate_json(marker.read_bytes())
    # The saved PATH is that of the day of the set-up.
    path = f"{managed.root / 'bin'}{os.pathsep}{without_openfoam(os.environ).get('PATH', os.defpath)}"
    # So are the saved modules, and the job that the set-up may have run in.
    own = {
        name: value
        for name, value in managed.variables.items()
        if not (MODULE_STATE.fullmatch(name) or name.startswith("SLURM_"))
    }
    return _describe(own | {"PATH": path}, tutorials)


def _install_openfoam(prefix: Path) -> None:
    install_packages(prefix, [f"openfoam={MANAGED_VERSION}", "m4"])
    # The build looks for its MPI layer under this name, and silently falls back to a serial dummy.
    if not (link := prefix / "lib" / "sys-mpich").exists():
        link.symlink_to(next(prefix.glob("lib/mpich-*")).name)
    installation = _describe(_activate(prefix), None)
    write_atomically(prefix / "installation.json", installation.model_dump_json(indent=2).encode())


def _activate(location: Path) -> dict[str, str]:
    """The environment that a conda prefix, an installation's folder or its `bashrc` sets up."""
    clean = without_openfoam(os.environ)
    root = location.parent.parent if location.is_file() else location
    if root == _DEBIAN_ROOT and root.is_dir():
        # Debian puts the programs on PATH and ships a bashrc that refers to files it leaves out.
        return clean | {"WM_PROJECT_DIR": str(root), "PATH": f"/usr/bin{os.pathsep}{clean.get('PATH', '')}"}
    if (location / "conda-meta").is_dir():
        scripts = sorted(location.glob("etc/conda/activate.d/*.sh"))
        clean |= {
            "CONDA_PREFIX": str(location),
            "PATH": f"{location / 'bin'}{os.pathsep}{clean.get('PATH', '')}",
        }
    else:
        scripts = [location if location.is_file() else location / "etc" / "bashrc"]
    if not scripts or not scripts[0].is_file():
        raise InstallationError(f"{location} is not an OpenFOAM installation: it has no etc/bashrc")
    # OpenFOAM's bashrc reads the shell's arguments as settings, so they are cleared first.
    command = 'scripts=("$@"); set --; for script in "${scripts[@]}"; do . "$script" >&2; done; env -0'
    shell = subprocess.run(
        ["bash", "-c", command, "bash", *scripts],
        env=clean,
        capture_output=True,
        errors="replace",
        check=False,
    )
    variables = dict(line.split("=", 1) for line in shell.stdout.split("\0") if "=" in line)
    return {name: value for name, value in variables.items() if name not in ("PWD", "OLDPWD", "SHLVL", "_")}


def _describe(environment: dict[str, str], tutorials: Path | None) -> Installation:
    root = Path(environment.get("WM_PROJECT_DIR", ""))
    if not root.is_absolute() or not shutil.which("blockMesh", path=environment.get("PATH")):
        raise InstallationError(
            f"The OpenFOAM at '{root}' has no blockMesh on its PATH. "
            "Source its etc/bashrc, or set FOAM_AGENT_OPENFOAM."
        )
    usual = [
        environment.get("FOAM_TUTORIALS"),
        root / "tutorials",
        _DEBIAN_TUTORIALS if root == _DEBIAN_ROOT else None,
    ]
    found = next(
        (Path(place) for place in ([tutorials] if tutorials else usual) if place and Path(place).is_dir()),
        None,
    )
    if found is None:
        raise InstallationError(
            f"The OpenFOAM at {root} has no tutorials. Set FOAM_AGENT_TUTORIALS to their folder."
        )
    variables = {name: value for name, value in environment.items() if name not in _OWN_VARIABLES}
    variables["FOAM_TUTORIALS"] = str(found.absolute())
    version = environment.get("WM_PROJECT_VERSION") or _version_from_help(variables)
    return Installation(root=root, version=version, tutorials=found.absolute(), variables=variables)


def _version_from_help(variables: dict[str, str]) -> str:
    usage = subprocess.run(
        ["blockMesh", "-help"], env=variables, capture_output=True, errors="replace", check=False
    )
    match = re.search(r"OpenFOAM-(\S+| \(\d+)", usage.stdout)
    return match[1].replace(" (", "v") if match else "unknown"
