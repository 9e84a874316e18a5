import shutil

import pytest
from hypothesis import settings as hypothesis_settings

from foam_agent.openfoam.case import Case
from foam_agent.openfoam.graphics import provide_graphics
from foam_agent.openfoam.provision import provide_installation
from foam_agent.settings import Settings

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=100, database=None
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_registry(tmp_path_factory):
    """Keeps the tests' runs off the user's dashboard."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOAM_AGENT_REGISTRY", str(tmp_path_factory.mktemp("registry")))
        yield


@pytest.fixture(scope="session")
def installation():
    """The tests name v2412's tutorials, so they use the managed installation whatever is sourced."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("WM_PROJECT_DIR", raising=False)
        return provide_installation(Settings().home)


@pytest.fixture
def copy_tutorial(installation, tmp_path):
    """A tutorial exactly as it is installed, like a case that a user brings."""

    def copy(path, name="case"):
        return Case(shutil.copytree(installation.tutorials / path, tmp_path / name), installation)

    return copy


@pytest.fixture(scope="session")
def knowledge(installation):
    from foam_agent.knowledge.base import KnowledgeBase

    settings = Settings()
    return KnowledgeBase.open(installation, settings.home, settings.embedding_model)


@pytest.fixture
def template(installation, tmp_path):
    """A tutorial made self-contained, as a run starts from it."""

    def make(path, name="case"):
        from foam_agent.knowledge.template import materialise

        case = Case(tmp_path / name, installation)
        materialise(path, case)
        return case

    return make


@pytest.fixture(scope="session")
def prefect_server(tmp_path_factory):
    """A real server of the tests' own, for flows in this process and for commands that it starts."""
    from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

    from foam_agent.runs.server import LocalServer

    server = LocalServer(tmp_path_factory.mktemp("server"))
    try:
        connection = {PREFECT_API_URL: server.start().api_url, PREFECT_API_AUTH_STRING: server.login()}
        with pytest.MonkeyPatch.context() as patch, temporary_settings(connection):
            for setting, value in connection.items():
                patch.setenv(setting.name, value)
            yield server
    finally:
        server.stop()


@pytest.fixture(scope="session")
def slurm_daemons():
    from support.slurm import SlurmNode

    with SlurmNode.running() as node:
        yield node


@pytest.fixture
def slurm(slurm_daemons, monkeypatch):
    """A real one-node cluster, with an empty queue and its usual partition up."""
    monkeypatch.setenv("SLURM_CONF", str(slurm_daemons.configuration))
    yield slurm_daemons
    slurm_daemons.reset()


@pytest.fixture
def no_bubblewrap(tmp_path, monkeypatch):
    """A data folder whose bubblewrap fails, as it does where the kernel forbids it."""
    real, prefix = provide_graphics(Settings().home).prefix, tmp_path / "home" / "graphics"
    (prefix / "bin").mkdir(parents=True)
    (prefix / "bin" / "bwrap").symlink_to("/bin/false")
    shutil.copy(real / "packages.txt", prefix)
    monkeypatch.setenv("FOAM_AGENT_HOME", str(prefix.parent))
    return prefix.parent


@pytest.fixture(scope="session")
def parts(tmp_path_factory):
    """A folder of small CAD, surface and mesh files."""
    from support.parts import write_parts

    return write_parts(tmp_path_factory.mktemp("parts"))


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
