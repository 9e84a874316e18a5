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
    """Refuses unless all of it is read. A clause may also be `PATH = VALUE`."""
    clauses = [clause.partition("=") for clause in words.split(";")]
    paths = {name.strip(): value.strip() for name, _, value in clauses if value and is_path(name.strip())}
    rest = ";".join("".join(clause) for clause in clauses if clause[0].strip() not in paths)
    return _read(paths, rest, earlier, client)


def read_point(point: Mapping[str, str], earlier: Earlier) -> Change:
    """A sweep's point. A path takes its value directly; only a name that the user put in words is read."""
    paths = {name: value for name, value in point.items() if is_path(name)}
    named = (f"{name} = {value}" for name, value in point.items() if name not in paths)
    return _read(paths, "; ".join(named), earlier, None)


def _read(paths: Mapping[str, str], rest: str, earlier: Earlier, client: ModelClient | None) -> Change:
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
