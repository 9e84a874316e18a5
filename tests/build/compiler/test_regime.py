import numpy as np
import pytest

from foam_agent import RefusedError
from foam_agent.build.compiler.bodies import body_size
from foam_agent.build.compiler.caveats import caveats
from foam_agent.meshing.recipe import block_mesh
from support.problems import SLOT, setup_from

PIPE = SLOT.replace("2d", "axisymmetric").replace("density: 900, viscosity: 0.09 Pa s", "name: water")
ROD = """\
dimensions: 2d
regions:
  water:
    fluid: {density: 1000, kinematic_viscosity: 1e-6}
    shape: {type: open}
    minus: [{type: circle, name: rod, diameter: 0.01}]
boundaries:
  far: {at: outside, type: free_stream, reynolds: 100}
answers:
  cd: {type: drag_coefficient, boundary: rod}
"""
GAP = """\
dimensions: 2d
regions:
  water:
    fluid: {density: 1000, kinematic_viscosity: 1e-6}
    shape: {type: circle, name: cup, diameter: 0.06}
    minus: [{type: circle, name: bob, diameter: 0.05}]
boundaries:
  turning: {at: bob, type: wall, rotation: {speed: 3}}
"""


@pytest.mark.parametrize(
    ("drive", "reynolds", "turbulence", "wall_functions"),
    [
        ("speed: 0.2 m/s", 1595, None, False),
        ("flow_rate: 3 L/min", 7931, "SpalartAllmaras", False),
        ("mass_flow_rate: 0.6", 95340, "kOmegaSST", True),
        ("pressure: 2 Pa", 796, None, False),
    ],
)
def test_a_pipes_reynolds_number_chooses_its_turbulence(
    drive, reynolds, turbulence, wall_functions, tmp_path
):
    regime = setup_from(PIPE.replace("speed: 0.2 m/s", drive), tmp_path).regime
    assert regime.reynolds == pytest.approx(reynolds, rel=0.01)
    assert (regime.turbulence, regime.wall_functions, regime.steady) == (turbulence, wall_functions, True)
    assert regime.sources["regions.oil.fluid.temperature"].kind == "assumed"


@pytest.mark.parametrize(
    ("old", "new", "steady"), [("", "", False), ("100}", "20}", True), ("2d", "axisymmetric", True)]
)
def test_a_wake_that_sheds_is_unsteady_though_only_its_drag_is_asked(old, new, steady, tmp_path):
    assert setup_from(ROD.replace(old, new), tmp_path).regime.steady == steady


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        (ROD, None),
        (ROD + "physics: {time: steady}", "sheds vortices"),
        (ROD.replace("100}", "600}"), "three-dimensional"),
        (ROD.replace("100}", "5e4}"), "laminar where it separates"),
        (PIPE.replace("0.2 m/s", "9") + "physics: {turbulence: laminar}", "turbulent in practice"),
        (ROD.replace("1e-6", "0").replace("reynolds: 100", "speed: 1"), "not the potential flow"),
        (GAP, "Taylor number"),
        (GAP.replace("at: bob", "at: cup"), None),
    ],
)
def test_a_regime_that_the_equations_miss_is_a_doubt(text, doubt, tmp_path):
    doubts = [each.message for each in caveats(setup_from(text, tmp_path)) if each.severity == "doubt"]
    assert [doubt in message for message in doubts] == ([True] if doubt else [])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("type: outlet", "type: wall", "cannot leave"),
        ("speed: 0.2 m/s", "pressure: -5 Pa", "short of driving"),
        ("profile: developed", "direction: [-1, 0]", "does not point into"),
        ("answers:", "  top: {at: y_max, type: wall, velocity: [0, 1]}\nanswers:", "slide along itself"),
        ("inlet, speed: 0.2 m/s, profile: developed", "wall", "nothing drives"),
        ("density: 900, viscosity: 0.09 Pa s", "name: watter", "(?i)choice is 'water'"),
        ("answers:", "physics: {turbulence: kOmegaSTT}\nanswers:", "choice is 'kOmega"),
    ],
)
def test_a_problem_with_no_solution_is_refused_with_the_cause(old, new, cause, tmp_path):
    with pytest.raises(RefusedError, match=cause):
        setup_from(SLOT.replace(old, new), tmp_path)


CHANNEL = SLOT.replace("density: 900, viscosity: 0.09 Pa s", "density: 1000, viscosity: 1e-3").replace(
    "0.2 m/s", "1"
)


def with_shape(shape, minus="[]", text=CHANNEL):
    return text.replace("{type: box, from: [0, 0], to: [40, 4]}", f"{shape}\n    minus: {minus}")


VANE = "[{type: box, name: vane, from: [500, 24], to: [550, 26]}]"
PIN = "[{type: circle, centre: [50, 25], diameter: 10}]"
HALF = CHANNEL.replace("answers:", "  middle: {at: y_max, type: symmetry}\nanswers:")


@pytest.mark.parametrize(
    ("text", "kind", "length"),
    [
        (with_shape("{type: box, from: [0, 0], to: [3000, 50]}", VANE), "slender_body", 0.05),
        (with_shape("{type: box, from: [0, 0], to: [150, 50]}", PIN), "bluff_body", 0.01),
        (with_shape("{type: box, from: [0, 0], to: [90, 10]}", text=HALF), "duct", 0.04),
    ],
    ids=["a small vane", "a body with no name", "half a channel"],
)
def test_a_turbulent_channel_is_turbulent_whatever_stands_in_it(text, kind, length, tmp_path):
    regime = setup_from(text, tmp_path).regime
    assert (regime.drive.kind, regime.drive.length, regime.turbulence) == (
        kind,
        pytest.approx(length, rel=1e-3),
        "kOmegaSST",
    )


def test_half_a_body_has_the_reynolds_number_of_the_whole(tmp_path):
    half = ROD.replace("{type: open}", "{type: box, from: [-0.1, 0], to: [0.2, 0.1]}").replace("100}", "20}")
    half = half.replace("at: outside", "at: [x_min, x_max, y_max]").replace(
        "answers:", "  middle: {at: y_min, type: symmetry}\nanswers:"
    )
    assert setup_from(half, tmp_path).regime.drive.speed == pytest.approx(0.002, rel=1e-3)


@pytest.mark.parametrize("name", ["", "name: wing, "])
def test_only_an_airfoil_is_measured_by_its_chord(name, tmp_path):
    setup = setup_from(
        ROD.replace("0.01}]", f"0.01}}, {{type: airfoil, {name}naca: '0012', chord: 0.1, move: [0.1, 0]}}]"),
        tmp_path,
    )
    sizes = [
        body_size(setup.problem, setup.geometry.surface(patch), np.eye(3)[0])[1]
        for patch in setup.geometry.patches[:2]
    ]
    assert sorted(sizes) == pytest.approx([0.01, 0.1], rel=1e-3)


def test_an_outlet_that_sucks_draws_fluid_in_through_an_opening(tmp_path):
    text = SLOT.replace("inlet, speed: 0.2 m/s, profile: developed", "opening")
    drive = setup_from(text.replace("type: outlet", "type: outlet, pressure: -500 Pa"), tmp_path).regime.drive
    assert (drive.kind, drive.stream, drive.speed) == ("duct", (1, 0, 0), pytest.approx(0.2, rel=0.5))


@pytest.mark.parametrize(("end", "turbulence"), [(0.01, None), (100, "kOmegaSST")])
def test_the_layer_on_a_wall_that_has_just_started_is_thin_and_laminar(end, turbulence, tmp_path):
    text = GAP.replace("speed: 3", "speed: 60") + f"physics: {{time: {{end: {end}}}}}"
    regime = setup_from(text, tmp_path).regime
    assert regime.turbulence == turbulence
    assert regime.wall_cell < (1e-6 * end) ** 0.5 / 3


def test_a_gas_is_looked_up_at_the_pressure_of_its_outlet(tmp_path):
    line = PIPE.replace("water", "air").replace("type: outlet", "type: outlet, pressure: 6 barg")
    assert setup_from(line, tmp_path).regime.fluid.density == pytest.approx(
        701_325 / 287.05 / 293.15, rel=0.005
    )


def test_a_union_of_boxes_has_flat_faces_and_so_gets_blocks(tmp_path):
    setup = setup_from(
        SLOT.replace("[40, 4]}", "[40, 4]}\n    plus: [{type: box, from: [-9, 2], to: [0, 4]}]"), tmp_path
    )
    assert block_mesh(setup.geometry, setup.resolution(1)).about == "graded blocks"


@pytest.mark.parametrize(
    ("points", "has_columns"),
    [
        ("[[0, 0], [1, 25], [0, 25]]", True),
        ("[[-1, 0], [1, 0], [3, 60], [-3, 60]]", True),
        ("[[0, 0], [20, 25], [0, 25]]", False),
        ("[[0, 0], [40, 0], [35, 20], [5, 20]]", False),
    ],
    ids=["a thin tip", "a passage along y", "a wide tip", "a wide trough"],
)
def test_a_slender_taper_gets_columns_whichever_way_it_lies(points, has_columns, tmp_path):
    text = SLOT[: SLOT.index("boundaries")].replace(
        "box, from: [0, 0], to: [40, 4]", f"polygon, points: {points}"
    )
    setup = setup_from(text + "boundaries: {lid: {at: y_max, type: wall, velocity: [1, 0]}}", tmp_path)
    assert bool(block_mesh(setup.geometry, setup.resolution(1))) == has_columns


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SLOT.replace("0.09 Pa s", "0") + "physics: {turbulence: turbulent}", "needs a viscous fluid"),
        (
            ROD.replace("{type: open}", "{type: open, ground: true}").replace(
                "answers:", "  floor: {at: y_min, type: wall, rotation: {speed: 1}}\nanswers:"
            ),
            "cannot turn",
        ),
    ],
    ids=["turbulent and inviscid", "a ground that turns"],
)
def test_a_contradiction_is_refused(text, cause, tmp_path):
    with pytest.raises(RefusedError, match=cause):
        setup_from(text, tmp_path)


MITRED = """\
dimensions: 3d
length_unit: mm
regions:
  oil:
    fluid: {density: 900, viscosity: 0.09}
    shape: {type: cylinder, from: [-20, 0, 0], to: [60, 0, 0], diameter: 10}
    minus:
      - {type: box, name: near, from: [-50, -50, -50], to: [0, 50, 50], turn: {angle: 10 deg}}
      - {type: box, name: far, from: [0, -50, -50], to: [50, 50, 50], turn: {angle: 10 deg}, move: [40, 0, 0]}
boundaries:
  inlet: {at: near, type: inlet, speed: 0.2}
  outlet: {at: far, type: outlet}
"""


@pytest.mark.parametrize(("angle", "has_blocks"), [("0 deg", True), ("10 deg", False)])
def test_a_pipe_with_slanted_ends_is_not_meshed_as_one_with_square_ends(angle, has_blocks, tmp_path):
    setup = setup_from(MITRED.replace("10 deg", angle), tmp_path)
    assert bool(block_mesh(setup.geometry, setup.resolution(1))) == has_blocks
