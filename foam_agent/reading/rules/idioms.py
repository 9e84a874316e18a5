"""Set phrases, read whole: numerical schemes, how results are stored, and words that ask for nothing."""

import re
from collections.abc import Iterator
from itertools import pairwise

from foam_agent.openfoam.case import CONTROL_DICT
from foam_agent.problem.requirements import NamedEntry, Requirement, TimeControl
from foam_agent.problem.unit_names import unit_at
from foam_agent.problem.units import find_quantities
from foam_agent.reading.claims import CITED_YEAR
from foam_agent.reading.former_values import without_former_values
from foam_agent.reading.rules.glossary import occasions
from foam_agent.reading.rules.template import Template

_SCHEMES = "system/fvSchemes"
_IN_TIME = (
    r"(?:(?:time|temporal|ddt)[- ](?:scheme|stepping|integration|discreti[sz]ation|derivative|marching)s?"
    r"|ddtSchemes?|in time)"
)
_TIME_NAMES = {
    "CrankNicolson 0.9": r"Crank[- –]?Nich?olson",
    "Euler": r"(?:(?:first|1st)[- ]order )?(?:implicit |backward )?Euler(?: implicit)?",
    "backward": r"(?:(?:second|2nd)[- ]order )?(?:implicit )?(?:backward(?: differenc\w+)?|BDF2)",
}
_CONVECTION_NAMES = {
    "linearUpwind grad(U)": r"(?:(?:second|2nd)[- ]order )?linear[- ]?upwind|(?:second|2nd)[- ]order upwind",
    "upwind": r"(?:(?:first|1st)[- ]order |plain )?upwind(?:ing)?",
    "limitedLinearV 1": r"limited[- ]?linearV?(?: 1\b(?!\.\d))?",
    "linear": r"(?:(?:second|2nd)[- ]order )?central(?:[- ]differenc\w+| scheme)|Gauss linear\b",
    "LUST grad(U)": r"(?-i:LUST)",
    "QUICK": r"(?-i:QUICK)(?= scheme| for)",
    "vanLeerV": r"van[- ]?LeerV?",
}
_OF_MOMENTUM = (
    r"(?:the )?(?:div\((?:rho)?phi, ?U\)|momentum|velocity|convecti\w+|advecti\w+|(?-i:U)\b)"
    r"(?: (?:term|equation|convection)s?)?"
)
_SCHEME = r"(?: (?:convection|advection|divergence))?(?: (?:scheme|differencing|discreti[sz]ation))?"
_ENDS = r"(?=\s*(?:[.,;)\n]|$)| (?:and|with)\b(?! (?:k|epsilon|omega|turbulence|T)\b(?! ?[-=\d])))"
_DENIED = re.compile(
    r"\b(?:not?|never|without|avoid|than|instead of|from|don't|except)\b[^.,;\n]{0,25}$", re.IGNORECASE
)
_STORAGE = {
    ("writeFormat", "binary"): r"\b(?:in )?binary(?: (?:format|output|files))?\b",
    ("writeFormat", "ascii"): r"\b(?:in )?ascii(?: (?:format|output|files))?\b",
    (
        "purgeWrite",
        "0",
    ): r"\bkeep (?:all|every)(?: the)?(?: written)? (?:time(?:s| director\w+| folders?)|results|snapshots)\b",
}
_LAST_TIMES = re.compile(
    r"\b(?:keep|retain)\w* (?:only )?the (?:last|latest) (\w+) "
    r"(?:time (?:director\w+|folders|steps)|times|results|snapshots|writes|outputs)\b",
    re.IGNORECASE,
)
_RATE = re.compile(
    r"\b(\w+) (times|frames|snapshots|outputs|writes) (?:per|a|each|every) second\b", re.IGNORECASE
)
_WRITING = re.compile(r"\b(?:writ|sav|output|stor|dump)\w*(?: \w+){0,2} $", re.IGNORECASE)
_UNIT_IN_BRACKETS = re.compile(r"\((?:both|all|each)(?: in)? ([^()]{1,12})\)")
_WRITING_AT = re.compile(
    r"\b(?:writ|sav|output|stor)\w*(?: results| data)?(?: at| frequency:?) $", re.IGNORECASE
)
_T_BETWEEN = re.compile(r" ?(?:≤|<=?) ?t ?(?:≤|<=?) ?")
_ARROW = re.compile(r" ?(?:-{1,2}>|→) ?")
_OF_TIME = re.compile(r"(?:^|[\n,;.*•-]) *(?:t|[Tt]ime|[Rr]un)(?: from)? ?[:=]? ?$")
_CELLS = r"(?:(?:its|the|these|those) )?cells"
_OF_THE_MESH = r"(?: (?:of|from) the (?:mesh|grid|domain))?"
_REMOVAL = re.compile(
    rf"\b(?:(?:(?:remove|delete|subtract|(?:cut|carve) out) {_CELLS}|(?:cut|carve|take) {_CELLS} out"
    rf"|{_CELLS} (?:are |should be |to be )?(?:removed|deleted|cut out))"
    rf"{_OF_THE_MESH}(?= *(?:[,;.\n]|$|and\b))"
    rf"|(?:remove|delete|cut out) the cells (?:of|in|inside) (?=the obstacle))",
    re.IGNORECASE,
)
_PLANE = re.compile(
    r"\bplane[- ](stress|strain)\b(?: (?:rather than|instead of) plane[- ]str\w+)?", re.IGNORECASE
)
_UNCHANGED = (
    r"\b(?:(?:change|touch|alter) nothing else|nothing else(?: (?:changes|(?:should|needs to) change))?"
    r"|no other changes?|(?:don't|do not) (?:change|touch|alter) anything else|no (?:rush|hurry|worries)"
    r"|(?:can|could|would|will|thank) u\b(?! ?(?:[=:]|be\b))"
    r"|nothing (?:fancy|special)|if (?:you can|you could|possible|you don't mind|that's ok(?:ay)?)"
    r"|when you (?:can|get a chance|have (?:a moment|time))|that's (?:all|it)|thanks a (?:million|ton)"
    r"|(?:leav|keep)\w* (?:the rest|everything else|all else)(?: alone| as (?:it )?is)?"
    r"(?= ?(?:[.,;]|$)| unchanged| at| the same| default)"
    r"|the rest (?:stays|remains|is|as|can stay)(?= (?:unchanged|default|the same|as |in the tutorial)))"
)


def without_asides(text: str) -> str:
    """The text with blanks for why the case is wanted, a citation's year and "nothing else changes"."""
    text = _UNIT_IN_BRACKETS.sub(_without_si_unit, without_former_values(text))
    reason = rf"\b(?:for|in|of) (?:my|our|an?|the) (?:[a-z]+ ){{0,3}}(?:{'|'.join(occasions())}|report)\b"
    return re.sub(
        f"{reason}|{_UNCHANGED}|{CITED_YEAR}", lambda aside: " " * len(aside[0]), text, flags=re.IGNORECASE
    )


def _without_si_unit(remark: re.Match[str]) -> str:
    """ "(both in m2/s)" says what holds for bare numbers anyway. Any other unit stays, and is reported."""
    unit = unit_at(remark[1], 0)
    is_si = unit and unit[1] == len(remark[1]) and (unit[0].factor, unit[0].offset) == (1, 0)
    return " " * len(remark[0]) if is_si else remark[0]


def read_idioms(text: str, template: Template) -> list[Requirement]:
    found = [*_time_scheme(text, template), *_convection_scheme(text, template), *_storage(text)]
    found += _time_span(text)
    if template.case.get("constant/mechanicalProperties", "planeStress") and (plane := _wanted(_PLANE, text)):
        value = "yes" if plane[1].lower() == "stress" else "no"
        file = "constant/mechanicalProperties"
        found.append(NamedEntry(quote=plane[0], file=file, entry="planeStress", value=value))
    return found


def _wanted(pattern: str | re.Pattern[str], text: str) -> re.Match[str] | None:
    """The first place where the phrase stands, and is not ruled out."""
    compiled = re.compile(pattern, re.IGNORECASE) if isinstance(pattern, str) else pattern
    return next(
        (each for each in compiled.finditer(text) if not _DENIED.search(text[: each.start()][-60:])), None
    )


def _time_scheme(text: str, template: Template) -> Iterator[Requirement]:
    if template.case.get(_SCHEMES, "ddtSchemes/default") in (None, "steadyState", "localEuler", "none"):
        return
    for value, name in _TIME_NAMES.items():
        # "Backward" and "Euler" mean other things too, away from words on time.
        optional = "?" if value.startswith("Crank") else ""
        after = rf"\b(?:{name})(?: scheme)?(?: (?:for |as )?(?:the )?{_IN_TIME}){optional}\b(?! 0?\.?\d)"
        if match := _wanted(rf"\b{_IN_TIME} ?(?:[:=]|is|to)? ?(?:{name})\b(?! 0?\.?\d)|{after}", text):
            yield NamedEntry(quote=match[0], file=_SCHEMES, entry="ddtSchemes/default", value=value)
            return


def _convection_scheme(text: str, template: Template) -> Iterator[Requirement]:
    """For the momentum equation. A scheme that is said of anything else is left unread."""
    terms = [
        (path, value)
        for file, path, value in template.entries
        if file == _SCHEMES and re.fullmatch(r"divSchemes/div\((?:rhoP|p)hi,U\)", path)
    ]
    for scheme, name in _CONVECTION_NAMES.items() if len(terms) == 1 else ():
        named = rf"(?:bounded )?(?:Gauss )?(?:{name})"
        leading = rf"{_OF_MOMENTUM}(?: scheme)? ?(?:[:=]|is|to)? ?{named}{_ENDS}"
        if match := _wanted(rf"\b(?:{leading}|{named}{_SCHEME}(?: (?:for|on) {_OF_MOMENTUM})?{_ENDS})", text):
            bounded = "bounded " if terms[0][1].startswith("bounded") or "bounded" in match[0].lower() else ""
            yield NamedEntry(
                quote=match[0], file=_SCHEMES, entry=terms[0][0], value=f"{bounded}Gauss {scheme}"
            )
            return


def _storage(text: str) -> Iterator[Requirement]:
    for (entry, value), pattern in _STORAGE.items():
        match = _wanted(pattern, text)
        is_of_files = match and re.search(
            r"writ|sav|output|stor|keep|result", text[: match.end()][-40:], re.IGNORECASE
        )
        if match and is_of_files and entry.lower() not in re.sub(r"\s", "", text.lower()):
            yield NamedEntry(quote=match[0], file=CONTROL_DICT, entry=entry, value=value)
    if (last := _wanted(_LAST_TIMES, text)) and (count := _count(last[1])):
        yield NamedEntry(quote=last[0], file=CONTROL_DICT, entry="purgeWrite", value=str(count))
    for number in find_quantities(text):
        verb = _WRITING_AT.search(text, 0, number.start)
        if verb and number.unit == "1/s" and number.value > 0 and number.shape == "scalar":
            yield TimeControl(
                quote=text[verb.start() : number.end], setting="write_interval", value=1 / number.value
            )
    rate = _wanted(_RATE, text)
    if (
        rate
        and (count := _count(rate[1]))
        and (rate[2].lower() != "times" or _WRITING.search(text[: rate.start()]))
    ):
        yield TimeControl(quote=rate[0], setting="write_interval", value=1 / count)


def _time_span(text: str) -> Iterator[Requirement]:
    for low, high in pairwise(find_quantities(text)):
        # An arrow from any other time may be a change of one value.
        is_arrow = not low.value and _ARROW.fullmatch(text, low.end, high.start)
        is_span = is_arrow and _OF_TIME.search(text[: low.start][-20:])
        if (is_span or _T_BETWEEN.fullmatch(text, low.end, high.start)) and {low.unit, high.unit} <= {
            "",
            "s",
        }:
            quote = text[low.start : high.end]
            if low.unit or not low.value or high.values == high.written:
                yield TimeControl(quote=quote, setting="start", value=low.value)
                yield TimeControl(quote=quote, setting="end", value=high.value)


def without_removals(text: str) -> str:
    """The text with blanks for "its cells are removed", which holds for any body."""
    return _REMOVAL.sub(lambda words: " " * len(words[0]), text)


def _count(word: str) -> int:
    return next((int(each.value) for each in find_quantities(word) if not each.unit), 0)
