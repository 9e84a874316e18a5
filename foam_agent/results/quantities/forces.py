"""Forces on walls, and their coefficients."""

import math
from dataclasses import dataclass

import numpy as np

from foam_agent.ledger.checkers.places import Place
from foam_agent.ledger.checkers.rates import sectors
from foam_agent.ledger.checkers.subject import CannotTellError, Subject, shown
from foam_agent.ledger.conditions import mean_velocity
from foam_agent.ledger.patches import directions, face_areas
from foam_agent.ledger.requirements import Output
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.values import to_text
from foam_agent.results.quantities.gauge import EVERY_STEP, Gauge, Signal, function, names, notes
from foam_agent.results.quantities.site import KINEMATIC, depth, fluid_places, is_kinematic, one_region, whole
from foam_agent.results.quantities.tables import read_history

_SLENDER = 4.0
"""A body this many times longer than it is thick is a wing or a plate, and is measured by its plan area."""
_PIXELS = 2000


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
    length, area, basis = _reference_size(output, body)
    reference = {"area": area, "length": length, "speed": speed}
    note = notes(f"reference area {area:.5g} m^2 ({basis})", f"reference speed {speed:.5g} m/s", body.note)
    lift = _across(body.drag, np.roll(body.drag, 1)) if body.lift is None else body.lift
    entries = body.entries | {
        "dragDir": _vector(body.drag),
        "liftDir": _vector(lift),
        "pitchAxis": _vector(np.cross(lift, body.drag)),
        "magUInf": to_text(speed),
        "lRef": to_text(length),
        "Aref": to_text(area / sectors(body.places[0].mesh.facts)),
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
    [(vertical, sign)] = directions("top", subject.case, facts, region)
    upwards = sign * np.eye(3)[vertical]
    if abs(upwards @ drag) > 0.99:
        upwards = np.eye(3)[next((axis for axis in facts.solved_axes if axis != vertical), 0)]
    entries = {"patches": f"({' '.join(place.patch.name for place in found)})", "CofR": "(0 0 0)"}
    entries |= {"rhoInf": to_text(subject.density or 1.0)} | EVERY_STEP
    lift = _across(drag, upwards) if sectors(facts) == 1 else None
    if is_kinematic(subject, region):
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


def _across(direction: Floats, towards: Floats) -> Floats:
    rest = towards - (towards @ direction) * direction
    return np.asarray(rest / np.linalg.norm(rest))


def _vector(direction: Floats) -> str:
    return to_text(direction.round(9).tolist())


def _reference_size(output: Output, body: _Body) -> tuple[float, float, str]:
    """The length, the area, and how the area was found."""
    facts = body.places[0].mesh.facts
    faces = [face for place in body.places for face in _corners(place)]
    points = np.concatenate(faces)
    if body.lift is None:
        offsets = points - (points @ body.drag)[:, None] * body.drag
        diameter = output.reference_length or 2 * float(np.linalg.norm(offsets, axis=1).max())
        if output.reference_area:
            return diameter, output.reference_area, "as stated"
        return diameter, math.pi / 4 * diameter**2, "frontal, of the full circle"
    along, thick = float(np.ptp(points @ body.drag)), float(np.ptp(points @ body.lift))
    is_slender = along > _SLENDER * thick
    span = points[(points @ body.drag).argmax()] - points[(points @ body.drag).argmin()]
    chord = math.hypot(span @ body.drag, span @ body.lift)
    length = output.reference_length or (chord if is_slender else thick)
    if output.reference_area:
        return length, output.reference_area, "as stated"
    if thickness := depth(facts):
        size = "stated length" if output.reference_length else "chord" if is_slender else "frontal height"
        return length, length * thickness, f"{size} {length:.5g} m by the mesh's depth of {thickness:.5g} m"
    side = np.cross(body.lift, body.drag)
    view = np.column_stack([side, body.drag if is_slender else body.lift])
    return length, _shadow([face @ view for face in faces]), "plan area" if is_slender else "frontal area"


def _corners(place: Place) -> list[Floats]:
    offsets, labels = place.mesh.faces
    starts = offsets[place.patch.first_face : place.patch.first_face + place.patch.faces + 1]
    return np.split(place.mesh.points[labels[starts[0] : starts[-1]]], starts[1:-1] - starts[0])


def _shadow(outlines: list[Floats]) -> float:
    """The area that flat outlines cover. Summing them would count a wheel behind a wheel twice."""
    from PIL import Image, ImageDraw

    points = np.concatenate(outlines)
    low, size = points.min(axis=0), np.ptp(points, axis=0)
    if not size.all():
        raise CannotTellError("these patches have no frontal area: state a reference area")
    image = Image.new("1", (_PIXELS, _PIXELS))
    pen = ImageDraw.Draw(image)
    for outline in outlines:
        pen.polygon(((outline - low) / size * (_PIXELS - 1)).round().ravel().tolist(), fill=1)
    return float(np.asarray(image).mean() * size.prod())
