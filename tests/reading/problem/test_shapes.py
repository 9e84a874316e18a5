import pytest

from foam_agent.reading.problem.rules import read_by_rules

FLOW = " Water at 0.1 m/s. Pressure drop?"


def shape_of(request):
    reading = read_by_rules(request)
    assert reading.is_complete, (reading.unread, reading.questions)
    return next(iter(reading.problem.regions.values())).shape


@pytest.mark.parametrize("length", ["0.1 m long", "with a half angle of 5.7106°"])
def test_a_taper_is_a_cone(length):
    points = shape_of(f"A diffuser from 20 mm to 40 mm diameter, {length}.{FLOW}").points
    assert [each for point in points for each in point] == pytest.approx(
        [0, 0, 0.1, 0, 0.1, 0.02, 0, 0.01], rel=1e-4
    )


def test_a_bend_has_its_legs_and_its_two_radii():
    shape = shape_of(
        "A 90° bend in a 100 x 100 mm duct, bend radius 150 mm,"
        f" with 0.5 m of duct upstream and 1 m downstream.{FLOW}"
    )
    assert (shape.length, shape.profile.points[2]) == (0.1, (0.7, 1.2))
    assert shape.profile.fillets == {1: 0.2, 4: 0.1}


def test_a_round_bend_is_left_to_a_file():
    reading = read_by_rules(f"A 90° elbow in a 50 mm pipe, bend radius 75 mm.{FLOW}")
    assert "--mesh" in reading.questions[0]


def test_an_annulus_lies_between_its_wetted_diameters():
    shape = shape_of(
        f"An annulus, 1 m long: inner tube ID 16 mm, inner tube OD 20 mm, outer tube ID 32 mm.{FLOW}"
    )
    assert (shape.from_, shape.to) == ((0, 0.01), (1, 0.016))


def test_a_hollow_cylinder_conducts_between_its_surfaces():
    problem = read_by_rules(
        "A hollow cylinder, inner radius 20 mm, outer radius 50 mm, 2 m long, k = 15 W/m K."
        " The inner surface is at 400 K and the outer surface at 300 K. Heat flow?"
    ).problem
    assert (problem.regions["tube"].shape.from_, problem.regions["tube"].shape.to) == ((0, 0.02), (2, 0.05))
    assert {one.at: one.temperature for one in problem.boundaries.values()} == {"y_min": 400, "y_max": 300}


def test_a_turning_wall_has_a_power():
    problem = read_by_rules(
        "A 40 mm shaft turns at 300 rpm in a fixed 42 mm sleeve, 60 mm long, in oil (0.1 Pa s, 880 kg/m3)."
        " How much power is dissipated?"
    ).problem
    assert (problem.answers["power"].type, problem.answers["power"].boundary) == ("power", "inner")


@pytest.mark.parametrize(
    "fitting",
    [
        "a diffuser from 20 to 40 mm, 0.2 m long",
        "a sudden expansion from 20 to 40 mm, with 0.2 m of pipe upstream and 1 m downstream",
    ],
)
def test_a_loss_across_a_change_of_bore_is_not_answered_with_the_static_drop(fitting):
    request = f"Water at 1 m/s enters {fitting}. What is the pressure {{}}?"
    assert read_by_rules(request.format("drop")).is_complete
    (question,) = read_by_rules(request.format("loss")).questions
    assert "total pressure" in question
