import numpy as np
import pytest
from pytest import approx

from foam_agent.openfoam.case import CONTROL_DICT, time_folders
from support.applying import (
    CAVITY,
    CYLINDER,
    DAM,
    INLET,
    LID,
    STEP,
    applied,
    control,
    edit,
    flow_number,
    latest,
    material,
    on,
    solve,
    time,
)


def test_a_faster_lid_takes_shorter_steps(template):
    case = template(CAVITY)
    applied(case, on(LID, "U", 10), time("end", 0.1))
    assert control(case, "deltaT") == approx(0.0005)
    solve(case)
    assert max(time_folders(case.root)) == approx(0.1)


def test_a_finer_mesh_takes_shorter_steps_to_the_same_times(template):
    case = template(CAVITY)
    applied(case, blocks={"blocks/0/cells": "(40 40 1)"})
    assert [control(case, key) for key in ("deltaT", "endTime", "writeInterval")] == [0.0025, 0.5, 40]


def test_a_stated_step_stays_whatever_the_speed(template):
    case = template(CAVITY)
    applied(case, on(LID, "U", 10), time("step", 0.005), time("end", 1), time("write_every_steps", 100))
    assert [control(case, key) for key in ("deltaT", "endTime", "writeInterval")] == [0.005, 1, 100]


def test_the_end_time_is_long_enough_to_settle(template):
    case = template(CAVITY)
    applied(case, flow_number("Re", 100))
    solve(case)
    at_end = latest(case)("U").internal
    edit(case, CONTROL_DICT, "endTime", str(3 * control(case, "endTime")))
    solve(case)
    assert np.sqrt(np.mean((latest(case)("U").internal - at_end) ** 2)) < 0.001


def test_a_larger_dam_falls_for_longer(template):
    case = template(DAM)
    applied(case, blocks={"scale": str(4 * 0.146)})
    assert [control(case, key) for key in ("endTime", "writeInterval")] == [2, 0.1]


def test_a_stated_step_only_starts_an_adaptive_run(template):
    changes = applied(template(DAM), time("step", 1e-4), time("end", 0.4))
    assert {change.entry for change in changes} == {"deltaT", "endTime"}


def test_the_last_iteration_of_a_steady_run_is_written(template):
    case = template(STEP)
    applied(case, time("end", 250))
    assert 250 % control(case, "writeInterval") == 0


def test_the_final_time_is_written_beside_a_stated_interval(template):
    case = template(CAVITY)
    applied(case, time("end", 0.25), time("write_interval", 0.1))
    solve(case)
    assert list(time_folders(case.root)) == [0, 0.1, 0.2, 0.25]
    assert latest(case)("U").internal.any()


def test_a_solver_with_a_fixed_step_meets_a_courant_limit_by_its_step(template):
    case = template(CAVITY)
    applied(case, time("max_courant", 0.2))
    assert case.get(CONTROL_DICT, "maxCo") is None
    assert 0.05 < control(case, "deltaT") / 0.005 <= 0.2


def test_a_greater_pressure_difference_takes_shorter_steps(template):
    case = template(CYLINDER)
    applied(case, on(INLET, "p", 5000), time("end", 0.5))
    assert control(case, "deltaT") < 0.0025 / 5


def test_an_adaptive_run_writes_at_round_times(template):
    case = template(DAM)
    applied(case, time("end", 0.33))
    assert control(case, "writeInterval") == 0.055


@pytest.mark.parametrize(("interval", "is_missed"), [(60, False), (70, True)])
def test_a_stated_interval_is_judged_in_seconds_after_the_step_has_grown(template, interval, is_missed):
    case = template(CAVITY)
    slow = on(LID, "U", 0.003), material("nu", 1e-6)
    applied(case, *slow, time("end", 600), time("write_interval", interval))
    assert control(case, "deltaT") > 0.005
    assert bool(case.get(CONTROL_DICT, "functions/finalTime")) == is_missed
