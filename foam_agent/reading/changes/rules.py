"""Read a change of a compiled run with no language model."""

import re

from foam_agent.problem.model import Unsteady
from foam_agent.problem.requirements import TimeControl
from foam_agent.reading.changes import flow
from foam_agent.reading.changes.answers import read_answers
from foam_agent.reading.changes.change import Change
from foam_agent.reading.changes.shapes import read_sizes, things_of
from foam_agent.reading.changes.walls import read_walls
from foam_agent.reading.problem import controls
from foam_agent.reading.problem.drafts import Value, made_of
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.rules.multiples import MULTIPLES, meaning_of, without_carrying_on

_SETTING = re.compile(r"\b(?:change|set|switch|swap)(?: it)?\b", re.IGNORECASE)
_RESHAPING = re.compile(r"\b(?:add(?! the)|another|second|third|extra|remove|without the|move) \w+", re.I)
_BY_AN_AMOUNT = re.compile(
    r"\b(?:by|more|less|plus|minus) [-+]?\.?\d\S*|\d\S*(?: \S+)? (?:more|less|\w+er)\b(?<!ter)(?<!der)", re.I
)
"""In "2 m/s faster" the number is a difference, which would otherwise be taken for the new value."""
_LONGEST_CHANGE = 4000


def read_by_rules(words: str, change: Change) -> None:
    if len(words) > _LONGEST_CHANGE:
        change.unread.append(f"{words[:60]} …")
        return
    rest, reynolds = _read_multiples(without_carrying_on(words), change)
    change.unread += [found[0] for each in (_RESHAPING, _BY_AN_AMOUNT) for found in each.finditer(rest)]
    facts = Facts(_SETTING.sub(lambda found: " " * len(found[0]), rest))
    read_walls(facts, change)
    flow.read_drive(facts, change)
    flow.read_fluid(facts, change)
    read_sizes(facts, change)
    _read_controls(facts, change)
    if not facts.questions:
        change.answers += read_answers(facts, change)
        flow.read_reynolds(facts, change, reynolds)
        flow.hold_speeds(change)
        flow.forget_reynolds(change)
    change.questions += facts.questions
    change.unread += [] if facts.questions else _unread(facts, change)


def _read_multiples(words: str, change: Change) -> tuple[str, Value | None]:
    """The words without the changes by a factor, and the factor of the Reynolds number."""
    reynolds = None
    for pattern in MULTIPLES:
        for match in re.finditer(pattern, words):
            subject, size = meaning_of(match)
            factor = Value(size, quote=" ".join(match[0].split()))
            if subject == "Re" and size > 0:
                reynolds = factor
            elif not (size > 0 and _scale(change, subject, factor)):
                change.unread.append(factor.quote)
            words = words[: match.start()] + " " * len(match[0]) + words[match.end() :]
    return words, reynolds


def _scale(change: Change, subject: str, factor: Value) -> bool:
    earlier, time = change.earlier, change.earlier.problem.physics.time
    if subject in ("speed", "inflow", "wall_speed", "Ma"):
        return flow.scale_speeds(change, factor, "inflow" if subject == "Ma" else subject)
    if subject in ("nu", "rho"):
        return flow.scale_property(change, factor, subject)
    if subject == "step" and earlier.step:
        step = earlier.step * factor.value
        change.statements.append(TimeControl(quote=factor.quote, setting="step", value=step))
    elif subject == "end" and isinstance(time, Unsteady) and time.end:
        change.put("physics.time.end", made_of(time.end * factor.value, factor))
    elif subject in ("resolution", "cell_size", "cells") and earlier.cells:
        dimensions = 3 if earlier.problem.dimensions == "3d" else 2
        power = {"resolution": dimensions, "cell_size": -dimensions, "cells": 1}[subject]
        cells = (earlier.problem.mesh.cells or earlier.cells) * factor.value**power
        change.put("mesh.cells", made_of(max(round(cells), 1), factor))
    else:
        return False
    return True


def _read_controls(facts: Facts, change: Change) -> None:
    stated = {f"physics.{key}": value for key, value in controls.physics_of(facts).items()}
    stated |= {f"mesh.{key}": value for key, value in controls.mesh_of(facts).items()}
    stated["accuracy"] = controls.accuracy_of(facts)
    for path, value in stated.items():
        if isinstance(value, dict):
            change.put(f"{path}.end", value["end"])
        elif value:
            change.put(path, value)
    change.statements += controls.statements_of(facts)


def _unread(facts: Facts, change: Change) -> list[str]:
    valued = {claim.name for claim in facts.find("value")} | {"profile", "cells"}
    facts.accept(*facts.find("thing", *things_of(change)), *facts.find("named", *valued))
    if change.answers or change.statements:
        facts.accept(*facts.find("ask"))
    # A follow-up is too short for background, so an unlisted word is likely the change itself.
    left = [*facts.left, *facts.find("background")]
    return [facts.quote(claim) for claim in sorted(left, key=lambda claim: claim.start)]
