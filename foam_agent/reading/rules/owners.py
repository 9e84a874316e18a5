"""Whose a value is: the noun beside it, or the place or phase that its sentence carries along."""

from itertools import takewhile
from typing import Literal

from foam_agent.problem.requirements import Boundary, Region
from foam_agent.reading.rules.clauses import Clause, require
from foam_agent.reading.rules.tokens import Token, first, having, use

Place = Boundary | Region | Literal["initial"]

WALL = Boundary(role="wall")
INLET = Boundary(role="inlet")
OUTLET = Boundary(role="outlet")
OBSTACLE = Boundary(role="obstacle")
FAR_FIELD = Boundary(role="far_field")

CARRIERS = ("air", "gas", "fluid", "carrier")
_ARTICLES = ("a", "an", "the")
_TIES = (*_ARTICLES, "its", "of", "for", "is", "are", "has", "have", "(")


def thing_of(clause: Clause, value: Token, name: Token, owned: list[Clause], *, is_size: bool) -> Token:
    """The noun that follows ("a 2 m long tube", "2 mm beads"), or else the last one before.

    The search goes back over the sizes that come before a size, and over the `owned` clauses.
    """

    def is_thing(token: Token) -> bool:
        is_whole = token.has("domain") if is_size else token.says(*CARRIERS)
        return is_whole or (token.has("thing", "face_spot") and token is not name)

    before, after = clause.before(value), clause.after(value)
    if has_article := first(before).says(*_ARTICLES):
        # In "a 1 m high wall at 320 K" the noun has gone with the next value.
        after += [token for each in clause.later[:1] if not each.joint for token in each.tokens]
    phrase = takewhile(lambda each: each.says("of", "for") or not each.has("at", "joint", "past", "#"), after)
    # "A step of height 2 m in a channel" gives the step's, whatever follows.
    nouns = [] if before[:1] == [name] and first(before[1:]).says("of") else [*filter(is_thing, phrase)]
    # A strange word after a value is as often a verb.
    if nouns and (has_article or not nouns[0].has("unknown") or _is_noun(nouns[0], clause)):
        heads = having(
            nouns[1:2] if nouns[0].has("kind", "case", "phase") else [], "vessel", "owns", "column"
        )
        return first(heads or nouns)
    # In "inlet 2 m/s, 3 cm high" the height may be the inlet's.
    previous = clause.previous
    if is_size and value.has("#scalar") and previous.anchor and not previous.having("extent", "cells"):
        before += [t for t in previous.having("boundary", "face_spot") if not t.has("role.moving_wall")]
    for earlier in clause.earlier:
        if not earlier.anchor or earlier in owned or (is_size and earlier.having("extent", "cells", "#m")):
            before += earlier.tokens[::-1]
        elif not is_size:
            break
    return first(filter(is_thing, before))


def _is_noun(word: Token, clause: Clause) -> bool:
    """As in "4 cm wide burners" and "the density of the foam"."""
    before = clause.before(word)
    return bool(having(before[:2], "of")) or (not clause.after(word) and first(before).has("extent"))


def is_tied(thing: Token, clause: Clause, value: Token, name: Token) -> bool:
    """Whether only "of", "has" and the like stand between the noun and the value, or the value's name."""

    def ties(word: Token) -> bool:
        return word.says(*_TIES) or (not name and (word.says("at", "to", ":") or word.has("heats", "filler")))

    # In "a coarse 40 x 20 mesh" the word before the value is the name's adjective.
    ends = [name] if name in clause.after(value) and thing in clause.before(value) else [value, name]
    return any(all(map(ties, clause.between(thing, end))) for end in ends if {thing, end} <= {*clause.tokens})


def holder_of(clause: Clause, label: str) -> Clause | None:
    """The clause whose `place`, `boundary` or `phase` holds for this one.

    One that leads its clause carries forwards ("the inlet has a and b"), and one that trails it carries
    backwards ("a and b at the inlet"). A value between two such has two possible owners.
    """
    if clause.having(label):
        return clause
    if clause.parent:
        return holder_of(clause.parent, label)
    earlier, later = (_nearest(side, label) for side in (clause.earlier, clause.later))
    if clause.having("there"):
        return earlier
    forwards = earlier if earlier and _leads(earlier, label) else None
    # After ", and" a new list may begin, whose place comes at its end.
    starts_anew = clause.joint == "comma" and having(clause.tokens[:2], "and")
    is_listed = later and later.anchor and (later.joint in ("and", "") or starts_anew)
    backwards = later if later and is_listed and not _leads(later, label) else None
    if backwards and backwards.anchor and "wallfunction" in backwards.anchor.meaning.condition.lower():
        # In "k = 0.1, with wall functions on the walls" the walls work out their own value.
        backwards = None if clause.having("#") else backwards
    if backwards and clause.tokens[0].text == ":":
        forwards = None
    require(not (forwards and backwards))
    # In "the top is slip and the flap is fixed" the top must not stand in for the flap.
    require(not (forwards or backwards) or all(each.used for each in clause.having("unknown", "part")))
    return forwards or backwards or (earlier if clause.joint == "with" else None)


def _nearest(clauses: list[Clause], label: str) -> Clause | None:
    """A clause on something else, such as the mesh or the time, ends the search."""
    for clause in (each for each in clauses if not each.parent):
        is_on_other = clause.having("name") and not clause.having("field", "measure", "property")
        if clause.is_unread or (is_on_other and not clause.having(label)):
            return None
        if clause.having(label):
            return clause
    return None


def _leads(clause: Clause, label: str) -> bool:
    return not clause.anchor or bool(having(clause.before(clause.anchor), label))


def places_in(tokens: list[Token]) -> list[Place]:
    """The places that these tokens name, now accounted for."""
    found: list[Place] = []
    is_parted = True
    for token in tokens:
        boundary = token.meaning.boundary
        if boundary and not is_parted and isinstance(found[-1], Boundary):
            found[-1] = _merged(found[-1], boundary)
        elif token.has("place"):
            found.append(boundary or token.meaning.region or "initial")
        is_parted = token.has("comma", "and") or (is_parted and not token.has("place"))
    use(having(tokens, "place"))
    # "Initially" only says when, if the clause also says where.
    return [place for place in found if place != "initial" or not having(tokens, "region")]


def boundaries_in(tokens: list[Token]) -> list[Boundary]:
    return [place for place in places_in(having(tokens, "boundary", "joint")) if isinstance(place, Boundary)]


def _merged(one: Boundary, other: Boundary) -> Boundary:
    """One boundary from two ways to name it: "the top wall", "the inlet (left)"."""
    left, right = (each.model_dump(exclude_none=True) for each in (one, other))
    for own, rest in ((left, right), (right, left)):
        is_any_wall = own.get("role") == "wall" and rest.keys() & {"role", "name"} and own != rest
        # "The free stream at the inlet".
        if is_any_wall or (own == {"role": "far_field"} and "inlet" in str(rest).lower()):
            del own["role"]
    require(all(left[key] == right[key] for key in left.keys() & right.keys()))
    return Boundary(**left | right)
