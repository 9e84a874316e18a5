"""The applier of InitialValue."""

import math

import numpy as np

from foam_agent.build.tutorial.editor import Editor, requested
from foam_agent.build.tutorial.field_files import FieldFile, plain
from foam_agent.build.tutorial.set_fields import DEFAULTS, SetFields
from foam_agent.build.tutorial.state import fields_meant, in_units_of
from foam_agent.openfoam import values
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import SET_FIELDS_DICT
from foam_agent.openfoam.changes import Reason
from foam_agent.openfoam.inputs import common_name
from foam_agent.openfoam.mesh import MeshFacts
from foam_agent.openfoam.molecules import MOLECULAR_START, START_ENTRIES
from foam_agent.openfoam.patches import directions
from foam_agent.openfoam.pressure import as_case_counts
from foam_agent.problem.requirements import InitialValue, Region

# A premixed flame starts from the temperature of its unburnt gas.
_TWINS = {"p": "p_rgh", "T": "Tu"}
_EDGE = 1e-6
# A region that is this large a part of the domain is no mere spot in a background.
_MAJOR_SHARE = 0.4


def apply_initial_value(editor: Editor, stated: InitialValue) -> None:
    for field, value in _targets(editor, stated):
        if editor.case.has(MOLECULAR_START):
            if stated.region is None and (entry := START_ENTRIES.get(common_name(field.name))):
                editor.set(MOLECULAR_START, entry, plain(value), requested(stated))
        elif stated.region is None:
            _set_everywhere(field, value, requested(stated))
        elif (mesh := editor.mesh()) and not field.region and SetFields(editor).can_run:
            _set_in_region(field, value, stated.region, mesh.facts, requested(stated))


def _targets(editor: Editor, stated: InitialValue) -> list[tuple[FieldFile, list[float]]]:
    meant = fields_meant(editor, stated.field, as_case_counts(editor.case, stated)) if stated.value else []
    meant += [
        (twin, value)
        for field, value in meant
        if field.name in _TWINS and (twin := field.sibling(_TWINS[field.name]))
    ]
    converted = ((field, in_units_of(field, value, stated.unit)) for field, value in meant)
    return [(field, _as_vector(field, value)) for field, value in converted if value is not None]


def _as_vector(field: FieldFile, value: list[float]) -> list[float]:
    """A speed points the way that the flow does, or else along x."""
    if len(field.internal) != 3 and not field.name.startswith("U"):
        return value
    if len(value) > 1:
        return [*value, 0.0][:3]
    molecules = values.numbers(field.editor.get(MOLECULAR_START, START_ENTRIES["U"]))
    known = (molecules, field.internal, *map(field.imposed, field.patches))
    along = next((vector for vector in known if any(vector)), [1.0, 0.0, 0.0])
    speed = math.copysign(value[0], -max(along, key=abs)) if value[0] < 0 else value[0]
    return [speed * part / math.hypot(*along) for part in along]


def _set_everywhere(field: FieldFile, value: list[float], reason: Reason) -> None:
    editor, set_fields = field.editor, SetFields(field.editor)
    # A pressure that open boundaries share with the initial field is the level at which the case works.
    field.set_internal(plain(value), reason, boundaries_follow=field.name in ("p", "p_rgh"))
    if field.region or not (mesh := editor.mesh()):
        return
    if set_fields.value(DEFAULTS, field.name):
        set_fields.set_value(DEFAULTS, field.name, value, reason)
    own = [region for region in set_fields.regions if _is_claimed(field, region)]
    for region in set_fields.regions:
        box = _box(set_fields, region, mesh.facts)
        major = box is not None and np.prod(box[1] - box[0]) >= _MAJOR_SHARE
        if region not in own and (own or (major and not field.name.startswith("alpha"))):
            set_fields.set_value(region, field.name, None, reason)


def _is_claimed(field: FieldFile, region: str) -> bool:
    return field.editor.is_fixed(SET_FIELDS_DICT, f"{region}/{field.name}")


def _set_in_region(
    field: FieldFile, value: list[float], region: Region, mesh: MeshFacts, reason: Reason
) -> None:
    set_fields = SetFields(field.editor)
    path: str | None
    if region.centre and region.radius:
        path = _sphere_region(field, value, region.centre, region.radius, mesh, reason)
    elif region.low or region.high:
        path = _box_region(field, value, region, mesh, reason)
    elif region.side:
        path = _side_region(field, region, mesh, reason)
    else:
        own = [path for path in set_fields.regions if set_fields.value(path, field.name)]
        path = own[0] if len(own) == 1 else None
    if path is None:
        return
    set_fields.set_value(path, field.name, value, reason)
    field.editor.fixed.add((SET_FIELDS_DICT, f"{path}/{field.name}"))
    if path != DEFAULTS:
        field.editor.fixed.add((SET_FIELDS_DICT, f"{path}/shape"))


def _replaceable(field: FieldFile, kind: str, value: list[float]) -> str | None:
    """The template's own region of that shape, whose place the user's region takes."""
    set_fields = SetFields(field.editor)
    free = [
        path
        for path in set_fields.regions
        if set_fields.kind(path) == kind and not field.editor.is_fixed(SET_FIELDS_DICT, path)
    ]
    alike = [path for path in free if set_fields.value(path, field.name) == value]
    if field.name.startswith("alpha"):
        return next(iter(alike), None)
    return next((path for path in (*alike, *free) if set_fields.value(path, field.name)), None)


def _sphere_region(
    field: FieldFile, value: list[float], centre: list[float], radius: float, mesh: MeshFacts, reason: Reason
) -> str:
    editor, set_fields = field.editor, SetFields(field.editor)
    point = _in_space(centre, mesh.box.centre, mesh).tolist()
    for path in set_fields.regions:
        present = set_fields.numbers(path, "origin", "centre", "radius")
        if len(present) == 4 and np.allclose(present, [*point, radius], rtol=_EDGE, atol=0):
            return path
    if (own := _replaceable(field, "sphereToCell", value)) is None:
        key = "origin" if editor.case.installation.fork == "com" else "centre"
        return set_fields.add_region(
            "sphereToCell", {key: values.to_text(point), "radius": values.to_text(radius)}, reason
        )
    key = "origin" if set_fields.numbers(own, "origin") else "centre"
    editor.set(SET_FIELDS_DICT, f"{own}/{key}", point, reason)
    editor.set(SET_FIELDS_DICT, f"{own}/radius", radius, reason)
    return own


def _box_region(field: FieldFile, value: list[float], region: Region, mesh: MeshFacts, reason: Reason) -> str:
    set_fields = SetFields(field.editor)
    beyond = np.add(mesh.box.low, np.outer([-1, 2], mesh.box.size))
    ends = [_in_space(region.low or [], beyond[0], mesh), _in_space(region.high or [], beyond[1], mesh)]
    corners = np.sort(ends, axis=0)
    for axis in {0, 1, 2} - set(mesh.solved_axes):
        if not corners[0, axis] < beyond[:, axis].mean() < corners[1, axis]:
            corners[:, axis] = beyond[:, axis]
    for path in set_fields.regions:
        present = _box(set_fields, path, mesh)
        if present is not None and np.allclose(present, _within(corners, mesh), atol=_EDGE):
            return path
    if (own := _replaceable(field, "boxToCell", value)) is None:
        return set_fields.add_region("boxToCell", {"box": _box_text(corners)}, reason)
    field.editor.set(SET_FIELDS_DICT, f"{own}/box", _box_text(corners), reason)
    return own


def _side_region(field: FieldFile, region: Region, mesh: MeshFacts, reason: Reason) -> str | None:
    """The template's region on that side, the background if its region lies opposite, or else that half."""
    set_fields = SetFields(field.editor)
    ways = directions(region.side, field.editor.case, mesh) if region.side else []
    if len(ways) != 1:
        return None
    axis, sign = ways[0]
    near, far = (1, 0) if sign > 0 else (0, 1)
    boxes = {path: box for path in set_fields.regions if (box := _box(set_fields, path, mesh)) is not None}
    reach = {path: np.isclose(box[:, axis], [0, 1], atol=_EDGE) for path, box in boxes.items()}
    setting = [path for path in boxes if set_fields.value(path, field.name)]
    for path in setting or boxes:
        if reach[path][near] and not reach[path][far]:
            return path
    if any(reach[path][far] and not reach[path][near] for path in setting or boxes):
        return DEFAULTS
    corners = np.add(mesh.box.low, np.outer([-1, 2], mesh.box.size))
    corners[far, axis] = corners[:, axis].mean()
    return set_fields.add_region("boxToCell", {"box": _box_text(corners)}, reason)


def _in_space(point: list[float], otherwise: Floats, mesh: MeshFacts) -> Floats:
    """A point in three dimensions, from as many coordinates as the user gave."""
    full = np.array(otherwise, dtype=float)
    axes = mesh.solved_axes if len(point) == len(mesh.solved_axes) else range(3)
    for axis, coordinate in zip(axes, point, strict=False):
        full[axis] = coordinate
    return full


def _box(set_fields: SetFields, region: str, mesh: MeshFacts) -> Floats | None:
    corners = set_fields.numbers(region, "box")
    return _within(np.reshape(corners, (2, 3)), mesh) if len(corners) == 6 else None


def _within(corners: Floats, mesh: MeshFacts) -> Floats:
    """The part of a box that lies in the domain, in shares of the domain's size."""
    shares: Floats = np.clip((corners - mesh.box.low) / mesh.box.size, 0, 1)
    for axis in {0, 1, 2} - set(mesh.solved_axes):
        shares[:, axis] = (0, 1)
    return shares


def _box_text(corners: Floats) -> str:
    return " ".join(map(values.to_text, corners.tolist()))
