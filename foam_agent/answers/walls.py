"""y+, the heat flux and the Nusselt number of walls."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from foam_agent.answers.gauge import WITH_FIELDS, Gauge, Signal, function, names, notes
from foam_agent.answers.passages import OverPatches
from foam_agent.answers.scope import fluid_places, one_region, wall_temperatures, whole
from foam_agent.answers.tables import Table, read_history, weighted_sum
from foam_agent.checks.places import Place
from foam_agent.checks.subject import CannotTellError, Subject
from foam_agent.openfoam.expansion import Tree
from foam_agent.openfoam.materials import materials
from foam_agent.openfoam.patches import WALL_ROLES
from foam_agent.openfoam.physics import solver_has, turbulence
from foam_agent.problem.requirements import MaterialProperty, Output

_LIBRARY = "fieldFunctionObjects"


@dataclass(frozen=True)
class _HeatMeter:
    """The mean flux from a wall into the fluid."""

    functions: dict[str, Tree]
    read: Callable[[Place], Table]
    conductivity: float | None
    """In the flux's own unit, for each K/m."""
    is_kinematic: bool = False


def y_plus(output: Output, subject: Subject, _name: str) -> Gauge:
    walls = _walls(output, subject)
    region = one_region(walls)
    if not solver_has(subject.case, "turbulence"):
        raise CannotTellError(f"{subject.case.solver} has no turbulence model, from which y+ is worked out")
    shared = _once("yPlus", region)
    [name] = shared

    def read() -> list[Signal]:
        tables = [read_history(subject.case, name, region, patch=wall.patch.name) for wall in walls]
        area = sum(wall.patch.area for wall in walls)
        mean = weighted_sum(tables, [wall.patch.area / area for wall in walls])
        columns = np.array([table.values[-len(mean.times) :] for table in tables])
        parts = {
            "y_plus": ("Mean", mean.values[:, 2]),
            "y_plus_min": ("Least", columns[:, :, 0].min(axis=0)),
            "y_plus_max": ("Greatest", columns[:, :, 1].max(axis=0)),
        }
        return [
            Signal(part, f"{word} y+ on {names(walls)}", "", mean.times, history)
            for part, (word, history) in parts.items()
        ]

    return Gauge(f"on {names(walls)}", shared, read)


def wall_heat_flux(output: Output, subject: Subject, name: str) -> Gauge:
    """Wall by wall, since the fluxes of a hot and a cold one cancel."""
    walls = _walls(output, subject) if output.boundary else _conducting(_walls(output, subject), subject)
    meter = _heat_meter(walls, subject, name)
    total = whole(walls[0].mesh.facts)
    flux_unit, flow_unit = ("K*m/s", "K*m^3/s") if meter.is_kinematic else ("W/m^2", "W")
    note = notes(
        "positive into the fluid",
        "kinematic, that is divided by rho Cp, which is not known" if meter.is_kinematic else "",
    )

    def read_wall(wall: Place) -> list[Signal]:
        table, patch = meter.read(wall), wall.patch.name
        flux, ending = table.values[:, 0], f"_{patch}" if len(walls) > 1 else ""
        return [
            Signal(
                f"wall_heat_flux{ending}",
                f"Mean heat flux on {patch}",
                flux_unit,
                table.times,
                flux,
                note=note,
            ),
            Signal(
                f"heat_flow{ending}",
                f"Heat flow through {patch}",
                flow_unit + total.unit,
                table.times,
                flux * wall.patch.area * total.factor,
                note=notes(note, total.note),
            ),
        ]

    return Gauge(
        f"on {names(walls)}", meter.functions, lambda: [each for wall in walls for each in read_wall(wall)]
    )


def nusselt(output: Output, subject: Subject, name: str) -> Gauge:
    held, walls = wall_temperatures(subject), _conducting(_walls(output, subject), subject)
    if len(temperatures := {held[wall] for wall in walls if wall in held}) > 1:
        # The heat that a hot wall gives and a cold one takes would cancel.
        walls = [wall for wall in walls if held.get(wall) == max(temperatures)]
    meter = _heat_meter(walls, subject, name)
    if not (conductivity := meter.conductivity):
        raise CannotTellError("the fluid has no constant thermal conductivity")
    other, length, basis = _driving_state(walls, held, subject)
    length = output.reference_length or length
    surface = OverPatches(f"{name}_T", walls, "areaAverage", "T")
    own = f"{held[walls[0]]:.6g} K" if walls[0] in held else "mean temperature"
    about = f"reference length {length:.5g} m; the wall's {own} against {basis} {other:.6g} K"

    def read() -> list[Signal]:
        area = sum(wall.patch.area for wall in walls)
        flux = weighted_sum([meter.read(wall) for wall in walls], [wall.patch.area / area for wall in walls])
        temperature = surface.mean(subject.case)
        difference = np.interp(flux.times, temperature.times, temperature.values[:, 0]) - other
        if not difference[-1]:
            raise CannotTellError(f"the wall's temperature is {basis}")
        driven = difference != 0
        history = flux.values[driven, 0] * length / conductivity / difference[driven]
        reference = {"length": length, "temperature_difference": abs(float(difference[-1]))}
        label = f"Mean Nusselt number of {names(walls)}"
        return [Signal("nusselt", label, "", flux.times[driven], history, reference=reference, note=about)]

    return Gauge(notes(f"on {names(walls)}", about), meter.functions | surface.functions, read)


def _once(kind: str, region: str) -> dict[str, Tree]:
    """For all the walls of a region: a second function object of these kinds would stop the solver."""
    return {f"{kind}_{region}" if region else kind: function(kind, _LIBRARY, region, WITH_FIELDS)}


def _walls(output: Output, subject: Subject) -> list[Place]:
    found = fluid_places(subject, output.boundary, WALL_ROLES)
    if walls := [place for place in found if place.patch.type.lower().endswith("wall")]:
        return walls
    raise CannotTellError(f"the mesh does not type {names(found)} as a wall")


def _conducting(walls: list[Place], subject: Subject) -> list[Place]:
    fields = {wall: subject.field("T", wall.region) for wall in walls}
    if found := [wall for wall, field in fields.items() if field and wall.kind(field) != "zeroGradient"]:
        return found
    raise CannotTellError("no wall of this case passes heat")


def _driving_state(
    walls: list[Place], held: dict[Place, float], subject: Subject
) -> tuple[float, float, str]:
    """The temperature that the walls work against, the usual length, and where that temperature is."""
    scales = subject.scales
    if scales.drive == "inlet" and scales.state.temperature is not None:
        return scales.state.temperature, scales.length, "the inlet's"
    own = np.mean([held[wall] for wall in walls if wall in held] or [np.inf])
    others = [wall for wall in held if wall not in walls and held[wall] != own]
    if not others:
        raise CannotTellError("neither an inlet nor a wall at another temperature gives a difference")
    opposite = min(others, key=lambda wall: (-abs(held[wall] - own), held[wall]))
    return held[opposite], scales.heated_gap or scales.length, "the other wall's"


def _heat_meter(walls: list[Place], subject: Subject, name: str) -> _HeatMeter:
    region = one_region(walls)
    fluids = materials(subject.case, region)
    if not subject.field("T", region) or len(fluids) != 1:
        raise CannotTellError("a heat flux is measured in one fluid that has a temperature")
    if not fluids[0].is_thermo:
        return _by_gradient(walls, subject, name)
    conductivity = fluids[0].read("kappa", subject.scales.state)
    shared = _once("wallHeatFlux", region)

    def read(wall: Place) -> Table:
        table = read_history(subject.case, next(iter(shared)), region, patch=wall.patch.name)
        return Table((), table.times, table.values[:, 2:3] / wall.patch.area)

    return _HeatMeter(shared, read, conductivity.value if conductivity else None)


def _by_gradient(walls: list[Place], subject: Subject, name: str) -> _HeatMeter:
    """`wallHeatFlux` needs a thermophysical model, which incompressible solvers lack."""
    region, state = walls[0].region, subject.scales.state
    [fluid] = materials(subject.case, region)
    known = {
        key: found.value for key in ("nu", "Pr", "DT", "Cp", "kappa") if (found := fluid.read(key, state))
    }
    known |= {
        each.name: each.value[0]
        for each in subject.requirements
        if isinstance(each, MaterialProperty) and each.name in ("Cp", "kappa") and each.value
    }
    diffusivity = known["nu"] / known["Pr"] if known.get("nu") and known.get("Pr") else known.get("DT")
    if not diffusivity:
        raise CannotTellError("the fluid has no constant thermal diffusivity")
    capacity = known.get("kappa", 0) / diffusivity or known.get("Cp", 0) * (subject.density or 0)
    gradient, eddy_flux = f"{name}_gradT", f"{name}_eddyFlux"
    functions = {
        gradient: function("grad", _LIBRARY, region, {"field": "T", "result": gradient} | WITH_FIELDS)
    }
    weights = {gradient: diffusivity}
    if subject.field("alphat", region) and turbulence(subject.case, region).family != "laminar":
        product = {"fields": f"(alphat {gradient})", "result": eddy_flux}
        functions[eddy_flux] = function("multiply", _LIBRARY, region, product | WITH_FIELDS)
        weights[eddy_flux] = 1.0
    for field in weights:
        functions |= OverPatches(field, walls, "areaNormalAverage", field).functions

    def read(wall: Place) -> Table:
        parts = [
            OverPatches(field, [wall], "areaNormalAverage", field).mean(subject.case) for field in weights
        ]
        return weighted_sum(parts, [weight * (capacity or 1) for weight in weights.values()])

    return _HeatMeter(functions, read, diffusivity * (capacity or 1), is_kinematic=not capacity)
