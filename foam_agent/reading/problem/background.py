"""What a sentence says beside the problem: who asks and why, and where the flow is found."""

import re
from dataclasses import replace
from itertools import groupby, takewhile

from foam_agent.problem.unit_names import unit_at
from foam_agent.reading.problem.corrections import CUES, remarks_on
from foam_agent.reading.problem.extras import (
    CONDUITS,
    EQUIPMENT,
    HAVING,
    OF_THE_PROBLEM,
    is_extra,
    link_before,
)
from foam_agent.reading.problem.tokens import Token
from foam_agent.reading.problem.vocabulary import vocabulary, words_of

_SILENT = (*EQUIPMENT, "person", "aside", "dismissal", *CUES)
_TELLING = ("number", "ask", "quantity", "trait")
_OF_TALK = ("article", "link", "lead", "pause", "stop", "person", "aside", *EQUIPMENT)
_NEVER_IN_PASSING = ("orifice", "bed", "nozzle", "expansion", "contraction", "taper", "vertical")
_PLACING = re.compile(
    r"\b(?:it|its|them|there|got|put|add|instal|fit|insert|mount|place|attach|us(?:e|ing))"
    r"(?:\w{0,3}(?:ed|ing)|s)?\b|'ve an?\b",
    re.IGNORECASE,
)
"""In "we put a gizmo in" the unknown word is part of the problem, though the clause is about people."""
_POINTING_BACK = re.compile(r"\b(?:its?|they|them|flow\w*|pump\w*|goes)\b", re.IGNORECASE)
_ASSUMING = re.compile(r"[^.,;\n]*(?:assum|treat|take|model|consider|constant|straight|level)", re.IGNORECASE)
_IS_A = re.compile(r" (?:is|as)(?: basically| essentially| just| simply| roughly)? an? ", re.IGNORECASE)
_A_TIME = re.compile(
    r"(?:(?<=litres)|(?<=liters)|(?<=gallons)|(?<=metres)|(?<=meters)) an? (second|minute|hour)"
)
_POSSESSIVE = re.compile(r"[A-Z][a-z]+['’]s")
_DIRECTING = re.compile(
    r"\b(?:assum|includ|consider|account|model|appl|treat|take|allow|with|ha[sv]|contain|remember|note|mind"
    r"|also|too|not?\b|present|important|matter|significant|relevant|effect|is an?\b)",
    re.IGNORECASE,
)
"""A sentence with one of these may ask for something more, though it names nothing that the rules know."""
_ADJECTIVE = re.compile(
    r"\w*(?:ed|en|ing|al|ar|ic|ous|y|[ai]ble|ile|ive|less|ish|ful|like|ant|ent)|\w{1,2}|\W|.*\d.*", re.I
)
_LABEL = re.compile(
    r"\b(?i:exercise|problem|question|example|homework|hw|task|assignment|chapter|project|job|ticket"
    r"|rev|revision|option|figure|fig|table|(?:tutorial )?sheet|week|part)"
    r"\.? ?(?:no\. ?|#)?(?:[A-Z]?\d+(?:[.-]\d+)*[a-z]?|[A-Z])(?=[.:,)]\s| *[\r\n]| [-–—(])"
    r"|(?<=\s)\((?:[a-f]|i{1,3})\)(?= (?:the|what|find|its|[a-z]+ [a-z]+))(?<![Pab][arsi] \(a\))"
    r"|\b(?:(?<=[Ll]ine )|(?<=[Pp]ump )|(?<=[Tt]ag ))[A-Z]{1,3}-\d{2,5}[A-Z]?\b"
    r"|(?:(?<= in )|(?<=since ))(?:19|20)\d\d(?=[.,;)]\s| and )"
    r"|(?<=[a-z] )#\d{1,3}\b(?! ?[\w%°])|!(?=\))"
    r"|(?<=\d )\|(?= [^\s|\d][^|\n]{0,12}\| *\r?$)",
    re.MULTILINE,
)
"""The number of an exercise or of its parts, a pipe's tag, a year, and the rule before a column of units."""


def plain_text(request: str) -> str:
    """With no labels, and with "Ø20" and "litres a minute" as the tokens take them. Every position stays."""
    text = re.sub(r" ([Ø⌀])(?=\d)", r"\1 ", request.replace("\t", " "))
    text = _A_TIME.sub(lambda found: f" / {found[1]}".ljust(len(found[0])), text)
    return _LABEL.sub(lambda found: " " * len(found[0]), text)


def without_background(tokens: list[Token], text: str) -> tuple[list[Token], list[Token]]:
    """The tokens that speak of the problem, and a `remark` on each word or value that may not count."""
    tokens = [_by_its_stem(token, text) for token in tokens]
    unlisted = [token for token in tokens if _is_unlisted(token)]
    tokens = [_in_its_place(tokens, index, text) for index in range(len(tokens))]
    tokens = _without_setting([token for token in tokens if token.kind != "filler"], text)
    runs = [list(run) for _, run in groupby(tokens, lambda one: one.kind in ("pause", "stop"))]
    kept = [token for run in runs for token in _without_talk(run, text) if token.kind not in _SILENT]
    passed = [Token("background", "", one.start, one.end) for one in unlisted if one not in kept]
    return kept, [*passed, *remarks_on(runs, text)]


def _by_its_stem(token: Token, text: str) -> Token:
    if not _is_unlisted(token):
        return token
    word = re.sub("['’]s$", "", text[token.start : token.end])
    senses = vocabulary().senses.get(words_of(word), ())
    kind, meaning = senses[0] if len(senses) == 1 else vocabulary().sense_by_stem(word)
    return replace(token, kind=kind, meaning=meaning)


def _is_unlisted(token: Token) -> bool:
    return (token.kind, token.meaning) == ("unknown", "")


def _in_its_place(tokens: list[Token], index: int, text: str) -> Token:
    """A word may be harmless in one place and a part of the shape in another."""
    token, after = tokens[index], tokens[index + 1 : index + 2]
    word = text[token.start : token.end].lower()
    head = after[0] if after and text[token.end : after[0].start] in (" ", "-") else None
    if word == "/" and text[token.start - 1 : token.end + 1] == " / ":
        return replace(token, kind="pause", meaning=",")
    if _is_unlisted(token) and any(
        test(tokens, index, text) for test in (_is_idealised, _is_a_name, _is_a_unit, _is_our_doing)
    ):
        return replace(token, kind="filler")
    # As in "the chiller line" or "a cooling loop", which say what it is for.
    is_purpose = word in ("cooling", "heating") or (_is_unlisted(token) and not _ADJECTIVE.fullmatch(word))
    if head and is_purpose and (head.kind in EQUIPMENT or head.meaning in (*CONDUITS, "cylinder")):
        return replace(token, kind="filler")
    # As in "after the gearbox".
    following = [one.kind for one in tokens[index + 1 : index + 3]]
    if token.kind == "relation" and following == ["article", "machine"]:
        return replace(token, kind="filler")
    return replace(token, kind="unknown", meaning="shape") if is_extra(token, tokens, text) else token


def _is_idealised(tokens: list[Token], index: int, text: str) -> bool:
    """In "our camera is a 15 cm ball" the request says what the unlisted thing is to be taken for."""
    if [one.meaning for one in tokens[index + 1 : index + 3]] == ["(", "treated"]:
        return True
    rest = list(takewhile(lambda one: one.kind not in ("pause", "stop", "lead"), tokens[index:]))
    shapes = [
        one
        for one in rest
        if one.kind == "thing" and one.meaning in (*CONDUITS, *vocabulary().groups["bodies"])
    ]
    if not shapes or any(one.kind in ("thing", "fluid") for one in tokens[:index][-1:]):
        return False
    is_noun = not _ADJECTIVE.fullmatch(text[tokens[index].start : tokens[index].end])
    return is_noun and bool(_IS_A.search(text, tokens[index].end, shapes[0].start))


def _is_a_name(tokens: list[Token], index: int, text: str) -> bool:
    """Of a person or a firm, as in "Jim's email", and not of a shape, as in "an Ahmed body"."""
    token, after = tokens[index], [one.kind for one in tokens[index + 1 : index + 2]]
    is_alone = not set(after) & {*OF_THE_PROBLEM, "unknown", "link"}
    link, _ = link_before(tokens[:index], text)
    return (
        is_alone and not link.startswith(HAVING) and bool(_POSSESSIVE.fullmatch(text, token.start, token.end))
    )


def _is_our_doing(tokens: list[Token], index: int, text: str) -> bool:
    """The verb of "we refuel at 100 gpm". After "we dump 2 kW" or "we tweak it", the verb may matter."""
    is_ours = text[: tokens[index].start].lower().split()[-1:] in (["we"], ["i"])
    return is_ours and [one.meaning for one in tokens[index + 1 : index + 2]] == ["at"]


def _is_a_unit(tokens: list[Token], index: int, text: str) -> bool:
    """That of an answer, as in "the pressure drop (Pa)". A unit of length may be meant for bare sizes."""
    word = text[tokens[index].start : tokens[index].end]
    unit, last = unit_at(word, 0), [one.kind for one in tokens[:index] if one.kind in ("quantity", "number")]
    is_whole = unit is not None and unit[1] == len(word) and unit[0].si != "m"
    return is_whole and last[-1:] == ["quantity"] and not any(one.number for one in tokens[index:])


def _without_setting(sentence: list[Token], text: str) -> list[Token]:
    """Unlisted nouns that tell what the flow is for: "for a dinghy", or in a sentence that is all talk."""
    if not sentence:
        return []
    words = re.split(r"[.?!;]\s|\n", text[: sentence[-1].end].strip())[-1]
    is_apart = all(one.kind in _OF_TALK or _is_unlisted(one) for one in sentence) and not words.endswith("?")
    is_apart = is_apart and not (_PLACING.search(words) or _DIRECTING.search(words))

    def is_setting(index: int) -> bool:
        token, after = sentence[index], [one.kind for one in sentence[index + 1 : index + 2]]
        if _ADJECTIVE.fullmatch(text[token.start : token.end]) and not set(after) & set(EQUIPMENT):
            return False
        name = list(takewhile(_is_in_a_name, sentence[:index][::-1]))
        before = sentence[: index - len(name)][::-1]
        has_article = any(one.kind == "article" for one in name[-1:])
        is_purpose = any(text[one.start : one.end].lower() in ("for", "from", "to") for one in before[:1])
        # As in "the drag for a dinghy" or "5 cm from a buoy line".
        is_measured = any(one.kind in ("quantity", "number") for one in before[1:2])
        return is_apart or (
            has_article and is_purpose and not is_measured and not set(after) & set(OF_THE_PROBLEM)
        )

    return [one for index, one in enumerate(sentence) if not (_is_unlisted(one) and is_setting(index))]


def _is_in_a_name(token: Token) -> bool:
    return token.kind in ("article", *EQUIPMENT) or _is_unlisted(token)


def _without_talk(clause: list[Token], text: str) -> list[Token]:
    """A clause about people, or about a purpose, may hold words that the rules do not know."""
    words = re.split(r"[.?!;,]\s|\n", text[: clause[-1].end])[-1]
    is_apart = not any(one.kind in OF_THE_PROBLEM for one in clause) and not _POINTING_BACK.search(words)
    # As in "I haven't a clue".
    is_idle = is_apart and all(one.kind in (*_OF_TALK, "negation") for one in clause)
    if is_idle and clause[0].kind == "person" and not _ASSUMING.match(text, clause[0].end):
        return []
    clause = [
        replace(one, kind="unknown", meaning="") if one.kind == "relation" else one
        for one in clause
        if not (one.kind == "relation" and is_apart)
    ]
    start = next((at for at, one in enumerate(clause) if one.kind in ("aside", "person")), len(clause))
    talk = clause[start:]
    told = [one for one in talk if one.kind in _TELLING and one.meaning not in ("large", "small")]
    if not talk or told or any((one.kind, one.meaning) == ("unknown", "shape") for one in talk):
        return clause
    is_aside = any(one.kind == "aside" for one in talk)
    if not is_aside and _PLACING.search(text, talk[0].start, talk[-1].end):
        return clause
    kept = [
        one
        for at, one in enumerate(talk)
        if (_describes_a_thing(talk, at, text) if _is_unlisted(one) else True)
        and not (is_aside and one.kind in ("thing", "side") and one.meaning not in _NEVER_IN_PASSING)
    ]
    return clause[:start] + kept


def _describes_a_thing(clause: list[Token], index: int, text: str) -> bool:
    """As in "a kinked hose" or "the hose is kinked"."""
    word = text[clause[index].start : clause[index].end]
    near = list(takewhile(lambda one: one.kind not in ("lead", "person"), clause[:index][::-1]))
    near += clause[index + 1 : index + 2] if _ADJECTIVE.fullmatch(word) else []
    return any(one.kind in ("thing", "fluid") for one in near)
