"""Boundaries: which faces they pick, and what holds there."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from foam_agent.problem import values
from foam_agent.problem.parts import MistakeError, Part, PlainType, keyword
from foam_agent.problem.shapes import Shape

SIDES = ("x_min", "x_max", "y_min", "y_max", "z_min", "z_max")
OUTSIDE = "outside"


class Near(Part):
    """The one face that is nearest to a point."""

    near: values.Point


class Within(Part):
    """The part of the boundary that lies inside a shape."""

    within: Shape


def _plain_selector(text: str) -> str:
    """Our own words may be in any letter case. A user's names stay as they are."""
    owner, dot, last = text.strip().rpartition(".")
    word = re.sub(r"^([xyz])(min|max)$", r"\1_\2", str(keyword(last)))
    is_ours = word in SIDES or word in (("start", "end", "side") if dot else (OUTSIDE,))
    return f"{owner}{dot}{word if is_ours else last}"


def _selector_kind(given: Any) -> str:
    if isinstance(given, dict):
        return "<within>" if "within" in map(keyword, given) else "<near>"
    return "<near>" if isinstance(given, Near) else "<within>" if isinstance(given, Within) else "<name>"


FaceName = Annotated[
    str, BeforeValidator(lambda given: _plain_selector(given) if isinstance(given, str) else given)
]
Selector = Annotated[
    Annotated[FaceName, Tag("<name>")] | Annotated[Near, Tag("<near>")] | Annotated[Within, Tag("<within>")],
    Discriminator(_selector_kind),
]


class Located(Part):
    type: str
    at: Annotated[
        Annotated[Selector, Tag("<one>")]
        | Annotated[tuple[Selector, ...], Field(min_length=1), Tag("<many>")],
        Discriminator(lambda given: "<many>" if isinstance(given, list | tuple) else "<one>"),
    ]
    """x_min to z_max, REGION.x_min, a shape's name, outside, {near: POINT}, {within: SHAPE}, or a list."""

    @property
    def selectors(self) -> tuple[str | Near | Within, ...]:
        return self.at if isinstance(self.at, tuple) else (self.at,)


class Inlet(Located):
    type: Literal["inlet"] = "inlet"
    speed: Annotated[values.Speed, values.Positive] | None = None
    """The mean, inward."""
    flow_rate: values.FlowRate | None = None
    """In 2D, for each metre of depth."""
    mass_flow_rate: values.MassFlowRate | None = None
    reynolds: Annotated[values.Number, values.Positive] | None = None
    """Sets the mean speed, from the inlet's hydraulic diameter."""
    pressure: values.Pressure | None = None
    total_pressure: values.Pressure | None = None
    mach: Annotated[values.Number, values.Positive] | None = None
    direction: values.Direction | None = None
    temperature: values.Temperature | None = None
    total_temperature: values.Temperature | None = None
    profile: Literal["uniform", "developed"] = "uniform"
    """`developed` is the fully developed flow of this fluid in this cross-section."""

    @model_validator(mode="after")
    def _has_one_drive(self) -> Self:
        drives = ("speed", "flow_rate", "mass_flow_rate", "reynolds", "total_pressure")
        self.require_one(*drives, "mach" if self.mach else "pressure")
        self.require_one("temperature", "total_temperature", or_none=True)
        if self.profile == "developed" and self.direction:
            raise MistakeError(
                "a developed flow enters square to its inlet, so it has no direction", "direction"
            )
        return self

    @property
    def stated_pressure(self) -> values.StatedPressure | None:
        """Static or total, since an inlet has at most one of them."""
        return self.pressure or self.total_pressure


class Outlet(Located):
    type: Literal["outlet"] = "outlet"
    pressure: values.Pressure | None = None
    """Zero gauge by default."""


class Rotation(Part):
    """Right-handed about its axis."""

    speed: values.AngularSpeed
    axis: values.Direction | None = None
    """By default z in 2D, and x where the problem is axisymmetric."""
    origin: values.Point = (0, 0, 0)


class Convection(Part):
    coefficient: values.HeatTransfer
    temperature: values.Temperature


class Wall(Located):
    type: Literal["wall"] = "wall"
    slip: bool = False
    roughness: Annotated[values.Length, values.NotNegative] | None = None
    """The height of sand grains with the same effect."""
    velocity: values.Velocity | None = None
    rotation: Rotation | None = None
    temperature: values.Temperature | None = None
    heat_flux: values.HeatFlux | None = None
    heat: values.Power | None = None
    convection: Convection | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        self.require_one("velocity", "rotation", or_none=True)
        self.require_one("temperature", "heat_flux", "heat", "convection", or_none=True)
        if self.slip and (gripping := self.given("roughness", "velocity", "rotation")):
            raise MistakeError(f"a wall with slip has no grip on the fluid, so no {gripping[0]}", gripping[0])
        return self


class Wind(Part):
    """The atmosphere's logarithmic profile."""

    height: values.Size
    """Where the wind has the stream's speed."""
    roughness: values.Size
    """The ground's aerodynamic roughness length."""


class FreeStream(Located):
    type: Literal["free_stream"] = "free_stream"
    speed: Annotated[values.Speed, values.Positive] | None = None
    reynolds: Annotated[values.Number, values.Positive] | None = None
    """Sets the speed, from an airfoil's chord or another body's width across the stream."""
    mach: Annotated[values.Number, values.Positive] | None = None
    angle: values.Angle | None = None
    """From x toward y."""
    direction: values.Direction | None = None
    wind: Wind | None = None
    pressure: values.Pressure | None = None
    temperature: values.Temperature | None = None

    @model_validator(mode="after")
    def _has_one_speed(self) -> Self:
        self.require_one("speed", "reynolds", "mach")
        self.require_one("angle", "direction", or_none=True)
        return self


class Symmetry(Located):
    type: Literal["symmetry"] = "symmetry"


class Opening(Located):
    """At ambient pressure. It lets fluid in and out."""

    type: Literal["opening"] = "opening"
    temperature: values.Temperature | None = None


class Periodic(Located):
    """`at` picks both sides, which must be shifted copies of each other."""

    type: Literal["periodic"] = "periodic"


Boundary = Annotated[
    Inlet | Outlet | Wall | FreeStream | Symmetry | Opening | Periodic, Field(discriminator="type"), PlainType
]
