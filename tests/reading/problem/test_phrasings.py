"""The patterns that let more wordings through, and wordings in which the same words matter."""

from pathlib import Path

import pytest

from foam_agent.reading.problem.choice import choose_builder
from foam_agent.reading.problem.phrasings import phrasings, senses_of
from foam_agent.reading.problem.rules import read_by_rules
from support.wordings import held, problem_of

MUST_STOP = Path(__file__).with_name("must_stop.txt").read_text(encoding="utf-8").splitlines()
PIPE = "Water at 20 °C and 1 m/s in a 20 mm pipe, 2 m long. {} Pressure drop?"


def test_every_word_that_a_phrasing_puts_in_is_known():
    words = {
        word for one in phrasings() for _, _, words in one.edits for word in words if word[0] not in "=*/"
    }
    assert all(map(senses_of, words))


@pytest.mark.parametrize("request_", MUST_STOP)
def test_what_the_problem_cannot_hold_is_not_solved_in_silence(request_):
    choice = choose_builder(read_by_rules(request_))
    assert choice.builder != "compiler" or any(one.kind == "statement" for one in choice.statements)


@pytest.mark.parametrize(
    "words",
    [
        "It is 38 °C in the boiler room.",
        "The summer day is 35 °C.",
        "The skid is 40 m from the control room.",
        "It has a valve and a strainer. Ignore the valve and the strainer.",
        "It is buried 1 m deep.",
        "See chapter 4 of the notes.",
    ],
)
def test_what_is_said_of_something_else_changes_nothing(words):
    assert held(PIPE.format(words)) == held(PIPE.format(""))


def test_a_value_that_is_passed_over_is_listed_as_an_assumption():
    assert "38 m" in problem_of(PIPE.format("The skid is 38 m long.")).sources["title"].reason


@pytest.mark.parametrize(
    "pipe", ["2 m of 20 mm pipe rated for 16 bar, no bends or valves", "2 m of 50 mm, sorry, 20 mm pipe"]
)
def test_a_clause_may_hold_a_rating_or_a_slip(pipe):
    assert held(f"Water at 20 °C and 1 m/s in {pipe}. Pressure drop?") == held(PIPE.format(""))


def test_an_orifices_loss_is_taken_where_the_pressure_has_recovered():
    request = "A 20 mm orifice in a 40 mm pipe. Water at 1 m/s. What is the {}?"
    seen, lost = (
        problem_of(request.format(words)).answers["pressure_drop"] for words in ("differential", "loss")
    )
    assert (seen.to[0] - seen.from_[0], lost.to[0] - lost.from_[0]) == pytest.approx((0.06, 0.28))


@pytest.mark.parametrize(("side", "sizes"), [("", [40, 20, 10]), (", normal to the long side", [20, 40, 10])])
def test_a_building_lies_as_the_wind_meets_it(side, sizes):
    request = f"A building 40 m long, 20 m wide and 10 m high in a 12 m/s wind{side}. Drag?"
    body = problem_of(request).regions["air"].minus[0]
    assert [high - low for low, high in zip(body.from_, body.to, strict=True)] == sizes


@pytest.mark.parametrize(
    ("sizes", "wind", "profile"),
    [
        ("8 x 12 x 15 m", "a wind of 18 m/s", (10, 0.05)),
        ("8 x 12 x 15 m", "a wind of 18 m/s at 15 m height", (15, 0.05)),
        ("8 x 12 x 15 m", "a wind of 18 m/s at 20 m height, z0 = 0.3 m", (20, 0.3)),
        ("8 x 12 x 15 m", "a uniform wind of 18 m/s", None),
        ("80 x 120 x 150 mm", "a wind of 18 m/s", None),
    ],
)
def test_a_building_stands_in_the_atmospheres_wind_unless_it_is_uniform_or_a_model(sizes, wind, profile):
    found = problem_of(f"A building of {sizes} in {wind}. Report the force.").boundaries["far"].wind
    assert (found and (found.height, found.roughness)) == profile


@pytest.mark.parametrize(("noun", "shape"), [("cone", "open"), ("nose cone", "polygon")])
def test_a_cones_drag_includes_its_base_unless_it_is_a_nose(noun, shape):
    request = f"Air at Mach 2 over a {noun} of 15° half angle, 0.1 m long. Drag coefficient?"
    assert problem_of(request).regions["air"].shape.type == shape


def test_a_wall_with_an_area_is_solved_whole():
    request = "A plane wall 0.2 m thick, k = 1 W/m K, 2 m by 3 m. Its faces are at 20 °C and 0 °C. Heat loss?"
    assert problem_of(request).regions["slab"].shape.to == (0.2, 2, 3)
