"""A user's volume mesh in any of its formats, made ready for OpenFOAM's converters."""

import codecs
import re
import shutil
import tempfile
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Literal

from foam_agent.execution.sandbox import python_command, require_sandbox, run_script
from foam_agent.geometry.fluent_files import fluent_mesh
from foam_agent.geometry.mesh_files import read_bytes, refuse, refuse_if_large
from foam_agent.geometry.unv_files import universal_as_gmsh
from foam_agent.openfoam.case import existing
from foam_agent.openfoam.graphics import provide_graphics
from foam_agent.settings import Settings

VolumeFormat = Literal["gmsh", "geo", "unv", "fluent", "polyMesh"]

_PEEK = 2**16
_TIME_LIMIT = 600
_POLY_MESH_FILES = ("points", "faces", "owner", "neighbour", "boundary")
_ZONE_FILES = ("cellZones", "faceZones", "pointZones")
_NAMED_FILE = re.compile(rb'\b(?:Include|Merge|ShapeFromFile)\s*\(?\s*"([^"\n]+)"')
_COMMENT = re.compile(rb"//[^\n]*|/\*.*?\*/", re.DOTALL)


def volume_format(path: Path) -> VolumeFormat:
    """From its first bytes. Quick, and refuses what plainly cannot serve."""
    if path.is_dir():
        for file in poly_mesh_files(path):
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
    if _is_geo(path):
        return "geo"
    if re.match(rb"-1\s+\d+\s", head):
        return "unv"
    if head.startswith(b"\x89HDF"):
        refuse(path, "it is an HDF5 file. Save it from Fluent as an ASCII .msh, or from Salome as .unv")
    if not re.match(rb"\(\s*\d+[\s(]", head):
        refuse(
            path,
            "it is not a Gmsh or Fluent mesh, a .geo or .unv file, a polyMesh folder, "
            "or a part in STEP, IGES, STL or OBJ",
        )
    return "fluent"


def poly_mesh_files(path: Path) -> list[Path]:
    """In the folder itself, or in the one inside a case or its `constant`."""
    places = (path, path / "polyMesh", path / "constant" / "polyMesh")
    folder = next((place for place in places if existing(place / "points")), path)
    if missing := [name for name in _POLY_MESH_FILES if not existing(folder / name)]:
        refuse(path, f"it has no {', '.join(missing)}")
    return [found for name in (*_POLY_MESH_FILES, *_ZONE_FILES) if (found := existing(folder / name))]


def unpack_poly_mesh(path: Path, target: Path) -> None:
    for file in poly_mesh_files(path):
        refuse_if_large(file)
        (target / file.name.removesuffix(".gz")).write_bytes(read_bytes(file))


def write_convertible(path: Path, target: Path, settings: Settings) -> str:
    """Writes the mesh of a file to `target`, and returns the name of the converter that reads that."""
    form, content = volume_format(path), _content(path)
    if form == "fluent":
        content, converter = fluent_mesh(path, content)
        target.write_bytes(content)
        return converter
    if form == "gmsh" and (fault := _gmsh_fault(content)):
        refuse(path, fault)
    content = universal_as_gmsh(path, content) if form == "unv" else content
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        source = Path(scratch, "given.geo" if form == "geo" else "given.msh")
        if form == "geo":
            require_sandbox(provide_graphics(settings.home), "your .geo file")
            copy_companions(path, source.parent)
            content = re.sub(rb"\bExit\s*;", b"", content)
        source.write_bytes(content + b"\n")
        if fault := rewrite_for_gmsh_to_foam(source, target, 0, settings)[1]:
            refuse(path, fault.replace(source.name, path.name))
    return "gmshToFoam"


def rewrite_for_gmsh_to_foam(
    source: Path, target: Path, thickness: float, settings: Settings
) -> tuple[int, str]:
    """The cell count, or else the fault. A flat mesh gets one layer, whose `thickness` 0 leaves open.

    Gmsh works in the folder of `source`, which must be a scratch folder.
    """
    script, written = source.with_name("rewrite.py"), source.with_name("rewritten.msh")
    script.write_text((files("foam_agent.geometry") / "kernel" / "msh.py").read_text())
    run = run_script(
        python_command(script.name, source.name, written.name, str(thickness)),
        source.parent,
        provide_graphics(settings.home),
        time_limit=min(_TIME_LIMIT, settings.time_limit),
    )
    if run.fault:
        return 0, run.fault.splitlines()[-1].removeprefix("Exception: ")
    if written.is_symlink() or not written.is_file():
        return 0, "Gmsh ended before it had made a mesh"
    shutil.move(written, target)
    return int(run.output.split()[-1]), ""


def copy_companions(path: Path, target: Path) -> None:
    """The files that a Gmsh script includes or merges. Any other file has none."""
    if not _is_geo(path):
        return
    home = path.resolve().parent
    for name in _companions(home / path.resolve().name, home, set()):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(home / name, target / name)


def _companions(script: Path, home: Path, seen: set[Path]) -> Iterator[Path]:
    for named in _NAMED_FILE.findall(_COMMENT.sub(b"", _content(script))):
        name = named.decode(errors="replace")
        path = (script.parent / name).resolve()
        if Path(name).is_absolute() or not (path.is_relative_to(home) and path.is_file()):
            refuse(script, f"it reads {name}, which must lie in its folder and be named by a relative path")
        if path not in seen:
            seen.add(path)
            refuse_if_large(path)
            yield path.relative_to(home)
            yield from _companions(path, home, seen) if _is_geo(path) else ()


def _is_geo(path: Path) -> bool:
    return path.is_file() and path.name.lower().removesuffix(".gz").endswith((".geo", ".geo_unrolled"))


def _content(path: Path) -> bytes:
    content = read_bytes(path).removeprefix(codecs.BOM_UTF8).lstrip(b"\r\n")
    return content if b"\0" in content else re.sub(rb"\r\n?", b"\n", content)


def _gmsh_fault(content: bytes) -> str:
    if content[:60].split()[1:2] not in ([b"2.2"], [b"4.1"], [b"2.1"], [b"2"], [b"4"]):
        return "it is not in Gmsh's format 2.2 or 4.1"
    return "" if b"$EndElements" in content else "it is cut short"
