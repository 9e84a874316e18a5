"""A user's volume mesh as a shape. Each of its patches is one face, which bears the patch's name."""

import codecs
import re
import shutil
from pathlib import Path

import numpy as np

from foam_agent.geometry.faces import Face, Floats
from foam_agent.geometry.file_shapes import placed
from foam_agent.geometry.mesh_files import read_bytes, refuse, refuse_if_large
from foam_agent.geometry.rays import facet_normals, unit
from foam_agent.openfoam.arrays import DamagedFileError
from foam_agent.openfoam.case import CONTROL_DICT, existing
from foam_agent.openfoam.changes import header
from foam_agent.openfoam.mesh import Patch, PolyMesh
from foam_agent.openfoam.provision import compiler_installation
from foam_agent.problem.shapes import File
from foam_agent.settings import Settings

_FILES = ("points", "faces", "owner", "neighbour", "boundary")
_CONTROLS = "startTime 0; deltaT 1; writeInterval 1; writeFormat binary;\n"


def given_mesh(folder: Path) -> PolyMesh:
    """As `mesh_faces` left it in the survey's folder, in the file's own unit and place."""
    return PolyMesh(folder / "given" / "constant" / "polyMesh")


def mesh_faces(shape: File, folder: Path, settings: Settings) -> list[Face]:
    mesh = given_mesh(folder)
    shutil.rmtree(mesh.folder, ignore_errors=True)
    mesh.folder.mkdir(parents=True)
    if shape.path.is_dir():
        _copy(shape.path, mesh.folder)
    else:
        _convert(shape.path, mesh.folder.parents[1], settings)
    try:
        patches = [patch for patch in mesh.facts.patches if patch.faces]
    except DamagedFileError as error:
        refuse(shape.path, str(error))
    if flat := [patch.name for patch in patches if patch.type in ("empty", "wedge")]:
        refuse(
            shape.path,
            f"its patch {flat[0]} makes it flat, and a problem takes only a 3D mesh. Give it with --mesh",
        )
    points = placed(mesh.points * shape.unit, shape)
    return [_face(mesh, points, patch, shape) for patch in patches]


def _copy(source: Path, target: Path) -> None:
    places = (source, source / "polyMesh", source / "constant" / "polyMesh")
    folder = next((place for place in places if existing(place / "points")), source)
    for name in _FILES:
        if not (path := existing(folder / name)):
            refuse(source, f"it has no {name}")
        refuse_if_large(path)
        (target / name).write_bytes(read_bytes(path))


def _convert(path: Path, case: Path, settings: Settings) -> None:
    content = re.sub(rb"\r\n?", b"\n", read_bytes(path).removeprefix(codecs.BOM_UTF8))
    if b"\0" in content:
        refuse(path, "OpenFOAM reads such a mesh only as text, so save it with binary files switched off")
    start = content[:200].lstrip()[:1]
    converter = {b"$": "gmshToFoam", b"(": "fluent3DMeshToFoam"}.get(start, "ideasUnvToFoam")
    (case / "system").mkdir(exist_ok=True)
    (case / CONTROL_DICT).write_text(header(CONTROL_DICT) + _CONTROLS)
    (case / "mesh").write_bytes(content)
    installation = compiler_installation(settings.home, settings.openfoam, settings.tutorials)
    run = installation.run(converter, "mesh", cwd=case, timeout=settings.time_limit)
    (case / "mesh").unlink()
    if run.returncode or not (case / "constant" / "polyMesh" / "owner").exists():
        cause = run.stdout.partition("FOAM FATAL")[2].partition("\n")[2].strip().partition("\n")[0]
        refuse(path, f"{converter} could not read it. {cause}")


def _face(mesh: PolyMesh, points: Floats, patch: Patch, shape: File) -> Face:
    offsets, labels = mesh.faces
    starts = offsets[patch.span]
    counts = offsets[patch.span.start + 1 : patch.span.stop + 1] - starts
    firsts = np.repeat(starts, counts - 2)
    seconds = (
        firsts + 1 + np.arange(len(firsts)) - np.repeat(np.cumsum(counts - 2) - (counts - 2), counts - 2)
    )
    used, rows = np.unique(labels[np.column_stack([firsts, seconds, seconds + 1])], return_inverse=True)
    is_flat = np.linalg.norm(unit(facet_normals(points[used][rows])).mean(axis=0)) > 1 - 1e-7
    return Face(
        patch="",
        names=(patch.name, *filter(None, [shape.name])),
        form="flat" if is_flat else "curved",
        points=points[used].tolist(),
        facets=rows.tolist(),
    )
