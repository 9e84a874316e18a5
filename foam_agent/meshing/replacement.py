"""Carry a tutorial's physics and numerics over to a mesh of the user's own."""

import re
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from foam_agent.checks.mesh_quality import MeshQuality, check_mesh
from foam_agent.errors import FoamAgentError, RefusedError
from foam_agent.meshing.conditions import NewFields, TutorialFields
from foam_agent.meshing.meshing_case import MeshingCase
from foam_agent.meshing.patch_roles import assign_roles
from foam_agent.meshing.specification import of_kind, stated_stream
from foam_agent.openfoam import values
from foam_agent.openfoam.case import CONTROL_DICT, SCHEMES, SOLUTION, Case
from foam_agent.openfoam.changes import Change, Edit, NewFile, assumed, header
from foam_agent.openfoam.closures import TURBULENCE_FILES
from foam_agent.openfoam.inputs import is_steady
from foam_agent.openfoam.mesh import SKEWED, PolyMesh
from foam_agent.openfoam.physics import ALGORITHMS
from foam_agent.openfoam.script import RESTORE_FIELDS, Script, Step
from foam_agent.problem.fluids import fluid_properties
from foam_agent.problem.requirements import FlowNumber, Fluid, MaterialProperty, Model, Role

_TYPES = "system/changeDictionaryDict"
_OLD_SYSTEM = re.compile(r"system/(?!(controlDict|fvSchemes|fvSolution|decomposeParDict|setFieldsDict)$).*")
_OLD_CONSTANT = re.compile(
    r"constant/((triSurface|geometry|boundaryData|polyMesh\.orig)/.*|(MRF|porosity)Properties|dynamicMeshDict|fvOptions)"
)
_INCLUDE = re.compile(r'#s?include\w*\s+"(?:[^"]*/)?([^"/]+)"')
_RESIDUAL = 1e-4
_ITERATIONS = 2000
_LAMINAR_BELOW = {"duct": 2000, "body": 300}


def clear_old_geometry(meshed: MeshingCase) -> None:
    """Remove what described, or referred to, the tutorial's own mesh."""
    case, reason = meshed.case, "Belonged to the tutorial's geometry"
    if case.regions:
        raise RefusedError("A new mesh cannot be given to a case with several regions. Describe one fluid.")
    meshed.apply([Edit(file=CONTROL_DICT, entry="functions", value=None, reason=reason)])
    old = [file for file in case.files() if _OLD_SYSTEM.fullmatch(file) or _OLD_CONSTANT.fullmatch(file)]
    staying = (file for file in case.files() if file not in old)
    included = {name for file in staying for name in _INCLUDE.findall(case.text(file))}
    script = Script.of(case) or Script()
    initialise = [step.application for step in script.initialise if step.application == "setFields"]
    solve = (Step(application=case.solver),) if case.solver else script.solve
    meshed.apply(
        NewFile(file=file, text=None, reason=reason) for file in old if file.split("/")[-1] not in included
    )
    steps = tuple(Step(application=name) for name in dict.fromkeys([RESTORE_FIELDS, *initialise]))
    meshed.apply([Script(initialise=steps, solve=solve).as_change(reason)])


def fit_case(
    meshed: MeshingCase, mesh: PolyMesh | None, known: Mapping[str, Role], kept: Collection[str] = ()
) -> None:
    """Give the patches their types, the fields their conditions, and the schemes what the mesh needs."""
    case, mesh = meshed.case, _built(meshed, mesh)
    assignment = assign_roles(case, mesh, meshed.requirements, known)
    meshed.findings += assignment.findings
    retyped = {
        patch.name: new
        for patch in mesh.facts.patches
        if (new := assignment.types.get(patch.name, patch.type)) != patch.type
    }
    if retyped:
        _retype(meshed, retyped)
        mesh = _built(meshed, meshed.build())
    length = _flow_width(mesh, assignment.roles)
    fields = NewFields(
        TutorialFields.of(case), mesh.facts.patches, assignment.roles, meshed.requirements, kept, length
    )
    meshed.apply(fields.files())
    meshed.apply(
        NewFile(file=file, text=None, reason="Is now part of the fields")
        for file in case.files("0")
        if file.count("/") > 1
    )
    meshed.apply(_numerics(case, check_mesh(case)[0], is_open="outlet" in assignment.roles.values()))
    meshed.apply(_convergence(case, axisymmetric="wedge" in assignment.types.values()))
    meshed.apply(
        _laminar_if_slow(meshed, length, "body" if "obstacle" in assignment.roles.values() else "duct")
    )


def _built(meshed: MeshingCase, mesh: PolyMesh | None) -> PolyMesh:
    if mesh is None:
        raise FoamAgentError(f"The new mesh could not be built. {meshed.fault}")
    return mesh


def _retype(meshed: MeshingCase, types: Mapping[str, str]) -> None:
    reason = "Give the patches their real types"
    entries = "".join(f"    {name} {{ type {kind}; }}\n" for name, kind in types.items())
    meshed.apply([NewFile(file=_TYPES, text=f"{header(_TYPES)}\nboundary\n{{\n{entries}}}\n", reason=reason)])
    steps = (Script.of(meshed.case) or Script()).mesh
    meshed.mesh_with([*steps, Step(application="changeDictionary")], reason)


def _flow_width(mesh: PolyMesh, roles: Mapping[str, Role]) -> float:
    boxes = {
        role: [patch.box for patch in mesh.facts.patches if patch.box and roles.get(patch.name) == role]
        for role in ("obstacle", "inlet")
    }
    box, *_ = (*boxes["obstacle"], *boxes["inlet"], mesh.facts.box)
    width = max(box.size[axis] for axis in mesh.facts.solved_axes)
    return 2 * width if mesh.facts.is_wedge else width


def _numerics(case: Case, quality: MeshQuality, *, is_open: bool) -> Iterator[Change]:
    angle = quality.max_non_orthogonality
    reason = f"The new mesh is up to {angle:.0f} degrees from orthogonal"
    if angle > 5:
        correction = "limited corrected 0.5" if angle > 60 else "corrected"
        yield Edit(
            file=SCHEMES, entry="laplacianSchemes/default", value=f"Gauss linear {correction}", reason=reason
        )
        yield Edit(file=SCHEMES, entry="snGradSchemes/default", value=correction, reason=reason)
    for algorithm in (name for name in ALGORITHMS if case.get(SOLUTION, name)):
        entry, needed = f"{algorithm}/nNonOrthogonalCorrectors", int(angle > SKEWED) + int(angle > 70)
        if needed > (case.number(SOLUTION, entry) or 0):
            yield Edit(file=SOLUTION, entry=entry, value=str(needed), reason=reason)
        if not is_open and not case.get(SOLUTION, f"{algorithm}/pRefValue") and not case.has("0/T"):
            for key in ("pRefCell", "pRefValue"):
                why = "No boundary fixes the pressure"
                yield Edit(file=SOLUTION, entry=f"{algorithm}/{key}", value="0", reason=why)


def _convergence(case: Case, *, axisymmetric: bool) -> Iterator[Change]:
    """A tutorial's loose limits suit its own flow, and would stop another before it has developed."""
    if not (is_steady(case) and case.get(SOLUTION, "SIMPLE")):
        return
    reason = "Converge a new flow fully"
    for key in case.dictionary(SOLUTION).keys("SIMPLE/residualControl"):
        entry = f"SIMPLE/residualControl/{key}"
        if axisymmetric and key in ("U", "p"):
            # With no swirl, that component's residual is rounding noise, so the pressure has to decide.
            yield Edit(file=SOLUTION, entry=entry, value="0.1" if key == "U" else "1e-5", reason=reason)
        elif (case.number(SOLUTION, entry) or 0) > _RESIDUAL:
            yield Edit(file=SOLUTION, entry=entry, value=values.to_text(_RESIDUAL), reason=reason)
    if (case.number(CONTROL_DICT, "endTime") or 0) < _ITERATIONS:
        yield Edit(file=CONTROL_DICT, entry="endTime", value=str(_ITERATIONS), reason=reason)


def _laminar_if_slow(meshed: MeshingCase, length: float, kind: str) -> Iterator[Change]:
    """A turbulence model that only the tutorial asked for is switched off where the flow is laminar."""
    if any(model.aspect == "turbulence" for model in of_kind(Model, meshed.requirements)):
        return
    stated = [each.value for each in of_kind(FlowNumber, meshed.requirements) if each.name == "Re"]
    speed = stated_stream(meshed.requirements)[0]
    viscosity = _stated_viscosity(meshed) if speed and not stated else None
    reynolds = stated[0] if stated else speed * length / viscosity if speed and viscosity else np.inf
    for file in TURBULENCE_FILES:
        if reynolds < _LAMINAR_BELOW[kind] and meshed.case.has(file):
            reason = assumed(f"laminar flow, at a Reynolds number of about {reynolds:.0f}")
            yield Edit(file=file, entry="simulationType", value="laminar", reason=reason)


def _stated_viscosity(meshed: MeshingCase) -> float | None:
    given = {
        each.name: each.value[0] for each in of_kind(MaterialProperty, meshed.requirements) if each.value
    }
    if "nu" in given or ("mu" in given and given.get("rho")):
        return given["nu"] if "nu" in given else given["mu"] / given["rho"]
    named = (
        fluid_properties(each.name, each.temperature, each.absolute_pressure)
        for each in of_kind(Fluid, meshed.requirements)
    )
    return next((fluid.kinematic_viscosity for fluid in named if fluid), None)
