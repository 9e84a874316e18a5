"""Read a request with a small grammar: no model, and no guess where a clause is unclear."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from foam_agent.checks.findings import Finding
from foam_agent.errors import RefusedError
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.knowledge.tutorial import Classification, Match, Statistics, Tutorial
from foam_agent.openfoam.changes import Change
from foam_agent.openfoam.script import Script
from foam_agent.problem.requirements import BoundaryRole, Requirement
from foam_agent.protocols import Context, EarlierRepair, FileTask, Reading, Repair
from foam_agent.reading.rules import classifier, fills, flow, incidence, keywords, materials, running, sizes
from foam_agent.reading.rules.ambiguous_words import (
    mark_basis,
    mark_comparisons,
    mark_exceptions,
    mark_homonyms,
    mark_inclusions,
    mark_thresholds,
    mark_totals,
    mark_verbs,
)
from foam_agent.reading.rules.axis_labels import mark_axis_labels
from foam_agent.reading.rules.binding import account_for, bind
from foam_agent.reading.rules.choice import best_fitting
from foam_agent.reading.rules.clauses import Clause, clauses_of
from foam_agent.reading.rules.conditions import conditions
from foam_agent.reading.rules.counts import cells, mark_counts, with_counted_sides
from foam_agent.reading.rules.denials import denials, without_former_values
from foam_agent.reading.rules.dependents import Dependent, read_dependents, with_dependents
from foam_agent.reading.rules.descriptive import mark_descriptive
from foam_agent.reading.rules.dispersed import mark_dispersed, mark_injected_state, mark_injection_time
from foam_agent.reading.rules.doubts import is_inferred, without_doubtful_rivals
from foam_agent.reading.rules.draft import Draft, Fact
from foam_agent.reading.rules.geometry import read_geometry
from foam_agent.reading.rules.glossary import glossary, key_of
from foam_agent.reading.rules.headings import with_headings
from foam_agent.reading.rules.idioms import read_idioms, without_asides, without_removals
from foam_agent.reading.rules.leftovers import leftovers
from foam_agent.reading.rules.letters import without_people
from foam_agent.reading.rules.lexicon import lexicon_of
from foam_agent.reading.rules.lists import with_slashes_spelled
from foam_agent.reading.rules.measures import mark_measures
from foam_agent.reading.rules.neighbours import in_context
from foam_agent.reading.rules.nicknames import mark_sources
from foam_agent.reading.rules.outputs import outputs
from foam_agent.reading.rules.pictures import read_pictures
from foam_agent.reading.rules.places import (
    AmbiguousError,
    as_condition,
    mark_pressure_sides,
    mark_scenery,
    with_regions,
)
from foam_agent.reading.rules.qualifiers import mark_qualifiers
from foam_agent.reading.rules.quantities import read_references, with_references
from foam_agent.reading.rules.relative import read_multiples, with_multiples
from foam_agent.reading.rules.repetitions import mark_repetitions
from foam_agent.reading.rules.streams import mark_streams
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token, sentences

MAX_REQUEST_CHARACTERS = 10_000

_BUILDERS: dict[str, Callable[[Fact, list[Clause], Draft], list[Requirement]]] = {
    "field": flow.field_values,
    "measure": flow.field_values,
    "property": materials.material_property,
    "number": materials.flow_number,
    "entry": keywords.keyword_value,
    "patch_entry": keywords.patch_value,
    "relaxation": keywords.relaxation_factor,
    "residual": keywords.residual_targets,
    "face_spot": keywords.spot_value,
    "incidence": incidence.note,
    "time": running.time_controls,
    "resource": running.resources,
    "cells": cells,
    "extent": sizes.extent,
    "scale": sizes.scale,
    "level": fills.resized_box,
    "molecules": keywords.number_densities,
}


class RulesReasoner:
    def classify(self, request: str, statistics: Statistics, candidates: Sequence[Match]) -> Classification:
        _refuse_if_long(request)
        return classifier.classify(request, statistics, candidates)

    def choose(
        self, request: str, classification: Classification, best: Tutorial, knowledge: KnowledgeBase
    ) -> Tutorial:
        return best_fitting(request, classification, best, knowledge, self)

    def read(self, context: Context) -> Reading:
        _refuse_if_long(context.request)
        geometry = read_geometry(context.request, context.mesh.names if context.mesh else ())
        is_reshaped = any(each.kind in ("domain", "body", "free_shape", "mesh_file") for each in geometry)
        draft = Draft(context.request, Template(context.case, context.tutorial), is_reshaped, list(geometry))
        draft.mesh = context.mesh
        text = without_asides(without_people(_without(context.request, geometry)))
        text = without_removals(text) if any(each.kind == "body" for each in geometry) else text
        idioms = read_idioms(text, draft.template)
        text = _without(text, idioms)
        pictures = read_pictures(text, draft.template.fields)
        text = _without(text, pictures)
        references = read_references(text)
        text = _without(text, references)
        multiples = read_multiples(text, draft.template)
        text = _without(text, multiples)
        dependents = read_dependents(text, draft.template)
        text = _without(text, dependents)
        names = [
            each.boundary.name for each in geometry if each.kind == "boundary_role" and each.boundary.name
        ]
        names += (
            [name for name in context.mesh.names if key_of(name) not in glossary()] if context.mesh else []
        )
        lexicon = lexicon_of(draft.template, names, is_reshaped=is_reshaped)
        for sentence in with_headings([in_context(each) for each in sentences(text, lexicon)], text):
            _read_sentence(sentence, draft)
        found = running.without_general_models(draft.found + sizes.extents(draft) + [*pictures, *idioms])
        found = with_references(incidence.with_incidence(with_counted_sides(found, draft), draft), references)
        found = running.with_counted_writes(running.with_counted_steps(found, draft), draft)
        found = fills.with_levels_spanning(found, draft.template)
        found = with_dependents(with_multiples(found, multiples), dependents, draft.template)
        found = without_doubtful_rivals(found, draft.inferred)
        found = materials.with_pressure_level(
            materials.without_mere_labels(found, draft.template), draft.template
        )
        return Reading(requirements=tuple(_distinct(found)))

    def write(self, context: Context, task: FileTask, predecessors: Sequence[str]) -> list[Change]:
        """All that the rules can read, the shared appliers write."""
        return []

    def script(self, context: Context, task: FileTask, current: Script, references: Sequence[str]) -> Script:
        return current

    def repair(
        self, context: Context, findings: Sequence[Finding], history: Sequence[EarlierRepair]
    ) -> Repair | None:
        """The known repairs are shared code, and have been tried by now."""
        return None


def _refuse_if_long(request: str) -> None:
    if len(request) > MAX_REQUEST_CHARACTERS:
        raise RefusedError(
            f"The request has {len(request):,} characters, and the rules read at most "
            f"{MAX_REQUEST_CHARACTERS:,}. Shorten it, or use a model (--model)."
        )


def _without(request: str, read: Sequence[Requirement | Dependent]) -> str:
    """The request with what has been read blanked. A boundary's role stays, as values may follow it."""
    for each in read:
        if not isinstance(each, BoundaryRole):
            request = request.replace(each.quote, " " * len(each.quote), 1)
    return request


@contextmanager
def _unless_ambiguous(clause: Clause) -> Iterator[None]:
    try:
        yield
    except AmbiguousError:
        clause.doubt = True


def _read_sentence(sentence: list[Token], draft: Draft) -> None:
    sentence = with_slashes_spelled(without_former_values(sentence), draft.request)
    mark_measures(sentence, draft.template)
    mark_verbs(sentence)
    mark_homonyms(sentence)
    mark_inclusions(sentence)
    mark_exceptions(sentence)
    mark_repetitions(sentence)
    mark_descriptive(sentence, draft.template)
    mark_sources(sentence, draft.template)
    mark_thresholds(sentence)
    mark_qualifiers(sentence, draft.template)
    mark_totals(sentence, draft.template)
    mark_counts(sentence, draft.template)
    mark_axis_labels(sentence, draft)
    mark_basis(sentence)
    mark_comparisons(sentence)
    mark_streams(sentence)
    mark_dispersed(sentence)
    mark_injection_time(sentence, draft.template)
    mark_injected_state(sentence, draft.template)
    mark_scenery(sentence)
    running.mark_adaptive(sentence)
    as_condition(sentence)
    mark_pressure_sides(sentence, draft.template)
    clauses = clauses_of(with_regions(sentence, draft.template))
    for clause in clauses:
        draft.found += keywords.keyword_words(clause, draft)
    draft.found += denials(clauses, draft)
    for clause in (clause for clause in clauses if not clause.doubt):
        draft.found += running.cluster(clause, draft) + running.adaptive_stepping(clause, draft)
        draft.found += running.models(clause, draft)
    draft.found += outputs(clauses, draft)
    facts = bind(clauses, draft.template)
    state = materials.fluid_state(facts, clauses, draft)
    for clause in (clause for clause in clauses if not clause.doubt):
        with _unless_ambiguous(clause):
            _read_clause(clause, clauses, facts, state, draft)
    draft.found += materials.fluids(clauses, state, draft)
    draft.found += leftovers(clauses, draft)


def _read_clause(
    clause: Clause, clauses: list[Clause], facts: list[Fact], state: list[Fact], draft: Draft
) -> None:
    found: list[Requirement] = []
    own = [fact for fact in facts if fact.clause is clause]
    for fact in own:
        if fact not in state or draft.template.has_temperature:
            found += _BUILDERS[fact.subject.kind](fact, clauses, draft)
        account_for(fact)
        if is_inferred(fact):
            draft.inferred.add(draft.quote(clause))
    if not own:
        found += fills.filled_part(clause, draft) + sizes.corners_of_domain(clause, draft)
    found += fills.resized_ball(clause, draft)
    found += conditions(clause, clauses, facts, draft)
    draft.found += found


def _distinct(found: list[Requirement]) -> list[Requirement]:
    """Each requirement once. One that is stated twice in numbers stays twice, so that both are claimed."""
    kept: dict[str, Requirement] = {}
    for requirement in found:
        is_wordy = requirement.kind in ("model", "boundary_condition", "boundary_role", "fluid")
        kept.setdefault(requirement.model_dump_json(exclude={"quote"} if is_wordy else None), requirement)
    return list(kept.values())
