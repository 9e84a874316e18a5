import pytest
from hypothesis import given
from hypothesis import strategies as st

from foam_agent.protocols import Context
from foam_agent.reading.claims import with_unclaimed_numbers
from foam_agent.reading.rules.pictures import read_pictures
from foam_agent.reading.rules.reasoner import RulesReasoner
from support.running import CAVITY


@pytest.mark.parametrize(
    ("phrase", "field", "times", "planes"),
    [
        ("Visualize the magnitude of velocity ('U') along the X-Y plane", "U", [], []),
        ("SHOW THE PRESSURE at 0,3 s and 600 ms on the plane z = 5 mm", "p", [0.3, 0.6], [0.005]),
        ("plot alpha.oil at t=1 and vorticity at the final time", None, [1], []),
        ("make a GIF of the free surface", None, [], []),
    ],
)
def test_a_phrase_is_read_with_its_times_and_planes(phrase, field, times, planes):
    (read,) = read_pictures(f"A channel.\r\n{phrase}. Use 4 cores.", ["alpha.oil"])
    assert (read.quote, read.field, read.planes) == (phrase, field, pytest.approx(planes))
    assert read.times == pytest.approx(times)


@pytest.mark.parametrize(
    "phrase",
    [
        "show the pressure drop",
        "do not plot the pressure",
        "show U in red",
        "show U at 3 m/s",
        "plot U over time",
    ],
)
def test_a_phrase_with_any_other_word_is_left_to_the_main_grammar(phrase):
    assert read_pictures(phrase, ["U"]) == []


def test_a_pictures_time_is_not_taken_for_the_end_time(template):
    request = "The lid moves at 2 m/s. Show the velocity and the mesh at t = 0.2 s."
    read = RulesReasoner().read(Context(request, template(CAVITY), None)).requirements
    assert sorted(each.kind for each in with_unclaimed_numbers(request, read)) == ["boundary_value", "output"]


@given(
    st.lists(
        st.sampled_from(
            [
                "and",
                ",",
                "U",
                "t =",
                "x =",
                "2",
                "1e999",
                "3 s",
                "x-x plane",
                "along y",
                "mesh",
                "end",
                "slice",
                "é",
            ]
        ),
        max_size=9,
    )
)
def test_any_words_give_quotes_from_the_request(words):
    request = " ".join(["show", *words])
    assert all(read.quote in request for read in read_pictures(request, ["U"]))
