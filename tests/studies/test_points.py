from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foam_agent.errors import RefusedError
from foam_agent.studies.point_table import parse_points, read_points
from foam_agent.studies.points import grid

POINTS = [{"inlet velocity": "0.5 m/s", "Re": "100"}, {"inlet velocity": "1.25 m/s", "Re": "2000"}]


@pytest.mark.parametrize(
    ("listed", "values"),
    [
        ("U=1,2 m/s", ["1 m/s", "2 m/s"]),
        ("U [m/s] = 0,5; 1,5", ["0.5 m/s", "1.5 m/s"]),
        ("U=(1,0,0), (2,0,0) m/s", ["(1,0,0) m/s", "(2,0,0) m/s"]),
        ("U=kEpsilon,kOmegaSST,", ["kEpsilon", "kOmegaSST"]),
    ],
)
def test_a_list_is_read_as_it_is_typed(listed, values):
    assert grid([listed]) == [{"U": value} for value in values]


@pytest.mark.parametrize(
    ("lists", "cause"),
    [
        (["nu=0,01,0,02"], "commas inside"),
        (["U=0,5, 1,5"], "commas inside"),
        (["Re"], "needs a name and its values"),
        (["Re=1,2", "re=3"], "varied twice"),
        ([f"{name}=1,2,3,4,5,6" for name in "abc"], "216 points"),
    ],
)
def test_an_unclear_list_is_refused_with_its_cause(lists, cause):
    with pytest.raises(RefusedError, match=cause):
        grid(lists)


@pytest.mark.parametrize(
    "text",
    [
        "inlet velocity [m/s],Re\n0.5,100\n1.25,2000\n",
        "\ufeffsep=;\r\nMy sweep;\r\n;\r\ninlet velocity (m/s);Re\r\n0,5;100\r\n;\r\n1,25;2.000\r\n",
        'Points, second try\n\nname,inlet velocity,Re\nslow,0.5 m/s,100\nfast,1.25 m/s,"2,000"\n,,\n',
        "inlet velocity,Re,notes\nm/s,-,\n0.5,100,slow\n1.25,2000,fast\n",
        "inlet velocity in m/s\tRe\t\n0.5\t100\t\n1.25\t2 000\t\n",
    ],
)
def test_a_table_is_read_however_a_spreadsheet_saved_it(text, tmp_path):
    (tmp_path / "points.csv").write_bytes(text.encode())
    assert read_points(tmp_path / "points.csv") == POINTS


def test_one_column_may_have_decimal_commas_and_a_title():
    assert parse_points("Viscosities\nnu\n0,01\n0,02\n") == [{"nu": "0.01"}, {"nu": "0.02"}]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Re;U\n1.000;1\n", "thousands or decimals"),
        ("Re,U\n100,\n200,1\n", 'line 2 has no value for "U"'),
        ("100,1\n200,2\n", "row of names"),
        ("Re,U\n100,0,5\n200,1\n", "past the last column"),
    ],
)
def test_an_unclear_table_is_refused_with_its_cause(text, cause):
    with pytest.raises(RefusedError, match=cause):
        parse_points(text)


def test_a_spreadsheets_error_is_no_comment_and_a_hedged_number_keeps_its_unit():
    assert parse_points("L [mm],Re\n#REF!,1\nabout 5,2\n") == [
        {"L": "#REF!", "Re": "1"},
        {"L": "about 5 mm", "Re": "2"},
    ]


@given(st.text('Re10.,;\t\n\r"[]() m/s=-', max_size=40))
def test_any_text_gives_whole_points_or_a_refusal(text):
    for read in (parse_points, lambda listed: grid([listed])):
        with suppress(RefusedError):
            assert all(point and all(point.values()) for point in read(text))
