"""A problem as plain data whose values know where they come from, and the Problem that it becomes."""

import io
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from ruamel.yaml import YAML

from foam_agent.problem.file import stated_values
from foam_agent.problem.model import Problem
from foam_agent.problem.sources import Source

Data = dict[str, Any]

_HEADER = """\
# A draft of what was understood, in SI units. Put a value in place of each "?", add what was not read,
# and solve it with: foam-agent run --problem FILE
"""


@dataclass(frozen=True)
class Value:
    value: Any
    """NaN for a number that is missing, so that whatever is worked out from it is missing too."""
    kind: Literal["stated", "derived", "assumed"] = "stated"
    quote: str = ""
    reason: str = ""


MISSING = Value(math.nan)


def assumed(value: object, reason: str) -> Value:
    return Value(value, "assumed", reason=reason)


def made_of(value: object, *parts: Value | None, reason: str = "") -> Value:
    """Worked out from other values. It is as much an assumption as any of them."""
    given = [part for part in parts if part]
    quote = " … ".join(dict.fromkeys(part.quote for part in given if part.quote))
    reasons = "; ".join(dict.fromkeys(filter(None, [*(part.reason for part in given), reason])))
    is_assumed = any(part.kind == "assumed" for part in given)
    return Value(value, "assumed" if is_assumed else "derived" if reasons else "stated", quote, reasons)


def plain(data: Any) -> Any:
    if isinstance(data, Value):
        return plain(data.value)
    if isinstance(data, dict):
        items = {key: plain(item) for key, item in data.items()}
        return {key: item for key, item in items.items() if item is not None and item not in ({}, [])}
    if isinstance(data, list | tuple):
        return [plain(item) for item in data]
    if isinstance(data, float):
        return "?" if math.isnan(data) else float(f"{data:.12g}")
    return data


def noted_values(data: Any, key: str = "") -> Iterator[tuple[str, Value]]:
    if isinstance(data, Value):
        yield key, data
    elif isinstance(data, dict | list):
        for name, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from noted_values(item, f"{key}.{name}" if key else str(name))


def with_sources(problem: Problem, notes: dict[str, Value]) -> Problem:
    """A note on a part holds for each value within it, unless that has a note of its own."""
    sources = {}
    for key, value in stated_values(problem).items():
        holders = [place for place in notes if f"{key}.".startswith(f"{place}.")]
        if holders:
            note = notes[max(holders, key=len)]
            sources[key] = Source(kind=note.kind, value=value, reason=note.reason, quote=note.quote)
    return problem.model_copy(update={"sources": sources})


def draft_text(data: Data, doubts: Iterable[str]) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style, yaml.width, yaml.allow_unicode = None, 110, True
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.dump(plain(data), text)
    notes = "".join(f"# {' '.join(filter(str.isprintable, doubt.split()))}\n" for doubt in doubts)
    return _HEADER + notes + text.getvalue()


def understood(notes: dict[str, Value]) -> tuple[str, ...]:
    """Each quote once, with the first value that it gave."""
    lines: dict[str, str] = {}
    for key, note in notes.items():
        if note.quote:
            lines.setdefault(note.quote, f'{key} = {plain(note)}, from "{note.quote}"')
    return tuple(lines.values())
