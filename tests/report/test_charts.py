import base64
import math
from xml.etree import ElementTree

from hypothesis import given, settings
from hypothesis import strategies as st

from foam_agent.report.charts import line_chart


def texts_of(chart):
    svg = ElementTree.fromstring(base64.b64decode(chart.source.partition(",")[2]))
    return [element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")]


def test_a_logarithmic_axis_is_marked_in_decades():
    chart = line_chart("", "", {"p": [(0, 1e-1), (1, 0), (2, 1e-2), (4, 1e-4)]}, logarithmic=True)
    assert {"1e-1", "1e-2", "1e-3", "1e-4"} <= set(texts_of(chart))


def test_names_stay_text():
    name = r"</text><script>$\frac{$ 水"
    assert name in texts_of(line_chart("", "\x00", {name: [(0, 1), (1, 2)], "_b": [(0, 2)]}))


@settings(max_examples=15)
@given(st.lists(st.tuples(st.floats(), st.floats()), max_size=5), st.booleans())
def test_whatever_a_diverged_solver_prints_is_drawn_or_left_out(points, logarithmic):
    chart = line_chart("", "step", {"line": points}, logarithmic=logarithmic)
    if any(abs(x) < 1e30 and 0 < y < 1e30 for x, y in points):
        assert "step" in texts_of(chart)
    if not any(all(map(math.isfinite, point)) for point in points):
        assert chart is None
