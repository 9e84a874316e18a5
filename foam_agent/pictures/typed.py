"""From described pictures to files, with a caption or a fault for each."""

from collections.abc import Sequence
from pathlib import Path

from foam_agent.errors import FoamAgentError
from foam_agent.openfoam.graphics import Graphics
from foam_agent.pictures.choices import departure, drawing_for
from foam_agent.pictures.description import DrawnPicture, Picture
from foam_agent.pictures.redraw.drawing import Drawing
from foam_agent.pictures.rendering import RenderProcess
from foam_agent.pictures.survey import Survey


def draw_typed(
    survey: Survey, pictures: Sequence[Picture], process: RenderProcess, graphics: Graphics
) -> list[DrawnPicture]:
    """One outcome for each picture, whose file is named from the folder above the pictures' own."""
    drawings: dict[int, Drawing] = {}
    outcomes: dict[int, DrawnPicture] = {}
    for number, picture in enumerate(pictures, start=1):
        try:
            drawings[number] = drawing_for(picture, survey, number)
        except FoamAgentError as error:
            caption = " of ".join(filter(None, (picture.kind.replace("_", " ").capitalize(), picture.field)))
            outcomes[number] = DrawnPicture(picture=picture, caption=caption, fault=str(error))
    faults = process.draw(list(drawings.values()), graphics) if drawings else {}
    for number, drawing in drawings.items():
        picture, fault = pictures[number - 1], faults[drawing.file]
        when = "animated" if picture.animated else drawing.clock.format(drawing.times[0])
        outcomes[number] = DrawnPicture(
            picture=picture,
            file=None if fault else Path(process.out.name, drawing.file),
            caption=", ".join(filter(None, (drawing.title, when, *drawing.note.split("  ·  ")))),
            fault=fault or departure(picture, drawing),
        )
    return [outcomes[number] for number in sorted(outcomes)]
