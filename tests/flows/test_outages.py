"""What a run does when the machine fails it: a server that dies, and a disk that fills."""

import os
import re
import signal
import subprocess
import time

import pytest

from foam_agent import resume
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.server import LocalServer
from foam_agent.settings import Settings
from support.command import FOAM_AGENT

REQUEST = "lid-driven cavity, time step 0.002 s, end time 2 s, write every 0.1 s"


@pytest.fixture(scope="module")
def own_server(tmp_path_factory, knowledge):
    """Not started yet, in a data folder that shares all else with the usual one."""
    home = tmp_path_factory.mktemp("home") / "données foam"
    home.mkdir()
    for part in ("openfoam-2412", "knowledge", "graphics"):
        (home / part).symlink_to(Settings().home / part)
    yield (server := LocalServer(home))
    server.stop()


def started(command, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_API")}
    return subprocess.Popen(
        command, env=environment | variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def kill_during_solve(server, process, out):
    while process.poll() is None and not (out / "case/0.1").is_dir():
        time.sleep(0.01)
    os.killpg(server.status().process.leader, signal.SIGKILL)


def test_a_run_restarts_its_own_server_and_neither_leaves_the_machine(own_server, tmp_path):
    out, calls = tmp_path / "run", tmp_path / "calls"
    # The tracer follows the server too, and ends when that does.
    trace = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-e",
        "trace=connect,sendto,sendmsg,sendmmsg",
        "-s0",
        "-o",
        calls,
    ]
    script = '"$0" run "$1" --out "$2" --no-pictures; code=$?; "$0" server stop; exit $code'
    command = [*trace, "sh", "-c", script, FOAM_AGENT, REQUEST, out]
    with started(command, FOAM_AGENT_HOME=str(own_server.home), PREFECT_CLIENT_MAX_RETRIES="8") as process:
        kill_during_solve(own_server, process, out)
        said = process.stdout.read()
    assert process.returncode == 0, said
    assert "starts it again" in said and "Traceback" not in said
    reached = re.findall(r'htons\((\d+)\), [^}]*?inet_(?:addr|pton)\([^"]*"([^"]+)"', calls.read_text())
    # Port 53 would be a look-up of some name, through a resolver on this machine.
    assert {address for _, address in reached} == {"127.0.0.1"}
    assert "53" not in {port for port, _ in reached}


def test_a_solve_outlives_a_configured_server_and_is_not_repeated(own_server, tmp_path, prefect_server):
    access = {"PREFECT_API_URL": own_server.start().api_url, "PREFECT_API_AUTH_STRING": own_server.login()}
    command = [FOAM_AGENT, "run", REQUEST, "--out", tmp_path, "--no-pictures"]
    with started(command, PREFECT_CLIENT_MAX_RETRIES="1", **access) as process:
        kill_during_solve(own_server, process, tmp_path)
        said = process.stdout.read()
    record = RunFolder(root=tmp_path).load()
    assert (process.returncode, record.state) == (1, "interrupted"), said
    assert "stopped working" in said and "Traceback" not in said

    resumed = resume(tmp_path)
    assert (resumed.exit_code, resumed.record.execution) == (0, record.execution)
    assert record.verdict.final_time == 2


def test_a_full_disk_leaves_a_run_that_resumes_where_there_is_room(tmp_path, prefect_server, knowledge):
    disk, moved = tmp_path / "disk", tmp_path / "moved"
    disk.mkdir()
    script = """mount -t tmpfs -o size=1m none "$2" && "$0" run "$1" --out "$2/run" --no-pictures
        code=$?; cp -a "$2/run" "$3"; exit $code"""
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, FOAM_AGENT, REQUEST, disk, moved]
    full = subprocess.run(command, capture_output=True, text=True)
    assert full.returncode == 1
    assert "No room is left" in full.stderr.splitlines()[-1] and "Traceback" not in full.stderr
    assert RunFolder(root=moved).load().stage == "solve"

    resumed = resume(moved)
    assert (resumed.exit_code, resumed.record.verdict.final_time) == (0, 2), resumed.message
