"""A user's volume mesh as a shape. Each of its patches is one face, which bears the patch's name."""

import shutil
from pathlib import Path

import numpy as np

from foam_agent.geometry.faces import Face, Floats
from foam_agent.geometry.file_shapes import placed
from foam_agent.geometry.mesh_files import refuse
from foam_agent.geometry.rays import facet_normals, unit
from foam_agent.geometry.volume_files import unpack_poly_mesh, write_convertible
from foam_agent.openfoam.arrays import DamagedFileError
from foam_agent.openfoam.case import CONTROL_DICT
from foam_agent.openfoam.changes import header
from foam_agent.openfoam.mesh import Patch, PolyMesh
from foam_agent.openfoam.provision import compiler_installation
from foam_agent.problem.shapes import File
from foam_agent.settings import Settings

_CONTROLS = "startTime 0; deltaT 1; writeInterval 1; writeFormat binary;\n"


def given_mesh(folder: Path) -> PolyMesh:
    """As `read_mesh` left it in the survey's folder, in the file's own unit and place."""
    return PolyMesh(folder / "given" / "constant" / "polyMesh")


def read_mesh(path: Path, folder: Path, settings: Settings) -> PolyMesh:
    """A second look at the same file finds the mesh of the first."""
    mesh, stamp = given_mesh(folder), f"{path.resolve()} {path.stat().st_mtime_ns}"
    if (source := mesh.folder / "source").exists() and source.read_text() == stamp and not path.is_dir():
        return mesh
    shutil.rmtree(mesh.folder, ignore_errors=True)
    mesh.folder.mkdir(parents=True)
    if path.is_dir():
        unpack_poly_mesh(path, mesh.folder)
    else:
        _convert(path, mesh.folder.parents[1], settings)
    try:
        if not mesh.facts.cells:
            refuse(path, "it has no cells")
    except DamagedFileError as error:
        refuse(path, str(error))
    source.write_text(stamp)
    return mesh


def mesh_faces(shape: File, folder: Path, settings: Settings) -> list[Face]:
    mesh = read_mesh(shape.path, folder, settings)
    patches = [patch for patch in mesh.facts.patches if patch.faces]
    if flat := [patch.name for patch in patches if patch.type in ("empty", "wedge")]:
        refuse(
            shape.path,
            f"its patch {flat[0]} makes it flat, and a problem takes only a 3D mesh. Give it with --mesh",
        )
    points = placed(mesh.points * shape.unit, shape)
    return [_face(mesh, points, patch, shape) for patch in patches]


def _convert(path: Path, case: Path, settings: Settings) -> None:
    (case / "system").mkdir(exist_ok=True)
    (case / CONTROL_DICT).write_text(header(CONTROL_DICT) + _CONTROLS)
    converter = write_convertible(path, case / "mesh.msh", settings)
    installation = compiler_installation(settings.home, settings.openfoam, settings.tutorials)
    run = installation.run(converter, "mesh.msh", cwd=case, timeout=settings.time_limit)
    (case / "mesh.msh").unlink()
    if run.returncode or not (case / "constant" / "polyMesh" / "owner").exists():
        cause = run.stdout.partition("FOAM FATAL")[2].partition("\n")[2].strip().partition("\n")[0]
        refuse(path, f"{converter} could not read it. {cause}")


def _face(mesh: PolyMesh, points: Floats, patch: Patch, shape: File) -> Face:
    used, rows = np.unique(mesh.triangles(patch.span), return_inverse=True)
    is_flat = np.linalg.norm(unit(facet_normals(points[used][rows])).mean(axis=0)) > 1 - 1e-7
    return Face(
        patch="",
        names=(patch.name, *filter(None, [shape.name])),
        form="flat" if is_flat else "curved",
        points=points[used].tolist(),
        facets=rows.tolist(),
    )
