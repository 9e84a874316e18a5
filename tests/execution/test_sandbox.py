import socket

import pytest

from foam_agent.execution.sandbox import python_command, run_script
from foam_agent.openfoam.graphics import Graphics, provide_graphics
from foam_agent.settings import Settings


@pytest.fixture
def run(tmp_path):
    def run(code, graphics=None, time_limit=60, **options):
        (folder := tmp_path / "work").mkdir(exist_ok=True)
        graphics = graphics or provide_graphics(Settings().home)
        return run_script(python_command("-c", code), folder, graphics, time_limit=time_limit, **options)

    return run


def test_a_script_writes_only_to_its_folder_and_reads_only_what_it_is_given(run, tmp_path):
    given, private = tmp_path / "given", tmp_path / "private"
    for path in (given, private):
        path.write_text("before")
    assert not run(f"open('copy', 'w').write(open('{given}').read())", readable=[given]).fault
    assert (tmp_path / "work" / "copy").read_text() == "before"
    assert "Read-only" in run(f"open('{given}', 'w')", readable=[given]).fault
    assert "FileNotFoundError" in run(f"open('{private}')").fault


def test_a_script_cannot_reach_a_server_that_the_test_runs(run):
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert "Error" in run(f"import socket; socket.create_connection({server.getsockname()}, 5)").fault


def test_without_bubblewrap_it_says_so_and_still_passes_no_keys(run, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    result = run("import os; print(os.environ)", Graphics(tmp_path / "missing"))
    assert (result.confined, result.exit_code) == (False, 0)
    assert "PATH" in result.output
    assert "made-up" not in result.output


def test_time_and_memory_are_bounded(run):
    assert "ran out of time" in run("import time; time.sleep(600)", time_limit=0.3).fault
    assert "MemoryError" in run("bytearray(2**29)", memory_limit=2**28).fault
