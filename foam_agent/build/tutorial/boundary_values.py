"""The applier of BoundaryValue."""

import numpy as np

from foam_agent.build.tutorial.editor import Editor, requested
from foam_agent.build.tutorial.field_files import FieldFile, imposing_key, plain, spelt_for
from foam_agent.build.tutorial.materials import materials_of
from foam_agent.build.tutorial.set_fields import SetFields
from foam_agent.build.tutorial.state import conductivity_of, fields_meant, in_units_of
from foam_agent.build.tutorial.velocities import apply_velocity, speed_on, turn_rotor
from foam_agent.openfoam import values
from foam_agent.openfoam.case import SET_FIELDS_DICT
from foam_agent.openfoam.changes import Reason, assumed
from foam_agent.openfoam.mesh import Patch
from foam_agent.openfoam.pressure import as_case_counts
from foam_agent.openfoam.writing import AT_REST, uniform
from foam_agent.problem.requirements import BoundaryValue, InitialValue

_OF_VELOCITY = ("volume_flow_rate", "mass_flow_rate", "angular_speed")


def apply_boundary_value(editor: Editor, stated: BoundaryValue) -> None:
    if not stated.value:
        return
    if stated.measure == "turbulence_intensity":
        _set_intensity(editor, stated)
    elif stated.measure == "heat_flux":
        _set_heat_flux(editor, stated)
    elif stated.measure in _OF_VELOCITY or stated.field.partition(".")[0] in ("U", "Urel"):
        _set_velocity(editor, stated)
    elif not _load_solid(editor, stated):
        for field, value in fields_meant(editor, stated.field, as_case_counts(editor.case, stated)):
            # Beside p_rgh, the solver works out p for itself.
            target = (field.name == "p" and field.sibling("p_rgh")) or field
            if (converted := in_units_of(target, value, stated.unit)) is not None:
                for patch in target.patches_at(stated.boundary):
                    _impose(target, patch, converted, requested(stated))
                    _clear_spots(target, patch, requested(stated))


def _clear_spots(field: FieldFile, patch: Patch, reason: Reason) -> None:
    """A value for the whole patch takes the place of what the template's setFields paints on a part of it."""
    set_fields = SetFields(field.editor)
    for region in set_fields.face_regions:
        box = set_fields.numbers(region, "box")
        if patch.box and len(box) == 6 and not field.editor.is_fixed(SET_FIELDS_DICT, region):
            low, high = np.maximum(box[:3], patch.box.low), np.minimum(box[3:], patch.box.high)
            if (low <= high).all():
                set_fields.set_value(region, field.name, None, reason)


def _set_velocity(editor: Editor, stated: BoundaryValue) -> None:
    name = stated.field if stated.field.startswith("U") else "U"
    fields = FieldFile.called(editor, name) or FieldFile.called(editor, "Urel")
    if not fields and stated.measure == "value" and (depth := _depth_of_layer(editor)):
        fields = FieldFile.called(editor, "hU")
        stated = stated.model_copy(update={"value": [part * depth for part in stated.value]})
    targets = [(field, field.patches_at(stated.boundary)) for field in fields]
    if stated.measure == "angular_speed":
        kinds = [field.condition(patch).get("type") for field, patches in targets for patch in patches]
        if "rotatingWallVelocity" not in kinds and turn_rotor(editor, stated):
            return
    # Of several phases, the speed is meant for those that come in there.
    moving = [(field, patches) for field, patches in targets if any(speed_on(field, p) for p in patches)]
    for field, patches in moving if moving and "." in fields[0].name else targets:
        free = [patch for patch in patches if not imposing_key(field.condition(patch))]
        apply_velocity(field, patches, stated)
        for patch in free:
            if imposing_key(field.condition(patch)) or speed_on(field, patch):
                _free_pressure(field, patch)


def _depth_of_layer(editor: Editor) -> float | None:
    """A depth-averaged solver takes the velocity times this."""
    stated = [each.value for each in editor.stated(InitialValue) if each.field == "h" and not each.region]
    stated += [each.value for each in editor.stated(BoundaryValue) if each.field == "h"]
    depths = [*stated, *(field.internal for field in FieldFile.called(editor, "h"))]
    return next((depth[0] for depth in depths if depth), None)


def _free_pressure(velocity: FieldFile, patch: Patch) -> None:
    pressure = velocity.sibling("p_rgh", "p")
    if pressure and _holds_pressure_elsewhere(pressure, patch) and not _is_stated(pressure, patch):
        buoyant = {"type": "fixedFluxPressure", "value": uniform(plain(pressure.internal or [0.0]))}
        entries = buoyant if pressure.name == "p_rgh" else {"type": "zeroGradient"}
        if imposing_key(pressure.condition(patch)):
            pressure.update(patch, entries, assumed("the pressure is free where the velocity is given"))


def _free_velocity(pressure: FieldFile, patch: Patch) -> None:
    velocity = pressure.sibling("U")
    driven = velocity and speed_on(velocity, patch) and _holds_pressure_elsewhere(pressure, patch)
    if velocity and driven and not _is_stated(velocity, patch):
        entries = {"type": "pressureInletVelocity", "value": AT_REST}
        velocity.update(patch, entries, assumed("the velocity is free where the pressure is given"))


def _holds_pressure_elsewhere(pressure: FieldFile, patch: Patch) -> bool:
    return any(imposing_key(pressure.condition(other)) for other in pressure.patches if other != patch)


def _is_stated(field: FieldFile, patch: Patch) -> bool:
    """Whether the request decides this field there, be it applied yet or not."""
    names = (field.name, field.name.removesuffix("_rgh"))
    others = [other for other in field.editor.stated(BoundaryValue) if other.field in names]
    decided = field.editor.is_fixed(field.file, field.entry(patch))
    return decided or any(patch in field.patches_at(other.boundary) for other in others)


def _impose(field: FieldFile, patch: Patch, value: list[float], reason: Reason) -> None:
    condition = field.condition(patch)
    key = imposing_key(condition) or next(
        (key for key in ("inletValue", "Tw", "Twall") if key in condition), None
    )
    is_pressure = field.name in ("p", "p_rgh")
    if key is None and (
        field.is_fixed(patch, "type") or (condition.get("type") == "calculated" and not is_pressure)
    ):
        key = "value"
    if key:
        field.update(patch, {key: spelt_for(key, condition, plain(value))}, reason)
        return
    field.update(patch, {"type": "fixedValue", "value": uniform(plain(value))}, reason)
    if is_pressure:
        _free_velocity(field, patch)


def _load_solid(editor: Editor, stated: BoundaryValue) -> bool:
    """Put a stress on a solid's face. A bare traction pulls outwards, and a pressure pushes in."""
    displacement = FieldFile.of(editor, "D")
    is_load = stated.field in ("p", "pressure", "traction", "sigma") or stated.unit == "Pa"
    if displacement is None or not is_load:
        return False
    for patch in displacement.patches_at(stated.boundary):
        traction, pressure = [*stated.value, 0.0][:3], 0.0
        if len(stated.value) == 1 and stated.field in ("p", "pressure"):
            traction, pressure = [0.0] * 3, stated.value[0]
        elif len(stated.value) == 1 and sum(part**2 for part in patch.normal) < 0.99:
            traction, pressure = [0.0] * 3, -stated.value[0]
        elif len(stated.value) == 1:
            along = [*stated.direction, 0.0, 0.0][:3] if stated.direction else patch.normal
            length = sum(part**2 for part in along) ** 0.5 or 1
            traction = [stated.value[0] * round(part / length, 9) for part in along]
        entries = {"traction": uniform(traction), "pressure": uniform(pressure), "value": AT_REST}
        displacement.update(patch, {"type": "tractionDisplacement", **entries}, requested(stated))
    return True


def _set_intensity(editor: Editor, stated: BoundaryValue) -> None:
    intensity = stated.value[0]
    for field in FieldFile.called(editor, "k"):
        velocity = field.sibling(f"U{field.name.removeprefix('k')}")
        for patch in field.patches_at(stated.boundary):
            energy = 1.5 * (intensity * speed_on(velocity, patch)) ** 2 if velocity else 0
            if "intensity" in field.condition(patch):
                guess = {"value": uniform(energy)} if energy else {}
                field.update(patch, {"intensity": values.to_text(intensity), **guess}, requested(stated))
            elif energy:
                _impose(field, patch, [energy], requested(stated))


def _set_heat_flux(editor: Editor, stated: BoundaryValue) -> None:
    """A positive flux heats the domain."""
    flux = stated.value[0]
    for field in FieldFile.called(editor, "T"):
        own = [m for m in materials_of(editor) if not field.region or m.name == field.region]
        start = uniform(plain(field.internal)) if field.internal else "$internalField"
        if not flux:
            entries = {"type": "zeroGradient"}
        elif own and own[0].thermo_file:
            entries = {
                "type": "externalWallHeatFluxTemperature",
                "mode": "flux",
                "q": uniform(flux),
                "kappaMethod": "solidThermo" if own[0].is_solid else "fluidThermo",
                "value": start,
            }
        elif own and (conductivity := conductivity_of(own[0])):
            entries = {"type": "fixedGradient", "gradient": uniform(flux / conductivity)}
        else:
            continue
        for patch in field.patches_at(stated.boundary):
            field.update(patch, entries, requested(stated))
