"""Progress in the terminal. It goes to stderr, which leaves stdout to the result."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.status import Status
from rich.text import Text

from foam_agent.tasks.progress import LOGGER

_BATCH_STAGES = ("Set-up", "Bench", "Study")
_OF_EACH_LEVEL = ("Mesh", "Write", "Preflight", "Verdict")


@contextmanager
def showing_stages(*, verbose: bool = False) -> Iterator[Status]:
    """Each stage of one run on a line, with the solver's progress live below."""
    with Console(stderr=True).status("") as status:
        solved_levels = 0

        def show(record: logging.LogRecord) -> None:
            nonlocal solved_levels
            stage, message = getattr(record, "stage", ""), record.getMessage()
            # Each further mesh goes through the same stages, and a terminal shows those only in passing.
            is_routine = stage in _OF_EACH_LEVEL or (stage == "Solve" and message.startswith("Running"))
            if is_routine and solved_levels and status.console.is_terminal and not verbose:
                message = f"Level {solved_levels + 1}, {stage.lower()}: {message}"
            elif stage:
                _print_stage(status.console, stage, message)
                message = ""
            if stage.startswith("Level "):
                solved_levels = int(stage.split()[1])
            status.update(Text(message, no_wrap=True, overflow="ellipsis"))

        with _listening(show):
            yield status


@contextmanager
def showing_batch() -> Iterator[None]:
    """A line for each run that ends, over a progress bar."""
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task("", total=None)

        def show(record: logging.LogRecord) -> None:
            if counted := getattr(record, "counted", None):
                progress.update(bar, completed=counted[0], total=counted[1])
                _print_stage(progress.console, f"{counted[0]}/{counted[1]}", record.getMessage())
            elif (stage := getattr(record, "stage", "")) in _BATCH_STAGES:
                _print_stage(progress.console, stage, record.getMessage())

        with _listening(show):
            yield


def _print_stage(console: Console, stage: str, message: str) -> None:
    console.print(Text.assemble((f"{stage:<10}", "bold cyan"), " ", message), soft_wrap=True)


@contextmanager
def _listening(show: Callable[[logging.LogRecord], None]) -> Iterator[None]:
    class Listener(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            show(record)

    logger, listener = logging.getLogger(LOGGER), Listener()
    logger.setLevel(logging.DEBUG)
    logger.propagate = False
    logger.addHandler(listener)
    try:
        yield
    finally:
        logger.removeHandler(listener)
