"""A wall's mean Nusselt number or heat transfer coefficient, on the usual basis for its kind of flow."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from foam_agent.answers.compiled.heat import (
    area_of,
    column_of,
    mean_temperature,
    sides,
    wall_heat,
)
from foam_agent.answers.compiled.meter import History, MeshedProblem, Meter, combined, function
from foam_agent.build.compiler.thermal.heating import ENTRIES, gap_between, held_temperature, is_heated
from foam_agent.checks.subject import CannotTellError
from foam_agent.geometry.regions import interfaces
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.writing import Entries
from foam_agent.problem.answers import HeatAnswer
from foam_agent.problem.file import ProblemRefusedError


@dataclass(frozen=True)
class Basis:
    """The functions take the wall's mean temperature, and then that of each of `meters`."""

    length: float
    about: str
    meters: list[Meter]
    difference: Callable[[Floats], Floats]
    film: Callable[[Floats], Floats]
    """The temperature at which the conductivity is taken."""
    words: Callable[[Floats], str]


def nusselt(name: str, answer: HeatAnswer, on: MeshedProblem) -> Meter:
    places = [place for place in sides(answer.boundary, on) if place[0].setup.is_fluid]
    if len(places) != 1 or any(places[0][0].setup.boundaries[one].type != "wall" for one in places[0][1]):
        raise ProblemRefusedError("this answer needs a wall of one fluid.", "answers", name, "boundary")
    part, walls = places[0]
    joints = list(interfaces(on.setup.geometry, part.region))
    heated = [patch for patch, one in part.setup.boundaries.items() if is_heated(one) or patch in joints]
    if not set(walls) & set(heated):
        raise ProblemRefusedError(f"no heat crosses '{answer.boundary}'.", "answers", name, "boundary")
    others = [patch for patch in heated if patch not in walls]
    basis = _duct(name, part, walls, others) or _surroundings(part) or _enclosure(name, part, walls, others)
    temperatures = [mean_temperature(f"{name}_wall", places)[0], *basis.meters]
    material, area = part.setup.heat.material, area_of(part, walls)
    is_number = answer.type == "nusselt"

    def conductivity(rows: Floats) -> Floats:
        return np.array([material.at("conductivity", each) for each in basis.film(rows)])

    def number(rows: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            coefficient = rows[0] / area / basis.difference(rows[1:])
            values = coefficient * basis.length / conductivity(rows[1:]) if is_number else coefficient
        return np.asarray(np.where(np.isfinite(values), values, 0))

    found = combined([wall_heat(name, part, walls), *temperatures], number)

    def history() -> History:
        times, values = found.history()
        if not values[-1]:
            raise CannotTellError("the fluid has reached the wall's temperature, so their difference is lost")
        return times, values

    def used() -> str:
        last = np.array([[each.last()] for each in temperatures])
        words = f"{basis.words(last[:, 0])}; difference {abs(basis.difference(last)[0]):.5g} K"
        return words + f"; conductivity {conductivity(last)[0]:.4g} W/(m K)" * is_number

    if not is_number:
        label = f"Heat transfer coefficient of {answer.boundary}"
        return Meter(found.functions, history, label, "W/(m^2 K)", found=used)
    return Meter(
        label=f"Nusselt number of {answer.boundary}",
        functions=found.functions,
        history=history,
        reference={"length": basis.length},
        note=f"length {basis.length:.5g} m, {basis.about}",
        found=used,
    )


def _duct(name: str, part: MeshedProblem, walls: list[str], others: list[str]) -> Basis | None:
    setup, drive = part.setup, part.setup.regime.drive
    inlets, outlets = (
        [patch for patch, one in setup.boundaries.items() if one.type in kinds]
        for kinds in (("inlet",), ("outlet", "opening"))
    )
    if drive.kind != "duct" or not (inlets and outlets):
        return None
    ends = [
        mean_temperature(f"{name}_{key}", [(part, own)])[0] for key, own in (("in", inlets), ("out", outlets))
    ]
    way, wall = -setup.geometry.surface(*inlets).normal, setup.geometry.surface(*walls)
    if others and way @ setup.geometry.surface(*outlets).normal > 0.999:
        # Other walls add heat too, so the bulk temperatures are those where this one starts and ends.
        reach, whole = wall.corners @ way, setup.geometry.whole.corners @ way
        for index, (place, end) in enumerate(((reach.min(), whole.min()), (reach.max(), whole.max()))):
            if abs(place - end) > 1e-6 * np.ptp(whole):
                ends[index] = column_of(f"{name}_bulk{index}", _bulk(way, place + 1e-6 * np.ptp(reach)), part)
    is_logarithmic = all(getattr(setup.boundaries[patch], "temperature", None) for patch in walls)

    def difference(rows: Floats) -> Floats:
        first, last = rows[0] - rows[1], rows[0] - rows[2]
        if not is_logarithmic:
            return np.asarray((first + last) / 2)
        return np.asarray(np.where(np.isclose(first, last), first, (first - last) / np.log(first / last)))

    mean = "logarithmic" if is_logarithmic else "arithmetic"
    return Basis(
        drive.length,
        drive.about,
        ends,
        difference,
        lambda rows: (rows[1] + rows[2]) / 2,
        lambda last: (
            f"wall at {last[0]:.5g} K, {mean} mean over the bulk at {last[1]:.5g} and {last[2]:.5g} K"
        ),
    )


def _bulk(way: Floats, place: float) -> Entries:
    plane: Entries = {
        "type": "plane",
        "point": (way * place).tolist(),
        "normal": way.tolist(),
        "interpolate": "false",
    }
    where: Entries = {
        "regionType": "sampledSurface",
        "name": "section",
        "sampledSurfaceDict": plane | {"sampleScheme": "cellPoint"},
    }
    weighted = {
        "operation": "weightedAreaAverage",
        "weightField": "U",
        "fields": "(T)",
        "writeFields": "false",
    }
    return function("surfaceFieldValue", {**where, **weighted})


def _surroundings(part: MeshedProblem) -> Basis | None:
    if not any(isinstance(one, ENTRIES) for one in part.setup.boundaries.values()):
        return None
    drive, ambient = part.setup.regime.drive, part.setup.heat.material.temperature
    return Basis(
        drive.length,
        drive.about,
        [],
        lambda rows: rows[0] - ambient,
        lambda rows: (rows[0] + ambient) / 2,
        lambda last: f"wall at {last[0]:.5g} K, surroundings at {ambient:.5g} K",
    )


def _enclosure(name: str, part: MeshedProblem, walls: list[str], others: list[str]) -> Basis:
    """Against the walls that take the heat up, and across the gap to them."""
    setup = part.setup
    own = {held_temperature(setup.boundaries[patch]) for patch in walls} - {None}
    opposite = [patch for patch in others if held_temperature(setup.boundaries[patch]) not in own]
    length, about = setup.regime.drive.length, setup.regime.drive.about
    if opposite and (gap := gap_between(setup.geometry, walls, opposite)) > 1e-3 * length:
        length, about = gap, f"the gap to {' and '.join(opposite)}"
    other = " and ".join(opposite) or "the fluid's mean"
    return Basis(
        length,
        about,
        [mean_temperature(f"{name}_other", [(part, opposite)])[0]],
        lambda rows: rows[0] - rows[1],
        lambda rows: (rows[0] + rows[1]) / 2,
        lambda last: f"wall at {last[0]:.5g} K, {other} at {last[1]:.5g} K",
    )
