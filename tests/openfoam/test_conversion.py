import numpy as np
import pytest

from foam_agent.errors import RefusedError
from foam_agent.execution.local import execute
from foam_agent.openfoam.adoption import adopt
from foam_agent.openfoam.case import Case, time_folders
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.script import STAGES
from support.channel import channel, heated, solve, turbulent, write
from support.foundation import column_of_water, edit, for_release_10, for_release_13


def converted(case):
    copy = Case(case.root.with_name("copy"), case.installation)
    return copy, adopt(case.root, copy)[-1]


def last(case, name):
    return Field.read(case, [*time_folders(case.root).values()][-1] / name).internal


@pytest.mark.parametrize("rewrite", [for_release_10, for_release_13])
def test_a_converted_case_gives_the_flow_of_one_written_for_openfoam_com(rewrite, tmp_path, installation):
    native = solve(turbulent(tmp_path / "native", installation, "kOmegaSST"))
    copy, note = converted(rewrite(turbulent(tmp_path / "own", installation, "kOmegaSST")))
    assert execute(copy, STAGES, time_limit=600).exit_code == 0
    assert "converted for simpleFoam" in note
    assert np.array_equal(last(copy, "U"), last(native, "U"))


def test_two_fluids_keep_their_properties_and_their_start(tmp_path, installation):
    copy, _ = converted(column_of_water(for_release_13(channel(tmp_path / "own", installation))))
    assert execute(copy, STAGES, time_limit=600).exit_code == 0
    assert [copy.number("constant/transportProperties", f"water/{key}") for key in ("nu", "rho")] == [
        1e-6,
        998,
    ]
    water = last(copy, "alpha.water")[:, 0].reshape(10, 16)
    assert water.mean() == pytest.approx(1 / 8, rel=1e-3)
    assert water[0, 4] > 0.05


def test_outputs_are_converted_or_named_as_left_out(tmp_path, installation):
    case = for_release_13(channel(tmp_path / "own", installation))
    mean = 'type surfaceFieldValue; libs ("libfieldFunctionObjects.so"); writeFields no; patch inlet;'
    write(
        case,
        "system/functions",
        f"#includeFunc graphCell\nmean {{ {mean} operation areaAverage; fields (p); }}",
    )
    copy, note = converted(case)
    assert execute(copy, STAGES, time_limit=600).exit_code == 0
    assert note.endswith("left out: graphCell.")
    assert any((copy.root / "postProcessing/mean/0").iterdir())


@pytest.mark.parametrize(
    ("file", "text", "named"),
    [
        ("constant/fvModels", "fan { type semiImplicitSource; }", "constant/fvModels"),
        ("system/fvConstraints", "drive { type meanVelocityForce; }", "system/fvConstraints"),
        ("constant/dynamicMeshDict", "mover { type motionSolver; }", "constant/dynamicMeshDict"),
        ("constant/momentumTransport", "simulationType laminar; laminar { model Maxwell; }", "Maxwell"),
        ("constant/physicalProperties", "viscosityModel constant; nu 400 [cSt];", r"\[cSt\]"),
        ("system/functions", "#includeFunc scalarTransport(s)", "scalarTransport"),
    ],
)
def test_what_would_be_lost_stops_the_conversion(file, text, named, tmp_path, installation):
    case = for_release_13(channel(tmp_path / "own", installation))
    write(case, file, text)
    with pytest.raises(RefusedError, match=f"Foundation 11 or later.*{named}.*by hand to simpleFoam"):
        converted(case)


def test_a_gas_is_refused_with_the_solver_to_port_it_to(tmp_path, installation):
    case = heated(tmp_path / "own", installation)
    edit(case, "system/controlDict", application="foamRun", solver="fluid")
    with pytest.raises(RefusedError, match="by hand to buoyantSimpleFoam"):
        converted(case)
