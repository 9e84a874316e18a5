"""Shapes from files. CAD and flat-faced surfaces go to the kernel, and curved surfaces stay as triangles."""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from scipy.spatial.transform import Rotation

from foam_agent.geometry.faces import Face, Floats
from foam_agent.geometry.faceted import Faceted, LeakError
from foam_agent.geometry.mesh_files import read_bytes, refuse_if_large
from foam_agent.geometry.surface_files import Triangulation
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.parts import Place
from foam_agent.problem.shapes import File
from foam_agent.problem.values import in_space, unit_vector

Format = Literal["step", "iges", "surface", "mesh"]

MAX_CAD_BYTES = 100 * 2**20
MAX_CAD_FACES = 5000
_MOST_FLAT_FACES = 2000
# An IGES file lists each entity on two lines of its directory. Types 143, 144 and 510 are faces.
_CAD_FACE = {
    "step": re.compile(rb"ADVANCED_FACE|FACE_SURFACE"),
    "iges": re.compile(rb"\n {5}(?:143|144|510).{64}D[ \d]{6}[13579]"),
}


def format_of(path: Path, place: Place = ()) -> Format:
    if path.is_dir():
        return "mesh"
    if not path.is_file():
        raise ProblemRefusedError(f"{path} is not a file", *place)
    refuse_if_large(path)
    if path.name.lower().removesuffix(".gz").endswith((".stl", ".stlb", ".obj")):
        return "surface"
    if path.name.lower().removesuffix(".gz").endswith((".msh", ".unv", ".cas", ".geo", ".geo_unrolled")):
        return "mesh"
    head = read_bytes(path, 2000) if path.suffix.lower() != ".gz" else b""
    if b"ISO-10303-21" in head:
        return "step"
    if head[72:73] == b"S" and head[73:80].strip().isdigit():
        return "iges"
    raise ProblemRefusedError(
        f"{path.name} is not STEP, IGES, STL, OBJ or a volume mesh. Export the part as STEP",
        *place,
    )


def _faceted(shape: File, place: Place) -> Faceted:
    try:
        found = _read(shape.path, shape.path.stat().st_mtime_ns, shape.use)
    except LeakError as error:
        raise ProblemRefusedError(
            f"{shape.path.name} cannot be used, since {error}", *place, "path"
        ) from None
    return replace(found, points=found.points * shape.unit)


@lru_cache(maxsize=4)
def _read(path: Path, _modified: int, use: str) -> Faceted:
    return Faceted.of(Triangulation.read(path), inside=use == "inside")


def is_curved_surface(shape: object, place: Place) -> bool:
    if not isinstance(shape, File) or format_of(shape.path, (*place, "path")) != "surface":
        return False
    is_flat = _faceted(shape, place).is_flat
    return not is_flat.all() or len(is_flat) > _MOST_FLAT_FACES


def kernel_shape(shape: File, place: Place, scale: float) -> dict[str, Any]:
    kind = format_of(shape.path, (*place, "path"))
    if kind == "mesh":
        raise ProblemRefusedError(
            "a volume mesh can only be a whole domain, with no zones or `within`", *place
        )
    if kind != "surface":
        _refuse_large_part(shape.path, kind, (*place, "path"))
        return {
            "type": "cad",
            "format": kind,
            "path": str(shape.path.resolve()),
            "use": shape.use,
            "place": place,
        }
    if is_curved_surface(shape, place):
        raise ProblemRefusedError(
            "a curved STL or OBJ surface can only be a whole domain, or a body in the `minus` "
            "of its one region. For more, export the part as STEP",
            *place,
        )
    faceted = _faceted(shape, place)
    shells, first = faceted.shells(), np.unique(faceted.face_labels, return_index=True)[1]
    used = sorted({point for shell in shells for face in shell for loop in face for point in loop})
    marks = faceted.points[faceted.triangles[first]].mean(axis=1) * scale
    return {
        "type": "polyhedron",
        "corners": [(label, (faceted.points[label] * scale).tolist()) for label in used],
        "shells": shells,
        "marks": [
            (word, mark.tolist())
            for at, mark in zip(first, marks, strict=True)
            if (word := faceted.words[faceted.names[at]])
        ],
    }


def _refuse_large_part(path: Path, kind: Format, place: Place) -> None:
    """By its text, since the kernel would take minutes to tell."""
    advice = "Export only the parts that the fluid touches, without threads, lettering and small fillets"
    if path.stat().st_size > MAX_CAD_BYTES:
        limit = f"{MAX_CAD_BYTES // 2**20} MB"
        raise ProblemRefusedError(f"{path.name} is larger than the limit of {limit}. {advice}", *place)
    if (faces := len(_CAD_FACE[kind].findall(read_bytes(path)))) > MAX_CAD_FACES:
        raise ProblemRefusedError(
            f"{path.name} has {faces:,} faces, past the limit of {MAX_CAD_FACES:,}. {advice}", *place
        )


def size_of(shape: File, place: Place) -> float | None:
    """The farthest that a surface reaches from the origin. A CAD file has to be read for that."""
    is_surface = format_of(shape.path, (*place, "path")) == "surface"
    return float(np.abs(_faceted(shape, place).points).max()) if is_surface else None


def surface_faces(shape: File, place: Place) -> list[Face]:
    """In their place, and pointing out of the shape."""
    faceted = _faceted(shape, place)
    faces = replace(faceted, points=placed(faceted.points, shape)).faces()
    return [
        face.model_copy(update={"names": (*face.names, shape.name)}) if shape.name else face for face in faces
    ]


def placed(points: Floats, shape: File) -> Floats:
    if turn := shape.turn:
        origin, rotation = np.array(in_space(turn.origin)), turn.angle * np.array(unit_vector(turn.axis))
        points = Rotation.from_rotvec(rotation).apply(points - origin) + origin
    return points + in_space(shape.move or (0, 0))
