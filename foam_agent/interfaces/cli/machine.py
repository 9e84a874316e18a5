"""The commands that set up and examine this machine."""

import os
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from foam_agent.errors import RefusedError

if TYPE_CHECKING:
    from foam_agent.openfoam.installation import Installation


def local_installation(case: Path | None = None) -> "Installation":
    """The installation for a user's case or else for requests, in commands that need no Prefect server."""
    from foam_agent.openfoam.provision import case_installation, provide_installation
    from foam_agent.settings import settings_from

    settings = settings_from()
    provide = partial(case_installation, case) if case else provide_installation
    return provide(settings.home, settings.openfoam, settings.tutorials, partial(print, file=sys.stderr))


def setup() -> None:
    """Install what is missing: OpenFOAM, the meshing and drawing libraries, and the knowledge base."""
    from foam_agent.knowledge.base import KnowledgeBase
    from foam_agent.openfoam.graphics import provide_graphics
    from foam_agent.settings import settings_from

    settings, installation, progress = settings_from(), local_installation(), partial(print, file=sys.stderr)
    provide_graphics(settings.home, progress)
    knowledge = KnowledgeBase.open(installation, settings.home, settings.embedding_model, progress)
    print(f"Ready: OpenFOAM {installation.version}, with {len(knowledge.tutorials)} tutorials indexed.")


def doctor() -> None:
    """Try each part of the set-up, and say how to mend what is broken. Installs nothing."""
    from foam_agent.interfaces.cli.diagnosis import examine
    from foam_agent.settings import settings_from

    healthy = True
    for part in examine(settings_from()):
        print(f"{'ok' if part.healthy else 'FAULT':<6}{part.name:<16}{part.detail}")
        healthy &= part.healthy
    raise typer.Exit(0 if healthy else 1)


def index(
    rebuild: Annotated[bool, Option("--rebuild", help="Build it even if it seems current.")] = False,
) -> None:
    """Build the knowledge base from the installed tutorials."""
    from foam_agent.flows.index import index as index_flow
    from foam_agent.interfaces.cli.stages import showing_stages

    with showing_stages():
        tutorials = index_flow(rebuild)
    print(f"The knowledge base holds {tutorials} tutorials.")


def execute(command: Annotated[list[str], Argument(help="A program and its arguments.")]) -> None:
    """Run a command in the OpenFOAM environment."""
    from foam_agent.openfoam.installation import keyless

    # This is the user's own command in the user's own shell, so it keeps the whole environment.
    installation = local_installation(Path.cwd())
    others = {name: os.environ[name] for name in os.environ.keys() - keyless(os.environ).keys()}
    environment = others | installation.environment() | installation.allowing_spaces(Path.cwd())
    environment["PATH"] += os.pathsep + os.path.dirname(sys.executable)  # noqa: PTH120
    try:
        os.execvpe(command[0], command, environment)
    except OSError as error:
        raise RefusedError(f"Cannot run {command[0]}: {error.strerror}") from error
