import re

import numpy as np
import pytest

from foam_agent.checks.mesh_quality import check_mesh
from foam_agent.geometry.faces import AXIS
from foam_agent.geometry.survey import survey
from foam_agent.meshing.resolution import WEDGE_ANGLE, Resolution
from foam_agent.meshing.unstructured.recipe import unstructured_recipe
from foam_agent.meshing.unstructured.sizes import is_first_order
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import apply_changes
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.settings import Settings
from support.parts import ENDS, FAR, shaped

TYPES = {"wall": "wall", "periodic": "cyclic"}
CHANNEL = "shape: {type: box, from: [0, 0], to: [4, 1]}"
DUCT = "shape: {type: box, from: [0, 0, 0], to: [2, 1, 1]}"
PERIODIC = "{ends: {at: [x_min, x_max], type: periodic}}"


@pytest.fixture
def meshed(tmp_path, installation):
    """The mesh passes checkMesh, and each patch has the area that it has in the geometry."""

    def build(problem, length=1, wall_cell=0.01, reynolds=1e3, **more):
        folder = tmp_path / "inputs" / "geometry"
        geometry = survey(problem, folder, Settings())
        stated = {name: problem.boundaries.get(name.removesuffix("_twin")) for name in geometry.patches}
        types = {name: TYPES.get(own.type, "patch") if own else "wall" for name, own in stated.items()}
        walls = [name for name in types if types[name] == "wall"]
        resolution = Resolution(
            length=length, reynolds=reynolds, wall_cell=wall_cell, walls=walls, patch_types=types, **more
        )
        recipe = unstructured_recipe(problem, geometry, resolution, folder, Settings())
        case = Case(tmp_path / f"case-{resolution.factor}-{reynolds}", installation)
        apply_changes(case, recipe.changes)
        case.path("constant/polyMesh.orig").rename(case.path("constant/polyMesh"))
        mesh, (quality, _) = PolyMesh.of(case), check_mesh(case)
        assert (quality.failed_checks, quality.cells) == ((), recipe.cells)
        share = {"2d": mesh.facts.box.size[2], "axisymmetric": WEDGE_ANGLE / 360, "3d": 1}[problem.dimensions]
        for name in {face.patch for face in geometry.faces} - {AXIS}:
            assert mesh.facts.patch(name).type == types[name]
            assert mesh.facts.patch(name).area == pytest.approx(geometry.surface(name).area * share, rel=0.03)
        return mesh

    return build


def wall_cell(mesh, patch):
    span = mesh.facts.patch(patch).span
    return np.median(mesh.cell_volumes[mesh.owner[span]] / np.linalg.norm(mesh.face_areas[span], axis=1))


def zone_volume(mesh, name):
    labels = re.search(rf"\b{name}\s*{{[^(]*\(([^)]*)\)", (mesh.folder / "cellZones").read_text())[1]
    return mesh.cell_volumes[list(map(int, labels.split()))].sum()


def test_an_airfoil_gets_very_thin_wall_cells(meshed):
    wing = "shape: {type: open}, minus: [{type: airfoil, name: wing, naca: '4412', chord: 1}]"

    mesh = meshed(shaped(wing, FAR, "2d"), wall_cell=5e-5, stream=(1, 0, 0))

    assert wall_cell(mesh, "wing") == pytest.approx(5e-5, rel=0.1)


def test_the_layers_along_a_straight_wall_are_smooth_on_a_fine_level(meshed):
    mesh = meshed(
        shaped("shape: {type: box, from: [0, 0], to: [12, 1]}", ENDS, "2d"), wall_cell=0.03, factor=3
    )

    inner = len(mesh.neighbour)
    (x, y, _), normals = mesh.face_centres[:inner].T, mesh.face_areas[:inner]
    in_layers = normals[(x > 2) & (x < 10) & (y < 0.1)]
    along_wall = in_layers[abs(in_layers[:, 1]) > abs(in_layers[:, 0])]
    assert abs(along_wall[:, 0] / along_wall[:, 1]).max() < 0.02


def test_a_fast_flow_through_a_part_gets_finer_edges_and_a_finer_core(meshed):
    problem = shaped(f"{DUCT}, minus: [{{type: box, from: [-1, -1, -1], to: [0.7, 0.4, 2]}}]", ENDS, "3d")

    def sizes(mesh):
        span = mesh.facts.patch("walls").span
        at_edge = np.linalg.norm(mesh.face_centres[span, :2] - [0.7, 0.4], axis=1) < 0.05
        in_core = np.linalg.norm(mesh.cell_centres - [1.5, 0.5, 0.5], axis=1) < 0.3
        edge = np.median(np.linalg.norm(mesh.face_areas[span][at_edge], axis=1)) ** (1 / 2)
        return np.array([edge, np.median(mesh.cell_volumes[in_core]) ** (1 / 3)])

    slow, fast = (sizes(meshed(problem, reynolds=reynolds)) for reynolds in (100, 1e4))

    assert (fast < 0.8 * slow).all()


def test_thin_layers_on_the_ground_stay_level_under_the_largest_cells(meshed):
    shed = "shape: {type: open, ground: true}, minus: [{type: box, from: [0, 0, 0], to: [1, 1, 1]}]"

    mesh = meshed(shaped(shed, FAR, "3d"), wall_cell=0.01, layers=2, stream=(1, 0, 0))

    centres, areas = mesh.face_centres, mesh.face_areas
    in_layers = (np.abs(centres[:, :2]).max(axis=1) > 4) & (centres[:, 2] < 0.028)
    upward = np.abs(areas[in_layers, 2]) / np.linalg.norm(areas[in_layers], axis=1)
    assert np.minimum(upward, 1 - upward).max() < 0.01


@pytest.mark.parametrize(("keeps", "share"), [(True, 1), (False, 0.47)])
def test_a_finer_level_scales_every_size_but_a_kept_wall_cell(meshed, keeps, share):
    problem = shaped(
        CHANNEL + ", minus: [{type: circle, centre: [2, 0], diameter: 0.8}]", ENDS, "axisymmetric"
    )

    coarse, fine = (
        meshed(problem, wall_cell=0.02, keeps_wall_cell=keeps, factor=factor) for factor in (1, 2)
    )

    assert fine.cell_count / coarse.cell_count == pytest.approx(4, rel=0.15)
    assert wall_cell(fine, "walls") / wall_cell(coarse, "walls") == pytest.approx(share, rel=0.1)


def test_periodic_sides_match_in_2d(meshed):
    mesh = meshed(
        shaped(CHANNEL + ", minus: [{type: circle, centre: [0.5, 0.4], diameter: 0.3}]", PERIODIC, "2d")
    )

    one, other = (mesh.face_centres[mesh.facts.patch(name).span] for name in ("ends", "ends_twin"))
    assert np.abs(other - one - [4, 0, 0]).max() < 1e-9


def test_periodic_sides_match_in_3d(meshed):
    mesh = meshed(
        shaped(DUCT + ", minus: [{type: sphere, centre: [0.6, 0.5, 0.5], diameter: 0.5}]", PERIODIC)
    )

    one, other = (mesh.face_centres[mesh.facts.patch(name).span] for name in ("ends", "ends_twin"))
    assert np.abs(other - one - [2, 0, 0]).max() < 1e-9


def test_regions_and_zones_are_cell_zones(meshed):
    chip = "{type: box, from: [0.4, 0, 0.3], to: [0.8, 0.2, 0.7]}"
    more = f"  chip: {{solid: {{conductivity: 1}}, shape: {chip}}}\n"
    more += "zones:\n  bed:\n    type: porous\n    permeability: 1\n"
    more += "    shape: {type: box, from: [1.3, 0, 0], to: [1.7, 1, 1]}"

    mesh = meshed(shaped(f"{DUCT}, minus: [{chip}]", ENDS, more=more))

    volumes = [zone_volume(mesh, name) for name in ("flow", "chip", "bed")]
    assert volumes == pytest.approx([1.968, 0.032, 0.4])


def test_a_fin_far_thinner_than_the_cells_is_all_there(meshed):
    fin = "{type: box, name: fin, from: [0.7, 0, 0.5], to: [1.3, 0.6, 0.505]}"

    mesh = meshed(shaped(f"{DUCT}, minus: [{fin}]", ENDS))

    assert mesh.cell_volumes.sum() == pytest.approx(2 - 0.6 * 0.6 * 0.005)
    assert wall_cell(mesh, "fin") < 0.012


def test_curved_surfaces_are_meshed_from_inside_and_outside(meshed, parts):
    tee = shaped("shape: {type: file, path: fluid.stl, unit: mm}", ENDS, folder=parts)
    ball = shaped(
        "shape: {type: open}, minus: [{type: file, name: ball, path: ball.stl, unit: mm}]", FAR, folder=parts
    )

    assert wall_cell(meshed(tee, 0.02, 3e-4), "walls") == pytest.approx(3e-4, rel=0.15)
    assert wall_cell(meshed(ball, 0.02, 3e-4, factor=1.2), "ball") == pytest.approx(2.5e-4, rel=0.15)


def test_a_users_mesh_keeps_its_cells_and_takes_the_problems_names(meshed, parts):
    boundaries = "{feed: {at: west, type: inlet, speed: 1}, exit: {at: [east, lids], type: outlet}}"

    mesh = meshed(shaped("shape: {type: file, path: block.msh, unit: mm}", boundaries, folder=parts))

    assert {patch.name for patch in mesh.facts.patches} == {"feed", "exit", "sides"}
    assert mesh.cell_volumes.sum() == pytest.approx(3e-6)


@pytest.mark.parametrize(
    ("minus", "reynolds", "expected"),
    [
        ("{type: box, from: [1, 0, 0], to: [1.2, 0.4, 1]}", 1e4, True),
        ("{type: box, from: [1, 0, 0], to: [1.2, 0.4, 1]}", 100, False),
        ("{type: sphere, centre: [1, 0.5, 0.5], diameter: 0.4}", 1e4, False),
    ],
)
def test_only_sharp_edges_in_a_fast_flow_make_a_mesh_first_order(tmp_path, minus, reynolds, expected):
    problem = shaped(f"{DUCT}, minus: [{minus}]", ENDS, "3d")
    geometry = survey(problem, tmp_path, Settings())
    resolution = Resolution(length=1, reynolds=reynolds, wall_cell=0.01, walls=[], patch_types={})

    assert is_first_order(problem, geometry, resolution) is expected
