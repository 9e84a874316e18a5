import pytest

from foam_agent.audit.audit import audit, unmet_findings
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.openfoam.inputs import built_mesh
from foam_agent.openfoam.patches import patches_for
from foam_agent.openfoam.scales import case_scales
from foam_agent.problem import requirements as r
from support.auditing import CAVITY, CONTROL, DAM, STEP, TRANSPORT, edit, prepared, statuses


def value(field, numbers, unit="", **boundary):
    return r.BoundaryValue(quote="q", boundary=r.Boundary(**boundary), field=field, value=numbers, unit=unit)


def material(name, number, phase=None):
    return r.MaterialProperty(quote="q", name=name, value=[number], phase=phase)


def model(aspect, name):
    return r.Model(quote="q", aspect=aspect, name=name)


def time(setting, number):
    return r.TimeControl(quote="q", setting=setting, value=number)


def test_a_case_confirms_its_own_numbers_and_no_others(template):
    case = prepared(template(CAVITY))
    right = [
        value("U", [1], side="top"),
        r.BoundaryCondition(quote="q", boundary=r.Boundary(side="left"), field="U", condition="noSlip"),
        material("nu", 0.01),
        r.FlowNumber(quote="q", name="Re", value=10),
        r.Extent(quote="q", axis="x", size=0.1),
        r.Cells(quote="q", count=20, axis="y"),
        model("turbulence", "laminar"),
        model("algorithm", "PISO"),
        model("dimensions", "2D"),
        time("write_interval", 0.1),
        r.NamedEntry(quote="q", file=CONTROL, entry="deltaT", value="5e-3"),
        r.Resources(quote="q", cores=1),
    ]
    wrong = [
        value("U", [0, 1, 0], side="top"),
        value("U", [-1], name="lid"),
        material("nu", 0.1),
        r.Extent(quote="q", axis="x", size=100),
        r.Cells(quote="q", count=300, bound="at_most"),
        model("time", "steady"),
        time("end", 2),
    ]
    untold = [
        value("T", [300], side="top"),
        value("U", [1], role="inlet"),
        material("mu", 0.01),
        r.Statement(quote="q"),
    ]
    assert statuses(case, *right) == ["confirmed"] * len(right)
    assert statuses(case, *wrong) == ["unmet"] * len(wrong)
    assert statuses(case, *untold) == ["unconfirmed"] * len(untold)
    assert unmet_findings(audit(case, [material("nu", 0.1)], None, []))[0].file == TRANSPORT


def test_what_the_solver_does_not_read_is_not_confirmed(template):
    case = prepared(
        template(CAVITY),
        edit("0/U", "boundaryField/movingWall/type", "slip"),
        edit(CONTROL, "adjustTimeStep", "yes"),
    )
    assert statuses(case, value("U", [1], side="top"), time("adaptive", 1)) == ["unmet", "unmet"]


def test_silent_faults_of_a_channel_flow_are_unmet(template):
    case = prepared(
        template(STEP),
        edit("0/U", "boundaryField/inlet/value", "uniform (-10 0 0)"),
        edit("0/p", "boundaryField/outlet/value", "uniform 1000"),
        edit("constant/turbulenceProperties", "RAS/turbulence", "off"),
    )
    faults = [
        value("U", [10], role="inlet"),
        value("p", [1000], "Pa", role="outlet"),
        model("turbulence", "kEpsilon"),
    ]
    assert statuses(case, *faults, material("rho", 1000)) == ["unmet", "unmet", "unmet", "confirmed"]
    assert statuses(case, value("p", [1e6], "Pa", side="right"), material("rho", 1000))[0] == "confirmed"
    assert case_scales(case).length == pytest.approx(0.0254)
    mesh = built_mesh(case).facts
    assert [patch.name for patch in patches_for(r.Boundary(name="Upper wall"), case, mesh)] == ["upperWall"]
    assert patches_for(r.Boundary(role="inlet", side="right"), case, mesh) == []


def test_phases_and_initial_regions_are_read_from_the_cells(template):
    case = prepared(template(DAM))

    def column(width):
        region = r.Region(low=[0, 0], high=[width, 0.292])
        return r.InitialValue(quote="q", field="alpha.water", value=[1], region=region)

    assert [statuses(case, column(width))[0] for width in (0.1461, 0.1, 0.2)] == [
        "confirmed",
        "unmet",
        "unmet",
    ]
    stated = [material("rho", 1000, "liquid"), material("rho", 1000, "gas"), material("sigma", 0.07)]
    assert statuses(case, *stated) == ["confirmed", "unmet", "confirmed"]
    tutorial = Tutorial(
        path=DAM,
        name="",
        domain="",
        category="",
        solver="",
        turbulence="",
        steady=False,
        description="",
        files=(),
        patches=(),
    )
    ledger = audit(case, [time("step", 0.001)], tutorial, [])
    assumed = {each.subject: each.value for each in ledger.assumptions}
    assert ledger.entries[0].status == "confirmed"
    assert "the first" in assumed["Time step"]
    assert assumed["Convection of momentum"] == "Gauss linearUpwind grad(U)"
    assert "rho 1000" in assumed["Properties of water"]


def test_a_step_that_gave_way_is_relaxed(template):
    smaller = edit(CONTROL, "deltaT", "0.001", "Relaxed: the run diverged")
    case = prepared(template(CAVITY), smaller)
    assert statuses(case, time("step", 0.005), changes=[smaller]) == ["relaxed"]
    assert statuses(case, time("step", 0.005)) == ["unmet"]
