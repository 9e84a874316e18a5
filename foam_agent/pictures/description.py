"""A picture as a reasoner describes it, and what came of drawing it."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from foam_agent.problem.requirements import Output, Part

Axis = Literal["x", "y", "z"]
Renderer = Literal["pyvista", "paraview"]
Kind = Literal["contour", "streamlines", "vectors", "free_surface", "mesh", "surface", "line", "script"]


class Picture(Part):
    """Leave out whatever the request does not say: code then chooses it."""

    kind: Kind = "contour"
    """contour: a field on a plane. surface: a field on the walls of a 3D case. line: a graph along a line.
    script: anything that the others cannot show exactly."""
    field: str | None = None
    """One of the case's fields, or vorticity. For streamlines and vectors, the field in the background."""
    component: Axis | None = None
    """Of a vector. With none, its magnitude."""
    normal: Axis | None = None
    """The axis at right angles to the plane."""
    position: float | None = None
    """Where the plane cuts that axis, in metres."""
    along: Axis | None = None
    """For a line through the middle of the domain, its direction."""
    ends: list[list[float]] = Field(default_factory=list)
    """For any other line, its two ends."""
    time: float | None = None
    animated: bool = False


class DrawnPicture(BaseModel, frozen=True):
    picture: Picture
    wanted: Output | None = None
    """None if it was not asked for."""
    file: Path | None = None
    """Relative to the run's folder. None if it could not be drawn."""
    caption: str = ""
    fault: str = ""
    """Why it is missing, or how it differs from what was asked."""
    script: str = ""
    """A model's program that drew it."""
    renderer: Renderer = "pyvista"
