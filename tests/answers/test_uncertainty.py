import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foam_agent.answers.quantity import Quantity, with_band
from foam_agent.answers.sequence import Level, with_bands
from foam_agent.answers.settling import period_of, settling
from foam_agent.answers.uncertainty import mesh_error, never_converges

SEQUENCES = st.sampled_from([(1, 1 / 2, 1 / 4), (1, 2 / 3, 1 / 2), (1, 2 / 3, 1 / 2, 1 / 3)])


@given(SEQUENCES, st.floats(0.8, 2), st.sampled_from([-0.3, 0.01]))
def test_a_clean_order_gives_the_limit_and_a_tight_band(sizes, order, factor):
    values = [5 + factor * size**order for size in sizes]
    found = mesh_error(sizes, values)
    assert (found.order, found.extrapolated) == pytest.approx((order, 5), rel=1e-6)
    assert 1.2 < found.band / abs(values[-1] - 5) < 1.7


def test_the_band_mostly_holds_where_two_orders_mix():
    held = []
    for first, second in np.random.default_rng(1).uniform(-1, 1, (500, 2)):
        values = [first * size + second * size**2 for size in (1, 1 / 2, 1 / 4)]
        held.append(mesh_error((1, 1 / 2, 1 / 4), values).band >= abs(values[-1]))
    assert np.mean(held) > 0.95


def test_values_that_oscillate_get_a_band_and_no_limit():
    found = mesh_error((1, 1 / 2, 1 / 4), (1.04, 0.98, 1.01))
    assert (found.behaviour, found.extrapolated) == ("oscillating", None)
    assert 0.03 <= found.band < 0.15


def test_a_logarithm_never_converges_and_a_slow_power_does():
    sizes = (1, 1 / 2, 1 / 4, 1 / 8)
    assert never_converges(sizes, [math.log(size) for size in sizes])
    assert not never_converges(sizes, [size**0.5 for size in sizes])


@pytest.mark.parametrize("decay", [10, 40, 150])
def test_what_is_left_of_a_creep_is_not_underrated(decay):
    times = np.arange(1.0, 201)
    found = settling(times, 3 + np.exp(-times / decay), steady=True)
    left = found.value - 3
    assert 0.9 * left <= found.error < 10 * left + 1e-6


def test_a_slow_creep_is_seen_behind_a_quick_one():
    times = np.arange(1.0, 61)
    found = settling(times, np.exp(-times / 3) + 0.01 * np.exp(-times / 3000), steady=True)
    assert found.hidden > 5 * found.error


@pytest.mark.parametrize("seed", range(20))
def test_the_noise_of_a_settled_solve_is_not_taken_for_a_creep(seed):
    times = np.arange(1.0, 301)
    noise = np.convolve(np.random.default_rng(seed).normal(size=307), np.ones(8) / 8, "valid")
    found = settling(times, 1 + np.exp(-times / 10) + 1e-5 * noise, steady=True)
    assert found.hidden < 1e-4


def test_a_history_is_not_settled_at_the_moment_that_it_turns():
    times = np.arange(1.0, 201)
    values = np.exp(-times / 30) - 0.05 * np.exp(-times / 400)
    turn = int(values.argmin())
    last_step = abs(values[turn - 1] - values[turn - 2])
    assert settling(times[:turn], values[:turn], steady=True).hidden > 500 * last_step


def test_an_oscillation_gives_its_mean_and_its_period():
    times = np.cumsum(np.random.default_rng(2).uniform(0.01, 0.03, 2000))
    values = 1.3 + 0.4 * np.sin(2 * math.pi * times / 1.7) + np.exp(-times)
    found = settling(times, values, steady=False)
    assert (found.value, found.swing) == pytest.approx((1.3, 0.4), abs=0.01)
    assert period_of(times, values).value == pytest.approx(1.7, rel=1e-3)
    assert period_of(times, np.exp(-times)) is None


@pytest.mark.parametrize(
    ("value", "band", "shown"),
    [
        (1.087712, 0.00971, "1.0877 ± 0.0098"),
        (3542.25, 171, "3540 ± 180"),
        (4.8974e-8, 1.4e-10, "(4.897 ± 0.014)e-8"),
    ],
)
def test_a_value_has_no_more_digits_than_its_band(value, band, shown):
    assert with_band(value, band) == shown


def test_a_mesh_of_first_order_is_not_trusted_with_the_higher_order_that_three_levels_show():
    """The error is 40 h, and the coarsest level is a further 4 off."""

    def band(**more):
        levels = [
            Level(
                factor=factor,
                cells=1,
                seconds=1,
                quantities={"loss": Quantity(label="Loss", value=400 + 40 / factor + scatter)},
                **more,
            )
            for factor, scatter in ((1, 4), (1.5, 0), (2, 0))
        ]
        return with_bands(levels)["loss"].uncertainty

    assert band() < 20 <= band(is_first_order=True) < 21
