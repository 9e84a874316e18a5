"""What earlier attempts say about the next one, and about the result."""

import re
from collections.abc import Sequence

from foam_agent.checks.findings import Finding, errors
from foam_agent.openfoam.changes import Change
from foam_agent.protocols import EarlierRepair, Repair

STALLED_AFTER = 3
_PHYSICS = re.compile(r"0(\.orig)?/|constant/|system/(.+/)?(fvOptions|setFieldsDict|blockMeshDict)")


def already_tried(repair: Repair, history: Sequence[EarlierRepair]) -> bool:
    return any(_substance(repair) == _substance(earlier.repair) for earlier in history)


def stalled(findings: Sequence[Finding], history: Sequence[EarlierRepair]) -> bool:
    """Whether the last few repairs all left exactly the same errors."""
    recent = history[-STALLED_AFTER:]
    return len(recent) == STALLED_AFTER and all(
        _faults(earlier.findings) == _faults(findings) for earlier in recent
    )


def guesses(repair: Repair, *, by_reasoner: bool) -> list[Change]:
    """What the repair chose for the flow with no evidence. No check can confirm a reasoner's physics."""
    return [
        change
        for change in repair.changes
        if change.basis == "guessed" or (by_reasoner and _PHYSICS.match(change.file))
    ]


def _substance(repair: Repair) -> set[str]:
    return {" ".join(change.model_dump_json(exclude={"reason"}).split()) for change in repair.changes}


def _faults(findings: Sequence[Finding]) -> set[tuple[str, str | None, str]]:
    return {(finding.code, finding.file, finding.message) for finding in errors(findings)}
