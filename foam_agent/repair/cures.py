"""Cures for what the review finds, where there is one right answer."""

import re
from collections.abc import Callable
from functools import partial

from foam_agent.checks.determinacy import is_atmospheric, pressure_levels
from foam_agent.checks.findings import Finding
from foam_agent.checks.functions import ARGUMENT
from foam_agent.openfoam import values
from foam_agent.openfoam.changes import Edit, NewFile, Reason, guessed
from foam_agent.openfoam.conditions import imposing_entry
from foam_agent.openfoam.pressure import has_absolute_pressure
from foam_agent.repair.situation import Fixes, Situation, nearest


def set_entry(situation: Situation, finding: Finding) -> Fixes:
    """The check worked out the entry's value along with its evidence."""
    if len(finding.choices) == 1:
        reason = f"{finding.entry} must be {finding.choices[0]} to agree with the rest of the case"
        yield from _rewritten(situation, finding, lambda _: finding.choices[0], reason)


def rename_patch(situation: Situation, finding: Finding) -> Fixes:
    wrong = finding.subject or ""
    if right := nearest(wrong, finding.choices):
        rename = partial(re.sub, rf"(?<![\w.]){re.escape(wrong)}(?![\w.])", right)
        yield from _rewritten(situation, finding, rename, f"The mesh calls '{wrong}' '{right}'")


def _rewritten(situation: Situation, finding: Finding, new: Callable[[str], str], reason: str) -> Fixes:
    """The entry of a function object that `#includeFunc` calls is an argument of that call."""
    if not (file := finding.file) or not (entry := finding.entry) or not situation.case.has(file):
        return
    text, (call, _, key) = situation.case.text(file), entry.removeprefix("functions/").rpartition("/")
    if found := call and re.search(rf'#includeFunc\s+"?({re.escape(call)})(?![\w(])', text):
        for argument in (each for each in ARGUMENT.finditer(text, *found.span(1)) if each[1] == key):
            text = text[: argument.start(2)] + new(argument[2]) + text[argument.end(2) :]
            yield [NewFile(file=file, text=text, reason=reason)]
    elif "(" not in call and (value := new(situation.case.get(file, entry) or "")):
        yield [Edit(file=file, entry=entry, value=value, reason=reason)]


def wall_function(_: Situation, finding: Finding) -> Fixes:
    for kind in finding.choices:
        yield [
            Edit(
                file=finding.file or "",
                entry=f"boundaryField/{patch}",
                value=f"{{ type {kind}; value uniform 0; }}",
                reason=f"The cells on '{patch}' are too thick to do without a wall function",
            )
            for patch in (finding.subject or "").split()
        ]


def one_pressure_level(situation: Situation, finding: Finding) -> Fixes:
    """An incompressible flow is the same at any level, and zero keeps the most digits."""
    start, file = situation.start_of(finding.file), finding.file or ""
    field, levels = start.fields[start.pressure], pressure_levels(start)
    distinct = set(levels.values())
    if has_absolute_pressure(situation.case):
        if len(distinct) == 1 and min(distinct) > 0:
            value = f"uniform {values.to_text(min(distinct))}"
            reason = Reason("The flow starts at the outlet's pressure")
            yield [Edit(file=file, entry="internalField", value=value, reason=reason)]
        return
    is_mixed = len(distinct) == 2 and min(distinct) == 0 and is_atmospheric(max(distinct))
    if len(distinct) == 1 or is_mixed:
        because = guessed if is_mixed else Reason
        reason = because("Pressures are counted from the outlet's, since only differences matter")
        entries = [f"boundaryField/{patch.name}/{imposing_entry(field, patch)}" for patch in levels]
        yield [
            Edit(file=file, entry=entry, value="uniform 0", reason=reason)
            for entry in ("internalField", *entries)
        ]
