"""The treatment of each wall, against the y+ that the solution really has there."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from foam_agent.checks.eddy_viscosity import molecular_viscosity
from foam_agent.checks.findings import Finding, Severity, doubt
from foam_agent.checks.reading import UNREADABLE
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.closures import C_MU
from foam_agent.openfoam.conditions import condition_type, imposed
from foam_agent.openfoam.inputs import in_region
from foam_agent.openfoam.materials import materials
from foam_agent.openfoam.physics import fluid_regions, turbulence
from foam_agent.openfoam.snapshot import MissingValuesError, Snapshot

_SUBLAYER, _LOG_LAW_START, _LOG_LAW_END = 5.0, 11.0, 300.0
"""The two laws meet at about 11. The log law's usual start, 30, would flag many a sound mesh."""
_FAR_OUT = 1000.0
_REACHES_THE_WALL = re.compile("omega|Spalart|kkL", re.IGNORECASE)
_HIGH_REYNOLDS = re.compile("^kEpsilon$|^realizableKE|^RNG|^LRR|^SSG|^ShihQuadratic|^buoyantKEpsilon")
ANY_Y_PLUS = "nutUSpaldingWallFunction"


class WallYPlus(BaseModel, frozen=True):
    patch: str
    mean: float
    largest: float


def y_plus_on_walls(case: Case, folders: list[Path]) -> list[WallYPlus]:
    """Of turbulent flow only: no laminar solution depends on it."""
    found = []
    for now in (Snapshot(case, region, folders) for region in fluid_regions(case)):
        with suppress(MissingValuesError, *UNREADABLE):
            for kind, names in _walls_by_treatment(now).items():
                every = _y_plus(now, from_k=kind.startswith("nutk"))
                for name in sorted(names):
                    if len(own := every[faces := now.named({name})]):
                        mean = float(np.average(own, weights=now.sizes[faces]))
                        found.append(WallYPlus(patch=name, mean=mean, largest=float(own.max())))
    return [each for each in found if np.isfinite(each.largest)]


def _walls_by_treatment(now: Snapshot) -> dict[str, set[str]]:
    kinds: dict[str, set[str]] = {}
    if turbulence(now.case, now.region).family == "laminar" or not now.has("nut"):
        return kinds
    for _, patch in now.patches:
        velocity = condition_type(now.field("U"), patch)
        if velocity == "noSlip" or (patch.type in ("wall", "mappedWall") and velocity != "slip"):
            kinds.setdefault(condition_type(now.field("nut"), patch), set()).add(patch.name)
    return kinds


def wall_treatment(now: Snapshot) -> Iterator[Finding]:
    """Judged by the mean over the walls of one kind, since y+ falls to zero at every stagnation point."""
    model = turbulence(now.case, now.region)
    for kind, names, mean in _walls(now):
        if fault := _fault(now, kind, model.name, mean):
            severity, why, cure = fault
            yield Finding(
                code="y_plus_out_of_range",
                symptom="physics",
                severity=severity,
                message=f"The mean y+ on {', '.join(sorted(names)[:4])} is {mean:.3g}, {why}",
                file=in_region("0", now.region, "nut"),
                subject=" ".join(sorted(names)),
                choices=cure,
            )
        if mean > _LOG_LAW_START:
            yield from _resolved_conditions(now, names, mean)


def _resolved_conditions(now: Snapshot, walls: set[str], mean: float) -> Iterator[Finding]:
    """A value of zero belongs to a resolved sublayer. That of alphat matters only where heat crosses."""
    for patch in dict.fromkeys(patch for _, patch in now.patches if patch.name in walls):
        is_heated = now.has("T") and condition_type(now.field("T"), patch) != "zeroGradient"
        for name in (name for name in ("k", *["alphat"] * is_heated) if now.has(name)):
            if (held := imposed(now.field(name), patch)) is not None and held.max(initial=0) < 1e-9:
                message = (
                    f"{name} is fixed at 0 on '{patch.name}', but the mean y+ is {mean:.3g}, so the wall's "
                    f"{'friction' if name == 'k' else 'heat transfer'} is wrong: give {name} a wall function."
                )
                yield doubt("y_plus_out_of_range", message, in_region("0", now.region, name), patch.name)


def fault_when_scaled(now: Snapshot, factor: float) -> str:
    """What cells `factor` times as fine would do to a treatment that is valid now."""
    model = turbulence(now.case, now.region).name
    for kind, names, mean in _walls(now):
        if _fault(now, kind, model, mean / factor) and not _fault(now, kind, model, mean):
            return f"the mean y+ on {min(names)} is about {mean / factor:.3g}, outside the range of {kind}"
    return ""


def _walls(now: Snapshot) -> Iterator[tuple[str, set[str], float]]:
    """Each condition of nut, with its walls and their mean y+."""
    for kind, names in _walls_by_treatment(now).items():
        faces, y_plus = now.named(names), _y_plus(now, from_k=kind.startswith("nutk"))
        yield kind, names, float(np.average(y_plus[faces], weights=now.sizes[faces]))


def _y_plus(now: Snapshot, *, from_k: bool) -> Floats:
    """From k where the wall function uses it, and elsewhere from the shear stress."""
    viscosity = molecular_viscosity(now)
    if from_k and now.has("k"):
        friction = C_MU**0.25 * np.sqrt(np.abs(now.beside("k")[:, 0]))
    else:
        slip = np.linalg.norm(now.beside("U") - now.faces("U"), axis=1)
        friction = np.sqrt((viscosity + np.abs(now.faces("nut")[:, 0])) * slip / now.heights)
    return np.asarray(friction * now.heights / viscosity)


def _fault(now: Snapshot, kind: str, model: str, mean: float) -> tuple[Severity, str, tuple[str, ...]] | None:
    wrong = "so wall friction and heat transfer are unreliable"
    if ("WallFunction" not in kind or "LowRe" in kind) and mean > _SUBLAYER:
        why = f"but nut is {kind} there, which needs the sublayer resolved (y+ under {_SUBLAYER:g}), {wrong}"
        cure = f"make the first cell {mean:.0f} times thinner, or use wall functions such as {ANY_Y_PLUS}"
        return "doubt", f"{why}: {cure}.", (ANY_Y_PLUS,) if _REACHES_THE_WALL.search(model) else ()
    if 0 < mean < _LOG_LAW_START and _HIGH_REYNOLDS.match(model) and not _is_corrected(now):
        why = f"under the log law (from {_LOG_LAW_START:g}) that {model} with {kind} assumes, {wrong}"
        cure = f"coarsen the first cell {30 / mean:.0f} times, or use kOmegaSST with {ANY_Y_PLUS}"
        # Where the turbulence has died out, the model adds nothing that could be wrong.
        is_active = now.cells("nut").max() > molecular_viscosity(now)
        return "doubt" if is_active else "warning", f"{why}: {cure}.", ()
    if mean > _LOG_LAW_END and not re.search("^atm|Rough|Atm", kind):
        why = f"past the usual range of {kind} (up to {_LOG_LAW_END:g}), {wrong}"
        cure = f"refine the cells at the wall {mean / 100:.0f} times, and check the mesh's unit of length"
        # Of two phases the thinner is taken, which overstates y+ in the other.
        is_sure = mean > _FAR_OUT and len(materials(now.case, now.region)) == 1
        return "doubt" if is_sure else "warning", f"{why}: {cure}.", ()
    return None


def _is_corrected(now: Snapshot) -> bool:
    """With this switch, epsilon's wall function has a branch for the sublayer."""
    conditions = (now.field("epsilon").condition(patch) for _, patch in now.patches if now.has("epsilon"))
    return any(str(each.get("lowReCorrection")) in ("1", "on", "true", "yes") for each in conditions)
