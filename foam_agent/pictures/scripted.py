"""A picture that no description covers: a model's script draws it in the sandbox, with bounded repair."""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from foam_agent.execution.sandbox import python_command, require_sandbox, run_script
from foam_agent.files import write_atomically
from foam_agent.openfoam.graphics import Graphics
from foam_agent.pictures.description import DrawnPicture, Picture, Renderer
from foam_agent.pictures.redraw.blank import is_blank
from foam_agent.pictures.rendering import MARKER, SCRIPTS
from foam_agent.pictures.survey import NotDrawableError, Survey
from foam_agent.pictures.visualizer import Visualizer
from foam_agent.problem.requirements import Output
from foam_agent.protocols import FailedScript

TIME_LIMIT = 600
_MOST_PIXELS = 4000 * 4000


def draw_scripted(
    survey: Survey,
    wanted: Output,
    visualizer: Visualizer,
    path: Path,
    graphics: Graphics,
    *,
    renderer: Renderer,
    repairs: int,
) -> DrawnPicture:
    """The script that succeeds is kept in the case. Raises `NotDrawableError` if none does."""
    interpreter = _interpreter(renderer)
    (survey.case.root / MARKER).touch()
    failures: list[FailedScript] = []
    while len(failures) <= repairs:
        if (script := visualizer.picture_script(wanted, survey, renderer, failures)) is None:
            raise NotDrawableError("this picture needs a script, which a language model can write (--model)")
        require_sandbox(graphics, "a model's script")
        if not (fault := _fault(script, interpreter, survey.case.root, path, graphics)):
            write_atomically(survey.case.root / SCRIPTS / f"{path.stem}.py", script.encode(errors="replace"))
            return DrawnPicture(
                picture=Picture(kind="script"),
                file=Path(path.parent.name, path.name),
                caption=f"Drawn by a model's script for “{wanted.quote}”, and checked only not to be blank",
                script=script,
                renderer=renderer,
            )
        failures.append(FailedScript(script=script, fault=fault))
    last = failures[-1].fault.splitlines()[-1][:300]
    raise NotDrawableError(f"no script drew it in {len(failures)} attempts. The last: {last}")


def _interpreter(renderer: Renderer) -> list[str | Path]:
    if renderer == "pyvista":
        return python_command("--")
    if (pvpython := shutil.which("pvpython")) is None:
        raise NotDrawableError("ParaView's pvpython is not on the PATH")
    # ParaView brings its own libraries, and most builds need an X server even to draw off screen.
    display = [xvfb, "--auto-servernum"] if (xvfb := shutil.which("xvfb-run")) else []
    return [
        "/usr/bin/env",
        "-u",
        "LD_LIBRARY_PATH",
        *display,
        Path(pvpython).resolve(),
        "--force-offscreen-rendering",
    ]


def _fault(script: str, interpreter: list[str | Path], case: Path, path: Path, graphics: Graphics) -> str:
    installed = [
        each.parent.parent for each in interpreter if isinstance(each, Path) and each.parent.name == "bin"
    ]
    with tempfile.TemporaryDirectory(dir=case.parent) as name:
        folder = Path(name).resolve()
        (folder / "draw.py").write_text(script, errors="replace")
        # The script finds `case/case.foam`, as it does when a user runs it in the run's folder.
        (folder / "case").symlink_to(case.resolve())
        run = run_script(
            [*interpreter, "draw.py"], folder, graphics, time_limit=TIME_LIMIT, readable=[case, *installed]
        )
        # The folder's name differs from run to run, and would keep a resumed run from reusing the reply.
        return run.fault.replace(f"{folder}/", "") or _keep(folder / "picture.png", path)


def _keep(made: Path, path: Path) -> str:
    """Only the pixels leave the sandbox."""
    from PIL import Image

    if made.is_symlink() or not made.is_file():
        return "The script wrote no picture.png."
    try:
        with Image.open(made, formats=["PNG"]) as image:
            if image.width * image.height > _MOST_PIXELS or min(image.size) < 100:
                return "picture.png must be between 100 and 4000 pixels a side."
            flattened = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    except (OSError, Image.DecompressionBombError):
        return "picture.png is not a readable PNG file."
    if is_blank(np.asarray(flattened), margin=0.2):
        return "The middle of picture.png is blank. Check the time, the data and the camera."
    path.parent.mkdir(exist_ok=True)
    flattened.convert("RGB").save(path)
    return ""
