import contextlib
import math
import os
import re
import signal
import subprocess

import numpy as np
import pytest

from foam_agent.checks.findings import errors
from foam_agent.checks.verdict import judge
from foam_agent.errors import InstallationError, RefusedError
from foam_agent.execution.local import execute
from foam_agent.execution.parallel import run_on_cores
from foam_agent.execution.preparation import prepare
from foam_agent.execution.slurm.allocation import JobRequest
from foam_agent.execution.slurm.following import Observer
from foam_agent.execution.slurm.solve import ClusterSolve
from foam_agent.openfoam.changes import apply_changes
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.script import Script, Step
from foam_agent.settings.cluster import Cluster
from support.running import CAVITY, control, edit, times
from support.waiting import eventually

pytestmark = pytest.mark.usefixtures("slurm")


@pytest.fixture
def cavity(template):
    case = template(CAVITY, "my case")
    control(case, endTime=0.05, writeControl="runTime", writeInterval=0.05)
    prepare(case, 600)
    return case


@pytest.fixture
def endless(cavity):
    apply_changes(cavity, [Script(solve=(Step(application="sleep", arguments=("3000",)),)).as_change("")])
    return cavity


def solve(case, job_request=None, *, news=None, tick=lambda: None, time_limit=3000, watch=None, **cluster):
    observer = Observer(announce=([] if news is None else news).append, tick=tick)
    folder = case.root.with_name("its jobs")
    return ClusterSolve(
        case, folder, job_request or JobRequest(), Cluster(**cluster), time_limit, observer, watch
    ).execute()


def once(condition, action):
    """A tick that acts the first time that the condition holds."""
    waiting = [action]

    def tick():
        if waiting and condition():
            waiting.pop()()

    return tick


def once_sleeping(case, action):
    return once((case.root / "log.sleep").exists, action)


def fail_with(error):
    def fail():
        raise error

    return fail


def velocity(case, time):
    return Field.read(case, case.root / time / "U").internal


def test_two_ranks_agree_with_a_local_solve_and_see_no_key(cavity, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-for-any-job")
    execute(cavity, ("solve",), time_limit=600)
    expected = velocity(cavity, "0.05")
    run_on_cores(cavity, 2)
    prepare(cavity, 600)
    controls, seen = cavity.text("system/controlDict"), cavity.root.with_name("seen")
    execution = solve(cavity, JobRequest(account="wind", partition="brief"), setup=[f"env >'{seen}'"])
    (job,) = execution.jobs
    assert (job.account, job.partition, job.nodes, job.tasks_per_node) == ("wind", "brief", 1, 2)
    assert job.wall_time == 300
    assert [(step.application, step.exit_code) for step in execution.steps] == [
        ("icoFoam", 0),
        ("reconstructPar", 0),
    ]
    assert np.allclose(velocity(cavity, "0.05"), expected, atol=1e-3)
    assert cavity.text("system/controlDict") == controls
    assert "sk-not" not in seen.read_text()
    (script,) = seen.parent.glob(f"its jobs/1/{job.id}_submission.sh")
    assert "--nodes" not in script.read_text()


def test_a_failed_solver_gives_the_findings_of_a_local_one(cavity):
    edit(cavity, "system/fvSchemes", **{"ddtSchemes/default": "Oiler"})
    local = judge(cavity, execute(cavity, ("solve", "post"), time_limit=600)).findings
    execution = solve(cavity)
    assert (execution.ending, execution.exit_code) == ("finished", 1)
    assert [each.message for each in judge(cavity, execution).findings] == [each.message for each in local]


def test_at_its_wall_time_the_solver_writes_and_is_continued_within_a_bound(cavity):
    control(cavity, endTime=10_000, deltaT=0.001, writeInterval=1)
    unfinished = solve(cavity, JobRequest(wall_time=4), continuations=1)
    assert [job.ending for job in unfinished.jobs] == ["paused", "paused"]
    assert unfinished.ending == "timed_out"
    assert "wall time of 4 s" in unfinished.stop_reason
    reached = times(cavity)[-1]
    assert len(re.findall(r"^Time = ", cavity.text("log.icoFoam"), re.MULTILINE)) == round(reached / 0.001)

    end = math.ceil(reached) + 1
    control(cavity, endTime=end)
    execution = solve(cavity)
    assert (execution.ending, execution.exit_code) == ("finished", 0)
    assert set(range(end + 1)) <= set(times(cavity))
    assert not errors(judge(cavity, execution).findings)


def test_a_waiting_job_shows_its_reason_and_is_found_again_not_submitted_twice(cavity, slurm):
    slurm.close_partition()
    before, news = slurm.jobs(), []
    with pytest.raises(OSError, match="the follower's"):
        solve(
            cavity,
            news=news,
            tick=once(lambda: "PartitionDown" in str(news), fail_with(OSError("the follower's"))),
        )
    assert solve(cavity, tick=once(lambda: True, slurm.open_partition)).exit_code == 0
    assert solve(cavity).exit_code == 0
    assert len(slurm.jobs().keys() - before) == 1


def test_an_interruption_cancels_the_job(endless, slurm):
    controls = endless.text("system/controlDict")
    with pytest.raises(KeyboardInterrupt):
        solve(endless, tick=once_sleeping(endless, fail_with(KeyboardInterrupt)))
    assert not slurm.jobs("PENDING,RUNNING,COMPLETING")
    assert endless.text("system/controlDict") == controls


def test_the_watch_stops_a_job(cavity, slurm):
    control(cavity, endTime=10_000, writeInterval=10_000)
    execution = solve(cavity, watch=lambda _, text: "enough" if "Courant" in text else None)
    assert (execution.ending, execution.stop_reason) == ("stopped", "enough")
    assert slurm.jobs()[execution.jobs[0].id] == "CANCELLED"


def cancel(slurm):
    slurm.ask("scancel", *slurm.jobs("RUNNING"))


def run_out_of_time(slurm):
    slurm.ask("scontrol", "update", f"JobId={next(iter(slurm.jobs('RUNNING')))}", "EndTime=now+2")


def fail_the_node(slurm):
    slurm.ask("scontrol", "update", f"NodeName={slurm.host}", "State=DOWN", "Reason=test")


def lose_the_job(slurm):
    """Its processes die, and the controller comes back with no memory of it."""
    listed = slurm.ask("scontrol", "listpids", *slurm.jobs("RUNNING")).splitlines()[1:]
    slurm.stop("slurmctld")
    for process in sorted(int(line.split()[0]) for line in listed):
        with contextlib.suppress(ProcessLookupError):
            os.kill(process, signal.SIGKILL)
    slurm.start("slurmctld", "-D", "-c")


@pytest.mark.parametrize(
    ("mishap", "ending"),
    [
        (cancel, "cancelled"),
        (run_out_of_time, "timed_out"),
        (fail_the_node, "node_failure"),
        (lose_the_job, "lost"),
    ],
)
def test_each_ending_is_told_apart(endless, slurm, mishap, ending):
    execution = solve(endless, tick=once_sleeping(endless, lambda: mishap(slurm)))
    assert [job.ending for job in execution.jobs] == [execution.ending] == [ending]


def test_a_job_that_outgrows_its_memory_is_told_so(endless):
    assert solve(endless, memory_per_core=2).ending == "out_of_memory"


@pytest.mark.parametrize(
    ("job_request", "reason"),
    [
        (JobRequest(partition="absent"), "invalid partition specified: absent"),
        (JobRequest(partition="brief", wall_time=3600), "never start the job: Partition"),
    ],
)
def test_a_job_that_slurm_will_not_run_gives_its_reason(cavity, slurm, job_request, reason):
    with pytest.raises(RefusedError, match=reason):
        solve(cavity, job_request)
    assert not slurm.jobs("PENDING,RUNNING")


def test_a_python_that_the_nodes_lack_is_named(cavity):
    with pytest.raises(InstallationError, match="/absent/python: No such file"):
        solve(cavity, python="/absent/python")


@pytest.fixture
def on_two_ranks(cavity):
    run_on_cores(cavity, 2)
    prepare(cavity, 600)
    return cavity


def test_srun_starts_the_managed_openfoam_with_no_further_setting(on_two_ranks):
    assert solve(on_two_ranks, launcher="srun -n").exit_code == 0
    assert "nProcs : 2" in on_two_ranks.text("log.icoFoam")


@pytest.mark.parametrize("launcher", ["srun --mpi=none -n", "srun --mpi=absent -n", "absentrun -n"])
def test_a_launcher_that_does_not_fit_the_mpi_is_no_fault_of_the_case(on_two_ranks, launcher):
    (fault,) = errors(judge(on_two_ranks, solve(on_two_ranks, launcher=launcher)).findings)
    assert fault.symptom == "installation"
    assert "launcher" in fault.message
    assert not errors(judge(on_two_ranks, solve(on_two_ranks)).findings)


def test_a_solver_that_fails_on_two_ranks_is_the_fault_of_the_case(on_two_ranks):
    edit(on_two_ranks, "system/fvSchemes", **{"ddtSchemes/default": "Oiler"})
    fault = errors(judge(on_two_ranks, solve(on_two_ranks)).findings)[0]
    assert fault.symptom != "installation"
    assert "Oiler" in fault.message


def test_a_job_that_cannot_reach_its_end_is_cancelled_and_not_continued(cavity):
    control(cavity, deltaT=1e-12, endTime=0.5)
    execution = solve(cavity, time_limit=30)
    assert (execution.ending, [job.ending for job in execution.jobs]) == ("timed_out", ["stopped"])


@pytest.fixture
def reservation(slurm):
    name = "ReservationName=course"
    slurm.ask("scontrol", "create", name, "StartTime=now", "Duration=60", "Nodes=ALL", f"Users={os.getuid()}")
    yield "course"
    slurm.ask("scancel", f"--user={os.getuid()}")
    eventually(lambda: not slurm.jobs("PENDING,RUNNING,COMPLETING"))
    slurm.ask("scontrol", "delete", name)


@pytest.mark.parametrize("in_block", [False, True])
def test_sbatch_variables_fill_in_what_the_block_leaves_open(
    cavity, slurm, reservation, monkeypatch, in_block
):
    given = {"account": "wind", "partition": "brief", "constraint": "fast&wide", "reservation": reservation}
    for name, value in given.items():
        monkeypatch.setenv(f"SBATCH_{name.upper()}", "absent" if in_block else value)
    for name, value in {
        "JOB_NAME": "mine",
        "EXPORT": "NONE",
        "OUTPUT": "/dev/null",
        "TIMELIMIT": "4",
    }.items():
        monkeypatch.setenv(f"SBATCH_{name}", value)
    execution = solve(cavity, **(given if in_block else {}))
    listed = slurm.ask("squeue", "-h", "--states=all", "-j", execution.jobs[0].id, "--format=%a %P %f %v %l")
    assert (execution.exit_code, listed.split()) == (0, [*given.values(), "4:00"])


@pytest.mark.parametrize(
    ("limit", "lifted", "reason"),
    [("MaxMemPerNode=500", "MaxMemPerNode=0", "MaxMemPerLimit"), ("MinNodes=2", "MinNodes=0", "Partition")],
)
def test_a_limit_that_a_waiting_job_can_never_meet_ends_the_wait(cavity, slurm, limit, lifted, reason):
    def tighten():
        slurm.ask("scontrol", "update", "PartitionName=usual", limit, "State=UP")

    slurm.close_partition()
    try:
        with pytest.raises(RefusedError, match=f"never start the job: {reason}"):
            solve(cavity, memory_per_core=1000, tick=once(lambda: True, tighten))
    finally:
        slurm.ask("scontrol", "update", "PartitionName=usual", lifted)
    assert not slurm.jobs("PENDING,RUNNING")


def test_a_job_has_the_modules_of_the_shell_and_of_the_block(cavity, tmp_path, monkeypatch):
    (modules := tmp_path / "modules").mkdir()
    for name, needs in {"compiler": "", "tool": "prereq compiler"}.items():
        lines = ["#%Module", needs, f"setenv {name.upper()}_ROOT /{name}", f"prepend-path PATH /{name}/bin"]
        (modules / name).write_text("\n".join(lines))
    login = f". /etc/profile.d/modules.sh; module use {modules}; module load compiler; env -0"
    for variable in subprocess.check_output(["bash", "-c", login], text=True).split("\0")[:-1]:
        monkeypatch.setenv(*variable.split("=", 1))
    seen = tmp_path / "seen"
    report = f"echo $COMPILER_ROOT $TOOL_ROOT $LOADEDMODULES $(command -v icoFoam) >{seen}"
    assert solve(cavity, modules=["compiler", "tool"], setup=[report]).exit_code == 0
    solver = str(cavity.installation.which("icoFoam"))
    assert seen.read_text().split() == ["/compiler", "/tool", "compiler:tool", solver]


def test_a_module_that_does_not_exist_is_named(cavity):
    with pytest.raises(InstallationError, match="absent/1"):
        solve(cavity, modules=["absent/1"])
