import math

import pytest

from foam_agent import RefusedError
from foam_agent.build.compiler.case import mesh_changes
from foam_agent.build.compiler.caveats import caveats
from foam_agent.execution.preparation import ensure_mesh
from foam_agent.geometry.fractions import cell_fractions
from foam_agent.meshing.recipe import mesh_recipe
from foam_agent.meshing.resolution import mesh_share
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import apply_changes
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.settings import Settings
from support.problems import SLOT, setup_from

SLOPE = "{type: polygon, points: [[-1, -1], [3, -1], [3, 0.23], [-1, 0.83]]}"
TANK = f"""\
dimensions: 2d
regions:
  tank:
    fluid: {{name: air}}
    shape: {{type: box, from: [0, 0], to: [2, 1]}}
zones:
  water: {{type: fill, fluid: {{name: water}}, shape: {SLOPE}}}
physics: {{gravity: [0, -9.81], time: {{end: 1 s}}}}
"""
MIXER = """\
dimensions: 2d
regions:
  oil:
    fluid: {density: 900, viscosity: 1}
    shape: {type: circle, diameter: 0.3}
    minus: [{type: box, name: blade, from: [-0.04, -0.005], to: [0.04, 0.005]}]
zones:
  rotor: {type: rotating, shape: {type: circle, diameter: 0.15}, rotation: {speed: 30 rpm}}
"""


def changed(text, changes):
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.mark.parametrize(
    ("changes", "volume", "tolerance"),
    [
        ({}, 1.06, 1e-6),
        ({SLOPE: "{type: box, from: [0, 0], to: [0.513, 0.777]}"}, 0.513 * 0.777, 1e-3),
        (
            {
                SLOPE: "{type: circle, centre: [1, 0], diameter: 0.8}",
                "2d": "axisymmetric",
                "0, -9.81": "-9.81, 0",
            },
            math.pi * 0.8**3 / 6,
            5e-3,
        ),
        (
            {
                SLOPE: "{type: sphere, centre: [0, 0.5, 0.5], diameter: 0.8}",
                "2d": "3d",
                "[0, 0], to: [2, 1]": "[0, 0, 0], to: [0.5, 1, 1]",
            },
            math.pi * 0.8**3 / 12,
            1e-2,
        ),
    ],
)
def test_a_fill_of_any_shape_has_its_volume_on_a_block_mesh(
    changes, volume, tolerance, installation, tmp_path
):
    setup = setup_from(changed(TANK, changes), tmp_path)
    recipe = mesh_recipe(setup.problem, setup.geometry, setup.resolution(1), tmp_path, Settings())
    (tmp_path / "case").mkdir()
    case = Case(tmp_path / "case", installation)
    apply_changes(case, mesh_changes(setup, recipe, 1))
    ensure_mesh(case, 600)
    mesh = PolyMesh.of(case)
    filled = (
        cell_fractions(setup.geometry, mesh) @ mesh.cell_volumes / mesh_share(setup.problem.dimensions, mesh)
    )
    assert recipe.pathway == "blockMesh"
    assert filled == pytest.approx(volume, rel=tolerance)


def test_a_named_liquid_brings_its_surface_tension(tmp_path):
    setup = setup_from(TANK, tmp_path)
    assert setup.regime.phases.surface_tension == pytest.approx(0.0728, rel=0.01)
    assert [each.severity for each in caveats(setup)] == []


@pytest.mark.parametrize(("side", "is_noted"), [("y_min", False), ("y_max", True)])
def test_an_inlet_that_brings_in_no_liquid_says_so(side, is_noted, tmp_path):
    ports = f"boundaries:\n  tap: {{at: {side}, type: inlet, speed: 1}}\n  end: {{at: x_max, type: outlet}}\n"
    assert ("boundaries.tap.fluid" in setup_from(TANK + ports, tmp_path).regime.sources) == is_noted


def test_a_meniscus_is_doubted_for_its_contact_angle(tmp_path):
    (doubt,) = caveats(setup_from(f"length_unit: mm\n{TANK}", tmp_path))
    assert "contact angle" in doubt.message


def test_the_walls_in_a_rotating_zone_turn_and_the_vessel_does_not(tmp_path):
    setup = setup_from(MIXER.replace("diameter: 0.15", "diameter: 0.3"), tmp_path)
    assert setup.geometry.turning == {"blade": "rotor"}
    assert setup.regime.drive.speed == pytest.approx(math.pi * math.hypot(0.04, 0.005))


@pytest.mark.parametrize(
    ("text", "changes", "words"),
    [
        (TANK, {"name: water": "name: helium"}, "two gases mix"),
        (TANK, {", time: {end: 1 s}": ""}, "followed in time"),
        (TANK, {SLOPE: "{type: circle, centre: [1, 0.5], diameter: 0.01}"}, "too little for the even cells"),
        (
            TANK,
            {"physics:": "boundaries: {hot: {at: y_min, type: wall, heat: 5}}\nphysics:"},
            "heat transfer with a free",
        ),
        (MIXER, {"30 rpm": "30 rpm, origin: [0.03, 0]"}, "round about its axis"),
        (MIXER, {"diameter: 0.15": "diameter: 0.05"}, "faces that turn and faces that do not"),
        (MIXER, {"name: blade, ": ""}, "Name the rotor's shape"),
        (MIXER, {"zones:": "physics: {time: {end: 2 s}}\nzones:"}, "frozen rotor"),
    ],
)
def test_what_cannot_be_solved_is_refused_by_name(text, changes, words, tmp_path):
    with pytest.raises(RefusedError, match=words):
        setup_from(changed(text, changes), tmp_path)


PADS = f"""\
{SLOT}zones:
  fine: {{type: porous, permeability: 1e-10, shape: {{type: box, from: [10, 0], to: [20, 4]}}}}
  coarse: {{type: porous, permeability: 1e-8, shape: {{type: box, from: [20, 0], to: [30, 4]}}}}
"""


def test_zones_may_touch_but_not_overlap(tmp_path):
    assert list(setup_from(PADS, tmp_path).geometry.zones) == ["fine", "coarse"]
    with pytest.raises(RefusedError, match=r"zones\.coarse\.shape: it overlaps the zone 'fine'"):
        setup_from(changed(PADS, {"from: [20, 0]": "from: [12, 0]"}), tmp_path)
