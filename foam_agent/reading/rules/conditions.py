"""The kinds of condition that a request puts on boundaries."""

from foam_agent.problem.requirements import (
    Boundary,
    BoundaryCondition,
    Requirement,
)
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.draft import Draft, Fact
from foam_agent.reading.rules.places import (
    AmbiguousError,
    is_boundary,
    owner_of,
)
from foam_agent.reading.rules.placing import WALL, stated_places
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import use

_PATCH_TYPES = ("wall", "empty", "symmetry", "symmetryPlane", "cyclic")
_WALL_CONDITIONS = ("noSlip", "WallFunction", "wallFunction")


def conditions(clause: Clause, clauses: list[Clause], facts: list[Fact], draft: Draft) -> list[Requirement]:
    found: list[Requirement] = []
    for token in (token for token in clause.tokens if token.meaning.condition):
        condition, _, own_field = token.meaning.condition.partition(" ")
        # "Elsewhere" is anywhere but on the boundary that was named before.
        is_elsewhere = not any(map(is_boundary, clause.tokens)) and clause.take("rest")
        owner = None if is_elsewhere else owner_of(clause, clauses, is_boundary)
        is_for_walls = condition.endswith(_WALL_CONDITIONS)
        places = stated_places(owner, draft) if owner else []
        boundaries = [place for place in places if isinstance(place, Boundary)]
        if is_for_walls and (not boundaries or (owner is not clause and _is_open(boundaries))):
            boundaries = [WALL]
        if not boundaries:
            raise AmbiguousError
        if condition == "wall" and any(each.kind == "body" for each in draft.found):
            # A body is a solid, whichever patch its faces join.
            boundaries = [each for each in boundaries if each != Boundary(role="obstacle")]
        fields = _fields(clause, condition, own_field, facts, clauses, draft.template)
        found += [
            BoundaryCondition(quote=draft.quote(clause), boundary=boundary, field=field, condition=condition)
            for boundary in boundaries
            for field in fields
        ]
        token.used = True
    return found


def _is_open(boundaries: list[Boundary]) -> bool:
    words = " ".join(f"{each.name} {each.role}".lower() for each in boundaries)
    return any(word in words for word in ("inlet", "outlet", "far_field"))


def _fields(
    clause: Clause,
    condition: str,
    own_field: str,
    facts: list[Fact],
    clauses: list[Clause],
    template: Template,
) -> list[str | None]:
    if condition in _PATCH_TYPES:
        return [None]
    named = {
        token: subject.name
        for token in clause.tokens
        for subject in token.subjects[:1]
        if subject.kind == "field"
    }
    use(named)
    stated = [*named.values()] or [fact.subject.name for fact in facts if fact.clause is clause]
    if own_field and set(stated) - {own_field, "p_rgh"}:
        raise AmbiguousError
    if stated or own_field:
        return list(dict.fromkeys(stated or [own_field]))
    if condition == "wallFunction":
        return [None]
    earlier = [fact.subject.name for fact in facts if fact.clause in clauses[: clauses.index(clause)][-1:]]
    before = [clause.parent] if clause.parent else clauses[: clauses.index(clause)][-1:]
    is_gloss = not any(map(is_boundary, clause.tokens)) and (clause.parent or clause.joint != "and")
    if condition == "zeroGradient" and is_gloss and _is_adiabatic(before):
        return ["T"]
    if condition == "zeroGradient":
        return _free_fields(clause, template)
    if not earlier:
        raise AmbiguousError
    return [earlier[-1]]


def _is_adiabatic(clauses: list[Clause]) -> bool:
    return any(token.meaning.condition == "zeroGradient T" for clause in clauses for token in clause.tokens)


def _free_fields(clause: Clause, template: Template) -> list[str | None]:
    """What "a zero-gradient outlet" speaks of: the main fields that the template does not fix there."""
    names = [each.name or each.role for token in clause.tokens if (each := token.meaning.boundary)]
    main = [name for name in ("U", "p", "T") if name in template.fields]
    if not any(map(template.fixed_values, main)) and not template.walls():
        return [*main]
    if len(names) != 1 or not names[0] or "out" not in names[0].lower() or names[0] not in template.patches:
        raise AmbiguousError
    return [name for name in main if names[0] not in template.fixed_values(name)]
