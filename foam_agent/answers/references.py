"""The length and the area that a body's force coefficients are relative to."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from foam_agent.answers.gauge import notes
from foam_agent.answers.scope import depth, whole
from foam_agent.checks.places import Place
from foam_agent.checks.subject import CannotTellError
from foam_agent.geometry.shadows import covered_length, shadow_area
from foam_agent.openfoam.arrays import Floats
from foam_agent.problem.requirements import Output

_SLENDER = 4.0
"""A body this many times longer than it is thick is a wing or a plate, and is measured by its plan area."""
_INCIDENCES = np.radians(np.arange(-45, 46))
_SAME_AREA = 0.05


class Reference(NamedTuple):
    length: float
    area: float
    basis: str
    """How the area was found."""


def of_revolution(output: Output, places: Sequence[Place], axis: Floats) -> Reference:
    spans = np.linalg.norm(np.cross(_triangles(places), axis), axis=2)
    diameter = output.reference_length or 2 * float(spans.max())
    if output.reference_area:
        return Reference(diameter, output.reference_area, "as stated")
    if output.reference_length:
        return Reference(diameter, math.pi / 4 * diameter**2, "of a circle of the stated diameter")
    return Reference(diameter, math.pi * covered_length(spans**2), "frontal, of the full circle")


def of_body(
    output: Output, places: Sequence[Place], drag: Floats, lift: Floats, *, depth_is_stated: bool
) -> Reference:
    facts, triangles = places[0].mesh.facts, _triangles(places)
    points = triangles.reshape(-1, 3)
    chord = chord_direction(points, drag, lift)
    measured_along = lift if chord is None else chord
    length = output.reference_length or float(np.ptp(points @ measured_along))
    thickness = depth(facts)
    if area := output.reference_area:
        if thickness and not depth_is_stated:
            return _stated_in_2d(area, length, thickness)
        return Reference(length, area, notes("as stated", "" if thickness else whole(facts).note))
    if thickness:
        size = "stated length" if output.reference_length else "frontal height" if chord is None else "chord"
        basis = f"{size} {length:.5g} m by the mesh's depth of {thickness:.5g} m"
        return Reference(length, length * thickness, basis)
    # Summing the faces would count a wheel behind a wheel twice.
    covered = shadow_area(triangles, np.cross(np.cross(lift, drag), measured_along))
    if covered < 1e-9 * np.ptp(points, axis=0).max() ** 2:
        raise CannotTellError("these patches have no frontal area: state a reference area")
    return Reference(length, covered, "frontal area" if chord is None else "plan area")


def chord_direction(points: Floats, drag: Floats, lift: Floats) -> Floats | None:
    """None for a bluff body. A wing at incidence is slender along its chord, though not along the flow."""

    def thickness(angle: float) -> float:
        return float(np.ptp(points @ (math.cos(angle) * lift - math.sin(angle) * drag)))

    angle = min(_INCIDENCES.tolist(), key=thickness)
    chord: Floats = math.cos(angle) * drag + math.sin(angle) * lift
    return chord if np.ptp(points @ chord) > _SLENDER * thickness(angle) else None


def _stated_in_2d(area: float, length: float, thickness: float) -> Reference:
    """The area may be meant for the mesh's depth or for a metre of it. The body's size tells which."""
    if math.isclose(thickness, 1) or math.isclose(area, length * thickness, rel_tol=_SAME_AREA):
        return Reference(length, area, "as stated")
    if math.isclose(area, length, rel_tol=_SAME_AREA):
        basis = f"the stated {area:.5g} m^2 for each metre, by the mesh's depth of {thickness:.5g} m"
        return Reference(length, area * thickness, basis)
    raise CannotTellError(
        "a reference area in 2D depends on the depth: state the depth, or a reference length instead"
    )


def _triangles(places: Sequence[Place]) -> Floats:
    return np.concatenate([place.mesh.points[place.mesh.triangles(place.patch.span)] for place in places])
