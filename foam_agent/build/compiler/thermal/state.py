"""What has been worked out about the heat in one region."""

from pydantic import BaseModel

from foam_agent.build.compiler.thermal.materials import COLDEST, HOTTEST, Material

TURBULENT_RAYLEIGH = 1e9


class Heat(BaseModel, frozen=True):
    material: Material
    low: float
    high: float
    """The temperatures to expect: estimates at first, and then those of the coarsest solve."""
    rayleigh: float = 0.0
    about: str = "the height"
    """The length of the Rayleigh number, in words."""
    transition: float = TURBULENT_RAYLEIGH
    """The Rayleigh number from which natural convection is turbulent."""
    richardson: float = 0.0
    """Buoyancy against the inertia of a forced flow."""
    frequency: float = 0.0
    """At which a parcel of fluid would bob up and down, in rad/s."""
    is_natural: bool = False
    """Whether buoyancy alone drives the flow."""
    has_friction: bool = False
    """Whether the heat of the viscous stress is solved."""

    @property
    def is_buoyant(self) -> bool:
        return self.is_natural or self.richardson > 0.1

    @property
    def bounds(self) -> tuple[float, float]:
        """Far outside what is expected. They limit early iterations, and a gas is fitted over them."""
        material, reach = self.material, 5 * (self.high - self.low) + 100
        low, high = max(self.low - reach, self.low / 2, 2 * COLDEST), min(self.high + reach, HOTTEST / 2)
        dense = [
            each
            for each in material.temperatures
            if material.at("density", each) > material.at("density") / 8
        ]
        return (max(low, dense[0]), min(high, dense[-1])) if material.is_gas and dense else (low, high)

    def is_outgrown_by(self, found: "Heat") -> bool:
        """Whether the temperatures that were found come near bounds that could be wider."""
        (low, high), (lower, higher) = self.bounds, found.bounds
        is_colder = found.low < (low + self.low) / 2 and lower < low
        return is_colder or (found.high > (high + self.high) / 2 and higher > high)

    def summary(self, flow: str, regions: int) -> str:
        among = f" in {regions} regions" * (regions > 1)
        if not self.material.is_fluid:
            return f"conduction{among}"
        if self.is_natural:
            model = flow.partition(",")[0]
            return f"natural convection{among}: {model}, at Ra {self.rayleigh:.3g} on {self.about}"
        return f"{'mixed' if self.is_buoyant else 'forced'} convection{among}: {flow}"
