"""Have a language model read a change of a compiled run, and check its work."""

import json
import math
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from foam_agent.errors import RefusedError
from foam_agent.problem import requirements
from foam_agent.problem.file import problem_text
from foam_agent.problem.model import Problem
from foam_agent.problem.requirements import NamedEntry, Resources, TimeControl
from foam_agent.problem.units import find_quantities
from foam_agent.reading.changes.change import Change
from foam_agent.reading.changes.flow import forget_reynolds
from foam_agent.reading.claims import spans_of
from foam_agent.reading.model.client import ModelClient
from foam_agent.reading.model.schemas import outline
from foam_agent.reading.problem.drafts import Value


class NewValue(requirements.Part):
    key: str
    """The keys that lead to a value or a part, joined with dots: regions.water.shape.to"""
    value: str
    """As JSON: "2 m/s" with its quotes, [0, 1], {"type": ...}, or null to remove it."""
    quote: str = ""
    """The request's words for it, verbatim. Empty for an assumption."""
    reason: str = ""
    """How it was worked out from the quote, or why it was assumed."""


class ChangeReply(requirements.Part):
    values: list[NewValue] = Field(default_factory=list)
    statements: list[Resources | TimeControl | NamedEntry] = Field(default_factory=list)
    unread: list[str] = Field(default_factory=list)
    """Quotes that could change the result, and that nothing above holds."""
    questions: list[str] = Field(default_factory=list)


def read_by_model(words: str, blank: Change, client: ModelClient) -> Change:
    """A fault that the model does not mend when told of it becomes a question."""
    earlier = blank.earlier
    reply = client.ask(
        "problem_change",
        ChangeReply,
        objection=lambda reply: " ".join(_faults(words, reply, blank)),
        request=words,
        problem=problem_text(earlier.problem.model_copy(update={"sources": {}})),
        outline=outline(Problem),
        regime=earlier.regime,
    )
    change = _change_of(reply, blank)
    change.questions += _faults(words, reply, blank)
    if not change.questions:
        forget_reynolds(change)
    return change


def _change_of(reply: ChangeReply, blank: Change) -> Change:
    change = Change(blank.earlier, dict(blank.values), [*reply.statements])
    change.unread, change.questions = list(reply.unread), list(reply.questions)
    for one in reply.values:
        value = _parsed(one.value)
        if not one.quote:
            change.put(one.key, Value(value, "assumed", reason=one.reason or "the model's choice"))
        else:
            change.put(one.key, Value(value, "derived" if one.reason else "stated", one.quote, one.reason))
    return change


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _faults(words: str, reply: ChangeReply, blank: Change) -> Iterator[str]:
    quotes = [*(one.quote for one in reply.values), *(one.quote for one in reply.statements), *reply.unread]
    for quote in filter(None, quotes):
        if not spans_of(words, quote):
            yield f'"{quote[:80]}" is not in the request.'
    spans = [span for quote in filter(None, quotes) for span in spans_of(words, quote)]
    for number in find_quantities(words):
        if not number.spelled and not any(start < number.end and number.start < end for start, end in spans):
            yield f'No quote holds "{words[number.start : number.end]}".'
    for one in reply.values:
        held = [value for found in find_quantities(one.value) for value in found.values]
        for number in find_quantities(one.quote) if not one.reason else ():
            if not all(
                any(math.isclose(value, own, rel_tol=1e-3) for own in held) for value in number.values
            ):
                yield f'{one.key[:80]} lacks a number of "{one.quote[:80]}". Keep its unit, or give a reason.'
    try:
        blank.earlier.regime_of(_change_of(reply, blank).problem)
    except RefusedError as error:
        yield str(error)
