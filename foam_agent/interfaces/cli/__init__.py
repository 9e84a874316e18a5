"""The `foam-agent` command. Each command imports what it needs when it runs, which keeps `--help` instant."""

import atexit
import gc
import logging
import os
import sys

import typer

from foam_agent.errors import FoamAgentError
from foam_agent.interfaces.cli import bench, dashboard, deploy, machine, mcp, parts, runs, server, studies


def application() -> typer.Typer:
    app = typer.Typer(
        help="From a flow described in plain words to a checked OpenFOAM result.",
        epilog="Exit codes: 0 done; 1 failed; 2 input refused; 3 solved, but unconfirmed or in doubt.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for command in (
        runs.run,
        runs.schema,
        parts.inspect,
        runs.check,
        runs.fix,
        runs.resume,
        runs.replay,
        studies.sweep,
        studies.refine,
        bench.bench,
        machine.setup,
        machine.doctor,
        machine.index,
        dashboard.dashboard,
        deploy.deploy,
        mcp.mcp,
    ):
        app.command()(command)
    passing_all_on = {"ignore_unknown_options": True, "allow_interspersed_args": False}
    app.command("exec", context_settings=passing_all_on)(machine.execute)
    app.add_typer(server.commands(), name="server")
    return app


def main() -> None:
    # Prefect's log still reaches its UI. In the terminal, the stages and the summary take its place.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    # Prefect's background threads would print a traceback for each message that a lost server misses.
    os.environ.setdefault("PREFECT_LOGGING_INTERNAL_LEVEL", "CRITICAL")
    logging.raiseExceptions = False
    os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")
    os.environ.setdefault("DO_NOT_TRACK", "1")
    # Importing Prefect makes a million lasting objects. Searching them for cycles, over and over and once
    # more at the end, takes a tenth of a small run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        application()(prog_name="foam-agent")
    except FoamAgentError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        print(error, file=sys.stderr)
        sys.exit(1)
