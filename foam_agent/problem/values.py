"""A problem's values: a number in SI units, or text with a unit."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    WithJsonSchema,
)

from foam_agent.problem.fluids import ATMOSPHERE
from foam_agent.problem.unit_names import Datum, dimensions_of, unit_at
from foam_agent.problem.units import Quantity, find_quantities

_LARGEST, _SMALLEST = 1e30, 1e-30
_LONGEST_TEXT = 80
_NUMBER_OR_TEXT = WithJsonSchema({"type": ["number", "string"]})

_metres_per_unit: ContextVar[float] = ContextVar("metres_per_unit", default=1.0)


@contextmanager
def bare_lengths_in(unit: object) -> Iterator[None]:
    """While a problem is validated, a length with no unit is in this one."""
    name = str(unit).strip()
    found = unit_at(name, 0)
    if not found or found[1] != len(name) or found[0].si != "m":
        raise ValueError(f"'{name[:_LONGEST_TEXT]}' is not a unit of length, such as m, mm or inch")
    token = _metres_per_unit.set(found[0].factor)
    try:
        yield
    finally:
        _metres_per_unit.reset(token)


def _quantity(given: object, noun: str, si: str) -> Quantity:
    example = f"1 {si}" if si != "1" else "0.5"
    if isinstance(given, bool) or not isinstance(given, int | float | str):
        raise ValueError(f"{noun} is needed here, such as {example}")
    if not isinstance(given, str):
        if not abs(given) < _LARGEST or 0 < abs(given) < _SMALLEST:
            raise ValueError(f"{noun} must be a finite number of a physical size")
        return Quantity(0, 0, (float(given),), (float(given),))
    text = " ".join(given.split())[:_LONGEST_TEXT]
    found = find_quantities(text)
    if len(found) != 1 or found[0].shape != "scalar" or (found[0].start, found[0].end) != (0, len(text)):
        raise ValueError(f"'{text}' is not {noun} with a known unit, such as {example}")
    if found[0].doubt:
        raise ValueError(found[0].doubt)
    if found[0].unit and not _measures(found[0].unit, si):
        raise ValueError(f"'{text}' is in {found[0].unit}, but {noun} is needed here, such as {example}")
    _quantity(found[0].value, noun, si)
    return found[0]


def _measures(unit: str, si: str) -> bool:
    # An angle has no dimensions, yet is no pure number.
    return dimensions_of(unit) == dimensions_of(si) and ("rad" in unit) == ("rad" in si)


def _in(si: str, noun: str) -> BeforeValidator:
    return BeforeValidator(lambda given: _quantity(given, noun, si).value)


def _length(given: object) -> float:
    found = _quantity(given, "a length", "m")
    return found.value if found.unit else float(f"{found.value * _metres_per_unit.get():.15g}")


def _angle(given: object) -> float:
    found = _quantity(given, "an angle", "rad")
    if not found.unit and found.value:
        raise ValueError(f"an angle needs its unit: write {found.value:g} deg or {found.value:g} rad")
    return found.value


def _angular_speed(given: object) -> float:
    if isinstance(given, str) and (turns := re.fullmatch(r"(.+?) ?hz", given.strip(), re.IGNORECASE)):
        given = f"{turns[1]} rev/s"
    return _quantity(given, "a speed of rotation", "rad/s").value


def _above_absolute_zero(kelvin: float) -> float:
    if kelvin <= 0:
        raise ValueError(
            "a temperature must be above 0 K. A bare number is in kelvin: write 20 degC for 20 °C"
        )
    return kelvin


def _consistency(given: object) -> float:
    """Its unit holds the power law's index, as in Pa s^n or Pa s^0.5."""
    if isinstance(given, str):
        given = re.sub(r"(?<=s)(?:\^|\*\*)?(?:[nⁿ]|\d*\.\d+)\s*$", "", given, flags=re.IGNORECASE)
    return _quantity(given, "a consistency", "Pa*s").value


@dataclass(frozen=True)
class StatedPressure:
    pascals: float
    datum: Datum | None = None
    """None where the text does not say. It is then gauge, except in a compressible gas."""

    @property
    def gauge(self) -> float:
        return self.pascals - ATMOSPHERE if self.datum == "absolute" else self.pascals

    @property
    def absolute(self) -> float:
        return self.pascals + ATMOSPHERE if self.datum == "gauge" else self.pascals


def _pressure(given: object) -> StatedPressure:
    if isinstance(given, StatedPressure):
        return given
    found = _quantity(given, "a pressure", "Pa")
    if found.datum == "absolute" and found.value <= 0:
        raise ValueError("an absolute pressure must be above zero")
    return StatedPressure(found.value, found.datum)


def _pressure_text(pressure: StatedPressure) -> float | str:
    return f"{pressure.pascals:.12g} Pa {pressure.datum}" if pressure.datum else pressure.pascals


def _components(given: Any) -> Any:
    if not isinstance(given, list | tuple) or len(given) not in (2, 3):
        hint = " A decimal comma splits a number in a list: write 0.5." if isinstance(given, list) else ""
        raise ValueError(f"two or three components are needed here, such as [1, 0] or [1, 0, 0].{hint}")
    return given


def _not_zero(vector: tuple[float, ...]) -> tuple[float, ...]:
    if not math.hypot(*vector):
        raise ValueError("a direction cannot be zero")
    return vector


Positive = Field(gt=0)
NotNegative = Field(ge=0)

Number = Annotated[float, _in("1", "a number"), _NUMBER_OR_TEXT]
Length = Annotated[float, BeforeValidator(_length), _NUMBER_OR_TEXT]
Area = Annotated[float, Positive, _in("m^2", "an area"), _NUMBER_OR_TEXT]
Angle = Annotated[
    float,
    BeforeValidator(_angle),
    PlainSerializer(lambda angle: f"{math.degrees(angle):.10g} deg"),
    WithJsonSchema({"type": "string"}),
]
Time = Annotated[float, Positive, _in("s", "a time"), _NUMBER_OR_TEXT]
Speed = Annotated[float, _in("m/s", "a speed"), _NUMBER_OR_TEXT]
AngularSpeed = Annotated[float, BeforeValidator(_angular_speed), _NUMBER_OR_TEXT]
Acceleration = Annotated[float, _in("m/s^2", "an acceleration"), _NUMBER_OR_TEXT]
FlowRate = Annotated[float, Positive, _in("m^3/s", "a flow rate"), _NUMBER_OR_TEXT]
MassFlowRate = Annotated[float, Positive, _in("kg/s", "a mass flow rate"), _NUMBER_OR_TEXT]
Pressure = Annotated[
    StatedPressure, PlainValidator(_pressure), PlainSerializer(_pressure_text), _NUMBER_OR_TEXT
]
Stress = Annotated[float, NotNegative, _in("Pa", "a stress"), _NUMBER_OR_TEXT]
Temperature = Annotated[
    float, _in("K", "a temperature"), AfterValidator(_above_absolute_zero), _NUMBER_OR_TEXT
]
Density = Annotated[float, Positive, _in("kg/m^3", "a density"), _NUMBER_OR_TEXT]
Viscosity = Annotated[float, NotNegative, _in("Pa*s", "a dynamic viscosity"), _NUMBER_OR_TEXT]
KinematicViscosity = Annotated[float, NotNegative, _in("m^2/s", "a kinematic viscosity"), _NUMBER_OR_TEXT]
Consistency = Annotated[float, Positive, BeforeValidator(_consistency), _NUMBER_OR_TEXT]
Conductivity = Annotated[float, Positive, _in("W/m/K", "a thermal conductivity"), _NUMBER_OR_TEXT]
HeatCapacity = Annotated[float, Positive, _in("J/kg/K", "a specific heat"), _NUMBER_OR_TEXT]
Expansion = Annotated[float, _in("1/K", "a coefficient of expansion"), _NUMBER_OR_TEXT]
SurfaceTension = Annotated[float, NotNegative, _in("N/m", "a surface tension"), _NUMBER_OR_TEXT]
Power = Annotated[float, _in("W", "a power"), _NUMBER_OR_TEXT]
HeatFlux = Annotated[float, _in("W/m^2", "a heat flux"), _NUMBER_OR_TEXT]
HeatDensity = Annotated[float, _in("W/m^3", "a power per volume"), _NUMBER_OR_TEXT]
HeatTransfer = Annotated[float, Positive, _in("W/m^2/K", "a heat transfer coefficient"), _NUMBER_OR_TEXT]

Size = Annotated[Length, Positive]
Point = Annotated[tuple[Length, ...], BeforeValidator(_components)]
Velocity = Annotated[tuple[Speed, ...], BeforeValidator(_components)]
Gravity = Annotated[tuple[Acceleration, ...], BeforeValidator(_components)]


def _named_axis(given: Any) -> Any:
    """`x` or `-y` stands for that axis."""
    if isinstance(given, str) and (axis := re.fullmatch(r"([-+]?)([xyz])", given.strip().lower())):
        return [float(f"{axis[1]}1") if name == axis[2] else 0.0 for name in "xyz"]
    return _components(given)


Direction = Annotated[
    tuple[Number, ...],
    BeforeValidator(_named_axis),
    AfterValidator(_not_zero),
    WithJsonSchema({"type": ["array", "string"], "items": {"type": "number"}}),
]


def in_space(vector: tuple[float, ...]) -> tuple[float, float, float]:
    """A point or vector of the x-y plane gets its z of zero."""
    return vector[0], vector[1], vector[2] if len(vector) > 2 else 0.0


def unit_vector(vector: tuple[float, ...]) -> tuple[float, float, float]:
    return in_space(tuple(part / math.hypot(*vector) for part in vector))


def _share(accuracy: float) -> float:
    if not 1e-4 <= accuracy <= 0.5:
        raise ValueError("the accuracy is a share from 0.01% to 50%. Write 2% or 0.02")
    return accuracy


Accuracy = Annotated[Number, AfterValidator(_share)]
