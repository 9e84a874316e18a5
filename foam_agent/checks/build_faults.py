"""A fault of conda-forge's OpenFOAM v2412, and the setting that avoids it.

That build gets `T(grad(U))` wrong where it transposes a temporary field in place. Flows in the x-y plane come
out right, but a laminar pipe's pressure drop is 25% too high. A cached gradient is no temporary.
"""

import re

from foam_agent.checks.findings import Finding
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change, Edit
from foam_agent.openfoam.inputs import built_mesh, in_region, starting_fields
from foam_agent.openfoam.physics import fluid_regions, solver_has
from foam_agent.openfoam.scales import scales

_VELOCITY = re.compile(r"U(rel|\.\w+)?")
_FAULT = "conda-forge's build of OpenFOAM v2412 gets the viscous stress of 3D and axisymmetric flows wrong"


def cached_gradients(case: Case) -> list[Change]:
    """The changes that a meshed case needs, if any."""
    changes: list[Change] = []
    for region in _affected_regions(case):
        file = in_region("system", region, "fvSolution")
        entries = [
            f"cache/grad({name})" for name in starting_fields(case, region) if _VELOCITY.fullmatch(name)
        ]
        changes += [
            Edit(file=file, entry=entry, value="on", reason=f"Without this, {_FAULT}")
            for entry in entries
            if case.has(file) and case.get(file, entry) is None
        ]
    return changes


def build_faults(case: Case) -> list[Finding]:
    """OpenFOAM caches nothing on a mesh that moves."""
    moves = case.get("constant/dynamicMeshDict", "dynamicFvMesh") not in (None, "staticFvMesh")
    if moves and _affected_regions(case):
        code, remedy = (
            "faulty_build",
            "On a moving mesh only another build avoids that (FOAM_AGENT_OPENFOAM).",
        )
    elif cached_gradients(case):
        code, remedy = "uncached_gradient", "`cache { grad(U); }` in fvSolution avoids that."
    else:
        return []
    return [Finding(code=code, symptom="physics", severity="doubt", message=f"{_FAULT}. {remedy}")]


def _affected_regions(case: Case) -> list[str]:
    if not any(case.installation.root.glob("conda-meta/openfoam-2412-*")) or not solver_has(
        case, "turbulence"
    ):
        return []
    meshes = ((region, built_mesh(case, region)) for region in fluid_regions(case))
    return [
        region
        for region, mesh in meshes
        if mesh and 2 in mesh.facts.solved_axes and scales(case, mesh.facts, region).viscosity != 0
    ]
