import math

import pytest

from foam_agent import RefusedError
from foam_agent.build.compiler.caveats import caveats
from foam_agent.build.compiler.gas.numerics import solver
from foam_agent.build.compiler.physics import set_up
from foam_agent.build.compiler.regime import Observed
from support.problems import setup_from

THROAT = """\
dimensions: axisymmetric
length_unit: mm
regions:
  gas:
    fluid: {name: air}
    shape: {type: polygon, points: [[0, 0], [90, 0], [90, 10], [30, 7], [0, 14]]}
boundaries:
  supply: {at: x_min, type: inlet, speed: 5}
  exit: {at: x_max, type: outlet}
"""


def driven(drive, folder, outlet=""):
    return setup_from(
        THROAT.replace("speed: 5", drive).replace("type: outlet", f"type: outlet{outlet}"), folder
    )


@pytest.mark.parametrize(
    ("drive", "expected"),
    [
        ("speed: 5", None),
        ("total_pressure: 500 Pa", None),
        ("speed: 35", "rhoSimpleFoam"),
        ("total_pressure: 5.5 kPa", "rhoSimpleFoam"),
        ("total_pressure: 4 bar", "rhoPimpleFoam"),
        ("mass_flow_rate: 0.2", "rhoPimpleFoam"),
        ("speed: 900", "rhoCentralFoam"),
    ],
)
def test_the_mach_number_in_the_throat_chooses_the_equations(drive, expected, tmp_path):
    regime = driven(drive, tmp_path).regime
    assert (regime.gas and solver(regime, regime.gas)) == expected
    assert ("physics.compressible" in regime.sources) == bool(expected)


def test_a_gas_that_turns_out_to_be_fast_is_handed_on(tmp_path):
    slow = driven("speed: 5", tmp_path)
    assert set_up(slow.problem, slow.geometry, Observed(mach=0.5)).regime.physics == "compressible"


@pytest.mark.parametrize(
    ("supply", "outlet", "total", "back"),
    [
        ("4 bar", ", pressure: 2 bar", 4e5, 2e5),
        ("4 barg", "", 501325, 101325),
        ("4 bar", ", pressure: 0", 501325, 101325),
        ("30 kPa", "", 131325, 101325),
    ],
)
def test_a_pressure_is_absolute_unless_it_cannot_be(supply, outlet, total, back, tmp_path):
    flow = driven(f"total_pressure: {supply}", tmp_path, outlet).regime.gas
    assert (flow.inflow.total_pressure, flow.back_pressure) == pytest.approx((total, back))


def test_a_choked_throat_passes_what_theory_gives(tmp_path):
    flow = driven("total_pressure: 6 bar, total_temperature: 350 K", tmp_path).regime.gas
    exact = 0.04042 * 6e5 / math.sqrt(350) * 7**2 / 14**2
    assert flow.inflow.mass_flux == pytest.approx(exact, rel=0.02)


@pytest.mark.parametrize(
    ("drive", "outlet", "words"),
    [
        ("speed: 100", "", "chokes"),
        ("total_pressure: 30 kPa", ", pressure: 5 kPa", "gauge or absolute"),
        ("total_pressure: 1 bara, total_temperature: 300", ", pressure: 2 bara", "not over"),
        ("reynolds: 70000", "", "mass_flow_rate in place of reynolds"),
        (
            "total_pressure: 4 bar",
            ", pressure: 2 bar}\n  vent: {at: {near: [60, 8.5]}, type: opening",
            "its own pressure",
        ),
        ("speed: 35, profile: developed", "", "developed inlet with a compressible gas"),
        (
            "mach: 2",
            "}\n  hot: {at: {near: [60, 8.5]}, type: wall, temperature: 500",
            "heat transfer with a compressible",
        ),
    ],
)
def test_what_cannot_be_solved_is_refused_by_name(drive, outlet, words, tmp_path):
    with pytest.raises(RefusedError, match=words):
        driven(drive, tmp_path, outlet)


def test_the_temperature_of_a_fast_gas_is_a_matter_of_gas_dynamics(tmp_path):
    asked = "}\nanswers: {cold: {type: mean, field: temperature, boundary: exit}"
    assert driven("total_pressure: 4 bar", tmp_path, asked).regime.physics == "compressible"


def test_a_conical_duct_has_its_exact_volume(tmp_path):
    frustums = math.pi / 3 * (30 * (14**2 + 14 * 7 + 7**2) + 60 * (7**2 + 7 * 10 + 10**2))
    assert driven("speed: 5", tmp_path).geometry.volume() == pytest.approx(frustums * 1e-9)


def test_a_dense_gas_is_doubted(tmp_path):
    text = THROAT.replace("air", "carbon dioxide").replace("speed: 5", "total_pressure: 30 bar")
    assert any("times as dense" in each.message for each in caveats(setup_from(text, tmp_path)))
