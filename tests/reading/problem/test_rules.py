import runpy
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foam_agent.problem.file import parse_problem, problem_text, stated_values
from foam_agent.reading.problem.rules import read_by_rules
from foam_agent.reading.problem.vocabulary import vocabulary

BENCHMARKS = Path(__file__).parents[3] / "benchmarks"
WORDINGS = {
    f"{file.stem}/{name}": expected
    for file in sorted((BENCHMARKS / "problem_requests").glob("*.toml"))
    for name, expected in tomllib.loads(file.read_text()).items()
}
PIPE = "Water at 30 °C flows at 1.5 m/s through a 40 mm pipe, 6 m long. Report the pressure drop."


@pytest.fixture(scope="module")
def score():
    return runpy.run_path(str(BENCHMARKS / "score_problems.py"))["score"]


@pytest.mark.parametrize("name", WORDINGS)
def test_a_wording_means_what_it_says(score, name):
    outcome, why = score(WORDINGS[name])
    assert outcome == ("reported" if WORDINGS[name].get("is_beyond_the_rules") else "right"), why


def test_each_value_keeps_its_quote_or_its_reason():
    problem = read_by_rules(PIPE).problem
    sources, values = problem.sources, stated_values(problem)
    assert all(source.value == values[key] for key, source in sources.items())
    assert (sources["boundaries.inlet.speed"].kind, sources["dimensions"].kind) == ("stated", "derived")
    assert "1.5 m/s" in sources["boundaries.inlet.speed"].quote
    assert "40 mm" in sources["regions.water.shape.to"].quote
    assert sources["boundaries.inlet.profile"].kind == "assumed"


def test_the_problem_is_the_same_after_a_trip_through_its_file():
    problem = read_by_rules(PIPE).problem
    assert stated_values(parse_problem(problem_text(problem))) == stated_values(problem)


def test_a_draft_loads_once_its_gaps_are_filled():
    reading = read_by_rules("Water at 1.5 m/s through a 40 mm pipe with a kink. Report the pressure drop.")
    assert (reading.problem, reading.unread, reading.questions) == (None, ("kink",), ("How long is it?",))
    assert parse_problem(reading.draft.replace("'?'", "6 m")).regions["water"].shape.to == (6, 0.02)


@pytest.mark.parametrize(
    ("speed", "profile"), [("1.5 m/s", "developed"), ("1 cm/s", "uniform"), ("a uniform 1.5 m/s", "uniform")]
)
def test_unless_told_a_turbulent_line_is_developed_and_a_laminar_one_is_not(speed, profile):
    assert read_by_rules(PIPE.replace("1.5 m/s", speed)).problem.boundaries["inlet"].profile == profile


def test_what_is_said_in_openfoams_terms_goes_on_top():
    reading = read_by_rules(f"{PIPE} Run 400 iterations on 2 cores. Plot the pressure.")
    control, resources, picture = reading.statements
    assert reading.is_complete
    assert (control.setting, control.value, resources.cores, picture.field) == ("end", 400, 2, "p")


def test_a_number_that_cannot_be_given_leaves_the_others_to_be_solved_in_doubt():
    reading = read_by_rules(PIPE.replace("drop", "drop and the pumping power"))
    assert list(reading.problem.answers) == ["pressure_drop"]
    assert [(one.kind, one.quote) for one in reading.statements] == [("statement", "pumping power")]


@pytest.mark.parametrize("saved", [str.upper, str.lower, lambda text: text.replace(". ", ".\n\n")])
def test_letter_case_and_empty_lines_change_nothing(saved):
    ours, theirs = (
        read_by_rules(text).problem.model_dump(exclude={"title", "sources"}) for text in (PIPE, saved(PIPE))
    )
    assert ours == theirs


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.integers(0, len(PIPE.split())), st.sampled_from(["zorbled", "7.3", "13 mm", "9 m/s", "77 °C", "not"])
)
def test_nothing_that_is_slipped_in_is_passed_over(place, extra):
    words = PIPE.split()
    reading = read_by_rules(" ".join([*words[:place], extra, *words[place:]]))
    is_noticed = not reading.is_complete or reading.statements
    assert is_noticed or reading.problem.model_dump(exclude={"title", "sources"}) != _held(PIPE)


def _held(request):
    return read_by_rules(request).problem.model_dump(exclude={"title", "sources"})


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.data())
def test_a_garbled_request_is_read_or_questioned_and_never_crashes(data):
    words = data.draw(st.sampled_from([one["request"] for one in WORDINGS.values()])).split(" ")
    known = st.sampled_from([" ".join(phrase) for phrase in vocabulary().senses])
    for _ in range(data.draw(st.integers(1, 3))):
        place = data.draw(st.integers(0, len(words) - 1))
        words[place] = data.draw(
            known | st.sampled_from(["0", "-3", "1e300", "(1, 2)", "2 x 3 mm", "", "1 to 2"])
        )
    reading = read_by_rules(" ".join(words))
    assert reading.problem or reading.questions or reading.for_tutorial
