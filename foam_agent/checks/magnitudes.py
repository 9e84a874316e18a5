"""Sizes and properties that look like a slip of units, and the regime that they give against the models."""

import math
from collections.abc import Iterator

import numpy as np

from foam_agent.checks.findings import Finding, doubt
from foam_agent.checks.inflow import rate_advice
from foam_agent.checks.regimes import (
    COMPRESSIBLE_MACH,
    HEAVIEST_GAS,
    REYNOLDS,
    SOUND_IN_AIR,
    SOUND_IN_WATER,
    SURELY_TURBULENT_RAYLEIGH,
    THINNEST_GAS,
    WATER_VISCOSITY,
)
from foam_agent.checks.stored import Start
from foam_agent.openfoam.dialect import transport_file
from foam_agent.openfoam.inputs import gravity
from foam_agent.openfoam.materials import Material, materials
from foam_agent.openfoam.physics import turbulence
from foam_agent.openfoam.scales import Scales
from foam_agent.openfoam.snapshot import Snapshot

_LARGEST_REYNOLDS = 1e9
_TRANSONIC = 0.8
_WIDEST_DUCT = 15.0
_THINNEST = 1e-4
"""In m²/s. A more viscous fluid is an oil, or was made up to give a Reynolds number."""
_WATER_MU = (8.9e-4, 1.002e-3, 1.003e-3)
"""In Pa s, as tables give it. A round 0.001 is as often chosen to give a Reynolds number."""
_AIR_MU = (1.78e-5, 1.86e-5)
_REAL = {
    "water": {"rho": (950, 1030), "nu": WATER_VISCOSITY, "mu": (2.8e-4, 1.8e-3)},
    "air": {"rho": (1.1, 1.3), "nu": (1.3e-5, 1.9e-5), "mu": (1.7e-5, 1.9e-5)},
}
_OTHER_UNITS = {"rho": {"g/cm³": 1e3, "lb/ft³": 16.02}, "nu": {"cSt": 1e-6}, "mu": {"cP": 1e-3}}


def magnitude_faults(start: Start, own: Scales) -> Iterator[Finding]:
    yield from _regime(start, own)
    if own.speed and own.drive in ("inlet", "moving_wall"):
        yield from _too_fast(start, own, own.speed, "is driven at")
    for material in materials(start.case, start.region):
        yield from _properties(start, material, own)
        yield from _known_fluid(material)
    yield from _phases(start, own)
    yield from _gravity(start)


def _slip(file: str, message: str) -> Finding:
    return doubt("unit_slip", message, file, " ".join(message.split()[:3]))


def _gravity(start: Start) -> Iterator[Finding]:
    pull = gravity(start.case, start.region)
    size = float(np.linalg.norm(pull))
    for value, unit in ((981, "cm/s²"), (9810, "mm/s²"), (32.2, "ft/s²")):
        if math.isclose(size, value, rel_tol=0.005):
            yield _slip("constant/g", f"Gravity is {size:g} m/s², which is its value in {unit}: write 9.81.")
    solved = list(start.mesh.facts.solved_axes) if start.mesh else []
    if size and start.pressure == "p_rgh" and not pull[solved].any() and not start.inflows():
        along = " or ".join("xyz"[axis] for axis in solved)
        message = f"Gravity points across the empty patches, so it moves nothing: give it along {along}."
        yield doubt("unsolved_gravity", message, "constant/g")


def _phases(start: Start, own: Scales) -> Iterator[Finding]:
    """A free surface is often solved as laminar, so only an absurd Reynolds number counts against it."""
    file = transport_file(start.case, start.region)
    if (sigma := start.case.number(file, "sigma") or 0) > 10 and start.case.get(file, "phases"):
        message = (
            f"sigma is {sigma:g} N/m, more than any liquid has: if it is in mN/m, write {sigma / 1e3:g}."
        )
        yield _slip(file, message)
    reynolds = (own.speed or 0) * own.length / (own.viscosity or math.inf)
    is_laminar = turbulence(start.case, start.region).family == "laminar"
    if own.drive == "gravity" and is_laminar and reynolds > 2 * _LARGEST_REYNOLDS:
        message = f"The case is laminar, but gravity would drive it at a Reynolds number of {reynolds:.2g}."
        yield _slip("constant/polyMesh", message + _in_mm(own))


def _kind_of_flow(start: Start, own: Scales) -> str:
    if "body" in own.length_basis:
        return "body"
    if own.drive == "moving_wall":
        return "moving_wall"
    kinds = [start.condition("U", patch) for patch in start.patches if patch.faces]
    has_walls = any(patch.type in ("wall", "mappedWall") for patch in start.patches)
    is_open = any(kind == "slip" or "freestream" in kind.lower() or kind.startswith("atm") for kind in kinds)
    return "duct" if has_walls and not is_open else "open"


def _regime(start: Start, own: Scales) -> Iterator[Finding]:
    model, flow, reynolds = turbulence(start.case, start.region), _kind_of_flow(start, own), own.reynolds
    rayleigh = own.rayleigh_over(own.heated_gap or own.length) or 0
    if model.family == "laminar" and rayleigh > SURELY_TURBULENT_RAYLEIGH:
        message = f"The case is laminar, but at Ra = {rayleigh:.3g} buoyant flow is turbulent"
        yield doubt("laminar_at_turbulent_reynolds", f"{message}: choose a turbulence model.{_in_mm(own)}")
    # A supersonic flow is often solved for its shocks alone.
    if not reynolds or not own.viscosity or (own.mach or 0) > _TRANSONIC:
        return
    evidence = (
        f"the Reynolds number is {reynolds:.3g} ({own.speed:.4g} m/s, {own.length:.4g} m as "
        f"{own.length_basis}, nu {own.viscosity:.3g} m²/s)"
    )
    is_huge = reynolds > _LARGEST_REYNOLDS or (flow == "duct" and own.length > _WIDEST_DUCT)
    if model.family == "laminar" and reynolds > REYNOLDS[flow].surely_turbulent * 1.001:
        message = (
            f"The case is laminar, but {evidence}, where the flow is turbulent: choose a turbulence model."
        )
        yield doubt("laminar_at_turbulent_reynolds", message + _in_mm(own) + rate_advice(start, own))
    elif (
        model.family == "RAS"
        and reynolds < REYNOLDS[flow].surely_laminar
        and not gravity(start.case, start.region).any()
    ):
        message = (
            f"The case uses {model.name}, but {evidence}, where the flow is laminar: solve it as laminar"
        )
        cure = ", or check that nu is the kinematic viscosity, mu over rho, and the mesh's scale."
        yield doubt("turbulent_at_laminar_reynolds", message + cure)
    elif is_huge and _in_mm(own) and own.viscosity < _THINNEST and not _is_outdoors(start):
        yield _slip("constant/polyMesh", f"The flow is unusually large: {evidence}.{_in_mm(own)}")


def _is_outdoors(start: Start) -> bool:
    kinds = (start.condition(name, patch) for name in ("U", "nut") for patch in start.patches)
    return "p_rgh" in start.fields or any("atm" in kind.lower() or "Rough" in kind for kind in kinds)


def _in_mm(own: Scales) -> str:
    if own.length < 2:
        return ""
    then = f", which gives Re = {own.reynolds / 1e3:.3g}" if own.reynolds else ""
    return f" The mesh is {own.domain_length:.4g} m long: if that is in millimetres, scale it by 0.001{then}."


def _too_fast(start: Start, own: Scales, speed: float, verb: str) -> Iterator[Finding]:
    """An incompressible case has no speed of sound, so its fluid is taken for water or for air."""
    if not start.is_incompressible or not own.viscosity or own.viscosity > _THINNEST:
        return
    fluid, sound = ("water", SOUND_IN_WATER) if own.viscosity < THINNEST_GAS else ("air", SOUND_IN_AIR)
    if speed > COMPRESSIBLE_MACH * sound and len(materials(start.case, start.region)) == 1:
        message = (
            f"{start.case.solver} is incompressible, but the flow {verb} {speed:.4g} m/s, which is Mach "
            f"{speed / sound:.2f} in {fluid}: above {COMPRESSIBLE_MACH} use a compressible solver. "
            "Check too that pressures are divided by the density, and that a rotor's omega is in rad/s."
        )
        yield doubt("incompressible_at_high_mach", message + rate_advice(start, own))


def reached_speed_faults(start: Start, own: Scales, now: Snapshot) -> Iterator[Finding]:
    """A few cells at a corner or a suction peak do not count."""
    yield from _too_fast(
        start, own, float(np.percentile(np.linalg.norm(now.cells("U"), axis=1), 90)), "reaches"
    )


def _properties(start: Start, material: Material, own: Scales) -> Iterator[Finding]:
    """A gas that is normalised, so that sound travels at about 1, has no real properties."""
    written = {
        key: found.value
        for key in ("molWeight", "Cp", "rho", "nu", "beta")
        if (found := material.written(key))
    }
    weight, file = written.get("molWeight", 0), material.file
    owner = f" of {material.name}" * bool(material.name)
    is_slow = start.pressure == "p_rgh" if own.mach is None else own.mach < _TRANSONIC
    if material.is_ideal_gas and 0 < weight < 1:
        yield _slip(
            file, f"molWeight{owner} is {weight:g} kg/kmol: if it is in kg/mol, write {weight * 1e3:g}."
        )
    elif material.is_thermo and 0 < (heat := written.get("Cp", 0)) < 20 and 1 < weight < HEAVIEST_GAS:
        yield _slip(file, f"Cp{owner} is {heat:g} J/(kg K): if it is in kJ/(kg K), write {heat * 1e3:g}.")
    elif material.is_ideal_gas and weight < HEAVIEST_GAS and 0 < (own.state.pressure or 0) < 1100 and is_slow:
        yield _slip(
            "0/p", f"p is {own.state.pressure:g} Pa, a near vacuum: give the absolute pressure, in Pa."
        )
    # A case in dimensionless form may have an expansion of 1, and then has no room temperature.
    if written.get("beta", 0) > 0.1 and (own.state.temperature or 0) > 200:
        yield _slip(file, f"beta is {written['beta']:g} per kelvin, but air has 3.3e-3 and water 2e-4.")
    yield from _dynamic_viscosity(material, written.get("nu", 0), written.get("rho", 0))


def _known_fluid(material: Material) -> Iterator[Finding]:
    """Properties are often made up to give a Reynolds number, so a slip must land on the real value."""
    held = {key: found.value for key in ("rho", "nu", "mu", "molWeight") if (found := material.written(key))}
    fluid = material.name
    if fluid not in _REAL and material.is_thermo:
        is_air = material.is_ideal_gas and 28 < held.get("molWeight", 0) < 29.1
        fluid = "air" if is_air else "water" if 990 < held.get("rho", 0) <= 1000 else ""
    for key, (least, most) in _REAL.get(fluid, {}).items():
        for unit, factor in _OTHER_UNITS[key].items():
            if least <= (meant := held.get(key, 0) * factor) <= most:
                message = f"{key} of {fluid} is {held[key]:g}, its value in {unit}: write {meant:.4g}"
                yield _slip(
                    material.file, message + ", unless the phases are swapped" * bool(material.scope) + "."
                )


def _dynamic_viscosity(material: Material, given: float, density: float) -> Iterator[Finding]:
    """Air's is also the kinematic viscosity of air at 50 °C, so that is only a warning."""
    is_water = material.name == "water" or 990 < density < 1000
    text = f"nu is {given:g} m²/s, which is the dynamic viscosity of {{}} in Pa s"
    cure = ": if that is meant, divide it by the density."
    if any(math.isclose(given, usual, rel_tol=0.15 if is_water else 5e-4) for usual in _WATER_MU):
        yield _slip(material.file, text.format("water") + cure)
    elif _AIR_MU[0] <= given <= _AIR_MU[1]:
        yield _slip(material.file, text.format("air") + cure).model_copy(update={"severity": "warning"})
