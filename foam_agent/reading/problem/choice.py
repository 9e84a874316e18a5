"""Which builder makes the case, and the stop before a solve of something that was not understood."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from foam_agent.errors import RefusedError
from foam_agent.problem.requirements import BoundaryValue, Fluid, Requirement, Statement
from foam_agent.reading.details import with_details
from foam_agent.reading.problem.drafts import draft_text
from foam_agent.reading.problem.reading import ProblemReading

_MOST_LINES, _LONGEST_LINE = 12, 700


class Choice(BaseModel, frozen=True):
    builder: Literal["compiler", "tutorial", "none"]
    reason: str
    statements: tuple[Requirement, ...] = ()
    """For a compiled case: the reading's own, and a `Statement` for each doubt that `anyway` passed over."""


def choose_builder(reading: ProblemReading, lacks: str | None = None, *, anyway: bool = False) -> Choice:
    """`lacks` is what the compiler cannot build of the reading's problem, if anything."""
    if reading.for_tutorial:
        return Choice(builder="tutorial", reason=f"the request {reading.for_tutorial}")
    if not (reading.asks_answer or reading.has_own_shape or reading.is_cad):
        return Choice(
            builder="tutorial", reason="the request asks for no number, and has no shape of its own"
        )
    is_forced = anyway and (reading.asks_answer or reading.is_cad)
    if reading.problem and not lacks and (reading.is_complete or is_forced):
        doubts = tuple(Statement(quote=doubt) for doubt in (*reading.unread, *reading.questions))
        reason = "the request asks for an answer" if reading.asks_answer else "the request has its own shape"
        return Choice(
            builder="compiler", reason=reason, statements=(*map(with_details, reading.statements), *doubts)
        )
    reason = f"the compiler lacks {lacks}" if lacks else "the request is not a complete problem"
    # With no number at stake, the tutorial builder's own reading may yet take the whole request.
    may_try = (
        anyway or not reading.asks_answer or (lacks and not reading.has_own_shape)
    ) and not reading.is_cad
    return Choice(builder="tutorial" if may_try else "none", reason=reason)


def with_unread_of(
    reading: ProblemReading, requirements: Sequence[Requirement], unshown: Sequence[str] = ()
) -> ProblemReading | None:
    """For after the tutorial builder has read the request: the reading to stop with, if there is cause.

    `unshown` are the words for a shape or physics that the chosen tutorial does not have.
    """
    unread = [one.quote for one in requirements if isinstance(one, Statement) and not one.claim]
    unread += [words for words in unshown if not any(words in quote for quote in unread)]
    if not unread or not (reading.asks_answer or reading.has_own_shape):
        return None
    if reading.draft and not reading.for_tutorial:
        return reading
    read = dict.fromkeys(_meaning(one) for one in requirements if one.kind not in ("statement", "case_kind"))
    notes = [*(f"Read: {line}" for line in read), *(f'Not read: "{quote}"' for quote in unread)]
    return reading.model_copy(
        update={
            "unread": tuple(unread),
            "questions": (),
            "understood": tuple(read),
            "draft": reading.draft or draft_text(_outline(requirements), notes),
        }
    )


def _meaning(requirement: Requirement) -> str:
    held = _in_words(requirement.model_dump(exclude={"kind", "quote", "assumed"}, exclude_defaults=True))
    return f'{requirement.kind.replace("_", " ")}: {held}, from "{requirement.quote}"'


def _in_words(part: object) -> str:
    if isinstance(part, dict | list):
        return " ".join(map(_in_words, part.values() if isinstance(part, dict) else part))
    return f"{part:g}" if isinstance(part, float) else str(part)


def _outline(requirements: Sequence[Requirement]) -> dict[str, object]:
    """A problem to fill in, with the fluid and the inlet's speed where the request gives just one of each."""
    fluids = [one for one in requirements if isinstance(one, Fluid)]
    inflows = [one for one in requirements if isinstance(one, BoundaryValue) and one.boundary.role == "inlet"]
    speeds = [
        math.hypot(*one.value)
        for one in inflows
        if (one.field, one.measure) == ("U", "value") and one.is_uniform
    ]
    fluid = (
        fluids[0].model_dump(include={"name", "temperature"}, exclude_none=True)
        if len(fluids) == 1
        else {"name": "?"}
    )
    return {
        "dimensions": "?",
        "regions": {"fluid": {"fluid": fluid, "shape": {"type": "?"}}},
        "boundaries": {
            "inlet": {"at": "?", "type": "inlet", "speed": speeds[0] if len(speeds) == 1 else "?"},
            "outlet": {"at": "?", "type": "outlet"},
        },
    }


def not_understood(
    reading: ProblemReading, folder: Path, *, has_model: bool, lacks: str | None = None
) -> RefusedError:
    """Leaves the draft in the folder, and gives the error to stop with."""
    lines = ["Stopped before solving, since a number from a different problem is worse than none."]
    lines += account_of(reading, lacks)
    ways = ["say it in other words" if reading.unread else "add that to the request"]
    if reading.draft:
        (draft := folder / "problem.yaml").write_text(reading.draft, encoding="utf-8")
        ways.append(f"finish the draft and run it with --problem {draft}")
    ways += [] if has_model else ["let a language model read it, with --model NAME"]
    if reading.problem or reading.for_tutorial:
        ways.append("add --anyway to solve it as it was read, in doubt")
    return RefusedError("\n".join([*lines, *_section("To go on", ways)]))


def account_of(reading: ProblemReading, lacks: str | None = None) -> list[str]:
    return [
        *_section("Understood", reading.understood),
        *_section("Not understood", [f'"{quote}"' for quote in reading.unread]),
        *_section("Missing", [*reading.questions, *([f"The compiler lacks {lacks}."] if lacks else [])]),
    ]


def _section(title: str, lines: Sequence[str]) -> list[str]:
    more = [f"  and {len(lines) - _MOST_LINES} more"] if len(lines) > _MOST_LINES else []
    return (
        [f"{title}:", *(f"  {line[:_LONGEST_LINE]}" for line in lines[:_MOST_LINES]), *more] if lines else []
    )
