"""The state from which a compressible flow starts. A poor one soon drives the gas to a vacuum."""

import numpy as np
from scipy.spatial import KDTree

from foam_agent.build.compiler.gas.passage import Passage, passage_of
from foam_agent.build.compiler.gas.state import GasFlow
from foam_agent.build.compiler.setup import Setup
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.writing import AT_REST, nonuniform, uniform

_ABRUPT = 1.25
"""The ratio of two sections that lie side by side, from which the flow cannot follow the wall."""


def starting_fields(setup: Setup, flow: GasFlow, mesh: PolyMesh) -> dict[str, str]:
    """The stream, or the one-dimensional flow of a straight duct, or else a gas at rest."""
    inflow, passage = flow.inflow, passage_of(setup.problem, setup.geometry)
    if inflow.mach >= 1 or not passage:
        velocities = np.outer(
            _speed_shares(setup, flow, mesh) * inflow.speed, setup.regime.drive.stream or ()
        )
        temperature = uniform(flow.start or inflow.temperature)
        return {"p": uniform(inflow.pressure), "T": temperature, "U": nonuniform(velocities)}
    if setup.regime.end_time or passage.way is None:
        return {
            "p": uniform(flow.back_pressure),
            "T": uniform(flow.start or inflow.total_temperature),
            "U": AT_REST,
        }
    along = mesh.cell_centres @ passage.way
    pressures, temperatures, speeds = (
        np.interp(along, passage.places, each)[:, None] for each in _along(flow, passage)
    )
    return {"p": nonuniform(pressures), "T": nonuniform(temperatures), "U": nonuniform(speeds * passage.way)}


def _speed_shares(setup: Setup, flow: GasFlow, mesh: PolyMesh) -> Floats:
    """The share of the stream's speed in each cell. It falls to zero at walls that face downstream."""
    drive, walls = setup.regime.drive, [patch.span for patch in mesh.facts.patches if patch.type == "wall"]
    faces = np.concatenate([np.empty(0, dtype=int), *(np.r_[span] for span in walls)])
    areas = mesh.face_areas[faces]
    bases = faces[areas @ np.array(drive.stream) < -0.5 * np.linalg.norm(areas, axis=1)]
    if not (flow.has_shocks and len(bases)):
        return np.ones(mesh.cell_count)
    return np.asarray(
        np.minimum(KDTree(mesh.face_centres[bases]).query(mesh.cell_centres)[0] / 2 / drive.length, 1)
    )


def _along(flow: GasFlow, passage: Passage) -> Floats:
    """Rows of pressure, temperature and speed, with a value for each section."""
    gas, inflow, sections = flow.gas, flow.inflow, passage.sections
    is_past_throat = np.arange(len(sections)) > sections.argmin()
    if np.abs(np.diff(np.log(sections))).max() > np.log(_ABRUPT):
        pressures = np.where(is_past_throat, flow.back_pressure, inflow.pressure)
        return np.array([pressures, 0 * sections + inflow.total_temperature, 0 * sections])
    highest = gas.mach_after(inflow.total_pressure / flow.back_pressure)
    shares = gas.flux_share(flow.fastest.mach) * passage.throat / sections
    machs = [
        min(
            gas.mach_at(share, is_supersonic=is_past and flow.has_shocks and highest > 1),
            max(highest, flow.fastest.mach),
        )
        for share, is_past in zip(shares, is_past_throat, strict=True)
    ]
    states = [gas.state(inflow.total_pressure, inflow.total_temperature, mach) for mach in machs]
    return np.array([(state.pressure, state.temperature, state.speed) for state in states]).T
