import socket

import pytest

from foam_agent.checks.inspection import inspect_case
from foam_agent.errors import RefusedError
from foam_agent.execution.local import execute
from foam_agent.execution.parallel import run_on_cores
from foam_agent.execution.sandbox import confined, python_command, require_sandbox, run_script
from foam_agent.foambench.references import solved_reference
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import apply_changes
from foam_agent.openfoam.graphics import Graphics, provide_graphics
from foam_agent.openfoam.hazards import foreign_code
from foam_agent.openfoam.script import STAGES, Script, Step
from foam_agent.settings import Settings
from support.running import CAVITY, control, edit, times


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


def test_code_that_is_not_ours_needs_the_sandbox_or_consent(tmp_path, monkeypatch):
    require_sandbox(provide_graphics(Settings().home), "a script")
    with pytest.raises(RefusedError, match=r"a script would run with your rights.*ALLOW_UNCONFINED"):
        require_sandbox(Graphics(tmp_path), "a script")
    monkeypatch.setenv("FOAM_AGENT_ALLOW_UNCONFINED", "true")
    require_sandbox(Graphics(tmp_path), "a script")
    assert "allow_unconfined" not in Settings().recorded()


def test_a_confined_case_solves_on_two_ranks(template):
    case = template(CAVITY, "my case")
    control(case, endTime=0.01, writeInterval=2)
    run_on_cores(case, 2)
    case = Case(case.root, confined(case.installation, provide_graphics(Settings().home)))
    assert execute(case, STAGES, time_limit=120).exit_code == 0
    assert times(case) == [0, 0.01]


def with_script(case, lines):
    case.path("Allrun").write_text(f"#!/bin/sh\n{lines}\nblockMesh\nicoFoam\n")
    return case


def with_step(case, *words):
    steps = (Step(application=words[0], arguments=words[1:]), Step(application="blockMesh"))
    apply_changes(case, [Script(mesh=steps, solve=(Step(application="icoFoam"),)).as_change("")])


def with_macro(case, marker):
    case.path("system/note.m4").write_text(f"syscmd(touch {marker})")
    with_script(case, "m4 system/note.m4 > system/note")


WRITING_OUTSIDE = {
    "while its script is read": lambda case, marker: with_script(case, f"PATH=/usr/bin:/bin touch {marker}"),
    "in a step": lambda case, marker: with_step(case, "touch", str(marker)),
    "in a macro": with_macro,
}


@pytest.mark.parametrize("plant", WRITING_OUTSIDE.values(), ids=WRITING_OUTSIDE)
def test_a_checked_case_writes_outside_its_copy_only_with_consent(copy_tutorial, tmp_path, plant, request):
    case, marker = copy_tutorial(CAVITY), tmp_path / "marker"
    plant(case, marker)
    inspect_case(case)
    request.getfixturevalue("no_bubblewrap")
    verdict = inspect_case(case)
    (doubt,) = verdict.findings
    assert "not tried" in verdict.summary
    assert (doubt.code, marker.exists()) == ("not_tried", False)
    assert "FOAM_AGENT_ALLOW_UNCONFINED" in doubt.message
    request.getfixturevalue("monkeypatch").setenv("FOAM_AGENT_ALLOW_UNCONFINED", "true")
    inspect_case(case)
    assert marker.exists()


@pytest.mark.usefixtures("no_bubblewrap")
def test_without_bubblewrap_a_plain_case_is_tried_and_a_coded_one_is_not(copy_tutorial):
    case = copy_tutorial(CAVITY)
    control(case, writeFormat="binary")
    case.installation.run("blockMesh", cwd=case.root)
    assert inspect_case(case).findings == ()
    edit(case, "0/U", **{"boundaryField/movingWall/type": "codedFixedValue"})
    assert "code in 0/U" in inspect_case(case).findings[0].message


def test_a_reference_is_confined_or_refused(installation, tmp_path, request):
    files = {"Allrun": f"touch inside {tmp_path}/outside"}
    reference = solved_reference(files, installation, tmp_path / "kept", 60)
    assert ((reference.case / "inside").exists(), (tmp_path / "outside").exists()) == (True, False)
    request.getfixturevalue("no_bubblewrap")
    with pytest.raises(RefusedError, match="ALLOW_UNCONFINED"):
        solved_reference(files, installation, tmp_path / "kept", 60)
    assert not (tmp_path / "outside").exists()


USUAL = """cd "${0%/*}" || exit     # Run from this directory
. ${WM_PROJECT_DIR:?}/bin/tools/RunFunctions\r

restore0Dir
runApplication -s first transformPoints -scale '(2 2 2)'
checkMesh > log.checkMesh 2>&1
mpirun -np 2 icofoam -parallel
runApplication $(getApplication)"""


@pytest.mark.parametrize(
    "line",
    ["", "./tidy", "runApplication python3 plot.py", "checkMesh; date", "checkMesh $(date)",
     "checkMesh > ../x", "checkMesh -case ..", "eval date", ". ./settings", "$application date",
     'checkMesh " #"; date'],
)  # fmt: skip
def test_only_a_list_of_openfoams_applications_is_no_code(copy_tutorial, line):
    case = with_script(copy_tutorial(CAVITY), f"{USUAL}\n{line}")
    assert bool(foreign_code(case)) == bool(line)
