from foam_agent.audit.suitability import suitability
from foam_agent.execution.local import execute
from foam_agent.problem.requirements import FlowNumber, InitialValue, Model
from support.auditing import CAVITY, CONTROL, TRANSPORT, edit, prepared

REYNOLDS = FlowNumber(quote="q", name="Re", value=10)


def seen(case, *requirements, solved=False):
    return {finding.code: finding.severity for finding in suitability(case, requirements, solved=solved)}


def test_an_unsuited_model_is_a_doubt_unless_the_user_chose_it(template):
    case = prepared(template(CAVITY))
    assert seen(case, REYNOLDS) == {}
    prepared(
        case,
        edit(TRANSPORT, "nu", "1e-5"),
        edit("0/U", "boundaryField/movingWall/value", "uniform (200 0 0)"),
    )
    assert seen(case, REYNOLDS, Model(quote="q", aspect="turbulence", name="laminar")) == {
        "laminar_at_turbulent_reynolds": "warning",
        "incompressible_at_high_mach": "doubt",
    }


def test_wall_cells_too_coarse_for_the_wall_function_are_a_doubt(template):
    short = [edit(CONTROL, "endTime", "0.01"), edit(CONTROL, "writeInterval", "2")]
    case = prepared(template("incompressible/pisoFoam/RAS/cavity"), edit(TRANSPORT, "nu", "1e-8"), *short)
    assert execute(case, ("solve",), time_limit=60).exit_code == 0
    assert seen(case, REYNOLDS, solved=True) == {"y_plus_out_of_range": "doubt"}
    assert seen(case, solved=True) == {}


def test_asking_only_for_laminar_flow_at_a_turbulent_reynolds_number_warns(template):
    case = prepared(template(CAVITY), edit(TRANSPORT, "nu", "1e-6"))
    laminar = Model(quote="laminar", aspect="turbulence", name="laminar")
    assert seen(case, laminar) == {"laminar_at_turbulent_reynolds": "warning"}


def test_a_normalised_gas_at_a_real_temperature_is_a_doubt(template):
    case = prepared(template("compressible/rhoCentralFoam/obliqueShock"))
    assert seen(case, InitialValue(quote="q", field="T", value=[1])) == {}
    assert seen(case, InitialValue(quote="q", field="T", value=[300])) == {"normalised_gas": "doubt"}
