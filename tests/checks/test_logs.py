import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foam_agent.checks.convergence import steady_outcome
from foam_agent.checks.divergence import divergence
from foam_agent.checks.logs import MAX_LINE, MAX_POINTS, LogReader

FRAGMENTS = (
    "Time = ",
    "Exec : icoFoam",
    "Solving for p, Initial residual = ",
    "Courant Number mean: 0 max: ",
    "nan",
    "1e-3",
    "continuity errors : sum local = ",
    "--> FOAM Warning",
    "--> FOAM FATAL ERROR",
    "End",
    "[1] ",
    "\n",
    "\r\n",
    ", ",
)
LOGS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=5), max_size=60).map("".join)


def parsed(*pieces):
    reader = LogReader()
    for piece in pieces:
        reader.feed(piece)
    return reader.finish()


def log_of(residuals):
    return "".join(
        f"Time = {step}\nGAMG:  Solving for p, Initial residual = {residual!r}, Final residual = 0\n"
        "GAMG:  Solving for p, Initial residual = 0, Final residual = 0\n"
        for step, residual in enumerate(residuals, 1)
    )


@given(LOGS, st.integers(0, 400))
def test_any_text_reads_the_same_wherever_it_is_cut(text, cut):
    assert parsed(text[:cut], text[cut:]) == parsed(text)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30), st.sampled_from(["\n", "\r\n"]))
def test_each_steps_first_residual_is_read_back(residuals, line_end):
    log = parsed(log_of(residuals).replace("\n", line_end))
    assert (log.residuals["p"].values, log.steps, divergence(log)) == (residuals, len(residuals), None)


def test_a_long_log_is_thinned_and_keeps_its_ends():
    log = parsed(log_of(1 / step for step in range(1, 5001)), "x" * 1_000_000)
    points = log.residuals["p"].points
    assert len(points) <= MAX_POINTS
    assert (points[0], points[-1], len(log.tail[-1])) == ((1, 1), (5000, 1 / 5000), MAX_LINE)


def test_an_appended_run_replaces_the_one_that_failed():
    log = parsed("Exec : icoFoam\n--> FOAM FATAL ERROR\nExec : icoFoam\nTime = 1s\nEnd")
    assert (log.error, log.copies, log.time, log.ended) == ([], 1, 1, True)


def test_two_copies_are_seen_even_if_one_starts_late():
    run = "Exec : icoFoam\n" + log_of([1, 0.5])
    assert parsed(run, run, "End\nEnd\n").copies == 2
    assert parsed(run, "End\n", run, "End\n").copies == 1


@pytest.mark.parametrize(
    ("residual", "state"),
    [
        (lambda step: 0.97**step, "converged"),
        (lambda step: 0.995**step, "converging"),
        (lambda step: 0.02 + 0.01 * math.sin(step), "plateaued"),
        (lambda step: 1e-7 * 1.04**step, "diverging"),
    ],
)
def test_a_plateau_is_told_from_convergence_and_divergence(residual, state):
    assert steady_outcome(parsed(log_of(map(residual, range(400)))), None, has_criteria=False).state == state
