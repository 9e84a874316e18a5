"""Each type of boundary as conditions on the temperature, and on the pressure of a fluid that has weight."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from foam_agent.build.compiler.conditions import (
    ZERO_GRADIENT,
    Conditions,
    MeshPatch,
    conditions_on,
    fixed,
    inlet_outlet,
)
from foam_agent.build.compiler.drive import reference_pressure
from foam_agent.build.compiler.files import gravity_of
from foam_agent.build.compiler.setup import Setup
from foam_agent.build.compiler.thermal.materials import Material
from foam_agent.build.compiler.thermal.regime import entering_temperature
from foam_agent.meshing.resolution import mesh_share
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.writing import Entries, nonuniform, uniform
from foam_agent.problem.boundaries import Boundary, FreeStream, Inlet, Opening, Outlet, Wall

INTERFACE = "mappedWall"
TURBULENT_PRANDTL = 0.85
_OWN_FIELDS = ("T", "p", "p_rgh", "alphat")


@dataclass(frozen=True)
class Hydrostatics:
    """OpenFOAM solves for p_rgh = p - rho gh, where gh is zero at the height hRef."""

    gravity: Floats
    height: float

    @classmethod
    def of(cls, setup: Setup) -> "Hydrostatics":
        gravity = np.array(gravity_of(setup.problem))
        level = setup.geometry.surface(reference_pressure(setup.problem)[0] or "")
        datum = (level if level.faces else setup.geometry.whole).centre
        ports = {
            name: one.type
            for name, one in setup.problem.boundaries.items()
            if setup.geometry.surface(name).faces
        }
        if "opening" in ports.values() and "outlet" not in ports.values():
            # Where the changed fluid leaves, so that p_rgh does not jump there each time its density does.
            heat = setup.heat
            fall = gravity * (1 if heat.high + heat.low < 2 * heat.material.temperature else -1)
            centres = [
                setup.geometry.surface(name).centre for name, kind in ports.items() if kind == "opening"
            ]
            datum = max(centres, key=lambda centre: float(centre @ fall))
        slope = cls(gravity, 1)._at_datum
        return cls(gravity, float(gravity @ datum / slope) if slope else 0.0)

    def gh(self, points: Floats) -> Floats:
        return np.asarray(points @ self.gravity - self._at_datum)

    @property
    def _at_datum(self) -> float:
        return float(self.gravity @ np.abs(self.gravity) / (np.linalg.norm(self.gravity) or 1) * self.height)


@dataclass(frozen=True)
class Assembly:
    """All regions together."""

    mesh: PolyMesh
    """One boundary's heat is spread over all of its faces here."""
    anchor: Material
    """The solids take its heat capacity."""
    shared: set[str]
    """The interfaces that lie within the shared matrix, which needs one heat capacity on both sides."""

    @classmethod
    def of(cls, setup: Setup, mesh: PolyMesh) -> "Assembly":
        """The fluid that conducts best is the one that would converge slowest outside the matrix."""
        materials = {name: part.heat.material for name, part in setup.parts.items()}
        fluids = [material for material in materials.values() if material.is_fluid]
        anchor = max(fluids or materials.values(), key=lambda material: material.at("conductivity"))
        alike = [
            name
            for name, material in materials.items()
            if not material.is_fluid
            or abs(material.at("heat_capacity") / anchor.at("heat_capacity") - 1) < 0.004
        ]
        return cls(mesh, anchor, {f"{one}_to_{other}" for one in alike for other in alike})


def starting_pressure(setup: Setup, mesh: PolyMesh, points: Floats, temperature: float) -> str:
    """The solvers take p_rgh from it, so an even one would let the fluid fall.

    A pressure that drives the flow falls off toward the way out. Across one cell it would launch a jet.
    """
    problem, material = setup.problem, setup.heat.material
    outlet, level = reference_pressure(problem)
    inlets = problem.boundaries_of(Inlet)
    driving = {name: one.stated_pressure.gauge for name, one in inlets.items() if one.stated_pressure}
    if not (material.is_fluid and len(points) and (problem.physics.gravity or driving)):
        return uniform(level)
    weight, density = Hydrostatics.of(setup), material.at("density", temperature)
    ports = [patch for patch in mesh.facts.patches if patch.name in (outlet, *driving)] if driving else []
    excess, nearness = np.zeros(len(points)), np.full(len(points), 1e-300)
    for patch in ports:
        faces = mesh.face_centres[patch.span]
        near = 1 / (KDTree(faces).query(points)[0] + 1e-12)
        head = 0 if material.is_gas else density * weight.gh(faces).mean()
        excess += near * (driving[patch.name] - head - level if patch.name in driving else 0)
        nearness += near
    return nonuniform((level + excess / nearness + density * weight.gh(points))[:, None])


def thermal_conditions(place: MeshPatch, material: Material, whole: Assembly, start: float) -> Conditions:
    flow = conditions_on(place) if material.is_fluid else {}
    if place.patch.type not in ("patch", "wall", INTERFACE):
        return flow | {name: {"type": place.patch.type} for name in _OWN_FIELDS}
    boundary = place.setup.boundaries[place.patch.name]
    level = uniform(reference_pressure(place.setup.problem)[1])
    if isinstance(boundary, Wall):
        temperature = _wall_temperature(boundary, place, material, whole, start)
    else:
        entering = uniform(entering_temperature(place.setup.problem, place.patch.name, material))
        is_given = flow["U"]["type"] == "fixedValue"
        temperature = fixed(entering) if is_given else inlet_outlet(entering)
    pressure = starting_pressure(place.setup, place.mesh, place.mesh.face_centres[place.patch.span], start)
    return flow | {
        "T": temperature,
        "p": {"type": "calculated", "value": pressure},
        "p_rgh": _pressure(boundary, place, material) or {"type": "fixedFluxPressure", "value": level},
        "alphat": _eddy_diffusivity(place),
    }


def _wall_temperature(
    wall: Wall, place: MeshPatch, material: Material, whole: Assembly, start: float
) -> Entries:
    common: Entries = {
        "kappaMethod": "fluidThermo" if material.is_fluid else "solidThermo",
        "value": uniform(start),
    }
    if place.patch.type == INTERFACE:
        # In one matrix. Region by region, a good conductor with weak cooling takes many thousand iterations.
        is_shared = "true" if place.patch.name in whole.shared else "false"
        coupled = {"type": "compressible::turbulentTemperatureRadCoupledMixed", "useImplicit": is_shared}
        return {**coupled, "Tnbr": "T", "qr": "none", "qrNbr": "none", **common}
    if wall.temperature:
        return fixed(uniform(wall.temperature))
    external: Entries = {"type": "externalWallHeatFluxTemperature"}
    if wall.convection:
        outside: Entries = {"h": uniform(wall.convection.coefficient), "Ta": wall.convection.temperature}
        return {**external, "mode": "coefficient", **outside, **common}
    flux = wall.heat_flux
    if wall.heat and (patch := whole.mesh.facts.patch(place.patch.name)):
        flux = wall.heat * mesh_share(place.setup.problem.dimensions, whole.mesh) / patch.area
    return {**external, "mode": "flux", "q": uniform(flux), **common} if flux else ZERO_GRADIENT


def _pressure(boundary: Boundary, place: MeshPatch, material: Material) -> Entries | None:
    """None where the flow through the boundary is given."""
    is_total = isinstance(boundary, Opening) or (isinstance(boundary, Inlet) and boundary.total_pressure)
    stated = getattr(boundary, "total_pressure", None) or getattr(boundary, "pressure", None)
    if not (stated or isinstance(boundary, Outlet | Opening | FreeStream)):
        return None
    gauge, weight = stated.gauge if stated else 0.0, Hydrostatics.of(place.setup)
    if isinstance(boundary, FreeStream):
        return {"type": "freestreamPressure", "freestreamValue": uniform(gauge), "value": uniform(gauge)}
    if not weight.gravity.any():
        level = uniform(gauge)
        return {"type": "totalPressure", "p0": level, "value": level} if is_total else fixed(level)
    heights = weight.gh(place.mesh.face_centres[place.patch.span])
    # Outside an opening, and round a gas, the same fluid is at rest. A liquid's gauge pressure is its own.
    is_submerged = isinstance(boundary, Opening) or material.is_gas
    own = 0.0 if is_submerged else float(weight.gh(place.setup.geometry.surface(place.patch.name).centre))
    is_datum = place.patch.name == reference_pressure(place.setup.problem)[0] and isinstance(boundary, Outlet)
    if is_datum and np.isclose(weight.gh(place.setup.geometry.surface(place.patch.name).centre), 0):
        return fixed(uniform(gauge))
    pressures = nonuniform((gauge + material.at("density") * (heights - own))[:, None])
    value = uniform(gauge - material.at("density") * own)
    kind, key = ("prghTotalPressure", "p0") if is_total else ("prghPressure", "p")
    return {"type": kind, key: pressures, "value": value}


def _eddy_diffusivity(place: MeshPatch) -> Entries:
    if place.patch.name not in place.setup.walls or not place.setup.regime.turbulence:
        return {"type": "calculated", "value": uniform(0)}
    return wall_diffusivity(has_wall_law=place.setup.regime.wall_functions)


def wall_diffusivity(*, has_wall_law: bool) -> Entries:
    law = "Jayatilleke" if has_wall_law else ""
    return {"type": f"compressible::alphat{law}WallFunction", "Prt": TURBULENT_PRANDTL, "value": uniform(0)}
