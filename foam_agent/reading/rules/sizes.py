"""The size of the domain, of a column of liquid in it, and of the mesh."""

from itertools import pairwise, takewhile

from foam_agent.problem.requirements import Extent, Requirement, Statement
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.draft import Draft, Fact
from foam_agent.reading.rules.fills import is_filled_part, resized_box
from foam_agent.reading.rules.places import AmbiguousError, is_boundary, is_phase
from foam_agent.reading.rules.settings import fitting_settings
from foam_agent.reading.rules.tokens import Token, use

_DOMAIN_WORDS = ("domain", "geometry")
_FOOTPRINTS = ("floor", "footprint")
_CONDUITS = ("channel", "duct", "pipe", "tube")


def scale(fact: Fact, clauses: list[Clause], draft: Draft) -> list[Requirement]:
    factor = fact.quantity.value
    if fact.quantity.shape != "scalar" or factor <= 0:
        raise AmbiguousError
    draft.scales.append((fact, 1 / factor if fact.clause.take("down") and factor > 1 else factor))
    return []


def extent(fact: Fact, clauses: list[Clause], draft: Draft) -> list[Requirement]:
    """Note a size of the domain for `extents`. The sizes of a column of liquid are read at once."""
    owner = None if _footprint(fact) else _owner(fact, clauses)
    if owner and is_filled_part(owner, clauses, draft):
        return resized_box(fact, clauses, draft)
    if (not owner and _may_be_anothers(fact, clauses, draft)) or _is_out_of_order(fact, owner, draft):
        raise AmbiguousError
    # Three sizes that stand apart from the case's name are those of the whole case.
    is_whole = owner and owner.has("case", "kind") and owner not in fact.clause.tokens
    is_layer = bool(owner and owner.text.lower().endswith("layer"))
    is_before_its_noun = owner in fact.clause.after(fact.value)
    if (is_whole and len(fact.quantity.values) == 3) or (owner and _is_plain_box(owner, draft)):
        owner = None
    is_of_a_part = (owner and not _is_domain(owner)) or _may_be_of_a_part(fact, owner, draft)
    if is_of_a_part or fact.subject.key in ("radius", "diameter") or _is_position(fact):
        raise AmbiguousError
    axes = [axis for _, axis in draft.axes(fact.clause)]
    words = [token for clause in clauses for token in clause.tokens]
    shape = next((token for token in words if token.has("square", "cube")), None)
    count = 1 if fact.quantity.shape == "range" else len(fact.quantity.values)
    if count == 2 and not draft.is_flat and (ground := _footprint(fact)):
        axes, ground.used = [axis for axis in "xyz" if axis != draft.template.vertical], True
    elif count > 1:
        axes = axes or draft.first_axes(count)
        if len(axes) != count or (count == 2 and not (draft.is_flat or draft.is_reshaped)):
            raise AmbiguousError
    elif not axes and (
        (shape and fact.subject.key != "depth") or fact.clause.take("all_axes") or fact.subject.key == "side"
    ):
        axes = draft.first_axes(2 if (shape.has("square") if shape else draft.is_flat) else 3)
    elif not axes and fact.subject.key == "size":
        # "A 10 cm cavity", where the tutorial's is square.
        if not (is_before_its_noun and draft.template.has_trait("square")):
            raise AmbiguousError
        axes = draft.first_axes(2 if draft.is_flat else 3)
    elif not axes:
        axes = _axes_by_owner(fact, owner, draft, is_layer=is_layer)
    use(token for token in words if token.has("square", "cube") and len(axes) > 1)
    use(token for token in fact.clause.tokens if any(each.kind == "extent" for each in token.subjects))
    # Any domain may be called a box.
    use([owner] if owner and owner.has("box") else [])
    draft.sizes.append((fact, axes))
    return []


def _axes_by_owner(fact: Fact, owner: Token | None, draft: Draft, *, is_layer: bool) -> list[str]:
    """A layer is deep along gravity, and a 2D channel is wide across the flow."""
    if fact.subject.key == "depth" and is_layer:
        return [draft.template.vertical]
    is_conduit = owner and owner.text.lower().endswith(_CONDUITS)
    return ["y"] if fact.subject.key == "width" and is_conduit and draft.is_flat else []


def _may_be_of_a_part(fact: Fact, owner: Token | None, draft: Draft) -> bool:
    """Where the case has waves, a height is the domain's only right beside a word for the domain."""
    if all(each.quantity != f"extent.{fact.subject.key}" for each, _ in fitting_settings(draft.template)):
        return False
    words = [
        token
        for token in fact.clause.tokens
        if not token.has("is", "of") and token.text.lower() not in ("the", "a")
    ]
    return not any(owner in pair and (fact.name in pair or fact.value in pair) for pair in pairwise(words))


def _may_be_of_an_output(fact: Fact, clauses: list[Clause]) -> bool:
    """In "plot U, x from 0 to 0.2" the range is the picture's."""
    earlier = (token for clause in clauses[: clauses.index(fact.clause)] for token in clause.tokens)
    return fact.quantity.shape == "range" and any(
        each.has("show", "report") or each.meaning.output for each in earlier
    )


def _may_be_anothers(fact: Fact, clauses: list[Clause], draft: Draft) -> bool:
    """With no owner, "its height", or a bare one in a case with parts, must follow a size of the domain."""
    if _may_be_of_an_output(fact, clauses):
        return True
    if draft.sizes or draft.is_reshaped:
        return False
    is_bare = fact.subject.key in ("length", "height", "width") and fact.quantity.shape == "scalar"
    is_bare &= not any(token.meaning.axis for token in fact.clause.tokens)
    template = draft.template
    has_parts = bool(template.phases or (template.tutorial and not template.has_trait("rectangular")))
    return (is_bare and has_parts) or clauses[0].tokens[0].text.lower() in ("it", "its", "their", "they")


def _is_out_of_order(fact: Fact, owner: Token | None, draft: Draft) -> bool:
    """A room of "6 x 4 x 3 m" is most likely 3 m high, though y is up."""
    sizes = fact.quantity.values
    if len(sizes) != 3 or any(token.meaning.axis for token in fact.clause.tokens):
        return False
    is_room = bool(owner and owner.text.lower().endswith("room")) and not draft.is_flat
    return is_room and draft.template.vertical == "y" and sizes[2] < sizes[1]


def _is_position(fact: Fact) -> bool:
    """In "12 m/s at a height of 30 m" the height says where, and is not the domain's."""
    clause = fact.clause
    opens_with_at = not clause.joint and clause.tokens[0].text.lower() == "at"
    return opens_with_at and fact.subject.key in ("height", "depth")


def _footprint(fact: Fact) -> Token | None:
    """The word that makes two sizes the level ones: "a 4 x 3 m floor"."""
    near = fact.clause.after(fact.value)[:1] + fact.clause.before(fact.value)[:2]
    return next(
        (each for each in near if each.text.lower() in _FOOTPRINTS and len(fact.quantity.values) == 2), None
    )


def _is_domain(token: Token) -> bool:
    return token.has("vessel") or token.text.lower() in _DOMAIN_WORDS


def _is_plain_box(owner: Token, draft: Draft) -> bool:
    """Whether the word names a case that is one box of one fluid, and so has nothing else with a size."""
    traits = draft.template.tutorial.traits if draft.template.tutorial else ()
    is_named = owner.has("case", "kind") or owner.text.lower() == "layer"
    is_bare = "rectangular" in traits and {"porous", "particle", "obstacle"}.isdisjoint(traits)
    return is_named and is_bare and not draft.template.phases and not draft.template.filled_box


def _is_noun(token: Token) -> bool:
    is_thing = token.is_unknown or token.meaning.boundary or token.has("part", "kind", "case", "scenery")
    return bool(is_thing or token.meaning.owns) or _is_domain(token) or is_phase(token)


def _is_what_the_mesh_covers(fact: Fact, clauses: list[Clause]) -> bool:
    """In "60 x 30 cells covering 4 x 1 m" the sizes are the domain's, whatever was named before."""
    tokens = [token for clause in clauses for token in clause.tokens]
    lead = tokens[: tokens.index(fact.value)][-2:]
    if len(lead) < 2 or fact.quantity.shape != "product" or any(map(_is_noun, fact.clause.after(fact.value))):
        return False
    is_mesh = any(subject.kind == "cells" for subject in lead[0].subjects)
    return is_mesh and lead[1].text.lower() in ("covering", "spanning")


def _noun_of_adjective(fact: Fact, clauses: list[Clause]) -> Token | None:
    """As in "4 cm wide burners", and in "a 1 m high hot wall at 320 K", where it is in the next clause."""
    following = [each for each in clauses[clauses.index(fact.clause) + 1 :][:1] if not each.joint]
    after = fact.clause.after(fact.value) + [token for each in following for token in each.tokens]
    has_article = [token.text.lower() for token in fact.clause.before(fact.value)[:1]] in (["a"], ["an"])
    if len(after) < 2 or after[0] is not fact.name or not (has_article or not following):
        return None
    if after[1].is_unknown and len(after) == 2:
        return after[1]
    return next(filter(is_boundary, takewhile(lambda token: not token.is_glue, after[1:3])), None)


def _owner(fact: Fact, clauses: list[Clause]) -> Token | None:
    """The thing whose size this is: the noun that follows ("a 2 m long tube"), or else the last before."""
    clause = fact.clause
    leading = [token.text.lower() for token in clause.before(fact.value)[:2]]
    if _is_what_the_mesh_covers(fact, clauses):
        return None
    # "A step of height 2 m in a channel" gives the step's, whatever follows.
    is_of_what_precedes = leading[1:] == ["of"] and clause.before(fact.value)[0] is fact.name
    if noun := _noun_of_adjective(fact, clauses):
        return noun
    for token in [] if is_of_what_precedes else clause.after(fact.value):
        if token.has("square", "cube") and leading in (["a", "in"], ["an", "in"]):
            return None
        if (
            token.is_unknown
            and leading[:1] not in (["a"], ["an"], ["the"])
            and not clause.before(token)[0].has("of")
        ):
            break
        if _is_noun(token):
            is_attribute = token.has("kind", "case") and any(map(_is_domain, clause.after(token)[:1]))
            return clause.after(token)[0] if is_attribute else token
        if token.has("with", "past") or (token.has("at") and not token.has("of")):
            break
    earlier = [
        token
        for each in clauses[: clauses.index(clause)]
        if not each.anchor
        or any(s.kind in ("extent", "cells") for t in each.tokens for s in t.subjects)
        or (each.anchor.quantity and each.anchor.quantity.unit == "m")
        for token in each.tokens
    ]
    nouns = filter(_is_noun, clause.before(fact.value) + earlier[::-1])
    return next((noun for noun in nouns if not (noun.used and noun.text.lower() in _FOOTPRINTS)), None)


def corners_of_domain(clause: Clause, draft: Draft) -> list[Requirement]:
    """ "The domain runs from (0, 0, 0) to (2, 1, 1)"."""
    token = next((token for token in clause.tokens if token.region and not token.used), None)
    if not token or not token.region or not token.region.low or not token.region.high:
        return []
    nouns = list(filter(_is_noun, clause.tokens))
    if not nouns or not all(map(_is_domain, nouns)) or len(token.region.low) != len(token.region.high):
        return []
    token.used = True
    return [
        Extent.model_validate({"quote": draft.quote(clause), "axis": axis, "size": high - low, "start": low})
        for axis, low, high in zip("xyz", token.region.low, token.region.high, strict=False)
    ]


def axis_of(side: str, stated: set[str], draft: Draft) -> str:
    vertical = draft.template.vertical
    across = "z" if vertical == "y" else "y"
    if side == "width" and "length" in stated:
        return vertical if draft.is_flat and "height" not in stated else across
    plane = draft.first_axes(2)
    if side == "depth" and draft.is_flat:
        return next(axis for axis in "xyz" if axis not in plane)
    return {"length": plane[0], "width": plane[0], "height": vertical}.get(side, across)


def _is_of_any_side(fact: Fact, draft: Draft) -> bool:
    """A square that is given only "L = 1 m", or "1 m across", stays a square."""
    return bool(fact.name and fact.name.text in ("L", "across") and draft.template.has_trait("square"))


def extents(draft: Draft) -> list[Requirement]:
    """The domain's sizes, once the whole request has been read."""
    factors = {factor for _, factor in draft.scales}
    if len(factors) > 1 or (factors and (not draft.sizes or draft.is_reshaped)):
        facts = [fact for fact, _ in (*draft.sizes, *draft.scales)]
        return [Statement(quote=draft.quote(fact.clause)) for fact in facts]
    factor = next(iter(factors), 1.0)
    stated = {fact.subject.key for fact, _ in draft.sizes}
    is_upright = stated in ({"width", "depth"}, {"length", "depth"}) and draft.is_flat
    found: list[Requirement] = []
    for fact, stated_axes in draft.sizes:
        axes = stated_axes
        quote = draft.quote(fact.clause, *(each.clause for each, _ in draft.scales))
        lengths = [float(f"{value * factor:.12g}") for value in fact.quantity.values]
        is_range = fact.quantity.shape == "range"
        if not axes and len(draft.sizes) == 1 and _is_of_any_side(fact, draft):
            axes = draft.first_axes(2 if draft.is_flat else 3)
        if is_upright and not axes and fact.name and fact.name.text.lower() in ("deep", "depth"):
            # A 2D cavity with a width and a depth reaches down by that depth.
            axes = [draft.template.vertical]
        for index, axis in enumerate(axes or [axis_of(fact.subject.key, stated, draft)]):
            size = lengths[1] - lengths[0] if is_range else lengths[index % len(lengths)]
            start = lengths[0] if is_range else None
            found.append(Extent.model_validate({"quote": quote, "axis": axis, "size": size, "start": start}))
    return found
