import os
import re

import numpy as np
import pytest

from foam_agent.errors import RefusedError
from foam_agent.execution.local import execute
from foam_agent.execution.parallel import keeping_fatal_errors, run_on_cores
from foam_agent.openfoam.script import PREPARATION, STAGES
from support.running import CAVITY, control, edit, times


def solved(case, field):
    execution = execute(case, STAGES, time_limit=300)
    assert execution.exit_code == 0, execution.output
    text = case.text(f"{times(case)[-1]}/{field}").partition("internalField")[2].partition(";")[0]
    return np.array(re.findall(r"-?\d[\d.e+-]*", text)[1:], dtype=float)


def test_two_cores_give_the_serial_result_and_one_core_undoes_them(template):
    case = template(CAVITY)
    control(case, endTime=0.02, writeInterval=4)
    edit(case, "system/fvSolution", **{"solvers/p/relTol": 0})
    script, serial = case.text("Allrun"), solved(case, "U")
    assert run_on_cores(case, 2) and not run_on_cores(case, 2)
    assert solved(case, "U") == pytest.approx(serial, abs=1e-4)
    assert re.search(r"nProcs\s*: 2", case.text("log.icoFoam"))
    run_on_cores(case, 1)
    assert case.text("Allrun") == script


def test_every_region_is_decomposed_and_reconstructed(template):
    case = template("heatTransfer/chtMultiRegionFoam/multiRegionHeater")
    control(case, endTime=0.001, deltaT=0.001, adjustTimeStep="no", writeControl="timeStep", writeInterval=1)
    serial = solved(case, "heater/T")
    run_on_cores(case, 2)
    assert solved(case, "heater/T") == pytest.approx(serial, abs=0.01)


def test_a_mesh_that_refines_itself_is_reconstructed(template):
    case = template("multiphase/interFoam/laminar/damBreakWithObstacle")
    edit(case, "system/blockMeshDict", **{"blocks/0/cells": "(8 8 8)"})
    control(case, endTime=0.002, deltaT=0.001, adjustTimeStep="no", writeControl="timeStep", writeInterval=2)
    control(case, writeFormat="ascii")
    run_on_cores(case, 2)
    assert len(solved(case, "alpha.water")) > 8**3


@pytest.fixture
def one_core():
    """There mpirun is often late in reading what its ranks print."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield
    os.sched_setaffinity(0, cores)


@pytest.mark.parametrize("ranks", [(0, 1), (1,)], ids=["all ranks", "one rank"])
def test_the_fatal_error_of_a_rank_always_reaches_the_log(template, one_core, ranks):
    case = template(CAVITY)
    run_on_cores(case, 2)
    execute(case, PREPARATION, time_limit=300)
    for rank in ranks:
        edit(case, f"processor{rank}/0/p", **{"boundaryField/movingWall/type": "zeroGrade"})
    for _ in range(8):
        assert execute(case, ("solve",), time_limit=300).exit_code
        assert "Unknown patchField type zeroGrade" in case.text("log.icoFoam")
    assert not list(case.root.glob("core*"))


def test_a_rank_under_srun_still_ends_the_others_through_mpi():
    assert keeping_fatal_errors({"FOAM_LAUNCHER": "srun -n"}) == {"FOAM_LAUNCHER": "srun -n"}


def test_no_cores_are_refused(template):
    with pytest.raises(RefusedError, match="1 or more"):
        run_on_cores(template(CAVITY), 0)
