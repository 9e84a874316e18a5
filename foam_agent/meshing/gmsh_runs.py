"""Run Gmsh scripts in the sandbox, and bring their meshes into the case."""

import json
import shutil
import tempfile
from importlib.resources import files
from pathlib import Path
from typing import Any

from foam_agent.checks.findings import errors
from foam_agent.checks.mesh_quality import check_mesh
from foam_agent.errors import FoamAgentError
from foam_agent.execution.sandbox import ScriptRun, python_command, run_script
from foam_agent.geometry.volume_files import rewrite_for_gmsh_to_foam
from foam_agent.meshing.meshing_case import MeshingCase
from foam_agent.openfoam.graphics import provide_graphics
from foam_agent.openfoam.script import Step

MESH_FILE = "geometry/mesh.msh"
SCRIPT_FILE = "geometry/make_mesh.py"
SHAPES_FILE = "geometry/geometry.json"

_TIME_LIMIT = 600


def own_script(name: str) -> str:
    return (files("foam_agent.meshing") / "gmsh_scripts" / name).read_text()


def fresh_folder(meshed: MeshingCase, name: str) -> Path:
    folder = meshed.inputs / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


def run_gmsh(meshed: MeshingCase, folder: Path, script: str) -> ScriptRun:
    path = folder / "make_mesh.py"
    path.write_text(script)
    return run_script(
        python_command(path.name),
        folder,
        provide_graphics(meshed.settings.home),
        time_limit=min(_TIME_LIMIT, meshed.settings.time_limit),
    )


def mesh_shapes(meshed: MeshingCase, spec: dict[str, Any]) -> int:
    """Mesh and convert a typed geometry with its cell sizes. Returns the number of cells."""
    folder = fresh_folder(meshed, "gmsh")
    (folder / "geometry.json").write_text(json.dumps(spec))
    fault = run_gmsh(meshed, folder, own_script("shapes.py")).fault
    depth = spec["box"]["high"][2] - spec["box"]["low"][2]
    cells, fault = (0, fault) if fault else convert(meshed, folder / "mesh.msh", depth)
    if fault:
        raise FoamAgentError(f"Gmsh could not mesh the geometry: {fault.splitlines()[-1][:300]}")
    return cells


def convert(meshed: MeshingCase, source: Path, thickness: float) -> tuple[int, str]:
    """Rewrite a mesh for gmshToFoam: its cell count, or else the fault. A flat one gets that `thickness`."""
    with tempfile.TemporaryDirectory(dir=meshed.inputs) as scratch:
        target = fresh_folder(meshed, "gmsh-converted") / "mesh.msh"
        copy = Path(shutil.copy(source, scratch))
        return rewrite_for_gmsh_to_foam(copy, target, thickness, meshed.settings)


def bring_in(meshed: MeshingCase, reason: str) -> None:
    """Make the mesh that was last converted the case's."""
    meshed.copy_in(meshed.inputs / "gmsh-converted" / "mesh.msh", MESH_FILE, reason)
    meshed.mesh_with([Step(application="gmshToFoam", arguments=(MESH_FILE,))], reason)


def quality_fault(meshed: MeshingCase) -> str:
    """Why the mesh that the case describes cannot be used; empty if it can."""
    if meshed.build() is None:
        return meshed.fault
    return " ".join(finding.message for finding in errors(check_mesh(meshed.case)[1]))
