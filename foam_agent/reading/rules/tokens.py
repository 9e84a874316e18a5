"""Cut a request into sentences of quantities and known phrases."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from foam_agent.errors import RefusedError
from foam_agent.problem.requirements import Region
from foam_agent.problem.units import Quantity, find_quantities, without_list_marks
from foam_agent.reading.rules.glossary import Meaning, Subject, cue, is_small_talk, key_of
from foam_agent.reading.rules.shorthand import STOP_OF_ABBREVIATION, in_full, subscript_of

MAX_SENTENCE_WORDS = 400
"""Rules compare a sentence's words with each other, so their time grows with its square."""

_LONGEST_PHRASE = 6
_PIECE = re.compile(
    r"\by\+|(?<![\w-])[-+][xyz]\b|\bi\.e\b"
    r"|\bfront ?[/+&] ?back\b|\bCp ?/ ?Cv\b|\bw/o?|\balpha\.\w+|\w+(?:['’](?:s|t|d|m|ve|ll|re)\b)?"
    r"|[<>]=|(?<=[\w)] )[*+](?= [\w(])|(?<=\w)[*+](?=\w)|[,;()\n!?&<>≤≥~≈^±%:@]|\.(?=\s|$)| [-–—] |—",
    re.IGNORECASE,
)
_WITHIN_PHRASE = re.compile(r"[-‐‑–_ \t]{0,3}")
_MARKS = {",": "comma", "-": "comma", "–": "comma", "—": "comma", "(": "open", ")": "close", ":": "colon"}
_ENDS = (".", ";", "!", "?", "\n")
_SOLVER = re.compile(r"(?!open)\w+foam", re.IGNORECASE)
_WRAPPED_LINE = re.compile(r"(?<=[a-z,])[ \t]*\r?\n(?=[ \t]*[a-z\d(])(?![ \t]*\d+[.)] )(?![^\n]{0,30}[:=])")
_WRAP_COLUMN = 60
_STRANGE_UNIT = re.compile(r"(?: ?(?!w/)[^\W\d]{1,3}\d?)?/[^\W\d]")
# What two words may spell by accident, such as "are a".
_ACCIDENTS = (
    "at", "as", "is", "an", "area", "into", "nut", "rest", "lx", "they", "them", "then", "there", "any",
    "top", "incompressible", "inflow", "solid", "up", "not", "non", "taken", "given", "apart", "gas", "tall",
)  # fmt: skip


@dataclass(eq=False)
class Token:
    start: int
    end: int
    text: str
    meaning: Meaning = field(default_factory=Meaning)
    quantity: Quantity | None = None
    region: Region | None = None
    used: bool = False
    """Whether a requirement accounts for it."""
    is_borrowed: bool = False
    """A copy of a word in the heading above."""
    is_assigned: bool = False
    """An equals sign follows, so the word names the next value and not the last."""

    def has(self, *cues: str) -> bool:
        return not self.meaning.cues.isdisjoint(cues)

    @property
    def subjects(self) -> tuple[Subject, ...]:
        return self.meaning.subjects

    @property
    def is_unknown(self) -> bool:
        return self.meaning == Meaning() and not self.quantity and not self.region

    @property
    def is_place(self) -> bool:
        return bool(self.meaning.boundary or self.region or self.has("initial", "rest", "there"))

    @property
    def is_glue(self) -> bool:
        """A word that carries nothing but grammar."""
        grammar = self.has("filler", "at", "is", "by", "to", "from", "colon", "open", "close", "surface")
        named = self.meaning.axis or self.meaning.phase or any(not each.weak for each in self.subjects)
        return grammar and not (self.is_place or named or self.meaning.condition)


def use(tokens: Iterable[Token]) -> None:
    for token in tokens:
        token.used = True


def sentences(text: str, lexicon: dict[str, Meaning]) -> list[list[Token]]:
    found: list[list[Token]] = [[]]
    for token in _phrases(without_list_marks(_unwrapped(text)), lexicon):
        if token.text in _ENDS:
            found.append([])
        else:
            found[-1].append(token)
        if len(found[-1]) > MAX_SENTENCE_WORDS:
            raise RefusedError(
                f"The rules read at most {MAX_SENTENCE_WORDS} words and marks in one sentence. "
                "Split it, or use a model (--model)."
            )
    return [sentence for sentence in found if sentence]


def _unwrapped(text: str) -> str:
    """The text with wrapped prose's line breaks and the stop of "max." as spaces. Positions stay."""

    def join(match: re.Match[str]) -> str:
        is_full = match.start() - text.rfind("\n", 0, match.start()) > _WRAP_COLUMN
        return " " * len(match[0]) if is_full else match[0]

    return _WRAPPED_LINE.sub(join, STOP_OF_ABBREVIATION.sub(lambda word: f"{word[0][:-1]} ", text))


def _pieces(text: str) -> Iterator[Token]:
    position = 0
    for quantity in (*find_quantities(text), None):
        for match in _PIECE.finditer(text, position, quantity.start if quantity else len(text)):
            yield Token(match.start(), match.end(), match[0].strip(" "))
        if quantity and quantity.doubt:
            raise RefusedError(f"{quantity.doubt}.")
        if quantity:
            yield Token(quantity.start, quantity.end, text[quantity.start : quantity.end], quantity=quantity)
            position = quantity.end


def _phrases(text: str, lexicon: dict[str, Meaning]) -> Iterator[Token]:
    pieces = [part for piece in _pieces(text) for part in _with_subscript_apart(piece, lexicon)]
    index = 0
    while index < len(pieces):
        token, length = _longest_phrase(text, pieces[index : index + _LONGEST_PHRASE], lexicon)
        index += length
        token.is_assigned = text[token.end : token.end + 3].lstrip().startswith("=")
        if token.quantity and _STRANGE_UNIT.match(text, token.end):
            token.meaning = cue("blocker")
        yield token


def _with_subscript_apart(piece: Token, lexicon: dict[str, Meaning]) -> list[Token]:
    """`T_floor` and `Uin` are two words each, unless the case has that name."""
    parts = subscript_of(piece.text)
    # `p_R` is no Prandtl number.
    if not parts or (key_of(piece.text) in lexicon and piece.text not in ("p_R", "P_R", "pR")):
        return [piece]
    symbol, start, owner = parts[0], piece.start + parts[1], parts[2]
    meaning = lexicon.get(key_of(owner))
    is_named = _look_up(symbol, lexicon, is_one_word=True)
    if not (
        meaning
        and is_named
        and ("_" in piece.text or meaning.boundary or owner in ("initial", "value", *"xyz"))
    ):
        return [piece]
    return [Token(piece.start, piece.start + len(symbol), symbol), Token(start, piece.end, owner, meaning)]


def _longest_phrase(text: str, pieces: list[Token], lexicon: dict[str, Meaning]) -> tuple[Token, int]:
    first, length = pieces[0], 1
    if first.meaning != Meaning():
        return first, 1
    while (
        length < len(pieces)
        and pieces[length].meaning == Meaning()
        and _WITHIN_PHRASE.fullmatch(text, pieces[length - 1].end, pieces[length].start)
    ):
        length += 1
    for count in range(length, 1 if first.quantity else 0, -1):
        phrase = text[first.start : pieces[count - 1].end]
        # "outlet 1 bar" and "nu 0" hold values, whatever patches and keywords the case has.
        last = pieces[count - 1]
        if count > 1 and "\n" in phrase:
            continue
        if (
            last.quantity
            and last.text.lower() != "one"
            and text[last.start - 1] == " "
            and not _is_label(text, last)
        ):
            continue
        if meaning := _look_up(phrase, lexicon, is_one_word=count == 1):
            return Token(first.start, last.end, phrase.strip(), meaning), count
    if first.text in _MARKS:
        first.meaning = cue(_MARKS[first.text])
    elif _SOLVER.fullmatch(first.text):
        first.meaning = Meaning(model=("solver", first.text))
    elif not first.quantity and is_small_talk(first.text):
        first.meaning = cue("filler")
    return first, 1


def _is_label(text: str, number: Token) -> bool:
    """Whether a bare number is followed by a value of its own, as in "outlet 2 at 1 bar"."""
    return number.text.isdigit() and bool(re.match(r" ?(?:at|is|to|:|=) ?[-\d(]", text[number.end :][:8]))


def _look_up(phrase: str, lexicon: dict[str, Meaning], *, is_one_word: bool) -> Meaning | None:
    key = key_of(phrase)
    if len(key) == 1:
        own, other = lexicon.get(key), lexicon.get(key.swapcase())
        if own and other and key.isascii():
            return replace(own, by_unit=other.subjects + other.symbols)
        return own or other
    if phrase == "SIMPLE":
        return lexicon["simplealgorithm"] if is_one_word else None
    is_keyword = key in lexicon and "takes_word" in lexicon[key].cues
    if not is_one_word and ((key in _ACCIDENTS and " " in phrase) or is_keyword):
        return None
    is_plural = len(key) > 3 and key.endswith("s") and not phrase[-2].isspace()
    singular = (
        lexicon.get(key.removesuffix("s")) or lexicon.get(key.removesuffix("'s")) if is_plural else None
    )
    found = lexicon.get(phrase) or lexicon.get(key) or singular
    if found or in_full(phrase) == phrase:
        return found
    return _look_up(in_full(phrase), lexicon, is_one_word=is_one_word)
