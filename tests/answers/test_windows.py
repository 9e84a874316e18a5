import numpy as np
import pytest

from foam_agent.answers.gauge import Signal
from foam_agent.answers.windows import summarise

TIMES = np.linspace(0, 10, 2001)


def summary(values, times=TIMES, *, steady=False, size=0.0):
    return summarise(Signal("x", "X", "N", times, values, size), steady=steady)


def test_an_oscillation_is_averaged_over_whole_cycles():
    found = summary(3 + np.sin(2 * np.pi * TIMES / 1.3) + 5 * np.exp(-3 * TIMES))
    assert found.value == pytest.approx(3, abs=1e-4)
    assert (found.window[1] - found.window[0]) / 1.3 == pytest.approx(3, abs=1e-3)
    assert found.fluctuation == pytest.approx(0.5**0.5, rel=1e-3)
    assert abs(found.drift) < 1e-3


def test_short_steps_weigh_less_than_long_ones():
    times = TIMES + 0.15 * np.cos(2 * np.pi * TIMES)
    assert summary(np.sin(2 * np.pi * times), times).value == pytest.approx(0, abs=1e-3)


def test_an_oscillation_on_a_slope_shows_its_drift():
    assert summary(3 + 0.05 * TIMES + np.sin(4 * np.pi * TIMES)).drift > 0.04


def test_a_transient_that_does_not_oscillate_gives_its_last_value():
    found = summary(2 * TIMES)
    assert (found.value, found.window, found.drift) == (20, (10, 10), pytest.approx(0.1))
    assert found.basis == "at 10 s; drift +10.00%"


def test_a_steady_run_gives_the_mean_of_its_last_tenth():
    found = summary(2 * TIMES, steady=True)
    assert (found.value, found.window, found.window_unit) == (pytest.approx(19), (9, 10), "iterations")


def test_a_value_near_zero_drifts_against_the_size_of_its_kind():
    assert abs(summary(1e-9 * TIMES, size=1.0).drift) < 1e-8


def test_one_sample_has_no_drift():
    found = summary(np.array([4.0]), np.array([7.0]), steady=True)
    assert (found.value, found.window, found.drift) == (4, (7, 7), None)
