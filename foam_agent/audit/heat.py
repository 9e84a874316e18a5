"""Holds each region's material, its heat and its boundaries' temperatures against a compiled case."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.polynomial import Polynomial

from foam_agent.audit.built import Built, Found, checked, compared, stated_pressures
from foam_agent.geometry.regions import interfaces, region_alone
from foam_agent.openfoam import values
from foam_agent.openfoam.mesh import Patch, PolyMesh
from foam_agent.problem.boundaries import Boundary, Inlet, Wall
from foam_agent.problem.fluids import ATMOSPHERE, fluid_properties
from foam_agent.problem.materials import Fluid, Solid
from foam_agent.problem.model import Unsteady
from foam_agent.problem.solids import solid_properties
from foam_agent.problem.values import in_space

_FITTED = 2e-3
"""How far a table or a polynomial may lie from the property that it stands for."""
_UNITS = {"density": "kg/m^3", "heat_capacity": "J/(kg K)", "conductivity": "W/(m K)", "viscosity": "Pa s"}
_ENTRIES = {
    "density": "equationOfState/rho",
    "heat_capacity": "thermodynamics/Cp",
    "conductivity": "transport/kappa",
    "viscosity": "transport/mu",
}
_NOT_FLOW = dict.fromkeys(("mass_flow_rate", "pressure", "total_pressure"))


@dataclass(frozen=True, kw_only=True)
class HeatedRegion(Built):
    all_regions: Built

    @property
    def name(self) -> str:
        return next(iter(self.problem.regions))

    @property
    def is_fluid(self) -> bool:
        return self.problem.regions[self.name].fluid is not None

    @property
    def start(self) -> float:
        return values.numbers(self.case.get(self.file("0", "T"), "internalField"))[0]

    @property
    def material(self) -> tuple[float | None, float | None]:
        density = self.held("density", self.start)
        return density, (self.held("viscosity", self.start) or 0) / (density or 1)

    def held(self, name: str, temperature: float) -> float | None:
        """A property, be it written as a number, a table or a polynomial."""

        def numbers(entry: str) -> list[float]:
            return values.numbers(
                self.case.get(self.file("constant", "thermophysicalProperties"), f"mixture/{entry}")
            )

        if terms := numbers(f"{_ENTRIES[name]}Coeffs<8>"):
            return float(Polynomial(terms)(temperature))
        if len(found := numbers(_ENTRIES[name])) > 1:
            return float(np.interp(temperature, found[::2], found[1::2]))
        if not found and name == "conductivity" and (prandtl := numbers("transport/Pr")):
            return numbers("transport/mu")[0] * numbers("thermodynamics/Cp")[0] / prandtl[0]
        return found[0] if found else None

    def with_flow_only(self) -> Self:
        """Without the values that rest on a density, which are checked here."""
        problem = self.problem.with_physics(turbulence=None)
        boundaries = {name: one.model_copy(update=_NOT_FLOW) for name, one in problem.boundaries.items()}
        return replace(self, problem=problem.model_copy(update={"boundaries": boundaries}))


def heated_regions(built: Built) -> list[HeatedRegion]:
    """Empty for a case that solves for no heat in this way."""
    case, regions = built.case, []
    if not (case.regions or str(case.solver).startswith(("buoyant", "solid"))):
        return []
    for name in built.problem.regions:
        region = name if built.geometry.regions else ""
        if mesh := PolyMesh.of(case, region):
            alone = region_alone(built.problem, built.geometry, name)
            regions.append(HeatedRegion(*alone, case, mesh, region, all_regions=built))
    return regions


def heat_checks(built: HeatedRegion) -> Iterator[Found]:
    region = built.problem.regions[built.name]
    if region.fluid:
        yield from _fluid(built, region.fluid)
    elif region.solid:
        yield from _solid(built, region.solid)
    yield from built.starting_temperature()
    yield from _released(built)
    for name, boundary in built.problem.boundaries.items():
        if patch := built.mesh.facts.patch(name):
            yield from _boundary(built, f"boundaries.{name}", boundary, patch)
    for name, other in interfaces(built.all_regions.geometry, built.name).items():
        patch = built.mesh.facts.patch(name)
        kind = str(built.condition("T", patch).get("type")) if patch else "no such patch"
        where = f"{built.file('0', 'T')}: {name}"
        yield checked(f"regions.{built.name}", f"in touch with {other}", where, kind, "Coupled" in kind)


def _fluid(built: HeatedRegion, fluid: Fluid) -> Iterator[Found]:
    key, where = f"regions.{built.name}.fluid", built.file("constant", "thermophysicalProperties")
    pressure = built.pressure or ATMOSPHERE
    at = fluid.temperature or built.start
    named = fluid_properties(fluid.name, at, pressure) if fluid.name else None
    wanted = {name: getattr(named, name.replace("viscosity", "dynamic_viscosity"), None) for name in _UNITS}
    if gas := fluid.ideal_gas:
        wanted["density"] = pressure / gas.gas_constant / at
        wanted["heat_capacity"] = gas.gas_constant * gas.gamma / (gas.gamma - 1)
    wanted |= {name: stated for name in _UNITS if (stated := getattr(fluid, name)) is not None}
    if fluid.kinematic_viscosity is not None:
        wanted["viscosity"] = fluid.kinematic_viscosity * (wanted["density"] or 0)
    for name, value in wanted.items():
        yield compared(f"{key}.{name}", value, built.held(name, at), _UNITS[name], where, 5 * _FITTED)
    if gravity := built.problem.physics.gravity:
        held = values.numbers(built.case.get("constant/g", "value")) or None
        yield compared("physics.gravity", in_space(gravity), held, "m/s^2", "constant/g")
        if fluid.expansion:
            colder, middle, warmer = (built.held("density", at + step) or np.nan for step in (-1, 0, 1))
            yield compared(
                f"{key}.expansion", fluid.expansion, (colder - warmer) / 2 / middle, "1/K", where, _FITTED
            )


def _solid(built: HeatedRegion, solid: Solid) -> Iterator[Found]:
    key, where = f"regions.{built.name}.solid", built.file("constant", "thermophysicalProperties")
    named = solid_properties(solid.name or "")

    def wanted(name: str) -> float:
        return float(getattr(solid, name) or getattr(named, name, np.nan))

    def held(name: str) -> float:
        return built.held(name, built.start) or np.nan

    yield compared(f"{key}.conductivity", wanted("conductivity"), held("conductivity"), "W/(m K)", where)
    if isinstance(built.problem.physics.time, Unsteady) and built.problem.physics.time.end:
        stored = (way("density") * way("heat_capacity") for way in (wanted, held))
        yield compared(f"{key}.heat_capacity", next(stored), next(stored), "J/(m^3 K)", where)


def _released(built: HeatedRegion) -> Iterator[Found]:
    region, file = built.problem.regions[built.name], built.file("constant", "fvOptions")
    rate = next(iter(values.numbers(built.case.get(file, "_heat/sources/h"))), 0.0)
    volume = float(built.mesh.cell_volumes.sum())
    power = rate * (1 if built.case.get(file, "_heat/volumeMode") == "absolute" else volume)
    if region.heat:
        yield compared(f"regions.{built.name}.heat", region.heat, power * built.whole, "W", file)
    elif region.heat_density:
        yield compared(
            f"regions.{built.name}.heat_density", region.heat_density, power / volume, "W/m^3", file
        )


def _boundary(built: HeatedRegion, key: str, boundary: Boundary, patch: Patch) -> Iterator[Found]:
    where, kind = f"{built.file('0', 'T')}: {patch.name}", built.condition("T", patch).get("type")
    if stated := getattr(boundary, "temperature", None):
        held = built.entry("T", patch, "value" if kind == "fixedValue" else "inletValue")
        yield compared(f"{key}.temperature", stated, held, "K", where)
    if isinstance(boundary, Wall):
        flux, whole = built.entry("T", patch, "q"), built.all_regions.mesh.facts.patch(patch.name) or patch
        if boundary.heat_flux:
            yield compared(f"{key}.heat_flux", boundary.heat_flux, flux, "W/m^2", where)
        elif boundary.heat:
            power = None if flux is None else flux * whole.area * built.all_regions.whole
            yield compared(f"{key}.heat", boundary.heat, power, "W", where)
        elif outside := boundary.convection:
            film, ambient = built.entry("T", patch, "h"), built.entry("T", patch, "Ta")
            yield compared(f"{key}.convection.coefficient", outside.coefficient, film, "W/(m^2 K)", where)
            yield compared(f"{key}.convection.temperature", outside.temperature, ambient, "K", where)
    if isinstance(boundary, Inlet) and boundary.mass_flow_rate:
        velocity, entering = built.entry("U", patch, "value"), built.entry("T", patch, "value")
        mass = None
        if velocity is not None and entering is not None:
            flow = -float((velocity * built.mesh.face_areas[patch.span]).sum()) * built.whole
            mass = flow * (built.held("density", float(entering.mean())) or 0)
        yield compared(
            f"{key}.mass_flow_rate", boundary.mass_flow_rate, mass, "kg/s", built.file("0", "U"), _FITTED
        )
    for word, level in stated_pressures(boundary).items():
        yield _pressure(built, f"{key}.{word}", level.gauge, patch)


def _pressure(built: HeatedRegion, key: str, wanted: float, patch: Patch) -> Found:
    """A gas's gauge pressure is against the air outside at the same height, which `value` leaves out."""
    held = built.entry("p_rgh", patch, "p0", "p", "freestreamValue", "value")
    areas = np.linalg.norm(built.mesh.face_areas[patch.span], axis=1)
    means = [] if held is None else [np.average(np.resize(held, len(areas)), weights=areas)]
    means += [] if (level := built.entry("p_rgh", patch, "value")) is None else [level.mean()]
    found = min(means, key=lambda mean: abs(mean - wanted), default=None)
    where = f"{built.file('0', 'p_rgh')}: {patch.name}"
    return compared(key, wanted, None if found is None else round(float(found), 6), "Pa", where, 1e-4)
