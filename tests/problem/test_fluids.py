import os
import subprocess
import sys

import pytest
from pytest import approx

from foam_agent.problem.fluids import (
    PhaseError,
    boiling_temperature,
    expected_phase,
    fluid_names,
    fluid_properties,
)


def test_water_at_room_temperature_has_its_handbook_values():
    water = fluid_properties("Water")
    assert water.liquid
    assert (water.density, water.kinematic_viscosity, water.prandtl) == approx(
        (998.2, 1.004e-6, 7.0), rel=0.005
    )


def test_steam_is_a_gas_and_a_gas_follows_its_pressure():
    assert not fluid_properties("steam").liquid
    assert fluid_properties("carbon dioxide", 300, 2e5).density == approx(3.56, rel=0.01)


def test_an_unknown_fluid_or_state_has_no_properties():
    assert fluid_properties("honey") is None
    assert fluid_properties("Therminol 66", 900) is None


@pytest.mark.parametrize(
    ("state", "liquid", "density"),
    [
        (("liquid water", 373.15), True, 958.4),
        (("steam", 372.15), False, 0.599),
        (("water", 273.15), True, 999.8),
        (("water", 423.15, 1e6), True, 917.3),
        (("liquid nitrogen",), True, 808),
        (("carbon dioxide", 313.15, 1e7), True, 628.6),
        (("50% ethylene glycol",), True, 1065),
        (("ethylene glycol, 50% by volume",), True, 1073),
    ],
)
def test_a_named_or_expected_phase_holds(state, liquid, density):
    found = fluid_properties(*state)
    assert (found.liquid, found.density) == (liquid, approx(density, rel=0.005))


@pytest.mark.parametrize(
    ("state", "question"),
    [
        (("water", 373.15), "liquid or a gas.*99.97 °C.*'liquid water'"),
        (("liquid water", 423.15), "pressure above 476,"),
        (("steam", 300), "pressure below 3,5"),
        (("R134a", 293.15, 1e6), "liquid or a gas"),
        (("seawater", 390), "liquid or a gas"),
        (("water", 268.15), "freezes at 0.01 °C"),
        (("water", 20), "write 20 °C"),
        (("30% propylene glycol", 250), "freezes"),
    ],
)
def test_the_unexpected_side_of_boiling_or_freezing_is_asked_about(state, question):
    with pytest.raises(PhaseError, match=question):
        fluid_properties(*state)


def test_boiling_follows_the_pressure():
    assert boiling_temperature("water", 2e5) == approx(393.36, abs=0.01)
    assert boiling_temperature("water", 3e7) is None


def test_every_listed_name_is_known():
    assert {expected_phase(name) for name in fluid_names()} == {"liquid", "gas"}


def test_a_second_process_needs_no_coolprop_even_after_a_torn_write(tmp_path):
    script = (
        "import sys; from foam_agent.problem.fluids import fluid_properties as f;"
        "print(round(f('water').density), 'CoolProp' in sys.modules)"
    )

    def run():
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).split()

    assert run() == ["998", "True"]
    with next(tmp_path.rglob("coolprop-*")).open("a") as cache:
        cache.write('{"torn')
    assert run() == ["998", "False"]
