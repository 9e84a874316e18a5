"""A request without what only its layout adds: a letter's people, list marks and wrapped lines."""

import re

from foam_agent.knowledge import vocabulary
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.problem.units import find_quantities, without_list_marks
from foam_agent.reading.rules.vocabulary import glossary, in_full, key_of

_NAME = r"(?:[A-ZÀ-Þ]\.|[A-ZÀ-Þ][a-zß-ž]+(?:[-'’][A-Za-z][a-zß-ž]+)?)"
_PERSON = rf"(?:(?:Dr|Prof|Mr|Mrs|Ms)\.? )?{_NAME}(?: {_NAME}){{0,2}}"
_GREETING = re.compile(
    r"(?:\A|\n)[ \t]*(?i:hi|hello|hey|hiya|dear|(?:good )?(?:morning|afternoon|evening)),? "
    rf"(?P<people>{_PERSON}(?: (?:and|&) {_PERSON})?|[a-z]+(?=,\s*\n))(?= ?(?:[,!.\r\n]|[-–—] ))"
)
_SIGN_OFF = re.compile(
    r"\b(?i:thanks(?: again| a lot| in advance| so much)?|thank you(?: very much)?|thx|cheers|sincerely"
    r"|(?:many |best |kind |warm )?(?:greetings|wishes)|all the best|take care|much obliged|ta"
    r"|(?:(?:best|kind|warm) )?regards|best(?: wishes)?|yours(?: sincerely| faithfully| truly)?)"
    rf"(?:[,!.]?[ \t]*\r?\n\s{{0,8}}(?:[-–—] ?)?|, |[,!.]? [-–—] ?)(?P<people>{_PERSON})"
    r"(?=\.?[ \t]*(?:\r?\n|\Z))"
)
_ADDRESS = r"<?[\w.+-]{1,40}@[\w.-]{1,40}>?"
_HEADER = re.compile(
    rf"^(?:From|To|C[Cc]): (?:(?P<people>{_PERSON}(?:[,;] {_PERSON}){{0,5}}) ?)?(?:{_ADDRESS})?[ \t\r]*$"
    r"|(?<=^Subject: )(?:Re|RE|Fwd?): (?=[A-Za-z])",
    re.MULTILINE,
)
_WHEN_DONE = r"(?:when|once) (?:it(?:'s| is| has)|you(?:'re| are)) (?:done|finished|ready)"
_IF_UNSURE = (
    r"if (?:anything(?: is|'s) (?:unclear|missing)"
    r"|you (?:have|need) (?:any questions|anything(?: else)?|more details))"
)
_COURTESY = re.compile(
    rf"\b(?:(?:let me know|ping me|tell me|shout|get back to me) (?:{_WHEN_DONE}|{_IF_UNSURE})"
    r"|(?:a )?quick one(?: for you)?|hope this finds you well)(?= ?(?:[.,:;!\n]|$))",
    re.IGNORECASE,
)
_WRAPPED_LINE = re.compile(r"(?<=[a-z,])[ \t]*\r?\n(?=[ \t]*[a-z\d(])(?![ \t]*\d+[.)] )(?![^\n]{0,30}[:=])")
_WRAP_COLUMN = 60
_STOP_WITHIN = re.compile(
    r"(?<!cells )\b(?i:max|approx|i\.e)\.(?=,? \w)|\b(\w+)\.(?= ?[=:]| [a-z]|\s\d(?![.)] ))"
)


def as_prose(request: str) -> str:
    """Where both readers start. Blanks take the place of what goes, so that every position stays."""
    return without_list_marks(_unwrapped(_without_people(request)))


def titles_in(request: str, tutorial: Tutorial | None) -> list[tuple[int, int]]:
    """Where the request calls a tutorial by its name, with its solver and the words that lead to it."""
    # A size needs the name beside it, to tell whether it is the whole domain's.
    if not tutorial or any(each.unit == "m" for each in find_quantities(request)):
        return []
    name = rf"(?:{re.escape(tutorial.name)}|{re.escape(tutorial.solver)}(?:['’]s)?)"
    title = rf"\b(?:(?:of|in|for|on) )?(?:the )?(?:(?:laminar|RAS|LES|steady) )?{name}"
    title += rf"(?: (?:(?:laminar|RAS|LES|in|for|under) )?{name}| tutorial| case)*\b"
    found = re.finditer(title, request)
    return [each.span() for each in found if re.search("[a-z][A-Z]|tutorial|case", each[0])]


def _unwrapped(text: str) -> str:
    """The text with wrapped prose's line breaks and the stops of abbreviations as spaces."""

    def join(match: re.Match[str]) -> str:
        is_full = match.start() - text.rfind("\n", 0, match.start()) > _WRAP_COLUMN
        return " " * len(match[0]) if is_full else match[0]

    def shorten(match: re.Match[str]) -> str:
        return match[0] if match[1] and in_full(match[1]) == match[1] else f"{match[0][:-1]} "

    return _WRAPPED_LINE.sub(join, _STOP_WITHIN.sub(shorten, text))


def _without_people(text: str) -> str:
    """The text with blanks for their names and courtesies. A word of the trade stays, wherever it stands."""
    for match in [
        each for form in (_GREETING, _SIGN_OFF, _HEADER, _COURTESY) for each in form.finditer(text)
    ]:
        if not any(map(_is_of_the_trade, re.findall(r"\w{3,}", match.groupdict().get("people") or ""))):
            text = text[: match.start()] + re.sub(r"[^\n]", " ", match[0]) + text[match.end() :]
    return text


def _is_of_the_trade(word: str) -> bool:
    meaning = glossary().get(key_of(word))
    is_telling = meaning and meaning.labels & {"boundary", "model", "fluid", "condition", "subjects"}
    trade = vocabulary.glossary()
    is_physics = not (trade.physics | trade.specialities).isdisjoint(vocabulary.terms(word))
    return bool(is_telling) or is_physics or word.lower() in trade.words
