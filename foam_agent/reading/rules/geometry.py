"""Read a domain's shape, its bodies and their refinement from a request."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Literal

from foam_agent.problem.requirements import (
    Body,
    Boundary,
    Domain,
    Extent,
    Model,
    Refinement,
    Requirement,
    Statement,
)
from foam_agent.protocols import Context, FailedScript
from foam_agent.reading.rules.mesh_words import read_mesh_file, read_roles
from foam_agent.reading.rules.shape_phrases import CORNERS, LENGTH, Description, MaskedRequest

SPECIAL_PHYSICS = re.compile(
    r"\b(heat\w*|hot|cold|thermal|convect\w+|buoyan\w+|compressible|\w+sonic|mach|shock\w*|Riemann|(two|multi).?phase"
    r"|VOF|free.surface|dam|slosh\w*|bubbles?|drop(let)?s|waves?|combust\w+|flames?|react\w+|particles?|spray"
    r"|potential|stress\w*|magnet\w+|MHD|scalar|species|cavitat\w+|viscoelastic|periodic|cyclic)\b",
    re.IGNORECASE,
)

_DIMENSIONS = r"(?:[23]-?D|(?:two|three)[- ]dimensional)"
_PLAIN = rf"(?:{_DIMENSIONS}|straight|plane|long|smooth|circular|round|rectangular|square|horizontal)"
# A square cavity is no body, and nor is a sphere of water.
_CONTAINERS = (
    r"cavity|duct|channel|domain|pipe|tube|region|enclosure|tank|room|cross|section|plate|mesh|grid"
    r"|of (?!radius|diameter|side|size|height|width|length|edge)[a-z]{3}"
)
_POSITION = re.compile(
    r" ((?:\w+(?:ed|ing) )?(?:on|near|against|beside|along|at|(?:close|next) to|to) "
    r"(?:the (?:(?:bottom|top|lower|upper|side)(?: wall)?|floor|ceiling|ground|wall)\b|[xyz] ?= ?\S*\d))",
    re.IGNORECASE,
)
_SHAPE = (
    r"square|rectang(?:le|ular)|diamond|triang(?:le|ular)|polygon(?:al)?|circ(?:le|ular)|dis[ck]"
    r"|cylind(?:er|rical)|spher(?:e|ical)|ball|cube|box|block"
)
# In "the rectangular body is a block of ..." both nouns are one body.
_BODY = re.compile(
    rf"\b(?:(?:{_SHAPE})(?:[- ]shaped)? (?:obstacle|body) is an? )?"
    rf"(?:(?:{_DIMENSIONS}|solid|circular(?= cylinder)) )*"
    rf"(?P<noun>{_SHAPE}|obstacle(?=:? {CORNERS}))(?:[- ]shaped)?"
    rf"(?P<solid> (?:obstacle|cylinder|prism|body|block|bar|post))?s?\b(?! (?:{_CONTAINERS}))",
    re.IGNORECASE,
)
_SOLID = re.compile(r"\b(?:obstacle|body|solid)\b", re.IGNORECASE)
_NOUN = re.compile(r" (?!(?:at|in|on|of|with|and|for|using|is|from|that|which)\b)[a-z]{3}", re.IGNORECASE)
_IN_THE_FLOW = re.compile(
    r"\b(?:(?P<past>past|around|over|behind|across|on)|with|contain\w+|holds?|and|obstacle is)"
    r" (?:an?|the|one|another|a second|(?P<count>two|three|four)) (?:\w+ )?$",
    re.IGNORECASE,
)
_OF_A_BODY = re.compile(
    r"\b(?:drag|lift|force|load|wind|wake|imping|impact|cent(?:re|er)|(?:pressure|stress|flux) on)",
    re.IGNORECASE,
)
_ENCLOSING = re.compile(
    r"\b(?:in|inside|within|through|between|inner|outer|fills?) (?:an? |the |two )?(?:\w+ )?$", re.IGNORECASE
)
_DOMAIN = re.compile(
    rf"\b(?:{_PLAIN},? )*(?P<noun>channel|duct|pipe|tube|wedge|ramp"
    r"|compression (?:corner|ramp)|(?:back|for)wards?[- ](?:facing[- ])?step|polygonal (?:domain|region))\b"
    r"(?: flow\b)?",
    re.IGNORECASE,
)
_SHAPES: dict[str, Literal["channel", "pipe", "ramp", "backward_step", "forward_step", "polygon"]] = {
    "cha": "channel", "duc": "channel", "pip": "pipe", "tub": "pipe", "wed": "ramp", "ram": "ramp",
    "com": "ramp", "bac": "backward_step", "for": "forward_step", "pol": "polygon",
}  # fmt: skip
_PLATES = re.compile(r"\bbetween (?:two )?(?:(?:parallel|flat|fixed) )*plates\b", re.IGNORECASE)
_PAST_A_BODY = re.compile(r"\b(?:past|around|behind) (?:an?|the)\b", re.IGNORECASE)
_NO_THROUGH_FLOW = re.compile(r"\b(?:couette|capillar|mov|slid|rotat|oscillat)", re.IGNORECASE)
_REFINE = re.compile(
    r"(?:(?:refine\w*|finer?|cluster\w*|grade\w*)(?: the)?(?: (?:mesh|grid|cells))?"
    r"|(?:mesh|grid) (?:is )?(?:refine\w+|graded)) (?:near|around|close|next|at|towards?|along)(?: to)?"
    r"(?: the)? (?P<place>[a-z]+)(?: (?:obstacles?|surface|walls?))?"
    rf"(?:,? (?:to|with)(?: a)?(?: cells? size(?: of)?)? {LENGTH}(?: cells)?)?",
    re.IGNORECASE,
)
_ENDS_SIZE = r"(?= ?(?:[,.;!?\n]|$)| (?:and|please|throughout|everywhere)\b)"
_CELL_SIZE = re.compile(
    rf"(?:cell|element|mesh|grid) (?:size|spacing) ?(?:of|is|[=:])? ?(?:about )?{LENGTH}"
    rf"|\b(?:mesh|grid) resolution ?(?:of|is|[=:])? ?{LENGTH}{_ENDS_SIZE}"
    rf"|(?<=with )(?:square )?cells {LENGTH} (?:square|on a side|across){_ENDS_SIZE}"
    rf"|{LENGTH} (?:(?:square |cubic |uniform )?(?:cells|elements)|(?:grid |mesh )?spacing){_ENDS_SIZE}"
    rf"|\b(?:square |cubic |uniform )?(?:cells|elements) (?:of|that are|measuring) {LENGTH}"
    rf"(?: square| each| on a side| across)?{_ENDS_SIZE}",
    re.IGNORECASE,
)
_RELATIVE_LENGTH = re.compile(rf"\b(?:L|[Ll]ength(?: L)?) ?(?:of|is|[=:])? ?{LENGTH}")
_COUNTS = {"two": 2, "three": 3, "four": 4}
_AXES: tuple[Literal["x", "y", "z"], ...] = ("x", "y", "z")
_LOOK_BACK = 40


class RulesMesher:
    def gmsh_script(self, context: Context, failures: Sequence[FailedScript]) -> str | None:
        """Rules write no code."""
        return None


def read_geometry(request: str, patches: Sequence[str] = ()) -> list[Requirement]:
    """Each quote is exactly the words that were read. A `BoundaryRole`'s may be another clause's too."""
    masked = MaskedRequest(request)
    bodies = _bodies(masked)
    domains = list(_domains(masked, has_bodies=bool(bodies)))
    return [
        *domains,
        *_between_plates(masked, domains),
        *bodies,
        *_positions_in_words(request, bodies),
        *_refinements(masked),
        *read_roles(request, patches),
        *read_mesh_file(request),
    ]


def _positions_in_words(request: str, bodies: Sequence[Requirement]) -> Iterator[Statement]:
    """A body is placed only by its centre or corners. Left in the text, "on the floor" would take a value."""
    for body in bodies:
        if found := _POSITION.match(request.partition(body.quote)[2]):
            yield Statement(quote=found[1])


def _quote(masked: MaskedRequest, start: int, end: int) -> str:
    """Without an opening "2D", which is a requirement of its own."""
    return re.sub(rf"^{_DIMENSIONS},? ", "", masked.request[start:end], flags=re.IGNORECASE).rstrip(", ")


def _before(masked: MaskedRequest, pattern: re.Pattern[str], position: int) -> re.Match[str] | None:
    return pattern.search(masked.text, max(0, position - _LOOK_BACK), position)


def _bodies(masked: MaskedRequest) -> list[Body]:
    definite: list[Body] = []
    mentions: list[tuple[Body, int]] = []
    position = 0
    while noun := _BODY.search(masked.text, position):
        said = masked.describe(*noun.span())
        position, word = said.end, noun["noun"].lower()
        setting = _before(masked, _IN_THE_FLOW, said.start)
        plainly_solid = noun["solid"] or word in ("cylinder", "sphere") or bool(_SOLID.search(noun[0]))
        adjective = word.endswith(("ular", "al")) and not noun["solid"]
        adjective |= said.end == noun.end() and not noun["solid"] and bool(_NOUN.match(masked.text, said.end))
        if adjective or not (setting or (plainly_solid and not _before(masked, _ENCLOSING, said.start))):
            continue
        if not plainly_solid and _is_solved_on(word, setting, masked):
            continue
        body = _body(noun, said, masked)
        if body.size or body.points or (body.centre and plainly_solid):
            definite.append(body)
        elif setting and setting["past"]:
            count = _COUNTS.get((setting["count"] or "").lower(), 1)
            start = setting.start("count") if setting["count"] else said.start
            mentions.append((body.model_copy(update={"quote": _quote(masked, start, said.end)}), count))
    if not definite:
        # With no size, a cylinder or a block is some tutorial's own.
        return [body for body, count in mentions if count == 1 and body.shape in ("sphere", "rectangle")][:1]
    shapes = [body.shape for body in definite]
    return definite + [body for body, count in mentions if shapes.count(body.shape) >= count]


def _is_solved_on(word: str, setting: re.Match[str] | None, masked: MaskedRequest) -> bool:
    """A flame "on a rectangle" has that for its domain. The drag on one is a body's."""
    is_on = bool(setting and (setting["past"] or "").lower() == "on")
    return is_on and word == "rectangle" and not _OF_A_BODY.search(masked.text)


def _body(noun: re.Match[str], said: Description, masked: MaskedRequest) -> Body:
    word, quote = noun["noun"].lower(), _quote(masked, said.start, said.end)
    is_3d = re.search(r"\b3-?D\b", masked.text, re.IGNORECASE)
    common = {"quote": quote, "centre": said.measures.get("centre"), "angle": said.first("angle") or 0}
    diameter, length = said.diameter or said.first("side", "width"), said.first("length", "height")
    if word.startswith(("cyl", "circ", "dis", "sph", "ball")):
        shape = "sphere" if word.startswith(("sph", "ball")) else "cylinder" if length or is_3d else "circle"
        size = [diameter, *([length] if length and shape == "cylinder" else [])] if diameter else []
        return Body.model_validate(common | {"shape": shape, "size": size})
    if word.startswith(("tri", "pol")):
        return Body.model_validate(common | {"shape": "polygon", "points": said.points})
    sides = said.measures.get("side") or [
        said.measures[name][0] for name in ("length", "width", "height", "depth") if name in said.measures
    ]
    if diagonal := said.first("diagonal"):
        sides = [diagonal / math.sqrt(2)]
    if len(said.points) == 2:
        pairs = list(zip(*said.points, strict=False))
        sides, common["centre"] = [abs(high - low) for low, high in pairs], [sum(pair) / 2 for pair in pairs]
    if "diamond" in noun[0].lower():
        common["angle"] = said.first("angle") or 45
    is_box = (
        word == "cube"
        or (word in ("box", "block", "obstacle") and len(sides) != 2)
        or (is_3d and len(sides) == 3)
    )
    return Body.model_validate(common | {"shape": "box" if is_box else "rectangle", "size": sides})


def _domains(masked: MaskedRequest, *, has_bodies: bool) -> Iterator[Requirement]:
    for noun in _DOMAIN.finditer(masked.text):
        # What is once called a shock tube or an open channel is no plain tube or channel anywhere.
        if re.search(rf"\b(?:shock|open)[- ]{re.escape(noun['noun'])}", masked.text, re.IGNORECASE):
            continue
        adjectives = noun[0].lower().split()
        shape, said = _SHAPES[noun["noun"][:3].lower()], masked.describe(*noun.span())
        shape = "pipe" if shape == "channel" and {"round", "circular"} & set(adjectives) else shape
        quote, size = _quote(masked, said.start, said.end), _size(shape, said)
        if size is None and not has_bodies and (elsewhere := _size_elsewhere(masked, shape)):
            yield elsewhere
        elif not (said.measures or said.points or _is_the_domain(masked, noun, shape, has_bodies=has_bodies)):
            continue
        yield Domain(quote=quote, shape=shape, size=size, position=said.first("position"), points=said.points)
        if "duct" in adjectives and {"square", "rectangular"} & set(adjectives) and "2d" not in adjectives:
            yield Model(quote=quote, aspect="dimensions", name="3D")
        if shape == "channel" and (sides := said.measures.get("side", []))[1:] and sides[0] < sides[1]:
            # "20 x 500 mm" is hardly 20 mm long.
            yield Statement(quote=quote)
        elif shape in ("channel", "pipe"):
            yield from _extents(shape, said, quote)
            if not said.first("length") and (length := _RELATIVE_LENGTH.search(masked.text, said.end)):
                words = masked.request[length.start() : length.end()]
                if re.search(r"[\d ][DRH]$|diameters$|^L ?/", words):
                    yield Extent(quote=words, axis="x", size=masked.within(*length.span())[0].value)


def _between_plates(masked: MaskedRequest, domains: list[Requirement]) -> Iterator[Requirement]:
    """A plain flow between plates is that of a plane channel."""
    noun = _PLATES.search(masked.text)
    if noun and not SPECIAL_PHYSICS.search(masked.text) and not _NO_THROUGH_FLOW.search(masked.text):
        # In "a channel 1 m long between two plates" the size has been read with the channel.
        is_sized = any(masked.request[: noun.start()].rstrip().endswith(each.quote) for each in domains)
        said = Description(*noun.span()) if is_sized else masked.describe(*noun.span())
        quote = _quote(masked, said.start, said.end)
        yield Domain(quote=quote, shape="channel")
        yield from _extents("channel", said, quote)


def _size(shape: str, said: Description) -> float | None:
    if shape == "pipe":
        return said.diameter or (
            said.first("side") if len(said.measures.get("side", ())) == 1 and said.first("length") else None
        )
    if shape.endswith("step"):
        return said.first("height", "side")
    return said.first("angle") if shape == "ramp" else None


def _size_elsewhere(masked: MaskedRequest, shape: str) -> Domain | None:
    if shape == "pipe":
        inner = r"(?<!outer )(?<!outside )(?<!external )(?<!nominal )(?:inner |inside |internal )?"
        inner += r"(?:diameter|radius|bore|(?-i:ID))"
        pattern = rf"\b{inner} ?(?:of|is|[=:])? ?{LENGTH}|{LENGTH} (?:in )?{inner}"
    else:
        pattern = rf"\bstep(?: height ?(?:of|is|[=:])? ?{LENGTH}| is {LENGTH} high)"
    match = re.search(pattern, masked.text, re.IGNORECASE)
    if match is None or shape not in ("pipe", "backward_step", "forward_step"):
        return None
    size = masked.within(*match.span())[0].value * (2 if "radius" in match[0].lower() else 1)
    return Domain.model_validate({"quote": _quote(masked, *match.span()), "shape": shape, "size": size})


def _is_the_domain(masked: MaskedRequest, noun: re.Match[str], shape: str, *, has_bodies: bool) -> bool:
    """A channel or pipe with no size beside it, where it is plainly all that the flow is in."""
    inside = re.compile(r"\b(?:in|inside|through|along) an? $", re.IGNORECASE)
    other_shapes = re.search(
        r"\b(step|bend|elbow|junction|bump|hill|nozzle|orifice|with an?)\b", masked.text[noun.end() :][:30]
    )
    placed = _before(masked, inside, noun.start()) or noun[0].lower().endswith("flow")
    return (
        shape in ("channel", "pipe")
        and bool(placed)
        and not other_shapes
        and (has_bodies or not _PAST_A_BODY.search(masked.text))
        and not SPECIAL_PHYSICS.search(masked.text)
    )


def _extents(shape: str, said: Description, quote: str) -> list[Extent]:
    height, width, sides = said.first("height"), said.first("width"), said.measures.get("side", [])
    named = [said.first("length"), height or width, said.first("depth") or (height and width)]
    sizes = named[:1] if shape == "pipe" else sides if len(sides) > 1 else named
    return [Extent(quote=quote, axis=axis, size=n) for axis, n in zip(_AXES, sizes, strict=False) if n]


def _refinements(masked: MaskedRequest) -> Iterator[Refinement]:
    taken = 0
    for match in _REFINE.finditer(masked.text):
        place, sizes = match["place"].lower(), masked.within(*match.span())
        role = place.removesuffix("s") if re.fullmatch("(wall|inlet|outlet|obstacle)s?", place) else None
        role = role or ("obstacle" if place == "body" or _BODY.fullmatch(place) else None)
        if role or place in ("top", "bottom", "left", "right"):
            taken += len(sizes)
            yield Refinement(
                quote=masked.request[match.start() : match.end()],
                boundary=Boundary.model_validate({"role": role} if role else {"side": place}),
                cell_size=sizes[0].value if sizes else None,
            )
    for match in () if taken else _CELL_SIZE.finditer(masked.text):
        if (size := masked.within(*match.span())[0]).unit:
            yield Refinement(quote=masked.request[match.start() : match.end()], cell_size=size.value)
