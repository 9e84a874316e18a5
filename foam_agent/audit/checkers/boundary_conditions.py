"""The kind of condition on a boundary, or another spelling that OpenFOAM solves alike."""

import numpy as np

from foam_agent.checks.places import Place, described, on_each, places_meant, with_field
from foam_agent.checks.subject import Check, Subject
from foam_agent.openfoam.conditions import constant, imposed
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.physics import turbulence
from foam_agent.problem.ledger import LedgerEntry
from foam_agent.problem.requirements import BoundaryCondition

_MIRRORS = ("symmetry", "symmetryPlane")
_ALIKE = {
    "symmetry": _MIRRORS,
    "symmetryplane": _MIRRORS,
    "cyclic": ("cyclicAMI",),
    "wall": ("mappedWall",),
    "slip": _MIRRORS,
    "noslip": ("movingWallVelocity", "rotatingWallVelocity", "translatingWallVelocity"),
    "fixedvalue": ("uniformFixedValue", "noSlip", "surfaceNormalFixedValue", "flowRateInletVelocity"),
    "freestream": ("freestreamVelocity", "freestreamPressure"),
}


def check_boundary_condition(requirement: BoundaryCondition, subject: Subject) -> LedgerEntry:
    condition = requirement.condition
    name = requirement.field or ("U" if condition.lower() in ("slip", "noslip") else None)
    if name == "U" and not subject.field("U", "") and subject.field("hU", ""):
        name = "hU"
    check = Check(requirement, f"{name or 'type'} {condition} on the {described(requirement.boundary)}")
    found = places_meant(requirement, subject)
    if condition.lower() == "wallfunction":
        return _wall_functions(check, found, name, subject)
    if name is None:
        return check.all_of(
            check.compared(
                _is_called(place.patch.type, condition), f"patch {place.patch.name}", place.patch.type
            )
            for place in found
        )

    def on_patch(place: Place, field: Field) -> LedgerEntry:
        kind = place.kind(field)
        met = _is_called(kind, condition) or _acts_as(condition.lower(), place, field)
        return check.compared(met, f"{place.where(field)}/type", kind or "no condition")

    return on_each(check, with_field(found, name, subject), on_patch)


def _is_called(kind: str, wanted: str) -> bool:
    return kind.lower().rpartition("::")[2] == wanted.lower().rpartition("::")[2] or kind in _ALIKE.get(
        wanted.lower(), ()
    )


def _acts_as(wanted: str, place: Place, field: Field) -> bool:
    kind = place.kind(field)
    if wanted == "noslip":
        held = imposed(field, place.patch) if kind in ("fixedValue", "uniformFixedValue") else None
        if held is None or held.shape[1] != 3 or len(held) not in (1, place.patch.faces):
            return False
        through = np.abs((held * place.areas).sum(axis=1)).sum()
        return not held.any() or (
            place.role == "moving_wall" and through <= 1e-6 * np.abs(held).max() * place.patch.area
        )
    if wanted != "zerogradient":
        return False
    if kind == "fixedGradient":
        gradient = constant(field, place.patch, "gradient")
        return gradient is not None and not gradient.any()
    return kind == "fixedFluxPressure" or (kind in (*_MIRRORS, "slip") and "Scalar" in field.foam_class)


def _wall_functions(check: Check, found: list[Place], name: str | None, subject: Subject) -> LedgerEntry:
    """Of the fields that a tutorial leaves about, only those of the selected model count."""
    model = turbulence(subject.case, found[0].region)
    if model.family == "laminar":
        return check.unconfirmed("the case is laminar, so it has no use for wall functions", model.where)
    spelling = model.name.lower()
    names = ["nut"]
    if "omega" in spelling:
        names += ["k", "omega"]
    elif "epsilon" in spelling or spelling.endswith("ke"):
        names += ["k", "epsilon"]

    def on_wall(place: Place, field: Field) -> LedgerEntry:
        kind = place.kind(field)
        return check.compared(kind.endswith("WallFunction"), f"{place.where(field)}/type", kind)

    pairs = [pair for each in ([name] if name else names) for pair in with_field(found, each, subject)]
    return on_each(check, pairs, on_wall)
