"""Read phrases such as "show the velocity and streamlines at t = 2 s", whole or not at all."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from foam_agent.pictures.description import Picture, Renderer
from foam_agent.pictures.survey import NotDrawableError, Survey
from foam_agent.problem.requirements import Output
from foam_agent.problem.units import find_quantities
from foam_agent.protocols import FailedScript
from foam_agent.reading.rules.vocabulary import glossary, key_of

_VERB = re.compile(
    r"\b(?:show|plot|draw|display|render|visuali[sz]e|animate"
    r"|(?:make|create|produce|generate|save|give me) (?:an? )?"
    r"(?:picture|image|plot|animation|gif|movie|video)s?)\b",
    re.IGNORECASE,
)
_END = re.compile(r"[.;!?](?=\s|$)|\n|$")
_LONGEST = 300
_WORDS = {
    "animated": r"animat(?:e|ed|ion|ions)|gifs?|movies?|videos?",
    "plane": r"(?P<first>[xyz])[-– ]?(?P<second>[xyz])[- ]plane",
    "normal": r"(?:normal|perpendicular) to (?:the )?(?P<axis>[xyz])(?:[- ]axis)?",
    "position": r"(?P<axis>[xyz]) ?= ?",
    "along": r"along (?:the )?(?P<axis>[xyz])(?:[- ](?:axis|direction))?(?![-– ]?[xyz]\b| ?=)",
    "component": r"(?P<axis>[xyz])[- ](?:component|(?=velocity|vorticity))",
    "streamlines": r"stream ?lines?",
    "vectors": r"vectors?|arrows|glyphs",
    "free_surface": r"free[- ]surface|water surface|interface",
    "mesh": r"mesh|grid",
    "contour": r"contours?",
    "cut": r"slices?|(?:mid|middle|centre|center|central)[- ]?plane|plane",
    "last": r"(?:final|last|latest|end) (?:time ?step|time|iteration)|end",
    "time": r"t ?= ?|times?|iteration",
    "joint": r"and|,|&|as well as|plus",
    "filler": r"show|plot|plots|draw|display|render|visuali[sz]e|make|create|produce|generate"
    r"|save|give|me|an?|the|of"
    r"|on|in|at|along|with|as|pictures?|images?|png|fields?|distributions?|magnitude|results?|flow|please|also"
    r"|colou?red by|[()'\"`‘’“”]",
}
_PATTERNS = {
    name: re.compile(rf"(?:{words})(?:(?<!\w)|(?!\w))", re.IGNORECASE) for name, words in _WORDS.items()
}
_DERIVED = {
    "vorticity": "vorticity", "density": "rho", "volumefraction": "alpha", "phasefraction": "alpha",
}  # fmt: skip
_NAME = re.compile(r"[^\W\d]\w*(?:\.\w+)?")


@dataclass
class _Phrase:
    items: list[dict[str, Any]] = field(default_factory=lambda: [{}])
    """Each thing of the list, with the place and times that follow it."""
    animated: bool = False
    is_cut: bool = False

    def put(self, key: str, value: object) -> bool:
        """False if the item already says otherwise."""
        return bool(self.items[-1].setdefault(key, value) == value)


def read_pictures(request: str, fields: Collection[str]) -> list[Output]:
    """The phrases that ask for pictures and hold no word besides. The rest is left to the main grammar."""
    found: list[Output] = []
    read_to = 0
    for verb in _VERB.finditer(request):
        end = _END.search(request, verb.end())
        quote = request[verb.start() : end.start() if end else None].strip()
        is_denied = re.search(r"(?i)(?:\bnot|n['’]t|\bnever|\bno need to) +$", request[: verb.start()][-20:])
        if verb.start() < read_to or is_denied or (pictures := _pictures(quote, fields)) is None:
            continue
        read_to = verb.start() + len(quote)
        named = {each.field for each in pictures}
        found.append(
            Output(
                quote=quote,
                what="picture",
                field=named.pop() if len(named) == 1 else None,
                times=sorted({each.time for each in pictures if each.time is not None}),
                planes=sorted({each.position for each in pictures if each.position is not None}),
            )
        )
    return found


class RulesVisualizer:
    def pictures(self, wanted: Output, survey: Survey) -> list[Picture]:
        if (read := _pictures(wanted.quote, survey.fields, "xyz"[survey.normal])) is not None:
            return read
        # The main grammar has read this one, and has reported any word that it could not use.
        if wanted.boundary or wanted.points:
            raise NotDrawableError(
                "the rules cannot draw a picture of that place; a language model can (--model)"
            )
        has_lines = wanted.field == "U" and _PATTERNS["streamlines"].search(wanted.quote)
        return [Picture(kind="streamlines" if has_lines else "contour", field=wanted.field)]

    def picture_script(
        self, wanted: Output, survey: Survey, renderer: Renderer, failures: Sequence[FailedScript]
    ) -> str | None:
        return None


def _pictures(quote: str, fields: Collection[str], usual_normal: str = "z") -> list[Picture] | None:
    """None unless every word is understood. Empty if the words ask for nothing in particular."""
    if len(quote) > _LONGEST:
        return None
    phrase = _Phrase()
    if not all(_take(phrase, kind, value) for kind, value in _tokens(quote, fields)):
        return None
    items = [item for item in phrase.items if item]
    if not items:
        return [Picture(animated=True)] if phrase.animated else []
    # What follows the last thing of a list holds for all of it, unless the others have their own.
    for keys in (("times",), ("normal", "positions", "along")):
        if not any(key in item for item in items[:-1] for key in keys):
            items = [item | {key: items[-1][key] for key in keys if key in items[-1]} for item in items]
    items = [{"normal": usual_normal} | item if phrase.is_cut else item for item in items]
    if any(("along" in item and "normal" in item) or (phrase.animated and "times" in item) for item in items):
        return None
    return [picture for item in items for picture in _expanded(item, phrase.animated)]


def _expanded(item: dict[str, Any], animated: bool) -> Iterator[Picture]:
    stated = {key: value for key, value in item.items() if key not in ("times", "positions", "last_list")}
    stated |= {"kind": "line"} if "along" in item and "kind" not in item else {}
    for time, position in product(item.get("times", [None]), item.get("positions", [None])):
        yield Picture(**stated, time=time, position=position, animated=animated)


def _take(phrase: _Phrase, kind: str, value: Any) -> bool:
    item = phrase.items[-1]
    if kind == "joint":
        phrase.items.append({})
    elif kind == "animated":
        phrase.animated = True
    elif kind == "cut":
        phrase.is_cut = True
    elif kind in ("streamlines", "vectors", "free_surface", "mesh", "contour"):
        return phrase.put("kind", kind)
    elif kind in ("field", "component", "along", "normal"):
        return phrase.put(kind, value)
    elif kind in ("position", "time", "number", "last"):
        # In "at 1 s and 2 s" the second number is no new thing to draw.
        while not item and len(phrase.items) > 1:
            phrase.items.pop()
            item = phrase.items[-1]
        return _take_number(phrase, kind, value)
    return kind != "unknown"


def _take_number(phrase: _Phrase, kind: str, value: Any) -> bool:
    item = phrase.items[-1]
    if kind in ("position", "time"):
        item["last_list"] = f"{kind}s"
        return kind == "time" or phrase.put("normal", value)
    if kind == "last":
        item.setdefault("times", []).append(None)
        return True
    listed = "times" if value.unit == "s" else item.get("last_list")
    is_plain = value.shape == "scalar" and not value.doubt
    if not (listed and is_plain and value.unit in ("", "s" if listed == "times" else "m")):
        return False
    item.setdefault(listed, []).append(value.value)
    return True


def _tokens(quote: str, fields: Collection[str]) -> Iterator[tuple[str, Any]]:
    numbers = {quantity.start: quantity for quantity in find_quantities(quote) if not quantity.spelled}
    at = 0
    while at < len(quote):
        if quote[at].isspace():
            at += 1
        elif at in numbers:
            yield "number", numbers[at]
            at = numbers[at].end
        elif named := _field_at(quote, at, fields):
            yield "field", named[0]
            at = named[1]
        else:
            kind, value, at = _word_at(quote, at)
            yield kind, value


def _word_at(quote: str, at: int) -> tuple[str, str | None, int]:
    for kind, pattern in _PATTERNS.items():
        if match := pattern.match(quote, at):
            if kind == "plane":
                third = {"x", "y", "z"} - {match["first"].lower(), match["second"].lower()}
                return "normal" if len(third) == 1 else "unknown", min(third), match.end()
            return kind, (match.groupdict().get("axis") or "").lower(), match.end()
    return "unknown", None, len(quote)


def _field_at(quote: str, at: int, fields: Collection[str]) -> tuple[str, int] | None:
    """The longest phrase here that names a field, and where it ends."""
    if not _NAME.match(quote, at) or _PATTERNS["time"].match(quote, at):
        return None
    for end in reversed([word.end() for word in _NAME.finditer(quote, at)][:4]):
        words = quote[at:end]
        meaning = glossary().get(key_of(words))
        known = [each.name for each in meaning.subjects if each.kind == "field"] if meaning else []
        if name := (words if words in fields else _DERIVED.get(key_of(words)) or next(iter(known), None)):
            return name, end
    return None
