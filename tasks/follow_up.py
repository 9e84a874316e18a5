"""In place of the Architect and the Meshing Agent, for a run that changes an earlier one or a user's case."""

import re
from collections.abc import Sequence
from dataclasses import replace

from foam_agent.build.compiler.regime import Observed
from foam_agent.build.tutorial import Baseline
from foam_agent.build.tutorial.models import adapt_models
from foam_agent.checks.findings import doubt
from foam_agent.errors import RefusedError
from foam_agent.execution.preparation import cell_count, ensure_mesh
from foam_agent.meshing.agent import mesh_case
from foam_agent.meshing.meshing_case import MeshingCase
from foam_agent.meshing.specification import of_kind
from foam_agent.openfoam.borrowing import refuse_private_files
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change, CopiedFile, NewFile, Reason, apply_changes
from foam_agent.openfoam.inputs import is_steady
from foam_agent.openfoam.script import Script, edited_fields
from foam_agent.problem.ledger import Ledger
from foam_agent.problem.requirements import Model
from foam_agent.reading.changes.of_case import read_change, refuse_if_empty
from foam_agent.reading.changes.words import read_change as read_problem_change
from foam_agent.reading.rules.accuracy import read_accuracy
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.record import MeshChoice, RunRecord
from foam_agent.runs.registry import Registry
from foam_agent.runs.values import Recipe, Specification, Submission
from foam_agent.studies import carrying
from foam_agent.studies.compiled import changed_problem, earlier_problem, merged_statements
from foam_agent.studies.inheritance import earlier_run, inherit
from foam_agent.studies.precedence import merge
from foam_agent.studies.scaling import scale_cells, use_blocks
from foam_agent.tasks.architect import copy_own_case
from foam_agent.tasks.compiler import compiled_plan
from foam_agent.tasks.input_writer import is_mesh_input, write_files
from foam_agent.tasks.progress import announce
from foam_agent.tasks.run import Run, agent_step

_FITTING = ("extent", "cells", "refinement", "model")
"""All that may be done to a user's own geometry. A shape that it lacks is reported, not built."""
_TIED_TO_THE_MESH = re.compile(r"fvOptions|MRFProperties|porosityProperties|dynamicMeshDict")


@agent_step
def follow(run: Run, submission: Submission) -> tuple[Specification, Recipe]:
    """Take the earlier case and ledger, and read what is to change."""
    assert submission.follows
    record = earlier_run(submission.follows.origin)
    earlier, recipe, ledger = _start_from_origin(run, submission, record)
    if record and record.problem:
        by_hand = [change for change in recipe.edits[len(record.edits) :] if change.file != "Allrun"]
        return _follow_problem(run, earlier, record, by_hand)
    accuracy, request = read_accuracy(submission.request)
    case, follows, earlier = run.case, earlier.follows, earlier.replace(accuracy=accuracy or earlier.accuracy)
    assert follows
    ensure_mesh(case, run.settings.time_limit)
    change = follows.given or read_change(request, case, earlier.tutorial, earlier.requirements, run.model)
    refuse_if_empty(change)
    merged = merge(case, earlier.requirements, ledger, change)
    read = {
        "change": change.model_copy(update={"requirements": tuple(merged.stated)}),
        "superseded": tuple(merged.superseded),
        "reshapes": merged.reshapes,
    }
    specification = earlier.replace(requirements=merged.requirements, follows=follows.model_copy(update=read))
    specification, recipe = _adapted(run, specification, recipe.plus(apply_changes(case, change.edits)))
    announce(
        "Plan", f"{case.solver} from {follows.origin}, with {len(specification.requirements)} requirements"
    )
    return specification, recipe


def _follow_problem(
    run: Run, carried: Specification, earlier: RunRecord, by_hand: Sequence[Change]
) -> tuple[Specification, Recipe]:
    follows = carried.follows
    assert follows
    if by_hand:
        raise RefusedError(
            f"{by_hand[0].file} was changed by hand in {follows.origin / 'case'}, and a compiled case is "
            "written afresh. Give that case to --from, or put the change under `overrides` in problem.yaml."
        )
    assert earlier.problem
    assert earlier.regime
    if not (read := follows.given):
        before = earlier_problem(earlier, run.case, run.settings)
        read = read_problem_change(carried.request, before, run.client).alteration
    problem = changed_problem(earlier.problem, read, carried.request, is_level=follows.is_level)
    specification = carried.replace(
        problem=problem,
        requirements=merged_statements(carried.requirements, read, earlier.regime, problem),
        observed=earlier.observed if follows.is_level else Observed(),
        builder_reason="it changes a compiled run",
        follows=follows.model_copy(update={"change": read}),
    )
    is_kept = follows.is_level and earlier.factor
    recipe = (
        Recipe(factor=(earlier.factor or 1) * read.refinement, is_last_needed=True) if is_kept else Recipe()
    )
    return compiled_plan(run, specification), recipe


def _start_from_origin(
    run: Run, submission: Submission, earlier: RunRecord | None
) -> tuple[Specification, Recipe, Ledger]:
    assert submission.follows
    origin = submission.follows.origin
    if earlier:
        solved = Case(RunFolder(root=origin).case, run.installation)
        if not earlier.is_cut_short and (names := edited_fields(solved)):
            raise RefusedError(
                f"0/{names[0]} was changed by hand in {solved.root}, where 0/ is made afresh from 0.orig/. "
                "To keep the change, copy that file into 0.orig/. To drop it, delete 0/."
            )
        if is_foreign := not Registry.of(run.settings).has_run(origin):
            copied = [origin / edit.source for edit in earlier.edits if isinstance(edit, CopiedFile)]
            refuse_private_files(Case(origin, run.installation), copied)
        edits = inherit(RunFolder(root=origin), earlier, run.folder, run.case)
        if is_foreign:
            # Its Allrun may be more than the steps that it lists.
            script = Script.of(run.case)
            edits += apply_changes(run.case, [script.as_change("Run the case in stages")] if script else [])
            run.look_for_code(run.case.root)
        recipe = Recipe.of(earlier).replace(edits=edits, baseline=None, factor=None, start_from=None)
        return carrying.carried_over(earlier, submission), recipe, earlier.ledger
    copy_own_case(run, origin)
    return Specification.of(submission).replace(source_case=origin), Recipe(), Ledger()


def _adapted(run: Run, specification: Specification, recipe: Recipe) -> tuple[Specification, Recipe]:
    assert specification.follows
    was_steady, stated = is_steady(run.case), specification.follows.change.requirements
    if of_kind(Model, stated):
        current = [
            each for each in specification.requirements if each.kind != "time_control" or each in stated
        ]
        recipe = recipe.plus(adapt_models(run.case, current, run.knowledge))
    if is_steady(run.case) == was_steady:
        return carrying.hold_end_time(specification, run.case), recipe
    return carrying.drop_time_controls(specification), recipe


@agent_step
def remesher(run: Run, specification: Specification, recipe: Recipe) -> tuple[Specification, Recipe]:
    """The earlier mesh stays, unless the change bears on it."""
    run.undo_failed_try(recipe)
    follows = specification.follows
    assert follows
    factor, earlier_edits = follows.change.refinement, len(recipe.edits)
    meshed = MeshingCase(run.case, specification.requirements, run.settings)
    meshed.build()
    baseline = Baseline.of(run.case)
    recipe = write_files(run, specification, recipe, is_mesh_input)
    if specification.source_case and (follows.reshapes or factor != 1):
        use_blocks(meshed)
        recipe, baseline = recipe.plus(meshed.changes), Baseline.of(run.case)
    if follows.reshapes:
        recipe = _reshaped(run, specification, recipe)
    if factor != 1:
        specification, recipe = _scaled(run, specification, recipe, factor)
    is_new = len(recipe.edits) > earlier_edits
    if is_new and recipe.meshing and recipe.meshing.pathway == "gmsh":
        # The same commands now build another mesh, which the time step has to be fitted to afresh.
        baseline = baseline.model_copy(update={"mesh_steps": 0})
    meshed.build()
    announce("Mesh", f"{cell_count(run.case):,} cells{'' if is_new else ', as before'}")
    return specification, recipe.replace(baseline=baseline)


def _reshaped(run: Run, specification: Specification, recipe: Recipe) -> Recipe:
    context = run.context(specification)
    if specification.source_case:
        context = replace(
            context, requirements=[each for each in specification.requirements if each.kind in _FITTING]
        )
    meshing = mesh_case(
        context,
        run.mesher,
        mesh_file=run.folder.root / specification.mesh_file if specification.mesh_file else None,
        settings=run.settings,
        anew=recipe.meshing is not None and recipe.meshing.pathway == "gmsh",
    )
    lost = [
        doubt(
            "lost_with_mesh",
            f"{change.file} referred to the earlier mesh, and the new one does without it.",
            symptom="mesh",
        )
        for change in meshing.changes
        if isinstance(change, NewFile) and change.text is None and _TIED_TO_THE_MESH.search(change.file)
    ]
    reason = meshing.reason.replace("The tutorial's mesh", "The earlier mesh")
    choice = MeshChoice(pathway=meshing.pathway, reason=reason, findings=(*meshing.findings, *lost))
    return recipe.plus(meshing.changes).replace(meshing=choice)


def _scaled(
    run: Run, specification: Specification, recipe: Recipe, factor: float
) -> tuple[Specification, Recipe]:
    meshed = MeshingCase(run.case, specification.requirements, run.settings)
    quote = f"cells {factor:.3g} times as fine" if factor > 1 else f"cells {1 / factor:.3g} times as coarse"
    scale_cells(meshed, factor, Reason(quote, "requested"))
    if cells := cell_count(run.case):
        specification = carrying.restate_cells(specification, cells, quote)
    earlier = recipe.meshing or MeshChoice(pathway="blockMesh", reason="")
    findings = (*earlier.findings, *meshed.findings)
    choice = MeshChoice(pathway=earlier.pathway, reason=f"The earlier mesh, with {quote}.", findings=findings)
    return specification, recipe.plus(meshed.changes).replace(meshing=choice)
