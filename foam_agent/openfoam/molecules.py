"""A gas that is simulated as molecules. It starts from a dictionary: its fields only hold the boundaries."""

import math

from foam_agent.openfoam import values
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.expansion import as_text, section

MOLECULES = "constant/dsmcProperties"
MOLECULAR_START = "system/dsmcInitialiseDict"
START_ENTRIES = {"U": "velocity", "T": "temperature"}

_BOLTZMANN = 1.380649e-23


def number_densities(case: Case) -> dict[str, float]:
    """Of each species at the start; none in a continuum."""
    species = section(case.tree(MOLECULAR_START), "numberDensities")
    return {name: values.number(as_text(value)) or 0 for name, value in species.items()}


def molecular_sound_speed(case: Case, temperature: float | None) -> float | None:
    densities = number_densities(case)
    if not any(densities.values()) or not temperature or temperature < 0:
        return None

    def mean(entry: str) -> float:
        own = {name: case.number(MOLECULES, f"moleculeProperties/{name}/{entry}") or 0 for name in densities}
        return sum(own[name] * density for name, density in densities.items()) / sum(densities.values())

    mass, freedom = mean("mass"), 3 + mean("internalDegreesOfFreedom")
    return math.sqrt((freedom + 2) / freedom * _BOLTZMANN * temperature / mass) if mass else None
