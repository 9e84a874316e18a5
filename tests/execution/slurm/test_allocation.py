import pytest
from hypothesis import given
from hypothesis import strategies as st

from foam_agent.errors import RefusedError
from foam_agent.execution.slurm.allocation import JobRequest, job_request_of, ranks_for
from foam_agent.problem.requirements import Resources
from foam_agent.settings import Settings, settings_from
from foam_agent.settings.cluster import Cluster
from foam_agent.settings.durations import seconds_of, slurm_seconds


def test_flags_come_before_the_request_and_no_account_is_made_up():
    asked = [
        Resources(quote="q", cluster=True, partition="long"),
        Resources(quote="q", nodes=2, wall_time=60),
    ]
    assert job_request_of(Settings(nodes=3), asked) == JobRequest(partition="long", nodes=3, wall_time=60)
    assert job_request_of(Settings(slurm=False), asked) is None
    assert job_request_of(Settings(account="mine"), [Resources(quote="q", cores=2)]) is None


@pytest.mark.parametrize("name", ["a b", "a\n", "a\n#SBATCH --exclusive", "$(id)", "a;b", "-a", "", "a" * 65])
def test_a_name_that_could_be_script_text_is_refused(name):
    with pytest.raises(RefusedError, match="account"):
        job_request_of(Settings(), [Resources(quote="q", cluster=True, account=name)])
    with pytest.raises(RefusedError, match="partition"):
        settings_from(partition=name)


@pytest.mark.parametrize(
    ("stated", "cells", "ranks"),
    [
        ({}, 400, 1),
        ({}, 1_000_000, 20),
        ({}, 10**9, 128),
        ({"cores": 6}, 400, 6),
        ({"nodes": 2, "tasks_per_node": 16}, 400, 32),
        ({"nodes": 3}, 1_000_000, 18),
        ({"tasks_per_node": 8}, 400, 8),
    ],
)
def test_the_ranks_follow_what_is_stated_and_else_the_cells(stated, cells, ranks):
    assert ranks_for(JobRequest(**stated), Cluster(), cells) == ranks


@pytest.mark.parametrize(
    ("stated", "cause"),
    [
        ({"cores": 8, "nodes": 2, "tasks_per_node": 2}, "do not fit"),
        ({"cores": 2, "nodes": 4}, "do not fit"),
        ({"cores": 129}, "max_cores"),
        ({"wall_time": 7200}, "max_wall_time"),
    ],
)
def test_a_job_that_cannot_be_is_refused(stated, cause):
    with pytest.raises(RefusedError, match=cause):
        ranks_for(JobRequest(**stated), Cluster(max_wall_time=3600), 400)


@pytest.mark.parametrize("text", ["90m", "1.5h", "1,5 H", " 90 Minutes", "1:30:00", "0-01:30:00", "5400s"])
def test_a_wall_time_is_read_as_people_write_it(text):
    assert seconds_of(text) == 5400


@pytest.mark.parametrize("text", ["90", "1:30", "0h", "-1h", "1,500 s", "500ms", "soon"])
def test_an_ambiguous_wall_time_is_refused(text):
    with pytest.raises(RefusedError, match="such as 30m"):
        settings_from(wall_time=text)


@given(st.integers(1, 400 * 86400))
def test_every_limit_that_sinfo_prints_is_read(seconds):
    days, hours, minutes, rest = seconds // 86400, seconds // 3600 % 24, seconds // 60 % 60, seconds % 60
    short = f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}"
    assert slurm_seconds(f"{days}-{hours:02}:{minutes:02}:{rest:02}" if days else short) == seconds
