"""Mending patches, their conditions, and the values that fields start from."""

import re
from collections.abc import Callable

import numpy as np

from foam_agent.checks.boundary_faults import is_shut
from foam_agent.checks.controls import algorithm_of
from foam_agent.checks.findings import Finding
from foam_agent.checks.stored import CONSTRAINTS, Start
from foam_agent.openfoam import values
from foam_agent.openfoam.changes import Edit, NewFile, Reason, assumed, guessed
from foam_agent.openfoam.closures import C_MU
from foam_agent.openfoam.dialect import thermo_file
from foam_agent.openfoam.inputs import in_region
from foam_agent.openfoam.mesh import Patch
from foam_agent.problem.fluids import ATMOSPHERE
from foam_agent.repair.conditions import supply_condition
from foam_agent.repair.situation import Fixes, Situation, nearest

_INTENSITY = 0.05
_AT_WALLS = ("U", "p", "p_rgh")
_OUTLET_NAME = re.compile("outlet|outflow|exit", re.IGNORECASE)


def match_patch(situation: Situation, finding: Finding) -> Fixes:
    """An entry that names no patch was meant for the patch that has none, if the pairing is plain."""
    start, file = situation.start_of(finding.file), finding.file or ""
    patch = next((patch for patch in start.patches if patch.name == finding.subject), None)
    field = start.fields.get(file.rpartition("/")[2])
    if not patch or not field or not situation.case.has(file):
        return
    dictionary = situation.case.dictionary(file)
    orphans = [key for key in start.orphans(field.name) if key in dictionary.keys("boundaryField")]
    lacking = [
        other for other in start.patches if not field.condition(other) and other.type not in CONSTRAINTS
    ]
    only = orphans[0] if len(orphans) == 1 and lacking == [patch] else None
    if orphan := nearest(patch.name, orphans) or only:
        text = dictionary.rename(f"boundaryField/{orphan}", patch.name).text
        yield [NewFile(file=file, text=text, reason=f"The mesh calls '{orphan}' of {file} '{patch.name}'")]
    elif patch.type in CONSTRAINTS or not orphans:
        yield from supply_condition(start, field.name, patch)


def follow_constraint(situation: Situation, finding: Finding) -> Fixes:
    start = situation.start_of(finding.file)
    for patch in start.patches:
        if patch.name == finding.subject and patch.type in CONSTRAINTS and finding.file:
            yield from supply_condition(start, finding.file.rpartition("/")[2], patch)


def plain_wall(situation: Situation, finding: Finding) -> Fixes:
    """`wall` or `noSlip` as the condition of any field. Other unknown types may be the user's own."""
    start, name = situation.start_of(finding.file), (finding.file or "").rpartition("/")[2]
    for patch in start.patches if finding.subject in ("wall", "noSlip") else ():
        if patch.type == "wall" and start.condition(name, patch) == finding.subject and name in _AT_WALLS:
            yield from supply_condition(start, name, patch)


def _condition(file: str, patch: Patch, entries: str, reason: Reason) -> Edit:
    return Edit(file=file, entry=f"boundaryField/{patch.name}", value=f"{{ {entries} }}", reason=reason)


def open_outlet(situation: Situation, finding: Finding) -> Fixes:
    start = situation.start_of(finding.file)
    pressure = start.pressure
    if not (outlet := _outlet(start)) or pressure not in start.fields:
        return
    is_closed = is_shut(start, outlet)
    # A prescribed outflow is the user's physics, and a fixed pressure beside it would overdetermine the flow.
    if not is_closed and re.search("fixedValue|FixedValue|flowRate", start.condition("U", outlet)):
        return
    because = guessed if is_closed and not _OUTLET_NAME.search(outlet.name) else Reason
    reason = because(f"The flow must be able to leave through '{outlet.name}'")
    changes = [_condition(start.file("U"), outlet, "type zeroGradient;", reason)] if is_closed else []
    if start.condition(pressure, outlet) in ("zeroGradient", "fixedFluxPressure"):
        changes.append(
            _condition(start.file(pressure), outlet, "type fixedValue; value $internalField;", reason)
        )
    yield changes


def _outlet(start: Start) -> Patch | None:
    inflows = start.inflows()
    others = [patch for patch in start.patches if patch.faces and patch not in inflows]
    named = [patch for patch in others if _OUTLET_NAME.search(patch.name)]
    candidates = named or [patch for patch in others if patch.type == "patch"]
    return candidates[0] if inflows and len(candidates) == 1 else None


def set_pressure_level(situation: Situation, finding: Finding) -> Fixes:
    """A domain that the flow passes through takes its level from the outlet; a closed one from a cell."""
    if finding.subject:
        yield from open_outlet(situation, finding)
    start = situation.start_of(finding.file)
    file = in_region("system", start.region, "fvSolution")
    algorithm = finding.entry or algorithm_of(situation.case, start.region)
    cells = start.fields["p"].internal if "p" in start.fields else None
    settings = {"pRefCell": "0", "pRefValue": values.to_text(0 if cells is None else float(cells[0, 0]))}
    yield [
        Edit(
            file=file,
            entry=f"{algorithm}/{key}",
            value=value,
            reason="No boundary fixes the level of the pressure",
        )
        for key, value in settings.items()
        if key == "pRefCell" or situation.case.get(file, f"{algorithm}/{key}") is None
    ]


def estimate_turbulence(situation: Situation, finding: Finding) -> Fixes:
    """The textbook estimate, from an intensity and a mixing length of 7% of the inlet's width."""
    start, name = situation.start_of(finding.file), finding.subject or ""
    given = start.given_values("U")
    speed = max((float(np.linalg.norm(cells, axis=1).max()) for cells in given), default=0)
    if not start.mesh or not speed:
        return
    box = next((patch.box for patch in start.inflows() if patch.box), start.mesh.facts.box)
    sizes = [box.size[axis] for axis in start.mesh.facts.solved_axes if box.size[axis] > 1e-6 * max(box.size)]
    length = 0.07 * min(sizes or [max(box.size)])
    own = start.fields["k"].internal if "k" in start.fields else None
    k = float(own.max()) if own is not None and own.min() > 0 else 1.5 * (_INTENSITY * speed) ** 2
    estimates = {"k": k, "epsilon": C_MU**0.75 * k**1.5 / length, "omega": k**0.5 / C_MU**0.25 / length}
    inflows = (start.fixed_value(name, patch) for patch in start.inflows())
    because = guessed if any(cells is not None and cells.min() <= 0 for cells in inflows) else assumed
    reason = because(
        f"{name} cannot be zero, and is estimated from k = {k:.3g} and a length of {length:.3g} m"
    )
    yield _replace_values(
        situation, start.file(name), lambda _: values.significant(estimates[name], 3), reason
    )


def absolute_pressure(situation: Situation, finding: Finding) -> Fixes:
    """Where every value is a gauge pressure, all move together. A lone zero takes the boundaries' level."""
    if finding.subject != "p" or not finding.file:
        return
    stated = [value for _, value in _uniform_values(situation, finding.file)]
    thermo = thermo_file(situation.case, situation.start_of(finding.file).region)
    # A gas constant under 1 J/(kg K) is that of a normalised gas, whose pressures are near 1.
    normalised = (situation.case.number(thermo, "mixture/specie/molWeight") or 0) > 8000
    level = max(stated, default=0)
    if level > 5e4 or normalised:
        level = min((value for value in stated if value > 0), default=1.0)
        yield _replace_values(
            situation, finding.file, lambda _: level, guessed("a gas needs an absolute pressure")
        )
    else:
        reason = guessed("the pressures were gauge values, and a gas needs them absolute")
        yield _replace_values(situation, finding.file, lambda gauge: gauge + ATMOSPHERE, reason, up_to=np.inf)


def _uniform_values(situation: Situation, file: str) -> list[tuple[str, float]]:
    triples = situation.case.dictionary(file).triples()
    found = ((key, values.number(value)) for key, value, _ in triples if value.startswith("uniform"))
    return [
        (key, value) for key, value in found if value is not None and not key.endswith(("radient", "raction"))
    ]


def _replace_values(
    situation: Situation, file: str, new: Callable[[float], float], reason: Reason, up_to: float = 0
) -> list[Edit]:
    found = _uniform_values(situation, file)
    return [
        Edit(file=file, entry=key, value=f"uniform {values.to_text(new(value))}", reason=reason)
        for key, value in found
        if value <= up_to
    ]
