"""Drawing described pictures, all in one child process: without a working OpenGL, VTK kills its process."""

import json
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from foam_agent.errors import FoamAgentError
from foam_agent.execution.sandbox import python_command
from foam_agent.files import write_atomically
from foam_agent.openfoam.graphics import Graphics
from foam_agent.results import redraw
from foam_agent.results.pictures.choices import departure, drawing_for
from foam_agent.results.pictures.description import DrawnPicture, Picture
from foam_agent.results.pictures.survey import Survey
from foam_agent.results.redraw.drawing import Drawing

TIME_LIMIT = 1800
MARKER = "case.foam"
SCRIPTS = "redraw"


def draw_typed(
    survey: Survey, pictures: Sequence[Picture], out: Path, graphics: Graphics
) -> list[DrawnPicture]:
    """One outcome for each picture, whose file is named from the folder above `out`."""
    drawings: dict[int, Drawing] = {}
    outcomes: dict[int, DrawnPicture] = {}
    for number, picture in enumerate(pictures, start=1):
        try:
            drawings[number] = drawing_for(picture, survey, number)
        except FoamAgentError as error:
            caption = " of ".join(filter(None, (picture.kind.replace("_", " ").capitalize(), picture.field)))
            outcomes[number] = DrawnPicture(picture=picture, caption=caption, fault=str(error))
    faults = _render(survey.case.root, list(drawings.values()), out, graphics) if drawings else {}
    for number, drawing in drawings.items():
        picture, fault = pictures[number - 1], faults[drawing.file]
        when = "animated" if picture.animated else drawing.clock.format(drawing.times[0])
        outcomes[number] = DrawnPicture(
            picture=picture,
            file=None if fault else Path(out.name, drawing.file),
            caption=", ".join(filter(None, (drawing.title, when, *drawing.note.split("  ·  ")))),
            fault=fault or departure(picture, drawing),
        )
    return [outcomes[number] for number in sorted(outcomes)]


def _render(case: Path, drawings: list[Drawing], out: Path, graphics: Graphics) -> dict[str, str]:
    """Each file's fault, which is empty if it was drawn."""
    (case / MARKER).touch()
    write_atomically(
        case / SCRIPTS / "pictures.json", json.dumps([asdict(each) for each in drawings], indent=1).encode()
    )
    for module in Path(redraw.__file__).parent.glob("*.py"):
        shutil.copyfile(module, case / SCRIPTS / module.name)
    # The installed package runs, not the copy, so that nothing is imported from a case.
    command = python_command("-m", redraw.__name__, out.resolve(), case.resolve())
    try:
        ended = subprocess.run(
            command, env=graphics.environment(), capture_output=True, timeout=TIME_LIMIT, check=False
        )
        last_words = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
        printed, otherwise = ended.stdout, f"the renderer ended with code {ended.returncode}. {last_words}"
    except subprocess.TimeoutExpired as expired:
        printed, otherwise = expired.stdout or b"", "the renderer ran out of time"
    reports = (json.loads(line) for line in printed.splitlines() if line.startswith(b'{"file"'))
    return {each.file: otherwise.strip() for each in drawings} | {
        each["file"]: each["fault"] for each in reports
    }
