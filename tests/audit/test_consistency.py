import pytest

from foam_agent.audit.consistency import refuse_impossible
from foam_agent.errors import RefusedError
from foam_agent.problem.requirements import Cells, Extent, Refinement
from support.applying import CAVITY, INLET, LID, applied, flow_number, initial, material, on, time

WIDTH = Extent(quote="0.1 m wide", axis="x", size=0.1)
AIR = [material("R", 287), material("gamma", 1.4), on(INLET, "T", 300, unit="K")]


@pytest.mark.parametrize(
    ("stated", "cause"),
    [
        ([material("nu", -1e-5)], "cannot be negative"),
        ([material("rho", 0)], "above zero"),
        ([initial("T", -26.85, unit="K")], "absolute zero"),
        ([Cells(quote="no cells", count=0)], "one cell"),
        ([Refinement(quote="cells of -1 mm", cell_size=-1e-3)], "cell size"),
        ([time("start", 2), time("end", 1)], "before its start"),
        ([time("step", 0)], "above zero"),
        ([on(LID, "U", 1), on(LID, "U", 2, 0, 0)], "two values"),
        ([material("nu", 1e-6), material("mu", 1e-2), material("rho", 1000)], "mu is 0.001"),
        ([material("R", 287), material("molWeight", 4)], "R is 2079"),
        ([on(LID, "U", 1), material("nu", 0.01), flow_number("Re", 1000, length=0.1)], "Re = 10,"),
        ([*AIR, on(INLET, "U", 100), flow_number("Ma", 2)], "Ma = 0.288"),
    ],
)
def test_the_impossible_and_the_contradictory_are_refused(template, stated, cause):
    with pytest.raises(RefusedError, match=cause):
        refuse_impossible(template(CAVITY), stated)


@pytest.mark.parametrize(
    ("stated", "off", "cause"),
    [
        (
            [
                on(INLET, "T", 1, unit="K"),
                material("mu", 0),
                material("molWeight", 11640.3),
                material("R", 0.7143),
            ],
            material("R", 0.8),
            "R is 0.714",
        ),
        (
            [
                *AIR,
                material("Cp", 1005),
                material("molWeight", 0.029, unit="kg/mol"),
                on(INLET, "U", 700),
                flow_number("Ma", 2),
            ],
            flow_number("Ma", 2.5),
            "Ma = 2.0",
        ),
        ([on(LID, "U", 1), on(LID, "U", 1, 0, 0)], on(LID, "U", 1.1, 0, 0), "two values"),
        (
            [material("rho", 1, phase="air"), material("rho", 1000, phase="water")],
            material("rho", 1000, phase="air"),
            "two values",
        ),
        (
            [on(LID, "U", 1), material("nu", 1.5e-5), flow_number("Re", 7000, length=0.1)],
            flow_number("Re", 8000, length=0.1),
            "Re = 666",
        ),
        ([on(INLET, "T", -500, measure="heat_flux")], on(INLET, "T", -500, unit="K"), "absolute zero"),
        (
            [on(INLET, "p", -9e4, unit="Pa", datum="gauge")],
            on(INLET, "p", -2e5, unit="Pa", datum="gauge"),
            "vacuum",
        ),
    ],
)
def test_the_unusual_and_the_rounded_pass_until_a_value_is_really_off(template, stated, off, cause):
    case = template(CAVITY)
    refuse_impossible(case, stated)
    with pytest.raises(RefusedError, match=cause):
        refuse_impossible(case, [*stated[:-1], off])


def test_a_mesh_tells_which_length_the_reynolds_number_has(template):
    case = template(CAVITY)
    stated = [on(LID, "U", 1), material("nu", 0.01), flow_number("Re", 1000)]
    applied(case)
    refuse_impossible(case, stated)
    with pytest.raises(RefusedError, match="Re = 10,"):
        refuse_impossible(case, [*stated, WIDTH])
