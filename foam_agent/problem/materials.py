"""Fluids and solids, by name or by their properties. A stated property overrides a looked-up one."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from foam_agent.problem import values
from foam_agent.problem.parts import MistakeError, Part, PlainType


class PowerLaw(Part):
    """The shear stress is consistency * rate^index."""

    type: Literal["power_law"] = "power_law"
    consistency: values.Consistency
    index: Annotated[values.Number, Field(gt=0, le=3)]


class Bingham(Part):
    type: Literal["bingham"] = "bingham"
    yield_stress: values.Stress
    plastic_viscosity: Annotated[values.Viscosity, values.Positive]


class IdealGas(Part):
    gamma: Annotated[values.Number, Field(gt=1)]
    gas_constant: values.HeatCapacity


class Material(Part):
    name: Annotated[str, Field(max_length=80)] | None = None
    """Such as water, air or aluminium. Its properties are looked up."""
    temperature: values.Temperature | None = None
    density: values.Density | None = None
    conductivity: values.Conductivity | None = None
    heat_capacity: values.HeatCapacity | None = None


class Solid(Material):
    @model_validator(mode="after")
    def _conducts(self) -> Self:
        if not self.given("name", "conductivity"):
            raise MistakeError("a solid needs a name or a conductivity")
        return self


class Fluid(Material):
    pressure: values.Pressure | None = None
    """At which a named fluid is looked up: absolute unless it says gauge, and one atmosphere by default."""
    viscosity: values.Viscosity | None = None
    """Dynamic. Zero means inviscid."""
    kinematic_viscosity: values.KinematicViscosity | None = None
    rheology: Annotated[PowerLaw | Bingham, Field(discriminator="type"), PlainType] | None = None
    expansion: values.Expansion | None = None
    ideal_gas: IdealGas | None = None

    @model_validator(mode="after")
    def _has_a_viscosity(self) -> Self:
        self.require_one("viscosity", "kinematic_viscosity", "rheology", or_none=self.name is not None)
        if (self.viscosity or self.rheology) and not self.given("name", "density", "ideal_gas"):
            raise MistakeError(
                f"a fluid with a {'rheology' if self.rheology else 'viscosity'} needs a density"
            )
        return self
