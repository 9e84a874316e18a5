"""A wall's mean shear stress, and the friction factor that it gives in a straight duct."""

import math
from dataclasses import replace

from foam_agent.answers.compiled.loads import walls_of
from foam_agent.answers.compiled.meter import MeshedProblem, Meter, combined, function, over_patches
from foam_agent.answers.compiled.samples import flow
from foam_agent.openfoam.writing import Entries
from foam_agent.problem.answers import Flow, Friction
from foam_agent.problem.boundaries import Inlet, Outlet, Periodic
from foam_agent.problem.file import ProblemRefusedError

SHEAR: dict[str, Entries] = {"_shear": function("wallShearStress", {"writeControl": "writeTime"})}


def wall_shear(name: str, answer: Friction, on: MeshedProblem) -> Meter:
    size = function("mag", {"field": "wallShearStress", "result": "shear", "writeControl": "none"})
    mean = over_patches(walls_of(name, answer.boundary, on), "areaAverage", "shear")
    density = on.density if on.solved.is_kinematic else 1
    return Meter(
        label=f"Wall shear stress on {answer.boundary}",
        unit=on.unit("Pa"),
        functions=SHEAR | {"_shear_size": size, name: mean},
        history=on.history(name, lambda rows: density * rows[:, 0]),
        note="its size, mean by area",
    )


def friction_factor(name: str, answer: Friction, on: MeshedProblem) -> Meter:
    """The speed is the solved one, since a pressure or gravity may drive the flow."""
    entry = _entry(name, on)
    rate = flow(f"{name}_flow", Flow(type="flow_rate", through=entry), on)
    area = on.setup.geometry.surface(entry).area
    return replace(
        combined(
            [wall_shear(name, answer, on), rate],
            lambda rows: 8 * rows[0] / on.density / ((rows[1] / area) ** 2 + 1e-300),
        ),
        label=f"Friction factor of {answer.boundary}",
        note="Darcy's, from the mean wall shear; Fanning's is a quarter of it",
        found=lambda: f"mean speed {abs(rate.last()) / area:.5g} m/s",
    )


def _entry(name: str, on: MeshedProblem) -> str:
    """The end by which the fluid enters, if the domain is that section drawn out in a straight line."""
    problem, geometry = on.setup.problem, on.setup.geometry
    entries = [*problem.boundaries_of(Inlet)] or [*problem.boundaries_of(Periodic)]
    if len(entries) == 1 and len(problem.boundaries_of(Outlet)) <= 1 and not problem.zones:
        section = geometry.surface(entries[0])
        swept = section.area * geometry.whole.extent(section.normal)
        facing = abs(geometry.surface(*on.setup.walls).area_vectors @ section.normal).sum()
        if facing < 0.02 * section.area and math.isclose(swept, geometry.volume(), rel_tol=0.01):
            return entries[0]
    cause = "a friction factor is that of a straight, empty duct of one section. Ask for the wall_shear."
    raise ProblemRefusedError(cause, "answers", name)
