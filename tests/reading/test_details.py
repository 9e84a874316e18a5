import pytest

from foam_agent.problem.requirements import Boundary, BoundaryValue, Cells, MeshFile, Output, TimeControl
from foam_agent.reading.claims import with_unclaimed_numbers
from foam_agent.reading.details import with_details, with_way_of_flow


@pytest.mark.parametrize(
    ("quote", "unit"), [("for 20 s", "s"), ("20 time steps", "steps"), ("until 20", None)]
)
def test_a_time_is_told_from_a_count(quote, unit):
    assert with_details(TimeControl(quote=quote, setting="end", value=20)).unit == unit


@pytest.mark.parametrize(
    ("quote", "profile"), [("a uniform 1 m/s", "uniform"), ("1 m/s", None), ("a non-uniform 1 m/s", None)]
)
def test_a_profile_is_held_only_if_it_is_stated(quote, profile):
    speed = BoundaryValue(quote=quote, boundary=Boundary(role="inlet"), field="U", value=[1])
    assert with_details(speed).profile == profile


def test_a_renderer_that_is_named_becomes_a_field():
    assert with_details(Output(quote="draw it with ParaView", what="picture")).renderer == "paraview"


def test_the_way_of_a_flow_is_implied_unless_it_is_stated_or_the_surface_has_ends():
    request, stated = "The drag of my part", [MeshFile(quote="through", flow="through")]
    assert with_way_of_flow(request, [], ()) == [MeshFile(quote="drag", flow="around")]
    assert with_way_of_flow(request, stated, ()) == stated
    assert with_way_of_flow(request, [], ("Inlet", "body", "outlet")) == []


def test_a_readers_own_choice_accounts_for_no_number_of_the_request():
    chosen = Cells(quote="40 cells", count=40, assumed=True)
    assert [each.kind for each in with_unclaimed_numbers("Use 40 cells", [chosen])] == ["cells", "statement"]
