import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from foam_agent.errors import InstallationError
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.knowledge.corpus import Source
from foam_agent.knowledge.description import describe
from foam_agent.knowledge.headers import Headers
from foam_agent.knowledge.keywords import Keywords
from foam_agent.knowledge.lexicon import Lexicon
from foam_agent.knowledge.store import store_path
from foam_agent.openfoam.provision import find_installation
from foam_agent.settings import Settings

CAVITY = "incompressible/icoFoam/cavity/cavity"
STEP = "incompressible/simpleFoam/pitzDaily"
MODEL = Settings().embedding_model


@pytest.fixture
def small(installation, tmp_path):
    """The real installation, cut down to two tutorials and three programs."""
    for path in (CAVITY, STEP):
        shutil.copytree(installation.tutorials / path, tmp_path / "tutorials" / path)
    (programs := tmp_path / "bin").mkdir()
    for name in ("blockMesh", "icoFoam", "simpleFoam"):
        (programs / name).symlink_to(installation.which(name))
    variables = installation.variables | {"PATH": str(programs), "FOAM_APPBIN": str(programs)}
    return installation.model_copy(update={"tutorials": tmp_path / "tutorials", "variables": variables})


def test_concurrent_runs_build_once_and_damage_is_mended(small, tmp_path):
    said = []
    with ThreadPoolExecutor(3) as pool:
        opened = list(pool.map(lambda _: KnowledgeBase.open(small, tmp_path, MODEL, said.append), range(3)))
    assert sum(line.startswith("Building") for line in said) == 1
    assert [one.search("a backward-facing step")[0].tutorial.path for one in opened] == [STEP] * 3

    path = store_path(small, tmp_path, MODEL)
    with zipfile.ZipFile(path) as archive:
        assert sorted(Path(name).suffix for name in archive.namelist()) == [".faiss"] * 4 + [".json"]
    path.write_bytes(path.read_bytes()[:1000])
    assert not KnowledgeBase.is_built(small, tmp_path, MODEL)
    assert KnowledgeBase.open(small, tmp_path, MODEL).tutorials == opened[0].tutorials


def test_another_model_version_or_tutorial_needs_another_build(small, tmp_path):
    paths = {store_path(small, tmp_path, MODEL), store_path(small, tmp_path, "other")}
    paths.add(store_path(small.model_copy(update={"version": "v2506"}), tmp_path, MODEL))
    shutil.copytree(small.tutorials / STEP, small.tutorials / f"{STEP}Mine")
    assert len(paths | {store_path(small, tmp_path, MODEL)}) == 4


def test_a_folder_with_no_tutorial_is_named(installation, tmp_path):
    with pytest.raises(InstallationError, match="holds no OpenFOAM case"):
        KnowledgeBase.open(installation.model_copy(update={"tutorials": tmp_path}), tmp_path, MODEL)


def test_gzipped_tutorials_are_described_alike(tmp_path):
    debian = find_installation(tmp_path, Path("/usr/share/openfoam"))
    tutorial = describe(Source(STEP, debian), {}).tutorial
    assert (tutorial.solver, tutorial.turbulence, tutorial.steady) == ("simpleFoam", "kEpsilon", True)
    assert {"2D", "inlet", "backward-facing step"} <= set(tutorial.traits)


def test_the_foundation_dialect_is_read(small):
    constant = small.tutorials / STEP / "constant"
    (constant / "turbulenceProperties").unlink()
    (constant / "transportProperties").unlink()
    (constant / "momentumTransport").write_text("simulationType LES; LES { model WALE; }")
    (constant / "physicalProperties").write_text("viscosityModel BirdCarreau; nu 1e-5;")
    tutorial = describe(Source(STEP, small), {}).tutorial
    assert tutorial.turbulence == "WALE"
    assert {"LES", "non-Newtonian"} <= set(tutorial.traits)


def test_selected_models_and_species_are_keywords_but_comments_are_not(small):
    properties = "FoamFile { object p; }\nRASModel kOmegaSSTLM; // volcano\nspecies (CH4);"
    (small.tutorials / STEP / "constant/moreProperties").write_text(properties)
    source = Source(STEP, small)
    tutorial = describe(source, {}).tutorial
    found = Keywords.of(tutorial, source, "", Headers(small)).structure
    assert found["step"] > found["methan"] > found["langtri"]
    assert "volcano" not in found


def test_an_installation_need_not_have_headers(installation):
    assert Headers(installation.model_copy(update={"variables": {}})).describe("kOmegaSSTLM") == ""


def test_variants_of_one_family_do_not_make_a_term_common():
    lexicon = Lexicon.of_weighted([{"duct": 1}] * 5 + [{"jet": 1}, {"fan": 1}], "aaaaabc")
    assert lexicon.scores({"duct": 1})[0] == lexicon.scores({"jet": 1})[5] > 0
