"""What is to be reported or drawn."""

from foam_agent.problem.requirements import Output, Requirement
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.draft import Draft
from foam_agent.reading.rules.glossary import cue
from foam_agent.reading.rules.places import is_point
from foam_agent.reading.rules.quantities import along_centrelines, boundaries_in, on_boundaries
from foam_agent.reading.rules.tokens import Token, use


def outputs(clauses: list[Clause], draft: Draft) -> list[Requirement]:
    """What is to be reported or drawn. A verb carries over the list that follows it."""
    found: list[Output] = []
    is_drawn = is_reported = False
    for clause in clauses:
        is_reported = bool(clause.cued("report")) or (
            is_reported and (not clause.anchor or _is_sample(clause))
        )
        if not is_reported:
            _as_description(clause, "pressure_gradient")
        is_wanted = any(t.meaning.output or t.has("show", "report") for c in clauses for t in c.tokens)
        is_drawn = bool(clause.cued("show")) or (is_drawn and not clause.cued("report"))
        if clause.doubt or not is_wanted or (clause.anchor and not _has_point(clause)):
            is_drawn = False
        elif _has_point(clause):
            found += _samples(clause, clauses, draft, is_reported=is_reported)
        else:
            found += _quantities(clause, draft)
            if is_drawn or is_reported:
                found += along_centrelines(clause, _listed_fields(clause, clauses), draft)
            found += _pictures(clause, draft) if is_drawn else []
            if is_reported and not is_drawn:
                found += on_boundaries(clause, _listed_fields(clause, clauses), draft)
    # In "the drag and the lift on the body" both are the body's.
    placed = {each.what for each in found if each.boundary}
    return [each for each in found if each.boundary or each.what not in placed]


def _as_description(clause: Clause, what: str) -> None:
    """ "Driven by a pressure gradient" asks for no number."""
    for token in clause.tokens:
        lead = clause.before(token)[:2]
        is_asked = [each.text.lower() for each in lead[:1]] == ["the"] and not lead[-1].has("by", "with")
        if token.meaning.output == what and not is_asked:
            token.meaning = cue("kind")


def _is_sample(clause: Clause) -> bool:
    """Nothing but "the pressure at (1, 2)", or a further point, so that an earlier verb governs it."""
    lead = clause.before(clause.anchor) if clause.anchor else []
    words = [token.text.lower() for token in lead if not token.subjects and not token.has("and", "comma")]
    is_located = (
        not lead or words[:1] in (["at"], ["from"], ["to"]) or all(t.has("and", "comma") for t in lead)
    )
    return bool(clause.anchor and is_point(clause.anchor)) and is_located and set(words[1:]) <= {"the"}


def _has_point(clause: Clause) -> bool:
    return bool(clause.value and is_point(clause.value))


def _fields(clause: Clause) -> dict[Token, str]:
    return {
        token: token.subjects[0].name
        for token in clause.tokens
        if token.subjects and token.subjects[0].kind == "field" and not token.used
    }


def _listed_fields(clause: Clause, clauses: list[Clause]) -> dict[Token, str]:
    """In "the velocity and the pressure at the outlet" the place is that of both."""
    index = clauses.index(clause)
    earlier = clauses[index - 1] if index and clause.joint in ("and", "comma") else None
    if not earlier or earlier.anchor or not _fields(clause) or not _fields(earlier):
        return _fields(clause)
    is_placed = any(token.is_place or token.has("centreline") for token in earlier.tokens)
    return ({} if is_placed else _listed_fields(earlier, clauses)) | _fields(clause)


def _quantities(clause: Clause, draft: Draft) -> list[Output]:
    named = [token for token in clause.tokens if token.meaning.output not in ("", "probe")]
    if not named:
        return []
    use(named)
    boundaries = boundaries_in(clause)
    clause.take("mean")
    found: list[Output] = []
    for what in dict.fromkeys(token.meaning.output for token in named):
        stated = {"quote": draft.quote(clause), "what": what, "field": "U" if what == "picture" else None}
        is_overall = what.startswith("pressure_") and [each.name or each.role for each in boundaries] == [
            "inlet",
            "outlet",
        ]
        places = [None] if is_overall or not boundaries else boundaries
        found += [Output.model_validate(stated | {"boundary": place}) for place in places]
    return found


def _pictures(clause: Clause, draft: Draft) -> list[Output]:
    fields = _fields(clause)
    if any(token.is_place or token.has("centreline") for token in clause.tokens):
        return []
    use(fields)
    return [Output(quote=draft.quote(clause), what="picture", field=name) for name in fields.values()]


def _samples(clause: Clause, clauses: list[Clause], draft: Draft, *, is_reported: bool) -> list[Output]:
    """Probes at points, or a profile from one point to another."""
    line = clauses[clauses.index(clause) :]
    run = line[
        : next((i for i, each in enumerate(line) if i and (_fields(each) or not _has_point(each))), len(line))
    ]
    marks = [token for each in run for token in each.tokens if token.quantity]
    points = [[*token.quantity.values, 0.0][:3] for token in marks if token.quantity]
    fields = _listed_fields(clause, clauses)
    listing = [each for each in clauses if each is clause or any(token in fields for token in each.tokens)]
    is_asked = listing[0].cued("show", "report") or any(token.meaning.output for token in clause.tokens)
    if not (is_asked or is_reported) or any(
        token.quantity and token.quantity.shape != "vector" for token in marks
    ):
        return []
    if drops := [token for token in clause.tokens if token.meaning.output == "pressure_drop"]:
        use([*marks, *drops])
        return [Output(quote=draft.quote(*run), what="pressure_drop", points=points)]
    is_line = len(points) == 2 and bool(clause.cued("from"))
    use([*marks, *fields, *(token for token in clause.tokens if token.meaning.output == "probe")])
    clause.take("line")
    return [
        Output(
            quote=draft.quote(*listing, *run),
            what="profile" if is_line else "probe",
            field=name,
            points=points,
        )
        for name in ([*fields.values()] if fields else (None,))
    ]
