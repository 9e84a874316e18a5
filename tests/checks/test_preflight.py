import pytest

from foam_agent.checks.preflight import preflight
from foam_agent.checks.stored import Start
from foam_agent.checks.timing import estimate_courant
from foam_agent.execution.parallel import run_on_cores
from foam_agent.execution.preparation import prepare
from foam_agent.openfoam.case import time_folders
from foam_agent.openfoam.mesh import PolyMesh
from support.faults import CAVITY, CONTROL, DAM, LID, LIMIT, MESH, STEP, broken, codes, edit, replace

ROOM = "heatTransfer/buoyantSimpleFoam/hotRadiationRoom"

FAULTS = {
    "sheared mesh": (
        CAVITY,
        [replace(MESH, r"\(1 1 0", "(40 1 0"), replace(MESH, r"\(0 1 0", "(39 1 0")],
        "bad_mesh",
    ),
    "face left out": (CAVITY, [replace(MESH, r"\(1 5 4 0\)", "")], "unplanned_default_faces"),
    "too many steps": (
        CAVITY,
        [edit(CONTROL, "deltaT", "1e-12"), edit(CONTROL, "writeInterval", "100000000000")],
        "too_many_steps",
    ),
    "no steps": (CAVITY, [edit(CONTROL, "endTime", "0")], "no_steps"),
    "millimetres as metres": (CAVITY, [edit(MESH, "scale", "1000")], "flow_stands_still"),
    "reversed inlet": (
        STEP,
        [edit("0/U", "boundaryField/inlet/value", "uniform (-10 0 0)")],
        "outflow_at_inlet",
    ),
    "celsius": (ROOM, [replace("0/T", r"uniform 300(\.0)?", "uniform 27")], "temperature_in_celsius"),
    "water outside the mesh": (
        DAM,
        [edit("system/setFieldsDict", "regions/0/box", "(5 5 5) (6 6 6)")],
        "missing_phase",
    ),
}


@pytest.mark.parametrize(("tutorial", "faults", "code"), FAULTS.values(), ids=FAULTS)
def test_a_fault_that_openfoam_accepts_is_caught(template, tutorial, faults, code):
    assert code in codes(preflight(broken(template(tutorial), *faults), LIMIT).findings)


def test_a_sound_case_is_left_meshed_and_unsolved(template):
    case = template(CAVITY)
    result = preflight(case, LIMIT)
    assert (result.findings, result.mesh.cells, list(time_folders(case.root))) == ((), 400, [0])
    assert estimate_courant(case, Start.all_of(case)) == pytest.approx(1)


def test_a_high_courant_estimate_only_warns(template):
    result = preflight(broken(template(CAVITY), edit("0/U", f"{LID}/value", "uniform (100 0 0)")), LIMIT)
    assert [(finding.code, finding.severity) for finding in result.findings] == [("high_courant", "warning")]


def test_a_parallel_case_is_tried_too(template):
    case = broken(template(CAVITY), replace("0/U", "movingWall", "lid"))
    run_on_cores(case, 2)
    assert codes(preflight(case, LIMIT).findings) == ["missing_patch_field"]


def test_a_fault_is_found_in_its_region(template):
    case = template("heatTransfer/chtMultiRegionFoam/multiRegionHeater")
    edit("system/topAir/fvSchemes", "divSchemes/div(phi,U)")(case)
    result = preflight(case, LIMIT)
    assert [(one.code, one.file) for one in result.findings if one.severity != "warning"] == [
        ("missing_entry", "system/topAir/fvSchemes")
    ]
    assert result.mesh.cells == 3000


def test_a_mesh_that_lists_its_boundary_faces_as_neighbours_is_read(template):
    case = template(CAVITY)
    prepare(case, LIMIT)
    neighbours = case.root / "constant/polyMesh/neighbour"
    padded = neighbours.read_text().replace("\n760\n(", "\n1640\n(").replace("\n)", "\n-1" * 880 + "\n)")
    neighbours.write_text(padded)
    assert PolyMesh.of(case).cell_volumes.sum() == pytest.approx(1e-4)
