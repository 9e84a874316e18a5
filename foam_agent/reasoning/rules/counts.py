"""Counts of cells that are told apart by their way: "150 cells along it and 40 across"."""

from foam_agent.reasoning.rules.glossary import Meaning, cue, subjects
from foam_agent.reasoning.rules.template import Template
from foam_agent.reasoning.rules.tokens import Token

_WAYS = {
    "along": "along", "long": "along", "lengthwise": "along", "lengthways": "along", "axially": "along",
    "axial": "along", "streamwise": "along", "horizontally": "level", "horizontal": "level",
    "up": "up", "down": "up", "high": "up", "tall": "up", "vertically": "up", "vertical": "up",
    "across": "across", "wide": "across", "crosswise": "across", "transverse": "across",
}  # fmt: skip
_OF_SIDES = {"length": "along", "height": "up", "width": "across", "thickness": "across", "gap": "across"}
_LEADS = ("along", "across", "over", "in", "through", "on", "for", "up")
_ARTICLES = ("the", "its")
_CONDUITS = ("channel", "duct", "pipe", "tube", "beam", "gap", "flow", "stream")


def mark_counts(sentence: list[Token], template: Template) -> None:
    """In a sentence on cells, each bare whole number that a way follows is the count along that axis."""
    if not any(map(_names_cells, sentence)):
        return
    found = [
        (token, *way)
        for index, token in enumerate(sentence)
        if _is_count(token) and (way := _way(sentence[index + 1 : index + 6]))
    ]
    ways = [way for _, way, _ in found]
    for number, way, words in found:
        is_beside_cells = any(map(_names_cells, sentence[sentence.index(number) + 1 :][:1]))
        axis = _axis(way, ways, words, template)
        if not axis or not (is_beside_cells or len(found) > 1 or _follows_a_count(number, sentence)):
            continue
        for word in words:
            word.meaning = cue("filler")
        words[0].meaning = Meaning(
            axis=axis, subjects=() if is_beside_cells else (subjects()["cells.cells"],)
        )


def _names_cells(token: Token) -> bool:
    return any(subject.kind == "cells" for subject in token.subjects)


def _is_count(token: Token) -> bool:
    number = token.quantity
    return bool(number and number.shape == "scalar" and not number.unit and number.value.is_integer())


def _follows_a_count(number: Token, sentence: list[Token]) -> bool:
    earlier = sentence[: sentence.index(number)]
    last = next((index for index in range(len(earlier))[::-1] if earlier[index].quantity), None)
    return last is not None and any(map(_names_cells, earlier[last + 1 :][:1]))


def _way(following: list[Token]) -> tuple[str, list[Token]] | None:
    """The way that these words open with, and the words that say it."""
    tokens = following[1:] if following and _names_cells(following[0]) else following
    words = [token.text.lower() for token in tokens] + [""] * 3
    if (side := words[0].rpartition(" ")[2]) != words[0] and side in _OF_SIDES:
        return _OF_SIDES[side], tokens[:1]
    last = 2 if words[1] in _ARTICLES else 1
    if words[0] in _LEADS and words[last] in _OF_SIDES:
        return _OF_SIDES[words[last]], tokens[: last + 1]
    if words[0] not in _WAYS:
        return None
    if words[last] in ("it", *_CONDUITS) or (words[last] and tokens[last].has("vessel")):
        return _WAYS[words[0]], tokens[: last + 1]
    ends = not words[1] or tokens[1].has("comma", "and", "with", "by", "close") or tokens[1].quantity
    return (_WAYS[words[0]], tokens[:1]) if ends else None


def _axis(way: str, ways: list[str], words: list[Token], template: Template) -> str:
    """Empty where it is not sure: a lone "across" may mean each side, and in 3D either of two."""
    if way != "across":
        return "+up" if way == "up" else "+x"
    if "along" in ways and "up" in ways:
        return "+z" if template.vertical == "y" else "+y"
    if "along" in ways or "level" in ways or words[-1].text.lower() in _CONDUITS:
        return "+y" if template.is_flat else ""
    return "+x" if "up" in ways else ""
