"""`foam-agent mcp`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from foam_agent.errors import RefusedError


def mcp(
    workspace: Annotated[
        Path, Option(help="The folder whose files the assistant may read. Cases go under its runs/.")
    ] = Path(),
) -> None:
    """Serve Foam-Agent's tools to an assistant, by the Model Context Protocol on stdin and stdout."""
    from foam_agent.interfaces.mcp.server import Server

    root = workspace.expanduser().resolve()
    # Some clients start their servers there.
    if root == root.parent:
        raise RefusedError("The workspace would be the whole file system. Give --workspace a folder.")
    root.mkdir(parents=True, exist_ok=True)
    Server(root).run()
