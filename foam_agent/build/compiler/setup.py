"""A problem with all that has been worked out about it, from which each level's case is written."""

from pydantic import BaseModel

from foam_agent.build.compiler.drive import boundary_of, gripping_walls
from foam_agent.build.compiler.regime import Regime
from foam_agent.geometry.faces import Geometry
from foam_agent.meshing.resolution import Resolution
from foam_agent.problem.boundaries import Boundary
from foam_agent.problem.model import Problem

_PATCH_TYPES = {"wall": "wall", "symmetry": "symmetry", "periodic": "cyclic"}


class Setup(BaseModel, frozen=True):
    problem: Problem
    geometry: Geometry
    regime: Regime

    @property
    def boundaries(self) -> dict[str, Boundary]:
        """For every patch."""
        return {patch: boundary_of(self.problem, self.geometry, patch) for patch in self.geometry.patches}

    @property
    def walls(self) -> list[str]:
        """Those on which the fluid does not slip."""
        return [] if self.regime.fluid.is_inviscid else gripping_walls(self.problem, self.geometry)

    @property
    def annotated(self) -> Problem:
        """The problem, with the notes on all that was looked up, derived and assumed."""
        return self.problem.model_copy(update={"sources": self.regime.sources | self.problem.sources})

    @property
    def _refined_walls(self) -> list[str]:
        """In an inviscid gas, shocks and expansions start at walls with slip."""
        if self.regime.gas and self.regime.fluid.is_inviscid:
            return [name for name, one in self.boundaries.items() if one.type == "wall"]
        return self.walls

    def resolution(self, factor: float) -> Resolution:
        regime, drive = self.regime, self.regime.drive
        return Resolution.model_validate(
            {
                "factor": factor,
                "length": drive.length,
                "reynolds": regime.reynolds,
                "wall_cell": regime.wall_cell,
                "keeps_wall_cell": regime.wall_functions,
                "walls": self._refined_walls,
                "stream": drive.stream if drive.body else None,
                "sheds": bool(drive.body) and not regime.steady,
                "layers": self.problem.mesh.layers,
                "patch_types": {
                    name: _PATCH_TYPES.get(one.type, "patch") for name, one in self.boundaries.items()
                },
            }
        )
