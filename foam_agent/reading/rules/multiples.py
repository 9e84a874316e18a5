"""The wording of a change by a factor: "twice as fast", "halve the time step"."""

import re

_EACH_WAY = r"(?:in (?:each|every|both|all)(?: in-plane)? directions?|in (?:both )?x and y|each way|per side)"
_NOUNS = {
    "inflow": r"(?:inlet|inflow|free-?stream) (?:speed|velocity)|(?:inlet )?flow rate|inflow",
    "wall_speed": r"(?:lid|wall)(?:'s)? (?:speed|velocity)|(?:speed|velocity) of the lid",
    "speed": r"speed|velocity",
    "nu": r"(?:kinematic |dynamic )?viscosity|nu|mu",
    "rho": r"density|rho",
    "DT": r"(?:thermal )?diffusivity",
    "Re": r"re|reynolds(?: number)?",
    "Ma": r"ma|mach(?: number)?",
    "resolution": rf"(?:mesh |grid )?resolution(?: {_EACH_WAY})?|mesh|grid"
    rf"|(?:(?:number of )?cells|cell count) {_EACH_WAY}",
    "cell_size": r"(?:cell|mesh|element) size|(?:grid|mesh) spacing",
    "cells": r"(?:number of )?cells|cell count",
    "step": r"time ?step|dt|deltat",
    "end": r"end ?time|run ?time|duration|(?:number of )?iterations",
}
_COMPARISONS = {
    "fast": ("speed", 1), "faster": ("speed", 1), "slow": ("speed", -1), "slower": ("speed", -1),
    "viscous": ("nu", 1), "more viscous": ("nu", 1), "less viscous": ("nu", -1), "dense": ("rho", 1),
    "fine": ("resolution", 1), "finer": ("resolution", 1), "coarse": ("resolution", -1),
    "coarser": ("resolution", -1), "many cells": ("cells", 1), "more cells": ("cells", 1),
    "fewer cells": ("cells", -1), "long": ("end", 1), "longer": ("end", 1), "many iterations": ("end", 1),
}  # fmt: skip
# A follow-up has its own rules for these.
_TUTORIAL_NOUNS = {
    "g": r"gravity|gravitational acceleration",
    "sigma": r"surface tension",
    "height": r"height",
    "width": r"width",
    "write_interval": r"(?:write|output|save) interval",
}
_TUTORIAL_COMPARISONS = {
    "tall": ("height", 1), "taller": ("height", 1), "wide": ("width", 1), "wider": ("width", 1),
    "narrower": ("width", -1),
}  # fmt: skip
_MULTIPLES = {
    "twice": 2, "double": 2, "doubled": 2, "triple": 3, "tripled": 3, "quadruple": 4, "half": 0.5,
    "halve": 0.5, "halved": 0.5, "a third": 1 / 3, "a quarter": 0.25, "two": 2, "three": 3, "four": 4,
    "five": 5, "six": 6, "eight": 8, "ten": 10, "twenty": 20, "a tenth": 0.1, "a fifth": 0.2,
}  # fmt: skip
_NUMBER = r"(?:\d{1,6}(?:\.\d{1,6}|,\d\d?)?|two|three|four|five|six|eight|ten|twenty)"
_PART = r"half|a third|a quarter|a fifth|a tenth"
_TIMES = rf"(?P<by>twice|double|triple|quadruple|halve|{_PART}|{_NUMBER} ?(?:times|x|×))"
_SHARE = rf"(?P<by>{_NUMBER} ?(?:%|percent|times|x|×))"
_USUAL = r"(?:usual|default|original|normal|stock|standard|tutorial(?:'s)?)"
_NOUN = rf"(?:the |its )?(?:{_USUAL} )?(?P<noun><nouns>)"
_MESH = r"(?:(?:an? |the )?(?:mesh|grid) )?"
_COMPARISON = rf"(?P<how><comparisons>)(?: an?)?(?: mesh| grid)?(?P<each_way> {_EACH_WAY})?"
_RAISING = r"increased?|raised?|multipl(?:y|ied)|refined?|boost(?:ed)?|bump(?:ed)?|up|larger|higher|bigger"
_LOWERING = r"reduced?|decreased?|lower(?:ed)?|cut|divided?|coarsen(?:ed)?|drop(?:ped)?|down|smaller"
_VERB = rf"(?P<verb>{_RAISING}|{_LOWERING})"
_BY = rf"by (?:a factor (?:of )?(?P<factor>{_NUMBER})|(?P<by>half|\d{{1,6}}(?:\.\d{{1,6}})? ?(?:%|percent)))"
_FORMS = (
    rf"{_TIMES} (?:of )?{_NOUN}",
    rf"{_MESH}{_TIMES} as {_COMPARISON}",
    rf"{_MESH}(?:an? )?{_SHARE} {_COMPARISON}",
    rf"(?:(?:drive|move|slide) )?(?:the )?(?P<mover>lid|inlet|inflow) "
    rf"(?:(?:should|to) )?(?:(?:go(?:es|ing)?|mov(?:es?|ing)|be) )?{_TIMES} "
    r"(?:as )?(?P<how>fast|faster|slower)",
    rf"{_VERB} {_NOUN} (?P<by>{_NUMBER})[- ]?fold",
    rf"(?:{_LOWERING}) {_NOUN} to (?P<by>{_PART})",
    rf"(?:set )?{_NOUN} (?:(?:to|at|is|of|be) )?{_TIMES} (?:of )?(?:the|its) {_USUAL}(?: value| one)?",
    rf"{_NOUN} (?P<by>doubled|tripled|halved)",
    rf"{_VERB} {_NOUN} {_BY}",
    rf"(?:(?:bump|turn|take|bring) )?{_NOUN} {_VERB} {_BY}",
    rf"(?:an? )?{_NOUN} {_SHARE} {_VERB}",
    r"(?P<verb>refine|coarsen) (?:the )?(?P<noun>mesh|grid)",
    r"(?:an? )?(?P<how>finer|coarser) (?:mesh|grid)",
)
# Only a whole clause counts: "twice as fast on the left" and "at most twice as fast" mean something else.
_START = r"(?:^|(?<=[,;.:\n])|(?<=\band\b)|(?<=\bbut\b)|(?<=\bwith\b)) *"
# "It should be twice as fast" may speak of the time that the solve takes.
_IDLE = (
    "make|use|go|at|with|on|it|for|just|only|also|then|but|please|the(?= run )|(?:can|could|would) (?:you|we)"
    "|(?:i|we)(?: want|'d like)|let's|give|under(?=[^,.;]{0,30}gravit)"
    "|(?:can |could )?(?:the|a) fluid(?: that is| (?:should |to )?be(?: made)?)?"
)
_LEAD = rf"(?:(?:{_IDLE}|(?P<run>run|simulate)) +){{0,6}}"
_THAN = (
    rf"(?: (?:than|as) (?:(?:in )?the {_USUAL}(?: does| has| one)?|usual|normal|standard|shipped|by default"
    r"|it (?:(?:ships|comes) with|(?:normally |usually )?(?:is|has|does)(?: now| by default)?)))?(?: please)?"
)
_END = rf"{_THAN}(?= *(?:$|[;!?\n]|[,.](?!\d)|(?:and|with)\b))"


def _patterns(nouns: dict[str, str], comparisons: dict[str, tuple[str, int]]) -> tuple[str, ...]:
    forms = (form.replace("<nouns>", "|".join(nouns.values())) for form in _FORMS)
    return tuple(
        f"(?i){_START}{_LEAD}(?:{form.replace('<comparisons>', '|'.join(comparisons))}){_END}"
        for form in forms
    )


MULTIPLES = _patterns(_NOUNS, _COMPARISONS)
TUTORIAL_MULTIPLES = _patterns(_NOUNS | _TUTORIAL_NOUNS, _COMPARISONS | _TUTORIAL_COMPARISONS)

_THE_RUN = r"(?: (?:case|run|thing|setup|set-up|simulation|flow|one))?"
_CARRYING_ON = re.compile(
    r"\b(?:(?:keep(?:ing)? |leave |with )?(?:everything|all) else "
    r"(?:stays |is )?(?:the same|unchanged|as it is)"
    rf"|(?:^|(?<=[,.;] )|(?<=\bdo )|(?<=\bnow ))(?:the )?same{_THE_RUN}"
    r"(?=,? (?:as before|but|with|at|except|again)\b|[,.;]|$)"
    r"|as (?:before|last time|(?:in )?the (?:last|previous|earlier) run)"
    r"|this time|what about|how about|(?:re-?run|repeat|redo|try)(?: it| this| that)?"
    r"|(?:do|run) (?:it |this |that )?again|now|again|but|instead(?! of))\b",
    re.IGNORECASE,
)


def without_carrying_on(words: str) -> str:
    """Blanks what only says that the rest stays: "now", "the same case, but", "instead"."""
    return _CARRYING_ON.sub(lambda found: " " * len(found[0]), words)


def meaning_of(match: re.Match[str]) -> tuple[str, float]:
    """What one of the `MULTIPLES` changes, and by what factor."""
    parts = {name: (text or "").lower() for name, text in match.groupdict().items()}
    if how := parts.get("how"):
        subject, way = (_COMPARISONS | _TUTORIAL_COMPARISONS)[how]
        subject = {"lid": "wall_speed", "": subject}.get(parts.get("mover", ""), "inflow")
        if parts.get("each_way"):
            subject = "resolution" if subject in ("cells", "resolution") else ""
        # With no word of running, "twice as long" may as well be the domain.
        subject = "" if how.startswith("long") and not parts["run"] else subject
    else:
        every = _NOUNS | _TUTORIAL_NOUNS
        subject = next(name for name, nouns in every.items() if re.fullmatch(nouns, parts["noun"]))
        way = -1 if re.fullmatch(_LOWERING, parts.get("verb", "")) else 1
    amount = parts.get("by") or parts.get("factor") or "2"
    number = re.sub(r" ?(?:times|x|×|%|percent)$", "", amount)
    size = _MULTIPLES.get(number) or float(number.replace(",", "."))
    if amount.endswith(("%", "percent")):
        return subject, 1 + way * size / 100
    if amount == "half" and parts.get("verb"):
        return subject, 1 + way * size
    return subject, size**way if size else 0
