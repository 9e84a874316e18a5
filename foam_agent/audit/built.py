"""A problem beside its finished case, and how one value of each is compared."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from foam_agent.checks.subject import same, shown
from foam_agent.geometry.faces import Geometry
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.expansion import Tree
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.inputs import in_region
from foam_agent.openfoam.mesh import Patch, PolyMesh
from foam_agent.problem.boundaries import Boundary
from foam_agent.problem.fluids import ATMOSPHERE, fluid_properties
from foam_agent.problem.ledger import Status
from foam_agent.problem.materials import Fluid
from foam_agent.problem.model import Problem
from foam_agent.problem.regions import Fill
from foam_agent.problem.values import StatedPressure

TRANSPORT, FRAMES = "constant/transportProperties", "constant/MRFProperties"


@dataclass(frozen=True)
class Found:
    """One value of the problem, beside what the case holds in its place."""

    key: str
    wanted: str
    where: str
    found: str
    status: Status

    def at_worst_a_doubt(self) -> "Found":
        """For what the mesh or the solve decides, which no repair of the case can mend."""
        return self if self.status == "confirmed" else replace(self, status="unconfirmed")


def checked(key: str, wanted: str, where: str, found: str, holds: bool) -> Found:
    return Found(key, wanted, where, found, "confirmed" if holds else "unmet")


def compared(
    key: str, wanted: object, found: object, unit: str, where: str, tolerance: float = 1e-5
) -> Found:
    """For numbers and vectors."""
    target = np.array(wanted, dtype=float)
    if found is None:
        return Found(key, shown(target, unit), where, "nothing", "unmet")
    held = np.array(found, dtype=float)
    return checked(key, shown(target, unit), where, shown(held, unit), same(held, target, tolerance))


def properties(
    fluid: Fluid, temperature: float | None, pressure: float | None
) -> tuple[float | None, float | None]:
    """The density and the kinematic viscosity."""
    named = fluid_properties(fluid.name, temperature, pressure) if fluid.name else None
    density = fluid.density or (named.density if named else None)
    dynamic = named.dynamic_viscosity if named and fluid.viscosity is None else fluid.viscosity
    if fluid.kinematic_viscosity is not None or dynamic is None:
        return density, fluid.kinematic_viscosity
    return density, dynamic and dynamic / (density or 1)


def stated_pressures(boundary: Boundary) -> dict[str, StatedPressure]:
    return {
        word: stated for word in ("pressure", "total_pressure") if (stated := getattr(boundary, word, None))
    }


@dataclass(frozen=True)
class Built:
    problem: Problem
    geometry: Geometry
    case: Case
    mesh: PolyMesh
    region: str = ""
    """In a case with several, the one that the rest describes."""

    @property
    def whole(self) -> float:
        """From the mesh's slab or wedge to a metre of depth or the full circle."""
        points = self.mesh.points
        if self.problem.dimensions == "axisymmetric":
            return math.pi * float(points[:, 1].max() / points[:, 2].max())
        return 1 / float(np.ptp(points[:, 2])) if self.problem.dimensions == "2d" else 1.0

    @property
    def fluid(self) -> tuple[str, Fluid]:
        return next(
            (f"regions.{name}.fluid", one.fluid) for name, one in self.problem.regions.items() if one.fluid
        )

    @property
    def material(self) -> tuple[float | None, float | None]:
        """The density and the kinematic viscosity that the problem means."""
        fluid = self.fluid[1]
        stated = (getattr(boundary, "temperature", None) for boundary in self.problem.boundaries.values())
        temperature = fluid.temperature or next(filter(None, stated), None)
        return properties(fluid, temperature, self.pressure)

    @property
    def pressure(self) -> float | None:
        """The absolute one at which the fluid is looked up: its own, or else that where it leaves."""
        if stated := self.fluid[1].pressure:
            return stated.absolute
        exits = [
            one
            for one in self.problem.boundaries.values()
            if one.type in ("outlet", "free_stream", "opening")
        ]
        level = getattr(min(exits, key=lambda one: one.type != "outlet", default=None), "pressure", None)
        return ambient if (ambient := ATMOSPHERE + (level.gauge if level else 0)) > 0 else None

    @property
    def is_inviscid(self) -> bool:
        """With a fill, both fluids must be."""
        fluids = [
            self.fluid[1],
            *(zone.fluid for zone in self.problem.zones.values() if isinstance(zone, Fill)),
        ]
        return all(0 in (fluid.viscosity, fluid.kinematic_viscosity) for fluid in fluids)

    def starting_temperature(self) -> Iterator[Found]:
        name, region = next(iter(self.problem.regions.items()))
        kind, material = ("fluid", region.fluid) if region.fluid else ("solid", region.solid)
        if material and material.temperature and getattr(self.problem.physics.time, "end", None):
            key, held = f"regions.{name}.{kind}.temperature", self._field("T").internal
            yield compared(key, material.temperature, held, "K", self.file("0", "T"))

    def file(self, folder: str, name: str) -> str:
        return in_region(folder, self.region, name)

    def condition(self, field: str, patch: Patch) -> Tree:
        return self._field(field).condition(patch) if self.case.has(self.file("0", field)) else {}

    def entry(self, field: str, patch: Patch, *keys: str) -> Floats | None:
        """The first of those entries that the patch's condition has."""
        condition = self.condition(field, patch)
        return next((self._field(field).array(condition[key]) for key in keys if key in condition), None)

    def _field(self, name: str) -> Field:
        return Field.read(self.case, self.case.path(self.file("0", name)))
