"""Stopping a solver so that nothing is lost, and going on from the last time that it wrote."""

import gzip
import math
import os
import re
import shutil
import time
import zlib
from pathlib import Path

from foam_agent.files import write_atomically
from foam_agent.openfoam.case import CONTROL_DICT, Case, time_folders
from foam_agent.openfoam.script import CONTINUED

_CLOSING_RULE = b"*** //"
_BY_RUN_TIME = ("runTime", "adjustable", "adjustableRunTime")
_MARK = " // only while Foam-Agent runs the solver\n"
_ADDED = re.compile(f"\n.*{_MARK}|{re.escape(CONTINUED)}".encode())
_CLOCK_SKEW = 60
"""In seconds. OpenFOAM overlooks a change to a file that is not plainly later than its last reading."""


def latest_time(case: Case) -> float | None:
    rank = case.root / "processor0"
    return max(time_folders(rank if rank.is_dir() else case.root), default=None)


def starts_from(case: Case, written: float | None) -> list[str]:
    """What to add to controlDict for each start of the solver, to go on from the time that was written.

    OpenFOAM counts write times from where it starts. From a state between two of them it would miss them
    all, and the end time too. A first start therefore runs just to the next regular one.
    """
    start, end, step, interval = (
        case.number(CONTROL_DICT, key) or 0 for key in ("startTime", "endTime", "deltaT", "writeInterval")
    )
    by_run_time = interval and case.get(CONTROL_DICT, "writeControl") in _BY_RUN_TIME
    if written is None or written >= end or not by_run_time:
        return [""]
    writes = (written - start) / interval
    if abs(writes - round(writes)) * interval < min(step / 2, interval * 1e-4):
        return [""]
    target = min(start + math.ceil(writes) * interval, end)
    catching_up = f"endTime {target:.15g}; writeInterval {target - written:.15g};"
    return [catching_up] if math.isclose(target, end) else [catching_up, ""]


def add_controls(case: Case, entries: str) -> None:
    """One line of entries that overrule controlDict's own, until `start_as_written` takes it out."""
    path = case.root / CONTROL_DICT
    if entries and path.is_file():
        write_atomically(path, path.read_bytes() + f"\n{entries}{_MARK}".encode())


def ask_to_write_and_stop(case: Case) -> None:
    """A running solver rereads controlDict, whatever its launcher or sandbox."""
    add_controls(case, "stopAt writeNow;")
    later = time.time() + _CLOCK_SKEW
    os.utime(case.path(CONTROL_DICT), (later, later))


def drop_unfinished_time(case: Case) -> None:
    """Remove the last time if the solver was ended while writing it, on any rank."""
    start = case.number(CONTROL_DICT, "startTime") or 0
    written = [
        [folder for at, folder in time_folders(rank).items() if at > start]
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
    """Take out the lines that we add, and the one that Allrun leaves if it is ended while it continues."""
    path = case.root / CONTROL_DICT
    if path.is_file() and _ADDED.search(content := path.read_bytes()):
        write_atomically(path, _ADDED.sub(b"", content))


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
