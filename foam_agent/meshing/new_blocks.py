"""A new blockMeshDict for a box, a channel, a step, a ramp or a pipe."""

from collections import defaultdict
from itertools import pairwise, product

import numpy as np

from foam_agent.meshing.geometry import FLAT_SIDES, Geometry
from foam_agent.meshing.specification import SIDES, patch_type
from foam_agent.openfoam.blocks import BLOCK_MESH_DICT
from foam_agent.openfoam.changes import header
from foam_agent.openfoam.values import to_text

Corner = tuple[float, float]
Point = tuple[float, float, float]

_WEDGE_ANGLE = 2.0
"""In degrees. The flat wall of so thin a wedge is within 0.02% of the pipe's radius."""

_CELLS_ACROSS = {"channel": 40, "pipe": 30}
_LONGEST_ROW = 200


def block_mesh_dict(geometry: Geometry, finer_at: set[str]) -> str:
    """The cells shrink towards the patches in `finer_at`."""
    labels: dict[Point, int] = {}
    blocks = []
    faces: dict[str, list[list[int]]] = defaultdict(list)
    quads = _quads(geometry)
    outer = [edge for quad in quads for edge in pairwise([*quad, quad[0]])]
    for quad in quads:
        back, front = (
            [labels.setdefault(_point(geometry, corner, end), len(labels)) for corner in quad]
            for end in (0, 1)
        )
        for index, (start, end) in enumerate(pairwise([*quad, quad[0]])):
            face = [back[index], back[(index + 1) % 4], front[(index + 1) % 4], front[index]]
            if (end, start) not in outer and len(set(face)) > 2:
                faces[_patch(geometry, start, end)].append(face)
        back_name, front_name = _flat_names(geometry)
        faces[back_name].append(back[::-1])
        faces[front_name].append(front)
        cells, grading = to_text(_cells(geometry, quad)), _grading(geometry, finer_at)
        blocks.append(f"hex {to_text([*back, *front])} {cells} simpleGrading {grading}")
    patches = [
        f"{name} {{ type {_type(geometry, name)}; faces ({' '.join(map(to_text, own))}); }}"
        for name, own in faces.items()
    ]
    lists = {"vertices": [to_text(point) for point in labels], "blocks": blocks, "boundary": patches}
    body = (
        f"\n{key}\n(\n" + "".join(f"    {item}\n" for item in items) + ");\n" for key, items in lists.items()
    )
    return f"{header(BLOCK_MESH_DICT)}\nscale 1;\n{''.join(body)}"


def _quads(geometry: Geometry) -> list[list[Corner]]:
    outline = geometry.outline
    if geometry.shape == "pipe":
        (left, _, _), (right, radius, _) = geometry.box.low, geometry.box.high
        return [[(left, 0), (right, 0), (right, radius), (left, radius)]]
    if geometry.shape == "ramp":
        return [
            [start, end, (end[0], outline[-1][1]), (start[0], outline[-1][1])]
            for start, end in pairwise(outline[:3])
        ]
    spans = (pairwise(sorted({corner[axis] for corner in outline})) for axis in (0, 1))
    quads = [[(x0, y0), (x1, y0), (x1, y1), (x0, y1)] for (x0, x1), (y0, y1) in product(*spans)]
    # A step fills the one quarter that has a corner outside the outline.
    lower_corners = {(outline[-1][0], geometry.box.low[1]), (outline[-2][0], geometry.box.low[1])}
    return [quad for quad in quads if not (lower_corners - set(outline)) & set(quad)]


def _point(geometry: Geometry, corner: Corner, end: int) -> Point:
    if geometry.shape != "pipe":
        return *corner, (geometry.box.low, geometry.box.high)[end][2]
    half = np.radians(_WEDGE_ANGLE / 2)
    return corner[0], corner[1] * np.cos(half), corner[1] * np.sin(half) * (2 * end - 1) + 0.0


def _flat_names(geometry: Geometry) -> tuple[str, str]:
    if geometry.shape == "pipe":
        return "back", "front"
    return geometry.sides.get("back", FLAT_SIDES), geometry.sides.get("front", FLAT_SIDES)


def _patch(geometry: Geometry, start: Corner, end: Corner) -> str:
    for index, side in enumerate(SIDES[:4]):
        axis = index // 2
        if start[axis] == end[axis] == (geometry.box.low, geometry.box.high)[index % 2][axis]:
            return geometry.sides[side]
    return geometry.sides["bottom"] if geometry.shape == "backward_step" else geometry.inner_walls


def _type(geometry: Geometry, name: str) -> str:
    if name not in geometry.roles:
        return "wedge" if geometry.shape == "pipe" else "empty"
    return patch_type(geometry.roles[name])


def _cells(geometry: Geometry, quad: list[Corner]) -> list[int]:
    size = np.array(geometry.box.size)
    across = _CELLS_ACROSS.get(geometry.shape, 60) if geometry.dimensions == 2 else 24
    # Where the flow changes slowly along a duct, its cells can be long.
    spacing = size[:2].min() / across * np.array([3 if geometry.shape in _CELLS_ACROSS else 1, 1, 1])
    whole = np.clip(size / spacing, across, _LONGEST_ROW if geometry.dimensions == 2 else 4 * across)
    one_row = geometry.shape in ("ramp", "pipe")
    shares = [(quad[1][0] - quad[0][0]) / size[0], 1 if one_row else (quad[3][1] - quad[0][1]) / size[1], 1]
    cells = [max(4, round(count)) for count in whole * shares]
    return [*cells[:2], cells[2] if geometry.dimensions == 3 else 1]


def _grading(geometry: Geometry, finer_at: set[str]) -> str:
    stepped = geometry.inner_walls in finer_at and geometry.shape != "pipe" and len(geometry.outline) > 4
    fine = [geometry.sides.get(side) in finer_at or (stepped and side not in SIDES[4:]) for side in SIDES]
    fine[2] &= geometry.shape != "pipe"
    return f"({' '.join(grading(*fine[index : index + 2]) for index in (0, 2, 4))})"


def grading(fine_start: bool, fine_end: bool) -> str:
    if fine_start and fine_end:
        return "((0.5 0.5 4) (0.5 0.5 0.25))"
    return "4" if fine_start else "0.25" if fine_end else "1"
