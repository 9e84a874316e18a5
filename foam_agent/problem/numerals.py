"""One number as people type it: in digits, as a fraction or in words."""

import math
import re
import unicodedata
from typing import NamedTuple

from foam_agent.problem.unit_names import plain_digits

_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_FRACTIONS = {"quarter": 4, "fifth": 5, "tenth": 10, "twentieth": 20, "hundredth": 100, "thousandth": 1000}
_SPELLED = (
    {word: float(value) for value, word in enumerate(_WORDS.split())}
    | {word: 10.0 * value for value, word in enumerate(_TENS.split(), 2)}
    | {"seventeen": 17.0, "eighteen": 18.0, "nineteen": 19.0, "half a": 0.5, "half an": 0.5}
    | {
        f"{count}{part} of {article}": 1 / parts
        for part, parts in _FRACTIONS.items()
        for count in ("", "a ", "one ")
        for article in ("a", "an")
    }
    | {"three quarters of a": 0.75, "three quarters of an": 0.75, "a": 1.0, "an": 1.0}
)
_MULTIPLIERS = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "k": 1e3, "m": 1e6}
_POWER = r"(?:(?:\^|\*\*)[({]?[-+−–]?\d{1,3}[)}]?|[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,3})"
_NUMBER = re.compile(
    rf"(?P<sign>[-+−–]|minus )?(?:10(?P<only>{_POWER})"
    r"|(?P<digits>[1-9]\d{0,2}(?:[, '\u00a0\u202f\u2009]\d{3}){1,4}(?:\.\d{1,20})?(?![\d,]?\d)"
    r"|\d{1,20}(?:[.,]\d{1,20}|\.(?=e[-+]?\d))?|\.\d{1,20})(?!\d)"
    rf"(?:e(?P<e>[-+−–]?\d{{1,3}})| ?[x×*·⋅] ?10(?P<times>{_POWER}|[-−]\d\d?(?!\d)))?)",
    re.IGNORECASE,
)
_FRACTION = re.compile(
    r"(?<![\d/])(?P<sign>[-−](?=\d))?(?:(?P<whole>\d{1,3})(?:[ -]|(?=[¼-¾⅐-⅞])))?"
    r"(?:(?P<glyph>[¼-¾⅐-⅞])|(?P<above>[1-9]\d?)[/⁄](?P<below>[1-9]\d{0,5})(?![.,/]?\d|e[-+]?\d|[\^*]))"
)
_EVEN_PARTS = (2, 3, 4, 8, 16, 32, 64)
_NUMBER_WORD = re.compile(
    rf"(?:(?P<tens>{'|'.join(_TENS.split())})[- ](?=(?:{'|'.join(_WORDS.split()[1:10])})\b))?"
    rf"(?P<word>{'|'.join(sorted(_SPELLED.keys() - {'a', 'an'}, key=len, reverse=True))}"
    r"|a(?= (?:hundred|thousand|million)\b)"
    r"|(?:(?<=for )|(?<=be )|(?<=is )|(?<=step of ))an?"
    r"(?= (?:(?:milli)?second|minute|hour)\b(?! (?!of|and|with)[a-z])))"
    rf"(?P<half> and a half)?(?: point(?P<decimals>(?: (?:{'|'.join(_WORDS.split()[:10])})\b)+))?"
    r"(?![\w-])(?! (?:gradient|dimension|phase|of\b))",
    re.IGNORECASE,
)
_MULTIPLIER = re.compile(
    r" (hundred|thousand|million)\b|(?-i:(k))\b| ?([km])(?= (?:cells|elements|iterations|steps))",
    re.IGNORECASE,
)
_COUNTED = re.compile(r" (?:cells|elements|iterations|steps|time ?steps)", re.IGNORECASE)


class Numeral(NamedTuple):
    value: float
    end: int
    spelled: bool = False
    doubt: str = ""


def numeral_at(text: str, start: int) -> Numeral | None:
    doubt = ""
    if fraction := _fraction_at(text, start):
        return fraction
    if match := _NUMBER.match(text, start):
        digits, doubt = _digits(text, match) if match["digits"] else ("1", "")
        power = re.sub(r"[^-\d]", "", plain_digits(match["only"] or match["e"] or match["times"] or "0"))
        value = float(f"{'-' if match['sign'] not in (None, '+') else ''}{digits}e{power}")
    elif match := _NUMBER_WORD.match(text, start):
        value = _SPELLED[match["word"].casefold()] + _SPELLED.get((match["tens"] or "").casefold(), 0)
        value += 0.5 * bool(match["half"])
        decimals = enumerate((match["decimals"] or "").casefold().split(), 1)
        value += sum(_SPELLED[digit] / 10**place for place, digit in decimals)
    else:
        return None
    end = match.end()
    while (multiplier := _MULTIPLIER.match(text, end)) and multiplier.lastindex:
        value *= _MULTIPLIERS[multiplier[multiplier.lastindex].casefold()]
        end = multiplier.end()
    return Numeral(value, end, spelled=match.re is _NUMBER_WORD, doubt=doubt)


def _fraction_at(text: str, start: int) -> Numeral | None:
    """ "1/200", "3/4" and "1 1/2" are fractions, but "300/350 K" is two values."""
    if not (match := _FRACTION.match(text, start)):
        return None
    if match["glyph"]:
        part = unicodedata.numeric(match["glyph"])
    else:
        above, below = int(match["above"]), int(match["below"])
        is_usual = below in _EVEN_PARTS or (above == 1 and not match["whole"])
        if not (is_usual and above < below and math.gcd(above, below) == 1):
            return None
        part = above / below
    value = (int(match["whole"] or 0) + part) * (-1 if match["sign"] else 1)
    return Numeral(value, match.end())


def _digits(text: str, match: re.Match[str]) -> tuple[str, str]:
    """The digits with a decimal point, and a doubt if a comma could as well part thousands as decimals."""
    digits = re.sub(r"[^\d.,]", "", match["digits"])
    grouped, decimal = digits.replace(",", ""), digits.replace(",", ".")
    if "." in digits or digits.count(",") > 1:
        return grouped, ""
    if not re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        return decimal, ""
    points = re.search(r"\d\.\d", text)
    commas = re.search(r"(?<![\d,(])(?:0,\d+|\d+,\d\d?)(?![\d,)])", text)
    if digits.endswith("000") or _COUNTED.match(text, match.end()) or (points and not commas):
        return grouped, ""
    if commas and not points:
        return decimal, ""
    return grouped, f"'{digits}' could mean {grouped} or {decimal}: write one of those"
