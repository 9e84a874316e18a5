"""The way in: words to a reading, by a model if there is one and by the rules if not."""

import re
from functools import cache
from pathlib import Path

from foam_agent.geometry.file_shapes import Format, format_of
from foam_agent.geometry.inspection import Inspection, inspect_part
from foam_agent.geometry.volume_meshes import read_mesh
from foam_agent.meshing.patch_roles import planes, role_by_name
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.reading.model.client import ModelClient
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.model import read_by_model
from foam_agent.reading.problem.parts import Part, flows_through, stated_unit
from foam_agent.reading.problem.ports import with_names_marked
from foam_agent.reading.problem.reading import ProblemReading
from foam_agent.reading.problem.rules import read_by_rules
from foam_agent.settings import Settings

_SOLVER = re.compile(r"\b(?!open)\w+foam\b", re.IGNORECASE)
_UNFIT = "comes with a surface that only snappyHexMesh may be able to mesh"


def read_words(
    request: str, client: ModelClient | None, settings: Settings, folder: Path, mesh: Path | None = None
) -> ProblemReading:
    """`mesh` counts from `folder`, which also takes the files with which a geometry is looked at."""
    scratch = folder / "inputs" / "geometry"

    @cache
    def inspect(unit: str) -> Inspection:
        assert mesh
        scratch.mkdir(parents=True, exist_ok=True)
        return inspect_part(folder / mesh, scratch, settings, unit=unit)[0]

    kind = part_format(folder / mesh) if mesh else None
    part = Part(mesh, kind in ("surface", "mesh"), inspect) if mesh else None
    if part and kind in (None, "mesh"):
        asks_answer = read_by_rules(request).asks_answer
        if kind and asks_answer and _is_a_passage(read_mesh(folder / part.path, scratch, settings)):
            reading = read_with_part(request, part)
            if reading.is_complete and flows_through(request) and not reading.for_tutorial:
                return reading.model_copy(update={"has_own_shape": False})
        return ProblemReading(asks_answer=asks_answer, for_tutorial="comes with a mesh of its own")
    reading = read_with_part(request, part) if part else read_by_rules(request)
    # A call is saved where a model could only say the same: a solver is named, or a known case and no more.
    is_known_case = (
        reading.for_tutorial and (reading.draft or part) and not (reading.unread or reading.asks_answer)
    )
    if client and not (
        is_known_case or reading.for_tutorial == _UNFIT or (reading.for_tutorial and _SOLVER.search(request))
    ):
        reading = read_by_model(request, client, folder, part)
    is_cad = part and not part.is_surface
    return reading.model_copy(update={"for_tutorial": "", "is_cad": True}) if is_cad else reading


def read_with_part(request: str, part: Part) -> ProblemReading:
    asks_answer = read_by_rules(request).asks_answer
    if part.is_surface and not (asks_answer or flows_through(request)):
        return ProblemReading(has_own_shape=True, for_tutorial="comes with a surface, and asks for no number")
    unit = stated_unit(Facts(request))
    try:
        inspection = part.inspect(unit.value if unit else "m")
    except ProblemRefusedError:
        if not part.is_surface:
            raise
        return ProblemReading(asks_answer=asks_answer, has_own_shape=True, for_tutorial=_UNFIT)
    return read_by_rules(with_names_marked(request, inspection), part)


def _is_a_passage(mesh: PolyMesh) -> bool:
    """In 3D, and bounded by nothing but walls and ports. Only the tutorial builder takes any other mesh."""
    patches = [patch for patch in mesh.facts.patches if patch.faces]
    return not planes(mesh, patches) and all(
        patch.type in ("patch", "wall") and role_by_name(patch.name) in (None, "inlet", "outlet", "wall")
        for patch in patches
    )


def part_format(path: Path) -> Format | None:
    """None for a file that only the tutorial builder may know."""
    try:
        return format_of(path)
    except ProblemRefusedError:
        return None
