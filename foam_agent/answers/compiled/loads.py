"""Answers from the fluid's load on walls: forces, torques, their coefficients and their period."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foam_agent.answers.compiled.meter import NEAR_ZERO, History, MeshedProblem, Meter, combined, function
from foam_agent.answers.compiled.samples import probe
from foam_agent.build.compiler.bodies import body_size
from foam_agent.build.compiler.thermal.conditions import Hydrostatics
from foam_agent.geometry.rotors import rotation_axis
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.values import to_text
from foam_agent.openfoam.writing import Entries
from foam_agent.problem.answers import Coefficient, Force, Oscillation, Power, Probe, Torque
from foam_agent.problem.boundaries import Wall
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.values import in_space, unit_vector

_WING = 2
"""A body whose plan area is this many times its frontal one."""


def force(name: str, answer: Force, on: MeshedProblem) -> Meter:
    setup, walls = on.setup, walls_of(name, answer.boundary, on)
    moving = (getattr(setup.boundaries[wall], "velocity", None) for wall in walls)
    if not (way := answer.direction or setup.regime.drive.stream or next(filter(None, moving), None)):
        raise ProblemRefusedError("with no stream, a force needs its direction.", "answers", name)
    direction, surface = np.array(unit_vector(way)), setup.geometry.surface(*walls)
    pressure = f"the pressure over {on.pressure_level:.6g} Pa" if on.solved.is_absolute else "gauge pressure"
    weight = 0.0
    if setup.problem.physics.gravity:
        corners = surface.corners
        # Round the axis, the outer end of an edge has more of its area.
        is_round = setup.problem.dimensions == "axisymmetric"
        radii = corners[:, :, 1:2] if is_round else np.ones_like(corners[:, :, :1])
        shares = radii + radii.sum(axis=1, keepdims=True)
        heads = [on.weight_at(at) for at in (corners * shares).sum(axis=1) / shares.sum(axis=1)]
        weight = float(_whole(on, np.array(heads) @ surface.area_vectors) @ direction)
    return replace(
        _load(name, walls, on, "force", direction, added=weight),
        label=f"Force on {answer.boundary} along {_shown(direction)}",
        unit=on.unit("N", is_total=True),
        note=on.note(f"from {pressure} and shear", "with buoyancy" * bool(weight), is_total=True),
    )


def torque(name: str, answer: Torque, on: MeshedProblem) -> Meter:
    problem, walls = on.setup.problem, walls_of(name, answer.boundary, on)
    parts = (*map(on.setup.boundaries.get, walls), *problem.boundaries.values(), *problem.zones.values())
    rotation = next(filter(None, (getattr(each, "rotation", None) for each in parts)), None)
    usual = {"2d": (0.0, 0.0, 1.0), "axisymmetric": (1.0, 0.0, 0.0)}.get(problem.dimensions)
    if not (axis := answer.axis or (rotation_axis(problem, rotation) if rotation else usual)):
        raise ProblemRefusedError("a torque in 3D needs its axis.", "answers", name)
    if usual and abs(np.dot(unit_vector(axis), usual)) < 1:
        raise ProblemRefusedError(
            f"here a torque can only be about {_shown(np.array(usual))}.", "answers", name, "axis"
        )
    origin = in_space(answer.origin or (rotation.origin if rotation else (0, 0)))
    direction = np.array(unit_vector(axis))
    return replace(
        _load(name, walls, on, "moment", direction, origin=origin),
        label=f"Torque on {answer.boundary} about {_shown(direction)}",
        unit=on.unit("N m", is_total=True),
        note=on.note(
            f"about {to_text(origin)} m",
            "without buoyancy" * bool(problem.physics.gravity and on.solved.is_kinematic),
            is_total=True,
        ),
    )


def power(name: str, answer: Power, on: MeshedProblem) -> Meter:
    rotations = {
        getattr(on.setup.boundaries[wall], "rotation", None) for wall in walls_of(name, answer.boundary, on)
    }
    if len(rotations) > 1 or not (rotation := rotations.pop()):
        raise ProblemRefusedError(f"'{answer.boundary}' does not turn as one.", "answers", name, "boundary")
    moment = torque(name, Torque(boundary=answer.boundary), on)

    return replace(
        combined([moment], lambda rows: -rotation.speed * rows[0]),
        label=f"Power of {answer.boundary}",
        unit=on.unit("W", is_total=True),
        size=lambda: abs(rotation.speed) * moment.size(),
        note=on.note("put into the fluid", is_total=True),
    )


def coefficient(name: str, answer: Coefficient, on: MeshedProblem) -> Meter:
    walls, stream = walls_of(name, answer.boundary, on), _stream(name, on)
    is_drag = answer.type == "drag_coefficient"
    direction = stream if is_drag else across(stream, on, answer.up)
    area, about = (answer.area, "as stated") if answer.area else _reference_area(walls, stream, answer.up, on)
    speed = _stream_speed(on)
    per, buoyancy = on.density * speed**2 / 2 * area, float(_solved_buoyancy(walls, on) @ direction)
    load = _load(name, walls, on, "force", direction, level=on.pressure_level, added=-buoyancy / per, per=per)
    per_depth = " for a metre of depth" * (on.setup.problem.dimensions == "2d")
    return replace(
        load,
        label=f"{'Drag' if is_drag else 'Lift'} coefficient of {answer.boundary}",
        reference={"area": area, "speed": speed, "density": on.density},
        note=f"along {_shown(direction)}; area {area:.5g} m^2{per_depth}, {about}; speed {speed:.5g} m/s",
    )


def oscillation(name: str, answer: Oscillation, on: MeshedProblem) -> Meter:
    drive = on.setup.regime.drive
    length, speed = drive.length, _stream_speed(on)
    if answer.boundary:
        walls, stream = walls_of(name, answer.boundary, on), _stream(name, on)
        signal, of = _load(name, walls, on, "force", across(stream, on)), f"the lift on {answer.boundary}"
        length = body_size(on.setup.problem, on.setup.geometry.surface(*walls), stream)[1]
    else:
        assert answer.field and answer.at
        signal = probe(name, Probe(field=answer.field, at=answer.at), on)
        of = f"the {signal.label[0].lower()}{signal.label[1:]}"
    if answer.type == "period":
        return replace(signal, label=f"Period of {of}", unit="s", from_period=lambda period: period, note="")
    return replace(
        signal,
        label=f"Strouhal number of {of}",
        unit="",
        from_period=lambda period: length / speed / period,
        reference={"length": length, "speed": speed},
        note=f"length {length:.5g} m; speed {speed:.5g} m/s",
    )


def side_force(name: str, on: MeshedProblem) -> Meter:
    """On the bodies. It shows whether a wake has begun to shed, and whether it has finished growing."""
    return _load(name, list(on.setup.regime.drive.body), on, "force", across(_stream(name, on), on))


def across(stream: Floats, on: MeshedProblem, stated: Sequence[float] | None = None) -> Floats:
    """Upward where there is ground, and else square to the stream in the plane in which it is turned."""
    is_solid = on.setup.problem.dimensions == "3d"
    up = np.eye(3)[2] if is_solid and (on.setup.geometry.ground or (stream[2] and not stream[1])) else None
    up = np.eye(3)[1] if on.setup.geometry.ground and not is_solid else up
    up = np.array(unit_vector(tuple(stated))) if stated else up
    way = np.cross((0, 0, 1), stream) if up is None else up - (up @ stream) * stream
    return np.asarray(way / np.linalg.norm(way)) if np.linalg.norm(way) > 1e-9 else np.array([0.0, 1, 0])


def walls_of(name: str, faces: str, on: MeshedProblem) -> list[str]:
    named = on.setup.geometry.patches_named(faces)
    walls = [patch for patch in named if isinstance(on.setup.boundaries[patch], Wall)]
    if not walls:
        raise ProblemRefusedError(f"'{faces}' is not a wall.", "answers", name, "boundary")
    return walls


def _load(
    name: str,
    walls: list[str],
    on: MeshedProblem,
    kind: str,
    direction: Floats,
    *,
    origin: tuple[float, float, float] = (0, 0, 0),
    level: float | None = None,
    added: float = 0,
    per: float = 1,
) -> Meter:
    def totals() -> tuple[Floats, Floats]:
        table = on.table(name, f"{kind}*.dat")
        return table.times, _whole(on, table.values[:, :3]) / on.share / per

    def history() -> History:
        times, loads = totals()
        return times, loads @ direction + added

    def size() -> float:
        # A lift near zero is judged against the drag, and a load that cancels out against its usual size.
        stream = on.setup.regime.drive.stream if kind == "force" else None
        drag = abs(float(totals()[1][-1] @ stream)) if stream else 0.0
        dimensions = 1 + (on.setup.problem.dimensions != "2d") + (kind == "moment")
        usual = on.pressure_scale * on.setup.regime.drive.length**dimensions / per
        return max(drag / 5, NEAR_ZERO**2 * usual / 10)

    entries: Entries = {
        "patches": f"({' '.join(walls)})",
        "rho": "rhoInf" if on.solved.is_kinematic else "rho",
        "rhoInf": on.density,
        "pRef": on.pressure_level * on.solved.is_absolute if level is None else level,
        "CofR": origin,
    }
    return Meter({name: function("forces", entries, "forces")}, history, size=size)


def _solved_buoyancy(walls: list[str], on: MeshedProblem) -> Floats:
    """What the weight of the stream's own fluid adds to the solver's force. It is no part of a drag."""
    if not (on.setup.regime.heat and on.setup.problem.physics.gravity):
        return np.zeros(3)
    mesh, weight = on.mesh, Hydrostatics.of(on.setup)
    spans = [patch.span for patch in mesh.facts.patches if patch.name in walls]
    load = np.sum([weight.gh(mesh.face_centres[span]) @ mesh.face_areas[span] for span in spans], axis=0)
    return _whole(on, on.density * load / on.share)


def _whole(on: MeshedProblem, loads: Floats) -> Floats:
    """Round the full circle, all but the axial part cancels."""
    return loads * np.array([1, 0, 0]) if on.setup.problem.dimensions == "axisymmetric" else loads


def _stream(name: str, on: MeshedProblem) -> Floats:
    if (stream := on.setup.regime.drive.stream) is None:
        raise ProblemRefusedError("this answer needs a stream: an inlet or a free stream.", "answers", name)
    return np.array(stream)


def _stream_speed(on: MeshedProblem) -> float:
    drive = on.setup.regime.drive
    return next(iter(drive.speeds.values()), drive.speed)


def _reference_area(
    walls: list[str], stream: Floats, up: Sequence[float] | None, on: MeshedProblem
) -> tuple[float, str]:
    surface = on.setup.geometry.surface(*walls)
    _, length, about = body_size(on.setup.problem, surface, stream)
    is_3d = on.setup.problem.dimensions == "3d"
    if about == "the chord":
        span = surface.extent(np.cross(stream, across(stream, on, up))) if is_3d else 1.0
        return length * span, "the chord by the span" if is_3d else about
    if up and is_3d and (plan := surface.silhouette(up)) > _WING * surface.silhouette(stream):
        return plan, "the plan area"
    if (frontal := surface.silhouette(stream)) > 1e-6 * surface.area:
        return frontal, "the frontal one"
    return surface.area, "the wetted one"


def _shown(direction: Floats) -> str:
    if abs(direction).max() > 1 - 1e-12:
        axis = int(abs(direction).argmax())
        return f"{'-' * int(direction[axis] < 0)}{'xyz'[axis]}"
    return to_text(direction.round(4).tolist())
