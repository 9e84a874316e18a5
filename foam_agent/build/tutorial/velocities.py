"""A velocity on a boundary, from a vector, a speed, a flow rate or a rate of rotation."""

import math

import numpy as np

from foam_agent.build.tutorial.editor import Editor, requested
from foam_agent.build.tutorial.field_files import FieldFile, imposing_key, spelt_for, uniform_value
from foam_agent.build.tutorial.materials import Place, places
from foam_agent.build.tutorial.profiles import parabola
from foam_agent.build.tutorial.state import main_density
from foam_agent.openfoam import values
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.changes import Reason
from foam_agent.openfoam.conditions import LIQUID_INFLOW
from foam_agent.openfoam.mesh import Patch, PolyMesh
from foam_agent.openfoam.writing import AT_REST, uniform
from foam_agent.problem.requirements import BoundaryValue

_FLAT = 0.99
_ROTOR_FILES = ("constant/MRFProperties", "constant/dynamicMeshDict", "constant/SRFProperties")


def speed_on(field: FieldFile, patch: Patch) -> float:
    """The speed that the condition imposes, as a mean over the patch; 0 if it imposes none."""
    condition = field.condition(patch)
    kind = condition.get("type")
    if kind == "flowRateInletVelocity":
        volume, mass = (uniform_value(condition.get(key)) for key in ("volumetricFlowRate", "massFlowRate"))
        density = main_density(field.editor) if mass else None
        return abs(volume[0] if volume else mass[0] / density if density else 0) / patch.area
    if kind == "surfaceNormalFixedValue":
        return math.hypot(*uniform_value(condition.get("refValue")))
    if kind == "rotatingWallVelocity":
        return math.hypot(*uniform_value(condition.get("omega"))) * _radius(field, patch)
    listed = str(condition.get("value"))
    mesh = field.editor.mesh(field.region)
    if kind == "fixedValue" and listed.startswith("nonuniform") and mesh:
        vectors = np.array(values.numbers(listed.partition("(")[2]))
        areas = np.linalg.norm(mesh.face_areas[patch.span], axis=1)
        if len(vectors) == 3 * patch.faces:
            return float(np.average(np.linalg.norm(vectors.reshape(-1, 3), axis=1), weights=areas))
    return math.hypot(*field.imposed(patch))


def apply_velocity(field: FieldFile, patches: list[Patch], stated: BoundaryValue) -> None:
    area = sum(patch.area for patch in patches)
    for patch in patches:
        if stated.measure == "angular_speed":
            _rotate(field, patch, stated.value[0], requested(stated), stated.direction)
        elif stated.measure != "value":
            _set_flow_rate(field, patch, stated.value[0] * patch.area / area, stated)
        elif len(stated.value) == 1:
            _set_speed(field, patch, stated.value[0], stated)
        else:
            _set_vector(field, patch, np.array([*stated.value, 0.0][:3]), stated)


def rotors(editor: Editor) -> list[Place]:
    """An oscillation has an omega too, which is no rate of turning."""
    return [
        place
        for file in _ROTOR_FILES
        for key in ("omega", "rpm")
        for place in places(editor, file, key)
        if not editor.get(file, f"{place.entry.removesuffix(key)}amplitude")
    ]


def turn_rotor(editor: Editor, stated: BoundaryValue) -> bool:
    """Set the speed of the case's one rotating frame or zone. False if it has none, or several."""
    if len(found := rotors(editor)) != 1:
        return False
    speed = stated.value[0] * (30 / math.pi if found[0].entry.endswith("rpm") else 1)
    axes = places(editor, found[0].file, "axis")
    axis = values.numbers(editor.get(*axes[0])) if axes else []
    speed = _in_sense(speed, editor.number(*found[0]), axis, stated.direction)
    editor.set(*found[0], speed, requested(stated))
    return True


def _in_sense(speed: float, present: float | None, axis: list[float], wanted: list[float] | None) -> float:
    """The rate with the sign that turns about the wanted vector, or else as the case does now."""
    if wanted and len(wanted) == len(axis):
        return math.copysign(speed, float(np.dot(wanted, axis)))
    return -speed if speed > 0 and present and present < 0 else speed


def _set_speed(field: FieldFile, patch: Patch, speed: float, stated: BoundaryValue) -> None:
    kind, reason = field.condition(patch).get("type"), requested(stated)
    if kind == "rotatingWallVelocity" and not stated.direction and (radius := _radius(field, patch)):
        _rotate(field, patch, speed / radius, reason)
    elif (direction := _direction(field, patch, stated)) is not None:
        if speed < 0 and not stated.direction:
            direction = direction * np.sign(direction[np.argmax(np.abs(direction))])
        _set_vector(field, patch, speed * direction, stated)
    elif speed == 0:
        _set_vector(field, patch, np.zeros(3), stated)
    elif patch.type != "wall" and stated.is_uniform:
        outward = abs(speed) if stated.boundary.role == "outlet" else -abs(speed)
        field.update(patch, {"type": "surfaceNormalFixedValue", "refValue": uniform(outward)}, reason)


def _direction(field: FieldFile, patch: Patch, stated: BoundaryValue) -> Floats | None:
    """The stated direction, or the present one, or else into the domain or along the wall."""
    given = [*stated.direction, 0.0, 0.0][:3] if stated.direction else field.imposed(patch)
    normal = np.array(patch.normal).round(9)
    if len(given) == 3 and any(given):
        vector = np.array(given)
    elif np.linalg.norm(normal) < _FLAT:
        return None
    elif patch.type != "wall" and stated.boundary.role != "moving_wall":
        outflow = stated.boundary.role == "outlet"
        vector = normal if outflow else -normal
    else:
        mesh = field.editor.mesh(field.region)
        axis = min(mesh.facts.solved_axes if mesh else range(3), key=lambda axis: abs(normal[axis]))
        vector = np.eye(3)[axis] - normal[axis] * normal
    length = float(np.linalg.norm(vector))
    return vector / length if length else None


def _set_vector(field: FieldFile, patch: Patch, vector: Floats, stated: BoundaryValue) -> None:
    mesh, condition, reason = field.editor.mesh(field.region), field.condition(patch), requested(stated)
    if not stated.is_uniform:
        if mesh and (profile := parabola(mesh, patch)):
            mean = vector / profile.peak if stated.profile == "parabolic_peak" else vector
            rows = " ".join(values.to_text(row) for row in np.outer(profile.shape, mean).tolist())
            listed = f"nonuniform List<vector> {patch.faces} ({rows})"
            field.update(patch, {"type": "fixedValue", "value": listed}, reason)
    elif not vector.any() and condition.get("type") in ("noSlip", "movingWallVelocity"):
        field.editor.fixed.add((field.file, f"{field.entry(patch)}/value"))
    elif condition.get("type") != "movingWallVelocity" and (key := _key_for_vector(field, patch)):
        field.update(patch, {key: spelt_for(key, condition, vector.tolist())}, reason)
    else:
        field.update(patch, {"type": "fixedValue", "value": uniform(vector.tolist())}, reason)


def _key_for_vector(field: FieldFile, patch: Patch) -> str | None:
    condition = field.condition(patch)
    backflow = "inletValue" in condition and field.is_fixed(patch, "type")
    return "inletValue" if backflow else imposing_key(condition)


def _set_flow_rate(field: FieldFile, patch: Patch, rate: float, stated: BoundaryValue) -> None:
    mesh = field.editor.mesh(field.region)
    rate *= _share_of_circle(mesh) if mesh else 1
    if (condition := field.condition(patch)).get("type") == LIQUID_INFLOW:
        # Any other condition would spread the liquid's flow over the gas above it too.
        if stated.measure == "volume_flow_rate" and stated.is_uniform:
            field.update(patch, {"flowRate": spelt_for("flowRate", condition, rate)}, requested(stated))
        return
    pressure = field.sibling("p_rgh", "p")
    has_density = bool(pressure and pressure.dimensions and pressure.dimensions[0])
    by_mass = stated.measure == "mass_flow_rate"
    if by_mass and not (has_density and stated.is_uniform):
        if not (density := main_density(field.editor)):
            return
        rate, by_mass = rate / density, False
    if not stated.is_uniform:
        _set_speed(field, patch, rate / patch.area, stated.model_copy(update={"profile": "parabolic_mean"}))
        return
    key, other = ("massFlowRate", "volumetricFlowRate")[:: 1 if by_mass else -1]
    kind = "flowRateOutletVelocity" if stated.boundary.role == "outlet" else "flowRateInletVelocity"
    if other in field.condition(patch):
        field.update(patch, {"type": "fixedValue", "value": AT_REST}, requested(stated))
    entries = {"type": kind, key: f"constant {values.to_text(rate)}", "value": AT_REST}
    if by_mass and (density := main_density(field.editor)):
        # Read before the solver has a density field of its own.
        entries["rhoOutlet" if "Outlet" in kind else "rhoInlet"] = f"{density:.6g}"
    field.update(patch, entries, requested(stated))


def _share_of_circle(mesh: PolyMesh) -> float:
    """A flow rate is the whole pipe's, of which an axisymmetric mesh is one sector."""
    sides = [np.array(patch.normal) for patch in mesh.facts.patches if patch.type == "wedge"]
    return float(np.linalg.norm(np.cross(sides[0], sides[1]))) / (2 * math.pi) if len(sides) == 2 else 1.0


def _rotate(
    field: FieldFile, patch: Patch, speed: float, reason: Reason, about: list[float] | None = None
) -> None:
    condition, mesh = field.condition(patch), field.editor.mesh(field.region)
    if condition.get("type") == "rotatingWallVelocity":
        speed = _in_sense(
            speed, values.number(str(condition.get("omega"))), uniform_value(condition.get("axis")), about
        )
        field.update(patch, {"omega": spelt_for("omega", condition, speed)}, reason)
    elif mesh and patch.box and (axis := _axis_of_revolution(mesh, patch)) is not None:
        entries = {
            "type": "rotatingWallVelocity",
            "origin": values.to_text(patch.box.centre.round(12).tolist()),
            "axis": values.to_text(np.eye(3)[axis].tolist()),
            "omega": values.to_text(_in_sense(speed, None, np.eye(3)[axis].tolist(), about)),
        }
        field.update(patch, entries, reason)


def _axis_of_revolution(mesh: PolyMesh, patch: Patch) -> int | None:
    """The axis about which the patch can turn and stay where it is, as a cylinder or a disc does."""
    if patch.box is None:
        return None
    arms = mesh.face_centres[patch.span] - patch.box.centre
    areas = mesh.face_areas[patch.span]
    swept = np.abs(np.cross(arms, areas)).sum(axis=0)
    whole = float(np.linalg.norm(arms, axis=1) @ np.linalg.norm(areas, axis=1))
    solved = mesh.facts.solved_axes
    axes = [axis for axis in (2, 1, 0) if len(solved) == 3 or axis not in solved]
    return next((axis for axis in axes if swept[axis] < 0.05 * whole), None)


def _radius(field: FieldFile, patch: Patch) -> float:
    mesh, condition = field.editor.mesh(field.region), field.condition(patch)
    origin, axis = (np.array(uniform_value(condition.get(key))) for key in ("origin", "axis"))
    if not mesh or len(origin) != 3 or not axis.any():
        return 0.0
    points = mesh.corners(patch.span)[0]
    return float(np.linalg.norm(np.cross(points - origin, axis), axis=1).max() / np.linalg.norm(axis))
