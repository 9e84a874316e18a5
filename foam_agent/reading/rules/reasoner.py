"""Read a request for a known case with no model: tokens, clauses, claims, and then requirements."""

from collections.abc import Callable, Iterable, Sequence

from foam_agent.audit.consistency import rivals
from foam_agent.checks.findings import Finding
from foam_agent.errors import RefusedError
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.knowledge.tutorial import Classification, Match, Statistics, Tutorial
from foam_agent.openfoam.changes import Change
from foam_agent.openfoam.script import Script
from foam_agent.problem.requirements import Requirement, Statement
from foam_agent.protocols import Context, EarlierRepair, FileTask, Reading, Repair
from foam_agent.reading.former_values import Span, blanked, stated_atmosphere, without_former_values
from foam_agent.reading.rules import (
    classifier,
    entries,
    fields,
    fills,
    materials,
    options,
    outputs,
    sizes,
    times,
)
from foam_agent.reading.rules.best_fit import best_fitting
from foam_agent.reading.rules.claims import Claim, claims_in
from foam_agent.reading.rules.clauses import Clause, clauses_of, require
from foam_agent.reading.rules.context import in_context
from foam_agent.reading.rules.geometry import read_geometry
from foam_agent.reading.rules.leftovers import leftovers
from foam_agent.reading.rules.lexicon import lexicon_of
from foam_agent.reading.rules.lists import with_headings
from foam_agent.reading.rules.pictures import read_pictures
from foam_agent.reading.rules.prose import as_prose, titles_in
from foam_agent.reading.rules.relative import kept_values, read_multiples, with_multiples
from foam_agent.reading.rules.request import Request
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import sentences, use

MAX_REQUEST_CHARACTERS = 10_000

_BINDERS: dict[str, Callable[[Claim, Request], list[Requirement]]] = {
    "field": fields.field_values,
    "measure": fields.field_values,
    "incidence": fields.incidence,
    "difference": fields.temperature_difference,
    "offset": fields.temperature_offset,
    "property": materials.material_property,
    "number": materials.flow_number,
    "entry": entries.entry_value,
    "patch_entry": entries.patch_value,
    "relaxation": entries.relaxation_factors,
    "residual": entries.residual_targets,
    "face_spot": entries.spot_value,
    "molecules": entries.number_densities,
    "time": times.time_controls,
    "resource": options.resources,
    "reference": outputs.reference,
    "cells": sizes.cells,
    "extent": sizes.extent,
    "scale": sizes.scale,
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
        template = Template(context.case, context.tutorial)
        found = _read(context, template, [])
        # The case's name may stand in the middle of a clause: "halve the speed of <name>, and stop at 2 s".
        if _left_over(found) and (titles := titles_in(context.request, context.tutorial)):
            found = min(found, _read(context, template, titles), key=_left_over)
        return Reading(requirements=tuple(found))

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


def _read(context: Context, template: Template, titles: list[Span]) -> list[Requirement]:
    """Each of the `titles` is read apart from the sentence that it stands in."""
    words = context.request
    geometry = read_geometry(words, context.mesh.names if context.mesh else ())
    request = Request(template, context.mesh, geometry)
    atmosphere, text = stated_atmosphere(without_former_values(as_prose(_without(words, geometry))))
    pictures, lexicon = read_pictures(text, template.fields), lexicon_of(request)
    multiples, rest = read_multiples(words, blanked(text, *titles), template)
    parts = [_without(rest, pictures), *(" " * start + text[start:end] for start, end in titles)]
    tokens = [in_context(each, lexicon) for part in parts for each in sentences(words, part, lexicon)]
    clauses = [*map(clauses_of, with_headings(tokens))]
    request.clauses = [clause for sentence in clauses for clause in sentence]
    for sentence, chosen in [(sentence, _claim(sentence, request)) for sentence in clauses]:
        request.bound += chosen
        _bind(sentence, request)
    found = with_multiples([*geometry, *request.bound, *pictures], multiples)
    return _reconciled(
        materials.over_atmosphere(found, atmosphere, template) if atmosphere else found, request
    )


def _left_over(found: list[Requirement]) -> tuple[int, ...]:
    """How many clauses are unread, and then how many words only describe. Empty if there are none."""
    counts = (
        sum(each.kind == "statement" for each in found),
        sum(len(getattr(each, "terms", ())) for each in found),
    )
    return counts if any(counts) else ()


def _refuse_if_long(request: str) -> None:
    if len(request) > MAX_REQUEST_CHARACTERS:
        raise RefusedError(
            f"The request has {len(request):,} characters, and the rules read at most "
            f"{MAX_REQUEST_CHARACTERS:,}. Shorten it, or use a model (--model)."
        )


def _without(text: str, read: Iterable[Requirement]) -> str:
    """The text with what has been read blanked. A boundary's role stays, as values may follow it."""
    for each in read:
        if each.kind != "boundary_role":
            text = text.replace(each.quote, " " * len(each.quote), 1)
    return text


def _claim(sentence: list[Clause], request: Request) -> list[Requirement]:
    """Add the sentence's claims to the request, and return what it asks for in words alone."""
    chosen: list[Requirement] = []
    for clause in sentence:
        with clause.or_unread():
            chosen += entries.word_entries(clause) + options.denials(clause, request)
    for clause in (each for each in sentence if not each.is_unread):
        with clause.or_unread():
            chosen += options.cluster(clause) + options.models(clause, request.template)
            chosen += outputs.outputs(clause)
    request.options += chosen
    request.claims += claims_in(sentence, request.template)
    return chosen


def _bind(sentence: list[Clause], request: Request) -> None:
    """A clause gives all of its requirements or none."""
    for clause in (each for each in sentence if not each.is_unread):
        with clause.or_unread():
            own = [each for one in request.claims if one.clause is clause for each in _bound(one, request)]
            own += fills.filled_part(clause, request) + sizes.corners_of_domain(clause, request)
            request.bound += own + fields.conditions(clause, request)
    for clause in (each for each in sentence if not each.is_unread):
        with clause.or_unread():
            request.bound += materials.fluids(clause, request) + kept_values(clause, request)
    request.bound += leftovers(sentence, request)


def _bound(claim: Claim, request: Request) -> list[Requirement]:
    subject = claim.subject
    use([claim.value, claim.name, *claim.clause.having(subject.id, subject.setting.quantity)])
    # Whatever goes "by" so much is changed by it, and not set to it.
    require(not claim.lead.has("by") or subject.kind in ("scale", "time", "extent", "cells", "incidence"))
    if fills.is_of_a_fill(claim, request):
        return fills.fill(claim, request)
    if materials.is_state_of_fluid(claim, request.template) and not request.template.has_temperature:
        return []
    return _BINDERS[subject.kind](claim, request)


def _reconciled(found: list[Requirement], request: Request) -> list[Requirement]:
    """What one requirement means for another."""
    template = request.template
    found = outputs.with_references(options.without_general_models(found), request)
    found = fills.with_levels_spanning(found, request)
    found = materials.with_pressure_level(materials.without_mere_labels(found, template), template)
    # Two values for one thing contradict each other only if both were surely read.
    inferred = {claim.clause.quote for claim in request.claims if not claim.is_explicit}
    doubtful = [each for pair in rivals(found) for each in pair if each.quote in inferred]
    kept: dict[str, Requirement] = {}
    for each in (Statement(quote=each.quote) if each in doubtful else each for each in found):
        # One that is stated twice in numbers stays twice, so that both are claimed.
        is_wordy = each.kind in ("model", "boundary_condition", "boundary_role", "fluid")
        kept.setdefault(each.model_dump_json(exclude={"quote"} if is_wordy else None), each)
    return list(kept.values())
