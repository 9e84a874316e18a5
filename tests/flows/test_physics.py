"""Whole runs of a gas, a free surface and a rotor, each with an exact answer."""

import math
from pathlib import Path

import pytest

from foam_agent import simulate
from foam_agent.problem.file import parse_problem

pytestmark = pytest.mark.usefixtures("prefect_server")

SUITE = Path(__file__).parents[2] / "benchmarks" / "problems"
LAYERS = """\
dimensions: 2d
regions:
  tank:
    fluid: {density: 800, viscosity: 0.1}
    shape: {type: box, from: [1, 2], to: [2, 3]}
zones:
  brine: {type: fill, fluid: {density: 1200, viscosity: 0.1}, shape: {type: box, from: [1, 2], to: [1.4, 3]}}
boundaries:
  end: {at: x_max, type: outlet, pressure: 1 kPa}
  floor: {at: x_min, type: wall}
physics: {gravity: [-10, 0], time: {end: 0.05 s}}
answers:
  load: {type: force, boundary: floor, direction: [-1, 0]}
  middle: {type: centroid, zone: brine, along: [1, 0]}
mesh: {cells: 900}
"""


def answers_of(text, out):
    result = simulate(out=out, problem=parse_problem(text), pictures=False)
    assert result.exit_code == 0, result.message
    assert not result.record.ledger.open_entries
    return {name: quantity.value for name, quantity in result.record.quantities.items()}


def test_a_gas_expands_through_a_nozzle_with_no_loss(tmp_path):
    found = answers_of((SUITE / "venturi-gas.yaml").read_text() + "mesh: {cells: 2000}\n", tmp_path)
    ratio = (14.696 + 20) / (14.696 + 10)
    assert found["mach"] == pytest.approx(math.sqrt(5 * (ratio ** (2 / 7) - 1)), rel=0.005)


def test_two_layers_at_rest_weigh_on_the_floor(tmp_path):
    found = answers_of(LAYERS, tmp_path)
    assert found == pytest.approx({"load": 1000 + 10 * (0.4 * 1200 + 0.6 * 800), "middle": 1.2}, rel=0.003)


def test_a_ball_in_a_rotating_zone_takes_the_power_of_stokes_flow(tmp_path):
    found = answers_of((SUITE / "spindle-zone.yaml").read_text(), tmp_path)
    torque = 8 * math.pi * 5 * 2 * 0.02**3 / (1 - 1 / 8)
    assert found == pytest.approx({"torque": -torque, "power": 2 * torque}, rel=0.005)
