"""The agents' steps for a Problem, which the compiler builds with no tutorial and no knowledge base."""

import functools
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from foam_agent.answers.compiled.measuring import measuring_changes
from foam_agent.answers.measuring import set_up_quantities
from foam_agent.answers.sequence import first_factor
from foam_agent.build.compiler.case import input_changes, mesh_changes, override_changes
from foam_agent.build.compiler.coverage import refuse_uncovered
from foam_agent.build.compiler.physics import set_up
from foam_agent.build.compiler.regime import Observed
from foam_agent.build.compiler.setup import Setup
from foam_agent.build.tutorial import apply_requirements
from foam_agent.checks.steps import first_failure, read_logs
from foam_agent.errors import FoamAgentError
from foam_agent.execution.parallel import run_on_cores
from foam_agent.execution.preparation import ensure_mesh
from foam_agent.files import write_atomically
from foam_agent.geometry.faces import Geometry
from foam_agent.geometry.survey import survey
from foam_agent.meshing.recipe import mesh_recipe
from foam_agent.meshing.resolution import MeshRecipe
from foam_agent.openfoam.changes import apply_changes
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.provision import compiler_installation
from foam_agent.problem.file import ProblemRefusedError, problem_text, with_paths_from
from foam_agent.problem.model import Problem
from foam_agent.runs.history import rebuild_case
from foam_agent.runs.record import MeshChoice
from foam_agent.runs.values import Recipe, Specification
from foam_agent.tasks.artifacts import publish_problem
from foam_agent.tasks.cluster import cores_for
from foam_agent.tasks.progress import announce
from foam_agent.tasks.run import Run, agent_step

_LEAST_CELLS_PER_RANK = 2000
"""A coarse level on more ranks than this allows would spend its time waiting for messages."""


def compiled_plan(run: Run, specification: Specification) -> Specification:
    """The Architect's work once there is a Problem: its geometry, its regime and `problem.yaml`."""
    problem = specification.problem
    assert problem
    if run.settings.accuracy:
        problem = problem.model_copy(update={"accuracy": run.settings.accuracy})
    refuse_uncovered(problem)
    shutil.rmtree(run.folder.geometry, ignore_errors=True)
    run.folder.geometry.mkdir(parents=True)
    with _naming_the_line(problem):
        geometry = survey(with_paths_from(problem, run.folder.root), run.folder.geometry, run.settings)
        write_atomically(run.folder.survey_file, geometry.model_dump_json().encode())
        specification = with_regime(run, specification.replace(problem=problem))
    run.choose_installation(compiler_installation)
    run.folder.template.mkdir(exist_ok=True)
    regime = setup_of(run, specification).regime
    announce("Plan", f"Compiled, since {specification.builder_reason}. {regime.summary}")
    publish_problem(setup_of(run, specification).annotated)
    return specification


def with_regime(run: Run, specification: Specification) -> Specification:
    setup = setup_of(run, specification)
    write_atomically(run.folder.problem_file, problem_text(setup.annotated).encode())
    return specification.replace(regime=setup.regime)


def setup_of(run: Run, specification: Specification) -> Setup:
    assert specification.problem
    stamp = run.folder.survey_file.stat().st_mtime_ns
    texts = specification.problem.model_dump_json(), specification.observed.model_dump_json()
    return _setup(run.folder.survey_file, stamp, *texts)


@functools.lru_cache(maxsize=4)
def _setup(survey_file: Path, _stamp: int, problem: str, observed: str) -> Setup:
    """The models come as JSON, since they cannot be hashed."""
    geometry = Geometry.model_validate_json(survey_file.read_bytes())
    return set_up(Problem.model_validate_json(problem), geometry, Observed.model_validate_json(observed))


@agent_step
def mesh_problem(run: Run, specification: Specification, recipe: Recipe) -> Recipe:
    """Each level's case is written afresh, so that no repair of a coarser one lingers in it."""
    setup = setup_of(run, specification)

    @functools.cache
    def mesh_at(factor: float) -> MeshRecipe:
        problem = with_paths_from(setup.problem, run.folder.root)
        return mesh_recipe(
            problem, setup.geometry, setup.resolution(factor), run.folder.geometry, run.settings
        )

    with _naming_the_line(setup.problem):
        factor = recipe.factor or first_factor(
            setup.problem,
            setup.regime.drive.length,
            run.settings.max_cells,
            lambda each: mesh_at(each).cells,
            asks_answer=specification.asks_answer,
        )
        mesh = mesh_at(factor)
    rebuild_case(run.folder, run.case, [])
    changes = apply_changes(run.case, mesh_changes(setup, mesh, factor))
    built = ensure_mesh(run.case, run.settings.time_limit)
    if failure := first_failure(run.case, built, read_logs(run.case, built)):
        raise FoamAgentError(f"The mesh could not be built. {failure.message}")
    announce("Mesh", f"{mesh.pathway}, {_cells(run):,} cells. {mesh.reason}")
    choice = MeshChoice(pathway=mesh.pathway, reason=mesh.reason, is_first_order=mesh.is_first_order)
    return recipe.replace(edits=changes, factor=factor, meshing=choice)


@agent_step
def compile_case(run: Run, specification: Specification, recipe: Recipe) -> Recipe:
    run.undo_failed_try(recipe)
    setup, case, statements = setup_of(run, specification), run.case, specification.requirements
    ensure_mesh(case, run.settings.time_limit)
    with _naming_the_line(setup.problem):
        recipe = recipe.plus(apply_changes(case, input_changes(setup, case, recipe.factor or 1)))
        recipe = recipe.plus(apply_changes(case, measuring_changes(setup, case)))
        recipe = _overridden(run, setup, recipe)
    if on_top := [each for each in statements if each.kind in ("time_control", "named_entry")]:
        recipe = recipe.plus(apply_requirements(case, on_top))
    recipe = recipe.plus(set_up_quantities(case, statements))
    if cores := cores_for(run, specification):
        is_last = not specification.asks_answer or recipe.is_last_needed or specification.dry_run
        is_placed = is_last or run.settings.slurm
        recipe = recipe.plus(
            run_on_cores(case, cores if is_placed else min(cores, _cells(run) // _LEAST_CELLS_PER_RANK or 1))
        )
    announce("Write", f"{case.solver}, with {len(case.files())} files")
    return recipe


def _overridden(run: Run, setup: Setup, recipe: Recipe) -> Recipe:
    """A problem file may come from anyone, so its overrides are trusted no further than a model's edits."""
    for index, change in enumerate(override_changes(setup)):
        try:
            recipe = recipe.plus(run.apply_untrusted([change]))
        except FoamAgentError as error:
            raise ProblemRefusedError(str(error), "overrides", index) from None
    return recipe


def _cells(run: Run) -> int:
    return mesh.cell_count if (mesh := PolyMesh.of(run.case)) else 0


@contextmanager
def _naming_the_line(problem: Problem) -> Iterator[None]:
    try:
        yield
    except ProblemRefusedError as refusal:
        raise refusal.with_line(problem) from None
