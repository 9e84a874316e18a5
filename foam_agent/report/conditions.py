"""A problem's regions and boundaries in words, for the table beside its drawing."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from pydantic import BaseModel

from foam_agent.answers.display_units import Units
from foam_agent.build.compiler.drive import boundary_of
from foam_agent.geometry.faces import Face, Geometry, Surface
from foam_agent.geometry.regions import interfaces
from foam_agent.problem.model import Problem
from foam_agent.problem.temperatures import stated_temperatures
from foam_agent.problem.values import StatedPressure

_KEYS = {
    "m": "roughness height diameter length chord particle_diameter origin", "m/s": "speed velocity",
    "m^3/s": "flow_rate", "kg/s": "mass_flow_rate",
    "Pa": "pressure total_pressure ambient_pressure yield_stress",
    "K": "temperature total_temperature", "W": "heat", "W/m^2": "heat_flux", "W/m^3": "heat_density",
    "W/m^2/K": "coefficient", "kg/m^3": "density", "Pa*s": "viscosity plastic_viscosity",
    "m^2/s": "kinematic_viscosity", "W/m/K": "conductivity", "J/kg/K": "heat_capacity gas_constant",
    "1/K": "expansion", "m²": "permeability", "N/m": "surface_tension", "s": "end", "Pa*s^n": "consistency",
}  # fmt: skip
SI_UNITS = {key: si for si, keys in _KEYS.items() for key in keys.split()}
_IN_THE_DRAWING = ("type", "at", "shape", "plus", "minus")


class Condition(NamedTuple):
    name: str
    kind: str
    values: str
    size: str = ""


def conditions(problem: Problem, geometry: Geometry, units: Units) -> Iterator[Condition]:
    for name, region in problem.regions.items():
        yield Condition(name, "solid" if region.solid else "fluid", ", ".join(_stated(region, units)))
    for name, zone in problem.zones.items():
        size = _size(Surface(zone_faces(problem, geometry)[name], geometry.dimensions), units)
        yield Condition(name, f"{zone.type} zone", ", ".join(_stated(zone, units)), size)
    for patch in sorted(geometry.patches, key=lambda name: [*problem.boundaries, name].index(name)):
        if (kind := kind_of(problem, geometry, patch)) != "interface":
            stated = _stated(boundary_of(problem, geometry, patch), units)
            values = ", ".join(stated) or _plain_wall(problem) * (kind == "wall")
            yield Condition(patch, kind.replace("_", " "), values, _size(geometry.surface(patch), units))


def zone_faces(problem: Problem, geometry: Geometry) -> dict[str, tuple[Face, ...]]:
    """A fill is no zone of the mesh, so the geometry keeps its faces apart."""
    return {name: geometry.zones.get(name, geometry.fill) for name in problem.zones}


def kind_of(problem: Problem, geometry: Geometry, patch: str) -> str:
    is_interface = any(patch in interfaces(geometry, name) for name in geometry.regions)
    return "interface" if is_interface else boundary_of(problem, geometry, patch).type


def _plain_wall(problem: Problem) -> str:
    has_fluid = any(region.fluid for region in problem.regions.values())
    has_solid = any(region.solid for region in problem.regions.values())
    is_heated = has_solid or len(set(stated_temperatures(problem))) > 1
    return ", ".join(["smooth, at rest"] * has_fluid + ["insulated"] * is_heated)


def _stated(part: BaseModel, units: Units, within: str = "") -> Iterator[str]:
    for key, value in part:
        if key in _IN_THE_DRAWING or value == type(part).model_fields[key].default:
            continue
        words = key.replace("_", " ").replace("reynolds", "Re").replace("mach", "Mach")
        if isinstance(value, BaseModel):
            inner = ", ".join(_stated(value, units, key))
            yield (
                inner
                if key in ("fluid", "solid")
                else f"{getattr(value, 'type', words)}: {inner}".replace("_", " ")
            )
        elif isinstance(value, bool) or key == "name":
            yield str(value) if key == "name" else words
        else:
            si = "rad/s" if (within, key) == ("rotation", "speed") else SI_UNITS.get(key, "")
            yield f"{words} " + (
                f"{math.degrees(value):.4g}°" if key == "angle" else _shown(value, si, units)
            )


def _shown(value: object, si: str, units: Units) -> str:
    if isinstance(value, StatedPressure):
        return f"{units.value(value.pascals, si, 6)} {value.datum or ''}".strip()
    if isinstance(value, tuple):
        unit = units.for_values(si, value)
        return f"({', '.join(f'{unit.of(part):.4g}' for part in value)}) {unit.name}".strip()
    return units.value(value, si, 6) if isinstance(value, float | int) else str(value)


def _size(surface: Surface, units: Units) -> str:
    """Of the box round it. A disc is told by its diameter."""
    if not surface.faces:
        return ""
    extents = surface.high - surface.low
    sizes = [float(size) for size in extents if size > 1e-6 * extents.max()]
    if surface.dimensions == "axisymmetric":
        diameter = f"Ø {units.value(2 * surface.high[1], 'm')}"
        return diameter + f", {units.value(extents[0], 'm')} long" * bool(extents[0] > 1e-6 * extents.max())
    is_disc = len(sizes) == 2 and math.isclose(surface.area, math.pi / 4 * max(sizes) ** 2, rel_tol=0.02)
    if is_disc and surface.dimensions == "3d":
        return f"Ø {units.value(max(sizes), 'm', 3)}"
    unit = units.for_values("m", sizes)
    return f"{' × '.join(f'{unit.of(size):.4g}' for size in sizes)} {unit.name}"
