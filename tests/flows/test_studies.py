import json

import pytest

from foam_agent import RefusedError, fix, refine, replay, resume, simulate, sweep
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.changes import Edit, apply_changes
from foam_agent.runs.folder import RunFolder
from foam_agent.tasks.confirmation import asking
from support.running import CAVITY, contents, edit, times
from support.scripted_model import ScriptedModel

pytestmark = pytest.mark.usefixtures("prefect_server")

CHANNEL = (
    "Steady laminar flow in a 2D channel 0.5 m long and 20 mm high, parabolic inlet with a mean of "
    "0.001 m/s, nu = 1e-6, 20 x 8 cells."
)
GRADIENT = -12 * 1e-6 * 0.001 / 0.02**2
GAP = """
dimensions: 2d
length_unit: mm
regions:
  oil: {fluid: {density: 900, viscosity: 0.1}, shape: {type: box, from: [0, 0], to: [30, 10]}}
boundaries:
  feed: {at: x_min, type: inlet, speed: 0.01, profile: developed}
  drain: {at: x_max, type: outlet}
answers:
  drop: {type: pressure_drop, from: feed, to: drain}
"""


@pytest.fixture(scope="module")
def channel(prefect_server, tmp_path_factory):
    return simulate(CHANNEL, tmp_path_factory.mktemp("channel"), dry_run=True).folder


def test_a_chain_from_a_users_case_changes_what_is_said_and_replays(copy_tutorial, installation, tmp_path):
    own = copy_tutorial(CAVITY)
    first = simulate("Re = 50", tmp_path / "first", from_=own.root, dry_run=True)
    edit(Case(first.case, installation), "system/fvSolution", **{"PISO/nCorrectors": 3})
    before = contents(own.root), contents(first.folder)
    with ScriptedModel({}) as model:
        options = {"model": model.name, "api_base": model.url, "dry_run": True}
        second = simulate("now 4 times as fast", tmp_path / "second", from_=first.folder, **options)
    case = Case(second.case, installation)
    assert (second.exit_code, model.calls) == (0, [])
    assert case.get("0/U", "boundaryField/movingWall/value") == "uniform (4 0 0)"
    assert case.number("constant/transportProperties", "nu") == 0.002
    assert case.number("system/fvSolution", "PISO/nCorrectors") == 3
    assert case.number(CONTROL_DICT, "endTime") == 0.5
    assert case.number(CONTROL_DICT, "deltaT") <= 0.005 / 4
    assert "now 200" in second.record.ledger.assumptions[0].value
    assert (contents(own.root), contents(first.folder)) == before
    again = replay(second.folder, tmp_path / "again")
    assert again.record.ledger.entries == second.record.ledger.entries
    assert all(contents(again.case / part) == contents(second.case / part) for part in ("system", "0.orig"))


def test_nothing_is_solved_without_a_yes_and_resume_goes_on(channel, installation, tmp_path):
    with asking(lambda record: record.mesh.cells != 160):
        waiting = simulate("at 2 mm/s", tmp_path, from_=channel, confirm=True, pictures=False)
    assert (waiting.state, times(Case(waiting.case, installation))) == ("interrupted", [0])
    assert resume(tmp_path).exit_code == 0


def test_a_sweep_on_slurm_marks_a_failed_point_and_repeats_no_finished_one(channel, slurm, tmp_path):
    with pytest.raises(RefusedError, match='"lid speed" cannot be varied'):
        sweep("Report the pressure drop", tmp_path, from_=channel, vary=["lid speed=1,2"])
    result = sweep("Report the pressure drop", tmp_path, from_=channel, vary=["nu=1e-6,-1,2e-6"], slurm=True)
    assert [point.state for point in result.points] == ["done", "refused", "done"]
    thin, _, thick = (row["pressure_drop [m^2/s^2]"] for row in result.table())
    assert (result.exit_code, thick / thin) == (1, pytest.approx(2, rel=0.01))
    assert json.loads((tmp_path / "results.json").read_text())["format_version"] == 1
    assert [plot.read_bytes()[1:4] for plot in result.plots] == [b"PNG"]
    solved = tmp_path / result.points[0].folder
    before = contents(solved)
    assert json.loads(before["run.json"])["execution"]["jobs"]
    assert resume(tmp_path).points == result.points
    assert contents(solved) == before


def test_refine_gives_a_compiled_channel_a_band_that_holds_poiseuilles_gradient(channel, tmp_path):
    result = refine(channel, "pressure_gradient", tmp_path)
    assert result.exit_code == 0, result.message
    assert result.convergence.gci < 0.02
    assert result.convergence.band[0] < GRADIENT < result.convergence.band[1]


def test_a_tutorials_channel_converges_at_second_order_to_poiseuilles_gradient(tmp_path):
    planned = simulate(f"{CHANNEL} Use simpleFoam.", tmp_path / "planned", dry_run=True)
    result = refine(planned.folder, "pressure_gradient", tmp_path / "study")
    assert result.exit_code == 0, result.message
    assert result.convergence.order == pytest.approx(2, abs=0.2)
    assert result.convergence.band[0] < GRADIENT < result.convergence.band[1]


def test_a_mesh_with_nothing_to_scale_is_refused(copy_tutorial, installation, tmp_path):
    own = copy_tutorial(CAVITY)
    installation.run("blockMesh", cwd=own.root)
    own.path("system/blockMeshDict").unlink()
    with pytest.raises(RefusedError, match="no blocks or cell sizes"):
        refine(own.root, "pressure at (0.05, 0.05)", tmp_path / "study")


def test_a_follow_up_of_a_compiled_run_keeps_its_assumptions_and_its_requests(
    channel, installation, tmp_path
):
    first = simulate("20% faster", tmp_path / "first", from_=channel, dry_run=True)
    record = simulate("half the viscosity", tmp_path / "second", from_=first.folder, dry_run=True).record
    assert (record.exit_code, record.requests) == (0, [CHANNEL, "20% faster", "half the viscosity"])
    assert record.regime.reynolds == pytest.approx(0.0012 * 0.04 / 5e-7)
    assert "dimensions" in record.problem.sources
    assert simulate("with a valve", tmp_path / "unread", from_=channel).exit_code == 2
    edit(Case(first.case, installation), "constant/transportProperties", nu=3)
    assert "changed by hand" in simulate("20% slower", tmp_path / "lost", from_=first.folder).message


def test_a_sweep_of_a_problems_length_has_bands_that_hold_poiseuilles_drop(tmp_path):
    (file := tmp_path / "gap.yaml").write_text(GAP)
    result = sweep(out=tmp_path / "sweep", problem=file, vary=["regions.oil.shape.to.x=20,40 mm"], jobs=1)
    assert result.exit_code == 0, result.message
    point = RunFolder(root=result.folder / result.points[0].folder).load()
    assert point.follows.given.values["regions.oil.shape.to.x"].value == "20 mm"
    for row, length in zip(result.table(), (0.02, 0.04), strict=True):
        exact = 12 * 0.1 * 0.01 * length / 0.01**2
        assert abs(row["drop [Pa]"] - exact) <= row["drop uncertainty [Pa]"] < 0.05 * exact


def test_a_guess_at_a_users_physics_keeps_its_follow_ups_in_doubt(copy_tutorial, tmp_path):
    own = copy_tutorial(CAVITY)
    apply_changes(own, [Edit(file="0/U", entry="boundaryField/fixedWalls", value=None, reason="")])
    runs = [fix(own.root, tmp_path / "fixed", dry_run=True)]
    for name, request in (("second", "Re = 50"), ("third", "Re = 20")):
        runs.append(simulate(request, tmp_path / name, from_=runs[-1].folder, dry_run=True))
    assert [(run.exit_code, "U on 'fixedWalls'" in run.message) for run in runs] == [(3, True)] * 3
