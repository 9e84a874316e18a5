import numpy as np
import pytest

from foam_agent.answers.gauge import Signal
from foam_agent.answers.quantity import Quantity
from foam_agent.answers.windows import summarise, unsettled_part
from foam_agent.studies.convergence import convergence_of
from foam_agent.studies.result import PointResult, StudyResult


def study(values, cells=(100, 400, 1600), unsettled=0.0):
    solved = [Quantity(label="Q", value=value, unsettled=unsettled) for value in values]
    return convergence_of("q", list(zip(cells, solved, strict=True)), 2, 0.05)


@pytest.mark.parametrize("order", [1, 2])
def test_unequal_ratios_give_back_the_order_and_the_limit(order):
    sides = (10, 21, 29)
    found = study([3 + 2 / side**order for side in sides], [side**2 for side in sides])
    assert (found.order, found.extrapolated) == pytest.approx((order, 3))
    assert found.gci == pytest.approx(1.25 * (2 / 29**order) / (3 + 2 / 29**order) + 1e-4)
    assert found.band[0] < 3 < found.band[1]
    assert not found.doubts


def test_values_that_oscillate_within_the_accuracy_get_a_band_and_no_estimate():
    found = study((1.0, 1.01, 1.005))
    assert (found.behaviour, found.extrapolated, found.doubts) == ("oscillating", None, ())
    assert found.band[0] <= 1.0 and found.band[1] >= 1.01


@pytest.mark.parametrize(
    ("values", "options", "doubt"),
    [
        ((1.0, 1.2, 1.1), {}, "is known to"),
        ((1.0, 1.001, 1.003), {}, "diverge"),
        ((1.16, 1.04, 1.01), {"unsettled": 0.05}, "is known to"),
        ((1.121, 1.1, 1.0827), {"cells": (100, 121, 146)}, "ratio of only"),
    ],
)
def test_differences_that_mean_nothing_are_doubted(values, options, doubt):
    assert doubt in " ".join(study(values, **options).doubts)


def test_what_a_creep_has_left_counts_unless_the_value_is_wanted_at_the_end_time():
    times = np.linspace(0, 4, 401)
    drag = Signal("drag", "Drag", "N", times, values=1 - np.exp(-times))
    quantity = summarise(drag, steady=False)
    assert np.exp(-4) < unsettled_part(drag, quantity, settles=True) < 3 * np.exp(-4)
    assert unsettled_part(drag, quantity, settles=False) == 0


def test_a_table_has_each_uncertainty_beside_its_value_with_the_digits_that_it_supports(tmp_path):
    drag = Quantity(label="Drag", value=1.234567, uncertainty=0.01234, unit="N")
    point = PointResult(values={"Re": "10"}, folder="a", state="done", message="", quantities={"drag": drag})
    (row,) = StudyResult(kind="sweep", folder=tmp_path, state="done", message="", points=[point]).table()
    assert list(row.items())[2:4] == [("drag [N]", 1.235), ("drag uncertainty [N]", 0.013)]
