"""The external pathway: a Gmsh or Fluent file, or a polyMesh, that the user brings."""

import codecs
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from foam_agent.geometry.mesh_files import read_bytes, refuse, refuse_if_large
from foam_agent.meshing.gmsh_runs import MESH_FILE, bring_in, convert, fresh_folder
from foam_agent.meshing.meshing_case import MeshingCase
from foam_agent.meshing.resize import transform_step
from foam_agent.meshing.specification import of_kind
from foam_agent.openfoam.arrays import DamagedFileError
from foam_agent.openfoam.case import existing
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.script import RESTORE_MESH, Step
from foam_agent.problem.requirements import MeshFile

Format = Literal["surface", "gmsh", "fluent", "polyMesh"]

_PEEK = 2**16
_POLY_MESH_FILES = ("points", "faces", "owner", "neighbour", "boundary")
_ZONE_FILES = ("cellZones", "faceZones", "pointZones")


def mesh_format(path: Path) -> Format:
    """What a user's mesh is, from its first bytes. Quick, and refuses what plainly cannot serve."""
    if path.is_dir():
        for file in _poly_mesh_files(_poly_mesh_folder(path)):
            refuse_if_large(file)
        return "polyMesh"
    if not path.is_file():
        refuse(path, "there is no such file")
    refuse_if_large(path)
    head = read_bytes(path, _PEEK).removeprefix(codecs.BOM_UTF8).lstrip()
    if not head:
        refuse(path, "it is empty")
    if head.startswith(b"$MeshFormat"):
        return "gmsh"
    if path.name.lower().removesuffix(".gz").endswith((".stl", ".stlb", ".obj")):
        return "surface"
    if not re.match(rb"\(\s*\d+\s", head):
        refuse(path, "it is not a Gmsh or Fluent mesh, an STL or OBJ surface, or a polyMesh folder")
    return "fluent"


def mesh_external(meshed: MeshingCase, path: Path, form: Format) -> PolyMesh:
    reason = f"The user's mesh, {path.name}"
    unit = next((each.unit for each in of_kind(MeshFile, meshed.requirements) if each.unit), 1)
    scaling = [transform_step(meshed.case, "scale", [unit] * 3)] if unit != 1 else []
    folder = fresh_folder(meshed, "unpacked")
    if form == "polyMesh":
        _copy_poly_mesh(meshed, _poly_mesh_folder(path), folder, reason)
        meshed.mesh_with([Step(application=RESTORE_MESH), *scaling], reason)
    else:
        content = read_bytes(path).removeprefix(codecs.BOM_UTF8).lstrip()
        content = content if b"\0" in content else re.sub(rb"\r\n?", b"\n", content)
        (unpacked := folder / "mesh.msh").write_bytes(content)
        if form == "gmsh":
            if fault := _gmsh_fault(content) or convert(meshed, unpacked, None)[1]:
                refuse(path, fault)
            shutil.rmtree(folder)
            bring_in(meshed, reason, *scaling)
        else:
            meshed.copy_in(unpacked, MESH_FILE, reason)
            meshed.mesh_with(
                [Step(application=_fluent_converter(path, content), arguments=(MESH_FILE,)), *scaling], reason
            )
    try:
        if (mesh := meshed.build()) is None or not mesh.facts.cells:
            refuse(path, meshed.fault)
    except DamagedFileError as error:
        refuse(path, str(error))
    return mesh


def _gmsh_fault(content: bytes) -> str:
    version = content[:40].split()[1:2]
    if version not in ([b"2.2"], [b"4.1"], [b"2.1"], [b"2"], [b"4"]):
        return "it is not in Gmsh's format 2.2 or 4.1"
    return "" if b"$EndElements" in content else "it is cut short"


def _fluent_converter(path: Path, content: bytes) -> str:
    if re.search(rb"^\([23]01[023] ", content, re.MULTILINE):
        refuse(path, "OpenFOAM reads Fluent meshes only in ASCII, so write it with binary files switched off")
    if not content.rstrip().endswith(b")") or content.count(b"(") != content.count(b")"):
        refuse(path, "it is cut short")
    return "fluentMeshToFoam" if re.search(rb"^\(2\s+2\s*\)", content, re.MULTILINE) else "fluent3DMeshToFoam"


def _poly_mesh_folder(path: Path) -> Path:
    """The folder itself, or the one inside a case or its `constant`."""
    places = (path, path / "polyMesh", path / "constant" / "polyMesh")
    folder = next((place for place in places if existing(place / "points")), path)
    if missing := [name for name in _POLY_MESH_FILES if not existing(folder / name)]:
        refuse(path, f"it has no {', '.join(missing)}")
    return folder


def _poly_mesh_files(folder: Path) -> Iterator[Path]:
    return filter(None, (existing(folder / name) for name in (*_POLY_MESH_FILES, *_ZONE_FILES)))


def _copy_poly_mesh(meshed: MeshingCase, source: Path, folder: Path, reason: str) -> None:
    for path in _poly_mesh_files(source):
        name = path.name.removesuffix(".gz")
        (folder / name).write_bytes(read_bytes(path))
        meshed.copy_in(folder / name, f"constant/polyMesh.orig/{name}", reason)
