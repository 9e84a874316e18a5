import subprocess
import sys

import pytest

from foam_agent.errors import RefusedError
from foam_agent.execution.preparation import ensure_mesh
from foam_agent.openfoam.provision import provide_installation, taking_turn

HOLDER = """
import pathlib, sys
from foam_agent.openfoam.provision import taking_turn
with taking_turn(pathlib.Path(sys.argv[1]), None):
    print(flush=True)
    input()
"""


def test_a_second_set_up_says_that_it_waits_and_takes_over_from_a_killed_one(tmp_path):
    lock, said = tmp_path / "part.lock", []
    command = [sys.executable, "-c", HOLDER, lock]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        first.stdout.readline()
        with taking_turn(lock, lambda message: (said.append(message), first.kill())):
            assert first.wait() < 0
    assert said == ["Waiting for another run to finish its set-up"]


def test_a_data_folder_that_openfoam_cannot_live_in_is_refused_before_the_download(tmp_path, monkeypatch):
    monkeypatch.delenv("WM_PROJECT_DIR", raising=False)
    with pytest.raises(RefusedError, match="OpenFOAM cannot be installed under a path with ' '"):
        provide_installation(tmp_path / "my data")
    assert not any(tmp_path.iterdir())


def test_a_users_home_may_hold_a_space(template, tmp_path, monkeypatch):
    case = template("incompressible/icoFoam/cavity/cavity")
    monkeypatch.setenv("HOME", str(tmp_path / "Zoë Smith"))
    assert ensure_mesh(case, time_limit=600).exit_code == 0
