import pytest

from foam_agent.audit.guard import rejection
from foam_agent.checks.findings import Finding, errors
from foam_agent.execution.preparation import prepare
from foam_agent.openfoam.changes import apply_changes
from foam_agent.openfoam.script import Script, Step
from foam_agent.problem.requirements import TimeControl
from foam_agent.protocols import Context, EarlierRepair
from foam_agent.repair.handlers import known_repair
from support.faults import (
    CAVITY,
    CONTROL,
    DAM,
    LID,
    MESH,
    SHOCK,
    SOLUTION,
    STEP,
    broken,
    codes,
    edit,
    forces,
    own,
    replace,
    review,
    run,
)

PROPERTIES = "constant/transportProperties"


def restage(stage, change):
    def apply(case):
        script = Script.of(case)
        apply_changes(
            case, [script.model_copy(update={stage: change(script.steps(stage))}).as_change("Test")]
        )

    return apply


def foundation_name(case):
    case.path(PROPERTIES).rename(case.path("constant/physicalProperties"))


DECOMPOSE = restage("initialise", lambda steps: (*steps, Step(application="decomposePar")))
DIVISIONS = "{ n (3 3 1); }"
HIERARCHICAL = [
    edit("system/decomposeParDict", "method", "hierarchical"),
    edit("system/decomposeParDict", "coeffs", DIVISIONS),
]
PASCAL = [
    edit("0/p", "dimensions", "[1 -1 -2 0 0 0 0]"),
    edit("0/p", "internalField", "uniform 2000"),
    edit(PROPERTIES, "rho", "1000"),
]
POWER_LAW = [
    edit(PROPERTIES, "transportModel", "CrossPowerLaw"),
    edit(PROPERTIES, "CrossPowerLawCoeffs", "{ nu0 1e-3; nuInf 1e-5; m 1; }"),
]

# The tutorial, its faults, the code that they are caught under, and an entry as it must be once repaired.
FAULTS = {
    "renamed patch": (
        CAVITY,
        [replace("0/U", "movingWall", "lid")],
        "missing_patch_field",
        ("0/U", f"{LID}/value", "uniform (1 0 0)"),
    ),
    "no scheme": (STEP, [edit("system/fvSchemes", "divSchemes/div(phi,k)")], "missing_entry", None),
    "no momentum scheme": (
        CAVITY,
        [edit("system/fvSchemes", "divSchemes/div(phi,U)")],
        "missing_entry",
        None,
    ),
    "no final solver": (
        CAVITY,
        [edit(SOLUTION, "solvers/pFinal")],
        "missing_entry",
        (SOLUTION, "solvers/pFinal/relTol", "0"),
    ),
    "no reference": (
        CAVITY,
        [replace(SOLUTION, r"pRef.*", "")],
        "missing_reference",
        (SOLUTION, "PISO/pRefCell", "0"),
    ),
    "no outlet pressure": (
        STEP,
        [edit("0/p", "boundaryField/outlet", "{ type zeroGradient; }")],
        "missing_reference",
        ("0/p", "boundaryField/outlet/type", "fixedValue"),
    ),
    "other fork's file": (CAVITY, [foundation_name], "missing_file", (PROPERTIES, "nu", "0.01")),
    "misspelt type": (
        CAVITY,
        [replace("0/U", "noSlip", "noslip")],
        "unknown_name",
        ("0/U", "boundaryField/fixedWalls/type", "noSlip"),
    ),
    "pascals": (CAVITY, PASCAL, "wrong_dimensions", ("0/p", "internalField", "uniform 2")),
    "no semicolon": (
        CAVITY,
        [replace("0/U", "fixedValue;", "fixedValue")],
        "syntax_error",
        ("0/U", f"{LID}/type", "fixedValue"),
    ),
    "decimal comma": (
        CAVITY,
        [replace(PROPERTIES, r"0\.01", "0,01")],
        "syntax_error",
        (PROPERTIES, "nu", "0.01"),
    ),
    "empty as patch": (
        CAVITY,
        [replace(MESH, "type empty", "type patch")],
        "wrong_patch_type",
        ("0/U", "boundaryField/frontAndBack/type", "empty"),
    ),
    "walls as patches": (STEP, [replace(MESH, "type wall", "type patch")], "wrong_patch_type", None),
    "inside out": (CAVITY, [edit(MESH, "blocks/0/vertices", "(4 5 6 7 0 1 2 3)")], "inside_out_block", None),
    "closed outlet": (
        STEP,
        [
            edit("0/U", "boundaryField/outlet", "{ type noSlip; }"),
            edit("0/p", "boundaryField/outlet", "{ type zeroGradient; }"),
            edit(SOLUTION, "SIMPLE/pRefCell", "0"),
            edit(SOLUTION, "SIMPLE/pRefValue", "0"),
        ],
        "closed_outlet",
        ("0/U", "boundaryField/outlet/type", "zeroGradient"),
    ),
    "divisions": (
        CAVITY,
        [DECOMPOSE, *HIERARCHICAL, edit("system/decomposeParDict", "numberOfSubdomains", "4")],
        "decomposition_mismatch",
        ("system/decomposeParDict", "coeffs/n", "(2 2 1)"),
    ),
    "decomposed twice": (CAVITY, [DECOMPOSE, DECOMPOSE], "already_decomposed", None),
    "zero epsilon": (
        STEP,
        [replace("0/epsilon", r"14\.855", "0")],
        "zero_turbulence",
        ("0/k", "internalField", "uniform 0.375"),
    ),
    "zero pressure": (
        SHOCK,
        [edit("0/p", "internalField", "uniform 0")],
        "not_absolute",
        ("0/p", "internalField", "uniform 1"),
    ),
    "other fork's solver": (
        DAM,
        [restage("solve", lambda _: (Step(application="foamRun"),))],
        "missing_application",
        (CONTROL, "application", "interFoam"),
    ),
    "nothing written": (
        CAVITY,
        [edit(CONTROL, "writeInterval", "1000")],
        "final_time_unwritten",
        (CONTROL, "endTime", "0.5"),
    ),
    "adjustTimestep": (
        DAM,
        [replace(CONTROL, "adjustTimeStep", "adjustTimestep")],
        "misspelt_keyword",
        (CONTROL, "adjustTimeStep", "yes"),
    ),
    "scael": (CAVITY, [replace(MESH, "scale", "scael")], "misspelt_keyword", (MESH, "scale", "0.1")),
    "residualControls": (
        STEP,
        [replace(SOLUTION, "residualControl", "residualControls")],
        "misspelt_keyword",
        (SOLUTION, "SIMPLE/residualControl/U", "1e-3"),
    ),
    "listed default": (
        CAVITY,
        [edit(SOLUTION, "solvers/U/nSweep", "2")],
        "misspelt_keyword",
        (SOLUTION, "solvers/U/nSweeps", "2"),
    ),
    "water at density 1": (
        CAVITY,
        [forces(), edit(PROPERTIES, "nu", "1e-6")],
        "wrong_reference_density",
        (CONTROL, "functions/load/rhoInf", "998"),
    ),
    "setFields skipped": (DAM, [restage("initialise", lambda steps: steps[:1])], "missing_phase", None),
    "forces on no patch": (
        CAVITY,
        [forces(patch="movingwall")],
        "function_patch",
        (CONTROL, "functions/load/patches", "(movingWall)"),
    ),
    "misspelt function": (
        CAVITY,
        [forces(kind="forcs")],
        "unknown_name",
        (CONTROL, "functions/load/type", "forces"),
    ),
}


@pytest.mark.parametrize(("tutorial", "faults", "code", "expected"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_caught_before_the_run_and_repaired(template, knowledge, tutorial, faults, code, expected):
    case = broken(template(tutorial), *faults)
    history, left = review(own(case), knowledge)
    assert codes(history[0].findings if history else left)[:1] == [code]
    assert codes(left) == [], left
    if expected:
        assert case.get(*expected[:2]) == expected[2]


def test_a_template_may_borrow_a_coefficient(template, knowledge):
    case = broken(template(STEP), *POWER_LAW)
    history, left = review(Context(request="", case=case, tutorial=knowledge.tutorial(STEP)), knowledge)
    assert (codes(left), case.get(PROPERTIES, "CrossPowerLawCoeffs/m")) == ([], "1")
    assert history[0].repair.changes[0].reason.is_assumed


def test_a_stated_step_that_diverges_is_relaxed_and_all_else_stays(template, knowledge):
    fast = [
        edit("0/U", f"{LID}/value", "uniform (100 0 0)"),
        edit(CONTROL, "deltaT", "0.02"),
        edit(CONTROL, "writeInterval", "25"),
    ]
    case = broken(template(CAVITY), *fast, edit(MESH, "blocks/0/cells", "(10 10 1)"))
    step = TimeControl(quote="a step of 0.02 s", setting="step", value=0.02)
    history, left = review(own(case, step), knowledge, solve=True)
    assert [codes(earlier.findings) for earlier in history] == [["diverged"]]
    assert history[0].repair.changes[0].basis == "relaxed"
    assert codes(left) == []
    assert case.get("0/U", f"{LID}/value") == "uniform (100 0 0)"
    assert (case.root / "0.5" / "U").is_file()


def test_a_steady_run_that_diverges_gets_relaxation_and_keeps_its_length(template, knowledge):
    case = broken(template(STEP), edit(SOLUTION, "SIMPLE/consistent", "no"))
    history, left = review(own(case), knowledge, solve=True)
    assert codes(history[0].findings) == ["diverged"]
    assert not errors(left)
    assert (case.number(SOLUTION, "relaxationFactors/fields/p"), case.number(CONTROL, "endTime")) == (
        0.3,
        2000,
    )


@pytest.mark.parametrize(("height", "correctors"), [(0.001, 0), (0.02, 1)])
def test_a_steady_run_that_diverges_gets_a_corrector_only_on_a_skewed_mesh(
    template, knowledge, height, correctors
):
    case = broken(template(STEP), edit(MESH, "scale", f"(0.001 {height} 0.001)"))
    assert prepare(case, 60).exit_code == 0
    diverged = Finding(code="diverged", symptom="divergence", message="It diverged.")

    apply_changes(case, known_repair(own(case), [diverged], [], lambda: knowledge).changes)

    assert case.number(SOLUTION, "SIMPLE/nNonOrthogonalCorrectors") == correctors


def test_the_final_time_is_written_without_touching_a_stated_interval(template, knowledge):
    case = broken(template(CAVITY), edit(CONTROL, "writeInterval", "30"))
    stated = TimeControl(quote="every 30 steps", setting="write_every_steps", value=30)
    repair = known_repair(own(case, stated), run(case).findings, [], lambda: knowledge)
    assert rejection(case, repair.changes, [stated], own_case=True) == ""
    apply_changes(case, repair.changes)
    assert (run(case).final_time, case.number(CONTROL, "writeInterval")) == (0.5, 30)


def test_only_a_tutorials_own_count_of_iterations_is_extended(template, knowledge):
    case = broken(template(STEP), edit(CONTROL, "endTime", "20"), edit(CONTROL, "writeInterval", "20"))
    findings = run(case).findings
    context = Context(request="", case=case, tutorial=knowledge.tutorial(STEP))
    assert known_repair(own(case), findings, [], lambda: knowledge) is None
    assert [change.value for change in known_repair(context, findings, [], lambda: knowledge).changes] == [
        "80"
    ]


def test_fixes_escalate_and_none_is_offered_twice(template, knowledge):
    case, history = template(STEP), []
    findings = (Finding(code="diverged", symptom="divergence", message="It diverged."),)
    while repair := known_repair(own(case), findings, history, lambda: knowledge):
        history.append(EarlierRepair(findings=findings, repair=repair, rejection="Refused."))
    assert len({earlier.repair.changes for earlier in history}) == len(history) == 4
    assert history[2].repair.changes[0].value == "bounded Gauss upwind"


def test_an_unmet_requirement_is_applied_again_on_a_copy(template, knowledge):
    case = template(CAVITY)
    findings = [Finding(code="unmet_requirement", symptom="requirement", message="The end is wrong.")]
    repair = known_repair(
        own(case, TimeControl(quote="to 2 s", setting="end", value=2)), findings, [], lambda: knowledge
    )
    assert case.number(CONTROL, "endTime") == 0.5
    apply_changes(case, repair.changes)
    assert case.number(CONTROL, "endTime") == 2
