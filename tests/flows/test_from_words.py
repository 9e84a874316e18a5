import json
import os
import pty
import subprocess

import pytest

from support.command import FOAM_AGENT, foam_agent

pytestmark = pytest.mark.usefixtures("prefect_server")

TUBE = "Oil of 0.1 Pa s and 900 kg/m3 at 5 cm/s, fully developed, in a 10 mm tube"
ASKED = ". Report the pressure drop."


def test_words_are_solved_with_no_tutorial(tmp_path):
    finished = foam_agent("run", f"{TUBE}, 50 mm long{ASKED}", "--out", tmp_path, "--no-pictures")
    record = json.loads((tmp_path / "run.json").read_text())
    assert (finished.returncode, record["plan"]) == (0, None), finished.stderr
    assert record["quantities"]["pressure_drop"]["value"] == pytest.approx(
        32 * 0.1 * 0.05**2 / 0.01**2, rel=0.02
    )


def test_an_unread_clause_stops_before_any_mesh_and_anyway_ends_in_doubt(tmp_path):
    request = f"{TUBE}, 50 mm long, with a kink{ASKED}"
    stopped = foam_agent("run", request, "--out", tmp_path / "stopped")
    assert stopped.returncode == 2
    assert all(word in stopped.stderr + stopped.stdout for word in ('"kink"', "--model", "--anyway"))
    assert (tmp_path / "stopped" / "problem.yaml").is_file()
    assert not (tmp_path / "stopped" / "case" / "system").exists()
    assert foam_agent("run", request, "--anyway", "--dry-run", "--out", tmp_path / "anyway").returncode == 3


def test_at_a_terminal_what_is_missing_is_asked_for(tmp_path):
    ours, theirs = pty.openpty()
    command = [FOAM_AGENT, "run", TUBE + ASKED, "--dry-run", "--out", tmp_path]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        os.write(ours, b"The length is 70 mm\n")
        shown = b"".join(iter(lambda: _read(ours), b""))
    os.close(ours)
    assert (process.returncode, b"How long is it?" in shown) == (0, True), shown
    assert "to: [0.07, 0.005]" in (tmp_path / "problem.yaml").read_text()


def _read(terminal):
    """Linux reports the end of a terminal's output as an error."""
    try:
        return os.read(terminal, 4096)
    except OSError:
        return b""
