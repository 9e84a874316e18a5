"""Porous zones, as a Darcy and Forchheimer resistance."""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from foam_agent.checks.sources import zone_cells
from foam_agent.geometry.faces import Floats, Geometry
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.writing import Entries
from foam_agent.problem.model import Problem
from foam_agent.problem.regions import Porous


def resistance(zone: Porous) -> tuple[float, float]:
    """OpenFOAM's d and f: the gradient of kinematic pressure is (nu d + f |U| / 2) U."""
    if zone.permeability:
        return 1 / zone.permeability, 0.0
    assert zone.particle_diameter and zone.porosity
    # Ergun's law for a bed of spheres.
    solid, voids = 1 - zone.porosity, zone.porosity**3
    diameter = zone.particle_diameter
    return 150 * solid**2 / (voids * diameter**2), 3.5 * solid / (voids * diameter)


def is_packed(problem: Problem, geometry: Geometry) -> bool:
    """Whether grains fill the domain, and so leave no room for eddies."""
    return sum(geometry.volume(name) for name in problem.zones_of(Porous)) > 0.95 * geometry.volume() > 0


def porous_sources(problem: Problem) -> Entries:
    sources: Entries = {}
    for name, zone in problem.zones_of(Porous).items():
        darcy, inertial = resistance(zone)
        sources[name] = {
            "type": "explicitPorositySource",
            "explicitPorositySourceCoeffs": {
                "selectionMode": "cellZone",
                "cellZone": name,
                "type": "DarcyForchheimer",
                "d": (darcy,) * 3,
                "f": (inertial,) * 3,
                "coordinateSystem": {"origin": (0, 0, 0), "e1": (1, 0, 0), "e2": (0, 1, 0)},
            },
        }
    return sources


def shared_pressure(
    problem: Problem, mesh: PolyMesh, held: Mapping[str, float], viscosity: float, speed: float, length: float
) -> Floats:
    """Each cell's pressure, between those `held` on patches, by the resistance of the easiest way to each.

    A bed takes nearly all of the drop. In clear fluid, a millionth of it can drive a jet that diverges.
    """
    drags = np.full(mesh.cell_count, 32 * viscosity / length**2 + speed / length / 50)
    for name, zone in problem.zones_of(Porous).items():
        if (cells := zone_cells(mesh, name)) is not None:
            darcy, inertial = resistance(zone)
            drags[cells] += viscosity * darcy + inertial * speed / 2
    one, other, centres = mesh.owner[: len(mesh.neighbour)], mesh.neighbour, mesh.cell_centres
    # The solver lets a face pass fluid about as easily as the clearer of its two cells.
    steps = np.linalg.norm(centres[one] - centres[other], axis=1) * np.minimum(drags[one], drags[other])
    links = csr_array((steps, (one, other)), shape=(mesh.cell_count,) * 2)
    patches = [patch for patch in mesh.facts.patches if patch.name in held and patch.faces]
    weights = []
    for patch in patches:
        cells = mesh.owner[patch.span]
        first = np.linalg.norm(mesh.face_centres[patch.span] - centres[cells], axis=1) * drags[cells]
        # Cells that no way reaches get an even share of each pressure.
        ways = np.minimum(dijkstra(links, directed=False, indices=cells, min_only=True), 1e100)
        weights.append(1 / (first.min() + ways))
    return np.asarray(np.array([held[patch.name] for patch in patches]) @ weights / np.sum(weights, axis=0))
