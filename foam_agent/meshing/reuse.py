"""What a request's geometry can keep of the tutorial's: its whole mesh, its outer patches, or nothing."""

import numpy as np

from foam_agent.meshing.fitting import fit_size
from foam_agent.meshing.geometry import Geometry, plan_geometry
from foam_agent.meshing.measures import domain_fault
from foam_agent.meshing.meshing_case import MeshingCase
from foam_agent.meshing.solids import find_body
from foam_agent.meshing.specification import SIDES, boundaries, definite_bodies, stated_domain, stated_stream
from foam_agent.openfoam.mesh import Patch, PolyMesh
from foam_agent.openfoam.patches import roles
from foam_agent.problem.requirements import Domain, Role, Side


def shortcoming(meshed: MeshingCase) -> str:
    """Why the tutorial's mesh, brought to the stated size, is not the stated geometry; empty if it is."""
    requirements = meshed.requirements
    domain, bodies = stated_domain(requirements), definite_bodies(requirements)
    if not domain and not bodies:
        return ""
    # A snapped mesh is some other body's, and takes too long to build just to find that out.
    if "snappyHexMesh" in meshed.applications or (mesh := fit_size(meshed)) is None:
        return "is another geometry's"
    if missing := [body.shape for body in bodies if not find_body(body, mesh)]:
        return f"has no such {missing[0]}"
    if domain and (
        domain_fault(domain, meshed.case, mesh, requirements) or _lacks_ends(domain, meshed, mesh)
    ):
        return f"is not this {domain.shape.replace('_', ' ')}"
    return ""


def geometry_in_same_box(meshed: MeshingCase) -> Geometry | None:
    """A body in a tank or a cavity goes into the tutorial's box, whose sides keep their patches."""
    requirements = meshed.requirements
    domain = stated_domain(requirements)
    flows_through = stated_stream(requirements)[0] or any(
        each.role == "inlet" for each in boundaries(requirements)
    )
    if flows_through or (domain and domain.shape != "closed_box") or "snappyHexMesh" in meshed.applications:
        return None
    if (mesh := meshed.build()) is None or mesh.facts.solved_axes not in ((0, 1), (0, 1, 2)):
        return None
    held = roles(meshed.case, mesh.facts)
    sides = {side: _patch_on(side, mesh).name for side in SIDES[: 2 * len(mesh.facts.solved_axes)]}
    own: dict[str, Role] = {name: role for name in sides.values() if (role := held.get(name))}
    if "inlet" in own.values() or own.keys() != set(sides.values()):
        return None
    geometry = plan_geometry(requirements, mesh.facts.box, solid=len(mesh.facts.solved_axes) == 3)
    if geometry.sides.keys() != sides.keys():
        return None
    filled = mesh.cell_volumes.sum() > 0.9999 * np.prod(mesh.facts.box.size)
    assumed = () if filled else ("the tutorial's box is kept, without the shapes inside it",)
    return geometry.model_copy(update={"sides": sides, "roles": geometry.roles | own, "assumed": assumed})


def _lacks_ends(domain: Domain, meshed: MeshingCase, mesh: PolyMesh) -> bool:
    """A periodic channel has no inlet, and one with slipping sides no walls."""
    held = set(roles(meshed.case, mesh.facts).values())
    periodic = "inlet" not in held and stated_stream(meshed.requirements)[0] is not None
    return domain.shape in ("channel", "pipe") and (periodic or not held & {"wall", "moving_wall"})


def _patch_on(side: Side, mesh: PolyMesh) -> Patch:
    axis, upper = divmod(SIDES.index(side), 2)
    plane = (mesh.facts.box.low, mesh.facts.box.high)[upper][axis]
    on_side = np.abs(mesh.face_centres[:, axis] - plane) < 1e-5 * mesh.facts.box.size[axis]
    return max(mesh.facts.patches, key=lambda patch: on_side[patch.span].sum())
