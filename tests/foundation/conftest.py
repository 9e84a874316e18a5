"""These tests need OpenFOAM Foundation 10. FOUNDATION_OPENFOAM names its folder, and so selects them."""

import os

if not os.environ.get("FOUNDATION_OPENFOAM"):
    collect_ignore_glob = ["test_*.py"]
