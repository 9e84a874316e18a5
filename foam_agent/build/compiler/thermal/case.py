"""Heat transfer: its solver, and each region's material, sources and fields."""

from collections.abc import Iterator

import numpy as np

from foam_agent.build.compiler import numerics as flow_numerics
from foam_agent.build.compiler.conditions import Conditions, MeshPatch
from foam_agent.build.compiler.developed import with_profile
from foam_agent.build.compiler.drive import reference_pressure
from foam_agent.build.compiler.files import dictionaries, field_files, gravity_file, libraries
from foam_agent.build.compiler.incompressible import starting_velocity, starts_from_potential
from foam_agent.build.compiler.porous import porous_sources
from foam_agent.build.compiler.setup import Setup
from foam_agent.build.compiler.thermal import numerics
from foam_agent.build.compiler.thermal.conditions import (
    TURBULENT_PRANDTL,
    Assembly,
    Hydrostatics,
    starting_pressure,
    thermal_conditions,
)
from foam_agent.build.compiler.thermal.properties import fluid_thermo, solid_thermo
from foam_agent.build.compiler.thermal.regime import regime_for
from foam_agent.build.compiler.turbulence import turbulence_properties
from foam_agent.errors import FoamAgentError
from foam_agent.geometry.regions import interfaces
from foam_agent.meshing.resolution import mesh_share
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change, NewFile
from foam_agent.openfoam.inputs import in_region
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.script import RESTORE_FIELDS, Script, Step
from foam_agent.openfoam.writing import Entries, entries_text, new_file, uniform

__all__ = ["input_files", "regime_for", "script_for"]

_NUDGE = 0.3
"""A fluid heated from below could stay at rest for ever, so it starts at this share of its speed."""


def script_for(setup: Setup) -> Script:
    split = Step(application="splitMeshRegions", arguments=("-cellZonesOnly", "-overwrite"))
    potential = [
        Step(
            application="potentialFoam",
            arguments=("-pName", "p_rgh", *(("-region", region) if region else ())),
        )
        for region, part in setup.parts.items()
        if starts_from_potential(part)
    ]
    sets = [Step(application="topoSet", arguments=("-region", region)) for region in setup.geometry.regions]
    return Script(
        mesh=(split,) if setup.geometry.regions else (),
        initialise=(Step(application=RESTORE_FIELDS), *potential, *sets),
        solve=(Step(application=_solver(setup)),),
    )


def input_files(setup: Setup, case: Case, mesh: PolyMesh, factor: float) -> list[Change]:
    controls = flow_numerics.controls(setup.regime, _solver(setup), factor) | libraries(setup.problem)
    if not setup.regime.steady:
        # Conduction is implicit, so the smallest cell need not limit the step.
        controls["maxDi"] = 1e12
    files: list[Change] = [*dictionaries(controlDict=controls)]
    whole = Assembly.of(setup, mesh)
    for region, part in setup.parts.items():
        if (own := PolyMesh.of(case, region)) is None:
            raise FoamAgentError(f"The region '{region}' has no cells in the mesh")
        files += [*_dictionaries(whole, part, region, own), *_fields(part, region, case, own, whole)]
    if setup.is_fluid or setup.geometry.regions:
        files.append(gravity_file(setup.problem))
    return [*files, *(_joined(setup) if setup.geometry.regions else ())]


def _solver(setup: Setup) -> str:
    if setup.geometry.regions:
        return "chtMultiRegionSimpleFoam" if setup.regime.steady else "chtMultiRegionFoam"
    if not setup.is_fluid:
        return "solidFoam"
    return "buoyantSimpleFoam" if setup.regime.steady else "buoyantPimpleFoam"


def _joined(setup: Setup) -> Iterator[NewFile]:
    fluids, solids = (
        " ".join(name for name, part in setup.parts.items() if part.is_fluid == wanted)
        for wanted in (True, False)
    )
    yield new_file(
        "constant/regionProperties", {"regions": f"(fluid ({fluids}) solid ({solids}))"}, "The regions"
    )
    # A matrix that spans the regions needs the cells on both sides of an interface on one processor.
    together = {"type": "singleProcessorFaceSets", "sets": "((interfaces 0))"}
    split: Entries = {"numberOfSubdomains": 1, "method": "scotch", "constraints": {"interfaces": together}}
    for region in setup.geometry.regions:
        yield new_file(f"system/{region}/decomposeParDict", split, "How the region may be spread over cores")
        patches = " ".join(interfaces(setup.geometry, region))
        chosen = {"name": "interfaces", "type": "faceSet", "action": "new", "source": "patchToFace"}
        actions = f"(\n{{\n{entries_text(chosen | {'patches': f'({patches})'}, '    ')}}}\n)"
        yield new_file(
            f"system/{region}/topoSetDict", {"actions": actions}, "The faces that touch other regions"
        )
    loop: Entries = {"SIMPLE": {}} if setup.regime.steady else {"PIMPLE": {"nOuterCorrectors": 2}}
    yield new_file(
        "system/fvSolution",
        {"solvers": numerics.energy_solver(setup.regime), **loop},
        "The regions' shared solver",
    )


def _dictionaries(whole: Assembly, part: Setup, region: str, mesh: PolyMesh) -> Iterator[NewFile]:
    regime, material, skew = part.regime, part.heat.material, mesh.non_orthogonality
    thermo = fluid_thermo(part.heat) if material.is_fluid else solid_thermo(material, whole.anchor)
    turbulence = turbulence_properties(regime) if material.is_fluid else {}
    if isinstance(model := turbulence.get("RAS"), dict):
        model[f"{regime.turbulence}Coeffs"] = {"Prt": TURBULENT_PRANDTL}
    yield from dictionaries(
        region,
        fvSchemes=numerics.schemes(regime, skew),
        fvSolution=numerics.solution(regime, skew, reference_pressure(part.problem)[1]),
        fvOptions=_sources(part, mesh),
        thermophysicalProperties=thermo,
        turbulenceProperties=turbulence,
    )
    if material.is_fluid:
        height: Entries = {"dimensions": "[0 1 0 0 0 0 0]", "value": Hydrostatics.of(part).height}
        file = in_region("constant", region, "hRef")
        yield new_file(file, height, "Where the pressure has its level", "uniformDimensionedScalarField")


def _sources(part: Setup, mesh: PolyMesh) -> Entries:
    region, sources = next(iter(part.problem.regions.values())), porous_sources(part.problem)
    if rate := region.heat_density or (region.heat or 0) * mesh_share(part.problem.dimensions, mesh):
        sources["_heat"] = {
            "type": "scalarSemiImplicitSource",
            "selectionMode": "all",
            "volumeMode": "specific" if region.heat_density else "absolute",
            "sources": {"h": (rate, 0)},
        }
    if part.heat.has_friction:
        sources["_friction"] = {"type": "viscousDissipation", "fields": "(h)", "rho": "rho"}
    if part.is_fluid and part.regime.steady:
        # Before the flow has formed, only conduction carries the heat away.
        limits = dict(zip(("min", "max"), part.heat.bounds, strict=True))
        sources["_bounds"] = {"type": "limitTemperature", "selectionMode": "all", "log": "false", **limits}
    return sources | numerics.damping(part.regime)


def _fields(part: Setup, region: str, case: Case, mesh: PolyMesh, whole: Assembly) -> list[NewFile]:
    regime, material = part.regime, part.heat.material
    stated = next(iter(part.problem.regions.values()))
    own = (stated.fluid or stated.solid or material).temperature
    temperature = own if own and regime.end_time else material.temperature
    patches: dict[str, Conditions] = {
        patch.name: thermal_conditions(
            with_profile(MeshPatch(part, mesh, patch), case), material, whole, temperature
        )
        for patch in mesh.facts.patches
    }
    start = {"T": uniform(temperature), "p": starting_pressure(part, mesh, mesh.cell_centres, temperature)}
    if material.is_fluid:
        level = reference_pressure(part.problem)[1]
        start |= {"U": uniform(_starting_velocity(part)), "p_rgh": uniform(level)}
    return field_files(regime, start, patches, region)


def _starting_velocity(part: Setup) -> tuple[float, ...]:
    drive = part.regime.drive
    if drive.kind == "duct" and drive.stream and part.regime.steady:
        # The energy is solved first, and with no flow at all it would start far too hot.
        return tuple(drive.speed * each for each in drive.stream)
    if not part.heat.is_natural:
        return starting_velocity(part)
    if part.regime.end_time or part.geometry.far_field:
        return 0, 0, 0
    way = np.array([1, 0.7, 0.4 * (part.problem.dimensions == "3d")])
    return tuple((_NUDGE * part.regime.drive.speed * way).tolist())
