"""Which of its meanings a word has beside its neighbours, by the patterns of context.toml."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from foam_agent.problem.requirements import Region
from foam_agent.problem.units import Quantity
from foam_agent.reading.rules.tokens import Token, first, having
from foam_agent.reading.rules.vocabulary import Lexicon, Meaning, classes_of, cue, data, glossary, key_of

Labels = frozenset[str]
_EDGE = frozenset(["$"])
_ORDINAL = re.compile(r"([1-9]\d{0,8})(?:st|nd|rd|th)", re.IGNORECASE)
_BOUNDS = ("<", "≤", "<=", "under", "below")


@dataclass(frozen=True)
class _Element:
    """One place in a pattern."""

    choices: tuple[tuple[Labels, Labels], ...]
    """The labels that a word must have, and those that it must not."""
    repeat: str

    @classmethod
    def parse(cls, text: str) -> "_Element":
        repeat = text[-1] if len(text) > 1 and text[-1] in "?*" else ""
        choices = [choice.split("&") for choice in text.removesuffix(repeat).split("|")]
        return cls(
            tuple(
                (frozenset(t for t in terms if t[0] != "!"), frozenset(t[1:] for t in terms if t[0] == "!"))
                for terms in choices
            ),
            repeat,
        )

    def fits(self, labels: Labels) -> bool:
        return any(needed <= labels and barred.isdisjoint(labels) for needed, barred in self.choices)


def _matches(elements: Sequence[_Element], words: Sequence[Labels]) -> bool:
    """Whether the words start with the pattern."""
    if not elements:
        return True
    element, rest = elements[0], elements[1:]
    for index, word in enumerate(words):
        if element.repeat and _matches(rest, words[index:]):
            return True
        if not element.fits(word):
            break
        if element.repeat != "*":
            return _matches(rest, words[1:])
    return False


@cache
def _patterns() -> list[tuple[list[_Element], _Element, list[_Element], str]]:
    """The words before, nearest first, the word itself, the words after, and what it then means."""
    found = []
    for pattern, meant in data("context")["patterns"].items():
        before, word, after = ([*map(_Element.parse, part.split())] for part in re.split(r"[][]", pattern))
        found.append((before[::-1], word[0], after, meant))
    return found


def _labels(token: Token) -> Labels:
    return frozenset(
        {token.word, *(["@letter"] if len(token.text) == 1 and token.text.isalpha() else [])}
        | {label if label[0] == "#" else f"@{label}" for label in token.labels}
        | {f"%{name}" for name in classes_of(token.word)}
    )


def in_context(sentence: list[Token], lexicon: Lexicon) -> list[Token]:
    """Each pattern sees the sentence as the vocabulary left it, so that none depends on another."""
    for index, token in enumerate(sentence):
        if index and sentence[index - 1].has("every") and (count := _ordinal(token)):
            token.meaning, token.number = Meaning(), Quantity(token.start, token.end, (count,), (count,))
        token.meaning = _beside_numbers(token, sentence[:index], sentence[index + 1 :], lexicon)
    words = [_EDGE, *map(_labels, sentence), _EDGE]
    for index, token in enumerate(sentence, 1):
        fitting = (
            meant
            for before, word, after, meant in _patterns()
            if word.fits(words[index])
            and _matches(before, words[index - 1 :: -1])
            and _matches(after, words[index + 1 :])
        )
        _take_meaning(token, next(fitting, "itself"), lexicon)
    for index, token in enumerate(sentence):
        _give_number(token, first(sentence[index + 1 :], ("glue",)))
    return _with_boxes(sentence)


def _ordinal(token: Token) -> float:
    digits = _ORDINAL.fullmatch(token.text)
    return float(digits[1] if digits else data("context")["ordinals"].get(token.word, 0))


def _beside_numbers(token: Token, earlier: list[Token], later: list[Token], lexicon: Lexicon) -> Meaning:
    """A symbol names a subject only before a number, and "wide" only after one."""
    meaning = token.meaning
    if number := first((each for each in later[:4] if not each.says(*_BOUNDS)), ("glue",)).number:
        # In "hot side 45 °C" the side is no length.
        if not meaning.cues or any(each.takes(number.unit) for each in meaning.symbols):
            meaning = replace(meaning, subjects=meaning.subjects + meaning.symbols)
        # The unit of "t = 300 K" says that the letter's case is a slip.
        other = lexicon.get(token.text.swapcase(), Meaning()) if len(token.text) == 1 else Meaning()
        if number.unit and token.text.isascii() and not any(s.takes(number.unit) for s in meaning.subjects):
            fitting = tuple(s for s in other.subjects + other.symbols if number.unit in (s.units or ()))
            meaning = replace(meaning, subjects=fitting or meaning.subjects)
    if meaning.after and having(earlier[-1:], "#"):
        meaning = replace(meaning, subjects=meaning.after + meaning.subjects, boundary=None)
    return meaning


def _take_meaning(token: Token, meant: str, lexicon: Lexicon) -> None:
    cues = cue(*re.findall(r"@([\w.]+)", meant))
    if meant == "plain":
        token.meaning = glossary().get(key_of(token.text), cue("unknown"))
    elif meant == "no boundary":
        token.meaning = replace(token.meaning, boundary=None) | cue("filler")
    elif meant.startswith("+"):
        token.meaning |= cues
    elif meant != "itself":
        token.number = None
        token.meaning = cues if cues.cues else lexicon.get(key_of(meant), cue("blocker"))


def _give_number(token: Token, following: Token) -> None:
    """ "Room temperature" is a value, unless one follows."""
    if token.meaning.constant:
        subject, value = token.meaning.constant
        unit = next(iter(subject.units or ()), "")
        token.meaning = replace(token.meaning, subjects=(subject,))
        if unit in ("K", "Pa") and following.has(f"#{unit}"):
            token.meaning = Meaning(subjects=(subject,))
        else:
            token.number = Quantity(token.start, token.end, (value,), (value,), unit=unit)


def _with_boxes(sentence: list[Token]) -> list[Token]:
    """Fold two corners, or a range along each axis, into one token."""
    if having(sentence, "output", "show", "report"):
        return sentence
    for index, token in enumerate(sentence):
        earlier = sentence[:index][::-1]
        if not token.has("#point", "#range") or not (box := _box_from(token, earlier, sentence[index + 1 :])):
            continue
        region, parts = box
        folded = replace(parts[0], end=parts[-1].end, meaning=Meaning(region=region), number=None)
        for noun in having(earlier, "box", "column"):
            noun.meaning = cue("filler")
        rest = _with_boxes(sentence[sentence.index(parts[-1]) + 1 :])
        return [*sentence[: sentence.index(parts[0])], folded, *rest]
    return sentence


def _box_from(token: Token, earlier: list[Token], later: list[Token]) -> tuple[Region, list[Token]] | None:
    lead = first(earlier, ("from", "colon"))
    parts = [lead, token, *(each for each in later if not each.has("comma", "and", "from", "to", "colon"))]
    numbers = [list(each.number.values) for each in parts[1:6:2] if each.number]
    if [each.text for each in parts[:6:2]] == [*"xyz"] and len(having(parts[1:6:2], "#range")) == 3:
        # The ranges of the domain are its sizes.
        whole = first(having(earlier, "domain", "vessel"), ("box",))
        is_part = having(earlier + later, "phase") and not whole
        low, high = map(list, zip(*numbers, strict=True))
        return (Region(low=low, high=high), parts[:6]) if is_part else None
    is_bounded = lead.says("min", "minimum") and first(parts[2:]).says("max", "maximum")
    corners = parts[:4] if is_bounded else parts[1:3]
    points = [list(each.number.values) for each in having(corners, "#point") if each.number]
    is_value = any(each.kind != "extent" for each in first(earlier[is_bounded:], ("glue",)).subjects)
    return (Region(low=points[0], high=points[1]), corners) if len(points) == 2 and not is_value else None
