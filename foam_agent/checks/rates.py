"""Boundary values that are no field's value: flow rates, rotation, heat flux and turbulence intensity."""

import math

import numpy as np

from foam_agent.checks.named_entries import live_entries
from foam_agent.checks.places import Place, on_each, places, with_field
from foam_agent.checks.subject import CannotTellError, Check, Subject, same, shown
from foam_agent.openfoam import values
from foam_agent.openfoam.conditions import LIQUID_INFLOW, constant, imposed
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.materials import materials
from foam_agent.openfoam.values import KINEMATIC_PRESSURE
from foam_agent.problem.ledger import LedgerEntry
from foam_agent.problem.requirements import BoundaryValue, MaterialProperty

_ROTOR_FILES = ("MRFProperties", "SRFProperties", "dynamicMeshDict")
_RADIANS_A_SECOND = {"omega": 1.0, "rpm": math.pi / 30}


def check_flow_rate(requirement: BoundaryValue, check: Check, subject: Subject) -> LedgerEntry:
    """The sum over the patches; for a wedge, over the whole circle."""
    pairs = with_field(places(requirement.boundary, subject), "U", subject)
    where = "; ".join(place.where(field) for place, field in pairs)
    by_mass = requirement.measure == "mass_flow_rate"
    total = 0.0
    for place, field in pairs:
        if (rate := _inflow(place, field, subject, by_mass=by_mass)) is None:
            return check.compared(False, where, f"{place.kind(field)}, which fixes no flow rate")
        total += rate * place.mesh.facts.sectors * (-1 if place.role == "outlet" else 1)
    found = shown(total, "kg/s" if by_mass else "m^3/s")
    if depth := pairs[0][0].mesh.facts.depth:
        found += f" through the mesh's depth of {depth:.6g} m"
    leaves = requirement.boundary.role != "outlet" and any(place.role == "outlet" for place, _ in pairs)
    if leaves and requirement.boundary.role == "inlet":
        return check.compared(False, where, f"{found}, flowing out")
    return check.compared(same(total, abs(requirement.value[0]), 5e-3), where, found)


def _inflow(place: Place, field: Field, subject: Subject, *, by_mass: bool) -> float | None:
    sign = -1 if "Outlet" in place.kind(field) else 1
    volume = mass = None
    if place.kind(field).startswith("flowRate"):
        volume, mass = _number(place, field, "volumetricFlowRate"), _number(place, field, "massFlowRate")
        pressure = subject.field("p", place.region)
        if (
            volume is None
            and mass is not None
            and pressure
            and (pressure.dimensions or ())[:5] == KINEMATIC_PRESSURE
        ):
            own_density = _number(place, field, "rhoInlet") or _number(place, field, "rhoOutlet")
            volume = mass / own_density if own_density else None
        if volume is None and mass is None:
            raise CannotTellError("the flow rate is not a constant")
    elif place.kind(field) == LIQUID_INFLOW:
        volume = _number(place, field, "flowRate")
    elif (held := imposed(field, place.patch)) is not None and len(held) in (1, place.patch.faces):
        normal = place.kind(field) == "surfaceNormalFixedValue"
        speed = _number(place, field, "refValue") if normal else None
        volume = -speed * place.patch.area if speed is not None else -float((held * place.areas).sum())
    if volume is not None:
        return sign * (volume * _density(subject) if by_mass else volume)
    return None if mass is None else sign * (mass if by_mass else mass / _density(subject))


def _density(subject: Subject) -> float:
    if not subject.density:
        raise CannotTellError("a mass flow rate needs a density here: state one, or name the fluid")
    return subject.density


def check_angular_speed(requirement: BoundaryValue, check: Check, subject: Subject) -> LedgerEntry:
    wanted = requirement.value[0]

    def turning(omega: float, axis: list[float], where: str) -> LedgerEntry:
        met = same(omega if wanted < 0 else abs(omega), wanted)
        if about := requirement.direction:
            met = (
                same(abs(omega), abs(wanted)) and len(axis) == len(about) and omega * np.dot(axis, about) > 0
            )
        return check.compared(met, where, shown(omega, "rad/s"))

    def on_wall(place: Place, field: Field) -> LedgerEntry:
        omega = _number(place, field, "omega") if place.kind(field) == "rotatingWallVelocity" else None
        if omega is None:
            return check.compared(False, place.where(field), f"{place.kind(field)}, with no steady rotation")
        axis = values.numbers(str(field.condition(place.patch).get("axis")))
        return turning(omega, axis, f"{place.where(field)}/omega")

    rotors = _rotors(subject)
    try:
        pairs = with_field(places(requirement.boundary, subject), "U", subject)
    except CannotTellError:
        if not rotors:
            raise
        pairs = []
    if not rotors or any(place.kind(field) == "rotatingWallVelocity" for place, field in pairs):
        return on_each(check, pairs, on_wall)
    if len(rotors) > 1:
        return check.unconfirmed("the case has several rotating zones", "; ".join(rotors))
    [(where, omega)] = rotors.items()
    if casing := [place.patch.name for place, _ in pairs if _encloses(place)]:
        return check.unconfirmed(f"what turns is a zone, and not the outer wall '{casing[0]}'", where)
    entries = live_entries(subject.case.tree(where.partition(":")[0]))
    axis = next((values.numbers(text) for entry, text in entries if entry.rpartition("/")[2] == "axis"), [])
    return turning(omega, axis, where)


def _encloses(place: Place) -> bool:
    box, facts = place.patch.box, place.mesh.facts
    is_only_wall = sum(patch.type == "wall" for patch in facts.patches) == 1
    spans = box is not None and all(
        box.size[axis] > 0.99 * facts.box.size[axis] for axis in facts.solved_axes
    )
    return spans and not is_only_wall


def _rotors(subject: Subject) -> dict[str, float]:
    files = [file for file in subject.case.files("constant") if file.endswith(_ROTOR_FILES)]
    return {
        f"{file}: {entry}": number * _RADIANS_A_SECOND[key]
        for file in files
        for entry, text in live_entries(subject.case.tree(file))
        if (key := entry.rpartition("/")[2]) in _RADIANS_A_SECOND
        and (number := values.number(text)) is not None
        # An oscillation has an omega too, which is no rate of turning.
        and not subject.case.get(file, f"{entry.removesuffix(key)}amplitude")
    }


def check_heat_flux(requirement: BoundaryValue, check: Check, subject: Subject) -> LedgerEntry:
    def on_wall(place: Place, field: Field) -> LedgerEntry:
        kind, condition = place.kind(field), field.condition(place.patch)
        flux = 0.0 if kind == "zeroGradient" else None
        if kind == "fixedGradient" and (gradient := _number(place, field, "gradient")) is not None:
            flux = gradient and gradient * _conductivity(place, subject)
        elif "HeatFlux" in kind and condition.get("mode", "flux") == "flux":
            flux = _number(place, field, "q")
        elif "HeatFlux" in kind and condition.get("mode") == "power":
            power = _number(place, field, "Q")
            flux = power and power / place.patch.area
        if flux is None:
            return check.compared(False, place.where(field), f"{kind}, which fixes no heat flux")
        met = same(flux, requirement.value[0], 2e-3)
        return check.compared(met, place.where(field), f"{kind}, {shown(flux, 'W/m^2')}")

    return on_each(check, with_field(places(requirement.boundary, subject), "T", subject), on_wall)


def _conductivity(place: Place, subject: Subject) -> float:
    for material in materials(subject.case, place.region):
        if found := material.read("kappa", subject.scales.state):
            return found.value
    for stated in subject.requirements:
        if isinstance(stated, MaterialProperty) and stated.name == "kappa" and stated.value:
            return stated.value[0]
    raise CannotTellError("a heat flux needs a thermal conductivity here: state one")


def check_intensity(requirement: BoundaryValue, check: Check, subject: Subject) -> LedgerEntry:
    def on_inlet(place: Place, field: Field) -> LedgerEntry:
        kind, velocity = place.kind(field), subject.field("U", place.region)
        intensity = _number(place, field, "intensity") if kind.startswith("turbulentIntensity") else None
        if intensity is None and (energy := imposed(field, place.patch)) is not None:
            held = imposed(velocity, place.patch) if velocity else None
            uniform = held is not None and len(held) == 1
            speed = float(np.linalg.norm(held)) if held is not None and uniform else subject.scales.speed
            intensity = math.sqrt(max(float(energy.mean()), 0) / 1.5) / speed if speed else None
        if intensity is None:
            return check.compared(False, place.where(field), f"{kind}, which fixes no intensity")
        met = same(intensity, requirement.value[0], 0.01)
        return check.compared(met, place.where(field), f"{kind}, an intensity of {100 * intensity:.3g}%")

    return on_each(check, with_field(places(requirement.boundary, subject), "k", subject), on_inlet)


def _number(place: Place, field: Field, entry: str) -> float | None:
    found = constant(field, place.patch, entry)
    return float(found[0, 0]) if found is not None and found.size == 1 else None
