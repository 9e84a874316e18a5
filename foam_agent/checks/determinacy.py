"""Boundary conditions that fix too much or too little, and levels of pressure that disagree."""

import math
import re
from collections.abc import Iterator

import numpy as np

from foam_agent.checks.boundary_faults import is_named, is_shut
from foam_agent.checks.findings import Finding, doubt
from foam_agent.checks.stored import CONSTRAINTS, Start
from foam_agent.openfoam.closures import TRANSPORTED
from foam_agent.openfoam.conditions import imposed
from foam_agent.openfoam.mesh import Patch
from foam_agent.openfoam.physics import turbulence
from foam_agent.openfoam.scales import Scales
from foam_agent.problem.fluids import ATMOSPHERE

_FIXED = ("fixedValue", "uniformFixedValue", "totalPressure")
_GIVEN_VELOCITY = (
    "fixedValue",
    "uniformFixedValue",
    "noSlip",
    "surfaceNormalFixedValue",
    "flowRateInletVelocity",
    "flowRateOutletVelocity",
)
_SUBSONIC = 0.7
_LEAST_GAP = 1e4
"""A tenth of an atmosphere, as a number: the slip is the same whether the pressure is kinematic or not."""
_DYNAMIC_HEADS = 100


def determinacy_faults(start: Start, own: Scales) -> Iterator[Finding]:
    """Where the flow is supersonic, an inlet rightly fixes everything and an outlet nothing."""
    if "U" not in start.fields or start.pressure not in start.fields:
        return
    is_driven = own.speed or len({*pressure_levels(start).values()}) > 1
    if (start.is_incompressible and is_driven) or (own.mach is not None and own.mach < _SUBSONIC):
        for patch in start.patches:
            if patch.faces and patch.type not in CONSTRAINTS:
                yield from _too_much(start, patch)
                yield from _too_little(start, patch)
    if not own.mach or own.mach < _SUBSONIC:
        yield from _levels(start, own)
    yield from _free_inflow(start, own)
    yield from _free_wall(start)


def pressure_levels(start: Start) -> dict[Patch, float]:
    field = start.fields[start.pressure]
    held = ((patch, imposed(field, patch)) for patch in start.patches if patch.faces)
    return {patch: float(value.mean()) for patch, value in held if value is not None}


def _doubt(code: str, message: str, file: str, patch: Patch, cure: str = "") -> Finding:
    entry, condition = f"boundaryField/{patch.name}", cure and f"{{ {cure} }}"
    return doubt(code, message, file, patch.name, symptom="boundary_type", entry=entry, cure=condition)


def _too_much(start: Start, patch: Patch) -> Iterator[Finding]:
    name = start.pressure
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
    name = start.pressure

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
    names = ["T", *(name for name in start.fields if name.startswith("alpha."))]
    if turbulence(start.case, start.region).family != "laminar":
        names += TRANSPORTED
    # No signal travels upstream to a supersonic inlet, so nothing else can set its pressure.
    is_supersonic = (own.mach or 0) > 1
    for patch in inlets:
        needs_pressure = is_supersonic and patch == own.patch and start.fixed_value("U", patch) is not None
        needed = [*names, *[start.pressure] * needs_pressure]
        for name in (name for name in needed if start.condition(name, patch) == "zeroGradient"):
            message = (
                f"Fluid enters through '{patch.name}', but {name} is zeroGradient there, which "
                f"under-determines it: what comes in drifts with the solution. Give {name} a fixedValue."
            )
            yield _doubt("under_determined", message, start.file(name), patch)


def _free_wall(start: Start) -> Iterator[Finding]:
    """Some low-Reynolds k-epsilon models do want a zero gradient, and have no wall function for nut."""
    model = turbulence(start.case, start.region)
    closure = model.closure
    for name in (name for name in ("epsilon", "omega") if closure and name in closure.fields):
        for patch in (patch for patch in start.patches if patch.type == "wall" and patch.faces):
            has_law = re.match(r"nut(?!Low)\w+WallFunction", start.condition("nut", patch))
            sticks = "slip" not in start.condition("U", patch).lower().replace("noslip", "")
            if start.condition(name, patch) == "zeroGradient" and sticks and (has_law or name == "omega"):
                message = (
                    f"{name} is zeroGradient on the wall '{patch.name}', where {model.name} needs it set, so "
                    f"the turbulence and the friction there are wrong: use {name}WallFunction."
                )
                cure = f"type {name}WallFunction; value $internalField;"
                yield _doubt("under_determined", message, start.file(name), patch, cure)


def _levels(start: Start, own: Scales) -> Iterator[Finding]:
    """An inlet's speed says what differences the flow can have. Without one, only a gap of 1 atm counts."""
    name, inflows = start.pressure, start.inflows()
    inside, file = start.fields[name].internal, start.file(name)
    levels = {patch: level for patch, level in pressure_levels(start).items() if patch not in inflows}
    if not levels or inside is None:
        return
    head, scale = None, "a gap of about an atmosphere"
    if inflows and own.speed and own.drive == "inlet":
        head = own.speed**2 / 2 * ((own.density or 1) if start.is_in_pascals else 1)
        scale = f"where the inflow's dynamic pressure is {head:.3g}"
    low, high = min(levels, key=levels.__getitem__), max(levels, key=levels.__getitem__)
    first = float(inside[0, 0])
    starts = f"{name} is {levels[low]:g} on '{low.name}' but starts at {first:g} inside, {scale}."
    if _disagree(start, levels[low], levels[high], head):
        message = (
            f"{name} is {levels[high]:g} on '{high.name}' and {levels[low]:g} on '{low.name}', {scale}, so "
            "that gap drives the flow. If one is absolute and one gauge, give both from the same level."
        )
        yield _doubt("pressure_levels", message, file, high)
    elif np.ptp(inside) or not _disagree(start, first, levels[low], head):
        return
    elif not start.is_incompressible and levels[low] <= 0:
        message = f"{starts} That looks like a gauge value: give the absolute pressure on '{low.name}' too."
        yield _doubt("pressure_levels", message, file, low)
    else:
        best = ", best 0, since only differences of pressure matter here" * start.is_incompressible
        message = (
            f"{starts} The solver must first work off that jump, and may never converge: start from the "
            f"boundary's level{best}."
        )
        yield _doubt("pressure_start", message, file, low)


def is_atmospheric(pressure: float) -> bool:
    return 0.9e5 < pressure < 1.1e5


def _disagree(start: Start, first: float, second: float, head: float | None) -> bool:
    low, high = sorted((first, second))
    is_atmosphere = is_atmospheric(high)
    most = math.inf if head is None else max(_LEAST_GAP, _DYNAMIC_HEADS * head)
    if high - low > most or (low == 0 and is_atmosphere and high > most / 10):
        return True
    # A round bar may well drive a liquid, and a gas may vent into a near vacuum.
    if not start.is_incompressible:
        return is_atmosphere and low <= 0
    return abs(low) < _LEAST_GAP and (high == ATMOSPHERE if start.is_in_pascals else is_atmosphere)
