"""What people call a template's boundaries and parts, from what each one does there."""

import math
import re
from collections.abc import Iterator

from foam_agent.openfoam.patches import words
from foam_agent.problem.requirements import Boundary, Side
from foam_agent.reading.rules.glossary import Meaning, cue, glossary, key_of, subjects
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token

Entry = tuple[str, Meaning]

_NOUNS = ("wall", "surface", "plate", "side", "face", "end")
_HOT = ("hot", *(f"{word} {noun}" for word in ("heated", "warm") for noun in _NOUNS))
_COLD = ("cold", *(f"{word} {noun}" for word in ("cooled", "cool", "chilled") for noun in _NOUNS))
_HEATERS = (
    "heater",
    "heat source",
    "radiator",
    "heating element",
    "heater block",
    "heater box",
    "box heater",
)
_ORDINALS = ("first", "second", "third")
_LARGER = ("larger", "large", "main", "big", "bigger", "wide", "primary")
_SMALLER = ("smaller", "small", "narrow", "secondary")
_OFF_THE_MAIN = ("side", "branch")
_BLASTS = ("charge", "explosive", "explosion", "blast", "gas pocket", "explosive charge", "gas charge")
_FROM_A_SIDE = re.compile(r"(?:heated|cooled) from (below|above)", re.IGNORECASE)
_SHORTEST_NAME = 4
_LOOK_AHEAD = 5


def by_temperature(template: Template) -> Iterator[Entry]:
    """The one boundary that is hotter than all others, and the one that is colder."""
    for patch, names in ((_extreme(template, 1), _HOT), (_extreme(template, -1), _COLD)):
        if patch:
            yield from ((word, Meaning(boundary=Boundary(name=patch))) for word in names)


def _extreme(template: Template, sign: int) -> str | None:
    """A lone boundary is compared with the temperature at the start."""
    held = {patch: sign * value[0] for patch, value in template.fixed_values("T").items() if len(value) == 1}
    if not held or template.has_face_spot:
        return None
    first = max(held, key=held.__getitem__)
    others = [value for patch, value in held.items() if patch != first]
    others = others or [sign * value for value in template.start_of("T")]
    return first if others and held[first] > max(others) else None


def openings(template: Template) -> Iterator[Entry]:
    """One of several inlets or outlets by its number, and one of two inlets by its size or its direction."""
    for role in ("inlet", "outlet"):
        numbered = {words(each)[1]: each for each in template.patches if re.fullmatch(rf"{role}_?\d", each)}
        for number, word in enumerate(_ORDINALS if "0" not in numbered else (), 1):
            if patch := numbered.get(str(number)):
                yield f"{word} {role}", Meaning(boundary=Boundary(name=patch))
    speeds = template.fixed_values("U")
    inlets = [patch for patch in template.driving_patches() if "inlet" in patch.lower()]
    if len(inlets) != 2:
        return
    axes = {_axis_of(speeds[patch]): patch for patch in inlets if len(speeds[patch]) == 3}
    is_crossing = len(axes) == 2 and template.vertical in axes and "" not in axes
    for word in (*_LARGER, *_SMALLER, *(_OFF_THE_MAIN if is_crossing else ())):
        # Which is the larger is for the mesh to tell.
        named = Meaning(boundary=Boundary(name=f"{'larger' if word in _LARGER else 'smaller'} inlet"))
        yield from ((f"{word} {noun}", named) for noun in ("inlet", "pipe inlet", "side inlet"))
    for axis, patch in axes.items() if is_crossing else ():
        word = "vertical" if axis == template.vertical else "horizontal"
        yield f"{word} inlet", Meaning(boundary=Boundary(name=patch))


def _axis_of(vector: list[float]) -> str:
    along = (axis for axis, part in zip("xyz", vector, strict=True) if abs(part) == math.hypot(*vector))
    return next(along, "")


def sources(template: Template) -> dict[str, Meaning]:
    """Words for what heats the case or bursts in it. They keep any other meaning until a value follows."""
    found: dict[str, Meaning] = {}
    # A room's own walls are no heater, even if they are its hottest part.
    if (hottest := _extreme(template, 1)) and hottest in template.walls() and len(template.walls()) > 1:
        found |= dict.fromkeys(_HEATERS, Meaning(boundary=Boundary(name=hottest)))
    if template.has_face_spot:
        found |= dict.fromkeys(_HEATERS, Meaning(subjects=(subjects()["face_spot.T"],)))
    for patch in template.fixed_values("T"):
        own = (word for word in words(patch) if len(word) >= _SHORTEST_NAME and word not in glossary())
        found |= {word: Meaning(boundary=Boundary(name=word)) for word in own if word != patch.lower()}
    if template.ball and template.varies_at_start("p"):
        found |= dict.fromkeys(_BLASTS, cue("ball", "part"))
    return {key_of(phrase): meaning for phrase, meaning in found.items()}


def mark_sources(sentence: list[Token], template: Template) -> None:
    """In "heater: 400 K" the heater is a boundary. In "a room with a heater" it only describes the case."""
    known = sources(template)
    for start, first in enumerate(sentence):
        _mark_heated_side(sentence[start : start + 3], sentence[start + 1 :])
        for phrase in (sentence[start : start + 2], [first]):
            key = key_of(" ".join(token.text for token in phrase))
            meaning = known.get(key) or known.get(key.removesuffix("s"))
            later = sentence[start + len(phrase) :][:_LOOK_AHEAD]
            is_free = not first.is_place and not first.has("filler")
            if meaning and is_free and _has_value(later) and not _is_in_passing(sentence[:start]):
                for token in phrase:
                    token.meaning = cue("filler")
                first.meaning = meaning
                break


def _mark_heated_side(phrase: list[Token], later: list[Token]) -> None:
    """ "Heated from below at 310 K" gives the bottom's temperature."""
    for length in (1, 3):
        said = _FROM_A_SIDE.fullmatch(" ".join(token.text for token in phrase[:length]))
        if said and _has_value(later[length - 1 :]):
            for token in phrase[:length]:
                token.meaning = cue("filler")
            side: Side = "bottom" if said[1].lower() == "below" else "top"
            phrase[0].meaning = Meaning(boundary=Boundary(side=side))


def _has_value(later: list[Token]) -> bool:
    for token in later:
        if token.quantity:
            return token.quantity.unit in ("", "K", "Pa", "m", "W/m^2")
        if not (token.is_glue or token.subjects or token.has("heats", "initial")):
            break
    return False


def _is_in_passing(earlier: list[Token]) -> bool:
    """As in "air around the heater at 300 K", and "depth charge at 300 K"."""
    lead = [token for token in earlier if token.text.lower() not in ("a", "an", "the")][-1:]
    return any(token.has("past", "scenery", "case") or token.text.lower() == "depth" for token in lead)
