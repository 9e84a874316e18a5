"""A bound on the turbulent viscosity, which can run away while the residuals fall."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from foam_agent.checks.findings import Finding, doubt
from foam_agent.checks.reading import UNREADABLE
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.inputs import in_region
from foam_agent.openfoam.materials import State, materials
from foam_agent.openfoam.physics import fluid_regions
from foam_agent.openfoam.snapshot import MissingValuesError, Snapshot

USUAL_RATIO = 1e5
"""Wind and rivers pass this rightly, so the speed and size of the flow must be passed as well."""
_OUTLIERS = 1.0
"""The percentage of cells that may pass the bound, as a few do at a sharp corner."""


class EddyViscosity(NamedTuple):
    region: str
    ratio: float
    """The largest turbulent viscosity, over the fluid's own."""
    level: float
    bound: float


def eddy_viscosities(case: Case, folders: list[Path]) -> list[EddyViscosity]:
    found = []
    for now in (Snapshot(case, region, folders) for region in fluid_regions(case)):
        with suppress(MissingValuesError, *UNREADABLE):
            eddy, speed = now.cells("nut"), float(np.linalg.norm(now.cells("U"), axis=1).max())
            own = molecular_viscosity(now)
            size = float(np.ptp(np.concatenate([mesh.points for mesh in now.meshes.values()]), axis=0).max())
            # No eddy is larger than the domain or faster than the flow.
            bound = max(USUAL_RATIO * own, speed * size)
            level = float(np.percentile(eddy, 100 - _OUTLIERS))
            found.append(EddyViscosity(now.region, float(eddy.max()) / own, level, bound))
    return found


def molecular_viscosity(now: Snapshot) -> float:
    """Kinematic, at the mean pressure and temperature; of several phases, the least."""
    state = State(*(float(now.cells(name).mean()) if now.has(name) else None for name in ("p", "T")))
    read = (material.read("nu", state) for material in materials(now.case, now.region))
    if not (found := [each.value for each in read if each and each.value > 0]):
        raise MissingValuesError("the fluid has no one viscosity")
    return min(found)


def eddy_faults(found: list[EddyViscosity]) -> Iterator[Finding]:
    for each in (each for each in found if each.level > each.bound):
        message = (
            f"The turbulent viscosity ran away: it reaches {each.ratio:.2g} times the fluid's own, "
            f"and passes {each.bound:.2g} m²/s, the most that a flow of this speed and size can have. Check "
            "k and epsilon or omega, at the inlets and at the start."
        )
        yield doubt("eddy_viscosity_unbounded", message, in_region("0", each.region, "nut"))
