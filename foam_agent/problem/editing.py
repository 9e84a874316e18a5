"""A Problem with some of its values changed. The notes on all other values are kept."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from foam_agent.errors import RefusedError
from foam_agent.problem.file import paths_of, problem_from, stated_values
from foam_agent.problem.model import Problem
from foam_agent.problem.parts import keyword, nearest
from foam_agent.problem.sources import Source

_NAMED_PARTS = ("regions", "zones", "boundaries", "answers")
_OTHER_PARTS = ("physics", "mesh", "accuracy")
_ALTERNATIVES: dict[str, tuple[tuple[str, ...], ...]] = {
    "boundaries": (
        ("speed", "flow_rate", "mass_flow_rate", "reynolds", "mach", "total_pressure"),
        ("temperature", "total_temperature", "heat_flux", "heat", "convection"),
        ("angle", "direction"),
        ("velocity", "rotation"),
    ),
    "regions": (("viscosity", "kinematic_viscosity", "rheology"), ("heat", "heat_density")),
    "zones": (("viscosity", "kinematic_viscosity", "rheology"), ("permeability", "particle_diameter")),
    "mesh": (("cells", "size"),),
}
"""Ways to say one thing. A new value for one takes the place of the others."""
_BARE = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_VECTOR = re.compile(r"[(\[](.+)[)\]]\s*(.*)")


class NewValue(NamedTuple):
    value: object
    """As a file would hold it. None removes the key."""
    source: Source


def is_path(name: str) -> bool:
    """Such as `boundaries.inlet.speed`, and unlike `inlet velocity`."""
    return (
        " " not in name and keyword(name.partition(".")[0]) in (*_NAMED_PARTS, *_OTHER_PARTS) and "." in name
    )


def edited(problem: Problem, changes: Mapping[str, NewValue]) -> Problem:
    """The keys are paths. One component of a point is reached by its position, as in `shape.to.0`."""
    data, sources = problem.model_dump(mode="json", exclude={"sources"}), {}
    for path, (value, source) in changes.items():
        sources[_put(data, path, value)] = source
    changed = problem_from(data)
    if set(paths_of(changed).values()) - set(paths_of(problem).values()):
        raise RefusedError("A change cannot bring in another file. Start a new run for that.")
    before, noted = stated_values(problem), {}
    for key, text in stated_values(changed).items():
        paths = [path for path in sources if f"{key}.".startswith(f"{path}.") or path.startswith(f"{key}.")]
        if paths:
            noted[key] = sources[paths[-1]].model_copy(update={"value": text})
        elif key in problem.sources and before.get(key) == text:
            noted[key] = problem.sources[key].model_copy(update={"line": None})
    return changed.model_copy(update={"sources": noted})


def typed_value(problem: Problem, path: str, text: str) -> NewValue:
    """Of text such as `2 m/s` or `(0.1, 0) m`. A length needs its unit, since a file may be in any."""
    source = Source(kind="stated", quote=f"{path} = {text}")
    vector = _VECTOR.fullmatch(text)
    parts = (
        [f"{part} {vector[2]}".strip() for part in re.split(r"[,\s]+", vector[1].strip())]
        if vector
        else [text]
    )
    if all(map(_BARE.fullmatch, parts)) and any(map(float, parts)):
        in_metres = [f"{part} m" for part in parts]
        if _is_valid(problem, {path: NewValue(in_metres if vector else in_metres[0], source)}):
            raise RefusedError(f"{path} is a length, so {text} needs its unit, such as mm or m.")
    return NewValue(parts if vector else text, source)


def _is_valid(problem: Problem, changes: Mapping[str, NewValue]) -> bool:
    try:
        edited(problem, changes)
    except RefusedError:
        return False
    return True


def _put(data: dict[str, Any], path: str, value: object) -> str:
    """Returns the path as the problem spells it."""
    holder: Any = data
    keys: list[Any] = path.split(".")
    if keyword(keys[0]) not in (*_NAMED_PARTS, *_OTHER_PARTS):
        raise RefusedError(
            f"{path[:80]} cannot be changed. {nearest(keys[0], (*_NAMED_PARTS, *_OTHER_PARTS))}"
        )
    for depth, given in enumerate(keys):
        is_name, is_last = depth == 1 and keys[0] in _NAMED_PARTS, depth == len(keys) - 1
        key: Any = given if is_name else keyword(given)
        keys[depth] = key
        if isinstance(holder, list):
            key = keys[depth] = "xyz".index(key) if key in ("x", "y", "z") else key
            if not (str(key).isdecimal() and int(key) < len(holder)):
                raise RefusedError(f"{path[:80]}: this list has the positions 0 to {len(holder) - 1}.")
            key = int(key)
        elif not isinstance(holder, dict) or (is_name and not is_last and key not in holder):
            choices = nearest(key, holder) if isinstance(holder, dict) else ""
            raise RefusedError(f"{path[:80]}: the problem has no '{given[:70]}' there. {choices}".strip())
        if is_last:
            _drop_alternatives(holder, keys[0], key if value is not None else "")
            holder[key] = value
        elif isinstance(holder, dict) and isinstance(holder.get(key), str | None):
            holder[key] = {}
        holder = holder[key]
    if value is None and len(keys) == 2 and keys[0] in _NAMED_PARTS:
        del data[keys[0]][keys[1]]
    return ".".join(map(str, keys))


def _drop_alternatives(holder: Any, part: str, key: object) -> None:
    if not isinstance(holder, dict):
        return
    groups = list(_ALTERNATIVES.get(part, ()))
    # Beside a Mach number, an inlet's pressure is the state of the gas and drives nothing.
    if holder.get("type") == "inlet" and key != "mach" and not (key == "pressure" and holder.get("mach")):
        groups[0] = (*groups[0], "pressure")
    for other in (other for group in groups if key in group for other in group):
        holder.pop(other, None)
