"""Whether the case's models suit its numbers: a warning where the user chose them, a doubt where we did."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from foam_agent.checks.findings import Finding
from foam_agent.checks.regimes import (
    COMPRESSIBLE_MACH,
    HEAVIEST_GAS,
    LIKELY_TURBULENT_RAYLEIGH,
    REYNOLDS,
    SOUND_IN_AIR,
    SOUND_IN_WATER,
    THINNEST_GAS,
)
from foam_agent.checks.review import last_snapshot
from foam_agent.checks.wall_treatment import wall_treatment
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.conditions import imposed
from foam_agent.openfoam.inputs import built_mesh, is_steady, source_field
from foam_agent.openfoam.materials import materials
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.physics import fluid_regions, is_compressible, turbulence
from foam_agent.openfoam.scales import Scales, scales
from foam_agent.openfoam.snapshot import MissingValuesError
from foam_agent.problem.requirements import BoundaryValue, Fluid, InitialValue, Model, Requirement

_TEMPERATURES = (150.0, 4000.0)
_DENSITIES = (0.01, 23000.0)
_FLOW_KINDS = {"boundary_value", "material_property", "fluid", "flow_number", "extent", "domain", "body"}


def suitability(case: Case, requirements: Sequence[Requirement], *, solved: bool) -> list[Finding]:
    """A request that leaves the flow's numbers as the case had them has chosen that case's models with it."""
    moved = any(requirement.kind in _FLOW_KINDS for requirement in requirements)
    found: list[Finding] = []
    for region in fluid_regions(case):
        if (mesh := built_mesh(case, region)) is None:
            continue
        own = scales(case, mesh.facts, region)
        stated: set[str] = {each.aspect for each in requirements if isinstance(each, Model)}
        if moved or "turbulence" in stated:
            found += _regime(case, region, own, stated)
        found += _normalised_gas(case, region, requirements)
        if moved:
            found += _compressibility(case, region, own, requirements, stated)
            found += _plausibility(case, region, mesh, own, requirements)
        if solved and (moved or "turbulence" in stated or any(each.kind == "cells" for each in requirements)):
            chose = any(
                each.kind in ("cells", "mesh_file", "refinement")
                or "allFunction" in getattr(each, "condition", "")
                for each in requirements
            )
            found += _wall_treatment(case, region, chose=chose)
    return found


def _finding(code: str, message: str, *, chose: bool) -> Finding:
    return Finding(code=code, symptom="physics", severity="warning" if chose else "doubt", message=message)


def _regime(case: Case, region: str, own: Scales, stated: set[str]) -> Iterator[Finding]:
    if turbulence(case, region).family != "laminar":
        return
    chose = "turbulence" in stated or ("solver" in stated and bool(turbulence(case, region).remark))
    flow = "body" if "body" in own.length_basis else "moving_wall" if own.drive == "moving_wall" else "duct"
    rayleigh = own.rayleigh_over(own.heated_gap or own.length)
    advice = "name a turbulence model, or say that laminar flow is meant"
    if own.reynolds and own.reynolds > REYNOLDS[flow].likely_turbulent * 1.001:
        number = f"Re = {own.reynolds:.3g} over {own.length_basis}"
    elif rayleigh and rayleigh > LIKELY_TURBULENT_RAYLEIGH:
        number = f"Ra = {rayleigh:.3g}"
    else:
        return
    kind = "steady and laminar" if is_steady(case) else "laminar"
    message = f"The case is {kind}, but at {number} the flow is likely to be turbulent"
    yield _finding(
        "laminar_at_turbulent_reynolds", f"{message}{'' if chose else f': {advice}'}.", chose=chose
    )


def _compressibility(
    case: Case, region: str, own: Scales, requirements: Sequence[Requirement], stated: set[str]
) -> Iterator[Finding]:
    """An incompressible case has no speed of sound, so its fluid is taken for water or for air."""
    if not own.speed or own.drive in ("gravity", "buoyancy") or is_compressible(case, region):
        return
    named = " ".join(each.name.lower() for each in requirements if isinstance(each, Fluid))
    liquid = own.density > 100 if own.density else "water" in named or 0 < (own.viscosity or 0) < THINNEST_GAS
    sound = own.sound_speed or (SOUND_IN_WATER if liquid else SOUND_IN_AIR)
    if (mach := own.speed / sound) > COMPRESSIBLE_MACH:
        message = (
            f"{case.solver} is incompressible here, but {own.speed:.4g} m/s is Mach {mach:.2f} at a speed of "
            f"sound of {sound:.0f} m/s; above Mach {COMPRESSIBLE_MACH} use a compressible solver."
        )
        yield _finding(
            "incompressible_at_high_mach", message, chose=bool(stated & {"solver", "compressibility"})
        )


def _normalised_gas(case: Case, region: str, requirements: Sequence[Requirement]) -> Iterator[Finding]:
    """A tutorial's made-up gas, at the real temperature that the request gave it."""
    if any(each.kind == "material_property" and each.name in ("molWeight", "R") for each in requirements):
        return
    temperatures = [
        each.value[0]
        for each in requirements
        if isinstance(each, BoundaryValue | InitialValue) and each.field == "T" and each.value
    ]
    if max(temperatures, default=0) <= _TEMPERATURES[0]:
        return
    for material in materials(case, region):
        if (weight := material.written("molWeight")) and weight.value > HEAVIEST_GAS:
            message = (
                f"The tutorial's gas is normalised, with a molar mass of {weight.value:g} kg/kmol, but the "
                "temperature is a real one: name the gas, such as air."
            )
            yield _finding("normalised_gas", message, chose=False)


def _plausibility(
    case: Case, region: str, mesh: PolyMesh, own: Scales, requirements: Sequence[Requirement]
) -> Iterator[Finding]:
    """A gas that is normalised, so that sound travels at about 1, has no real temperature or density."""
    if own.sound_speed and own.sound_speed < 5:
        return
    field = source_field(case, "T", region)
    said = {getattr(each, "field", None) or getattr(each, "name", None) for each in requirements}
    if field and "T" in said and any(material.is_thermo for material in materials(case, region)):
        held = (field.internal, *(imposed(field, patch) for patch in mesh.facts.patches))
        levels = np.concatenate([np.zeros(0), *(each.ravel() for each in held if each is not None)])
        if (odd := levels[(levels < _TEMPERATURES[0]) | (levels > _TEMPERATURES[1])]).size:
            message = f"A temperature of {odd[0]:.4g} K is unusual; if it is in °C, say so."
            yield _finding("implausible_temperature", message, chose=True)
    if own.density and not _DENSITIES[0] <= own.density <= _DENSITIES[1]:
        message = f"A density of {own.density:.3g} kg/m^3 is unusual; check that the pressure is absolute."
        yield _finding("implausible_density", message, chose=bool(said & {"rho", "p", "T", "molWeight", "R"}))


def _wall_treatment(case: Case, region: str, *, chose: bool) -> Iterator[Finding]:
    with suppress(MissingValuesError):
        for finding in wall_treatment(now) if (now := last_snapshot(case, region)) else ():
            yield _finding(finding.code, finding.message, chose=chose)
