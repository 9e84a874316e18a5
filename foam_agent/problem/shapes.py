"""The shapes of which regions and zones are made."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from foam_agent.problem.parts import MistakeError, Name, Part, PlainType
from foam_agent.problem.values import Angle, Direction, Point, Size

MAX_CORNERS = 2000


class Turn(Part):
    """Right-handed, so anticlockwise in the x-y plane."""

    angle: Angle
    axis: Direction = (0, 0, 1)
    origin: Point = (0, 0, 0)


class Placed(Part):
    type: str
    name: Name | None = None
    """Boundaries and answers can then refer to its faces."""
    turn: Turn | None = None
    move: Point | None = None
    """A shift, made after any turn."""


class Box(Placed):
    """A rectangle or a cuboid, between two opposite corners."""

    type: Literal["box"] = "box"
    from_: Point = Field(alias="from")
    to: Point

    @model_validator(mode="after")
    def _has_a_size(self) -> Self:
        if len(self.from_) != len(self.to):
            raise MistakeError("from and to need the same number of components", "to")
        for axis, start, end in zip("xyz", self.from_, self.to, strict=False):
            if start == end:
                raise MistakeError(f"the box has no size along {axis}", "to")
        return self


class Circle(Placed):
    type: Literal["circle"] = "circle"
    centre: Point = (0, 0)
    diameter: Size


class Sphere(Placed):
    type: Literal["sphere"] = "sphere"
    centre: Point = (0, 0, 0)
    diameter: Size


class Cylinder(Placed):
    """Its faces are NAME.start, NAME.end and NAME.side."""

    type: Literal["cylinder"] = "cylinder"
    from_: Point = Field(alias="from")
    to: Point
    diameter: Size

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if self.from_ == self.to:
            raise MistakeError("the cylinder has no length", "to")
        return self


class Polygon(Placed):
    """Each edge is a face, even where two lie on one line."""

    type: Literal["polygon"] = "polygon"
    points: tuple[Point, ...] = Field(min_length=3, max_length=MAX_CORNERS)
    fillets: dict[int, Size] = Field(default={})
    """The radius at a corner, counted from 0."""

    @model_validator(mode="after")
    def _has_corners(self) -> Self:
        for corner in self.fillets:
            if not 0 <= corner < len(self.points):
                raise MistakeError(f"the corners are 0 to {len(self.points) - 1}", "fillets", corner)
        for index in range(1, len(self.points)):
            if math.dist(self.points[index][:2], self.points[index - 1][:2]) == 0:
                raise MistakeError("this corner repeats the one before it", "points", index)
        return self


def _digits(given: Any) -> Any:
    """YAML reads 0012 without quotes as a number."""
    return f"{given:04d}" if isinstance(given, int) else given


class Airfoil(Placed):
    """Its leading edge is at the origin, and its chord runs along +x."""

    type: Literal["airfoil"] = "airfoil"
    naca: Annotated[str, BeforeValidator(_digits), Field(pattern=r"^\d{4,5}$")] | None = None
    """Four or five digits."""
    path: Path | None = None
    """A file of coordinates, with x and y on each line."""
    chord: Size

    @model_validator(mode="after")
    def _has_a_section(self) -> Self:
        self.require_one("naca", "path")
        if self.naca and self.naca.endswith("00"):
            raise MistakeError("the last two digits are the thickness, which cannot be zero", "naca")
        return self


Profile = Annotated[Box | Circle | Polygon | Airfoil, Field(discriminator="type"), PlainType]


class Extrude(Placed):
    """A shape of the x-y plane, drawn out along z from 0."""

    type: Literal["extrude"] = "extrude"
    profile: Profile
    length: Size


class Revolve(Placed):
    """A shape of the x-y plane, turned once about x."""

    type: Literal["revolve"] = "revolve"
    profile: Profile


def _one_of(given: Any) -> Any:
    return f"1 {given}" if isinstance(given, str) and given.strip().isalpha() else given


class File(Placed):
    """STEP, IGES, STL, OBJ or a volume mesh."""

    type: Literal["file"] = "file"
    path: Path
    use: Literal["solid", "inside"] = "solid"
    """`inside` is the space that a hollow part encloses, with its openings capped."""
    unit: Annotated[Size, BeforeValidator(_one_of)] = Field(default=1, validate_default=True)
    """Of an STL or OBJ file, such as mm. By default `length_unit`. STEP and IGES files state their own."""


class Open(Placed):
    """All space round the region's `minus` shapes. It is sized so that its size does not matter."""

    type: Literal["open"] = "open"
    ground: bool = False
    """Keeps the half above y = 0, or above z = 0 in 3D."""


Shape = Annotated[
    Box | Circle | Sphere | Cylinder | Polygon | Airfoil | Extrude | Revolve | File | Open,
    Field(discriminator="type"),
    PlainType,
]
