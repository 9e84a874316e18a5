"""The Meshing Agent: gives the case the mesh that the request describes."""

from dataclasses import replace

from foam_agent.build.tutorial import Baseline
from foam_agent.meshing.agent import mesh_case
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.reading.assistant import own_blocks
from foam_agent.runs.record import MeshChoice
from foam_agent.runs.values import Recipe, Specification
from foam_agent.tasks.input_writer import is_mesh_input, write_files
from foam_agent.tasks.progress import announce
from foam_agent.tasks.run import Run, agent_step


@agent_step
def mesher(run: Run, specification: Specification, recipe: Recipe) -> Recipe:
    """A mesh that fails to build is left to preflight, which hands it to the Reviewer."""
    run.undo_failed_try(recipe)
    baseline = Baseline.of(run.case)
    recipe = write_files(run, specification, recipe, is_mesh_input)
    mesh_file = run.folder.root / specification.mesh_file if specification.mesh_file else None
    context = run.context(specification)
    if not run.settings.edits_by_code:
        context = replace(context, requirements=())
    given = specification.briefing and specification.briefing.block_mesh_dict
    blocks = own_blocks(run.case, given, allow_code=run.settings.allow_code) if given else []
    meshing = mesh_case(context, run.mesher, mesh_file=mesh_file, settings=run.settings, blocks=blocks)
    mesh = PolyMesh.of(run.case)
    announce("Mesh", f"{meshing.pathway}{f', {mesh.cell_count:,} cells' if mesh else ''}. {meshing.reason}")
    choice = MeshChoice(pathway=meshing.pathway, reason=meshing.reason, findings=tuple(meshing.findings))
    return recipe.plus(meshing.changes).replace(baseline=baseline, meshing=choice)
