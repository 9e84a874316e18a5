"""Turn the many ways of saying a thing into the plain one, by the patterns of `phrasings.toml`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import pairwise

from foam_agent.problem.unit_names import dimensions_of
from foam_agent.problem.units import Quantity
from foam_agent.reading.problem.tokens import ADJECTIVE, Token
from foam_agent.reading.problem.vocabulary import stem, vocabulary, words_of
from foam_agent.reading.rules.vocabulary import data as table

_COUNTS = {"": (1, 1), "?": (0, 1), "*": (0, 12), "+": (1, 12)}
_SLOT = re.compile(r"(.+?)([?*+]?)")
_EDGE = frozenset({"^", "END"})
_SETTLED = "settled"
"""Of a word that is found to matter. No later pattern may take it for a harmless one."""

Marks = frozenset[str]


@dataclass(frozen=True)
class _Slot:
    wanted: Marks
    barred: Marks
    least: int
    most: int

    def fits(self, marks: Marks) -> bool:
        return not self.wanted.isdisjoint(marks) and self.barred.isdisjoint(marks)


@dataclass(frozen=True)
class Phrasing:
    slots: tuple[_Slot, ...]
    edits: tuple[tuple[int, int, tuple[str, ...]], ...]
    """From which slot up to which, and the words that take their place."""
    needs: tuple[Marks, ...]
    unless: Marks


def _marks_named(choices: list[str], classes: dict[str, str]) -> Marks:
    found: set[str] = set()
    for one in choices:
        if one.startswith("$"):
            found |= _marks_named(classes[one[1:]].split(), classes)
        else:
            found.add(f"~{stem(one[1:])}" if one.startswith("~") else one)
    return frozenset(found)


@cache
def _sentence_marks() -> dict[str, Marks]:
    data = table("phrasings", "problem")
    return {name: _marks_named(signs.split(), data["classes"]) for name, signs in data["sentences"].items()}


@cache
def phrasings() -> list[Phrasing]:
    data = table("phrasings", "problem")

    def marks(choices: list[str]) -> Marks:
        return _marks_named(choices, data["classes"])

    def slot(text: str) -> _Slot:
        choices, count = _SLOT.fullmatch(text).groups()  # type: ignore[union-attr]
        wanted, *barred = choices.split("!")
        return _Slot(marks((wanted or "_").split("|")), marks(barred), *_COUNTS[count])

    def phrasing(line: str) -> Phrasing:
        pattern, *conditions = re.split(r" (?=(?:IF|UNLESS) )", line)
        slots: list[_Slot] = []
        edits = []
        for index, part in enumerate(re.split("[{}]", pattern)):
            old, _, new = part.partition(">")
            if index % 2:
                edits.append((len(slots), len(slots) + len(old.split()), tuple(new.split())))
            slots += map(slot, old.split())
        named = [(word, marks(choices.split("|"))) for word, choices in map(str.split, conditions)]
        needs = [one.wanted for one in slots if one.least] + [one for word, one in named if word == "IF"]
        unless = frozenset().union(*(one for word, one in named if word == "UNLESS"))
        return Phrasing(tuple(slots), tuple(edits), tuple(needs), unless)

    lines = (line.strip() for text in data["phrasings"].values() for line in text.splitlines())
    return [phrasing(line) for line in lines if line and not line.startswith("//")]


@lru_cache(maxsize=20_000)
def _marks_of(kind: str, meaning: str, written: str, number: Quantity | None, tags: Marks) -> Marks:
    if kind == "stop":
        return _EDGE | {"@stop", "QUESTION" if meaning == "?" else "@stop"}
    word = "" if _SETTLED in tags else "_".join(words_of(written))
    marks = {word, f"~{stem(word)}", f"@{kind}", "__", *(f"@{kind}.{one}" for one in meaning.split())}
    marks |= {*(_EDGE if kind == "pause" else "_"), *(f"={tag}" for tag in tags)}
    if number:
        unit = f"#{number.unit or 'bare'}"
        marks |= {"#", unit, f"{unit}:{number.shape}", "#whole" if written.isdigit() else unit}
    return frozenset(marks | ({"ADJECTIVE"} if ADJECTIVE.fullmatch(word) else set()))


def rephrased(tokens: list[Token], text: str) -> list[Token]:
    """A number or an unlisted word that is taken out leaves a `background` token."""
    first = Token("stop", "", 0, 0)
    tokens, passed = [first, *tokens, Token("stop", "", len(text), len(text))], []
    marks, present = _marked(tokens, text)
    for phrasing in phrasings():
        if not phrasing.unless.isdisjoint(present) or any(map(present.isdisjoint, phrasing.needs)):
            continue
        at = 0
        while at < len(tokens):
            if not (bounds := next(_matches(phrasing.slots, marks, at), None)):
                at += 1
                continue
            after = len(tokens) - bounds[-1] + ("END" in marks[bounds[-1] - 1] and bounds[-1] > at + 1)
            for start, end, words in phrasing.edits[::-1]:
                passed += _edit(tokens, bounds[start], bounds[end], words, text)
            marks, present = _marked(tokens, text)
            at = len(tokens) - after
    return [*passed, *tokens[1:-1]]


def _marked(tokens: list[Token], text: str) -> tuple[list[Marks], Marks]:
    """What each token matches, and what the request as a whole does."""
    marks = [
        _marks_of(one.kind, one.meaning, text[one.start : one.end], one.number, one.tags) for one in tokens
    ]
    marks[0] |= {"START"}
    shapes = _sentence_marks()["GEOMETRIC"]
    first_shape = next((at for at, own in enumerate(marks) if not shapes.isdisjoint(own)), 0)
    first_value = next((at for at, one in enumerate(tokens) if one.number), len(tokens))
    for start, end in pairwise(at for at, token in enumerate(tokens) if token.kind == "stop"):
        own = frozenset().union(*marks[start + 1 : end + 1])
        shared = {"UN" * signs.isdisjoint(own) + name for name, signs in _sentence_marks().items()}
        shared |= {"OPENING"} if end < first_value or start < first_shape else set()
        marks[start + 1 : end] = [one | shared for one in marks[start + 1 : end]]
    fluids = {token.meaning for token in tokens if token.kind == "fluid"}
    return marks, frozenset({"FLUIDS"} if len(fluids) > 1 else ()).union(*marks)


def _matches(slots: tuple[_Slot, ...], marks: list[Marks], at: int) -> Iterator[list[int]]:
    """Where each slot starts, and where the last one ends. The longest comes first."""
    if not slots:
        yield [at]
        return
    slot, count = slots[0], 0
    while count < slot.most and at + count < len(marks) and slot.fits(marks[at + count]):
        count += 1
    for taken in range(count, slot.least - 1, -1):
        yield from ([at, *rest] for rest in _matches(slots[1:], marks, at + taken))


def _edit(tokens: list[Token], start: int, end: int, words: tuple[str, ...], text: str) -> list[Token]:
    old = tokens[start:end]
    if words and words[0].startswith("="):
        stems = {stem(text[one.start : one.end]) for one in old if words[0].startswith("==")}
        for token in tokens:
            if token in old or stem(text[token.start : token.end]) in stems:
                token.tags |= {words[0].lstrip("=")}
        return []
    span = (old[0].start, old[-1].end) if old else (tokens[start - 1].end,) * 2
    if words and words[0][0] in "*/":
        _work_out(tokens, start, end, words[0])
        return []
    tags = frozenset({_SETTLED} if words[:1] and words[0].startswith("@unknown") else ())
    tokens[start:end] = [Token(*sense, *span, tags=tags) for word in words for sense in senses_of(word)]
    gone = [one for one in old if not words and (one.number or one.kind in ("unlisted", "relation"))]
    return [Token("background", "", one.start, one.end) for one in gone]


def _work_out(tokens: list[Token], start: int, end: int, operation: str) -> None:
    """As in "3 m high and twice as wide" and "5 litres in 20 s". Both start from the number before."""
    base = next(one for one in tokens[start - 1 :: -1] if one.number)
    stated = [one.number.value for one in tokens[start:end] if one.number]
    number, operand = base.number, float(operation[1:] or stated[0])
    assert number
    if number.shape != "scalar" or base.meaning or operand <= 0:
        return
    if operation == "/":
        unit = f"{number.unit}/s"
        rate = replace(number, values=(number.value / operand,), unit=unit, dimensions=dimensions_of(unit))
        base.number, base.end, tokens[start:end] = rate, tokens[end - 1].end, []
    else:
        product = replace(number, values=(number.value * operand,))
        tokens[start:end] = [Token("number", "", tokens[start].start, tokens[end - 1].end, product)]


def senses_of(word: str) -> tuple[tuple[str, str], ...]:
    if word.startswith("@"):
        return ((word[1:].partition(".")[0], word.partition(".")[2]),)
    return (("pause", word),) if word == "," else vocabulary().senses[words_of(word.replace("_", " "))]
