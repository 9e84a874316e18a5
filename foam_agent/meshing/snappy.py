"""The snappyHexMesh pathway: a mesh around a user's surface, or through it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from foam_agent.checks.findings import Finding
from foam_agent.errors import RefusedError
from foam_agent.geometry.inspection import inspect_part, is_straight_duct
from foam_agent.geometry.mesh_files import refuse
from foam_agent.geometry.part_texts import listing
from foam_agent.geometry.surface_files import Triangulation
from foam_agent.meshing.cell_counts import total_wanted
from foam_agent.meshing.fitting import fit_cells
from foam_agent.meshing.geometry import Geometry, plan_geometry
from foam_agent.meshing.gmsh_runs import fresh_folder, quality_fault
from foam_agent.meshing.lost_features import lost_features
from foam_agent.meshing.meshing_case import MeshingCase
from foam_agent.meshing.new_blocks import block_mesh_dict
from foam_agent.meshing.specification import of_kind, region_box, stated_stream
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.blocks import BLOCK_MESH_DICT, MAX_CELLS, refuse_too_many
from foam_agent.openfoam.changes import Edit, NewFile, Reason, header
from foam_agent.openfoam.dictionary import Dictionary
from foam_agent.openfoam.mesh import Box, PolyMesh
from foam_agent.openfoam.patches import words
from foam_agent.openfoam.script import Step
from foam_agent.openfoam.values import significant, to_text
from foam_agent.problem.requirements import Body, Domain, MeshFile, Refinement, Role

PLAUSIBLE_SIZE = (1e-3, 15)
"""In metres. A surface outside this range was more likely drawn in another unit."""

_DICT = "system/snappyHexMeshDict"
_SURFACE = "surface.obj"
_UNITS = (1, 1e-3, 1e-2, 0.0254)
_BACKGROUND_CELLS = 50_000
_RAYS = 15
_MOST_REFINEMENTS, _REFINED_UP_TO = 2, 300_000
_SNAP = (
    "nSmoothPatch 3; tolerance 2; nSolveIter 30; nRelaxIter 5; nFeatureSnapIter 10; implicitFeatureSnap true;"
    " explicitFeatureSnap false; multiRegionFeatureSnap false;"
)
_LAYERS = (
    "relativeSizes true; expansionRatio 1.2; finalLayerThickness 0.5; minThickness 0.1; nGrow 0;"
    " featureAngle 100; slipFeatureAngle 30; nRelaxIter 3; nSmoothSurfaceNormals 1; nSmoothNormals 3;"
    " nSmoothThickness 10; maxFaceThicknessRatio 0.5; maxThicknessToMedialRatio 0.3; minMedialAxisAngle 90;"
    " nBufferCellsNoExtrude 0; nLayerIter 30;"
)
_QUALITY = (
    "maxNonOrtho 65; maxBoundarySkewness 4; maxInternalSkewness 4; maxConcave 80; minVol 1e-30;"
    " minTetQuality 1e-30; minArea -1; minTwist 0.02; minDeterminant 0.001; minFaceWeight 0.05;"
    " minVolRatio 0.01; minTriangleTwist -1; nSmoothScale 4; errorReduction 0.75;"
)


@dataclass(frozen=True)
class Plan:
    surface: Triangulation
    background: Geometry
    cell: float
    """The size of the background's cells."""
    level: int
    """How often they are halved at the surface."""
    zones: list[tuple[Box, int]]
    fluid_point: Floats
    roles: dict[str, Role]
    through: bool = False


def plan_snappy(meshed: MeshingCase, path: Path) -> Plan:
    surface = Triangulation.read(path)
    if len(gaps := surface.open_edges()):
        where = Box.around(gaps)
        first, low, high = (
            to_text([significant(x, 4) for x in point]) for point in (gaps[0], where.low, where.high)
        )
        refuse(
            path,
            f"it is not watertight: {len(gaps)} edges are open, one at {first}, all between {low} and {high}",
        )
    unit = _unit(meshed, path, max(surface.box.size))
    surface = replace(surface, points=surface.points * unit)
    stated = next((each.flow for each in of_kind(MeshFile, meshed.requirements) if each.flow), None)
    has_ends = {"inlet", "outlet"} <= {word for name in surface.parts for word in words(name)}
    is_duct = bool(of_kind(Domain, meshed.requirements)) and not of_kind(Body, meshed.requirements)
    if stated == "through" or has_ends or (stated is None and is_duct):
        return _through(meshed, surface, path, unit)
    return _around(meshed, surface, path)


def mesh_snappy(meshed: MeshingCase, plan: Plan) -> PolyMesh | None:
    """What is still lost of the surface after some refinement, or under a cell budget, is a doubt."""
    reason = "A mesh fitted to the user's surface"
    (written := fresh_folder(meshed, "surface") / _SURFACE).write_text(plan.surface.as_obj())
    meshed.copy_in(written, f"constant/triSurface/{_SURFACE}", Reason(reason, "requested"))
    plan = _within_budget(meshed, plan)
    for finer in range(1 if total_wanted(meshed.requirements) else 1 + _MOST_REFINEMENTS):
        mesh = _snapped(meshed, replace(plan, level=plan.level + finer), reason)
        lost = lost_features(plan.surface, mesh) if mesh else []
        if not mesh or not lost or mesh.cell_count > _REFINED_UP_TO:
            break
    advice = (
        "A feature thinner than the cells is lost, so allow more cells, or state a smaller size for them."
    )
    meshed.findings += [
        Finding(code="lost_feature", symptom="mesh", severity="doubt", message=f"{loss} {advice}")
        for loss in lost
    ]
    return mesh


def _snapped(meshed: MeshingCase, plan: Plan, reason: str) -> PolyMesh | None:
    """A mesh that checkMesh faults is made again without its layers."""
    cells = np.maximum(2, np.round(np.array(plan.background.box.size) / plan.cell)).astype(int).tolist()
    blocks = Dictionary.parse(block_mesh_dict(plan.background, set())).set("blocks/0/cells", to_text(cells))
    texts = {BLOCK_MESH_DICT: blocks.text, _DICT: _dictionary(plan)}
    meshed.apply(NewFile(file=file, text=text, reason=reason) for file, text in texts.items())
    steps = [Step(application="blockMesh"), Step(application="snappyHexMesh", arguments=("-overwrite",))]
    meshed.mesh_with(steps, reason)
    fit_cells(meshed)
    if fault := quality_fault(meshed):
        meshed.apply([Edit(file=_DICT, entry="addLayers", value="false", reason=fault[:200])])
    return meshed.build()


def _unit(meshed: MeshingCase, path: Path, size: float) -> float:
    if stated := next((each.unit for each in of_kind(MeshFile, meshed.requirements) if each.unit), None):
        return stated
    sizes = [max(body.size) for body in of_kind(Body, meshed.requirements) if body.size]
    if fitting := [unit for unit in _UNITS for wanted in sizes if abs(size * unit / wanted - 1) < 0.05]:
        return fitting[0]
    if not PLAUSIBLE_SIZE[0] <= size <= PLAUSIBLE_SIZE[1]:
        refuse(path, f"it is {size:.4g} across, so say its unit, as in 'the surface is in mm' or 'in metres'")
    return 1


def _around(meshed: MeshingCase, surface: Triangulation, path: Path) -> Plan:
    low, high, size = (np.array(each) for each in (surface.box.low, surface.box.high, surface.box.size))
    stand_in = Body(quote=path.name, shape="box", size=size.tolist(), centre=((low + high) / 2).tolist())
    others = [each for each in meshed.requirements if not isinstance(each, Body)]
    background = plan_geometry([*others, stand_in], solid=True)
    way = stated_stream(meshed.requirements)[1]
    downstream = 2 * size.max() * (np.eye(3)[0] if way is None else way)
    margin = size.max() / 4
    wake = Box.around([low - margin, high + margin, low + downstream, high + downstream])
    cell = min(size.max() / 2, min(background.box.size) / 8)
    # A thin body needs cells to suit its thickness, though not at any price.
    level = int(
        np.clip(np.ceil(np.log2(cell / np.clip(size.min() / 6, size.max() / 128, size.max() / 24))), 1, 7)
    )
    corner = np.array(background.box.high) - cell * np.array([0.53, 0.57, 0.59])
    roles: dict[str, Role] = {**background.roles, **dict.fromkeys(surface.parts, "obstacle")}
    background = background.model_copy(update={"solids": ()})
    return Plan(surface, background, cell, level, [(wake, min(2, level))], corner, roles)


def _through(meshed: MeshingCase, surface: Triangulation, path: Path, unit: float) -> Plan:
    roles: dict[str, Role] = {}
    if len(surface.parts) == 1:
        surface = _with_ends(meshed, path, unit)
        roles = {"inlet": "inlet", "outlet": "outlet", "walls": "wall"}
    chords = _chords(surface)
    if not chords:
        refuse(path, "it encloses no space for the fluid")
    width, point = sorted(chords, key=lambda chord: chord[0])[len(chords) // 2]
    size = np.array(surface.box.size)
    coarse = int(max(0, np.ceil(np.log2((size.prod() / _BACKGROUND_CELLS) ** (1 / 3) / (width / 10)))))
    cell = width / 10 * 2**coarse
    box = Box.around([surface.box.low - np.full(3, 0.6 * cell), surface.box.high + np.full(3, 0.6 * cell)])
    background = plan_geometry([], kept=box, solid=True)
    names = {side: f"background_{side}" for side in background.sides}
    background = background.model_copy(
        update={"sides": names, "roles": dict.fromkeys(names.values(), "far_field")}
    )
    # The offset keeps the point off the faces of a background that is symmetric about it.
    point = point + width * np.array([0.0013, 0.0017, 0.0019])
    return Plan(
        surface, background, cell, coarse + 1, [(box, coarse)] if coarse else [], point, roles, through=True
    )


def _with_ends(meshed: MeshingCase, path: Path, unit: float) -> Triangulation:
    """A passage with two ports. The stated direction tells the inlet, unless both ends are alike."""
    part, faces = inspect_part(path, fresh_folder(meshed, "inspected"), meshed.settings, unit=f"{unit} m")
    way = stated_stream(meshed.requirements)[1]
    entering = [
        at for at, port in enumerate(part.ports) if way is not None and way @ np.array(port.normal) < -0.9
    ]
    if len(part.ports) != 2 or not (len(entering) == 1 or (way is None and is_straight_duct(part))):
        raise RefusedError(
            "Nothing says where the fluid enters and leaves. Save the ports as solids of their own, "
            "named inlet and outlet. With only two ports, the inlet's velocity as a vector will do.\n"
            + listing(part)
        )
    inlet = entering[0] if entering else 0
    groups = {"inlet": faces[inlet : inlet + 1], "outlet": [faces[1 - inlet]], "walls": faces[2:]}
    corners = {name: np.concatenate([face.corners for face in own]) for name, own in groups.items()}
    points, labels = np.unique(
        np.concatenate([*corners.values()]).reshape(-1, 3), axis=0, return_inverse=True
    )
    owners = np.repeat([*corners], [len(own) for own in corners.values()])
    return Triangulation(
        points, labels.reshape(-1, 3), {name: np.flatnonzero(owners == name) for name in groups}
    )


def _chords(surface: Triangulation) -> list[tuple[float, Floats]]:
    """The lengths and midpoints of some lines across the inside. An inward ray has odd crossings."""
    areas = surface.areas
    sizes = np.linalg.norm(areas, axis=1)
    chords = []
    for index in np.searchsorted(np.cumsum(sizes), (np.arange(_RAYS) + 0.5) / _RAYS * sizes.sum()):
        start = np.array([0.31, 0.33, 0.36]) @ surface.points[surface.triangles[index]]
        for way in (areas[index] / sizes[index], -areas[index] / sizes[index]):
            if len(found := surface.crossings(start, way)) % 2:
                chords.append((float(found[0]), start + way * found[0] / 2))
    return chords


def _within_budget(meshed: MeshingCase, plan: Plan) -> Plan:
    """Take in the stated refinement, and start near the stated number of cells."""
    for each in of_kind(Refinement, meshed.requirements):
        halvings = max(0, int(np.ceil(np.log2(plan.cell / each.cell_size)))) if each.cell_size else None
        if each.region:
            zone = region_box(each.region, plan.background.box), halvings or max(1, plan.level - 1)
            plan = replace(plan, zones=[*plan.zones, zone])
        elif each.boundary and halvings:
            plan = replace(plan, level=halvings)
        elif each.cell_size and not each.boundary:
            plan = replace(plan, cell=each.cell_size, level=0, zones=[])
    area = float(np.linalg.norm(plan.surface.areas, axis=1).sum())
    boxes = [] if plan.through and plan.zones else [(plan.background.box, 0), *plan.zones]
    cells = sum(np.prod(box.size) / (plan.cell / 2**level) ** 3 for box, level in boxes)
    cells += 7 * area / (plan.cell / 2**plan.level) ** 2
    wanted = total_wanted(meshed.requirements)
    if wanted and (wanted.bound != "at_most" or cells > 0.9 * wanted.count):
        refuse_too_many(wanted.count)
        return replace(plan, cell=plan.cell * (cells / (0.9 * wanted.count)) ** 0.4)
    refuse_too_many(cells)
    return plan


def _dictionary(plan: Plan) -> str:
    regions = " ".join(f"{name} {{ name {name}; }}" for name in plan.surface.parts)
    zones = {f"zone{number}": zone for number, zone in enumerate(plan.zones, 1)}
    boxes = " ".join(
        f"{name} {{ type searchableBox; min {_rounded(box.low)}; max {_rounded(box.high)}; }}"
        for name, (box, _) in zones.items()
    )
    levels = " ".join(
        f"{name} {{ mode inside; levels ((1e15 {level})); }}" for name, (_, level) in zones.items()
    )
    walls = [name for name in plan.surface.parts if not {"inlet", "outlet"} & set(words(name))]
    layers = " ".join(f"{name} {{ nSurfaceLayers 3; }}" for name in walls)
    surface = f"type triSurfaceMesh; name surface; regions {{ {regions} }}"
    # snappyHexMesh finds a surface only where it passes between cell centres, and may miss a thin body.
    shells = [(significant(plan.cell / 2 ** (level - 1), 4), level) for level in range(plan.level, 0, -1)]
    if shells and not plan.through:
        levels += f" surface {{ mode distance; levels ({' '.join(map(to_text, shells))}); }}"
    at_edges = plan.level if plan.through else plan.level + 1
    entries = {
        "castellatedMesh": "true",
        "snap": "true",
        "addLayers": "true",
        "geometry": f"{{ {_SURFACE} {{ {surface} }} {boxes} }}",
        "castellatedMeshControls": (
            f"{{ maxLocalCells {MAX_CELLS}; maxGlobalCells {MAX_CELLS}; minRefinementCells 0; features ();"
            f" refinementSurfaces {{ surface {{ level ({plan.level} {at_edges}); }} }}"
            f" resolveFeatureAngle 30; nCellsBetweenLevels 2; refinementRegions {{ {levels} }}"
            f" locationInMesh {_rounded(plan.fluid_point.tolist())}; allowFreeStandingZoneFaces false; }}"
        ),
        "snapControls": f"{{ {_SNAP} }}",
        "addLayersControls": f"{{ layers {{ {layers} }} {_LAYERS} }}",
        "meshQualityControls": f"{{ {_QUALITY} }}",
        "mergeTolerance": "1e-6",
    }
    dictionary = Dictionary.parse(header(_DICT))
    for key, value in entries.items():
        dictionary = dictionary.set(key, value)
    return dictionary.text


def _rounded(point: Sequence[float]) -> str:
    return to_text([significant(component, 7) for component in point])
