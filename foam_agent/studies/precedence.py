"""Merges a follow-up's statements into the earlier ones. A new flow rate replaces an inlet speed, say."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from foam_agent.audit.checkers import check
from foam_agent.audit.consistency import refuse_impossible
from foam_agent.checks.subject import Subject
from foam_agent.errors import RefusedError
from foam_agent.meshing.specification import of_kind
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.scales import case_scales
from foam_agent.openfoam.targets import is_speed, patches_of
from foam_agent.problem.ledger import Ledger
from foam_agent.problem.requirements import Body, Boundary, Domain, Output, Requirement
from foam_agent.reading.changes.alteration import Alteration
from foam_agent.runs.follow_up import Superseded
from foam_agent.studies.conflicts import Conflicts

_OF_THE_MESH = ("extent", "cells", "domain", "body", "free_shape", "refinement", "boundary_role", "mesh_file")
_KEPT_DETAILS = {
    "boundary_value": ("profile", "direction"),
    "flow_number": ("length",),
    "extent": ("start",),
    "domain": ("size", "position", "points"),
    "body": ("size", "centre", "angle", "points", "name"),
    "mesh_file": ("unit", "flow"),
    "resources": ("cluster", "account", "partition", "wall_time"),
}
"""What a newer statement takes over from the one that it replaces, unless it says so itself."""


@dataclass(frozen=True)
class Merged:
    requirements: list[Requirement]
    stated: list[Requirement]
    """Those among them that the follow-up states."""
    superseded: list[Superseded]
    reshapes: bool


def merge(case: Case, older: Sequence[Requirement], ledger: Ledger, change: Alteration) -> Merged:
    """`case` is the earlier run's, meshed. Only a contradiction among the newer statements is refused."""
    refuse_impossible(case, change.requirements)
    newer = [each for each in change.requirements if not _is_mere_mention(each, case, older)]
    conflicts = Conflicts(case, older, newer, ledger, change.adds_body)
    stated = [_completed(each, conflicts) for each in newer]
    kept: list[Requirement] = []
    superseded = []
    for old in reversed(older):
        if overruled := conflicts.overruled(old) or _contradiction(case, old, [*kept, *stated]):
            restated = any(_meaning(old) == _meaning(new) for new in stated)
            superseded += [] if restated else [overruled]
            kept += _remainder(old, conflicts)
        else:
            kept.append(old)
    current = [_with_current_references(each, case, stated) for each in reversed(kept)]
    superseded += [
        Superseded(requirement=old, rule="its reference values follow the new flow and body")
        for old in kept
        if old not in current
    ]
    known = set(map(_meaning, older))
    reshapes = any(_bears_on_mesh(each) and _meaning(each) not in known for each in stated)
    return Merged([*current, *stated], stated, superseded[::-1], reshapes)


def _meaning(requirement: Requirement) -> str:
    return requirement.model_dump_json(exclude={"quote"})


def _bears_on_mesh(stated: Requirement) -> bool:
    return stated.kind in _OF_THE_MESH or (stated.kind == "model" and stated.aspect == "dimensions")


def _is_mere_mention(stated: Requirement, case: Case, older: Sequence[Requirement]) -> bool:
    """ "The drag on the cylinder" asks for no new cylinder, and "the channel" may be one with a step."""
    if not isinstance(stated, Domain | Body):
        return False
    if stated.model_dump(exclude={"quote", "shape", "name"}, exclude_defaults=True):
        return False
    shapes = {each.shape for each in older if isinstance(each, Domain | Body)}
    if stated.shape in shapes or (
        stated.shape == "channel" and shapes & {"backward_step", "forward_step", "ramp"}
    ):
        return True
    return check(stated, Subject(case, [*older, stated])).status == "confirmed"


def _completed(new: Requirement, conflicts: Conflicts) -> Requirement:
    details = _KEPT_DETAILS.get(new.kind, ())
    if new.kind == "boundary_value":
        is_plain = is_speed(new) and new.measure == "value" and any(new.value)
        details = details[: 2 if len(new.value) == 1 else 1] if is_plain else ()
    unsaid = set(details) - new.model_dump(exclude_defaults=True).keys()
    for old in (old for old in conflicts.older if old.kind == new.kind and conflicts.replaces(new, old)):
        is_alike = all(getattr(old, key, None) == getattr(new, key, None) for key in ("shape", "field"))
        taken = unsaid if is_alike else unsaid & {"centre"}
        said = old.model_dump(exclude_defaults=True)
        new = new.model_copy(update={name: getattr(old, name) for name in taken if name in said})
    return new


def _contradiction(case: Case, old: Requirement, newer: Sequence[Requirement]) -> Superseded | None:
    try:
        refuse_impossible(case, [*newer, old])
    except RefusedError:
        return Superseded(requirement=old, rule="gives way, as it cannot hold beside the newer statements")
    return None


def _remainder(old: Requirement, conflicts: Conflicts) -> Iterator[Requirement]:
    """What was said of all the walls still holds for those of which nothing newer is said."""
    if old.kind not in ("boundary_value", "boundary_condition"):
        return
    if getattr(old, "measure", "").endswith("flow_rate"):
        return
    taken = {
        name
        for new in conflicts.newer
        if conflicts.replaces(new, old)
        for name in patches_of(new, conflicts.case)
    }
    for name in sorted(patches_of(old, conflicts.case) - taken if taken else (), reverse=True):
        yield old.model_copy(update={"boundary": Boundary(name=name)})


def _with_current_references(old: Requirement, case: Case, stated: Sequence[Requirement]) -> Requirement:
    """A coefficient that was built on the inflow's speed, or on the body's size, still is."""
    if not isinstance(old, Output):
        return old
    stale: dict[str, None] = {}
    may_move = any(is_speed(each) or each.kind == "flow_number" for each in stated)
    scales = case_scales(case) if may_move and old.reference_speed else None
    if scales and math.isclose(scales.speed or 0, old.reference_speed or 0, rel_tol=0.01):
        stale["reference_speed"] = None
    if any(body.size or body.points for body in of_kind(Body, stated)):
        stale |= {"reference_area": None, "reference_length": None}
    return old.model_copy(update=stale)
