"""What a follow-up's record takes over from the earlier one, and what it says of that in the ledger."""

from foam_agent.audit.checkers import check
from foam_agent.checks.controls import Controls
from foam_agent.checks.subject import Subject
from foam_agent.meshing.specification import of_kind
from foam_agent.openfoam.case import Case
from foam_agent.problem.ledger import Assumption
from foam_agent.problem.requirements import Cells, Refinement, TimeControl
from foam_agent.runs.follow_up import Superseded
from foam_agent.runs.record import RunRecord


def carry_over(earlier: RunRecord, record: RunRecord) -> None:
    assert record.follows
    record.source_case, record.mesh_file = earlier.source_case, earlier.mesh_file
    record.plan, record.meshing, record.unwritten = earlier.plan, earlier.meshing, earlier.unwritten
    record.requirements = list(earlier.requirements)
    record.follows.earlier = earlier.requests
    # One that no preflight has ruled on is still owed.
    if earlier.follows and not earlier.ledger.entries:
        record.requirements += [each.requirement for each in earlier.follows.superseded if each.may_hold]


def hold_end_time(record: RunRecord, case: Case) -> None:
    """A tutorial's end time follows the flow's time scale. A user's own is their choice."""
    controls = Controls.of(case)
    is_stated = any(each.setting == "end" for each in of_kind(TimeControl, record.requirements))
    if record.source_case and controls.end and not (controls.steady or is_stated):
        quote = f"the case's own end time, {controls.end:g} s"
        record.requirements.append(TimeControl(quote=quote, setting="end", value=controls.end))


def drop_time_controls(record: RunRecord) -> None:
    """For a change between steady and transient, after which seconds would count as iterations."""
    assert record.follows
    rule = "gives way, as a steady run counts iterations and a transient one seconds"
    stale = [
        each
        for each in of_kind(TimeControl, record.requirements)
        if each not in record.follows.change.requirements
    ]
    record.requirements = [each for each in record.requirements if each not in stale]
    record.follows.superseded += [Superseded(requirement=each, rule=rule) for each in stale]


def restate_cells(record: RunRecord, cells: int, quote: str) -> None:
    """After all cells were scaled, their new number is what later follow-ups have to keep."""
    assert record.follows
    stale = [
        each
        for each in record.requirements
        if isinstance(each, Cells) or (isinstance(each, Refinement) and each.cell_size)
    ]
    record.requirements = [each for each in record.requirements if each not in stale]
    record.requirements.append(Cells(quote=quote, count=cells, bound="about"))
    rule = f'is replaced by "{quote}"'
    record.follows.superseded += [Superseded(requirement=each, rule=rule) for each in stale]


def reinstate(record: RunRecord, case: Case) -> list[Assumption]:
    """Puts back the earlier statements that the prepared case still meets, and accounts for the others."""
    if not record.follows:
        return []
    subject, notes = Subject(case, list(record.requirements)), []
    for fate in list(record.follows.superseded):
        entry = check(fate.requirement, subject) if fate.may_hold else None
        if entry and entry.status == "confirmed":
            record.follows.superseded.remove(fate)
            record.requirements.append(fate.requirement)
        else:
            notes.append(fate.as_assumption(entry.found if entry else ""))
    return list(dict.fromkeys(notes))
