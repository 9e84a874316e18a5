"""Talk that is passed over, beside words in the same places that change the result."""

import math

import pytest

from foam_agent.reading.problem.choice import choose_builder
from foam_agent.reading.problem.rules import read_by_rules
from support.wordings import held, problem_of

PIPE = "Water at 1 m/s in a 20 mm pipe, 2 m long{} Pressure drop?"
HEATED = "Water at 60 °C and 0.1 m/s enters a 20 mm pipe, 2 m long. {} Outlet temperature?"


@pytest.mark.parametrize(
    "words",
    [
        ", for a boat.",
        ". This is needed before the design review.",
        ". Our startup makes espresso machines.",
        ". I haven't a clue.",
        ". Exercise 4.7, option B.",
        ". No bends, tees or valves.",
        ". Gravity and minor losses may be neglected.",
        ". The pump is a 3 kW unit.",
        ". The pump runs at 1450 rpm.",
        ". The pipe is rated for 10 bar.",
        ". The tank holds 2000 litres.",
        ". We measured a pressure drop of 4 kPa.",
        ". The flow used to be 3 m/s.",
        ". The drawing says 25 mm.",
        ". The lab is at 31 °C, not that it matters.",
        ". This line supplies our test rig.",
        ". The pipe is brand new and straight.",
        ". It would help me pick a pump.",
        ". The pump is a 240 V unit.",
    ],
)
def test_background_changes_nothing(words):
    assert held(PIPE.format(words)) == held(PIPE.format("."))


def test_an_unlisted_word_that_is_passed_over_is_listed_as_an_assumption():
    note = problem_of(PIPE.format(".").replace("?", ", so I can size a gazebo?")).sources["title"]
    assert note.kind == "assumed"
    assert '"gazebo"' in note.reason


@pytest.mark.parametrize(
    "words",
    [
        ", for a gizmo.",
        ". Our depositor keeps starving.",
        ", and a flow meter.",
        ", and then through a tap.",
        ", and then a hose.",
        ", with no bends and a valve.",
        ", with some gas.",
        ". A thermocouple sits in the pipe.",
        ". We put a gizmo in.",
        ". There is a gizmo.",
        ". Thermophoresis is important.",
        ". I'm sizing a squiggly hose.",
        ". Hi the pipe is squiggled.",
        ". The water rises through it.",
        ". The flow goes up.",
        ". The outlet is smaller.",
        ". Some water drains through the wall.",
        ". It has valves and gravity is negligible.",
        ". The bends cannot be ignored.",
        ". Don't forget gravity.",
        ". Do not assume constant density.",
        ". It is copper or steel.",
        ". The bore used to be rough.",
        ". A thermocouple sits in the flow.",
        ". A hose takes water to the lab.",
        ". It feeds sprinklers along its length.",
        ". Water also enters along the side.",
        ". The viscosity depends on the speed.",
        ". There is gas in the line.",
        ", wrapped around a drum.",
        ", losing some on the way.",
        ". We used 2 m/s today.",
        ", and 200 V from end to end.",
    ],
)
def test_what_could_change_the_result_stops_the_run(words):
    assert choose_builder(read_by_rules(PIPE.format(words))).builder != "compiler"


@pytest.mark.parametrize(
    "request_",
    [
        "A 20 mm sphere near a wall, in water at 0.1 m/s. Drag?",
        "A 20 mm sphere behind a sphere, in water at 0.1 m/s. Drag?",
        "NACA 0012, chord 1 m, swept back 5 degrees, in air at 20 m/s. Lift coefficient?",
        "A wing, NACA 2412, chord 0.2 m, at 4 degrees in air at 20 m/s. Lift?",
        "The pump gives 30 L/min but 10 L/min is lost. Water, 20 mm pipe, 2 m long. Pressure drop?",
        "The pump is rated for 50 L/min. Water, 20 mm pipe, 200 m long. Pressure drop?",
        "A 2D diffuser from 40 mm to 60 mm, 0.2 m long. Water at 0.1 m/s. Pressure drop?",
        "A reducer from 40 mm to 60 mm, 0.2 m long. Water at 0.1 m/s. Pressure drop?",
        "Water at 1 m/s in a 20 mm pipe, 2 m long. What is the speed?",
        "Water at 1 m/s in a 20 mm pipe, 2 m long. How does it behave?",
        "A 30 mm orifice in a 60 mm pipe, water at 1 m/s. Pressure drop measured 25 mm either side?",
        "A 10 mm step, inlet 20 mm high, air at 0.5 m/s. What is the pressure 50 mm downstream?",
        "A 20 mm pipe opens suddenly into a 40 mm pipe, where water moves at 1 m/s. Pressure drop?",
        HEATED.format("The wall loses 500 W."),
        HEATED.format("The heat loss is 500 W."),
        HEATED.format("A portion of the wall is at 90 °C."),
    ],
)
def test_what_is_open_to_doubt_is_not_compiled(request_):
    assert choose_builder(read_by_rules(request_)).builder != "compiler"


@pytest.mark.parametrize(
    ("words", "key", "value"),
    [
        ("The wall takes 200 W from the water.", "heat", -200),
        ("The wall is heated with 100 W/m.", "heat_flux", 100 / (math.pi * 0.02)),
        ("Condensing steam keeps the wall at 95 °C.", "temperature", 368.15),
    ],
)
def test_heat_has_its_sign_and_its_area(words, key, value):
    assert getattr(problem_of(HEATED.format(words)).boundaries["wall"], key) == pytest.approx(value)


@pytest.mark.parametrize(
    ("words", "corner"),
    [
        ("Sudden expansion from 20 to 40 mm, 0.2 m before and 1 m after", (0.2, 0.01)),
        ("Sudden expansion from 20 to 40 mm, 0.6 m of pipe either side", (0.6, 0.01)),
        ("A 40 mm pipe (0.2 m long) narrows suddenly into a 20 mm pipe (1 m long)", (0.2, 0.02)),
    ],
)
def test_each_side_of_a_change_of_bore_has_its_own_length(words, corner):
    points = problem_of(f"{words}. Water at 1 L/s. Pressure drop?").regions["water"].shape.points
    assert (points[1][0], points[4]) == (pytest.approx(1.2), pytest.approx(corner))


def test_an_orifice_stands_where_the_pipe_before_it_ends():
    request = "A 25 mm orifice in a 50 mm pipe, 0.4 m upstream and 1 m downstream. Water at 2 L/s."
    assert problem_of(f"{request} Pressure drop?").regions["water"].minus[0].from_[0] == 0.4


def test_radiation_that_is_left_out_is_so_in_the_problem():
    request = HEATED.format("The wall is at 90 °C. Ignore gravity and radiation.")
    assert problem_of(request).physics.radiation is False


def test_a_vessel_gives_a_total_pressure_which_counts_from_the_barometer():
    request = (
        "Water flows from a reservoir at 0.2 bar gauge through a 2 mm tube, 1 m long, to the atmosphere."
        " The barometer reads 0.9 bar. Flow rate?"
    )
    inlet, outlet = problem_of(request).boundaries.values()
    assert (inlet.total_pressure.absolute, outlet.pressure.absolute) == pytest.approx((1.1e5, 0.9e5))


def test_a_table_may_have_a_column_of_units():
    table = "| Diameter | 20 | mm |\r\n| Length | 2 | m |\r\n| Speed | 1 | m/s |\r\n"
    assert held(f"{table}Water in a pipe. Pressure drop?") == held(PIPE.format("."))


def test_physics_that_the_compiler_lacks_leaves_a_draft_of_the_rest():
    reading = read_by_rules(PIPE.format(", with cavitation."))
    assert reading.for_tutorial
    assert 'Not read: "cavitation"' in reading.draft
    assert "to: [2.0, 0.01]" in reading.draft


def test_a_fluid_that_moves_does_not_move_the_wall_before_it():
    reading = read_by_rules(
        "Water at 293 K gets a 2 kW/m2 wall flux as it moves at 2 cm/s through a 2D channel,"
        " 4 mm high and 100 mm long. Nusselt number?"
    )
    assert reading.problem.boundaries["inlet"].speed == 0.02


def test_a_pressure_that_falls_gives_both_ends():
    problem = problem_of("Water in a 1 mm tube, 2 m long. The pressure falls from 3 kPa to 1 kPa. Flow rate?")
    assert [one.pressure.gauge for one in problem.boundaries.values()] == [3000, 1000]
