import pytest

from foam_agent.checks.inspection import inspect_case
from foam_agent.checks.verdict import judge
from foam_agent.errors import RefusedError
from foam_agent.openfoam.case import Case
from support.faults import CAVITY, CONTROL, DAM, LID, MESH, broken, codes, edit, forces, replace


def solved(case, log="log.icoFoam", *launcher):
    case.installation.run("blockMesh", cwd=case.root)
    case.path(log).write_text(case.installation.run(*launcher, case.solver, cwd=case.root).stdout)
    return case


def contents(case):
    return {path: path.read_bytes() for path in case.root.rglob("*") if path.is_file()}


def test_a_healthy_case_passes_and_is_not_changed(copy_tutorial):
    case = solved(broken(copy_tutorial(CAVITY)), "run.out")
    before = contents(case)
    verdict = inspect_case(case)
    assert (verdict.findings, verdict.state, verdict.solver_log) == ((), "settled", "run.out")
    assert contents(case) == before


SCRIPTS = {
    "CRLF": (replace("Allrun", "\n", "\r\n"), "script_line_ends"),
    "no functions": (replace("Allrun", r"\. .*RunFunctions.*", ""), "script_functions"),
    "foamRun": (replace("Allrun", r"\$\(getApplication\)", "foamRun"), "missing_application"),
    "not restored": (replace("Allrun", "restore0Dir", ""), "fields_not_restored"),
    "no setFields": (replace("Allrun", "runApplication setFields", ""), "missing_phase"),
}


@pytest.mark.parametrize(("fault", "code"), SCRIPTS.values(), ids=SCRIPTS)
def test_faults_of_the_users_script_are_findings(copy_tutorial, fault, code):
    verdict = inspect_case(broken(copy_tutorial(DAM), fault))
    assert (verdict.state, codes(verdict.findings)) == ("not_run", [code])


def test_a_failed_solver_is_found_though_allrun_passed(copy_tutorial):
    case = broken(
        copy_tutorial(DAM),
        replace("0/U", "noSlip", "noslip"),
        replace("Allrun", r"\Z", "runApplication checkMesh\n"),
    )
    assert case.installation.run("./Allrun", cwd=case.root).returncode == 0
    assert inspect_case(case).findings[0].log == "log.interFoam"


def test_mpirun_without_the_parallel_flag_is_found(copy_tutorial):
    case = solved(
        broken(copy_tutorial(CAVITY), edit(CONTROL, "endTime", "5"), edit(CONTROL, "writeInterval", "1000")),
        "log",
        "mpirun",
        "-np",
        "2",
    )
    assert "missing_parallel_flag" in codes(inspect_case(case).findings)


def test_results_from_before_an_edit_are_in_doubt(copy_tutorial):
    case = solved(broken(copy_tutorial(CAVITY)))
    edit("0/U", f"{LID}/value", "uniform (2 0 0)")(case)
    forces()(case)
    verdict = inspect_case(case)
    assert (set(codes(verdict.findings)), verdict.exit_code) == ({"stale_results", "missing_output"}, 3)


def cut_in_half(file):
    return lambda case: case.path(file).write_text(case.text(file)[: len(case.text(file)) // 2])


def meshed_again(case):
    edit(MESH, "blocks/0/cells", "(6 6 1)")(case)
    case.installation.run("blockMesh", cwd=case.root)


def one_processor_lost(case):
    script = "decomposePar -time 0: && rm -r processor1 0.[1-5]"
    assert case.installation.run("sh", "-c", script, cwd=case.root).returncode == 0


AFTERWARDS = {
    "log cut short": (cut_in_half("log.icoFoam"), "ended_early"),
    "field cut short": (cut_in_half("0.5/U"), "damaged_file"),
    "meshed again": (meshed_again, "stale_results"),
    "processor lost": (one_processor_lost, "missing_result"),
}


@pytest.mark.parametrize(("harm", "code"), AFTERWARDS.values(), ids=AFTERWARDS)
def test_results_that_were_harmed_after_the_run_are_no_success(copy_tutorial, harm, code):
    case = solved(broken(copy_tutorial(CAVITY), edit(MESH, "blocks/0/cells", "(9 9 1)")))
    harm(case)
    assert code in codes(judge(case, None).findings)


def test_a_folder_that_is_no_case_is_refused(tmp_path, installation):
    with pytest.raises(RefusedError, match="not an OpenFOAM case"):
        inspect_case(Case(tmp_path, installation))
