import math
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from foam_agent.errors import RefusedError
from foam_agent.execution.local import execute
from foam_agent.execution.parallel import run_on_cores
from foam_agent.execution.preparation import ensure_mesh, prepare
from foam_agent.openfoam.adoption import adopt
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import apply_changes
from foam_agent.openfoam.script import STAGES, Script, Step
from support.running import CAVITY, applications, contents, control, edit, times

LIMIT = 120


@pytest.fixture
def cavity(template):
    case = template(CAVITY)
    control(case, endTime=0.02, writeInterval=2)
    return case


def use(case, **stages):
    apply_changes(case, [Script(**stages).as_change("")])


def working_in(case):
    return [process for process in psutil.process_iter(["cwd"]) if process.info["cwd"] == str(case.root)]


def all_gone(processes):
    alive = psutil.wait_procs(processes, timeout=5, callback=None)[1]
    return all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_each_step_has_its_log_and_the_watch_sees_all_of_it(cavity):
    seen = {}
    execution = execute(
        cavity, STAGES, time_limit=LIMIT, watch=lambda log, text: seen.update({log: seen.get(log, "") + text})
    )
    assert [(step.stage, step.log, step.exit_code) for step in execution.steps] == [
        ("mesh", "log.blockMesh", 0),
        ("initialise", "log.restore0Dir", 0),
        ("solve", "log.icoFoam", 0),
    ]
    assert seen["log.icoFoam"] == (cavity.root / "log.icoFoam").read_text()


def test_a_missing_program_ends_the_script_with_its_code(cavity):
    use(cavity, solve=(Step(application="noSuchFoam"),), post=(Step(application="true"),))
    execution = execute(cavity, STAGES, time_limit=LIMIT)
    assert (execution.exit_code, [step.exit_code for step in execution.steps]) == (127, [127])


def test_a_failed_run_by_hand_leaves_none_of_the_old_results(cavity):
    execute(cavity, STAGES, time_limit=LIMIT)
    edit(cavity, "system/blockMeshDict", blocks="nonsense")
    assert cavity.installation.run("./Allrun", "-overwrite", cwd=cavity.root).returncode == 1
    assert times(cavity) == []
    assert [path.name for path in cavity.root.glob("log.*")] == ["log.blockMesh"]


@pytest.mark.parametrize("cores", [1, 2])
def test_a_run_by_hand_deletes_no_results_unless_it_is_told_to(cavity, cores):
    run_on_cores(cavity, cores)
    for stages in (["mesh", "initialise"], ["solve"]):
        assert cavity.installation.run("./Allrun", *stages, cwd=cavity.root).returncode == 0
    before = contents(cavity.root)
    for stages in ([], ["mesh"], ["initialise"], ["solve", "post"]):
        refused = cavity.installation.run("./Allrun", *stages, cwd=cavity.root)
        assert (refused.returncode, contents(cavity.root)) == (2, before)
        assert " ".join(["./Allrun -overwrite", *stages]) in refused.stdout
    assert cavity.installation.run("./Allrun", "post", cwd=cavity.root).returncode == 0
    assert times(cavity) == [0, 0.01, 0.02]


def test_the_allrun_of_the_first_release_is_read_and_run(installation, tmp_path):
    stored = Path(__file__).parents[1] / "fixtures" / "run-format-1" / "case"
    case = Case(shutil.copytree(stored, tmp_path / "case"), installation)
    assert applications(case)[0] == ["blockMesh"]
    assert execute(case, STAGES, time_limit=LIMIT).exit_code == 0


def test_a_solve_that_cannot_reach_its_end_is_stopped_long_before_the_limit(cavity):
    control(cavity, deltaT=1e-12, endTime=0.5, writeInterval=10**9)
    execution = execute(cavity, STAGES, time_limit=30)
    assert execution.ending == "timed_out"
    assert "time step is 1e-12 s" in execution.stop_reason


def test_a_shorter_solve_removes_the_later_times_and_keeps_the_mesh_log(cavity):
    execute(cavity, STAGES, time_limit=LIMIT)
    control(cavity, endTime=0.01)
    execute(cavity, ["solve"], time_limit=LIMIT)
    assert times(cavity) == [0, 0.01]
    assert (cavity.root / "log.icoFoam").read_text().count("\nEnd") == 1
    assert (cavity.root / "log.blockMesh").is_file()


def test_the_time_limit_ends_a_step_that_ignores_requests(cavity):
    use(cavity, solve=(Step(application="sh", arguments=("-c", "trap '' TERM; sleep 600 & sleep 600")),))
    execution = execute(cavity, ["solve"], time_limit=0.5)
    assert (execution.ending, execution.exit_code) == ("timed_out", None)
    assert all_gone(working_in(cavity))


def test_the_watch_stops_every_rank(cavity):
    control(cavity, endTime=1e6, writeInterval=1e9)
    run_on_cores(cavity, 2)
    execution = execute(
        cavity, STAGES, time_limit=LIMIT, watch=lambda _, text: "seen" if "Courant" in text else None
    )
    assert (execution.ending, execution.stop_reason, execution.steps[-1].exit_code) == (
        "stopped",
        "seen",
        None,
    )
    assert all_gone(working_in(cavity))


def test_an_interrupt_ends_the_solver(cavity):
    def interrupt(log, _):
        if log == "log.icoFoam":
            raise KeyboardInterrupt

    control(cavity, endTime=1e6, writeInterval=1e9)
    with pytest.raises(KeyboardInterrupt):
        execute(cavity, STAGES, time_limit=LIMIT, watch=interrupt)
    assert all_gone(working_in(cavity))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_step_outlives_its_caller(cavity, number):
    use(cavity, solve=(Step(application="sh", arguments=("-c", "echo begun; sleep 600")),))
    program = (
        "import sys, pathlib; from foam_agent.execution.local import execute;"
        "from foam_agent.openfoam.case import Case, Installation;"
        "case = Case(pathlib.Path(sys.argv[1]), Installation.model_validate_json(sys.argv[2]));"
        "execute(case, ['solve'], time_limit=600, watch=lambda *_: print(flush=True))"
    )
    command = [sys.executable, "-c", program, cavity.root, cavity.installation.model_dump_json()]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as caller:
        caller.stdout.readline()
        steps = working_in(cavity)
        os.kill(caller.pid, number)
    assert steps and all_gone(steps)


def test_keys_stay_out_of_the_steps(cavity, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")
    use(cavity, solve=(Step(application="env"),))
    execute(cavity, ["solve"], time_limit=LIMIT)
    printed = (cavity.root / "log.env").read_text()
    assert "WM_PROJECT_DIR" in printed and "sk-private" not in printed


def test_a_restart_goes_on_from_the_last_whole_time_and_leaves_the_inputs(cavity):
    execute(cavity, STAGES, time_limit=LIMIT)
    first_written = (cavity.root / "0.01/U").stat().st_mtime_ns
    cut_short = cavity.root / "0.02/U"
    cut_short.write_bytes(cut_short.read_bytes()[:2000])
    control(cavity, endTime=0.03)
    inputs, seen = contents(cavity.root / "system"), []
    execution = execute(
        cavity, ["solve", "post"], time_limit=LIMIT, restart=True, watch=lambda _, text: seen.append(text)
    )
    assert (execution.exit_code, times(cavity)) == (0, [0, 0.01, 0.02, 0.03])
    assert "Create mesh for time = 0.01\n" in "".join(seen) and "Time = 0.005" not in "".join(seen)
    assert (cavity.root / "0.01/U").stat().st_mtime_ns == first_written
    assert contents(cavity.root / "system") == inputs


def test_spaces_and_accents_in_the_path_work(template):
    case = template(CAVITY, "mes études")
    control(case, endTime=0.01, writeInterval=2)
    assert execute(case, STAGES, time_limit=LIMIT).exit_code == 0
    assert "Mesh OK" in case.installation.run("checkMesh", cwd=case.root).stdout


def test_a_path_that_openfoam_cannot_take_is_named(template):
    with pytest.raises(RefusedError, match="OpenFOAM v2412 cannot work under a path with"):
        execute(template(CAVITY, "Ada's"), STAGES, time_limit=LIMIT)


def test_the_mesh_is_rebuilt_only_when_it_or_its_inputs_change(cavity):
    assert prepare(cavity, LIMIT).exit_code == 0
    edit(cavity, "constant/transportProperties", nu=0.02)
    edit(cavity, "0/p", internalField="uniform 1")
    assert [step.application for step in prepare(cavity, LIMIT).steps] == ["restore0Dir"]
    edit(cavity, "system/blockMeshDict", scale=0.2)
    assert ensure_mesh(cavity, LIMIT).steps
    (cavity.root / "constant/polyMesh/points").unlink()
    assert ensure_mesh(cavity, LIMIT).steps


def test_the_solve_follows_a_change_of_solver(cavity):
    apply_changes(cavity, [Script.of(cavity).with_solver("icoFoam", "pisoFoam").as_change("")])
    assert applications(cavity) == [["blockMesh"], ["restore0Dir"], ["pisoFoam"], []]


@pytest.mark.parametrize("rereads", ["true", "false"])
def test_a_solver_out_of_time_writes_its_state_and_a_restart_keeps_the_write_times(cavity, rereads):
    control(cavity, endTime=1e6, writeControl="runTime", writeInterval=1e6, runTimeModifiable=rereads)
    prepare(cavity, LIMIT)
    written = cavity.text("system/controlDict")
    assert execute(cavity, ["solve", "post"], time_limit=5).ending == "timed_out"
    assert cavity.text("system/controlDict") == written
    _, reached = times(cavity)

    interval = math.floor(reached) + 1
    control(cavity, endTime=2 * interval, writeInterval=interval)
    execution = execute(cavity, ["solve", "post"], time_limit=LIMIT, restart=True)
    assert [(step.log, step.exit_code) for step in execution.steps] == [("log.icoFoam", 0)]
    assert times(cavity) == pytest.approx([0, reached, interval, 2 * interval])
    assert (cavity.root / "log.icoFoam").read_text().count("\nTime = 0.005\n") == 1


def test_a_run_by_hand_replaces_no_edit_in_the_initial_fields(template):
    case = template("multiphase/interFoam/laminar/damBreak/damBreak")
    control(case, endTime=0.001, writeInterval=0.001)
    execute(case, STAGES, time_limit=LIMIT)

    def by_hand(*words):
        return case.installation.run("./Allrun", "-overwrite", *words, cwd=case.root)

    # Neither what setFields wrote nor a change in 0.orig is an edit of 0.
    edit(case, "0/p_rgh", internalField="uniform 1")
    assert by_hand("initialise").returncode == 0
    velocity = case.root / "0" / "U"
    velocity.write_text(mine := velocity.read_text().replace("(0 0 0)", "(0.1 0 0)", 1))
    assert by_hand("solve").returncode == 0
    before, refused = contents(case.root), by_hand()
    assert (refused.returncode, contents(case.root)) == (2, before)
    assert [word for word in refused.stdout.split() if word.startswith("0/") and word[2:].isalpha()] == [
        "0/U"
    ]

    adopt(case.root, copy := Case(case.root.with_name("copy"), case.installation))
    assert (copy.text("0/U"), copy.text("0/alpha.water")) == (mine, case.text("0/alpha.water"))

    shutil.copy(velocity, case.root / "0.orig")
    assert (by_hand().returncode, velocity.read_text()) == (0, mine)
