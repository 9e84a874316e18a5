"""The role and the real type of each patch of a mesh that no tutorial describes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NoReturn

import numpy as np

from foam_agent.checks.findings import Finding
from foam_agent.errors import RefusedError
from foam_agent.geometry.rays import unit
from foam_agent.meshing.specification import (
    boundaries,
    of_kind,
    patch_type,
    role_claims,
    stated_dimensions,
    stated_stream,
)
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.mesh import CONSTRAINTS, Patch, PolyMesh
from foam_agent.openfoam.patches import patches_for, words
from foam_agent.openfoam.values import to_text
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
_LARGEST_WEDGE_ANGLE = np.radians(15)
_MOST_LISTED = 40


@dataclass(frozen=True)
class Assignment:
    roles: dict[str, Role]
    """Of every patch on which a condition can be chosen."""
    types: dict[str, str]
    findings: list[Finding]


def assign_roles(
    case: Case, mesh: PolyMesh, requirements: Sequence[Requirement], known: Mapping[str, Role]
) -> Assignment:
    """What is `known` comes first; then the request, and the patch's type and name. No port is guessed."""
    patches = [patch for patch in mesh.facts.patches if patch.faces]
    types = {patch.name: patch.type for patch in patches if patch.type.startswith(CONSTRAINTS)}
    if stated_dimensions(requirements) != 3 or len(mesh.facts.solved_axes) < 3:
        types |= planes(mesh, [patch for patch in patches if patch.name not in {*types, *known}])
    free = [patch for patch in patches if patch.name not in types]
    roles: dict[str, Role] = {patch.name: known[patch.name] for patch in free if patch.name in known}
    for boundary, role in role_claims(requirements):
        for patch in _claimed(boundary, case, mesh, free):
            roles.setdefault(patch.name, role)
    for patch in free:
        if told := role_by_name(patch.name) or ("wall" if patch.type == "wall" else None):
            roles.setdefault(patch.name, told)
    findings = _ends_by_place(mesh, free, roles, requirements)
    _refuse_leaving_stream(free, roles, requirements)
    if unknown := [patch.name for patch in free if patch.name not in roles]:
        roles |= dict.fromkeys(unknown, "wall")
        findings.append(_warning(f"Nothing says what {', '.join(unknown)} is, so it was taken for a wall."))
    return Assignment(roles, types | {name: patch_type(role) for name, role in roles.items()}, findings)


def refuse_missing_names(mesh: PolyMesh, written: Sequence[str]) -> None:
    """A name that the user wrote must be one of the mesh's, or an ordinary word for a role."""
    names = [patch.name for patch in mesh.facts.patches if patch.faces]
    for name in written:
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


def role_by_name(name: str) -> Role | None:
    return next(
        (role for role, known in _TELLING_WORDS.items() if set(known.split()) & set(words(name))), None
    )


def planes(mesh: PolyMesh, patches: list[Patch]) -> dict[str, str]:
    """A mesh of one layer has two faces of every cell on its front and back: empty if they are parallel."""
    large = [patch for patch in patches if patch.faces in (mesh.cell_count, 2 * mesh.cell_count)]
    for group in (*combinations(large, 1), *combinations(large, 2)):
        normals = np.vstack([unit(mesh.face_areas[patch.span]) for patch in group])
        if len(normals) != 2 * mesh.cell_count:
            continue
        alignment = np.abs(normals @ normals[0]).min()
        if alignment > 1 - 1e-9:
            return {patch.name: "empty" for patch in group}
        if len(group) == 2 and alignment > np.cos(_LARGEST_WEDGE_ANGLE):
            return {patch.name: "wedge" for patch in group}
    return {}


def _ends_by_place(
    mesh: PolyMesh, patches: list[Patch], roles: dict[str, Role], requirements: Sequence[Requirement]
) -> list[Finding]:
    """A missing inlet or outlet is the one patch that faces that way, if no other could be a port."""
    wanted = {each.role for each in boundaries(requirements)} | set(roles.values())
    closed = any(domain.shape == "closed_box" for domain in of_kind(Domain, requirements))
    speed, way = stated_stream(requirements)
    if closed or "far_field" in roles.values() or not (speed or wanted & {"inlet", "outlet"}):
        return []
    findings = []
    ends: tuple[tuple[Role, Role, int], ...] = (("inlet", "outlet", -1), ("outlet", "inlet", 1))
    for role, other_role, sign in (end for end in ends if end[0] not in roles.values()):
        other = next((patch for patch in patches if roles.get(patch.name) == other_role), None)
        along = way if way is not None else -sign * np.array(other.normal) if other else np.zeros(3)
        left = [patch for patch in patches if patch.name not in roles]
        facing = [patch for patch in left if sign * along @ patch.normal > 0.9]
        if len(facing) != 1 or any(_could_be_a_port(patch, facing[0]) for patch in left):
            _ask(f"Say which of the mesh's boundaries is the {role}", role, left or patches)
        roles[facing[0].name] = role
        findings.append(
            _warning(f"'{facing[0].name}' was taken for the {role}, since no other boundary faces that way.")
        )
    if round_ones := [patch for patch in patches if patch.name not in roles and _is_round(mesh, patch)]:
        _ask(
            "These boundaries look like ports. Say whether each is an inlet, an outlet or a wall",
            "outlet",
            round_ones,
        )
    return findings


def _could_be_a_port(patch: Patch, end: Patch) -> bool:
    return patch is not end and bool(np.linalg.norm(patch.normal) > 0.99) and patch.area < 1.01 * end.area


def _is_round(mesh: PolyMesh, patch: Patch) -> bool:
    points = mesh.corners(patch.span)[0]
    radius = np.linalg.norm(points - points.mean(axis=0), axis=1).max()
    return bool(np.linalg.norm(patch.normal) > 0.99 and patch.area > 0.75 * np.pi * radius**2)


def _ask(question: str, role: Role, patches: list[Patch]) -> NoReturn:
    lines = [f'{question}, as in "The {role} is called NAME."']
    for patch in (patch for patch in patches[:_MOST_LISTED] if patch.box):
        assert patch.box
        centre = " ".join(f"{each:.4g}" for each in patch.box.centre)
        is_flat = np.linalg.norm(patch.normal) > 0.99
        facing = f", facing {to_text((np.round(patch.normal, 2) + 0.0).tolist())}" if is_flat else ""
        lines.append(f"  {patch.name}: {patch.area:.4g} m2, centre ({centre}) m{facing}")
    raise RefusedError("\n".join(lines))


def _refuse_leaving_stream(
    patches: list[Patch], roles: dict[str, Role], requirements: Sequence[Requirement]
) -> None:
    way = stated_stream(requirements)[1]
    inlets = [patch for patch in patches if roles.get(patch.name) == "inlet"]
    if way is not None and len(inlets) == 1 and way @ inlets[0].normal > 0.5:
        raise RefusedError(
            f"The stream runs along {to_text(way.round(4).tolist())}, which points out through the inlet "
            f"'{inlets[0].name}'. Give its velocity as three components, or name another inlet."
        )


def _warning(message: str) -> Finding:
    return Finding(code="guessed_role", symptom="mesh", severity="warning", message=message)
