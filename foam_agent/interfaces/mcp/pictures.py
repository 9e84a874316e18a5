"""A run's pictures as images for an assistant, and further views of its case."""

import io
import shutil
from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter

from foam_agent.files import write_atomically
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.graphics import provide_graphics
from foam_agent.openfoam.provision import MANAGED_VERSION, recorded_installation
from foam_agent.pictures.description import DrawnPicture, Picture
from foam_agent.pictures.rendering import RECIPE, RenderProcess
from foam_agent.pictures.survey import Survey
from foam_agent.pictures.typed import draw_typed
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.installation import InstallationUsed
from foam_agent.settings import settings_from

_LIST = "views.json"
_LONGEST_SIDE = 1200


def draw_views(folder: RunFolder, views: Sequence[Picture]) -> None:
    """They take the place of the last views. The run's record and its own pictures stay as they are."""
    record = folder.load()
    settings = settings_from(**{name: record.settings.get(name) for name in ("openfoam", "tutorials")})
    used = InstallationUsed.of(folder) or InstallationUsed(version=f"v{MANAGED_VERSION}")
    places = (settings.home, settings.openfoam, settings.tutorials)
    case = Case(folder.case, recorded_installation(used.version, used.root, *places))
    recipe = folder.case / RECIPE
    own = recipe.read_bytes() if recipe.is_file() else None
    shutil.rmtree(folder.views, ignore_errors=True)
    try:
        drawn = draw_typed(
            Survey(case, record.requirements),
            views,
            RenderProcess(folder.case, folder.views),
            provide_graphics(settings.home),
        )
    finally:
        if own:
            write_atomically(recipe, own)
    write_atomically(folder.views / _LIST, TypeAdapter(list[DrawnPicture]).dump_json(drawn))


def last_views(folder: RunFolder) -> list[DrawnPicture]:
    listed = folder.views / _LIST
    return TypeAdapter(list[DrawnPicture]).validate_json(listed.read_bytes()) if listed.is_file() else []


def small_png(file: Path) -> bytes:
    """Clients limit the size of a result. Of an animation, this is the last frame."""
    from PIL import Image

    with Image.open(file) as image:
        image.seek(getattr(image, "n_frames", 1) - 1)
        still = image.convert("RGB")
    still.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    still.save(content := io.BytesIO(), "PNG")
    return content.getvalue()
