import shutil

import pytest

from foam_agent.audit.problem import audit_problem
from foam_agent.build.compiler.case import input_changes, mesh_changes
from foam_agent.execution.preparation import ensure_mesh
from foam_agent.meshing.recipe import mesh_recipe
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import apply_changes
from foam_agent.settings import Settings
from support.problems import setup_from
from support.running import edit

ROUGH_CHANNEL = """\
dimensions: 2d
physics: {turbulence: sst}
regions:
  water: {fluid: {density: 1000, viscosity: 0.001}, shape: {type: box, from: [0, 0], to: [1, 0.1]}}
boundaries:
  inlet: {at: x_min, type: inlet, speed: 3}
  outlet: {at: x_max, type: outlet}
  bed: {at: y_min, type: wall, roughness: 0.5 mm}
"""
MODEL = "constant/turbulenceProperties"


@pytest.fixture(scope="module")
def compiled(installation, tmp_path_factory):
    root = tmp_path_factory.mktemp("rough")
    (root / "case").mkdir()
    (folder := root / "inputs" / "geometry").mkdir(parents=True)
    setup, case = setup_from(ROUGH_CHANNEL, folder), Case(root / "case", installation)
    recipe = mesh_recipe(setup.problem, setup.geometry, setup.resolution(0.5), folder, Settings())
    apply_changes(case, mesh_changes(setup, recipe, 0.5))
    ensure_mesh(case, 60)
    apply_changes(case, input_changes(setup, case, 0.5))
    assert not audit_problem(setup.annotated, setup.geometry, case).open_entries
    return setup, case


@pytest.mark.parametrize(
    ("file", "entry", "value", "key"),
    [
        (MODEL, "RAS/RASModel", "kOmega", "physics.turbulence"),
        (MODEL, "RAS/turbulence", "off", "physics.turbulence"),
        ("0/nut", "boundaryField/bed", "{ type nutkWallFunction; value uniform 0; }", "bed.roughness"),
    ],
)
def test_a_stated_model_or_roughness_that_the_case_lacks_is_open(compiled, tmp_path, file, entry, value, key):
    setup, original = compiled
    case = Case(shutil.copytree(original.root, tmp_path / "case"), original.installation)
    edit(case, file, **{entry: value})
    (missed,) = audit_problem(setup.annotated, setup.geometry, case).open_entries
    assert key in missed.requirement.quote
