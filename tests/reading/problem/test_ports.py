from functools import cache
from math import cos, radians, sin
from pathlib import Path

import pytest

from foam_agent.geometry.inspection import inspect_part
from foam_agent.reading.problem.choice import choose_builder
from foam_agent.reading.problem.parts import Part
from foam_agent.reading.problem.words import read_with_part, read_words
from foam_agent.settings import Settings

WATER = "Water at 20 °C flows through this manifold at 1 L/min. The file is in mm. "
PORTS = "The inlet is port 1. The outlets are ports 2 and 3. "
NAMED = "The inlet is supplyLine, and the outlets are branch_a and branch_b. "


@pytest.fixture(scope="module")
def read(parts, tmp_path_factory):
    @cache
    def inspect(name, unit):
        return inspect_part(parts / name, tmp_path_factory.mktemp("look"), Settings(), unit=unit)[0]

    def read(request, name):
        return read_with_part(request, Part(Path(name), True, lambda unit: inspect(name, unit)))

    return read


def answers(reading, *keys):
    assert reading.is_complete, (reading.unread, reading.questions, reading.for_tutorial)
    return [tuple(getattr(answer, key) for key in keys) for answer in reading.problem.answers.values()]


def test_ports_that_nothing_tells_are_listed_with_their_selectors(read):
    reading = read(WATER + "Report the pressure drop.", "manifold.stl")
    listed = [line for line in reading.questions if "at: " in line]
    assert (choose_builder(reading).builder, len(listed)) == ("none", 4)
    assert listed[0].endswith("facing -x   at: x_min")


def test_flow_through_a_surface_goes_inside_it_though_no_number_is_asked(read):
    reading = read(WATER + PORTS, "manifold.stl")
    assert choose_builder(reading).builder == "compiler"
    assert reading.problem.regions["water"].shape.type == "file"


@pytest.mark.parametrize(
    ("asked", "outlets"),
    [
        ("each outlet", ["outlet_1", "outlet_2"]),
        ("port 3", ["outlet_2"]),
        ("the 8 mm outlet", ["outlet_2"]),
    ],
)
def test_a_question_about_one_outlet_closes_no_other(read, asked, outlets):
    reading = read(f"{WATER}{PORTS}Report the flow rate through {asked}.", "manifold.stl")
    assert [through for (through,) in answers(reading, "through")] == outlets
    assert list(reading.problem.boundaries) == ["inlet", "outlet_1", "outlet_2"]


def test_ports_that_are_said_to_be_closed_leave_the_outlet(read):
    reading = read(
        f"{WATER}The inlet is port 1, and ports 2 and 4 are blind. Report the flow rate.", "manifold.stl"
    )
    assert answers(reading, "through") == [("outlet",)]
    assert reading.problem.boundaries["outlet"].at.near == pytest.approx((0.048, 0.025, 0), abs=1e-4)


def test_the_flow_through_a_blind_end_is_not_answered_with_another(read):
    assert not read(f"{WATER}{PORTS}Report the flow rate through port 4.", "manifold.stl").is_complete


@pytest.mark.parametrize("name", ["named.stl", "named.msh"])
@pytest.mark.parametrize("spelt", ["branch_b", "'Branch B'"])
def test_a_files_own_names_tell_ports_and_answers(read, name, spelt):
    reading = read(f"{WATER}{NAMED}What is the flow rate through {spelt}?", name)
    assert answers(reading, "through") == [("branch_b",)]
    assert {key: one.at for key, one in reading.problem.boundaries.items()} == {
        "inlet": "supplyLine",
        "branch_a": "branch_a",
        "branch_b": "branch_b",
    }


def test_a_pressure_drop_runs_to_the_named_outlet(read):
    reading = read(f"{WATER}{NAMED}Report the pressure drop from supplyLine to branch_b.", "named.stl")
    assert answers(reading, "from_", "to") == [("inlet", "branch_b")]


def test_a_named_wall_alone_gets_its_temperature(read):
    reading = read(f"{WATER}{NAMED}The cap is at 80 °C. Report the temperature at branch_a.", "named.stl")
    assert answers(reading, "field", "boundary") == [("temperature", "branch_a")]
    heated = [one for one in reading.problem.boundaries.values() if one.type == "wall"]
    assert [(one.at, one.temperature) for one in heated] == [("cap", pytest.approx(353.15))]


def test_one_outlets_pressure_is_not_given_to_all(read):
    reading = read(f"{WATER}{NAMED}The outlet branch_a is at 2 kPa. Report the flow rates.", "named.stl")
    assert not reading.is_complete


def test_a_straight_duct_needs_no_word_on_its_direction(read):
    reading = read(
        "Water flows through my STL at 1 L/min. It is in mm. Report the pressure drop.", "block.stl"
    )
    assert answers(reading, "from_", "to") == [("inlet", "outlet")]


@pytest.mark.parametrize(("name", "up"), [("thin_in_y.stl", 1), ("thin_in_z.stl", 2)])
def test_an_angle_of_attack_turns_the_stream_towards_the_thin_side(read, name, up):
    request = (
        "Air at 3 m/s around my STL at 6° angle of attack. The STL is in mm. Report the lift coefficient."
    )
    reading = read(request, name)
    [(lift,)] = answers(reading, "up")
    stream = reading.problem.boundaries["far"].direction
    assert (stream[0], stream[up], lift[up]) == pytest.approx((cos(radians(6)), sin(radians(6)), 1))


@pytest.mark.parametrize(("ports", "builder"), [(NAMED, "compiler"), ("", "tutorial")])
def test_a_volume_mesh_is_compiled_once_its_ports_are_settled(parts, tmp_path, ports, builder):
    reading = read_words(
        f"{WATER}{ports}Report the pressure drop.", None, Settings(), tmp_path, parts / "named.msh"
    )
    assert choose_builder(reading).builder == builder
