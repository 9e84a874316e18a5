import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foam_agent.problem.unit_names import dimensions_of, si_name
from foam_agent.problem.units import find_quantities


@pytest.mark.parametrize(
    ("text", "values", "unit"),
    [
        ("54 km/h", [15], "m/s"),
        ("50 CM/S", [0.5], "m/s"),
        ("2 metres per second", [2], "m/s"),
        ("0,5 m/s", [0.5], "m/s"),
        ("2×10⁻³ m²/s", [2e-3], "m^2/s"),
        ("1.5 x 10^-5 m2/s", [1.5e-5], "m^2/s"),
        ("15 cSt", [1.5e-5], "m^2/s"),
        ("1 mPa·s", [1e-3], "Pa*s"),
        ("1e-3 Pa s", [1e-3], "Pa*s"),
        ("32 mN/m", [0.032], "N/m"),
        ("−10 °C", [263.15], "K"),
        ("68 degrees Fahrenheit", [293.15], "K"),
        ("2 bar", [2e5], "Pa"),
        ("60 rpm", [2 * math.pi], "rad/s"),
        ("1005 J/(kg K)", [1005], "J/kg/K"),
        ("0.6 W/mK", [0.6], "W/m/K"),
        ("870 kg m-3", [870], "kg/m^3"),
        ("3e-3 1/K", [3e-3], "1/K"),
        ("5%", [0.05], "1"),
        ("10,000", [1e4], ""),
        ("1 000 000", [1e6], ""),
        ("twenty-five", [25], ""),
        ("half a second", [0.5], "s"),
        ("20X20", [20, 20], ""),
        ("40 by 30", [40, 30], ""),
        ("20 x 10 cm", [0.2, 0.1], "m"),
        ("0 to 500 ms", [0, 0.5], "s"),
        ("(2.6,-0.5,0) m/s", [2.6, -0.5, 0], "m/s"),
        ("(0,5 0 0)", [0.5, 0, 0], ""),
    ],
)
def test_a_quantity_is_read_whole_and_in_si(text, values, unit):
    (found,) = find_quantities(f"take {text}, please")
    assert (list(found.values), found.unit) == (pytest.approx(values), unit)
    assert (found.start, found.end) == (5, 5 + len(text))


@pytest.mark.parametrize(
    "text", ["CH4 and O2", "a 2-D two-phase flow", "zero-gradient", "1. Inlet\n2) Outlet"]
)
def test_digits_in_names_and_list_marks_are_no_quantities(text):
    assert find_quantities(text) == []


@pytest.mark.parametrize("text", ["60 in x", "1 at the top", "10 m=0.4"])
def test_short_words_are_not_taken_for_units(text):
    assert find_quantities(text)[0].unit == ""


def test_a_comma_before_three_digits_is_settled_by_the_other_numbers_or_doubted():
    assert find_quantities("1,225 kg/m3 and 0,5 m/s")[0].value == 1.225
    assert find_quantities("1,225 kg/m3 and 0.5 m/s")[0].value == 1225
    assert "1225 or 1.225" in find_quantities("1,225 kg/m3")[0].doubt


@given(st.tuples(*[st.integers(-3, 3)] * 5))
def test_the_name_of_an_si_unit_reads_back_as_its_dimensions(dimensions):
    assert dimensions_of(si_name(dimensions)) == dimensions


@given(st.floats(-1e12, 1e12), st.sampled_from(["{:.6g}", "{:.6e}", "{:.6E}"]))
def test_any_printed_number_reads_back(number, style):
    text = style.format(number)
    assert find_quantities(f"U = {text} m/s")[0].value == pytest.approx(float(text))


@given(st.text("0123456789.,eE-+x×^()/ msKkg°C²⁻%\n", max_size=60) | st.text(max_size=60))
def test_any_text_gives_finite_quantities_in_order(text):
    found = find_quantities(text)
    edges = [edge for quantity in found for edge in (quantity.start, quantity.end)]
    assert edges == sorted(edges)
    assert all(math.isfinite(value) for quantity in found for value in quantity.values)
