"""The Input Writer: puts the requirements into the case, layer by layer, and then writes Allrun."""

from collections.abc import Callable
from contextlib import suppress

from foam_agent.answers.measuring import set_up_quantities
from foam_agent.audit.consistency import refuse_impossible
from foam_agent.build.tutorial import apply_requirements
from foam_agent.checks.build_faults import cached_gradients
from foam_agent.checks.findings import Finding
from foam_agent.errors import FoamAgentError
from foam_agent.execution.parallel import run_on_cores
from foam_agent.openfoam.changes import Change, apply_changes
from foam_agent.openfoam.script import Script
from foam_agent.protocols import FileTask
from foam_agent.reading.safety import unsafe_reason
from foam_agent.runs.record import RunRecord
from foam_agent.tasks.cluster import cores_for
from foam_agent.tasks.progress import announce
from foam_agent.tasks.run import Run, agent_step

_MESH_INPUTS = ("blockMeshDict", "snappyHexMeshDict", "extrudeMeshDict", "topoSetDict", "createPatchDict")


@agent_step
def input_writer(run: Run) -> list[Change]:
    with run.stage("input_writer") as record:
        earlier = len(record.edits)
        refuse_impossible(run.case, record.requirements)
        if run.settings.edits_by_code:
            record.edits += apply_requirements(run.case, record.requirements, before=record.baseline)
        write_files(run, record, lambda task: not is_mesh_input(task))
        # A dictionary that cannot be read is for preflight to report.
        with suppress(FoamAgentError):
            record.edits += apply_changes(run.case, cached_gradients(run.case))
        record.edits += set_up_quantities(run.case, record.requirements)
        if cores := cores_for(run, record):
            record.edits += run_on_cores(run.case, cores)
    changes = record.edits[earlier:]
    announce("Write", ", ".join(dict.fromkeys(change.file for change in changes)) or "Nothing more to change")
    return changes


def is_mesh_input(task: FileTask) -> bool:
    return task.file.rpartition("/")[2].startswith(_MESH_INPUTS)


def write_files(run: Run, record: RunRecord, wanted: Callable[[FileTask], bool]) -> None:
    """Have the reasoner write those files of the manifest that carry an instruction."""
    manifest = record.manifest
    for position, task in enumerate(manifest):
        if not (task.instruction and wanted(task)):
            continue
        changes = _proposed(run, record, task, [earlier.file for earlier in manifest[:position]])
        try:
            if not (problem := unsafe_reason(run.case, changes, allow_code=run.settings.allow_code)):
                record.edits += apply_changes(run.case, changes)
        except FoamAgentError as error:
            problem = str(error)
        if problem:
            message = f"{task.file} was not changed as planned ({task.instruction}): {problem}"
            record.unwritten.append(
                Finding(code="unwritten_file", symptom="other", message=message, file=task.file)
            )


def _proposed(run: Run, record: RunRecord, task: FileTask, predecessors: list[str]) -> list[Change]:
    context = run.context(record)
    if task.file != "Allrun":
        return run.reasoner.write(context, task, predecessors)
    query = f"{run.case.solver} {task.instruction}"
    references = [*run.knowledge.scripts(query), *run.knowledge.commands(query)]
    return [
        run.reasoner.script(context, task, Script.of(run.case) or Script(), references).as_change(
            task.instruction
        )
    ]
