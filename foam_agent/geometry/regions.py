"""One region of a problem, as a problem of its own. Where it touches another, it has a wall."""

from foam_agent.geometry.faces import Geometry
from foam_agent.problem.model import Problem
from foam_agent.problem.shapes import Open


def region_alone(problem: Problem, geometry: Geometry, name: str) -> tuple[Problem, Geometry]:
    if not geometry.regions:
        return problem, geometry
    region = problem.regions[name]
    around = {} if isinstance(region.shape, Open) else {"far_field": None, "ground": None}
    own = Geometry.model_validate(dict(geometry) | {"faces": geometry.regions[name], "regions": {}} | around)
    boundaries = {key: boundary for key, boundary in problem.boundaries.items() if key in own.patches}
    return problem.model_copy(update={"regions": {name: region}, "boundaries": boundaries}), own


def interfaces(geometry: Geometry, name: str) -> dict[str, str]:
    """The patches on which a region touches others, each with that other region."""
    patches = {face.patch for face in geometry.regions.get(name, ())}
    return {f"{name}_to_{other}": other for other in geometry.regions if f"{name}_to_{other}" in patches}
