"""Where each part of a problem comes from."""

from typing import Literal

from foam_agent.problem.parts import Part


class Source(Part):
    kind: Literal["stated", "looked_up", "derived", "assumed"]
    value: str = ""
    """The value that this note is about. Once a user changes that value, the note no longer holds."""
    reason: str = ""
    quote: str = ""
    """The words of the request that state it."""
    line: int | None = None
    """The line of the file that states it."""


Sources = dict[str, Source]
"""By the keys that lead to the value, joined with dots: `boundaries.inlet.speed`."""


def assumed(value: str, reason: str = "none is stated") -> Source:
    return Source(kind="assumed", value=value, reason=reason)


def derived(value: str, reason: str) -> Source:
    return Source(kind="derived", value=value, reason=reason)


def looked_up(value: str, reason: str) -> Source:
    return Source(kind="looked_up", value=value, reason=reason)
