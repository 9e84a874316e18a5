"""These tests need OpenFOAM Foundation 10. FOUNDATION_OPENFOAM names its folder, and so selects them."""

import os
from pathlib import Path

import pytest

from foam_agent.openfoam.provision import find_installation

if not os.environ.get("FOUNDATION_OPENFOAM"):
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture(scope="session")
def foundation(tmp_path_factory):
    return find_installation(tmp_path_factory.mktemp("home"), Path(os.environ["FOUNDATION_OPENFOAM"]))
