"""A field's value on a boundary, from the entry that its condition really reads."""

import math
import re

import numpy as np

from foam_agent.checks.places import Place, described, on_each, places, places_meant, with_field
from foam_agent.checks.rates import (
    check_angular_speed,
    check_flow_rate,
    check_heat_flux,
    check_intensity,
)
from foam_agent.checks.subject import CannotTellError, Check, Subject, same, shown
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.conditions import constant, imposed, imposing_entry, mean_velocity
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.inputs import common_name
from foam_agent.openfoam.patches import WALL_ROLES, words
from foam_agent.openfoam.pressure import as_case_counts
from foam_agent.openfoam.values import PASCAL
from foam_agent.problem.fluids import ATMOSPHERE
from foam_agent.problem.ledger import LedgerEntry
from foam_agent.problem.requirements import BoundaryValue

_MEASURES = {
    "volume_flow_rate": check_flow_rate,
    "mass_flow_rate": check_flow_rate,
    "angular_speed": check_angular_speed,
    "heat_flux": check_heat_flux,
    "turbulence_intensity": check_intensity,
}
_IMPOSES_NO_VALUE = re.compile(
    r"|zeroGradient|fixedGradient|calculated|slip|empty|wedge|symmetry\w*|cyclic\w*|fixedFlux\w+|\S*WallFunction"
    r"|pressure\w+Velocity|movingWallVelocity|turbulent(Intensity|Mixing)\w+|externalWall\w+|compressible::\w+"
)
_PEAK_OVER_MEAN = {"channel": 1.5, "pipe": 2.0}


def check_boundary_value(requirement: BoundaryValue, subject: Subject) -> LedgerEntry:
    name = requirement.field if requirement.measure == "value" else requirement.measure.replace("_", " ")
    value = f"{shown(requirement.value, requirement.unit)} {requirement.datum or ''}".rstrip()
    wanted = f"{name} = {value} on the {described(requirement.boundary)}"
    check = Check(requirement, wanted)
    if not requirement.value:
        return check.unconfirmed("no value was read")
    if requirement.measure != "value":
        return _MEASURES[requirement.measure](requirement, check, subject)
    if requirement.field == "U" and (discharge := subject.field("hU")) and (depth := subject.field("h")):
        pairs = [(place, discharge) for place in places(requirement.boundary, subject)]
        return on_each(
            check, pairs, lambda place, field: _over_depth(requirement, check, place, field, depth)
        )
    if requirement.field == "p" and (displacement := subject.field("D")):
        pairs = [(place, displacement) for place in places_meant(requirement, subject)]
        return on_each(check, pairs, lambda place, field: _on_solid(requirement, check, place, field))
    pairs = with_field(places_meant(requirement, subject), requirement.field, subject)
    return on_each(check, pairs, lambda place, field: _on_patch(requirement, check, subject, place, field))


def _on_patch(
    requirement: BoundaryValue, check: Check, subject: Subject, place: Place, field: Field
) -> LedgerEntry:
    kind, where = place.kind(field), place.where(field)
    counted = as_case_counts(subject.case, requirement)
    if requirement.datum and field.name == "p_rgh":
        counted = [part - (subject.case.number("constant/pRef", "value") or 0) for part in counted]
    wanted = subject.in_units_of(field, counted, requirement.unit)
    held = _held(place, field, subject)
    if held is None:
        if _IMPOSES_NO_VALUE.fullmatch(kind) and not (kind == "movingWallVelocity" and not any(wanted)):
            return check.compared(False, where, f"{kind or 'no condition'}, which takes no value")
        if kind == "movingWallVelocity":
            return check.compared(True, where, f"{kind}: at rest on the wall")
        return check.unconfirmed(f"code cannot tell what value {kind} gives", where)
    if entry := imposing_entry(field, place.patch):
        where += f"/{entry}"
    found = f"{kind} {shown(held)}"
    if wanted != counted:
        found += f", with a density of {subject.density:.6g} kg/m^3"
    if kind == "inletOutlet" and not _takes_inflow_value(place, field):
        return check.compared(False, where, f"{found}, which holds only where fluid flows in")
    if common_name(field.name) in ("U", "Urel") and held.shape[1] == 3:
        return _velocity(requirement, check, place, held, where, found)
    if _is_gauge(requirement, field, held):
        return check.compared(True, where, f"{found}: the gauge pressure above one atmosphere")
    return check.compared(same(held, wanted), where, found)


def _on_solid(requirement: BoundaryValue, check: Check, place: Place, displacement: Field) -> LedgerEntry:
    """A solid has no pressure field: the load is a part of the displacement's condition."""
    kind, where = place.kind(displacement), place.where(displacement)
    held = constant(displacement, place.patch, "pressure") if kind.startswith("traction") else None
    if held is None:
        return check.compared(False, where, f"{kind}, which takes no pressure")
    return check.compared(same(held, requirement.value), f"{where}/pressure", shown(held))


def _over_depth(
    requirement: BoundaryValue, check: Check, place: Place, discharge: Field, depth: Field
) -> LedgerEntry:
    """A depth-averaged velocity: the discharge over the depth that the layer starts with."""
    held, where = imposed(discharge, place.patch), place.where(discharge)
    depths = fixed if (fixed := imposed(depth, place.patch)) is not None else depth.internal
    if held is None or depths is None or not (usual := float(np.median(depths))):
        return check.compared(False, where, f"{place.kind(discharge)}, which fixes no velocity")
    return _velocity(
        requirement, check, place, held / usual, where, f"{shown(held)} over a depth of {shown(usual, 'm')}"
    )


def _held(place: Place, field: Field, subject: Subject) -> Floats | None:
    held = imposed(field, place.patch)
    if held is None and field.name == "U":
        mean = mean_velocity(field, place.patch, place.areas, subject.scales.density)
        return None if mean is None else mean[None, :]
    return held


def _takes_inflow_value(place: Place, field: Field) -> bool:
    """At an outlet, a transported quantity's value can only mean what backflow brings in."""
    return place.role in ("inlet", "far_field") or (place.role == "outlet" and field.name != "U")


def _is_gauge(requirement: BoundaryValue, field: Field, held: Floats) -> bool:
    absolute = (field.dimensions or ())[:5] == PASCAL
    gauge = requirement.value[0] <= 0 and requirement.datum is None
    return absolute and gauge and any(same(held, requirement.value[0] + base) for base in (ATMOSPHERE, 1e5))


def _velocity(
    requirement: BoundaryValue, check: Check, place: Place, held: Floats, where: str, found: str
) -> LedgerEntry:
    sizes = np.linalg.norm(place.areas, axis=1)
    if len(held) not in (1, len(sizes)):
        return check.compared(False, where, f"{len(held)} values for {len(sizes)} faces")
    mean = np.average(held, axis=0, weights=sizes if len(held) > 1 else None)
    vector = _stated_vector(requirement)
    speed = abs(requirement.value[0]) if vector is None else float(np.linalg.norm(vector))
    if requirement.is_uniform:
        met = same(np.linalg.norm(held, axis=1)[:, None], speed)
    else:
        met = _is_parabolic(requirement, place, held, float(np.linalg.norm(mean)), speed)
        found += f", mean {shown(mean)}"
    if not met or not speed:
        return check.compared(met, where, found)
    heading = mean / (np.linalg.norm(mean) or 1)
    if vector is not None and not same(heading, vector / speed, 1e-4):
        return check.compared(False, where, f"{found}, which points another way")
    if vector is None and requirement.value[0] < 0 and heading[np.abs(heading).argmax()] > 0:
        return check.compared(False, where, f"{found}, which points up its axis")
    directed = vector is not None or requirement.value[0] < 0
    if fault := _crossing_fault(requirement, place, heading, directed=directed):
        return check.entry("unconfirmed" if directed else "unmet", where, f"{found}, which {fault}")
    return check.compared(True, where, found)


def _stated_vector(requirement: BoundaryValue) -> Floats | None:
    if len(requirement.value) > 1:
        return np.array([*requirement.value, 0.0][:3])
    if not requirement.direction or not any(requirement.direction):
        return None
    direction = np.array([*requirement.direction, 0.0, 0.0][:3])
    return np.asarray(abs(requirement.value[0]) * direction / np.linalg.norm(direction))


def _crossing_fault(requirement: BoundaryValue, place: Place, heading: Floats, *, directed: bool) -> str:
    """What is wrong with the way in which this velocity meets the patch. A closed patch has no one way."""
    if np.abs(np.delete(heading, place.mesh.facts.solved_axes)).sum() > 1e-6:
        return "points along an axis that is not solved"
    if math.hypot(*place.patch.normal) < 0.9:
        return ""
    outwards = float(heading @ place.patch.normal)
    role = requirement.boundary.role
    if role is None and {"outlet", "outflow"} & set(words(place.patch.name)):
        role = "outlet"
    elif role is None and (place.role == "inlet" or not directed):
        role = "wall" if place.patch.type == "wall" or place.role in WALL_ROLES else "inlet"
    if role == "inlet" and outwards > -1e-3:
        return "does not flow in through this patch"
    if role == "outlet" and outwards < 0 and place.role != "far_field" and not directed:
        return "flows in through the outlet"
    passes = role in WALL_ROLES and abs(outwards) > 1e-3
    blows_in = requirement.boundary.role is None and outwards < 0
    return "passes through the wall" if passes and not blows_in else ""


def _is_parabolic(requirement: BoundaryValue, place: Place, held: Floats, mean: float, speed: float) -> bool:
    """Face centres miss the very peak, so that is told from the mean where the section's shape is known."""
    speeds = np.linalg.norm(held, axis=1)
    if len(speeds) < 3 or not 1.2 * mean < speeds.max() < 2.6 * mean:
        return False
    facts = place.mesh.facts
    centres = place.mesh.face_centres[place.patch.first_face :][: place.patch.faces]
    wedge = facts.is_wedge
    if len(facts.solved_axes) == 2 or wedge:
        across = centres[:, np.ptp(centres, axis=0).argmax()]
        if (
            np.abs(np.polynomial.Polynomial.fit(across, speeds, 2)(across) - speeds).max()
            > 0.02 * speeds.max()
        ):
            raise CannotTellError("the inlet's profile is not a parabola")
    if requirement.profile == "parabolic_mean":
        return same(mean, speed, 0.01)
    ratio = _PEAK_OVER_MEAN["channel" if len(facts.solved_axes) == 2 and not wedge else "pipe"]
    return same(speeds.max(), speed, 0.02) or (
        same(mean * ratio, speed, 0.01) and speeds.max() < 1.02 * speed
    )
