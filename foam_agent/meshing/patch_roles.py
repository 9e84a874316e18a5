"""The role and the real type of each patch of a mesh that no tutorial describes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from foam_agent.checks.findings import Finding
from foam_agent.errors import RefusedError
from foam_agent.meshing.specification import (
    boundaries,
    of_kind,
    patch_type,
    role_claims,
    stated_dimensions,
    stated_stream,
)
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.mesh import Patch, PolyMesh
from foam_agent.openfoam.patches import patches_for, words
from foam_agent.problem.requirements import Boundary, Domain, Requirement, Role

_TELLING_WORDS: dict[Role, str] = {
    "symmetry": "symmetry sym symm mirror",
    "wall": "wall noslip",
    "inlet": "inlet inflow in intake entrance entry supply upstream feed",
    "outlet": "outlet outflow out exit exhaust downstream drain discharge",
    "far_field": "far farfield freestream atmosphere ambient",
    "obstacle": "obstacle body aerofoil airfoil wing cylinder sphere",
}
_GENERIC_WORDS = {"the", "patch", "boundary", "surface", "side", "face", "no", "slip"}
_CONSTRAINTS = ("empty", "wedge", "cyclic", "symmetry", "overset", "processor")
_LARGEST_WEDGE_ANGLE = np.radians(15)


@dataclass(frozen=True)
class Assignment:
    roles: dict[str, Role]
    """Of every patch on which a condition can be chosen."""
    types: dict[str, str]
    findings: list[Finding]


def assign_roles(
    case: Case, mesh: PolyMesh, requirements: Sequence[Requirement], known: Mapping[str, Role]
) -> Assignment:
    """What is `known` comes first; then the request, the patch's type and name, and last its place."""
    patches = [patch for patch in mesh.facts.patches if patch.faces]
    types = {patch.name: patch.type for patch in patches if patch.type.startswith(_CONSTRAINTS)}
    types |= _planes(mesh, [patch for patch in patches if patch.name not in {*types, *known}], requirements)
    free = [patch for patch in patches if patch.name not in types]
    roles: dict[str, Role] = {patch.name: known[patch.name] for patch in free if patch.name in known}
    for boundary, role in role_claims(requirements):
        for patch in _claimed(boundary, case, mesh, free):
            roles.setdefault(patch.name, role)
    for patch in free:
        if told := _role_by_name(patch.name) or ("wall" if patch.type == "wall" else None):
            roles.setdefault(patch.name, told)
    findings = _guess_ends(mesh, free, roles, requirements)
    if unknown := [patch.name for patch in free if patch.name not in roles]:
        roles |= dict.fromkeys(unknown, "wall")
        findings.append(
            _guess(f"Nothing says what {', '.join(unknown)} is, so it was taken for a wall.", doubtful=False)
        )
    return Assignment(roles, types | {name: patch_type(role) for name, role in roles.items()}, findings)


def refuse_missing_names(mesh: PolyMesh, requirements: Sequence[Requirement], request: str) -> None:
    """A name that the user wrote must be one of the mesh's, or an ordinary word for a role."""
    names = [patch.name for patch in mesh.facts.patches if patch.faces]
    for name in (each.name for each in boundaries(requirements) if each.name and each.name in request):
        ordinary = set(words(name)) <= {*_GENERIC_WORDS, "inlet", "outlet", "wall", "obstacle", "body"}
        if not ordinary and not _with_name(name, names):
            raise RefusedError(f"The mesh has no boundary '{name}'. Its boundaries are {', '.join(names)}.")


def _with_name(name: str, names: list[str]) -> list[str]:
    asked = words(name)
    attempts = (
        [own for own in names if own == name],
        [own for own in names if "".join(words(own)) == "".join(asked)],
        [own for own in names if (telling := set(asked) - _GENERIC_WORDS) and telling <= set(words(own))],
    )
    return next(filter(None, attempts), [])


def _claimed(boundary: Boundary, case: Case, mesh: PolyMesh, free: list[Patch]) -> list[Patch]:
    names = _with_name(boundary.name, [patch.name for patch in free]) if boundary.name else []
    if not names and boundary.side:
        names = [patch.name for patch in patches_for(Boundary(side=boundary.side), case, mesh.facts)]
    return [patch for patch in free if patch.name in names]


def _role_by_name(name: str) -> Role | None:
    return next(
        (role for role, known in _TELLING_WORDS.items() if set(known.split()) & set(words(name))), None
    )


def _normals(mesh: PolyMesh, patch: Patch) -> Floats:
    areas = mesh.face_areas[patch.span]
    return np.asarray(areas / np.linalg.norm(areas, axis=1, keepdims=True))


def _planes(mesh: PolyMesh, patches: list[Patch], requirements: Sequence[Requirement]) -> dict[str, str]:
    """A mesh of one layer has two faces of every cell on its front and back: empty if they are parallel."""
    if stated_dimensions(requirements) == 3 and len(mesh.facts.solved_axes) == 3:
        return {}
    large = [patch for patch in patches if patch.faces in (mesh.cell_count, 2 * mesh.cell_count)]
    for group in (*combinations(large, 1), *combinations(large, 2)):
        normals = np.vstack([_normals(mesh, patch) for patch in group])
        if len(normals) != 2 * mesh.cell_count:
            continue
        alignment = np.abs(normals @ normals[0]).min()
        if alignment > 1 - 1e-9:
            return {patch.name: "empty" for patch in group}
        if len(group) == 2 and alignment > np.cos(_LARGEST_WEDGE_ANGLE):
            return {patch.name: "wedge" for patch in group}
    return {}


def _guess_ends(
    mesh: PolyMesh, patches: list[Patch], roles: dict[str, Role], requirements: Sequence[Requirement]
) -> list[Finding]:
    """Fill in a missing inlet or outlet from where the patches face."""
    wanted = {each.role for each in boundaries(requirements)} | set(roles.values())
    closed = any(domain.shape == "closed_box" for domain in of_kind(Domain, requirements))
    speed, way = stated_stream(requirements)
    if closed or "far_field" in roles.values() or not (speed or wanted & {"inlet", "outlet"}):
        return []
    findings = []
    ends: tuple[tuple[Role, int], ...] = (("inlet", -1), ("outlet", 1))
    for role, sign in ends:
        if role in roles.values():
            continue
        inlets = [patch for patch in patches if roles.get(patch.name) == "inlet"]
        along = -np.array(inlets[0].normal) if inlets else np.eye(3)[np.argmax(mesh.facts.box.size)]
        along = along if way is None else way
        facing = [each for each in patches if each.name not in roles and sign * along @ each.normal > 0.9]
        if len(facing) != 1:
            names = ", ".join(patch.name for patch in patches)
            raise RefusedError(f"Say which of the mesh's boundaries is the {role}: {names}.")
        roles[facing[0].name] = role
        message = (
            f"Nothing says which boundary is the {role}, so '{facing[0].name}' was taken for it by its place."
        )
        findings.append(_guess(message, doubtful=role == "inlet" and way is None))
    return findings


def _guess(message: str, *, doubtful: bool) -> Finding:
    return Finding(
        code="guessed_role", symptom="mesh", severity="doubt" if doubtful else "warning", message=message
    )
