"""Refuses boundaries with which a problem has no solution, or not the one that was meant."""

import numpy as np

from foam_agent.build.compiler.drive import periodic_pull, stream_direction
from foam_agent.build.compiler.fluid import Properties
from foam_agent.geometry.faces import Geometry, Surface
from foam_agent.geometry.rotors import axis_fault, moves_through, velocities
from foam_agent.problem.boundaries import FreeStream, Inlet, Wall
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.model import Problem
from foam_agent.problem.regions import Porous
from foam_agent.problem.values import in_space, unit_vector


def refuse_ill_posed(problem: Problem, geometry: Geometry, fluid: Properties) -> None:
    kinds = [boundary.type for boundary in problem.boundaries.values()]
    if "inlet" in kinds and not {"outlet", "opening", "free_stream"} & set(kinds):
        raise ProblemRefusedError(
            "fluid enters, but cannot leave. Add an outlet or an opening.", "boundaries"
        )
    for name in problem.zones_of(Porous):
        if fluid.rheology:
            cause = "the compiler does not build a rheology in a porous zone, whose pores shear it unseen."
            raise ProblemRefusedError(cause, "zones", name)
    for name, boundary in problem.boundaries.items():
        if fluid.density is None and getattr(boundary, "pressure", None) and boundary.pressure.gauge:  # type: ignore[union-attr]
            cause = "a pressure in Pa needs the fluid's density."
        elif isinstance(boundary, Wall):
            cause = "" if name in geometry.turning else _wall_fault(problem, boundary, geometry.surface(name))
        elif isinstance(boundary, Inlet):
            cause = _inlet_fault(problem, boundary, geometry.surface(name))
        elif isinstance(boundary, FreeStream):
            cause = _stream_fault(problem, geometry, boundary)
        else:
            cause = "" if name != geometry.far_field or boundary.type == "opening" else _NO_FAR_FIELD
        if cause:
            raise ProblemRefusedError(cause, "boundaries", name)


def refuse_periodic_pull(problem: Problem, geometry: Geometry, physics: str) -> None:
    """For a solver that keeps the fluid's weight in its pressure, which could then not be periodic."""
    if periodic_pull(problem, geometry).any():
        cause = f"the compiler does not build gravity along a periodic direction with {physics}."
        raise ProblemRefusedError(f"{cause} Give the domain its ends.", "physics", "gravity")


def refuse_gravity_out_of_plane(problem: Problem) -> None:
    """Where weight moves the fluid. On a wedge, a pull along y would be toward the axis from all sides."""
    solved = {"2d": 2, "axisymmetric": 1, "3d": 3}[problem.dimensions]
    if any((problem.physics.gravity or ())[solved:]):
        way = "along the x axis" if solved == 1 else "in the x-y plane"
        raise ProblemRefusedError(
            f"here it can only pull {way}. Use 3d, or leave it out.", "physics", "gravity"
        )


_NO_FAR_FIELD = "the outside of an open shape must be a free_stream or an opening."
_NOT_FLAT = "a 2D problem has nothing along z."


def _wall_fault(problem: Problem, wall: Wall, surface: Surface) -> str:
    if not surface.faces:
        return "the ground or the outside of an open shape cannot turn." if wall.rotation else ""
    centres = surface.corners.mean(axis=1)
    if wall.velocity:
        motion, hint = np.tile(in_space(wall.velocity), (len(centres), 1)), "Use an inlet."
        if problem.dimensions != "3d" and motion[0, 2]:
            return f"{_NOT_FLAT} A wall that turns about the axis takes a rotation."
    elif wall.rotation:
        if fault := axis_fault(problem, wall.rotation, "wall"):
            return fault
        motion = velocities(problem, wall.rotation, centres)
        hint = "Check its origin and axis, or put a rotor in a rotating zone."
    else:
        return ""
    if moves_through(surface, motion):
        return f"a wall can only slide along itself, and this one would move into the fluid. {hint}"
    return ""


def is_cross_section(inlet: Surface) -> bool:
    """Whether a straight duct could lead up to it."""
    return inlet.is_flat and (inlet.dimensions != "axisymmetric" or abs(inlet.normal[0]) > 1 - 1e-9)


def _inlet_fault(problem: Problem, inlet: Inlet, surface: Surface) -> str:
    if not surface.faces:
        return _NO_FAR_FIELD
    if inlet.profile == "developed" and not is_cross_section(surface):
        return "a developed profile needs a flat inlet" + (
            ", square to the axis." if problem.dimensions == "axisymmetric" else "."
        )
    if inlet.direction:
        way = unit_vector(inlet.direction)
        if problem.dimensions == "2d" and way[2]:
            return _NOT_FLAT
        if inlet.stated_pressure and not inlet.mach:
            return "an inlet that is given by its pressure takes no direction: the flow enters square to it."
        if surface.normal @ way > -1e-6:
            return "its direction does not point into the domain."
    return ""


def _stream_fault(problem: Problem, geometry: Geometry, stream: FreeStream) -> str:
    way = stream_direction(stream)
    if problem.dimensions == "axisymmetric" and abs(way[0]) < 1 - 1e-12:
        return "in an axisymmetric problem the stream must run along x. Use 3d for a stream at an angle."
    if problem.dimensions == "2d" and way[2]:
        return _NOT_FLAT
    if geometry.ground and abs(way[geometry.up]) > 1e-9:
        return "over ground, the stream must be level."
    if stream.wind and not geometry.ground:
        return "a wind needs an open shape with ground: true."
    return ""
