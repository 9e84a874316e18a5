"""Architect, mesher, input writer, review, converge, visualizer. A recorded stage is not run again."""

from foam_agent.checks.findings import errors
from foam_agent.errors import FoamAgentError
from foam_agent.flows.levels import next_step
from foam_agent.flows.recording import is_finished, stage, timed
from foam_agent.flows.review import checked, review
from foam_agent.pictures.rendering import RenderProcess
from foam_agent.runs.result import blocking
from foam_agent.runs.revision import Goal
from foam_agent.runs.values import Recipe, Reviewed, Specification, Submission, keep
from foam_agent.tasks.architect import adopt_case, architect
from foam_agent.tasks.compiler import compile_case, mesh_problem
from foam_agent.tasks.copies import scale_copy
from foam_agent.tasks.follow_up import follow, remesher
from foam_agent.tasks.input_writer import input_writer
from foam_agent.tasks.interruption import stop_if_interrupted
from foam_agent.tasks.mesher import mesher
from foam_agent.tasks.outage import leaving_on_outage
from foam_agent.tasks.progress import announce
from foam_agent.tasks.reviewer import amend_case
from foam_agent.tasks.run import Run
from foam_agent.tasks.visualizer import not_drawn, render_process, visualizer


def run_stages(run: Run, goal: Goal) -> None:
    specification, recipe = _planned(run)
    if goal == "plan":
        return
    specification, recipe = _built(run, specification, recipe)
    specification, recipe = _amended(run, specification, recipe)
    if goal == "set_up":
        if not run.folder.load().has_run:
            checked(run, specification, recipe)
        return
    with render_process(run, specification) as process:
        reviewed = _reviewed(run, recipe)
        while step := next_step(run, reviewed):
            _, recipe = _built(run, step.specification, step.recipe)
            reviewed = _reviewed(run, recipe)
        _draw(run, reviewed, process)


def _planned(run: Run) -> tuple[Specification, Recipe]:
    record = run.folder.load()
    if "architect" in record.finished_stages:
        return Specification.of(record), Recipe.of(record)
    submission = Submission.of(record)
    plan = follow if submission.follows else adopt_case if submission.source_case else architect
    with stage(run, "architect") as record:
        specification, recipe = plan(run, submission)
        keep(record, specification, recipe)
    return specification, recipe


def _built(run: Run, specification: Specification, recipe: Recipe) -> tuple[Specification, Recipe]:
    if _stays_as_it_is(run, specification):
        return specification, recipe
    specification, recipe = _meshed(run, specification, recipe)
    return specification, _written(run, specification, recipe)


def _stays_as_it_is(run: Run, specification: Specification) -> bool:
    is_given = specification.source_case is not None or run.settings.ablated("tutorial_only", "zero_shot")
    return is_given and not specification.follows


def _meshed(run: Run, specification: Specification, recipe: Recipe) -> tuple[Specification, Recipe]:
    if not is_finished(run, "mesher"):
        with stage(run, "mesher") as record:
            if specification.problem:
                recipe = mesh_problem(run, specification, recipe)
            elif recipe.factor:
                recipe = scale_copy(run, specification, recipe)
            elif specification.follows:
                specification, recipe = remesher(run, specification, recipe)
            else:
                recipe = mesher(run, specification, recipe)
            keep(record, specification, recipe)
    return specification, recipe


def _written(run: Run, specification: Specification, recipe: Recipe) -> Recipe:
    if not is_finished(run, "input_writer"):
        with stage(run, "input_writer") as record:
            if specification.problem:
                recipe = compile_case(run, specification, recipe)
            elif not recipe.factor:
                recipe = input_writer(run, specification, recipe)
            keep(record, recipe)
    return recipe


def _amended(run: Run, specification: Specification, recipe: Recipe) -> tuple[Specification, Recipe]:
    """With the edits that an assistant has proposed, if any."""
    while specification.briefing and specification.briefing.pending:
        with timed(run, "repair") as record:
            specification, amended = amend_case(
                run, specification, recipe, errors(record.findings), tuple(record.iterations)
            )
            recipe = amended.recipe
            if not (amended.iteration.rejection or specification.problem):
                recipe = recipe.replace(factor=None, start_from=None)
            keep(record, specification, recipe)
            record.add_iteration(amended.iteration)
            if not amended.iteration.rejection:
                # The other levels are of the case before this edit.
                record.pictures, record.levels, record.declined = [], [], None
                record.reopen_review()
    return specification, recipe


def _reviewed(run: Run, recipe: Recipe) -> Reviewed:
    if is_finished(run, "review"):
        return Reviewed.of(run.folder.load())
    # Prefect sends a flow's parameters to the server, which takes 512 kB. A recipe holds whole files.
    reviewed: Reviewed = review(run, wait_for=[recipe])  # type: ignore[call-overload]
    return reviewed


def _draw(run: Run, reviewed: Reviewed, process: RenderProcess) -> None:
    """Whatever goes wrong with the pictures, the solved run is kept."""
    specification, assessment = reviewed.specification, reviewed.assessment
    is_solved = assessment.verdict is not None and not blocking(assessment.findings)
    if not (run.settings.pictures and is_solved) or is_finished(run, "visualizer"):
        return
    with run.folder.updating() as record:
        record.stage = "visualizer"
    with timed(run, "pictures") as record:
        try:
            with leaving_on_outage():
                drawn = visualizer(run, specification, assessment, tuple(record.pictures), process)
        except Exception as error:  # noqa: BLE001
            stop_if_interrupted()
            fault = str(error) if isinstance(error, FoamAgentError) else f"{type(error).__name__}: {error}"
            drawn = not_drawn(specification, assessment, fault)
        keep(record, drawn)
        record.stage = ""
        record.finished_stages.append("visualizer")
    made = sum(each.file is not None for each in drawn.pictures)
    announce("Pictures", f"{made} of {len(drawn.pictures)} drawn")
