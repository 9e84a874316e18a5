"""The way in: the rules read a change first, and a model is asked only if they leave some of it unread."""

from collections.abc import Mapping

from foam_agent.errors import RefusedError
from foam_agent.problem.editing import is_path, typed_value
from foam_agent.reading.changes.change import Change, Earlier
from foam_agent.reading.changes.flow import forget_reynolds
from foam_agent.reading.changes.model import read_by_model
from foam_agent.reading.changes.rules import read_by_rules
from foam_agent.reading.model.client import ModelClient


def read_change(words: str, earlier: Earlier, client: ModelClient | None = None) -> Change:
    """Refuses unless all of it is read. A clause may also be `PATH = VALUE`, as a sweep's point is."""
    clauses = [clause.partition("=") for clause in words.split(";")]
    paths = {name.strip(): value.strip() for name, _, value in clauses if value and is_path(name.strip())}
    rest = ";".join("".join(clause) for clause in clauses if clause[0].strip() not in paths)
    change = _with_paths(paths, earlier)
    if rest.strip():
        read_by_rules(rest, change)
    else:
        forget_reynolds(change)
    if client and (change.unread or change.questions):
        change = read_by_model(rest, _with_paths(paths, earlier), client)
        if not (change.values or change.statements or change.unread or change.questions):
            change.unread.append(rest)
    if change.unread or change.questions:
        raise _not_understood(change, has_model=client is not None)
    return change


def _with_paths(paths: Mapping[str, str], earlier: Earlier) -> Change:
    return Change(earlier, {path: typed_value(earlier.problem, path, text) for path, text in paths.items()})


def _not_understood(change: Change, *, has_model: bool) -> RefusedError:
    unread = ", ".join(f'"{quote[:80]}"' for quote in list(dict.fromkeys(change.unread))[:8])
    return RefusedError(
        " ".join(
            [
                *([f"No change to the problem could be read from {unread}."] if unread else []),
                *change.questions[:8],
                'Give the new value, or its path in problem.yaml, as in "boundaries.inlet.speed = 2 m/s"'
                + ("." if has_model else ", or use a model (--model)."),
            ]
        )
    )
