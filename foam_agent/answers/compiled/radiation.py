"""What the walls round a gas would radiate. None is solved, so an answer that it bears on has to say so."""

from dataclasses import dataclass

import numpy as np
from scipy.constants import Stefan_Boltzmann

from foam_agent.answers.compiled.heat import WALL_FLUX
from foam_agent.answers.compiled.meter import MeshedProblem
from foam_agent.answers.quantity import Quantity
from foam_agent.build.compiler.thermal.caveats import physics_finding
from foam_agent.build.compiler.thermal.heating import held_temperature, is_heated, powers
from foam_agent.build.compiler.thermal.materials import celsius
from foam_agent.checks.findings import Finding
from foam_agent.geometry.regions import interfaces
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.snapshot import Snapshot
from foam_agent.problem.answers import AnyAnswer, Statistic, is_about_heat

_MUCH_MORE = 2
"""Times the accuracy. The estimate is for black surfaces, so it errs on the high side."""
_HOT = 423.15
"""In K. Under this, a fluid that is given by its properties alone is taken as a textbook's."""
_MOST_FACES, _LEAST_FACES, _TURNS = 600, 12, 12
_REMEDY = "If it is to be left out, say `radiation: false` under physics."


@dataclass(frozen=True)
class Radiation:
    """Across one gas, if its walls were black and kept the temperatures that were found."""

    on: MeshedProblem
    gas: MeshedProblem
    share: float
    """Of the heat that the gas carries."""
    relief: float
    """The share of a stated power that would leave by radiation."""
    hottest: float

    def change(self, answer: AnyAnswer, value: float) -> float:
        """Of a temperature, in K."""
        setup = self.gas.setup
        if isinstance(answer, Statistic) and answer.type == "mean" and self._is_of_gas(answer):
            # Between insulated walls, all that is radiated reaches the gas after all.
            sinks = any(map(held_temperature, self.on.setup.problem.boundaries.values()))
            if not (sinks or setup.geometry.far_field):
                return 0.0
        return self.relief * abs(value - setup.heat.material.temperature)

    def _is_of_gas(self, answer: Statistic) -> bool:
        setup = self.gas.setup
        if not answer.boundary:
            return answer.region in (None, *setup.problem.regions)
        return answer.boundary in setup.boundaries and setup.boundaries[answer.boundary].type != "wall"


def with_radiation(
    on: MeshedProblem, quantities: dict[str, Quantity]
) -> tuple[dict[str, Quantity], list[Finding]]:
    """A heat flow between stated temperatures is right as that of convection. A temperature that follows
    from a stated power is simply too high."""
    problem = on.setup.problem
    asked = {name: one for name, one in problem.answers.items() if is_about_heat(one) and name in quantities}
    gases = [part for part in on.parts if part.setup.heat.material.is_gas]
    found = [one for gas in gases if (one := _across(on, gas)) and one.share > problem.accuracy]
    if not found:
        return quantities, []
    labelled = quantities | {
        name: quantities[name].model_copy(update={"label": f"{quantities[name].label} (convection only)"})
        for name in asked
    }
    if problem.physics.radiation is False:
        return labelled, []
    temperatures = {name: quantities[name] for name in asked if quantities[name].unit == "K"}
    return labelled, [_finding(one, temperatures) for one in found]


def _finding(radiation: Radiation, temperatures: dict[str, Quantity]) -> Finding:
    problem = radiation.on.setup.problem
    name, region = next(iter(radiation.gas.setup.problem.regions.items()))
    left_out = (
        f"Radiation across '{name}' is not solved. With dull surfaces of up to {celsius(radiation.hottest)}"
    )
    is_real = getattr(region.fluid, "name", None) or radiation.hottest > _HOT
    for key, quantity in temperatures.items() if is_real else ():
        change = radiation.change(problem.answers[key], quantity.value or 0)
        if change > _MUCH_MORE * problem.accuracy * quantity.size:
            message = f"{left_out}, it could change '{key}' by about {change:.2g} K. {_REMEDY}"
            return physics_finding("radiation_left_out", "doubt", message, name)
    message = f"{left_out}, it could add about {radiation.share:.0%} to the heat that the gas carries."
    return physics_finding("radiation_left_out", "warning", message, name)


def _across(on: MeshedProblem, gas: MeshedProblem) -> Radiation | None:
    now, setup = gas.last_fields(), gas.setup
    if not now.has(WALL_FLUX):
        return None
    if not (convected := _exchanged(now.faces(WALL_FLUX)[:, 0] * now.sizes)):
        return None
    chosen, sizes = _sampled(now)
    radiated = sizes * _net_flux(now, chosen, sizes, setup.problem.dimensions)
    joints = list(interfaces(on.setup.geometry, gas.region))
    heated = [name for name, one in setup.boundaries.items() if is_heated(one)]
    powered = [name for name in heated if not held_temperature(setup.boundaries[name])]
    exchanged, shed = (_exchanged(radiated[now.named([*joints, *own])[chosen]]) for own in (heated, powered))
    power = gas.share * sum(map(abs, powers(on.setup.problem, on.setup.geometry)))
    relief = shed / (shed + power) if power else 0.0
    return Radiation(on, gas, exchanged / convected, relief, float(now.faces("T").max()))


def _exchanged(heats: Floats) -> float:
    return float(max(np.maximum(sign * heats, 0).sum() for sign in (1, -1)))


def _sampled(now: Snapshot) -> tuple[list[int], Floats]:
    """Some faces of each patch, with areas that add up to the patch's."""
    chosen: list[int] = []
    sizes: list[float] = []
    for _, patch in now.patches:
        own = np.flatnonzero(now.named([patch.name]))
        few = own[:: len(own) // max(_MOST_FACES // len(now.patches), _LEAST_FACES) + 1]
        chosen += few.tolist()
        sizes += (now.sizes[few] * now.sizes[own].sum() / now.sizes[few].sum()).tolist()
    return chosen, np.array(sizes)


def _net_flux(now: Snapshot, chosen: list[int], sizes: Floats, dimensions: str) -> Floats:
    """From the faces' view factors, with nothing in the way. A long tube thus sees little of its far end."""
    centres, normals = now.centres[chosen], (now.areas / now.sizes[:, None])[chosen]
    points = next(iter(now.meshes.values())).points
    if dimensions == "axisymmetric":
        angles = (np.arange(_TURNS) + 0.5) * np.pi / _TURNS
        turns = [np.array([[1, 0, 0], [0, np.cos(a), np.sin(a)], [0, -np.sin(a), np.cos(a)]]) for a in angles]
        scale, power = points[:, 1].max() / points[:, 2].max() / _TURNS, 4
    else:
        turns = [np.eye(3)]
        scale, power = (1 / np.pi, 4) if dimensions == "3d" else (0.5 / np.ptp(points[:, 2]), 3)
    views = np.zeros((len(chosen), len(chosen)))
    for turn in turns:
        rays = (centres @ turn)[None] - centres[:, None]
        leaving = np.maximum(-np.einsum("ijk,ik->ij", rays, normals), 0)
        arriving = np.maximum(np.einsum("ijk,jk->ij", rays, normals @ turn), 0)
        views += scale * sizes * leaving * arriving / (np.linalg.norm(rays, axis=2) ** power + 1e-300)
    emitted = Stefan_Boltzmann * now.faces("T")[chosen, 0] ** 4
    seen = views.sum(axis=1)
    return np.asarray((emitted * seen - views @ emitted) / np.maximum(seen, 1))
