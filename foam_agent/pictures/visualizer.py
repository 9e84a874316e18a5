"""The judgement that the Visualization Agent asks of a reasoner."""

from collections.abc import Sequence
from typing import Protocol

from foam_agent.pictures.description import Picture, Renderer
from foam_agent.pictures.survey import Survey
from foam_agent.problem.requirements import Output
from foam_agent.protocols import FailedScript


class Visualizer(Protocol):
    def pictures(self, wanted: Output, survey: Survey) -> list[Picture]:
        """What one request for pictures stands for. Empty if it names nothing in particular."""

    def picture_script(
        self, wanted: Output, survey: Survey, renderer: Renderer, failures: Sequence[FailedScript]
    ) -> str | None:
        """A program that draws what no description covers, given those that have failed."""
