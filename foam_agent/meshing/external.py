"""The external pathway: a volume mesh that the user brings."""

from pathlib import Path
from typing import Literal

from foam_agent.geometry.file_shapes import format_of
from foam_agent.geometry.mesh_files import refuse
from foam_agent.geometry.volume_files import VolumeFormat, unpack_poly_mesh, volume_format, write_convertible
from foam_agent.meshing.gmsh_runs import MESH_FILE, fresh_folder
from foam_agent.meshing.meshing_case import MeshingCase
from foam_agent.meshing.resize import transform_step
from foam_agent.meshing.specification import of_kind
from foam_agent.openfoam.arrays import DamagedFileError
from foam_agent.openfoam.changes import Reason
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.script import RESTORE_MESH, Step
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.requirements import MeshFile


def mesh_format(path: Path) -> VolumeFormat | Literal["step", "iges", "surface"]:
    """What the file of `--mesh` is. Quick, and refuses what plainly cannot serve."""
    try:
        kind = format_of(path)
    except ProblemRefusedError:
        return volume_format(path)
    return volume_format(path) if kind == "mesh" or not path.stat().st_size else kind


def mesh_external(meshed: MeshingCase, path: Path) -> PolyMesh:
    reason = f"The user's mesh, {path.name}"
    unit = next((each.unit for each in of_kind(MeshFile, meshed.requirements) if each.unit), 1)
    scaling = [transform_step(meshed.case, "scale", [unit] * 3)] if unit != 1 else []
    folder = fresh_folder(meshed, "unpacked")
    if path.is_dir():
        unpack_poly_mesh(path, folder)
        for file in sorted(folder.iterdir()):
            meshed.copy_in(file, f"constant/polyMesh.orig/{file.name}", Reason(reason, "requested"))
        step = Step(application=RESTORE_MESH)
    else:
        converter = write_convertible(path, folder / "mesh.msh", meshed.settings)
        meshed.copy_in(folder / "mesh.msh", MESH_FILE, Reason(reason, "requested"))
        step = Step(application=converter, arguments=(MESH_FILE,))
    meshed.mesh_with([step, *scaling], reason)
    try:
        if (mesh := meshed.build()) is None or not mesh.facts.cells:
            refuse(path, meshed.fault)
    except DamagedFileError as error:
        refuse(path, str(error))
    return mesh
