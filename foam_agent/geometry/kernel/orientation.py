"""Which way the facets of a solid's faces point."""

import gmsh

from foam_agent.geometry.kernel.facets import Facets, sample
from foam_agent.geometry.kernel.session import Entity
from foam_agent.geometry.kernel.solids import TOUCHING

Segment = tuple[tuple[float, ...], ...]


def inward_faces(facets: dict[Entity, Facets], sides: dict[Entity, list[Entity]]) -> set[Entity]:
    """The faces whose facets point into the first of the solids at their sides."""
    solids = dict.fromkeys(behind for behind, *_ in sides.values())
    return {
        face
        for solid in solids
        for face in _pointing_into(solid, {face: facets[face] for face in sides if solid in sides[face]})
        if sides[face][0] == solid
    }


def _pointing_into(solid: Entity, faces: dict[Entity, Facets]) -> set[Entity]:
    """Each question to the kernel takes a pass over the whole solid, so one answer is handed on.

    Two faces that point the same way run along their common edge in opposite directions.
    """
    rims = {face: _rim(facets) if face[0] == 2 else set() for face, facets in faces.items()}
    sharers: dict[frozenset[tuple[float, ...]], list[Entity]] = {}
    for face, rim in rims.items():
        for segment in rim:
            sharers.setdefault(frozenset(segment), []).append(face)
    is_inward: dict[Entity, bool] = {}
    for first in (face for face in faces if face not in is_inward):
        point, normal = sample(first, faces[first])
        is_inward[first] = bool(gmsh.model.isInside(*solid, point + 20 * TOUCHING * normal))
        reached = [first]
        for face in reached:
            for segment in rims[face]:
                others = [other for other in sharers[frozenset(segment)] if other != face]
                if len(others) == 1 and others[0] not in is_inward:
                    is_inward[others[0]] = is_inward[face] != (segment in rims[others[0]])
                    reached += others
    return {face for face in faces if is_inward[face]}


def _rim(facets: Facets) -> set[Segment]:
    triangles = [tuple(map(tuple, corners)) for corners in facets[0][facets[1]].round(7).tolist()]
    sides = {side for a, b, c in triangles for side in ((a, b), (b, c), (c, a))}
    return {side for side in sides if side[::-1] not in sides}
