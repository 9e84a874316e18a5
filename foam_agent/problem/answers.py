"""The numbers that a problem asks for."""

from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from foam_agent.problem import values
from foam_agent.problem.boundaries import FaceName
from foam_agent.problem.parts import MistakeError, Part, PlainType

FieldName = Literal[
    "pressure", "speed", "velocity", "velocity_x", "velocity_y", "velocity_z", "temperature",
    "density", "mach",
]  # fmt: skip
"""`velocity` is the same as `speed`."""


def _station_kind(given: Any) -> str:
    return "<name>" if isinstance(given, str) else "<point>"


Station = Annotated[
    Annotated[FaceName, Tag("<name>")] | Annotated[values.Point, Tag("<point>")], Discriminator(_station_kind)
]


class PressureDrop(Part):
    """Of the mean static pressure, between boundaries or points."""

    type: Literal["pressure_drop"] = "pressure_drop"
    from_: Station = Field(alias="from")
    to: Station
    total: bool = False
    """Of the total pressure instead, weighted by the flow: the loss between two ports of any size."""

    @model_validator(mode="after")
    def _has_two_ends(self) -> Self:
        if self.from_ == self.to:
            raise MistakeError("from and to are the same place", "to")
        if self.total and not (isinstance(self.from_, str) and isinstance(self.to, str)):
            raise MistakeError("a loss of total pressure is taken between two boundaries", "total")
        return self


class Flow(Part):
    """Positive in the direction that the boundary is meant for."""

    type: Literal["flow_rate", "mass_flow_rate"]
    through: FaceName


class Force(Part):
    """By the fluid on the wall."""

    type: Literal["force"] = "force"
    boundary: FaceName
    direction: values.Direction | None = None
    """By default, along the stream."""


class Power(Part):
    """That a turning wall puts into the fluid."""

    type: Literal["power"] = "power"
    boundary: FaceName


class Torque(Part):
    """By the fluid on the wall."""

    type: Literal["torque"] = "torque"
    boundary: FaceName
    axis: values.Direction | None = None
    origin: values.Point | None = None
    """By default, both are those of the wall's rotation."""


class Coefficient(Part):
    """Along or across the stream."""

    type: Literal["drag_coefficient", "lift_coefficient"]
    boundary: FaceName
    area: values.Area | None = None
    """By default the frontal one, or an airfoil's chord. In 2D, for each metre of depth."""
    up: values.Direction | None = None
    """In 3D, the side towards which lift counts, such as z. It is taken square to the stream.

    A body that is much larger from that side than from the front, as a wing is, then has its plan area.
    """


class Oscillation(Part):
    """Of a settled signal: the force across the stream on a boundary, or a field at a point."""

    type: Literal["strouhal", "period"]
    boundary: FaceName | None = None
    field: FieldName | None = None
    at: values.Point | None = None

    @model_validator(mode="after")
    def _has_a_signal(self) -> Self:
        self.require_one("boundary", "at")
        if self.at and not self.field:
            raise MistakeError("a point needs the field to watch there", "at")
        return self


class Reattachment(Part):
    """From the boundary's upstream end to where the first long bubble closes."""

    type: Literal["reattachment"] = "reattachment"
    boundary: FaceName


class Friction(Part):
    """The mean size of the shear stress on a wall, or from that, Darcy's factor of a straight duct."""

    type: Literal["wall_shear", "friction_factor"]
    boundary: FaceName


class Statistic(Part):
    """A mean over a boundary that fluid crosses is flow-weighted. With no place, the whole domain counts."""

    type: Literal["mean", "maximum", "minimum"]
    field: FieldName
    boundary: FaceName | None = None
    region: str | None = None

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        self.require_one("boundary", "region", or_none=True)
        return self


class Probe(Part):
    type: Literal["probe"] = "probe"
    field: FieldName
    at: values.Point


class HeatAnswer(Part):
    """Positive into the domain."""

    type: Literal["heat_flow", "nusselt", "heat_transfer_coefficient"]
    boundary: FaceName


class Centroid(Part):
    """Of a fill, at the end."""

    type: Literal["centroid"] = "centroid"
    zone: str
    along: values.Direction


AnyAnswer = (
    PressureDrop | Flow | Force | Torque | Coefficient | Oscillation | Reattachment | Statistic | Probe
    | HeatAnswer | Centroid | Power | Friction
)  # fmt: skip
Answer = Annotated[AnyAnswer, Field(discriminator="type"), PlainType]


def is_about_heat(answer: AnyAnswer) -> bool:
    return isinstance(answer, HeatAnswer) or getattr(answer, "field", "") == "temperature"


def faces_named(answer: AnyAnswer) -> dict[str, str]:
    """The boundaries and named faces that an answer refers to, by key."""
    found = {key: getattr(answer, key, None) for key in ("boundary", "through", "from_", "to")}
    return {key.removesuffix("_"): name for key, name in found.items() if isinstance(name, str)}


def points_named(answer: AnyAnswer) -> dict[str, tuple[float, ...]]:
    found = {key: getattr(answer, key, None) for key in ("at", "from_", "to")}
    return {key.removesuffix("_"): point for key, point in found.items() if isinstance(point, tuple)}
