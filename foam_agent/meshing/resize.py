"""Bring a mesh that is already described to the size that a request asks for."""

import re
from collections.abc import Sequence

import numpy as np

from foam_agent.meshing.stretch import VECTOR, Stretch, follow
from foam_agent.openfoam import values
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.blocks import BLOCK_MESH_DICT, Blocks
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change, Edit
from foam_agent.openfoam.mesh import Box, MeshFacts
from foam_agent.openfoam.script import Script, Step
from foam_agent.problem.requirements import Extent, Requirement

_SAME = 1e-4
_MOVE_POINTS = {"mirrorMesh", "extrudeMesh", "transformPoints", "mergeMeshes"}
_CURVE = re.compile(r"(?:arc|spline|polyLine|polySpline|BSpline)\s+(\d+)\s+(\d+)\s*(origin[^(]*)?(\(.*?\))")


def extents(requirements: Sequence[Requirement]) -> dict[int, Extent]:
    return {"xyz".index(each.axis): each for each in requirements if isinstance(each, Extent)}


def resize(case: Case, mesh: MeshFacts, wanted: dict[int, Extent]) -> list[Change]:
    """Changes that give the built mesh the wanted extents; none where it has them."""
    target = _target(mesh, wanted)
    script = Script.of(case)
    if script is None or _is_same(mesh.box, target):
        return []
    reason = "; ".join(dict.fromkeys(each.quote for each in wanted.values()))
    linear = Stretch(_ends(mesh.box), _ends(target))
    applications = {step.application for step in script.mesh}
    placed = [file for file in case.files("system", "constant") if "blockMeshDict" not in file]
    blocks = Blocks.of(case) if "blockMesh" in applications and not applications & _MOVE_POINTS else None
    if blocks and blocks.vertices is not None and (curves := _curved_points(blocks)) is not None:
        if "snappyHexMesh" not in applications:
            stretch = _keeping_curves(linear, curves, mesh.solved_axes)
            return [*_moved_blocks(blocks, stretch, reason), *follow(case, stretch, placed, mesh.solved_axes)]
        if _is_same(Box.around(blocks.vertices), mesh.box):
            # The body keeps its size and place, and so does all that refers to it.
            return [*_moved_blocks(blocks, linear, reason)]
    moved = script.model_copy(update={"mesh": (*script.mesh, *transform_steps(case, linear))})
    # What builds the mesh has been read by the time that its points move.
    builders = ("snappyHexMesh", "surfaceFeature", *applications)
    later = [file for file in placed if not file.rpartition("/")[2].startswith(builders)]
    return [moved.as_change(reason), *follow(case, linear, later, mesh.solved_axes)]


def transform_steps(case: Case, stretch: Stretch) -> list[Step]:
    shift = stretch(np.zeros(3))
    wanted = [("scale", stretch.factors)] + ([("translate", shift)] if shift.any() else [])
    return [transform_step(case, name, vector.tolist()) for name, vector in wanted]


def transform_step(case: Case, operation: str, vector: Sequence[float]) -> Step:
    text = values.to_text(vector)
    com = case.installation.fork == "com"
    return Step(
        application="transformPoints", arguments=(f"-{operation}", text) if com else (f"{operation}={text}",)
    )


def _target(mesh: MeshFacts, wanted: dict[int, Extent]) -> Box:
    low, size = np.array(mesh.box.low), np.array(mesh.box.size)
    factors = np.array([wanted[axis].size / size[axis] if axis in wanted else 1 for axis in range(3)])
    if wedges := [patch for patch in mesh.patches if patch.type == "wedge"]:
        # A wedge keeps its angle: its thickness follows its radius.
        around = int(np.abs(wedges[0].normal).argmax())
        radial = int(np.argsort(np.abs(wedges[0].normal))[1])
        factors[around] = factors[radial]
    low = low * factors
    for axis, extent in wanted.items():
        low[axis] = low[axis] if extent.start is None else extent.start
    return Box.around([low, low + size * factors])


def _ends(box: Box) -> tuple[tuple[float, ...], ...]:
    return tuple(zip(box.low, box.high, strict=True))


def _is_same(one: Box, other: Box) -> bool:
    gaps = np.abs(np.array(_ends(one)) - _ends(other)).max(axis=1)
    return bool((gaps / one.size).max() <= _SAME)


def _curved_points(blocks: Blocks) -> Floats | None:
    """The ends and waypoints of curved edges; None if an edge or face is of a kind that cannot be moved."""
    edges = blocks.expanded.get("edges") or ""
    curves = _CURVE.findall(edges)
    if blocks.vertices is None or len(curves) != len(re.findall(r"\b(?!origin)[A-Za-z]{3,}", edges)):
        return None
    if "project" in (blocks.expanded.get("faces") or ""):
        return None
    ends = [blocks.vertices[int(label)] for curve in curves for label in curve[:2]]
    waypoints = [values.numbers(vector) * blocks.scale for vector in VECTOR.findall(edges)]
    return np.array([*ends, *waypoints]).reshape(-1, 3)


def _keeping_curves(linear: Stretch, curves: Floats, axes: Sequence[int]) -> Stretch:
    """Unequal stretching would make a circle an oval, so only what lies outside the curves takes it up."""
    if not len(curves) or np.ptp(linear.factors[list(axes)]) < _SAME:
        return linear
    before, after = list(linear.before), list(linear.after)
    for axis in axes:
        (low, high), (new_low, new_high) = before[axis], after[axis]
        margin = _SAME * (high - low)
        kept = [
            end
            for end in (curves[:, axis].min(), curves[:, axis].max())
            if low + margin < end < high - margin
        ]
        if kept and new_low < kept[0] and kept[-1] < new_high:
            before[axis], after[axis] = (low, *kept, high), (new_low, *kept, new_high)
    return Stretch(tuple(before), tuple(after))


def _moved_blocks(blocks: Blocks, stretch: Stretch, reason: str) -> list[Edit]:
    factor = stretch.factors[0]
    if stretch.is_linear and np.allclose(stretch.factors, factor) and not stretch(np.zeros(3)).any():
        scale = (blocks.scale * factor).tolist()
        new = {blocks.scale_entry: values.to_text(scale[0] if len(set(scale)) == 1 else scale)}
    else:
        vertices = VECTOR.findall(stretch.text(blocks.expanded.get("vertices") or "", blocks.scale))
        new = {"vertices": "(\n" + "".join(f"    {vertex}\n" for vertex in vertices) + ")"}
        if VECTOR.search(edges := blocks.expanded.get("edges") or ""):
            new["edges"] = re.sub(r" (?=[a-zA-Z]+ \d+ \d+)", "\n    ", stretch.text(edges, blocks.scale))
    return [Edit(file=BLOCK_MESH_DICT, entry=key, value=value, reason=reason) for key, value in new.items()]
