"""Cut a request into sentences of numbers and known phrases. Every word and mark belongs to one token."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from foam_agent.errors import RefusedError
from foam_agent.problem.units import Quantity, find_quantities
from foam_agent.reading.rules.vocabulary import (
    Lexicon,
    Meaning,
    Subject,
    classes_of,
    cue,
    data,
    in_full,
    is_small_talk,
    key_of,
    subjects,
)

MAX_SENTENCE_WORDS = 400
"""Rules compare a sentence's words with each other, so their time grows with its square."""

_LONGEST_PHRASE = 6
_PIECE = re.compile(
    r"\by\+|(?<![\w-])[-+][xyz]\b|\bi\.e\b|\bdiv\(\w*phi, ?U\)"
    r"|\bfront ?[/+&] ?back\b|\bCp ?/ ?Cv\b|\bw/o?|\balpha\.\w+|\w+(?:['’](?:s|t|d|m|ve|ll|re)\b)?"
    r"|[<>]=|[-=]{1,2}>|→"
    r"|(?<=[\w)] )[*+](?= [\w(])|(?<=\w)[*+](?=\w)|[,;()\n!?&<>≤≥~≈^±%:@]|\.(?=\s|$)| [-–—] |—",
    re.IGNORECASE,
)
_WITHIN_PHRASE = re.compile(r"[-‐‑–_ \t]{0,3}")
_MARKS = {",": "comma", "-": "comma", "–": "comma", "—": "comma", "(": "open", ")": "close", ":": "colon"}
_ENDS = (".", ";", "!", "?", "\n")
_STRANGE_UNIT = re.compile(r"(?: ?(?!w/)[^\W\d]{1,3}\d?)?/[^\W\d]")
_INTERVAL = re.compile(r" ?(?:(?:≤|<=?) ?(?P<of>[txyz]) ?(?:≤|<=?)|-{1,2}>|→) ?")
_SUBSCRIPTED = re.compile(r"([^\W_]+)_(\w+)|([UVTPup])(\w\w+)|(T)([hcwHCLR])|(p)([LR])|(U)([xyz])")


@dataclass(eq=False)
class Token:
    """`Token()` stands for a word that is not there. It is false, and has no meaning."""

    request: str = field(default="", repr=False)
    start: int = 0
    end: int = 0
    meaning: Meaning = field(default_factory=Meaning)
    number: Quantity | None = None
    used: bool = False
    """Whether a requirement accounts for it."""
    is_borrowed: bool = False
    """A copy of a word in the heading above."""

    def __bool__(self) -> bool:
        return self.end > self.start

    @property
    def text(self) -> str:
        return self.request[self.start : self.end].strip()

    @property
    def word(self) -> str:
        """As context.toml spells it."""
        return re.sub(r"[\s-]+", "_", self.text.lower())

    @property
    def subjects(self) -> tuple[Subject, ...]:
        return self.meaning.subjects

    @property
    def labels(self) -> frozenset[str]:
        return self.meaning.labels | _labels_of(self.number) if self.number else self.meaning.labels

    def has(self, *labels: str) -> bool:
        return not self.labels.isdisjoint(labels)

    def says(self, *words: str) -> bool:
        return self.text.lower() in words

    def is_a(self, *classes: str) -> bool:
        return not classes_of(self.word).isdisjoint(classes)


@lru_cache(maxsize=1024)
def _labels_of(number: Quantity) -> frozenset[str]:
    """`#`, and `#m/s` or `#bare`, `#product`, `#count` and so on."""
    holds = {
        "": True,
        number.unit or "bare": True,
        number.shape: True,
        "spelled": number.spelled,
        "count": number.shape == "scalar" and not number.unit and number.value.is_integer(),
        "point": number.shape == "vector" and number.unit in ("", "m"),
    }
    return frozenset(f"#{label}" for label, is_so in holds.items() if is_so)


def use(tokens: Iterable[Token]) -> None:
    for token in tokens:
        token.used = True


def having(tokens: Iterable[Token], *labels: str) -> list[Token]:
    return [token for token in tokens if token.has(*labels)]


def saying(tokens: Iterable[Token], *words: str) -> list[Token]:
    return [token for token in tokens if token.says(*words)]


def first(tokens: Iterable[Token], skipping: tuple[str, ...] = ()) -> Token:
    return next((token for token in tokens if not token.has(*skipping)), Token())


def quote_of(tokens: Iterable[Token]) -> str:
    every = list(tokens)
    own = [token for token in every if not token.is_borrowed and not token.has("joint")] or every
    return own[0].request[min(each.start for each in own) : max(each.end for each in own)].strip()


def sentences(request: str, text: str, lexicon: Lexicon) -> list[list[Token]]:
    """`text` is the request with blanks for what is not to be read."""
    pieces = [part for piece in _pieces(request, text, lexicon) for part in _with_subscript(piece, lexicon)]
    found: list[list[Token]] = [[]]
    index = 0
    while index < len(pieces):
        token, count = _longest_phrase(text, pieces[index : index + _LONGEST_PHRASE], lexicon)
        index += count
        if text[token.start : token.end] in _ENDS:
            found.append([])
        elif len(found[-1]) < MAX_SENTENCE_WORDS:
            found[-1].append(token)
        else:
            raise RefusedError(
                f"The rules read at most {MAX_SENTENCE_WORDS} words and marks in one sentence. "
                "Split it, or use a model (--model)."
            )
    return [sentence for sentence in found if sentence]


def _pieces(request: str, text: str, lexicon: Lexicon) -> Iterator[Token]:
    position = 0
    for number in (*_numbers(request, text, lexicon), None):
        words = _PIECE.finditer(text, position, number.start if number else len(text))
        yield from (Token(request, *word.span()) for word in words)
        if number:
            yield number
            position = number.end


def _numbers(request: str, text: str, lexicon: Lexicon) -> list[Token]:
    found: list[Token] = []
    for number in find_quantities(text):
        if number.doubt:
            raise RefusedError(f"{number.doubt}.")
        token, last = Token(request, number.start, number.end, number=number), first(found[::-1])
        are_scalars = last.has("#scalar") and token.has("#scalar")
        joint = are_scalars and _INTERVAL.fullmatch(text, last.end, token.start)
        # "0 ≤ t ≤ 3" is one range. An arrow from any other value than 0 may be a change.
        if joint and (low := last.number) and (not low.value or (joint["of"] and low.unit == number.unit)):
            values, written = low.values + number.values, low.written + number.written
            token.start, token.meaning = found.pop().start, lexicon.get(joint["of"], Meaning())
            token.number = replace(number, start=low.start, shape="range", values=values, written=written)
        if _STRANGE_UNIT.match(text, number.end):
            token.meaning = cue("blocker")
        found.append(token)
    return found


def _with_subscript(piece: Token, lexicon: Lexicon) -> list[Token]:
    """`T_floor` and `Uin` are two words each, unless the case has that name."""
    match = _SUBSCRIPTED.fullmatch(piece.text)
    # `p_R` is no Prandtl number.
    if not match or (key_of(piece.text) in lexicon and piece.text not in ("p_R", "P_R", "pR")):
        return [piece]
    symbol, subscript = filter(None, match.groups())
    word = data("glossary")["subscripts"].get(subscript.lower(), subscript)
    # Any other letter is an index, and not the field or the keyword that it spells.
    meaning = lexicon.get(key_of(word)) if len(word) > 1 or word in "xyz" else None
    if not (meaning and _look_up(symbol, lexicon)):
        return [piece]
    if "_" not in piece.text and not (meaning.boundary or word in ("initial", "value", *"xyz")):
        return [piece]
    if symbol == "t" and word == "initial":
        meaning = lexicon["starttime"]
    return [
        replace(piece, end=piece.start + len(symbol)),
        replace(piece, start=piece.end - len(subscript), meaning=meaning),
    ]


def _longest_phrase(text: str, pieces: list[Token], lexicon: Lexicon) -> tuple[Token, int]:
    """The token that starts with the first piece, and how many pieces it takes."""
    head, length = pieces[0], 1
    if head.meaning.labels:
        return head, 1
    while (
        length < len(pieces)
        and not pieces[length].meaning.labels
        and _WITHIN_PHRASE.fullmatch(text, pieces[length - 1].end, pieces[length].start)
    ):
        length += 1
    for count in range(length, 1, -1):
        last = pieces[count - 1]
        phrase = text[head.start : last.end]
        if "\n" not in phrase and not _is_value(text, last) and (meaning := _look_up(phrase, lexicon)):
            is_accident = " " in phrase and key_of(phrase) in data("glossary")["accidents"].split()
            if not is_accident and "takes_word" not in meaning.cues:
                return replace(head, end=last.end, meaning=meaning, number=None), count
    if not head.number:
        head.meaning = _look_up(head.text, lexicon) or _other_meaning(head.text)
    return head, 1


def _is_value(text: str, piece: Token) -> bool:
    """The number of "outlet 1 bar" is one, whatever the patches are called. That of "outlet 2 at" is not."""
    if not piece.number or piece.says("one") or text[piece.start - 1] != " ":
        return False
    return not (piece.text.isdigit() and re.match(r" ?(?:at|is|to|:|=) ?[-\d(]", text[piece.end :][:8]))


def _look_up(phrase: str, lexicon: Lexicon) -> Meaning | None:
    key = key_of(phrase)
    if len(key) == 1:
        return lexicon.get(key) or lexicon.get(key.swapcase())
    # As in "DT" beside "dt", letter case tells some words apart.
    is_plural = len(key) > 3 and key.endswith("s") and not phrase[-2].isspace()
    keys = (phrase, key, *((key.removesuffix("s"), key.removesuffix("'s")) if is_plural else ()))
    found = next((lexicon[each] for each in keys if each in lexicon), None)
    return found if found or in_full(phrase) == phrase else _look_up(in_full(phrase), lexicon)


def _other_meaning(word: str) -> Meaning:
    if word.endswith(("->", "=>", "→")):
        return cue("colon", "arrow")
    if word in _MARKS:
        return cue(_MARKS[word])
    if solver := re.fullmatch(r"((?!open)\w+foam)(?:['’]s)?", word, re.IGNORECASE):
        return Meaning(model=("solver", solver[1]))
    if word.startswith("div("):
        return Meaning(subjects=(subjects()["field.U"],))
    return cue("filler", "small_talk") if is_small_talk(word) else cue("unknown")
