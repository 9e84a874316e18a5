"""From a follow-up's words to a change of the earlier case."""

import re
from collections.abc import Sequence

from foam_agent.errors import RefusedError
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.inputs import built_mesh, is_steady
from foam_agent.problem.requirements import Requirement
from foam_agent.protocols import Architect, Context, Reading
from foam_agent.reading.claims import with_unclaimed_numbers
from foam_agent.reading.rules.multiples import without_carrying_on
from foam_agent.reading.rules.reasoner import MAX_REQUEST_CHARACTERS, RulesReasoner
from foam_agent.runs.follow_up import Alteration
from foam_agent.studies.relative import read_relative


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
    return Alteration(requirements=found, refinement=relative.refinement, files=reading.files)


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
