"""A command in a process group of its own, which never outlives the program that started it."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

GRACE_SECONDS = 2

# The guard waits on a pipe that only we hold open. However we end, `kill -9` included, the pipe closes and
# the guard ends the group. Signal handlers could not do that: they need the main thread, and a live process.
_GUARDED = f"""
exec 3<&0 </dev/null
(trap '' TERM; read -r _ <&3; kill -TERM 0; sleep {GRACE_SECONDS}; kill -KILL 0) >/dev/null 2>&1 &
ulimit -c 0
exec "$@" 3<&-
"""


@contextlib.contextmanager
def process_group(
    command: Sequence[str], folder: Path, environment: Mapping[str, str]
) -> Iterator["subprocess.Popen[bytes]"]:
    """The running command, with stderr folded into stdout. Its process id is also its group's."""
    with subprocess.Popen(
        ["/bin/sh", "-c", _GUARDED, "sh", *command],
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            try:
                if process.poll() is None:
                    _end_descendants(process)
            finally:
                _signal_group(process.pid, signal.SIGKILL)


def _end_descendants(process: "subprocess.Popen[bytes]") -> None:
    import psutil

    # MPI launchers put their ranks into groups of their own.
    descendants = psutil.Process(process.pid).children(recursive=True)
    _signal_group(process.pid, signal.SIGTERM)
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(GRACE_SECONDS)
    for descendant in descendants:
        with contextlib.suppress(psutil.NoSuchProcess):
            descendant.kill()


def _signal_group(group: int, number: signal.Signals) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(group, number)
