from hypothesis import given
from hypothesis import strategies as st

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
def test_any_numbers_stay_inside_the_frame(points, logarithmic):
    chart = line_chart("", "", {"line": points}, logarithmic=logarithmic)
    assert all(LEFT <= x <= RIGHT and TOP <= y <= BOTTOM for x, y in (chart.lines["line"] if chart else ()))
