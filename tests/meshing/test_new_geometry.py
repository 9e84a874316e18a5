import shutil

import pytest

from foam_agent.audit.audit import audit
from foam_agent.errors import FoamAgentError, RefusedError
from foam_agent.meshing.gmsh_pathway import SCRIPT_ATTEMPTS
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import apply_changes
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.patches import roles
from foam_agent.problem.requirements import (
    Body,
    Boundary,
    BoundaryValue,
    Cells,
    Domain,
    FreeShape,
    MaterialProperty,
)
from foam_agent.reading.base_case import base_case_for_free_shape, choose_base_case
from foam_agent.reading.model.client import ModelClient
from foam_agent.reading.model.mesher import ModelMesher
from foam_agent.reading.rules.geometry import read_geometry
from support.meshes import CAVITY, STEP, mesh, mesh_and_solve
from support.scripted_model import ScriptedModel

NOZZLE = """
import gmsh
gmsh.initialize()
geo = gmsh.model.geo
points = [geo.addPoint(x, y, 0, 0.1) for x, y in [(0, 0.5), (2, 0.2), (2, -0.2), (0, -0.5)]]
lines = [geo.addLine(points[i], points[(i + 1) % 4]) for i in range(4)]
plane = geo.addPlaneSurface([geo.addCurveLoop(lines)])
geo.synchronize()
for name, own in {"inlet": lines[3:], "outlet": lines[1:2], "walls": lines[::2]}.items():
    gmsh.model.addPhysicalGroup(1, own, name=name)
gmsh.model.addPhysicalGroup(2, [plane], name="fluid")
gmsh.model.mesh.generate(2)
gmsh.write("mesh.msh")
"""
FREE = FreeShape(quote="a converging nozzle")


def flow(speed, viscosity):
    return (
        BoundaryValue(quote="speed", boundary=Boundary(role="inlet"), field="U", value=[speed]),
        MaterialProperty(quote="nu", name="nu", value=[viscosity]),
    )


def budget(count):
    return Cells(quote="budget", count=count, bound="at_most")


def statuses(case, requirements):
    return {entry.status for entry in audit(case, requirements, None, []).entries}


def test_a_cylinder_in_a_channel_meshes_within_its_budget_and_solves(template):
    case = template(STEP)
    stated = [
        *read_geometry("a cylinder of 0.1 m diameter at (0.2, 0.2) in a 2.2 m by 0.41 m channel"),
        budget(1500),
    ]
    velocity = mesh_and_solve(case, *stated, *flow(0.2, 0.001))
    assert statuses(case, stated) == {"confirmed"}
    assert case.get("constant/turbulenceProperties", "simulationType") == "laminar"
    assert velocity[:, 0].min() < 0, "no eddy behind the cylinder"
    assert 0.3 < velocity[:, 0].max() < 0.42


def test_a_coarsely_meshed_sphere_is_still_that_sphere_and_no_other(template):
    case, body = template(STEP), Body(quote="body", shape="sphere", size=[0.1])
    mesh(case, body, budget(4000))
    assert statuses(case, [body, budget(4000)]) == {"confirmed"}
    for wrong in ({"size": [0.11]}, {"size": [0.09]}, {"shape": "box"}, {"centre": [0.01, 0, 0]}):
        assert statuses(case, [body.model_copy(update=wrong)]) == {"unmet"}


def test_a_pipe_is_a_wedge_whose_peak_is_twice_the_mean(template):
    case = template(STEP)
    stated = [*read_geometry("a 20 mm diameter pipe, 0.2 m long"), budget(800)]
    assert mesh_and_solve(case, *stated, *flow(0.01, 1e-5))[:, 0].max() == pytest.approx(0.02, rel=0.02)
    assert statuses(case, stated) == {"confirmed"}


@pytest.mark.parametrize(("shape", "size"), [("backward_step", 0.1), ("forward_step", 0.1), ("ramp", 12)])
def test_steps_and_ramps_get_new_blocks_and_the_ledger_tells_them_apart(template, shape, size):
    case, domain = template(CAVITY), Domain(quote="shape", shape=shape, size=size, position=0.3)
    assert mesh(case, domain, budget(600)).pathway == "blockMesh"
    assert statuses(case, [domain]) == {"confirmed"}
    for wrong in ({"size": size * 1.1}, {"position": 0.4}, {"shape": "channel"}, {"shape": "pipe"}):
        assert statuses(case, [domain.model_copy(update=wrong)]) == {"unmet"}


def test_a_body_in_a_cavity_keeps_its_lid_and_the_changes_replay(template, tmp_path):
    case = template(CAVITY)
    again = Case(shutil.copytree(case.root, tmp_path / "again"), case.installation)
    body = Body(quote="body", shape="rectangle", size=[0.02], centre=[0.05, 0.04], angle=45)
    meshing = mesh(case, body)
    assert set(roles(case, PolyMesh.of(case).facts).values()) == {"moving_wall", "wall", "obstacle", None}
    assert statuses(case, [body]) == {"confirmed"}
    for wrong in ({"angle": 0}, {"size": [0.024]}, {"centre": [0.05, 0.05]}, {"shape": "circle"}):
        assert statuses(case, [body.model_copy(update=wrong)]) == {"unmet"}

    apply_changes(again, meshing.changes)
    assert case.installation.run("sh", "Allrun", "mesh", cwd=again.root).returncode == 0
    assert PolyMesh.of(again).facts == PolyMesh.of(case).facts


@pytest.mark.parametrize(
    ("request_text", "cause"),
    [
        ("a cylinder of 0.1 m diameter at (5, 0.2) in a 2 m by 0.4 m channel", "outside the domain"),
        ("a cylinder of 0.5 m diameter at (1, 0.2) in a 2 m by 0.4 m channel", "blocks the domain"),
    ],
)
def test_an_impossible_body_is_refused(template, request_text, cause):
    with pytest.raises(RefusedError, match=cause):
        mesh(template(CAVITY), *read_geometry(request_text))


def test_a_failed_script_goes_back_to_the_model_with_its_fault(template, tmp_path):
    case = template(STEP)
    replies = [{"script": NOZZLE.replace("addLine", "addLien")}, {"script": NOZZLE}]
    with ScriptedModel(GmshScript=replies) as model:
        meshing = mesh(case, FREE, mesher=ModelMesher(ModelClient(model.settings(), tmp_path / "exchanges")))
    assert "addLien" in str(model.calls[1])
    facts = PolyMesh.of(case).facts
    assert (meshing.pathway, facts.solved_axes, facts.patch("walls").type) == ("gmsh", (0, 1), "wall")
    assert statuses(case, [FREE]) == {"models_word"}


def test_the_repair_of_scripts_is_bounded(template, tmp_path):
    with (
        ScriptedModel(GmshScript=[{"script": "pass"}] * 9) as model,
        pytest.raises(FoamAgentError, match="no mesh"),
    ):
        mesh(template(STEP), FREE, mesher=ModelMesher(ModelClient(model.settings(), tmp_path / "exchanges")))
    assert len(model.calls) == SCRIPT_ATTEMPTS


@pytest.mark.usefixtures("no_bubblewrap")
def test_a_models_script_is_not_run_where_it_cannot_be_confined(template, tmp_path):
    with (
        ScriptedModel(GmshScript=[{"script": f"open('{tmp_path}/ran', 'w')"}]) as model,
        pytest.raises(RefusedError, match="ALLOW_UNCONFINED"),
    ):
        mesh(template(STEP), FREE, mesher=ModelMesher(ModelClient(model.settings(), tmp_path / "exchanges")))
    assert not (tmp_path / "ran").exists()


def test_a_free_shape_needs_a_model(template):
    with pytest.raises(RefusedError, match="--model"):
        mesh(template(STEP), FREE)


def test_a_free_shape_leaves_a_tutorial_that_is_bound_to_its_geometry(knowledge):
    request, plain = "Steady flow over a NACA 0012 airfoil", knowledge.tutorial(STEP)
    adjoint = next(each for each in knowledge.tutorials if "adjoint" in each.traits)
    assert base_case_for_free_shape(request, adjoint, knowledge).solver == "simpleFoam"
    assert base_case_for_free_shape(request, plain, knowledge) == plain


def test_a_body_in_an_enclosure_keeps_the_retrieved_tutorial(knowledge):
    request, cavity = "Lid-driven cavity with a cylinder of 2 cm diameter", knowledge.tutorial(CAVITY)
    assert choose_base_case(request, cavity, knowledge, has_mesh=False) == cavity


@pytest.mark.parametrize(
    ("request_text", "solver"),
    [
        ("Laminar flow past a 5 cm sphere at 1 m/s", "simpleFoam"),
        ("Vortex shedding behind a cylinder of 2 cm diameter", "pimpleFoam"),
        ("Flow past a cylinder at 1 m/s", "nonNewtonianIcoFoam"),
    ],
)
def test_only_a_request_with_its_own_geometry_gets_a_plain_base_case(knowledge, request_text, solver):
    retrieved = knowledge.tutorial("incompressible/nonNewtonianIcoFoam/offsetCylinder")
    assert choose_base_case(request_text, retrieved, knowledge, has_mesh=False).solver == solver
