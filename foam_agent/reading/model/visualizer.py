"""A language model describes the pictures that a request wants, and writes scripts for the unusual ones."""

from collections.abc import Sequence
from dataclasses import dataclass

from foam_agent.pictures.description import Picture, Renderer
from foam_agent.pictures.survey import Survey
from foam_agent.problem.requirements import Output
from foam_agent.protocols import FailedScript
from foam_agent.reading.model.client import ModelClient
from foam_agent.reading.model.replies import Reply


class Pictures(Reply):
    pictures: list[Picture]


class PictureScript(Reply):
    script: str
    """The whole Python program, with no Markdown around it."""


@dataclass(frozen=True)
class ModelVisualizer:
    client: ModelClient

    def pictures(self, wanted: Output, survey: Survey) -> list[Picture]:
        def objection(reply: Pictures) -> str:
            named = {each.field for each in reply.pictures if each.field and each.kind != "script"}
            unknown = sorted(named - {*survey.fields, "vorticity"})
            return f"the results have no field {', '.join(unknown)}" if unknown else ""

        return self.client.ask(
            "pictures", Pictures, objection=objection, wanted=wanted, survey=survey
        ).pictures

    def picture_script(
        self, wanted: Output, survey: Survey, renderer: Renderer, failures: Sequence[FailedScript]
    ) -> str | None:
        return self.client.ask(
            "picture_script",
            PictureScript,
            wanted=wanted,
            survey=survey,
            renderer=renderer,
            failures=failures,
        ).script
