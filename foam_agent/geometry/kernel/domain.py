"""Build a problem's regions and zones, and describe each piece of boundary between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import gmsh
import numpy as np

from foam_agent.geometry.kernel.cad import faces_of
from foam_agent.geometry.kernel.facets import Facets, Floats, facets_of, form_of, sample
from foam_agent.geometry.kernel.orientation import inward_faces
from foam_agent.geometry.kernel.session import Entity, Json, RefusalError, serve
from foam_agent.geometry.kernel.solids import TOUCHING, Labels, above, block, bounds, build, occ


class Finder:
    """Tells which of some labelled entities hold a point."""

    def __init__(self, labelled: Sequence[tuple[object, Entity]]) -> None:
        self.labelled = labelled
        self.boxes = np.array([occ.getBoundingBox(*entity) for _, entity in labelled]).reshape(-1, 6)

    def at(self, point: Floats) -> list[object]:
        inside = ((self.boxes[:, :3] - TOUCHING <= point) & (point <= self.boxes[:, 3:] + TOUCHING)).all(
            axis=1
        )
        mark = occ.addPoint(*point)
        near = (self.labelled[index] for index in np.flatnonzero(inside).tolist())
        found = [label for label, entity in near if 0 <= occ.getDistance(0, mark, *entity)[0] < TOUCHING]
        return list(dict.fromkeys(found))


@dataclass(frozen=True)
class Domain:
    owners: dict[Entity, Json]
    """The region and the zones of each solid."""
    sides: dict[Entity, list[Entity]]
    """The one or two solids at each face."""
    labels: dict[str, Sequence[tuple[object, Entity]]]


def assemble(job: Json) -> Domain:
    names: Labels = []
    zones = {name: build(shape, []) for name, shape in job["zones"].items()}
    regions = {name: _region(name, job, names, zones) for name in job["regions"]}
    wholes = occ.copy([face for solids in regions.values() for face in faces_of(solids)])
    windows = [(index, solid) for index, shape in enumerate(job["windows"]) for solid in build(shape, [])]
    owners = _fragments(regions, zones, _imprints(wholes, [solid for _, solid in windows]))
    sides: dict[Entity, list[Entity]] = {}
    for solid in owners:
        for face in faces_of([solid]):
            sides.setdefault(face, []).append(solid)
    return Domain(owners, sides, {"names": names, "windows": windows, "wholes": list(enumerate(wholes))})


def describe(job: Json) -> Json:
    domain = assemble(job)
    finders = {key: Finder(labelled) for key, labelled in domain.labels.items()}
    facets = facets_of(list(domain.sides))
    inward = inward_faces(facets, domain.sides)
    pieces = [_piece(face, facets[face], domain, finders, is_inward=face in inward) for face in facets]
    solids = Finder([(True, solid) for solid in domain.owners])
    holds = [bool(solids.at(np.array(point))) for point in job["points"]]
    if not job["may_be_apart"]:
        _check_connected(list(job["regions"]), domain.owners, domain.sides)
    return {"pieces": pieces, "holds": holds}


def _region(name: str, job: Json, labels: Labels, zones: dict[str, list[Entity]]) -> list[Entity]:
    region = job["regions"][name]
    holes = [build(shape, labels) for shape in region["minus"]]
    if region["shape"]["type"] == "open":
        bodies = [solid for each in (*holes, *zones.values()) for solid in each]
        bodies += [solid for low, high in region["round"] for solid in block(low, high, 3)]
        low, high = job.get("far_box") or _stand_in(bodies)
        solids = block(low, high, bodies[0][0])
    else:
        solids = build(region["shape"], labels)
    # Faces that lie flush are merged, unless that would lose a name or a polygon's corner.
    gmsh.option.setNumber("Geometry.OCCUnionUnify", region["merges_faces"])
    if added := [solid for shape in region["plus"] for solid in build(shape, labels)]:
        solids = occ.fuse(solids, added)[0]
    if solids and region["floor"] is not None:
        solids = above(solids, region["floor"])
    if solids and holes:
        solids = occ.cut(solids, [solid for hole in holes for solid in hole])[0]
    if not solids:
        below = ", since what lies below the axis is dropped" if region["floor"] and not holes else ""
        raise RefusalError(f"nothing is left of this region{below}", "regions", name)
    return solids


def _stand_in(bodies: list[Entity]) -> tuple[list[float], list[float]]:
    """A box in place of all space, which reaches the ground and the axis too."""
    low, high = np.array(bounds(bodies))
    margin = (high - low).max()
    return (np.minimum(low, 0) - margin).tolist(), (np.maximum(high, 0) + margin).tolist()


def _imprints(faces: list[Entity], windows: list[Entity]) -> list[Entity]:
    return [
        piece
        for window in windows
        for piece in occ.intersect(occ.copy(faces), occ.copy([window]))[0]
        if piece[0] == faces[0][0]
    ]


def _fragments(
    regions: dict[str, list[Entity]], zones: dict[str, list[Entity]], imprints: list[Entity]
) -> dict[Entity, Json]:
    """Solids that share their faces, each with the region and the zones that it is part of."""
    given = [
        (kind, name, solid)
        for kind, parts in (("regions", regions), ("zones", zones))
        for name, solids in parts.items()
        for solid in solids
    ]
    solids = [solid for *_, solid in given]
    made = occ.fragment(solids + imprints, [])[1] if len(solids + imprints) > 1 else [solids]
    owners: dict[Entity, Json] = {}
    for (kind, name, _), parts in zip(given, made, strict=False):
        for part in parts:
            if kind == "zones":
                owners.get(part, {"zones": []})["zones"].append(name)
            elif (other := owners.setdefault(part, {"region": name, "zones": []})["region"]) != name:
                raise RefusalError(
                    f"it overlaps the region '{other}'. Put its shape in the other's minus", kind, name
                )
    for name in zones:
        if not any(name in owner["zones"] for owner in owners.values()):
            raise RefusalError("this zone lies outside the domain", "zones", name, "shape")
    return owners


def _check_connected(names: list[str], owners: dict[Entity, Json], sides: dict[Entity, list[Entity]]) -> None:
    """One region may be in several parts, such as chips on a board, so long as the domain is in one."""
    groups = {solid: {solid} for solid in owners}
    for first, *others in sides.values():
        joined = groups[first].union(*(groups[other] for other in others))
        groups.update(dict.fromkeys(joined, joined))
    main = max(groups.values(), key=lambda group: sum(occ.getMass(*solid) for solid in group))
    if apart := [solid for solid in owners if solid not in main]:
        cause = (
            "a part of it is cut off from the rest"
            if len(names) == 1
            else "it does not touch the other regions"
        )
        raise RefusalError(
            f"{cause}. Shapes must overlap or share a face", "regions", owners[apart[0]]["region"]
        )


def _piece(
    face: Entity, facets: Facets, domain: Domain, finders: dict[str, Finder], *, is_inward: bool
) -> Json:
    """Its facets point out of the solid `behind` it."""
    points, rows = facets
    point = sample(face, facets)[0]
    behind, *ahead = domain.sides[face]
    if is_inward:
        points, rows = (points[::-1], rows) if face[0] == 1 else (points, rows[:, ::-1])
    return {
        "form": form_of(face),
        "points": points.tolist(),
        "facets": rows.tolist(),
        "behind": domain.owners[behind],
        "ahead": domain.owners[ahead[0]] if ahead else None,
        **{key: finder.at(point) for key, finder in finders.items()},
    }


if __name__ == "__main__":
    serve(describe)
