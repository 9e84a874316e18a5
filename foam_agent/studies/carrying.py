"""What a follow-up takes over from the earlier run, and what it says of that in the ledger."""

from collections.abc import Sequence

from foam_agent.audit.checkers import check
from foam_agent.checks.controls import Controls
from foam_agent.checks.subject import Subject
from foam_agent.meshing.specification import of_kind
from foam_agent.openfoam.case import Case
from foam_agent.problem.ledger import Assumption
from foam_agent.problem.requirements import Cells, Refinement, Requirement, TimeControl
from foam_agent.runs.follow_up import Superseded
from foam_agent.runs.record import RunRecord
from foam_agent.runs.result import open_guesses
from foam_agent.runs.values import Specification, Submission


def carried_over(earlier: RunRecord, submission: Submission) -> Specification:
    assert submission.follows
    specification, requirements = Specification.of(earlier), list(earlier.requirements)
    # With no preflight, it is not yet known which of these the earlier case still meets.
    if earlier.follows and not earlier.ledger.entries:
        requirements += [each.requirement for each in earlier.follows.superseded if each.may_hold]
    inherited = {"earlier": tuple(specification.requests), "guesses": tuple(open_guesses(earlier))}
    return Specification.of(submission).replace(
        source_case=earlier.source_case,
        mesh_file=earlier.mesh_file,
        plan=earlier.plan,
        accuracy=earlier.settings.get("accuracy") or earlier.accuracy,
        requirements=requirements,
        follows=submission.follows.model_copy(update=inherited),
    )


def hold_end_time(specification: Specification, case: Case) -> Specification:
    """A tutorial's end time follows the flow's time scale. A user's own is their choice."""
    controls = Controls.of(case)
    is_stated = any(each.setting == "end" for each in of_kind(TimeControl, specification.requirements))
    if not (specification.source_case and controls.end) or controls.steady or is_stated:
        return specification
    end = TimeControl(quote=f"the case's own end time, {controls.end:g} s", setting="end", value=controls.end)
    return specification.replace(requirements=(*specification.requirements, end))


def drop_time_controls(specification: Specification) -> Specification:
    """For a change between steady and transient, after which seconds would count as iterations."""
    assert specification.follows
    stated = specification.follows.change.requirements
    stale = [each for each in of_kind(TimeControl, specification.requirements) if each not in stated]
    rule = "gives way, as a steady run counts iterations and a transient one seconds"
    return _superseding(specification, stale, rule)


def restate_cells(specification: Specification, cells: int, quote: str) -> Specification:
    """After all cells were scaled, their new number is what later follow-ups have to keep."""
    stale = [
        each
        for each in specification.requirements
        if isinstance(each, Cells) or (isinstance(each, Refinement) and each.cell_size)
    ]
    rest = _superseding(specification, stale, f'is replaced by "{quote}"')
    return rest.replace(requirements=(*rest.requirements, Cells(quote=quote, count=cells, bound="about")))


def reinstate(specification: Specification, case: Case) -> tuple[Specification, list[Assumption]]:
    """Puts back the earlier statements that the prepared case still meets, and accounts for the others."""
    if not (follows := specification.follows):
        return specification, []
    requirements = list(specification.requirements)
    subject, superseded, notes = Subject(case, list(requirements)), [], []
    for earlier in follows.superseded:
        entry = check(earlier.requirement, subject) if earlier.may_hold else None
        if entry and entry.status == "confirmed":
            requirements.append(earlier.requirement)
        else:
            superseded.append(earlier)
            notes.append(earlier.as_assumption(entry.found if entry else ""))
    follows = follows.model_copy(update={"superseded": tuple(superseded)})
    return specification.replace(requirements=requirements, follows=follows), list(dict.fromkeys(notes))


def _superseding(specification: Specification, stale: Sequence[Requirement], rule: str) -> Specification:
    follows = specification.follows
    assert follows
    superseded = (*follows.superseded, *(Superseded(requirement=each, rule=rule) for each in stale))
    return specification.replace(
        requirements=[each for each in specification.requirements if each not in stale],
        follows=follows.model_copy(update={"superseded": superseded}),
    )
