"""Corrections, denials, differences and gallons, beside wordings that must not pass for one."""

import pytest

from foam_agent.reading.problem.choice import choose_builder
from foam_agent.reading.problem.rules import read_by_rules

PIPE = "Water at 1 m/s in a 20 mm pipe, 2 m long. {} Pressure drop?"
HEATED = "Air enters a 30 mm pipe, 2 m long, at 300 K and 9 m/s. {} Outlet temperature?"
ROD = "A 10 mm {} tube, 1 m long. Water flows in the gap at 0.1 m/s. Pressure drop?"


@pytest.mark.parametrize(
    ("words", "kelvin"),
    [("18 F colder than the inlet", 290), ("20 °C above the incoming air", 320)],
)
def test_a_difference_has_no_offset(words, kelvin):
    reading = read_by_rules(HEATED.format(f"The wall is {words}."))
    assert reading.is_complete
    assert reading.problem.boundaries["wall"].temperature == pytest.approx(kelvin)


@pytest.mark.parametrize(
    ("words", "litres"),
    [("UK gal/min", 4.54609), ("gpm (imperial)", 4.54609), ("US gallons per minute", 3.785412)],
)
def test_a_gallon_is_of_the_country_named(words, litres):
    problem = read_by_rules(PIPE.format("").replace("1 m/s", f"6 {words}")).problem
    assert problem.boundaries["inlet"].flow_rate == pytest.approx(litres / 1e4)


def test_a_cavity_of_its_own_is_probed_at_its_centre():
    reading = read_by_rules("Water in a 40 x 20 mm cavity, lid at 1 cm/s. Velocity at the centre?")
    assert choose_builder(reading).builder == "compiler"
    assert reading.problem.answers["probe_Ux"].at == pytest.approx((0.02, 0.01))


@pytest.mark.parametrize(
    "request_",
    [
        HEATED.format("The wall is 90 C hotter."),
        HEATED.format("The wall is 90 K hotter than that."),
        HEATED.format("The wall is 70 C above ambient."),
        HEATED.format("The air leaves 5 K hotter than the inlet."),
        PIPE.format("Correction: 3 m."),
        PIPE.format("Entrance correction: length 0.2 m."),
        PIPE.format("Don't use k-epsilon."),
        PIPE.format("Neither k-epsilon nor k-omega."),
        PIPE.format("Don't ignore cavitation."),
        PIPE.format("Make sure there is no cavitation."),
        PIPE.format("The pipe is old."),
        PIPE.format("").replace("2 m long", "2000 mm long, sorry, 40 mm"),
        PIPE.format("").replace("20 mm", "20 mils"),
        ROD.format("rod is centred inside a 30 mm OD"),
        ROD.format("rod lies across the middle of a 30 mm"),
        "Water at 3 bar pushes through a 2 mm pipe, 1 m long. Flow rate?",
        "Water in a 40 mm square cavity, lid at 1 cm/s. Velocity at the centre of the lid?",
    ],
)
def test_what_could_be_meant_in_two_ways_is_not_compiled(request_):
    assert choose_builder(read_by_rules(request_)).builder != "compiler"
