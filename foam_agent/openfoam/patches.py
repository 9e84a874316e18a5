"""Which patches of a mesh a request means: by name, by role and by where they really lie."""

import re

import numpy as np

from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.conditions import condition_type, imposed
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.inputs import built_mesh, gravity, source_field
from foam_agent.openfoam.mesh import CONSTRAINTS, MeshFacts, Patch
from foam_agent.problem.requirements import Boundary, Role, Side

Direction = tuple[int, int]
"""An axis, and +1 or -1 along it."""

WALL_ROLES: tuple[Role, ...] = ("wall", "moving_wall", "obstacle")

_ROLE_WORDS: dict[Role, set[str]] = {
    "inlet": {"inlet", "inflow", "intake", "entrance", "supply"},
    "outlet": {"outlet", "outflow", "exit", "exhaust"},
    "far_field": {"far", "farfield", "freestream", "atmosphere", "ambient"},
    "moving_wall": {"moving", "lid", "sliding", "rotating"},
    "obstacle": {"obstacle", "body", "aerofoil", "airfoil", "wing", "hull", "building"},
    "symmetry": {"symmetry"},
    "wall": {"wall"},
}
_VERTICAL_WORDS = {"top", "bottom", "upper", "lower", "floor", "ground", "ceiling"}
_FILLERS = {"the", "wall", "patch", "boundary", "surface", "face", "side", "plane"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_MOSTLY = 0.75
_PLAINLY_LARGER = 1.5


def patches_for(boundary: Boundary, case: Case, mesh: MeshFacts, region: str = "") -> list[Patch]:
    """The patches that fit all that is given. One that also runs along other sides does not fit a side."""
    found = _named_with_role(boundary, case, mesh, region)
    if boundary.side:
        shares = {patch: _share(patch, boundary.side, case, mesh, region) for patch in found}
        found = [patch for patch in found if shares[patch] >= _MOSTLY]
    if boundary.side == "sides" and not (boundary.name or boundary.role):
        found = [patch for patch in found if role_of(patch, case, mesh, region) not in ("inlet", "outlet")]
    return found


def patches_covering(boundary: Boundary, case: Case, mesh: MeshFacts, region: str = "") -> list[Patch]:
    """Like `patches_for`, but with the patches of which only a part lies on the side."""
    found = _named_with_role(boundary, case, mesh, region)
    side = boundary.side
    return [patch for patch in found if not side or _share(patch, side, case, mesh, region) > 0.02]


def role_of(patch: Patch, case: Case, mesh: MeshFacts, region: str = "") -> Role | None:
    """What a patch does. None for an empty, wedge or coupled one, and where nothing tells."""
    return next(iter(_roles(patch, mesh, *_flow_fields(case, region))), None)


def roles(case: Case, mesh: MeshFacts, region: str = "") -> dict[str, Role | None]:
    """`role_of` for each patch that has faces, by its name."""
    fields = _flow_fields(case, region)
    return {
        patch.name: next(iter(_roles(patch, mesh, *fields)), None) for patch in mesh.patches if patch.faces
    }


def directions(side: Side, case: Case, mesh: MeshFacts, region: str = "") -> list[Direction]:
    """The outward directions that a side stands for."""
    vertical, up = _upwards(case, mesh, region)
    across, depth = sorted({0, 1, 2} - {vertical}, key=lambda axis: (axis not in mesh.solved_axes, axis))
    upright = [axis for axis in (across, depth) if axis in mesh.solved_axes]
    return {
        "left": [(across, -1)],
        "right": [(across, 1)],
        "bottom": [(vertical, -up)],
        "top": [(vertical, up)],
        "back": [(depth, -1)],
        "front": [(depth, 1)],
        "sides": [(axis, sign) for axis in upright for sign in (-1, 1)],
        "front_and_back": [(depth, -1), (depth, 1)],
    }[side]


def face_areas(patch: Patch, case: Case, region: str = "") -> Floats:
    """The outward area vector of each face."""
    if (mesh := built_mesh(case, region)) is None:
        return np.array([[part * patch.area for part in patch.normal]])
    return mesh.face_areas[patch.span]


def words(name: str) -> list[str]:
    """`sideWalls`, `side_walls` and `Side walls` all give side, wall."""
    return [word.lower().removesuffix("s") or "s" for word in _WORD.findall(name)]


def _named_with_role(boundary: Boundary, case: Case, mesh: MeshFacts, region: str) -> list[Patch]:
    if not (boundary.name or boundary.role or boundary.side):
        return []
    found = [patch for patch in mesh.patches if patch.faces]
    fields = _flow_fields(case, region)
    held = {patch: _roles(patch, mesh, *fields) for patch in found}
    placed = bool(boundary.side or boundary.name)
    if boundary.name:
        found = _named(boundary.name, held, placed=bool(boundary.side))
    if boundary.role:
        found = _with_role(boundary.role, {patch: held[patch] for patch in found}, placed=placed)
    return found


def _named(name: str, held: dict[Patch, list[Role]], *, placed: bool) -> list[Patch]:
    """The best kind of match that there is: a whole name, a group, a role's word, some of a name's words."""
    whole = "".join(words(name))
    telling = set(words(name)) - _FILLERS
    role = next(
        (role for role, known in _ROLE_WORDS.items() if whole in known or (telling and telling <= known)),
        None,
    )
    groups = {patch: [group for group in patch.groups if group != "wall"] for patch in held}
    attempts = (
        [patch for patch in held if patch.name == name],
        [patch for patch in held if "".join(words(patch.name)) == whole],
        [patch for patch in held if any("".join(words(group)) == whole for group in groups[patch])],
        [patch for patch in held if telling and set(words(patch.name)) - _FILLERS == telling],
        [patch for patch in held if telling and telling <= set(words(patch.name))],
        _with_role(role, held, placed=placed) if role else [],
        _by_size(words(name), held),
    )
    return next((found for found in attempts if found), [])


def _by_size(name: list[str], held: dict[Patch, list[Role]]) -> list[Patch]:
    """ "The larger inlet" of two."""
    if len(name) != 2 or name[0] not in ("larger", "smaller"):
        return []
    pair = sorted((patch for patch in held if name[1] in held[patch][:1]), key=lambda patch: patch.area)
    if len(pair) != 2 or pair[1].area < _PLAINLY_LARGER * pair[0].area:
        return []
    return pair[1:] if name[0] == "larger" else pair[:1]


def _with_role(role: Role, held: dict[Patch, list[Role]], *, placed: bool) -> list[Patch]:
    """ "The walls" leaves out a moving one, but "the top wall" means whichever wall is there."""
    choices: list[tuple[Role, ...]] = [(role,)]
    if role == "wall":
        choices = [WALL_ROLES] if placed else [("wall", "obstacle"), WALL_ROLES]
    elif role in WALL_ROLES and placed:
        choices = [WALL_ROLES]
    elif role == "far_field" and not placed:
        choices.append(("inlet",))
    elif role == "outlet":
        choices.append(("far_field",))
    attempts = ([patch for patch in held if set(held[patch]) & set(choice)] for choice in choices)
    return next((found for found in attempts if found), [])


def _flow_fields(case: Case, region: str) -> tuple[Field | None, Field | None]:
    velocity = source_field(case, "U", region) or source_field(case, "Urel", region)
    return velocity, source_field(case, "p_rgh", region) or source_field(case, "p", region)


def _roles(patch: Patch, mesh: MeshFacts, velocity: Field | None, pressure: Field | None) -> list[Role]:
    """The main role first. A free stream's patch may be an inlet or an outlet as well."""
    if patch.type.startswith(CONSTRAINTS) and not patch.type.startswith("symmetry"):
        return []
    kind = condition_type(velocity, patch)
    if patch.type.startswith("symmetry") or kind.startswith("symmetry"):
        return ["symmetry"]
    named = [role for role, known in _ROLE_WORDS.items() if known & set(words(patch.name))]
    ends: list[Role] = [role for role in named if role in ("inlet", "outlet") and "wall" not in named]
    if "freestream" in kind.lower():
        return [*ends[:1], "far_field"]
    held = imposed(velocity, patch) if velocity and kind != "inletOutlet" else None
    passage = _passage(patch, kind, held)
    if _is_wall(patch, kind, held, named) and not passage and (patch.type == "wall" or not ends):
        return [_wall_role(patch, mesh, kind, held, named)]
    if ends or passage:
        return ends[:1] or [passage or "inlet"]
    if "far_field" in named:
        return ["far_field"]
    return _open_role(kind, condition_type(pressure, patch))


def _passage(patch: Patch, kind: str, held: Floats | None) -> Role | None:
    """Whether the velocity's condition drives fluid through the patch, and which way."""
    if kind.startswith("flowRateOutlet"):
        return "outlet"
    if kind.endswith("InletVelocity") or kind in ("turbulentInlet", "surfaceNormalFixedValue"):
        return "inlet"
    if held is None or held.shape[1] != 3:
        return None
    outwards = float(held.mean(axis=0) @ patch.normal)
    if abs(outwards) <= 0.01 * np.linalg.norm(held, axis=1).mean() or (patch.type == "wall" and outwards > 0):
        return None
    return "outlet" if outwards > 0 else "inlet"


def _is_wall(patch: Patch, kind: str, held: Floats | None, named: list[Role]) -> bool:
    by_condition = kind == "slip" or "Wall" in kind or held is not None
    by_name = not kind and any(role in WALL_ROLES for role in named)
    return patch.type.lower().endswith("wall") or by_name or (by_condition and "far_field" not in named)


def _wall_role(patch: Patch, mesh: MeshFacts, kind: str, held: Floats | None, named: list[Role]) -> Role:
    moves = kind == "rotatingWallVelocity" or (held is not None and bool(held.any()))
    if moves or "moving_wall" in named:
        return "moving_wall"
    return "obstacle" if "obstacle" in named or _stands_free(patch, mesh) else "wall"


def _stands_free(patch: Patch, mesh: MeshFacts) -> bool:
    """A body has fluid on both sides of it, and is not flat, as a piece of the outer wall is."""
    if patch.box is None or np.linalg.norm(patch.normal) > 0.8:
        return False
    gaps = [
        (not _touches(patch, mesh, (axis, -1)), not _touches(patch, mesh, (axis, 1)))
        for axis in mesh.solved_axes
    ]
    clear = sum(all(pair) for pair in gaps)
    small = max(patch.box.size[axis] / mesh.box.size[axis] for axis in mesh.solved_axes) < 0.5
    return clear >= 2 or (clear == 1 and small and sum(any(pair) for pair in gaps) >= 2)


def _open_role(velocity_kind: str, pressure_kind: str) -> list[Role]:
    if "otalPressure" in pressure_kind and "InletOutlet" in velocity_kind:
        return ["far_field"]
    leaves = ("zeroGradient", "inletOutlet", "advective", "waveTransmissive")
    if velocity_kind in leaves or "Outlet" in velocity_kind or velocity_kind.startswith("outlet"):
        return ["outlet"]
    return []


def _upwards(case: Case, mesh: MeshFacts, region: str) -> Direction:
    pull = gravity(case, region)
    axis = int(np.abs(pull).argmax())
    if pull.any() and axis in mesh.solved_axes:
        return axis, -1 if pull[axis] > 0 else 1
    level = [patch for patch in mesh.patches if _VERTICAL_WORDS & set(words(patch.name))]
    named_in_z = bool(level) and all(abs(patch.normal[2]) > 0.9 for patch in level)
    return (2, 1) if 2 in mesh.solved_axes and (named_in_z or 1 not in mesh.solved_axes) else (1, 1)


def _share(patch: Patch, side: Side, case: Case, mesh: MeshFacts, region: str) -> float:
    """The part of a patch's area that faces a side which it reaches."""
    areas = face_areas(patch, case, region)
    sizes = np.linalg.norm(areas, axis=1)
    reached = [way for way in directions(side, case, mesh, region) if _touches(patch, mesh, way)]
    facing = sum(sizes[sign * areas[:, axis] > 0.71 * sizes].sum() for axis, sign in reached)
    return float(facing / (sizes.sum() or 1))


def _touches(patch: Patch, mesh: MeshFacts, direction: Direction) -> bool:
    axis, sign = direction
    if patch.box is None:
        return False
    gap = mesh.box.high[axis] - patch.box.high[axis] if sign > 0 else patch.box.low[axis] - mesh.box.low[axis]
    return gap <= 1e-3 * mesh.box.size[axis]
