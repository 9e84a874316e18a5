"""Reads "twice as fast" and its kin in a follow-up, against the values of the earlier run."""

import re
from collections.abc import Iterator, Sequence

from foam_agent.meshing.specification import of_kind
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.conditions import constant, imposed
from foam_agent.openfoam.inputs import built_mesh, source_field
from foam_agent.openfoam.patches import roles
from foam_agent.openfoam.scales import case_scales
from foam_agent.openfoam.targets import is_speed, patches_of
from foam_agent.problem.requirements import (
    Boundary,
    BoundaryValue,
    FlowNumber,
    MaterialProperty,
    Requirement,
    TimeControl,
)
from foam_agent.reading.changes.alteration import Alteration
from foam_agent.reading.rules.multiples import MULTIPLES, meaning_of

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
    for pattern in MULTIPLES:
        for match in re.finditer(pattern, words):
            subject, factor = meaning_of(match)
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
