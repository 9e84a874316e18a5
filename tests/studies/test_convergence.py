import numpy as np
import pytest

from foam_agent.answers.gauge import Signal
from foam_agent.answers.windows import summarise
from foam_agent.studies.convergence import Level, convergence_of
from foam_agent.studies.levels import level_of


def study(values, cells=(100, 400, 1600), unsettled=0.0):
    levels = [Level(cells=n, value=v, unsettled=unsettled) for n, v in zip(cells, values, strict=True)]
    return convergence_of(levels, 2, "q", "Q", "")


@pytest.mark.parametrize("order", [1, 2])
def test_unequal_ratios_give_back_the_order_and_the_limit(order):
    sides = (10, 21, 29)
    found = study([3 + 2 / side**order for side in sides], [side**2 for side in sides])
    assert (found.order, found.extrapolated) == pytest.approx((order, 3))
    assert found.gci == pytest.approx(1.25 * (2 / 29**order) / (3 + 2 / 29**order))
    assert found.band[0] < 3 < found.band[1]
    assert not found.doubts


@pytest.mark.parametrize(
    ("values", "options", "doubt"),
    [
        ((1.0, 1.1, 1.05), {}, "oscillate"),
        ((1.0, 1.1, 1.3), {}, "diverge"),
        ((1.0, 1.0, 1.0), {}, "same value"),
        ((1.0, 1.1, 1.101), {}, "asymptotic range"),
        ((1.16, 1.04, 1.01), {"unsettled": 0.01}, "not settled"),
        ((1.121, 1.1, 1.0827), {"cells": (100, 121, 146)}, "ratio of only"),
    ],
)
def test_differences_that_mean_nothing_are_doubted(values, options, doubt):
    assert doubt in " ".join(study(values, **options).doubts)


def test_a_small_lift_beside_a_large_drag_is_unsettled_by_all_that_it_moves():
    times = np.linspace(0, 10, 101)
    lift = Signal("lift", "Lift", "N", times, values=0.001 * times, size=100)
    assert level_of(400, summarise(lift, steady=False)).unsettled == pytest.approx(0.001)
