"""Gives the record of an earlier release the fields for what it held in prose."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter

from foam_agent.openfoam.changes import Reason
from foam_agent.problem.requirements import Requirement
from foam_agent.reading.details import with_details, with_mark_as_field


def migrated(stored: Any) -> Any:
    """A record of today's comes back as it is. A change's basis needs no step: `Reason` reads its label."""
    if isinstance(stored, list):
        return [migrated(each) for each in stored]
    if not isinstance(stored, dict):
        return stored
    # The source of a problem's value has a quote and a kind as well, but also a reason.
    if {"quote", "kind"} <= stored.keys() and stored.keys().isdisjoint(("assumed", "reason")):
        return with_details(with_mark_as_field(_requirements().validate_python(stored)))
    if stored.get("kind") == "copy" and "basis" not in stored and "user's" in stored["reason"]:
        return stored | {"reason": Reason(stored["reason"], "requested")}
    return {key: migrated(value) for key, value in stored.items()}


@cache
def _requirements() -> TypeAdapter[Requirement]:
    return TypeAdapter(Requirement)
