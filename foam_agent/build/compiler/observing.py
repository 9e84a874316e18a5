"""The regime rests on estimates of speed and wall shear. The coarsest solve shows whether they hold."""

import numpy as np

from foam_agent.build.compiler.gas.observing import observed_gas, why_gas_starts_again
from foam_agent.build.compiler.physics import set_up
from foam_agent.build.compiler.regime import Observed
from foam_agent.build.compiler.setup import Setup
from foam_agent.meshing.resolution import mesh_share
from foam_agent.openfoam.case import Case, time_folders
from foam_agent.openfoam.snapshot import Snapshot
from foam_agent.openfoam.values import significant


def observe(setup: Setup, case: Case, earlier: Observed) -> Observed:
    """Rounded, so that the iteration at which a solve happened to stop does not change the next mesh."""
    last = [list(time_folders(case.root).values())[-1]]
    if not setup.parts:
        return _observed(setup, Snapshot(case, "", last), earlier)
    regions = {}
    for region, part in setup.parts.items():
        if part.is_fluid:
            now = Snapshot(case, region, last)
            regions[next(iter(part.problem.regions))] = _observed(part, now, _temperatures(part, now))
    return earlier.model_copy(update={"regions": regions})


def _temperatures(part: Setup, now: Snapshot) -> Observed:
    found, start = np.append(now.faces("T"), now.cells("T")), part.heat.material.temperature
    low, high = (start + significant(end - start, 2) for end in (found.min(), found.max()))
    return Observed(temperatures=(low, high) if high > low else None)


def _observed(setup: Setup, now: Snapshot, earlier: Observed) -> Observed:
    regime, earlier = setup.regime, observed_gas(setup, now, earlier)
    share = mesh_share(setup.problem.dimensions, next(iter(now.meshes.values())))
    flows = {
        name: significant(-(now.faces("U") * now.areas)[now.named({name})].sum() / share, 2)
        for name, entry in setup.problem.boundaries.items()
        if getattr(entry, "stated_pressure", None)
        or (entry.type == "opening" and name in regime.drive.speeds)
    }
    walls = now.named(set(regime.drive.body or setup.walls))
    if not (regime.turbulence and walls.any()):
        return earlier.model_copy(update={"flows": flows})
    viscosity = regime.drive.speed * regime.drive.length / regime.reynolds + now.faces("nut")[walls, 0]
    slip = np.linalg.norm(now.beside("U") - now.faces("U"), axis=1)[walls]
    friction = np.average(np.sqrt(viscosity * slip / now.heights[walls]), weights=now.sizes[walls])
    return earlier.model_copy(update={"flows": flows, "friction_speed": significant(friction, 2)})


def why_start_again(setup: Setup, observed: Observed) -> str:
    """Empty if the sequence of meshes can go on as it began."""
    old, new = setup.regime, set_up(setup.problem, setup.geometry, observed).regime
    if new.physics != old.physics:
        return f"The flow turned out to need {new.physics} equations"
    if new.steady != old.steady:
        return f"The flow turned out to be {'steady' if new.steady else 'unsteady'}"
    if why := why_gas_starts_again(old, new):
        return why
    for name, own in new.regions.items():
        before = old.regions[name].heat
        if own.heat and before and own.heat.material.is_fluid and before.is_outgrown_by(own.heat):
            return f"The temperature in '{name}' reaches from {own.heat.low:.4g} to {own.heat.high:.4g} K"
        if own.turbulence != old.regions[name].turbulence:
            return f"The flow in '{name}' turned out to be {'turbulent' if own.turbulence else 'laminar'}"
    if new.is_damped != old.is_damped:
        return "The steady solve oscillates, so it is tried with more relaxation"
    if new.turbulence != old.turbulence:
        kind = "turbulent" if new.turbulence else "laminar"
        return f"The Reynolds number turned out to be {new.reynolds:.3g}, so the flow is {kind}"
    # Under a wall function a cell may be too high but hardly too low. Without one it is the reverse.
    least, most = (0.25, 1.4) if old.wall_functions else (0.5, np.inf)
    if new.wall_functions != old.wall_functions or not least < new.wall_cell / old.wall_cell < most:
        return f"The wall shear calls for wall cells of {new.wall_cell:.2g} m, not {old.wall_cell:.2g} m"
    if new.turbulence and not 0.7 < new.drive.speed / old.drive.speed < 1.4:
        return f"The speed turned out to be {new.drive.speed:.3g} m/s"
    return ""
