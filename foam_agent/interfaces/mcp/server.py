"""The MCP server: its tools, and how their faults reach the assistant."""

import inspect
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.mcpserver.tools import Tool
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations
from pydantic import ValidationError

from foam_agent.errors import FoamAgentError
from foam_agent.interfaces.mcp.building import Building
from foam_agent.interfaces.mcp.parts import Parts
from foam_agent.interfaces.mcp.problems import Problems
from foam_agent.interfaces.mcp.running import Running
from foam_agent.interfaces.mcp.schemas import compact
from foam_agent.interfaces.mcp.service import Service
from foam_agent.interfaces.mcp.workspace import Workspace

_INSTRUCTIONS = """\
Foam-Agent builds, runs and checks OpenFOAM simulations. You reason; its code writes the case and judges
it.

For a user's own geometry, or to get a number: problem_schema, inspect (for a CAD file), run_problem, status.
For a known case or physics that a problem cannot hold: search_tutorials, start_case, state_requirements,
mesh, edit (only for what requirements cannot say), start_run, status. Each step first does any earlier one
that is due. Then verdict, quantities and pictures. For a plain request with its numbers stated, run_request
does it all.

Work that takes long answers with the state `working`: call status until it ends. A case does one thing
at a time.

Only the state `done` means solved with every requirement confirmed. With `in_doubt`, mend what is open
or give the user the doubts along with the result. Always tell the user what was assumed. Never reword
the request, or leave out a demand, to get `done`."""
_MOST_PROBLEMS = 10


class Server(MCPServer[Any]):
    def __init__(self, workspace: Path) -> None:
        service = Service(Workspace(workspace))
        building, running, problems = Building(service), Running(service), Problems(service)
        tools = [
            _tool(building.search_tutorials, only_reads=True),
            _tool(building.read_file, only_reads=True),
            _tool(Parts(workspace).inspect, only_reads=True),
            _tool(problems.problem_schema, only_reads=True),
            _tool(problems.run_problem),
            _tool(building.start_case),
            _tool(building.state_requirements),
            _tool(building.mesh),
            _tool(building.edit),
            _tool(running.preflight),
            _tool(running.start_run),
            _tool(running.status, only_reads=True),
            _tool(running.cancel),
            _tool(running.verdict, only_reads=True),
            _tool(running.quantities, only_reads=True),
            _tool(running.pictures),
            _tool(running.run_request),
        ]
        self._parameters = {tool.name: list(tool.parameters["properties"]) for tool in tools}
        super().__init__(
            "foam-agent",
            instructions=_INSTRUCTIONS,
            version=version("foam-agent"),
            tools=tools,
            log_level="WARNING",
        )

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        """The SDK would pass over a misspelt parameter, and hide the message of an error not its own."""
        known = self._parameters.get(name, list(arguments))
        if unknown := [each for each in arguments if each not in known]:
            raise ToolError(f"{name} has no parameter {', '.join(unknown)}. It takes {', '.join(known)}.")
        try:
            return await super().call_tool(name, arguments, context)
        except ToolError as error:
            if isinstance(cause := error.__cause__, ValidationError):
                raise ToolError(_problems(cause)) from None
            if isinstance(cause, FoamAgentError | OSError):
                raise ToolError(str(cause).encode(errors="replace").decode()) from None
            raise


def _tool(function: Callable[..., object], *, only_reads: bool = False) -> Tool:
    hints = ToolAnnotations(read_only_hint=only_reads, destructive_hint=False, open_world_hint=False)
    tool = Tool.from_function(
        function, description=inspect.getdoc(function), annotations=hints, structured_output=False
    )
    tool.parameters = compact(tool.parameters)
    return tool


def _problems(error: ValidationError) -> str:
    problems = error.errors(include_input=False)[:_MOST_PROBLEMS]
    return "\n".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in problems)
