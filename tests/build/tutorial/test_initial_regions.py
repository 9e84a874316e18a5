from pytest import approx

from foam_agent.execution.preparation import prepare
from foam_agent.openfoam.inputs import prepared_field
from foam_agent.openfoam.mesh import PolyMesh
from support.applying import CONVECTION, DAM, SHOCK_TUBE, applied, initial


def prepared(case, name):
    assert prepare(case, 120).exit_code == 0
    return prepared_field(case, name).internal[:, 0], *PolyMesh.of(case).cell_centres.T[:2]


def test_sides_go_to_the_region_and_the_background(template):
    case = template(SHOCK_TUBE)
    applied(case, initial("p", 2e5, region={"side": "left"}), initial("p", 2.5e4, region={"side": "right"}))
    pressure, x, _ = prepared(case, "p")
    assert (set(pressure[x < 0]), set(pressure[x > 0])) == ({2e5}, {2.5e4})
    assert len(set(prepared_field(case, "T").internal[:, 0])) == 2


def test_a_value_for_everywhere_reaches_both_halves(template):
    case = template(SHOCK_TUBE)
    applied(case, initial("T", 300))
    assert set(prepared(case, "T")[0]) == {300}


def test_a_box_in_two_dimensions_replaces_the_column(template):
    case = template(DAM)
    applied(
        case, initial("alpha.water", 1, region={"low": [0, 0], "high": [0.1, 0.4]}), initial("alpha.air", 1)
    )
    water, x, y = prepared(case, "alpha.water")
    assert ((water == 1) == ((x < 0.1) & (y < 0.4))).all()


def test_a_sphere_is_added_beside_the_column(template):
    case = template(DAM)
    applied(case, initial("alpha.water", 1, region={"centre": [0.4, 0.4], "radius": 0.05}))
    water, x, y = prepared(case, "alpha.water")
    assert water[(x - 0.4) ** 2 + (y - 0.4) ** 2 < 0.04**2] == approx(1)
    assert water[(x < 0.1) & (y < 0.2)] == approx(1)


def test_a_case_without_regions_gets_set_fields(template):
    case = template(CONVECTION)
    applied(case, initial("T", 310, region={"side": "bottom"}))
    temperature, _, y = prepared(case, "T")
    assert (set(temperature[y < 0.5]), set(temperature[y > 0.5])) == ({310}, {300})
