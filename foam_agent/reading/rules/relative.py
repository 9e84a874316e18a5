"""Changes by a factor, counted from the template's own values."""

import re
from collections.abc import Iterator, Sequence

from foam_agent.openfoam import values
from foam_agent.openfoam.blocks import Blocks
from foam_agent.openfoam.case import CONTROL_DICT
from foam_agent.openfoam.script import Script
from foam_agent.problem.requirements import (
    Boundary,
    BoundaryValue,
    Cells,
    MaterialProperty,
    Requirement,
    Statement,
    TimeControl,
)
from foam_agent.reading.rules.multiples import MULTIPLES, meaning_of
from foam_agent.reading.rules.template import Template

_KEEP_THE_CELLS = {"blockMesh", "checkMesh", "topoSet", "renumberMesh"}
_OTHER_BASES = {
    "material_property": ("fluid", "flow_number", "nu", "mu"),
    "boundary_value": ("flow_number", "U"),
    "cells": ("cells", "refinement", "domain", "body"),
}
"""What a request may state that the factor could as well be counted from."""


def read_multiples(text: str, template: Template) -> list[Requirement]:
    """Only with an outright factor: "a finer mesh" does not say how much finer."""
    found: list[Requirement] = []
    for match in (match for pattern in MULTIPLES for match in re.finditer(pattern, text)):
        subject, factor = meaning_of(match)
        if factor > 0 and (match.groupdict().get("by") or match.groupdict().get("factor")):
            found += _scaled(subject, factor, match[0].strip(), template)
    return found


def with_multiples(found: list[Requirement], multiples: Sequence[Requirement]) -> list[Requirement]:
    """In "water, twice as viscous" the template's viscosity is not the one to double."""
    stated = {str(getattr(each, part, "")) for each in found for part in ("kind", "name", "field", "setting")}
    return found + [
        each
        if stated.isdisjoint(_OTHER_BASES.get(each.kind) or [getattr(each, "setting", "")])
        else Statement(quote=each.quote)
        for each in multiples
    ]


def _scaled(subject: str, factor: float, quote: str, template: Template) -> Iterator[Requirement]:
    def times(value: float) -> float:
        return float(f"{value * factor:.10g}")

    case = template.case
    if subject == "step" and not template.is_steady and (step := case.number(CONTROL_DICT, "deltaT")):
        yield TimeControl(quote=quote, setting="step", value=times(step))
    elif subject == "end" and not case.number(CONTROL_DICT, "startTime"):
        if end := case.number(CONTROL_DICT, "endTime"):
            yield TimeControl(quote=quote, setting="end", value=times(end))
    elif subject == "nu" and (viscosity := _viscosity(template)):
        yield MaterialProperty(quote=quote, name=viscosity[0], value=[times(viscosity[1])])
    elif subject in ("speed", "inflow", "wall_speed") and (patch := _driver(subject, template)):
        velocity = [times(part) for part in template.fixed_values("U")[patch]]
        yield BoundaryValue(quote=quote, boundary=Boundary(name=patch), field="U", value=velocity)
    elif subject in ("resolution", "cell_size"):
        refinement = factor if subject == "resolution" else 1 / factor
        for axis, count in _cell_counts(template).items():
            yield Cells.model_validate({"quote": quote, "axis": axis, "count": round(count * refinement)})


def _viscosity(template: Template) -> tuple[str, float] | None:
    """The name and value of a Newtonian fluid's, if the case has no other."""
    found = [
        (name, number)
        for _, path, value in template.entries
        if (name := path.rpartition("/")[2]) in ("nu", "mu") and (number := values.number(value))
    ]
    is_plain = len(found) == 1 and not template.phases and template.has_trait("Newtonian")
    return found[0] if is_plain else None


def _driver(subject: str, template: Template) -> str | None:
    """The one patch that drives the flow at a plain velocity, if it is of the sort that was named."""
    patches = template.driving_patches if "U" in template.fields else []
    if len(patches) != 1 or len(template.fixed_values("U")[patches[0]]) != 3:
        return None
    is_wall = template.has_trait("closed") or "wall" in patches[0].lower()
    return patches[0] if subject in ("speed", "wall_speed" if is_wall else "inflow") else None


def _cell_counts(template: Template) -> dict[str, int]:
    """Along each solved axis, where the blocks alone decide them."""
    script, blocks = Script.of(template.case), Blocks.of(template.case)
    steps = {step.application for step in script.mesh} if script else set()
    if not blocks or not steps <= _KEEP_THE_CELLS:
        return {}
    return {axis: count for index, axis in enumerate("xyz") if (count := blocks.cells_along(index)) > 1}
