import csv

import pytest

from foam_agent import replay, resume, simulate
from foam_agent.execution.preparation import cell_count
from foam_agent.interfaces.mcp import accounts
from foam_agent.openfoam.case import CONTROL_DICT, Case
from support.running import CAVITY, times

pytestmark = pytest.mark.usefixtures("prefect_server")

CHANNEL = (
    "With simpleFoam, steady laminar flow in a 2D channel 0.1 m long and 20 mm high, parabolic inlet with a "
    "mean of 0.001 m/s, nu = 1e-6, {}. Report the pressure drop{}."
)
EXACT = 12 * 1e-6 * 0.001 * 0.1 / 0.02**2
LID = "Lid-driven cavity with icoFoam. Report the force on the lid."


def test_coarser_copies_give_the_band_of_a_fixed_mesh_and_it_replays(installation, tmp_path):
    result = simulate(CHANNEL.format("27 x 18 cells", ""), tmp_path / "run", pictures=False)
    assert result.exit_code == 0, result.message
    record, case = result.record, Case(result.case, installation)
    drop = record.quantities["pressure_drop"]
    assert abs(drop.value - EXACT) < drop.uncertainty < 0.05 * EXACT
    assert ([level.cells for level in record.levels], cell_count(case)) == ([216, 96], 486)
    assert max(times(case)) == drop.window[1]
    (row,) = csv.DictReader((result.folder / "quantities.csv").read_text().splitlines())
    told = accounts.quantities(record)["quantities"]["pressure_drop"]
    assert (
        (float(row["value"]), float(row["uncertainty"]))
        == (told["value"], told["uncertainty"])
        == drop.rounded
    )
    again = replay(result.folder, tmp_path / "again")
    assert again.record.quantities == record.quantities
    assert cell_count(Case(again.case, installation)) == 486


def test_a_budget_stops_the_sequence_and_resume_finds_that_the_force_diverges(
    installation, tmp_path, monkeypatch
):
    monkeypatch.setenv("FOAM_AGENT_MAX_CELLS", "500")
    stopped = simulate(LID, tmp_path, pictures=False)
    assert (stopped.exit_code, stopped.record.mesh.cells) == (3, 400)
    assert "about 900 cells" in stopped.message
    result = resume(tmp_path)
    assert (result.exit_code, result.record.quantities["force_x"].uncertainty) == (3, None)
    assert "does not converge" in result.message
    case = Case(result.case, installation)
    assert (cell_count(case), case.number(CONTROL_DICT, "deltaT")) == (900, pytest.approx(0.005 / 1.5))


def test_a_mesh_that_cannot_be_scaled_says_that_it_has_no_estimate(copy_tutorial, installation, tmp_path):
    own = copy_tutorial(CAVITY)
    installation.run("blockMesh", cwd=own.root)
    own.path("system/blockMeshDict").unlink()
    words = "Report the pressure at (0.05, 0.05) to within 1%"
    result = simulate(words, tmp_path / "run", from_=own.root, pictures=False)
    assert (result.exit_code, result.record.accuracy, result.record.levels) == (3, 0.01, [])
    assert result.record.quantities["probe_p"].band_basis.startswith("no mesh estimate")


def test_a_follow_up_keeps_the_accuracy_that_was_set_for_its_origin(tmp_path):
    first = simulate(LID, tmp_path / "first", accuracy="1%", dry_run=True)
    following = simulate("End at 0.1 s", tmp_path / "next", from_=first.folder, dry_run=True)
    assert following.record.accuracy == 0.01
