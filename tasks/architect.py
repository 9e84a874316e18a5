"""The Architect: from a request to a Problem, or to a tutorial with a manifest and requirements."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from foam_agent.audit.consistency import refuse_impossible
from foam_agent.build.compiler.coverage import lacks
from foam_agent.build.tutorial.models import adapt_models
from foam_agent.execution.parallel import run_on_cores
from foam_agent.knowledge.matching.descriptions import is_physics, unshown_terms
from foam_agent.knowledge.template import materialise
from foam_agent.knowledge.tutorial import Classification, Tutorial
from foam_agent.meshing.external import mesh_format
from foam_agent.meshing.own_mesh import own_mesh
from foam_agent.meshing.specification import of_kind
from foam_agent.openfoam.adoption import adopt
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import apply_changes
from foam_agent.openfoam.dialect import foreign_dialect
from foam_agent.openfoam.provision import is_managed, provide_installation
from foam_agent.openfoam.script import BUILT_IN, Script
from foam_agent.problem.requirements import CaseKind, FreeShape, Statement
from foam_agent.protocols import Context, FileTask, Reading
from foam_agent.reading.assistant import all_requirements
from foam_agent.reading.base_case import base_case_for_free_shape, choose_base_case, solvers_named
from foam_agent.reading.claims import with_unclaimed_numbers
from foam_agent.reading.details import with_way_of_flow
from foam_agent.reading.model.zero_shot import write_case
from foam_agent.reading.problem.choice import account_of, choose_builder, not_understood, with_unread_of
from foam_agent.reading.problem.words import read_words
from foam_agent.reading.rules.accuracy import read_accuracy
from foam_agent.runs.history import rebuild_case
from foam_agent.runs.installation import InstallationUsed
from foam_agent.runs.record import Plan
from foam_agent.runs.request import clean_request
from foam_agent.runs.values import Recipe, Specification, Submission
from foam_agent.tasks.artifacts import publish_plan
from foam_agent.tasks.cluster import cores_for
from foam_agent.tasks.compiler import compiled_plan
from foam_agent.tasks.confirmation import ask_what_is_meant
from foam_agent.tasks.progress import announce
from foam_agent.tasks.run import Run, agent_step

_CANDIDATES = 8


@agent_step
def architect(run: Run, submission: Submission) -> tuple[Specification, Recipe]:
    given = Specification.of(submission)
    if submission.problem:
        return compiled_plan(run, given.replace(builder_reason="it is given as a problem")), Recipe()
    if run.settings.ablated("zero_shot"):
        return _zero_shot(run, given)
    if submission.briefing or run.settings.ablations:
        return _tutorial_plan(run, given)
    return _from_words(run, given)


def _zero_shot(run: Run, given: Specification) -> tuple[Specification, Recipe]:
    """Nothing reads the request for the ledger, so the run cannot end as done."""
    assert run.client
    (_fresh_template(run).root / "0.orig").mkdir(parents=True)
    rebuild_case(run.folder, run.case, [])
    edits = apply_changes(run.case, write_case(run.client, given.request, run.case))
    return given.replace(requirements=(Statement(quote=given.request),)), Recipe().plus(edits)


def _from_words(run: Run, given: Specification) -> tuple[Specification, Recipe]:
    reading = read_words(given.request, run.client, run.settings, run.folder.root, given.mesh_file)
    lacking = lacks(reading.problem) if reading.problem else None
    choice = choose_builder(reading, lacking, anyway=given.anyway)
    given = given.replace(builder_reason=choice.reason)
    if choice.builder == "compiler":
        chosen = given.replace(problem=reading.problem, requirements=choice.statements)
        return compiled_plan(run, chosen), Recipe()
    if choice.builder == "tutorial":
        specification, recipe = _tutorial_plan(run, given)
        unread = with_unread_of(reading, specification.requirements, _unshown(run, specification))
        if given.anyway or not unread:
            return specification, recipe
        reading = unread
    reply = "" if given.anyway else ask_what_is_meant(account_of(reading, lacking))
    if reply.lower() == "anyway":
        return _from_words(run, given.replace(anyway=True))
    if reply:
        return _from_words(run, given.replace(request=clean_request(f"{given.request}\n{reply}")))
    raise not_understood(reading, run.folder.root, has_model=bool(run.settings.model), lacks=lacking)


def _unshown(run: Run, specification: Specification) -> list[str]:
    """The request's words for a shape or physics that the chosen tutorial does not have."""
    tutorial, requirements = specification.tutorial, specification.requirements
    if not tutorial:
        return []
    found = (
        unshown_terms(kind, requirements, run.case, tutorial) for kind in of_kind(CaseKind, requirements)
    )
    # A user's mesh brings its own shape, which the ledger then checks, but no physics.
    lacking = (list(filter(is_physics, terms)) if specification.mesh_file else terms for terms in found)
    return [" ".join(terms) for terms in lacking if terms]


def _tutorial_plan(run: Run, given: Specification) -> tuple[Specification, Recipe]:
    accuracy, rest = read_accuracy(given.request)
    submission = given.replace(request=rest)
    _switch_if_missing(run, submission, solvers_named(submission.request))
    classification, retrieved, tutorial = _choice(run, submission)
    if _switch_if_missing(run, submission, _programs(run, tutorial)):
        classification, retrieved, tutorial = _choice(run, submission)
    tutorial, notes, reading = _read_with_base_case(run, submission, tutorial)
    requirements = reading.requirements
    refuse_impossible(run.case, requirements)
    edits = adapt_models(run.case, requirements, run.knowledge) if run.settings.edits_by_code else []
    plan = Plan(
        classification=classification,
        retrieved=retrieved,
        tutorial=tutorial,
        notes=tuple(notes),
        manifest=_manifest(run.case, reading.files),
    )
    announce("Plan", f"{run.case.solver} from {tutorial.path}, with {len(requirements)} requirements")
    publish_plan(plan)
    return given.replace(plan=plan, requirements=requirements, accuracy=accuracy), Recipe().plus(edits)


@agent_step
def adopt_case(run: Run, submission: Submission) -> tuple[Specification, Recipe]:
    """In place of a plan, for a user's own case."""
    assert submission.source_case
    copy_own_case(run, submission.source_case)
    specification = Specification.of(submission)
    cores = cores_for(run, specification)
    return specification, Recipe().plus(run_on_cores(run.case, cores) if cores else ())


def copy_own_case(run: Run, source: Path) -> None:
    run.look_for_code(source)
    notes = adopt(source, Case(_fresh_template(run).root, run.installation_reading(source)))
    if foreign_dialect(Case(source, run.installation)) and (used := InstallationUsed.of(run.folder)):
        used.model_copy(update={"notes": (notes[-1],)}).save(run.folder)
    rebuild_case(run.folder, run.case, [])
    announce("Copy", " ".join([f"{source} stays as it is.", *notes]))


def _switch_if_missing(run: Run, submission: Submission, programs: Iterable[str]) -> bool:
    """Switches to the managed installation if the user's lacks one of the programs. True if it did."""
    own = run.installation
    if submission.briefing or is_managed(own, run.settings.home):
        return False
    if lacking := ", ".join(dict.fromkeys(name for name in programs if not own.which(name))):
        why = f"Your {own.name} has no {lacking}."
        run.choose_installation(partial(provide_installation, obstacle=lambda _: why))
    return bool(lacking)


def _programs(run: Run, tutorial: Tutorial) -> Iterator[str]:
    _start_from(run, tutorial)
    for _, step, _ in (Script.of(run.case) or Script()).logged_steps():
        if not step.is_verbatim and step.application not in BUILT_IN:
            yield step.application


def _choice(run: Run, submission: Submission) -> tuple[Classification, tuple[str, ...], Tutorial]:
    """The classification, the paths of the tutorials that were retrieved, and the one to start from."""
    knowledge, request, flat = run.knowledge, submission.request, run.settings.ablated("flat_index")
    if submission.briefing:
        chosen = knowledge.tutorial(submission.briefing.tutorial)
        fields = {f"case_{key}": getattr(chosen, key) for key in ("name", "domain", "category", "solver")}
        return Classification(**fields), (), chosen
    candidates = knowledge.search(request, k=_CANDIDATES, flat=flat)
    classification = run.reasoner.classify(request, knowledge.statistics, candidates)
    matches = knowledge.search(request, classification, flat=flat)
    tutorial = matches[0].tutorial
    if not flat:
        tutorial = choose_base_case(request, tutorial, knowledge, has_mesh=bool(submission.mesh_file))
    if not (flat or submission.mesh_file):
        tutorial = run.reasoner.choose(request, classification, tutorial, knowledge)
    return classification, tuple(match.tutorial.path for match in matches), tutorial


def _read_with_base_case(
    run: Run, submission: Submission, chosen: Tutorial
) -> tuple[Tutorial, list[str], Reading]:
    """The tutorial that serves, the notes on its copy, and the request as read against it."""
    notes = _start_from(run, chosen)
    file = submission.mesh_file
    mesh = own_mesh(run.folder.root / file, run.folder.geometry, run.settings) if file else None
    reading = _reading(run, submission, Context(submission.request, run.case, chosen, mesh=mesh))
    if file and mesh_format(run.folder.root / file) == "surface":
        stated = with_way_of_flow(submission.request, reading.requirements, mesh.names if mesh else ())
        reading = Reading(requirements=tuple(stated), files=reading.files)
    shapes = of_kind(FreeShape, reading.requirements)
    if submission.briefing or not shapes:
        return chosen, notes, reading
    if (base := base_case_for_free_shape(submission.request, chosen, run.knowledge)) == chosen:
        return chosen, notes, reading
    notes = _start_from(run, base)
    reading = _reading(run, submission, Context(submission.request, run.case, base, mesh=mesh))
    if not of_kind(FreeShape, reading.requirements):
        # Without the shape, the base case's own geometry would be solved.
        reading = Reading(requirements=(*reading.requirements, *shapes), files=reading.files)
    return base, notes, reading


def _start_from(run: Run, tutorial: Tutorial) -> list[str]:
    notes = materialise(tutorial.path, _fresh_template(run))
    rebuild_case(run.folder, run.case, [])
    return notes


def _reading(run: Run, submission: Submission, context: Context) -> Reading:
    """With a statement for whatever the reader has passed over."""
    if submission.briefing:
        return Reading(requirements=tuple(all_requirements(context, submission.briefing.requirements)))
    reading = run.reasoner.read(context)
    claimed = with_unclaimed_numbers(submission.request, reading.requirements)
    return Reading(requirements=tuple(claimed), files=reading.files)


def _fresh_template(run: Run) -> Case:
    shutil.rmtree(run.folder.template, ignore_errors=True)
    return Case(run.folder.template, run.installation)


def _manifest(case: Case, special: Sequence[FileTask]) -> tuple[FileTask, ...]:
    tasks = {file: FileTask(file=file) for file in [*case.files(), "Allrun"]} | {
        task.file: task for task in special
    }
    return tuple(sorted(tasks.values(), key=lambda task: task.layer))
