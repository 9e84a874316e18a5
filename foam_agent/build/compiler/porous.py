"""Porous zones, as a Darcy and Forchheimer resistance."""

from foam_agent.geometry.faces import Geometry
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
