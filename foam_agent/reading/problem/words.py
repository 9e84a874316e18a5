"""The way in: words to a reading, by a model if there is one and by the rules if not."""

import re
from pathlib import Path

from foam_agent.reading.model.client import ModelClient
from foam_agent.reading.problem.model import read_by_model
from foam_agent.reading.problem.reading import ProblemReading
from foam_agent.reading.problem.rules import read_by_rules

_SOLVER = re.compile(r"\b(?!open)\w+foam\b", re.IGNORECASE)


def read_words(
    request: str, client: ModelClient | None, folder: Path, mesh: Path | None = None
) -> ProblemReading:
    """`folder` takes the files with which a geometry is checked."""
    reading = read_by_rules(request, mesh)
    # A call is saved where a model could only say the same: a solver is named, or a known case and no more.
    is_known_case = reading.for_tutorial and reading.draft and not (reading.unread or reading.asks_answer)
    if client is None or is_known_case or _SOLVER.search(request):
        return reading
    return read_by_model(request, client, folder, mesh)
