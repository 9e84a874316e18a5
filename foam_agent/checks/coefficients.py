"""The reference values of force coefficients, against the case's own speed, density and size."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from foam_agent.checks.findings import Finding, Severity
from foam_agent.checks.functions import function_objects, named_patches
from foam_agent.checks.stored import Start
from foam_agent.openfoam import values
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.conditions import imposed
from foam_agent.openfoam.dialect import functions_file, functions_path
from foam_agent.openfoam.expansion import Tree
from foam_agent.openfoam.mesh import Patch, PolyMesh
from foam_agent.openfoam.scales import Scales

_SAME = 0.05
_MOST_DEGREES = 1.0


@dataclass(frozen=True)
class _Coefficients:
    case: Case
    name: str
    entries: Tree

    def number(self, key: str) -> float:
        return values.number(str(self.entries.get(key))) or 0.0

    def direction(self, key: str) -> Floats | None:
        vector = np.array(values.numbers(str(self.entries.get(key))))
        return vector / np.linalg.norm(vector) if len(vector) == 3 and vector.any() else None

    def fault(self, key: str, why: str, right: float | None = None, severity: Severity = "doubt") -> Finding:
        return Finding(
            code="wrong_reference_value",
            symptom="physics",
            severity=severity,
            message=f"'{self.name}' has {key} {self.entries[key]}, {why}.",
            file=functions_file(self.case),
            entry=f"{functions_path(self.case)}{self.name}/{key}",
            choices=(f"{right:.6g}",) if right else (),
        )


def coefficient_faults(start: Start, own: Scales) -> Iterator[Finding]:
    for name, entries in function_objects(start.case).items():
        is_here = entries.get("region", "") in (start.region, start.region or "region0")
        body = [patch for patch in named_patches(start, entries) if patch.faces]
        if entries.get("type") == "forceCoeffs" and is_here and start.mesh and body:
            given = _Coefficients(start.case, name, entries)
            yield from _speed(start, own, given)
            yield from _density(start, own, given)
            yield from _directions(start, own, given)
            yield from _area(start.mesh, body, given)
            yield from _length(start.mesh, body, given)


def _stream(start: Start, own: Scales) -> Floats | None:
    """The velocity on each face of the fastest inlet."""
    has_inlet = own.drive == "inlet" and own.patch and "U" in start.fields
    return imposed(start.fields["U"], own.patch) if has_inlet and own.patch else None


def _speed(start: Start, own: Scales, given: _Coefficients) -> Iterator[Finding]:
    """Where the inlet has a profile, anything from its mean to its peak is a fair reference."""
    stated, stream = given.number("magUInf"), _stream(start, own)
    if not stated or not own.speed or own.drive not in ("inlet", "moving_wall"):
        return
    peak = own.speed if stream is None else float(np.linalg.norm(stream, axis=1).max())
    if not 0.98 * own.speed <= stated <= 1.02 * peak:
        is_plain = own.drive == "inlet" and len(start.inflows()) <= 1 and peak < 1.001 * own.speed
        why = (
            f"but the flow is driven at {own.speed:.4g} m/s, so every coefficient is "
            f"{_times((own.speed / stated) ** 2)}: set magUInf to {own.speed:.4g}"
        )
        yield given.fault("magUInf", why, own.speed if is_plain else None)


def _density(start: Start, own: Scales, given: _Coefficients) -> Iterator[Finding]:
    """With a kinematic pressure the density cancels. With one in pascals it does not."""
    stated, pressure = given.number("rhoInf"), start.fields.get("p") or start.fields.get("p_rgh")
    in_pascals = pressure and (pressure.dimensions or (0,))[0] == 1
    if stated and own.density and in_pascals and not math.isclose(stated, own.density, rel_tol=_SAME):
        why = (
            f"but the stream's density is {own.density:.4g} kg/m³, so every coefficient is "
            f"{_times(own.density / stated)}: set rhoInf to {own.density:.4g}"
        )
        yield given.fault("rhoInf", why, None if start.is_incompressible else own.density)


def _directions(start: Start, own: Scales, given: _Coefficients) -> Iterator[Finding]:
    """Axes that are fixed to the body may be meant, so they are not turned for the user."""
    drag, lift, stream = given.direction("dragDir"), given.direction("liftDir"), _stream(start, own)
    if drag is not None and lift is not None and abs(drag @ lift) > math.sin(math.radians(_MOST_DEGREES)):
        yield given.fault("liftDir", "which is not at right angles to dragDir: turn both with the stream")
    if drag is None or stream is None or len(stream) != 1 or not stream.any() or len(start.inflows()) > 4:
        return
    along = stream[0] / np.linalg.norm(stream[0])
    if _MOST_DEGREES < (angle := math.degrees(math.acos(np.clip(along @ drag, -1, 1)))) <= 90:
        yield given.fault(
            "dragDir",
            f"but the stream comes at {angle:.3g}° to it, so lift and drag are mixed: set dragDir to "
            f"{values.to_text(along.round(6).tolist())}, and turn liftDir with it",
        )


def _corners(mesh: PolyMesh, body: list[Patch]) -> Floats:
    return np.array([corner for patch in body if patch.box for corner in (patch.box.low, patch.box.high)])


def _area(mesh: PolyMesh, body: list[Patch], given: _Coefficients) -> Iterator[Finding]:
    """Frontal, plan and wetted areas are all in use, so only one that is far from all of them is wrong."""
    if not (stated := given.number("Aref")):
        return
    facts, areas = mesh.facts, np.concatenate([mesh.face_areas[patch.span] for patch in body])
    wetted, sizes = sum(patch.area for patch in body), np.ptp(_corners(mesh, body), axis=0)
    sides = np.maximum(np.maximum(areas, 0).sum(axis=0), np.maximum(-areas, 0).sum(axis=0))
    usual = [*sides[sides > 1e-6 * wetted], wetted]
    if len(facts.solved_axes) == 2:
        depth = facts.box.size[3 - sum(facts.solved_axes)]
        lengths = [size for axis in facts.solved_axes if (size := sizes[axis]) > 1e-6 * sizes.max()]
        lengths.append(math.hypot(*lengths))
        usual += [length * depth for length in lengths]
        if _is_among(stated, lengths) and not _is_among(stated, usual):
            why = (
                f"which is the body's length alone, but the 2D mesh is {depth:.4g} m deep, so every "
                f"coefficient is {_times(depth)}: set Aref to length times depth, {stated * depth:.4g}"
            )
            yield given.fault("Aref", why, stated * depth)
            return
    if _is_among(stated / 2, usual[:-1]) and not _is_among(stated, usual[:-1]) and _is_halved(mesh, body):
        why = "that of the whole body, but a symmetry plane leaves half of it, so every coefficient is "
        yield given.fault("Aref", f"{why}{_times(0.5)}: set Aref to {stated / 2:.4g}")
    elif not min(usual) / 4 <= stated <= 2 * wetted:
        part = " in this wedge" if any(patch.type == "wedge" for patch in facts.patches) else ""
        why = (
            f"but{part} the body's frontal, plan and wetted areas run from {min(usual):.4g} to {wetted:.4g} "
            "m², and every coefficient is out by that ratio: give the area of the part that is meshed"
        )
        yield given.fault("Aref", why)


def _is_halved(mesh: PolyMesh, body: list[Patch]) -> bool:
    corners = _corners(mesh, body)
    for plane in (patch for patch in mesh.facts.patches if patch.type.startswith("symmetry")):
        axis = int(np.abs(plane.normal).argmax())
        if plane.box and np.abs(corners[:, axis] - plane.box.low[axis]).min() < 1e-6 * np.ptp(corners):
            return True
    return False


def _length(mesh: PolyMesh, body: list[Patch], given: _Coefficients) -> Iterator[Finding]:
    sizes = np.ptp(_corners(mesh, body), axis=0)[list(mesh.facts.solved_axes)]
    stated, least = given.number("lRef"), sizes[sizes > 1e-6 * sizes.max()].min(initial=sizes.max())
    if stated and not least / 5 <= stated <= 5 * sizes.max():
        why = f"but the body is {sizes.max():.4g} m long, and the moment coefficients are out by that ratio"
        yield given.fault("lRef", f"{why}: give its chord or diameter, in metres")


def _is_among(number: float, others: list[float]) -> bool:
    return any(math.isclose(number, other, rel_tol=_SAME) for other in others)


def _times(factor: float) -> str:
    return f"{factor:.3g} times too large" if factor > 1 else f"{1 / factor:.3g} times too small"
