import pytest

from foam_agent.checks.verdict import judge
from foam_agent.checks.watch import SolverWatch
from foam_agent.execution.local import execute
from foam_agent.execution.outcome import Execution, StepResult
from foam_agent.execution.parallel import run_on_cores
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.script import STAGES
from support.channel import channel, solve
from support.faults import CAVITY, CONTROL, LID, LIMIT, MESH, SOLUTION, STEP, broken, codes, edit, run

SIMPLE = edit(SOLUTION, "SIMPLE/consistent", "no")
FULL_MESH = edit(MESH, "blocks/0/cells", "(20 20 1)")
FAST = edit("0/U", f"{LID}/value", "uniform (100 0 0)")


def until(end):
    return [edit(CONTROL, "endTime", str(end)), edit(CONTROL, "writeInterval", str(end))]


RUNS = {
    "settled": (CAVITY, [], "settled", []),
    "still changing": (
        CAVITY,
        [edit(CONTROL, "endTime", "0.01"), edit(CONTROL, "writeInterval", "1")],
        "unsettled",
        [],
    ),
    "converged": (STEP, [], "converged", []),
    "cut short": (STEP, until(20), "converging", ["still_converging"]),
    "blown up": (CAVITY, [FULL_MESH, FAST], "diverging", ["diverged"]),
    "nothing written": (CAVITY, [edit(CONTROL, "writeInterval", "1000")], "failed", ["final_time_unwritten"]),
    "no steps": (CAVITY, [edit(CONTROL, "endTime", "0")], "failed", ["no_steps"]),
    "told to stop": (CAVITY, [edit(CONTROL, "stopAt", "writeNow")], "failed", ["ended_early"]),
}


@pytest.mark.parametrize(("tutorial", "faults", "state", "expected"), RUNS.values(), ids=RUNS)
def test_the_state_follows_from_the_evidence(template, tutorial, faults, state, expected):
    verdict = run(broken(template(tutorial), *faults), watch=True)
    assert (verdict.state, codes(verdict.findings)) == (state, expected)


def test_a_blow_up_that_reaches_end_is_no_success(template):
    case = template(STEP)
    for fault in (SIMPLE, *until(4)):
        fault(case)
    verdict = run(case)
    assert case.text("log.simpleFoam").split()[-1] == "End"
    assert verdict.state == "diverging"


def test_nan_is_found_in_the_log_and_without_it(template, installation):
    variables = installation.variables | {"FOAM_SIGFPE": "false"}
    untrapped = Case(template(CAVITY).root, installation.model_copy(update={"variables": variables}))
    short = [edit(CONTROL, "endTime", "0.2"), edit(SOLUTION, "PISO/nCorrectors", "1")]
    case = broken(
        untrapped,
        edit(MESH, "blocks/0/cells", "(8 8 1)"),
        edit("0/U", f"{LID}/value", "uniform (1000 0 0)"),
        *short,
    )
    assert run(case).state == "diverging"
    case.path("log.icoFoam").unlink()
    assert judge(case, None).state == "diverging"


def test_the_watch_stops_a_diverging_run_before_it_crashes(template):
    case = broken(template(STEP), SIMPLE)
    execute(case, STAGES, time_limit=LIMIT)
    watch, lines = (
        SolverWatch(case),
        case.text("log.simpleFoam").partition("[stack")[0].splitlines(keepends=True),
    )
    reason = next(filter(None, (watch("log.simpleFoam", line) for line in lines)))
    assert "continuity" in reason
    assert watch.progress.steps < judge(case, None).steps
    assert str(watch.progress).startswith(f"iteration {watch.progress.steps}, largest")


def test_running_out_of_time_is_reported(template):
    case = broken(template(CAVITY), edit(CONTROL, "endTime", "1e6"), edit(CONTROL, "writeInterval", "100000"))
    assert codes(judge(case, execute(case, STAGES, time_limit=1)).findings) == ["timed_out"]


def test_results_are_read_from_the_processors(template):
    case = broken(template(CAVITY), edit(CONTROL, "endTime", "0.01"), edit(CONTROL, "writeInterval", "1"))
    run_on_cores(case, 2)
    verdict = judge(case, execute(case, STAGES[:3], time_limit=LIMIT))
    assert (verdict.findings, verdict.final_time, verdict.state) == ((), 0.01, "unsettled")


def test_a_missing_mesher_is_blamed_on_the_installation(template, installation):
    bare = installation.model_copy(update={"variables": installation.variables | {"PATH": "/usr/bin:/bin"}})
    case = Case(template(CAVITY).root, bare)
    if bare.which("blockMesh"):
        # The system has an OpenFOAM too. Its programs fail with this one's libraries and settings missing.
        case = Case(
            case.root,
            bare.model_copy(
                update={"variables": {"PATH": "/usr/bin:/bin", "WM_PROJECT_DIR": str(case.root)}}
            ),
        )
    assert [finding.symptom for finding in run(case).findings] == ["installation"]


def test_a_linear_equation_that_is_solved_in_one_iteration_has_converged(template):
    assert run(template("basic/laplacianFoam/twoBlocks-processorAgglom")).state == "converged"


@pytest.mark.parametrize(
    "writing",
    [
        [edit(CONTROL, "writeInterval", "1"), edit(CONTROL, "purgeWrite", "3")],
        [edit(CONTROL, "writeInterval", "2")],
    ],
)
def test_a_slow_run_has_not_converged_because_two_close_times_are_alike(tmp_path, installation, writing):
    creeping = edit(SOLUTION, "relaxationFactors", "{ fields { p 0.3; } equations { U 0.003; } }")
    case = solve(channel(tmp_path, installation), creeping, edit(CONTROL, "endTime", "400"), *writing)
    verdict = judge(case, None)
    assert (verdict.exit_code, verdict.state in ("converging", "plateaued")) == (3, True)


def test_a_users_own_abort_is_no_convergence_when_we_run_the_case(tmp_path, installation):
    stop = '{ type abort; libs (utilityFunctionObjects); file "<case>/10/uniform/time"; action writeNow; }'
    faults = edit(CONTROL, "functions/byHand", stop), edit(CONTROL, "writeInterval", "10")
    case = solve(channel(tmp_path, installation), *faults)
    step = StepResult(stage="solve", application="simpleFoam", log="log.simpleFoam", exit_code=0, seconds=1)
    verdict = judge(
        case, Execution(stages=("solve",), steps=(step,), ending="finished", exit_code=0, seconds=1)
    )
    assert (verdict.state, verdict.exit_code) == ("converging", 3)
