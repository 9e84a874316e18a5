"""A tutorial's sequence of meshes. Its own comes first, so that the copies have its repairs."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from foam_agent.answers.measuring import set_up_quantities
from foam_agent.answers.sequence import Level, NextLevel, band_doubts, next_level, open_answers
from foam_agent.answers.uncertainty import LEAST_LEVELS
from foam_agent.build.tutorial.models import adapt_models
from foam_agent.checks.findings import Finding
from foam_agent.errors import FoamAgentError, RefusedError
from foam_agent.meshing.meshing_case import MeshingCase
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change
from foam_agent.openfoam.inputs import is_steady
from foam_agent.problem.requirements import Model
from foam_agent.runs.levels import load_level, solved_level
from foam_agent.runs.result import blocking
from foam_agent.runs.values import Recipe, Refinement, Reviewed, Sequenced, Specification
from foam_agent.studies.copies import OwnMesh, fixes_mesh, for_a_copy, make_copy, most_cells
from foam_agent.studies.scaling import is_scalable
from foam_agent.tasks.converge import accuracy_of, announce_level, answered_by, limit_met, without_bands
from foam_agent.tasks.progress import announce
from foam_agent.tasks.run import Run, agent_step

_STEP = 1.5
_CHEAP_CELLS = 20_000
"""A fixed mesh whose band is too wide gets one finer copy up to this size, which can tell a singularity."""
_UNSTEADY = Model(quote="the steady solve oscillates", aspect="time", name="transient")


@agent_step
def converge_copies(run: Run, reviewed: Reviewed, sequence: Sequenced) -> Refinement:
    """`reviewed` may be a copy that failed, which must not cost the answers of the other levels."""
    if not sequence.levels and (first := _after_own_mesh(run, reviewed, sequence)):
        return first
    level, levels, why = reviewed.level(sequence.number), sequence.levels, _why_failed(reviewed, sequence)
    if why:
        announce("Converge", why)
        sequence = sequence.replace(failed_factors=(*sequence.failed_factors, level.factor))
    else:
        levels = (*levels, level)
        announce_level(run, levels)
    own = next(each for each in levels if each.factor == 1)
    source = reviewed if own is level else solved_level(run.folder, own)
    mesh = OwnMesh(run.case if own is level else Case(_case_of(own, run.folder.root), run.installation))
    declined = _timed_out(reviewed) if why else None
    factor, why_not, declined = _next_factor(run, source.specification, mesh, levels, sequence, declined)
    if factor is None:
        step = answered_by(
            run, None if why else reviewed, sequence.replace(declined=declined), why_not or why
        )
        return _with_wall_note(step, mesh, levels)
    nearest = min(levels, key=lambda each: max(each.factor / factor, factor / each.factor))
    start = _case_of(nearest) if is_steady(mesh.case) else None
    return Refinement(
        for_a_copy(source.specification),
        source.recipe.plus(mesh.iteration_limit()).replace(factor=factor, start_from=start),
        sequence.replace(levels=levels, declined=None, may_exceed=False).moved_on(),
    )


@agent_step
def scale_copy(run: Run, specification: Specification, recipe: Recipe) -> Recipe:
    """A copy that cannot be made is left to preflight, which finds it unwritten."""
    assert recipe.factor
    run.undo_failed_try(recipe)
    meshed = MeshingCase(run.case, specification.requirements, run.settings)
    try:
        recipe = recipe.replace(factor=make_copy(meshed, recipe.factor))
    except FoamAgentError as error:
        recipe = recipe.replace(unwritten=[Finding(code="no_copy", symptom="mesh", message=str(error))])
    return recipe.plus(meshed.changes)


def _after_own_mesh(run: Run, reviewed: Reviewed, sequence: Sequenced) -> Refinement | None:
    """What comes in place of the first copy, if anything."""
    specification, findings = reviewed.specification, reviewed.assessment.findings
    if faults := blocking(findings):
        announce("Converge", f"The unsteady solve failed, so the steady one stands. {faults[0].message}")
        steady = load_level(run.folder, sequence.number - 1)
        assert steady
        step = without_bands(run, steady, sequence, "the steady solve oscillates")
        return step.restoring(sequence.number - 1)
    if any(finding.code == "quantity_swinging" for finding in findings):
        if sequence.fresh_starts or not (changes := _to_unsteady(run, specification)):
            return without_bands(run, reviewed, sequence, "the steady solve oscillates")
        announce("Converge", "The steady solve oscillates. Solving it as unsteady, for the time average.")
        recipe = reviewed.recipe.plus(changes).replace(start_from=_case_of(reviewed.level(sequence.number)))
        return Refinement(specification, recipe, sequence.replace(fresh_starts=1).moved_on(), is_built=True)
    if not is_scalable(run.case):
        return without_bands(run, reviewed, sequence, "this mesh has no blocks or cell sizes to scale")
    return None


def _to_unsteady(run: Run, specification: Specification) -> list[Change]:
    """Nothing where the user has chosen the solver or its times, or where it has no unsteady kin."""
    is_chosen = specification.source_case or any(
        each.kind == "time_control"
        or (isinstance(each, Model) and each.aspect in ("solver", "algorithm", "time"))
        for each in specification.requirements
    )
    if is_chosen:
        return []
    with tempfile.TemporaryDirectory(prefix="foam-agent-unsteady-") as folder:
        copy = Case(Path(folder, "case").resolve(), run.installation)
        shutil.copytree(run.case.root, copy.root, ignore=shutil.ignore_patterns("processor[0-9]*", "[1-9]*"))
        try:
            changes = adapt_models(copy, [_UNSTEADY], run.knowledge)
        except RefusedError:
            return []
        return [] if is_steady(copy) else [*changes, *set_up_quantities(copy, specification.requirements)]


def _why_failed(reviewed: Reviewed, sequence: Sequenced) -> str:
    level = reviewed.level(sequence.number)
    if faults := blocking(reviewed.assessment.findings):
        fault = faults[0].message
    elif any(each.cells == level.cells for each in sequence.levels) or not level.quantities:
        fault = "It has the cells of another level, or gave no answer."
    else:
        return ""
    return (
        f"A {'finer' if level.factor > 1 else 'coarser'} mesh failed, and is kept in {level.folder}: {fault}"
    )


def _timed_out(failed: Reviewed) -> NextLevel | None:
    execution, mesh, factor = failed.assessment.execution, failed.assessment.mesh, failed.recipe.factor or 1
    if execution and mesh and execution.ending == "timed_out" and factor > 1:
        return NextLevel(factor=factor, cells=mesh.cells, seconds=3 * execution.seconds)
    return None


def _next_factor(
    run: Run,
    specification: Specification,
    mesh: OwnMesh,
    levels: Sequence[Level],
    sequence: Sequenced,
    timed_out: NextLevel | None,
) -> tuple[float | None, str, NextLevel | None]:
    """Or None, with the reason why no finer mesh is solved, and that mesh if `resume` may solve it."""
    ordered, accuracy = sorted(levels, key=lambda each: each.factor), accuracy_of(run, specification)
    budget = most_cells(specification.requirements, run.settings.max_cells)
    coarser = ordered[0].factor / _STEP
    finer = next_level(ordered, mesh.dimensions, budget, steady=is_steady(mesh.case), is_fixed=True)
    if timed_out:
        return None, f"A finer mesh ran out of time. {timed_out.resumption}", timed_out
    has_failed = any(each > 1 for each in sequence.failed_factors) and not sequence.may_exceed
    wall_fault = mesh.wall_fault_at(finer.factor)
    if len(levels) < LEAST_LEVELS:
        may_coarsen = mesh.has_cells_for(coarser) and not any(each < 1 for each in sequence.failed_factors)
        is_finer_fit = not (wall_fault or has_failed or limit_met(run, levels, finer, budget))
        if may_coarsen and not (mesh.wall_fault_at(coarser) and is_finer_fit):
            return coarser, "", None
    elif fixes_mesh(specification):
        own = next(each for each in levels if each.factor == 1)
        if (
            len(levels) > LEAST_LEVELS
            or finer.cells > _CHEAP_CELLS
            or not band_doubts(levels, accuracy, "", own)
        ):
            return None, "The mesh or time step is yours, so it stays. Ask for a finer one.", None
    elif not open_answers(levels, accuracy):
        return None, "", None
    if has_failed or wall_fault:
        return None, wall_fault and f"On a finer mesh {wall_fault}.", None
    if not sequence.may_exceed and (limit := limit_met(run, levels, finer, budget)):
        is_stated = finer.cells > budget and budget < run.settings.max_cells
        return (None, limit, None) if is_stated else (None, f"{limit} {finer.resumption}", finer)
    return finer.factor, "", None


def _with_wall_note(step: Refinement, mesh: OwnMesh, levels: Sequence[Level]) -> Refinement:
    if not (fault := next(filter(None, (mesh.wall_fault_at(each.factor) for each in levels)), "")):
        return step
    message = f"The band rests on a coarser mesh where {fault}, so it is less sure."
    return step.noting(Finding(code="band_y_plus", symptom="mesh", severity="warning", message=message))


def _case_of(level: Level, root: Path = Path()) -> Path:
    assert level.folder
    return root / level.folder / "case"
