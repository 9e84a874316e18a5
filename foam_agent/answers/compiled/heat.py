"""Answers about heat: temperatures in any region, the heat through a boundary, and its Nusselt number."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foam_agent.answers.compiled import samples
from foam_agent.answers.compiled.meter import (
    CROSSED,
    NEAR_ZERO,
    MeshedProblem,
    Meter,
    combined,
    extremes,
    function,
    over_cells,
    over_patches,
)
from foam_agent.build.compiler.thermal.heating import is_heated, released
from foam_agent.geometry.distances import distance, encloses
from foam_agent.geometry.regions import interfaces
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.values import to_text
from foam_agent.openfoam.writing import Entries
from foam_agent.problem.answers import HeatAnswer, Probe, Statistic
from foam_agent.problem.boundaries import Wall
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.values import in_space

WALL_FLUX = "wallHeatFlux"


def column_of(name: str, entries: Entries, on: MeshedProblem, column: int = 0) -> Meter:
    name = f"{name}-{on.region}" if on.region else name

    return Meter({name: entries | on.place}, on.history(name, lambda rows: rows[:, column]))


def temperature(name: str, answer: Statistic | Probe, on: MeshedProblem) -> Meter:
    if isinstance(answer, Probe):
        part = holding(answer.at, on.parts)
        meter = samples.probe(name, answer, part).within(part)
        return samples.against_span(meter, on.parts)
    if answer.boundary:
        places = sides(answer.boundary, on)
    else:
        places = [(part, []) for part in on.parts if answer.region in (None, *part.setup.problem.regions)]
    where = f" on {answer.boundary}" if answer.boundary else f" in {answer.region}" if answer.region else ""
    label = f"{answer.type.capitalize()} temperature{where}"
    if answer.type == "mean":
        found, note = mean_temperature(name, places)
        return samples.against_span(replace(found, label=label, unit="K", note=note), on.parts)
    is_most = answer.type == "maximum"
    meters = [
        column_of(name, over_patches(patches, answer.type[:3], "T"), part)
        if patches
        else column_of(name, extremes("T"), part, int(is_most))
        for part, patches in places
    ]
    found = combined(meters, lambda rows: rows.max(axis=0) if is_most else rows.min(axis=0))
    meter = replace(found, label=label, unit="K", found=lambda: _place(places, is_most))
    return samples.against_span(meter, on.parts)


def holding(point: tuple[float, ...], parts: Sequence[MeshedProblem]) -> MeshedProblem:
    """The region in which a point lies, or the nearest one."""
    at = np.array(in_space(point))

    def gap(part: MeshedProblem) -> float:
        geometry = part.setup.geometry
        is_inside = encloses(geometry.faces, at, is_open=geometry.far_field is not None)
        return 0.0 if is_inside else min(distance(face, at) for face in geometry.faces)

    return min(parts, key=gap)


Places = list[tuple[MeshedProblem, list[str]]]


def sides(faces: str, on: MeshedProblem) -> Places:
    """Each region's patches of a boundary or a shape. Where two regions meet, the fluid's side counts."""
    places: Places = []
    met: set[tuple[str, str]] = set()
    for part in sorted(on.parts, key=lambda part: not part.setup.is_fluid):
        others = interfaces(on.setup.geometry, part.region)
        named = part.setup.geometry.patches_named(faces)
        if patches := [patch for patch in named if (others.get(patch), part.region) not in met]:
            places.append((part, patches))
            met |= {(part.region, others[patch]) for patch in patches if patch in others}
    for part, patches in places:
        joints = [patch for patch in patches if patch in interfaces(on.setup.geometry, part.region)]
        if any(faces not in face.names for face in part.setup.geometry.surface(*joints).faces):
            cause = f"'{faces}' is only a part of where two regions meet, and cannot be measured alone."
            raise ProblemRefusedError(cause, "answers")
    return places


def mean_temperature(name: str, places: Places) -> tuple[Meter, str]:
    if not places[0][1]:
        meters = [column_of(name, over_cells("volAverage", "T"), part) for part, _ in places]
        weights, note = [float(part.mesh.cell_volumes.sum()) for part, _ in places], "by volume"
    else:
        means = [part.mean_over(own, "T") for part, own in places]
        meters = [
            column_of(name, entries, part) for (entries, _), (part, _) in zip(means, places, strict=True)
        ]
        weights, note = [area_of(part, own) for part, own in places], means[0][1]
        if len(places) > 1 and any("weightField" in entries for entries, _ in means):
            raise ProblemRefusedError("this boundary lies on two fluids. Give each its own.", "answers", name)
    return combined(meters, lambda rows: np.asarray(np.average(rows, axis=0, weights=weights))), note


def area_of(part: MeshedProblem, patches: Sequence[str]) -> float:
    """As it is meshed, for the whole problem."""
    return sum(patch.area for patch in part.mesh.facts.patches if patch.name in patches) / part.share


def wall_heat(name: str, part: MeshedProblem, patches: list[str]) -> Meter:
    """Into the region, for the whole problem."""
    found = column_of(name, over_patches(patches, "areaIntegrate", WALL_FLUX), part)
    return combined([Meter(_flux(part) | found.functions, found.history)], lambda rows: rows[0] / part.share)


def _flux(part: MeshedProblem) -> dict[str, Entries]:
    entries = {"writeControl": "writeTime", "writeToFile": "false"}
    return {f"_flux{part.region}": function(WALL_FLUX, entries) | part.place}


def carried_heat(name: str, part: MeshedProblem, patches: list[str]) -> Meter:
    """By the flow into the region, counted from the temperature at which its fluid enters."""
    material = part.setup.heat.material
    grid = np.union1d(material.temperatures or (1, 1e4), [material.temperature])
    capacities = np.array([material.at("heat_capacity", each) for each in grid])
    enthalpies = np.append(0, np.cumsum(np.diff(grid) * (capacities[1:] + capacities[:-1]) / 2))

    def heat(rows: Floats) -> Floats:
        mass, crossing, carried = rows
        excess = carried - mass * material.temperature
        # The heat capacity is that on the way to the mixed temperature of what leaves, or else enters.
        stream = (crossing + np.abs(mass)) / 2 * np.where(mass < -crossing / 2, -1, 1)
        mixed = material.temperature + excess / np.where(stream, stream, np.inf)
        rise = np.clip(mixed, grid[0], grid[-1]) - material.temperature
        rise = np.where(np.abs(rise) < 1e-3, 1e-3, rise)
        levels = [np.interp(material.temperature + each, grid, enthalpies) for each in (rise, 0)]
        return np.asarray(-excess * (levels[0] - levels[1]) / rise / part.share)

    meters = [
        column_of(f"{name}_mass", over_patches(patches, "sum", "phi"), part),
        column_of(f"{name}_crossing", over_patches(patches, "sumMag", "phi"), part),
        column_of(f"{name}_carried", over_patches(patches, "weightedSum", "T", weightField="phi"), part),
    ]
    return combined(meters, heat)


def heat_flow(name: str, answer: HeatAnswer, on: MeshedProblem) -> Meter:
    places = sides(answer.boundary, on)
    kinds = {part.setup.boundaries[patch].type for part, patches in places for patch in patches}
    if kinds == {"wall"}:
        meters, note = [wall_heat(name, part, patches) for part, patches in places], ""
    elif kinds <= set(CROSSED) and answer.boundary != on.setup.geometry.far_field:
        meters = [carried_heat(name, part, patches) for part, patches in places]
        note = f"carried by the flow, counted from {places[0][0].setup.heat.material.temperature:.5g} K"
    else:
        raise ProblemRefusedError("ask for the heat of a wall, an inlet or an outlet.", "answers", name)
    found, scale = combined(meters, lambda rows: rows.sum(axis=0)), _heat_scale(on)
    joints = [
        part.region for part, patches in places if interfaces(on.setup.geometry, part.region).keys() & patches
    ]
    return Meter(
        label=f"Heat flow through {answer.boundary}",
        unit=on.unit("W", is_total=True),
        functions=scale.functions | found.functions,
        history=found.history,
        size=lambda: NEAR_ZERO * scale.last(),
        note=on.note(f"into {' and '.join(joints) or 'the domain'}", note, is_total=True),
    )


def guards(on: MeshedProblem) -> dict[str, Meter]:
    """A solve goes on until the heat that is unaccounted for, and each region's temperature, hold still."""
    meters = {}
    for part in on.parts:
        mean = column_of("_mean", over_cells("volAverage", "T"), part)
        # The walls' heat is also what shows whether radiation and friction matter.
        functions = mean.functions | (_flux(part) if part.setup.is_fluid else {})
        level = samples.against_span(Meter(functions, mean.history), on.parts)
        meters[f"_mean{part.region}"] = replace(level, size=lambda span=level.size: 10 * span())  # type: ignore[misc]
    if on.setup.regime.steady:
        net, scale = combined(_crossings(on), lambda rows: rows.sum(axis=0)), _heat_scale(on)
        meters["_energy"] = replace(net, size=lambda: 20 * scale.last(), offset=None)
    return meters


def with_least_speed(flow: Meter, part: MeshedProblem) -> Meter:
    """A fluid that is warmest at the top comes to rest, and its speed is then no scale for its own error."""
    least = 1e-3 * part.setup.regime.drive.speed * part.mesh.cell_count
    return replace(flow, size=lambda: least)


def _crossings(on: MeshedProblem) -> list[Meter]:
    """Each way by which heat enters or leaves the whole domain."""
    meters = []
    for part in on.parts:
        for index, (patch, boundary) in enumerate(part.setup.boundaries.items()):
            if isinstance(boundary, Wall) and is_heated(boundary):
                meters.append(wall_heat(f"_heat{index}", part, [patch]))
            elif boundary.type in CROSSED:
                meters.append(carried_heat(f"_heat{index}", part, [patch]))
    return meters or [
        combined([column_of("_mean", over_cells("volAverage", "T"), on.parts[0])], lambda rows: 0 * rows[0])
    ]


def _heat_scale(on: MeshedProblem) -> Meter:
    """Half the sum of all heat that enters, leaves or is released: the scale for the energy balance."""
    problem, geometry = on.setup.problem, on.setup.geometry
    inside = sum(abs(released(problem, geometry, name)) for name in problem.regions)
    least = 1e-3 * on.setup.heat.material.at("conductivity") * on.setup.regime.drive.length
    return combined(_crossings(on), lambda rows: (np.abs(rows).sum(axis=0) + inside) / 2 + least)


def _place(places: Places, is_most: bool) -> str:
    best, sign = (-math.inf, np.zeros(3), ""), 1 if is_most else -1
    for part, patches in places:
        now = part.last_fields()
        chosen = now.named(patches) if patches else np.ones(len(now.sizes), dtype=bool)
        values, points = now.faces("T")[chosen, 0], now.centres[chosen]
        if not patches:
            values = np.append(values, now.cells("T")[:, 0])
            points = np.vstack([points, *(mesh.cell_centres for mesh in now.meshes.values())])
        index = int((sign * values).argmax())
        best = max(best, (sign * values[index], points[index], part.region), key=lambda one: one[0])
    own = places[0][0].setup
    digits = 3 - math.floor(math.log10(own.regime.drive.length))
    point = best[1][: 3 if own.problem.dimensions == "3d" else 2].round(digits)
    return f"at {to_text(point.tolist()).replace(' ', ', ')} m" + f", in {best[2]}" * bool(best[2])
