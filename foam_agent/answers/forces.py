"""Forces on walls, and their coefficients."""

import math
from dataclasses import dataclass

import numpy as np

from foam_agent.answers.gauge import EVERY_STEP, Gauge, Signal, function, names, notes
from foam_agent.answers.references import Reference, of_body, of_revolution
from foam_agent.answers.scope import KINEMATIC, fluid_places, is_kinematic, one_region, whole
from foam_agent.answers.tables import read_history
from foam_agent.checks.places import Place
from foam_agent.checks.subject import CannotTellError, Subject, shown
from foam_agent.meshing.resize import extents
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.conditions import mean_velocity
from foam_agent.openfoam.mesh import MeshFacts
from foam_agent.openfoam.patches import directions, face_areas
from foam_agent.openfoam.values import to_text
from foam_agent.problem.requirements import Output


@dataclass(frozen=True)
class _Body:
    places: list[Place]
    region: str
    drag: Floats
    lift: Floats | None
    """None for a body of revolution."""
    density: float | None
    entries: dict[str, str]
    note: str


def forces(output: Output, subject: Subject, name: str) -> Gauge:
    body = _body(output, subject)
    facts = body.places[0].mesh.facts
    total = whole(facts)
    unit, density = "N" + total.unit, ""
    if is_kinematic(subject, body.region):
        unit = unit if body.density else "m^4/s^2" + total.unit
        density = f"density {body.density:.5g} kg/m^3" if body.density else KINEMATIC
    axes = _force_axes(body, has_stream=subject.scales.drive == "inlet")

    def read() -> list[Signal]:
        table = read_history(subject.case, name, body.region, file="force*")
        force = table.values[:, :3]
        if subject.case.installation.fork != "com":
            # This fork writes the pressure and viscous parts without their total.
            force = force + table.values[:, 3:6]
        parts = {part: total.factor * force @ axis for part, axis in axes.items()}
        return [
            Signal(
                part,
                f"{part.replace('_', ' ').capitalize()} on {names(body.places)}",
                unit,
                table.times,
                history,
                size=math.hypot(*(each[-1] for each in parts.values())),
                note=notes(f"along {shown(axes[part].round(4))}", total.note, density, body.note),
            )
            for part, history in parts.items()
        ]

    functions = {name: function("forces", "forces", body.region, body.entries)}
    return Gauge(notes(f"on {names(body.places)}", density), functions, read)


def _force_axes(body: _Body, *, has_stream: bool) -> dict[str, Floats]:
    solved = body.places[0].mesh.facts.solved_axes
    if body.lift is None:
        return {"drag": body.drag}
    if not has_stream:
        return {f"force_{'xyz'[axis]}": np.eye(3)[axis] for axis in solved}
    side = {"side_force": np.cross(body.lift, body.drag)} if len(solved) == 3 else {}
    return {"drag": body.drag, "lift": body.lift} | side


def force_coefficients(output: Output, subject: Subject, name: str) -> Gauge:
    body = _body(output, subject)
    speed = output.reference_speed or (subject.scales.speed if subject.scales.patch else None)
    if not speed:
        raise CannotTellError("no inflow gives a reference speed: state one")
    if not (body.density or is_kinematic(subject, body.region)):
        raise CannotTellError("the free stream's density is not known")
    length, area, basis = _reference_size(output, body, subject)
    reference = {"area": area, "length": length, "speed": speed}
    note = notes(f"reference area {area:.5g} m^2 ({basis})", f"reference speed {speed:.5g} m/s", body.note)
    lift = _across(body.drag, np.roll(body.drag, 1)) if body.lift is None else body.lift
    entries = body.entries | {
        "dragDir": _vector(body.drag),
        "liftDir": _vector(lift),
        "pitchAxis": _vector(np.cross(lift, body.drag)),
        "magUInf": to_text(speed),
        "lRef": to_text(length),
        "Aref": to_text(area / body.places[0].mesh.facts.sectors),
    }
    columns = {"drag": "Cd"} if body.lift is None else {"drag": "Cd", "lift": "Cl"}

    def read() -> list[Signal]:
        table = read_history(subject.case, name, body.region)
        if not set(columns.values()) <= set(table.header):
            raise CannotTellError(f"the function object '{name}' wrote no coefficients")
        parts = {part: table.values[:, table.header.index(column)] for part, column in columns.items()}
        return [
            Signal(
                f"{part}_coefficient",
                f"{part.capitalize()} coefficient of {names(body.places)}",
                "",
                table.times,
                history,
                size=math.hypot(*(each[-1] for each in parts.values())),
                reference=reference | ({"density": body.density} if body.density else {}),
                note=note,
            )
            for part, history in parts.items()
        ]

    functions = {name: function("forceCoeffs", "forces", body.region, entries)}
    return Gauge(notes(f"on {names(body.places)}", note), functions, read)


def _body(output: Output, subject: Subject) -> _Body:
    found = fluid_places(subject, output.boundary, ("obstacle",), ("wall",), ("moving_wall",))
    region = one_region(found)
    facts = found[0].mesh.facts
    drag = _flow_direction(subject, found[0])
    if facts.sectors != 1:
        drag = _axial(drag, facts)
    [(vertical, sign)] = directions("top", subject.case, facts, region)
    upwards = sign * np.eye(3)[vertical]
    if np.count_nonzero(drag.round(6)) == 2 and abs(upwards @ drag) < 1e-6:
        # Lift lies in the plane in which an angle of attack has turned the stream.
        upwards = np.eye(3)[np.argsort(np.abs(drag))[1]]
    if abs(upwards @ drag) > 0.99:
        upwards = np.eye(3)[next((axis for axis in facts.solved_axes if axis != vertical), 0)]
    entries = {"patches": f"({' '.join(place.patch.name for place in found)})", "CofR": "(0 0 0)"}
    entries |= {"rhoInf": to_text(subject.density or 1.0)} | EVERY_STEP
    lift = _across(drag, upwards) if facts.sectors == 1 else None
    if is_kinematic(subject, region):
        # OpenFOAM ignores this. It tells a reader, and the checks, that rhoInf 1 is no oversight.
        entries |= {} if subject.density else {"perUnitDensity": "yes"}
        return _Body(found, region, drag, lift, subject.density, entries | {"rho": "rhoInf"}, "")
    # An absolute pressure would press on an open wall as if a vacuum lay behind it.
    ambient = subject.scales.state.pressure or 0.0
    note = f"pressure relative to {ambient:.6g} Pa" if ambient else ""
    return _Body(found, region, drag, lift, subject.density, entries | {"pRef": to_text(ambient)}, note)


def _flow_direction(subject: Subject, place: Place) -> Floats:
    driver, velocity = subject.scales.patch, subject.field("U", place.region)
    if driver and velocity and driver in place.mesh.facts.patches:
        areas = face_areas(driver, subject.case, place.region)
        mean = mean_velocity(velocity, driver, areas, subject.density)
        if mean is not None and mean.any():
            return mean / np.linalg.norm(mean)
    [(axis, _)] = directions("right", subject.case, place.mesh.facts, place.region)
    return np.asarray(np.eye(3)[axis])


def _axial(direction: Floats, wedge: MeshFacts) -> Floats:
    """Only the force along a wedge's axis adds up round the circle, whichever way the fluid enters."""
    front, back, *_ = (patch.normal for patch in wedge.patches if patch.type == "wedge" and patch.faces)
    axis = np.cross(front, back) / np.linalg.norm(np.cross(front, back))
    forwards = direction @ axis if abs(direction @ axis) > 0.1 else axis.sum()
    return np.asarray((np.sign(forwards) * axis).round(9) + 0.0)


def _across(direction: Floats, towards: Floats) -> Floats:
    rest = towards - (towards @ direction) * direction
    return np.asarray(rest / np.linalg.norm(rest))


def _vector(direction: Floats) -> str:
    return to_text(direction.round(9).tolist())


def _reference_size(output: Output, body: _Body, subject: Subject) -> Reference:
    if body.lift is None:
        return of_revolution(output, body.places, body.drag)
    solved = body.places[0].mesh.facts.solved_axes
    is_stated = any(axis not in solved for axis in extents(subject.requirements))
    return of_body(output, body.places, body.drag, body.lift, depth_is_stated=is_stated)
