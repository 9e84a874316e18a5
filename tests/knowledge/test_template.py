from pathlib import Path

import pytest

from foam_agent.errors import RefusedError
from foam_agent.execution.local import execute
from foam_agent.execution.preparation import prepare
from foam_agent.knowledge.template import materialise, unfit_reason
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.provision import find_installation
from foam_agent.openfoam.script import STAGES
from support.running import CAVITY, applications, contents, control

DAM_BREAK = "multiphase/interFoam/laminar/damBreak/damBreak"


@pytest.mark.parametrize(
    ("path", "mesh", "initialise"),
    [
        (CAVITY, "blockMesh", "restore0Dir"),
        (DAM_BREAK, "blockMesh", "restore0Dir setFields"),
        ("incompressible/icoFoam/elbow", "fluentMeshToFoam", "restore0Dir"),
        ("incompressible/simpleFoam/airFoil2D", "", "restore0Dir"),
        ("incompressible/simpleFoam/mixerVessel2D", "blockMesh", "restore0Dir"),
        ("incompressible/boundaryFoam/steadyBoundaryLayer", "blockMesh renumberMesh", "restore0Dir"),
        ("incompressible/pimpleFoam/laminar/planarPoiseuille", "blockMesh renumberMesh", "restore0Dir"),
        (
            "incompressible/overPimpleDyMFoam/cylinder/cylinderAndBackground",
            "extrudeMesh createPatch blockMesh mergeMeshes topoSet",
            "restore0Dir setFields",
        ),
    ],
)
def test_a_tutorial_becomes_steps_that_need_nothing_outside_the_case(template, path, mesh, initialise):
    case = template(path)
    assert applications(case) == [mesh.split(), initialise.split(), [case.solver], []]
    assert {entry.name for entry in case.root.iterdir()} - {"parts"} == {
        "0.orig",
        "Allrun",
        "constant",
        "system",
    }
    assert not any(entry.is_symlink() for entry in case.root.rglob("*"))
    assert contents(case.root) == contents(template(path, "again").root)
    assert str(case.installation.tutorials) not in case.text("Allrun")
    assert prepare(case, 120).exit_code == 0


def test_parallel_meshing_turns_serial_and_its_geometry_is_brought_in(template):
    case = template("incompressible/simpleFoam/motorBike")
    assert applications(case)[:2] == [
        ["surfaceFeatureExtract", "blockMesh", "snappyHexMesh", "topoSet"],
        ["restore0Dir", "potentialFoam"],
    ]
    assert case.has("constant/triSurface/motorBike.obj")
    assert "decomposeParDict.6" not in case.text("Allrun")


def test_function_objects_for_show_go_with_their_files(template):
    case = template("incompressible/simpleFoam/pitzDaily")
    assert case.get(CONTROL_DICT, "functions") is None
    assert not case.has("system/streamlines")


def test_a_showcase_of_function_objects_leaves_none_that_alters_the_flow(template):
    case = template("incompressible/pisoFoam/RAS/cavity")
    assert not any(kind in (case.get(CONTROL_DICT, "functions") or "") for kind in ("setFlow", "limitFields"))


def test_a_function_object_that_drives_the_flow_stays(template):
    assert "setFlow" in template("multiphase/interIsoFoam/discInReversedVortexFlow").get(
        CONTROL_DICT, "functions"
    )


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("mesh/blockMesh/sphere", "no solver"),
        ("incompressible/pimpleFoam/RAS/wingMotion/wingMotion2D_pimpleFoam", "another case's results"),
        ("incompressible/icoFoam/cavity/cavityGrade", "another case's results"),
        ("basic/laplacianFoam/multiWorld1/left", "another program"),
        ("incompressible/pimpleFoam/laminar/sloshing2D", "not installed"),
    ],
)
def test_an_unfit_tutorial_has_its_cause(installation, path, cause):
    assert cause in unfit_reason(path, installation)


def test_an_ordinary_tutorial_is_fit(installation):
    assert unfit_reason(DAM_BREAK, installation) == ""


def test_an_unknown_tutorial_is_refused(template):
    with pytest.raises(RefusedError, match="has no tutorial"):
        template("incompressible/none")


def test_a_meshing_helper_runs_where_there_are_no_run_functions(tmp_path):
    case = Case(tmp_path / "case", find_installation(tmp_path, Path("/usr/share/openfoam")))
    materialise("incompressible/simpleFoam/mixerVessel2D", case)
    assert prepare(case, 120).exit_code == 0
    assert case.has("constant/polyMesh/points")


def test_debians_build_runs_without_run_functions(tmp_path):
    case = Case(tmp_path / "case", find_installation(tmp_path, Path("/usr/share/openfoam")))
    materialise(DAM_BREAK, case)
    control(case, endTime=0.002)
    assert applications(case) == [["blockMesh"], ["restore0Dir", "setFields"], ["interFoam"], []]
    assert not list(case.root.rglob("*.gz"))
    assert execute(case, STAGES, time_limit=120).exit_code == 0


@pytest.mark.parametrize(
    ("tutorial", "entry", "value"),
    [("mesh/parallel/filter", "stopAt", "endTime"), ("IO/systemCall", "writeInterval", "4")],
)
def test_a_tutorial_that_would_stop_short_of_a_result_runs_to_one(template, tutorial, entry, value):
    assert template(tutorial).get("system/controlDict", entry) == value
