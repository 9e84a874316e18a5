"""Holds a compressible gas, and the states on its boundaries, against the case."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.constants import R as MOLAR_GAS_CONSTANT

from foam_agent.audit.built import Built, Found, checked, compared, stated_pressures
from foam_agent.openfoam.case import time_folders
from foam_agent.openfoam.mesh import Patch
from foam_agent.openfoam.snapshot import Snapshot
from foam_agent.problem.boundaries import Boundary, FreeStream, Inlet, Outlet
from foam_agent.problem.fluids import ATMOSPHERE, fluid_properties

_THERMO, _OPTIONS = "constant/thermophysicalProperties", "constant/fvOptions"
_SOLVED = 0.01
"""How far a value that the solve has to find may be from the one that is stated."""


def is_compressible(built: Built) -> bool:
    return (built.case.solver or "").startswith("rho")


def gas_checks(built: Built) -> Iterator[Found]:
    yield from _material(built)
    yield from built.starting_temperature()
    for name, boundary in built.problem.boundaries.items():
        if patch := built.mesh.facts.patch(name):
            yield from _state(built, f"boundaries.{name}", boundary, patch)
    yield from _within_bounds(built)


def _constants(built: Built) -> tuple[float, float]:
    """The case's gamma and gas constant."""
    constant = (
        1000 * MOLAR_GAS_CONSTANT / (built.case.number(_THERMO, "mixture/specie/molWeight") or math.nan)
    )
    capacity = built.case.number(_THERMO, "mixture/thermodynamics/Cp") or math.nan
    return capacity / (capacity - constant), constant


def _material(built: Built) -> Iterator[Found]:
    (key, fluid), (gamma, constant) = built.fluid, _constants(built)
    held = {name: built.case.number(_THERMO, f"mixture/transport/{name}") for name in ("mu", "As", "Ts")}
    stated = (
        getattr(one, word, None)
        for one in built.problem.boundaries.values()
        for word in ("temperature", "total_temperature")
    )
    temperature = fluid.temperature or next(filter(None, stated), None)
    named = fluid_properties(fluid.name, temperature, ATMOSPHERE / 100) if fluid.name else None
    if fluid.ideal_gas:
        yield compared(f"{key}.ideal_gas.gamma", fluid.ideal_gas.gamma, gamma, "", _THERMO)
        yield compared(
            f"{key}.ideal_gas.gas_constant", fluid.ideal_gas.gas_constant, constant, "J/(kg K)", _THERMO
        )
    elif named:
        wanted = named.pressure / named.density / named.temperature
        yield compared(f"{key}.name", wanted, constant, "J/(kg K)", _THERMO, 0.005)
    if fluid.viscosity is not None:
        yield compared(f"{key}.viscosity", fluid.viscosity, held["mu"], "Pa s", _THERMO)
    elif named and fluid.kinematic_viscosity is None:
        found = held["As"] and held["As"] * named.temperature**1.5 / (named.temperature + (held["Ts"] or 0))
        yield compared(f"{key}.viscosity", named.dynamic_viscosity, found, "Pa s", _THERMO, 0.02)


def _state(built: Built, key: str, boundary: Boundary, patch: Patch) -> Iterator[Found]:
    temperature, where = built.entry("T", patch, "inletValue", "value"), f"0/T: {patch.name}"
    velocity = built.entry("U", patch, "freestreamValue", "inletValue", "value")
    gamma, constant = _constants(built)
    if stated := getattr(boundary, "temperature", None):
        yield compared(f"{key}.temperature", stated, temperature, "K", where)
    if isinstance(boundary, Inlet | FreeStream) and velocity is not None and temperature is not None:
        speed, static = float(np.linalg.norm(velocity, axis=1).mean()), float(temperature.mean())
        mach = speed / math.sqrt(gamma * constant * static)
        if boundary.mach:
            yield compared(f"{key}.mach", boundary.mach, mach, "", f"0/U: {patch.name}")
        if total := getattr(boundary, "total_temperature", None):
            held = built.entry("T", patch, "T0")
            found = static * (1 + (gamma - 1) / 2 * mach**2) if held is None else held
            yield compared(f"{key}.total_temperature", total, found, "K", where)
    if isinstance(boundary, Inlet) and boundary.mass_flow_rate:
        rate = built.entry("U", patch, "massFlowRate")
        whole = None if rate is None else rate * built.whole
        yield compared(f"{key}.mass_flow_rate", boundary.mass_flow_rate, whole, "kg/s", f"0/U: {patch.name}")
    yield from _pressures(built, key, boundary, patch)


def _pressures(built: Built, key: str, boundary: Boundary, patch: Patch) -> Iterator[Found]:
    datum = built.problem.sources.get("boundaries.pressures")
    for word, stated in stated_pressures(boundary).items():
        entries = ("freestreamValue", "inletValue", "value") if word == "pressure" else ("p0",)
        wanted = stated.absolute + ATMOSPHERE * bool(not stated.datum and datum and datum.value == "gauge")
        if isinstance(boundary, Outlet) or built.condition("p", patch).get("type") != "zeroGradient":
            yield compared(
                f"{key}.{word}", wanted, built.entry("p", patch, *entries), "Pa", f"0/p: {patch.name}"
            )
        elif now := _solution(built):
            faces = now.named({patch.name})
            held = np.average(now.faces("p")[faces, 0], weights=now.sizes[faces])
            yield compared(f"{key}.{word}", wanted, held, "Pa", "the solution", _SOLVED).at_worst_a_doubt()


def _solution(built: Built) -> Snapshot | None:
    folders = list(time_folders(built.case.root).values())
    return Snapshot(built.case, "", folders[-1:]) if len(folders) > 1 else None


def _within_bounds(built: Built) -> Iterator[Found]:
    """The bounds are for the first iterations. One that acts on the solution has changed the equations."""
    if built.case.has(_OPTIONS) and (now := _solution(built)):
        low, high = (built.case.number(_OPTIONS, f"bounds/{end}") for end in ("min", "max"))
        least, most = float(now.cells("T").min()), float(now.cells("T").max())
        is_free = least > 1.001 * (low or 0) and most < 0.999 * (high or math.inf)
        wanted, found = "clear of the solver's bounds", f"{least:.4g} to {most:.4g} K"
        yield checked("temperatures", wanted, "the solution", found, is_free).at_worst_a_doubt()
