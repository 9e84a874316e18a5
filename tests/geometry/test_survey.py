import math

import numpy as np
import pytest

from foam_agent.geometry.airfoils import naca_sides, sides_in
from foam_agent.geometry.faces import AXIS
from foam_agent.geometry.survey import survey
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.settings import Settings
from support.parts import ENDS, FAR, shaped

SQUARE = "shape: {type: box, from: [0, 0], to: [1, 1]}"


@pytest.fixture
def surveyed(tmp_path):
    return lambda *arguments, **more: survey(shaped(*arguments, **more), tmp_path, Settings())


def areas(geometry):
    return {face.patch: geometry.surface(face.patch).area for face in geometry.faces if face.patch != AXIS}


def test_a_sphere_is_the_half_of_a_circle_above_the_axis(surveyed):
    geometry = surveyed(
        "shape: {type: open}, minus: [{type: circle, name: ball, diameter: 2 um}]", FAR, "axisymmetric"
    )

    assert geometry.far_field == "far"
    assert areas(geometry) == {"ball": pytest.approx(4e-12 * math.pi, rel=5e-4, abs=0)}
    assert geometry.volume() == pytest.approx(-4e-18 / 3 * math.pi, rel=5e-4, abs=0)


def test_a_polygon_keeps_its_edges_and_gets_its_fillet(surveyed):
    geometry = surveyed(
        "shape: {type: polygon, points: [[0, 0], [1, 0], [3, 0], [3, 2], [0, 2]], fillets: {3: 1}}",
        "{plate: {at: {near: [2, 0.1]}, type: wall}}",
        "2d",
    )

    assert areas(geometry)["plate"] == 2
    assert geometry.volume() == pytest.approx(5 + math.pi / 4, rel=1e-4)


def test_a_vent_is_a_face_of_its_own_and_periodic_sides_are_twins(surveyed):
    vent = "{at: {within: {type: sphere, centre: [0, 0.5, 0.5], diameter: 0.2}}, type: outlet}"
    rest, sides = "{at: {near: [0, 0.1, 0.1]}, type: wall}", "{at: [y_min, y_max], type: periodic}"
    geometry = surveyed(
        "shape: {type: box, from: [0, 0, 0], to: [1, 1, 1]}",
        f"{{vent: {vent}, rest: {rest}, sides: {sides}}}",
    )

    hole = 0.01 * math.pi
    assert areas(geometry) == pytest.approx(
        {"vent": hole, "rest": 1 - hole, "sides": 1, "sides_twin": 1, "walls": 3}, rel=5e-4
    )


def test_a_turned_cylinder_keeps_the_names_of_its_faces(surveyed):
    geometry = surveyed(
        "shape: {type: cylinder, name: pipe, from: [0, 0, 0], to: [9, 0, 0], diameter: 1,"
        " turn: {angle: 90 deg}}",
        "{exit: {at: pipe.end, type: outlet}}",
        more="answers: {shear: {type: force, boundary: pipe.side}}",
    )

    assert geometry.surface("exit").centre == pytest.approx([0, 9, 0], abs=1e-3)
    assert geometry.patches_named("pipe.side") == ["pipe_side"]
    assert areas(geometry)["pipe_side"] == pytest.approx(9 * math.pi, rel=5e-4)


def test_the_silhouette_of_a_ring_leaves_its_hole_out(surveyed):
    ring = "{type: revolve, name: ring, profile: {type: box, from: [0, 1], to: [1, 2]}}"
    body = surveyed(f"shape: {{type: open}}, minus: [{ring}]", FAR).surface("ring")

    assert body.silhouette((1, 0, 0)) == pytest.approx(3 * math.pi, rel=1e-3)
    assert body.silhouette((0, 1, 0)) == pytest.approx(4, rel=1e-3)


def test_regions_meet_at_named_faces_and_a_zone_is_cut_to_the_domain(surveyed):
    more = "  lid: {solid: {conductivity: 1}, shape: {type: box, from: [0, 1], to: [1, 1.5]}}\n"
    more += "zones: {bed: {type: porous, permeability: 1, shape: {type: box, from: [0.5, -1], to: [2, 0.5]}}}"
    geometry = surveyed(SQUARE, "{inlet: {at: flow.x_min, type: opening}}", "2d", more)

    assert [geometry.volume(name) for name in ("flow", "lid", "bed")] == pytest.approx([1, 0.5, 0.25])
    assert {face.patch for face in geometry.regions["lid"]} == {"walls", "lid_to_flow"}
    assert areas(geometry)["inlet"] == 1


@pytest.mark.parametrize(
    ("shape", "boundaries", "more", "cause"),
    [
        ("shape: {type: circle, diameter: 1}", ENDS, "", "no flat face"),
        (
            SQUARE,
            "{a: {at: x_min, type: wall}, b: {at: {near: [0, 0.5]}, type: wall}}",
            "",
            "picked by 'a' too",
        ),
        (SQUARE, "{a: {at: {near: [0, 0]}, type: wall}}", "", "as near to"),
        (SQUARE, "{a: {at: [x_min, y_max], type: periodic}}", "", "shifted copy"),
        (SQUARE + ", minus: [{type: circle, diameter: 9}]", "{}", "", "nothing is left"),
        (SQUARE + ", minus: [{type: box, from: [0.4, -1], to: [0.6, 2]}]", "{}", "", "cut off"),
        ("shape: {type: polygon, points: [[0, 0], [1, 1], [1, 0], [0, 1]]}", "{}", "", "crosses itself"),
        ("shape: {type: polygon, points: [[0, 0], [1, 0], [0, 1]], fillets: {0: 2}}", "{}", "", "too large"),
        ("shape: {type: open}, minus: [{type: circle, diameter: 1}]", "{}", "", "at: outside"),
        (SQUARE, "{}", "  b: {solid: {conductivity: 1}, shape: {type: circle, diameter: 1}}", "overlaps"),
        (SQUARE, "{}", "answers: {p: {type: probe, field: pressure, at: [2, 0]}}", "point lies outside"),
    ],
)
def test_a_geometry_that_makes_no_sense_is_refused(surveyed, shape, boundaries, more, cause):
    with pytest.raises(ProblemRefusedError, match=cause):
        surveyed(shape, boundaries, "2d", more)


def test_naca_sections_have_their_thickness_and_camber():
    upper, lower = naca_sides("2412")
    middle = np.mean(naca_sides("23012"), axis=0)

    assert np.linalg.norm(upper - lower, axis=1).max() == pytest.approx(0.12, rel=2e-3)
    assert (upper + lower)[:, 1].max() / 2 == pytest.approx(0.02, rel=1e-3)
    assert middle[middle[:, 1].argmax(), 0] == pytest.approx(0.15, abs=0.01)


@pytest.mark.parametrize("order", ["round the nose", "side by side"])
def test_a_file_of_coordinates_gives_the_section_however_it_was_saved(tmp_path, order):
    upper, lower = (side[::8] * 100 for side in naca_sides("0015"))
    points = [*upper[::-1], *lower[1:]] if order == "round the nose" else [(21, 21), *upper, *lower]
    lines = [f"{x:.5f}; {y:.5f}".replace(".", ",") for x, y in points]
    (tmp_path / "wing.dat").write_text("\r\n".join(["My wing", "", *lines]), encoding="utf-8-sig")

    first, second = sides_in(tmp_path / "wing.dat")

    assert (first[:, 1].max(), second[:, 1].min(), first[-1, 0]) == pytest.approx(
        (0.075, -0.075, 1), abs=2e-4
    )


def test_hundreds_of_faces_all_point_out_of_the_domain(surveyed):
    """Pins stand on the floor, and a ball touches nothing."""
    places = [(x, y) for x in range(1, 17, 2) for y in range(1, 17, 2)]
    pins = [f"{{type: box, from: [{x}, {y}, 0], to: [{x + 1}, {y + 1}, 1]}}" for x, y in places]
    bodies = ", ".join([*pins, "{type: sphere, centre: [9, 9, 3], diameter: 2}"])
    geometry = surveyed(f"shape: {{type: box, from: [0, 0, 0], to: [18, 18, 5]}}, minus: [{bodies}]", ENDS)

    assert len(geometry.faces) == 6 + 5 * 64 + 1
    assert geometry.volume() == pytest.approx(18 * 18 * 5 - 64 - 4 / 3 * math.pi, abs=0.01)
