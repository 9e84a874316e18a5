"""What the boundaries are said to bring in, against what they really do."""

import math
import re
from collections.abc import Iterator

import numpy as np

from foam_agent.checks.balances import is_volumetric, outflows
from foam_agent.checks.boundary_faults import is_named
from foam_agent.checks.findings import Finding, doubt
from foam_agent.checks.regimes import SOUND_IN_WATER, WATER_VISCOSITY
from foam_agent.checks.stored import Start
from foam_agent.openfoam.closures import C_MU
from foam_agent.openfoam.inputs import gravity, is_steady
from foam_agent.openfoam.mesh import Patch
from foam_agent.openfoam.physics import turbulence
from foam_agent.openfoam.scales import Scales
from foam_agent.openfoam.snapshot import Snapshot

_SAME_FLUX = 0.02
_MOST_BACKFLOW = 0.1
_MOST_INTENSITY = 0.5


def inflow_faults(start: Start, own: Scales) -> Iterator[Finding]:
    for patch in (patch for patch in start.patches if patch.faces and "U" in start.fields):
        yield from _wrong_way(start, patch)
        yield from _derived_turbulence(start, patch)
        if start.condition("U", patch) == "flowRateInletVelocity":
            yield from _flow_rate(start, own, patch)
    yield from _turbulence(start, own)


def _wrong_way(start: Start, patch: Patch) -> Iterator[Finding]:
    velocity = start.fixed_value("U", patch)
    if velocity is None or velocity.shape != (1, 3) or not velocity.any() or not start.mesh:
        return
    speed = float(np.linalg.norm(velocity))
    crossing = float(np.abs(start.mesh.face_areas[patch.span] @ velocity[0]).sum()) / patch.area
    if not velocity[0, list(start.mesh.facts.solved_axes)].any():
        return
    if is_named(patch, "in") and crossing < 0.05 * speed and not start.inflows():
        message = (
            f"The velocity of {speed:.4g} m/s on '{patch.name}' runs along the patch, so no inflow comes of "
            "it: point it along the patch's normal, or use surfaceNormalFixedValue."
        )
        yield doubt("no_inflow", message, start.file("U"), patch.name)
    elif (
        patch.type == "wall" and crossing > 0.01 * speed and re.search("(?i)wall|lid|belt|ground", patch.name)
    ):
        message = (
            f"The velocity on the wall '{patch.name}' crosses it at {crossing:.3g} m/s, so fluid flows "
            "through the wall: give a velocity along it, or use rotatingWallVelocity on a round one."
        )
        yield doubt("flow_through_wall", message, start.file("U"), patch.name)


def _meshed_share(start: Start) -> tuple[float, str] | None:
    """How much of the full circle, or of a metre of depth, the mesh holds."""
    if start.mesh and (count := start.mesh.facts.sectors) > 1:
        return 1 / count, f"a wedge of {360 / count:.3g}°"
    if start.mesh and (depth := start.mesh.facts.depth):
        return depth, f"2D and {depth:.4g} m deep"
    return None


def rate_advice(start: Start, own: Scales) -> str:
    if not own.patch or start.condition("U", own.patch) != "flowRateInletVelocity":
        return ""
    part = f", and for the mesh alone, which is {share[1]}" if (share := _meshed_share(start)) else ""
    return f" The speed follows from the flow rate on '{own.patch.name}', which must be in SI units{part}."


def _flow_rate(start: Start, own: Scales, patch: Patch) -> Iterator[Finding]:
    """The starting velocity in the cells shows which inflow speed was meant."""
    field, file = start.fields["U"], start.file("U")
    density, by_mass, by_volume = (
        start.setting("U", patch, key) for key in ("rhoInlet", "massFlowRate", "volumetricFlowRate")
    )
    if (rate := by_volume or by_mass or 0) < 0 and is_named(patch, "in"):
        message = (
            f"The flow rate on '{patch.name}' is {rate:g}, which draws fluid out: an inflow is positive."
        )
        yield doubt("outflow_at_inlet", message, file, patch.name)
    if own.patch != patch or not own.speed:
        return
    # Pressure can build up behind a throat and slow the inflow, hence the margin.
    if not start.is_incompressible and own.speed > (
        2 * own.sound_speed if own.sound_speed else SOUND_IN_WATER
    ):
        message = f"At the starting pressure the inflow comes at {own.speed:.4g} m/s, far faster than sound."
        yield doubt("wrong_flow_rate", message + rate_advice(start, own), file, patch.name)
    is_water = WATER_VISCOSITY[0] <= (own.viscosity or 0) <= WATER_VISCOSITY[1]
    if by_mass and density and density < 10 and is_water and not own.density:
        message = (
            f"The massFlowRate on '{patch.name}' is divided by a rhoInlet of {density:g}, but the "
            f"viscosity is that of water, so the inflow comes at {own.speed:.4g} m/s: give the water's "
            "density."
        )
        yield doubt("wrong_flow_rate", message, file, patch.name)
    meant = float(np.linalg.norm(field.internal[0])) if field.internal is not None else 0.0
    share, shape = _meshed_share(start) or (1.0, "")
    if not 0.5 < share < 2 and math.isclose(own.speed * share, meant, rel_tol=0.15):
        message = (
            f"The flow rate on '{patch.name}' gives an inflow of {own.speed:.4g} m/s, though the flow "
            f"starts at {meant:.4g} m/s. The mesh is {shape}, and takes only its share: multiply the rate "
            f"by {share:.4g}."
        )
        yield doubt("wrong_flow_rate", message, file, patch.name)


def _derived_turbulence(start: Start, patch: Patch) -> Iterator[Finding]:
    """Of the conditions that work the turbulence out from an intensity and a length."""
    if (intensity := start.setting("k", patch, "intensity") or 0) >= 1:
        cure, entry = f"{intensity / 100:g}", f"boundaryField/{patch.name}/intensity"
        message = (
            f"The intensity on '{patch.name}' is {intensity:g}, but is read as a fraction: write {cure}."
        )
        found = doubt("inlet_turbulence", message, start.file("k"), patch.name, entry=entry, cure=cure)
        # Past 1 the solver refuses it, and only an error is mended ahead of that one.
        yield found.model_copy(update={"severity": "error"}) if intensity > 1 else found
    width = max(patch.box.size) if patch.box else math.inf
    for name in ("epsilon", "omega"):
        if (length := start.setting(name, patch, "mixingLength") or 0) > 2 * width:
            message = (
                f"The mixingLength on '{patch.name}' is {length:g} m, on a patch {width:.3g} m across, so "
                "far too much turbulent viscosity comes in: give about 7% of that width, in metres."
            )
            yield doubt("inlet_turbulence", message, start.file(name), patch.name)


def _turbulence(start: Start, own: Scales) -> Iterator[Finding]:
    model, patch = turbulence(start.case, start.region), own.patch
    if model.family != "RAS" or own.drive != "inlet" or not patch or not own.speed:
        return
    # Buoyancy can stir a room far more than its inlet does.
    if gravity(start.case, start.region).any():
        return
    name = model.dissipation
    held = (start.fixed_value(each, patch) for each in ("k", name))
    energy, decay = (0.0 if value is None else float(value.mean()) for value in held)
    if energy <= 0 or decay <= 0:
        return
    intensity = math.sqrt(2 * energy / 3) / own.speed
    length = C_MU**0.75 * energy**1.5 / (decay * C_MU * energy if name == "omega" else decay)
    eddy = C_MU**0.25 * math.sqrt(energy) * length
    # A quiet free stream may have a long scale, since its turbulent viscosity is still too small to matter.
    if intensity > _MOST_INTENSITY or (length > own.length and eddy > 0.05 * own.speed * own.length):
        message = (
            f"k and {name} on '{patch.name}' mean a turbulence intensity of {intensity:.0%}, eddies of "
            f"{length:.3g} m in a flow {own.length:.3g} m across, and a turbulent viscosity of {eddy:.3g} "
            "m²/s that swamps the flow: derive them from about 5% and 7% of that size."
        )
        yield doubt(
            "inlet_turbulence", message, start.file("k" if intensity > _MOST_INTENSITY else name), patch.name
        )


def real_inflow_faults(start: Start, now: Snapshot) -> Iterator[Finding]:
    flux = outflows(now)
    for patch, outward in start.fixed_outflows() if is_volumetric(now) and "U" in start.fields else ():
        stated, real = outward * patch.area, float(flux[now.named({patch.name})].sum())
        is_scaled = "ramp" in start.fields["U"].condition(patch) or start.case.has(
            start.constant("MRFProperties")
        )
        if abs(real - stated) > _SAME_FLUX * abs(stated) and not is_scaled:
            message = (
                f"The velocity on '{patch.name}' states an inflow of {-stated:.4g} m³/s, but {-real:.4g} "
                "m³/s really flows in: let the pressure float there, and run the case again."
            )
            yield doubt("inflow_not_as_stated", message, start.file("U"), patch.name)
    for patch in start.patches if is_steady(start.case) and start.inflows() else ():
        through = flux[now.named({patch.name})]
        back, out = -float(through[through < 0].sum()), float(through[through > 0].sum())
        if (
            is_named(patch, "out")
            and patch not in start.inflows()
            and back > _MOST_BACKFLOW * max(out, 1e-14)
        ):
            message = (
                f"Of the flow across '{patch.name}', {back / (back + out):.0%} is backflow into the domain, "
                "which the outlet's condition can only guess at: move the outlet past the recirculation, "
                "and check its pressure."
            )
            yield doubt("backflow", message, start.file("U"), patch.name)
