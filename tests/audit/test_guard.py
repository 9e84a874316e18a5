import re

from foam_agent.audit.guard import rejection
from foam_agent.problem.requirements import Boundary, BoundaryValue, Extent, TimeControl
from support.auditing import CAVITY, CONTROL, STEP, TRANSPORT, edit, prepared

SLOWER = edit("0/U", "boundaryField/movingWall/value", "uniform (0.1 0 0)")
LARGER = edit("system/blockMeshDict", "scale", "1")
SHORTER = edit(CONTROL, "endTime", "0.1")


def test_a_repair_may_relax_the_step_but_not_undo_the_request(template):
    case = prepared(template(CAVITY))
    asked = [
        BoundaryValue(quote="lid at 1 m/s", boundary=Boundary(side="top"), field="U", value=[1]),
        Extent(quote="0.1 m wide", axis="x", size=0.1),
        TimeControl(quote="step 5 ms", setting="step", value=0.005),
    ]
    assert "lid at 1 m/s" in rejection(case, [SLOWER], asked, own_case=False)
    assert "0.1 m wide" in rejection(case, [LARGER], asked, own_case=False)
    assert "shorten" in rejection(case, [SHORTER], asked, own_case=False)
    assert rejection(case, [edit(CONTROL, "deltaT", "0.001")], asked, own_case=False) == ""
    assert case.number(CONTROL, "deltaT") == 0.005


def test_a_users_own_case_keeps_its_physics(template):
    case = prepared(template(CAVITY))
    for change, cause in (
        (SLOWER, "movingWall"),
        (LARGER, "scale from 0.1 to 1"),
        (SHORTER, "shorten"),
        (edit(TRANSPORT, "nu", "1"), r"\bnu\b"),
    ):
        assert re.search(cause, rejection(case, [change], [], own_case=True))
    assert rejection(case, [edit(CONTROL, "deltaT", "0.001")], [], own_case=True) == ""
    assert (case.number(TRANSPORT, "nu"), case.number(CONTROL, "endTime")) == (0.01, 0.5)


def test_standard_remedies_pass_on_a_users_own_case(template):
    case = prepared(
        template(STEP),
        edit("0/U", "boundaryField/outlet", "{ type noSlip; }"),
        edit("0/epsilon", "internalField", "uniform 0"),
        edit("0/p", "dimensions", "[1 -1 -2 0 0 0 0]"),
    )
    remedies = [
        edit("0/U", "boundaryField/outlet/type", "zeroGradient"),
        edit("0/epsilon", "internalField", "uniform 14"),
        edit("0/p", "dimensions", "[0 2 -2 0 0 0 0]"),
    ]
    assert rejection(case, remedies, [], own_case=True) == ""
