"""The applier of BoundaryCondition."""

from foam_agent.build.tutorial.editor import Editor, requested
from foam_agent.build.tutorial.field_files import FieldFile, plain
from foam_agent.openfoam.blocks import BLOCK_MESH_DICT
from foam_agent.openfoam.changes import Edit, Reason, assumed
from foam_agent.openfoam.closures import WALL_FUNCTIONS
from foam_agent.openfoam.mesh import CONSTRAINTS, Patch
from foam_agent.openfoam.patches import patches_for
from foam_agent.openfoam.precedence import singled_out
from foam_agent.openfoam.writing import AT_REST, uniform
from foam_agent.problem.requirements import BoundaryCondition, BoundaryValue

_PATCH_TYPES = ("wall", "empty", "symmetry", "symmetryPlane")
_WITHOUT_VALUE = ("noSlip", "slip", "zeroGradient")
_NEEDS = {
    "inletOutlet": "inletValue",
    "outletInlet": "outletValue",
    "totalPressure": "p0",
    "freestream": "freestreamValue",
    "freestreamVelocity": "freestreamValue",
    "freestreamPressure": "freestreamValue",
}


def apply_boundary_condition(editor: Editor, stated: BoundaryCondition) -> None:
    if stated.condition in _PATCH_TYPES:
        _set_patch_type(editor, stated)
        return
    if stated.condition.startswith("coded") or not stated.condition.replace("::", "").isalnum():
        return
    others = singled_out(stated, [*editor.stated(BoundaryValue), *editor.stated(BoundaryCondition)])
    for field in _fields(editor, stated):
        taken = [patch for boundary in others for patch in field.patches_at(boundary)]
        for patch in (patch for patch in field.patches_at(stated.boundary) if patch not in taken):
            if kind := _kind(field, patch, stated):
                _set_condition(field, patch, kind, requested(stated))


def _fields(editor: Editor, stated: BoundaryCondition) -> list[FieldFile]:
    if stated.condition == "wallFunction" and not stated.field:
        return [field for name in WALL_FUNCTIONS for field in FieldFile.called(editor, name)]
    name = stated.field or ("U" if stated.condition in ("noSlip", "slip") else "")
    if name == "p":
        return FieldFile.called(editor, "p_rgh") or FieldFile.called(editor, "p")
    if name == "U":
        return FieldFile.called(editor, "U") or FieldFile.called(editor, "hU")
    return FieldFile.called(editor, name) if name else []


def _kind(field: FieldFile, patch: Patch, stated: BoundaryCondition) -> str | None:
    """The type to write; None where the present one is what was asked for under another name."""
    present = str(field.condition(patch).get("type"))
    if stated.condition.lower().endswith("wallfunction") and "wall" not in patch.type.lower():
        return None
    if stated.condition == "wallFunction":
        return present if "WallFunction" in present else _standard_wall_function(field)
    sticks = present in ("fixedValue", "movingWallVelocity", "rotatingWallVelocity") and patch.type == "wall"
    if stated.condition == "noSlip" and sticks:
        # The fluid sticks to a moving wall too.
        return None
    # With gravity, this is the form that a zero gradient takes.
    balanced = (stated.field, stated.condition, present) == ("p", "zeroGradient", "fixedFluxPressure")
    return None if balanced else stated.condition


def _standard_wall_function(field: FieldFile) -> str | None:
    name, dot, phase = field.name.partition(".")
    without_k = name == "nut" and not field.sibling(f"k{dot}{phase}")
    return "nutUSpaldingWallFunction" if without_k else WALL_FUNCTIONS.get(name)


def _set_condition(field: FieldFile, patch: Patch, kind: str, reason: Reason) -> None:
    changes = field.condition(patch).get("type") != kind
    field.update(patch, {"type": kind} | (_starting_entries(field, patch, kind) if changes else {}), reason)
    # Only the type was asked for, so the values that came with it are still free to follow others.
    field.editor.fixed -= {(field.file, f"{field.entry(patch)}/{key}") for key in ("value", *_NEEDS.values())}


def _starting_entries(field: FieldFile, patch: Patch, kind: str) -> dict[str, str]:
    if kind in _WITHOUT_VALUE:
        return {}
    known = field.imposed(patch) or field.internal
    value = uniform(plain(known)) if known else "$internalField"
    if kind == "inletOutlet" and len(known) == 3:
        return {"inletValue": AT_REST, "value": value}
    return ({_NEEDS[kind]: value} if kind in _NEEDS else {}) | {"value": value}


def _set_patch_type(editor: Editor, stated: BoundaryCondition) -> None:
    """Retype the patch in blockMeshDict, from which the next run rebuilds the mesh."""
    mesh, kind, reason = editor.mesh(), stated.condition, requested(stated)
    if mesh is None or editor.case.regions:
        return
    for patch in patches_for(stated.boundary, editor.case, mesh.facts):
        entry = f"boundary/{patch.name}/type"
        right = patch.type.lower().endswith("wall") if kind == "wall" else patch.type[:8] == kind[:8]
        if right or patch.type.startswith(("cyclic", "wedge")) or not editor.get(BLOCK_MESH_DICT, entry):
            continue
        editor.set(BLOCK_MESH_DICT, entry, kind, reason)
        for field in filter(None, (FieldFile.of(editor, name) for name in FieldFile.names(editor))):
            if kind.startswith(CONSTRAINTS):
                text = f"{{ type {kind}; }}"
                editor.apply(Edit(file=field.file, entry=field.entry(patch), value=text, reason=reason))
            else:
                on_wall = _on_a_wall(field)
                entries = {"type": on_wall} | _starting_entries(field, patch, on_wall)
                field.update(patch, entries, assumed(f"the usual condition for {field.name} on a wall"))


def _on_a_wall(field: FieldFile) -> str:
    usual = {"U": "noSlip", "p_rgh": "fixedFluxPressure", "alphat": "calculated"}
    if field.name == "p" and field.sibling("p_rgh"):
        return "calculated"
    return usual.get(field.name.partition(".")[0]) or _standard_wall_function(field) or "zeroGradient"
