"""A problem with all that has been worked out about it, from which each level's case is written."""

from pydantic import BaseModel

from foam_agent.build.compiler.drive import boundary_of, no_slip_walls
from foam_agent.build.compiler.regime import Regime
from foam_agent.build.compiler.thermal.heating import is_heated
from foam_agent.build.compiler.thermal.state import Heat
from foam_agent.geometry.faces import Geometry
from foam_agent.geometry.regions import region_alone
from foam_agent.meshing.resolution import Resolution
from foam_agent.problem.boundaries import Boundary
from foam_agent.problem.model import Problem
from foam_agent.problem.regions import Porous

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
        return [] if self.regime.fluid.is_inviscid else no_slip_walls(self.problem, self.geometry)

    @property
    def heat(self) -> Heat:
        assert self.regime.heat
        return self.regime.heat

    @property
    def is_fluid(self) -> bool:
        """Of one of the `parts`."""
        return self.heat.material.is_fluid

    @property
    def parts(self) -> dict[str, "Setup"]:
        """With heat, each region as a setup of its own, by its name in the case. A lone region has none."""
        parts = {}
        for name, regime in self.regime.regions.items():
            problem, geometry = region_alone(self.problem, self.geometry, name)
            parts[name if self.geometry.regions else ""] = self.model_copy(
                update={"problem": problem, "geometry": geometry, "regime": regime}
            )
        return parts

    @property
    def presses_on_bed(self) -> bool:
        """Whether a stated pressure drives the flow through a porous zone."""
        entries = (self.boundaries[name] for name in self.regime.drive.speeds)
        is_pressed = any(one.type == "opening" or getattr(one, "stated_pressure", None) for one in entries)
        return self.regime.physics == "incompressible" and bool(self.problem.zones_of(Porous)) and is_pressed

    @property
    def annotated(self) -> Problem:
        """The problem, with the notes on all that was looked up, derived and assumed."""
        return self.problem.model_copy(update={"sources": self.regime.sources | self.problem.sources})

    @property
    def _refined_walls(self) -> list[str]:
        """In an inviscid gas, shocks and expansions start at walls with slip."""
        if fluids := [part for part in self.parts.values() if part.is_fluid]:
            heated = (name for part in fluids for name, one in part.boundaries.items() if is_heated(one))
            return list(dict.fromkeys([*(wall for part in fluids for wall in part.walls), *heated]))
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
                "keeps_wall_cell": regime.wall_functions and not regime.phases,
                "even_cell": regime.phases and regime.phases.cell,
                "developed_inlets": [
                    name
                    for name, one in self.boundaries.items()
                    if one.type == "inlet" and one.pressure and regime.physics == "incompressible"
                ],
                "walls": self._refined_walls,
                "stream": drive.stream if drive.body else None,
                "sheds": bool(drive.body) and not regime.steady,
                "layers": self.problem.mesh.layers,
                "patch_types": {
                    name: _PATCH_TYPES.get(one.type, "patch") for name, one in self.boundaries.items()
                },
            }
        )
