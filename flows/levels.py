"""From one level of the mesh to the next, until each answer's band is small enough."""

from foam_agent.answers.sequence import NextLevel
from foam_agent.checks.findings import Finding
from foam_agent.flows.recording import is_finished, timed
from foam_agent.runs.history import rebuild_case
from foam_agent.runs.levels import load_level, restore_case, save_level, shelve_case
from foam_agent.runs.result import blocking
from foam_agent.runs.values import Refinement, Reviewed, Sequenced, keep
from foam_agent.tasks.converge import concluded, converge
from foam_agent.tasks.progress import announce
from foam_agent.tasks.run import Run


def next_step(run: Run, reviewed: Reviewed) -> Refinement | None:
    """None if there is nothing to converge. Else the record then holds the next level, or the bands."""
    record = run.folder.load()
    sequence, assessment = Sequenced.of(record), reviewed.assessment
    if not reviewed.specification.problem or not is_finished(run, "review") or is_finished(run, "converge"):
        return None
    if faults := blocking(assessment.findings):
        return _back_to_coarser(run, reviewed, sequence, faults[0])
    if assessment.verdict is None:
        return None
    with timed(run, "converge") as record:
        step = (
            _as_recorded(run, reviewed, sequence) if record.is_replay else converge(run, reviewed, sequence)
        )
        keep(record, step.specification, step.recipe, step.sequence)
        if step.assessment:
            keep(record, step.assessment)
            record.finished_stages.append("converge")
        else:
            save_level(run.folder, sequence.number, reviewed)
            record.reopen_review()
            if not record.is_replay:
                record.finished_stages = [
                    stage for stage in record.finished_stages if stage not in ("mesher", "input_writer")
                ]
    if not step.assessment:
        shelve_case(run.folder, sequence.number)
        rebuild_case(run.folder, run.case, step.recipe.edits)
    return step


def _back_to_coarser(run: Run, failed: Reviewed, sequence: Sequenced, fault: Finding) -> Refinement | None:
    """A finer level that fails must not cost the answers of the coarser ones."""
    execution = failed.assessment.execution
    is_resumable = fault.symptom == "installation" or (
        execution and execution.ending not in ("finished", "stopped", "timed_out")
    )
    if not sequence.levels or is_resumable:
        return None
    *coarser, last = sequence.levels
    number = int(str(last.folder and last.folder.name))
    if (earlier := load_level(run.folder, number)) is None:
        return None
    why, declined = f"A finer mesh failed, and is kept in levels/{sequence.number}: {fault.message}", None
    if execution and fault.symptom == "time_out" and failed.assessment.mesh:
        declined = NextLevel(
            factor=failed.recipe.factor or 1,
            cells=failed.assessment.mesh.cells,
            seconds=3 * execution.seconds,
        )
        why = f"A finer mesh ran out of time. {declined.cost} `foam-agent resume` solves it."
    announce("Converge", why)
    shelve_case(run.folder, sequence.number)
    restore_case(run.folder, number)
    step = concluded(run, earlier, sequence.replace(levels=coarser, declined=declined).moved_on(), why)
    assert step.assessment
    with run.folder.updating() as record:
        keep(record, step.specification, step.recipe, step.sequence, step.assessment)
        record.finished_stages.append("converge")
    return step


def _as_recorded(run: Run, reviewed: Reviewed, sequence: Sequenced) -> Refinement:
    """A replay solves the levels that the original run solved, whatever its own bands say."""
    if (following := load_level(run.folder, sequence.number + 1)) is None:
        return concluded(run, reviewed, sequence, "A replay adds no level.")
    levels = (*sequence.levels, reviewed.level(sequence.number))
    return Refinement(following.specification, following.recipe, sequence.replace(levels=levels).moved_on())
