import numpy as np
import pytest

from foam_agent.errors import RefusedError
from foam_agent.meshing.solids import find_body
from foam_agent.openfoam import values
from foam_agent.openfoam.blocks import BLOCK_MESH_DICT, Blocks
from foam_agent.openfoam.changes import Edit, apply_changes
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.script import Script, Step
from foam_agent.problem.requirements import Body, Boundary, Cells, Domain, Extent, Refinement
from support.meshes import CAVITY, STEP, mesh

DAM = "multiphase/interFoam/laminar/damBreak/damBreak"
CYLINDER = "incompressible/nonNewtonianIcoFoam/offsetCylinder"


def extent(axis, size, start=None):
    return Extent(quote="size", axis=axis, size=size, start=start)


def cells(count, axis=None, bound="exactly"):
    return Cells(quote="cells", count=count, axis=axis, bound=bound)


def test_a_mesh_that_fits_is_left_alone(template):
    meshing = mesh(template(CAVITY), extent("x", 0.1), cells(20, "y"), cells(5000, bound="at_most"))
    assert (meshing.pathway, meshing.changes) == ("blockMesh", ())


def test_sizes_and_counts_by_axis_reach_a_mesh_written_with_macros(template):
    case = template(CAVITY)
    text = case.text(BLOCK_MESH_DICT).replace("(20 20 1)", "($n $n 1)").replace("(1 1 0)", "($w 1 0)")
    case.path(BLOCK_MESH_DICT).write_text(text.replace("vertices", "n 20; w #eval{ 2/2 };\nvertices"))
    mesh(case, extent("x", 0.3, start=-0.1), cells(12, "x"), cells(7, "y"))
    facts = PolyMesh.of(case).facts
    assert facts.cells == 84
    assert (facts.box.low, facts.box.high) == (pytest.approx((-0.1, 0, 0)), pytest.approx((0.2, 0.1, 0.01)))


def test_regions_follow_a_resized_mesh_of_several_blocks(template):
    case = template(DAM)
    mesh(case, extent("x", 5.84), cells(33, "x"))
    assert Blocks.of(case).cells_along(0) == 33
    assert PolyMesh.of(case).facts.box.size[0] == pytest.approx(5.84)
    box = values.numbers(case.dictionary("system/setFieldsDict").get("regions/0/box"))
    assert box[3:5] == pytest.approx([1.461, 0.292])


@pytest.mark.parametrize(
    ("tutorial", "wanted", "fewest"),
    [(STEP, cells(2000, bound="at_most"), 1800), (CAVITY, cells(1000), 1000)],
)
def test_a_total_is_met_from_below(template, tutorial, wanted, fewest):
    case = template(tutorial)
    mesh(case, wanted)
    assert fewest <= PolyMesh.of(case).cell_count <= wanted.count


def test_a_round_body_stays_round_and_keeps_the_tutorials_mesh(template):
    case, body = template(CYLINDER), Body(quote="cylinder", shape="circle", size=[2], centre=[0, 0])
    assert mesh(case, extent("x", 16), body).pathway == "blockMesh"
    assert PolyMesh.of(case).facts.box.size[:2] == pytest.approx((16, 4))
    assert find_body(body, PolyMesh.of(case))


def test_a_mesh_whose_points_another_step_moves_is_scaled_last(template):
    case = template(CAVITY)
    doubling = Step(application="transformPoints", arguments=("-scale", "(2 2 2)"))
    script = Script.of(case)
    apply_changes(case, [script.model_copy(update={"mesh": (*script.mesh, doubling)}).as_change("test")])
    mesh(case, extent("y", 1, start=2))
    assert PolyMesh.of(case).facts.box.high == pytest.approx((0.2, 3, 0.02))


def test_cells_shrink_towards_the_side_to_be_refined(template):
    case = template(CAVITY)
    mesh(case, Refinement(quote="fine", boundary=Boundary(side="top")))
    heights = np.diff(np.unique(PolyMesh.of(case).points[:, 1].round(9)))
    assert heights[0] == pytest.approx(4 * heights[-1], rel=1e-3)


def test_a_ramp_of_the_stated_angle_is_kept(template):
    case = template("compressible/rhoCentralFoam/wedge15Ma5")
    assert mesh(case, Domain(quote="wedge", shape="ramp", size=15)).changes == ()


def test_a_mesh_that_does_not_build_is_left_to_the_reviewer(template):
    case = template(CAVITY)
    inside_out = Edit(file=BLOCK_MESH_DICT, entry="blocks/0/vertices", value="(4 5 6 7 0 1 2 3)", reason="")
    apply_changes(case, [inside_out])
    assert mesh(case, extent("x", 1)).changes == ()


def test_an_enormous_mesh_is_refused_before_it_is_built(template):
    with pytest.raises(RefusedError, match="limit"):
        mesh(template(CAVITY), cells(10**9))
