"""Field values that depend on a changed one, and follow it unless the user fixed them."""

from dataclasses import dataclass

from foam_agent.build.tutorial.editor import Editor
from foam_agent.build.tutorial.field_files import (
    BACKFLOW_KEYS,
    FieldFile,
    imposing_key,
    plain,
    spelt_for,
    uniform_value,
)
from foam_agent.build.tutorial.materials import materials_of, places
from foam_agent.build.tutorial.set_fields import DEFAULTS, SetFields
from foam_agent.build.tutorial.velocities import speed_on
from foam_agent.openfoam.case import SET_FIELDS_DICT
from foam_agent.openfoam.changes import Reason, assumed
from foam_agent.openfoam.expansion import Tree
from foam_agent.openfoam.inputs import common_name, in_region, is_steady
from foam_agent.openfoam.mesh import Patch
from foam_agent.openfoam.molecules import MOLECULAR_START, START_ENTRIES
from foam_agent.openfoam.values import significant

# How each goes with the speed of the eddies, when their size stays the same.
_TURBULENCE = {"k": 2, "epsilon": 3, "omega": 1}
_MIRRORED = ("U", "p", "p_rgh", "T", "k", "epsilon", "omega", "nut", "nuTilda")
_OPEN = ("inlet", "far_field")
_LARGEST_EXPANSION = 0.1


@dataclass(frozen=True)
class FieldBefore:
    """A field as it was before the requirements were applied."""

    field: FieldFile
    internal: list[float]
    conditions: dict[Patch, Tree]
    speeds: dict[Patch, float]

    def imposed(self, patch: Patch) -> list[float]:
        return uniform_value(self.conditions[patch].get(imposing_key(self.conditions[patch]) or ""))


def fields_before(editor: Editor) -> list[FieldBefore]:
    return [
        FieldBefore(
            field,
            field.internal,
            {patch: field.condition(patch) for patch in field.patches},
            {patch: speed_on(field, patch) for patch in field.patches if name == "U"},
        )
        for name in _MIRRORED
        for field in FieldFile.called(editor, name)
    ]


def follow_fields(before: list[FieldBefore]) -> None:
    by_name = {(old.field.region, old.field.name): old for old in before}
    for old in before:
        stem, dot, phase = old.field.name.partition(".")
        _follow_inflow(old)
        velocity, energy = (by_name.get((old.field.region, f"{name}{dot}{phase}")) for name in ("U", "k"))
        if stem in _TURBULENCE and velocity and energy:
            _follow_turbulence(old, velocity, energy, _TURBULENCE[stem])
    for old in before:
        if old.field.name == "T":
            _follow_temperatures(old)
        elif old.field.name in ("p", "p_rgh"):
            _follow_pressure_level(old)


def _follow_inflow(old: FieldBefore) -> None:
    """Carry a boundary's new value to the entries that were copies of its old one."""
    field = old.field
    changed = [patch for patch in old.conditions if old.imposed(patch) != field.imposed(patch)]
    roles = field.roles if changed else {}
    is_pressure = field.name in ("p", "p_rgh")
    sources = [patch for patch in old.conditions if roles.get(patch.name) in _OPEN or is_pressure]
    for patch in (patch for patch in changed if patch in sources):
        was, now = old.imposed(patch), field.imposed(patch)
        reason = assumed(f"values of {field.name} that equalled the one on {patch.name} follow it")
        if not any(was) or not now:
            continue
        for other in old.conditions:
            # The far field and a road under a car move with the free stream. A second inlet does not.
            is_far = any(key in old.conditions[other] for key in ("freestreamValue", "UInf"))
            alongside = is_far or roles.get(other.name) == "moving_wall"
            if alongside and field.imposed(other) == was and (len(was) == 3 or other in sources):
                _set_key(field, other, imposing_key(field.condition(other)) or "value", now, reason)
        _follow_in_free_stream(field, was, now, reason)
        if all(field.imposed(other) != was for other in sources):
            _replace_copies(field, was, now, reason)


def _follow_in_free_stream(field: FieldFile, was: list[float], now: list[float], reason: Reason) -> None:
    """A supersonic far field keeps the stream's temperature and pressure in its velocity condition."""
    if field.name in ("T", "p") and (velocity := field.sibling("U")):
        for patch in velocity.patches:
            if uniform_value(velocity.condition(patch).get(key := f"{field.name}Inf")) == was:
                _set_key(velocity, patch, key, now, reason)


def _replace_copies(field: FieldFile, was: list[float], now: list[float], reason: Reason) -> None:
    if field.internal == was:
        _set_start(field, now, reason)
    entry = START_ENTRIES.get(common_name(field.name))
    if entry and uniform_value(field.editor.get(MOLECULAR_START, entry)) == was:
        field.editor.set(MOLECULAR_START, entry, plain(now), reason)
    for patch in field.patches:
        for key in (*BACKFLOW_KEYS, "value"):
            condition = field.condition(patch)
            if key != imposing_key(condition) and uniform_value(condition.get(key)) == was:
                _set_key(field, patch, key, now, reason)


def _set_start(field: FieldFile, value: list[float], reason: Reason) -> None:
    set_fields, was = SetFields(field.editor), field.internal
    if field.editor.is_fixed(field.file, field.internal_entry):
        return
    field.set_internal(plain(value), reason)
    stated = field.editor.is_fixed(SET_FIELDS_DICT, f"{DEFAULTS}/{field.name}")
    if was and not field.region and not stated and set_fields.value(DEFAULTS, field.name) == was:
        set_fields.set_value(DEFAULTS, field.name, value, reason)


def _set_key(field: FieldFile, patch: Patch, key: str, value: list[float], reason: Reason) -> None:
    field.update(patch, {key: spelt_for(key, field.condition(patch), plain(value))}, reason)


def _follow_turbulence(old: FieldBefore, velocity: FieldBefore, energy: FieldBefore, power: int) -> None:
    field = old.field
    reason = assumed(f"{field.name} is scaled with the inflow's turbulence, for eddies of the same size")
    fastest = max(velocity.speeds, key=lambda patch: velocity.speeds[patch], default=None)
    if fastest is None:
        return
    overall = _eddy_speed_ratio(velocity, energy, fastest)

    def scaled(was: list[float], ratio: float) -> list[float]:
        return [significant(was[0] * ratio**power, 6)]

    for patch, condition in old.conditions.items():
        ratio = _eddy_speed_ratio(velocity, energy, patch) if velocity.speeds[patch] else overall
        for key in (*BACKFLOW_KEYS, "value", "freestreamValue", "uniformValue"):
            was = uniform_value(condition.get(key))
            if ratio != 1 and len(was) == 1 and uniform_value(field.condition(patch).get(key)) == was:
                _set_key(field, patch, key, scaled(was, ratio), reason)
    if len(old.internal) == 1 and field.internal == old.internal and overall != 1:
        _set_start(field, scaled(old.internal, overall), reason)


def _eddy_speed_ratio(velocity: FieldBefore, energy: FieldBefore, patch: Patch) -> float:
    """From the user's k where there is one; else the intensity stays, and eddies go as the mean speed."""
    field, was, now = energy.field, list[float](), list[float]()
    if patch.type != "wall" and field.editor.is_fixed(field.file, field.entry(patch)):
        key = imposing_key(field.condition(patch)) or "value"
        was, now = (uniform_value(c.get(key)) for c in (energy.conditions[patch], field.condition(patch)))
    elif field.editor.is_fixed(field.file, field.internal_entry) and not energy.imposed(patch):
        was, now = energy.internal, field.internal
    if was and now and was[0] > 0 and now[0] > 0:
        return float((now[0] / was[0]) ** 0.5)
    speed = speed_on(velocity.field, patch)
    return round(speed / velocity.speeds[patch], 9) if speed and velocity.speeds[patch] else 1.0


def _follow_temperatures(old: FieldBefore) -> None:
    field, editor = old.field, old.field.editor
    was = [found[0] for patch in old.conditions if (found := old.imposed(patch))]
    now = [found[0] for patch in field.patches if (found := field.imposed(patch))]
    if len(now) > 1 and was and old.internal and field.internal and is_steady(editor.case):
        was_between = min(was) <= old.internal[0] <= max(was) <= field.internal[0] <= max(now)
        # A closed box of gas keeps the mass that it starts with, so this is more than a first guess.
        if was_between and not min(now) <= field.internal[0] <= max(now):
            reason = assumed("the start lies between the boundaries' temperatures, as it did")
            _set_start(field, [(min(now) + max(now)) / 2], reason)
    if (now, field.internal) == (was, old.internal) or not (levels := now + field.internal):
        return
    middle = (min(levels) + max(levels)) / 2
    for material in materials_of(editor):
        place, expansion = material.find("TRef"), material.number("beta") or 0
        if place and abs(expansion * (middle - (editor.number(*place) or 0))) > _LARGEST_EXPANSION:
            editor.set(*place, middle, assumed("Boussinesq's law holds only near its reference temperature"))


def _follow_pressure_level(old: FieldBefore) -> None:
    field, editor = old.field, old.field.editor
    was, now = old.internal, field.internal
    if was == now or not (any(was) and now):
        return
    reason = assumed("it follows the new level of the pressure")
    _replace_copies(field, was, now, reason)
    if (twin := field.sibling("p")) and twin.internal == was:
        _replace_copies(twin, was, now, reason)
    file = in_region("system", field.region, "fvSolution")
    for place in places(editor, file, "pRefValue"):
        if editor.number(*place) == was[0]:
            editor.set(*place, now[0], reason)
    for place in (*places(editor, file, "pMin"), *places(editor, file, "pMax")):
        if limit := editor.number(*place):
            editor.set(*place, limit * now[0] / was[0], reason)
