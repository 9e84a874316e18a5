"""A language model writes the Gmsh script for a shape that no typed geometry covers."""

from collections.abc import Sequence
from dataclasses import dataclass

from foam_agent.protocols import Context, FailedScript
from foam_agent.reading.model.client import ModelClient
from foam_agent.reading.model.replies import Reply


class GmshScript(Reply):
    script: str
    """The whole Python program, with no Markdown around it."""


@dataclass(frozen=True)
class ModelMesher:
    client: ModelClient

    def gmsh_script(self, context: Context, failures: Sequence[FailedScript]) -> str | None:
        boundaries = (getattr(each, "boundary", None) for each in context.requirements)
        names = sorted({boundary.name for boundary in boundaries if boundary and boundary.name})
        return self.client.ask(
            "gmsh", GmshScript, request=context.request, names=names, failures=failures
        ).script
