"""The applier of FlowNumber: it changes what the user left free, the viscosity first."""

import math

from foam_agent.build.tutorial.editor import Editor
from foam_agent.build.tutorial.field_files import FieldFile, imposing_key, spelt_for, uniform_value
from foam_agent.build.tutorial.materials import Material, materials_for, places
from foam_agent.build.tutorial.properties import set_property
from foam_agent.build.tutorial.state import named_fluid, stated_property
from foam_agent.openfoam import values
from foam_agent.openfoam.changes import Reason, assumed
from foam_agent.openfoam.mesh import Patch
from foam_agent.openfoam.scales import Scales, case_scales
from foam_agent.problem.requirements import FlowNumber, MaterialProperty

_CLOSE_ENOUGH = 1e-4
_DRIVING_KEYS = ("volumetricFlowRate", "massFlowRate", "omega", "refValue")


def apply_flow_number(editor: Editor, stated: FlowNumber) -> None:
    scales = case_scales(editor.case)
    if scales is None or stated.value <= 0:
        return
    reason = assumed(f"chosen to give {stated.name} = {stated.value:g}")
    {"Re": _reach_reynolds, "Ma": _reach_mach, "Ra": _reach_rayleigh}[stated.name](
        editor, stated, scales, reason
    )


def _reach_reynolds(editor: Editor, stated: FlowNumber, scales: Scales, reason: Reason) -> None:
    length = stated.length or scales.length
    present = scales.reynolds_over(length)
    if _reached(present, stated) or not scales.speed or not (present or scales.viscosity == 0):
        return
    basis = "the stated length" if stated.length else scales.length_basis
    reason = assumed(f"{reason.text} on {basis}, {length:g} m")
    if material := _of_free_viscosity(editor):
        _set_viscosity(material, scales.speed * length / stated.value, scales, reason)
    elif present:
        _scale_speed(editor, scales, stated.value / present, reason)


def _reach_mach(editor: Editor, stated: FlowNumber, scales: Scales, reason: Reason) -> None:
    if not scales.mach or _reached(scales.mach, stated):
        return
    if not _scale_speed(editor, scales, stated.value / scales.mach, reason):
        _scale_inflow_temperature(editor, scales, (scales.mach / stated.value) ** 2, reason)


def _reach_rayleigh(editor: Editor, stated: FlowNumber, scales: Scales, reason: Reason) -> None:
    present = scales.rayleigh_over(stated.length or scales.heated_gap or scales.length)
    if not present or not scales.viscosity or _reached(present, stated):
        return
    factor = stated.value / present
    if material := _of_free_viscosity(editor):
        _set_viscosity(material, scales.viscosity / math.sqrt(factor), scales, reason)
    elif not _scale_heating(editor, factor, reason) and not any(
        other.name == "g" for other in editor.stated(MaterialProperty)
    ):
        pull = values.numbers(editor.get("constant/g", "value"))
        editor.set("constant/g", "value", [factor * part for part in pull], reason)


def _reached(present: float | None, stated: FlowNumber) -> bool:
    return present is not None and math.isclose(present, stated.value, rel_tol=_CLOSE_ENOUGH)


def _of_free_viscosity(editor: Editor) -> Material | None:
    for material in materials_for(editor, None):
        place = material.find("nu", "mu")
        fixed = stated_property(material, "nu", "mu") or named_fluid(material)
        if not fixed and not (place and editor.is_fixed(*place)):
            return material
    return None


def _set_viscosity(material: Material, kinematic: float, scales: Scales, reason: Reason) -> None:
    if not material.thermo_file:
        set_property(material, "nu", kinematic, reason)
    elif scales.density:
        set_property(material, "mu", kinematic * scales.density, reason)


def _scale_speed(editor: Editor, scales: Scales, factor: float, reason: Reason) -> bool:
    """Scale all that drives the flow, so that its pattern stays. False if the user fixed the speed."""
    fields = FieldFile.called(editor, "U")
    if scales.drive == "mean_flow":
        for file in ("constant/fvOptions", "system/fvOptions", "system/fvConstraints"):
            for place in places(editor, file, "Ubar"):
                editor.set(*place, [factor * part for part in values.numbers(editor.get(*place))], reason)
        return True
    driven = [
        (field, patch, key)
        for field in fields
        for patch in field.patches
        if (key := _driving_key(field, patch))
    ]
    if any(field.is_fixed(patch, key) for field, patch, key in driven if patch == scales.patch):
        return False
    scaled = [
        [factor * part for part in uniform_value(field.condition(patch)[key])] for field, patch, key in driven
    ]
    for (field, patch, key), value in zip(driven, scaled, strict=True):
        text = spelt_for(key, field.condition(patch), value if len(value) > 1 else value[0])
        field.update(patch, {key: text}, reason)
    if scales.drive == "initial_field":
        for field in fields:
            field.set_internal([factor * part for part in field.internal], reason)
    return True


def _driving_key(field: FieldFile, patch: Patch) -> str | None:
    condition = field.condition(patch)
    keys = (*_DRIVING_KEYS, imposing_key(condition) or "")
    return next((key for key in keys if any(uniform_value(condition.get(key)))), None)


def _scale_inflow_temperature(editor: Editor, scales: Scales, factor: float, reason: Reason) -> None:
    field = FieldFile.of(editor, "T")
    if field and scales.patch and (present := field.imposed(scales.patch)):
        _move(field, scales.patch, factor * present[0], reason)


def _scale_heating(editor: Editor, factor: float, reason: Reason) -> bool:
    """Widen the gap between the hottest and the coldest wall, at whichever of them is free."""
    field = FieldFile.of(editor, "T")
    held = {patch: found[0] for patch in field.patches if (found := field.imposed(patch))} if field else {}
    if field is None or not held:
        return False
    cold, hot = min(held.values()), max(held.values())
    for old, new in ((hot, cold + factor * (hot - cold)), (cold, hot - factor * (hot - cold))):
        patches = [patch for patch in held if held[patch] == old]
        if new > 0 and not any(editor.is_fixed(field.file, field.entry(patch)) for patch in patches):
            for patch in patches:
                _move(field, patch, new, reason)
            return True
    return False


def _move(field: FieldFile, patch: Patch, value: float, reason: Reason) -> None:
    condition = field.condition(patch)
    key = imposing_key(condition) or "value"
    field.update(patch, {key: spelt_for(key, condition, value)}, reason)
