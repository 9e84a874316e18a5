"""Makes sure, on a study's planned case, that what it varies and what it measures mean something there."""

from collections.abc import Sequence

from foam_agent.audit.checkers import check
from foam_agent.checks.subject import Subject
from foam_agent.errors import RefusedError
from foam_agent.openfoam.case import Case
from foam_agent.problem.requirements import Requirement
from foam_agent.reading.changes.change import Earlier
from foam_agent.reading.changes.words import read_change as read_problem_change
from foam_agent.runs.record import RunRecord
from foam_agent.studies.points import Point, words_of
from foam_agent.studies.reading import read_change, unread

_NEED_A_PLACE = ("boundary_value", "boundary_condition", "initial_value", "material_property", "flow_number")


def refuse_unbound(points: Sequence[Point], case: Case, base: RunRecord) -> None:
    """Each value has to be read by the rules, as no model is asked, and has to have a place in the case."""
    for name, value in dict.fromkeys(pair for point in points for pair in point.items()):
        words = words_of({name: value})
        change = read_change(words, case, base.tutorial, base.requirements)
        setting = [each for each in change.requirements if each.kind not in ("output", "boundary_role")]
        if not setting or unread(setting):
            raise RefusedError(
                f'"{name}" cannot be varied: "{words}" is not read as a value of this case. '
                "Name it as a request would, such as Re, nu, inlet velocity or turbulence model."
            )
        if lack := _lack_of_place(setting, case, base):
            raise RefusedError(f'"{name}" cannot be varied in this case: {lack}.')


def refuse_unread(points: Sequence[Point], earlier: Earlier) -> None:
    """For a Problem. One bad value costs only its own point, but a name has to work for some value."""
    for name in points[0]:
        faults = (_fault(words_of({name: value}), earlier) for value in {point[name]: 0 for point in points})
        if (first := next(faults)) and all(faults):
            raise RefusedError(f'"{name}" cannot be varied. {first}')


def _fault(words: str, earlier: Earlier) -> str:
    try:
        change = read_problem_change(words, earlier)
        is_idle = not (change.problem and (change.values or change.statements))
    except RefusedError as error:
        return str(error).replace(", or use a model (--model)", "")
    return f'"{words}" sets no value.' if is_idle or change.answers else ""


def _lack_of_place(setting: Sequence[Requirement], case: Case, base: RunRecord) -> str:
    subject = Subject(case, [*setting, *base.requirements])
    entries = (check(each, subject) for each in setting if each.kind in _NEED_A_PLACE)
    return next((entry.found for entry in entries if entry.status == "unconfirmed"), "")
