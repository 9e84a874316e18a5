import filecmp

import numpy as np
import pytest
from prefect import flow
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import ArtifactFilter, ArtifactFilterFlowRunId

from foam_agent import RefusedError, fix, replay, simulate
from foam_agent.openfoam.case import Case, time_folders
from foam_agent.openfoam.fields import Field
from support.channel import channel

pytestmark = pytest.mark.usefixtures("prefect_server")

# Ghia, Ghia and Shin (1982), table I: u along the vertical centreline at Re = 100.
GHIA_Y = [0.0547, 0.0625, 0.0703, 0.1016, 0.1719, 0.2813, 0.4531, 0.5, 0.6172, 0.7344, 0.8516, 0.9531, 0.9609]
GHIA_U = [-0.03717, -0.04192, -0.04775, -0.06434, -0.1015, -0.15662, -0.2109, -0.20581, -0.13641, 0.00332,
          0.23151, 0.68717, 0.73722]  # fmt: skip


def last_velocity(result, installation):
    return Field.read(
        Case(result.case, installation), [*time_folders(result.case).values()][-1] / "U"
    ).internal


def flow_run_of(result):
    with get_client(sync_client=True) as client:
        return client.read_flow_run(result.record.link.rpartition("/")[2])


@pytest.fixture(scope="module")
def cavity(tmp_path_factory, prefect_server):
    request = "simulate a laminar incompressible lid-driven cavity at Re=100 on 48 x 48 cells"
    return simulate(request, tmp_path_factory.mktemp("cavity"), pictures=False)


def test_the_cavity_matches_the_published_centreline(cavity, installation):
    assert cavity.exit_code == 0, cavity.message
    centreline = last_velocity(cavity, installation)[:, 0].reshape(48, 48)[:, 23:25].mean(axis=1)
    found = np.interp(GHIA_Y, (np.arange(48) + 0.5) / 48, centreline)
    assert np.sqrt(np.mean((found - GHIA_U) ** 2)) < 0.01


def test_the_run_shows_in_prefect_with_its_artifacts(cavity):
    run = flow_run_of(cavity)
    with get_client(sync_client=True) as client:
        own = ArtifactFilter(flow_run_id=ArtifactFilterFlowRunId(any_=[run.id]))
        keys = {artifact.key for artifact in client.read_artifacts(artifact_filter=own)}
    assert run.state.is_completed()
    assert {"foam-agent-plan", "foam-agent-edits", "foam-agent-ledger"} <= keys


def test_a_replay_gives_the_same_bytes(tmp_path, installation):
    first = simulate(
        "lid-driven cavity, lid at 2 m/s, 12 x 12 cells, end time 0.1 s", tmp_path / "a", pictures=False
    )
    second = replay(first.folder, tmp_path / "b")
    files = [*Case(first.case, installation).files(), "Allrun", "0.1/U"]
    assert (first.exit_code, second.exit_code) == (0, 0)
    assert filecmp.cmpfiles(first.case, second.case, files, shallow=False)[0] == files


def test_two_cores_agree_with_one(tmp_path, installation):
    request = "lid-driven cavity, end time 0.1 s"
    serial = simulate(request, tmp_path / "serial", pictures=False)
    parallel = simulate(f"{request}, on 2 cores", tmp_path / "parallel", pictures=False)
    assert parallel.exit_code == 0, parallel.message
    assert (parallel.case / "processor1").is_dir()
    assert np.allclose(last_velocity(serial, installation), last_velocity(parallel, installation), atol=1e-4)


def test_what_the_rules_cannot_read_is_not_reported_as_done(tmp_path):
    result = simulate("Lid-driven cavity with a magnetic stirrer in one corner", tmp_path, dry_run=True)
    assert result.exit_code == 3
    assert any("stirrer" in entry.requirement.quote for entry in result.record.ledger.open_entries)


def test_a_dry_run_is_not_in_doubt_for_want_of_a_picture(tmp_path):
    result = simulate("Lid-driven cavity. Plot the pressure.", tmp_path, dry_run=True)
    assert result.exit_code == 0
    assert "pictures" in result.message


def test_a_stated_step_that_diverges_is_relaxed_and_said_so(tmp_path):
    result = simulate(
        "lid-driven cavity, lid at 100 m/s, time step 0.005 s, end time 0.1 s", tmp_path, pictures=False
    )
    assert result.exit_code == 3, result.message
    assert [entry.status for entry in result.record.ledger.open_entries] == ["relaxed"]
    assert "deltaT" in (tmp_path / "attempts/1/repair.diff").read_text()
    assert (tmp_path / "attempts/1/log.icoFoam").is_file()


def test_a_contradiction_is_refused_and_shows_as_failed(tmp_path):
    result = simulate("Lid-driven cavity 0.2 m wide, lid at 1 m/s, nu = 0.1 m2/s, Re = 500", tmp_path)
    assert result.exit_code == 2
    assert flow_run_of(result).state.is_failed()


def test_a_folder_that_is_not_empty_is_left_alone(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(RefusedError, match="not an empty folder"):
        simulate("lid-driven cavity", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


def test_it_is_a_subflow_of_a_users_own_flow(tmp_path):
    @flow
    def design():
        return simulate("lid-driven cavity", tmp_path, dry_run=True)

    assert flow_run_of(design()).parent_task_run_id is not None


@pytest.fixture
def misspelt(copy_tutorial):
    case = copy_tutorial("incompressible/icoFoam/cavity/cavity", "mine")
    case.path("0/U").write_text(case.text("0/U").replace("noSlip", "noslip"))
    return case


def test_fix_mends_a_copy(misspelt, tmp_path):
    before = {path: path.read_bytes() for path in misspelt.root.rglob("*") if path.is_file()}
    result = fix(misspelt.root, tmp_path / "fixed")
    assert result.exit_code == 0, result.message
    assert [iteration.repaired_by for iteration in result.record.iterations] == ["handler"]
    assert {path: path.read_bytes() for path in misspelt.root.rglob("*") if path.is_file()} == before


def test_fix_cures_what_the_review_finds_and_takes_the_flags_of_a_run(installation, tmp_path):
    case = channel(tmp_path / "case", installation)
    case.path("0/p").write_text(case.text("0/p").replace("value uniform 0", "value uniform 101325"))
    result = fix(case.root, tmp_path / "fixed", pictures=False, cores=1)
    assert (result.exit_code, result.record.pictures) == (0, []), result.message
    assert [each.code for each in result.record.iterations[0].findings] == ["pressure_start"]


def test_with_no_iterations_left_a_fault_is_a_failure(misspelt, tmp_path):
    result = fix(misspelt.root, tmp_path / "fixed", max_iterations=0)
    assert result.exit_code == 1
    assert "noslip" in result.message
