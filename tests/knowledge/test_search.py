import subprocess
import sys

import pytest

from foam_agent.errors import RefusedError
from foam_agent.knowledge.tutorial import Classification


def best(knowledge, request, **options):
    return knowledge.search(request, **options)[0].tutorial.path


@pytest.mark.parametrize(
    ("request_text", "path"),
    [
        ("laminar lid-driven cavity at Re=100", "incompressible/icoFoam/cavity/cavity"),
        ("turbulent lid-driven cavity", "incompressible/pisoFoam/RAS/cavity"),
        ("PITZDAILY with the PIMPLE algorithm, RANS", "incompressible/pimpleFoam/RAS/pitzDaily"),
        ("steady pitzdialy", "incompressible/simpleFoam/pitzDaily"),
        ("Shock tube with sonic foam", "compressible/sonicFoam/laminar/shockTube"),
        ("dam break with an obstacle", "multiphase/interFoam/laminar/damBreakWithObstacle"),
        ("a heater in air, conjugate heat transfer", "heatTransfer/chtMultiRegionFoam/multiRegionHeater"),
    ],
)
def test_stated_features_pick_among_namesakes(knowledge, request_text, path):
    assert best(knowledge, request_text) == path


@pytest.mark.parametrize(
    ("request_text", "name"),
    [
        ("predicted PMV and PPD", "comfortHotRoom"),
        ("coal dust igniting in a vessel", "simplifiedSiwek"),
        ("bubble column with a population balance", "bubbleColumnPolydisperse"),
        ("a box floating on water, free to move", "floatingObject"),
    ],
)
def test_what_the_files_mention_outweighs_a_common_word_in_a_name(knowledge, request_text, name):
    assert best(knowledge, request_text).endswith(f"/{name}")


def test_a_phenomenon_leads_to_its_physics(knowledge):
    assert "rarefied" in knowledge.search("gas at a high Knudsen number")[0].tutorial.traits


def test_a_geometry_wins_over_a_related_solver(knowledge):
    assert best(knowledge, "offset cylinder with pimpleFoam").endswith("/offsetCylinder")


def test_what_is_ruled_out_is_not_searched_for(knowledge):
    assert "/rhoCentralFoam/" in best(knowledge, "shock tube, instead of sonicFoam use rhoCentralFoam")


def test_a_classification_settles_what_the_request_leaves_open(knowledge):
    for solver in ("sonicFoam", "rhoCentralFoam"):
        chosen = Classification(
            case_name="tube", case_domain="compressible", case_category="None", case_solver=solver
        )
        assert f"/{solver}/" in best(knowledge, "shock tube", classification=chosen)


@pytest.mark.parametrize("options", [{}, {"method": "dense"}, {"method": "lexical"}, {"flat": True}])
def test_every_method_ranks_all_fit_tutorials_and_no_others(knowledge, options):
    found = knowledge.search("dam break", k=10_000, **options)
    assert {match.tutorial for match in found} == {one for one in knowledge.tutorials if not one.unfit}
    assert "damBreak" in found[0].tutorial.path
    assert [match.score for match in found] == sorted((match.score for match in found), reverse=True)


def test_scripts_and_commands_are_found_by_name_and_by_job(knowledge):
    assert any("setFields" in script for script in knowledge.scripts("interFoam blockMesh setFields"))
    assert knowledge.commands("run topoSet first")[0].startswith("Usage: topoSet")
    assert any("gmshToFoam" in usage for usage in knowledge.commands("convert a gmsh mesh"))


def test_only_openfoam_programs_are_applications(knowledge):
    assert {"blockMesh", "icoFoam"} <= set(knowledge.statistics.applications)
    assert not {"mpirun", "openssl"} & set(knowledge.statistics.applications)
    assert set(knowledge.statistics.solvers) < set(knowledge.statistics.applications)


def test_an_unknown_tutorial_is_refused(knowledge):
    with pytest.raises(RefusedError, match="no tutorial 'nowhere'"):
        knowledge.tutorial("nowhere")


def test_a_search_needs_no_network(knowledge):
    program = """
import sys
from pathlib import Path
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.openfoam.installation import Installation
from foam_agent.settings import Settings
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit(event))
settings, installation = Settings(), Installation.model_validate_json(sys.stdin.read())
KnowledgeBase.open(installation, settings.home, settings.embedding_model).search("a cavity")
print("searched")
"""
    given = knowledge.installation.model_dump_json()
    done = subprocess.run([sys.executable, "-c", program], input=given, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "searched\n"), done.stderr
