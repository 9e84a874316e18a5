import pytest
from numpy.polynomial import Polynomial

from foam_agent import RefusedError
from foam_agent.build.compiler.caveats import caveats
from foam_agent.build.compiler.thermal.properties import fluid_thermo
from foam_agent.problem.fluids import fluid_properties
from foam_agent.problem.solids import solid_names, solid_properties
from support.problems import setup_from

TUBE = """\
dimensions: axisymmetric
length_unit: mm
regions:
  coolant:
    fluid: {name: water}
    shape: {type: box, from: [0, 0], to: [200, 4]}
boundaries:
  inlet: {at: x_min, type: inlet, speed: 0.1, temperature: 30 degC}
  outlet: {at: x_max, type: outlet}
  heater: {at: y_max, type: wall, heat: 100 W}
"""
BOX = """\
dimensions: 2d
regions:
  air:
    fluid: {name: air}
    shape: {type: box, from: [0, 0], to: [0.05, 0.05]}
boundaries:
  warm: {at: x_min, type: wall, temperature: 310 K}
  cool: {at: x_max, type: wall, temperature: 290 K}
physics: {gravity: [0, -9.81]}
"""
SLAB = """\
dimensions: 2d
regions:
  slab:
    solid: {name: copper}
    shape: {type: box, from: [0, 0], to: [0.05, 0.05]}
    heat: 5 W
boundaries:
  cool: {at: x_max, type: wall, temperature: 290 K}
"""


@pytest.mark.parametrize(
    ("side", "rayleigh", "turbulence"), [(0.05, 2.33e5, None), (2, 1.49e10, "kOmegaSST")]
)
def test_the_rayleigh_number_chooses_the_turbulence(side, rayleigh, turbulence, tmp_path):
    regime = setup_from(BOX.replace("0.05", str(side)), tmp_path).regime
    assert regime.heat.rayleigh == pytest.approx(rayleigh, rel=0.02)
    assert (regime.turbulence, regime.wall_functions) == (turbulence, False)


@pytest.mark.parametrize(
    ("gap", "rayleigh", "turbulence"), [(0.012, 3.2e3, None), (0.08, 9.6e5, "kOmegaSST")]
)
def test_a_tall_slot_has_its_rayleigh_number_on_its_gap(gap, rayleigh, turbulence, tmp_path):
    regime = setup_from(BOX.replace("[0.05, 0.05]", f"[{gap}, 2.2]"), tmp_path).regime
    assert (regime.heat.rayleigh, regime.drive.length) == pytest.approx((rayleigh, gap), rel=0.02)
    assert regime.turbulence == turbulence
    assert "on the gap" in regime.summary


def test_a_cube_has_its_rayleigh_number_on_its_height(tmp_path):
    text = BOX.replace("2d", "3d").replace("[0, 0], to: [0.05, 0.05]", "[0, 0, 0], to: [0.05, 0.05, 0.05]")
    assert setup_from(text, tmp_path).heat.rayleigh == pytest.approx(2.33e5, rel=0.02)


@pytest.mark.parametrize(
    "changed",
    ["temperature: 30 degC}", "temperature: 400}\nphysics: {gravity: [-9.81, 0]}"],
    ids=["at one temperature", "warm, with gravity"],
)
def test_a_slow_ideal_gas_keeps_its_viscosity_and_its_weight(changed, tmp_path):
    gas = "ideal_gas: {gamma: 1.4, gas_constant: 287}, viscosity: 2e-5, conductivity: 0.03"
    text = TUBE.replace("name: water", gas).replace("heat: 100 W}", changed)
    if "gravity" in changed:
        text = text.replace("type: wall,", "type: inlet, speed: 0.001,")
    regime = setup_from(text, tmp_path).regime
    assert (regime.physics, regime.fluid.is_inviscid) == ("thermal", False)
    assert bool(regime.heat.richardson) == ("gravity" in changed)


def test_a_named_liquid_follows_its_temperature_but_for_what_is_stated(tmp_path):
    material = setup_from(
        TUBE.replace("name: water", "name: water, conductivity: 0.5"), tmp_path
    ).heat.material
    assert material.at("viscosity", 345) == pytest.approx(
        fluid_properties("water", 345).dynamic_viscosity, rel=0.005
    )
    assert material.at("conductivity", 345) == material.at("conductivity", 300) == 0.5


def test_a_gas_is_taken_at_the_outlets_pressure(tmp_path):
    text = (
        TUBE.replace("water", "air")
        .replace("100 W", "0.2 W")
        .replace("type: outlet", "type: outlet, pressure: 2 bar")
    )
    thermo = fluid_thermo(setup_from(text, tmp_path).heat)
    density = Polynomial(thermo["mixture"]["equationOfState"]["rhoCoeffs<8>"])
    assert density(320) == pytest.approx(301325 / 287.05 / 320, rel=0.002)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TUBE.replace("100 W", "2 kW"), "boils at 100 °C"),
        (TUBE.replace("100 W", "-1 kW"), "freezes at 0 °C"),
        (TUBE.replace("water", "air").replace("speed: 0.1", "speed: 200"), "compressible gas"),
        (TUBE.replace("name: water", "density: 900, viscosity: 0.1"), "needs its heat_capacity"),
        (BOX.replace("physics: {gravity: [0, -9.81]}\n", ""), "physics.gravity"),
        (SLAB.replace("temperature: 290 K", "heat_flux: -100"), "nothing sets this region's temperature"),
        (TUBE + "physics: {gravity: [0, -9.81]}", "only pull along the x axis"),
        (TUBE + "physics: {radiation: true}", "needs radiation"),
        (SLAB.replace("copper", "coper"), "not a known solid.*copper"),
        (SLAB.replace("type: wall, temperature", "type: inlet, speed: 1, temperature"), "no fluid can cross"),
    ],
)
def test_what_cannot_be_solved_is_refused_with_its_cause(text, cause, tmp_path):
    with pytest.raises(RefusedError, match=cause):
        setup_from(text, tmp_path)


@pytest.mark.parametrize(("wall", "doubts"), [("100 degC", []), ("130 degC", ["phase_changes"])])
def test_a_wall_past_boiling_is_a_doubt_before_the_solve(wall, doubts, tmp_path):
    found = caveats(setup_from(TUBE.replace("heat: 100 W", f"temperature: {wall}"), tmp_path))
    assert [finding.code for finding in found if finding.severity == "doubt"] == doubts


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("heat: 100 W", "heat: 100 W, roughness: 0.3 mm", "rough"),
        (
            "name: water",
            "density: 900, viscosity: 4e-4, conductivity: 80, heat_capacity: 1300",
            "liquid metal",
        ),
    ],
)
def test_heat_that_the_law_of_the_wall_does_not_describe_is_a_doubt(old, new, words, tmp_path):
    found = caveats(setup_from(TUBE.replace("speed: 0.1", "speed: 5").replace(old, new), tmp_path))
    assert [words in finding.message for finding in found if finding.severity == "doubt"] == [True]


def test_solids_are_known_by_their_usual_names_and_never_by_a_near_one():
    assert all(solid_properties(name).conductivity > 0 for name in solid_names())
    assert (
        solid_properties("6061 Aluminum")
        == solid_properties("aluminium 6061")
        != solid_properties("aluminium")
    )
    assert solid_properties("FR4") == solid_properties("fr-4") is not None
    assert solid_properties("aluminium 5083") is None
    assert (solid_properties("steel").conductivity, solid_properties("steel").density) == (50, 7800)


@pytest.mark.parametrize(
    ("wall", "answer", "is_resolved"),
    [
        ("temperature: 80 degC", "type: nusselt, boundary: heater", True),
        ("temperature: 5 degC", "type: mean, field: temperature, boundary: outlet", True),
        ("temperature: 35 degC", "type: nusselt, boundary: heater", False),
        ("temperature: 80 degC", "type: pressure_drop, from: inlet, to: outlet", False),
        ("heat: 5 kW", "type: maximum, field: temperature", True),
        ("heat: 5 kW", "type: mean, field: temperature, boundary: outlet", False),
    ],
)
def test_a_wall_is_resolved_where_an_answer_hangs_on_a_changing_viscosity(
    wall, answer, is_resolved, tmp_path
):
    text = TUBE.replace("speed: 0.1", "speed: 5").replace("heat: 100 W", wall)
    regime = setup_from(f"{text}answers: {{wanted: {{{answer}}}}}\n", tmp_path).regime
    assert regime.turbulence and regime.wall_functions != is_resolved
