"""Whether a built mesh has the stated shape and refinement. Each answer is measured, never taken on trust."""

from collections.abc import Sequence

import numpy as np

from foam_agent.geometry.rays import unit
from foam_agent.meshing.solids import Solid, corners_of, find_body, is_within, outer_faces, plane_points
from foam_agent.meshing.specification import definite_bodies, region_box
from foam_agent.openfoam.arrays import Labels
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.mesh import Box, PolyMesh
from foam_agent.openfoam.patches import patches_for, roles
from foam_agent.problem.requirements import Body, Domain, Refinement, Requirement

_CLOSE = 0.01


def domain_fault(domain: Domain, case: Case, mesh: PolyMesh, requirements: Sequence[Requirement]) -> str:
    """How the mesh differs from the domain; empty if it does not."""
    is_open = bool({"inlet", "outlet", "far_field"} & set(roles(case, mesh.facts).values()))
    cyclic = any(patch.type.startswith("cyclic") for patch in mesh.facts.patches)
    if domain.shape in ("channel", "pipe") and not (is_open or cyclic):
        return "the mesh has no inlet or outlet"
    faces = _without_bodies(mesh, definite_bodies(requirements))
    if domain.shape == "pipe":
        return _pipe_fault(domain, mesh, faces)
    if domain.shape == "polygon":
        outline = Solid(form="polygon", corners=tuple(map(tuple, plane_points(domain.points, domain.quote))))
        upright = faces[np.abs(unit(mesh.face_areas[faces])[:, 2]) < 0.5]
        gap = np.abs(outline.distance(mesh.face_centres[upright])).max()
        return f"its boundary is up to {gap:.3g} m from the polygon" if gap > _CLOSE * outline.width else ""
    inner = faces[is_within(mesh.face_centres[faces], mesh.facts.box)]
    if domain.shape in ("channel", "closed_box"):
        return "its boundary does not follow the sides of a box" if len(inner) else ""
    return _ramp_fault(domain, mesh, inner) if domain.shape == "ramp" else _step_fault(domain, mesh, inner)


def cell_sizes(refinement: Refinement, case: Case, mesh: PolyMesh) -> tuple[float, float] | None:
    """The typical size of the cells at the place to be refined, and of those that fill the domain."""
    facts = mesh.facts
    thickness = np.prod([size for axis, size in enumerate(facts.box.size) if axis not in facts.solved_axes])
    sizes = (mesh.cell_volumes / thickness) ** (1 / len(facts.solved_axes))
    if wedge := next((patch for patch in facts.patches if patch.type == "wedge"), None):
        sizes[mesh.owner[wedge.span]] = np.sqrt(np.linalg.norm(mesh.face_areas[wedge.span], axis=1))
    chosen = sizes
    if refinement.boundary:
        patches = patches_for(refinement.boundary, case, facts)
        chosen = sizes[[cell for each in patches for cell in mesh.owner[each.span]]]
    elif refinement.region:
        chosen = sizes[is_within(mesh.cell_centres, region_box(refinement.region, facts.box))]
    if not len(chosen):
        return None
    return float(np.median(chosen)), float(np.average(sizes, weights=mesh.cell_volumes))


def _without_bodies(mesh: PolyMesh, bodies: Sequence[Body]) -> Labels:
    faces = outer_faces(mesh)
    for solid in filter(None, (find_body(body, mesh) for body in bodies)):
        faces = faces[solid.distance(mesh.face_centres[faces]) > 0.05 * solid.width]
    return faces


def _differs(what: str, wanted: float | None, found: float, suffix: str = "m") -> str:
    return f"{what} is {found:.4g} {suffix}" if wanted and abs(found - wanted) > _CLOSE * wanted else ""


def _pipe_fault(domain: Domain, mesh: PolyMesh, faces: Labels) -> str:
    box = mesh.facts.box
    if len(mesh.facts.solved_axes) < 3:
        return "the mesh is plane, not round"
    for axis in np.argsort(box.size)[::-1]:
        wall = faces[np.abs(unit(mesh.face_areas[faces])[:, axis]) < 0.5]
        centre = np.zeros(3) if mesh.facts.is_wedge else mesh.facts.box.centre
        radii = np.linalg.norm(np.delete(mesh.face_centres[wall] - centre, axis, axis=1), axis=1)
        if len(radii) and np.ptp(np.quantile(radii, [0.05, 0.95])) < 0.03 * radii.max():
            return _differs("its diameter", domain.size, 2 * float(np.quantile(radii, 0.95)))
    return "its wall is not a straight, round tube"


def _span(mesh: PolyMesh, faces: Labels) -> Box:
    return Box.around(np.concatenate([corners_of(mesh, face) for face in faces]))


def _step_fault(domain: Domain, mesh: PolyMesh, inner: Labels) -> str:
    facing = 1 if domain.shape == "forward_step" else -1
    riser = inner[unit(mesh.face_areas[inner])[:, 0] * facing > 0.99]
    if not len(riser):
        return "it has no such step"
    span = _span(mesh, riser)
    return _differs("the step's height", domain.size, span.size[1]) or _differs(
        "the step's distance from the inlet", domain.position, span.low[0] - mesh.facts.box.low[0]
    )


def _ramp_fault(domain: Domain, mesh: PolyMesh, inner: Labels) -> str:
    sloping = inner[unit(mesh.face_areas[inner])[:, 0] > 0.005]
    if not len(sloping):
        return "it has no ramp"
    angle = float(np.degrees(np.arcsin(np.median(unit(mesh.face_areas[sloping])[:, 0]))))
    return _differs("the ramp's angle", domain.size, angle, "degrees") or _differs(
        "the ramp's distance from the inlet",
        domain.position,
        _span(mesh, sloping).low[0] - mesh.facts.box.low[0],
    )
