import shutil
from functools import cache
from pathlib import Path

import pytest

from foam_agent.geometry.inspection import inspect_part
from foam_agent.reading.problem.choice import choose_builder
from foam_agent.reading.problem.parts import Part
from foam_agent.reading.problem.rules import read_by_rules
from foam_agent.reading.problem.words import read_words
from foam_agent.settings import Settings

ASKED = " Report the pressure drop."


@pytest.fixture(scope="module")
def read(parts, tmp_path_factory):
    @cache
    def inspect(name, unit):
        return inspect_part(parts / name, tmp_path_factory.mktemp("look"), Settings(), unit=unit)[0]

    def read(request, name):
        reading = read_by_rules(
            request, Part(Path(name), name.endswith("stl"), lambda unit: inspect(name, unit))
        )
        bores = {str(port.selector): round(1000 * port.diameter) for port in inspect(name, "mm").ports}
        return reading, bores

    return read


@pytest.mark.parametrize(
    ("words", "inlet"),
    [
        ("enters this tee through the 20 mm port", 20),
        ("enters at x_min", 20),
        ("enters through the small opening", 10),
        ("flows through this tee and leaves at +y", 20),
        ("flows through the part, and the inlet is port 2", 10),
    ],
)
def test_words_pick_the_inlet_and_the_other_opening_is_the_outlet(read, words, inlet):
    reading, bores = read(f"Water at 2 L/min {words}.{ASKED}", "hollow.step")
    assert reading.is_complete, reading
    boundaries = reading.problem.boundaries
    assert (bores[boundaries["inlet"].at], bores[boundaries["outlet"].at]) == (inlet, 30 - inlet)


def test_an_inlet_that_nothing_tells_is_asked_for_with_the_list_of_ports(read):
    reading, _ = read(f"Water at 2 L/min flows through this tee.{ASKED}", "hollow.step")
    assert (reading.problem, reading.unread) == (None, ())
    assert "port 1  flat, 20 mm across" in reading.questions[1]


def test_a_blind_end_is_not_taken_for_an_outlet(read):
    reading, _ = read(f"Water at 2 L/min enters at x_min. The STL is in mm.{ASKED}", "fluid.stl")
    assert "Which port" in reading.questions[0]


def test_a_size_that_no_port_has_is_not_passed_over(read):
    reading, _ = read(f"Water at 2 L/min enters through the 15 mm port.{ASKED}", "hollow.step")
    assert not reading.is_complete


def test_flow_round_a_surface_takes_its_unit_and_direction(read):
    reading, _ = read("Air at 3 m/s around my STL, along -z. The STL is in mm. Report the drag.", "ball.stl")
    body, stream = reading.problem.regions["air"].minus[0], reading.problem.boundaries["far"]
    assert reading.is_complete
    assert (body.unit, stream.direction) == (0.001, (0, 0, -1))


@pytest.mark.parametrize(("name", "builder"), [("block.step", "none"), ("block.msh", "tutorial")])
def test_cad_never_goes_to_the_tutorial_builder(parts, tmp_path, name, builder):
    shutil.copy(parts / name, tmp_path)
    reading = read_words("Laminar flow at 0.1 m/s, nu 1e-3", None, Settings(), tmp_path, Path(name))
    assert choose_builder(reading).builder == builder
