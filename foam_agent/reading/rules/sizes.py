"""The size of the domain, and the number of its cells."""

from itertools import cycle

from foam_agent.problem.requirements import Cells, Extent, Requirement
from foam_agent.reading.rules.claims import Claim
from foam_agent.reading.rules.clauses import Clause, quote_of_all, require
from foam_agent.reading.rules.fills import is_of_a_fill
from foam_agent.reading.rules.owners import is_tied
from foam_agent.reading.rules.request import Request
from foam_agent.reading.rules.tokens import first, having, saying, use

_SIDES = ("length", "width", "height", "depth")
_WHOLES = ("vessel", "domain")
_CONDUITS = ("channel", "duct", "pipe", "tube")
_FEWEST_IN_ALL = 300


def _sides(claim: Claim) -> list[str]:
    keys = (each.key for token in (*claim.clause.tokens, claim.name) for each in token.subjects)
    named = [key for key in dict.fromkeys(keys) if key in _SIDES]
    return named or ["length" for _ in claim.clause.having("along")]


def _stated_axes(claim: Claim, request: Request) -> list[str]:
    """The axes that the clause names, or those of the sides that it names. "Width" depends on the others."""
    claim.clause.take("extent", "along")
    if axes := request.axes(claim.clause):
        return [axis for _, axis in axes]
    claims = [each for each in request.claims_on("extent", "cells") if not is_of_a_fill(each, request)]
    stated = {side for each in claims for side in _sides(each)}
    vertical, plane = request.template.vertical, request.first_axes(2)
    across = "z" if vertical == "y" else "y"
    axis_of = {"length": plane[0], "width": plane[0], "height": vertical, "depth": across}
    if "length" in stated:
        axis_of["width"] = vertical if request.is_flat and "height" not in stated else across
    if request.is_flat:
        # A 2D cavity with only a width and a depth reaches down by that depth.
        is_upright = stated in ({"width", "depth"}, {"length", "depth"})
        is_deep = saying((*claim.clause.tokens, claim.name), "deep", "depth")
        axis_of["depth"] = vertical if is_upright and is_deep else next(a for a in "xyz" if a not in plane)
    return [axis_of[side] for side in _sides(claim)]


def _all_axes(clause: Clause, request: Request) -> list[str]:
    shape = first(having(clause.whole, "square", "cube"))
    return request.first_axes(2 if (shape.has("square") if shape else request.is_flat) else 3)


def scale(claim: Claim, request: Request) -> list[Requirement]:
    """The sizes take the factor, and quote it."""
    require(request.claims_on("extent"))
    _factor(request)
    return []


def _factor(request: Request) -> float:
    factors = set()
    for claim in request.claims_on("scale"):
        factor = claim.values[0]
        require(factor > 0 and not request.is_reshaped)
        factors.add(1 / factor if claim.clause.take("down") and factor > 1 else factor)
    require(len(factors) < 2)
    return next(iter(factors), 1.0)


def extent(claim: Claim, request: Request) -> list[Requirement]:
    clause, is_range = claim.clause, claim.number.shape == "range"
    lengths = [float(f"{value * _factor(request):.12g}") for value in claim.number.values]
    axes = _axes_of_size(claim, request)
    require(is_range or len(lengths) in (1, len(axes)))
    use(having(clause.whole, "square", "cube") if len(axes) > 1 else ())
    stated = {"quote": quote_of_all(each.clause for each in (claim, *request.claims_on("scale")))}
    sizes = (
        [{"size": lengths[1] - lengths[0], "start": lengths[0]}]
        if is_range
        else [{"size": n} for n in lengths]
    )
    return [Extent.model_validate(stated | size | {"axis": axis}) for axis, size in zip(axes, cycle(sizes))]


def _axes_of_size(claim: Claim, request: Request) -> list[str]:
    clause, owner, key, template = claim.clause, claim.thing, claim.subject.key, request.template
    require(key not in ("radius", "diameter") and _is_of_the_domain(claim, request))
    require(not _may_be_of_the_cells(claim))
    # In "12 m/s at a height of 30 m" the height says where.
    require(not (key in ("height", "depth") and not clause.joint and clause.tokens[0].says("at")))
    use([owner] if owner.has("box") else [])
    is_named, axes = bool(clause.having("axis")), _stated_axes(claim, request)
    if claim.value.has("#product", "#vector"):
        sizes = claim.number.values
        require(len(sizes) == 3 or request.is_flat or request.is_reshaped)
        # A room of "6 x 4 x 3 m" is most likely 3 m high, though y is up.
        is_room = owner.text.lower().endswith("room") and not request.is_flat and template.vertical == "y"
        require(axes or not (is_room and sizes[-1] < sizes[1]))
        return axes or request.first_axes(len(sizes))
    if is_named:
        return axes
    # "A 10 cm cavity", or one that is given only "L = 1 m", stays a square.
    is_any_side = owner in clause.after(claim.value) if key == "size" else claim.name.text in ("L", "across")
    stays_square = is_any_side and template.has_trait("square") and len(request.claims_on("extent")) == 1
    is_called_square = having(clause.whole, "square", "cube") and key != "depth"
    if stays_square or is_called_square or clause.take("all_axes") or key == "side":
        return _all_axes(clause, request)
    require(len(axes) == 1)
    # A layer is deep along gravity, and a 2D channel is wide across the flow.
    if key == "depth" and owner.text.lower().endswith("layer"):
        return [template.vertical]
    return ["y"] if key == "width" and owner.text.lower().endswith(_CONDUITS) and request.is_flat else axes


def _may_be_of_the_cells(claim: Claim) -> bool:
    """As in "4 mm square cells", "a 2 mm grid", "square cells, 4 mm wide" and "400 cells of 5 mm"."""
    clause, previous = claim.clause, claim.clause.previous
    if first(clause.after(claim.value), ("extent", "square")) is claim.thing:
        return False
    # "The mesh is 2 m long" gives the domain's size.
    is_one_size = claim.value.has("#scalar") and claim.subject.key in ("size", "side")
    nouns = ("cells.cells", "cells.mesh") if is_one_size else ("cells.cells",)
    if any(not each.has("#") for each in clause.having(*nouns)):
        return True
    ends_in_them = not previous.anchor and first(previous.content[::-1]).has(*nouns)
    is_said_of_them = ends_in_them or first(clause.tokens, ("joint",)).says("each", "of", "all")
    return bool(previous.having(*nouns)) and is_said_of_them and not clause.having(*_WHOLES, "axis")


def _is_of_the_domain(claim: Claim, request: Request) -> bool:
    clause, owner, template = claim.clause, claim.thing, request.template
    if claim.value.has("#range") and any(each.having("show", "report", "output") for each in clause.earlier):
        # In "plot U, x from 0 to 0.2" the range is the picture's.
        return False
    if any(each.setting.quantity == claim.subject.id for each in template.settings):
        # Where the case has waves, a height is the domain's only right beside a word for the domain.
        return owner.has(*_WHOLES) and is_tied(owner, clause, claim.value, claim.name)
    traits = template.tutorial.traits if template.tutorial else ("rectangular",)
    is_one_box = "rectangular" in traits and not template.phases
    if not owner:
        # "Its height", or a bare one in a case with parts, must follow a size of the domain.
        is_bare = claim.subject.key in _SIDES[:3] and claim.value.has("#scalar") and not clause.having("axis")
        is_doubtful = (is_bare and not is_one_box) or clause.whole[0].says("it", "its", "their", "they")
        return not is_doubtful or request.is_reshaped or any(each.kind == "extent" for each in request.bound)
    if owner.has("case", "kind") or owner.says("layer"):
        # The name of a case stands for its domain where it has nothing else with a size, or for three sizes.
        has_parts = {"porous", "particle", "obstacle"}.intersection(traits) or template.filled_box
        if (is_one_box and not has_parts) or (owner not in clause.tokens and len(claim.number.values) == 3):
            return True
    return owner.has(*_WHOLES)


def corners_of_domain(clause: Clause, request: Request) -> list[Requirement]:
    """ "The domain runs from (0, 0, 0) to (2, 1, 1)"."""
    box = first(token for token in clause.having("region") if not token.used)
    nouns = [token for token in clause.having("thing", "domain") if token is not box]
    region = box.meaning.region
    if not (region and region.low and region.high and nouns and nouns == having(nouns, *_WHOLES)):
        return []
    require(len(region.low) == len(region.high))
    box.used = True
    return [
        Extent.model_validate({"quote": clause.quote, "axis": axis, "size": high - low, "start": low})
        for axis, low, high in zip("xyz", region.low, region.high, strict=False)
    ]


def cells(claim: Claim, request: Request) -> list[Requirement]:
    clause, counts = claim.clause, [int(value) for value in claim.number.values]
    require(all(token.has("all_axes") for token in clause.having("boundary")))
    bound = "at_most" if clause.take("at_most") else "about" if clause.take("about") else "exactly"
    axes = _axes_of_count(claim, request)
    require(len(counts) in (1, len(axes)))
    if not axes:
        # "40 cells round the hole" is no count of all the cells, and "resolution 64" hardly is.
        is_partial = saying(clause.after(claim.value), "through", "around", "round", "between", "over")
        is_few = claim.subject.weak and counts[0] < _FEWEST_IN_ALL and not request.template.has_trait("1D")
        require(counts != [1] and not is_partial and not is_few)
    stated = {"quote": clause.quote, "bound": bound}
    return [
        Cells.model_validate(stated | {"count": n, "axis": axis})
        for axis, n in zip(axes or (None,), cycle(counts))
    ]


def _axes_of_count(claim: Claim, request: Request) -> list[str]:
    clause, count = claim.clause, len(claim.number.values)
    if clause.take("level_axes"):
        return [axis for axis in "xyz" if axis != ("z" if request.is_flat else request.template.vertical)]
    if clause.take("all_axes"):
        is_solid = having(clause.whole, "cube") or not request.is_flat
        return request.first_axes(3 if is_solid else 2)
    if axes := _stated_axes(claim, request):
        require(not (clause.having("several") and len(axes) == count == 1))
        return axes
    if count > 1:
        return request.first_axes(count)
    if clause.take("across"):
        return _across(claim, request)
    if claim.number.value == 1 and any(t.meaning.axis == "+z" or t.has("extent.depth") for t in clause.whole):
        return ["z"]
    return _along_size(claim, request)


def _across(claim: Claim, request: Request) -> list[str]:
    """The axis that the other counts leave. Alone, "across" may mean each side, and in 3D either of two."""
    others = [each for each in request.claims_on("cells") if each is not claim and each.value.has("#scalar")]
    taken = {axis for each in others for axis in _stated_axes(each, request)}
    if claim.thing.says(*_CONDUITS):
        taken.add("x")
    left = [axis for axis in request.first_axes(2 if request.is_flat else 3) if axis not in taken]
    require(len(left) == 1)
    return left


def _along_size(claim: Claim, request: Request) -> list[str]:
    """The axis of the size beside a count: "90 cells along the 9 m length", "2 m wide (40 cells), ..."."""
    sizes = {each.clause: each for each in request.claims_on("extent") if each.value.has("#scalar", "#range")}
    following = next(iter(claim.clause.later), Clause())
    require(not first(following.tokens).says("by", "x"))
    if first(following.tokens).says("along", "across", "over") and following.having("#scalar"):
        axes = _stated_axes(sizes[following], request) if following in sizes else []
        require(len(axes) == 1)
        return axes
    # A lone count after the sizes is that of all the cells.
    sided = [each for each in request.claims_on("cells") if each.clause.previous in sizes]
    return _stated_axes(sizes[claim.clause.previous], request) if claim in sided and len(sided) > 1 else []
