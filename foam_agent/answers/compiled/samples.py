"""Answers that are a field's value: at a point, on a boundary or in the domain, and what flows through."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from foam_agent.answers.compiled.meter import (
    CROSSED,
    NEAR_ZERO,
    History,
    MeshedProblem,
    Meter,
    combined,
    extremes,
    function,
    over_cells,
    over_patches,
)
from foam_agent.answers.passages import share_of_outflow
from foam_agent.checks.subject import CannotTellError
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.values import to_text
from foam_agent.openfoam.writing import Entries
from foam_agent.problem.answers import Flow, PressureDrop, Probe, Statistic
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.temperatures import stated_temperatures
from foam_agent.problem.values import in_space, unit_vector

_SCALARS = {"pressure": "p", "temperature": "T", "density": "rho", "mach": "Ma"}
_DERIVED: dict[str, dict[str, Entries]] = {
    "speed": {"_speed": function("mag", {"field": "U", "result": "speed", "writeControl": "none"})},
    "Ma": {"_mach": function("MachNo", {"result": "Ma", "writeControl": "none"})},
}
"""The function objects that make a field which the solver does not have. No answer's name starts with _."""
TEMPERATURES = "_temperatures"
_NOT_FOUND = 1e100
_LEAST_SPAN = 1e-3

Place = str | tuple[float, ...]


def pressure_drop(name: str, answer: PressureDrop, on: MeshedProblem) -> Meter:
    if answer.total:
        return _total_pressure_loss(name, answer, on)
    start, end = (
        _mean_pressure(f"{name}_{key}", place, on)
        for key, place in (("from", answer.from_), ("to", answer.to))
    )

    return replace(
        combined([start, end], lambda rows: rows[0] - rows[1]),
        label=f"Pressure drop from {_shown(answer.from_)} to {_shown(answer.to)}",
        unit=on.unit("Pa"),
        size=start.size,
        note=on.note(
            "static, mean by area", "with the fluid's weight" * bool(on.setup.problem.physics.gravity)
        ),
    )


def _total_pressure_loss(name: str, answer: PressureDrop, on: MeshedProblem) -> Meter:
    """The solver's pressure leaves out the fluid's weight, as a loss should."""
    if not on.solved.is_kinematic:
        cause = "a loss of total pressure is measured only in incompressible flow with no heat."
        raise ProblemRefusedError(cause, "answers", name, "total")
    square = function("magSqr", {"field": "U", "result": "speed2", "writeControl": "none"})
    ends = []
    for key, port in (("from", answer.from_), ("to", answer.to)):
        patches = on.setup.geometry.patches_named(str(port))
        if any(on.setup.boundaries[patch].type not in ("inlet", "outlet", "opening") for patch in patches):
            raise ProblemRefusedError(f"'{port}' is not an inlet or an outlet.", "answers", name, key)
        functions = {"_speed2": square, f"{name}_{key}": on.mean_over(patches, "p speed2")[0]}
        ends.append(Meter(functions, on.history(f"{name}_{key}", lambda rows: rows[:, 0] + rows[:, 1] / 2)))
    return replace(
        combined(ends, lambda rows: on.density * (rows[0] - rows[1])),
        label=f"Loss of total pressure from {answer.from_} to {answer.to}",
        unit=on.unit("Pa"),
        size=lambda: NEAR_ZERO * on.pressure_scale,
        note="weighted by the flow",
    )


def flow(name: str, answer: Flow, on: MeshedProblem) -> Meter:
    patches = on.setup.geometry.patches_named(answer.through)
    kinds = {on.setup.boundaries[patch].type for patch in patches}
    if not kinds <= {*CROSSED, "periodic"}:
        raise ProblemRefusedError(f"no fluid crosses all of '{answer.through}'.", "answers", name, "through")
    is_mass = answer.type == "mass_flow_rate"
    if is_mass and on.setup.regime.fluid.density is None:
        raise ProblemRefusedError("a mass flow needs the fluid's density.", "answers", name)
    density = on.density if is_mass and not on.solved.has_mass_flux else 1
    sign, way = _counted_way(patches, on)
    factor = sign * density / on.share
    measure = ("areaNormalIntegrate", "U") if on.solved.has_mass_flux and not is_mass else ("sum", "phi")
    surface = on.setup.geometry.surface(*patches)
    usual = (
        on.setup.regime.drive.speed * (surface.area if surface.faces else 0) * (on.density if is_mass else 1)
    )
    outlets = [patch for patch, boundary in on.setup.boundaries.items() if boundary.type == "outlet"]
    is_a_branch = set(patches) < set(outlets)

    def share() -> str:
        own, total = (float(on.table(each).values[-1, 0]) for each in (name, f"_outflow_{name}"))
        return share_of_outflow(own, total)

    return Meter(
        label=f"{'Mass flow' if is_mass else 'Flow'} rate through {answer.through}",
        unit=on.unit("kg/s" if is_mass else "m^3/s", is_total=True),
        functions={name: over_patches(patches, *measure)}
        | ({f"_outflow_{name}": over_patches(outlets, *measure)} if is_a_branch else {}),
        found=share if is_a_branch else str,
        history=_column(on, name, lambda rows: factor * rows[:, 0]),
        size=lambda: NEAR_ZERO**2 * usual,
        note=on.note(way, is_total=True),
    )


def _counted_way(patches: list[str], on: MeshedProblem) -> tuple[float, str]:
    """The sign of an outflow, and the way that counts in words."""
    kinds = {on.setup.boundaries[patch].type for patch in patches}
    if kinds != {"periodic"}:
        return (-1, "inward") if kinds == {"inlet"} else (1, "outward")
    normal = on.setup.geometry.surface(patches[0]).normal
    belts = (getattr(one, "velocity", None) for one in on.setup.boundaries.values())
    for way in filter(None, (on.setup.regime.drive.stream, *belts)):
        if abs(along := normal @ unit_vector(way)) > 1e-6:
            return float(np.sign(along)), "the way that it is driven"
    axis = int(abs(normal).argmax())
    return float(np.sign(normal[axis])), f"along {'xyz'[axis]}"


def probe(name: str, answer: Probe, on: MeshedProblem) -> Meter:
    solved = _SCALARS.get(answer.field, "U")
    entries = {
        "fields": f"({solved})",
        "probeLocations": f"({to_text(on.inside(answer.at))})",
        "interpolationScheme": "cellPoint",
        "fixedLocations": "true",
    }
    functions = _DERIVED.get(solved, {}) | {name: function("probes", entries, "sampling")}
    label = f"{_field_name(answer.field).capitalize()} at {_shown(answer.at)}"
    return _field_meter(name, label, answer.field, functions, np.array(in_space(answer.at)), on)


def statistic(name: str, answer: Statistic, on: MeshedProblem) -> Meter:
    geometry = on.setup.geometry
    solved = (_SCALARS | {"speed": "speed", "velocity": "speed"}).get(answer.field, "U")
    extreme = {"maximum": "max", "minimum": "min"}.get(answer.type)
    lacks_weight = on.setup.problem.physics.gravity and on.solved.is_kinematic
    if solved == "p" and lacks_weight and (extreme or not answer.boundary):
        cause = "with gravity, ask for the pressure at a point or for its mean on a boundary."
        raise ProblemRefusedError(cause, "answers", name)
    patches = geometry.patches_named(answer.boundary) if answer.boundary else []
    if not patches:
        measure, note = over_cells(extreme or "volAverage", solved), "" if extreme else "by volume"
    elif extreme:
        measure, note = over_patches(patches, extreme, solved), ""
    else:
        measure, note = on.mean_over(patches, solved)
    where = f" on {answer.boundary}" if patches else ""
    label = f"{answer.type.capitalize()} {_field_name(answer.field)}{where}"
    surface = geometry.surface(*patches)
    functions = _DERIVED.get(solved, {}) | {name: measure}
    return _field_meter(
        name, label, answer.field, functions, surface.centre if surface.faces else None, on, note
    )


def against_span(meter: Meter, regions: Sequence[MeshedProblem]) -> Meter:
    """A temperature's accuracy is a share of the span of those that are stated and those that are found."""
    stated = [each for on in regions for each in stated_temperatures(on.setup.problem)]
    names = {f"{TEMPERATURES}{on.region}": on for on in regions}

    def span() -> float:
        found = [value for name, on in names.items() for value in on.table(name).values[-1]]
        return max(float(np.ptp([*stated, *found])), _LEAST_SPAN)

    functions = {name: extremes("T") | on.place for name, on in names.items()}
    return replace(meter, functions=meter.functions | functions, size=span, offset=None)


def _mean_pressure(name: str, place: Place, on: MeshedProblem) -> Meter:
    if not isinstance(place, str):
        return probe(name, Probe(field="pressure", at=place), on)
    patches = on.setup.geometry.patches_named(place)
    surface = on.setup.geometry.surface(*patches)
    functions = {name: over_patches(patches, "areaAverage", "p")}
    return _field_meter(name, "", "pressure", functions, surface.centre if surface.faces else None, on)


def _field_meter(
    name: str,
    label: str,
    field: str,
    functions: dict[str, Entries],
    centre: Floats | None,
    on: MeshedProblem,
    note: str = "",
) -> Meter:
    setup = on.setup
    if field == "pressure":
        weight = 0.0 if centre is None else on.weight_at(centre)
        density = on.density if on.solved.is_kinematic else 1
        return Meter(
            label=label,
            unit=on.unit("Pa"),
            functions=functions,
            history=_column(on, name, lambda rows: density * rows[:, 0] + weight),
            size=lambda: NEAR_ZERO * on.pressure_scale,
            offset=on.pressure_level,
            note=on.note("absolute" if on.solved.is_absolute else "gauge", note),
        )
    if field in _SCALARS:
        unit = {"temperature": "K", "density": "kg/m^3"}.get(field, "")
        meter = Meter(functions, _column(on, name, lambda rows: rows[:, 0]), label, unit, note=note)
        return against_span(meter, [on]) if field == "temperature" else meter

    def part(rows: Floats) -> Floats:
        is_whole = field in ("speed", "velocity")
        return np.asarray(np.linalg.norm(rows, axis=1) if is_whole else rows[:, "xyz".index(field[-1])])

    return Meter(
        label=label,
        unit="m/s",
        functions=functions,
        history=_column(on, name, part),
        size=lambda: NEAR_ZERO * setup.regime.drive.speed,
        note=note,
    )


def _column(on: MeshedProblem, name: str, value: Callable[[Floats], Floats]) -> Callable[[], History]:
    def checked(rows: Floats) -> Floats:
        if (np.abs(rows) > _NOT_FOUND).any():
            raise CannotTellError("its point does not lie in the mesh")
        return value(rows)

    return on.history(name, checked)


def _field_name(field: str) -> str:
    return {"velocity": "speed", "mach": "Mach number"}.get(field) or field.replace("_", " along ")


def _shown(place: Place) -> str:
    return place if isinstance(place, str) else f"({', '.join(f'{part:g}' for part in place)}) m"
