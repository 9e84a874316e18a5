"""Values that are counted from another: "L = 10D", "20 diameters long", "10 °F warmer"."""

import re
from collections.abc import Sequence

from foam_agent.problem.units import Quantity

_NUMBER = r"(?P<times>\d{1,5}(?:\.\d{1,5})?)"
_OF = r" ?(?:[*x×·] ?|times (?:the |its )?)?(?P<of>(?-i:[DdRH]\b)|(?:pipe |tube )?diameters?\b|radii\b)"
_MULTIPLES = (
    rf"(?:\b(?-i:[LHW])|length|height|width)(?: [a-z](?= ?=))? ?(?:of|is|[=:])? ?(?P<size>{_NUMBER}{_OF})"
    r"(?! ?=|(?<=[123]D) (?!and|with)[a-z])",
    rf"(?<![\w.])(?P<size>{_NUMBER}{_OF})(?<!\b[123]D)(?=[- ](?:long|high|wide|tall|in length)\b)",
    rf"\b(?-i:L)(?P<size> ?/ ?(?P<of>(?-i:[DdRH])) ?(?:of|is|[=:])? ?{_NUMBER})(?![\d.]*\w)",
)
_DIAMETER = (r"diameter|dia\.?|bore|(?-i:\b(?:I?D|d))|Ø", r"(?:diameter|dia|bore|(?-i:ID))\b")
_RADIUS = (r"radius|(?-i:\bR)", r"radius\b")
_LENGTH = (0, 1, 0, 0, 0)
_HEIGHT = (r"height|gap|(?-i:\bH)", r"(?:high|tall|apart)\b")


def with_relative_sizes(request: str, quantities: Sequence[Quantity]) -> list[Quantity]:
    """Each multiple becomes a length. It is in doubt unless the request gives just one size of its kind."""
    matches = [match for pattern in _MULTIPLES for match in re.finditer(pattern, request, re.IGNORECASE)]
    spans = {match.span("size"): match for match in matches}
    found = [each for each in quantities if not any(start <= each.start < end for start, end in spans)]
    plain = [each for each in found if each.shape == "scalar" and each.unit in ("m", "")] if spans else []
    diameters = _named(request, plain, _DIAMETER) | {2 * size for size in _named(request, plain, _RADIUS)}
    sizes = {"d": diameters, "r": {size / 2 for size in diameters}, "h": _named(request, plain, _HEIGHT)}
    for (start, end), match in spans.items():
        known = sizes["d" if "diam" in match["of"].lower() else match["of"][0].lower()]
        metres = float(f"{float(match['times']) * min(known, default=1):.12g}")
        doubt = "" if len(known) == 1 else f"the size that '{match['size']}' is a multiple of is not plain"
        found.append(Quantity(start, end, (metres,), (metres,), "scalar", "m", _LENGTH, doubt=doubt))
    return sorted(found, key=lambda each: each.start)


def temperature_gap(number: Quantity) -> float:
    """In kelvin. A difference has no offset, so only a degree Fahrenheit needs converting."""
    written = number.written[0]
    return written if round(number.value - written, 2) in (0, 273.15) else written * 5 / 9


def _named(request: str, quantities: Sequence[Quantity], words: tuple[str, str]) -> set[float]:
    before = re.compile(rf"(?:{words[0]}) ?(?:of|is|[=:])? ?$", re.IGNORECASE)
    after = re.compile(
        rf"[- ](?:in )?(?:inner |inside |internal )?{words[1]}(?! ?(?:of|is|[=:])? ?\d)", re.IGNORECASE
    )
    return {
        each.value
        for each in quantities
        if before.search(request, max(each.start - 20, 0), each.start) or after.match(request, each.end)
    }
