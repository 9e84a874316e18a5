"""Defaults that once changed the physics, or stalled a solve, with nothing to show for it."""

import shutil

import numpy as np
import pytest

from foam_agent.build.compiler.case import input_changes, mesh_changes
from foam_agent.build.compiler.caveats import caveats
from foam_agent.build.compiler.flow_files import bulk_shear_rate, transport_properties
from foam_agent.build.compiler.gas.stagnation import stagnation_bias
from foam_agent.build.compiler.gas.state import PerfectGas
from foam_agent.build.compiler.incompressible import starting_velocity
from foam_agent.execution.mapping import start_from
from foam_agent.execution.preparation import ensure_mesh
from foam_agent.meshing.recipe import mesh_recipe
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import apply_changes
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.snapshot import Snapshot
from foam_agent.settings import Settings
from support.problems import SLOT, setup_from

BED = SLOT.replace("speed: 0.2 m/s, profile: developed", "pressure: 90 kPa") + (
    "zones:\n  bed: {type: porous, permeability: 1e-14, shape: {type: box, from: [10, 0], to: [30, 4]}}\n"
)
STEP = """\
dimensions: 2d
regions:
  air:
    fluid: {ideal_gas: {gamma: 1.4, gas_constant: 287}, viscosity: 0}
    shape: {type: polygon, points: [[0, 0], [1, 0], [1, 0.2], [2, 0.2], [2, 2], [0, 2]]}
boundaries:
  in: {at: x_min, type: inlet, mach: 3, pressure: 10 kPa, temperature: 220 K}
  out: {at: x_max, type: outlet}
"""
FIBRE = """\
dimensions: 2d
regions:
  oil:
    fluid: {density: 1000, viscosity: 1}
    shape: {type: open}
    minus: [{type: circle, name: fibre, diameter: 1 mm}]
boundaries:
  far: {at: outside, type: free_stream, speed: 1 mm/s}
"""


def started(setup, installation, folder):
    """The case as it stands before its first iteration."""
    recipe = mesh_recipe(setup.problem, setup.geometry, setup.resolution(1), folder, Settings())
    (folder / "case").mkdir()
    case = Case(folder / "case", installation)
    apply_changes(case, mesh_changes(setup, recipe, 1))
    ensure_mesh(case, 600)
    apply_changes(case, input_changes(setup, case, 1))
    shutil.copytree(case.root / "0.orig", case.root / "0", dirs_exist_ok=True)
    return Snapshot(case, "", [case.root / "0"])


def test_a_bed_starts_with_the_whole_drop_and_keeps_it_on_a_finer_level(installation, tmp_path):
    setup = setup_from(BED, tmp_path)
    now = started(setup, installation, tmp_path)
    along, pressures = PolyMesh.of(now.case).cell_centres[:, 0], now.cells("p")[:, 0]
    assert setup.presses_on_bed
    assert pressures[along < 0.01] == pytest.approx(100, abs=1e-4)
    assert pressures[along > 0.03] == pytest.approx(0, abs=1e-4)
    assert pressures == pytest.approx(np.interp(along, (0.01, 0.03), (100, 0)), abs=10)
    written = now.case.text("0/p")
    solved = shutil.copytree(now.case.root, tmp_path / "solved")
    shutil.copytree(solved / "0", solved / "9")
    assert start_from(now.case, solved, 60, ("p",))
    assert now.case.text("0/p") == written


def test_a_turbulent_flow_through_a_bed_starts_at_its_speed(tmp_path):
    setup = setup_from(BED + "physics: {turbulence: turbulent}\n", tmp_path)
    assert starting_velocity(setup) == pytest.approx((setup.regime.drive.speed, 0, 0))


@pytest.mark.parametrize(
    ("viscosity", "condition"), [("0", "fixedFluxExtrapolatedPressure"), ("1", "zeroGradient")]
)
def test_a_walls_pressure_turns_an_inviscid_flow(viscosity, condition, installation, tmp_path):
    setup = setup_from(FIBRE.replace("viscosity: 1", f"viscosity: {viscosity}"), tmp_path)
    assert started(setup, installation, tmp_path).case.get("0/p", "boundaryField/fibre/type") == condition


def test_the_pitot_pressure_is_that_of_the_normal_shock_tables():
    air = PerfectGas(gamma=1.4, gas_constant=287, viscosity=0)
    assert [air.pitot_ratio(mach) for mach in (1, 2, 3)] == pytest.approx([1.893, 5.640, 12.061], abs=1e-3)


@pytest.mark.parametrize(("corner", "share"), [("[1, 0.2]", 11.061), ("[1.8, 0.2]", 0)])
def test_only_a_blunt_nose_must_reach_the_pitot_pressure(corner, share, installation, tmp_path):
    setup = setup_from(STEP.replace("[1, 0.2]", corner), tmp_path)
    now = started(setup, installation, tmp_path)
    assert stagnation_bias(setup, now, 1e5, "Pa") == pytest.approx(share * 1e5, rel=1e-3)
    assert stagnation_bias(setup, now, 1e4, "Pa") == stagnation_bias(setup, now, 250, "K") == 0


@pytest.mark.parametrize(
    ("old", "new", "is_doubted"), [("", "", True), ("1 mm/s", "1 m/s", False), ("2d", "axisymmetric", False)]
)
def test_a_2d_body_in_creeping_flow_feels_the_edge_of_any_domain(old, new, is_doubted, tmp_path):
    found = caveats(setup_from(FIBRE.replace(old, new), tmp_path))
    assert any("largest domain" in each.message for each in found) == is_doubted


def test_a_paste_stays_stiff_in_a_chamber_behind_a_narrow_inlet(tmp_path):
    paste = SLOT.replace(
        "viscosity: 0.09 Pa s", "rheology: {type: bingham, yield_stress: 20, plastic_viscosity: 0.1}"
    )
    wide = "type: polygon, points: [[0, 0], [900, 0], [900, 80], [5, 80], [5, 4], [0, 4]]"

    def plug_viscosity(text):
        setup = setup_from(text, tmp_path)
        entries = transport_properties(setup.regime, bulk_shear_rate(setup.regime, setup.geometry))
        return 900 * entries["HerschelBulkleyCoeffs"]["nu0"]

    assert plug_viscosity(paste) == pytest.approx(100 * (0.1 + 20 / 200))
    assert plug_viscosity(paste.replace("type: box, from: [0, 0], to: [40, 4]", wide)) > 50 * 20 / 0.5
