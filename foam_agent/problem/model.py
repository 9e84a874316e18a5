"""The Problem: what an engineer wants solved, in an engineer's terms. It names no solver and no scheme."""

import math
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    Discriminator,
    Field,
    ModelWrapValidatorHandler,
    Tag,
    model_validator,
)

from foam_agent.problem import shapes, values
from foam_agent.problem.answers import Answer, Centroid, Statistic, faces_named
from foam_agent.problem.boundaries import OUTSIDE, SIDES, Boundary, FreeStream, Rotation
from foam_agent.problem.parts import MistakeError, Name, Part, Place, keyword, nearest
from foam_agent.problem.regions import Fill, Region, Zone
from foam_agent.problem.sources import Sources

FORMAT_VERSION = 1
DEFAULT_ACCURACY = 0.05
MAX_PARTS = 200

Dimensions = Literal["2d", "axisymmetric", "3d"]

_FLAT = (shapes.Box, shapes.Circle, shapes.Polygon, shapes.Airfoil, shapes.Open)
_SOLID = (
    shapes.Box,
    shapes.Sphere,
    shapes.Cylinder,
    shapes.Extrude,
    shapes.Revolve,
    shapes.File,
    shapes.Open,
)
_Kind = TypeVar("_Kind")
_POINT_KEYS = ("from_", "to", "centre", "near", "at", "points")


class Unsteady(Part):
    end: values.Time | None = None
    """With none, the flow is followed until its time averages have settled."""


def _time_kind(given: Any) -> str:
    return "<word>" if isinstance(given, str) else "<span>"


class Physics(Part):
    """What is left out is derived, and each choice is recorded with its reason."""

    gravity: values.Gravity | None = None
    time: (
        Annotated[
            Annotated[Literal["steady", "unsteady"], BeforeValidator(keyword), Tag("<word>")]
            | Annotated[Unsteady, Tag("<span>")],
            Discriminator(_time_kind),
        ]
        | None
    ) = None
    turbulence: Annotated[str, Field(max_length=60)] | None = None
    """`laminar`, `turbulent`, or a model's name such as kOmegaSST."""
    radiation: bool | None = None
    """`false` says that it is to be left out. The compiler solves none."""

    @property
    def end_time(self) -> float | None:
        return self.time.end if isinstance(self.time, Unsteady) else None

    @property
    def gravity_size(self) -> float:
        return math.hypot(*self.gravity or ())


class MeshOptions(Part):
    """For experts, and never needed."""

    cells: Annotated[int, values.Positive] | None = None
    """About how many cells the answer is to be taken on. Coarser copies give its band."""
    size: values.Size | None = None
    """The same, by the size of a typical cell."""
    max_cells: Annotated[int, values.Positive] | None = None
    """No level of the mesh gets more."""
    y_plus: Annotated[values.Number, values.Positive] | None = None
    """Of the cells on walls, in turbulent flow. Under 5 resolves the wall, and 30 or more models it."""
    layers: Annotated[int, Field(ge=0, le=100)] | None = None
    """Of thin cells on the walls of a mesh that is not made of blocks."""


def _as_text(given: Any) -> Any:
    if isinstance(given, bool):
        return "yes" if given else "no"
    return str(given) if isinstance(given, int | float) else given


class Override(Part):
    """An entry that is set in the compiled case."""

    file: str
    entry: str
    """Keys joined by /."""
    value: Annotated[str, BeforeValidator(_as_text)]


class Problem(Part):
    """A flow problem. A value is a number in SI units, or text with a unit."""

    version: int = FORMAT_VERSION
    title: Annotated[str, BeforeValidator(_as_text), Field(max_length=500)] = ""
    dimensions: Dimensions
    """2d is x and y, for each metre of depth. Axisymmetric has x as the axis and y as the radius."""
    length_unit: str = "m"
    """Of lengths that are given as bare numbers. A loaded problem holds metres."""
    regions: dict[Name, Region] = Field(min_length=1, max_length=MAX_PARTS)
    zones: dict[Name, Zone] = Field(default={}, max_length=MAX_PARTS)
    boundaries: dict[Name, Boundary] = Field(default={}, max_length=MAX_PARTS)
    """Faces that none of them picks are no-slip, adiabatic walls."""
    physics: Physics = Physics()
    answers: dict[Name, Answer] = Field(default={}, max_length=MAX_PARTS)
    accuracy: values.Accuracy = DEFAULT_ACCURACY
    """The numerical uncertainty that each answer may have."""
    mesh: MeshOptions = MeshOptions()
    overrides: tuple[Override, ...] = Field(default=(), max_length=MAX_PARTS)
    sources: Sources = Field(default={})
    """Written by Foam-Agent: what was stated, looked up, derived or assumed."""

    @model_validator(mode="wrap")
    @classmethod
    def _in_metres(cls, given: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(given, dict):
            return handler(given)
        top = {keyword(key): value for key, value in given.items()}
        if (version := str(top.get("version"))).isdecimal() and int(version[:9]) > FORMAT_VERSION:
            raise MistakeError("this file is for a newer Foam-Agent. Upgrade to open it", "version")
        rest = {key: value for key, value in given.items() if keyword(key) != "length_unit"}
        with values.bare_lengths_in(top.get("length_unit") or "m"):
            return handler(rest)

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        for place, part in parts_of(self):
            self._check_dimensions(place, part)
        self._check_names()
        return self

    @property
    def shape_names(self) -> list[str]:
        """The names by which the faces of the regions' shapes can be picked."""
        names = []
        for region in self.regions.values():
            for shape in (region.shape, *region.plus, *region.minus):
                ends = (".start", ".end", ".side") if isinstance(shape, shapes.Cylinder) else ()
                names += [f"{shape.name}{end}" for end in ("", *ends) if shape.name]
        return names

    @property
    def has_wind(self) -> bool:
        return any(stream.wind for stream in self.boundaries_of(FreeStream).values())

    def boundaries_of(self, *kinds: type[_Kind]) -> dict[str, _Kind]:
        return {name: one for name, one in self.boundaries.items() if isinstance(one, kinds)}

    def zones_of(self, kind: type[_Kind]) -> dict[str, _Kind]:
        return {name: zone for name, zone in self.zones.items() if isinstance(zone, kind)}

    def with_physics(self, **changes: object) -> Self:
        return self.model_copy(update={"physics": self.physics.model_copy(update=changes)})

    def _check_dimensions(self, place: Place, part: BaseModel) -> None:
        is_flat = self.dimensions != "3d" or "profile" in place
        where = "a profile" if "profile" in place else f"a {self.dimensions} problem"
        allowed = _FLAT if is_flat else _SOLID
        if isinstance(part, shapes.Placed) and not isinstance(part, allowed):
            types = [kind.model_fields["type"].default for kind in allowed]
            raise MistakeError(f"{where} has no {part.type}. {nearest(part.type, types)}", *place, "type")
        if isinstance(part, shapes.Open) and place[0] != "regions":
            raise MistakeError("only a region's own shape can be open", *place, "type")
        for key in _POINT_KEYS:
            found = getattr(part, key, None)
            for point in found if key == "points" and found else [found]:
                if not (isinstance(point, tuple) and isinstance(point[0], float | int)):
                    continue
                if len(point) != (2 if is_flat else 3) and not (is_flat and point[2] == 0 and key != "to"):
                    wanted = "two components, x and y" if is_flat else "three components"
                    raise MistakeError(f"a point of {where} has {wanted}", *place, key.removesuffix("_"))
        if isinstance(part, Rotation) and self.dimensions == "3d" and not part.axis:
            raise MistakeError("a rotation in 3D needs its axis", *place)

    def _check_names(self) -> None:
        # The names inside a CAD file are known only once it has been read.
        has_files = any(isinstance(part, shapes.File) for _, part in parts_of(self))
        sides = SIDES if self.dimensions == "3d" else SIDES[:4]
        is_open = any(isinstance(region.shape, shapes.Open) for region in self.regions.values())
        selectors = [*sides, *self.shape_names, *([OUTSIDE] if is_open else [])]
        of_regions = [f"{region}.{side}" for region in self.regions for side in sides]
        for name, boundary in self.boundaries.items():
            for selector in boundary.selectors:
                if isinstance(selector, str) and selector not in selectors + of_regions and not has_files:
                    choices = of_regions + selectors if "." in selector else selectors
                    raise _unknown(selector, "face", choices, "boundaries", name, "at")
        faces = [*self.boundaries, *self.shape_names]
        for name, answer in self.answers.items():
            for key, face in faces_named(answer).items():
                if face not in faces and not has_files:
                    raise _unknown(face, "boundary or shape", faces, "answers", name, key)
            if isinstance(answer, Statistic) and answer.region not in (None, *self.regions):
                raise _unknown(answer.region, "region", list(self.regions), "answers", name, "region")
            if isinstance(answer, Centroid) and answer.zone not in (fills := list(self.zones_of(Fill))):
                raise _unknown(answer.zone, "zone of type fill", fills, "answers", name, "zone")


def _unknown(name: object, noun: str, choices: list[str], *place: str) -> MistakeError:
    return MistakeError(f"'{str(name)[:70]}' names no {noun}. {nearest(name, choices)}", *place)


def parts_of(value: object, place: Place = ()) -> Iterator[tuple[Place, BaseModel]]:
    """Every part within a value, with the keys that lead to it."""
    if isinstance(value, BaseModel):
        yield place, value
        for name, field in type(value).model_fields.items():
            yield from parts_of(getattr(value, name), (*place, field.alias or name))
    elif isinstance(value, dict | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from parts_of(item, (*place, key))
