"""The process that carries out one job's order."""

import logging
import signal
import sys
from pathlib import Path

from foam_agent.errors import FoamAgentError
from foam_agent.files import write_atomically
from foam_agent.interfaces.mcp.jobs import Job, Order
from foam_agent.runs.folder import RunFolder


def main(job: Job) -> None:
    # A server that was started in the background hands down an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    order, fault = job.order, ""
    assert order
    try:
        _draw(order) if order.views else _run_flow(order, job)
    except (FoamAgentError, OSError) as error:
        fault = str(error)
    except KeyboardInterrupt:
        pass
    write_atomically(job.fault_file, fault.encode(errors="replace"))


def _draw(order: Order) -> None:
    from foam_agent.interfaces.mcp.pictures import draw_views

    draw_views(RunFolder(root=order.run), order.views)


def _run_flow(order: Order, job: Job) -> None:
    from foam_agent.flows.assist import assist
    from foam_agent.flows.simulate import simulate
    from foam_agent.tasks.progress import LOGGER

    stages, logger = logging.FileHandler(job.stages_file, errors="replace"), logging.getLogger(LOGGER)
    stages.setFormatter(logging.Formatter("%(stage)s: %(message)s", defaults={"stage": "Progress"}))
    logger.setLevel(logging.INFO)
    logger.addHandler(stages)
    if order.request or order.problem:
        simulate(
            order.request, order.run, problem=order.problem, mesh=order.mesh, time_limit=order.time_limit
        )
    else:
        assist(order.run, order.goal, order.time_limit)


if __name__ == "__main__":
    main(Job(Path(sys.argv[1])))
