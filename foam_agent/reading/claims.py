"""No number of a request goes unnoticed: a requirement uses it, or it is reported."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from foam_agent.problem.fluids import ATMOSPHERE
from foam_agent.problem.requirements import CaseKind, FieldValue, Fluid, Requirement, Statement
from foam_agent.problem.units import Quantity, find_quantities
from foam_agent.reading.details import with_details
from foam_agent.reading.former_values import Span, stated_atmosphere, without_former_values
from foam_agent.reading.rules.relative_sizes import with_relative_sizes

_IN_WORDS = ("statement", "free_shape")
"""Kinds that hold no numbers, and are never confirmed on the strength of any."""
_SIZES = ("extent", "domain", "body", "refinement")
_CONTEXT = 30
_REST_OF_LIST = re.compile(r"(?:(?:,? and |, )[-+]?\d[\d.]*(?:e[-+]?\d+)?){1,9}", re.IGNORECASE)
_CHANGED_FROM = re.compile(
    r"\b(?:chang|switch|increas|rais|slow|boost|reduc|decreas|lower|bump|drop|cut|push|bring|dial|crank|extend"
    r"|(?:short|length|wid|coars|tight)en|prolong|shrink|enlarg|refin|trim|fell|rose|grew|went|climbed|jumped)"
    r"(?:[^.,;\d]|(?<=[a-z])-?\d){1,60}from $",
    re.IGNORECASE,
)
_PER_SECOND = re.compile(r"\b(?:per|a|each|every) second|Hz\b", re.IGNORECASE)
_RECIPROCAL = re.compile(r"freq|Hz\b|permeab|Schmidt|\bSc", re.IGNORECASE)
_SCALING = re.compile(r"scal|factor|convertToMet", re.IGNORECASE)


class AppliedFactor(CaseKind):
    """The words of a factor that the rules have multiplied in, as in "raise the speed by 20%".

    No reply parses to this class, so a model's product, which nothing checks, leaves its factor reported.
    """


def with_unclaimed_numbers(request: str, requirements: Sequence[Requirement]) -> list[Requirement]:
    """Adds a `Statement` for each number that no requirement both quotes and uses.

    A requirement whose quote is not in the request was made up, and becomes a `Statement` too.
    """
    stated = [with_details(each) for each in requirements if not each.assumed]
    quoted = [(_with_quoted_datum(each), spans_of(request, each.quote)) for each in stated]
    kept = [requirement if spans else Statement(quote=requirement.quote) for requirement, spans in quoted]
    asked = without_former_values(request)
    quantities = with_relative_sizes(asked, [each for each in find_quantities(asked) if not each.spelled])
    for quantity in _over_atmosphere(quantities, kept, asked):
        covering = [
            requirement
            for requirement, spans in quoted
            if any(start < quantity.end and quantity.start < end for start, end in spans)
        ]
        readings = (quantity, *_in_unit_of_list(quantity, request), *_new_value(quantity, request))
        if not any(_is_used(reading, covering, quantities, request) for reading in readings):
            kept.append(Statement(quote=_around(request, quantity)))
    # The user's come last, and so prevail over a reader's own choices.
    own = [with_details(each) for each in requirements if each.assumed]
    return own + [each for each in kept if not isinstance(each, AppliedFactor)]


def _over_atmosphere(every: list[Quantity], requirements: list[Requirement], request: str) -> list[Quantity]:
    """Without a stated atmosphere and the gauge pressures, where a requirement holds their sum."""
    atmosphere, rest = stated_atmosphere(request)
    held = [each.value[0] for each in requirements if isinstance(each, FieldValue) and each.value]
    added = [
        each for each in every if atmosphere and each.unit == "Pa" and _has(held, each.value + atmosphere)
    ]
    return [each for each in every if each not in added and not (added and rest[each.start] == " ")]


def _with_quoted_datum(stated: Requirement) -> Requirement:
    """A reader may leave out the datum of "50 psig", or have added the atmosphere itself."""
    if not isinstance(stated, FieldValue | Fluid) or getattr(stated, "field", "p") not in ("p", "p_rgh"):
        return stated
    held = [stated.pressure or 0] if isinstance(stated, Fluid) else stated.value
    quoted = [each for each in find_quantities(stated.quote) if each.unit == "Pa"]
    if same := [each for each in quoted if _has(held, each.value)]:
        datum = stated.datum or (same[0].datum if len(same) == 1 else None)
    else:
        is_added = any(each.datum == "gauge" and _has(held, each.value + ATMOSPHERE) for each in quoted)
        datum = "absolute" if is_added else stated.datum
    return stated if datum == stated.datum else stated.model_copy(update={"datum": datum})


def _in_unit_of_list(quantity: Quantity, request: str) -> list[Quantity]:
    """In "40 and 20 °C" the first number may be in the unit of the last."""
    rest = None if quantity.unit else _REST_OF_LIST.match(request, quantity.end)
    tail = request[rest.end() : rest.end() + _CONTEXT] if rest else ""
    return find_quantities(request[quantity.start : quantity.end] + tail)[:1] if rest else []


def _new_value(quantity: Quantity, request: str) -> list[Quantity]:
    """Of "raise it from 1 to 2" only the last number is asked for."""
    if quantity.shape != "range" or not _CHANGED_FROM.search(request[: quantity.start][-3 * _CONTEXT :]):
        return []
    return [replace(quantity, values=quantity.values[-1:], written=quantity.written[-1:])]


def _is_label(quantity: Quantity, requirement: Requirement, request: str) -> bool:
    """As the 2 of "outlet 2" is, where the patch is called outlet2."""
    name = getattr(getattr(requirement, "boundary", None), "name", None) or ""
    lead, label = (re.sub(r"[\W_]", "", text).lower() for text in (request[: quantity.end][-80:], name))
    return label[-1:].isdigit() and not quantity.unit and lead.endswith(label)


def spans_of(request: str, quote: str) -> list[Span]:
    letters = "".join(quote.split()).rstrip(".,;")
    positions = [index for index, letter in enumerate(request) if not letter.isspace()]
    packed = "".join(request[index] for index in positions)
    matches = re.finditer(re.escape(letters), packed, re.IGNORECASE) if letters else ()
    return [(positions[match.start()], positions[match.end() - 1] + 1) for match in matches]


def _is_used(quantity: Quantity, covering: list[Requirement], every: list[Quantity], request: str) -> bool:
    if any(each.kind in _IN_WORDS or _is_label(quantity, each, request) for each in covering):
        return True
    held = [
        number
        for requirement in covering
        for number in _numbers(requirement.model_dump(exclude={"quote", "assumed"}))
    ]
    held += [each.start + each.size for each in covering if each.kind == "extent" and each.start is not None]
    held += [number for each in covering for number in _restated(each)]
    # A total may be shared out among several entries of a file.
    entries = [each for each in covering if each.kind == "named_entry"]
    held += [
        sum(number for each in entries if each.file == file for number in _numbers(each.value))
        for file in {each.file for each in entries}
    ]
    held += _worked_out(quantity, covering, every, request, held)
    if _relates(quantity, covering) or any(isinstance(each, AppliedFactor) for each in covering):
        return True
    if any(requirement.kind == "cells" for requirement in covering) and _has(
        held, math.prod(quantity.values)
    ):
        return True
    # A zero is the origin of a range, a default start, or the velocity of a wall that does not slip.
    return bool(covering) and all(
        not value or any(_has(held, form) for form in _forms(quantity, value, written))
        for value, written in zip(quantity.values, quantity.written, strict=True)
    )


def _relates(quantity: Quantity, covering: list[Requirement]) -> bool:
    """Whether the number is the difference of two temperatures, or a count of the run's writes or steps."""
    temperatures = [
        each.value[0]
        for each in covering
        if each.kind == "boundary_value" and each.field == "T" and each.value
    ]
    if quantity.unit == "K" and len(temperatures) == 2:
        gap = temperatures[0] - temperatures[1]
        return _has([gap, gap * 9 / 5], quantity.written[0])
    times = {each.setting: each.value for each in covering if each.kind == "time_control"}
    counts = [times.get("end", 0) / times[part] for part in ("write_interval", "step") if times.get(part)]
    return not quantity.unit and _has(counts, quantity.value)


def _restated(requirement: Requirement) -> list[float]:
    """An interval may be given as so many writes a second, a vector by its size, a ball by its diameter,
    a period by its frequency.
    """
    if requirement.kind == "time_control" and requirement.setting == "write_interval" and requirement.value:
        return [1 / requirement.value] if _PER_SECOND.search(requirement.quote) else []
    if requirement.kind == "named_entry":
        size = math.hypot(*_numbers(requirement.value))
        inverse = [1 / size] if size and _RECIPROCAL.search(requirement.quote) else []
        return [size, *inverse, *([size / 2] if "radius" in requirement.quote.lower() else [])]
    if requirement.kind == "initial_value" and requirement.region and requirement.region.radius:
        return [2 * requirement.region.radius]
    return []


def _forms(quantity: Quantity, value: float, written: float) -> Iterator[float]:
    """What a requirement may hold for a number. The number as written, without its unit, is a slip."""
    yield value
    if quantity.unit == "kg/mol":
        yield 1000 * value
    if quantity.unit == "1/s":
        yield 2 * math.pi * value
    if quantity.unit == "Pa":
        yield value + ATMOSPHERE
    if quantity.unit == "rad" or math.isclose(value, math.radians(written), rel_tol=1e-6):
        yield from (math.degrees(value), math.cos(value), math.sin(value), math.tan(value))


def _worked_out(
    quantity: Quantity, covering: list[Requirement], every: list[Quantity], request: str, held: list[float]
) -> list[float]:
    """Sizes may be given as a radius, a diagonal or two corners, or in units that a factor then scales."""
    if not any(requirement.kind in _SIZES for requirement in covering):
        return []
    found = [number * factor for number in held for factor in (0.5, 2, math.sqrt(2))]
    for body in (each for each in covering if each.kind == "body" and each.centre):
        found += [
            middle + sign * size / 2 for middle in body.centre or () for size in body.size for sign in (-1, 1)
        ]
    factors = [each for each in every if _SCALING.search(request[max(each.start - _CONTEXT, 0) : each.start])]
    scaled = [number / each.value for each in factors if each.value for number in held]
    scaled += [number * each.value for each in factors for number in held]
    applied = quantity in factors and any(
        _has(scaled, value) for each in every for value in each.values if each != quantity
    )
    shaped = found if any(requirement.kind != "extent" for requirement in covering) else []
    return [*shaped, *scaled, *(quantity.values if applied else ())]


def _numbers(value: object) -> Iterator[float]:
    if isinstance(value, int | float):
        yield float(value)
    elif isinstance(value, str):
        yield from (number for found in find_quantities(value.replace("(", " ")) for number in found.values)
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _numbers(part)
        if isinstance(value, list) and len(value) == 3 and all(isinstance(part, float) for part in value):
            yield math.hypot(*value)


def _has(held: list[float], value: float) -> bool:
    return any(math.isclose(abs(number), abs(value), rel_tol=1e-4) for number in held)


def _around(request: str, quantity: Quantity) -> str:
    """The number with the words that lead up to it in its clause."""
    lead = re.split(r"[,;.]\s|\n", request[: quantity.start][-4 * _CONTEXT :])[-1]
    words = re.findall(r"\S+\s*", lead)[-6:]
    return "".join(words) + request[quantity.start : quantity.end]
