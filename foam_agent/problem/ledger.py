"""The ledger: each requirement beside what the finished case really holds."""

from typing import Literal

from pydantic import BaseModel

from foam_agent.problem.requirements import Requirement

Status = Literal["confirmed", "unmet", "unconfirmed", "models_word", "relaxed"]
"""Only `confirmed` lets a run exit with 0. `unmet` goes to the Reviewer. `relaxed` is a numerical setting
that had to give way for the run to be stable."""


class LedgerEntry(BaseModel, frozen=True):
    requirement: Requirement
    status: Status
    wanted: str = ""
    """The SI value or the setting, in words."""
    where: str = ""
    """The entry or the part of the mesh in which it lands."""
    found: str = ""
    """What is there, or why that cannot be told."""
    key: str = ""
    """Of a problem's value, where no words of a request state it."""


class Assumption(BaseModel, frozen=True):
    """Something that shapes the result and that the request left open."""

    subject: str
    value: str
    source: str


class Ledger(BaseModel, frozen=True):
    entries: tuple[LedgerEntry, ...] = ()
    assumptions: tuple[Assumption, ...] = ()

    @property
    def open_entries(self) -> list[LedgerEntry]:
        return [entry for entry in self.entries if entry.status != "confirmed"]
