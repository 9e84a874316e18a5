"""Check shapes, refinement and the roles of boundaries on the built mesh."""

from foam_agent.audit.checkers.mesh_size import has_length
from foam_agent.checks.subject import CannotTellError, Check, Subject, shown
from foam_agent.meshing.measures import cell_sizes, domain_fault
from foam_agent.meshing.solids import find_body
from foam_agent.meshing.specification import definite_bodies
from foam_agent.openfoam import values
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.patches import patches_covering, patches_for, roles
from foam_agent.openfoam.script import Script
from foam_agent.problem.ledger import LedgerEntry
from foam_agent.problem.requirements import Body, BoundaryRole, Domain, FreeShape, MeshFile, Refinement

_FINER = 0.8
"""Cells count as refined below this share of the usual size."""
_SIZE_RANGE = (0.4, 1.25)
"""Of a stated cell size. Halving, layers and tetrahedra all give cells smaller than their nominal size."""


def check_domain(domain: Domain, subject: Subject) -> LedgerEntry:
    mesh = _mesh(subject)
    size = f" of {domain.size:g} {'degrees' if domain.shape == 'ramp' else 'm'}" if domain.size else ""
    fault = domain_fault(domain, subject.case, mesh, subject.requirements)
    is_box = domain.shape in ("channel", "closed_box", "polygon")
    if is_box and domain.size and not fault and not has_length(subject, domain.size):
        found = f"the mesh is {shown(mesh.facts.box.size, 'm')} in size. Say which side is meant"
        return Check(domain, f"a size of {domain.size:g} m").unconfirmed(found, "the mesh")
    found = fault or f"from {shown(mesh.facts.box.low)} to {shown(mesh.facts.box.high, 'm')}"
    return Check(domain, f"a {domain.shape.replace('_', ' ')}{size}").compared(not fault, "the mesh", found)


def check_body(body: Body, subject: Subject) -> LedgerEntry:
    size = f" of {shown(body.size, 'm')}" if body.size else ""
    check = Check(body, f"a {body.shape}{size}{f' at {shown(body.centre)}' if body.centre else ''}")
    definite = definite_bodies(subject.requirements)
    meant = [body] if body in definite else [each for each in definite if each.shape == body.shape] or [body]
    solids = [solid for each in meant if (solid := find_body(each, _mesh(subject)))]
    if len(solids) < len(meant):
        return check.compared(False, "the mesh", "it has no hole of that shape, size and place")
    found = (f"a hole {solid.width:.4g} m wide at {shown(solid.centre)}" for solid in solids)
    return check.compared(True, "the mesh", "; ".join(found))


def check_free_shape(shape: FreeShape, subject: Subject) -> LedgerEntry:
    check, mesh = Check(shape, "this shape"), _mesh(subject).facts
    if not subject.case.has("geometry/make_mesh.py"):
        return check.unconfirmed("code cannot tell whether a mesh has this shape", "the mesh")
    found = f"the model's script gave {mesh.cells:,} cells: look at the mesh before trusting the result"
    return check.entry("models_word", "geometry/make_mesh.py", found)


def check_refinement(refinement: Refinement, subject: Subject) -> LedgerEntry:
    wanted = refinement.cell_size
    check = Check(refinement, f"cells of {wanted:g} m" if wanted else "finer cells there")
    if not (wanted or refinement.boundary or refinement.region):
        return check.unconfirmed("it says neither where nor how fine")
    if (sizes := cell_sizes(refinement, subject.case, _mesh(subject))) is None:
        return check.compared(False, "the mesh", "it has no such place")
    there, usual = sizes
    met = _SIZE_RANGE[0] <= there / wanted <= _SIZE_RANGE[1] if wanted else there < _FINER * usual
    return check.compared(met, "the mesh", f"cells of {there:.3g} m, against {usual:.3g} m over the domain")


def check_boundary_role(stated: BoundaryRole, subject: Subject) -> LedgerEntry:
    boundary, mesh = stated.boundary, _mesh(subject).facts
    check = Check(stated, ", ".join(filter(None, (boundary.name, boundary.side, boundary.role))))
    held = roles(subject.case, mesh)
    # One patch may hold the walls of several sides.
    look_up = patches_covering if boundary.role == "wall" else patches_for
    patches = look_up(boundary, subject.case, mesh)
    there = patches or patches_covering(boundary.model_copy(update={"role": None}), subject.case, mesh)
    found = "; ".join(f"{patch.name}: {held[patch.name] or patch.type}" for patch in there)
    return check.compared(bool(patches), "the mesh's patches", found or f"it has only {', '.join(held)}")


def check_mesh_file(stated: MeshFile, subject: Subject) -> LedgerEntry:
    check = Check(stated, "the user's own mesh" + (f", in units of {stated.unit:g} m" if stated.unit else ""))
    mesh = _mesh(subject).facts
    if not subject.has_users_mesh:
        return check.unconfirmed("no file was given with --mesh")
    steps = (Script.of(subject.case) or Script()).mesh
    scaled = [
        values.numbers(" ".join(step.arguments))[:1]
        for step in steps
        if step.application == "transformPoints"
    ]
    # A surface is converted to metres as it is copied.
    in_metres = scaled[:1] == [[stated.unit]] or subject.case.has("system/snappyHexMeshDict")
    has_body = "obstacle" in roles(subject.case, mesh).values()
    met = (stated.unit in (None, 1) or in_metres) and (stated.flow != "around" or has_body)
    return check.compared(met, "the mesh", f"{mesh.cells:,} cells, {shown(mesh.box.size, 'm')} in size")


def _mesh(subject: Subject) -> PolyMesh:
    if "" not in subject.meshes:
        raise CannotTellError("shapes are not measured on a mesh of several regions")
    return subject.meshes[""]
