"""Where a value holds and which phase it is of, within a clause or carried along the sentence."""

from collections.abc import Callable
from itertools import pairwise
from typing import Literal

from foam_agent.knowledge.matching.descriptions import PASSING
from foam_agent.problem.requirements import Boundary, Region
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.glossary import Meaning, cue
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token, use

Place = Boundary | Region | Literal["initial"]

_LONGEST_NOUN_PHRASE = 5
_TURBULENCE = ("k", "epsilon", "omega", "nut")


class AmbiguousError(Exception):
    """The clause can be read in more than one way, so it is not read at all."""


def mark_scenery(sentence: list[Token]) -> None:
    """In "flow past a cylinder at 2 m/s" the cylinder is not where the speed holds."""
    for index, token in enumerate(sentence):
        if token.has("part") and _is_only_named(token, sentence[:index][::-1]):
            token.meaning = cue("scenery")
        if token.has("past"):
            for noun in sentence[index + 1 : index + 1 + _LONGEST_NOUN_PHRASE]:
                if (
                    noun.quantity
                    or noun.has("at", "with", "comma", "and", "is")
                    or noun.has("show", "surface")
                ):
                    break
                is_solid = noun.meaning.boundary and noun.meaning.boundary.role not in ("inlet", "outlet")
                if is_solid or noun.is_unknown or noun.has("part"):
                    noun.meaning = cue("scenery")
                if noun.has("scenery") and token.text.lower() in PASSING:
                    token.meaning |= cue("kind")


def _is_only_named(part: Token, earlier: list[Token]) -> bool:
    """ "With a round hole" and "through the so-and-so step" tell the case, and own no value."""
    if earlier and earlier[0].has("case") and not part.is_place and not part.has("ball", "column"):
        return any(token.text.lower() in ("through", "in", "on") for token in earlier[1:3])
    if _is_step_of_the_run(part, earlier):
        return False
    adjectives = 1 if earlier and earlier[0].is_unknown else 0
    return [token.text.lower() for token in earlier[adjectives : adjectives + 2]] == ["a", "with"]


def _is_step_of_the_run(part: Token, earlier: list[Token]) -> bool:
    """In "run to 10 with a step of 0.1" the step is one in time."""
    said = [token for token in earlier[2:] if token.quantity or not (token.is_glue or token.has("comma"))]
    if not any(each.key == "step" for each in part.subjects) or not said or not said[0].quantity:
        return False
    is_timed = any(each.kind == "time" for token in said[1:2] for each in token.subjects)
    return said[0].quantity.unit == "s" or (is_timed and not said[0].quantity.unit)


def with_regions(sentence: list[Token], template: Template) -> list[Token]:
    """Fold the numbers that describe a box or a ball into one token."""
    tokens = list(sentence)
    points = [token for token in tokens if is_point(token)]
    if any(token.meaning.output or token.has("show", "report") for token in tokens):
        return tokens
    if template.phases and any(map(is_phase, tokens)):
        tokens = _with_spans(tokens)
    for low, high in zip(points[::2], points[1::2], strict=False):
        first, last = tokens.index(low), tokens.index(high)
        is_bounded = [each.text.lower()[:3] for each in (tokens[first - 1], tokens[last - 1])] == [
            "min",
            "max",
        ]
        first -= is_bounded
        named = next((token for token in tokens[:first][::-1] if not token.is_glue), None)
        is_value = named and any(subject.kind != "extent" for subject in named.subjects)
        if last - first <= (4 if is_bounded else 2) and low.quantity and high.quantity and not is_value:
            region = Region(low=list(low.quantity.values), high=list(high.quantity.values))
            tokens[first : last + 1] = [Token(low.start, high.end, "", region=region)]
            use(token for token in tokens[:first] if token.has("box", "column"))
    return _with_ball(tokens, template)


def _with_spans(tokens: list[Token]) -> list[Token]:
    """ "x 0 to 1, y 0 to 2, z 0 to 3" is a box, unless it is said of the whole domain."""
    said = [token for token in tokens if not token.has("comma", "and", "from", "colon")]
    for index, first in enumerate(said):
        axes, numbers = said[index : index + 6 : 2], said[index + 1 : index + 6 : 2]
        spans = [each.quantity.values for each in numbers if each.quantity and each.quantity.shape == "range"]
        is_whole = any(
            each.text.lower() == "domain" or each.has("vessel")
            for each in said[:index]
            if not each.has("box")
        )
        if [each.text for each in axes] == [*"xyz"] and len(spans) == 3 and not is_whole:
            region = Region(low=[span[0] for span in spans], high=[span[1] for span in spans])
            folded = Token(first.start, numbers[-1].end, "", region=region)
            return [*tokens[: tokens.index(first)], folded, *tokens[tokens.index(numbers[-1]) + 1 :]]
    return tokens


def mark_pressure_sides(sentence: list[Token], template: Template) -> None:
    """ "The low-pressure side" is the part that the template starts at the lower pressure."""
    for word, name in pairwise(sentence if template.is_box_at_low_pressure() is not None else ()):
        if word.text.lower() == "driven" and any(each.kind == "field" for each in name.subjects):
            word.meaning = cue("low_side")
    for token in (token for token in sentence if token.has("high_side", "low_side")):
        if (is_low := template.is_box_at_low_pressure()) is None:
            token.meaning = cue("kind")
            continue
        if token.has("low_side") == is_low:
            token.region = Region(low=template.filled_box[:3], high=template.filled_box[3:])
        elif side := template.half_beside_box:
            token.region = Region(side=side)
        token.meaning = cue("filler") if token.region else cue("blocker")
        for noun in sentence[sentence.index(token) + 1 :][:1]:
            noun.meaning = cue("filler") if noun.has("half", "surface") else noun.meaning


def is_point(token: Token) -> bool:
    return bool(token.quantity and token.quantity.shape == "vector" and token.quantity.unit in ("", "m"))


def _with_ball(tokens: list[Token], template: Template) -> list[Token]:
    """Where the template has a ball of its own, that gives the centre or radius that is left out."""
    ball = next((token for token in tokens if token.has("ball")), None)
    centre = next((token for token in tokens if is_point(token)), None)
    name = next((t for t in tokens if any(s.key in ("radius", "diameter") for s in t.subjects)), None)
    near = tokens[max(tokens.index(name) - 1, 0) : tokens.index(name) + 3] if name else []
    size = next((t for t in near if t.quantity and t is not centre and t.quantity.unit in ("", "m")), None)
    own = template.ball[0] if template.ball else Region()
    radius = own.radius if not name else None
    if name and size and size.quantity:
        radius = size.quantity.value / (2 if name.subjects[0].key == "diameter" else 1)
    middle = list(centre.quantity.values) if centre and centre.quantity else own.centre
    if not (ball and middle and radius is not None and any(token.quantity for token in tokens)):
        return tokens
    parts = [token for token in (ball, centre, name, size) if token]
    low, high = min(map(tokens.index, parts)), max(map(tokens.index, parts))
    inside = [token for token in tokens[low:high] if token not in parts and not token.is_glue]
    kept = [token for token in inside if not token.has("centre", "comma", "and", "with")]
    kept = [token for token in kept if all(each.key != "start" for each in token.subjects)]
    meaning = cue("resized") if centre or size else Meaning()
    folded = Token(
        tokens[low].start, tokens[high].end, "", meaning, region=Region(centre=middle, radius=radius)
    )
    for token in tokens[high + 1 :]:
        lead = tokens[tokens.index(token) - 1]
        if token.text.lower() == ball.text.lower() and (
            lead.has("comma", "and") or lead.text.lower() == "the"
        ):
            token.meaning, token.region = Meaning(), folded.region

    return [*tokens[:low], *kept, folded, *tokens[high + 1 :]]


def _merged(one: Boundary, other: Boundary) -> Boundary:
    """One boundary from two ways to name it: "the top wall", "the inlet (left)"."""
    first, second = (each.model_dump(exclude_none=True) for each in (one, other))
    for given, rest in ((first, second), (second, first)):
        if given.get("role") == "wall" and ("role" in rest or "name" in rest) and given != rest:
            del given["role"]
        # "The free stream at the inlet".
        if given == {"role": "far_field"} and "inlet" in str(rest).lower():
            del given["role"]
    if any(first[key] != second[key] for key in first.keys() & second.keys()):
        raise AmbiguousError
    return Boundary(**(first | second))


def places_in(tokens: list[Token]) -> list[Place]:
    """The places that these tokens name, now accounted for."""
    found: list[Place] = []
    is_parted = True
    for token in tokens:
        boundary = token.meaning.boundary
        if boundary and found and not is_parted and isinstance(found[-1], Boundary):
            found[-1] = _merged(found[-1], boundary)
        elif place := boundary or token.region:
            found.append(place)
        elif token.has("initial", "rest"):
            found.append("initial")
        is_parted = token.has("comma", "and") or (is_parted and not token.is_place)
    use(token for token in tokens if token.is_place)
    # "initially" only says when, if the clause also says where.
    is_regional = any(isinstance(place, Region) for place in found)
    return [place for place in found if not (is_regional and place == "initial")]


def is_place(token: Token) -> bool:
    return token.is_place and not token.has("there")


def is_boundary(token: Token) -> bool:
    return token.meaning.boundary is not None


def is_phase(token: Token) -> bool:
    return bool(token.meaning.phase) and not token.has("denied")


def owner_of(clause: Clause, clauses: list[Clause], is_owner: Callable[[Token], bool]) -> Clause | None:
    """The clause whose place or phase holds for this one.

    One that leads its clause carries forwards ("the inlet has a and b"), and one that trails it carries
    backwards ("a and b at the inlet").
    """
    if any(map(is_owner, clause.tokens)):
        return clause
    if clause.parent:
        return owner_of(clause.parent, clauses, is_owner)
    line = [each for each in clauses if not each.parent]
    index = line.index(clause)
    earlier = _first_owner(line[:index][::-1], is_owner)
    if clause.cued("there"):
        return earlier
    later = _first_owner(line[index + 1 :], is_owner)
    forwards = earlier if earlier and _leads(earlier, is_owner) else None
    # After ", and" a new list may begin, whose place comes at its end.
    starts_anew = clause.joint == "comma" and any(token.has("and") for token in clause.tokens[:2])
    is_joined = later and later.anchor and (later.joint in ("and", "") or starts_anew)
    backwards = later if later and is_joined and not _leads(later, is_owner) else None
    if backwards and _is_left_to_wall_function(clause, backwards):
        backwards = None
    if backwards and clause.tokens[0].text == ":":
        # A title names no place for a value that has one of its own.
        forwards = None
    if (forwards and backwards) or ((forwards or backwards) and _has_strange_subject(clause)):
        raise AmbiguousError
    return forwards or backwards or (earlier if clause.joint == "with" else None)


def _is_left_to_wall_function(clause: Clause, later: Clause) -> bool:
    """In "k = 0.1, with wall functions on the walls" the walls work out their own value."""
    is_turbulence = any(each.key in _TURBULENCE for token in clause.tokens for each in token.subjects)
    condition = later.anchor.meaning.condition if later.anchor else ""
    return bool(clause.value) and is_turbulence and "wallfunction" in condition.lower()


def _has_strange_subject(clause: Clause) -> bool:
    """In "the top is slip and the flap is fixed" the top must not stand in for the flap."""
    return any(
        (token.is_unknown or token.has("part")) and not token.has("scenery") and not token.used
        for token in clause.tokens
    )


def _first_owner(clauses: list[Clause], is_owner: Callable[[Token], bool]) -> Clause | None:
    for clause in clauses:
        if any(map(is_owner, clause.tokens)):
            return None if clause.doubt else clause
        kinds = {subject.kind for token in clause.tokens for subject in token.subjects if not subject.weak}
        if clause.doubt or (kinds and kinds.isdisjoint(("field", "measure", "property"))):
            return None
    return None


def _leads(clause: Clause, is_owner: Callable[[Token], bool]) -> bool:
    return not clause.anchor or any(map(is_owner, clause.before(clause.anchor)))


def as_condition(sentence: list[Token]) -> None:
    """In "treat the obstacle as a wall" the wall is what the boundary is to be, not which one."""
    has_condition = any(token.meaning.condition for token in sentence)
    for index, token in enumerate(sentence):
        if has_condition and token.has("bluff") and not token.is_place and not token.subjects:
            token.meaning = Meaning(boundary=Boundary(role="obstacle"))
        if token.meaning.boundary != Boundary(role="wall"):
            continue
        earlier = sentence[:index][::-1]
        gap = next((count for count, each in enumerate(earlier) if not each.is_glue), len(earlier))
        if gap < len(earlier) and earlier[gap].meaning.boundary and any(t.has("is") for t in earlier[:gap]):
            token.meaning = Meaning(condition="wall")
