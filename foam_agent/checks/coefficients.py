"""The reference values of force coefficients, against the case's own speed, density and size."""

import math
from collections.abc import Iterator

import numpy as np

from foam_agent.checks.findings import Finding
from foam_agent.checks.functions import Function, functions_on
from foam_agent.checks.stored import Start
from foam_agent.openfoam import values
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.conditions import imposed
from foam_agent.openfoam.mesh import Patch, PolyMesh, corners_of
from foam_agent.openfoam.scales import Scales

_SAME = 0.05
_MOST_DEGREES = 1.0


def coefficient_faults(start: Start, own: Scales) -> Iterator[Finding]:
    for given in functions_on(start):
        kind, body = given.entries.get("type"), [patch for patch in given.patches(start) if patch.faces]
        is_scaled = "Coeff" in str(given.entries.get("mode")) or values.is_on(
            str(given.entries.get("calcCoeff"))
        )
        if kind == "pressure" and is_scaled:
            yield from _speed(start, own, given, "UInf")
        elif kind == "forceCoeffs" and start.mesh and body:
            yield from _speed(start, own, given, "magUInf")
            yield from _density(start, own, given)
            yield from _directions(start, own, given)
            yield from _area(start.mesh, body, given)
            yield from _length(start.mesh, body, given)


def _fault(given: Function, key: str, why: str, right: Floats | float | None = None) -> Finding:
    message = f"'{given.name}' has {key} {given.entries[key]}, {why}."
    return given.doubt("wrong_reference_value", message, key, None if right is None else _text(right))


def _text(value: Floats | float) -> str:
    parts = [values.significant(part, 6) for part in np.atleast_1d(value)]
    return values.to_text(parts if len(parts) > 1 else parts[0])


def _direction(given: Function, key: str) -> Floats | None:
    vector = np.array(values.numbers(str(given.entries.get(key))))
    return vector / np.linalg.norm(vector) if len(vector) == 3 and vector.any() else None


def _stream(start: Start, own: Scales) -> Floats | None:
    """The velocity on each face of the fastest inlet."""
    has_inlet = own.drive == "inlet" and own.patch and "U" in start.fields
    return imposed(start.fields["U"], own.patch) if has_inlet and own.patch else None


def _speed(start: Start, own: Scales, given: Function, key: str) -> Iterator[Finding]:
    """Where the inlet has a profile, anything from its mean to its peak is a fair reference."""
    written, stream = np.array(values.numbers(str(given.entries.get(key)))), _stream(start, own)
    stated = float(np.linalg.norm(written))
    if not stated or not own.speed or own.drive not in ("inlet", "moving_wall"):
        return
    peak = own.speed if stream is None else float(np.linalg.norm(stream, axis=1).max())
    if not 0.98 * own.speed <= stated <= 1.02 * peak:
        is_plain = own.drive == "inlet" and len(start.inflows()) <= 1 and peak < 1.001 * own.speed
        right = written * own.speed / stated
        why = (
            f"but the flow is driven at {own.speed:.4g} m/s, so every coefficient is "
            f"{_times((own.speed / stated) ** 2)}: set {key} to {_text(right)}"
        )
        yield _fault(given, key, why, right if is_plain else None)


def _density(start: Start, own: Scales, given: Function) -> Iterator[Finding]:
    """With a kinematic pressure the density cancels. With one in pascals it does not."""
    stated = given.number("rhoInf")
    if (
        stated
        and own.density
        and start.is_in_pascals
        and not math.isclose(stated, own.density, rel_tol=_SAME)
    ):
        why = (
            f"but the stream's density is {own.density:.4g} kg/m³, so every coefficient is "
            f"{_times(own.density / stated)}: set rhoInf to {own.density:.4g}"
        )
        yield _fault(given, "rhoInf", why, None if start.is_incompressible else own.density)


def _directions(start: Start, own: Scales, given: Function) -> Iterator[Finding]:
    """Axes that are fixed to the body may be meant, so they are not turned for the user."""
    drag, lift, stream = _direction(given, "dragDir"), _direction(given, "liftDir"), _stream(start, own)
    if drag is not None and lift is not None and abs(drag @ lift) > math.sin(math.radians(_MOST_DEGREES)):
        yield _fault(given, "liftDir", "which is not at right angles to dragDir: turn both with the stream")
    if drag is None or stream is None or len(stream) != 1 or not stream.any() or len(start.inflows()) > 4:
        return
    along = stream[0] / np.linalg.norm(stream[0])
    if _MOST_DEGREES < (angle := math.degrees(math.acos(np.clip(along @ drag, -1, 1)))) <= 90:
        yield _fault(
            given,
            "dragDir",
            f"but the stream comes at {angle:.3g}° to it, so lift and drag are mixed: set dragDir to "
            f"{values.to_text(along.round(6).tolist())}, and turn liftDir with it",
        )


def _area(mesh: PolyMesh, body: list[Patch], given: Function) -> Iterator[Finding]:
    """Frontal, plan and wetted areas are all in use, so only one that is far from all of them is wrong."""
    if not (stated := given.number("Aref")):
        return
    facts, areas = mesh.facts, np.concatenate([mesh.face_areas[patch.span] for patch in body])
    wetted, sizes = sum(patch.area for patch in body), np.ptp(corners_of(patch.box for patch in body), axis=0)
    sides = np.maximum(np.maximum(areas, 0).sum(axis=0), np.maximum(-areas, 0).sum(axis=0))
    usual = [*sides[sides > 1e-6 * wetted], wetted]
    if depth := facts.depth:
        lengths = [size for axis in facts.solved_axes if (size := sizes[axis]) > 1e-6 * sizes.max()]
        lengths.append(math.hypot(*lengths))
        usual += [length * depth for length in lengths]
        if _is_among(stated, lengths) and not _is_among(stated, usual):
            why = (
                f"which is the body's length alone, but the 2D mesh is {depth:.4g} m deep, so every "
                f"coefficient is {_times(depth)}: set Aref to length times depth, {stated * depth:.4g}"
            )
            yield _fault(given, "Aref", why, stated * depth)
            return
    if _is_among(stated / 2, usual[:-1]) and not _is_among(stated, usual[:-1]) and _is_halved(mesh, body):
        why = "that of the whole body, but a symmetry plane leaves half of it, so every coefficient is "
        yield _fault(given, "Aref", f"{why}{_times(0.5)}: set Aref to {stated / 2:.4g}")
    elif not min(usual) / 4 <= stated <= 2 * wetted:
        part = " in this wedge" if facts.is_wedge else ""
        why = (
            f"but{part} the body's frontal, plan and wetted areas run from {min(usual):.4g} to {wetted:.4g} "
            "m², and every coefficient is out by that ratio: give the area of the part that is meshed"
        )
        yield _fault(given, "Aref", why)


def _is_halved(mesh: PolyMesh, body: list[Patch]) -> bool:
    corners = corners_of(patch.box for patch in body)
    for plane in (patch for patch in mesh.facts.patches if patch.type.startswith("symmetry")):
        axis = int(np.abs(plane.normal).argmax())
        if plane.box and np.abs(corners[:, axis] - plane.box.low[axis]).min() < 1e-6 * np.ptp(corners):
            return True
    return False


def _length(mesh: PolyMesh, body: list[Patch], given: Function) -> Iterator[Finding]:
    sizes = np.ptp(corners_of(patch.box for patch in body), axis=0)[list(mesh.facts.solved_axes)]
    stated, least = given.number("lRef"), sizes[sizes > 1e-6 * sizes.max()].min(initial=sizes.max())
    if stated and not least / 5 <= stated <= 5 * sizes.max():
        why = f"but the body is {sizes.max():.4g} m long, and the moment coefficients are out by that ratio"
        yield _fault(given, "lRef", f"{why}: give its chord or diameter, in metres")


def _is_among(number: float, others: list[float]) -> bool:
    return any(math.isclose(number, other, rel_tol=_SAME) for other in others)


def _times(factor: float) -> str:
    return f"{factor:.3g} times too large" if factor > 1 else f"{1 / factor:.3g} times too small"
