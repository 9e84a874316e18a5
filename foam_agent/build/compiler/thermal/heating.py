"""The heat that a problem puts in, and the temperatures that hold its level."""

from scipy.spatial import KDTree

from foam_agent.geometry.faces import Geometry
from foam_agent.problem.boundaries import Boundary, FreeStream, Inlet, Opening, Wall
from foam_agent.problem.model import Problem

ENTRIES = (Inlet, FreeStream, Opening)


def released(problem: Problem, geometry: Geometry, name: str) -> float:
    """In a region's volume, in W."""
    region = problem.regions[name]
    if region.heat_density:
        return region.heat_density * geometry.volume(name if geometry.regions else None)
    return region.heat or 0.0


def powers(problem: Problem, geometry: Geometry) -> list[float]:
    """Each heat that is stated, on a wall or in a volume."""
    walls = [
        wall.heat or (wall.heat_flux or 0.0) * geometry.surface(name).area
        for name, wall in problem.boundaries_of(Wall).items()
        if geometry.surface(name).faces
    ]
    return [
        power for power in (*walls, *(released(problem, geometry, name) for name in problem.regions)) if power
    ]


def held_temperature(boundary: Boundary) -> float | None:
    """That of a wall, or of the surroundings to which it loses heat."""
    if not isinstance(boundary, Wall):
        return None
    return boundary.convection.temperature if boundary.convection else boundary.temperature


def gap_between(geometry: Geometry, near: list[str], far: list[str]) -> float:
    """The least distance between two sets of patches."""
    corners, other = geometry.surface(*near).corners.reshape(-1, 3), geometry.surface(*far)
    return other.distance(corners[KDTree(other.corners.reshape(-1, 3)).query(corners)[0].argmin()])


def is_heated(boundary: Boundary) -> bool:
    return isinstance(boundary, Wall) and bool(
        held_temperature(boundary) or boundary.heat or boundary.heat_flux
    )
