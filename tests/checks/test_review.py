import pytest

from foam_agent.audit.guard import rejection
from foam_agent.checks.functions import function_faults
from foam_agent.checks.inspection import inspect_case
from foam_agent.checks.review import review
from foam_agent.checks.stored import Start
from foam_agent.openfoam.changes import apply_changes
from foam_agent.repair.handlers import known_repair
from support.channel import FREE, STALLED, channel, field, fixed_at, heated, solve, turbulent, write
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


def functions(text):
    return lambda case: case.path(CONTROL).write_text(f"{case.text(CONTROL)}\nfunctions\n{{\n{text}\n}}\n")


def own_template(case):
    body = "patches (floor); magUInf 5; lRef 2; Aref 0.04; dragDir (1 0 0); liftDir (0 1 0);"
    case.path("system/load").write_text(f"type forceCoeffs; rho rhoInf; rhoInf 1; {body}\n")


def rotor(case):
    write(case, "constant/MRFProperties", "fan { cellZone all; nonRotatingPatches (rof); omega 1; }")


def two_phases(water="nu 1e-6; rho 998;", gravity="(0 -9.81 0)"):
    """A closed tank of water and air."""

    def build(root, installation):
        case = channel(root, installation)
        phases = f"water {{ {water} }}\nair {{ nu 1.5e-5; rho 1.2; }}"
        write(case, TRANSPORT, f"phases (water air);\n{phases}\nsigma 0.07;")
        write(case, "constant/g", f"value {gravity};")
        case.path("0/p").unlink()
        field(case, "U", "0 1 -1 0", "(0 0 0)", *["type noSlip;"] * 3)
        field(case, "p_rgh", "1 -1 -2 0", 0, *["type fixedFluxPressure;"] * 3)
        field(case, "alpha.water", "0 0 0 0", 0, FREE, FREE, FREE)
        return case

    return build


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


ABSOLUTE_OUTLET = on("p", "outlet", fixed_at(101325))
SECOND_OUTLET = [
    on("U", "roof", FREE),
    on("p", "roof", fixed_at(101325)),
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
        [coefficients(), on("U", "inlet", fixed_at("(0.0985 0.01737 0)"))],
        "wrong_reference_value",
        "10°",
        False,
    ),
    "both at the inlet": (
        channel,
        [on("p", "inlet", fixed_at(0))],
        "over_determined",
        "'inlet' fixes both",
        True,
    ),
    "both, maybe driving": (channel, [on("p", "inlet", fixed_at(2))], "over_determined", "or free U", False),
    "both at the outlet": (
        channel,
        [on("U", "outlet", fixed_at("(0.1 0 0)"))],
        "over_determined",
        "'outlet'",
        True,
    ),
    "pressure on a wall": (channel, [on("p", "roof", fixed_at(0))], "over_determined", "'roof'", True),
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
        [on("U", "inlet", fixed_at("(0 0.1 0)"))],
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
        [on("epsilon", "inlet", fixed_at(0.003))],
        "inlet_turbulence",
        "eddies",
        False,
    ),
    "a lost surface": (channel, [snappy], "not_in_mesh", "'valve'", False),
    "a lost jet": (channel, [on("U", "jet", fixed_at("(0 1 0)"))], "not_in_mesh", "'jet'", False),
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
        [on("U", "inlet", fixed_at("(200 0 0)"))],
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
CALL = "#includeFunc forceCoeffsIncompressible(patches=(floor),magUInf=5,lRef=2,Aref=0.04)"
PRESSURE = "cp { type pressure; mode staticCoeff; UInf (3 0 0); }"
FORCES = "load { type forces; patches (floor); rho rhoInf; rhoInf 1; }"
LINE = "cut { type sets; sets (mid { type uniform; start (500 0 0); end (500 200 0); }); }"
PLANE = "cut { type surfaces; surfaces { mid { point (500 0 0); normal (1 0 0); } } }"
PROBES = "taps { type probes; probeLocations ((1 0.1 0.01) (1000 0.1 0.01)); }"
BY_PRESSURE = [on("U", "inlet", FREE), on("p", "inlet", fixed_at(101325))]
OPEN_TOP = [on("U", "roof", FREE), on("p_rgh", "roof", fixed_at(101325))]
SHARE = on("k", "inlet", "type turbulentIntensityKineticEnergyInlet; intensity 5; value uniform 1;")
EDDIES = on("epsilon", "inlet", "type turbulentMixingLengthDissipationRateInlet; mixingLength 14;")
SUPERSONIC = [on("U", "inlet", fixed_at("(700 0 0)")), on("p_rgh", "inlet", FREE)]
WRONG = "wrong_reference_value"
FAULTS |= {
    "a call's argument": (channel, [functions(CALL)], WRONG, "magUInf 5", True),
    "a call's own file": (channel, [own_template, functions("#includeFunc load")], WRONG, "magUInf 5", True),
    "a pressure coefficient": (channel, [functions(PRESSURE)], WRONG, "UInf to (0.1 0 0)", True),
    "a free epsilon at a wall": (
        turbulent,
        [on("epsilon", "roof", FREE)],
        "under_determined",
        "'roof'",
        True,
    ),
    "a free supersonic inlet": (heated, SUPERSONIC, "under_determined", "p_rgh is zeroGradient", False),
    "an atmosphere as the drive": (channel, BY_PRESSURE, "pressure_levels", "101325 on 'inlet'", True),
    "an absolute atmosphere": (two_phases(), OPEN_TOP, "pressure_start", "101325", True),
    "a gauge outlet of a gas": (
        heated,
        [on("p_rgh", "outlet", fixed_at(0))],
        "pressure_levels",
        "gauge",
        False,
    ),
    "a negative rate": (
        channel,
        [flow_rate("volumetricFlowRate -4e-4;")],
        "outflow_at_inlet",
        "draws",
        False,
    ),
    "kilograms an hour": (heated, [flow_rate("massFlowRate 36;")], "wrong_flow_rate", "than sound", False),
    "an intensity in percent": (turbulent, [SHARE], "inlet_turbulence", "write 0.05", True),
    "eddies in millimetres": (turbulent, [EDDIES], "inlet_turbulence", "is 14 m", False),
    "a probe in millimetres": (channel, [functions(PROBES)], "not_in_mesh", "(1000 0.1 0.01)", False),
    "a line in millimetres": (channel, [functions(LINE)], "not_in_mesh", "(500 0 0)", False),
    "a plane in millimetres": (channel, [functions(PLANE)], "not_in_mesh", "(500 0 0)", False),
    "a misspelt stator": (channel, [rotor], "not_in_mesh", "rof", True),
    "centistokes": (two_phases("nu 1.004; rho 998;"), [], "unit_slip", "cSt", False),
    "centipoise": (heated, [replace(THERMO, "mu 4e-4", "mu 0.018")], "unit_slip", "cP", False),
    "a tank in millimetres": (two_phases(), [edit(MESH, "scale", "1000")], "unit_slip", "millimetres", False),
    "gravity out of the plane": (two_phases(gravity="(0 0 -9.81)"), [], "unsolved_gravity", "x or y", False),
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
    bare = [on("nut", wall, fixed_at(0)) for wall in ("floor", "roof")]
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
    case = solve(channel(tmp_path, installation), on("p", "inlet", fixed_at(0)))
    assert "inflow_not_as_stated" in codes(review(case, solved=True))


def test_a_stall_is_blamed_on_its_cause(tmp_path, installation):
    verdict = inspect_case(solve(channel(tmp_path, installation), STALLED, on("p", "inlet", fixed_at(0))))
    assert (verdict.state, verdict.findings[0].code) == ("plateaued", "over_determined")
    assert "unsteady" not in verdict.summary


@pytest.mark.parametrize(
    "entries",
    [
        "type surfaceNormalFixedValue; refValue uniform 0.1;",
        "type uniformFixedValue; uniformValue (-0.1 0 0);",
    ],
)
def test_an_inlet_that_sucks_is_named_however_it_is_written(tmp_path, installation, entries):
    case = meshed(channel(tmp_path, installation), on("U", "inlet", entries))
    assert codes(inspect_case(case).findings) == ["outflow_at_inlet"]


def test_a_patch_in_a_call_is_respelt(tmp_path, installation, knowledge):
    case = meshed(channel(tmp_path, installation), functions("#includeFunc flowRatePatch(name=outlt)"))
    assert cured(case, inspect_case(case).findings, knowledge)
    assert "flowRatePatch(name=outlet)" in case.text(CONTROL)


def test_water_in_celsius_is_named(tmp_path, installation):
    case = meshed(heated(tmp_path, installation), on("T", "roof", fixed_at(20)))
    replace(THERMO, "perfectGas", "rhoConst")(case)
    edit(THERMO, "mixture/equationOfState", "{ rho 998; }")(case)
    assert "temperature_in_celsius" in codes(inspect_case(case).findings)


def test_forces_in_two_phases_take_the_mixtures_density(tmp_path, installation, knowledge):
    case = meshed(two_phases()(tmp_path, installation), functions(FORCES))
    assert cured(case, list(function_faults(Start.all_of(case)[0])), knowledge)
    assert case.get(CONTROL, "functions/load/rho") == "rho"


def test_no_turbulence_on_a_coarse_wall_is_a_doubt(tmp_path, installation):
    (found,) = review(solve(turbulent(tmp_path, installation), on("k", "roof", fixed_at(0))), solved=True)
    assert (found.code, found.file, found.subject) == ("y_plus_out_of_range", "0/k", "roof")
