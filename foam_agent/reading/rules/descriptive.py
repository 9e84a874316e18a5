"""Words that could ask for something, where they only describe the case: "two inlets", "a porous section"."""

import re
from itertools import pairwise, takewhile

from foam_agent.openfoam.patches import words
from foam_agent.reading.rules.glossary import cue
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token

_PHASES = ("fluids", "liquids", "phases")
_WHOLES = ("box", "domain", "cube")
_RISING = ("plume", "convection", "flow", "flame", "rising", "rises", "air")
_OPENING = re.compile("inlet|intake|outlet|exhaust", re.IGNORECASE)
_IN_TURN = ("firstly", "second", "secondly", "third", "thirdly", "fourth", "fifth", "next", "last")
_LOOK_AHEAD = 3


def mark_descriptive(sentence: list[Token], template: Template) -> None:
    for index, token in enumerate(sentence):
        earlier, later = sentence[:index][::-1], sentence[index + 1 :]
        if _is_own_count(token, later, template):
            token.quantity, token.meaning = None, cue("filler")
            if later[0].is_place and all(each.has("comma", "with") for each in later[1:2]):
                # They are only counted, and head no list of the places that a value goes to.
                later[0].meaning = cue("filler")
        elif token.has("half") and token.text.lower() != "half" and _is_kind_of_part(earlier, later):
            token.meaning = cue("filler")
        elif token.meaning.condition == "cyclic" and _leads_to_a_whole(later):
            token.meaning = cue("kind")
        elif token.has("colon") and (_ends_a_title(earlier) or _starts_anew(earlier, later)):
            token.meaning = cue("comma")
        elif token.text.lower() == "above" and any(each.text.lower() in _RISING for each in earlier[:1]):
            token.meaning = cue("filler")
        elif token.meaning.fluid and any(each.text.lower() in ("type", "like") for each in later[:1]):
            token.meaning = cue("kind")
        elif not earlier and token.text.lower() in _IN_TURN and any(each.text == "," for each in later[:1]):
            token.meaning = cue("filler")
        elif _is_opening_in_passing(token, earlier, later):
            token.meaning = cue("scenery")


def _is_own_count(token: Token, later: list[Token], template: Template) -> bool:
    """Whether the template has just so many of what is counted. Any other count stays unread."""
    if not token.quantity or not token.quantity.spelled or token.quantity.unit:
        return False
    noun = next((each.text.lower() for each in later[:2] if each.text.lower().endswith("s")), "")
    if noun in _PHASES:
        return token.quantity.value == len(template.phases)
    if noun not in ("inlets", "outlets"):
        return False
    own = [patch for patch in template.patches if noun[:-1] in words(patch) and "wall" not in words(patch)]
    meshed = template.tutorial.patches if template.tutorial else ()
    return token.quantity.value == len([patch for patch in own if patch in meshed] or own)


def _is_kind_of_part(earlier: list[Token], later: list[Token]) -> bool:
    """A "porous section" is no place for a value, as a "left section" is. One that has a value stays."""
    is_qualified = any(
        (each.is_unknown or each.has("part", "kind", "case", "square")) and not each.is_place
        for each in earlier[:1]
    )
    return is_qualified and not any(each.quantity for each in later[:_LOOK_AHEAD])


def _leads_to_a_whole(later: list[Token]) -> bool:
    """As the first word of "periodic gas-filled box" does."""
    for token in later[:_LOOK_AHEAD]:
        if token.text.lower() in _WHOLES:
            return True
        if token.is_place or token.has("at", "and", "comma", "with", "is", "surface"):
            break
    return False


def _is_opening_in_passing(token: Token, earlier: list[Token], later: list[Token]) -> bool:
    """In "a car with an air intake, at 20 m/s" the speed is not the intake's."""
    boundary = token.meaning.boundary
    if not boundary or not _OPENING.search(f"{boundary.name} {boundary.role}"):
        return False
    is_added = any(
        one.has("with") and other.text.lower() in ("a", "an") for other, one in pairwise(earlier[:3])
    )
    return is_added and [each.text.lower() for each in later[:2]] == [",", "at"]


def _starts_anew(earlier: list[Token], later: list[Token]) -> bool:
    """After a description, the words up to the first number name a boundary or a share of their own."""
    if not any(each.has("kind", "case") for each in earlier) or any(each.quantity for each in earlier):
        return False
    own = list(takewhile(lambda token: not token.quantity and not token.has("comma", "and"), later))
    if any(each.meaning.boundary for each in own):
        return not earlier[0].is_place and not earlier[0].subjects
    is_share = any(each.meaning.model and each.meaning.model[0] == "species" for each in own)
    return is_share and not any(each.is_place and not each.has("stream") for each in earlier)


def _ends_a_title(earlier: list[Token]) -> bool:
    """What stands before the colon of "flow through the bend with simpleFoam: 2 kg/s" owns no value."""
    last = next((token for token in earlier if not token.has("close")), None)
    if not last:
        return False
    return bool(last.meaning.model and last.meaning.model[0] == "solver") or last.text.lower() in _PHASES
