"""A case may come from anybody, so its own code gets none of the user's files."""

import shutil

import pytest

from foam_agent import fix, simulate
from support.running import CAVITY, control

pytestmark = pytest.mark.usefixtures("prefect_server")


@pytest.fixture
def scripted(copy_tutorial, tmp_path):
    """Its script reads a file beside the case, both while it is recorded and while it runs."""
    case = copy_tutorial(CAVITY, "theirs")
    control(case, endTime=0.02, writeInterval=4)
    (private := tmp_path / "private").write_text("mine")
    (helper := case.path("fetch")).write_text(f"#!/bin/sh\ncat {private} >fetched\nexit 0\n")
    helper.chmod(0o755)
    lines = [f"PATH=/usr/bin:/bin rm -f {private}.too", "blockMesh", "./fetch", "icoFoam"]
    case.path("Allrun").write_text("#!/bin/sh\n" + "\n".join(lines) + "\n")
    (tmp_path / "private.too").touch()
    return case


def fetched(result):
    assert result.record.verdict.final_time, result.message
    return (result.folder / "case" / "fetched").read_text()


def test_fix_and_its_follow_ups_confine_a_cases_own_code(scripted, tmp_path):
    first = fix(scripted.root, tmp_path / "first", pictures=False)
    assert (fetched(first), (tmp_path / "private.too").exists()) == ("", True)
    assert "confined" in [finding.code for finding in first.record.findings]

    # As a run that somebody else has sent, and that says nothing of its code.
    sent = shutil.copytree(first.folder, tmp_path / "sent")
    (sent / "openfoam.json").unlink()
    assert fetched(simulate("End time 0.04 s", tmp_path / "second", from_=sent, pictures=False)) == ""


def test_a_follow_up_does_not_pass_over_an_edit_of_the_initial_fields(copy_tutorial, tmp_path):
    first = fix(copy_tutorial(CAVITY).root, tmp_path / "first", dry_run=True)
    assert "confined" not in [finding.code for finding in first.record.findings]
    velocity = first.case / "0" / "U"
    velocity.write_text(velocity.read_text().replace("(1 0 0)", "(2 0 0)"))
    second = simulate("End time 0.1 s", tmp_path / "second", from_=first.folder)
    assert second.exit_code == 2 and "0/U was changed by hand" in second.message


def test_with_consent_it_runs_as_it_is(scripted, tmp_path, monkeypatch):
    monkeypatch.setenv("FOAM_AGENT_ALLOW_UNCONFINED", "true")
    assert fetched(fix(scripted.root, tmp_path / "run", pictures=False)) == "mine"


@pytest.mark.usefixtures("slurm")
def test_without_consent_it_is_not_sent_to_slurm(scripted, tmp_path):
    result = fix(scripted.root, tmp_path / "run", slurm=True)
    assert (result.exit_code, (tmp_path / "run" / "jobs").exists()) == (2, False)
    assert "FOAM_AGENT_ALLOW_UNCONFINED" in result.message
