"""Signals reach only the main thread. This passes an interruption on to runs in other threads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_interrupt: ContextVar[threading.Event | None] = ContextVar("interrupt", default=None)


@contextmanager
def interrupting_threads() -> Iterator[threading.Event]:
    """Once the event is set, the tasks that were submitted within this block stop at their next chance."""
    event = threading.Event()
    token = _interrupt.set(event)
    try:
        yield event
    finally:
        _interrupt.reset(token)


def stop_if_interrupted() -> None:
    if (event := _interrupt.get()) and event.is_set():
        raise KeyboardInterrupt
