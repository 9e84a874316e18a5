import pytest
from hypothesis import given
from hypothesis import strategies as st

from foam_agent.answers.display_units import Units
from foam_agent.report.measures import restated

CUSTOMARY = Units(["in", "°F"])


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("on a diameter of 0.0508 m and 0.3048 m/s.", "on a diameter of 2 in and 1 ft/s."),
        ("water at 20 °C and 101,325 Pa", "water at 68 °F and 14.7 psi"),
        ("reaches 15.56 °C, but boils at 100 °C", "reaches 60 °F, but boils at 212 °F"),
        ("reaches from 273.15 to 373.15 K", "reaches from 32 to 212 °F"),
        ("the bulk at 273.15 and 283.15 K; difference 10 K", "the bulk at 32 and 50 °F; difference 18 °F"),
        ("at (0.0254, -0.0508, 0) m, in plate", "at (1, -2, 0) in, in plate"),
        ("box 0.254 x 0.0254 m; area 0.00064516 m^2", "box 10 x 1 in; area 1 in²"),
        ("a speed of 2.743 m/s", "a speed of 9 ft/s"),
        ("Re is 2.538e+04", "Re is 25,380"),
    ],
)
def test_a_measure_is_restated(message, shown):
    assert restated(message, CUSTOMARY) == shown


@pytest.mark.parametrize(
    "message",
    [
        "Re 100 and 0.5 m/s",
        "a rise of 16 K",
        "0.001 Pa s, 9.81 m/s^2, 1e-06 m²/s, 0.6 W/(m K), 3 N m, 0.07 N/m and 5 meshes",
        "0.5 ± 0.1 m",
        'patch_2 m, “2 m long”, "at 300 K" and `size: 1 m`',
    ],
)
def test_what_could_be_misread_stays(message):
    assert restated(message, CUSTOMARY) == message


@given(st.floats(1e-9, 1e3), st.sampled_from(["m", "m/s", "Pa", "N", "W", "m^3/s"]))
def test_a_restated_value_is_the_one_that_an_answer_would_show(value, si):
    value, units = float(f"{value:.4g}"), Units(["mm", "bar"])
    number, name = restated(f"{value:g} {si}", units).split()
    unit = units.for_values(si, [value])
    assert (float(number.replace(",", "")), name) == (pytest.approx(unit.of(value), rel=5e-3), unit.name)
