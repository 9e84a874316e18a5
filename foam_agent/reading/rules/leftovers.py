"""Account for every word that no requirement has used, so that nothing is dropped in silence."""

from itertools import pairwise

from foam_agent.knowledge.matching.descriptions import is_fitting
from foam_agent.problem.requirements import Boundary, BoundaryRole, CaseKind, Requirement, Statement
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.draft import Draft
from foam_agent.reading.rules.glossary import glossary, key_of
from foam_agent.reading.rules.motions import own_motions
from foam_agent.reading.rules.places import AmbiguousError, places_in
from foam_agent.reading.rules.set_phrases import set_phrases
from foam_agent.reading.rules.shorthand import in_full
from foam_agent.reading.rules.tokens import Token, use
from foam_agent.reading.rules.unanswered import asks_in_vain

_DESCRIBING = (
    "kind",
    "case",
    "scenery",
    "vessel",
    "part",
    "square",
    "cube",
    "moves",
    "turns",
    "heats",
    "ball",
)
_DEMANDING = (
    *("blocker", "negation", "contrast", "above", "parabolic", "all_axes", "level_axes", "apart", "parallel"),
    *(
        "unmeasured",
        "account",
        "partition",
        "centreline",
        "centre",
        "half",
        "respectively",
        "clockwise",
        "anticlockwise",
    ),
)


def leftovers(clauses: list[Clause], draft: Draft) -> list[Requirement]:
    found: list[Requirement] = []
    phrases = set_phrases(clauses, draft)
    phrased = [token for words in phrases.values() for token in words]
    described = [phrase for phrase, words in phrases.items() if not words or not _is_read(words, clauses)]
    use([*phrased, *own_motions(clauses, draft.template)])
    roles = [each.quote for each in draft.found if each.kind == "boundary_role"]
    for clause in clauses:
        if clause.doubt and (words := _mere_description(clause, phrased, draft)) is not None:
            described += words
            continue
        if not clause.anchor and any(quote in draft.quote(clause) for quote in roles):
            use(token for token in clause.tokens if token.meaning.boundary)
        if not clause.doubt:
            try:
                found += _roles(clause, draft)
            except AmbiguousError:
                clause.doubt = True
        unused = [token for token in clause.tokens if not token.used and not token.is_borrowed]
        is_bounded = clause.anchor and any(
            each.has("at_most") and not each.has("to", "filler") for each in unused
        )
        if (
            clause.doubt
            or is_bounded
            or (clause.cued("shift") and not any(token.used for token in clause.tokens))
            or any(map(_demands, unused))
            or _is_misplaced(clause, [*unused, *phrased], draft)
            or _counts_boundaries(clause, phrased)
            or _is_stray(clause, unused, clauses, draft)
            or asks_in_vain(clause, clauses, draft)
        ):
            found.append(Statement(quote=draft.quote(clause)))
        else:
            described += filter(_describes, unused)
    if described:
        described.sort(key=lambda token: token.start)
        found.append(CaseKind(quote=draft.quote_tokens(described), terms=[*map(_as_term, described)]))
    return found


def _as_term(token: Token) -> str:
    """A kind that was known only with its abbreviations spelled out is checked in that form."""
    return in_full(token.text) if token.has("kind") and key_of(token.text) not in glossary() else token.text


def _is_read(words: list[Token], clauses: list[Clause]) -> bool:
    """Whether requirements hold all that these words say. Those of a clause in doubt were dropped."""
    doubted = [token for clause in clauses if clause.doubt for token in clause.tokens]
    return all(token.is_glue or (token.used and token not in doubted) for token in words)


def _mere_description(clause: Clause, phrased: list[Token], draft: Draft) -> list[Token] | None:
    """The words to check in a clause that was in doubt only for a set phrase, as "with two inlets" is."""
    rest = [token for token in clause.tokens if token not in phrased and not token.is_borrowed]
    models = [each.quote for each in draft.found if each.kind == "model"]
    rest = [each for each in rest if not (each.meaning.model and any(each.text in one for one in models))]
    is_plain = not any(
        _demands(token) or token.meaning.constant or (token.meaning.boundary and token.meaning.boundary.side)
        for token in rest
    )
    if not is_plain or not any(token in phrased for token in clause.tokens):
        return None
    return [token for token in rest if _describes(token) or token.meaning.model or token.meaning.fluid]


def _is_misplaced(clause: Clause, described: list[Token], draft: Draft) -> bool:
    """In "the burner at 500 K" the value is the burner's, and not that of all the fluid."""
    if not clause.anchor or clause.cued("initial"):
        return False
    owner = next(
        (each for each in clause.before(clause.anchor) if not each.is_glue and not each.subjects), None
    )
    is_everywhere = any(
        each.kind == "initial_value" and not each.region and each.quote == draft.quote(clause)
        for each in draft.found
    )
    return is_everywhere and owner is not None and owner in described and is_fitting(owner.text)


def _counts_boundaries(clause: Clause, phrased: list[Token]) -> bool:
    """The number of "three outlets" is no value, whatever took it for one."""
    return any(
        count.quantity
        and count.quantity.spelled
        and not count.quantity.unit
        and count not in phrased
        and noun.text.lower() in ("inlets", "outlets")
        for count, noun in pairwise(clause.tokens)
    )


def _is_stray(clause: Clause, unused: list[Token], clauses: list[Clause], draft: Draft) -> bool:
    """A boundary from a list that was not followed, or a removal of something other than a body."""
    if clause.cued("cut_out"):
        names_a_thing = any(
            token.is_unknown or token.meaning.boundary or token.has("part") for token in unused
        )
        return (
            names_a_thing or not clause.cued("from") or not any(each.kind == "body" for each in draft.found)
        )
    content = [token for token in unused if not token.is_glue and not token.has("comma", "and")]
    is_listed = clause.joint in ("and", "comma") and any(each.anchor for each in clauses)
    return is_listed and bool(content) and all(token.meaning.boundary for token in content)


def _roles(clause: Clause, draft: Draft) -> list[Requirement]:
    """ "The outlet is at the top" gives no value, but can be checked."""
    unused = [token for token in clause.tokens if not token.used and not token.is_borrowed]
    if not any(token.meaning.boundary and token.meaning.boundary.side for token in unused):
        return []
    places = places_in([token for token in unused if token.meaning.boundary or token.has("comma", "and")])
    boundaries = [place for place in places if isinstance(place, Boundary)]
    if not all(boundary.name or boundary.role for boundary in boundaries):
        raise AmbiguousError
    return [BoundaryRole(quote=draft.quote(clause), boundary=boundary) for boundary in boundaries]


def _demands(token: Token) -> bool:
    """Whether an unused word asks for something, rather than describes."""
    meaning = token.meaning
    if token.quantity or token.region or meaning.condition or meaning.axis or meaning.output:
        return True
    return token.has(*_DEMANDING) and not token.has("filler", "to")


def _describes(token: Token) -> bool:
    meaning = token.meaning
    if token.is_unknown or token.has(*_DESCRIBING, "rotor"):
        return True
    if meaning.boundary:
        return meaning.boundary.name is None and meaning.boundary.role != "wall"
    is_named = any(not each.weak and each.kind not in ("time", "cells", "extent") for each in token.subjects)
    return (is_named or bool(meaning.symbols or meaning.after)) and not meaning.cues
