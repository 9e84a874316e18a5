"""`foam-agent deploy`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Option


def deploy(
    folder: Annotated[Path, Option(help="The worker's folder, which holds inbox/ and runs/.")] = Path(),
    jobs: Annotated[int, Option(min=1, help="How many runs the worker takes at once.")] = 4,
    cores: Annotated[
        int | None, Option(min=1, help="Cores that local solvers may use together. Default: all.")
    ] = None,
    calls_per_minute: Annotated[
        int | None, Option(min=1, help="Model calls that all runs may make together. Default: 60.")
    ] = None,
    worker: Annotated[bool, Option(help="Start a worker, which runs until Ctrl-C.")] = True,
) -> None:
    """Create the work pool, blocks, limits and deployments, and start a worker."""
    from prefect.settings import get_current_settings

    from foam_agent.flows.connection import connected
    from foam_agent.interfaces import deployment
    from foam_agent.interfaces.cli.stages import showing_stages
    from foam_agent.settings import settings_from

    folder = folder.expanduser().resolve()
    with ExitStack() as connection:
        with showing_stages():
            connection.enter_context(connected())
            deployment.deploy(folder, settings_from().blocks, cores, calls_per_minute)
        print(f"Deployed to {get_current_settings().ui_url}/deployments. The inbox is {folder / 'inbox'}")
        if worker:
            deployment.become_worker(jobs)
