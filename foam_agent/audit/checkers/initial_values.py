"""A field's starting value, from the cells of the prepared `0` folder."""

import numpy as np
from numpy.typing import NDArray

from foam_agent.checks.subject import TOLERANCE, CannotTellError, Check, Subject, shown
from foam_agent.openfoam import values
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.inputs import common_name, in_region
from foam_agent.openfoam.materials import materials
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.molecules import MOLECULAR_START, START_ENTRIES
from foam_agent.openfoam.patches import directions
from foam_agent.openfoam.pressure import as_case_counts
from foam_agent.problem.ledger import LedgerEntry
from foam_agent.problem.requirements import InitialValue, Region

Mask = NDArray[np.bool_]

_EDGE = 0.1
"""In cell sizes: so near a region's edge, a cell's centre may be reckoned on either side."""


def check_initial_value(requirement: InitialValue, subject: Subject) -> LedgerEntry:
    extent = _described(requirement.region) if requirement.region else "at the start"
    value = f"{shown(requirement.value, requirement.unit)} {requirement.datum or ''}".rstrip()
    check = Check(requirement, f"{requirement.field} = {value} {extent}")
    if subject.case.has(MOLECULAR_START):
        return _of_molecules(requirement, check, subject)
    answers = [
        _in_mesh(requirement, check, subject, region, field)
        for region in subject.meshes
        for field in _fields(requirement.field, subject, region)
    ]
    if not answers:
        return check.unconfirmed(f"this case has no field {requirement.field}")
    if not (reached := [answer for answer in answers if answer]):
        return check.unconfirmed("no cell of the mesh lies there")
    return check.all_of(reached)


def _of_molecules(requirement: InitialValue, check: Check, subject: Subject) -> LedgerEntry:
    entry = START_ENTRIES.get(common_name(requirement.field))
    if not entry or requirement.region:
        return check.unconfirmed("molecules start with one temperature and velocity", MOLECULAR_START)
    found = np.array([values.numbers(subject.case.get(MOLECULAR_START, entry))])
    return check.compared(
        bool(_holding(found, requirement.value).all()), f"{MOLECULAR_START}: {entry}", shown(found)
    )


def _fields(name: str, subject: Subject, region: str) -> list[Field]:
    """A thermophysical model starts from p; other solvers that have p_rgh start from that."""
    if name == "p" and not any(material.is_thermo for material in materials(subject.case, region)):
        return subject.fields("p_rgh", region) or subject.fields(name, region)
    return subject.fields(name, region) + (subject.fields("Tu", region) if name == "T" else [])


def _in_mesh(
    requirement: InitialValue, check: Check, subject: Subject, region: str, field: Field
) -> LedgerEntry | None:
    mesh, where = subject.meshes[region], f"{in_region('0', region, field.name)}: internalField"
    if field.internal is None or len(field.internal) not in (1, mesh.cell_count):
        raise CannotTellError(f"the cells' values of {field.name} cannot be read")
    cells = np.broadcast_to(field.internal, (mesh.cell_count, field.internal.shape[1]))
    counted = as_case_counts(subject.case, requirement)
    holds = _holding(cells, subject.in_units_of(field, counted, requirement.unit))
    others = [
        other
        for other in subject.requirements
        if isinstance(other, InitialValue) and other.field == requirement.field and other.region
    ]
    part = requirement.region
    if part and _is_only_a_side(part):
        return _on_side(check, part, subject, region, cells, holds, where)
    if part is None and any(other.region and _is_only_a_side(other.region) for other in others):
        return check.compared(bool(holds.any()), where, shown(cells))
    later = others[others.index(requirement) + 1 :] if requirement in others else others
    inside = (_within(part, mesh, -_EDGE) if part else np.ones(len(cells), bool)) & ~_union(later, mesh)
    if not inside.any():
        return None
    found = f"{shown(cells[inside])} in {inside.sum()} cells"
    spilt = holds & ~_union(others, mesh)
    filled = requirement.field.startswith("alpha") and part and any(requirement.value)
    if filled and holds[inside].all() and spilt.any():
        return check.compared(False, where, f"{found}, but also in {spilt.sum()} cells outside the region")
    return check.compared(bool(holds[inside].all()), where, found)


def _holding(cells: Floats, wanted: list[float]) -> Mask:
    if len(wanted) == 1 and cells.shape[1] == 3:
        backwards = cells[np.arange(len(cells)), np.abs(cells).argmax(axis=1)] < 0
        cells = (np.linalg.norm(cells, axis=1) * np.where(backwards & (wanted[0] < 0), -1, 1))[:, None]
    target = np.array([*wanted, 0.0] if len(wanted) == 2 else wanted)
    if len(target) != cells.shape[1]:
        raise CannotTellError(f"the field has {cells.shape[1]} components, and the value {len(target)}")
    return np.asarray(np.abs(cells - target).max(axis=1) <= TOLERANCE * np.linalg.norm(target) + 1e-30)


def _on_side(
    check: Check, part: Region, subject: Subject, region: str, cells: Floats, holds: Mask, where: str
) -> LedgerEntry:
    """The request leaves open where the side ends, so the ledger says how far the value reaches."""
    mesh = subject.meshes[region]
    axis, sign = directions(part.side or "left", subject.case, mesh.facts, region)[0]
    along = sign * mesh.cell_centres[:, axis]
    outermost = along >= along.max() - 1e-3 * mesh.facts.box.size[axis]
    if not holds[outermost].any():
        return check.compared(False, where, f"{shown(cells[outermost])} at the {part.side} end")
    reach = mesh.cell_centres[holds, axis]
    found = (
        f"{shown(cells[holds][:1])} in {holds.sum()} cells, {'xyz'[axis]} from {shown(reach[:, None], 'm')}"
    )
    return check.compared(bool(holds.all() or along[holds].mean() > along[~holds].mean()), where, found)


def _is_only_a_side(part: Region) -> bool:
    return bool(part.side) and not (part.low or part.high or part.centre)


def _union(requirements: list[InitialValue], mesh: PolyMesh) -> Mask:
    parts = [each.region for each in requirements if each.region and not _is_only_a_side(each.region)]
    masks = [np.zeros(mesh.cell_count, bool), *(_within(part, mesh, _EDGE) for part in parts)]
    return np.asarray(np.logical_or.reduce(masks))


def _within(part: Region, mesh: PolyMesh, slack: float) -> Mask:
    """The cells of a region grown by `slack` cell sizes. An axis that is not solved does not count."""
    axes = list(mesh.facts.solved_axes)
    depth = np.prod(np.delete(mesh.facts.box.size, axes))
    margin = slack * (np.abs(mesh.cell_volumes) / depth) ** (1 / len(axes))
    centres = mesh.cell_centres[:, axes]

    def along_axes(point: list[float] | None, default: float) -> Floats:
        given = [point[axis] for axis in axes] if point and len(point) == 3 else point or []
        return np.array([*given, *[default] * 3][: len(axes)])

    if part.centre and part.radius:
        distance = np.linalg.norm(centres - along_axes(part.centre, 0), axis=1)
        return np.asarray(distance <= part.radius + margin)
    if not (part.low or part.high):
        raise CannotTellError("the region is neither a box, a sphere nor a side")
    outside = np.maximum(along_axes(part.low, -np.inf) - centres, centres - along_axes(part.high, np.inf))
    return np.asarray(outside.max(axis=1) <= margin)


def _described(part: Region) -> str:
    if part.centre and part.radius:
        return f"within {part.radius:.6g} m of {shown(part.centre)}"
    if part.low or part.high:
        low, high = (shown(point) if point else "the corner" for point in (part.low, part.high))
        return f"from {low} to {high}"
    return f"on the {part.side}"
