"""What the coarsest solve shows of a gas: how fast it gets, how much of it flows, and at what pressure."""

import math

import numpy as np

from foam_agent.build.compiler.gas.numerics import solver
from foam_agent.build.compiler.gas.regime import inlet_with_level
from foam_agent.build.compiler.regime import Observed, Regime
from foam_agent.build.compiler.setup import Setup
from foam_agent.meshing.resolution import mesh_share
from foam_agent.openfoam.snapshot import Snapshot

_CORNERS = 1
"""The percentage of the cells that is left out at each end, since values at a corner have no limit."""


def observed_gas(setup: Setup, now: Snapshot, earlier: Observed) -> Observed:
    regime, flow = setup.regime, setup.regime.gas
    if not (
        flow or (regime.physics == "incompressible" and regime.fluid.sound_speed and not regime.drive.body)
    ):
        return earlier
    speeds = np.linalg.norm(now.cells("U"), axis=1)
    if not flow:
        span = np.ptp(np.percentile(now.cells("p"), (_CORNERS, 100 - _CORNERS))) * (regime.fluid.density or 1)
        mach = np.percentile(speeds, 100 - _CORNERS) / (regime.fluid.sound_speed or np.inf)
        return earlier.model_copy(
            update={"mach": round(float(mach), 2), "pressure_span": float(f"{span:.2g}")}
        )
    machs = speeds / np.sqrt(flow.gas.gamma * flow.gas.gas_constant * now.cells("T")[:, 0])
    fluxes = -now.faces("rho")[:, 0] * (now.faces("U") * now.areas).sum(axis=1)
    fluxes /= mesh_share(setup.problem.dimensions, next(iter(now.meshes.values())))
    found: dict[str, object] = {
        "mach": round(float(np.percentile(machs, 100 - _CORNERS)), 2),
        "mass_flows": {name: float(f"{abs(fluxes[now.named({name})].sum()):.3g}") for name in flow.inflows},
    }
    if name := inlet_with_level(setup.problem):
        # At a given speed and temperature, all pressures are in proportion to the outlet's.
        held = np.average(now.faces("p")[now.named({name}), 0], weights=now.sizes[now.named({name})])
        found["back_pressure"] = float(f"{flow.back_pressure * flow.inflows[name].pressure / held:.4g}")
    return earlier.model_copy(update=found)


def why_gas_starts_again(old: Regime, new: Regime) -> str:
    if not (old.gas and new.gas):
        return ""
    if new.gas.has_shocks and solver(old, old.gas) != solver(new, new.gas):
        return f"The gas turned out to reach Mach {new.gas.peak_mach:.2g}"
    if not math.isclose(old.gas.back_pressure, new.gas.back_pressure, rel_tol=0.002):
        return f"The inlet has its stated pressure with {new.gas.back_pressure:.4g} Pa at the outlet"
    return ""
