"""What the temperatures that were found say about the physics that was left out."""

from collections.abc import Iterator

import numpy as np
from scipy.constants import Stefan_Boltzmann

from foam_agent.answers.compiled.heat import WALL_FLUX
from foam_agent.answers.compiled.meter import MeshedProblem
from foam_agent.build.compiler.thermal.caveats import phase_doubts, physics_finding
from foam_agent.build.compiler.thermal.materials import celsius
from foam_agent.checks.findings import Finding
from foam_agent.openfoam.snapshot import Snapshot

_NOTED_RADIATION, _RULING_RADIATION = 0.1, 0.5
"""What black surfaces would radiate, as a share of the heat that the gas takes from them."""
_HOT = 423.15
"""In K. Under this, leaving radiation out is the custom, and a surface's finish decides how much it is."""
_SLACK = 5.0


def heat_doubts(on: MeshedProblem) -> Iterator[Finding]:
    for part in (part for part in on.parts if part.setup.heat.material.is_fluid):
        now, material = part.last_fields(), part.setup.heat.material
        name = next(iter(part.setup.problem.regions))
        found = np.append(now.faces("T"), now.cells("T"))
        low, high = float(found.min()), float(found.max())
        changes = list(phase_doubts(name, material, low, high))
        yield from changes
        table, bounds = material.temperatures or (0, np.inf), part.setup.heat.bounds
        known = max(table[0] - _SLACK, bounds[0] + 1e-3), min(table[-1] + _SLACK, bounds[1] - 1e-3)
        if not changes and not known[0] < low <= high < known[1]:
            message = (
                f"'{name}' lies between {celsius(low)} and {celsius(high)}, but its properties hold only "
                f"from {celsius(known[0])} to {celsius(known[1])}. Check the heat and the flow."
            )
            yield physics_finding("properties_out_of_range", "doubt", message, name)
        if material.is_gas and now.has(WALL_FLUX):
            yield from _radiation(name, now)


def _radiation(name: str, now: Snapshot) -> Iterator[Finding]:
    """A bound: each face is black, and sees all of the boundary in proportion to its area."""
    temperatures, flux = now.faces("T")[:, 0], now.faces(WALL_FLUX)[:, 0]
    emitted = Stefan_Boltzmann * temperatures**4
    radiated = np.abs(emitted - np.average(emitted, weights=now.sizes)) @ now.sizes / 2
    convected = max(np.maximum(sign * flux, 0) @ now.sizes for sign in (1, -1))
    if not convected or (share := radiated / convected) < _NOTED_RADIATION:
        return
    is_ruling = share > _RULING_RADIATION and temperatures.max() > _HOT
    message = (
        f"Radiation across '{name}' is left out. With surfaces of up to {celsius(temperatures.max())}, it "
        f"could carry about {share:.0%} as much heat as the gas does if they are dull; less if polished."
    )
    yield physics_finding("radiation_left_out", "doubt" if is_ruling else "warning", message, name)
