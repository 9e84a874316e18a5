"""`problem.yaml`: a Problem as a file."""

import io
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from foam_agent.errors import RefusedError
from foam_agent.problem.model import Problem, parts_of
from foam_agent.problem.parts import MistakeError, Place, keyword, nearest
from foam_agent.problem.sources import Source, Sources

MAX_BYTES = 300_000
MAX_VALUES = 50_000
"""Both limits also hold with every alias written out."""
_DEEPEST = 20
_WIDTH = 110
_SWITCHES = {"true": True, "false": False}
_HEADER = """\
# Values are in SI units. Change any of them, and solve again with: foam-agent run --problem FILE
# `sources` tells what was looked up, derived or assumed. To overrule one of those, state it above.
"""


class ProblemRefusedError(RefusedError):
    """A problem that cannot be solved as it stands, and the keys that lead to the cause."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(f"{dotted(place)}: {message}" if place else message)
        self.cause, self.place = message, place

    def __reduce__(self) -> tuple[type, tuple[str | int, ...]]:
        return type(self), (self.cause, *self.place)

    def with_line(self, problem: Problem) -> RefusedError:
        """The same, led by the line of the user's file that the place lies on."""
        lines = (
            source.line
            for key, source in problem.sources.items()
            if f"{key}.".startswith(f"{dotted(self.place)}.")
        )
        line = min(filter(None, lines), default=None)
        return RefusedError(f"Line {line}, {self}" if line else str(self))


def dotted(place: Place) -> str:
    return ".".join(map(str, place))


def read_problem(path: Path, folder: Path | None = None) -> Problem:
    """Paths in it count from `folder`, which is by default its own."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise RefusedError(f"Cannot read the problem in {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise RefusedError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    return parse_problem(text, path.name, (folder or path.resolve().parent).resolve())


def parse_problem(text: str, name: str = "problem.yaml", folder: Path | None = None) -> Problem:
    """Paths in it count from `folder`."""
    if len(text) > MAX_BYTES:
        raise RefusedError(f"{name} is longer than the limit of {MAX_BYTES:,} characters")
    reader = _Reader(name)
    # Text that was copied from a web page has spaces that YAML does not take for any.
    data = reader.read(text.replace("\u00a0", " "))
    if not isinstance(data, dict):
        raise RefusedError(f"{name} holds no problem. It needs at least `dimensions:` and `regions:`.")
    try:
        problem = Problem.model_validate(data)
    except ValidationError as error:
        place, cause = first_mistake(error)
        raise RefusedError(f"{name}, line {reader.line_of(place)}: {_led_by(place, cause)}") from None
    problem = with_paths_from(problem, folder or Path.cwd())
    for place, part in parts_of(problem):
        if (path := getattr(part, "path", None)) and not os.path.exists(path):  # noqa: PTH110  # never raises
            line = reader.line_of((*place, "path"))
            raise RefusedError(f"{name}, line {line}: there is no file {str(path)[:500]}")
    return problem.model_copy(update={"sources": _sources(problem, reader)})


def problem_from(data: object) -> Problem:
    """For a problem that comes as plain data, from a deployment or an assistant."""
    try:
        return Problem.model_validate(data)
    except ValidationError as error:
        raise RefusedError(f"The problem is not valid: {_led_by(*first_mistake(error))}") from None


def problem_text(problem: Problem) -> str:
    data = problem.model_dump(mode="json", exclude_defaults=True, exclude={"sources"})
    data = {"version": problem.version} | _with_types(data, problem)
    noted = {
        key: source for key, source in problem.sources.items() if source.kind != "stated" or source.quote
    }
    if noted:
        data["sources"] = {
            key: source.model_dump(exclude_defaults=True, exclude={"line"}) for key, source in noted.items()
        }
    yaml, text = YAML(), io.StringIO()
    yaml.width = 10_000
    yaml.dump(_laid_out(data), text)
    return _HEADER + text.getvalue()


def stated_values(problem: Problem) -> dict[str, str]:
    """Each value that the problem gives, as `Source.value` has it."""
    data = problem.model_dump(mode="json", exclude_none=True, exclude={"sources"})
    return {dotted(place): json.dumps(value).strip('"') for place, value in _leaves(data, ())}


def paths_of(problem: Problem) -> dict[Place, Path]:
    found = {(*place, "path"): getattr(part, "path", None) for place, part in parts_of(problem)}
    return {place: path for place, path in found.items() if path}


def with_paths_from(problem: Problem, folder: Path) -> Problem:
    # Unlike pathlib's, this leaves the name of an unknown user as it is.
    paths = {place: os.path.expanduser(path) for place, path in paths_of(problem).items()}  # noqa: PTH111
    return with_values(problem, {place: folder / path for place, path in paths.items()})


def with_values(problem: Problem, changes: dict[Place, object]) -> Problem:
    """A copy with other values at those places, validated afresh. Bare lengths are in metres."""
    if not changes:
        return problem
    data = problem.model_dump(mode="json")
    for place, value in changes.items():
        holder: Any = data
        for key in place[:-1]:
            holder = holder[key]
        holder[place[-1]] = value
    return problem_from(data)


def first_mistake(error: ValidationError) -> tuple[Place, str]:
    """An unknown key comes first, since a missing one is often only that key misspelt."""
    details = min(error.errors(include_url=False), key=lambda one: one["type"] != "value_error")
    cause = details.get("ctx", {}).get("error")
    inner = cause.place if isinstance(cause, MistakeError) else ()
    if "unit of length" in details["msg"] and not details["loc"]:
        inner = ("length_unit",)
    place = _without_tags(details["loc"])
    return (*place, *inner), str(cause) if cause else _in_plain_words(details)


def _without_tags(location: Place) -> Place:
    """pydantic puts the chosen member of each union among the keys."""
    place: list[str | int] = []
    skip = False
    for key in location:
        if skip or key == "[key]" or str(key).startswith("<"):
            skip = False
            continue
        place.append(key)
        in_named_part = len(place) == 2 and place[0] in ("zones", "boundaries", "answers")
        in_shape = len(place) > 2 and (
            key in ("shape", "within", "rheology") or place[-2] in ("plus", "minus")
        )
        skip = in_named_part or in_shape or (key == "profile" and place[0] != "boundaries")
    return tuple(place)


def _in_plain_words(details: ErrorDetails) -> str:
    context, given = details.get("ctx", {}), details["input"]
    match details["type"]:
        case "missing":
            return "this key is needed, and is missing"
        case "union_tag_not_found":
            return "it needs a `type`"
        case "union_tag_invalid":
            choices = [word.strip(" '") for word in context["expected_tags"].split(",")]
            return f"'{context['tag'][:70]}' is not a type here. {nearest(context['tag'], choices)}"
        case "literal_error":
            choices = [word.strip(" '") for word in context["expected"].replace(" or ", ",").split(",")]
            return f"'{str(given)[:70]}' is not valid here. {nearest(given, choices)}"
        case "model_type" | "dict_type" | "model_attributes_type":
            return "keys and values are needed here, such as {key: value}"
        case "tuple_type":
            return "a list is needed here, such as [a, b] or lines that start with a dash"
    return details["msg"].replace("Input should", "it must").replace(" after validation", "")


def _led_by(place: Place, cause: str) -> str:
    sentence = cause if cause.endswith((".", "?")) else f"{cause}."
    return f"{dotted(place)}: {sentence}" if place else sentence


class _Reader:
    """Builds plain data from YAML's nodes, so that no tag runs code, and remembers each value's line."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.lines: dict[tuple[str, ...], int] = {}
        self.count = self.characters = 0

    def read(self, text: str) -> object:
        try:
            node = YAML(typ="safe", pure=True).compose(text)
        except MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            hint = "A title needs `title:` or `#` in front, and indents must be spaces."
            raise RefusedError(
                f"{self.name}, line {mark.line + 1}: this is not valid YAML ({error.problem}). {hint}"
            ) from None
        except RecursionError:
            raise self._past_the_limits() from None
        except (YAMLError, ValueError, OverflowError, AssertionError) as error:
            raise RefusedError(f"{self.name} is not valid YAML text: {str(error)[:100]}") from None
        return None if node is None else self._value(node, ())

    def line_of(self, place: Place) -> int:
        keys = tuple(str(keyword(str(key))) for key in place)
        return next((self.lines[keys[:n]] for n in range(len(keys), 0, -1) if keys[:n] in self.lines), 1)

    def _past_the_limits(self) -> RefusedError:
        return RefusedError(
            f"{self.name} is past a limit: with its aliases written out, it may have {MAX_VALUES:,} values "
            f"and {MAX_BYTES:,} characters, nested {_DEEPEST} deep"
        )

    def _value(self, node: Node, keys: tuple[str, ...]) -> object:
        self.count += 1
        self.characters += len(node.value) if isinstance(node, ScalarNode) else 0
        if self.count > MAX_VALUES or self.characters > MAX_BYTES or len(keys) > _DEEPEST:
            raise self._past_the_limits()
        self.lines.setdefault(keys, node.start_mark.line + 1)
        if isinstance(node, SequenceNode):
            return [self._value(item, (*keys, str(index))) for index, item in enumerate(node.value)]
        if isinstance(node, MappingNode):
            return self._mapping(node, keys)
        return _scalar(node)

    def _mapping(self, node: MappingNode, keys: tuple[str, ...]) -> dict[str, object]:
        merged: dict[str, object] = {}
        own: dict[str, object] = {}
        for key, value in node.value:
            where = f"{self.name}, line {key.start_mark.line + 1}"
            if not isinstance(key, ScalarNode):
                raise RefusedError(f"{where}: a key must be a word")
            if key.value == "<<" and isinstance(shared := self._value(value, (*keys, "<<")), dict):
                merged |= shared
                continue
            self.characters += len(key.value)
            if key.value in own:
                raise RefusedError(f"{where}: '{key.value[:70]}' is given twice")
            inner = (*keys, str(keyword(key.value)))
            self.lines[inner] = key.start_mark.line + 1
            own[key.value] = self._value(value, inner)
        return merged | own


def _scalar(node: Node) -> object:
    """Numbers stay text for the values to read, so that 0012 keeps its zeros and 0,5 its meaning."""
    kind = str(node.tag).rpartition(":")[2]
    if kind == "null":
        return None
    # JSON writes a rare character as a pair of escapes, which YAML leaves as two halves.
    text = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _SWITCHES.get(text.lower(), text) if kind == "bool" else text


def _sources(problem: Problem, reader: _Reader) -> Sources:
    """An earlier run's note on a value holds while that value is unchanged. The rest is stated here."""
    sources: Sources = {}
    for key, value in stated_values(problem).items():
        if tuple(str(keyword(part)) for part in key.split(".")) not in reader.lines:
            continue
        line, noted = reader.line_of(tuple(key.split("."))), problem.sources.get(key)
        holds = noted is not None and noted.kind != "stated" and noted.value == value
        sources[key] = (
            noted.model_copy(update={"line": line}) if noted and holds else Source(kind="stated", line=line)
        )
    return sources


def _leaves(data: Any, place: Place) -> Iterator[tuple[Place, object]]:
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _leaves(value, (*place, key))
    elif isinstance(data, list) and any(isinstance(item, dict) for item in data):
        for index, item in enumerate(data):
            yield from _leaves(item, (*place, index))
    else:
        yield place, data


def _with_types(data: dict[str, Any], problem: Problem) -> dict[str, Any]:
    """A part's `type` is a default of its class, yet the file needs it."""
    for place, part in parts_of(problem):
        if kind := getattr(part, "type", None):
            holder: Any = data
            for key in place:
                holder = holder[key]
            rest = dict(holder)
            holder.clear()
            holder.update({"type": kind} | rest)
    return data


def _laid_out(data: object, depth: int = 0) -> object:
    """Whatever fits on a line stands on one."""
    if isinstance(data, float) and data.is_integer() and abs(data) < 1e9:
        return int(data)
    if not isinstance(data, dict | list):
        return data
    laid_out = (
        CommentedMap(
            {int(key) if key.isdecimal() else key: _laid_out(value, depth + 1) for key, value in data.items()}
        )
        if isinstance(data, dict)
        else CommentedSeq([_laid_out(item, depth + 1) for item in data])
    )
    if depth > 1 and len(json.dumps(data)) < _WIDTH:
        laid_out.fa.set_flow_style()
    return laid_out
