"""Boundary conditions that fix too much or too little, and levels of pressure that disagree."""

from collections.abc import Iterator

import numpy as np

from foam_agent.checks.boundary_faults import is_named, is_shut
from foam_agent.checks.findings import Finding
from foam_agent.checks.stored import CONSTRAINTS, Start
from foam_agent.openfoam.conditions import imposed
from foam_agent.openfoam.mesh import Patch
from foam_agent.openfoam.physics import turbulence
from foam_agent.openfoam.scales import Scales

_FIXED = ("fixedValue", "uniformFixedValue", "totalPressure")
_GIVEN_VELOCITY = (
    "fixedValue",
    "uniformFixedValue",
    "noSlip",
    "surfaceNormalFixedValue",
    "flowRateInletVelocity",
)
_SUBSONIC = 0.7
_LEAST_GAP = 1e4
"""A tenth of an atmosphere, as a number: the slip is the same whether the pressure is kinematic or not."""
_DYNAMIC_HEADS = 100
ATMOSPHERE = (0.9e5, 1.1e5)


def determinacy_faults(start: Start, own: Scales) -> Iterator[Finding]:
    """Where the flow is supersonic, an inlet rightly fixes everything and an outlet nothing."""
    if "U" not in start.fields or pressure_of(start) not in start.fields:
        return
    is_driven = own.speed or len({*pressure_levels(start).values()}) > 1
    if (start.is_incompressible and is_driven) or (own.mach is not None and own.mach < _SUBSONIC):
        for patch in start.patches:
            if patch.faces and patch.type not in CONSTRAINTS:
                yield from _too_much(start, patch)
                yield from _too_little(start, patch)
        yield from _levels(start, own)
    yield from _free_inflow(start, own)


def pressure_of(start: Start) -> str:
    return "p_rgh" if "p_rgh" in start.fields else "p"


def pressure_levels(start: Start) -> dict[Patch, float]:
    field = start.fields[pressure_of(start)]
    held = ((patch, imposed(field, patch)) for patch in start.patches if patch.faces)
    return {patch: float(value.mean()) for patch, value in held if value is not None}


def _doubt(code: str, message: str, file: str, patch: Patch, cure: str = "") -> Finding:
    return Finding(
        code=code,
        symptom="boundary_type",
        severity="doubt",
        message=message,
        file=file,
        entry=f"boundaryField/{patch.name}",
        subject=patch.name,
        choices=(f"{{ {cure} }}",) if cure else (),
    )


def _too_much(start: Start, patch: Patch) -> Iterator[Finding]:
    name = pressure_of(start)
    if start.condition("U", patch) not in _GIVEN_VELOCITY or start.condition(name, patch) not in _FIXED:
        return
    levels = pressure_levels(start)
    others = [level for other, level in levels.items() if other != patch]
    free = "zeroGradient" if name == "p" else "fixedFluxPressure"
    why = (
        f"'{patch.name}' fixes both U and {name}, which over-determines the flow: the flux through it "
        "follows the pressure, and is not the stated one"
    )
    leaves = any(other == patch and outward > 0 for other, outward in start.fixed_outflows())
    if start.inflows() and (leaves or (not others and patch not in start.inflows() and patch.type != "wall")):
        message = f"{why}. Make U zeroGradient there."
        yield _doubt("over_determined", message, start.file("U"), patch, "type zeroGradient;")
        return
    # A pressure that differs from the outlet's may be what was meant to drive the flow.
    is_plain = bool(others) and (is_shut(start, patch) or levels.get(patch) in others)
    message = (
        f"{why}. Make {name} {free} there{'' if is_plain else ', or free U if the pressure drives the flow'}."
    )
    cure = f"type {free}; value $internalField;" if is_plain else ""
    yield _doubt("over_determined", message, start.file(name), patch, cure)


def _too_little(start: Start, patch: Patch) -> Iterator[Finding]:
    """With one such patch and no fixed pressure, the solver scales the outflow to match the inflow."""
    name = pressure_of(start)

    def is_free(each: Patch) -> bool:
        is_open = start.condition("U", each) in ("zeroGradient", "inletOutlet")
        return is_open and each.faces > 0 and start.condition(name, each) == "zeroGradient"

    is_only_outlet = start.inflows() and not pressure_levels(start) and sum(map(is_free, start.patches)) == 1
    # Under a free surface it is gravity that sets what spills out.
    spills = any(other.startswith("alpha.") for other in start.fields)
    if is_free(patch) and not is_only_outlet and not spills:
        message = (
            f"'{patch.name}' fixes neither U nor {name}, which under-determines the flow: any amount can "
            f"cross it. Fix U there for an inlet, {name} for an outlet, or make U noSlip or slip for a wall."
        )
        yield _doubt("under_determined", message, start.file("U"), patch)


def _free_inflow(start: Start, own: Scales) -> Iterator[Finding]:
    inlets = [patch for patch in start.inflows() if patch == own.patch or is_named(patch, "in")]
    is_laminar = turbulence(start.case, start.region).family == "laminar"
    for name in ("T", *(() if is_laminar else ("k", "epsilon", "omega", "nuTilda"))):
        for patch in (patch for patch in inlets if start.condition(name, patch) == "zeroGradient"):
            message = (
                f"Fluid enters through '{patch.name}', but {name} is zeroGradient there, which "
                f"under-determines it: what comes in drifts with the solution. Give {name} a fixedValue."
            )
            yield _doubt("under_determined", message, start.file(name), patch)


def _levels(start: Start, own: Scales) -> Iterator[Finding]:
    """Only where an inlet's speed says what differences of pressure the flow can have."""
    name, inflows = pressure_of(start), start.inflows()
    field = start.fields[name]
    levels = {patch: level for patch, level in pressure_levels(start).items() if patch not in inflows}
    if not levels or not inflows or not own.speed or field.internal is None:
        return
    head = own.speed**2 / 2 * ((own.density or 1) if (field.dimensions or (0,))[0] else 1)
    most = max(_LEAST_GAP, _DYNAMIC_HEADS * head)
    low, high = min(levels, key=levels.__getitem__), max(levels, key=levels.__getitem__)
    scale = f"where the inflow's dynamic pressure is {head:.3g}"
    if _disagree(levels[low], levels[high], most):
        message = (
            f"{name} is {levels[high]:g} on '{high.name}' and {levels[low]:g} on '{low.name}', {scale}, so "
            "that gap drives the flow. If one is absolute and one gauge, give both from the same level."
        )
        yield _doubt("pressure_levels", message, start.file(name), high)
    elif not np.ptp(field.internal) and _disagree(float(field.internal[0, 0]), levels[low], most):
        message = (
            f"{name} is {levels[low]:g} on '{low.name}' but starts at {field.internal[0, 0]:g} inside, "
            f"{scale}. The solver must first work off that jump, and may never converge: start from the "
            "boundary's level"
            + (
                ", best 0, since only differences of pressure matter here."
                if start.is_incompressible
                else "."
            )
        )
        yield _doubt("pressure_start", message, start.file(name), low)


def _disagree(first: float, second: float, most: float) -> bool:
    low, high = sorted((first, second))
    return high - low > most or (low == 0 and ATMOSPHERE[0] < high < ATMOSPHERE[1] and high > most / 10)
