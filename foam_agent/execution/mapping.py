"""Starts a case from the solution on another mesh, which saves most of its iterations."""

import shutil
import tempfile
from pathlib import Path

from foam_agent.openfoam.case import Case, time_folders
from foam_agent.openfoam.changes import apply_changes
from foam_agent.openfoam.script import Script
from foam_agent.openfoam.writing import new_file

_MAP_DICT = "system/mapFieldsDict"


def start_from(case: Case, solved: Path, time_limit: float, kept: tuple[str, ...] = ()) -> bool:
    """Only cells are mapped, so each boundary keeps its own values. False if the case starts as it was.

    The fields named in `kept` are not mapped.
    """
    times = time_folders(solved) if solved.is_dir() else {}
    start = case.root / "0"
    if len(times) < 2 or not start.is_dir():
        return False
    with tempfile.TemporaryDirectory(prefix="foam-agent-map-") as folder:
        # On a copy, since a mapping that fails halfway must leave the fields whole.
        copy = Case(Path(folder, "case").resolve(), case.installation)
        for name in ("system", "0"):
            shutil.copytree(case.root / name, copy.root / name)
        (copy.root / "constant").symlink_to(case.root / "constant")
        (copy.root / "source").symlink_to(solved)
        apply_changes(copy, [new_file(_MAP_DICT, {"patchMap": "()", "cuttingPatches": "()"}, "")])
        for region in case.mesh_regions:
            (copy.root / "0" / region / "phi").unlink(missing_ok=True)
            own = ["-sourceRegion", region, "-targetRegion", region] if region else []
            command = ["mapFields", "source", "-sourceTime", "latestTime", *own]
            # Its interpolation crashes on some meshes with very thin cells.
            tries = ([*command, "-mapMethod", method] for method in ("interpolate", "mapNearest"))
            if all(
                case.installation.run(*one, cwd=copy.root, timeout=time_limit).returncode for one in tries
            ):
                return False
        for name in kept:
            shutil.copy(start / name, copy.root / "0")
        shutil.rmtree(start)
        shutil.copytree(copy.root / "0", start)
    for step in (Script.of(case) or Script()).initialise:
        if step.application == "decomposePar":
            case.installation.run(
                step.application, "-force", *step.arguments, cwd=case.root, timeout=time_limit
            )
    return True
