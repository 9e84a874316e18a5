import numpy as np
import pytest

from foam_agent.execution.local import execute
from foam_agent.execution.preparation import ensure_mesh
from foam_agent.knowledge.template import materialise
from foam_agent.openfoam.adoption import adopt
from foam_agent.openfoam.case import Case, time_folders
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.script import STAGES
from support.channel import turbulent
from support.foundation import edit, for_release_10


def test_a_converted_case_agrees_with_its_own_fork(foundation, installation, tmp_path):
    own, speeds = for_release_10(turbulent(tmp_path / "own", foundation)), []
    for each in (foundation, installation):
        adopt(own.root, copy := Case(tmp_path / each.version, each))
        assert execute(copy, STAGES, time_limit=600).exit_code == 0
        speeds.append(Field.read(copy, [*time_folders(copy.root).values()][-1] / "U").internal)
    assert np.abs(speeds[0] - speeds[1]).max() < 0.01 * np.abs(speeds[0]).max()


def test_blocks_that_tutorials_share_become_the_cases_own(foundation, tmp_path):
    materialise("incompressible/simpleFoam/pitzDaily", case := Case(tmp_path / "case", foundation))
    edit(case, "system/blockMeshDict", convertToMeters="1")
    assert ensure_mesh(case, time_limit=600).exit_code == 0
    assert PolyMesh.of(case).facts.box.size[2] == pytest.approx(1)
    assert case.get("system/controlDict", "cacheTemporaryObjects") is None
