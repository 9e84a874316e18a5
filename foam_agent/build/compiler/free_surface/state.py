"""Two fluids with a free surface between them."""

from pydantic import BaseModel

from foam_agent.build.compiler.fluid import Properties

FILL, AROUND = "fill", "around"
"""The solver's names for the fill's fluid and the region's."""
FRACTION = f"alpha.{FILL}"


class Phases(BaseModel, frozen=True):
    fill: Properties
    around: Properties
    surface_tension: float
    cell: float
    """The size of every cell on the coarsest level, since the surface may go anywhere."""

    @property
    def densities(self) -> tuple[float, float]:
        """The fill's, and the region's."""
        return self.fill.density or 0.0, self.around.density or 0.0
