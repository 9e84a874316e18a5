"""What a case's script would run, found by letting bash run it with stand-ins for every command.

Loops, variables and second scripts therefore need no parser.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from foam_agent.openfoam.dictionary import encode, read_text
from foam_agent.openfoam.installation import Installation

APPLICATION = "<application>"
"""Stands for the solver that `controlDict` names."""
UNKNOWN = "?"
"""Stands for something that only running the script could tell."""
PIPE = "|"

MAX_SECONDS = 30
MAX_CALLS = 1000

_LEFT_BY_A_RUN = re.compile(
    r"log([._].*)?|.*\.log|processors?\d+.*|postProcessing|VTK|EnSight|dynamicCode|\.git"
    r"|\.mesh-inputs|\.fields-as-written"
)
_TEE = re.compile(r"\|&?\s*tee\b[^|;&\n]*")
_LAST_IN_BACKGROUND = re.compile(r"(?<![&>])&(?=(?:\s*(?:#|wait\b|tail\b|echo\b).*)*\s*\Z)")
_BACKGROUND_OR_ABSOLUTE = re.compile(r"^[^#\n]*(?:(?<![&>])&[ \t]*$|>\s*[\"']?/(?!dev/))", re.MULTILINE)


@dataclass(frozen=True)
class Call:
    words: tuple[str, ...]
    folder: Path
    output: str = ""
    """The file that takes its output, or `PIPE` if the script reads that. Empty for a log or the screen."""
    within: str = ""
    """The second script, as the first calls it, that this call comes from."""

    @property
    def name(self) -> str:
        return self.words[0]


def left_by_a_run(name: str) -> bool:
    return _LEFT_BY_A_RUN.fullmatch(name) is not None


def script_text(path: Path) -> str:
    return read_text(path).removeprefix("\ufeff").replace("\r\n", "\n")


def is_script(path: Path) -> bool:
    return path.name.startswith("All") or path.suffix == ".sh"


def is_shell(path: Path) -> bool:
    """Also true of helpers under any name. Those are not recorded: each is one step."""
    with path.open("rb") as file:
        return is_script(path) or re.match(rb"#!.*sh\b", file.readline(100)) is not None


def record_calls(script: Path, installation: Installation) -> list[Call]:
    """The script's calls, in order. It runs in an empty likeness of its folder."""
    environment = installation.environment()
    bash = shutil.which("bash", path=environment.get("PATH"))
    if bash is None:
        return [Call((UNKNOWN, "bash"), script.parent)]
    with tempfile.TemporaryDirectory(prefix="foam-agent-") as name:
        home = Path(name).resolve()
        mirror, record = home / "a" / "b" / "case", home / "calls"
        _mirror(script.parent, mirror, bash)
        record.touch()
        environment |= {
            "PATH": str(home / "nothing"),
            "HOME": str(home),
            "PWD": str(mirror),
            "FOAM_TUTORIALS": str(installation.tutorials),
            "BASH_ENV": str(files(__package__) / "stand_ins.bash"),
            "RECORD_PATH": environment["PATH"],
            "RECORD_FILE": str(record),
            "RECORD_MIRROR": str(mirror),
            "RECORD_SOURCE": str(script.parent),
        }
        command = installation.command([bash, f"./{script.name.removesuffix('.gz')}"], home)
        ended = _run(command, mirror, environment)
        recorded = os.fsdecode(record.read_bytes()).replace(str(mirror), str(script.parent))
        recorded = recorded.replace(str(mirror.parent), str(script.parent.parent))
    calls = list(_calls(recorded.split("\0")))
    complete = ended and len(calls) <= MAX_CALLS
    return calls if complete else [*calls[:MAX_CALLS], Call((UNKNOWN, script.name), script.parent)]


def _run(command: list[str], folder: Path, environment: dict[str, str]) -> bool:
    """Whether the script ran to its end, with no complaint from bash itself."""
    try:
        process = subprocess.run(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            timeout=MAX_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return False
    # bubblewrap reports a signal as a shell does, by a code above 128.
    return 0 <= process.returncode <= 128 and not re.search(rb": line \d+: ", process.stderr)


def _calls(fields: list[str]) -> Iterator[Call]:
    start = 0
    while fields[start].isdigit() and (end := start + 1 + int(fields[start])) < len(fields):
        within, folder, output, *words = fields[start + 1 : end]
        yield Call(tuple(words), Path(folder), output, within)
        start = end


def _mirror(source: Path, mirror: Path, bash: str, depth: int = 4) -> None:
    """Empty files under the same names, for tests and wildcards to find, and the scripts themselves."""
    mirror.mkdir(parents=True)
    for path in source.iterdir():
        copy = mirror / path.name
        if left_by_a_run(path.name):
            continue
        if path.is_dir():
            if depth:
                _mirror(path, copy, bash, depth - 1)
        elif path.is_file() and (is_script(path) or os.access(path, os.X_OK)):
            copy = copy.with_name(copy.name.removesuffix(".gz")) if is_script(path) else copy
            copy.write_bytes(encode(f"#!{bash}\n{_stand_in(path)}\n"))
            copy.chmod(0o700)
        else:
            copy.touch()


def _stand_in(path: Path) -> str:
    if path.name.startswith("Allclean"):
        return ":"
    if not is_script(path):
        return 'RECORD_WITHIN=${RECORD_WITHIN#"$0"} record "$0" "$@"'
    text = _LAST_IN_BACKGROUND.sub("", _TEE.sub(">/dev/null ", script_text(path)))
    # Where a script offers both ways, its serial one needs the least rewriting.
    text = re.sub(r"(?m)^\s*parallel=true\b", "parallel=false", text)
    return f'record "{UNKNOWN}" "$0"' if _BACKGROUND_OR_ABSOLUTE.search(text) else text
