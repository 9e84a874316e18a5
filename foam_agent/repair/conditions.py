"""Conditions and fields that are missing, where the rest of the case leaves one sensible choice."""

import re

from foam_agent.build.tutorial.adaptation.adapted_case import AdaptedCase
from foam_agent.build.tutorial.adaptation.fields import provide_fields
from foam_agent.build.tutorial.editor import Editor
from foam_agent.checks.boundary_faults import is_shut
from foam_agent.checks.causes import usual_dimensions
from foam_agent.checks.findings import Finding
from foam_agent.checks.setup_faults import default_values
from foam_agent.checks.stored import CONSTRAINTS, Start
from foam_agent.openfoam.changes import Edit, NewFile, assumed, guessed, header
from foam_agent.openfoam.closures import COMPUTED, DIMENSIONS
from foam_agent.openfoam.dictionary import Dictionary
from foam_agent.openfoam.expansion import as_text
from foam_agent.openfoam.mesh import Patch
from foam_agent.openfoam.physics import turbulence
from foam_agent.repair.situation import Fixes, Situation

_FREE = "{ type zeroGradient; }"
_HELD = "{ type fixedValue; value $internalField; }"
_CALCULATED = "{ type calculated; value $internalField; }"
_OPEN = ("zeroGradient", "inletOutlet")


def usual_condition(start: Start, name: str, patch: Patch) -> str | None:
    """None for what only the user knows, such as an inlet's speed or a wall's temperature."""
    if patch.type in CONSTRAINTS:
        return f"{{ type {patch.type}; }}"
    if name == "U":
        return _for_velocity(start, patch)
    if name in ("p", "p_rgh"):
        return _for_pressure(start, name, patch)
    if name in DIMENSIONS:
        return _for_turbulence(start, name, patch)
    return _FREE if name.startswith("alpha.") and patch.type == "wall" else None


def _for_velocity(start: Start, patch: Patch) -> str | None:
    """If nothing else moves the fluid, the patch without a condition was the one that did."""
    given = (start.fixed_value("U", other) for other in start.patches)
    is_driven = start.inflows() or "p_rgh" in start.fields or any(u is not None and u.any() for u in given)
    if patch.type == "wall":
        at_rest = is_driven and not re.search("mov|rot|lid|belt", patch.name, re.IGNORECASE)
        return "{ type noSlip; }" if at_rest else None
    return _FREE if start.inflows() and start.condition("p", patch) == "fixedValue" else None


def _for_pressure(start: Start, name: str, patch: Patch) -> str | None:
    if name == "p" and "p_rgh" in start.fields:
        return _CALCULATED
    incompressible = start.is_incompressible
    if patch.type == "wall" or is_shut(start, patch) or (patch in start.inflows() and incompressible):
        return _FREE if name == "p" else "{ type fixedFluxPressure; value $internalField; }"
    # With a second opening, the difference between their pressures would be a guess.
    openings = [other for other in start.patches if start.condition("U", other) in _OPEN]
    return _HELD if openings == [patch] and start.inflows() and incompressible and name == "p" else None


def _for_turbulence(start: Start, name: str, patch: Patch) -> str | None:
    if patch.type == "wall":
        walls = (start.fields[name].condition(other) for other in start.patches if other.type == "wall")
        return next((as_text(wall) for wall in walls if wall and "nonuniform" not in as_text(wall)), None)
    if name in COMPUTED:
        return _CALCULATED
    return _HELD if patch in start.inflows() else _FREE if start.condition("U", patch) in _OPEN else None


def supply_condition(start: Start, name: str, patch: Patch) -> Fixes:
    if condition := usual_condition(start, name, patch):
        # A wall may have been meant to slip or move, and only the user knows what flows in.
        is_guess = (name == "U" and patch.type == "wall") or (condition == _HELD and name in DIMENSIONS)
        because = guessed if is_guess else assumed
        reason = (
            f"'{patch.name}' is {patch.type} in the mesh"
            if patch.type in CONSTRAINTS
            else because(f"{name} on '{patch.name}' has the usual condition for such a boundary")
        )
        yield [
            Edit(file=start.file(name), entry=f"boundaryField/{patch.name}", value=condition, reason=reason)
        ]


def supply_field(situation: Situation, finding: Finding) -> Fixes:
    start, name = situation.start_of(finding.file), (finding.file or "").rpartition("/")[2]
    if finding.file != start.file(name) or "U" not in start.fields or situation.case.has(start.file(name)):
        return
    if name in ("p", "p_rgh") and start.is_incompressible:
        yield from _pressure_field(start, name)
    elif name in DIMENSIONS and not start.region:
        yield from _turbulence_fields(situation, name)


def _pressure_field(start: Start, name: str) -> Fixes:
    conditions = {patch.name: usual_condition(start, name, patch) for patch in start.patches}
    if conditions and all(conditions.values()):
        field = Dictionary.parse(header(name, "volScalarField"))
        field = field.set("dimensions", usual_dimensions(start)[name]).set("internalField", "uniform 0")
        for patch, condition in conditions.items():
            field = field.set(f"boundaryField/{patch}", condition or "")
        reason = assumed(f"{name} starts at zero, with the conditions that follow from those of U")
        yield [NewFile(file=start.file(name), text=field.text, reason=reason)]


def _turbulence_fields(situation: Situation, missing: str) -> Fixes:
    """As for a change of model: from the fields that are there, or else from the flow's own scales."""
    if (model := turbulence(situation.case).closure) is None:
        return
    with situation.scratch_copy() as copy:
        adapted = AdaptedCase(Editor(copy, ()), situation.knowledge)
        examples = adapted.examples(lambda each: each.turbulence == model.name)
        examples += adapted.examples(lambda each: each.solver == copy.solver)
        provide_fields(adapted, model, [name for name in DIMENSIONS if copy.has(f"0/{name}")], examples)
    guess = {"reason": guessed(f"{missing} was missing, and has estimated values")}
    yield [
        change.model_copy(update=guess)
        if change.file == f"0/{missing}" and missing not in COMPUTED
        else change
        for change in adapted.editor.changes
    ]


def reset_field(situation: Situation, finding: Finding) -> Fixes:
    """Values that setFields wrote for an earlier mesh go, since it writes them again for this one."""
    start, file = situation.start_of(finding.file), finding.file or ""
    if (default := default_values(start).get(file.rpartition("/")[2])) and situation.case.has(file):
        reason = f"{file} holds what setFields wrote for another mesh"
        yield [
            Edit(file=file, entry=key, value=f"uniform {default}", reason=reason)
            for key, value, _ in situation.case.dictionary(file).triples()
            if value.startswith("nonuniform") and (key == "internalField" or key.endswith("/value"))
        ]
