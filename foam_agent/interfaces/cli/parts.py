"""`foam-agent inspect`."""

import tempfile
from itertools import count
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from foam_agent.errors import RefusedError


def inspect(
    file: Annotated[Path, Argument(help="A STEP, IGES, STL or OBJ file.")],
    use: Annotated[
        Literal["solid", "inside"] | None,
        Option(help="The solid itself, or the space inside it. A hollow part gives its inside."),
    ] = None,
    unit: Annotated[str, Option(help="Of an STL or OBJ file, such as mm.")] = "m",
    problem: Annotated[Path | None, Option(help="Write a problem file to start from.")] = None,
    picture: Annotated[
        Path | None, Option(help="Where the PNG goes. By default NAME-faces.png, in this folder.")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print the findings as JSON.")] = False,
) -> None:
    """List a part's solids, faces and likely ports, with a selector for each, and draw them labelled."""
    from foam_agent.geometry.inspection import inspect_part
    from foam_agent.geometry.part_picture import part_picture
    from foam_agent.geometry.part_texts import listing, starting_problem
    from foam_agent.settings import settings_from

    for path in filter(None, (problem, picture)):
        if path.exists():
            raise RefusedError(f"{path} exists already. Give another name.")
    settings, picture = settings_from(), picture or _unused(f"{file.name.partition('.')[0]}-faces")
    with tempfile.TemporaryDirectory() as scratch:
        part, faces = inspect_part(file, Path(scratch), settings, use=use, unit=unit)
        print(part.model_dump_json(indent=1) if json else listing(part), flush=True)
        if problem:
            problem.write_text(starting_problem(part, problem.parent), encoding="utf-8")
        picture.write_bytes(part_picture(part, faces, Path(scratch), settings))
    if not json:
        print(f"\nPicture: {picture}" + (f"\nProblem to complete: {problem}" if problem else ""))


def _unused(stem: str) -> Path:
    paths = (Path(f"{stem}{f'-{number}' if number > 1 else ''}.png") for number in count(1))
    return next(path for path in paths if not path.exists())
