"""Repairs for known faults: one small function for each kind, and no tokens spent."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from foam_agent.answers.measuring import set_up_quantities
from foam_agent.build.tutorial import apply_requirements
from foam_agent.checks.build_faults import cached_gradients
from foam_agent.checks.findings import Finding, errors
from foam_agent.checks.reading import UNREADABLE
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change, CopiedFile, Edit, edited
from foam_agent.openfoam.dictionary import EntryError
from foam_agent.protocols import Context, EarlierRepair, Repair
from foam_agent.repair import (
    boundaries,
    conditions,
    cures,
    dimensions,
    entries,
    methods,
    numerics,
    spelling,
    steps,
)
from foam_agent.repair.situation import Fixes, Handler, Situation

if TYPE_CHECKING:
    from foam_agent.knowledge.base import KnowledgeBase


def _apply_again(situation: Situation, _: Finding) -> Fixes:
    """What the appliers would do now, short of undoing a setting that was relaxed to keep the run alive."""
    with situation.scratch_copy() as copy:
        changes = apply_requirements(copy, situation.context.requirements)
        changes += set_up_quantities(copy, situation.context.requirements)
    relaxed = {change.file for change in situation.applied() if change.basis == "relaxed"}
    yield [change for change in changes if change.file not in relaxed]


def _cache_gradients(situation: Situation, _: Finding) -> Fixes:
    yield cached_gradients(situation.case)


def _in_turn(*handlers: Handler) -> Handler:
    return lambda situation, finding: (fix for handler in handlers for fix in handler(situation, finding))


HANDLERS: dict[str, Handler] = {
    "syntax_error": _in_turn(spelling.punctuate, spelling.complete_value, methods.usual_scheme),
    "bad_header": spelling.mend_header,
    "misspelt_keyword": spelling.respell_keyword,
    "unknown_name": _in_turn(
        methods.suit_matrix,
        spelling.nearest_valid_name,
        spelling.load_library,
        boundaries.plain_wall,
        methods.usual_scheme,
    ),
    "fatal_error": methods.usual_scheme,
    "wrong_wall_function": spelling.the_one_choice,
    "missing_entry": entries.supply_entry,
    "missing_file": _in_turn(entries.supply_file, conditions.supply_field, numerics.start_at_zero),
    "field_size": conditions.reset_field,
    "interval_under_a_step": numerics.write_by_time,
    "missing_mesh": steps.mesh_first,
    "unplanned_default_faces": steps.restore_patch,
    "no_solver": steps.name_solver,
    "other_solver": steps.start_own_solver,
    "wrong_dimensions": dimensions.correct_dimensions,
    "wrong_reference_density": dimensions.real_density,
    "missing_patch_field": boundaries.match_patch,
    "field_not_constraint": boundaries.follow_constraint,
    "closed_outlet": boundaries.open_outlet,
    "missing_reference": boundaries.set_pressure_level,
    "function_patch": cures.rename_patch,
    "not_in_mesh": cures.rename_patch,
    "inlet_turbulence": cures.set_entry,
    "zero_turbulence": boundaries.estimate_turbulence,
    "not_absolute": boundaries.absolute_pressure,
    "wrong_patch_type": steps.retype_patch,
    "inside_out_block": steps.turn_block_outside_out,
    "decomposition_mismatch": steps.agree_on_subdomains,
    "already_decomposed": steps.decompose_afresh,
    "missing_application": steps.installed_application,
    "missing_phase": steps.run_set_fields,
    "fields_not_set": steps.run_set_fields,
    "diverged": numerics.stabilise,
    "final_time_unwritten": numerics.write_final_time,
    "ended_early": numerics.run_to_end,
    "still_converging": numerics.more_iterations,
    "energy_imbalance": numerics.let_settle,
    "mass_imbalance": numerics.let_settle,
    "wrong_reference_value": cures.set_entry,
    "over_determined": cures.set_entry,
    "under_determined": cures.set_entry,
    "pressure_start": cures.one_pressure_level,
    "pressure_levels": cures.one_pressure_level,
    "y_plus_out_of_range": cures.wall_function,
    "uncached_gradient": _cache_gradients,
    "quantity_drifting": numerics.let_settle,
    "unmet_requirement": _apply_again,
}


def known_repair(
    context: Context,
    findings: Sequence[Finding],
    history: Sequence[EarlierRepair],
    open_knowledge: Callable[[], "KnowledgeBase"],
) -> Repair | None:
    """One new fix for each fault that has one, not yet applied. Doubts wait until no error is left."""
    if any(finding.symptom == "installation" for finding in findings):
        return None
    situation = Situation(context, history, open_knowledge)
    changes: list[Change] = []
    mended: list[str] = []
    for finding in errors(findings) or findings:
        fix = _next_fix(situation, finding)
        if fix and not _clashes(fix, changes):
            changes += fix
            mended.append(finding.message)
            # Offered alone, a fix is not refused for the sake of another.
            if history and history[-1].rejection:
                break
    return Repair(diagnosis=" ".join(mended), changes=tuple(changes)) if changes else None


def _next_fix(situation: Situation, finding: Finding) -> list[Change]:
    if finding.code not in HANDLERS:
        return []
    try:
        for fix in HANDLERS[finding.code](situation, finding):
            effective = [change for change in fix if _alters(situation.case, change)]
            if effective and not any(_repeats(effective, earlier) for earlier in situation.history):
                return effective
    except (*UNREADABLE, EntryError):
        # The handler met a second fault, or an entry that only an include or a macro holds.
        return []
    return []


def _alters(case: Case, change: Change) -> bool:
    if isinstance(change, CopiedFile):
        return True
    text = case.text(change.file) if case.has(change.file) else None
    return text != (edited(text, change) if isinstance(change, Edit) else change.text)


def _repeats(fix: Sequence[Change], earlier: EarlierRepair) -> bool:
    offered, tried = (
        {change.model_dump_json(exclude={"reason"}) for change in some}
        for some in (fix, earlier.repair.changes)
    )
    return offered == tried if earlier.rejection else offered <= tried


def _clashes(fix: Sequence[Change], chosen: Sequence[Change]) -> bool:
    """A whole new file would undo any other change to it, so the later fix waits for the next round."""
    return any(
        new.file == old.file
        and (not isinstance(new, Edit) or not isinstance(old, Edit) or new.entry == old.entry)
        for new in fix
        for old in chosen
    )
