"""Each type of boundary as conditions on velocity, pressure and the turbulence's fields."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from foam_agent.build.compiler.drive import head, stream_direction
from foam_agent.build.compiler.setup import Setup
from foam_agent.build.compiler.slip import stress_free
from foam_agent.build.compiler.turbulence import inflow_turbulence, wall_turbulence, wind_profile
from foam_agent.geometry.rotors import rotation_axis, velocities
from foam_agent.meshing.resolution import mesh_share
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.mesh import Patch, PolyMesh
from foam_agent.openfoam.writing import AT_REST, Entries, nonuniform, uniform
from foam_agent.problem.boundaries import FreeStream, Inlet, Opening, Outlet, Wall
from foam_agent.problem.values import StatedPressure, in_space, unit_vector

Conditions = dict[str, Entries]
"""By field."""

ZERO_GRADIENT: Entries = {"type": "zeroGradient"}
_TURBULENCE = ("k", "omega", "epsilon", "nuTilda")


@dataclass(frozen=True)
class MeshPatch:
    """One patch of the built mesh."""

    setup: Setup
    mesh: PolyMesh
    patch: Patch
    developed: Mapping[str, Floats] | None = None
    """For an inlet with a developed profile, each field's value on each face."""

    @property
    def speed(self) -> float:
        drive = self.setup.regime.drive
        return drive.speeds.get(self.patch.name, drive.speed)

    def kinematic(self, pressure: StatedPressure | None) -> str:
        return uniform(self.level(pressure))

    def level(self, pressure: StatedPressure | None) -> float:
        """The solver's pressure is divided by the density, and leaves out the fluid's weight."""
        problem, geometry, fluid = self.setup.problem, self.setup.geometry, self.setup.regime.fluid
        surface = geometry.surface(self.patch.name)
        # Outside a gas's outlets and openings stands the same gas, whose weight balances that inside.
        is_ambient = fluid.is_gas and not pressure
        weight = head(problem, geometry, fluid, surface.centre) if surface.faces and not is_ambient else 0.0
        return ((pressure.gauge if pressure else 0.0) - weight) / (fluid.density or 1.0)


def fixed(value: str) -> Entries:
    return {"type": "fixedValue", "value": value}


def inlet_outlet(value: str) -> Entries:
    return {"type": "inletOutlet", "inletValue": value, "value": value}


def conditions_on(place: MeshPatch) -> Conditions:
    if place.patch.type not in ("patch", "wall", "mappedWall"):
        return {name: {"type": place.patch.type} for name in ("U", "p", "nut", *_TURBULENCE)}
    boundary = place.setup.boundaries[place.patch.name]
    return _BY_TYPE[boundary.type](boundary, place)


def mean_inflow(inlet: Inlet, place: MeshPatch) -> float:
    """The speed square to the inlet. A flow rate is met on the mesh's own faces, where those are coarse."""
    if not (inlet.flow_rate or inlet.mass_flow_rate):
        return place.speed
    geometry = place.setup.geometry
    share = mesh_share(geometry.dimensions, place.mesh)
    return place.speed * geometry.surface(place.patch.name).area * share / place.patch.area


def _entering(place: MeshPatch, values: Mapping[str, Floats] | None = None) -> Conditions:
    """The turbulence of whatever enters."""
    usual = inflow_turbulence(place.setup.regime, place.speed)
    texts = {name: uniform(value) for name, value in usual.items()}
    texts |= {name: nonuniform(rows.reshape(len(rows), -1)) for name, rows in (values or {}).items()}
    carried = {name: inlet_outlet(texts[name]) for name in _TURBULENCE}
    return {**carried, "nut": {"type": "calculated", "value": texts["nut"]}}


def inlet_conditions(inlet: Inlet, place: MeshPatch) -> Conditions:
    turbulence = _entering(place, place.developed)
    if inlet.stated_pressure:
        level = place.kinematic(inlet.stated_pressure)
        total: Entries = {"type": "totalPressure", "p0": level, "value": level}
        pressure = fixed(level) if inlet.pressure else total
        return {**turbulence, "U": {"type": "pressureInletOutletVelocity", "value": AT_REST}, "p": pressure}
    speed, normal = mean_inflow(inlet, place), np.array(place.patch.normal)
    if place.developed:
        velocity = nonuniform(place.developed["U"])
    elif inlet.direction:
        way = np.array(unit_vector(inlet.direction))
        is_a_rate = inlet.flow_rate or inlet.mass_flow_rate
        velocity = uniform((way * speed / (-normal @ way if is_a_rate else 1)).tolist())
    elif np.linalg.norm(normal) > 1 - 1e-9:
        velocity = uniform((-speed * normal.round(12)).tolist())
    else:
        areas = place.mesh.face_areas[place.patch.span]
        velocity = nonuniform(-speed * areas / np.linalg.norm(areas, axis=1, keepdims=True))
    return turbulence | {"U": fixed(velocity), "p": ZERO_GRADIENT}


def _outlet(outlet: Outlet, place: MeshPatch) -> Conditions:
    return _entering(place) | {"U": inlet_outlet(AT_REST), "p": fixed(place.kinematic(outlet.pressure))}


def _opening(_: Opening, place: MeshPatch) -> Conditions:
    level = place.kinematic(None)
    return _entering(place) | {
        "U": {"type": "pressureInletOutletVelocity", "value": AT_REST},
        "p": {"type": "totalPressure", "p0": level, "value": level},
    }


def _free_stream(stream: FreeStream, place: MeshPatch) -> Conditions:
    way = np.array(stream_direction(stream))
    velocity, turbulence = uniform((place.speed * way).tolist()), None
    if stream.wind:
        heights = place.mesh.face_centres[place.patch.span, place.setup.geometry.up]
        speeds, turbulence = wind_profile(stream.wind, place.speed, heights)
        velocity = nonuniform(np.outer(speeds, way))
    level = place.kinematic(stream.pressure)
    return _entering(place, turbulence) | {
        "U": {"type": "freestreamVelocity", "freestreamValue": velocity, "value": velocity},
        "p": {"type": "freestreamPressure", "freestreamValue": level, "value": level},
    }


def _wall(wall: Wall, place: MeshPatch) -> Conditions:
    setup = place.setup
    if place.patch.name not in setup.walls:
        still: Conditions = dict.fromkeys(("p", *_TURBULENCE), ZERO_GRADIENT)
        if setup.regime.fluid.is_inviscid and setup.regime.physics == "incompressible":
            # The pressure must change across the wall's cell to turn the flow, or it loses total pressure.
            # With no gradient stated, it starts from that cell's pressure and not from zero.
            still["p"] = {"type": "fixedFluxExtrapolatedPressure", "value": uniform(0)}
        return still | {"U": _slip(place), "nut": {"type": "calculated", "value": uniform(0)}}
    velocity: Entries = {"type": "noSlip"}
    if wall.velocity:
        velocity = fixed(uniform(in_space(wall.velocity)))
    elif wall.rotation and place.patch.name in setup.geometry.turning:
        # The zone sets the whole velocity of its own faces, which a rotatingWallVelocity would undo.
        moving = velocities(setup.problem, wall.rotation, place.mesh.face_centres[place.patch.span])
        areas = place.mesh.face_areas[place.patch.span]
        through = (moving * areas).sum(axis=1) / (areas**2).sum(axis=1)
        velocity = fixed(nonuniform(moving - through[:, None] * areas))
    elif wall.rotation:
        velocity = {
            "type": "rotatingWallVelocity",
            "origin": in_space(wall.rotation.origin),
            "axis": rotation_axis(setup.problem, wall.rotation),
            "omega": wall.rotation.speed,
        }
    far = setup.problem.boundaries.get(setup.geometry.far_field or "")
    wind = far.wind if isinstance(far, FreeStream) and place.patch.name == setup.geometry.ground else None
    return wall_turbulence(setup.regime, wall, wind) | {"U": velocity, "p": ZERO_GRADIENT}


def _slip(place: MeshPatch) -> Entries:
    """A wall's curvature matters only where the fluid's own viscosity carries the stress."""
    regime = place.setup.regime
    if regime.fluid.is_inviscid or regime.turbulence or regime.gas:
        return {"type": "slip"}
    return stress_free(place.mesh, place.patch, is_round=place.setup.problem.dimensions == "axisymmetric")


_BY_TYPE: dict[str, Callable[[Any, MeshPatch], Conditions]] = {
    "inlet": inlet_conditions,
    "outlet": _outlet,
    "opening": _opening,
    "free_stream": _free_stream,
    "wall": _wall,
}
