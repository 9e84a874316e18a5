import math

from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from foam_agent.report.charts import BOTTOM, LEFT, RIGHT, TOP, line_chart


def test_a_logarithmic_axis_puts_each_point_on_its_decade():
    chart = line_chart("", "", {"p": [(0, 1), (1, 0), (2, 1e-2), (4, 1e-4)]}, logarithmic=True)
    height = {tick.label: tick.at for tick in chart.y_ticks}
    assert chart.lines["p"] == [
        (LEFT, height["1"]),
        ((LEFT + RIGHT) / 2, height["1e-2"]),
        (RIGHT, height["1e-4"]),
    ]


@given(st.lists(st.tuples(st.floats(), st.floats()), max_size=5), st.booleans())
def test_any_ordinary_number_is_drawn_and_none_leaves_the_frame(points, logarithmic):
    chart = line_chart("", "", {"line": points}, logarithmic=logarithmic)
    drawn = chart.lines["line"] if chart else []
    ordinary = [(x, y) for x, y in points if abs(x) < 1e30 and 1e-30 < (y if logarithmic else abs(y)) < 1e30]
    finite = [point for point in points if all(map(math.isfinite, point))]
    assert len(ordinary) <= len(drawn) <= len(finite)
    assert all(LEFT <= x <= RIGHT and TOP <= y <= BOTTOM for x, y in drawn)


@given(st.lists(st.integers(-1000, 1000), min_size=2, max_size=8, unique=True))
def test_a_linear_axis_keeps_the_proportions_with_larger_values_higher(values):
    chart = line_chart("", "", {"line": list(enumerate(values))})
    across, down = zip(*chart.lines["line"], strict=True)
    assert (across[0], across[-1]) == (LEFT, RIGHT)
    per_unit = (max(down) - min(down)) / (max(values) - min(values))
    assert per_unit > 0
    assert down == approx([max(down) - per_unit * (value - min(values)) for value in values], abs=0.2)
