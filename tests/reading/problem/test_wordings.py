"""Kinds of wording, each held against the plain way of saying the same."""

import pytest

from support.wordings import held, problem_of

OIL = "Oil 880 kg/m3, 0.1 Pa s. Torque per metre?"
HOSE = "Water, 13 mm hose, 15 m long. {} Pressure drop?"


@pytest.mark.parametrize(
    ("words", "wall"),
    [
        ("A 50 mm shaft turns in a 52 mm sleeve at 100 rpm.", "inner"),
        ("A 50 mm rotor spins inside an immobile 52 mm housing at 100 rpm.", "inner"),
        ("A shaft of 50 mm diameter turns inside a sleeve of 52 mm bore at 100 rpm.", "inner"),
        ("A shaft of 50 mm diameter, inside a sleeve of 52 mm bore, turns at 100 rpm.", "inner"),
        ("A 50 mm shaft in a 52 mm sleeve rotates at 100 rpm.", "inner"),
        ("A 50 mm shaft in a 52 mm sleeve is turned at 100 rpm.", "inner"),
        ("A 50 mm shaft sits in a 52 mm sleeve and rotates at 100 rpm.", "inner"),
        ("A rotating 50 mm shaft in a 52 mm sleeve at 100 rpm.", "inner"),
        ("A 50 mm shaft sits in a 52 mm sleeve that rotates at 100 rpm.", "outer"),
        ("A 50 mm shaft sits in a 52 mm sleeve, and the sleeve rotates at 100 rpm.", "outer"),
        ("A fixed 50 mm shaft sits in a 52 mm sleeve rotating at 100 rpm.", "outer"),
        ("A 52 mm cup rotates around a 50 mm bob at 100 rpm.", "outer"),
    ],
)
def test_what_turns_is_the_subject_of_the_verb(words, wall):
    boundaries = problem_of(f"{words} {OIL}").boundaries
    assert [name for name, one in boundaries.items() if one.rotation] == [wall]


@pytest.mark.parametrize(
    "words",
    [
        "It fills a 10 L bucket in 30 s.",
        "We collect 40 litres in 2 minutes.",
        "The flow rate was 50 L/min, but now it is 20 L/min.",
    ],
)
def test_a_flow_may_be_timed_or_brought_up_to_date(words):
    assert problem_of(HOSE.format(words)).boundaries["inlet"].flow_rate == pytest.approx(20e-3 / 60)


@pytest.mark.parametrize(
    "sizes",
    [
        "100 mm high and twice as wide, 5 m long",
        "200 mm wide and half as high, 5 m long",
        "100 mm high and 2 times as wide, 5 m long",
        "200 mm wide x 100 mm high x 5 m long",
    ],
)
def test_a_size_may_be_told_by_another(sizes):
    duct = "A duct is {}. Air at 4 m/s. Pressure drop?"
    assert held(duct.format(sizes)) == held(duct.format("100 mm high, 200 mm wide and 5 m long"))


@pytest.mark.parametrize(
    "fluid",
    [
        "Our gloop has a density of 1100 kg/m3 and a viscosity of 5 Pa s.",
        "Gloop flows in it. It is 1100 kg/m3 and 5 Pa s.",
        "It conveys gazpacho. Density 1100 kg/m3, viscosity 5 Pa s.",
        "Purée, 1100 kg/m3 and 5 Pa s.",
    ],
)
def test_a_fluid_whose_properties_are_given_may_have_any_name(fluid):
    pipe = "A 25 mm pipe, 2 m long, 0.1 m/s. {} Pressure drop?"
    assert held(pipe.format(fluid)) == held(pipe.format("Oil, 1100 kg/m3 and 5 Pa s."))


@pytest.mark.parametrize("verb", ["trickles", "sweeps", "is squeezed", "is infused", "races"])
def test_any_verb_of_flowing_will_do(verb):
    tube = "Water {} through a 2 mm tube, 1 m long, at 5 mL/min. Pressure drop?"
    assert held(tube.format(verb)) == held(tube.format("flows"))


def test_a_venturi_has_a_length_for_each_part():
    problem = problem_of(
        "Venturi: 100 mm inlet, converging over 150 mm to a 50 mm throat 30 mm long, then widening to 100 mm"
        " over 400 mm. Water at 1 m/s. Pressure drop?"
    )
    assert [x for x, _ in problem.regions["water"].shape.points[2:]] == pytest.approx([0.58, 0.18, 0.15, 0])
