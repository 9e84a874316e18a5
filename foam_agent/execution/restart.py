"""What must be put right before and after a solve is continued from its last written time."""

import gzip
import shutil
import zlib
from pathlib import Path

from foam_agent.files import write_atomically
from foam_agent.openfoam.case import CONTROL_DICT, Case, time_folders
from foam_agent.openfoam.script import CONTINUED

_CLOSING_RULE = b"*** //"


def drop_unfinished_time(case: Case) -> None:
    """Remove the last time if the solver was ended while writing it, on any rank."""
    start = case.number(CONTROL_DICT, "startTime") or 0
    written = [
        [folder for time, folder in time_folders(rank).items() if time > start]
        for rank in sorted(case.root.glob("processor[0-9]*")) or [case.root]
    ]
    last = max((folders[-1].name for folders in written if folders), key=float, default=None)
    if last is None or all(
        folders and folders[-1].name == last and _is_whole(folders) for folders in written
    ):
        return
    for folders in written:
        if folders and folders[-1].name == last:
            shutil.rmtree(folders[-1])


def start_as_written(case: Case) -> None:
    """Take out the line that Allrun adds while it continues, in case it was ended before it could."""
    path = case.root / CONTROL_DICT
    if path.is_file() and CONTINUED.encode() in (content := path.read_bytes()):
        write_atomically(path, content.replace(CONTINUED.encode(), b""))


def _is_whole(folders: list[Path]) -> bool:
    fields = _fields(folders[-1])
    expected = _fields(folders[-2]) if len(folders) > 1 else set()
    return bool(fields) and fields >= expected and all(_is_closed(folders[-1] / name) for name in fields)


def _fields(folder: Path) -> set[Path]:
    """Particles are left out: they come and go, from one time to the next."""
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {file for file in files if "lagrangian" not in file.parts}


def _is_closed(path: Path) -> bool:
    if path.suffix == ".gz":
        try:
            return bool(gzip.decompress(path.read_bytes()))
        except (EOFError, gzip.BadGzipFile, zlib.error):
            return False
    with path.open("rb") as file:
        size = path.stat().st_size
        file.seek(max(size - 20, 0))
        # The banner at the top ends in a rule too, but one with spaces between its stars.
        return file.read().rstrip().endswith(_CLOSING_RULE)
