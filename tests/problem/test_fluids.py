from pytest import approx

from foam_agent.problem.fluids import fluid_properties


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
    assert fluid_properties("water", 100) is None
