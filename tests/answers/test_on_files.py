"""The meters of a problem whose shape is a user's file."""

import math

import pytest

from foam_agent.answers.compiled.measuring import collect_answers, measuring_changes, meshed, meters_of
from foam_agent.build.compiler.case import input_changes, mesh_changes
from foam_agent.execution.local import execute
from foam_agent.execution.preparation import ensure_mesh
from foam_agent.meshing.recipe import mesh_recipe
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.changes import Edit, apply_changes
from foam_agent.settings import Settings
from support.problems import setup_from

MANIFOLD = """
dimensions: 3d
regions:
  oil: {fluid: {density: 900, viscosity: 1}, shape: {type: file, path: FOLDER/named.msh, unit: mm}}
boundaries:
  inlet: {at: supplyLine, type: inlet, flow_rate: 1e-6}
  wide: {at: branch_a, type: outlet}
  narrow: {at: branch_b, type: outlet}
answers:
  wide: {type: flow_rate, through: wide}
  narrow: {type: flow_rate, through: narrow}
"""
WING = """
dimensions: 3d
regions:
  oil:
    fluid: {density: 900, viscosity: 1}
    shape: {type: open}
    minus: [{name: body, type: file, path: FOLDER/thin_in_z.stl, unit: mm}]
boundaries:
  far: {at: outside, type: free_stream, speed: 0.1, direction: [10, 0, 1]}
answers:
  lift: {type: lift_coefficient, boundary: body, up: z}
"""


@pytest.fixture
def build(parts, installation, tmp_path):
    def build(text):
        (folder := tmp_path / "inputs" / "geometry").mkdir(parents=True)
        (tmp_path / "case").mkdir()
        setup, case = (
            setup_from(text.replace("FOLDER", str(parts)), folder),
            Case(tmp_path / "case", installation),
        )
        recipe = mesh_recipe(setup.problem, setup.geometry, setup.resolution(0.3), folder, Settings())
        apply_changes(case, mesh_changes(setup, recipe, 0.3))
        ensure_mesh(case, 600)
        return setup, case

    return build


def test_each_outlet_has_its_share_of_the_outflow(build, tmp_path):
    setup, case = build(MANIFOLD)
    apply_changes(case, input_changes(setup, case, 1))
    apply_changes(case, measuring_changes(setup, case))
    apply_changes(case, [Edit(file=CONTROL_DICT, entry="endTime", value="40", reason="")])
    assert execute(case, ("initialise", "solve"), time_limit=600).exit_code == 0
    wide, narrow = collect_answers(setup, case, tmp_path).quantities.values()
    assert wide.value + narrow.value == pytest.approx(1e-6, rel=0.01)
    share = float(narrow.note.partition("% of the outflow")[0].split()[-1]) / 100
    assert share == pytest.approx(narrow.value / 1e-6, abs=0.02)
    assert 0.1 < share < 0.5


def test_a_wings_lift_is_square_to_the_stream_and_on_its_plan_area(build):
    lift = meters_of(meshed(*build(WING)))["lift"]
    assert lift.reference["area"] == pytest.approx(0.03 * 0.06, rel=1e-3)
    assert f"along ({-1 / math.sqrt(101):.4f} 0 0.995)" in lift.note
