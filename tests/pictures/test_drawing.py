import subprocess
import sys

import numpy as np
import pytest
from matplotlib import colormaps
from PIL import Image

from foam_agent.answers.display_units import Units
from foam_agent.audit.audit import audit
from foam_agent.execution.local import execute
from foam_agent.execution.preparation import prepare
from foam_agent.knowledge.template import materialise
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.graphics import provide_graphics
from foam_agent.pictures.agent import draw_pictures, with_pictures
from foam_agent.pictures.choices import drawing_for, usual_pictures
from foam_agent.pictures.description import Picture
from foam_agent.pictures.focus import Focus
from foam_agent.pictures.redraw.figures import through_extreme
from foam_agent.pictures.redraw.scenes import plane
from foam_agent.pictures.redraw.source import SHOWN, Source
from foam_agent.pictures.rendering import RenderProcess
from foam_agent.pictures.survey import Survey
from foam_agent.pictures.typed import draw_typed
from foam_agent.problem.requirements import MaterialProperty, Output
from foam_agent.reading.model.client import ModelClient
from foam_agent.reading.model.visualizer import ModelVisualizer
from foam_agent.reading.rules.pictures import RulesVisualizer, read_pictures
from foam_agent.settings import Settings
from support.running import CAVITY, control, edit
from support.scripted_model import ScriptedModel

REQUEST = (
    "Show the velocity. Plot the x-component of velocity along y. Animate the pressure. "
    "Show the temperature. Show the mesh at t = 0.033 s. Show the vectors on the plane z = 4 m."
)
UNUSUAL = Output(quote="show where the speed is over 0.3 m/s", what="picture")
TITLE_ONLY = """
from PIL import Image, ImageDraw
image = Image.new("RGB", (300, 200), "white")
ImageDraw.Draw(image).text((90, 5), "A title alone", fill="black")
image.save("picture.png")
"""
WORKING = """
import numpy, pyvista
reader = pyvista.OpenFOAMReader("case/case.foam")
reader.set_active_time_value(reader.time_values[-1])
plotter = pyvista.Plotter(off_screen=True, window_size=[300, 200])
plotter.add_mesh(reader.read()["internalMesh"].threshold(0.3, scalars="U", component_mode="any"))
plotter.screenshot("picture.png")
"""


def solve(case, **controls):
    control(case, **controls)
    prepare(case, 120)
    assert execute(case, ("solve",), time_limit=120).exit_code == 0
    return case


@pytest.fixture(scope="module")
def graphics():
    return provide_graphics(Settings().home)


@pytest.fixture(scope="module")
def cavity(installation, tmp_path_factory):
    case = Case(tmp_path_factory.mktemp("a run") / "case", installation)
    materialise(CAVITY, case)
    return solve(case, endTime=0.06, writeInterval=4)


def drawn_ledger(case, wanted, visualizer, graphics, settings=None):
    process = RenderProcess(case.root, case.root.parent / "pictures")
    drawn = draw_pictures(
        Survey(case, wanted), visualizer, process, graphics, settings or Settings(), still_changing=False
    )
    return drawn, with_pictures(audit(case, wanted, None, []), drawn).entries


@pytest.fixture(scope="module")
def asked(cavity, graphics):
    return drawn_ledger(cavity, read_pictures(REQUEST, ["U", "p"]), RulesVisualizer(), graphics)


def test_only_what_was_drawn_as_asked_is_confirmed(asked):
    _, entries = asked
    assert [entry.status for entry in entries] == ["confirmed"] * 3 + ["unconfirmed"] * 3
    assert "no field T" in entries[3].found
    assert "nearest: 0.04" in entries[4].found
    assert "outside the mesh" in entries[5].found


def test_the_picture_is_fast_at_the_lid_and_still_at_the_floor(asked, cavity):
    column = np.asarray(Image.open(cavity.root.parent / asked[0][0].file))[103:718, 490]
    scale = colormaps["viridis"](np.linspace(0, 1, 101))[:, :3] * 255
    lid, floor = (np.abs(scale - colour).sum(axis=1).argmin() / 100 for colour in column[[0, -1]])
    assert lid > 0.9 and floor < 0.05


def test_an_animation_has_a_frame_for_each_solved_time(asked, cavity):
    assert Image.open(cavity.root.parent / asked[0][2].file).n_frames == 3


def test_the_script_in_the_case_redraws_the_same_picture(asked, cavity, graphics, tmp_path):
    subprocess.run([sys.executable, "-m", "redraw", tmp_path], cwd=cavity.root, env=graphics.environment())
    file = asked[0][0].file
    assert (tmp_path / file.name).read_bytes() == (cavity.root.parent / file).read_bytes()


def test_pressure_is_in_pascals_only_where_the_density_is_known(cavity):
    water = MaterialProperty(quote="", name="rho", value=[998])
    unknown, known = (drawing_for(Picture(field="p"), Survey(cavity, stated), 1) for stated in ([], [water]))
    assert (unknown.label, unknown.factor) == ("p (m²/s²)", 1)
    assert known.factor == 998 and {("Pa", 1), ("kPa", 1000)} <= {tuple(each[1:]) for each in known.scales}


def test_the_usual_pictures_suit_the_kind_of_flow(template):
    tube = solve(template("compressible/rhoCentralFoam/shockTube", "a"), endTime=1e-5, writeInterval=1e-5)
    pictures = usual_pictures(Survey(tube), still_changing=False)
    assert [(each.kind, each.field) for each in pictures] == [("line", "U"), ("line", "p"), ("line", "T")]
    dam = solve(
        template("multiphase/interFoam/laminar/damBreak/damBreak", "b"), endTime=0.005, writeInterval=0.001
    )
    (dam.root / "0.005" / "alpha.water_0").write_bytes((dam.root / "0.005" / "alpha.water").read_bytes())
    assert Survey(dam).phase == "alpha.water"
    first, *_, last = usual_pictures(Survey(dam), still_changing=True)
    assert (first.kind, last.kind, last.animated) == ("free_surface", "free_surface", True)


def test_a_3d_case_has_planes_walls_and_streamlines(template, graphics, tmp_path):
    case = template(CAVITY)
    shape = {"blocks/0/cells": "(8 8 8)", "boundary/frontAndBack/type": "wall"}
    edit(case, "system/blockMeshDict", **shape)
    edit(case, "0/U", **{"boundaryField/frontAndBack/type": "noSlip"})
    edit(case, "0/p", **{"boundaryField/frontAndBack/type": "zeroGradient"})
    survey = Survey(solve(case, endTime=0.01, writeInterval=2))
    pictures = [
        Picture(normal="y", position=0.09),
        Picture(kind="surface", field="p"),
        Picture(kind="streamlines"),
    ]
    drawn = draw_typed(survey, pictures, RenderProcess(case.root, tmp_path / "pictures"), graphics)
    assert [each.fault for each in drawn] == ["", "", ""]
    assert "plane y = 90 mm" in drawn[0].caption


def test_the_plane_goes_through_the_hot_spot_in_the_users_units(template):
    case = template(CAVITY)
    edit(case, "system/blockMeshDict", **{"blocks/0/cells": "(5 5 5)", "boundary/frontAndBack/type": "wall"})
    edit(case, "0/U", **{"boundaryField/frontAndBack/type": "noSlip"})
    edit(case, "0/p", **{"boundaryField/frontAndBack/type": "zeroGradient"})
    solve(case, endTime=0.01, writeInterval=2)
    (case.root / "0.01" / "T").write_text(
        "FoamFile { format ascii; class volScalarField; object T; }\ndimensions [0 0 0 1 0 0 0];\n"
        f"internalField nonuniform List<scalar> 125({'273.15 ' * 6}373.15 {'273.15 ' * 118});\n"
        'boundaryField { ".*" { type zeroGradient; } }\n'
    )
    (case.root / "case.foam").touch()
    survey = Survey(case, focus=Focus(extremes={"T": "maximum"}), units=Units(["°F"]))
    drawing, source = drawing_for(Picture(field="T"), survey, 1), Source(case.root / "case.foam")
    placed = through_extreme(drawing, source)
    assert (placed.label, placed.marks) == ("T (°F)", {"hottest": pytest.approx([0.03, 0.03, 0.001])})
    assert plane(source.cells(placed, 0.01), placed).cell_data[SHOWN].max() == pytest.approx(212, abs=0.01)


def scripted(cavity, graphics, exchanges, scripts, **settings):
    replies = {
        "Pictures": {"pictures": [{"kind": "script"}]},
        "PictureScript": [{"script": s} for s in scripts],
    }
    with ScriptedModel(replies) as model:
        visualizer = ModelVisualizer(ModelClient(model.settings(), exchanges))
        drawn, entries = drawn_ledger(cavity, [UNUSUAL], visualizer, graphics, model.settings(**settings))
    return drawn[0], entries[0], model.prompts("PictureScript")


def test_a_script_is_repaired_until_it_draws_and_is_then_kept(cavity, graphics, tmp_path):
    drawn, entry, prompts = scripted(
        cavity, graphics, tmp_path, ["import no_such_module", TITLE_ONLY, WORKING]
    )
    assert entry.status == "confirmed", entry.found
    assert "No module named 'no_such_module'" in prompts[1] and "is blank" in prompts[2]
    assert (cavity.root / "redraw" / f"{drawn.file.stem}.py").read_text() == WORKING


def test_repairs_stop_at_the_limit(cavity, graphics, tmp_path):
    drawn, entry, prompts = scripted(cavity, graphics, tmp_path, ["pass"], max_picture_repairs=1)
    assert (drawn.file, entry.status, len(prompts)) == (None, "unconfirmed", 2)
    assert "wrote no picture.png" in entry.found


def test_a_script_is_not_run_where_it_cannot_be_confined(cavity, no_bubblewrap, tmp_path):
    script = f"open('{tmp_path}/ran', 'w')"
    drawn, entry, _ = scripted(cavity, provide_graphics(no_bubblewrap), tmp_path, [script])
    assert (drawn.file, entry.status, (tmp_path / "ran").exists()) == (None, "unconfirmed", False)
    assert "FOAM_AGENT_ALLOW_UNCONFINED" in entry.found
