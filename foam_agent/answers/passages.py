"""What passes through patches: the pressure drop, the flow rate, and a field's mean."""

from dataclasses import dataclass, replace

import numpy as np

from foam_agent.answers.gauge import Gauge, Signal, names, notes, over_patch
from foam_agent.answers.samples import components, pressure_between_points
from foam_agent.answers.scope import (
    field_conversion,
    field_size,
    fluid_places,
    is_kinematic,
    one_region,
    whole,
)
from foam_agent.answers.tables import Table, read_history, weighted_sum
from foam_agent.checks.places import Place
from foam_agent.checks.subject import CannotTellError, Subject
from foam_agent.openfoam.case import Case, existing, time_folders
from foam_agent.openfoam.expansion import Tree
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.materials import materials
from foam_agent.problem.requirements import Boundary, Output


@dataclass(frozen=True)
class OverPatches:
    """One operation on a field. Each patch has a function object, since not every version takes a list."""

    prefix: str
    places: list[Place]
    operation: str
    field: str

    @property
    def functions(self) -> dict[str, Tree]:
        return {self._name(place): over_patch(place, self.operation, self.field) for place in self.places}

    def total(self, case: Case) -> Table:
        return weighted_sum(self._tables(case), [1.0] * len(self.places))

    def mean(self, case: Case) -> Table:
        area = sum(place.patch.area for place in self.places)
        return weighted_sum(self._tables(case), [place.patch.area / area for place in self.places])

    def _tables(self, case: Case) -> list[Table]:
        return [read_history(case, self._name(place), place.region) for place in self.places]

    def _name(self, place: Place) -> str:
        return "_".join(filter(None, (self.prefix, place.region, place.patch.name)))


def pressure_drop(output: Output, subject: Subject, name: str) -> Gauge:
    if output.points:
        return pressure_between_points(output, subject, name)
    inlets, outlets = _ends(output.boundary, subject)
    region = one_region(inlets + outlets)
    field = "p_rgh" if subject.field("p_rgh", region) else "p"
    to = field_conversion(subject, field, region)
    upstream, downstream = (OverPatches(name, ends, "areaAverage", field) for ends in (inlets, outlets))
    where = f"from {names(inlets)} to {names(outlets)}"
    note = notes("static, mean by area", "without the hydrostatic part" if field == "p_rgh" else "", to.note)
    gap = _straight_distance(inlets, outlets)
    if output.what == "pressure_gradient" and not gap:
        raise CannotTellError("the inlet and the outlet do not face each other, so no length is defined")

    def read() -> list[Signal]:
        table = weighted_sum([upstream.mean(subject.case), downstream.mean(subject.case)], [1, -1])
        drop = to.factor * table.values[:, 0]
        # Between slip walls there is next to no drop, and its round-off is no drift.
        least = 0.01 * to.factor * field_size(subject, field, region)
        if output.what == "pressure_drop":
            label = f"Pressure drop {where}"
            return [Signal("pressure_drop", label, to.unit, table.times, drop, least, note=note)]
        label, unit = f"Mean pressure gradient {where}", "Pa/m" if to.unit == "Pa" else "m/s^2"
        over = notes(f"over {gap:.5g} m", note)
        return [
            Signal(
                "pressure_gradient", label, unit, table.times, -drop / gap, least / gap, {"length": gap}, over
            )
        ]

    return Gauge(notes(where, note), upstream.functions | downstream.functions, read)


def _ends(boundary: Boundary | None, subject: Subject) -> tuple[list[Place], list[Place]]:
    stated = fluid_places(subject, boundary) if boundary else []
    if any(place.role not in ("inlet", "outlet") for place in stated):
        raise CannotTellError("a pressure drop is taken from an inlet to an outlet, or between two points")
    inlets, outlets = ([place for place in stated if place.role == role] for role in ("inlet", "outlet"))
    return (
        inlets or fluid_places(subject, None, ("inlet",)),
        outlets or fluid_places(subject, None, ("outlet",)),
    )


def _straight_distance(inlets: list[Place], outlets: list[Place]) -> float:
    """Zero unless one flat inlet faces one flat outlet."""
    first, last = inlets[0], outlets[0]
    if len(inlets + outlets) > 2 or np.dot(first.patch.normal, last.patch.normal) > -0.999:
        return 0.0
    start, end = (place.mesh.face_centres[place.patch.first_face] for place in (first, last))
    return abs(float((end - start) @ last.patch.normal))


def flow_rate(output: Output, subject: Subject, name: str) -> Gauge:
    """Of several outlets: their sum, and then each one's own flow with its share."""
    found = fluid_places(subject, output.boundary, ("outlet",), ("inlet",), ("far_field",))
    if all(place.patch.type == "wall" for place in found):
        raise CannotTellError(
            f"{names(found)} is a wall, so nothing flows through it. Say if it is an outlet"
        )
    together = _flow_rate(found, subject, name)
    if len(found) < 2 or any(place.role != "outlet" for place in found):
        return together

    def read() -> list[Signal]:
        totals = {signal.name: signal for signal in together.read() if isinstance(signal, Signal)}
        return [*totals.values()] + [
            replace(
                own,
                name=f"{own.name}_{place.patch.name}",
                note=notes(share_of_outflow(own.values[-1], totals[own.name].values[-1]), own.note),
            )
            for place in found
            for own in _flow_rate([place], subject, name).read()
            if isinstance(own, Signal)
        ]

    return replace(together, read=read)


def share_of_outflow(flow: float, total: float) -> str:
    return f"{flow / total:.1%} of the outflow" if total > 0 else ""


def _flow_rate(found: list[Place], subject: Subject, name: str) -> Gauge:
    region = one_region(found)
    fluids = materials(subject.case, region)
    total = whole(found[0].mesh.facts)
    sign, way = (-1, "into") if all(place.role == "inlet" for place in found) else (1, "out of")
    flux = OverPatches(name, found, "sum", "phi")
    by_velocity = OverPatches(f"{name}_volume", found, "areaNormalIntegrate", "U")
    # Through a patch that takes in what it gives out, the net flow is round-off.
    least = 0.01 * (subject.scales.speed or 0.0) * sum(place.patch.area for place in found) * total.factor
    varies = not is_kinematic(subject, region)

    def read() -> list[Signal]:
        tables = {"volume": (flux.total(subject.case), 1.0)}
        if varies and _is_mass_flux(subject.case, region, len(fluids)):
            tables = {"mass": tables["volume"], "volume": (by_velocity.total(subject.case), 1.0)}
        elif subject.density and len(fluids) < 2:
            tables["mass"] = (tables["volume"][0], subject.density)
        return [
            Signal(
                "flow_rate" if measure == "volume" else "mass_flow_rate",
                f"{measure.capitalize()} flow rate through {names(found)}",
                ("m^3/s" if measure == "volume" else "kg/s") + total.unit,
                table.times,
                sign * total.factor * factor * table.values[:, 0],
                least * (1.0 if measure == "volume" else subject.density or 0.0),
                note=notes(f"{way} the domain", total.note, "of all phases" if len(fluids) > 1 else ""),
            )
            for measure, (table, factor) in tables.items()
        ]

    return Gauge(f"through {names(found)}", flux.functions | (by_velocity.functions if varies else {}), read)


def _is_mass_flux(case: Case, region: str, phases: int) -> bool:
    """Solvers that write no `phi` are the density-based ones, in which it is a mass flux."""
    path = existing([*time_folders(case.root).values()][-1] / region / "phi")
    dimensions = Field.read(case, path).dimensions if path else None
    return dimensions[0] == 1 if dimensions else phases < 2


def average(output: Output, subject: Subject, name: str) -> Gauge:
    if not (field := output.field) or not output.boundary:
        raise CannotTellError("a mean needs a field and a boundary")
    found = fluid_places(subject, output.boundary)
    region = one_region(found)
    to = field_conversion(subject, field, region)
    over = OverPatches(name, found, "areaAverage", field)

    def read() -> list[Signal]:
        table = over.mean(subject.case)
        return [
            Signal(
                f"average_{part}",
                f"Mean {part} on {names(found)}",
                to.unit,
                table.times,
                to.factor * history,
                to.factor * field_size(subject, field, region),
                note=notes("by area", to.note),
            )
            for part, history in components(field, table.values).items()
        ]

    return Gauge(f"on {names(found)}, by area", over.functions, read)
