"""Holds a fill and a rotating zone against the case."""

from collections.abc import Iterator

import numpy as np

from foam_agent.audit.built import FRAMES, TRANSPORT, Built, Found, compared, properties, stated_pressures
from foam_agent.geometry.faces import Surface
from foam_agent.openfoam import values
from foam_agent.openfoam.case import time_folders
from foam_agent.openfoam.snapshot import Snapshot
from foam_agent.problem.regions import Fill, Rotating
from foam_agent.problem.values import in_space, unit_vector


def rotor_checks(built: Built) -> Iterator[Found]:
    for name, zone in built.problem.zones.items():
        if isinstance(zone, Rotating):
            key, rotation, has_file = f"zones.{name}.rotation", zone.rotation, built.case.has(FRAMES)
            held = {
                word: values.numbers(built.case.get(FRAMES, f"{name}/{word}")) or None if has_file else None
                for word in ("omega", "origin", "axis")
            }
            yield compared(f"{key}.speed", rotation.speed, held["omega"], "rad/s", FRAMES)
            yield compared(f"{key}.origin", in_space(rotation.origin), held["origin"], "m", FRAMES)
            if rotation.axis:
                yield compared(f"{key}.axis", unit_vector(rotation.axis), held["axis"], "", FRAMES)


def fill_checks(built: Built) -> Iterator[Found]:
    problem, case = built.problem, built.case
    name, zone = next((name, zone) for name, zone in problem.zones.items() if isinstance(zone, Fill))
    phases = str(case.get(TRANSPORT, "phases")).strip("() ").split()
    temperature = zone.fluid.temperature or built.fluid[1].temperature
    for phase, (key, fluid) in zip(phases, [(f"zones.{name}.fluid", zone.fluid), built.fluid], strict=False):
        pressure = fluid.pressure.absolute if fluid.pressure else None
        density, viscosity = properties(fluid, fluid.temperature or temperature, pressure)
        rho, nu = (case.number(TRANSPORT, f"{phase}/{word}") for word in ("rho", "nu"))
        yield compared(f"{key}.density", density, rho, "kg/m^3", TRANSPORT)
        yield compared(f"{key}.kinematic_viscosity", viscosity or 0, nu, "m^2/s", TRANSPORT)
    if zone.surface_tension is not None:
        sigma = case.number(TRANSPORT, "sigma")
        yield compared(f"zones.{name}.surface_tension", zone.surface_tension, sigma, "N/m", TRANSPORT)
    held = values.numbers(case.get("constant/g", "value")) or None
    yield compared(
        "physics.gravity", in_space(problem.physics.gravity or (0, 0)), held, "m/s^2", "constant/g"
    )
    yield from _volumes(built, name, f"alpha.{phases[0]}")
    yield from _pressures(built)


def _volumes(built: Built, name: str, fraction: str) -> Iterator[Found]:
    """At the start, and at the end too where nothing can enter or leave."""
    wanted = Surface(built.geometry.fill, built.problem.dimensions).volume
    folders = list(time_folders(built.case.root).values())
    is_closed = all(one.type in ("wall", "symmetry") for one in built.problem.boundaries.values())
    for folder in dict.fromkeys([*folders[:1], *(folders[-1:] if is_closed else ())]):
        now = Snapshot(built.case, "", [folder])
        held = float(now.cells(fraction)[:, 0] @ now.volumes) * built.whole
        found = compared(
            f"volume of {name} at {folder.name} s", wanted, held, "m^3", f"{folder.name}/{fraction}", 0.01
        )
        yield found.at_worst_a_doubt()


def _pressures(built: Built) -> Iterator[Found]:
    for name, boundary in built.problem.boundaries.items():
        for word, stated in stated_pressures(boundary).items():
            if patch := built.mesh.facts.patch(name):
                held = built.entry("p_rgh", patch, "p0", "p")
                # It varies with height, so the stated value must lie within its range.
                found = None if held is None else np.clip(stated.gauge, held.min() - 1e-6, held.max() + 1e-6)
                yield compared(f"boundaries.{name}.{word}", stated.gauge, found, "Pa", f"0/p_rgh: {name}")
