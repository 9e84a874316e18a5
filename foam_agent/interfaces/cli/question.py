"""The questions asked in the terminal: that of `--confirm`, and what a request leaves out."""

import sys
from collections.abc import Sequence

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


def ask_what_is_meant(status: Status, account: Sequence[str]) -> str:
    """Only a person at a terminal is asked. A script gets the exit code at once."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return ""
    status.stop()
    prompt = 'Add what is missing ("the length is 2 m"), type "anyway" to solve in doubt, or Enter to stop:'
    status.console.print("\n".join([*account, prompt, "> "]), end="", markup=False, highlight=False)
    answer = sys.stdin.readline()
    status.start()
    return answer.strip()
