"""`foam-agent dashboard`."""

import socket
from typing import Annotated

from typer import Option

from foam_agent.errors import RefusedError


def dashboard(
    port: Annotated[int, Option(min=0, max=65535, help="With 0, any free port.")] = 4300,
    host: Annotated[str, Option(help="The address to listen on. There is no login.")] = "127.0.0.1",
    name: Annotated[list[str] | None, Option(help="Another host name to answer to. Repeatable.")] = None,
) -> None:
    """Serve a read-only page of all runs, their progress and reports, and benchmark scores."""
    import uvicorn

    from foam_agent.interfaces.dashboard import app
    from foam_agent.runs.registry import Registry
    from foam_agent.settings import settings_from

    pages = app.dashboard(Registry.of(settings_from()), [*app.LOOPBACK, host, *(name or ())])
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        raise RefusedError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Give another --port."
        ) from error
    with listener:
        print(f"The dashboard is at http://{host}:{listener.getsockname()[1]}. Ctrl-C stops it.", flush=True)
        if host not in app.LOOPBACK:
            print("Anyone who can reach this address can read every run's files.", flush=True)
        uvicorn.Server(uvicorn.Config(pages, log_level="warning", ws="none")).run([listener])
