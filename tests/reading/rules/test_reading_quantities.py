import pytest

from foam_agent.openfoam.case import Case
from foam_agent.protocols import Context
from foam_agent.reading.claims import with_unclaimed_numbers
from foam_agent.reading.rules.reasoner import RulesReasoner

STEP = "incompressible/simpleFoam/pitzDaily"
HEATED = "heatTransfer/buoyantSimpleFoam/buoyantCavity"


@pytest.fixture
def read(installation):
    def text(value):
        if isinstance(value, dict | list):
            return " ".join(map(text, value.values() if isinstance(value, dict) else value))
        return f"{value:g}" if isinstance(value, float) else str(value)

    def read(request, path=STEP):
        context = Context(request, Case(installation.tutorials / path, installation), None)
        found = with_unclaimed_numbers(request, RulesReasoner().read(context).requirements)
        dumps = (each.model_dump(exclude={"quote", "unit"}, exclude_defaults=True) for each in found)
        return list(dict.fromkeys(text(dump) or "unread" for dump in dumps))

    return read


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("Report the velocity along the vertical centreline", ["profile U vertical"]),
        ("Plot the horizontal velocity on the vertical centerline", ["profile U vertical"]),
        ("Plot the pressure along the centreline", ["profile p lengthwise"]),
        (
            "Extract the velocity along the vertical and horizontal centrelines",
            ["profile U vertical", "profile U horizontal"],
        ),
        ("Report the velocity and pressure at (0.1, 0)", ["probe U 0.1 0 0", "probe p 0.1 0 0"]),
        (
            "Report the drag, the pressure at (0.1, 0) and the velocity along the centreline",
            ["forces", "probe p 0.1 0 0", "profile U lengthwise"],
        ),
        ("Report the drag and hold the inlet velocity at (1, 0, 0)", ["forces", "inlet U 1 0 0"]),
        ("Compute the mean pressure at the inlet", ["average p inlet"]),
        ("What is the mean velocity at the outlet?", ["average U outlet"]),
        ("Give me the pressure gradient", ["pressure_gradient"]),
        ("Driven by a pressure gradient", ["pressure gradient"]),
        ("Report the pressure drop between (0.1, 0) and (0.2, 0)", ["pressure_drop 0.1 0 0 0.2 0 0"]),
        (
            "Report the drag coefficient with a reference area of 50 cm2 and a reference speed of 36 km/h",
            ["force_coefficients 0.005 10"],
        ),
        ("The reference area is 2 m2", ["unread"]),
        ("Report the Nusselt number of the hot wall", ["nusselt hot"]),
    ],
)
def test_outputs_are_read_with_their_places_and_references(read, request_, expected):
    assert read(request_) == expected


@pytest.mark.parametrize("words", ["maximum pressure at the inlet", "velocity profile at the outlet"])
def test_what_is_no_mean_is_not_taken_for_one(read, words):
    assert not any(each.startswith("average") for each in read(f"Report the {words}"))


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("Report the reattachment length", ["unread"]),
        ("Use simpleFoam and report the Strouhal number", ["solver simpleFoam", "unread"]),
        ("I need the torque", ["unread"]),
        ("Report the drag and the swirl number", ["forces", "unread"]),
        ("Report the efficiency", ["unread"]),
        ("Get the peak velocity", ["unread"]),
        ("Where does the flow reattach?", ["unread"]),
        ("Compute the flow over a backward-facing step", ["backward-facing step"]),
    ],
)
def test_a_result_that_no_output_measures_is_no_description(read, request_, expected):
    assert read(request_) == expected


def test_top_and_bottom_are_places_whatever_the_patches_are_called(read):
    found = read("The top and bottom walls are adiabatic", HEATED)
    assert [("top" in found[0]), ("bottom" in found[1])] == [True, True]
    assert read("topAndBottom is adiabatic", HEATED) == ["topAndBottom T zeroGradient"]


def test_two_sizes_serve_a_case_that_is_to_be_2d(read):
    assert {"x 0.1", "y 0.2"} <= set(read("A 2D cavity, 0.1 m by 0.2 m", HEATED))
