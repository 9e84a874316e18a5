"""The way in: words to a reading, by a model if there is one and by the rules if not."""

import re
from functools import cache
from pathlib import Path

from foam_agent.geometry.file_shapes import Format, format_of
from foam_agent.geometry.inspection import Inspection, inspect_part
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.reading.model.client import ModelClient
from foam_agent.reading.problem.model import read_by_model
from foam_agent.reading.problem.parts import Part
from foam_agent.reading.problem.reading import ProblemReading
from foam_agent.reading.problem.rules import read_by_rules
from foam_agent.settings import Settings

_SOLVER = re.compile(r"\b(?!open)\w+foam\b", re.IGNORECASE)


def read_words(
    request: str, client: ModelClient | None, settings: Settings, folder: Path, mesh: Path | None = None
) -> ProblemReading:
    """`mesh` counts from `folder`, which also takes the files with which a geometry is looked at."""
    scratch = folder / "geometry"

    @cache
    def inspect(unit: str) -> Inspection:
        assert mesh
        scratch.mkdir(exist_ok=True)
        return inspect_part(folder / mesh, scratch, settings, unit=unit)[0]

    kind = part_format(folder / mesh) if mesh else None
    if mesh and kind in (None, "mesh"):
        asks_answer = read_by_rules(request).asks_answer
        return ProblemReading(asks_answer=asks_answer, for_tutorial="comes with a mesh of its own")
    part = Part(mesh, kind == "surface", inspect) if mesh else None
    reading = read_by_rules(request, part)
    # A call is saved where a model could only say the same: a solver is named, or a known case and no more.
    is_known_case = (
        reading.for_tutorial and (reading.draft or part) and not (reading.unread or reading.asks_answer)
    )
    if client and not (is_known_case or (reading.for_tutorial and _SOLVER.search(request))):
        reading = read_by_model(request, client, folder, part)
    is_cad = part and not part.is_surface
    return reading.model_copy(update={"for_tutorial": "", "is_cad": True}) if is_cad else reading


def part_format(path: Path) -> Format | None:
    """None for a file that only the tutorial builder may know."""
    try:
        return format_of(path)
    except ProblemRefusedError:
        return None
