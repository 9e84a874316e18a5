"""Which walls turn with a rotating zone. Only a surface of revolution can stand still within one."""

from collections.abc import Sequence

import numpy as np

from foam_agent.geometry.distances import connected_groups
from foam_agent.geometry.faces import AXIS, Face, Floats, Geometry, Surface
from foam_agent.problem.boundaries import Rotation, Wall
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.model import Problem
from foam_agent.problem.regions import Rotating
from foam_agent.problem.values import in_space, unit_vector

_ALONG = 0.05
"""The share of a face's speed that may point through it, as the facets of a curved face do."""


def rotation_axis(problem: Problem, rotation: Rotation) -> tuple[float, float, float]:
    return unit_vector(rotation.axis or ((1, 0, 0) if problem.dimensions == "axisymmetric" else (0, 0, 1)))


def velocities(problem: Problem, rotation: Rotation, points: Floats) -> Floats:
    return rotation.speed * np.cross(rotation_axis(problem, rotation), points - in_space(rotation.origin))


def axis_fault(problem: Problem, rotation: Rotation, noun: str) -> str:
    """Why a wall or a zone cannot turn so in a problem of these dimensions; empty if it can."""
    axis = rotation_axis(problem, rotation)
    if problem.dimensions == "2d" and abs(axis[2]) < 1:
        return f"in 2D a {noun} can turn only about z."
    if problem.dimensions == "axisymmetric" and (abs(axis[0]) < 1 or any(rotation.origin[1:])):
        return f"in an axisymmetric problem a {noun} can turn only about the x axis."
    return ""


def moves_through(surface: Surface, motion: Floats) -> bool:
    """Whether these velocities, one for each facet, would do more than slide the surface along itself."""
    through = np.abs((motion * surface.area_vectors).sum(axis=1)).sum()
    return bool(
        through > _ALONG * np.linalg.norm(motion, axis=1) @ np.linalg.norm(surface.area_vectors, axis=1)
    )


def turning_walls(problem: Problem, geometry: Geometry) -> dict[str, str]:
    """Each such patch, with its zone."""
    turning: dict[str, str] = {}
    for name, zone in problem.zones_of(Rotating).items():
        turning |= dict.fromkeys(_Rotor(problem, geometry, name, zone.rotation).walls(), name)
    return turning


class _Rotor:
    def __init__(self, problem: Problem, geometry: Geometry, name: str, rotation: Rotation) -> None:
        self.problem, self.geometry, self.name, self.rotation = problem, geometry, name, rotation
        self.around = geometry.zones[name]
        self.inside = _shared(geometry.faces, self.around)

    def walls(self) -> list[str]:
        if not self.rotation.speed:
            raise self._refusal("its speed is zero.", "rotation")
        if fault := axis_fault(self.problem, self.rotation, "zone"):
            raise self._refusal(fault, "rotation")
        on_boundary = _shared(self.around, self.geometry.faces)
        if not self._is_round([face for face in self.around if face not in on_boundary]):
            raise self._refusal(
                "a rotating zone must be round about its axis, and hold the whole rotor. Check its origin.",
                "shape",
            )
        patches = dict.fromkeys(face.patch for face in self.inside if face.patch != AXIS)
        if not (walls := [patch for patch in patches if self._turns(patch)]):
            raise self._refusal(
                "no wall turns with this zone. Put a rotor in it, or give a wall in it the same rotation."
            )
        return walls

    def _turns(self, patch: str) -> bool:
        stated, own = self.problem.boundaries.get(patch, Wall(at=patch)), self.geometry.surface(patch).faces
        inner = [face for face in own if face in self.inside]
        outer = [face for face in own if face not in self.inside]
        has_blades = not self._is_round(inner)
        if not isinstance(stated, Wall) or stated.slip or stated.velocity or self._differs(stated.rotation):
            if has_blades:
                raise self._refusal(
                    f"'{patch}' is in it and is not round about its axis, so it must turn with it."
                )
            return False
        if not (has_blades or stated.rotation):
            return not outer and not self._is_casing(patch)
        if outer and not (self._is_round(outer) and (stated.rotation or self._is_slim(outer, own))):
            raise self._refusal(
                f"'{patch}' has faces that turn and faces that do not. "
                "Name the rotor's shape, and let the zone hold all its blades."
            )
        return True

    def _differs(self, rotation: Rotation | None) -> bool:
        points = self.geometry.whole.corners[:, 0]
        own, zone = (velocities(self.problem, each or self.rotation, points) for each in (rotation, None))
        return not np.allclose(own, zone, rtol=1e-6, atol=1e-12)

    def _is_round(self, faces: Sequence[Face]) -> bool:
        for face in faces:
            surface = Surface([face], "3d" if self.problem.dimensions == "3d" else "2d")
            # A flat face's one facet may have its middle nearest to the axis, where nothing moves through it.
            points = surface.corners[:, 0] if face.form == "flat" else surface.corners.mean(axis=1)
            if moves_through(surface, velocities(self.problem, self.rotation, points)):
                return False
        return True

    def _is_slim(self, outer: Sequence[Face], own: Sequence[Face]) -> bool:
        """Whether the faces outside the zone are a shaft, and not the vessel."""
        tips = [
            np.linalg.norm(
                velocities(self.problem, self.rotation, np.vstack([face.points for face in faces])), axis=1
            ).max()
            for faces in (outer, self.around)
        ]
        return bool(tips[0] < 0.9 * tips[1]) and len(connected_groups(own)) == 1

    def _is_casing(self, patch: str) -> bool:
        """Whether it is joined to the outside of the domain."""
        groups = connected_groups([face for face in self.geometry.faces if face.patch != AXIS])
        widest = max(
            groups, key=lambda group: np.ptp(np.vstack([face.points for face in group]), axis=0).sum()
        )
        return not self.geometry.far_field and any(face.patch == patch for face in widest)

    def _refusal(self, cause: str, *key: str) -> ProblemRefusedError:
        return ProblemRefusedError(cause, "zones", self.name, *key)


def _shared(faces: Sequence[Face], others: Sequence[Face]) -> list[Face]:
    """The faces that are among the others too, under any name."""
    known = {face.points for face in others}
    return [face for face in faces if face.points in known]
