"""The question that `--confirm` asks in the terminal."""

import sys

from rich.status import Status

from foam_agent.interfaces.cli.summary import print_plan
from foam_agent.runs.record import RunRecord


def ask_to_solve(status: Status, record: RunRecord) -> bool:
    """Anything but a yes is a no, and so is an input that is closed or cannot be read."""
    status.stop()
    print_plan(record, status.console)
    status.console.print("Solve? [y/N] ", end="", markup=False, highlight=False)
    try:
        answer = sys.stdin.readline(100) if sys.stdin else ""
    except (OSError, ValueError):
        answer = ""
    if not (answer and sys.stdin.isatty()):
        status.console.print()
    status.start()
    return answer.strip().removeprefix("\ufeff").lower() in ("y", "yes")
