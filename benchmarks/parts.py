"""Mesh twenty varied parts with no settings, and hold each mesh against checkMesh and against its geometry.

    python benchmarks/parts.py [--snappy] [--factor 1.5] [PART ...]

A part passes if checkMesh fails no check, layers cover 90% of the wall, and each patch's area is within 3%.
`--snappy` gives the same parts to snappyHexMesh, with the same cell sizes and as many layers.
"""

import argparse
import math
import tempfile
from pathlib import Path

import numpy as np

from foam_agent.checks.mesh_quality import check_mesh
from foam_agent.errors import FoamAgentError
from foam_agent.geometry.distances import encloses
from foam_agent.geometry.rays import facet_normals, unit
from foam_agent.geometry.survey import survey
from foam_agent.meshing.resolution import Resolution
from foam_agent.meshing.unstructured.recipe import unstructured_recipe
from foam_agent.meshing.unstructured.sizes import sizes_for
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import header
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.provision import provide_installation
from foam_agent.openfoam.values import to_text
from foam_agent.problem.file import problem_from
from foam_agent.settings import Settings

LENGTH, WALL_CELL = 0.02, 0.0002


def box(low, high, **more):
    return {"type": "box", "from": low, "to": high, **more}


def rod(start, end, diameter, **more):
    return {"type": "cylinder", "from": start, "to": end, "diameter": diameter, **more}


def ball(centre, diameter, **more):
    return {"type": "sphere", "centre": centre, "diameter": diameter, **more}


def swept(kind, points, fillets=None, **more):
    return {"type": kind, "profile": {"type": "polygon", "points": points, "fillets": fillets or {}}, **more}


def passage(shape, plus=(), minus=(), outlet="x_max"):
    ends = {"inlet": {"at": "x_min", "type": "inlet", "speed": 1}, "outlet": {"at": outlet, "type": "outlet"}}
    return {"shape": shape, "plus": plus, "minus": minus}, ends


def outdoors(*bodies, ground=False):
    far = {"far": {"at": "outside", "type": "free_stream", "speed": 1}}
    return {"shape": {"type": "open", "ground": ground}, "minus": bodies}, far


PIPE, DUCT = rod([0, 0, 0], [80, 0, 0], 20), box([0, 0, 0], [60, 20, 20])
CORNER = [[0, 0], [60, 0], [60, 60], [40, 60], [40, 20], [0, 20]]
PARTS = {
    "round_bend": passage(swept("extrude", CORNER, {1: 30, 4: 10}, length=20), outlet="y_max"),
    "mitre_bend": passage(swept("extrude", CORNER, length=20), outlet="y_max"),
    "u_bend": passage(
        swept(
            "extrude",
            [[0, 0], [70, 0], [70, 44], [10, 44], [10, 24], [50, 24], [50, 20], [0, 20]],
            {1: 20, 2: 20},
            length=20,
        ),
        outlet={"near": [10, 34, 10]},
    ),
    "tee": passage(PIPE, [rod([40, 0, 0], [40, 35, 0], 12)], outlet=["x_max", "y_max"]),
    "wye": passage(PIPE, [rod([30, 0, 0], [65, 35, 0], 14, name="leg")], outlet=["x_max", "leg.end"]),
    "cross": passage(PIPE, [rod([40, -30, 0], [40, 30, 0], 16)], outlet=["x_max", "y_min", "y_max"]),
    "manifold": passage(PIPE, [rod([x, 0, 0], [x, 25, 0], 10) for x in (25, 45, 65)], outlet="y_max"),
    "venturi": passage(swept("revolve", [[0, 0], [70, 0], [70, 10], [30, 5], [15, 10], [0, 10]], {3: 15})),
    "orifice": passage(PIPE, minus=[swept("revolve", [[30, 5], [31, 5], [31, 11], [30, 11]])]),
    "expansion": passage(rod([0, 0, 0], [25, 0, 0], 10), [rod([25, 0, 0], [80, 0, 0], 24)]),
    "butterfly_valve": passage(
        PIPE, minus=[rod([-1, 0, 0], [1, 0, 0], 16, name="disc", turn={"angle": "50 deg"}, move=[40, 0, 0])]
    ),
    "valve_body": passage(
        PIPE, [ball([40, 0, 0], 34)], [ball([40, 0, 0], 16), rod([40, 0, 0], [40, 20, 0], 6)]
    ),
    "thin_fin": passage(DUCT, minus=[box([20, 0, 10], [35, 12, 10.2], name="fin")]),
    "heat_sink": passage(DUCT, minus=[box([20, 0, z], [40, 12, z + 0.6], name="fins") for z in (5, 10, 15)]),
    "pin_fins": passage(
        DUCT, minus=[rod([x, 0, z], [x, 14, z], 4, name="pins") for x, z in ((20, 6), (20, 14), (30, 10))]
    ),
    "small_gap": passage(DUCT, minus=[box([28, 1, 0], [31, 20, 20], name="gate")]),
    "vented_room": passage(box([0, 0, 0], [40, 30, 25]), outlet={"within": box([39, 10, 15], [41, 18, 20])}),
    "sphere": outdoors(ball([0, 0, 0], 20, name="body")),
    "house": outdoors(
        swept(
            "extrude",
            [[0, 0], [20, 0], [20, 12], [10, 20], [0, 12]],
            length=30,
            name="body",
            turn={"angle": "90 deg", "axis": "x"},
        ),
        ground=True,
    ),
    "finned_body": outdoors(
        rod([0, 0, 0], [50, 0, 0], 14, name="body"), box([35, -16, -0.2], [48, 16, 0.2], name="fins")
    ),
}


def set_up(name, factor, folder, settings):
    region, boundaries = PARTS[name]
    fluid = {"fluid": {"density": 1000, "viscosity": 1e-3}}
    problem = problem_from(
        {
            "dimensions": "3d",
            "length_unit": "mm",
            "regions": {"water": region | fluid},
            "boundaries": boundaries,
        }
    )
    geometry = survey(problem, folder, settings)
    walls = [patch for patch in geometry.patches if patch not in boundaries]
    resolution = Resolution(
        factor=factor,
        length=LENGTH,
        reynolds=2e4,
        wall_cell=WALL_CELL,
        walls=walls,
        stream=(1, 0, 0) if geometry.far_field else None,
        patch_types={patch: "wall" if patch in walls else "patch" for patch in geometry.patches},
    )
    return problem, geometry, resolution


def snap(case, problem, geometry, resolution):
    """Surfaces are refined to the size that our own mesh has on them, and layers are as thick as ours."""
    sizes, whole = sizes_for(problem, geometry, resolution), geometry.whole
    cell = (LENGTH if geometry.far_field else sizes.largest) / resolution.factor
    margin = 4 * LENGTH if geometry.far_field else 0.57 * cell
    low, high = whole.low - margin, whole.high + margin
    low[2] = 0 if geometry.ground else low[2]
    lines, regions, levels = [], "", ""
    for index, face in enumerate(geometry.faces):
        lines += [f"solid f{index}"]
        for corners in face.corners:
            lines += [
                "facet normal 0 0 0",
                "outer loop",
                *(f"vertex {x} {y} {z}" for x, y, z in corners),
                "endloop",
                "endfacet",
            ]
        lines += [f"endsolid f{index}"]
        level = max(
            0, round(math.log2(cell * resolution.factor / sizes.at(face.corners.mean(axis=1)).mean()))
        )
        regions += f"f{index} {{ name {face.patch}; }} "
        levels += f"f{index} {{ level ({level} {level + 1}); }} "
    face = max(geometry.faces, key=lambda face: np.linalg.norm(facet_normals(face.corners), axis=1).max())
    starts = face.corners.mean(axis=1) - 0.0041 * unit(facet_normals(face.corners))
    inside = next(each for each in starts if encloses(geometry.faces, each, is_open=bool(geometry.far_field)))
    corners = [
        [(low, high)[bit][axis] for axis, bit in enumerate((x, y, z))]
        for z in (0, 1)
        for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))
    ]
    counts = np.ceil((high - low) / cell).astype(int).tolist()
    files = {
        "controlDict": "startFrom startTime; startTime 0; deltaT 1; writeInterval 1; writePrecision 12;",
        "fvSolution": "",
        "fvSchemes": " ".join(f"{kind}Schemes {{}}" for kind in ("grad", "div", "laplacian")),
        "blockMeshDict": f"vertices {to_text(np.array(corners).tolist())};"
        " defaultPatch { name far; type patch; }"
        f" blocks (hex (0 1 2 3 4 5 6 7) {to_text(counts)} simpleGrading (1 1 1));",
        "surfaceFeatureExtractDict": "part.stl { extractionMethod extractFromSurface; includedAngle 150; }",
        "snappyHexMeshDict": f"""castellatedMesh true; snap true; addLayers true; mergeTolerance 1e-6;
            geometry {{ part.stl {{ type triSurfaceMesh; name part; regions {{ {regions} }} }} }}
            castellatedMeshControls {{ maxLocalCells 2000000; maxGlobalCells 2000000; minRefinementCells 0;
                nCellsBetweenLevels 2; features ({{ file "part.eMesh"; level 0; }}); resolveFeatureAngle 30;
                refinementSurfaces {{ part {{ level (0 0); regions {{ {levels} }} }} }} refinementRegions {{}}
                locationInMesh {to_text(inside.tolist())}; allowFreeStandingZoneFaces false; }}
            snapControls {{ nSmoothPatch 3; tolerance 2; nSolveIter 30; nRelaxIter 5; nFeatureSnapIter 10;
                explicitFeatureSnap true; implicitFeatureSnap false; multiRegionFeatureSnap true; }}
            addLayersControls {{ layers {{ "({"|".join(resolution.walls)})" {{ nSurfaceLayers 4; }} }}
                relativeSizes false; firstLayerThickness {WALL_CELL / resolution.factor}; expansionRatio 1.4;
                minThickness 1e-6; nGrow 0; featureAngle 180; slipFeatureAngle 30; nRelaxIter 5;
                nSmoothSurfaceNormals 1; nSmoothNormals 3; nSmoothThickness 10; maxFaceThicknessRatio 0.5;
                maxThicknessToMedialRatio 0.3; minMedialAxisAngle 90; nBufferCellsNoExtrude 0; nLayerIter 50;
                nRelaxedIter 20; }}
            meshQualityControls {{ #includeEtc "caseDicts/meshQualityDict"
                nSmoothScale 4; errorReduction 0.75; relaxed {{ maxNonOrtho 75; }} }}""",
    }
    for folder in ("system", "constant/triSurface"):
        (case.root / folder).mkdir(parents=True)
    (case.root / "constant/triSurface/part.stl").write_text("\n".join(lines))
    for name, text in files.items():
        (case.root / "system" / name).write_text(f"{header(name)}{text}\n")
    for command in (["blockMesh"], ["surfaceFeatureExtract"], ["snappyHexMesh", "-overwrite"]):
        if (run := case.installation.run(*command, cwd=case.root, timeout=3600)).returncode:
            raise FoamAgentError(run.stdout[-300:])


def layered_share(mesh, geometry, resolution):
    """Of the bodies' wall whose cell is at most twice as high as was asked, whoever made the mesh."""
    spans = [
        patch.span
        for name in resolution.walls
        if name != geometry.ground and (patch := mesh.facts.patch(name))
    ]
    faces = np.concatenate([np.arange(span.start, span.stop) for span in spans])
    areas = np.linalg.norm(mesh.face_areas[faces], axis=1)
    is_thin = mesh.cell_volumes[mesh.owner[faces]] / areas < 2 * WALL_CELL / resolution.factor
    return areas[is_thin].sum() / areas.sum()


def judge(name, factor, uses_snappy, root, settings):
    folder, case = root / "inputs" / "geometry", Case(root / "case", provide_installation(settings.home))
    problem, geometry, resolution = set_up(name, factor, folder, settings)
    if uses_snappy:
        snap(case, problem, geometry, resolution)
    else:
        recipe = unstructured_recipe(problem, geometry, resolution, folder, settings)
        (case.root / "constant").mkdir(parents=True)
        (root / recipe.changes[0].source).parent.rename(case.root / "constant" / "polyMesh")
    quality, mesh = check_mesh(case)[0], PolyMesh.of(case)
    areas = {patch.name: patch.area for patch in mesh.facts.patches}
    error = max(
        abs(areas.get(face.patch, 0) / geometry.surface(face.patch).area - 1) for face in geometry.faces
    )
    share = layered_share(mesh, geometry, resolution)
    passes = not quality.failed_checks and share >= 0.9 and error <= 0.03
    measures = f"{quality.max_non_orthogonality:.0f} | {quality.max_skewness:.1f} | {share:.0%} | {error:.1%}"
    return (
        passes,
        f"{quality.cells:,} | {measures} | {'yes' if passes else 'no'} {''.join(quality.failed_checks[:1])}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--snappy", action="store_true")
    parser.add_argument("--factor", type=float, default=1)
    options, passed = parser.parse_args(), 0
    print(
        "| Part | Cells | Non-orthogonality | Skewness | Layers | Worst area | Passes |\n" + "|---" * 7 + "|"
    )
    for name in options.parts:
        with tempfile.TemporaryDirectory() as root:
            try:
                passes, row = judge(name, options.factor, options.snappy, Path(root), Settings())
            except FoamAgentError as error:
                passes, row = False, f"| | | | | no: {error}"
        passed += passes
        print(f"| {name} | {row} |", flush=True)
    print(f"\n{passed} of {len(options.parts)} pass.")


if __name__ == "__main__":
    main()
