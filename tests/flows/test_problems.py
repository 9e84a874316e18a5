"""Problems from file to band, with the real solver."""

import filecmp
import json
import math
import shutil
from pathlib import Path

import pytest

from foam_agent import replay, resume, simulate
from foam_agent.audit.problem import audit_problem
from foam_agent.flows.benchmark import bench
from foam_agent.geometry.faces import Geometry
from foam_agent.openfoam.case import Case
from foam_agent.problem.file import parse_problem, read_problem, stated_values
from foam_agent.runs.folder import RunFolder
from support.command import foam_agent
from support.problems import SLOT, SLOT_LOSS
from support.running import edit

pytestmark = pytest.mark.usefixtures("prefect_server")

SUITE = Path(__file__).parents[2] / "benchmarks" / "problems"
DUCT = """\
dimensions: 3d
length_unit: mm
regions:
  oil:
    fluid: {density: 900, viscosity: 0.09}
    shape: {type: box, from: [0, 0, 0], to: [8, 4, 4]}
boundaries:
  inlet: {at: x_min, type: inlet, speed: 0.2, profile: developed}
  outlet: {at: x_max, type: outlet}
answers:
  loss: {type: pressure_drop, from: inlet, to: outlet}
"""
DUCT_LOSS = 28.454 * 0.09 * 0.2 * 0.008 / 0.004**2


def solved(text, out, **options):
    return simulate(out=out, problem=parse_problem(text), pictures=False, **options)


def holds(result, exact, name="loss"):
    answer = result.record.quantities[name]
    return result.exit_code == 0 and abs(answer.value - exact) <= answer.uncertainty < 0.02 * abs(exact)


@pytest.fixture(scope="module")
def slot(tmp_path_factory):
    """Run from the command line, where a knowledge base could not be opened."""
    folder = tmp_path_factory.mktemp("slot")
    (folder / "slot.yaml").write_text(SLOT)
    arguments = ["run", "--problem", "slot.yaml", "--out", "run", "--no-pictures"]
    finished = foam_agent(*arguments, cwd=folder, FOAM_AGENT_EMBEDDING_MODEL="no/such-model")
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert "±" in finished.stdout
    return RunFolder(root=folder / "run")


def test_the_band_holds_the_exact_answer(slot):
    record = slot.load()
    loss = json.loads(slot.record_file.read_text())["quantities"]["loss"]
    assert abs(loss["value"] - SLOT_LOSS) <= loss["uncertainty"] < 0.005 * SLOT_LOSS
    assert [level.factor for level in record.levels] == [1, 2]
    assert "uncertainty" in (slot.root / "quantities.csv").read_text()
    assert record.ledger.entries
    assert not record.ledger.open_entries


def test_the_problem_that_it_leaves_tells_its_assumptions_and_means_the_same(slot):
    assert "physics.turbulence" in slot.problem_file.read_text()
    assert stated_values(read_problem(slot.problem_file)) == stated_values(parse_problem(SLOT))


def test_a_replay_solves_the_same_levels_to_the_same_files(slot, tmp_path, monkeypatch):
    monkeypatch.setenv("FOAM_AGENT_PICTURES", "false")
    again = replay(slot.root, tmp_path)
    files = ["Allrun", "0.orig/U", "system/blockMeshDict", "system/controlDict"]
    assert filecmp.cmpfiles(slot.case, again.case, files, shallow=False)[0] == files
    assert len(again.record.levels) == 2
    assert holds(again, SLOT_LOSS)


@pytest.mark.parametrize(
    ("file", "entry", "value", "key"),
    [
        ("constant/transportProperties", "nu", "0.09", "viscosity"),
        ("0/U", "boundaryField/inlet/value", "uniform (0.3 0 0)", "inlet.speed"),
    ],
)
def test_the_audit_reads_the_case_and_not_the_compiler(slot, installation, tmp_path, file, entry, value, key):
    case = Case(shutil.copytree(slot.case, tmp_path / "case"), installation)
    edit(case, file, **{entry: value})
    geometry = Geometry.model_validate_json(slot.survey_file.read_bytes())
    (unmet,) = audit_problem(slot.load().problem, geometry, case).open_entries
    assert key in unmet.requirement.quote


@pytest.mark.parametrize(
    ("changes", "factor"),
    [
        (
            {
                "[40, 4]}": "[40, 4], turn: {angle: 37 deg}}",
                "x_min": "{near: [-1.2, 1.6]}",
                "x_max": "{near: [30.7, 25.7]}",
            },
            1,
        ),
        (
            {
                "[40, 4]": "[-40, -4]",
                "x_min, type: inlet": "x_max, type: inlet",
                "x_max, type: out": "x_min, type: out",
            },
            1,
        ),
        ({"unit: mm": "unit: inch", "[40, 4]": "[4 cm, 0.15748031496]", "0.2 m/s": "0.72 km/h"}, 1),
        ({"unit: mm": "unit: m", "0.2 m/s": "0.2 mm/s"}, 1e-6),
    ],
    ids=["turned", "mirrored", "other units", "scaled"],
)
def test_the_answer_does_not_depend_on_how_the_problem_is_posed(slot, changes, factor, tmp_path):
    text = SLOT
    for old, new in changes.items():
        text = text.replace(old, new)
    first = slot.load().quantities["loss"]
    assert (
        abs(solved(text, tmp_path).record.quantities["loss"].value / factor - first.value) < first.uncertainty
    )


def test_a_duct_along_z_on_two_cores_has_its_exact_loss(tmp_path):
    along_z = DUCT.replace("[8, 4, 4]", "[4, 4, 8]").replace("x_m", "z_m")
    result = solved(along_z, tmp_path, cores=2)
    assert holds(result, DUCT_LOSS), result.message
    assert (result.case / "processor1").is_dir()


def test_wind_round_a_block_on_the_ground_is_solved_with_no_repair(tmp_path):
    text = """\
dimensions: 3d
regions:
  air:
    fluid: {density: 1.2, viscosity: 1.8e-5}
    shape: {type: open, ground: true}
    minus: [{type: box, name: shed, from: [0, 0, 0], to: [4, 6, 5]}]
boundaries:
  far: {at: outside, type: free_stream, speed: 15, wind: {height: 5, roughness: 0.05}}
answers:
  load: {type: force, boundary: shed}
mesh: {max_cells: 12000}
"""

    record = solved(text, tmp_path / "run").record

    assert not record.iterations
    assert 0.6 < record.quantities["load"].value / (0.5 * 1.2 * 15**2 * 6 * 5) < 1.4


def test_a_spent_budget_gives_the_best_value_and_resume_goes_on(tmp_path):
    first = solved(SLOT + "mesh: {max_cells: 1500}\naccuracy: 0.5%", tmp_path)
    assert first.exit_code == 3
    assert "would take about" in first.message
    early = first.record.quantities["loss"]
    assert abs(early.value - SLOT_LOSS) <= early.uncertainty
    later = resume(tmp_path).record
    assert len(later.levels) == len(first.record.levels) + 1
    assert later.quantities["loss"].uncertainty < early.uncertainty


def test_fixed_cells_give_the_answer_of_that_mesh(tmp_path):
    result = solved(SLOT + "mesh: {cells: 1200}", tmp_path)
    assert holds(result, SLOT_LOSS), result.message
    assert math.isclose(result.record.mesh.cells, 1200, rel_tol=0.1)


def test_the_force_on_a_lid_is_reported_as_not_converging(tmp_path):
    lid = SLOT.partition("boundaries")[0].replace("[40, 4]", "[4, 4]")
    lid += "boundaries: {lid: {at: y_max, type: wall, velocity: [0.1, 0]}}\n"
    result = solved(lid + "answers: {pull: {type: force, boundary: lid}}", tmp_path)
    assert (result.exit_code, result.record.quantities["pull"].uncertainty) == (3, None)
    assert "does not converge" in result.message


def test_a_dry_run_meshes_and_an_unconfirmed_one_waits_for_resume(tmp_path):
    dry = solved(SLOT, tmp_path / "dry", dry_run=True)
    assert (dry.exit_code, dry.record.quantities) == (0, {})
    assert dry.record.mesh.cells > 100
    assert solved(SLOT, tmp_path / "asked", confirm=True).record.waits_for == "confirmation"
    assert holds(resume(tmp_path / "asked"), SLOT_LOSS)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("x_max", "x_min", "Line 10, boundaries.outlet"),
        (
            "answers:",
            "overrides: [{file: system/controlDict, entry: a, value: '#calc \"1\"'}]\nanswers:",
            "overrides.0",
        ),
    ],
)
def test_a_fault_that_only_building_shows_is_refused_with_its_place(old, new, cause, tmp_path):
    result = solved(SLOT.replace(old, new), tmp_path)
    assert result.exit_code == 2
    assert cause in result.message


def test_bench_scores_a_folder_of_problems(tmp_path):
    sheet = bench(SUITE, tmp_path, only=["journal-swirl", "packed-bed", "grain-settling"], jobs=1)
    assert (sheet.totals.right, sheet.totals.held, sheet.totals.exact) == (3, 3, 3)
    assert json.loads((tmp_path / "scores.json").read_text())["totals"]["wrong"] == 0
