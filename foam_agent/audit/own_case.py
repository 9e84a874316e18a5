"""What a user's own case asks for just by being as it is: its physics, boundary values and geometry."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from foam_agent.checks.determinacy import is_atmospheric
from foam_agent.checks.keywords import is_near
from foam_agent.checks.named_entries import live_entries
from foam_agent.checks.subject import shown
from foam_agent.errors import FoamAgentError
from foam_agent.openfoam import values
from foam_agent.openfoam.blocks import BLOCK_MESH_DICT
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.conditions import imposed
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.inputs import built_mesh, in_region, source_field, starting_fields
from foam_agent.openfoam.mesh import Patch
from foam_agent.openfoam.patches import role_of, words
from foam_agent.openfoam.physics import fluid_regions, turbulence, turbulence_files
from foam_agent.openfoam.pressure import has_absolute_pressure

Facts = Iterator[tuple[str, str]]

_MUST_BE_POSITIVE = ("k", "epsilon", "omega", "T")
_NUMERICAL = re.compile(r"nut|alphat|.*[Dd]isplacement")


def altered_physics(case: Case, trial: Case) -> str:
    """What the old case does not define, or defines unreadably, is free for a repair to set."""
    for read in (_models, _constants, _geometry):
        with suppress(FoamAgentError):
            old, new = dict(read(case)), dict(read(trial))
            for name in (name for name in old if new.get(name, old[name]) != old[name]):
                return f"It would change the case's {name} from {old[name]} to {new[name]}."
    for region in case.mesh_regions:
        for name in (name for name in starting_fields(case, region) if not _NUMERICAL.fullmatch(name)):
            with suppress(FoamAgentError):
                before, after = source_field(case, name, region), source_field(trial, name, region)
                if before and after and (reason := _altered_field(case, region, before, after)):
                    return reason
    return ""


def _models(case: Case) -> Facts:
    """A solver that is not installed, or a model that OpenFOAM does not know, has to be replaced."""
    if case.solver and case.installation.which(case.solver):
        yield "solver", case.solver
    if end := case.number(CONTROL_DICT, "endTime"):
        yield "end time", shown(end)
    for region in (region for region in fluid_regions(case) if turbulence_files(case, region)):
        if (family := turbulence(case, region).family) in ("laminar", "RAS", "LES"):
            yield f"turbulence modelling {region}".strip(), family


def _constants(case: Case) -> Facts:
    """Keyed without the file's name, which differs by fork. A value below or at zero may be the fault."""
    for file in (file for file in case.files("constant") if re.search(r"Properties(\.\w+)?$|/g$", file)):
        owner = re.sub(r"^constant/|\w*(transport|physical)Properties", "", file)
        for entry, text in live_entries(case.tree(file)):
            numbers = values.numbers(text)
            is_dynamic = entry.rpartition("/")[2] == "nu" and (values.dimensions(text) or (0,))[0] == 1
            if not is_dynamic and (len(numbers) > 1 or (numbers and numbers[0] > 0)):
                yield f"{owner} {entry}".strip(), shown(numbers)


def _geometry(case: Case) -> Facts:
    corners = values.numbers(case.get(BLOCK_MESH_DICT, "vertices"))
    if corners and len(corners) % 3 == 0:
        yield "size in blockMeshDict", shown(np.ptp(np.reshape(corners, (-1, 3)), axis=0))
    if scale := case.number(BLOCK_MESH_DICT, "scale") or case.number(BLOCK_MESH_DICT, "convertToMeters"):
        yield "scale", shown(scale)


def _was_misspelt(old: Field, new: Field, patch: Patch) -> bool:
    """Whether the patch now has the condition that was written for it under a name with a slip."""
    written = old.tree.get("boundaryField")
    return (
        isinstance(written, dict)
        and patch.name not in written
        and any(is_near(key, patch.name) and new.condition(patch) == held for key, held in written.items())
    )


def _is_only_levelled(case: Case, old: Field, new: Field, patches: tuple[Patch, ...]) -> bool:
    """Whether a pressure now starts at the one level of its boundaries, or has lost a stray atmosphere."""
    before, after = (
        {patch: float(held.mean()) for patch in patches if (held := imposed(field, patch)) is not None}
        for field in (old, new)
    )
    if before.keys() != after.keys() or new.internal is None or {*after.values()} != {*new.internal.ravel()}:
        return False
    others = {level for level in before.values() if not is_atmospheric(level)}
    is_one_level = len({*before.values()}) == 1 or (others == {0} and len({*before.values()}) == 2)
    return is_one_level and (before == after or not has_absolute_pressure(case))


def _altered_field(case: Case, region: str, old: Field, new: Field) -> str:
    """New dimensions bring new values, as when a pressure in Pa becomes kinematic."""
    if old.dimensions != new.dimensions:
        return ""
    mesh = built_mesh(case, region)
    if mesh and old.name in ("p", "p_rgh") and _is_only_levelled(case, old, new, mesh.facts.patches):
        return ""
    fits = old.internal is None or not mesh or len(old.internal) in (1, mesh.cell_count)
    pairs = [("inside", old.internal, new.internal)] if fits else []
    for patch in mesh.facts.patches if mesh else ():
        held = imposed(old, patch)
        outlet = patch.type == "patch" and ("outlet" in words(patch.name) or imposed(new, patch) is None)
        closed = held is not None and not held.any() and outlet
        leaving = (
            mesh and role_of(patch, case, mesh.facts, region) == "outlet" and imposed(new, patch) is None
        )
        if not (closed or leaving or _was_misspelt(old, new, patch)) and patch.type != "empty":
            pairs.append((f"on {patch.name}", held, imposed(new, patch)))
    absolute = old.name in _MUST_BE_POSITIVE or (old.name == "p" and (old.dimensions or (0,))[0] == 1)
    for place, before, after in pairs:
        if before is None or (absolute and before.min() <= 0):
            continue
        if not before.any() and (new.name != "U" if after is None else not after.any()):
            continue
        if after is None or shown(before) != shown(after):
            now = "no fixed value" if after is None else shown(after)
            return (
                f"It would change {in_region('0', region, old.name)} {place} from {shown(before)} to {now}."
            )
    return ""
