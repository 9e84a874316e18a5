import json

import pytest

from foam_agent import RefusedError, refine, replay, resume, simulate, sweep
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.tasks.confirmation import asking
from support.running import CAVITY, contents, edit, times
from support.scripted_model import ScriptedModel

pytestmark = pytest.mark.usefixtures("prefect_server")

CHANNEL = (
    "Steady laminar flow in a 2D channel 0.5 m long and 20 mm high, parabolic inlet with a mean of "
    "0.001 m/s, nu = 1e-6, 20 x 8 cells."
)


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


def test_channel_flow_converges_at_second_order_to_poiseuilles_gradient(channel, tmp_path):
    result = refine(channel, "pressure_gradient", tmp_path)
    assert result.exit_code == 0, result.message
    assert result.convergence.order == pytest.approx(2, abs=0.2)
    assert result.convergence.band[0] < -12 * 1e-6 * 0.001 / 0.02**2 < result.convergence.band[1]


def test_a_mesh_with_nothing_to_scale_is_refused(copy_tutorial, installation, tmp_path):
    own = copy_tutorial(CAVITY)
    installation.run("blockMesh", cwd=own.root)
    own.path("system/blockMeshDict").unlink()
    with pytest.raises(RefusedError, match="no blocks or cell sizes"):
        refine(own.root, "pressure at (0.05, 0.05)", tmp_path / "study")
