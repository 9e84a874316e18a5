"""Words whose sense depends on their neighbours: "drop" as a verb, "finer" beside the number itself."""

from foam_agent.reasoning.rules.glossary import cue
from foam_agent.reasoning.rules.tokens import Token

_VERBS_OF_CHANGE = (
    "bump",
    "drop",
    "lower",
    "cut",
    "push",
    "bring",
    "dial",
    "crank",
    "shorten",
    "extend",
    "coarsen",
)
_OBJECTS = ("the", "it", "its", "that")
_COMPARED = {
    "finer": "", "coarser": "", "faster": "m/s", "slower": "m/s", "quicker": "m/s", "hotter": "K",
    "warmer": "K", "colder": "K", "cooler": "K", "denser": "kg/m^3", "heavier": "kg/m^3",
    "lighter": "kg/m^3", "wider": "m", "taller": "m", "narrower": "m", "stiffer": "Pa",
}  # fmt: skip
_OF_ANY_SIZE = ("higher", "larger", "bigger", "smaller", "longer", "shorter", "stronger", "weaker")
_USUAL_LENGTHS = ("side", "side length", "edge length", "width", "diameter")
_RELATIVE = ("by", "than", "times", "twice", "factor")


def mark_verbs(sentence: list[Token]) -> None:
    for index, token in enumerate(sentence):
        word, later = token.text.lower(), sentence[index + 1 :]
        value = next((each for each in later if each.quantity), None)
        between = later[: later.index(value)] if value else []
        if (
            word in _VERBS_OF_CHANGE
            and between
            and between[0].text.lower() in _OBJECTS
            and between[-1].has("to")
        ):
            token.meaning = cue("change", "shift")
        elif any(each.key == "start" for each in token.subjects) and value and value.quantity:
            # "Start the metal at 20 °C" gives no time.
            is_state = value.quantity.unit in ("K", "Pa")
            if is_state and not any(each.is_place or each.has("comma", "and", "with") for each in between):
                token.meaning = cue("initial")
        elif (
            token.has("plate") and index and (side := sentence[index - 1].meaning.boundary) and not side.role
        ):
            token.meaning = cue("surface")


def mark_basis(sentence: list[Token]) -> None:
    """ "Re based on the side" names the length that the ledger takes anyway. Any other stays unread."""
    for index, token in enumerate(sentence):
        following = [
            each for each in sentence[index + 2 : index + 6] if not each.is_glue or each.has("surface")
        ]
        if token.text.lower() == "based" and any(
            each.text.lower() in _USUAL_LENGTHS for each in following[:2]
        ):
            token.meaning = cue("comma")
            sentence[index + 1].meaning = cue("filler")


def mark_comparisons(sentence: list[Token]) -> None:
    """In "a finer mesh, 60 x 60" the number is the value itself. In "2 m/s faster" it is not."""
    if any(token.text.lower() in _RELATIVE for token in sentence):
        return
    for index, token in enumerate(sentence):
        word = token.text.lower()
        if (word not in _COMPARED and word not in _OF_ANY_SIZE) or (index and sentence[index - 1].quantity):
            continue
        value = next((each for each in sentence[index + 1 :] if each.quantity), None)
        if not value or not value.quantity or value.quantity.unit == "1":
            continue
        between = sentence[index + 1 : sentence.index(value)]
        named = [each for each in between if any(not subject.weak for subject in each.subjects)]
        is_one_phrase = not any(each.has("and", "comma") for each in between[:-1]) and len(named) == 1
        is_its_value = _COMPARED.get(word) == value.quantity.unit and (
            bool(value.quantity.unit) or value.quantity.shape == "product" or _counts_cells(sentence, value)
        )
        if is_its_value or (word in _OF_ANY_SIZE and is_one_phrase and between[0] in named):
            token.meaning = cue("filler")


def _counts_cells(sentence: list[Token], value: Token) -> bool:
    following = sentence[sentence.index(value) + 1 :][:1]
    return any(subject.key == "cells" for token in following for subject in token.subjects)
