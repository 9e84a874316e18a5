"""Telling people what a run is doing: in the Prefect UI, and to whoever listens to this logger."""

import logging

from prefect.context import FlowRunContext
from prefect.logging import get_run_logger

LOGGER = "foam_agent.progress"


def announce(stage: str, message: str) -> None:
    logging.getLogger(LOGGER).info("%s", message, extra={"stage": stage})
    if FlowRunContext.get():
        get_run_logger().info("%s: %s", stage, message)


def announce_setup(message: str) -> None:
    announce("Set-up", message)


def show_live(message: str) -> None:
    """A line that the next one replaces."""
    logging.getLogger(LOGGER).debug("%s", message)


def count(finished: int, total: int, message: str) -> None:
    """One more run of a batch has ended."""
    logging.getLogger(LOGGER).info("%s", message, extra={"counted": (finished, total)})
    get_run_logger().info("%d of %d: %s", finished, total, message)
