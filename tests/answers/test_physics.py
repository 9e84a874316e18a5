"""Answers and doubts of heat, gas, free surfaces and rotors, each from one coarse solve."""

import math

import pytest
from scipy.constants import Stefan_Boltzmann

from foam_agent import RefusedError
from foam_agent.answers.compiled.measuring import collect_answers, measuring_changes
from foam_agent.audit.problem import audit_problem
from foam_agent.build.compiler.case import input_changes, mesh_changes
from foam_agent.checks.balances import balance_faults, balances
from foam_agent.execution.local import execute
from foam_agent.execution.preparation import ensure_mesh
from foam_agent.meshing.recipe import mesh_recipe
from foam_agent.openfoam.case import CONTROL_DICT, Case, time_folders
from foam_agent.openfoam.changes import Edit, apply_changes
from foam_agent.settings import Settings
from support.problems import SLOT, SLOT_LOSS, setup_from

BOX = """\
dimensions: 2d
length_unit: mm
regions:
  air: {fluid: {name: air, temperature: 300}, shape: {type: box, from: [0, 0], to: [20, 20]}}
boundaries:
  warm: {at: x_min, type: wall, temperature: 310}
  cool: {at: x_max, type: wall, temperature: 300}
physics: {gravity: [0, -9.81]}
answers:
  heat: {type: heat_flow, boundary: warm}
  level: {type: mean, field: temperature, boundary: warm}
"""
TUBE = """\
dimensions: axisymmetric
length_unit: mm
regions:
  air: {fluid: {name: air}, shape: {type: box, from: [0, 0], to: [500, 5]}}
boundaries:
  inlet: {at: x_min, type: inlet, speed: 1, temperature: 300}
  outlet: {at: x_max, type: outlet}
  heater: {at: y_max, type: wall, heat_flux: 200}
answers: {level: {type: mean, field: temperature, boundary: heater}}
"""
BALL = """\
dimensions: axisymmetric
regions:
  air: {fluid: {name: air}, shape: {type: open}, minus: [{type: circle, name: ball, diameter: 0.01}]}
boundaries:
  far: {at: outside, type: free_stream, speed: 0.3, temperature: 300}
  skin: {at: ball, type: wall, temperature: 320}
physics: {gravity: [-9.81, 0]}
answers:
  drag: {type: drag_coefficient, boundary: skin}
  heat: {type: heat_flow, boundary: skin}
"""
BEARING = """\
dimensions: 2d
length_unit: mm
regions:
  oil:
    fluid: {density: 900, viscosity: 0.5, conductivity: 0.15, heat_capacity: 1900}
    shape: {type: box, from: [0, 0], to: [4, 2]}
boundaries:
  ends: {at: [x_min, x_max], type: periodic}
  belt: {at: y_max, type: wall, velocity: [8, 0], temperature: 310}
  bed: {at: y_min, type: wall, temperature: 290}
answers: {peak: {type: maximum, field: temperature}}
"""
TANK = """\
dimensions: 2d
regions:
  tank: {fluid: {name: air}, shape: {type: box, from: [0, 0], to: [0.2, 0.4]}}
zones:
  water: {type: fill, fluid: {name: water}, shape: {type: box, from: [0, 0], to: [0.2, 0.2]}}
boundaries:
  top: {at: y_max, type: opening}
  hole: {at: y_min, type: opening}
physics: {gravity: [0, -9.81], time: {end: 0.05 s}}
answers: {flow: {type: flow_rate, through: hole}}
"""
BUBBLE = """\
dimensions: 2d
regions:
  duct: {fluid: {density: 1000, viscosity: 1}, shape: {type: box, from: [0, 0], to: [0.4, 0.2]}}
zones:
  gas:
    type: fill
    fluid: {density: 10, viscosity: 0.01}
    shape: {type: circle, centre: [0.1, 0.07], diameter: 0.08}
boundaries:
  inlet: {at: x_min, type: inlet, speed: 0.05}
  outlet: {at: x_max, type: outlet}
physics: {gravity: [0, -9.81], time: {end: 0.1 s}}
answers: {place: {type: centroid, zone: gas, along: [1, 0]}}
"""
PURGE = """\
dimensions: 2d
regions:
  gas: {fluid: {name: air, temperature: 300, viscosity: 0}, shape: {type: box, from: [0, 0], to: [1, 0.1]}}
boundaries:
  inlet: {at: x_min, type: inlet, total_pressure: 1.2 bar, total_temperature: 600}
  outlet: {at: x_max, type: outlet, pressure: 1 bar}
physics: {time: {end: 1 ms}}
answers: {ahead: {type: probe, field: temperature, at: [0.8, 0.05]}}
"""
MIXER = """\
dimensions: 2d
regions:
  water:
    fluid: {name: water}
    shape: {type: circle, name: pot, centre: [1, 1], diameter: 0.3}
    minus:
      - {type: box, name: blade, from: [0.95, 0.995], to: [1.05, 1.005]}
      - {type: box, name: baffle, from: [0.995, 1.12], to: [1.005, 1.2]}
zones:
  rotor:
    type: rotating
    shape: {type: circle, centre: [1, 1], diameter: 0.16}
    rotation: {speed: -120 rpm, origin: [1, 1]}
answers:
  blade: {type: torque, boundary: blade}
  baffle: {type: torque, boundary: baffle}
  pot: {type: torque, boundary: pot}
"""
POWERED = BOX.replace("temperature: 310", "heat: 2 W")


@pytest.fixture
def solve(installation, tmp_path):
    def solve(text, factor=0.5):
        (tmp_path / "case").mkdir()
        (folder := tmp_path / "inputs" / "geometry").mkdir(parents=True)
        setup, case = setup_from(text, folder), Case(tmp_path / "case", installation)
        recipe = mesh_recipe(setup.problem, setup.geometry, setup.resolution(factor), folder, Settings())
        apply_changes(case, mesh_changes(setup, recipe, factor))
        ensure_mesh(case, 600)
        apply_changes(case, input_changes(setup, case, factor))
        apply_changes(case, measuring_changes(setup, case))
        if setup.regime.steady:
            apply_changes(case, [Edit(file=CONTROL_DICT, entry="endTime", value="500", reason="")])
        assert execute(case, ("initialise", "solve"), time_limit=600).exit_code == 0
        assert not audit_problem(setup.annotated, setup.geometry, case).open_entries
        return collect_answers(setup, case, tmp_path)

    return solve


@pytest.mark.parametrize(
    ("text", "severities", "is_labelled"),
    [
        (BOX, ["warning"], True),
        (POWERED, ["doubt"], True),
        (POWERED.replace("physics: {", "physics: {radiation: false, "), [], True),
        (TUBE, [], False),
    ],
    ids=["between temperatures", "from a power", "left out by the problem", "a long tube sees itself"],
)
def test_radiation_is_a_doubt_only_where_it_would_change_a_temperature(text, severities, is_labelled, solve):
    answers = solve(text)
    assert [(each.code, each.severity) for each in answers.findings] == [
        ("radiation_left_out", severity) for severity in severities
    ]
    assert {each.label.endswith("(convection only)") for each in answers.quantities.values()} == {is_labelled}


def test_a_warm_ball_has_its_drag_without_its_buoyancy_and_radiates_to_all_sides(solve):
    answers = solve(BALL)
    assert answers.quantities["drag"].value == pytest.approx(0.85, rel=0.2)
    radiated = Stefan_Boltzmann * (320**4 - 300**4) * math.pi * 0.01**2
    share = float(answers.findings[0].message.partition("%")[0].split()[-1]) / 100
    assert share == pytest.approx(radiated / answers.quantities["heat"].value, rel=0.1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (BEARING.replace("density: 900", "name: Therminol 66"), "Friction"),
        (POWERED.replace("temperature: 300}\nphysics: {", "}\nphysics: {time: {end: 2 s}, "), "sealed"),
        (TUBE.replace("[500, 5]", "[200, 0.1]").replace("speed: 1,", "speed: 20,"), "the pressure varies"),
        (BOX.replace("x_m", "y_m").replace("[20, 20]", "[200, 200]"), "heated from below"),
        (
            TUBE.replace("air", "water")
            .replace("speed: 1,", "speed: 5,")
            .replace("heat_flux: 200", "temperature: 350")
            + "physics: {turbulence: kEpsilon}",
            "pass too much heat",
        ),
    ],
    ids=["bearing", "sealed gas", "capillary", "floor", "hot wall functions"],
)
def test_what_the_equations_of_heat_leave_out_is_a_doubt_where_it_matters(text, words, solve):
    assert any(words in each.message for each in solve(text).findings if each.severity == "doubt")


def test_the_oil_in_a_bearing_is_warmed_by_its_friction(solve):
    answers, heating = solve(BEARING, 1), 0.5 * 8**2 / 2 / 0.15
    assert answers.quantities["peak"].value == pytest.approx(300 + heating / 4 + 20**2 / 4 / heating, abs=0.4)
    assert not answers.findings


FILM = """\
dimensions: 2d
length_unit: mm
regions:
  paint: {fluid: {density: 1200, viscosity: 0.5}, shape: {type: box, from: [0, 0], to: [4, 1]}}
boundaries:
  ends: {at: [x_min, x_max], type: periodic}
  top: {at: y_max, type: wall, slip: true}
  slope: {at: y_min, type: wall}
physics: {gravity: [6, -8]}
answers:
  flow: {type: flow_rate, through: ends}
  drag: {type: force, boundary: slope}
  head: {type: pressure_drop, from: [1, 0.2], to: [3, 0.7]}
"""
JOURNAL = """\
dimensions: 2d
length_unit: mm
regions:
  oil:
    fluid: {density: 870, viscosity: 0.1}
    shape: {type: circle, diameter: 50.2, centre: [0, 0.05]}
    minus: [{type: circle, name: shaft, diameter: 50}]
boundaries:
  shaft: {at: shaft, type: wall, rotation: {speed: 10 rad/s}}
answers: {load: {type: force, boundary: shaft, direction: [1, 0]}}
"""


def test_gravity_drives_a_periodic_film_and_its_pressure_bears_the_rest(solve):
    found = {name: one.value for name, one in solve(FILM, 1).quantities.items()}
    exact = {"flow": 1200 * 6 * 1e-9 / 3 / 0.5, "drag": 1200 * 6 * 4e-6, "head": 1200 * 8 * 5e-4}
    assert found == pytest.approx(exact, rel=0.02)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FILM.replace("y_min, type: wall", "y_min, type: symmetry"), "fall for ever"),
        (BEARING + "physics: {gravity: [6, -8]}", "gravity along a periodic direction with heat"),
    ],
    ids=["no wall", "heat"],
)
def test_a_periodic_fall_that_cannot_be_solved_is_refused(text, cause, tmp_path):
    with pytest.raises(RefusedError, match=cause):
        setup_from(text, tmp_path)


def test_a_thin_eccentric_film_carries_the_load_of_sommerfeld(solve):
    exact = 12 * math.pi * 0.1 * 10 * 0.025**3 / 1e-4**2 * 0.5 / 2.25 / math.sqrt(0.75)
    assert solve(JOURNAL, 1).quantities["load"].value == pytest.approx(exact, rel=0.04)


def test_a_total_pressure_starts_an_inviscid_liquid_from_rest(solve):
    text = SLOT.replace("0.09 Pa s", "0").replace(
        "speed: 0.2 m/s, profile: developed", "total_pressure: 1800"
    )
    found = solve(text + "  flow: {type: flow_rate, through: outlet}").quantities["flow"]
    assert found.value == pytest.approx(2 * 0.004, rel=0.01)


def test_a_round_wall_with_slip_bears_no_stress_and_has_the_drag_of_a_clean_bubble(solve):
    text = BALL[: BALL.index("physics")].replace("name: air", "density: 1, viscosity: 1")
    text = text.replace(", temperature: 300", "").replace("temperature: 320", "slip: true")
    found = solve(text + "answers: {drag: {type: force, boundary: skin}}", 1).quantities["drag"]
    assert found.value == pytest.approx(2 * math.pi * 0.01 * 0.3, rel=0.02)


def test_a_gas_that_creeps_through_a_capillary_closes_its_balance_of_energy(solve, installation, tmp_path):
    text = (
        PURGE.replace(", viscosity: 0", "")
        .replace("[1, 0.1]", "[0.02, 2e-5]")
        .replace("{end: 1 ms}", "steady")
    )
    text = text.replace(
        "total_pressure: 1.2 bar, total_temperature: 600", "pressure: 2 bar, temperature: 300"
    )
    solve(text[: text.index("answers")] + "answers: {flow: {type: mass_flow_rate, through: outlet}}")
    case = Case(tmp_path / "case", installation)
    found = balances(case, {time: [folder] for time, folder in time_folders(case.root).items() if time})
    assert not list(balance_faults(case, found))


def test_two_layers_are_sheared_between_periodic_ends(solve):
    text = BUBBLE[: BUBBLE.index("    shape: {type: circle")].replace("viscosity: 1}", "viscosity: 1000}")
    text = text.replace("viscosity: 0.01", "viscosity: 500") + (
        "    shape: {type: box, from: [0, 0.1], to: [0.4, 0.2]}\n"
        "boundaries:\n"
        "  ends: {at: [x_min, x_max], type: periodic}\n"
        "  lid: {at: y_max, type: wall, velocity: [0.03, 0]}\n"
        "physics: {time: {end: 0.2 s}}\n"
        "answers: {drag: {type: force, boundary: lid}}"
    )
    assert solve(text).quantities["drag"].value == pytest.approx(-0.03 / 3e-4 * 0.4, rel=0.05)


def test_a_u_tube_is_followed_for_several_swings_of_its_column(tmp_path):
    text = TANK.replace("[0.2, 0.4]}", "[0.2, 0.4]}, minus: [{type: box, from: [0.02, 0.02], to: [0.18, 1]}]")
    text = text[: text.index("  hole")] + "physics: {gravity: [0, -9.81]}\n"
    text += "answers: {swing: {type: period, field: pressure, at: [0.01, 0.1]}}"
    assert setup_from(text, tmp_path).regime.end_time > 6 * 2 * math.pi * math.sqrt(0.56 / 2 / 9.81)


def test_natural_convection_through_sand_is_laminar(tmp_path):
    sand = (
        "zones: {sand: {type: porous, permeability: 1e-9, shape: {type: box, from: [0, 0], to: [4e3, 4e3]}}}"
    )
    room = BOX.replace("[20, 20]", "[3000, 3000]")
    assert [setup_from(text, tmp_path).regime.turbulence for text in (room, room + sand)] == [
        "kOmegaSST",
        None,
    ]


def test_a_pressure_lifts_warmed_water_through_a_riser_at_the_rate_of_poiseuille(solve):
    text = TUBE.replace("name: air", "density: 1000, viscosity: 1e-3, conductivity: 0.6, heat_capacity: 4180")
    text = text.replace("[500, 5]", "[500, 1]").replace("speed: 1,", "pressure: 5300 Pa,")
    text = text.replace(
        "answers: {", "physics: {gravity: [-10, 0]}\nanswers: {flow: {type: flow_rate, through: outlet}, "
    )
    assert solve(text).quantities["flow"].value == pytest.approx(math.pi * 1e-12 * 300 / 4e-3, rel=0.03)


def test_an_opening_through_which_as_much_enters_as_leaves_has_a_mean_and_a_heat(solve):
    text = BOX.replace("wall, temperature: 300", "opening") + "  out: {type: heat_flow, boundary: cool}\n"
    found = solve(text.replace("temperature, boundary: warm", "temperature, boundary: cool")).quantities
    assert 300.5 < found["level"].value < 305
    assert -found["out"].value == pytest.approx(found["heat"].value, rel=0.1)


def test_a_turbulent_rotor_settles_with_its_torque_on_the_vessel(solve):
    blade, baffle, pot = solve(MIXER, 1).quantities.values()
    assert blade.fluctuation is None
    assert blade.unsettled < 0.1 * blade.value
    assert baffle.value + pot.value == pytest.approx(-blade.value, rel=0.15)


def test_water_over_an_opening_falls_freely(solve):
    assert solve(TANK).quantities["flow"].value == pytest.approx(9.81 * 0.05 * 0.2, rel=0.05)


def test_a_bubble_drifts_with_a_liquid_whose_outlet_lets_no_gas_in(solve):
    assert solve(BUBBLE).quantities["place"].value == pytest.approx(0.107, abs=0.004)


def test_a_gas_keeps_its_own_temperature_until_the_first_wave_arrives(solve):
    assert solve(PURGE, 0.4).quantities["ahead"].value == pytest.approx(300, abs=2)


VENTS = """\
dimensions: 2d
regions:
  duct: {fluid: {name: air}, shape: {type: box, from: [0, 0], to: [0.02, 0.1]}}
boundaries:
  supply: {at: x_min, type: inlet, speed: 0.01}
  low: {at: y_min, type: outlet}
  high: {at: y_max, type: outlet}
physics: {gravity: [0, -9.81]}
answers: {down: {type: flow_rate, through: low}}
"""


@pytest.mark.parametrize("kind", ["outlet", "opening"])
def test_the_weight_of_unheated_air_drives_no_draught_between_two_heights(kind, solve):
    assert solve(VENTS.replace("outlet", kind)).quantities["down"].value == pytest.approx(5e-4, rel=0.01)


def test_an_answer_may_have_the_name_of_its_field(solve):
    answers = solve(f"{SLOT}  speed: {{type: maximum, field: speed}}\n")
    assert answers.quantities["speed"].value == pytest.approx(0.3, rel=0.05)


def test_an_answer_is_never_read_from_the_function_object_of_another(solve):
    with pytest.raises(RefusedError, match=r"answers\.loss_to: both it and 'loss'"):
        solve(f"{SLOT}  loss_to: {{type: flow_rate, through: outlet}}\n")


@pytest.mark.parametrize(
    "drive", ["speed: 0.2 m/s, profile: developed", f"pressure: {SLOT_LOSS} Pa"], ids=["speed", "pressure"]
)
def test_a_slot_has_its_exact_friction_whatever_drives_it(drive, solve):
    text = SLOT.replace("speed: 0.2 m/s, profile: developed", drive).replace(
        "answers:\n", "  sides: {at: [y_min, y_max], type: wall}\nanswers:\n"
    )
    text += (
        "  shear: {type: wall_shear, boundary: sides}\n  darcy: {type: friction_factor, boundary: sides}\n"
    )

    found = solve(text, 2).quantities

    assert found["shear"].value == pytest.approx(6 * 0.09 * 0.2 / 0.004, rel=0.01)
    assert found["darcy"].value == pytest.approx(96 / (900 * 0.2 * 0.008 / 0.09), rel=0.01)


def test_a_duct_along_z_has_the_shear_that_bears_its_pressure_drop(solve):
    found = solve(
        """\
dimensions: 3d
regions:
  oil: {fluid: {density: 900, viscosity: 9}, shape: {type: box, from: [0, 0, 0], to: [0.1, 0.1, 0.2]}}
boundaries:
  inlet: {at: z_min, type: inlet, pressure: 80 Pa}
  outlet: {at: z_max, type: outlet}
  sides: {at: [x_min, x_max, y_min, y_max], type: wall}
answers: {shear: {type: wall_shear, boundary: sides}}
"""
    ).quantities
    assert found["shear"].value == pytest.approx(80 * 0.1**2 / (4 * 0.1 * 0.2), rel=0.01)


WIDENING = SLOT.replace(
    "{type: box, from: [0, 0], to: [40, 4]}", "{type: polygon, points: [[0, 0], [40, 0], [40, 8], [0, 4]]}"
)


def test_a_widening_slot_has_no_friction_factor(solve):
    text = WIDENING.replace("answers:\n", "  floor: {at: y_min, type: wall}\nanswers:\n")
    with pytest.raises(RefusedError, match="straight"):
        solve(text + "  darcy: {type: friction_factor, boundary: floor}\n")


def test_a_loss_of_total_pressure_counts_the_kinetic_energy_that_a_widening_slot_gives_up(solve):
    text = WIDENING + "  total: {type: pressure_drop, from: inlet, to: outlet, total: true}\n"

    found = solve(text, 2).quantities

    # A parabola carries 54/35 of the energy of its mean speed.
    kinetic = 54 / 35 * 900 * (0.2**2 - 0.1**2) / 2
    assert found["total"].value - found["loss"].value == pytest.approx(kinetic, rel=0.1)


def test_a_heat_transfer_coefficient_is_the_heat_for_each_square_metre_and_kelvin(solve):
    found = solve(BOX + "  film: {type: heat_transfer_coefficient, boundary: warm}\n").quantities
    assert found["film"].value == pytest.approx(found["heat"].value / 0.02 / 10, rel=1e-3)
