import pytest

from foam_agent.errors import RefusedError
from foam_agent.openfoam.script import Script
from foam_agent.problem.requirements import Boundary, BoundaryValue, Model, NamedEntry
from foam_agent.protocols import Context
from foam_agent.reading.assistant import all_requirements, own_blocks, repair_of
from foam_agent.reading.briefing import Amendment
from foam_agent.reading.safety import unsafe_reason

LAMINAR = Model(quote="laminar", aspect="turbulence", name="laminar")


@pytest.fixture
def case(template):
    return template("incompressible/icoFoam/cavity/cavity")


def left_open(case, request, *given):
    found = all_requirements(Context(request, case, None), given)
    return " | ".join(each.quote for each in found if each.kind == "statement")


def test_a_demand_that_is_left_out_stays_open(case):
    assert "corrugated" in left_open(case, "Simulate laminar flow over a corrugated membrane.", LAMINAR)
    assert not left_open(case, "Simulate laminar flow.", LAMINAR)


def test_an_assumption_accounts_for_no_number_of_the_request(case):
    lid = BoundaryValue(quote="Assumed: 2 m/s", boundary=Boundary(role="moving_wall"), field="U", value=[2])

    assert "2 m/s" in left_open(case, "The lid moves at 2 m/s.", lid)


@pytest.mark.parametrize("value", ['"/elsewhere/table"', "codedFixedValue", '#include "../../x"'])
def test_a_requirement_brings_in_no_code_or_outside_path(case, value):
    with pytest.raises(RefusedError, match="would bring in"):
        left_open(case, "laminar", NamedEntry(quote="laminar", file="0/U", entry="file", value=value))


def test_own_blocks_include_nothing_from_outside(case):
    with pytest.raises(RefusedError, match="include from outside"):
        own_blocks(case, '#include "../../../blocks"', allow_code=False)


def test_a_stage_that_is_not_given_keeps_its_steps(case):
    amendment = Amendment(purpose="Check", steps={"post": [{"application": "checkMesh"}]})
    changes = repair_of(case, amendment).changes

    assert not unsafe_reason(case, changes, allow_code=False)
    assert Script.parse(changes[0].text) == Script.of(case).model_copy(update=amendment.steps)


@pytest.mark.parametrize("step", [{"application": "sh"}, {"application": "blockMesh", "folder": "../other"}])
def test_a_step_is_no_shell_and_stays_in_the_case(case, step):
    changes = repair_of(case, Amendment(purpose="Mesh", steps={"mesh": [step]})).changes

    assert unsafe_reason(case, changes, allow_code=False)
