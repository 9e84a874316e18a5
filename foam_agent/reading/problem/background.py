"""What a sentence says beside the problem: who asks and why, and where the flow is found."""

import re
from itertools import groupby

from foam_agent.reading.problem.corrections import CUES, remarks_on
from foam_agent.reading.problem.tokens import Token

_PASSED = ("relation", "background")
"""Those that stand where they could matter have become `unknown` by now."""
_SILENT = (*CUES, *_PASSED, "equipment", "machine", "person", "aside", "dismissal")
_TELLING = ("number", "ask", "quantity", "trait")
_NEVER_IN_PASSING = ("orifice", "bed", "nozzle", "expansion", "contraction", "taper", "vertical")
_A_TIME = re.compile(
    r"(?<!many litres)(?<!many liters)(?<!many gallons)"
    r"(?:(?<=litres)|(?<=liters)|(?<=gallons)|(?<=metres)|(?<=meters)|(?<=feet)|(?<=miles)|(?<=tonnes)|(?<=kilos))"
    r" (?:an?|by) (second|minute|hour|day)"
)
_DEGREES_APART = re.compile(r" deg(?:rees)?(?= (?:warmer|hotter|colder|cooler)\b)")
_LABEL = re.compile(
    r"\b(?i:exercise|problem|question|example|homework|hw|task|assignment|chapter|project|job|ticket"
    r"|item|test|rev|revision|option|figure|fig|table|(?:tutorial )?sheet|week|part)"
    r"\.? ?(?:no\. ?|#)?(?:[A-Z]?\d+(?:[.-]\d+)*[a-z]?|[A-Z])(?=[.:,)]\s| *[\r\n]| [-–—(])"
    r"|(?<=\s)\((?:[a-f]|i{1,3})\)(?= (?:the|what|find|its|[a-z]+ [a-z]+))(?<![Pab][arsi] \(a\))"
    r"|\b(?:(?<=[Ll]ine )|(?<=[Pp]ump )|(?<=[Tt]ag )|(?=(?!DN|VG|R-)[A-Z]+-\d{3}))[A-Z]{1,3}-\d{2,5}[A-Z]?\b"
    r"|(?:(?<= in )|(?<=since ))(?:19|20)\d\d(?=[.,;)]\s| and )"
    r"|(?<=[a-z] )#\d{1,3}\b(?! ?[\w%°])|!(?=\))"
    r"|(?<=\d[ -]in)\.(?=-| [a-z]| [IO]D)|[(\[]\d+ (?:marks?|points|pts)[)\]]"
    r"|\b\d{1,3}\"?-[A-Z]{1,4}-\d{3,5}(?:-[A-Z\d]+)*\b|(?<=w\.[cg])\.(?= [a-z])|\bin in\.? ?w\.? ?[cg]\b\.?"
    r"|(?<=the )\d\d?(?:st|nd|rd|th)(?=[.,;)]| of )|\b(?:19|20)\d0s\b"
    r"|(?<=\d )\|(?= [^\s|\d][^|\n]{0,12}\| *\r?$)",
    re.MULTILINE,
)
"""The number of an exercise or of its parts, a pipe's tag, a year, and the rule before a column of units."""


def plain_text(request: str) -> str:
    """With no labels, and with "Ø20" and "litres a minute" as the tokens take them. Every position stays."""
    text = re.sub(r"[Øøφ](?=\d)|Ø(?= )", "⌀", request.replace("\t", " "))
    text = re.sub(r"(\d+ ?[x×] ?\d+)( [a-z]+ | )\((mm|cm|m)\)", r"\1 \3\2 ", text)
    text = re.sub(r"(?<!and a )\bhalf[- ]inch", "0.5  inch", text)
    if not re.search(r"(?<![a-z])[FR]\b|(?i:fahrenheit|deg ?f|℉)", text):
        text = _DEGREES_APART.sub(lambda found: " K".ljust(len(found[0])), text)
    text = re.sub(r"(?:(?<=whole )|(?<=entire )|(?<=full )|(?<=its ))([\d.]+) in(?= length)", r'\1"  ', text)
    text = _A_TIME.sub(lambda found: f" / {found[1]}".ljust(len(found[0])), text)
    return _LABEL.sub(lambda found: " " * len(found[0]), text)


def without_background(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    """The tokens that speak of the problem, and a `remark` on each word or value that may not count."""
    passed = [Token("background", "", one.start, one.end) for one in tokens if one.kind in _PASSED]
    passed += [Token("remark", "aside", one.start, one.end) for one in tokens if "aside" in one.tags]
    tokens = [one for one in tokens if one.kind not in ("filler", "background")]
    runs = [list(run) for _, run in groupby(tokens, lambda one: one.kind in ("pause", "stop"))]
    kept = [token for run in runs for token in _without_talk(run) if token.kind not in _SILENT]
    return kept, [*passed, *remarks_on(runs)]


def _without_talk(clause: list[Token]) -> list[Token]:
    """The things in "I am sizing a tank for our building" are not the problem's."""
    start = next((at for at, one in enumerate(clause) if one.kind == "aside"), len(clause))
    talk = clause[start:]
    told = [one for one in talk if one.kind in _TELLING and one.meaning not in ("large", "small")]
    if told or any(one.kind == "unknown" for one in talk):
        return clause
    kept = [one for one in talk if one.kind not in ("thing", "side") or one.meaning in _NEVER_IN_PASSING]
    return clause[:start] + kept
