"""A request with a mesh of its own, from its words to the answers of the solved case."""

import math

import pytest

from foam_agent.answers.measuring import collect_quantities, set_up_quantities
from foam_agent.build.tutorial import Baseline, apply_requirements
from foam_agent.execution.local import execute
from foam_agent.meshing.agent import mesh_case
from foam_agent.meshing.own_mesh import own_mesh
from foam_agent.openfoam.changes import Edit, apply_changes
from foam_agent.problem.requirements import Statement
from foam_agent.protocols import Context
from foam_agent.reading.rules.geometry import RulesMesher
from foam_agent.reading.rules.mesh_words import read_roles
from foam_agent.reading.rules.reasoner import RulesReasoner
from foam_agent.settings import Settings
from support.meshes import STEP

TEE = """SetFactory("OpenCASCADE");
corners[] = {0,0, 3,0, 3,1, 2,1, 2,2, 1.5,2, 1.5,1, 0,1};
For i In {1:8}
  Point(i) = {corners[2*i-2], corners[2*i-1], 0, 0.2};
EndFor
For i In {1:8}
  Line(i) = {i, i % 8 + 1};
EndFor
Curve Loop(1) = {1:8}; Plane Surface(1) = {1}; Recombine Surface{1};
Physical Curve("feedline") = {8}; Physical Curve("run_end") = {2}; Physical Curve("bleed") = {5};
Physical Curve("walls") = {1, 3, 4, 6, 7};
"""
FRAME = """SetFactory("OpenCASCADE");
Rectangle(1) = {0, 0, 0, 6, 3}; Rectangle(2) = {2, 1, 0, 1, 0.5};
BooleanDifference(3) = { Surface{1}; Delete; }{ Surface{2}; Delete; };
Mesh.MeshSizeMax = 0.5;
"""
GROUPS = """
Physical Surface("inlet") = Surface In BoundingBox{-0.1, -9, -9, 0.1, 9, 9};
Physical Surface("outlet") = Surface In BoundingBox{5.9, -9, -9, 6.1, 9, 9};
Physical Surface("body") = Surface In BoundingBox{1, -9, -9, 4, 9, 9};
"""
UPRIGHT = """Rotate {{1, 0, 0}, {0, 0, 0}, Pi / 2} { Surface{3}; }
e[] = Extrude {0, 0.1, 0} { Surface{3}; Layers{1}; Recombine; };
Physical Surface("sides") = {3, e[0]};
Physical Surface("farfield") = {Surface In BoundingBox{-1, -1, -0.1, 7, 1, 0.1},
  Surface In BoundingBox{-1, -1, 2.9, 7, 1, 3.1}};
"""
WEDGE = """Rotate {{1, 0, 0}, {0, 0, 0}, -0.02} { Surface{3}; }
e[] = Extrude {{1, 0, 0}, {0, 0, 0}, 0.04} { Surface{3}; Layers{1}; Recombine; };
Physical Surface("back") = {3}; Physical Surface("front") = {e[0]};
Physical Surface("farfield") = Surface In BoundingBox{-1, 2.9, -1, 7, 3.1, 1};
"""


@pytest.fixture
def solve(template, tmp_path):
    def solve(request, script):
        (file := tmp_path / "own.geo").write_text(script)
        case = template(STEP)
        context = Context(request, case, None, mesh=own_mesh(file, tmp_path / "look", Settings()))
        requirements, before = RulesReasoner().read(context).requirements, Baseline.of(case)
        assert not [each.quote for each in requirements if isinstance(each, Statement)]
        mesh_case(
            Context(request, case, None, requirements), RulesMesher(), mesh_file=file, settings=Settings()
        )
        apply_requirements(case, requirements, before=before)
        set_up_quantities(case, requirements)
        edits = (
            Edit(file="system/controlDict", entry=key, value="60", reason="")
            for key in ("endTime", "writeInterval")
        )
        apply_changes(case, edits)
        assert execute(case, ("initialise", "solve"), time_limit=600).exit_code == 0
        return case, collect_quantities(case, requirements, tmp_path).quantities

    return solve


@pytest.mark.parametrize(
    "words",
    [
        "The inlet is feed, and the outlets are east, bleed and vent.",
        "feed is the inlet. east, bleed and 'vent' are outlets.",
        "Water enters through feed and leaves through east, bleed, and vent.",
    ],
)
def test_a_meshs_names_are_read_however_ordinary_they_look(words):
    roles = {
        each.boundary.name: each.boundary.role
        for each in read_roles(words, ["feed", "east", "bleed", "vent"])
    }
    assert roles == {"feed": "inlet", "east": "outlet", "bleed": "outlet", "vent": "outlet"}


FLOW = "Laminar flow at 1 m/s, nu 0.1. The inlet is feedline. The outlets are run_end and bleed. "


def test_each_outlet_has_its_own_flow_and_share(solve):
    _, found = solve(FLOW + "Report the flow rate through each outlet.", TEE)
    main, branch = found["flow_rate_run_end"], found["flow_rate_bleed"]
    assert (main.value + branch.value, found["flow_rate"].value) == pytest.approx((1, 1), rel=0.01)
    assert 0 < branch.value < main.value
    assert f"{branch.value / (main.value + branch.value):.1%} of the outflow" in branch.note


def test_the_flow_through_one_named_outlet_is_not_the_total(solve):
    _, found = solve(FLOW + "Report the flow rate through bleed.", TEE)
    assert found["flow_rate"].label.endswith("through bleed")
    assert 0 < found["flow_rate"].value < 0.5


def test_an_angle_of_attack_turns_the_stream_in_the_plane_of_the_mesh(solve):
    request = "Laminar flow at 2 m/s, nu 0.2, 10° angle of attack. Report the lift coefficient."
    case, _ = solve(request, FRAME + UPRIGHT + GROUPS)
    along, across = math.cos(math.radians(10)), math.sin(math.radians(10))
    text = case.text("system/controlDict")

    def vector(words):
        return [float(word) for word in words.partition("(")[2].partition(")")[0].split()]

    stream = pytest.approx([2 * along, 0, 2 * across], abs=1e-4)
    assert vector(case.get("0/U", "boundaryField/inlet/value")) == stream
    assert vector(case.get("0/U", "boundaryField/farfield/freestreamValue")) == stream
    assert vector(text.partition("liftDir")[2]) == pytest.approx([-across, 0, along], abs=1e-4)


def test_a_rings_reference_area_leaves_its_hole_out(solve):
    _, found = solve("Laminar flow at 1 m/s, nu 0.1. Report the drag coefficient.", FRAME + WEDGE + GROUPS)
    assert found["drag_coefficient"].reference["area"] == pytest.approx(math.pi * (1.5**2 - 1), rel=1e-3)
