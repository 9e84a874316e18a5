"""`foam-agent server`: the local Prefect server."""

from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from foam_agent.runs.server import LocalServer


def commands() -> typer.Typer:
    app = typer.Typer(help="The local Prefect server, which runs use when PREFECT_API_URL is not set.")
    app.callback(invoke_without_command=True)(_start_by_default)
    for command in (start, status, stop):
        app.command()(command)
    return app


def start() -> None:
    """Start it, if it is not running. This is also what `foam-agent server` does."""
    _server().start()
    status()


def status() -> None:
    """Say where it listens and where its login is. Exits with 1 if it is not running."""
    server = _server()
    if (listening := server.status()) is None:
        print("The local Prefect server is not running.")
        raise typer.Exit(1)
    print(f"The local Prefect server is at {listening.url}. Its login is in {server.login_file}")


def stop() -> None:
    """Stop it. Its history is kept."""
    print(
        "Stopped the local Prefect server."
        if _server().stop()
        else "The local Prefect server is not running."
    )


def _start_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        start()


def _server() -> "LocalServer":
    from foam_agent.runs.server import LocalServer
    from foam_agent.settings import settings_from

    return LocalServer(settings_from().home)
