"""From a problem to its geometry: the faces of its domain, each with the patch that it will be part of."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from foam_agent.geometry.distances import connected_groups, distance
from foam_agent.geometry.faces import AXIS, FREE_SURFACE, TWIN, Face, Geometry, Surface
from foam_agent.geometry.pieces import Piece, Side, files_of, pieces_of, volume_mesh
from foam_agent.geometry.rotors import turning_walls
from foam_agent.geometry.selectors import picks
from foam_agent.problem.answers import faces_named, points_named
from foam_agent.problem.boundaries import OUTSIDE, Periodic
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.model import Problem
from foam_agent.problem.parts import Place, unused_name
from foam_agent.problem.regions import Fill
from foam_agent.problem.shapes import Open
from foam_agent.problem.values import in_space
from foam_agent.settings import Settings

_MOST_NAMES = 30


def survey(problem: Problem, folder: Path, settings: Settings, *, may_be_apart: bool = False) -> Geometry:
    """A domain that is in several separate parts is refused, unless it is only being looked at."""
    points: dict[Place, tuple[float, ...]] = {
        ("answers", name, key): point
        for name, answer in problem.answers.items()
        for key, point in points_named(answer).items()
    }
    fill = _fill(problem, folder, settings)
    problem = without_fills(problem)
    pieces, holds = pieces_of(problem, list(points.values()), folder, settings, may_be_apart=may_be_apart)
    _refuse_overlapping_zones(pieces)
    space = next((name for name, region in problem.regions.items() if isinstance(region.shape, Open)), None)
    outer = [piece for piece in pieces if not piece.ahead]
    stand_in = Surface([piece.face for piece in outer], problem.dimensions)
    if space:
        pieces = [
            piece for piece in pieces if not (piece.behind.region == space and _bounds(piece, stand_in))
        ]
    on_axis = [
        piece
        for piece in pieces
        if problem.dimensions == "axisymmetric" and not piece.face.corners[:, :, 1].any()
    ]
    outer = [piece for piece in pieces if not piece.ahead and piece not in on_axis]
    far_field, ground, taken = _open_patches(problem, space)
    chosen = picks(problem, outer, [piece for piece in pieces if piece.ahead or piece in on_axis], taken)
    patches = _with_islands_apart(problem, _patches(problem, outer, chosen, ground), chosen) | dict.fromkeys(
        on_axis, AXIS
    )
    geometry = Geometry(
        dimensions=problem.dimensions,
        faces=tuple(
            piece.face.model_copy(update={"patch": patches[piece]}) for piece in pieces if piece in patches
        ),
        is_meshed=bool(volume_mesh(problem)),
        far_field=far_field,
        ground=ground,
        regions={
            name: _region(name, pieces, patches) for name in problem.regions if len(problem.regions) > 1
        },
        zones={name: _zone(name, pieces) for name in problem.zones},
        fill=fill,
    )
    if not geometry.faces and not geometry.regions.get(space or ""):
        raise ProblemRefusedError("no body lies in the open domain", "regions", space or "", "minus")
    _check_names(problem, geometry)
    for (place, point), is_held in zip(points.items(), holds, strict=True):
        if not is_held and not _is_at_hand(point, geometry, stand_in):
            raise ProblemRefusedError("this point lies outside the domain", *place)
    return geometry.model_copy(update={"turning": turning_walls(problem, geometry)})


def _refuse_overlapping_zones(pieces: list[Piece]) -> None:
    """Nothing says whether the one replaces the other there, or both act."""
    for side in (side for piece in pieces for side in (piece.behind, piece.ahead) if side):
        if len(side.zones) > 1:
            cause = f"it overlaps the zone '{side.zones[0]}'. Zones may only touch"
            raise ProblemRefusedError(cause, "zones", side.zones[1], "shape")


def _with_islands_apart(
    problem: Problem, patches: dict[Piece, str], chosen: dict[Piece, str]
) -> dict[Piece, str]:
    """A body with no name must not share a patch with the duct round it, or neither could be measured."""
    rest = [piece for piece in patches if piece not in chosen and not piece.face.names]
    if not rest or not chosen or volume_mesh(problem) or len(problem.regions) > 1:
        return patches
    unnamed = {id(piece.face) for piece in rest}
    groups = connected_groups([piece.face for piece in patches])
    islands = {id(face) for group in groups if all(id(face) in unnamed for face in group) for face in group}
    if islands == unnamed:
        return patches
    name = next(
        word for count in range(len(patches) + 1) if (word := "bodies" + "_" * count) not in patches.values()
    )
    return patches | {piece: name for piece in rest if id(piece.face) in islands}


def without_fills(problem: Problem) -> Problem:
    zones = {name: zone for name, zone in problem.zones.items() if not isinstance(zone, Fill)}
    return problem.model_copy(update={"zones": zones})


def _fill(problem: Problem, folder: Path, settings: Settings) -> tuple[Face, ...]:
    if not (names := problem.zones_of(Fill).keys()):
        return ()
    pieces = pieces_of(problem, [], folder, settings, may_be_apart=True)[0]
    faces = _round(pieces, lambda side: bool(names & set(side.zones)))
    return tuple(
        face.model_copy(update={"patch": FREE_SURFACE if beyond else ""}) for _, face, beyond in faces
    )


def _is_at_hand(point: tuple[float, ...], geometry: Geometry, stand_in: Surface) -> bool:
    """Whether it is on a wall, as nearly as a person would type it, or far out in an open domain."""
    at = np.array(in_space(point))
    if geometry.far_field and ((at < stand_in.low) | (at > stand_in.high)).any():
        has_floor = geometry.ground or geometry.dimensions == "axisymmetric"
        return not (has_floor and at[geometry.up] < 0)
    sizes = stand_in.high - stand_in.low
    return bool(min(distance(face, at) for face in stand_in.faces) < 1e-4 * sizes[sizes > 0].min())


def _bounds(piece: Piece, stand_in: Surface) -> bool:
    """Whether it is a side of the box that stood in for all space. The ground and the axis are such sides."""
    points = np.array(piece.face.points)
    gaps = np.minimum(np.abs(points - stand_in.low).max(axis=0), np.abs(points - stand_in.high).max(axis=0))
    flush = gaps < 1e-8 * stand_in.size
    return bool(flush[: 3 if stand_in.dimensions == "3d" else 2].any())


def _open_patches(problem: Problem, space: str | None) -> tuple[str | None, str | None, set[str]]:
    """The far field, the ground, and the selectors that stand for them."""
    shape = problem.regions[space].shape if space else None
    if not isinstance(shape, Open):
        return None, None, set()
    far_field = _boundary_at(problem, {OUTSIDE})
    if not far_field:
        raise ProblemRefusedError(
            "an open domain needs a boundary `at: outside`", "regions", space or "", "shape"
        )
    if not shape.ground:
        return far_field, None, {OUTSIDE}
    if problem.dimensions == "axisymmetric":
        raise ProblemRefusedError(
            "an axisymmetric domain has no ground", "regions", space or "", "shape", "ground"
        )
    side = "z_min" if problem.dimensions == "3d" else "y_min"
    below = {side, f"{space}.{side}"}
    ground = _boundary_at(problem, below) or unused_name(
        "ground", [*problem.boundaries, *problem.shape_names]
    )
    return far_field, ground, {OUTSIDE, *below}


def _boundary_at(problem: Problem, selectors: set[str]) -> str | None:
    names = [name for name, boundary in problem.boundaries.items() if selectors & set(boundary.selectors)]
    if len(names) > 1:
        raise ProblemRefusedError(f"this face is picked by '{names[0]}' too", "boundaries", names[1], "at")
    return names[0] if names else None


def _patches(
    problem: Problem, outer: list[Piece], chosen: dict[Piece, str], ground: str | None
) -> dict[Piece, str]:
    patches = dict(chosen)
    for name in problem.boundaries_of(Periodic):
        twins = _twins([piece for piece in chosen if chosen[piece] == name], problem, name)
        patches |= dict.fromkeys(twins, name + TWIN)
    asked = {name for answer in problem.answers.values() for name in faces_named(answer).values()}
    asked -= set(problem.boundaries)
    keeps_names = bool(volume_mesh(problem))
    from_files = _names_from_files(problem, outer)
    groups: dict[tuple[str, ...], list[Piece]] = {}
    for piece in (piece for piece in outer if piece not in chosen):
        names = piece.face.names
        own = [
            name
            for name in names
            if keeps_names or name in problem.shape_names or re.fullmatch(r"opening_\d+", name)
        ]
        key = [name for name in names if name in asked] or own[:1]
        key += [name for name in names if name in from_files and name not in key][:1]
        groups.setdefault(tuple(key), []).append(piece)
    for names, group in groups.items():
        name = re.sub(r"[^A-Za-z0-9_-]+", "_", names[-1]) if names else "walls"
        name = name if name[0].isalpha() else f"face_{name}"
        # A patch may bear a name that an answer uses only if it is all that the name stands for.
        partial = [one for one in asked if [piece for piece in outer if one in piece.face.names] != group]
        patches |= dict.fromkeys(
            group, unused_name(name, [*problem.boundaries, *patches.values(), ground, *partial])
        )
    return patches


def _names_from_files(problem: Problem, outer: list[Piece]) -> set[str]:
    """Each is kept as a patch, so that the loss of a small part shows. Some exporters name every face."""
    names = {name for piece in outer for name in piece.face.names}
    names = {name for name in names if name.partition(".")[0] not in problem.shape_names}
    return names if files_of(problem) and len(names) <= _MOST_NAMES else set()


def _twins(picked: list[Piece], problem: Problem, name: str) -> list[Piece]:
    """The second of the two sides."""
    if name + TWIN in problem.boundaries:
        raise ProblemRefusedError(
            f"this name is needed for the other side of '{name}'", "boundaries", name + TWIN
        )
    normals = [Surface([piece.face], problem.dimensions).normal for piece in picked]
    twins = [piece for piece, normal in zip(picked, normals, strict=True) if normal @ normals[0] < 0]
    one, other = (
        Surface([piece.face for piece in picked if (piece in twins) == is_twin], problem.dimensions)
        for is_twin in (False, True)
    )
    if twins:
        shift, size = other.centre - one.centre, np.linalg.norm(one.high - one.low)
        misfit = max(np.abs(other.low - one.low - shift).max(), np.abs(other.high - one.high - shift).max())
        if misfit < 1e-4 * size and abs(other.area / one.area - 1) < 1e-3:
            return twins
    raise ProblemRefusedError(
        "a periodic boundary needs two sides, of which one is a shifted copy of the other. "
        "Give each such pair a boundary of its own",
        *("boundaries", name, "at"),
    )


def _round(pieces: list[Piece], holds: Callable[[Side], bool]) -> Iterable[tuple[Piece, Face, Side | None]]:
    """The faces round some sides, pointing out of them, each with what lies beyond."""
    for piece in pieces:
        behind, ahead = holds(piece.behind), bool(piece.ahead and holds(piece.ahead))
        if behind and not ahead:
            yield piece, piece.face, piece.ahead
        elif piece.ahead and ahead and not behind:
            yield piece, piece.face.flipped(region=piece.ahead.region), piece.behind


def _region(name: str, pieces: list[Piece], patches: dict[Piece, str]) -> tuple[Face, ...]:
    return tuple(
        face.model_copy(update={"patch": f"{name}_to_{beyond.region}" if beyond else patches[piece]})
        for piece, face, beyond in _round(pieces, lambda side: side.region == name)
    )


def _zone(name: str, pieces: list[Piece]) -> tuple[Face, ...]:
    faces = _round(pieces, lambda side: name in side.zones)
    return tuple(face.model_copy(update={"patch": name}) for _, face, _ in faces)


def _check_names(problem: Problem, geometry: Geometry) -> None:
    for title, answer in problem.answers.items():
        for key, name in faces_named(answer).items():
            if name in problem.boundaries:
                continue
            patches = geometry.patches_named(name)
            between = any(name in face.names for faces in geometry.regions.values() for face in faces)
            if not patches and not between:
                raise ProblemRefusedError(
                    f"no face of '{name}' is on the boundary of the domain", "answers", title, key
                )
            if mixed := [face.patch for face in geometry.surface(*patches).faces if name not in face.names]:
                raise ProblemRefusedError(
                    f"'{name}' is only a part of the boundary '{mixed[0]}'. Give it a boundary of its own",
                    *("answers", title, key),
                )
