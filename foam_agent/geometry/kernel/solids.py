"""Shapes on the OpenCASCADE kernel. The job gives them as plain data, in the kernel's own unit."""

import math
from collections.abc import Sequence

import gmsh
import numpy as np

from foam_agent.geometry.kernel.cad import faces_of, inside_of, polyhedron, read_cad
from foam_agent.geometry.kernel.session import Entity, Json

occ = gmsh.model.occ
TOUCHING = 1e-5
"""The model is scaled to some hundreds of units, and the kernel's own tolerance is 1e-7."""

Labels = list[tuple[str, Entity]]
"""Names, each with a copy of a face that bears it. The copies outlast the unions and cuts."""


def build(shape: Json, labels: Labels) -> list[Entity]:
    solids, named = (
        _from_file(shape) if shape["type"] in ("cad", "polyhedron") else (_BUILDERS[shape["type"]](shape), [])
    )
    _place(solids + [face for _, face in named], shape)
    labels += named
    if name := shape.get("name"):
        for face in occ.copy(faces_of(solids)):
            labels.append((name, face))
            if shape["type"] == "cylinder":
                labels.append((f"{name}.{_part_of_cylinder(face, shape)}", face))
    return solids


def _from_file(shape: Json) -> tuple[list[Entity], Labels]:
    if shape["type"] == "polyhedron":
        solids = polyhedron(shape)
        faces = faces_of(solids)
        marks = [(name, occ.addPoint(*point)) for name, point in shape["marks"]]
        nearest = [
            (name, min(faces, key=lambda face: occ.getDistance(0, mark, *face)[0])) for name, mark in marks
        ]
        return solids, [(name, occ.copy([face])[0]) for name, face in nearest]
    solids, named = read_cad(shape)
    if shape["use"] == "inside":
        solids, openings = inside_of(solids, shape)
        named += openings
    return solids, named


def block(low: Sequence[float], high: Sequence[float], dim: int) -> list[Entity]:
    size = np.subtract(high, low)
    return [(dim, occ.addBox(*low, *size) if dim == 3 else occ.addRectangle(*low[:2], 0, *size[:2]))]


def bounds(entities: Sequence[Entity]) -> tuple[list[float], list[float]]:
    boxes = np.array([occ.getBoundingBox(*entity) for entity in entities])
    return boxes[:, :3].min(axis=0).tolist(), boxes[:, 3:].max(axis=0).tolist()


def above(solids: list[Entity], axis: int) -> list[Entity]:
    """The part on the positive side of a coordinate plane."""
    low, high = bounds(solids)
    if low[axis] > -TOUCHING:
        return solids
    low, high = [each - 1 for each in low], [each + 1 for each in high]
    high[axis] = 0
    return list(occ.cut(solids, block(low, high, solids[0][0]))[0])


def _place(entities: list[Entity], shape: Json) -> None:
    if turn := shape.get("turn"):
        occ.rotate(entities, *turn["origin"], *turn["axis"], turn["angle"])
    if move := shape.get("move"):
        occ.translate(entities, *move)


def _part_of_cylinder(face: Entity, shape: Json) -> str:
    marks = {"start": shape["from"], "end": shape["to"], "side": np.add(shape["from"], shape["to"]) / 2}
    points = {part: (0, occ.addPoint(*mark)) for part, mark in marks.items()}
    _place(list(points.values()), shape)
    centre = occ.getCenterOfMass(*face)
    return min(points, key=lambda part: math.dist(centre, occ.getBoundingBox(*points[part])[:3]))


def _outline(shape: Json) -> list[Entity]:
    starts = [occ.addPoint(*piece[0], 0) for piece in shape["pieces"]]
    curves = []
    for piece, start, end in zip(shape["pieces"], starts, starts[1:] + starts[:1], strict=True):
        between = [occ.addPoint(*point, 0) for point in piece[1:-1]]
        if len(between) == 1:
            curves.append(occ.addCircleArc(start, between[0], end, center=False))
        else:
            curves.append(occ.addSpline([start, *between, end]) if between else occ.addLine(start, end))
        occ.remove([(0, point) for point in between])
    return [(2, occ.addPlaneSurface([occ.addCurveLoop(curves)]))]


def _disc(shape: Json) -> list[Entity]:
    rim = occ.addCircle(*shape["centre"], shape["diameter"] / 2)
    return [(2, occ.addPlaneSurface([occ.addCurveLoop([rim])]))]


def _swept(made: list[Entity]) -> list[Entity]:
    return [entity for entity in made if entity[0] == 3]


def _revolved(shape: Json) -> list[Entity]:
    profile = build(shape["profile"], [])
    profile = above(profile, 1) if bounds(profile)[1][1] > TOUCHING else profile
    return _swept(occ.revolve(profile, 0, 0, 0, 1, 0, 0, 2 * math.pi))


_BUILDERS = {
    "outline": _outline,
    "circle": _disc,
    "box": lambda shape: block(
        np.minimum(shape["from"], shape["to"]), np.maximum(shape["from"], shape["to"]), 3
    ),
    "sphere": lambda shape: [(3, occ.addSphere(*shape["centre"], shape["diameter"] / 2))],
    "cylinder": lambda shape: [
        (3, occ.addCylinder(*shape["from"], *np.subtract(shape["to"], shape["from"]), shape["diameter"] / 2))
    ],
    "extrude": lambda shape: _swept(occ.extrude(build(shape["profile"], []), 0, 0, shape["length"])),
    "revolve": _revolved,
}
