"""Cures for what the review finds, where there is one right answer."""

from foam_agent.checks.determinacy import ATMOSPHERE, pressure_levels, pressure_of
from foam_agent.checks.findings import Finding
from foam_agent.openfoam import values
from foam_agent.openfoam.changes import Edit, Reason, guessed
from foam_agent.openfoam.conditions import imposing_entry
from foam_agent.repair.situation import Fixes, Situation


def set_entry(_: Situation, finding: Finding) -> Fixes:
    """The check worked out the entry's value along with its evidence."""
    if finding.file and finding.entry and len(finding.choices) == 1:
        reason = f"{finding.entry} must be {finding.choices[0]} to agree with the rest of the case"
        yield [Edit(file=finding.file, entry=finding.entry, value=finding.choices[0], reason=reason)]


def wall_function(_: Situation, finding: Finding) -> Fixes:
    for kind in finding.choices:
        yield [
            Edit(
                file=finding.file or "",
                entry=f"boundaryField/{patch}",
                value=f"{{ type {kind}; value uniform 0; }}",
                reason=f"The cells on '{patch}' are too thick to do without a wall function",
            )
            for patch in (finding.subject or "").split()
        ]


def one_pressure_level(situation: Situation, finding: Finding) -> Fixes:
    """An incompressible flow is the same at any level, and zero keeps the most digits."""
    start, file = situation.start_of(finding.file), finding.file or ""
    field, levels = start.fields[pressure_of(start)], pressure_levels(start)
    distinct = set(levels.values())
    if not start.is_incompressible:
        if len(distinct) == 1 and min(distinct) > 0:
            value, reason = (
                f"uniform {values.to_text(min(distinct))}",
                Reason("The flow starts at the outlet's pressure"),
            )
            yield [Edit(file=file, entry="internalField", value=value, reason=reason)]
        return
    is_mixed = len(distinct) == 2 and min(distinct) == 0 and ATMOSPHERE[0] < max(distinct) < ATMOSPHERE[1]
    if len(distinct) == 1 or is_mixed:
        because = guessed if is_mixed else Reason
        reason = because("Pressures are counted from the outlet's, since only differences matter")
        entries = [f"boundaryField/{patch.name}/{imposing_entry(field, patch)}" for patch in levels]
        yield [
            Edit(file=file, entry=entry, value="uniform 0", reason=reason)
            for entry in ("internalField", *entries)
        ]
