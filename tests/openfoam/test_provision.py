import subprocess
import sys
from pathlib import Path

import pytest

from foam_agent.errors import InstallationError, RefusedError
from foam_agent.execution.preparation import ensure_mesh
from foam_agent.openfoam.provision import (
    case_installation,
    compiler_installation,
    provide_installation,
    recorded_installation,
    taking_turn,
)
from foam_agent.settings import Settings
from support.channel import channel
from support.foundation import for_release_13

DEBIAN = Path("/usr/share/openfoam")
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


@pytest.fixture
def source(installation, tmp_path, monkeypatch):
    """A shell that has sourced a release of the Foundation, in name and paths but not in its programs."""

    def sourced(version):
        root = tmp_path / f"OpenFOAM-{version}"
        (root / "tutorials").mkdir(parents=True)
        (root / "bin").mkdir()
        (root / "bin/blockMesh").symlink_to(installation.which("blockMesh"))
        monkeypatch.setenv("WM_PROJECT_DIR", str(root))
        monkeypatch.setenv("WM_PROJECT_VERSION", version)
        (root / "etc").symlink_to(installation.etc)
        monkeypatch.setenv("WM_FOUNDATION_ONLY", "1")
        monkeypatch.setenv("PATH", str(root / "bin"), prepend=":")
        monkeypatch.setenv("LD_LIBRARY_PATH", str(root / "lib"))
        return root

    return sourced


@pytest.mark.parametrize("version", ["9", "13", "dev"])
def test_requests_leave_an_unknown_release_behind_with_all_its_paths(version, source, installation):
    root, said = source(version), []
    chosen = provide_installation(Settings().home, progress=said.append)
    assert chosen.root == installation.root
    assert f"Foundation {version}" in said[0]
    assert not [name for name, value in chosen.environment().items() if str(root) in value or "ONLY" in name]


def test_an_installation_with_no_tutorials_gives_way_if_sourced_but_not_if_configured(source, installation):
    root, said = source("10"), []
    (root / "tutorials").rmdir()
    assert provide_installation(Settings().home, progress=said.append).root == installation.root
    assert "has no tutorials" in said[0]
    with pytest.raises(InstallationError):
        provide_installation(Settings().home, root)


def test_an_old_release_builds_from_its_tutorials_but_runs_no_compiled_case(installation):
    assert provide_installation(Settings().home, DEBIAN).version == "v1912"
    assert compiler_installation(Settings().home, DEBIAN).root == installation.root


def test_a_users_case_goes_to_the_fork_that_reads_it(source, installation, tmp_path):
    root, case = source("13"), channel(tmp_path / "case", installation)
    assert case_installation(case.root, Settings().home).root == installation.root
    assert case_installation(for_release_13(case).root, Settings().home).root == root


def test_a_run_goes_on_where_it_began_whatever_is_sourced(source, installation):
    home, _ = Settings().home, source("10")
    assert recorded_installation("v2412", installation.root, home).root == installation.root
    assert recorded_installation("v2412", None, home).root == installation.root
    assert recorded_installation("v1912", DEBIAN, home).root == DEBIAN
    with pytest.raises(InstallationError, match="Foundation 12, which is not found"):
        recorded_installation("12", None, home)
