"""Regions of one material each, and the zones within them."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from foam_agent.problem import values
from foam_agent.problem.boundaries import Rotation
from foam_agent.problem.materials import Fluid, Solid
from foam_agent.problem.parts import MistakeError, Part, PlainType
from foam_agent.problem.shapes import Open, Shape

MAX_SHAPES = 500


class Region(Part):
    """Regions that touch exchange heat."""

    fluid: Fluid | None = None
    solid: Solid | None = None
    shape: Shape
    plus: tuple[Shape, ...] = Field(default=(), max_length=MAX_SHAPES)
    minus: tuple[Shape, ...] = Field(default=(), max_length=MAX_SHAPES)
    heat: values.Power | None = None
    heat_density: values.HeatDensity | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        self.require_one("fluid", "solid")
        self.require_one("heat", "heat_density", or_none=True)
        for key in ("plus", "minus"):
            for index, shape in enumerate(getattr(self, key)):
                if isinstance(shape, Open):
                    raise MistakeError("only a region's own shape can be open", key, index)
        if isinstance(self.shape, Open) and (self.plus or not self.minus):
            raise MistakeError(
                "an open shape is the space round the bodies in minus, and has no plus", "shape"
            )
        return self


class Porous(Part):
    type: Literal["porous"] = "porous"
    shape: Shape
    permeability: values.Area | None = None
    particle_diameter: values.Size | None = None
    """With a porosity, for a packed bed."""
    porosity: Annotated[values.Number, Field(gt=0, lt=1)] | None = None

    @model_validator(mode="after")
    def _resists(self) -> Self:
        self.require_one("permeability", "particle_diameter")
        if self.particle_diameter and not self.porosity:
            raise MistakeError("a bed of particles needs its porosity", "particle_diameter")
        return self


class Fill(Part):
    """A second fluid, where it is at the start."""

    type: Literal["fill"] = "fill"
    shape: Shape
    fluid: Fluid
    surface_tension: values.SurfaceTension | None = None


class Rotating(Part):
    type: Literal["rotating"] = "rotating"
    shape: Shape
    rotation: Rotation


Zone = Annotated[Porous | Fill | Rotating, Field(discriminator="type"), PlainType]
