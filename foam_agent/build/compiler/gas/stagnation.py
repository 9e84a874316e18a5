"""A check on a captured bow shock: the gas comes to rest at the pitot pressure and total temperature."""

import numpy as np
from numpy.typing import NDArray

from foam_agent.build.compiler.setup import Setup
from foam_agent.openfoam.snapshot import Snapshot

_HEAD_ON, _ASLANT = 0.95, 0.02
"""Cosines of the angle between a wall's normal and the stream."""
_NOSE = 0.05
"""How far the nose reaches behind its tip, as a share of the flow's length."""


def stagnation_bias(setup: Setup, now: Snapshot, value: float, unit: str) -> float:
    """For a pressure, temperature or density near that of a blunt nose, the error that the nose shows.

    A few uneven cells where the shock crosses the stagnation line lose several percent of the total pressure.
    They may do so on every level, so the differences between the levels need not show it.
    """
    flow = setup.regime.gas
    if not (flow and setup.regime.steady and len(flow.inflows) == 1 and flow.inflow.mach > 1):
        return 0.0
    gas, stream = flow.gas, flow.inflow
    pitot, hottest = stream.pressure * gas.pitot_ratio(stream.mach), stream.total_temperature
    ends = {
        "Pa": (stream.pressure, pitot),
        "K": (stream.temperature, hottest),
        "kg/m^3": (stream.density, pitot / gas.gas_constant / hottest),
    }
    if unit not in ends or value < np.mean(ends[unit]) or not (nose := _nose(setup, now)).any():
        return 0.0
    totals = now.faces("T")[nose, 0] + (now.faces("U")[nose] ** 2).sum(axis=1) / 2 / gas.heat_capacity
    misses = {"Pa": abs(pitot / now.faces("p")[nose].max() - 1), "K": np.abs(totals / hottest - 1).max()}
    return float(value * misses.get(unit, sum(misses.values())))


def _nose(setup: Setup, now: Snapshot) -> NDArray[np.bool_]:
    """The faces that the undisturbed stream meets head on."""
    stream = np.array(setup.regime.drive.stream)
    walls = now.named({name for name, one in setup.boundaries.items() if one.type == "wall"})
    facing = now.areas @ stream / now.sizes
    disturbs = walls & ((np.abs(facing) > _ASLANT) | now.named(setup.walls))
    along = np.where(disturbs, now.centres @ stream, np.inf)
    is_blunt = disturbs & (facing > _HEAD_ON)
    # Behind a sharp tip, a ramp or a boundary layer, the gas that arrives is no longer the stream.
    is_first = is_blunt[along.argmin()]
    return np.asarray(is_first & is_blunt & (along <= along.min() + _NOSE * setup.regime.drive.length))
