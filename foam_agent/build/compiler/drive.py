"""What drives a flow, and the speed and length that follow from that."""

import math

import numpy as np
from fluids.friction import friction_factor
from pydantic import BaseModel
from scipy.optimize import brentq
from scipy.spatial import KDTree

from foam_agent.build.compiler.bodies import Kind, body_patches, body_size, with_mirror_images
from foam_agent.build.compiler.fluid import Properties
from foam_agent.build.compiler.porous import resistance
from foam_agent.geometry.faces import TWIN, Floats, Geometry, Surface, Vector
from foam_agent.geometry.rotors import rotation_axis
from foam_agent.problem.boundaries import (
    Boundary,
    FreeStream,
    Inlet,
    Opening,
    Outlet,
    Periodic,
    Wall,
)
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.model import Problem
from foam_agent.problem.regions import Porous, Rotating
from foam_agent.problem.values import StatedPressure, in_space, unit_vector

_ENDLESS = 1e30


class Drive(BaseModel, frozen=True):
    kind: Kind
    speed: float
    length: float
    about: str
    """What the length is, in words."""
    stream: Vector | None = None
    speeds: dict[str, float] = {}
    """The mean on each inlet and free stream. Where a pressure drives the flow, an estimate."""
    body: tuple[str, ...] = ()
    """The patches of the bodies that stand in the stream."""
    passage: tuple[float, float] | None = None
    """For bodies in a duct: its speed times its hydraulic diameter, and its speed times its length so far."""


def boundary_of(problem: Problem, geometry: Geometry, patch: str) -> Boundary:
    """Faces that nothing picks are walls."""
    if isinstance(zone := problem.zones.get(geometry.turning.get(patch, "")), Rotating):
        return problem.boundaries.get(patch, Wall(at=patch)).model_copy(update={"rotation": zone.rotation})
    if found := problem.boundaries.get(patch) or problem.boundaries.get(patch.removesuffix(TWIN)):
        return found
    far = problem.boundaries.get(geometry.far_field or "")
    # A boundary layer on the ground would grow with the size of the domain, which must not matter.
    return Wall(at=patch, slip=patch == geometry.ground and not (isinstance(far, FreeStream) and far.wind))


def no_slip_walls(problem: Problem, geometry: Geometry) -> list[str]:
    walls = ((patch, boundary_of(problem, geometry, patch)) for patch in geometry.patches)
    return [patch for patch, boundary in walls if isinstance(boundary, Wall) and not boundary.slip]


def stream_direction(stream: FreeStream) -> Vector:
    angle = stream.angle or 0.0
    return unit_vector(stream.direction or (math.cos(angle), math.sin(angle)))


def reference_pressure(problem: Problem) -> tuple[str | None, float]:
    """The boundary that sets the level of pressure, and its gauge pressure."""
    for kinds in ((Outlet,), (FreeStream, Opening)):
        for name, boundary in problem.boundaries.items():
            if isinstance(boundary, kinds):
                stated = getattr(boundary, "pressure", None)
                return name, stated.gauge if stated else 0.0
    return None, 0.0


def head(problem: Problem, geometry: Geometry, fluid: Properties, point: Floats) -> float:
    """The pressure that gravity adds at a point, against the boundary that sets the level."""
    if not problem.physics.gravity:
        return 0.0
    level = geometry.surface(reference_pressure(problem)[0] or "")
    datum = level.centre if level.faces else np.zeros(3)
    borne = np.array(in_space(problem.physics.gravity)) - periodic_pull(problem, geometry)
    return (fluid.density or 1.0) * float(borne @ (point - datum))


def periodic_pull(problem: Problem, geometry: Geometry) -> Floats:
    """The part of gravity along the periodic directions. No pressure can bear it, so it drives a flow."""
    gravity, pull = np.array(in_space(problem.physics.gravity or (0, 0))), np.zeros(3)
    if gravity.any() and (names := problem.boundaries_of(Periodic)):
        shifts = np.array([geometry.periodic_shift(name) for name in names])
        pull = np.linalg.pinv(shifts) @ shifts @ gravity
    return pull if np.linalg.norm(pull) > 1e-7 * np.linalg.norm(gravity) else np.zeros(3)


def drive_of(problem: Problem, geometry: Geometry, fluid: Properties, flows: dict[str, float]) -> Drive:
    """`flows` are the rates that a coarse solve has found through inlets with a given pressure."""
    walls = no_slip_walls(problem, geometry)
    entries = {name: one for name, one in problem.boundaries.items() if isinstance(one, Inlet | FreeStream)}
    # The free stream, where there is one, is what coefficients refer to.
    entries = dict(sorted(entries.items(), key=lambda item: isinstance(item[1], Inlet)))
    if not (entries or any(_wall_speeds(problem, geometry))):
        entries = _drawing_openings(problem, geometry, fluid)
    if not entries:
        is_falling = periodic_pull(problem, geometry).any()
        return _falling(problem, geometry, fluid, walls) if is_falling else _moving_walls(problem, geometry)
    first = next(iter(entries.values()))
    if isinstance(first, FreeStream):
        stream = np.array(stream_direction(first))
    else:
        stream = _inward(geometry.surface(next(iter(entries))), first)
    body = body_patches(geometry, walls, stream, first)
    if body:
        kind, length, about = body_size(problem, with_mirror_images(problem, geometry, body), stream)
    speeds = {}
    for name, entry in entries.items():
        own = hydraulic_diameter(geometry, name, walls) if isinstance(entry, Inlet) or not body else length
        if entry.reynolds:
            speeds[name] = _speed_at(entry.reynolds, own, fluid, name)
        elif isinstance(entry, FreeStream):
            speeds[name] = entry.speed or 0.0
        else:
            speeds[name] = _inlet_speed(problem, geometry, fluid, name, entry, own, flows.get(name))
    speed = max(*speeds.values(), *_wall_speeds(problem, geometry), 0)
    if not body:
        kind, about = "duct", "the hydraulic diameter"
        speed, length = _fastest_passage(problem, geometry, speeds, walls)
        speed = max([speed, *_wall_speeds(problem, geometry)])
    duct_walls = [wall for wall in walls if wall not in body]
    return Drive(
        kind=kind,
        speed=speed,
        length=length,
        about=about,
        stream=tuple(stream),
        speeds=speeds,
        body=tuple(body),
        passage=_passage(problem, geometry, speeds, duct_walls) if body else None,
    )


def _drawing_openings(
    problem: Problem, geometry: Geometry, fluid: Properties
) -> dict[str, Inlet | FreeStream]:
    """Where an outlet sucks, or a liquid drains to it, an opening is an inlet at the ambient pressure."""
    level = reference_pressure(problem)[1]
    return {
        name: Inlet(at=name, total_pressure=StatedPressure(0, "gauge"))
        for name in (problem.boundaries_of(Opening) if problem.boundaries_of(Outlet) else ())
        if (surface := geometry.surface(name)).faces
        and level + (0 if fluid.is_gas else head(problem, geometry, fluid, surface.centre)) < 0
    }


def hydraulic_diameter(geometry: Geometry, patch: str, walls: list[str]) -> float:
    """Four times the area over the part of the border that lies on walls."""
    surface = geometry.surface(patch)
    border = surface.border
    if geometry.dimensions == "3d":
        lengths = np.linalg.norm(border[:, 1] - border[:, 0], axis=1)
    else:
        lengths = (
            2 * math.pi * border[:, 0, 1] if geometry.dimensions == "axisymmetric" else np.ones(len(border))
        )
    wetted = np.zeros(len(border), dtype=bool)
    if (around := geometry.surface(*walls)).faces and len(border):
        gaps = KDTree(around.corners.reshape(-1, 3)).query(border.reshape(-1, 3))[0].reshape(len(border), -1)
        wetted = (gaps < 1e-6 * np.linalg.norm(surface.high - surface.low)).all(axis=1)
    perimeter = lengths[wetted].sum() or lengths.sum()
    return float(4 * surface.area / perimeter) if perimeter else geometry.hydraulic_diameter


def _inward(surface: Surface, inlet: Inlet) -> Floats:
    way = np.array(unit_vector(inlet.direction)) if inlet.direction else -surface.normal
    size = np.linalg.norm(way)
    return np.asarray(way / size) if size > 1e-6 else np.array([1.0, 0, 0])


def _passage(
    problem: Problem, geometry: Geometry, speeds: dict[str, float], walls: list[str]
) -> tuple[float, float] | None:
    if geometry.far_field or not walls or any(problem.boundaries[name].type != "inlet" for name in speeds):
        return None
    speed, diameter = _fastest_passage(problem, geometry, speeds, walls)
    is_developed = any(getattr(problem.boundaries[name], "profile", "") == "developed" for name in speeds)
    length = math.inf if is_developed else geometry.whole.size
    return speed * diameter, min(speed * length, _ENDLESS)


def _speed_at(reynolds: float, length: float, fluid: Properties, name: str) -> float:
    if not fluid.kinematic_viscosity:
        cause = "a Reynolds number sets the speed only of a Newtonian, viscous fluid. Give the speed."
        raise ProblemRefusedError(cause, "boundaries", name, "reynolds")
    return reynolds * fluid.kinematic_viscosity / length


def _inlet_speed(
    problem: Problem,
    geometry: Geometry,
    fluid: Properties,
    name: str,
    inlet: Inlet,
    diameter: float,
    found: float | None,
) -> float:
    surface = geometry.surface(name)
    if inlet.speed or inlet.flow_rate:
        return inlet.speed or (inlet.flow_rate or 0) / surface.area
    if fluid.density is None:
        raise ProblemRefusedError("a mass flow or a pressure needs the fluid's density.", "boundaries", name)
    if inlet.mass_flow_rate:
        return inlet.mass_flow_rate / fluid.density / surface.area
    stated = inlet.stated_pressure
    assert stated
    drop = stated.gauge - head(problem, geometry, fluid, surface.centre) - reference_pressure(problem)[1]
    if drop <= 0:
        cause = f"its pressure is {-drop:.5g} Pa short of driving any flow to the outlet."
        raise ProblemRefusedError(cause, "boundaries", name)
    if found:
        return abs(found) / surface.area
    is_total = inlet.total_pressure is not None
    return _driven_speed(
        problem, geometry, fluid, drop / fluid.density, diameter, surface.area, is_total=is_total
    )


def _driven_speed(
    problem: Problem,
    geometry: Geometry,
    fluid: Properties,
    drop: float,
    diameter: float,
    area: float,
    *,
    is_total: bool = False,
) -> float:
    """A pipe's friction law gives a first guess, which only chooses the regime and the first mesh."""
    beds = [
        (resistance(zone), geometry.volume(name) / area) for name, zone in problem.zones_of(Porous).items()
    ]

    def excess(speed: float) -> float:
        viscosity = fluid.viscosity_at(8 * speed / diameter)
        friction = friction_factor(min(speed * diameter / viscosity, 1e9)) if viscosity else 0
        losses = friction * abs(geometry.volume()) / area / diameter + (is_total or not friction)
        porous = sum(
            depth * speed * (viscosity * darcy + inertial * speed / 2) for (darcy, inertial), depth in beds
        )
        return float(losses * speed**2 / 2 + porous - drop)

    slowest = 1e-12
    if excess(slowest) > 0:
        raise ProblemRefusedError(
            "what drives the fluid is too weak to overcome its yield stress.", "boundaries"
        )
    return math.exp(brentq(lambda power: excess(math.exp(power)), math.log(slowest), math.log(1e6)))


def _fastest_passage(
    problem: Problem, geometry: Geometry, speeds: dict[str, float], walls: list[str]
) -> tuple[float, float]:
    """The speed and hydraulic diameter of the port with the highest Reynolds number."""
    ports = [(speed, hydraulic_diameter(geometry, name, walls)) for name, speed in speeds.items()]
    outlets = problem.boundaries_of(Outlet)
    flow = sum(speed * geometry.surface(name).area for name, speed in speeds.items())
    leaving = flow / geometry.surface(*outlets).area if outlets else 0
    # A step's two ends have the same Reynolds number, and the inlet's is the usual one.
    others = [(leaving, hydraulic_diameter(geometry, name, walls)) for name in outlets]
    best = max(ports, key=math.prod)
    return max([best, *(port for port in others if math.prod(port) > 1.01 * math.prod(best))], key=math.prod)


def _wall_speeds(problem: Problem, geometry: Geometry) -> list[float]:
    speeds = []
    for name in geometry.patches:
        wall = boundary_of(problem, geometry, name)
        if isinstance(wall, Wall) and wall.velocity:
            speeds.append(math.hypot(*wall.velocity))
        elif isinstance(wall, Wall) and wall.rotation:
            arms = geometry.surface(name).corners - in_space(wall.rotation.origin)
            reach = np.linalg.norm(np.cross(rotation_axis(problem, wall.rotation), arms), axis=-1).max()
            speeds.append(abs(wall.rotation.speed) * float(reach))
    return speeds


def _falling(problem: Problem, geometry: Geometry, fluid: Properties, walls: list[str]) -> Drive:
    """A film on a slope, or an upright duct with no end."""
    if fluid.is_inviscid or not (walls or problem.zones_of(Porous)):
        raise ProblemRefusedError(
            "no wall holds the fluid back, so it would fall for ever.", "physics", "gravity"
        )
    pull, volume = periodic_pull(problem, geometry), geometry.volume()
    way = pull / np.linalg.norm(pull)
    diameter = 4 * volume / (geometry.surface(*walls) if walls else geometry.whole).area
    length = geometry.whole.extent(way)
    speed = _driven_speed(problem, geometry, fluid, float(pull @ way) * length, diameter, volume / length)
    speed = max([speed, *_wall_speeds(problem, geometry)])
    return Drive(kind="duct", speed=speed, length=diameter, about="the hydraulic diameter", stream=tuple(way))


def _moving_walls(problem: Problem, geometry: Geometry) -> Drive:
    if not (speed := max(_wall_speeds(problem, geometry), default=0)):
        raise ProblemRefusedError(
            "nothing drives a flow. Give an inlet, a free stream or a wall that moves.", "boundaries"
        )
    return Drive(
        kind="enclosure", speed=speed, length=geometry.hydraulic_diameter, about="the hydraulic diameter"
    )
