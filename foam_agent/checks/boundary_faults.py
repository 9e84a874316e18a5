"""Boundaries that a solver accepts, though they cannot be what was meant."""

import re
from collections.abc import Iterator

import numpy as np

from foam_agent.checks.findings import Finding, doubt
from foam_agent.checks.keywords import is_near
from foam_agent.checks.stored import Start
from foam_agent.openfoam import values
from foam_agent.openfoam.inputs import in_region
from foam_agent.openfoam.mesh import Patch
from foam_agent.openfoam.physics import turbulence


def boundary_faults(start: Start) -> Iterator[Finding]:
    for check in (_unplanned_faces, _misspelt_patches, _backwards, _unsolved_velocity, _no_way_out):
        yield from check(start)
    yield from _other_wall_function(start)
    yield from _wall_function_at_inlet(start)


def _unplanned_faces(start: Start) -> Iterator[Finding]:
    """The front and back of a 2D mesh are often left unnamed. Then each cell has them in pairs."""
    mesh = start.mesh
    unnamed = mesh.facts.patch("defaultFaces") if mesh else None
    if not mesh or not unnamed or not unnamed.box or unnamed.type != "empty":
        return
    empty = np.zeros(len(mesh.owner))
    for patch in start.patches:
        empty[patch.span] = patch.type == "empty"
    counts = mesh.sum_over_cells(empty)
    if counts.min() != counts.max() or counts[0] % 2:
        low, high = (values.to_text(corner) for corner in (unnamed.box.low, unnamed.box.high))
        yield Finding(
            code="unplanned_default_faces",
            symptom="mesh",
            message=f"A side of the domain, within {low} to {high}, belongs to no patch, so it joined the "
            f"empty 'defaultFaces' and the flow is solved in {len(mesh.facts.solved_axes)} directions only: "
            "list its face under a patch in blockMeshDict.",
            file=in_region("system", start.region, "blockMeshDict"),
            entry="boundary",
            subject=unnamed.name,
        )


def _misspelt_patches(start: Start) -> Iterator[Finding]:
    """A pattern or a group covers the patch, so OpenFOAM does not miss the entry that was meant for it."""
    for name, field in start.fields.items():
        conditions = start.conditions(name)
        for key in start.orphans(name):
            for patch in start.patches:
                covered = field.condition(patch) and patch.name not in conditions
                if covered and is_near(key, patch.name) and field.condition(patch) != conditions[key]:
                    yield Finding(
                        code="missing_patch_field",
                        symptom="patch_name",
                        message=f"{start.file(name)} has a condition for '{key}', which OpenFOAM ignores: "
                        f"the mesh calls the patch '{patch.name}'.",
                        file=start.file(name),
                        entry="boundaryField",
                        subject=patch.name,
                    )


def _backwards(start: Start) -> Iterator[Finding]:
    """Suction at an inlet is possible, so the sign is not turned round for the user."""
    flows = dict(start.fixed_outflows())
    has_inlet = any(is_named(patch, "in") for patch in start.inflows())
    for patch, outward in flows.items():
        if outward > 0 and is_named(patch, "in"):
            code, way = "outflow_at_inlet", "out of"
        elif outward < 0 and is_named(patch, "out") and not has_inlet:
            code, way = "inflow_at_outlet", "into"
        else:
            continue
        message = (
            f"The velocity on '{patch.name}' points {way} the domain, at {abs(outward):.3g} m/s: "
            f"reverse it in {start.file('U')}, or check that the patch lies on the side that you meant."
        )
        if start.condition("U", patch) == "surfaceNormalFixedValue":
            message += " Its refValue counts along the outward normal, so an inflow is negative."
        yield doubt(code, message, start.file("U"), patch.name)


def is_named(patch: Patch, way: str) -> bool:
    return re.search(f"{way}let|{way}flow", patch.name, re.IGNORECASE) is not None


def _unsolved_velocity(start: Start) -> Iterator[Finding]:
    solved = list(start.mesh.facts.solved_axes) if start.mesh else []
    for patch in start.patches:
        velocity = start.fixed_value("U", patch)
        if velocity is None or velocity.shape[1] != 3:
            continue
        if velocity.any() and not velocity[:, solved].any():
            message = (
                f"The velocity on '{patch.name}' points across the empty patches, so it moves "
                f"nothing: give it along {' or '.join('xyz'[axis] for axis in solved)}."
            )
            yield doubt("unsolved_velocity", message, start.file("U"), patch.name)


def is_shut(start: Start, patch: Patch) -> bool:
    velocity = start.fixed_value("U", patch)
    if velocity is not None:
        return all(patch != other for other, _ in start.fixed_outflows())
    return start.condition("U", patch) in ("noSlip", "slip", "empty", "wedge", "symmetry", "symmetryPlane")


def _no_way_out(start: Start) -> Iterator[Finding]:
    inflows = start.inflows()
    others = (patch for patch in start.patches if patch not in inflows)
    if inflows and start.is_incompressible and all(is_shut(start, patch) for patch in others):
        yield Finding(
            code="closed_outlet",
            symptom="boundary_type",
            message=f"An incompressible flow enters through '{inflows[0].name}' and no patch lets it out.",
            file=start.file("U"),
        )


def _wall_function_at_inlet(start: Start) -> Iterator[Finding]:
    """That of k is a zero gradient, which OpenFOAM accepts on any patch."""
    for patch in start.inflows() if turbulence(start.case, start.region).family != "laminar" else ():
        if start.condition("k", patch) == "kqRWallFunction" and patch.type == "patch":
            message = (
                f"Fluid enters through '{patch.name}', but k has a wall function there, so the "
                "turbulence that comes in is not fixed and can grow without bound: give k a fixedValue."
            )
            yield doubt(
                "under_determined",
                message,
                start.file("k"),
                patch.name,
                symptom="boundary_type",
                entry=f"boundaryField/{patch.name}/type",
                cure="fixedValue",
            )


def _other_wall_function(start: Start) -> Iterator[Finding]:
    """What is left when the file of one of the two fields was copied to make the other."""
    for name, other in (("epsilon", "omega"), ("omega", "epsilon")):
        wrong, right = f"{other}WallFunction", f"{name}WallFunction"
        is_there = any(start.condition(name, patch) == wrong for patch in start.patches)
        if is_there and turbulence(start.case, start.region).dissipation == name:
            yield Finding(
                code="wrong_wall_function",
                symptom="boundary_type",
                message=f"{start.file(name)} has {wrong}, which sets {other}: it needs {right}.",
                file=start.file(name),
                subject=wrong,
                choices=(right,),
            )
