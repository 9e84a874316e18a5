import pytest

from foam_agent.errors import RefusedError
from foam_agent.reading.rules.classifier import classify


@pytest.fixture
def classified(knowledge):
    return lambda request: classify(request, knowledge.statistics, knowledge.search(request))


@pytest.mark.parametrize(
    ("request_text", "solver"),
    [
        ("cavity", "icoFoam"),
        ("A lid-driven cavity in OpenFOAM, to view with paraFoam", "icoFoam"),
        ("cavity with PIMPLEFOAM", "pimpleFoam"),
        ("cavity with pisoFoam rather than hyperFoam", "pisoFoam"),
        ("dambreak", "interFoam"),
        ("Mixing elbow, 2 m/s from the left", "icoFoam"),
    ],
)
def test_the_solver_is_the_one_named_or_else_the_nearest_tutorials(classified, request_text, solver):
    assert classified(request_text).case_solver == solver


@pytest.mark.parametrize(
    "request_text", ["Roast the potatoes at 200 °C", "write a poem about water", "simulate an election", "?"]
)
def test_what_is_no_simulation_is_refused(classified, request_text):
    with pytest.raises(RefusedError, match="does not read as a simulation"):
        classified(request_text)


def test_an_empty_request_is_refused(classified):
    with pytest.raises(RefusedError, match="empty"):
        classified(" \n")


def test_a_solver_that_is_not_installed_is_refused_with_the_nearest_name(classified):
    with pytest.raises(
        RefusedError, match=r"'simpelFoam' is not installed\. The nearest names are simpleFoam"
    ):
        classified("flow over a step with simpelFoam")
