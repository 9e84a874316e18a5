"""The baseline of the method's experiments: the model writes a whole case from the request alone."""

from foam_agent.errors import FoamAgentError
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change
from foam_agent.openfoam.script import RESTORE_FIELDS, Script, Step
from foam_agent.reading.model.client import ModelClient
from foam_agent.reading.model.replies import WholeFiles
from foam_agent.reading.safety import unsafe_reason


class WholeCase(WholeFiles):
    script: Script

    def changes(self) -> list[Change]:
        # The fields are kept in 0.orig, so that a step such as setFields never overwrites what was written.
        own = (step for step in self.script.initialise if step.application != RESTORE_FIELDS)
        script = self.script.model_copy(update={"initialise": (Step(application=RESTORE_FIELDS), *own)})
        return [*super().changes(), script.as_change("The model's commands")]


def write_case(client: ModelClient, request: str, case: Case) -> list[Change]:
    """For an empty case. The model is asked again only if what it wrote may not be run."""

    def fault(reply: WholeCase) -> str:
        return unsafe_reason(case, reply.changes(), allow_code=client.settings.allow_code)

    reply = client.ask(
        "zero_shot", WholeCase, objection=fault, request=request, installation=case.installation
    )
    if reason := fault(reply):
        raise FoamAgentError(f"The model's case was not run: {reason}")
    return reply.changes()
