"""A request as sentences of tokens. Every character that is not a space belongs to one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from foam_agent.problem.unit_names import unit_at
from foam_agent.problem.units import Quantity, find_quantities
from foam_agent.reading.problem.vocabulary import WORD, Sense, respelt, stem, vocabulary, words_of
from foam_agent.reading.rules.prose import as_prose

_LONGEST_PHRASE = 6
_NOUNS = ("equipment", "machine", "person")
_LENGTH_UNIT = r"mm|cm|m|millimet(?:re|er)s|centimet(?:re|er)s|met(?:re|er)s|inch(?:es)?|feet|ft"
# Names that hold digits or are the user's own. The group is the token's meaning.
_NAMED = {
    "naca": re.compile(r"naca[ -]?(\d{4,5})\b", re.IGNORECASE),
    "fluid": re.compile(
        r"(liquid (?:water|nitrogen|oxygen|hydrogen|helium|argon|methane|ammonia|propane|CO2)"
        r"|\d\d ?% (?:(?:ethylene|propylene) glycol|glycerol|glycerine?)(?: by (?:volume|mass))?)\b",
        re.IGNORECASE,
    ),
    "schedule": re.compile(r"(?:schedule|sched|sch)\.? ?-?(\d{1,3}S?)\b", re.IGNORECASE),
    "grade": re.compile(r"((?:ISO )?VG ?\d+|SAE ?\d+(?:W(?:-?\d+)?)?)\b"),
    "citation": re.compile(
        r"([A-Z]\w+ (?:et al\.?|(?:and|&) [A-Z]\w+(?=,? \(?(?:19|20)\d\d\b))(?:,? \(?\d{4}\)?)?)"
    ),
    "account": re.compile(r"account:? ([\w-]+)", re.IGNORECASE),
    "partition": re.compile(r"(?:partition|queue):? ([\w-]+)", re.IGNORECASE),
    "file_unit": re.compile(rf"(?:(?:is|are|drawn) in|units?(?: are| is|:)) ({_LENGTH_UNIT})\b(?!/)", re.I),
    "face": re.compile(
        r"(?:the )?([xyz][ _-]?(?:min|max)|(?:min|max)[ _-]?[xyz]|[-+][xyz])\b"
        r"(?: (?:end|face|side|direction|axis))?"
    ),
    "port_numbers": re.compile(r"[Pp]orts? (\d\d?(?:(?:,|,? and) \d\d?\b(?!\.?\d| ?[cmkL°]))*)\b(?!\.\d)"),
    "called": re.compile(r"(?:called|named) ['\"]?([\w-]+)['\"]?"),
    "answer_unit": re.compile(
        r"\(?in ((?:[kMm]?Pa|m?bar|psi|[mkµ]?[NWK]|°[CF]|gpm|cfm|lbf"
        r"|newton|pascal|watt|kelvin|celsius|fahrenheit"
        r"|\w+\^?[3³]?(?:/| per )(?:s|second|min|minute|h|hour|m)|N[ ·.]m"
        r"|(?:inches|m|mm|met(?:re|er)s|feet) of (?:water|head|mercury))s?)\b\)?(?![^.?\n]*\d)"
    ),
}
_MULTIPLE = re.compile(
    r"(?<![\w.])(?![23][dD]\b(?! (?:long|downstream|upstream)))(\d+(?:\.\d+)?) ?"
    r"(D|d|H|(?<=\d)h(?= ?(?:[,.;)]|long|high|upstream|downstream))"
    r"|(?:pipe |tube )?diameters|step heights)\b(?! ?[=:])"
)
_POWER_OF_SECONDS = re.compile(r"(?<=Pa[ .·*]s)(?:\^?[nⁿ]\b|\^\(?\d?\.\d+\)?)", re.IGNORECASE)
_COMPARISON = re.compile(
    r"(?:(?P<above>hotter|warmer|higher|more (?:hot|warm))|colder|cooler|lower|more co[lo][dl]|"
    r"(?=above|below))"
    r"(?:(?: than|(?P<over>above)|below) (?:(?:the|that|this|its) )?"
    r"(?:(?P<inlet>(?:inlet|incoming|entering|oncoming|free[ -]?stream)(?: (?:air|water|fluid|gas|oil|flow))?"
    r"|(?:air|water|fluid|oil) (?:at the inlet|inlet|entering|that enters|coming in))"
    r"|(?:other|opposite|cold|hot) (?:wall|side|one))(?: temperature)?|(?P<unclear> than| ?(?:above|below)))?"
    r"(?P<ends>(?= ?(?:[,.;?)\r\n]|and\b|$)))?",
    re.IGNORECASE,
)
_OPENFOAM_WORD = re.compile(r"\w+(?:Foam|FOAM)|\w{3,}foam|[a-z]{2,}[A-Z][a-z]\w*|[nd][A-Z][a-z]{3,}|deltaT")
_VALUE_FOLLOWS = re.compile(r" *(?:[\[(][^\[\]()\n]{1,14}[\])] *[=:]|[=:≈]|is |of )? *[-−(\[]?\.?\d")
_HEADING = re.compile(r"\W*(?:\w+ ?){1,3}:\W*")
ADJECTIVE = re.compile(r"\w+(?:ed|en|ing|al|ar|ic|ous|y|[ai]ble|ile|ive|less|ish|ful|like|oid|wise)", re.I)
_ABBREVIATED = re.compile(
    r"\b(?:approx|dia|diam|temp|vel|visc|kin|ref|avg|max|no|fig|eqn?|ch|vs|cf|[io]\.d|e\.g|i\.e)$", re.I
)


@dataclass(eq=False)
class Token:
    kind: str
    """A table of the vocabulary, or `number`, `symbol`, `stop` or `unlisted`."""
    meaning: str
    start: int
    end: int
    number: Quantity | None = None
    sides: tuple[str, ...] = field(default=())
    """Of a thing: the words that tell which one, such as `left` or `inner`."""
    tags: frozenset[str] = frozenset()
    """Those that phrasings have given it."""


def span_of(tokens: Sequence[Token | None]) -> tuple[int, int]:
    return min(one.start for one in tokens if one), max(one.end for one in tokens if one)


def sentences_of(tokens: list[Token]) -> list[list[Token]]:
    sentences: list[list[Token]] = [[]]
    for token in tokens:
        sentences[-1].append(token)
        if token.kind == "stop":
            sentences.append([])
    return [sentence for sentence in sentences if sentence]


def tokens_of(request: str) -> Iterator[Token]:
    text = _POWER_OF_SECONDS.sub(lambda found: " " * len(found[0]), as_prose(request))
    multiples = {found.start(): found for found in _MULTIPLE.finditer(text)}
    blanked = _MULTIPLE.sub(lambda found: "_" * len(found[0]), text)
    numbers = {number.start: number for number in find_quantities(blanked)}
    after_temperatures = {number.end for number in numbers.values() if number.unit == "K"}
    position, under_heading = 0, False
    while found := re.compile(r"\S|\n").search(text, position):
        start = found.start()
        if found[0] == "\n":
            under_heading = _continues_heading(text, start, under_heading)
            tokens = [Token("pause" if under_heading else "stop", "\n", start, start + 1)]
        elif multiple := multiples.get(start):
            count = (float(multiple[1]),)
            basis = "height" if multiple[2].endswith(("H", "h", "heights")) else "diameter"
            number = Quantity(start, multiple.end(), count, count, unit="m", dimensions=(0, 1, 0, 0, 0))
            tokens = [Token("number", basis, start, multiple.end(), number)]
        elif position in after_temperatures and (comparison := _comparison_at(text, start)):
            tokens = [comparison]
        else:
            tokens = _tokens_at(text, start, numbers)
        yield from tokens
        position = tokens[-1].end


def _comparison_at(text: str, start: int) -> Token | None:
    """What makes a difference of the temperature before it, as in `40 K hotter than the inlet`."""
    found = _COMPARISON.match(text, start)
    if not found or (found[0].lower() in ("lower", "higher") and found["ends"] is None):
        return None
    if found["unclear"] or found["ends"] is None:
        return Token("unknown", "physics", start, found.end())
    way = "above" if found["above"] or found["over"] else "below"
    return Token("adjective", f"{way}_{'inlet' if found['inlet'] else 'wall'}", start, found.end())


def _continues_heading(text: str, newline: int, under_heading: bool) -> bool:
    """The lines that are listed under `Inlet:` are one sentence with it."""
    before, after = text[:newline].rpartition("\n")[2], text[newline + 1 :].partition("\n")[0]
    if _HEADING.fullmatch(after):
        return False
    return bool(_HEADING.fullmatch(before)) or (
        under_heading and after.startswith((" ", "\t", "-", "*", "•"))
    )


def _tokens_at(text: str, start: int, numbers: dict[int, Quantity]) -> list[Token]:
    for kind, pattern in _NAMED.items():
        if named := pattern.match(text, start):
            return [Token(kind, named[1], start, named.end())]
    senses, end = _longest_phrase(text, start, numbers)
    number = numbers.get(start)
    if number and (number.end > end or not senses):
        return [Token("number", "", start, number.end, number)]
    word = WORD.match(text, start)
    assert word
    if (
        end <= word.end()
        and _VALUE_FOLLOWS.match(text, word.end())
        and (symbol := _symbol(word[0], text[end:]))
    ):
        senses, end = symbol, word.end()
    if end <= word.end() and word[0] in vocabulary().names:
        senses, end = (("quantity", vocabulary().names[word[0]]),), word.end()
    if not senses:
        senses, end = (_sense_of_other(word[0], text[max(start - 8, 0) : start]),), word.end()
    return [Token(kind, meaning, start, end) for kind, meaning in senses]


def _longest_phrase(text: str, start: int, numbers: dict[int, Quantity]) -> tuple[tuple[Sense, ...], int]:
    ends: list[int] = []
    for word in WORD.finditer(text, start, start + 80):
        is_value = word.start() in numbers and not numbers[word.start()].spelled
        if len(ends) > _LONGEST_PHRASE or "\n" in text[start : word.start()] or (ends and is_value):
            break
        if word[0] != "-" or not ends:
            ends.append(word.end())
    known = vocabulary().senses
    keys = ((tuple(map(respelt, words_of(text[start:end]))), end) for end in ends[::-1])
    return next(((known[key], end) for key, end in keys if key in known), ((), start))


def _symbol(word: str, rest: str) -> tuple[Sense, ...]:
    """`D`, `T_in` or `Umax`, before its value."""
    words = vocabulary()
    if word in ("a", "A") and not rest.lstrip().startswith("="):
        return ()
    if word in words.symbols:
        return (("symbol", words.symbols[word]),)
    if re.fullmatch(r"Re_?[DdcL]", word):
        return (("symbol", "reynolds"),)
    if word in ("p0", "P0", "T0", "p_0", "P_0", "T_0"):
        return ("measure", "total"), ("symbol", words.symbols[word[0]])
    ending = word[1:].removeprefix("_").lower()
    if word[0] in words.symbols and ending in words.subscripts and (word.lower(),) not in words.senses:
        return words.subscripts[ending], ("symbol", words.symbols[word[0]])
    return ()


def _sense_of_other(word: str, before: str) -> Sense:
    if word == "." and _ABBREVIATED.search(before):
        return "filler", word
    if word in ".?!;":
        return "stop", word
    if word == ",":
        return "pause", word
    if _OPENFOAM_WORD.fullmatch(word):
        return "tutorial", "speaks in OpenFOAM's own terms"
    word = re.sub("['’]s$", "", word)
    senses = vocabulary().senses.get(words_of(word), ())
    if len(senses) == 1:
        return senses[0]
    # "Emulsified" tells of the fluid, though an emulsifier is only equipment.
    sense = vocabulary().stems.get(stem(word))
    if sense and (sense[0] not in _NOUNS or word.endswith("s")):
        return sense
    if not word[:1].isalpha() or word in ("or", "x", "y", "z"):
        return "unknown", word if word == "or" else ""
    if (unit := unit_at(word, 0)) and unit[1] == len(word):
        return "unlisted", "length" if unit[0].si == "m" else f"unit {unit[0].si}"
    if word.istitle() and re.search(r"[a-z,][ -]$", before):
        return "unlisted", "noun name"
    return "unlisted", "adjective" if ADJECTIVE.fullmatch(word) and not word.isupper() else "noun"


def with_sides_joined(sentence: list[Token]) -> list[Token]:
    """`the top and bottom walls` is one thing with two sides. A side alone is a thing with no name."""
    joined: list[Token] = []
    for token in sentence:
        if token.kind == "side":
            token = Token("thing", "", token.start, token.end, sides=(token.meaning,))
        back = 2 if len(joined) > 1 and joined[-1].meaning == "and" and token.sides else 1
        last = joined[-back] if joined else None
        if token.kind == "fluid" and last and last.sides in (("hot",), ("cold",)) and not last.meaning:
            joined[-1] = replace(token, start=last.start, sides=last.sides)
            continue
        is_lying = (
            last and last.sides[-1:] in (("horizontal",), ("vertical",)) and token.meaning not in ("", "wall")
        )
        if token.kind == "thing" and last and last.kind == "thing" and not last.meaning and not is_lying:
            if token.sides == ("sides",) and back == 1:
                token = replace(token, meaning="wall", sides=())
            is_predicate = back == 2 and len(joined) > 2 and joined[-3].kind in ("thing", "link")
            if not is_predicate:
                joined[-back:] = [replace(token, start=last.start, sides=last.sides + token.sides)]
                continue
        joined.append(token)
    return joined
