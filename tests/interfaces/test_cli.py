import json
import os
import signal
import socket
import subprocess
import time
import zipfile
from pathlib import Path

import httpx
import psutil
import pytest
from hatchling.builders.wheel import WheelBuilder
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import FlowRunFilter

from foam_agent.runs.folder import RunFolder
from support.command import FOAM_AGENT, foam_agent

pytestmark = pytest.mark.usefixtures("prefect_server")


def test_a_request_saved_on_windows_runs_and_prints_json(tmp_path):
    (file := tmp_path / "request.txt").write_bytes(
        "\ufeffLid-driven cavity\r\n\r\nend time 0,1 s\r\n".encode()
    )
    finished = foam_agent(
        "run", "--prompt_path", file, "--output", tmp_path / "run", "--json", "--no-pictures"
    )
    assert finished.returncode == json.loads(finished.stdout)["exit_code"] == 0
    assert (tmp_path / "run/case/0.1/U").is_file()
    assert foam_agent("check", tmp_path / "run/case").returncode == 0

    (tmp_path / "run/case/0.1/U").unlink()
    assert foam_agent("check", tmp_path / "run/case").returncode == 1
    assert foam_agent("exec", tmp_path / "run/case/Allrun", "-overwrite").returncode == 0
    assert (tmp_path / "run/case/0.1/U").is_file()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", " "], "empty"),
        (["run", "--file", "absent.txt"], "absent.txt"),
        (["run", "x" * 30_000], "limit"),
        (["run", "a pipe", "--custom_mesh_path", "absent.msh"], "absent.msh"),
        (["check", "."], "not an OpenFOAM case"),
        (["exec", "noSuchProgram"], "noSuchProgram"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, tmp_path):
    finished = foam_agent(*arguments, cwd=tmp_path)
    (line,) = finished.stderr.splitlines()
    assert finished.returncode == 2
    assert cause in line


def test_a_dead_prefect_server_gets_one_line(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/api"
        finished = foam_agent("run", "lid-driven cavity", cwd=tmp_path, PREFECT_API_URL=url)
    (line,) = finished.stderr.splitlines()
    assert finished.returncode == 1
    assert url in line


def test_the_local_server_wants_its_password(prefect_server):
    flows = f"{prefect_server.status().api_url}/flows/count"
    assert httpx.post(flows).status_code == 401
    assert httpx.post(flows, auth=tuple(prefect_server.login().split(":"))).status_code == 200
    assert prefect_server.login_file.stat().st_mode & 0o077 == 0
    status = foam_agent("server", "status", FOAM_AGENT_HOME=str(prefect_server.home))
    assert prefect_server.status().url in status.stdout


def test_doctor_finds_a_whole_set_up_and_a_missing_one(knowledge, tmp_path):
    assert foam_agent("doctor").returncode == 0
    bare = foam_agent("doctor", FOAM_AGENT_OPENFOAM=str(tmp_path))
    assert bare.returncode == 1
    assert "not an OpenFOAM installation" in bare.stdout


@pytest.mark.parametrize(("ending", "state"), [(signal.SIGINT, "interrupted"), (signal.SIGKILL, "running")])
def test_an_interrupted_solve_leaves_no_orphan_and_resumes(ending, state, tmp_path):
    request = "lid-driven cavity, time step 0.001 s, end time 4 s, write every 0.5 s"
    # A test run that was started in the background ignores SIGINT, and its children would inherit that.
    command = ["env", "--default-signal=INT", FOAM_AGENT, "run", request, "--out", tmp_path, "--no-pictures"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (tmp_path / "case/1").is_dir():
            time.sleep(0.01)
        children = psutil.Process(process.pid).children(recursive=True)
        os.kill(process.pid, ending)
        assert "Traceback" not in process.stderr.read()
    assert not psutil.wait_procs(children, timeout=30)[1]
    assert RunFolder(root=tmp_path).load().state == state

    first = RunFolder(root=tmp_path).load().link.rpartition("/")[2]
    first_written = (tmp_path / "case/0.5/U").stat().st_mtime_ns
    assert foam_agent("resume", tmp_path).returncode == 0
    assert (tmp_path / "case/4/U").is_file()
    assert (tmp_path / "case/0.5/U").stat().st_mtime_ns == first_written
    states = states_under(first)
    assert {"simulate", "review"} <= states.keys()
    assert all(each.is_final() for each in states.values()), states


def states_under(flow_run):
    """Of a flow run, and of its tasks and subflows at any depth, by name."""
    with get_client(sync_client=True) as client:
        own = client.read_flow_run(flow_run)
        states = {client.read_flow(own.flow_id).name: own.state}
        for task in client.read_task_runs(flow_run_filter=FlowRunFilter(id={"any_": [flow_run]})):
            subflow = task.state.state_details.child_flow_run_id
            states |= {task.name: task.state} | (states_under(subflow) if subflow else {})
    return states


def test_the_wheel_installs_one_package(tmp_path):
    (wheel,) = WheelBuilder(str(Path(__file__).parents[2])).build(
        directory=str(tmp_path), versions=["standard"]
    )
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.partition("/")[0] for name in names if ".dist-info" not in name} == {"foam_agent"}
    assert {"foam_agent/flows/simulate.py", "foam_agent/reading/prompts/read.jinja"} <= set(names)
