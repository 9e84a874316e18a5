"""The tool that looks at a user's CAD or surface file."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import Image
from pydantic import Field

from foam_agent.geometry.inspection import Use, inspect_part
from foam_agent.geometry.part_picture import part_picture
from foam_agent.geometry.part_texts import listing, starting_problem
from foam_agent.interfaces.mcp.workspace import inside
from foam_agent.settings import settings_from


@dataclass(frozen=True)
class Parts:
    workspace: Path

    def inspect(
        self,
        file: Annotated[str, Field(description="A STEP, IGES, STL or OBJ file in the workspace.")],
        use: Annotated[Use | None, Field(description="By default, a hollow part gives its inside.")] = None,
        unit: Annotated[str, Field(description="Of an STL or OBJ file, such as mm.")] = "m",
    ) -> list[str | Image]:
        """A part's faces and likely ports with a selector each, a problem to start from, and a picture.

        Ask the user which port is the inlet. Never guess it.
        """
        path, settings = inside(self.workspace, file), settings_from()
        with tempfile.TemporaryDirectory() as scratch:
            part, faces = inspect_part(path, Path(scratch), settings, use=use, unit=unit)
            picture = part_picture(part, faces, Path(scratch), settings)
        return [listing(part), starting_problem(part, self.workspace), Image(data=picture, format="png")]
