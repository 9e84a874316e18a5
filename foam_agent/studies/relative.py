"""Reads "twice as fast" and its kin, which only a follow-up has an earlier value for."""

import re
from collections.abc import Iterator, Sequence

from foam_agent.ledger.conditions import constant, imposed
from foam_agent.ledger.inputs import built_mesh, source_field
from foam_agent.ledger.patches import roles
from foam_agent.ledger.requirements import (
    Boundary,
    BoundaryValue,
    FlowNumber,
    MaterialProperty,
    Requirement,
    TimeControl,
)
from foam_agent.ledger.scales import case_scales
from foam_agent.meshing.wishes import of_kind
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.studies.follow_up import Alteration
from foam_agent.studies.rivals import is_speed, patches_of

_NOUNS = {
    "inflow": r"(?:inlet|inflow|free-?stream) (?:speed|velocity)|(?:inlet )?flow rate",
    "wall_speed": r"(?:lid|wall) (?:speed|velocity)",
    "speed": r"speed|velocity",
    "nu": r"(?:kinematic |dynamic )?viscosity|nu|mu",
    "rho": r"density|rho",
    "Re": r"re|reynolds(?: number)?",
    "Ma": r"ma|mach(?: number)?",
    "resolution": r"(?:mesh |grid )?resolution|mesh|grid|(?:number of )?cells in (?:each|every) direction",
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
_MULTIPLES = {
    "twice": 2, "double": 2, "doubled": 2, "triple": 3, "tripled": 3, "quadruple": 4, "half": 0.5,
    "halve": 0.5, "halved": 0.5, "a third": 1 / 3, "a quarter": 0.25, "two": 2, "three": 3, "four": 4,
    "five": 5, "ten": 10,
}  # fmt: skip
_NUMBER = r"(?:\d{1,6}(?:\.\d{1,6}|,\d\d?)?|two|three|four|five|ten)"
_TIMES = rf"(?P<by>twice|double|triple|quadruple|half|halve|a third|a quarter|{_NUMBER} ?(?:times|x|×))"
_SHARE = rf"(?P<by>{_NUMBER} ?(?:%|percent|times|x|×))"
_NOUN = rf"(?:the |its )?(?P<noun>{'|'.join(_NOUNS.values())})"
_MESH = r"(?:(?:an? |the )?(?:mesh|grid) )?"
_COMPARISON = rf"(?P<how>{'|'.join(_COMPARISONS)})(?: an?)?(?: mesh| grid)?"
_LOWERING = "reduce|decrease|lower|cut|divide|coarsen"
_FORMS = (
    rf"{_TIMES} (?:of )?{_NOUN}",
    rf"{_MESH}{_TIMES} as {_COMPARISON}",
    rf"{_MESH}(?:an? )?{_SHARE} {_COMPARISON}",
    rf"{_NOUN} (?P<by>doubled|tripled|halved)",
    rf"(?P<verb>increase|raise|multiply|refine|{_LOWERING}) {_NOUN} by "
    rf"(?:a factor (?:of )?(?P<factor>{_NUMBER})"
    r"|(?P<by>half|\d{1,6}(?:\.\d{1,6})? ?(?:%|percent)))",
    r"(?P<verb>refine|coarsen) (?:the )?(?P<noun>mesh|grid)",
    r"(?:an? )?(?P<how>finer|coarser) (?:mesh|grid)",
)
# Only a whole clause counts: "twice as fast on the left" and "at most twice as fast" mean something else.
_START = r"(?:^|(?<=[,;.:\n])|(?<=\band\b)|(?<=\bwith\b)) *"
_LEAD = r"(?:(?:make|use|go|at|with|on|it|for|(?P<run>run|simulate)) +){0,4}"
_END = r"(?= *(?:$|[;!\n]|[,.](?!\d)|(?:and|with)\b))"
_DRIVERS = {"inflow": ("inlet", "far_field"), "wall_speed": ("moving_wall",)}
_RATES = {
    "volumetricFlowRate": "volume_flow_rate",
    "massFlowRate": "mass_flow_rate",
    "omega": "angular_speed",
}


def read_relative(words: str, case: Case, older: Sequence[Requirement]) -> tuple[Alteration, str]:
    """The changes by a factor, and the words with those blanked. What has no earlier value stays unread."""
    found: list[Requirement] = []
    refinement = 1.0
    for form in _FORMS:
        for match in re.finditer(f"{_START}{_LEAD}(?:{form}){_END}", words, re.IGNORECASE):
            subject, factor = _meaning(match)
            if factor <= 0:
                continue
            if power := _refining_power(subject, case):
                refinement *= factor**power
            elif scaled := list(_scaled(subject, factor, match[0].strip(), case, older)):
                found += scaled
            else:
                continue
            words = words[: match.start()] + " " * len(match[0]) + words[match.end() :]
    return Alteration(requirements=tuple(found), refinement=refinement), words


def _meaning(match: re.Match[str]) -> tuple[str, float]:
    """What changes, and by what factor."""
    parts = {name: (text or "").lower() for name, text in match.groupdict().items()}
    if how := parts.get("how"):
        subject, way = _COMPARISONS[how]
        # With no word of running, "twice as long" may as well be the domain.
        subject = "" if how.startswith("long") and not parts["run"] else subject
    else:
        subject = next(name for name, nouns in _NOUNS.items() if re.fullmatch(nouns, parts["noun"]))
        way = -1 if re.fullmatch(_LOWERING, parts.get("verb", "")) else 1
    amount = parts.get("by") or parts.get("factor") or "2"
    number = re.sub(r" ?(?:times|x|×|%|percent)$", "", amount)
    size = _MULTIPLES.get(number) or float(number.replace(",", "."))
    if amount.endswith(("%", "percent")):
        return subject, 1 + way * size / 100
    if amount == "half" and parts.get("verb"):
        return subject, 1 + way * size
    return subject, size**way if size else 0


def _refining_power(subject: str, case: Case) -> float:
    mesh = built_mesh(case)
    dimensions = len(mesh.facts.solved_axes) if mesh else 3
    return {"resolution": 1, "cell_size": -1, "cells": 1 / dimensions}.get(subject, 0)


def _scaled(
    subject: str, factor: float, quote: str, case: Case, older: Sequence[Requirement]
) -> Iterator[Requirement]:
    if subject in ("speed", *_DRIVERS):
        speeds = _speeds(case, older, _DRIVERS.get(subject, ("inlet", "far_field", "moving_wall")))
        yield from (_times(each, factor, quote) for each in speeds)
    elif subject in ("nu", "rho"):
        yield from (_times(each, factor, quote) for each in _property(subject, case, older))
    elif subject in ("Re", "Ma"):
        scales = case_scales(case)
        stated = [each.value for each in of_kind(FlowNumber, older) if each.name == subject]
        present = stated[-1] if stated else scales and (scales.reynolds if subject == "Re" else scales.mach)
        if present:
            number = {"quote": quote, "name": subject, "value": _tidy(present * factor)}
            yield FlowNumber.model_validate(number)
    elif subject == "step" and (step := case.number(CONTROL_DICT, "deltaT")):
        yield TimeControl(quote=quote, setting="step", value=_tidy(step * factor))
    elif subject == "end" and (end := case.number(CONTROL_DICT, "endTime")):
        start = case.number(CONTROL_DICT, "startTime") or 0
        yield TimeControl(quote=quote, setting="end", value=_tidy(start + (end - start) * factor))


def _times(stated: BoundaryValue | MaterialProperty, factor: float, quote: str) -> Requirement:
    return stated.model_copy(
        update={"quote": quote, "value": [_tidy(part * factor) for part in stated.value]}
    )


def _tidy(value: float) -> float:
    return float(f"{value:.10g}")


def _property(name: str, case: Case, older: Sequence[Requirement]) -> list[MaterialProperty]:
    """Nothing where there are several phases, of which either may be meant."""
    if any(file.startswith("0/alpha.") for file in case.files("0")) or case.regions:
        return []
    forms = ("nu", "mu") if name == "nu" else (name,)
    if stated := [each for each in of_kind(MaterialProperty, older) if each.name in forms]:
        return stated
    scales = case_scales(case)
    present = scales and (scales.viscosity if name == "nu" else scales.density)
    return [MaterialProperty(quote="", name=name, value=[present])] if present else []


def _speeds(case: Case, older: Sequence[Requirement], drivers: Sequence[str]) -> list[BoundaryValue]:
    """All that drives the flow, or nothing if a part of it cannot be scaled."""
    mesh, field = built_mesh(case), source_field(case, "U")
    if not (mesh and field):
        return []
    driving = {name for name, role in roles(case, mesh.facts).items() if role in drivers}
    stated = (each for each in of_kind(BoundaryValue, older) if is_speed(each) and any(each.value))
    found = [each for each in stated if patches_of(each, case) & driving]
    unstated = driving.difference(*(patches_of(each, case) for each in found))
    for patch in (patch for patch in mesh.facts.patches if patch.name in unstated):
        held = {measure: constant(field, patch, key) for key, measure in _RATES.items()}
        held["value"] = imposed(field, patch)
        measure, value = next((each for each in held.items() if each[1] is not None), ("", None))
        if value is None or (value != value[0]).any():
            return []
        speed = {"boundary": Boundary(name=patch.name), "measure": measure, "value": value[0].tolist()}
        found += [BoundaryValue.model_validate(speed | {"quote": "", "field": "U"})] if value.any() else []
    return found
