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
from foam_agent.runs.values import Recipe, Specification
from foam_agent.tasks.cluster import cores_for
from foam_agent.tasks.progress import announce
from foam_agent.tasks.run import Run, agent_step

_MESH_INPUTS = ("blockMeshDict", "snappyHexMeshDict", "extrudeMeshDict", "topoSetDict", "createPatchDict")


@agent_step
def input_writer(run: Run, specification: Specification, recipe: Recipe) -> Recipe:
    run.undo_failed_try(recipe)
    case, requirements, earlier = run.case, specification.requirements, len(recipe.edits)
    refuse_impossible(case, requirements)
    if run.settings.edits_by_code:
        recipe = recipe.plus(apply_requirements(case, requirements, before=recipe.baseline))
    recipe = write_files(run, specification, recipe, lambda task: not is_mesh_input(task))
    # A dictionary that cannot be read is for preflight to report.
    with suppress(FoamAgentError):
        recipe = recipe.plus(apply_changes(case, cached_gradients(case)))
    recipe = recipe.plus(set_up_quantities(case, requirements))
    if cores := cores_for(run, specification):
        recipe = recipe.plus(run_on_cores(case, cores))
    files = dict.fromkeys(change.file for change in recipe.edits[earlier:])
    announce("Write", ", ".join(files) or "Nothing more to change")
    return recipe


def is_mesh_input(task: FileTask) -> bool:
    return task.file.rpartition("/")[2].startswith(_MESH_INPUTS)


def write_files(
    run: Run, specification: Specification, recipe: Recipe, wanted: Callable[[FileTask], bool]
) -> Recipe:
    """Have the reasoner write those files of the manifest that carry an instruction."""
    manifest = specification.manifest
    for position, task in enumerate(manifest):
        if not (task.instruction and wanted(task)):
            continue
        changes = _proposed(run, specification, task, [earlier.file for earlier in manifest[:position]])
        try:
            recipe = recipe.plus(run.apply_untrusted(changes))
        except FoamAgentError as error:
            message = f"{task.file} was not changed as planned ({task.instruction}): {error}"
            unwritten = Finding(code="unwritten_file", symptom="other", message=message, file=task.file)
            recipe = recipe.replace(unwritten=(*recipe.unwritten, unwritten))
    return recipe


def _proposed(
    run: Run, specification: Specification, task: FileTask, predecessors: list[str]
) -> list[Change]:
    context = run.context(specification)
    if task.file != "Allrun":
        return run.reasoner.write(context, task, predecessors)
    query = f"{run.case.solver} {task.instruction}"
    references = [*run.knowledge.scripts(query), *run.knowledge.commands(query)]
    script = run.reasoner.script(context, task, Script.of(run.case) or Script(), references)
    return [script.as_change(task.instruction)]
