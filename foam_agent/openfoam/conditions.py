"""What a boundary condition really imposes. Most conditions ignore their `value` entry."""

import numpy as np

from foam_agent.openfoam import values
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.mesh import Patch

LIQUID_INFLOW = "variableHeightFlowRateInletVelocity"

_VALUE_ENTRIES = {
    "value": ("fixedValue",),
    "p": ("prghPressure",),
    "uniformValue": ("uniformFixedValue",),
    "inletValue": ("inletOutlet", "SRFVelocity"),
    "uniformInletValue": ("uniformInletOutlet",),
    "outletValue": ("outletInlet",),
    "freestreamValue": ("freestream", "freestreamVelocity", "freestreamPressure"),
    "UInf": ("supersonicFreestream", "SRFFreestreamVelocity"),
    "fieldInf": ("waveTransmissive", "advective"),
    "p0": ("totalPressure", "uniformTotalPressure", "prghTotalPressure", "rotatingTotalPressure"),
    "T0": ("totalTemperature", "inletOutletTotalTemperature"),
    "referenceField": ("turbulentInlet",),
    "inletVelocity": ("interstitialInletVelocity",),
    "meanValue": ("fixedMean",),
    "U": ("translatingWallVelocity",),
    "Uwall": ("maxwellSlipU",),
    "Twall": ("smoluchowskiJumpT",),
    "refValue": ("surfaceNormalFixedValue",),
}
_ALONG_NORMAL = ("surfaceNormalFixedValue",)


def condition_type(field: Field | None, patch: Patch) -> str:
    return str(field.condition(patch).get("type", "")) if field else ""


def imposing_entry(field: Field, patch: Patch) -> str | None:
    """The entry from which the patch's condition takes the field's value, if it takes one."""
    kind = condition_type(field, patch)
    return next((entry for entry, kinds in _VALUE_ENTRIES.items() if kind in kinds), None)


def constant(field: Field, patch: Patch, entry: str) -> Floats | None:
    """An entry of the condition, with a row for each face or one for all. None if it varies in time."""
    written = field.condition(patch).get(entry)
    if isinstance(written, dict):
        written = written.get("value") if written.get("type") in ("constant", "uniform") else None
    if written is None or isinstance(written, dict):
        return None
    word = written.split(maxsplit=1)[0] if written else ""
    varies = word[:1].isalpha() and word not in ("uniform", "nonuniform", "constant")
    return None if varies else field.array(written)


def imposed(field: Field, patch: Patch) -> Floats | None:
    """The value that the condition holds the patch to, with a row for each face or one for all."""
    kind = condition_type(field, patch)
    if kind == "noSlip":
        return np.zeros((1, 3))
    found = constant(field, patch, entry) if (entry := imposing_entry(field, patch)) else None
    if found is not None and kind in _ALONG_NORMAL:
        return found * _unit_normal(patch)
    return found


def mean_velocity(field: Field, patch: Patch, areas: Floats, density: float | None = None) -> Floats | None:
    """The velocity imposed on a patch, averaged over the faces whose area vectors are given."""
    kind = condition_type(field, patch)
    if kind == "flowRateInletVelocity":
        rate = constant(field, patch, "volumetricFlowRate")
        if rate is None and (mass := constant(field, patch, "massFlowRate")) is not None:
            density = density or values.number(str(field.condition(patch).get("rhoInlet")))
            rate = mass / density if density else None
        return None if rate is None else -float(rate[0, 0]) / patch.area * _unit_normal(patch)
    if kind == "atmBoundaryLayerInletVelocity":
        speed, direction = constant(field, patch, "Uref"), constant(field, patch, "flowDir")
        return None if speed is None or direction is None else speed[0] * direction[0]
    found = imposed(field, patch)
    if found is None or found.shape[1] != 3 or len(found) not in (1, len(areas)):
        return None
    weights = np.linalg.norm(areas, axis=1) if len(found) > 1 else None
    return np.asarray(np.average(found, axis=0, weights=weights))


def _unit_normal(patch: Patch) -> Floats:
    """For a closed patch, whose normals cancel, any direction serves to carry a speed."""
    normal = np.array(patch.normal)
    size = float(np.linalg.norm(normal))
    return normal / size if size > 1e-6 else np.array([1.0, 0.0, 0.0])
