"""Words whose sense depends on their neighbours: "drop" as a verb, "finer" beside the number itself."""

from itertools import pairwise, takewhile

from foam_agent.reading.rules.glossary import Meaning, cue, effect_of, subjects
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token

_VERBS_OF_CHANGE = (
    "bump", "drop", "lower", "cut", "push", "bring", "dial", "crank", "shorten", "extend", "coarsen",
    "lengthen", "prolong", "shrink", "enlarge", "widen", "narrow", "knock", "trim", "tighten", "loosen",
    "ease", "halve", "double", "triple", "thicken", "stiffen", "soften", "strengthen", "weaken", "slow",
)  # fmt: skip
_VERBS_OF_EXCHANGE = ("swap", "replace", "replacing")
_WHOLE_CASE = ("flow", "solution", "simulation", "case", "calculation", "computation", "solver", "state")
_OBJECTS = ("the", "it", "its", "that")
_COMPARED = {
    "finer": "", "coarser": "", "faster": "m/s", "slower": "m/s", "quicker": "m/s", "hotter": "K",
    "warmer": "K", "colder": "K", "cooler": "K", "denser": "kg/m^3", "heavier": "kg/m^3",
    "lighter": "kg/m^3", "wider": "m", "taller": "m", "narrower": "m", "stiffer": "Pa", "softer": "Pa",
    "gentler": "m/s", "brisker": "m/s", "swifter": "m/s", "milder": "K", "deeper": "m", "shallower": "m",
    "thicker": "m^2/s", "thinner": "m^2/s", "runnier": "m^2/s",
}  # fmt: skip
_OF_ANY_SIZE = (
    "higher",
    "larger",
    "bigger",
    "smaller",
    "longer",
    "shorter",
    "stronger",
    "weaker",
    "greater",
    "tighter",
    "looser",
)
_USUAL_LENGTHS = ("side", "side length", "edge length", "width", "diameter")
_THRESHOLDS = ("point", "threshold")
_OTHER_QUANTITIES = (
    ("specific", "gravity"),
    ("length", "scale"),
    ("time", "scale"),
    ("velocity", "scale"),
    ("bulk", "density"),
)
_LEAVING = ("leaves", "leaving", "exits", "exiting")
_SOURCES = ("burner", "pool", "fuel nozzle")
_RELATIVE = ("by", "than", "times", "twice", "factor")


def mark_verbs(sentence: list[Token]) -> None:
    for index, token in enumerate(sentence):
        word, later = token.text.lower(), sentence[index + 1 :]
        value = next((each for each in later if each.quantity), None)
        between = later[: later.index(value)] if value else []
        if word in _VERBS_OF_CHANGE and value and _leads_to(between, value):
            token.meaning = cue("change", "shift")
        elif value and (effect := _effect(token, between, value)):
            token.meaning = cue(effect)
        elif word in _VERBS_OF_EXCHANGE and _names_nothing_old(later):
            token.meaning = cue("filler")
        elif any(each.key == "start" for each in token.subjects) and value and value.quantity:
            # "Start the metal at 20 °C" gives no time.
            is_state = value.quantity.unit in ("K", "Pa")
            owners = {each.key for earlier in sentence[:index][-1:] for each in earlier.subjects}
            is_state |= value.quantity.unit != "s" and not owners.isdisjoint(("k", "epsilon", "omega", "nut"))
            if is_state and not any(each.is_place or each.has("comma", "and", "with") for each in between):
                token.meaning = cue("initial")


def mark_homonyms(sentence: list[Token]) -> None:
    """ "Off a wall" denies nothing, a "stationary flow" is steady, and a "top plate" is a boundary."""
    for first, second in pairwise(sentence):
        word, following = first.text.lower(), second.text.lower()
        if word == "off" and following in ("a", "an"):
            first.meaning = cue("filler")
        elif word == "stationary" and _is_whole_case(second):
            first.meaning = Meaning(model=("time", "steady"))
        elif following == "round" and word.startswith(("flow", "blow", "wind", "stream")):
            second.text, second.meaning = "around", cue("past")
        elif word == "or" and (
            second.has("until") or any(each.kind == "residual" for each in second.subjects)
        ):
            # A steady run ends at its last iteration or on convergence, whichever comes first.
            first.meaning = (
                cue("comma") if _is_on_convergence(sentence[sentence.index(second) :]) else first.meaning
            )
        elif following == "fixed" and _ends_on_a_boundary(second, sentence):
            second.meaning = Meaning(condition="noSlip U")
        elif following == "tops" and any(each.key == "cells" for each in first.subjects):
            second.meaning = cue("at_most")
        elif word in _LEAVING and _is_source(sentence[sentence.index(second) :]):
            first.meaning = cue("filler")
        elif following == "rectangle" and _is_what_holds_the_flow(sentence[: sentence.index(second)]):
            second.text, second.meaning = "domain", Meaning(subjects=(subjects()["extent.size"],))
        elif second.has("plate") and first.meaning.boundary and not first.meaning.boundary.role:
            second.meaning = cue("surface")


def _is_source(later: list[Token]) -> bool:
    """What "leaves the burner" comes into the domain."""
    noun = next((token for token in later if not token.is_glue), None)
    boundary = noun.meaning.boundary if noun else None
    return bool(noun and boundary and noun.has("stream") and noun.text.lower() in _SOURCES)


def _is_what_holds_the_flow(earlier: list[Token]) -> bool:
    """Whether "on a" or "in a" comes last, in a sentence that has put no fluid anywhere."""
    words = [token.text.lower() for token in earlier if not token.meaning.model]
    has_contents = any(token.quantity or token.meaning.phase or token.is_place for token in earlier)
    return words[-2:] in (["on", "a"], ["in", "a"]) and not has_contents


def mark_inclusions(sentence: list[Token]) -> None:
    """ "The walls, the cylinder included, are" says what "the walls and the cylinder are" does."""
    said = [token for token in sentence if token.text.lower() != "the"]
    for whole, opening, part, word, closing in zip(*(said[at:] for at in range(5)), strict=False):
        is_aside = opening.has("comma") and closing.has("comma") and word.text.lower() == "included"
        if is_aside and whole.meaning.boundary and part.meaning.boundary:
            opening.meaning, closing.meaning = cue("and"), cue("filler")


def mark_exceptions(sentence: list[Token]) -> None:
    """ "Everything is air except for water in this box" gives air to the rest."""
    words = [token.text.lower() for token in sentence]
    if "except" not in words:
        return
    index = words.index("except")
    wholes = [token for token in sentence[:index] if token.text.lower() in ("everything", "everywhere")]
    excepted = next((token for token in sentence[index + 1 :] if not token.is_glue), None)
    if (
        wholes
        and excepted
        and excepted.has("own_phase")
        and any(t.has("own_phase") for t in sentence[:index])
    ):
        wholes[0].meaning, sentence[index].meaning = cue("rest"), cue("comma")


def mark_totals(sentence: list[Token], template: Template) -> None:
    """A total temperature is not the one that a fixed value sets."""
    if any(template.condition("T", patch) == "totalTemperature" for patch in template.patches):
        return
    for first, second in pairwise(sentence):
        if first.text.lower() == "total" and any(each.key == "T" for each in second.subjects):
            first.meaning = cue("blocker")


def mark_thresholds(sentence: list[Token]) -> None:
    """A "flash point" of 400 K is no temperature of the case, nor a "length scale" one of its sizes."""
    for first, second in pairwise(sentence):
        pair = (first.text.lower(), second.text.lower())
        if (
            (first.is_unknown or first.has("case", "kind")) and pair[1] in _THRESHOLDS
        ) or pair in _OTHER_QUANTITIES:
            later = sentence[sentence.index(second) + 1 :]
            value = next((token for token in later if not token.is_glue), None)
            second.meaning = cue("blocker") if value and value.quantity else second.meaning


def _is_on_convergence(tokens: list[Token]) -> bool:
    return any(token.text.lower().startswith(("converge", "residual")) for token in tokens[:3])


def _leads_to(between: list[Token], value: Token) -> bool:
    """Whether an object and its new value follow: "the lid to 2", "nu from 0.01 to 0.02"."""
    if not between or not (between[0].text.lower() in _OBJECTS or between[0].subjects):
        return False
    is_range = bool(value.quantity and value.quantity.shape == "range") and between[-1].has("from")
    # In "lower temperature set to 300 K" it is the lower boundary's.
    return is_range or (between[-1].has("to") and (not between[0].subjects or len(between) == 2))


def _effect(verb: Token, between: list[Token], value: Token) -> str:
    """The cue for a verb that only says how a value in this unit comes about: "chill it to 5 °C"."""
    has_object = bool(between) and between[0].text.lower() in _OBJECTS
    is_free = verb.is_unknown or (
        verb.meaning.output and has_object and any(each.is_place for each in between)
    )
    if not is_free or not value.quantity or any(each.has("comma", "and") for each in between):
        return ""
    return effect_of(verb.text, value.quantity.unit)


def _names_nothing_old(later: list[Token]) -> bool:
    """ "Swap the model for" goes on with what is wanted, and not with what is to go."""
    old = list(takewhile(lambda token: token.text.lower() not in ("for", "with", "by", "to"), later))
    return len(old) < len(later) and all(token.is_glue for token in old)


def _ends_on_a_boundary(word: Token, sentence: list[Token]) -> bool:
    """As in "the top wall is fixed", where no value follows."""
    index = sentence.index(word)
    subject = next((token for token in sentence[:index][::-1] if not token.is_glue), None)
    is_last = all(token.has("comma", "and") for token in sentence[index + 1 : index + 2])
    return is_last and bool(subject and subject.meaning.boundary)


def _is_whole_case(token: Token) -> bool:
    is_named = token.has("case", "kind") and not (token.is_place or token.has("part", "vessel"))
    return is_named or token.text.lower() in _WHOLE_CASE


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
        if word in ("more", "less") and _introduces_values(sentence[index + 1 : index + 5]):
            token.meaning = cue("filler")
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
        is_its_value |= word in _OF_ANY_SIZE and value.quantity.shape == "product"
        if is_its_value or (word in _OF_ANY_SIZE and is_one_phrase and between[0] in named):
            token.meaning = cue("filler")


def _introduces_values(following: list[Token]) -> bool:
    """As "more viscous: 20 cSt" does."""
    value = next((index for index, each in enumerate(following) if each.quantity), 0)
    return value > 1 and following[value - 1].has("colon", "comma", "open")


def _counts_cells(sentence: list[Token], value: Token) -> bool:
    following = sentence[sentence.index(value) + 1 :][:1]
    return any(subject.key == "cells" for token in following for subject in token.subjects)
