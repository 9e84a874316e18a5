"""A run's stages in the terminal. They go to stderr, which leaves stdout to the result."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.status import Status
from rich.text import Text


def print_stage(console: Console, stage: str, message: str) -> None:
    console.print(Text.assemble((f"{stage:<10}", "bold cyan"), " ", message), soft_wrap=True)


@contextmanager
def showing_stages() -> Iterator[None]:
    logger = logging.getLogger("foam_agent.progress")
    logger.setLevel(logging.DEBUG)
    logger.propagate = False
    with Console(stderr=True).status("") as status:
        handler = _StageHandler(status)
        logger.addHandler(handler)
        try:
            yield
        finally:
            logger.removeHandler(handler)


class _StageHandler(logging.Handler):
    def __init__(self, status: Status) -> None:
        super().__init__()
        self.status = status

    def emit(self, record: logging.LogRecord) -> None:
        stage = getattr(record, "stage", None)
        if stage:
            print_stage(self.status.console, stage, record.getMessage())
        self.status.update(Text("" if stage else record.getMessage(), no_wrap=True))
