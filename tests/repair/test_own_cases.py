"""Slips in a case that a user brings: caught, and mended only where that is no guess."""

import pytest

from foam_agent.checks.findings import errors
from foam_agent.openfoam.adoption import adopt
from foam_agent.openfoam.case import Case
from support.faults import (
    CAVITY,
    CONTROL,
    DAM,
    LID,
    MESH,
    SOLUTION,
    STEP,
    broken,
    codes,
    edit,
    own,
    replace,
    review,
)
from support.running import applications

PROPERTIES, SCHEMES = "constant/transportProperties", "system/fvSchemes"
TURBULENCE = "constant/turbulenceProperties"


def remove(file):
    return lambda case: case.path(file).unlink()


def refined_after_set_fields(case):
    case.installation.run("sh", "-c", "mv 0.orig 0 && blockMesh && setFields", cwd=case.root)
    replace("Allrun", "restore0Dir", "")(case)
    broken(case)


@pytest.fixture
def adopted(copy_tutorial, tmp_path):
    def make(tutorial, *faults):
        source = broken(copy_tutorial(tutorial, "mine"), *faults)
        case = Case(tmp_path / "copy", source.installation)
        adopt(source.root, case)
        return case

    return make


# Several faults to a case keep the runs few. Each has the entries as they must be once it is repaired.
MENDED = {
    "typing": (
        STEP,
        [
            replace(MESH, "type wall;", "type wall"),
            replace("0/U", r"uniform \(10", "(10"),
            replace(TURBULENCE, "kEpsilon;", "k-epsilon;"),
            edit(SCHEMES, "divSchemes/div(phi,U)", "upwind"),
        ],
        {
            ("0/U", "boundaryField/inlet/value"): "uniform (10 0 0)",
            (TURBULENCE, "RAS/RASModel"): "kEpsilon",
            (SCHEMES, "divSchemes/div(phi,U)"): "Gauss upwind",
        },
    ),
    "missing fields": (
        STEP,
        [remove("0/p"), remove("0/nut"), edit("0/k", "boundaryField/upperWall")],
        {
            ("0/p", "boundaryField/outlet/type"): "fixedValue",
            ("0/nut", "boundaryField/upperWall/type"): "nutkWallFunction",
            ("0/k", "boundaryField/upperWall/type"): "kqRWallFunction",
        },
    ),
    "silent boundaries": (
        STEP,
        [
            replace("0/U", r"\n    inlet", '\n    ".*" { type noSlip; }\n    inlett'),
            replace("0/epsilon", "epsilonWall", "omegaWall"),
        ],
        {
            ("0/U", "boundaryField/inlet/value"): "uniform (10 0 0)",
            ("0/epsilon", "boundaryField/lowerWall/type"): "epsilonWallFunction",
        },
    ),
    "patch left out": (
        CAVITY,
        [edit(MESH, "boundary/movingWall"), replace(CONTROL, "\nendTime", "\nendtime")],
        {(MESH, "defaultPatch"): "{ name movingWall; type wall; }", (CONTROL, "endTime"): "0.5"},
    ),
    "header, dimensions and solver": (
        CAVITY,
        [
            replace("0/U", "volVectorField", "volScalarField"),
            edit(PROPERTIES, "nu", "[0 2 -2 0 0 0 0] 0.01"),
            edit(SOLUTION, "solvers/p/preconditioner", "DILU"),
        ],
        {(PROPERTIES, "nu"): "[0 2 -1 0 0 0 0] 0.01", (SOLUTION, "solvers/p/preconditioner"): "DIC"},
    ),
    "field of another mesh": (
        DAM,
        [refined_after_set_fields],
        {("0/alpha.water", "internalField"): "uniform 0"},
    ),
}


@pytest.mark.parametrize(("tutorial", "faults", "expected"), MENDED.values(), ids=MENDED)
def test_a_slip_with_one_remedy_is_mended(adopted, knowledge, tutorial, faults, expected):
    case = adopted(tutorial, *faults)
    _, left = review(own(case), knowledge)
    assert codes(left) == [], left
    assert {place: case.get(*place) for place in expected} == expected


DRAG = """{ type forceCoeffs; libs (forces); patches (lowerWall); rho rhoInf; rhoInf 1; CofR (0 0 0);
dragDir (-1 0 0); liftDir (0 1 0); magUInf 10; lRef 1; Aref 1; }"""
LEFT = {
    "no viscosity": (CAVITY, edit(PROPERTIES, "nu"), "missing_entry", "'nu'"),
    "negative viscosity": (CAVITY, edit(PROPERTIES, "nu", "-1e-4"), "impossible_value", "give a positive"),
    "no lid": (CAVITY, edit("0/U", LID), "missing_patch_field", "no condition"),
    "lid along z": (CAVITY, edit("0/U", f"{LID}/value", "uniform (0 0 1)"), "unsolved_velocity", "x or y"),
    "millimetres": (CAVITY, edit(MESH, "scale", "100"), "flow_stands_still", "scale the mesh by 0.001"),
    "inlet behind the body": (
        STEP,
        edit(CONTROL, "functions/drag", DRAG),
        "drag_against_flow",
        "move the inlet",
    ),
}


@pytest.mark.parametrize(("tutorial", "fault", "code", "advice"), LEFT.values(), ids=LEFT)
def test_physics_is_not_guessed(adopted, knowledge, tutorial, fault, code, advice):
    history, left = review(own(adopted(tutorial, fault)), knowledge)
    assert (history, codes(left)) == ([], [code])
    assert any(advice in finding.message for finding in left)


SOLVER = r"runApplication \$\(getApplication\)"
SCRIPTS = {
    "CRLF, no functions, not restored, no -parallel": [
        replace("Allrun", r"\. .*RunFunctions.*|restore0Dir", ""),
        replace("Allrun", SOLVER, "mpirun -np 2 interFoam > log.interFoam"),
        replace("Allrun", "\n", "\r\n"),
    ],
    "no mesher, another solver, no setFields": [
        replace("Allrun", "runApplication (blockMesh|setFields)", ""),
        replace("Allrun", SOLVER, "runApplication icoFoam"),
    ],
}


@pytest.mark.parametrize("faults", SCRIPTS.values(), ids=SCRIPTS)
def test_a_broken_allrun_is_replaced_by_one_that_solves(adopted, knowledge, faults):
    case = adopted(DAM, *faults, edit(CONTROL, "endTime", "0.05"))
    _, left = review(own(case), knowledge, solve=True)
    assert not errors(left)
    assert applications(case) == [["blockMesh"], ["restore0Dir", "setFields"], ["interFoam"], []]
    assert (case.root / "0.05" / "alpha.water").is_file()
