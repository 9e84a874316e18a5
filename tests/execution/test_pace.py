import pytest

from foam_agent.execution.pace import OutOfTime, Pace
from support.running import CAVITY, control, edit

HOURS = 3600
LIMIT = 4 * HOURS


def follow(step_at, end=0.5, seconds_a_step=0.5, **options):
    """The reason to stop and the solver's clock by then, for a time step that depends on that clock."""
    pace, time, clock = Pace(end, LIMIT, **options), 0.0, 0.0
    while time < end and clock < LIMIT:
        time, clock = time + step_at(clock), clock + seconds_a_step
        if reason := pace(f"Time = {time:.15g}\n\nExecutionTime = {clock:.2f} s  ClockTime = 0 s\n"):
            return reason, clock
    return None, clock


def test_a_step_that_was_tiny_from_the_start_is_out_of_time_within_two_minutes():
    reason, clock = follow(lambda _: 1e-12)
    assert isinstance(reason, OutOfTime)
    assert "7,900 years" in reason
    assert clock < 120


@pytest.mark.parametrize("may_end_early", [False, True])
@pytest.mark.parametrize("crawl", [1e-12, 0])
@pytest.mark.parametrize(("first", "until"), [(1e-8, 10), (3e-5, HOURS)])
def test_a_step_that_collapses_is_a_fault_of_the_solution(first, until, crawl, may_end_early):
    reason, clock = follow(lambda clock: first if clock < until else crawl, may_end_early=may_end_early)
    assert "collapsed" in reason
    assert not isinstance(reason, OutOfTime)
    assert clock < until + 120


def test_the_nearer_a_solve_comes_to_the_limit_the_longer_it_is_given():
    clocks = [follow(lambda _, times=times: 0.25 / (times * LIMIT))[1] for times in (100, 10, 1.5)]
    assert clocks == pytest.approx([LIMIT / 100, LIMIT / 9.9, LIMIT], rel=0.15)


SOUND = {
    "steady pace, near the limit": lambda _: 2e-5,
    "a start 10,000 times slower, for 50 s": lambda clock: 1e-8 if clock < 50 else 1e-4,
    "a start 100 times slower, for ten minutes": lambda clock: 1e-6 if clock < 600 else 1e-4,
    "a step that grows by 1% from 1e-15": lambda clock: min(1e-15 * 1.01 ** (2 * clock), 1e-4),
    "a step that grows as a blast wave's": lambda clock: 1e-12 * (1 + clock) ** 2.1,
    "a splash, 100 times slower for five minutes": lambda clock: 3e-7 if 0 < clock - HOURS < 300 else 3e-5,
}


@pytest.mark.parametrize("step_at", SOUND.values(), ids=SOUND)
def test_a_solve_that_ends_in_time_is_left_alone(step_at):
    reason, clock = follow(step_at)
    assert reason is None
    assert clock < LIMIT


def test_the_first_steps_on_a_large_mesh_prove_nothing():
    assert follow(lambda clock: 1e-12 if clock < 1500 else 1e-2, seconds_a_step=30)[0] is None


def test_an_end_time_that_is_only_a_bound_is_not_held_against_the_solve(template):
    case = template(CAVITY)
    control(case, endTime=1e9)
    crawl = "".join(f"Time = {step}\nExecutionTime = {step} s\n" for step in range(1000))
    assert Pace.of(case, "icoFoam", LIMIT)(crawl)
    assert Pace.of(case, "blockMesh", LIMIT) is None
    control(case, functions="{ settled { type runTimeControl; } }")
    assert Pace.of(case, "icoFoam", LIMIT)(crawl) is None
    edit(case, "system/fvSchemes", **{"ddtSchemes/default": "steadyState"})
    assert Pace.of(case, "icoFoam", LIMIT) is None
