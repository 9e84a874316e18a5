"""Reads a sweep's points against its planned case, and refuses a name that means nothing there."""

from collections.abc import Sequence
from functools import cache

from foam_agent.audit.checkers import check
from foam_agent.checks.subject import Subject
from foam_agent.errors import RefusedError
from foam_agent.openfoam.case import Case
from foam_agent.problem.requirements import Requirement
from foam_agent.reading.changes.alteration import Alteration
from foam_agent.reading.changes.change import Earlier
from foam_agent.reading.changes.of_case import read_change, unread
from foam_agent.reading.changes.words import read_point
from foam_agent.runs.record import RunRecord
from foam_agent.studies.points import Point, words_of

_NEED_A_PLACE = ("boundary_value", "boundary_condition", "initial_value", "material_property", "flow_number")


def changes_of_case(points: Sequence[Point], case: Case, base: RunRecord) -> list[Alteration | None]:
    """Each value has to be read by the rules, as no model is asked, and has to have a place in the case."""

    @cache
    def read(words: str) -> Alteration:
        return read_change(words, case, base.tutorial, base.requirements)

    for name, value in dict.fromkeys(pair for point in points for pair in point.items()):
        words = words_of({name: value})
        setting = [each for each in read(words).requirements if each.kind not in ("output", "boundary_role")]
        if not setting or unread(setting):
            raise RefusedError(
                f'"{name}" cannot be varied: "{words}" is not read as a value of this case. '
                "Name it as a request would, such as Re, nu, inlet velocity or turbulence model."
            )
        if lack := _lack_of_place(setting, case, base):
            raise RefusedError(f'"{name}" cannot be varied in this case: {lack}.')
    return [read(words_of(point)) for point in points]


def changes_of_problem(points: Sequence[Point], earlier: Earlier) -> list[Alteration | None]:
    """One bad value costs only its own point, which gets None. But a name has to work for some value."""
    for name in points[0]:
        faults = (_fault({name: value}, earlier) for value in dict.fromkeys(point[name] for point in points))
        if (first := next(faults)) and all(faults):
            raise RefusedError(f'"{name}" cannot be varied. {first}')
    return [_change(point, earlier) for point in points]


def _change(point: Point, earlier: Earlier) -> Alteration | None:
    try:
        return read_point(point, earlier).alteration
    except RefusedError:
        return None


def _fault(point: Point, earlier: Earlier) -> str:
    try:
        change = read_point(point, earlier)
        is_idle = not (change.problem and (change.values or change.statements))
    except RefusedError as error:
        return str(error).replace(", or use a model (--model)", "")
    return f'"{words_of(point)}" sets no value.' if is_idle or change.answers else ""


def _lack_of_place(setting: Sequence[Requirement], case: Case, base: RunRecord) -> str:
    subject = Subject(case, [*setting, *base.requirements])
    entries = (check(each, subject) for each in setting if each.kind in _NEED_A_PLACE)
    return next((entry.found for entry in entries if entry.status == "unconfirmed"), "")
