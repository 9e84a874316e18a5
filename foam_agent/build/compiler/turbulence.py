"""The turbulence model's dictionary, and the values and wall conditions of its fields."""

import numpy as np

from foam_agent.build.compiler.regime import Regime, intensity
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.closures import C_MU, WALL_FUNCTIONS
from foam_agent.openfoam.writing import Entries, uniform
from foam_agent.problem.boundaries import Wall, Wind

KAPPA = 0.41

_COLEBROOK = 0.4
"""The roughness constant with which kOmegaSST follows Moody's chart. The log law alone would take 0.3."""
_TALLER = 100
_MIXING_LENGTH = 0.07
"""In a duct, as a share of its hydraulic diameter."""


def turbulence_properties(regime: Regime) -> Entries:
    if not regime.turbulence:
        return {"simulationType": "laminar"}
    return {"simulationType": "RAS", "RAS": {"RASModel": regime.turbulence, "turbulence": "on"}}


def inflow_turbulence(regime: Regime, speed: float) -> dict[str, float]:
    drive = regime.drive
    energy = 1.5 * (intensity(drive) * speed) ** 2
    if drive.body:
        # Enough to trip the boundary layers, and too little to thicken them.
        eddy_viscosity = 3 * drive.speed * drive.length / regime.reynolds
    else:
        eddy_viscosity = C_MU**0.25 * energy**0.5 * _MIXING_LENGTH * drive.length
    return {
        name: float(value) for name, value in _from_energy(np.array(energy), np.array(eddy_viscosity)).items()
    }


def wind_profile(wind: Wind, speed: float, heights: Floats) -> tuple[Floats, dict[str, Floats]]:
    """The speed and the turbulence of a neutral atmosphere, after Richards and Hoxey."""
    friction_speed = KAPPA * speed / np.log1p(wind.height / wind.roughness)
    energy = np.full(len(heights), friction_speed**2 / C_MU**0.5)
    speeds = friction_speed / KAPPA * np.log1p(heights / wind.roughness)
    return speeds, _from_energy(energy, KAPPA * friction_speed * (heights + wind.roughness))


def _from_energy(energy: Floats, eddy_viscosity: Floats) -> dict[str, Floats]:
    return {
        "k": energy,
        "omega": energy / eddy_viscosity,
        "epsilon": C_MU * energy**2 / eddy_viscosity,
        "nuTilda": eddy_viscosity,
        "nut": eddy_viscosity,
    }


def wall_turbulence(regime: Regime, wall: Wall, wind: Wind | None) -> dict[str, Entries]:
    """`wind` is given for the ground under one."""
    start = inflow_turbulence(regime, regime.drive.speed)
    zero: Entries = {"type": "fixedValue", "value": uniform(0)}
    conditions: dict[str, Entries] = {
        name: {"type": WALL_FUNCTIONS[name], "value": uniform(start[name])}
        for name in ("k", "omega", "epsilon")
    }
    if not regime.wall_functions:
        return conditions | {
            "k": zero,
            "nuTilda": zero,
            "nut": {"type": "nutLowReWallFunction", "value": uniform(0)},
        }
    viscosity: Entries = {"type": "nutUSpaldingWallFunction"}
    if wind:
        viscosity = {"type": "atmNutUWallFunction", "z0": uniform(wind.roughness), "boundNut": "true"}
    elif wall.roughness:
        # OpenFOAM's law for grains under 90 wall units has Nikuradse's dip, which real walls lack. Above
        # that only the product counts, so taller grains with a smaller constant give Colebrook's law.
        viscosity = {"type": "nutURoughWallFunction", "roughnessHeight": _TALLER * wall.roughness}
        viscosity |= {"roughnessConstant": _COLEBROOK / _TALLER, "roughnessFactor": 1}
    return conditions | {"nuTilda": zero, "nut": viscosity | {"value": uniform(0)}}
