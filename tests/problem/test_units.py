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
        ("2 in", [0.0508], "m"),
        ('2"', [0.0508], "m"),
        ("1/2 inch", [0.0127], "m"),
        ('1 1/2"', [0.0381], "m"),
        ("1-1/4 in", [0.03175], "m"),
        ("¾ in", [0.01905], "m"),
        ('2" x 4"', [0.0508, 0.1016], "m"),
        ("6 ft 2 in", [1.8796], "m"),
        ("3 in/s", [0.0762], "m/s"),
        ("2 sq in", [0.00129032], "m^2"),
        ("1/200 s", [0.005], "s"),
        ("SG 0.9", [900], "kg/m^3"),
        ("specific gravity of 1.26", [1260], "kg/m^3"),
        ("5 mW", [0.005], "W"),
        ("100 BTU/h", [29.307107], "W"),
        ("1 Btu/(h ft2 F)", [5.678263], "W/m^2/K"),
        ("1 lb/(ft s)", [1.488164], "Pa*s"),
        ("2 inH2O", [498.1778], "Pa"),
        ("6 uL/min", [1e-10], "m^3/s"),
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


@pytest.mark.parametrize(
    "text",
    [
        "60 in x",
        "Re 100 in a pipe",
        "Re 100 in pipe flow",
        'the patch "inlet 2" is',
        "1 at the top",
        "10 m=0.4",
    ],
)
def test_short_words_are_not_taken_for_units(text):
    assert find_quantities(text)[0].unit == ""


@pytest.mark.parametrize(
    "text", ["a 2 in pipe", "2 in diameter", "D = 2 in for now", "a 2-in tube", "2 in OD"]
)
def test_inches_are_told_from_the_preposition_by_the_words_round_them(text):
    assert find_quantities(text)[0].value == 0.0508


@pytest.mark.parametrize(
    ("text", "pascals", "datum"),
    [
        ("50 psig", 344737.9, "gauge"),
        ("14.7 psia", 101352.9, "absolute"),
        ("-0.5 barg", -5e4, "gauge"),
        ("5 kPa(g)", 5e3, "gauge"),
        ("5 kPa (a)", 5e3, "absolute"),
        ("2 bar abs", 2e5, "absolute"),
        ("1 MPag", 1e6, "gauge"),
        ("20 Pa above ambient", 20, "gauge"),
        ("2 bar", 2e5, None),
    ],
)
def test_a_pressure_keeps_its_datum_and_is_not_shifted(text, pascals, datum):
    (found,) = find_quantities(text)
    assert (found.value, found.datum, found.end) == (pytest.approx(pascals), datum, len(text))


def test_a_number_in_length_follows_the_other_units_or_is_asked_about():
    assert find_quantities("2 in diameter and 20 in length")[1].value == 0.508
    assert "20 inch or 20 m" in find_quantities("a duct 20 in length")[0].doubt
    (count,) = find_quantities("a grid of 20 in length")
    assert (count.value, count.doubt) == (20, "")
    assert find_quantities("diameter 1 in non-dimensional units")[0].value == 1


def test_look_alikes_stay_what_they_are():
    assert [each.written for each in find_quantities("300/350 K")] == [(300,), (350,)]
    assert find_quantities("at 2 bar a jet forms")[0].datum is None
    assert find_quantities("a 30 cm water column")[0].unit == "m"
    assert "relative to air" in find_quantities("natural gas, SG 0.6")[0].doubt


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
