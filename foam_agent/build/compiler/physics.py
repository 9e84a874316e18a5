"""Each kind of physics is one module. This is what they have in common, and the table of them."""

from typing import Protocol

from foam_agent.build.compiler import incompressible
from foam_agent.build.compiler.coverage import physics_of, refuse_uncovered
from foam_agent.build.compiler.free_surface import case as free_surface
from foam_agent.build.compiler.gas import case as gas
from foam_agent.build.compiler.regime import Observed, PhysicsName, Regime
from foam_agent.build.compiler.setup import Setup
from foam_agent.build.compiler.thermal import case as thermal
from foam_agent.geometry.faces import Geometry
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.script import Script
from foam_agent.problem.model import Problem


class Physics(Protocol):
    def regime_for(self, problem: Problem, geometry: Geometry, observed: Observed) -> Regime:
        """Raises ProblemRefusedError for what this physics cannot solve."""

    def script_for(self, setup: Setup) -> Script:
        """Its steps. Those of the mesh stage follow the mesher's own."""

    def input_files(self, setup: Setup, case: Case, mesh: PolyMesh, factor: float) -> list[Change]:
        """All that the solver reads, for the mesh that the case now has."""


PHYSICS: dict[PhysicsName, Physics] = {
    "incompressible": incompressible,
    "thermal": thermal,
    "compressible": gas,
    "free_surface": free_surface,
}


def set_up(problem: Problem, geometry: Geometry, observed: Observed | None = None) -> Setup:
    """The physics may change on the way: a gas that turns out to be fast is solved as compressible."""
    refuse_uncovered(problem)
    physics, observed = physics_of(problem), observed or Observed()
    if physics == "thermal" and gas.is_fast_and_unheated(problem, geometry):
        # The incompressible physics finds that the gas is fast, and passes it to the compressible one.
        physics = "incompressible"
    regime = PHYSICS[physics].regime_for(problem, geometry, observed)
    return Setup(problem=problem, geometry=geometry, regime=regime)
