import pytest

from foam_agent.checks.verdict import judge
from foam_agent.execution.local import execute
from foam_agent.execution.parallel import run_on_cores
from foam_agent.openfoam.changes import apply_changes
from foam_agent.openfoam.script import STAGES, Script, Step
from foam_agent.repair.handlers import known_repair
from support.channel import DEPTH, STALLED, channel, fixed_at, heated, solve, turbulent, write
from support.faults import CONTROL, LIMIT, SOLUTION, codes, edit, own, replace

FLOOR_HEAT = 50 * 2 * DEPTH
THERMO = "constant/thermophysicalProperties"
JOINS = (("air", "air_to_slab"), ("slab", "slab_to_air"))
SOLID = """thermoType { type heSolidThermo; mixture pureMixture; transport constIso; thermo hConst;
equationOfState rhoConst; specie specie; energy sensibleEnthalpy; }
mixture { specie { molWeight 50; } transport { kappa 0.5; } thermodynamics { Cp 500; Hf 0; }
equationOfState { rho 2000; } }"""


def by_kind(verdict):
    return {balance.what: balance for balance in verdict.balances}


def source(entries):
    return lambda case: write(case, "constant/fvOptions", f"heater {{ {entries} }}")


def heat_source(mode, rate):
    return source(
        f"type scalarSemiImplicitSource; selectionMode all; volumeMode {mode}; sources {{ h {rate}; }}"
    )


HEATINGS = {
    "a flux": ([], FLOOR_HEAT),
    "binary files": ([edit(CONTROL, "writeFormat", "binary")], FLOOR_HEAT),
    "a source in watts": ([heat_source("absolute", "(3 0)")], FLOOR_HEAT + 3),
    "a source by volume": ([heat_source("specific", "(500 0)")], FLOOR_HEAT + 500 * 0.4 * DEPTH),
    "a cooled roof": ([edit("0/T", "boundaryField/roof", f"{{ {fixed_at(280)} }}")], None),
    "internal energy": ([replace(THERMO, "sensibleEnthalpy", "sensibleInternalEnergy")], FLOOR_HEAT),
    "Sutherland's law": (
        [
            replace(THERMO, "transport const", "transport sutherland"),
            replace(THERMO, "mu 4e-4", "As 3e-5; Ts 110"),
        ],
        FLOOR_HEAT,
    ),
}


@pytest.mark.parametrize(("changes", "heat"), HEATINGS.values(), ids=HEATINGS)
def test_the_balances_of_a_converged_run_close(tmp_path, installation, changes, heat):
    verdict = judge(solve(heated(tmp_path, installation), *changes), None)
    mass, energy = by_kind(verdict)["mass"], by_kind(verdict)["energy"]
    assert (mass.unit, energy.unit, verdict.findings) == ("kg/s", "W", ())
    assert mass.put_in == pytest.approx(1e5 * 29 / 8314.46 / 300 * 0.1 * 0.2 * DEPTH, rel=1e-3)
    assert heat is None or energy.put_in == pytest.approx(heat, rel=1e-3)
    assert max(abs(mass.imbalance), abs(energy.imbalance)) < 0.01


def test_missing_heat_is_a_doubt_though_the_criteria_were_met(tmp_path, installation, knowledge):
    loose = replace(SOLUTION, r'"\.\*" 1e-4', "h 0.03")
    case = solve(
        heated(tmp_path, installation), loose, edit(SOLUTION, "relaxationFactors/equations/h", "0.3")
    )
    verdict = judge(case, None)
    assert (verdict.state, codes(verdict.findings), verdict.exit_code) == (
        "converged",
        ["energy_imbalance"],
        3,
    )
    assert by_kind(verdict)["energy"].imbalance > 0.2
    apply_changes(case, known_repair(own(case), verdict.findings, [], lambda: knowledge).changes)
    assert case.number(SOLUTION, "SIMPLE/residualControl/h") == 0.003


def test_a_source_that_cannot_be_worked_out_leaves_no_energy_balance(tmp_path, installation):
    case = solve(heated(tmp_path, installation), heat_source("absolute", "(1 -1e-5)"))
    assert list(by_kind(judge(case, None))) == ["mass"]


def test_decomposed_results_give_the_same_balances(tmp_path, installation):
    case = heated(tmp_path, installation)
    script = Script(mesh=(Step(application="blockMesh"),), solve=(Step(application=case.solver),))
    apply_changes(case, [script.as_change("Test")])
    run_on_cores(case, 2)
    edit(SOLUTION, "SIMPLE/residualControl", "{ h 1e-3; }")(case)
    energy = by_kind(judge(case, execute(case, STAGES[:3], time_limit=LIMIT)))["energy"]
    assert (energy.put_in, energy.taken_out) == pytest.approx((FLOOR_HEAT, FLOOR_HEAT), rel=0.05)


def test_heat_that_is_stored_is_accounted_for(tmp_path, installation):
    case = solve(
        channel(tmp_path, installation),
        edit(CONTROL, "application", "laplacianFoam"),
        edit(CONTROL, "endTime", "6"),
        edit(CONTROL, "writeInterval", "2"),
        edit("system/fvSchemes", "ddtSchemes/default", "Euler"),
        edit(SOLUTION, "solvers/T", "{ solver PCG; preconditioner DIC; tolerance 1e-12; }"),
        edit(SOLUTION, "SIMPLE", "{ }"),
        edit("constant/transportProperties", "DT", "0.001"),
        lambda case: case.path("0/p").rename(case.path("0/T")),
        replace("0/T", r"0 2 -2 0", "0 0 0 1"),
        edit("0/T", "boundaryField/outlet", "{ type fixedGradient; gradient uniform 100; }"),
    )
    energy = by_kind(judge(case, None))["energy"]
    assert (energy.put_in, energy.stored) == pytest.approx([0.001 * 100 * 0.2 * DEPTH] * 2, rel=1e-3)


def test_a_turbulent_viscosity_that_runs_away_is_a_doubt(tmp_path, installation):
    sound = judge(solve(turbulent(tmp_path / "sound", installation)), None)
    assert (sound.findings, 100 < sound.viscosity_ratio < 5000) == ((), True)
    slips = [
        replace("0/k", r"uniform 0\.4", "uniform 4000"),
        replace("0/epsilon", "uniform 3", "uniform 3000"),
    ]
    slips += [edit("constant/turbulenceProperties", "RAS/turbulence", "off")]
    assert "eddy_viscosity_unbounded" in codes(
        judge(solve(turbulent(tmp_path / "wild", installation), *slips), None).findings
    )


@pytest.mark.parametrize(("name", "state"), [("answersSettled", "converged"), ("byHand", "converging")])
def test_only_a_stop_for_settled_answers_counts_as_converged(tmp_path, installation, name, state):
    stop = 'type abort; libs (utilityFunctionObjects); file "<case>/10/uniform/time"; action writeNow;'
    case = solve(
        channel(tmp_path, installation),
        edit(CONTROL, f"functions/{name}", f"{{ {stop} }}"),
        edit(CONTROL, "writeInterval", "10"),
    )
    verdict = judge(case, None)
    assert (verdict.state, verdict.final_time < 15) == (state, True)


def test_a_plateau_under_settled_answers_is_no_doubt_while_the_balances_close(tmp_path, installation):
    verdict = judge(solve(channel(tmp_path / "cold", installation), STALLED), None)
    assert (verdict.state, verdict.exit_code) == ("plateaued", 3)
    assert (verdict.with_settled_answers().state, verdict.with_settled_answers().exit_code) == (
        "converged",
        0,
    )
    leaking = judge(solve(heated(tmp_path / "hot", installation), STALLED), None)
    assert "energy_imbalance" in codes(leaking.findings)
    assert leaking.with_settled_answers().state == "plateaued"


def test_heat_is_followed_through_a_solid_into_the_fluid(tmp_path, installation):
    case = heated(tmp_path, installation)
    edit(CONTROL, "application", "chtMultiRegionSimpleFoam")(case)
    box = "type cellZoneSet; action new; source boxToCell; box"
    zones = f"{{ name slab; {box} (-1 -1 -1) (3 0.04 1); }} {{ name air; {box} (-1 0.04 -1) (3 1 1); }}"
    write(case, "system/topoSetDict", f"actions ({zones});")
    write(case, "constant/regionProperties", "regions (fluid (air) solid (slab));")
    for command in (["blockMesh"], ["topoSet"], ["splitMeshRegions", "-cellZones", "-overwrite"]):
        assert installation.run(*command, cwd=case.root).returncode == 0
    for region in ("air", "slab"):
        for file in ("system/fvSchemes", SOLUTION, THERMO, "constant/turbulenceProperties"):
            case.path(file.replace("/", f"/{region}/")).write_text(case.text(file))
    write(case, "constant/slab/thermophysicalProperties", SOLID)
    edit("system/slab/fvSolution", "solvers/h", "{ solver PCG; preconditioner DIC; tolerance 1e-12; }")(case)
    edit("system/slab/fvSolution", "relaxationFactors/equations/h", "1")(case)
    coupled = "type compressible::turbulentTemperatureRadCoupledMixed; Tnbr T; value uniform 300;"
    for fault in (
        edit("0/air/T", "boundaryField/air_to_slab", f"{{ {coupled} kappaMethod fluidThermo; }}"),
        edit("0/slab/T", "boundaryField/slab_to_air", f"{{ {coupled} kappaMethod solidThermo; }}"),
        edit("0/slab/T", "boundaryField/floor/kappaMethod", "solidThermo"),
        *(edit(f"0/{region}/p", f"boundaryField/{patch}/value", "uniform 1e5") for region, patch in JOINS),
        edit("0/air/U", "boundaryField/air_to_slab", "{ type noSlip; }"),
        edit("0/air/p_rgh", "boundaryField/air_to_slab", "{ type fixedFluxPressure; value uniform 1e5; }"),
    ):
        fault(case)
    case.path("log.solve").write_text(installation.run(case.solver, cwd=case.root).stdout)
    energy = by_kind(judge(case, None))["energy"]
    assert (energy.put_in, energy.taken_out) == pytest.approx((FLOOR_HEAT, FLOOR_HEAT), rel=0.005)
