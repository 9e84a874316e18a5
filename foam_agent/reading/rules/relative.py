"""Values that are counted from the template's own: "twice as fast", "keep the time step"."""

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
    Extent,
    MaterialProperty,
    Requirement,
    Statement,
    TimeControl,
)
from foam_agent.reading.claims import AppliedFactor
from foam_agent.reading.former_values import blanked
from foam_agent.reading.rules.clauses import Clause, require
from foam_agent.reading.rules.multiples import TUTORIAL_MULTIPLES, meaning_of
from foam_agent.reading.rules.request import Request
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import having, use

_KEEP_THE_CELLS = {"blockMesh", "checkMesh", "topoSet", "renumberMesh"}
_TURBULENCE = ("k", "epsilon", "omega", "nut", "nuTilda")
_OTHER_BASES = {
    "material_property": ("fluid", "flow_number", "nu", "mu", "DT"),
    "boundary_value": ("flow_number", "U"),
    "cells": ("cells", "refinement", "domain", "body"),
    "extent": ("extent", "domain", "body", "free_shape", "mesh_file"),
}
"""What a request may state that the factor could as well be counted from."""


def read_multiples(request: str, text: str, template: Template) -> tuple[list[Requirement], str]:
    """And the text without them. Only with an outright factor: "a finer mesh" does not say how much finer."""
    found: list[Requirement] = []
    places = [each.start() for each in re.finditer(r"[^ ]|(?<! ) ", text)]
    packed = "".join(text[place] for place in places)
    for match in (match for pattern in TUTORIAL_MULTIPLES for match in re.finditer(pattern, packed)):
        (subject, factor), start, end = meaning_of(match), places[match.start()], places[match.end() - 1] + 1
        if subject in ("height", "width") and re.search(
            r"(?i)(?:cell|element)s?\W*(?:(?:and|but)\W*)?$", text[:start]
        ):
            continue
        if factor > 0 and (match.groupdict().get("by") or match.groupdict().get("factor")):
            found += (own := [*_scaled(subject, factor, request[start:end].strip(), template)])
            found += (
                [AppliedFactor(quote=own[0].quote, terms=[])] if own and re.search(r"\d", match[0]) else []
            )
            text = blanked(text, (start, end) if own else None)
    return found, text


def with_multiples(found: list[Requirement], multiples: Sequence[Requirement]) -> list[Requirement]:
    """In "water, twice as viscous" the template's viscosity is not the one to double."""
    stated = {str(getattr(each, part, "")) for each in found for part in ("kind", "name", "field", "setting")}
    return found + [
        each
        if stated.isdisjoint(_OTHER_BASES.get(each.kind) or [getattr(each, "setting", None)])
        and getattr(each, "name", None) not in stated
        else Statement(quote=each.quote)
        for each in multiples
    ]


def kept_values(clause: Clause, request: Request) -> list[Requirement]:
    """A kept value is stated as the template's wherever the builder would otherwise adjust it."""
    names = [each for each in clause.having("name") if not each.used]
    is_unchanged = any(each.has("kept") or each.is_a("unchanged") for each in clause.tokens)
    parts = clause.having("boundary", "region", "other", "half", "kept", "vessel") if is_unchanged else []
    is_plain = all(each in names + parts or each.has("boundary") for each in clause.content)
    is_kept = is_unchanged or any(each.is_a("keep") for each in clause.tokens)
    if not (is_plain and is_kept) or clause.having("cited"):
        return []
    # In "all walls at 300 K, not the floor" the floor is an exception.
    is_general = having(clause.whole, "role.wall", "several", "initial")
    require(not (clause.saying("not") and clause.having("boundary") and is_general))
    found: list[Requirement] = []
    for subject in (each.subjects[0] for each in names):
        is_adjusted = subject.key in ("step", "end") and not request.is_steady
        if is_adjusted or (subject.kind in ("field", "property") and request.claims_on("number")):
            key = "speed" if subject.key == "U" else subject.key
            require(own := [*_scaled(key, 1, clause.quote, request.template)])
            found += own
        # Turbulence follows the speed, and a named fluid brings its own properties.
        require(subject.kind not in ("measure", "number") and subject.key not in _TURBULENCE)
        require(subject.kind != "property" or not having(request.tokens, "fluid"))
    use(names + parts)
    return found


def _scaled(subject: str, factor: float, quote: str, template: Template) -> Iterator[Requirement]:
    def times(value: float) -> float:
        return float(f"{value * factor:.10g}")

    case = template.case
    if subject == "step" and not template.is_steady and (step := case.number(CONTROL_DICT, "deltaT")):
        yield TimeControl(quote=quote, setting="step", value=times(step))
    elif subject == "end" and not case.number(CONTROL_DICT, "startTime"):
        if end := case.number(CONTROL_DICT, "endTime"):
            yield TimeControl(quote=quote, setting="end", value=times(end))
    elif subject == "write_interval" and (interval := case.number(CONTROL_DICT, "writeInterval")):
        yield from _write_interval(times(interval), quote, template)
    elif subject == "g" and any(gravity := values.numbers(case.get("constant/g", "value"))):
        yield MaterialProperty(quote=quote, name="g", value=[*map(times, gravity)])
    elif subject in ("height", "width") and (side := _side(subject, template)):
        yield Extent.model_validate({"quote": quote, "axis": side[0], "size": times(side[1])})
    elif subject in ("nu", "DT", "sigma") and (held := _property(subject, template)):
        yield MaterialProperty(quote=quote, name=held[0], value=[times(held[1])])
    elif subject in ("speed", "inflow", "wall_speed") and (patch := _driver(subject, template)):
        velocity = [times(part) for part in template.fixed_values("U")[patch]]
        yield BoundaryValue(quote=quote, boundary=Boundary(name=patch), field="U", value=velocity)
    elif subject in ("resolution", "cell_size"):
        refinement = factor if subject == "resolution" else 1 / factor
        for axis, count in _cell_counts(template).items():
            yield Cells.model_validate({"quote": quote, "axis": axis, "count": round(count * refinement)})


def _write_interval(value: float, quote: str, template: Template) -> Iterator[Requirement]:
    if template.case.get(CONTROL_DICT, "writeControl") != "timeStep":
        yield TimeControl(quote=quote, setting="write_interval", value=value)
    elif value.is_integer():
        yield TimeControl(quote=quote, setting="write_every_steps", value=value, unit="steps")


def _property(subject: str, template: Template) -> tuple[str, float] | None:
    """The name and value of a property, if the case has no other of its kind."""
    names = ("nu", "mu") if subject == "nu" else (subject,)
    found = [
        (name, number)
        for _, path, value in template.entries
        if (name := path.rpartition("/")[2]) in names and (number := values.number(value))
    ]
    # With one phase, sigma is a conductivity or a volatility.
    is_plain = len(found) == 1 and bool(template.phases) == (subject == "sigma")
    return found[0] if is_plain and (subject != "nu" or template.has_trait("Newtonian")) else None


def _side(subject: str, template: Template) -> tuple[str, float] | None:
    """The axis and size of a closed 2D box's height or width. In any other case it may be a part's."""
    is_box = template.has_trait("rectangular") and template.has_trait("closed") and template.is_flat
    if not is_box or template.phases or template.regions or template.vertices is None:
        return None
    axis = template.vertical if subject == "height" else template.plane[0]
    along = template.vertices[:, "xyz".index(axis)]
    return axis, float(along.max() - along.min())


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
