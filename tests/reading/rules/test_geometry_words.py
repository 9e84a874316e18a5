import pytest
from hypothesis import given
from hypothesis import strategies as st

from foam_agent.reading.rules.geometry import read_geometry


def read(request):
    return [
        (each.kind, each.model_dump(exclude={"quote"}, exclude_defaults=True))
        for each in read_geometry(request)
    ]


@pytest.mark.parametrize(
    "wording",
    [
        "past a cylinder of 0.1 m diameter at (0.2, 0.3)",
        "around a 10 cm diameter circular cylinder centred at (20, 30) cm",
        "The CYLINDER has a radius of 50 mm and is located at x = 0,2 m, y = 0,3 m.",
        "over a circle (D = 0.1 m, centre (0.2, 0.3))",
    ],
)
def test_a_body_reads_the_same_however_it_is_worded(wording):
    assert read(wording) == [("body", {"shape": "circle", "size": [0.1], "centre": [0.2, 0.3]})]


@pytest.mark.parametrize(
    "wording",
    [
        "in a 2 m by 0.4 m channel",
        "The channel is 2 m long and 40 cm high.",
        "channel\r\n- length: 2 m\r\n- height: 0.4 m",
    ],
)
def test_a_channel_brings_its_extents(wording):
    assert read(wording) == [
        ("domain", {"shape": "channel"}),
        ("extent", {"axis": "x", "size": 2}),
        ("extent", {"axis": "y", "size": 0.4}),
    ]


@pytest.mark.parametrize(
    ("wording", "kind", "expected"),
    [
        ("pipe flow at Re=100, radius 1 cm", "domain", {"shape": "pipe", "size": 0.02}),
        ("Mach 3 over a 12° wedge", "domain", {"shape": "ramp", "size": 12}),
        ("a forward-facing step, step height 5 mm", "domain", {"shape": "forward_step", "size": 0.005}),
        (
            "with a block from (0, 0, 0) to (2, 4, 6)",
            "body",
            {"shape": "box", "size": [2, 4, 6], "centre": [1, 2, 3]},
        ),
        (
            "refine the mesh near the walls to 2 mm",
            "refinement",
            {"boundary": {"role": "wall"}, "cell_size": 0.002},
        ),
        ("the outlet is called drain", "boundary_role", {"boundary": {"name": "drain", "role": "outlet"}}),
        ("the right side is the inlet", "boundary_role", {"boundary": {"role": "inlet", "side": "right"}}),
        ("The STL is in millimetres", "mesh_file", {"unit": 0.001}),
    ],
)
def test_other_statements_on_geometry(wording, kind, expected):
    assert read(wording)[0] == (kind, expected)


@pytest.mark.parametrize(("noun", "angle"), [("rectangular body", 0), ("diamond-shaped obstacle", 45)])
def test_a_body_that_is_named_and_then_described_is_one_body(noun, angle):
    (body,) = read_geometry(f"The {noun} is a square of side 2 m")
    assert (body.shape, body.size, body.angle) == ("rectangle", [2], angle)


@pytest.mark.parametrize(
    "wording",
    [
        "a square cavity of side 0.1 m",
        "a shock tube 10 m long",
        "flow over a square bump on a 40x40 grid",
        "inlet: U = 1 m/s, outlet: p = 0",
        "water fills the box from (0, 0, 0) to (1, 1, 1)",
        "with a sphere of water, radius 1 cm",
        "sloshing in a cylinder of 1 m diameter",
        "flow past a cylinder at 2 m/s",
        "the inlet is uniform and the walls are noSlip",
    ],
)
def test_what_only_sounds_like_geometry_is_left_to_the_tutorial(wording):
    assert read(wording) == []


@pytest.mark.parametrize(
    "wording",
    [
        "Patch west is the inlet, patch east is the outlet.",
        "The inlet is west and the outlet is east.",
        "inlet: west\noutlet: east",
        "Flow enters through west and leaves through east.",
        'Inlet "west", outlet "east"',
    ],
)
def test_plain_words_are_names_where_both_ends_have_one(wording):
    assert {each.boundary.role: each.boundary.name for each in read_geometry(wording)} == {
        "inlet": "west",
        "outlet": "east",
    }


_WORDS = "past a cylinder square box pipe channel wedge of at by to from diameter long 2 0 m (1,2) ° ,"


@given(st.lists(st.sampled_from(_WORDS.split()), max_size=14).map(" ".join))
def test_every_quote_is_a_part_of_the_request(request_text):
    assert all(each.quote and each.quote in request_text for each in read_geometry(request_text))
