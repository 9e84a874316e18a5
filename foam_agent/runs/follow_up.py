"""What a run's record keeps of the earlier run, or the user's case, that it changes."""

from pathlib import Path

from pydantic import BaseModel

from foam_agent.openfoam.changes import Change
from foam_agent.problem.ledger import Assumption
from foam_agent.problem.requirements import Requirement
from foam_agent.reading.changes.alteration import Alteration

AS_IT_IS = "The same case"
"""The request of a follow-up that changes nothing."""


class Superseded(BaseModel, frozen=True):
    """An earlier statement that gives way to a newer one."""

    requirement: Requirement
    rule: str
    may_hold: bool = False
    """It is no longer imposed, but goes back into the ledger if the finished case still meets it."""

    def as_assumption(self, found: str = "") -> Assumption:
        return Assumption(
            subject=f'Earlier "{" ".join(self.requirement.quote.split())}"',
            value=self.rule + (f" (now {found})" if found else ""),
            source="follow-up",
        )


class FollowUp(BaseModel, frozen=True):
    origin: Path
    given: Alteration | None = None
    """The change as data, where a study gives it and no words need reading."""
    is_level: bool = False
    """Whether it is one level of a mesh study, and so is solved on that mesh alone."""
    earlier: tuple[str, ...] = ()
    """The requests that led up to this one, oldest first."""
    change: Alteration = Alteration()
    reshapes: bool = False
    """Whether the change bears on the geometry or the cells."""
    superseded: tuple[Superseded, ...] = ()
    guesses: tuple[Change, ...] = ()
    """What the repairs of the earlier runs chose for a user's own case with no evidence."""
