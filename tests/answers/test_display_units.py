import pytest

from foam_agent.answers.display_units import UNITS, Units
from foam_agent.answers.quantity import Quantity
from foam_agent.reading.own_units import units_in, units_in_problem_file

SPELT = {"inH₂O": "inH2O", "mmH₂O": "mmH2O", "in": "inch"}
ONLY_FOR_ANSWERS = {"µN", "µN·m", "mN·m", "N·m", "kN·m", "lbf·ft"}


@pytest.mark.parametrize("name", sorted(UNITS.keys() - ONLY_FOR_ANSWERS))
def test_each_factor_agrees_with_the_readers(name):
    assert units_in(f"7 {SPELT.get(name, name)}") == [name]


@pytest.mark.parametrize(
    ("request_text", "value", "band", "unit", "shown"),
    [
        ("air at 68 °F", 373.15, 1, "K", "212.0 ± 1.8 °F"),
        ("at 20 °C, a wall 10 K warmer", 300, 0.5, "K", "26.85 ± 0.50 °C"),
        ("a wall at 350 K", 300, 0.5, "K", "300.00 ± 0.50 K"),
        ("a pipe", 5e-4, 1e-5, "m^3/s", "30.00 ± 0.60 L/min"),
        ("a supply at 3 barg", 2e4, 100, "Pa", "0.2000 ± 0.0010 bar"),
        ("a supply at 3 barg", 12, 0.1, "Pa", "12.00 ± 0.10 Pa"),
        ("12 gpm in 30 ft of hose", 68947.57, 600, "Pa", "10.000 ± 0.088 psi"),
        ("25 mm wide, 2 m long", 0.05, 0.001, "m", "50.0 ± 1.0 mm"),
        ("3 bar", 2, 0.1, "m^2/s^2", "2.00 ± 0.10 m²/s²"),
    ],
)
def test_an_answer_is_shown_in_the_users_unit_or_an_engineers(request_text, value, band, unit, shown):
    answer = Quantity(label="", value=value, uncertainty=band, unit=unit)
    assert Units(units_in(request_text)).answer(answer) == shown


def test_a_problem_file_gives_its_length_unit_values_and_quotes(tmp_path):
    (path := tmp_path / "problem.yaml").write_text(
        "\ufefflength_unit: inch\r\ninlet: {flow_rate: 3 gpm, speed: 2}  # about 11 L/min\r\n"
        "sources:\r\n  a: {kind: stated, quote: at 70 °F}\r\n  b: {kind: derived, reason: on 0.02 m}\r\n"
    )
    assert units_in_problem_file(path) == ["in", "gpm", "°F"]
