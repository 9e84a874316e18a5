from pathlib import Path

import pytest

from foam_agent import RefusedError, simulate
from foam_agent.blocks.slurm import SlurmCluster
from foam_agent.flows.benchmark import bench
from foam_agent.problem.file import parse_problem
from support.problems import SLOT, SLOT_LOSS

pytestmark = pytest.mark.usefixtures("prefect_server")

SUITE = Path(__file__).parents[2] / "benchmarks" / "suite.json"


def test_a_request_for_the_cluster_is_confirmed_from_the_job(slurm, tmp_path, monkeypatch):
    SlurmCluster(account="of-the-block", partition="brief").save("site", overwrite=True)
    monkeypatch.setenv("FOAM_AGENT_BLOCKS", "site")
    request = "Lid-driven cavity, end time 0.1 s. Run it on the cluster with account cfd42, on 1 node."
    result = simulate(request, tmp_path, pictures=False)
    assert result.exit_code == 0, result.message
    (job,) = result.record.execution.jobs
    assert (job.account, job.partition, job.nodes) == ("cfd42", "brief", 1)


def test_a_flag_that_overrules_the_request_leaves_it_unmet(slurm, tmp_path):
    result = simulate(
        "Lid-driven cavity, end time 0.1 s, partition usual", tmp_path, partition="brief", pictures=False
    )
    assert result.exit_code == 3
    assert [entry.status for entry in result.record.ledger.open_entries] == ["unmet"]


def test_a_failed_job_goes_to_the_reviewer(slurm, tmp_path):
    request = "lid-driven cavity, lid at 100 m/s, time step 0.005 s, end time 0.1 s"
    result = simulate(request, tmp_path, slurm=True, pictures=False)
    assert result.record.iterations[0].findings[0].symptom == "divergence"
    assert result.record.execution.exit_code == 0
    assert {"attempt-1", "attempt-2"} <= {path.name for path in (tmp_path / "jobs").iterdir()}


def test_each_level_of_a_problem_is_a_job_that_stops_when_its_answer_has_settled(slurm, tmp_path):
    result = simulate(out=tmp_path, problem=parse_problem(SLOT), slurm=True, pictures=False)
    assert result.exit_code == 0, result.message
    assert len(list((tmp_path / "jobs").iterdir())) == 3
    loss = result.record.quantities["loss"]
    assert abs(loss.value - SLOT_LOSS) <= loss.uncertainty
    assert result.record.verdict.steps < 20_000


def test_a_batch_keeps_to_its_cap(slurm, tmp_path):
    sheet = bench(SUITE, tmp_path, only=["box"], slurm=True, jobs=1)
    assert [score.success for score in sheet.tasks] == [1, 1]
    spans = sorted(
        ((job / "ticket.json").stat().st_mtime, (job / "ended").stat().st_mtime)
        for job in tmp_path.glob("runs/box/*/jobs/*/*")
    )
    assert spans[0][1] < spans[1][0]


def test_without_slurm_it_is_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RefusedError, match="no sbatch"):
        simulate("lid-driven cavity", tmp_path / "out", slurm=True)
    assert not (tmp_path / "out").exists()
