"""A fluid's properties: those that the problem states, and the rest looked up by its name."""

from pydantic import BaseModel

from foam_agent.problem.file import ProblemRefusedError, dotted
from foam_agent.problem.fluids import fluid_names, fluid_properties
from foam_agent.problem.materials import Bingham, Fluid, PowerLaw
from foam_agent.problem.parts import Place, nearest
from foam_agent.problem.sources import Sources, assumed, looked_up

DENSEST_GAS = 100
"""In kg/m3. It tells a gas from a liquid where a fluid is given only by its properties."""


class Properties(BaseModel, frozen=True):
    density: float | None
    """None where only a kinematic viscosity is known. Pressures and forces are then per unit of density."""
    kinematic_viscosity: float
    """Zero for an inviscid fluid, and for one with a rheology."""
    rheology: PowerLaw | Bingham | None = None
    sound_speed: float | None = None
    """Of a named gas."""
    pressure: float | None = None
    """Absolute. That at which a named fluid was looked up."""

    @property
    def is_inviscid(self) -> bool:
        return not (self.kinematic_viscosity or self.rheology)

    @property
    def is_gas(self) -> bool:
        return bool(self.sound_speed or (self.density and self.density < DENSEST_GAS))

    def viscosity_at(self, shear_rate: float) -> float:
        """Kinematic."""
        law, density = self.rheology, self.density or 1.0
        if isinstance(law, PowerLaw):
            return float(law.consistency * shear_rate ** (law.index - 1) / density)
        if isinstance(law, Bingham):
            return (law.plastic_viscosity + law.yield_stress / shear_rate) / density
        return self.kinematic_viscosity


def properties_of(fluid: Fluid, place: Place, temperature: float | None, sources: Sources) -> Properties:
    """`temperature` is that of the boundaries, for a fluid that states none. Notes go into `sources`."""
    key = dotted(place)
    density, dynamic, sound_speed, pressure = fluid.density, fluid.viscosity, None, None
    has_viscosity = bool(fluid.given("viscosity", "kinematic_viscosity", "rheology"))
    if fluid.name:
        temperature = fluid.temperature or temperature
        found = fluid_properties(fluid.name, temperature, fluid.pressure and fluid.pressure.absolute)
        if found is None and not (has_viscosity and (density or fluid.kinematic_viscosity is not None)):
            raise ProblemRefusedError(unknown_fluid(fluid.name, "density and viscosity"), *place, "name")
        if found:
            state = f"{fluid.name} at {found.temperature - 273.15:.4g} °C and {found.pressure:.6g} Pa"
            state += ", from CoolProp"
            if temperature is None:
                sources[f"{key}.temperature"] = assumed(f"{found.temperature:.5g} K")
            if density is None:
                density = found.density
                sources[f"{key}.density"] = looked_up(f"{density:.5g} kg/m3", state)
            if not has_viscosity:
                dynamic = found.dynamic_viscosity
                sources[f"{key}.viscosity"] = looked_up(f"{dynamic:.5g} Pa s", state)
            pressure = found.pressure
            sound_speed = None if found.liquid else (1.4 * found.pressure / found.density) ** 0.5
    kinematic = fluid.kinematic_viscosity or (dynamic / density if dynamic and density else 0.0)
    return Properties(
        density=density,
        kinematic_viscosity=kinematic,
        rheology=fluid.rheology,
        sound_speed=sound_speed,
        pressure=pressure,
    )


def unknown_fluid(name: str, needed: str) -> str:
    names = fluid_names()
    if name.lower() in map(str.lower, names):
        return f"there are no data for {name} at that temperature and pressure. State its {needed}."
    return f"'{name}' is no known fluid. State its {needed}, or rename it. " + nearest(name, names)
