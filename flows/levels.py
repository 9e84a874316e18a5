"""From one level of the mesh to the next, until each answer's band is small enough."""

from foam_agent.answers.sequence import NextLevel
from foam_agent.checks.findings import Finding
from foam_agent.flows.recording import is_finished, timed
from foam_agent.runs.history import rebuild_case
from foam_agent.runs.levels import bring_back, load_level, restore_case, save_level, shelve_case
from foam_agent.runs.result import blocking
from foam_agent.runs.values import Refinement, Reviewed, Sequenced, keep
from foam_agent.tasks.converge import answered_by, converge, without_bands
from foam_agent.tasks.copies import converge_copies
from foam_agent.tasks.progress import announce
from foam_agent.tasks.run import Run


def next_step(run: Run, reviewed: Reviewed) -> Refinement | None:
    """None if there is nothing to converge. Else the record then holds the next level, or the bands."""
    record = run.folder.load()
    sequence = Sequenced.of(record)
    if not _has_sequence(run, reviewed, sequence) or is_finished(run, "converge"):
        return None
    if not run.folder.case.exists():
        restore_case(run.folder, sequence.number)
    with timed(run, "converge") as record:
        step = _decided(run, reviewed, sequence, is_replay=record.is_replay)
        # The cases move before the record is saved, since a resumed run would rebuild the one in `case`.
        if step.restored or not step.assessment:
            save_level(run.folder, sequence.number, reviewed)
        keep(record, step.specification, step.recipe, step.sequence)
        if step.assessment:
            if step.restored:
                bring_back(run.folder, step.restored, sequence.number)
            keep(record, step.assessment)
            record.finished_stages.append("converge")
        else:
            shelve_case(run.folder, sequence.number)
            record.reopen_review()
            if not step.is_built:
                record.finished_stages = [
                    stage for stage in record.finished_stages if stage not in ("mesher", "input_writer")
                ]
    if not step.assessment:
        rebuild_case(run.folder, run.case, step.recipe.edits)
    return step


def _has_sequence(run: Run, reviewed: Reviewed, sequence: Sequenced) -> bool:
    specification, assessment = reviewed.specification, reviewed.assessment
    is_alone = specification.briefing or run.settings.ablations or not specification.asks_answer
    if not is_finished(run, "review") or (is_alone and not specification.problem):
        return False
    if not (faults := blocking(assessment.findings)):
        # An answer with no scale was not measured for a band: a profile, or one from an earlier release.
        has_number = any(each.scale is not None for each in assessment.quantities.values())
        return assessment.verdict is not None and bool(specification.problem or sequence.levels or has_number)
    is_resumable = faults[0].symptom == "installation" or (
        assessment.execution and assessment.execution.ending not in ("finished", "stopped", "timed_out")
    )
    # A level that fails must not cost the answers of those before it.
    has_earlier = sequence.levels or (sequence.fresh_starts and not specification.problem)
    return bool(has_earlier) and not is_resumable


def _decided(run: Run, reviewed: Reviewed, sequence: Sequenced, *, is_replay: bool) -> Refinement:
    faults = blocking(reviewed.assessment.findings)
    if is_replay and sequence.levels and faults:
        return _back_to_coarser(run, reviewed, sequence, faults[0])
    if is_replay:
        return _as_recorded(run, reviewed, sequence)
    if not reviewed.specification.problem:
        return converge_copies(run, reviewed, sequence)
    return (
        _back_to_coarser(run, reviewed, sequence, faults[0]) if faults else converge(run, reviewed, sequence)
    )


def _back_to_coarser(run: Run, failed: Reviewed, sequence: Sequenced, fault: Finding) -> Refinement:
    execution = failed.assessment.execution
    why, declined = f"A finer mesh failed, and is kept in levels/{sequence.number}: {fault.message}", None
    if execution and fault.symptom == "time_out" and failed.assessment.mesh:
        declined = NextLevel(
            factor=failed.recipe.factor or 1,
            cells=failed.assessment.mesh.cells,
            seconds=3 * execution.seconds,
        )
        why = f"A finer mesh ran out of time. {declined.resumption}"
    announce("Converge", why)
    return answered_by(run, None, sequence.replace(declined=declined), why)


def _as_recorded(run: Run, reviewed: Reviewed, sequence: Sequenced) -> Refinement:
    """A replay solves the levels that the original run solved, whatever its own bands say."""
    if (following := load_level(run.folder, sequence.number + 1)) is None:
        if reviewed.specification.asks_answer and not sequence.levels:
            return without_bands(run, reviewed, sequence, "the original run solved one mesh")
        return answered_by(run, reviewed, sequence, "A replay adds no level.")
    levels = (*sequence.levels, reviewed.level(sequence.number))
    moved_on = sequence.replace(levels=levels).moved_on()
    return Refinement(following.specification, following.recipe, moved_on, is_built=True)
