"""`foam-agent dashboard`."""

import secrets
import socket
from typing import Annotated

from typer import Option

from foam_agent.errors import RefusedError


def dashboard(
    port: Annotated[int, Option(min=0, max=65535, help="With 0, any free port.")] = 4300,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    name: Annotated[list[str] | None, Option(help="Another host name to answer to. Repeatable.")] = None,
) -> None:
    """Serve a read-only page of all runs, their progress and reports, and benchmark scores."""
    import uvicorn

    from foam_agent.interfaces.dashboard import app
    from foam_agent.runs.registry import Registry
    from foam_agent.runs.server import LocalServer
    from foam_agent.settings import settings_from

    settings = settings_from()
    token = settings.dashboard_token.get_secret_value() if settings.dashboard_token else secrets.token_hex(24)
    login = str(LocalServer(settings.home).login_file)
    pages = app.dashboard(Registry.of(settings), token, [*app.LOOPBACK, host, *(name or ())], login)
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        raise RefusedError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Give another --port."
        ) from error
    with listener:
        # A token of the user's own lasts, and so must stay out of a service's log.
        query = "token=$FOAM_AGENT_DASHBOARD_TOKEN" if settings.dashboard_token else f"token={token}"
        link = f"http://{host}:{listener.getsockname()[1]}/?{query}"
        print(
            f"The dashboard is at {link}\nWhoever has this link can read your runs. Ctrl-C stops it.",
            flush=True,
        )
        if host not in app.LOOPBACK:
            print("The link and the pages cross the network unencrypted. An SSH tunnel is safer.", flush=True)
        uvicorn.Server(uvicorn.Config(pages, log_level="warning", ws="none")).run([listener])
