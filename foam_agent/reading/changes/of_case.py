"""From a follow-up's words to a change of a tutorial's run, or of a user's own case."""

import re
from collections.abc import Sequence

from foam_agent.errors import RefusedError
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.inputs import built_mesh, is_steady
from foam_agent.problem.requirements import Requirement
from foam_agent.protocols import Architect, Context, Reading
from foam_agent.reading.changes.alteration import Alteration
from foam_agent.reading.changes.factors import read_relative
from foam_agent.reading.claims import with_unclaimed_numbers
from foam_agent.reading.rules.multiples import without_carrying_on
from foam_agent.reading.rules.reasoner import MAX_REQUEST_CHARACTERS, RulesReasoner

_ADDING = re.compile(r"\b(?:add|another|second|third|extra|also)\b", re.IGNORECASE)
_SPOKEN = {
    "y_plus(_min|_max)?": "y+",
    "nusselt": "Nusselt number",
    "force_[xyz]|side_force": "forces",
    "heat_flow": "wall heat flux",
    "average_t": "mean temperature at the outlet",
}
"""The words that ask for a quantity, where its name in a record is not those words."""


def read_change(
    words: str,
    case: Case,
    tutorial: Tutorial | None,
    older: Sequence[Requirement],
    model: Architect | None = None,
) -> Alteration:
    """The rules read first, and a model is asked only if they leave something unread."""
    relative, rest = read_relative(without_carrying_on(words), case, older)
    reading = Reading(requirements=())
    if re.search(r"\w", re.sub(r"\b(?:and|with)\b", "", rest)):
        context = Context(rest, case, _as_it_now_is(tutorial, case))
        is_too_long = model and len(rest) > MAX_REQUEST_CHARACTERS
        reading = reading if is_too_long else _read(RulesReasoner(), context)
        if model and (is_too_long or unread(reading.requirements)):
            reading = _read(model, context)
    found = (*relative.requirements, *reading.requirements)
    return Alteration(
        requirements=found,
        refinement=relative.refinement,
        files=reading.files,
        adds_body=bool(_ADDING.search(words)),
    )


def request_for(name: str) -> str:
    """The follow-up that adds a quantity, given by its name in a record or in words."""
    spoken = (words for key, words in _SPOKEN.items() if re.fullmatch(key, name, re.IGNORECASE))
    words = next(spoken, " ".join(name.replace("_", " ").split()))
    return f"Report the {re.sub(r'(?i)^the ', '', words)}"


def unread(requirements: Sequence[Requirement]) -> list[Requirement]:
    """Those that change nothing in a case."""
    return [each for each in requirements if each.kind in ("statement", "case_kind")]


def refuse_if_empty(change: Alteration) -> None:
    """Solving the earlier case again would answer a question that nobody asked."""
    idle = unread(change.requirements)
    if idle and len(idle) == len(change.requirements) and change.refinement == 1 and not change.files:
        raise RefusedError(
            f'No change to the case could be read from "{" ".join(idle[0].quote.split())}". '
            "Give the new value, or use a model (--model)."
        )


def _read(reader: Architect, context: Context) -> Reading:
    reading = reader.read(context)
    claimed = with_unclaimed_numbers(context.request, reading.requirements)
    return Reading(requirements=tuple(claimed), files=reading.files)


def _as_it_now_is(tutorial: Tutorial | None, case: Case) -> Tutorial | None:
    if not (tutorial and (mesh := built_mesh(case))):
        return tutorial
    patches = tuple(patch.name for patch in mesh.facts.patches)
    return tutorial.model_copy(update={"patches": patches, "steady": is_steady(case)})
