import pytest

from foam_agent.audit.guard import rejection
from foam_agent.checks.inspection import inspect_case
from foam_agent.checks.review import review
from foam_agent.openfoam.changes import apply_changes
from foam_agent.repair.handlers import known_repair
from support.channel import FREE, STALLED, channel, heated, held, solve, turbulent, write
from support.faults import CONTROL, MESH, codes, edit, own, replace

TRANSPORT, THERMO = "constant/transportProperties", "constant/thermophysicalProperties"


def on(name, patch, entries):
    return edit(f"0/{name}", f"boundaryField/{patch}", f"{{ {entries} }}")


def coefficients(**changed):
    given = {
        "magUInf": 0.1,
        "lRef": 2,
        "Aref": 0.04,
        "rhoInf": 1.16,
        "dragDir": "(1 0 0)",
        "liftDir": "(0 1 0)",
    }
    entries = " ".join(f"{key} {value};" for key, value in (given | changed).items())
    body = f"type forceCoeffs; libs (forces); patches (floor); rho rhoInf; CofR (0 0 0); {entries}"
    return edit(CONTROL, "functions/load", f"{{ {body} }}")


def snappy(case):
    surfaces = "castellatedMeshControls { refinementSurfaces { valve { level (1 1); } } }"
    write(case, "system/snappyHexMeshDict", f"geometry {{ valve.stl {{ name valve; }} }}\n{surfaces}")


def empty_zone(case):
    case.installation.run("blockMesh", cwd=case.root)
    write(
        case,
        "system/topoSetDict",
        "actions ({ name bed; type cellZoneSet; action new; source boxToCell; box (5 0 0) (9 2 2); });",
    )
    case.installation.run("topoSet", cwd=case.root)
    write(case, "constant/fvOptions", "filter { type explicitPorositySource; cellZone bed; }")


def meshed(case, *faults):
    for fault in faults:
        fault(case)
    if not case.has("constant/polyMesh/owner"):
        case.installation.run("blockMesh", cwd=case.root)
    return case


def flow_rate(entries):
    return on("U", "inlet", f"type flowRateInletVelocity; {entries} value uniform (0 0 0);")


ABSOLUTE_OUTLET = on("p", "outlet", held(101325))
SECOND_OUTLET = [
    on("U", "roof", FREE),
    on("p", "roof", held(101325)),
    replace(MESH, r"roof \{ type wall", "roof { type patch"),
]

# The case, its fault, the finding, words of its evidence, and whether it has one cure.
FAULTS = {
    "no depth in Aref": (
        channel,
        [coefficients(Aref=2)],
        "wrong_reference_value",
        "50 times too small",
        True,
    ),
    "Aref in mm²": (channel, [coefficients(Aref=40000)], "wrong_reference_value", "Aref 40000", False),
    "lRef in mm": (channel, [coefficients(lRef=2000)], "wrong_reference_value", "lRef 2000", False),
    "an old speed": (
        channel,
        [coefficients(magUInf=0.2)],
        "wrong_reference_value",
        "4 times too small",
        True,
    ),
    "an old density": (
        heated,
        [coefficients(rhoInf=2.32)],
        "wrong_reference_value",
        "2 times too small",
        True,
    ),
    "a turned stream": (
        channel,
        [coefficients(), on("U", "inlet", held("(0.0985 0.01737 0)"))],
        "wrong_reference_value",
        "10°",
        False,
    ),
    "both at the inlet": (
        channel,
        [on("p", "inlet", held(0))],
        "over_determined",
        "'inlet' fixes both",
        True,
    ),
    "both, maybe driving": (channel, [on("p", "inlet", held(2))], "over_determined", "or free U", False),
    "both at the outlet": (
        channel,
        [on("U", "outlet", held("(0.1 0 0)"))],
        "over_determined",
        "'outlet'",
        True,
    ),
    "pressure on a wall": (channel, [on("p", "roof", held(0))], "over_determined", "'roof'", True),
    "neither": (channel, [on("U", "roof", FREE)], "under_determined", "'roof' fixes neither", False),
    "no inflow value": (turbulent, [on("k", "inlet", FREE)], "under_determined", "k is zeroGradient", False),
    "an absolute outlet": (channel, [ABSOLUTE_OUTLET], "pressure_start", "101325", True),
    "an absolute start": (
        channel,
        [edit("0/p", "internalField", "uniform 1e5")],
        "pressure_start",
        "100000",
        True,
    ),
    "a gas's start": (
        heated,
        [edit("0/p_rgh", "internalField", "uniform 0")],
        "pressure_start",
        "p_rgh",
        True,
    ),
    "one absolute outlet of two": (channel, SECOND_OUTLET, "pressure_levels", "101325 on 'roof'", True),
    "along the inlet": (
        channel,
        [on("U", "inlet", held("(0 0.1 0)"))],
        "no_inflow",
        "along the patch",
        False,
    ),
    "a rate for each metre": (
        channel,
        [flow_rate("volumetricFlowRate 0.02;")],
        "wrong_flow_rate",
        "by 0.02",
        False,
    ),
    "water at air's density": (
        turbulent,
        [edit(TRANSPORT, "nu", "1e-6"), flow_rate("massFlowRate 0.1; rhoInlet 1;")],
        "wrong_flow_rate",
        "rhoInlet",
        False,
    ),
    "swamping turbulence": (
        turbulent,
        [on("epsilon", "inlet", held(0.003))],
        "inlet_turbulence",
        "eddies",
        False,
    ),
    "a lost surface": (channel, [snappy], "not_in_mesh", "'valve'", False),
    "a lost jet": (channel, [on("U", "jet", held("(0 1 0)"))], "not_in_mesh", "'jet'", False),
    "an empty zone": (channel, [empty_zone], "not_in_mesh", "'bed'", False),
    "millimetres, laminar": (
        channel,
        [edit(MESH, "scale", "1000")],
        "laminar_at_turbulent_reynolds",
        "Re = 50",
        False,
    ),
    "millimetres, turbulent": (turbulent, [edit(MESH, "scale", "1000")], "unit_slip", "millimetres", False),
    "a dynamic viscosity": (channel, [edit(TRANSPORT, "nu", "1.002e-3")], "unit_slip", "of water", False),
    "a model at Re 200": (
        turbulent,
        [edit(TRANSPORT, "nu", "0.01")],
        "turbulent_at_laminar_reynolds",
        "200",
        False,
    ),
    "Mach 0.58": (
        turbulent,
        [on("U", "inlet", held("(200 0 0)"))],
        "incompressible_at_high_mach",
        "0.58",
        False,
    ),
    "kilojoules": (heated, [replace(THERMO, "Cp 1000", "Cp 1.005")], "unit_slip", "1005", False),
    "kilograms a mole": (
        heated,
        [replace(THERMO, "molWeight 29", "molWeight 0.029")],
        "unit_slip",
        "write 29",
        False,
    ),
}


def cured(case, findings, knowledge):
    if repair := known_repair(own(case), findings, [], lambda: knowledge):
        assert rejection(case, repair.changes, (), own_case=True) == ""
        apply_changes(case, repair.changes)
    return repair is not None


@pytest.mark.parametrize(("build", "faults", "code", "evidence", "has_cure"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_named_before_the_run(
    tmp_path, installation, knowledge, build, faults, code, evidence, has_cure
):
    case = meshed(build(tmp_path, installation), *faults)
    found = review(case, solved=False)
    assert codes(found) == [code]
    assert evidence in found[0].message
    assert cured(case, found, knowledge) == has_cure
    assert not has_cure or review(case, solved=False) == []


@pytest.mark.parametrize("build", [channel, turbulent, heated])
def test_a_sound_case_has_no_finding(tmp_path, installation, build):
    speed = coefficients(magUInf=10 if build is turbulent else 0.1)
    assert inspect_case(solve(build(tmp_path, installation), speed)).findings == ()


def test_log_law_walls_in_the_sublayer_are_a_doubt_unless_the_model_reaches_them(tmp_path, installation):
    fine = {"across": 36, "grading": 100}
    (found,) = review(solve(turbulent(tmp_path / "a", installation, **fine)), solved=True)
    assert (found.code, found.severity) == ("y_plus_out_of_range", "doubt")
    assert review(solve(turbulent(tmp_path / "b", installation, "kOmegaSST", **fine)), solved=True) == []


def test_a_coarse_wall_with_no_wall_function_gets_one(tmp_path, installation, knowledge):
    bare = [on("nut", wall, held(0)) for wall in ("floor", "roof")]
    case = solve(turbulent(tmp_path, installation, "kOmegaSST", across=20), *bare)
    found = review(case, solved=True)
    assert codes(found) == ["y_plus_out_of_range"]
    assert cured(case, found, knowledge)
    assert case.get("0/nut", "boundaryField/roof/type") == "nutUSpaldingWallFunction"


def test_a_wall_function_at_an_inlet_becomes_a_fixed_value(tmp_path, installation, knowledge):
    case = turbulent(tmp_path, installation)
    found = inspect_case(meshed(case, on("k", "inlet", "type kqRWallFunction; value uniform 0.4;"))).findings
    assert codes(found) == ["under_determined"]
    assert cured(case, found, knowledge)
    assert inspect_case(case).findings == ()


def test_the_real_inflow_is_held_against_the_stated(tmp_path, installation):
    case = solve(channel(tmp_path, installation), on("p", "inlet", held(0)))
    assert "inflow_not_as_stated" in codes(review(case, solved=True))


def test_a_stall_is_blamed_on_its_cause(tmp_path, installation):
    verdict = inspect_case(solve(channel(tmp_path, installation), STALLED, on("p", "inlet", held(0))))
    assert (verdict.state, verdict.findings[0].code) == ("plateaued", "over_determined")
    assert "unsteady" not in verdict.summary
