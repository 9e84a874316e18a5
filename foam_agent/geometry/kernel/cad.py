"""Solids from STEP and IGES files, and the space inside a hollow one."""

from pathlib import Path

import gmsh
import numpy as np

from foam_agent.geometry.kernel.session import Entity, Json, RefusalError
from foam_agent.geometry.kernel.step_names import coloured_copy, name_of

occ = gmsh.model.occ
Named = list[tuple[str, Entity]]

_UNNAMED = ("Open CASCADE", "NONE", "COMPOUND", "SOLID")


def read_cad(shape: Json) -> tuple[list[Entity], Named]:
    """In millimetres, whatever the file's own unit."""
    colours = {}
    if shape["format"] == "step":
        colours, shape = coloured_copy(Path(shape["path"]), Path("part.step")), shape | {"path": "part.step"}
    found = _imported(shape, sews=False)
    if not any(dim == 3 for dim, _ in found):
        occ.remove(found, recursive=True)
        found = _imported(shape, sews=True)
    solids = [entity for entity in found if entity[0] == 3]
    if not solids or _loose_edges(solids):
        edges = _loose_edges(solids or [entity for entity in found if entity[0] == 2])
        where = f": its surfaces leave a gap at {_place(edges[0])}" if edges else ""
        raise RefusalError(f"it holds no closed solid{where}", *shape["place"], "path")
    names = [
        (name, face)
        for solid in solids
        for face in _boundary([solid])
        for name in dict.fromkeys(filter(None, [*_names(solid, face), name_of(face, colours)]))
    ]
    copies = [(name, occ.copy([face])[0]) for name, face in names]
    return (occ.fuse(solids[:1], solids[1:])[0] if len(solids) > 1 else solids), copies


def _imported(shape: Json, *, sews: bool) -> list[Entity]:
    gmsh.option.setNumber("Geometry.OCCSewFaces", sews)
    gmsh.option.setNumber("Geometry.OCCMakeSolids", sews)
    gmsh.option.setNumber("Geometry.Tolerance", 1e-4 if sews else 1e-8)
    try:
        found: list[Entity] = occ.importShapes(shape["path"], format=shape["format"])
    except Exception as error:  # Gmsh raises no finer kind.
        raise RefusalError(
            f"it cannot be read as {shape['format'].upper()}", *shape["place"], "path"
        ) from error
    gmsh.option.setNumber("Geometry.Tolerance", 1e-8)
    occ.synchronize()
    return found


def _names(*entities: Entity) -> list[str]:
    names = (gmsh.model.getEntityName(*entity).rpartition("/")[2].strip() for entity in entities)
    return [name for name in dict.fromkeys(names) if name and not name.startswith(_UNNAMED)]


def faces_of(solids: list[Entity]) -> list[Entity]:
    occ.synchronize()
    return _boundary(solids)


def _boundary(solids: list[Entity]) -> list[Entity]:
    """For a loop over many solids, since synchronising takes a pass over the whole model."""
    return [(dim, abs(tag)) for dim, tag in gmsh.model.getBoundary(solids, combined=True, oriented=False)]


def _loose_edges(entities: list[Entity]) -> list[Entity]:
    faces = faces_of(entities) if entities and entities[0][0] == 3 else entities
    return [edge for edge in (faces_of(faces) if faces else []) if occ.getMass(*edge) > 1e-3]


def _place(*entities: Entity) -> str:
    centre = np.mean([occ.getCenterOfMass(*entity) for entity in entities], axis=0).round(6) + 0.0
    return f"[{', '.join(f'{each:.4g}' for each in centre)}] mm"


def polyhedron(shape: Json) -> list[Entity]:
    """From the loops of points round each flat face, the outer one first."""
    points = {label: occ.addPoint(*point) for label, point in shape["corners"]}
    lines: dict[frozenset[int], int] = {}

    def wire(loop: list[int]) -> int:
        edges = [frozenset(pair) for pair in zip(loop, loop[1:] + loop[:1], strict=True)]
        lines.update(
            {edge: occ.addLine(*(points[end] for end in edge)) for edge in edges if edge not in lines}
        )
        return int(occ.addCurveLoop([lines[edge] for edge in edges]))

    shells = [
        [occ.addPlaneSurface([wire(loop) for loop in face]) for face in shell] for shell in shape["shells"]
    ]
    return [(3, occ.addVolume([occ.addSurfaceLoop(faces, sewing=True)])) for faces in shells]


def inside_of(solids: list[Entity], shape: Json) -> tuple[list[Entity], Named]:
    """Caps every hole in a flat face, and takes the largest space that is then enclosed."""
    holes = {face: _holes(face) for face in faces_of(solids)}
    caps = [
        (2, occ.addPlaneSurface([occ.addCurveLoop([tag for _, tag in occ.copy(hole)])]))
        for face in holes
        if is_flat(face)
        for hole in holes[face]
    ]
    # A hole in a curved wall gets no cap. Its own bore is likely to be the smallest curved face.
    curved = [face for face in holes if not is_flat(face)]
    leak = _place(min(curved, key=lambda face: occ.getMass(*face))) if curved[2:] else ""
    boxes = np.array([occ.getBoundingBox(*solid) for solid in solids])
    low, size = boxes[:, :3].min(axis=0), np.ptp(boxes.reshape(-1, 3), axis=0)
    made = occ.fragment([(3, occ.addBox(*(low - size), *(3 * size))), *solids, *caps], [])[1]
    occ.synchronize()
    metal = {part for parts in made[1 : 1 + len(solids)] for part in parts}
    voids = sorted(set(made[0]) - metal, key=lambda void: occ.getMass(*void))
    outside, rims = voids.pop(), {void: set(_boundary([void])) for void in voids}
    on_caps = {part for parts in made[1 + len(solids) :] for part in parts}
    cavity = max(_joined(rims), key=lambda group: sum(occ.getMass(*void) for void in group), default=[])
    openings = sorted(
        on_caps.intersection(faces_of(cavity) if cavity else []),
        key=lambda cap: np.round(occ.getCenterOfMass(*cap), 4).tolist(),
    )
    # A cap with open air on both sides belongs to a space that leaks.
    idle = [cap for cap in on_caps if set(gmsh.model.getAdjacencies(*cap)[0]) <= {outside[1]}]
    widest = max((occ.getMass(*cap) for cap in openings), default=np.inf if cavity else 0)
    if not cavity or any(occ.getMass(*cap) > widest for cap in idle):
        advice = "If the file is the fluid itself, leave `use` out"
        if leak:
            advice = f"It may leak through the hole at {leak}"
        elif idle:
            advice = f"The space behind {_place(idle[0])} leaks"
        cause = f"it encloses no space, even with the holes in its flat faces capped. {advice}"
        raise RefusalError(cause, *shape["place"], "use")
    names = [(f"opening_{number}", occ.copy([cap])[0]) for number, cap in enumerate(openings, 1)]
    cavity = occ.copy(cavity)
    occ.remove(made[0], recursive=True)
    return (occ.fuse(cavity[:1], cavity[1:])[0] if len(cavity) > 1 else cavity), names


def is_flat(face: Entity) -> bool:
    """By its shape, since IGES files hold planes as splines."""
    low, high = gmsh.model.getParametrizationBounds(*face)
    normals = gmsh.model.getNormal(face[1], np.linspace(low, high, 9)[1:-1].ravel()).reshape(-1, 3)
    return bool(np.ptp(normals, axis=0).max() < 1e-6)


def _holes(face: Entity) -> list[list[Entity]]:
    def span(loop: list[Entity]) -> float:
        return float(
            np.linalg.norm(np.ptp(np.reshape([occ.getBoundingBox(*edge) for edge in loop], (-1, 3)), axis=0))
        )

    loops = ([(1, abs(int(tag))) for tag in loop] for loop in occ.getCurveLoops(face[1])[1])
    return sorted(loops, key=span)[:-1]


def _joined(rims: dict[Entity, set[Entity]]) -> list[list[Entity]]:
    """A cap at a step in the bore divides a space that is really one."""
    groups: list[list[Entity]] = []
    for void, rim in rims.items():
        touching = [group for group in groups if any(rim & rims[other] for other in group)]
        groups = [group for group in groups if group not in touching]
        groups.append([void, *(other for group in touching for other in group)])
    return groups
