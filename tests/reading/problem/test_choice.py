import tomllib
from pathlib import Path

import pytest

from foam_agent.problem.requirements import Boundary, BoundaryValue, Fluid, Statement
from foam_agent.reading.problem.choice import choose_builder, not_understood, with_unread_of
from foam_agent.reading.problem.rules import read_by_rules

TUNING = Path(__file__).parents[3] / "benchmarks" / "requests" / "tuned.toml"
PIPE = "Water at 1 m/s in a 20 mm pipe, 2 m long"
ASKED = ". Report the pressure drop."


@pytest.mark.parametrize(
    ("request_", "builder"),
    [
        (PIPE + ASKED, "compiler"),
        (PIPE, "compiler"),
        (f"{PIPE}, with a kink{ASKED}", "none"),
        (f"{PIPE}, with pimpleFoam{ASKED}", "tutorial"),
        (f"{PIPE}, nCorrectors 3{ASKED}", "tutorial"),
        (f"{PIPE}, with a fuel spray{ASKED}", "tutorial"),
        ("Flow past a cylinder at Re = 80", "tutorial"),
        ("Flow past a cylinder at Re = 80. Report the drag coefficient.", "compiler"),
        ("Lid-driven cavity, 0.2 m square, lid at 1 m/s, Re = 50", "tutorial"),
        ("Lid-driven cavity at Re = 50. Report the force on the lid.", "tutorial"),
    ],
)
def test_the_builder_follows_from_what_is_asked_and_what_is_leant_on(request_, builder):
    assert choose_builder(read_by_rules(request_)).builder == builder


def test_requests_for_known_cases_stay_with_the_tutorial_builder():
    readings = {
        name: read_by_rules(one["request"]) for name, one in tomllib.loads(TUNING.read_text()).items()
    }
    others = [name for name, reading in readings.items() if choose_builder(reading).builder != "tutorial"]
    # That one is a whole problem, with a channel of its own.
    assert others == ["parabolic"]


@pytest.mark.parametrize(
    "words", ["Results are output every 20 time steps", "A beam with an end load", "Set nu to 0.1"]
)
def test_a_quantity_that_is_only_mentioned_is_not_asked_for(words):
    assert not read_by_rules(f"Use solidDisplacementFoam. {words}.").asks_answer


def test_anyway_compiles_with_each_unread_clause_as_a_doubt():
    choice = choose_builder(read_by_rules(f"{PIPE}, with a kink{ASKED}"), anyway=True)
    assert (choice.builder, choice.statements) == ("compiler", (Statement(quote="kink"),))


def test_what_the_compiler_lacks_is_not_solved_as_something_else(tmp_path):
    reading = read_by_rules(PIPE + ASKED)
    assert choose_builder(reading, "a solid").builder == "none"
    assert "lacks a solid" in str(not_understood(reading, tmp_path, has_model=True, lacks="a solid"))


@pytest.mark.parametrize(("asked", "stops"), [("", False), (" Report the force on the lid.", True)])
def test_a_known_case_with_an_unread_clause_stops_only_if_a_number_is_asked(asked, stops):
    reading = read_by_rules(f"Lid-driven cavity with a kink.{asked}")
    assert bool(with_unread_of(reading, [Statement(quote="with a kink")])) == stops
    assert bool(with_unread_of(reading, [], unshown=["kink"])) == stops


def test_a_stop_on_missing_physics_says_what_was_read_and_drafts_it():
    reading = read_by_rules("Boiling water flows through a pipe at 2 m/s. What is the pressure drop?")
    speed = BoundaryValue(quote="at 2 m/s", boundary=Boundary(role="inlet"), field="U", value=[2], unit="m/s")
    read = [speed, Fluid(quote="water", name="water"), Statement(quote="Boiling water")]
    stop = with_unread_of(reading.model_copy(update={"draft": "", "asks_answer": True}), read, ["Boiling"])
    assert stop.unread == ("Boiling water",)
    assert 'boundary value: inlet U 2 m/s, from "at 2 m/s"' in stop.understood
    assert "{name: water}" in stop.draft and "speed: 2" in stop.draft
