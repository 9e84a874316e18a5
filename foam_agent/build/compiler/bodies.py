"""The bodies that stand in a stream, and their size."""

from typing import Literal

import numpy as np

from foam_agent.geometry.distances import connected_groups
from foam_agent.geometry.faces import AXIS, Face, Floats, Geometry, Surface
from foam_agent.problem.boundaries import (
    FreeStream,
    Inlet,
    Symmetry,
)
from foam_agent.problem.model import Problem
from foam_agent.problem.shapes import Airfoil

Kind = Literal["duct", "bluff_body", "slender_body", "enclosure"]

_SLENDER = 0.3
"""A body's width across the stream over its length along it, under which it leaves a narrow wake."""


def with_mirror_images(problem: Problem, geometry: Geometry, body: list[str]) -> Surface:
    """A body that a symmetry plane cuts is as wide as both its halves."""
    faces = list(geometry.surface(*body).faces)
    planes = geometry.surface(*problem.boundaries_of(Symmetry)).faces
    for plane in (Surface([face], geometry.dimensions) for face in planes if face.form == "flat"):
        heights = [(np.array(face.points) - plane.centre) @ plane.normal for face in faces]
        if faces and min(abs(each).min() for each in heights) < 1e-9 * np.ptp(plane.corners):
            images = (
                np.array(face.points) - 2 * np.outer(each, plane.normal)
                for face, each in zip(faces, heights, strict=True)
            )
            faces += [
                Face(**dict(face) | {"points": image.tolist()})
                for face, image in zip(faces, images, strict=True)
            ]
    return Surface(faces, geometry.dimensions)


def body_patches(
    geometry: Geometry, walls: list[str], stream: Floats, entry: Inlet | FreeStream
) -> list[str]:
    """The walls that the stream passes on all sides, or along which a free boundary layer grows."""
    if isinstance(entry, FreeStream):
        return [patch for patch in walls if patch != geometry.ground] or geometry.patches[:1]
    if geometry.far_field:
        # A jet into still surroundings, whose scales are those of its nozzle.
        return []
    groups = connected_groups([face for face in geometry.faces if face.patch != AXIS])
    islands = [face.patch for group in groups if all(face.patch in walls for face in group) for face in group]
    if islands or not walls:
        return list(dict.fromkeys(islands))
    surface = geometry.surface(*walls)
    is_plate = entry.profile == "uniform" and surface.is_flat and abs(surface.normal @ stream) < 1e-6
    return walls if is_plate and surface.extent(stream) < 10 * geometry.whole.extent(surface.normal) else []


def body_size(problem: Problem, body: Surface, stream: Floats) -> tuple[Kind, float, str]:
    width, along = frontal_width(body, stream), body.extent(stream)
    names = {name for face in body.faces for name in face.names or [None]}
    is_section = body.dimensions != "axisymmetric" and any(face.form == "curved" for face in body.faces)
    shapes = [shape for region in problem.regions.values() for shape in region.minus if shape.name in names]
    profiles = [getattr(shape, "profile", shape) for shape in shapes if is_section]
    if chords := [profile.chord for profile in profiles if isinstance(profile, Airfoil)]:
        return "slender_body" if width < _SLENDER * max(chords) else "bluff_body", max(chords), "the chord"
    largest = max(connected_groups(body.faces), key=lambda own: Surface(own, body.dimensions).area)
    if len(largest) < len(body.faces):
        return body_size(problem, Surface(largest, body.dimensions), stream)
    if width < _SLENDER * along:
        return "slender_body", along, "the length along the stream"
    return "bluff_body", width, "the width across the stream"


def frontal_width(body: Surface, stream: Floats) -> float:
    """In 3D, the smaller of the two widths."""
    if body.dimensions == "axisymmetric":
        return float(2 * body.high[1])
    across = np.cross((0, 0, 1) if abs(stream[2]) < 0.9 else (0, 1, 0), stream)
    across /= np.linalg.norm(across)
    ways = [across, np.cross(stream, across)] if body.dimensions == "3d" else [across]
    return min(map(body.extent, ways))
