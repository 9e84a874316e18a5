import json

import pytest

from support.channel import channel
from support.command import foam_agent
from support.foundation import edit, for_release_10

pytestmark = pytest.mark.usefixtures("prefect_server")

CAVITY = (
    "Lid-driven cavity with icoFoam, 0.1 m square, lid at 1 m/s, kinematic viscosity 0.01 m2/s, for 0.5 s."
)


def run(out, *arguments, **shell):
    finished = foam_agent(*arguments, "--out", out, **shell)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return json.loads((out / "run.json").read_text())


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (f"{CAVITY} What is the velocity at the point (0.05, 0.05, 0.005)?", -0.2),
        ("A laminar dam break with interFoam for 0.3 s. What is the pressure at (0.02, 0.02, 0.007)?", 1140),
    ],
)
def test_words_become_an_answer_and_pictures(words, expected, foundation, tmp_path):
    record = run(tmp_path, "run", words, **foundation.variables)
    assert record["openfoam_version"] == "10"
    assert next(iter(record["quantities"].values()))["value"] == pytest.approx(expected, rel=0.05)
    assert any((tmp_path / "pictures").glob("*.png"))


def test_a_run_is_changed_and_replayed_on_its_own_fork_from_a_plain_shell(foundation, tmp_path):
    run(tmp_path / "first", "run", CAVITY, "--no-pictures", **foundation.variables)
    changed = run(tmp_path / "next", "run", "lid at 0.5 m/s", "--from", tmp_path / "first", "--no-pictures")
    replayed = run(tmp_path / "again", "replay", tmp_path / "first", FOAM_AGENT_PICTURES="false")
    assert changed["openfoam_version"] == replayed["openfoam_version"] == "10"


def test_a_solver_that_the_fork_lacks_runs_on_the_managed_installation(foundation, tmp_path):
    words = "A hot room with buoyantBoussinesqSimpleFoam"
    record = run(tmp_path, "run", words, "--dry-run", **foundation.variables)
    assert record["openfoam_version"] == "v2412"
    assert any("has no buoyantBoussinesqSimpleFoam" in each["message"] for each in record["findings"])


def test_a_fault_is_found_and_mended_on_the_users_own_fork(foundation, tmp_path):
    case = for_release_10(channel(tmp_path / "own", foundation))
    edit(case, "0/p", **{"boundaryField/roof": None})
    checked = foam_agent("check", case.root, **foundation.variables)
    assert (checked.returncode, "no condition for the patch 'roof'" in checked.stdout) == (1, True)
    fixed = run(tmp_path / "fixed", "fix", case.root, "--no-pictures", **foundation.variables)
    assert fixed["openfoam_version"] == "10"
