from foam_agent.problem.requirements import Cells, Extent, Statement, TimeControl
from foam_agent.reading.claims import with_unclaimed_numbers


def added(request, *requirements):
    return [
        each.quote for each in with_unclaimed_numbers(request, requirements) if isinstance(each, Statement)
    ]


def test_a_number_that_nothing_quotes_is_reported():
    end = TimeControl(quote="RUN  for 2 s", setting="end", value=2)
    assert added("1. A 2D flow of CH4, run for 2 s, roughness 3 mm", end) == ["roughness 3 mm"]


def test_a_slip_of_units_is_reported():
    assert added("width 100 mm", Extent(quote="width 100 mm", axis="x", size=100)) == ["width 100 mm"]
    assert added("width 100 mm", Extent(quote="width 100 mm", axis="x", size=0.1)) == []


def test_requirements_may_share_a_quantity_but_must_use_all_of_it():
    across, up = (Cells(quote="60 x 30", count=count, axis=axis) for count, axis in ((60, "x"), (30, "y")))
    assert added("60 x 30", across, up) == []
    assert added("60 x 30", across) == ["60 x 30"]


def test_a_made_up_quote_is_not_applied():
    invented = TimeControl(quote="until 5 s", setting="end", value=5)
    assert with_unclaimed_numbers("a cavity", [invented]) == [Statement(quote="until 5 s")]
